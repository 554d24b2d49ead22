/* Fetches files over HTTP. A file gets its name only once it is whole and its checksum is right. Until then
 * it lies beside it as NAME.part, from which a later try resumes. Proxies come from the environment. */
#pragma once

#include <gio/gio.h>
#include <stdbool.h>

typedef struct {
    char *url, *path;
    char *sha256;     /* NULL to go by the one that the model hub announces */
    goffset bytes;    /* Without a checksum it is only an estimate */
    bool on_hub;      /* Only then is HF_TOKEN sent */
    bool is_optional; /* A failure to fetch it is only warned of */
} DvRemoteFile;

/* Going by its size alone, which must be within a tenth where it is not known exactly. */
bool dv_remote_file_is_there(const DvRemoteFile *file);

/* `bytes` have arrived, of all the files that were missing together. */
typedef void (*DvFetchFunc)(goffset bytes, void *data);

typedef struct {
    double patience;  /* Seconds before the first retry. Each wait after it is twice as long */
    DvFetchFunc func; /* This and the next may be NULL */
    GCancellable *cancellable;
    void *data;
} DvFetchOptions;

#define DV_FETCH_PATIENCE 0.5

/* A good file that is there already is left alone. */
bool dv_fetch(const DvRemoteFile *files, guint count, DvFetchOptions options, GError **error);

/* These two ask the hub once, and keep no file. The first gives a small answer with a NUL after it. */
GBytes *dv_fetch_from_hub(const char *url, gsize most_bytes, GCancellable *cancellable, GError **error);
bool dv_fetch_size_from_hub(const char *url, goffset *bytes, GCancellable *cancellable, GError **error);
