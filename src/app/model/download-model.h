/* The download that is on offer or under way. */
#pragma once

#include "app/model/view-model.h"
#include "suite/download-manifest.h"

typedef struct {
    DvDownloadManifest *manifest; /* NULL unless there is one to show */
    char *terms;                  /* As dv_download_manifest_describe() */
    goffset total;                /* The bytes that the model's progress is a share of */
} DvDownloading;

G_DECLARE_FINAL_TYPE(DvDownloadModel, dv_download_model, DV, DOWNLOAD_MODEL, DvViewModel)

typedef void (*DvFetchedFunc)(gpointer data, const DvDownloadManifest *manifest);

/* `fetched` is called whenever a manifest lacks nothing any more. */
DvDownloadModel *dv_download_model_new(DvFetchedFunc fetched, gpointer data);
const DvDownloading *dv_download_model_get(DvDownloadModel *self);

/* Stops what is under way, and offers `manifest`, which may be NULL, in its place. */
void dv_download_model_offer(DvDownloadModel *self, DvDownloadManifest *manifest);
void dv_download_model_start(DvDownloadModel *self);
