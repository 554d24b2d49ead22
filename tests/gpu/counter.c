/* A plug-in that passes for a card and computes on the CPU, for campaigns that would take the emulation
 * hours. As the program ends, it prints the mean size of its batches. */
#include <gmodule.h>

#include "backend/devices.h"
#include "backend/gpu.h"

static const DvBackend *cpu;
static int n_batches, n_inputs;

static DvNetwork *network_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    DvNetwork *network = dv_network_new(cpu, graph, error);
    if (network)
        network->backend = backend;
    return network;
}

static bool forward(DvPass *const *passes, int n_passes, const float *inputs, int count,
                    GCancellable *cancellable, GError **error)
{
    g_atomic_int_inc(&n_batches);
    g_atomic_int_add(&n_inputs, count);
    return cpu->forward(passes, n_passes, inputs, count, cancellable, error);
}

static DvRoomLeft measure_room(const DvNetwork *network)
{
    return (DvRoomLeft){1e5, .in_pass = 50000};
}

__attribute__((destructor)) static void report(void)
{
    g_printerr("Mean batch: %d\n", n_inputs / MAX(n_batches, 1));
}

G_MODULE_EXPORT bool dv_gpu_open(const char *version, DvGpu *gpu, GError **error)
{
    cpu = dv_backend_get_cpu(error);
    if (!cpu)
        return false;
    *gpu = (DvGpu){*cpu, "a counter of batches", .multiprocessors = 132};
    gpu->backend.device = "cuda";
    gpu->backend.network_new = network_new;
    gpu->backend.forward = forward;
    gpu->backend.measure_room = measure_room;
    return true;
}
