#include "suite/scan.h"

typedef struct {
    DvRunner *runner;
    GError *error;
    int place; /* The last that it took */
} Hand;

typedef struct {
    const DvScan *scan;
    const DvErrand *errand;
    Hand *hands;
    int next, failed;
} Work;

static bool look(const Work *work, int thread)
{
    const DvScan *scan = work->scan;
    Hand *hand = &work->hands[thread];
    return (thread > 0 ||
            dv_errand_report(work->errand, scan->stage, (double)hand->place / scan->count, &hand->error)) &&
           dv_seeds_read(scan->seeds, scan->indices ? scan->indices[hand->place] : hand->place,
                         dv_runner_get_input(hand->runner, 0), &hand->error) &&
           dv_runner_forward(hand->runner, 1, work->errand->cancellable, &hand->error) &&
           scan->take(hand->runner, thread, hand->place, scan->data, &hand->error);
}

static void run(int thread, void *data)
{
    Work *work = data;
    while (!g_atomic_int_get(&work->failed)) {
        work->hands[thread].place = g_atomic_int_add(&work->next, 1);
        if (work->hands[thread].place >= work->scan->count)
            return;
        if (!look(work, thread))
            g_atomic_int_set(&work->failed, 1);
    }
}

bool dv_scan(const DvRunner *runner, const DvScan *scan, const DvErrand *errand, GError **error)
{
    const int threads = CLAMP(scan->count, 1, errand->threads);
    g_autofree Hand *hands = g_new0(Hand, threads);
    g_autoptr(DvPool) pool = dv_pool_new(threads, error);
    bool ok = pool != NULL;
    for (int i = 0; ok && i < threads; i++) {
        hands[i].runner = dv_runner_fork(runner, 1, error);
        ok = hands[i].runner && dv_runner_set_threads(hands[i].runner, errand->threads / threads, error);
    }
    if (ok)
        dv_pool_run(pool, run, &(Work){scan, errand, .hands = hands});

    /* Of several bad inputs the first is named, whatever the threads. */
    Hand *first = NULL;
    for (Hand *hand = hands; hand < hands + threads; hand++)
        first = hand->error && (!first || hand->place < first->place) ? hand : first;
    if (first)
        g_propagate_error(error, g_steal_pointer(&first->error));
    for (int i = 0; i < threads; i++) {
        g_clear_error(&hands[i].error);
        g_clear_pointer(&hands[i].runner, dv_runner_free);
    }
    return ok && !first;
}
