#include "app/model/downloader.h"

#define REPORT_INTERVAL (G_USEC_PER_SEC / 10)

DvDownloader *dv_downloader_new(DvSession *session)
{
    DvDownloader *self = g_new(DvDownloader, 1);
    *self = (DvDownloader){.session = session, .worker = dv_worker_new()};
    return self;
}

static void forget(DvDownloader *self)
{
    g_cancellable_cancel(self->running);
    g_clear_object(&self->running);
    g_clear_pointer(&self->manifest, dv_download_manifest_unref);
    g_clear_pointer(&self->terms, g_free);
    g_clear_pointer(&self->failure, g_free);
}

void dv_downloader_free(DvDownloader *self)
{
    forget(self);
    dv_worker_free(self->worker);
    g_free(self);
}

void dv_downloader_set_manifest(DvDownloader *self, DvDownloadManifest *manifest)
{
    forget(self);
    self->manifest = manifest ? dv_download_manifest_ref(manifest) : NULL;
    self->terms = manifest ? dv_download_manifest_describe(manifest) : NULL;
    self->total = manifest ? dv_download_manifest_count_missing(manifest) : 0;
    self->bytes = 0;
    self->is_done = manifest && self->total == 0;
    dv_session_emit(self->session, DV_CHANGED_DOWNLOAD);
}

/* A download, or news of one. */
typedef struct {
    DvDownloader *downloader;
    GCancellable *cancellable;
    DvDownloadManifest *manifest;
    goffset bytes;
    gint64 reported;
} Job;

static void job_free(void *data)
{
    Job *job = data;
    g_object_unref(job->cancellable);
    g_clear_pointer(&job->manifest, dv_download_manifest_unref);
    g_free(job);
}

static void take_news(void *data, const GError *error)
{
    const Job *news = data;
    if (news->cancellable != news->downloader->running)
        return;
    news->downloader->bytes = news->bytes;
    dv_session_emit(news->downloader->session, DV_CHANGED_DOWNLOAD);
}

static void report(goffset bytes, void *data)
{
    static const DvJobKind kind = {.finish = take_news, .free = job_free};
    Job *job = data;
    if (g_get_monotonic_time() - job->reported < REPORT_INTERVAL)
        return;
    job->reported = g_get_monotonic_time();
    dv_worker_post(
        job->downloader->worker, &kind,
        g_memdup2(&(Job){job->downloader, g_object_ref(job->cancellable), .bytes = bytes}, sizeof(Job)));
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    return dv_download_manifest_fetch(
        job->manifest, (DvFetchOptions){DV_FETCH_PATIENCE, report, job->cancellable, job}, error);
}

static void finish(void *data, const GError *error)
{
    const Job *job = data;
    DvDownloader *self = job->downloader;
    if (job->cancellable != self->running)
        return;
    g_clear_object(&self->running);
    self->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    self->is_done = !error;
    dv_session_emit(self->session, DV_CHANGED_DOWNLOAD);
}

void dv_downloader_start(DvDownloader *self)
{
    static const DvJobKind kind = {work, finish, job_free};
    if (!self->manifest || self->running)
        return;
    g_clear_pointer(&self->failure, g_free);
    self->running = g_cancellable_new();
    self->total = dv_download_manifest_count_missing(self->manifest);
    self->bytes = 0;
    dv_worker_push(self->worker, &kind,
                   g_memdup2(&(Job){self, g_object_ref(self->running),
                                    .manifest = dv_download_manifest_ref(self->manifest)},
                             sizeof(Job)));
    dv_session_emit(self->session, DV_CHANGED_DOWNLOAD);
}
