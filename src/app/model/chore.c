#include "app/model/chore.h"

#define REPORT_INTERVAL (G_USEC_PER_SEC / 10)

/* A job, or news from one. */
typedef struct {
    DvChore *chore;
    GCancellable *cancellable;
    const DvChoreKind *kind; /* NULL for a report of progress */
    gpointer job;
    const char *stage;
    double done;
    gint64 reported;
} Parcel;

DvChore dv_chore_make(DvSession *session, DvChanges changes)
{
    return (DvChore){.session = session, .changes = changes, .worker = dv_worker_new_for_long_work()};
}

void dv_chore_stop(DvChore *chore)
{
    g_cancellable_cancel(chore->running);
    g_clear_object(&chore->running);
    g_clear_pointer(&chore->failure, g_free);
    chore->stage = NULL;
    chore->done = 0;
}

void dv_chore_clear(DvChore *chore)
{
    dv_chore_stop(chore);
    dv_worker_free(chore->worker);
}

static void parcel_free(void *data)
{
    Parcel *parcel = data;
    if (parcel->kind)
        parcel->kind->free(parcel->job);
    g_object_unref(parcel->cancellable);
    g_free(parcel);
}

static void take_news(void *data, const GError *error)
{
    const Parcel *news = data;
    DvChore *chore = news->chore;
    if (news->cancellable != chore->running)
        return;
    if (news->kind) {
        news->kind->finish(news->job);
    } else {
        chore->stage = news->stage;
        chore->done = news->done;
    }
    dv_session_emit(chore->session, news->kind ? chore->changes : DV_CHANGED_PROGRESS);
}

static void post(const Parcel *from, Parcel news)
{
    static const DvJobKind kind = {.finish = take_news, .free = parcel_free};
    news.chore = from->chore;
    news.cancellable = g_object_ref(from->cancellable);
    dv_worker_post(from->chore->worker, &kind, g_memdup2(&news, sizeof news));
}

void dv_chore_post(gpointer context_data, const DvChoreKind *kind, gpointer news)
{
    post(context_data, (Parcel){.kind = kind, .job = news});
}

static void tell(const char *stage, double done, void *data)
{
    Parcel *parcel = data;
    if (g_get_monotonic_time() - parcel->reported < REPORT_INTERVAL)
        return;
    parcel->reported = g_get_monotonic_time();
    post(parcel, (Parcel){.stage = stage, .done = CLAMP(done, 0, 1)});
}

static bool work(void *data, GError **error)
{
    Parcel *parcel = data;
    return !g_cancellable_set_error_if_cancelled(parcel->cancellable, error) &&
           parcel->kind->work(
               parcel->job,
               &(DvRunContext){(int)g_get_num_processors(), parcel->cancellable, tell, .data = parcel},
               error);
}

static void finish(void *data, const GError *error)
{
    const Parcel *parcel = data;
    DvChore *chore = parcel->chore;
    if (parcel->cancellable != chore->running)
        return;
    dv_chore_stop(chore);
    if (error)
        chore->failure = g_utf8_make_valid(error->message, -1);
    else
        parcel->kind->finish(parcel->job);
    dv_session_emit(chore->session, chore->changes);
}

void dv_chore_start(DvChore *chore, const DvChoreKind *kind, gpointer job)
{
    static const DvJobKind any_kind = {work, finish, parcel_free};
    dv_chore_stop(chore);
    chore->running = g_cancellable_new();
    const Parcel parcel = {chore, g_object_ref(chore->running), kind, .job = job};
    dv_worker_push(chore->worker, &any_kind, g_memdup2(&parcel, sizeof parcel));
    dv_session_emit(chore->session, chore->changes);
}
