/* A file's contents, unpacked if it is gzipped, to be read in pieces from any thread. It takes little memory
 * however large the file is: what unpacks to more than DV_BLOB_MEMORY goes into a temporary file. */
#pragma once

#include "base/file.h"

#define DV_BLOB_MEMORY (16u << 20)

typedef struct DvBlob DvBlob;

DvBlob *dv_blob_open(const char *path, gsize limit, GError **error);
/* One that holds these bytes, which it takes. */
DvBlob *dv_blob_new(GBytes *taken);
void dv_blob_free(DvBlob *blob);

gsize dv_blob_get_size(const DvBlob *blob);
/* `count` bytes from `offset`, or as many as there are. Fails if the file has shrunk since it was opened. */
GBytes *dv_blob_read(const DvBlob *blob, gsize offset, gsize count, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvBlob, dv_blob_free)
