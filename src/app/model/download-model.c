#include "app/model/download-model.h"

struct _DvDownloadModel {
    DvViewModel parent;
    DvDownloading downloading;
    DvFetchedFunc fetched;
    gpointer data;
};

typedef struct {
    DvDownloadModel *model;
    DvDownloadManifest *manifest;
    goffset total;
    const DvRunContext *context;
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_download_manifest_unref(job->manifest);
}

static void report(goffset bytes, void *data)
{
    const Job *job = data;
    dv_run_context_report(job->context, NULL, (double)bytes / (double)MAX(job->total, 1), NULL);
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
    const Job job = {self, dv_download_manifest_ref(downloading->manifest), .total = downloading->total};
    dv_view_model_start(&self->parent, work, finish, DV_COPY(job), job_free);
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
