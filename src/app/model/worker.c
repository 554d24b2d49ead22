#include "app/model/worker.h"

#include <sys/resource.h>

typedef struct {
    const DvJobKind *kind; /* NULL tells the thread to end */
    gpointer job;
    GError *error;
} Ticket;

struct DvWorker {
    GThread *thread;
    GAsyncQueue *waiting, *done;
    GSource *wake_up;
    int open_tickets;
};

static void ticket_free(gpointer data)
{
    Ticket *ticket = data;
    if (ticket->kind)
        ticket->kind->free(ticket->job);
    g_clear_error(&ticket->error);
    g_free(ticket);
}

static gpointer serve(gpointer data)
{
    const DvWorker *worker = data;
    for (bool ends = false; !ends;) {
        Ticket *ticket = g_async_queue_pop(worker->waiting);
        ends = !ticket->kind;
        if (!ends)
            ticket->kind->work(ticket->job, &ticket->error);
        g_async_queue_push(worker->done, ticket);
        g_source_set_ready_time(worker->wake_up, 0);
    }
    return NULL;
}

/* One job for each turn of the main loop, so that input and drawing get theirs. */
static gboolean hand_back(gpointer data)
{
    DvWorker *worker = data;
    g_source_set_ready_time(worker->wake_up, -1);
    Ticket *ticket = g_async_queue_try_pop(worker->done);
    if (!ticket)
        return G_SOURCE_CONTINUE;

    g_source_set_ready_time(worker->wake_up, 0);
    worker->open_tickets -= ticket->kind->work != NULL;
    if (ticket->kind->finish)
        ticket->kind->finish(ticket->job, ticket->error);
    ticket_free(ticket);
    return G_SOURCE_CONTINUE;
}

static gboolean dispatch(GSource *source, GSourceFunc callback, gpointer data)
{
    return callback(data);
}

DvWorker *dv_worker_new(void)
{
    static GSourceFuncs functions = {.dispatch = dispatch};
    DvWorker *worker = g_new0(DvWorker, 1);
    worker->waiting = g_async_queue_new();
    worker->done = g_async_queue_new_full(ticket_free);
    worker->wake_up = g_source_new(&functions, sizeof(GSource));
    g_source_set_priority(worker->wake_up, G_PRIORITY_DEFAULT_IDLE);
    g_source_set_callback(worker->wake_up, hand_back, worker, NULL);
    g_source_attach(worker->wake_up, NULL);
    worker->thread = g_thread_new("worker", serve, worker);
    return worker;
}

static bool give_way(void *job, GError **error)
{
    /* On Linux this concerns the calling thread alone, and those that it starts. */
    return setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10) == 0;
}

DvWorker *dv_worker_new_for_long_work(void)
{
    static const DvJobKind kind = {.work = give_way, .free = g_free};
    DvWorker *worker = dv_worker_new();
    dv_worker_push(worker, &kind, NULL);
    return worker;
}

void dv_worker_free(DvWorker *worker)
{
    dv_worker_push(worker, NULL, NULL);
    g_thread_join(worker->thread);
    g_source_destroy(worker->wake_up);
    g_source_unref(worker->wake_up);
    g_async_queue_unref(worker->waiting);
    g_async_queue_unref(worker->done);
    g_free(worker);
}

void dv_worker_push(DvWorker *worker, const DvJobKind *kind, gpointer job)
{
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){kind, job, NULL};
    worker->open_tickets++;
    g_async_queue_push(worker->waiting, ticket);
}

void dv_worker_post(DvWorker *worker, const DvJobKind *kind, gpointer news)
{
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){kind, news, NULL};
    g_async_queue_push(worker->done, ticket);
    g_source_set_ready_time(worker->wake_up, 0);
}

bool dv_worker_is_idle(const DvWorker *worker)
{
    return worker->open_tickets == 0;
}
