#include "app/model/view-model.h"

#include <sys/resource.h>

#include "base/machine.h"

#define REPORT_SECONDS 0.1

typedef struct {
    GPtrArray *parts;
    GCancellable *running; /* Of the long job, or NULL */
    const char *stage;
    double progress;
    char *failure;
    int jobs;
    guint update;
    bool busy, hidden, active, closed;
} DvViewModelPrivate;

G_DEFINE_TYPE_WITH_PRIVATE(DvViewModel, dv_view_model, G_TYPE_OBJECT)

enum {
    PROP_BUSY = 1,
    PROP_PROGRESS,
    PROP_STAGE,
};

static DvViewModelPrivate *own(DvViewModel *self)
{
    return dv_view_model_get_instance_private(self);
}

/* ---- Changes ---- */

static void on_part_changed(DvViewModel *self, DvViewModel *part)
{
    g_signal_emit_by_name(self, "part-changed", part);
}

static void on_notice(DvViewModel *self, const char *text)
{
    g_signal_emit_by_name(self, "notice", text);
}

void dv_view_model_offer_file(DvViewModel *self, const char *path)
{
    g_signal_emit_by_name(self, "written", path);
}

void dv_view_model_changed(DvViewModel *self)
{
    g_signal_emit_by_name(self, "changed");
    on_part_changed(self, self);
}

void dv_view_model_notify(DvViewModel *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    on_notice(self, valid);
}

bool dv_view_model_check(DvViewModel *self, const GError *error)
{
    if (error)
        dv_view_model_notify(self, "%s", error->message);
    return !error;
}

static void let_go(gpointer self, GObject *holder)
{
    g_object_unref(self);
}

void dv_view_model_hold(DvViewModel *self, gpointer holder)
{
    g_object_weak_ref(holder, let_go, g_object_ref(self));
}

void dv_view_model_watch(DvViewModel *self, GCallback changed, gpointer view)
{
    dv_view_model_hold(self, view);
    g_signal_connect_object(self, "changed", changed, view, G_CONNECT_SWAPPED);
    ((void (*)(gpointer))changed)(view);
}

void dv_view_model_follow(DvViewModel *self, DvViewModel *source)
{
    dv_view_model_watch(source, G_CALLBACK(dv_view_model_queue_update), self);
}

void dv_view_model_flush(DvViewModel *self)
{
    if (!own(self)->update)
        return;
    g_clear_handle_id(&own(self)->update, g_source_remove);
    if (DV_VIEW_MODEL_GET_CLASS(self)->update)
        DV_VIEW_MODEL_GET_CLASS(self)->update(self);
    dv_view_model_changed(self);
}

void dv_view_model_queue_update(DvViewModel *self)
{
    if (own(self)->update || own(self)->closed)
        return;
    own(self)->update = g_idle_add_once((GSourceOnceFunc)dv_view_model_flush, self);
    g_source_set_priority(g_main_context_find_source_by_id(NULL, own(self)->update), G_PRIORITY_HIGH_IDLE);
}

/* ---- Parts ---- */

gpointer dv_view_model_add_part(DvViewModel *self, gpointer part)
{
    g_ptr_array_add(own(self)->parts, part);
    g_signal_connect_object(part, "notice", G_CALLBACK(on_notice), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(part, "written", G_CALLBACK(dv_view_model_offer_file), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(part, "part-changed", G_CALLBACK(on_part_changed), self, G_CONNECT_SWAPPED);
    return part;
}

void dv_view_model_remove_part(DvViewModel *self, DvViewModel *part)
{
    dv_view_model_close(part);
    g_ptr_array_remove(own(self)->parts, part);
}

void dv_view_model_close(DvViewModel *self)
{
    DvViewModelPrivate *priv = own(self);
    priv->closed = true;
    g_clear_handle_id(&priv->update, g_source_remove);
    g_cancellable_cancel(priv->running);
    if (DV_VIEW_MODEL_GET_CLASS(self)->close)
        DV_VIEW_MODEL_GET_CLASS(self)->close(self);
    for (guint i = 0; i < priv->parts->len; i++)
        dv_view_model_close(priv->parts->pdata[i]);
}

void dv_view_model_set_hidden(DvViewModel *self, bool hidden)
{
    own(self)->hidden = hidden;
    dv_view_model_queue_update(self);
    for (guint i = 0; i < own(self)->parts->len; i++)
        dv_view_model_set_hidden(own(self)->parts->pdata[i], hidden);
}

bool dv_view_model_is_hidden(DvViewModel *self)
{
    return own(self)->hidden;
}

void dv_view_model_set_active(DvViewModel *self, bool active)
{
    own(self)->active = active;
    dv_view_model_queue_update(self);
}

bool dv_view_model_is_active(DvViewModel *self)
{
    return own(self)->active && !own(self)->hidden;
}

static bool is_at_rest(DvViewModel *self, bool counts_jobs)
{
    const DvViewModelPrivate *priv = own(self);
    bool rests = !priv->busy && !priv->update && !(counts_jobs && priv->jobs > 0);
    for (guint i = 0; rests && i < priv->parts->len; i++)
        rests = is_at_rest(priv->parts->pdata[i], counts_jobs);
    return rests;
}

bool dv_view_model_is_settled(DvViewModel *self)
{
    return is_at_rest(self, false);
}

bool dv_view_model_is_idle(DvViewModel *self)
{
    return is_at_rest(self, true);
}

/* ---- Jobs ---- */

/* A task's data. The model and the job are released on the main thread, which a GTask's own
 * source object and data would not be. */
typedef struct {
    DvViewModel *model;
    GCancellable *cancellable;
    DvWorkFunc work;
    DvDoneFunc done;
    gpointer job;
    GDestroyNotify free;
    gint64 reported;
} Job;

static bool is_wanted(const Job *job)
{
    return !own(job->model)->closed && !g_cancellable_is_cancelled(job->cancellable);
}

static void on_returned(GObject *source, GAsyncResult *result, gpointer data)
{
    g_autofree Job *job = data;
    g_autoptr(GError) error = NULL;
    DvViewModel *self = job->model;
    const bool is_long = job->cancellable && job->cancellable == own(self)->running && is_wanted(job);
    g_task_propagate_boolean(G_TASK(result), &error);
    own(self)->jobs--;
    if (is_long) {
        g_clear_object(&own(self)->running);
        own(self)->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    }
    if (is_wanted(job))
        job->done(job->job, error);
    if (is_long && !own(self)->running) {
        dv_view_model_set_progress(self, NULL, !error);
        dv_view_model_set_busy(self, false);
    }
    job->free(job->job);
    g_object_unref(self);
    if (g_application_get_default())
        g_application_release(g_application_get_default());
}

GTask *dv_view_model_new_task(DvViewModel *self, GCancellable *cancellable, DvWorkFunc work, DvDoneFunc done,
                              gpointer job, GDestroyNotify free)
{
    Job *data = DV_COPY((Job){g_object_ref(self), cancellable, work, done, job, .free = free});
    GTask *task = g_task_new(NULL, cancellable, on_returned, data);
    g_task_set_task_data(task, data, NULL);
    g_task_set_priority(task, G_PRIORITY_DEFAULT_IDLE); /* Input and drawing come first */
    own(self)->jobs++;
    if (g_application_get_default())
        g_application_hold(g_application_get_default());
    return task;
}

/* With no `take`, it is news of progress. */
typedef struct {
    const Job *job;
    DvNewsFunc take;
    gpointer news;
    const char *stage;
    double progress;
} News;

static void take_news(gpointer data)
{
    g_autofree News *news = data;
    g_autofree gpointer copy = news->news;
    if (is_wanted(news->job) && news->take) {
        news->take(news->job->job, copy);
        dv_view_model_changed(news->job->model);
    } else if (is_wanted(news->job)) {
        dv_view_model_set_progress(news->job->model, news->stage, news->progress);
    }
}

void dv_job_post(gpointer data, DvNewsFunc take, gconstpointer news, gsize size)
{
    g_idle_add_once(take_news, DV_COPY((News){data, take, .news = g_memdup2(news, size)}));
}

bool dv_job_is_due(gpointer data, double seconds)
{
    Job *job = data;
    const bool is_due = (double)(g_get_monotonic_time() - job->reported) >= seconds * G_USEC_PER_SEC;
    job->reported = is_due ? g_get_monotonic_time() : job->reported;
    return is_due;
}

static void tell(const char *stage, double done, void *data)
{
    if (dv_job_is_due(data, REPORT_SECONDS))
        g_idle_add_once(take_news, DV_COPY((News){data, .stage = stage, .progress = CLAMP(done, 0, 1)}));
}

static void perform(GTask *task, gpointer source, gpointer data, GCancellable *cancellable)
{
    const Job *job = data;
    const DvRunContext context = {dv_machine_count_cores(), cancellable, tell, .data = data};
    GError *error = NULL;
    if (!g_cancellable_set_error_if_cancelled(cancellable, &error))
        job->work(job->job, &context, &error);
    if (error)
        g_task_return_error(task, error);
    else
        g_task_return_boolean(task, TRUE);
}

void dv_job_perform(GTask *task)
{
    perform(task, NULL, g_task_get_task_data(task), g_task_get_cancellable(task));
    g_object_unref(task);
}

void dv_view_model_run(DvViewModel *self, GCancellable *cancellable, DvWorkFunc work, DvDoneFunc done,
                       gpointer job, GDestroyNotify free)
{
    g_autoptr(GTask) task = dv_view_model_new_task(self, cancellable, work, done, job, free);
    g_task_run_in_thread(task, perform);
}

/* On Linux a priority is one thread's, and passes to those that it starts. It cannot be raised again, so a
 * thread of GTask's own pool will not do. */
static gpointer perform_gently(gpointer task)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + 10);
    dv_job_perform(task);
    return NULL;
}

static void forget_long_job(DvViewModel *self)
{
    dv_cancellable_clear(&own(self)->running);
    g_clear_pointer(&own(self)->failure, g_free);
}

void dv_view_model_start(DvViewModel *self, DvWorkFunc work, DvDoneFunc done, gpointer job,
                         GDestroyNotify free)
{
    forget_long_job(self);
    own(self)->running = g_cancellable_new();
    if (own(self)->closed)
        g_cancellable_cancel(own(self)->running);
    g_thread_unref(g_thread_new("job", perform_gently,
                                dv_view_model_new_task(self, own(self)->running, work, done, job, free)));
    dv_view_model_set_progress(self, NULL, 0);
    dv_view_model_set_busy(self, true);
}

void dv_view_model_stop(DvViewModel *self)
{
    forget_long_job(self);
    dv_view_model_set_progress(self, NULL, own(self)->progress);
    dv_view_model_set_busy(self, false);
}

void dv_cancellable_clear(GCancellable **cancellable)
{
    g_cancellable_cancel(*cancellable);
    g_clear_object(cancellable);
}

GCancellable *dv_cancellable_renew(GCancellable **cancellable)
{
    dv_cancellable_clear(cancellable);
    return *cancellable = g_cancellable_new();
}

/* ---- Properties ---- */

bool dv_view_model_is_busy(DvViewModel *self)
{
    return own(self)->busy;
}

void dv_view_model_set_busy(DvViewModel *self, bool busy)
{
    own(self)->busy = busy;
    g_object_notify(G_OBJECT(self), "busy");
    dv_view_model_changed(self);
}

double dv_view_model_get_progress(DvViewModel *self)
{
    return own(self)->progress;
}

void dv_view_model_set_progress(DvViewModel *self, const char *stage, double progress)
{
    own(self)->stage = stage;
    own(self)->progress = progress;
    g_object_notify(G_OBJECT(self), "stage");
    g_object_notify(G_OBJECT(self), "progress");
}

const char *dv_view_model_get_failure(DvViewModel *self)
{
    return own(self)->failure;
}

static void dv_view_model_get_property(GObject *object, guint id, GValue *value, GParamSpec *spec)
{
    const DvViewModelPrivate *priv = own(DV_VIEW_MODEL(object));
    if (id == PROP_BUSY)
        g_value_set_boolean(value, priv->busy);
    else if (id == PROP_PROGRESS)
        g_value_set_double(value, priv->progress);
    else
        g_value_set_string(value, priv->stage ? priv->stage : "");
}

static void dv_view_model_finalize(GObject *object)
{
    DvViewModel *self = DV_VIEW_MODEL(object);
    dv_view_model_close(self);
    if (DV_VIEW_MODEL_GET_CLASS(self)->clear)
        DV_VIEW_MODEL_GET_CLASS(self)->clear(self);
    forget_long_job(self);
    g_ptr_array_unref(own(self)->parts);
    G_OBJECT_CLASS(dv_view_model_parent_class)->finalize(object);
}

static void dv_view_model_class_init(DvViewModelClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    const GType type = G_TYPE_FROM_CLASS(class);
    object->get_property = dv_view_model_get_property;
    object->finalize = dv_view_model_finalize;
    g_object_class_install_property(object, PROP_BUSY,
                                    g_param_spec_boolean("busy", NULL, NULL, FALSE, G_PARAM_READABLE));
    g_object_class_install_property(object, PROP_PROGRESS,
                                    g_param_spec_double("progress", NULL, NULL, 0, 1, 0, G_PARAM_READABLE));
    g_object_class_install_property(object, PROP_STAGE,
                                    g_param_spec_string("stage", NULL, NULL, "", G_PARAM_READABLE));
    g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    g_signal_new("part-changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, type);
    g_signal_new("notice", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
    g_signal_new("written", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 1, G_TYPE_STRING);
}

static void dv_view_model_init(DvViewModel *self)
{
    own(self)->parts = g_ptr_array_new_with_free_func(g_object_unref);
}
