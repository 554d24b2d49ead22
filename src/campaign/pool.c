#include "campaign/pool.h"

#include "base/pool.h"
#include "search/step.h"

/* On a card, one thread works out its next inputs while the other's run. More would make the batches small.
 */
#define MOST_FEEDERS 2

typedef struct {
    DvStepper *stepper;
    DvAscent **batch; /* Borrowed from the round */
    GError *error;
} Worker;

struct DvCampaignPool {
    const DvSuite *suite;
    GCancellable *cancellable;
    DvPool *threads;
    Worker *workers; /* One per thread */
    int n_workers, batch;
    GPtrArray *ascents;

    const DvRound *round;
    int next; /* The first of its ascents that no thread has taken */
};

DvCampaignPool *dv_campaign_pool_new(const DvRunner *runner, DvRunContext context, int round_size,
                                     GError **error)
{
    int threads = MIN(context.threads, round_size);
    int batch = CLAMP(context.batch, 1, round_size);
    if (context.batch == 0 && dv_runner_get_place(runner).gpu) {
        const DvRoomLeft room = dv_loaded_models_measure_room(runner->loaded);
        threads = MIN(threads, MIN((int)room.in_memory, MOST_FEEDERS));
        batch = MIN((round_size + threads - 1) / threads, MIN((int)room.in_memory / threads, room.in_pass));
    } else if (context.batch == 0) {
        batch = CLAMP(round_size / threads / 2, 1, dv_suite_count_group(runner->suite));
    }

    const int sharers = dv_runner_get_place(runner).gpu ? 1 : context.threads / threads;
    g_autoptr(DvCampaignPool) pool = g_new(DvCampaignPool, 1);
    *pool = (DvCampaignPool){runner->suite,
                             context.cancellable,
                             .workers = g_new0(Worker, threads),
                             .n_workers = threads,
                             .batch = batch,
                             .ascents = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free)};
    for (int i = 0; i < threads; i++) {
        pool->workers[i].batch = g_new0(DvAscent *, batch);
        pool->workers[i].stepper = dv_stepper_new(runner, batch, sharers, context.cancellable, error);
        if (!pool->workers[i].stepper)
            return NULL;
    }
    pool->threads = dv_pool_new(threads, error);
    return pool->threads ? g_steal_pointer(&pool) : NULL;
}

void dv_campaign_pool_free(DvCampaignPool *pool)
{
    g_clear_pointer(&pool->threads, dv_pool_free);
    for (int i = 0; i < pool->n_workers; i++) {
        g_clear_pointer(&pool->workers[i].stepper, dv_stepper_free);
        g_free(pool->workers[i].batch);
    }
    g_free(pool->workers);
    g_ptr_array_unref(pool->ascents);
    g_free(pool);
}

DvAscent **dv_campaign_pool_get_ascents(DvCampaignPool *pool, int count, GError **error)
{
    if (count > (int)pool->ascents->len &&
        !dv_check_memory((double)count * (double)dv_ascent_count_bytes(pool->suite), error))
        return NULL;
    while ((int)pool->ascents->len < MAX(count, 1))
        g_ptr_array_add(pool->ascents, dv_ascent_new(pool->suite));
    return (DvAscent **)pool->ascents->pdata;
}

bool dv_campaign_pool_is_cancelled(const DvCampaignPool *pool)
{
    return g_cancellable_is_cancelled(pool->cancellable);
}

/* Drops the ascents that have ended, and fills the batch up from the round. Returns its size, or -1. */
static int refill(DvCampaignPool *pool, Worker *worker, int count)
{
    const DvRound *round = pool->round;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!dv_ascent_has_ended(worker->batch[i]))
            worker->batch[kept++] = worker->batch[i];

    while (kept < pool->batch && g_atomic_int_get(&pool->next) < round->count) {
        const int place = g_atomic_int_add(&pool->next, 1);
        if (place >= round->count)
            break;
        DvAscent *ascent = round->ascents[place];
        if (!dv_ascent_begin_from(ascent, round->seeds, round->settings->rng_seed, ascent->seed_index,
                                  ascent->attempt, &worker->error))
            return -1;
        worker->batch[kept++] = ascent;
    }
    return kept;
}

static void work(int thread, void *data)
{
    DvCampaignPool *pool = data;
    const DvRound *round = pool->round;
    Worker *worker = &pool->workers[thread];
    if (thread == 0)
        round->prelude(round->data);

    gint64 now = g_get_monotonic_time();
    for (int count = refill(pool, worker, 0); count > 0 && now < round->deadline;
         count = refill(pool, worker, count)) {
        if (!dv_step_evaluate(worker->stepper, worker->batch, count, round->settings, &worker->error) ||
            !dv_step_move(worker->stepper, worker->batch, count, round->settings, round->coverage,
                          &worker->error))
            return;
        const gint64 before = now;
        now = g_get_monotonic_time();
        for (int i = 0; i < count; i++)
            worker->batch[i]->seconds += (double)(now - before) / G_USEC_PER_SEC / count;
    }
}

bool dv_campaign_pool_run(DvCampaignPool *pool, const DvRound *round, GError **error)
{
    pool->round = round;
    pool->next = 0;
    dv_pool_run(pool->threads, work, pool);

    bool ok = true;
    for (Worker *worker = pool->workers; worker < pool->workers + pool->n_workers; worker++) {
        if (ok && worker->error && !g_error_matches(worker->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
            g_propagate_error(error, g_steal_pointer(&worker->error));
            ok = false;
        }
        g_clear_error(&worker->error);
    }
    return ok;
}
