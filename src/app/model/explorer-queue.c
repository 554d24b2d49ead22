#include "app/model/explorer-queue.h"

struct _DvExplorerQueue {
    DvViewModel parent;
    DvSetupModel *setup;
    GThreadPool *thread;
    DvExplorer *explorer; /* Only jobs use it */
    GCancellable *running, *profiling;
    DvPlace place;
    bool visiting, unloaded;
};

void dv_view_model_tell_place(DvViewModel *self, DvPlace before, DvPlace now)
{
    if (now.fell_back && !before.fell_back)
        dv_view_model_notify(self, _("%s Going on with the CPU."), now.reason);
}

/* A caller's job, with all that the thread needs to know of the queue. */
typedef struct {
    DvExplorerQueue *queue;
    DvExplorer *explorer;
    DvDevice device;
    bool unloads;
    GCancellable *profiling; /* NULL unless there are settings to prepare for */
    DvSettings settings;
    DvExplorerFunc work; /* NULL if the job is only to load or unload the models */
    DvDoneFunc done;
    gpointer job;
    GDestroyNotify free;
    DvPlace place;
} Ticket;

static void begin_profiling(gpointer data, gconstpointer news)
{
    DvViewModel *queue = &((const Ticket *)data)->queue->parent;
    dv_view_model_set_progress(queue, NULL, 0);
    dv_view_model_set_busy(queue, true);
}

static bool prepare(const Ticket *ticket, DvRunContext context, GError **error)
{
    if (!ticket->profiling ||
        dv_settings_are_prepared(&ticket->settings, dv_explorer_get_suite(ticket->explorer)))
        return true;
    dv_job_post(context.data, begin_profiling, NULL, 0);
    context.cancellable = ticket->profiling;
    return dv_settings_prepare(&ticket->settings, dv_explorer_get_runner(ticket->explorer), &context, error);
}

static bool serve(gpointer data, const DvRunContext *context, GError **error)
{
    Ticket *ticket = data;
    DvExplorer *explorer = ticket->explorer;
    if (explorer && (ticket->work || !ticket->unloads) && !dv_explorer_get_runner(explorer) &&
        !dv_explorer_move(explorer, ticket->device, error))
        return false;
    const bool done =
        !ticket->work || (prepare(ticket, *context, error) && ticket->work(ticket->job, explorer, error));
    if (explorer && ticket->unloads)
        dv_explorer_unload(explorer);
    else if (explorer)
        ticket->place = dv_explorer_get_place(explorer);
    return done;
}

static void finish(gpointer data, const GError *error)
{
    const Ticket *ticket = data;
    DvExplorerQueue *self = ticket->queue;
    const DvPlace before = self->place;
    self->place = ticket->explorer ? ticket->place : before;
    dv_view_model_tell_place(&self->parent, before, self->place);
    if (dv_view_model_is_busy(&self->parent) || self->place.backend != before.backend ||
        self->place.reason != before.reason)
        dv_view_model_set_busy(&self->parent, false);
    if (ticket->done)
        ticket->done(ticket->job, error);
    else
        dv_view_model_check(&self->parent, error);
}

static void ticket_free(gpointer data)
{
    g_autofree Ticket *ticket = data;
    g_clear_object(&ticket->profiling);
    ticket->free(ticket->job);
}

void dv_explorer_queue_push(DvExplorerQueue *self, GCancellable *cancellable, const DvSettings *settings,
                            DvExplorerFunc work, DvDoneFunc done, gpointer job, GDestroyNotify free)
{
    Ticket *ticket = g_new(Ticket, 1);
    *ticket = (Ticket){self,
                       self->explorer,
                       dv_setup_model_get(self->setup)->device,
                       dv_view_model_is_hidden(&self->parent),
                       .work = work,
                       .done = done,
                       .job = job,
                       .free = free};
    if (settings) {
        ticket->profiling = g_object_ref(self->profiling);
        ticket->settings = *settings;
    }
    g_thread_pool_push(self->thread,
                       dv_view_model_new_task(&self->parent, cancellable, serve, finish, ticket, ticket_free),
                       NULL);
}

void dv_explorer_queue_stop_profiling(DvExplorerQueue *self)
{
    dv_cancellable_renew(&self->profiling);
    if (dv_view_model_is_busy(&self->parent))
        dv_view_model_set_busy(&self->parent, false);
}

/* ---- Devices ---- */

typedef struct {
    DvExplorerQueue *queue;
    DvDevice device;
    bool stays; /* It is no visit, so it becomes the setup's device */
} Move;

static bool move(gpointer data, DvExplorer *explorer, GError **error)
{
    return dv_explorer_move(explorer, ((const Move *)data)->device, error);
}

static void finish_move(gpointer data, const GError *error)
{
    const Move *job = data;
    if (dv_view_model_check(&job->queue->parent, error) && job->stays)
        dv_setup_model_set_device(job->queue->setup, job->device);
}

static void push_move(DvExplorerQueue *self, DvDevice device, bool stays)
{
    self->visiting = !stays;
    dv_explorer_queue_push(self, NULL, NULL, move, finish_move, DV_COPY((Move){self, device, stays}), g_free);
}

DvPlace dv_explorer_queue_get_place(DvExplorerQueue *self)
{
    return self->place;
}

void dv_explorer_queue_set_device(DvExplorerQueue *self, DvDevice device)
{
    if (self->explorer)
        push_move(self, device, true);
    else
        dv_setup_model_set_device(self->setup, device);
}

void dv_explorer_queue_visit(DvExplorerQueue *self, const DvDescription *run)
{
    const DvDevice device = dv_description_choose_device(run, DV_DEVICE_AUTO);
    if (dv_setup_model_get(self->setup)->device == DV_DEVICE_AUTO && !self->place.gpu_failed &&
        (device == DV_DEVICE_CPU) != !self->place.gpu)
        push_move(self, device, false);
}

void dv_explorer_queue_end_visit(DvExplorerQueue *self)
{
    if (self->visiting)
        dv_explorer_queue_set_device(self, dv_setup_model_get(self->setup)->device);
}

/* ---- The object ---- */

static void perform(gpointer task, gpointer data)
{
    dv_job_perform(task);
}

DvExplorerQueue *dv_explorer_queue_new(DvSetupModel *setup)
{
    DvExplorerQueue *self = g_object_new(dv_explorer_queue_get_type(), NULL);
    self->setup = setup;
    self->thread = g_thread_pool_new(perform, NULL, 1, TRUE, NULL);
    self->profiling = g_cancellable_new();
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    return self;
}

void dv_explorer_queue_adopt(DvExplorerQueue *self, DvExplorer *explorer, DvDevice device, bool replays,
                             GCancellable *running)
{
    const DvDevice wanted = dv_setup_model_get(self->setup)->device;
    self->explorer = explorer;
    self->running = g_object_ref(running);
    self->place = dv_explorer_get_place(explorer);
    self->visiting = replays && device == DV_DEVICE_AUTO;
    dv_setup_model_set_device(self->setup, device);
    if (wanted != device)
        dv_explorer_queue_set_device(self, wanted);
}

static void update(DvExplorerQueue *self)
{
    const DvSetup *setup = dv_setup_model_get(self->setup);
    const bool hidden = dv_view_model_is_hidden(&self->parent);
    if (!self->explorer)
        return;
    if (hidden || dv_settings_are_prepared(&setup->params.settings, setup->suite))
        dv_explorer_queue_stop_profiling(self);
    if (hidden != self->unloaded)
        dv_explorer_queue_push(self, NULL, NULL, NULL, NULL, NULL, g_free);
    self->unloaded = hidden;
}

static void stop(DvExplorerQueue *self)
{
    g_cancellable_cancel(self->running);
    g_cancellable_cancel(self->profiling);
}

/* Every job holds the queue, so none is left. */
static void clear(DvExplorerQueue *self)
{
    g_thread_pool_free(self->thread, FALSE, TRUE);
    g_clear_pointer(&self->explorer, dv_explorer_free);
    g_clear_object(&self->running);
    g_object_unref(self->profiling);
}

DV_DEFINE_VIEW_MODEL(DvExplorerQueue, dv_explorer_queue, update, stop, clear)
