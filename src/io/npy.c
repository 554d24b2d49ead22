#include "io/npy.h"

#include <errno.h>
#include <stdio.h>

#include "base/file.h"

#define MAGIC "\x93NUMPY\1\0"

enum {
    PREAMBLE = 10, /* The magic, the version, and the header's length */
    ALIGNMENT = 64,
};

static const struct {
    const char *name;
    int bytes;
} types[] = {[DV_NPY_UINT8] = {"|u1", 1},
             [DV_NPY_INT64] = {"<i8", 8},
             [DV_NPY_FLOAT32] = {"<f4", 4},
             [DV_NPY_FLOAT64] = {"<f8", 8}};

struct DvNpy {
    char *path;
    FILE *file;
    DvNpyType type;
};

DvNpy *dv_npy_create(const char *path, DvNpyType type, const int *shape, int rank, GError **error)
{
    FILE *file = fopen(path, "wxe");
    if (!file) {
        dv_file_write_failed(path, errno, error);
        return NULL;
    }

    g_autoptr(GString) header = g_string_new(NULL);
    g_string_printf(header, "{'descr': '%s', 'fortran_order': False, 'shape': (", types[type].name);
    for (int i = 0; i < rank; i++)
        g_string_append_printf(header, "%d, ", shape[i]);
    g_string_append(header, "), }");
    while ((PREAMBLE + header->len + 1) % ALIGNMENT != 0)
        g_string_append_c(header, ' ');
    g_string_append_c(header, '\n');
    fwrite(MAGIC, 1, sizeof MAGIC - 1, file);
    fprintf(file, "%c%c%s", (int)(header->len & 255), (int)(header->len >> 8), header->str);

    DvNpy *npy = g_new(DvNpy, 1);
    *npy = (DvNpy){g_strdup(path), file, type};
    return npy;
}

void dv_npy_free(DvNpy *npy)
{
    fclose(npy->file);
    g_free(npy->path);
    g_free(npy);
}

void dv_npy_put(DvNpy *npy, double value)
{
    const union {
        double value;
        guint64 bits;
    } number = {value};
    const union {
        float value;
        guint32 bits;
    } single = {(float)value};
    const guint64 bits = npy->type == DV_NPY_FLOAT64   ? number.bits
                         : npy->type == DV_NPY_FLOAT32 ? single.bits
                                                       : (guint64)(gint64)value;
    for (int i = 0; i < types[npy->type].bytes; i++)
        putc_unlocked((int)(bits >> 8 * i & 255), npy->file);
}

bool dv_npy_finish(DvNpy *npy, GError **error)
{
    return (fflush(npy->file) == 0 && !ferror(npy->file)) || dv_file_write_failed(npy->path, errno, error);
}
