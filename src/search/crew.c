#include "search/crew.h"

#include "base/pool.h"
#include "search/stepper.h"

/* On a card, threads only work out the next inputs while it is busy, and more would make its batches small.
 */
#define MOST_FEEDERS 8

typedef struct {
    DvStepper *stepper;
    DvAscent **batch; /* Borrowed from the shift */
    GError *error;
} Hand;

struct DvCrew {
    const DvSuite *suite;
    GCancellable *cancellable;
    DvPool *pool;
    Hand *hands; /* One per thread */
    int n_hands, batch;
    GPtrArray *ascents;

    const DvShift *shift;
    int next; /* The first of its ascents that no thread has taken */
};

DvCrew *dv_crew_new(const DvRunner *runner, DvMeans means, int round_size, GError **error)
{
    GCancellable *cancellable = means.cancellable;
    int threads = MIN(means.threads, round_size);
    int batch = CLAMP(means.batch, 1, round_size);
    if (means.batch == 0 && dv_runner_get_place(runner).card) {
        const DvRoomLeft room = dv_site_measure_room(runner->site);
        threads = MIN(threads, MIN((int)room.in_memory, MOST_FEEDERS));
        batch = MIN((round_size + threads - 1) / threads, MIN((int)room.in_memory / threads, room.in_pass));
    }

    const int sharers = dv_runner_get_place(runner).card ? 1 : means.threads / threads;
    g_autoptr(DvCrew) crew = g_new(DvCrew, 1);
    *crew = (DvCrew){runner->suite,
                     cancellable,
                     NULL,
                     g_new0(Hand, threads),
                     threads,
                     batch,
                     .ascents = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free)};
    for (int i = 0; i < threads; i++) {
        crew->hands[i].batch = g_new0(DvAscent *, batch);
        crew->hands[i].stepper = dv_stepper_new(runner, batch, sharers, cancellable, error);
        if (!crew->hands[i].stepper)
            return NULL;
    }
    crew->pool = dv_pool_new(threads, error);
    return crew->pool ? g_steal_pointer(&crew) : NULL;
}

void dv_crew_free(DvCrew *crew)
{
    g_clear_pointer(&crew->pool, dv_pool_free);
    for (int i = 0; i < crew->n_hands; i++) {
        g_clear_pointer(&crew->hands[i].stepper, dv_stepper_free);
        g_free(crew->hands[i].batch);
    }
    g_free(crew->hands);
    g_ptr_array_unref(crew->ascents);
    g_free(crew);
}

DvAscent **dv_crew_get_ascents(DvCrew *crew, int count, GError **error)
{
    if (count > (int)crew->ascents->len &&
        !dv_check_memory((double)count * (double)dv_ascent_count_bytes(crew->suite), error))
        return NULL;
    while ((int)crew->ascents->len < MAX(count, 1))
        g_ptr_array_add(crew->ascents, dv_ascent_new(crew->suite));
    return (DvAscent **)crew->ascents->pdata;
}

bool dv_crew_is_cancelled(const DvCrew *crew)
{
    return g_cancellable_is_cancelled(crew->cancellable);
}

/* Drops the ascents that have ended, and fills the batch up from the shift. Returns its size, or -1. */
static int refill(DvCrew *crew, Hand *hand, int count)
{
    const DvShift *shift = crew->shift;
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!dv_ascent_has_ended(hand->batch[i]))
            hand->batch[kept++] = hand->batch[i];

    while (kept < crew->batch && g_atomic_int_get(&crew->next) < shift->count) {
        const int place = g_atomic_int_add(&crew->next, 1);
        if (place >= shift->count)
            break;
        DvAscent *ascent = shift->ascents[place];
        if (!dv_ascent_begin_from(ascent, shift->seeds, shift->settings->rng_seed, ascent->seed_index,
                                  ascent->attempt, &hand->error))
            return -1;
        hand->batch[kept++] = ascent;
    }
    return kept;
}

static void work(int thread, void *data)
{
    DvCrew *crew = data;
    const DvShift *shift = crew->shift;
    Hand *hand = &crew->hands[thread];
    if (thread == 0)
        shift->chore(shift->data);

    gint64 now = g_get_monotonic_time();
    for (int count = refill(crew, hand, 0); count > 0 && now < shift->deadline;
         count = refill(crew, hand, count)) {
        if (!dv_stepper_look(hand->stepper, hand->batch, count, shift->settings, &hand->error) ||
            !dv_stepper_move(hand->stepper, hand->batch, count, shift->settings, shift->coverage,
                             &hand->error))
            return;
        const gint64 before = now;
        now = g_get_monotonic_time();
        for (int i = 0; i < count; i++)
            hand->batch[i]->seconds += (double)(now - before) / G_USEC_PER_SEC / count;
    }
}

bool dv_crew_run(DvCrew *crew, const DvShift *shift, GError **error)
{
    crew->shift = shift;
    crew->next = 0;
    dv_pool_run(crew->pool, work, crew);

    bool ok = true;
    for (Hand *hand = crew->hands; hand < crew->hands + crew->n_hands; hand++) {
        if (ok && hand->error && !g_error_matches(hand->error, G_IO_ERROR, G_IO_ERROR_CANCELLED)) {
            g_propagate_error(error, g_steal_pointer(&hand->error));
            ok = false;
        }
        g_clear_error(&hand->error);
    }
    return ok;
}
