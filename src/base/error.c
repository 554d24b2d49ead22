#include "base/error.h"

G_DEFINE_QUARK(dv_error, dv_error)

void dv_set_input_error(GError **error, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_autofree char *text = g_strdup_vprintf(format, args);
    va_end(args);

    /* Messages quote users' files, which need not be UTF-8. */
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_set_error_literal(error, DV_ERROR, DV_ERROR_INPUT, valid);
}

bool dv_error_name_file(GError **error, const char *path)
{
    g_autofree char *name = g_filename_display_name(path);
    return dv_refuse_at(error, "%s: ", name);
}
