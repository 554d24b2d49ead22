#include "base/blob.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <unistd.h>
#include <zlib.h>

#include "base/limits.h"

#define CHUNK (1u << 18)

struct DvBlob {
    char *path;
    gsize size;
    int fd; /* Or -1, and then: */
    GByteArray *memory;
};

/* The contents are never all in memory, so only the limit counts. */
static bool check_size(const DvBlob *blob, gsize size, gsize limit, GError **error)
{
    return size <= limit || dv_file_check_size(blob->path, size, limit, error);
}

static bool append(DvBlob *blob, const guint8 *data, gsize size, GError **error)
{
    blob->size += size;
    if (blob->fd < 0 && blob->size <= DV_BLOB_MEMORY) {
        g_byte_array_append(blob->memory, data, (guint)size);
        return true;
    }
    g_autoptr(GByteArray) held = g_steal_pointer(&blob->memory);
    g_autofree char *name = held ? g_build_filename(g_get_tmp_dir(), "diverge-XXXXXX", NULL) : NULL;
    if (held)
        blob->fd = g_mkstemp_full(name, O_RDWR | O_CLOEXEC, 0600);
    const bool ready = !held || (blob->fd >= 0 && g_unlink(name) == 0 &&
                                 dv_file_write_all(blob->fd, (const char *)held->data, held->len));
    return (ready && dv_file_write_all(blob->fd, (const char *)data, size)) ||
           dv_file_write_failed(g_get_tmp_dir(), errno, error);
}

static bool unpack(DvBlob *blob, gzFile file, gsize limit, GError **error)
{
    g_autofree guint8 *chunk = g_malloc(CHUNK);
    blob->memory = g_byte_array_new();
    for (int got = gzread(file, chunk, CHUNK); got > 0; got = gzread(file, chunk, CHUNK))
        if (!check_size(blob, blob->size + got, limit, error) || !append(blob, chunk, got, error))
            return false;
    int status = Z_OK;
    gzerror(file, &status);
    return status == Z_OK ||
           dv_refuse(error, _("%s: The gzip data is cut short or damaged. Copy the file again."), blob->path);
}

DvBlob *dv_blob_open(const char *path, gsize limit, GError **error)
{
    if (!dv_file_check_regular(path, error))
        return NULL;
    g_autoptr(DvBlob) blob = g_new(DvBlob, 1);
    *blob = (DvBlob){g_strdup(path), .fd = open(path, O_RDONLY | O_CLOEXEC)};
    struct stat status;
    guint8 magic[2] = {0};
    if (blob->fd < 0 || fstat(blob->fd, &status) != 0 || pread(blob->fd, magic, sizeof magic, 0) < 0)
        return dv_refuse_null(error, "%s: %s", path, g_strerror(errno));
    if (magic[0] != 0x1f || magic[1] != 0x8b) {
        blob->size = status.st_size;
        return check_size(blob, blob->size, limit, error) ? g_steal_pointer(&blob) : NULL;
    }
    gzFile file = gzdopen(blob->fd, "rb");
    blob->fd = -1;
    const bool unpacked = unpack(blob, file, limit, error);
    gzclose(file);
    return unpacked ? g_steal_pointer(&blob) : NULL;
}

DvBlob *dv_blob_new(GBytes *taken)
{
    DvBlob *blob = g_new(DvBlob, 1);
    *blob = (DvBlob){.size = g_bytes_get_size(taken), .fd = -1};
    blob->memory = g_bytes_unref_to_array(taken);
    return blob;
}

void dv_blob_free(DvBlob *blob)
{
    if (blob->fd >= 0)
        close(blob->fd);
    g_clear_pointer(&blob->memory, g_byte_array_unref);
    g_free(blob->path);
    g_free(blob);
}

gsize dv_blob_get_size(const DvBlob *blob)
{
    return blob->size;
}

GBytes *dv_blob_read(const DvBlob *blob, gsize offset, gsize count, GError **error)
{
    const gsize size = offset < blob->size ? MIN(count, blob->size - offset) : 0;
    if (blob->memory)
        return g_bytes_new(size > 0 ? blob->memory->data + offset : NULL, size);
    /* Every reader keeps a decoded copy beside the bytes. */
    if (size > DV_BLOB_MEMORY && !dv_check_memory(2.0 * (double)size, error))
        return dv_refuse_null_in(error, blob->path);
    g_autofree guint8 *data = g_malloc(size);
    for (gsize done = 0; done < size;) {
        const gssize got = pread(blob->fd, data + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return dv_refuse_null(
                error, _("%s: The file has shrunk, or can no longer be read. Put it back as it was."),
                blob->path);
        done += MAX(got, 0);
    }
    return g_bytes_new_take(g_steal_pointer(&data), size);
}
