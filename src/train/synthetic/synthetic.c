#include "train/synthetic/synthetic.h"

#include "base/file.h"

#include <errno.h>
#include <stdio.h>

const char *const dv_synthetic_names[] = {"roads", "pdf", "apps", NULL};

DvSynthesis dv_synthesis_make(DvSynthetic kind)
{
    return (DvSynthesis){kind, .count = 100, .vocabulary = 3000, .malware = 0.5};
}

bool dv_synthetic_write(const char *folder, const char *name, GBytes *taken, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    const gsize size = g_bytes_get_size(bytes);
    FILE *file = g_mkdir_with_parents(folder, 0777) == 0 ? fopen(path, "wxe") : NULL;
    const bool written = file && (size == 0 || fwrite(g_bytes_get_data(bytes, NULL), 1, size, file) == size);
    return (file && fclose(file) == 0 && written) || dv_file_write_failed(path, errno, error);
}

bool dv_synthesize(const DvSynthesis *synthesis, const char *folder, GError **error)
{
    static bool (*const kinds[])(const DvSynthesis *, const char *,
                                 GError **) = {dv_synthesize_roads, dv_synthesize_pdf, dv_synthesize_apps};
    return kinds[synthesis->kind](synthesis, folder, error);
}
