#include "runtime/loaded-models.h"

#include "backend/gpu.h"

/* Round figures for the choice between the devices. It is an estimate and no timing, so that the same command
 * always takes the same device, and finds the same. */
#define CORE_PRODUCTS 30e9 /* In a second, as are the next three */
#define CORE_WEIGHTS 5e9
#define MULTIPROCESSOR_PRODUCTS 30e9
#define MULTIPROCESSOR_WEIGHTS 2e9
#define START_SECONDS 1.0
#define PASS_SECONDS 20e-6
#define NODE_SECONDS 3e-6
#define MOST_MULTIPROCESSORS 200
#define LEAST_GAIN 1.5

/* The least multiplications that a thread should get of one input. */
#define SHARE_OF_WORK 5e7
#define MOST_SHARERS 16

/* Up to so many weights stay in a cache from one step to the next. */
#define CACHED_WEIGHTS 1e7

/* Of the free memory. The rest is for other programs, and for what does not grow with the batch. */
#define MEMORY_SHARE 0.5

typedef struct {
    DvPlace place;
    DvNetwork *networks[DV_MAX_MODELS];
} Home;

struct DvLoadedModels {
    const DvSuite *suite;
    DvDevice device;
    Home cpu, gpu;
    Home *current; /* Atomic. A home does not change once it has been this */
    GMutex moving;
};

int dv_suite_count_sharers(const DvSuite *suite, int threads)
{
    double work = 0;
    for (int k = 0; k < suite->n_models; k++)
        work += suite->models[k].graph->work;
    return (int)CLAMP(work / SHARE_OF_WORK, 1, CLAMP(threads, 1, MOST_SHARERS));
}

int dv_suite_count_group(const DvSuite *suite)
{
    double weights = 0;
    for (int k = 0; k < suite->n_models; k++)
        if (dv_graph_is_mostly_dense(suite->models[k].graph))
            weights += (double)suite->models[k].graph->n_weights;
    return weights > CACHED_WEIGHTS ? DV_GROUP_OF_ITEMS : 1;
}

static bool gpu_is_faster(const DvSuite *suite, DvLoad load, int multiprocessors)
{
    double cpu = 0;
    double gpu = 0;
    for (int k = 0; k < suite->n_models; k++) {
        const DvGraph *graph = suite->models[k].graph;
        const double weights = (double)graph->n_weights;
        cpu += MAX(graph->work / CORE_PRODUCTS, weights / CORE_WEIGHTS) /
               MIN(load.threads, load.batch * dv_suite_count_sharers(suite, load.threads));
        gpu += MAX(graph->work / MULTIPROCESSOR_PRODUCTS, weights / MULTIPROCESSOR_WEIGHTS / load.batch) /
                   multiprocessors +
               (PASS_SECONDS + graph->n_nodes * NODE_SECONDS) / load.batch;
    }
    return 2 * load.steps * cpu > LEAST_GAIN * (START_SECONDS + 2 * load.steps * gpu);
}

static void clear_home(Home *home)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_clear_pointer(&home->networks[k], dv_network_free);
}

static bool move_in(DvLoadedModels *self, Home *home, GError **error)
{
    for (int k = 0; k < self->suite->n_models; k++) {
        home->networks[k] = dv_network_new(home->place.backend, self->suite->models[k].graph, error);
        if (!home->networks[k]) {
            if (home == &self->cpu)
                dv_error_name_file(error, self->suite->models[k].path);
            clear_home(home);
            return false;
        }
    }
    g_atomic_pointer_set(&self->current, home);
    return true;
}

/* False with no error if it would be the slower. Even to ask for the card costs time. */
static bool try_gpu(DvLoadedModels *self, DvLoad load, GError **error)
{
    const bool weighs = self->device == DV_DEVICE_AUTO;
    if (weighs && !gpu_is_faster(self->suite, load, MOST_MULTIPROCESSORS))
        return false;
    const DvGpu *gpu = dv_gpu_get(self->cpu.place.backend, error);
    if (!gpu || (weighs && !gpu_is_faster(self->suite, load, gpu->multiprocessors)))
        return false;
    self->gpu.place = (DvPlace){&gpu->backend, .gpu = gpu->name};
    return move_in(self, &self->gpu, error);
}

static void give_reason(DvLoadedModels *self, const GError *error)
{
    self->cpu.place.reason = !error                       ? _("For this work the CPU is the faster.")
                             : dv_gpu_lacks_driver(error) ? _("This computer has no NVIDIA driver.")
                                                          : g_intern_string(error->message);
    self->cpu.place.gpu_failed = error != NULL;
    if (error && !dv_gpu_lacks_driver(error))
        g_info(_("%s Going on with the CPU."), error->message);
}

DvLoadedModels *dv_loaded_models_new(const DvSuite *suite, DvDevice device, DvLoad load, GError **error)
{
    g_autoptr(DvLoadedModels) self = g_atomic_rc_box_new(DvLoadedModels);
    g_autoptr(GError) trouble = NULL;
    *self = (DvLoadedModels){suite, device, .cpu.place.backend = dv_backend_get_cpu(error)};
    g_mutex_init(&self->moving);
    if (!self->cpu.place.backend)
        return NULL;
    if (device != DV_DEVICE_CPU && try_gpu(self, load, &trouble))
        return g_steal_pointer(&self);
    if (device == DV_DEVICE_CUDA) {
        g_propagate_error(error, g_steal_pointer(&trouble));
        return NULL;
    }
    if (device != DV_DEVICE_CPU)
        give_reason(self, trouble);
    return move_in(self, &self->cpu, error) ? g_steal_pointer(&self) : NULL;
}

static void clear(gpointer data)
{
    DvLoadedModels *self = data;
    clear_home(&self->cpu);
    clear_home(&self->gpu);
    g_mutex_clear(&self->moving);
}

DvLoadedModels *dv_loaded_models_ref(DvLoadedModels *self)
{
    return g_atomic_rc_box_acquire(self);
}

void dv_loaded_models_unref(DvLoadedModels *self)
{
    g_atomic_rc_box_release_full(self, clear);
}

static const Home *get_home(const DvLoadedModels *self)
{
    return g_atomic_pointer_get(&self->current);
}

DvPlace dv_loaded_models_get_place(const DvLoadedModels *self)
{
    return get_home(self)->place;
}

DvNetwork *const *dv_loaded_models_get_networks(const DvLoadedModels *self)
{
    return get_home(self)->networks;
}

bool dv_loaded_models_fall_back(DvLoadedModels *self, const DvBackend *backend, GError **error)
{
    if (self->device == DV_DEVICE_CUDA || backend == self->cpu.place.backend ||
        g_error_matches(*error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        return false;
    g_autoptr(GError) cause = g_steal_pointer(error);
    g_mutex_lock(&self->moving);
    bool moved = get_home(self) == &self->cpu;
    if (!moved) {
        give_reason(self, cause);
        self->cpu.place.fell_back = true;
        moved = move_in(self, &self->cpu, error);
    }
    g_mutex_unlock(&self->moving);
    return moved;
}

DvRoomLeft dv_loaded_models_measure_room(const DvLoadedModels *self)
{
    const Home *home = get_home(self);
    double on_gpu = 0; /* The shares of the memory that one input takes */
    double on_host = 0;
    int in_pass = DV_MAX_BATCH;
    for (int k = 0; k < self->suite->n_models; k++) {
        const DvRoomLeft room = home->place.gpu ? home->place.backend->measure_room(home->networks[k])
                                                : (DvRoomLeft){G_MAXDOUBLE, DV_MAX_BATCH};
        on_gpu += 1 / MAX(room.in_memory, 1);
        on_host += sizeof(float) * self->suite->models[k].graph->n_values / dv_count_memory();
        in_pass = MIN(in_pass, room.in_pass);
    }
    return (DvRoomLeft){CLAMP(MEMORY_SHARE / MAX(on_gpu, on_host), 1, DV_MAX_BATCH), MAX(in_pass, 1)};
}
