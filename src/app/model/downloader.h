/* The download that is on offer or under way. Views read the fields, and hear DV_CHANGED_DOWNLOAD. */
#pragma once

#include "app/model/session.h"
#include "suite/download-manifest.h"

struct DvDownloader {
    DvDownloadManifest *manifest; /* NULL unless there is one to show */
    char *terms;                  /* As dv_download_manifest_describe() */
    GCancellable *running;        /* NULL unless it is under way */
    goffset bytes, total;
    char *failure; /* Of the last try, or NULL */
    bool is_done;

    DvSession *session;
    DvWorker *worker;
};

DvDownloader *dv_downloader_new(DvSession *session);
void dv_downloader_free(DvDownloader *self);

/* Stops what is under way, and puts `manifest`, which may be NULL, in its place. One that lacks nothing is
 * done.
 */
void dv_downloader_set_manifest(DvDownloader *self, DvDownloadManifest *manifest);
void dv_downloader_start(DvDownloader *self);
