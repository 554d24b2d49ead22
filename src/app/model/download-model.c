#include "app/model/download-model.h"

#define REPORT_SECONDS 0.1

struct _DvDownloadModel {
    DvViewModel parent;
    DvDownloading downloading;
    DvFetchedFunc fetched;
    gpointer data;
};

/* A download, or news of one. */
typedef struct {
    DvDownloadModel *model;
    DvDownloadManifest *manifest;
    const DvRunContext *context;
    goffset bytes;
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_download_manifest_unref(job->manifest);
}

static void take_news(gpointer data, const GError *error)
{
    const Job *news = data;
    DvDownloading *downloading = &news->model->downloading;
    downloading->bytes = news->bytes;
    dv_view_model_set_progress(&news->model->parent, NULL,
                               (double)news->bytes / (double)MAX(downloading->total, news->bytes + 1));
}

static void report(goffset bytes, void *data)
{
    const Job *job = data;
    if (dv_job_is_due(job->context, REPORT_SECONDS))
        dv_job_post(job->context, take_news, g_memdup2(&(Job){job->model, .bytes = bytes}, sizeof *job),
                    g_free);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    job->context = context;
    return dv_download_manifest_fetch(
        job->manifest, (DvFetchOptions){DV_FETCH_PATIENCE, report, context->cancellable, job}, error);
}

static void clear(DvDownloadModel *self)
{
    g_clear_pointer(&self->downloading.manifest, dv_download_manifest_unref);
    g_clear_pointer(&self->downloading.terms, g_free);
}

static void finish(gpointer data, const GError *error)
{
    const Job *job = data;
    if (error)
        return;
    clear(job->model);
    job->model->fetched(job->model->data, job->manifest);
}

void dv_download_model_offer(DvDownloadModel *self, DvDownloadManifest *manifest)
{
    const bool lacks = manifest && dv_download_manifest_count_missing(manifest) > 0;
    clear(self);
    if (lacks)
        self->downloading = (DvDownloading){dv_download_manifest_ref(manifest),
                                            .terms = dv_download_manifest_describe(manifest)};
    dv_view_model_stop(&self->parent);
    if (manifest && !lacks)
        self->fetched(self->data, manifest);
}

void dv_download_model_start(DvDownloadModel *self)
{
    DvDownloading *downloading = &self->downloading;
    if (!downloading->manifest || dv_view_model_is_busy(&self->parent))
        return;
    downloading->total = dv_download_manifest_count_missing(downloading->manifest);
    downloading->bytes = 0;
    const Job job = {self, .manifest = dv_download_manifest_ref(downloading->manifest)};
    dv_view_model_start(&self->parent, work, finish, g_memdup2(&job, sizeof job), job_free);
}

DvDownloadModel *dv_download_model_new(DvFetchedFunc fetched, gpointer data)
{
    DvDownloadModel *self = g_object_new(dv_download_model_get_type(), NULL);
    self->fetched = fetched;
    self->data = data;
    return self;
}

const DvDownloading *dv_download_model_get(DvDownloadModel *self)
{
    return &self->downloading;
}

DV_DEFINE_VIEW_MODEL(DvDownloadModel, dv_download_model, NULL, NULL, clear)
