/* The base of every model in the window. A model lives on the main thread, is handed the models that it
 * needs, and knows nothing of its owner or of any widget. No call on a model waits.
 *
 * Properties: "busy", "progress" (from 0 to 1) and "stage".
 * Signals: "changed"; "notice", with a sentence for a toast; "written", with a path for that toast to open;
 * and "part-changed", with the model that changed, which is this one or any that it owns. Notices also rise
 * to the owner.
 *
 * No handler of these signals starts a job. A model that follows another is only marked as stale, and its
 * `update` runs once from the main loop, before the next drawing. */
#pragma once

#include "base/error.h"
#include "runtime/run-context.h"

#define DV_TYPE_VIEW_MODEL (dv_view_model_get_type())
G_DECLARE_DERIVABLE_TYPE(DvViewModel, dv_view_model, DV, VIEW_MODEL, GObject)

typedef void (*DvViewModelFunc)(DvViewModel *self);

/* Each may be NULL. */
struct _DvViewModelClass {
    GObjectClass parent;
    DvViewModelFunc update; /* Catches up with the models that it follows. "changed" is emitted afterwards */
    DvViewModelFunc close;  /* Stops its timers, and cancels whatever it cancels itself */
    DvViewModelFunc clear;  /* Frees its fields */
};

/* Defines a final model from those three functions. */
#define DV_DEFINE_VIEW_MODEL(Name, name, update_func, close_func, clear_func)                                \
    G_DEFINE_FINAL_TYPE(Name, name, DV_TYPE_VIEW_MODEL)                                                      \
    static void name##_class_init(Name##Class *class)                                                        \
    {                                                                                                        \
        class->parent_class.update = (DvViewModelFunc)(update_func);                                         \
        class->parent_class.close = (DvViewModelFunc)(close_func);                                           \
        class->parent_class.clear = (DvViewModelFunc)(clear_func);                                           \
    }                                                                                                        \
    static void name##_init(struct _##Name *self)                                                            \
    {                                                                                                        \
    }

/* ---- Changes ---- */

void dv_view_model_changed(DvViewModel *self);
void dv_view_model_notify(DvViewModel *self, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* After a notice that a file or folder has been written: has it offer to open that. */
void dv_view_model_offer_file(DvViewModel *self, const char *path);
/* Gives the error as a notice, if there is one. Returns whether there is none. */
bool dv_view_model_check(DvViewModel *self, const GError *error);

/* Keeps the model alive for as long as the object `holder` is. */
void dv_view_model_hold(DvViewModel *self, gpointer holder);
/* Holds the model, and calls `changed` (view) now and at each change. */
void dv_view_model_watch(DvViewModel *self, GCallback changed, gpointer view);
/* Holds `source`, and updates this model after each of its changes. */
void dv_view_model_follow(DvViewModel *self, DvViewModel *source);
void dv_view_model_queue_update(DvViewModel *self);
/* Runs a queued update now, so that a command comes after the changes that were made before it. */
void dv_view_model_flush(DvViewModel *self);

/* ---- Parts ---- */

/* Takes another model, and returns it. It is hidden and closed with its owner. */
gpointer dv_view_model_add_part(DvViewModel *self, gpointer part);
void dv_view_model_remove_part(DvViewModel *self, DvViewModel *part);
/* Cancels the long job, and drops the results of all others. Jobs that write files still run to their end. */
void dv_view_model_close(DvViewModel *self);

/* A hidden model belongs to a workspace that is not shown, and gives up the memory that it can do without. */
void dv_view_model_set_hidden(DvViewModel *self, bool hidden);
bool dv_view_model_is_hidden(DvViewModel *self);
/* An active model has its view on screen. Some models work only then. */
void dv_view_model_set_active(DvViewModel *self, bool active);
bool dv_view_model_is_active(DvViewModel *self);

/* Whether neither it nor any part is busy or stale. */
bool dv_view_model_is_settled(DvViewModel *self);
/* The same, and none of them has a job of any kind. */
bool dv_view_model_is_idle(DvViewModel *self);

/* ---- Jobs. Each is a GTask that takes `job`, and keeps the model and the application alive. ---- */

/* On another thread. What it tells its context becomes the model's stage and progress. */
typedef bool (*DvWorkFunc)(gpointer job, const DvRunContext *context, GError **error);
/* On the main thread, unless the job has been cancelled or the model closed. */
typedef void (*DvDoneFunc)(gpointer job, const GError *error);

typedef void (*DvNewsFunc)(gpointer job, gconstpointer news);
/* For a command that writes a file: what follows its success. */
typedef void (*DvSavedFunc)(gpointer data, const char *path);

/* Starts the model's one long job, in place of the last. The model is busy meanwhile, and keeps the failure.
 * The job's threads give way to the others, so that it can fill every core and leave the window fluid. */
void dv_view_model_start(DvViewModel *self, DvWorkFunc work, DvDoneFunc done, gpointer job,
                         GDestroyNotify free);
void dv_view_model_stop(DvViewModel *self);
/* Runs a job beside any others. `cancellable` may be NULL. */
void dv_view_model_run(DvViewModel *self, GCancellable *cancellable, DvWorkFunc work, DvDoneFunc done,
                       gpointer job, GDestroyNotify free);
/* Such a job, for a caller who has a thread of its own. That thread hands it to dv_job_perform(). */
GTask *dv_view_model_new_task(DvViewModel *self, GCancellable *cancellable, DvWorkFunc work, DvDoneFunc done,
                              gpointer job, GDestroyNotify free);
void dv_job_perform(GTask *task);
/* For a job at work: hands a copy of `news`, which may be NULL, to `take` on the main thread, ahead of the
 * job's end. `data` is that of its run context. */
void dv_job_post(gpointer data, DvNewsFunc take, gconstpointer news, gsize size);
/* For a job at work: whether this many seconds have passed since it last returned true. */
bool dv_job_is_due(gpointer data, double seconds);

bool dv_view_model_is_busy(DvViewModel *self);
void dv_view_model_set_busy(DvViewModel *self, bool busy);
double dv_view_model_get_progress(DvViewModel *self);
/* `stage` is static, or NULL. */
void dv_view_model_set_progress(DvViewModel *self, const char *stage, double progress);
/* Why the last long job failed, or NULL. */
const char *dv_view_model_get_failure(DvViewModel *self);

/* A job on the heap. */
#define DV_COPY(...) g_memdup2(&(__VA_ARGS__), sizeof(__VA_ARGS__))

/* Each cancels and drops `*cancellable`, which may be NULL. The second puts a new one in its place. */
void dv_cancellable_clear(GCancellable **cancellable);
GCancellable *dv_cancellable_renew(GCancellable **cancellable);
