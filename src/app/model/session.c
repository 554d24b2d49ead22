/* The session's life and its signals. */
#include "app/model/campaigner.h"
#include "app/model/downloader.h"
#include "app/model/drafter.h"
#include "app/model/exporter.h"
#include "app/model/improver.h"
#include "app/model/review.h"
#include "app/model/session-private.h"
#include "app/model/surveyor.h"
#include "app/model/tuner.h"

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
    if (self->adopting)
        return;
    dv_session_follow_show(self);
    g_signal_emit_by_name(self, "changed", changes | dv_session_follow_lens(self));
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

bool dv_session_is_still(DvSession *self)
{
    return !self->state.loading && !self->state.playing && !self->beginning && !self->stepping &&
           !self->live.busy && !self->count.busy && !self->slowly.busy && !self->sketching.busy;
}

bool dv_session_is_idle(DvSession *self)
{
    const DvState *state = &self->state;
    const DvWorker *const workers[] = {
        self->worker,
        state->tuner->worker,
        state->campaigner->worker,
        state->review->worker,
        state->exporter->worker,
        state->drafter->worker,
        state->downloader->worker,
        state->surveyor->measuring.worker,
        state->surveyor->looking.worker,
        state->improver->chores[DV_IMPROVE_RETRAIN].worker,
        state->improver->chores[DV_IMPROVE_POLLUTION].worker,
        state->improver->saving.worker,
    };
    bool idle = !state->playing && !self->live.timer;
    for (gsize i = 0; i < G_N_ELEMENTS(workers); i++)
        idle &= dv_worker_is_idle(workers[i]);
    return idle;
}

static void dv_session_finalize(GObject *object)
{
    DvSession *self = DV_SESSION(object);
    DvState *state = &self->state;
    g_clear_handle_id(&self->timer, g_source_remove);
    g_clear_handle_id(&self->live.timer, g_source_remove);
    g_clear_handle_id(&self->show_timer, g_source_remove);
    g_cancellable_cancel(self->profiling);
    dv_improver_free(state->improver);
    dv_surveyor_free(state->surveyor);
    dv_downloader_free(state->downloader);
    dv_drafter_free(state->drafter);
    dv_tuner_free(state->tuner);
    dv_campaigner_free(state->campaigner);
    dv_review_free(state->review);
    dv_session_close(self);
    dv_worker_free(self->worker); /* What is being saved or exported is finished */
    dv_exporter_free(state->exporter);
    dv_session_drop_scratch(self);
    dv_session_drop_lenses(self);
    dv_toy_free(state->toy);
    g_clear_object(&self->running);
    g_clear_object(&self->profiling);
    g_clear_pointer(&self->preview, dv_frame_unref);
    g_clear_pointer(&self->mapped, dv_frame_unref);
    g_clear_pointer(&self->coverage, dv_coverage_unref);
    g_ptr_array_unref(state->frames);
    dv_marks_unref(state->marks);
    g_clear_pointer(&state->outcomes, dv_outcomes_free);
    g_clear_pointer(&state->seeds, dv_seeds_unref);
    g_clear_pointer(&state->suite, dv_suite_unref);
    cJSON_Delete(state->recent);
    g_strfreev(state->saved_settings);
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
    for (const char *const *name = (const char *const[]){"notice", "turn", "drawn", NULL}; *name; name++)
        g_signal_new(*name, DV_TYPE_SESSION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1,
                     G_TYPE_STRING);
}

static void dv_session_init(DvSession *self)
{
    self->worker = dv_worker_new();
    self->profiling = g_cancellable_new();
    self->state = (DvState){
        .marks = dv_marks_new(),
        .frames = g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref),
        .speed = 10,
        .live_seconds = DV_LIVE_SECONDS,
        .rest_seconds = DV_REST_SECONDS,
        .chosen = DV_NO_NEURON_ID,
        .tuner = dv_tuner_new(self),
        .campaigner = dv_campaigner_new(self),
        .review = dv_review_new(self),
        .exporter = dv_exporter_new(self),
        .drafter = dv_drafter_new(self),
        .downloader = dv_downloader_new(self),
        .surveyor = dv_surveyor_new(self),
        .improver = dv_improver_new(self),
        .toy = dv_toy_new(),
        .profiled = -1,
    };
    dv_session_adopt_params(self, false);
}
