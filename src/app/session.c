/* The session's life, and the jobs that read and write files. */
#include "app/session-private.h"

#include "backend/devices.h"

G_DEFINE_FINAL_TYPE(DvSession, dv_session, G_TYPE_OBJECT)

typedef void (*ChangedFunc)(gpointer view, DvChanges changes);

DvSession *dv_session_new(void)
{
    return g_object_new(DV_TYPE_SESSION, NULL);
}

const DvState *dv_session_get_state(DvSession *self)
{
    return &self->state;
}

void dv_session_watch(DvSession *self, GCallback changed, gpointer view)
{
    g_signal_connect_object(self, "changed", changed, view, G_CONNECT_SWAPPED);
    ((ChangedFunc)changed)(view, DV_CHANGED_ALL);
}

void dv_session_emit(DvSession *self, DvChanges changes)
{
    g_signal_emit_by_name(self, "changed", changes);
}

void dv_session_notify(DvSession *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_signal_emit_by_name(self, "notice", valid);
}

bool dv_session_is_idle(DvSession *self)
{
    return dv_worker_is_idle(self->worker) && !self->state.playing;
}

/* ---- Opening ---- */

static bool release_work(void *job, GError **error)
{
    dv_explorer_free(job);
    return true;
}

static void release_free(void *job)
{
}

/* Jobs borrow the explorer, so it goes only after those before it. */
static void release_explorer(DvSession *self)
{
    static const DvJobKind kind = {.work = release_work, .free = release_free};
    if (self->explorer) {
        g_cancellable_cancel(self->running);
        dv_worker_push(self->worker, &kind, g_steal_pointer(&self->explorer));
    }
}

typedef struct {
    DvSession *session;
    char *suite, *seeds;
    GCancellable *cancellable;
    DvExplorer *explorer;
    DvFrame *first;
} OpenJob;

static bool open_work(void *data, GError **error)
{
    OpenJob *job = data;
    const DvBackend *backend = dv_backend_choose(NULL, error);
    if (!backend || g_cancellable_set_error_if_cancelled(job->cancellable, error))
        return false;
    job->explorer =
        dv_explorer_open(job->suite, &(DvSource){.path = job->seeds}, backend, job->cancellable, error);
    if (!job->explorer)
        return false;

    const DvSuite *suite = dv_explorer_get_suite(job->explorer);
    const bool has_first =
        !job->seeds && suite->first_seed < dv_seeds_count(dv_explorer_get_seeds(job->explorer));
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    DvOrders orders;
    dv_orders_unpin(&orders);
    if (dv_settings_resolve(suite, NULL, &orders.settings, error))
        job->first =
            dv_explorer_begin(job->explorer, has_first ? suite->first_seed : 0, 0, &orders, coverage, error);
    return job->first != NULL;
}

static void adopt(DvSession *self, OpenJob *job)
{
    /* What was asked for before the first suite had opened still holds. */
    DvState *state = &self->state;
    const bool is_first = !state->suite;
    release_explorer(self);
    g_clear_pointer(&state->outcomes, dv_outcomes_free);
    g_clear_pointer(&state->seeds, dv_seeds_unref);
    g_clear_pointer(&state->suite, dv_suite_unref);
    g_clear_pointer(&state->failure, g_free);

    self->explorer = g_steal_pointer(&job->explorer);
    self->seconds = 0;
    g_set_object(&self->running, job->cancellable);
    state->suite = dv_suite_ref(dv_explorer_get_suite(self->explorer));
    state->seeds = dv_seeds_ref(dv_explorer_get_seeds(self->explorer));
    state->outcomes = dv_outcomes_new(state->suite);
    dv_session_adopt_orders(self, is_first);
    dv_session_adopt_timeline(self, g_steal_pointer(&job->first), is_first);
    dv_session_advance(self, DV_CHANGED_ALL);
}

static void open_finish(void *data, const GError *error)
{
    OpenJob *job = data;
    DvSession *self = job->session;
    if (job->cancellable != self->opening)
        return;
    g_clear_object(&self->opening);
    g_clear_pointer(&self->state.loading, g_free);
    if (!error) {
        adopt(self, job);
        return;
    }

    if (self->state.suite) {
        dv_session_notify(self, "%s", error->message);
    } else {
        g_free(self->state.failure);
        self->state.failure = g_utf8_make_valid(error->message, -1);
        dv_session_pause(self);
    }
    dv_session_emit(self, DV_CHANGED_SUITE);
}

static void open_free(void *data)
{
    OpenJob *job = data;
    g_clear_pointer(&job->first, dv_frame_unref);
    g_clear_pointer(&job->explorer, dv_explorer_free);
    g_object_unref(job->cancellable);
    g_free(job->suite);
    g_free(job->seeds);
    g_free(job);
}

static void stop_opening(DvSession *self)
{
    g_cancellable_cancel(self->opening);
    g_clear_object(&self->opening);
    g_clear_pointer(&self->state.loading, g_free);
}

void dv_session_open(DvSession *self, const char *suite, const char *seeds)
{
    static const DvJobKind kind = {open_work, open_finish, open_free};
    stop_opening(self);
    self->opening = g_cancellable_new();
    self->state.loading = g_filename_display_basename(suite);

    OpenJob *job = g_new(OpenJob, 1);
    *job = (OpenJob){self, g_strdup(suite), g_strdup(seeds), .cancellable = g_object_ref(self->opening)};
    dv_worker_push(self->worker, &kind, job);
    dv_session_emit(self, DV_CHANGED_SUITE);
}

void dv_session_cancel_open(DvSession *self)
{
    stop_opening(self);
    dv_session_emit(self, DV_CHANGED_SUITE);
}

/* ---- Export ---- */

typedef struct {
    DvSession *session;
    const DvExplorer *explorer;
    DvSuite *suite;
    DvOutcomes *outcomes;
    DvSettings settings;
    double seconds;
    char *folder;
} ExportJob;

static bool export_work(void *data, GError **error)
{
    const ExportJob *job = data;
    g_autoptr(DvRun) run =
        dv_run_create(job->folder, dv_explorer_get_runner(job->explorer),
                      dv_explorer_get_seeds(job->explorer), &job->settings, "window", error);
    return run && dv_outcomes_write(job->outcomes, run, job->seconds, error);
}

static void export_finish(void *data, const GError *error)
{
    const ExportJob *job = data;
    g_autofree char *name = g_filename_display_basename(job->folder);
    if (error)
        dv_session_notify(job->session, "%s", error->message);
    else
        dv_session_notify(
            job->session,
            ngettext("Exported %d finding to “%s”", "Exported %d findings to “%s”", job->outcomes->found),
            job->outcomes->found, name);
}

static void export_free(void *data)
{
    ExportJob *job = data;
    dv_outcomes_free(job->outcomes);
    dv_suite_unref(job->suite);
    g_free(job->folder);
    g_free(job);
}

void dv_session_export(DvSession *self, const char *folder)
{
    static const DvJobKind kind = {export_work, export_finish, export_free};
    const DvState *state = &self->state;
    if (!state->suite) {
        dv_session_notify(self, _("There is nothing to export until a suite is open."));
        return;
    }
    ExportJob *job = g_new(ExportJob, 1);
    *job = (ExportJob){self,
                       self->explorer,
                       dv_suite_ref(state->suite),
                       dv_outcomes_copy(state->outcomes),
                       state->orders.settings,
                       self->seconds,
                       g_strdup(folder)};
    dv_worker_push(self->worker, &kind, job);
}

/* ---- The object ---- */

static void dv_session_finalize(GObject *object)
{
    DvSession *self = DV_SESSION(object);
    DvState *state = &self->state;
    g_clear_handle_id(&self->timer, g_source_remove);
    stop_opening(self);
    release_explorer(self);
    dv_worker_free(self->worker); /* An export under way still finishes */

    g_clear_object(&self->running);
    g_clear_pointer(&self->preview, dv_frame_unref);
    g_clear_pointer(&self->mapped, dv_frame_unref);
    g_clear_pointer(&self->coverage, dv_coverage_unref);
    g_ptr_array_unref(state->frames);
    g_clear_pointer(&state->outcomes, dv_outcomes_free);
    g_clear_pointer(&state->seeds, dv_seeds_unref);
    g_clear_pointer(&state->suite, dv_suite_unref);
    g_free(state->map);
    g_free(state->seed_map);
    g_free(state->failure);
    G_OBJECT_CLASS(dv_session_parent_class)->finalize(object);
}

static void dv_session_class_init(DvSessionClass *class)
{
    G_OBJECT_CLASS(class)->finalize = dv_session_finalize;
    g_signal_new("changed", DV_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_UINT);
    g_signal_new("notice", DV_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                 G_TYPE_STRING);
}

static void dv_session_init(DvSession *self)
{
    self->worker = dv_worker_new();
    self->state.frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
    self->state.speed = 10;
    self->state.chosen = DV_NO_NEURON_ID;
    dv_session_adopt_orders(self, false);
}
