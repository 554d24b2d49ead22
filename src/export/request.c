#include "export/request.h"

#include "base/text.h"

const char *const dv_export_format_names[] = {"run", "images", "npy", "csv", "html",
                                              "png", "svg",    "pdf", "gif", NULL};
const char *const dv_subject_names[] = {"finding",  "heatmap", "confidence", "by-model",
                                        "by-class", "matrix",  NULL};

int dv_export_guess_format(const char *path)
{
    const char *dot = strrchr(path, '.');
    g_autofree char *ending = g_ascii_strdown(dot ? dot + 1 : "", -1);
    const int format = dv_text_index(dv_export_format_names, ending);
    return format >= DV_EXPORT_CSV ? format : -1;
}
