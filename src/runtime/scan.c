#include "runtime/scan.h"

typedef struct {
    DvRunner *runner;
    GError *error;
    int place; /* The last that it took */
} Worker;

typedef struct {
    const DvScan *scan;
    const DvRunContext *context;
    Worker *workers;
    int next, failed;
} Work;

static bool look(const Work *work, int thread)
{
    const DvScan *scan = work->scan;
    Worker *worker = &work->workers[thread];
    return (thread > 0 || dv_run_context_report(work->context, scan->stage,
                                                (double)worker->place / scan->count, &worker->error)) &&
           dv_seeds_read(scan->seeds, scan->indices ? scan->indices[worker->place] : worker->place,
                         dv_runner_get_input(worker->runner, 0), &worker->error) &&
           dv_runner_forward(worker->runner, 1, work->context->cancellable, &worker->error) &&
           scan->take(worker->runner, thread, worker->place, scan->data, &worker->error);
}

static void run(int thread, void *data)
{
    Work *work = data;
    while (!g_atomic_int_get(&work->failed)) {
        work->workers[thread].place = g_atomic_int_add(&work->next, 1);
        if (work->workers[thread].place >= work->scan->count)
            return;
        if (!look(work, thread))
            g_atomic_int_set(&work->failed, 1);
    }
}

bool dv_scan(const DvRunner *runner, const DvScan *scan, const DvRunContext *context, GError **error)
{
    const int threads = CLAMP(scan->count, 1, context->threads);
    g_autofree Worker *workers = g_new0(Worker, threads);
    g_autoptr(DvPool) pool = dv_pool_new(threads, error);
    bool ok = pool != NULL;
    for (int i = 0; ok && i < threads; i++) {
        workers[i].runner = dv_runner_fork(runner, 1, error);
        ok = workers[i].runner && dv_runner_set_threads(workers[i].runner, context->threads / threads, error);
    }
    if (ok)
        dv_pool_run(pool, run, &(Work){scan, context, .workers = workers});

    /* Of several bad inputs the first is named, whatever the threads. */
    Worker *first = NULL;
    for (Worker *worker = workers; worker < workers + threads; worker++)
        first = worker->error && (!first || worker->place < first->place) ? worker : first;
    if (first)
        g_propagate_error(error, g_steal_pointer(&first->error));
    for (int i = 0; i < threads; i++) {
        g_clear_error(&workers[i].error);
        g_clear_pointer(&workers[i].runner, dv_runner_free);
    }
    return ok && !first;
}
