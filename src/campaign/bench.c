#include "campaign/bench.h"

#include "base/pool.h"
#include "search/step.h"

enum {
    WARMING_STEPS = 2,
    LEAST_STEPS = 3,
    NOISY_FEATURES = 50,
    MOST_THREADS_ON_CARD = 32,
};

typedef struct {
    DvStepper *stepper;
    DvAscent **ascents; /* Its share of the batch */
    int count, next_seed;
    int group; /* How many it steps at once, as in a campaign */
    gint64 steps;
    GError *error;
} Worker;

typedef struct {
    const DvSeeds *seeds;
    const DvSettings *settings;
    const DvCoverage *coverage;
    Worker *workers;
    int n_workers;
    int least_steps;
    gint64 deadline;
} Bench;

/* Some features are 1, and the rest 0. */
static DvVector *draw_vector(const DvFeatures *features, DvRandom *random)
{
    g_autoptr(GArray) entries = dv_vector_begin(NULL);
    for (int i = 0; i < MIN(features->count, NOISY_FEATURES); i++) {
        const DvEntry entry = {dv_random_below(random, features->count), 1};
        g_array_append_val(entries, entry);
    }
    return dv_vector_new(entries, NULL);
}

static bool take_seed(const Bench *bench, Worker *worker, DvAscent *ascent)
{
    const int index = worker->next_seed;
    worker->next_seed += bench->n_workers;
    if (bench->seeds)
        return dv_ascent_begin_from(ascent, bench->seeds, bench->settings->rng_seed,
                                    index % dv_seeds_count(bench->seeds), 0, &worker->error);

    DvRandom random = dv_random_stream(bench->settings->rng_seed, index);
    g_auto(DvInput) noise = dv_input_make(ascent->suite->input, ascent->suite->features);
    if (noise.features)
        noise.vector = draw_vector(noise.features, &random);
    for (int i = 0; !noise.features && i < dv_shape_size(noise.shape); i++)
        noise.pixels[i] = (float)dv_random_below(&random, 256);
    dv_ascent_put(ascent, noise, noise);
    dv_ascent_begin(ascent, DV_NO_LABEL, bench->settings->rng_seed, index, 0);
    return true;
}

static void step(const Bench *bench, Worker *worker)
{
    for (int i = 0; i < worker->count; i++)
        if ((worker->steps == 0 || worker->ascents[i]->step >= bench->settings->max_steps) &&
            !take_seed(bench, worker, worker->ascents[i]))
            return;
    worker->steps += worker->count;
    for (DvAscent **group = worker->ascents; group < worker->ascents + worker->count;
         group += worker->group) {
        const int size = MIN(worker->group, (int)(worker->ascents + worker->count - group));
        if (!dv_step_evaluate(worker->stepper, group, size, bench->settings, &worker->error))
            return;

        /* Whatever the verdict was, every input takes the whole step. */
        for (int i = 0; i < size; i++)
            group[i]->state = DV_ASCENT_CLIMBING;
        if (!dv_step_move(worker->stepper, group, size, bench->settings, bench->coverage, &worker->error))
            return;
    }
}

static void work(int thread, void *data)
{
    const Bench *bench = data;
    for (int done = 0; !bench->workers[thread].error &&
                       (done < bench->least_steps || g_get_monotonic_time() < bench->deadline);
         done++)
        step(bench, &bench->workers[thread]);
}

bool dv_bench(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings, int batch,
              int threads, double seconds, DvBenchResult *result, GError **error)
{
    const bool on_gpu = dv_runner_get_place(runner).gpu;
    const int sharers = on_gpu ? 1 : dv_suite_count_sharers(runner->suite, threads / batch);
    threads = MIN(threads, on_gpu ? MIN(batch, MOST_THREADS_ON_CARD) : batch);
    if (!dv_check_memory((double)batch * (double)dv_ascent_count_bytes(runner->suite), error))
        return false;
    g_autoptr(DvPool) pool = dv_pool_new(threads, error);
    if (!pool)
        return false;

    g_autoptr(GPtrArray) ascents = g_ptr_array_new_full(batch, (GDestroyNotify)dv_ascent_free);
    for (int i = 0; i < batch; i++)
        g_ptr_array_add(ascents, dv_ascent_new(runner->suite));

    g_autoptr(DvCoverage) coverage = dv_coverage_new(runner->suite);
    g_autofree Worker *workers = g_new0(Worker, threads);
    bool ok = true;
    for (int i = 0; ok && i < threads; i++) {
        const int first = batch * i / threads;
        workers[i] = (Worker){.ascents = (DvAscent **)ascents->pdata + first,
                              .count = batch * (i + 1) / threads - first,
                              .next_seed = i};
        workers[i].group =
            on_gpu ? workers[i].count : MIN(workers[i].count, dv_suite_count_group(runner->suite));
        workers[i].stepper = dv_stepper_new(runner, workers[i].group, sharers, NULL, error);
        ok = workers[i].stepper != NULL;
    }

    /* The first steps touch the memory, and on a card capture the graphs. They are not timed. */
    Bench bench = {seeds, settings, coverage, workers, threads, .least_steps = WARMING_STEPS};
    if (ok)
        dv_pool_run(pool, work, &bench);
    const gint64 start = g_get_monotonic_time();
    bench.least_steps = LEAST_STEPS;
    bench.deadline = start + (gint64)(seconds * G_USEC_PER_SEC);
    if (ok)
        dv_pool_run(pool, work, &bench);
    *result = (DvBenchResult){-(gint64)WARMING_STEPS * batch,
                              (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC, threads * sharers};

    for (int i = 0; i < threads; i++) {
        result->steps += workers[i].steps;
        if (ok && workers[i].error) {
            g_propagate_error(error, g_steal_pointer(&workers[i].error));
            ok = false;
        }
        g_clear_error(&workers[i].error);
        g_clear_pointer(&workers[i].stepper, dv_stepper_free);
    }
    return ok;
}
