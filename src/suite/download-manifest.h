/* What can be downloaded for a suite, as the downloads.json beside its file lists it. It does not change once
 * read, so threads may share it. docs/downloads.md describes the file. */
#pragma once

#include "io/fetch.h"
#include "seeds/seeds.h"

#define DV_DOWNLOAD_MANIFEST_FORMAT 1

typedef struct {
    char *suite; /* As it was named. For a model from the hub, the folder that it gets */
    cJSON *json; /* The file, which holds the next two */
    const char *title, *licence;
    char *folder;
    GArray *files;  /* DvRemoteFile. It leaves out those that have a stand-in */
    DvSource seeds; /* Among the files. Without a path if they are models */
    bool bundled;
} DvDownloadManifest;

/* `suite` is as for dv_suite_load(). */
bool dv_download_manifest_exists(const char *suite);
DvDownloadManifest *dv_download_manifest_load(const char *suite, GError **error);
/* From what such a file would hold. */
DvDownloadManifest *dv_download_manifest_new(const char *suite, cJSON *taken, GError **error);
DvDownloadManifest *dv_download_manifest_ref(DvDownloadManifest *download_manifest);
void dv_download_manifest_unref(DvDownloadManifest *download_manifest);

/* The manifest of what a bundled suite lacks to open, or NULL. Other suites download only when asked. */
DvDownloadManifest *dv_download_manifest_find_needed(const char *suite);

/* The size of the files that are not there yet. It goes by their sizes alone. */
goffset dv_download_manifest_count_missing(const DvDownloadManifest *manifest);

/* Size, source, licence and folder, as a few lines. Free the result. */
char *dv_download_manifest_describe(const DvDownloadManifest *manifest);

/* Checks the files that are there, and fetches the others. */
bool dv_download_manifest_fetch(const DvDownloadManifest *manifest, DvFetchOptions options, GError **error);

/* The address of a path on Hugging Face, or on its mirror. Free the result. */
char *dv_download_locate_on_hub(const char *path);

/* "12.0 MB of 46.8 MB". Free the result. */
char *dv_download_manifest_describe_progress(goffset bytes, goffset total);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDownloadManifest, dv_download_manifest_unref)
