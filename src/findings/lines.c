#include "findings/lines.h"

#include <errno.h>

#include "base/file.h"
#include "base/limits.h"

DvLines *dv_lines_open(const char *folder, DvList list, goffset offset, GError **error)
{
    g_autofree char *path = g_build_filename(folder, dv_list_get_file(list), NULL);
    FILE *file = NULL;
    if (g_file_test(path, G_FILE_TEST_EXISTS)) {
        g_autofree char *inside = dv_path_inside(folder, dv_list_get_file(list), error);
        if (!inside || !dv_file_check_regular(path, error))
            return NULL;
        file = fopen(path, "re");
        if (!file)
            return dv_refuse_null(error, "%s: %s", path, g_strerror(errno));
        fseeko(file, offset, SEEK_SET);
    }
    DvLines *lines = g_new(DvLines, 1);
    *lines = (DvLines){file, g_string_new(NULL), offset};
    return lines;
}

void dv_lines_free(DvLines *lines)
{
    if (lines->file)
        fclose(lines->file);
    g_string_free(lines->line, TRUE);
    g_free(lines);
}

DvLineState dv_lines_next(DvLines *lines, cJSON **json)
{
    goffset length = 0;
    int c = EOF;
    *json = NULL;
    g_string_truncate(lines->line, 0);
    while (lines->file && (c = getc_unlocked(lines->file)) != EOF) {
        length++;
        if (c == '\n' && lines->line->len > 0)
            break;
        if (lines->line->len < DV_MAX_JSON_BYTES && (lines->line->len > 0 || !g_ascii_isspace(c)))
            g_string_append_c(lines->line, (char)c);
    }
    if (lines->line->len == 0)
        return DV_LINE_NONE;

    *json = dv_json_parse(lines->line->str, lines->line->len, NULL);
    if (c == EOF)
        return DV_LINE_UNENDED;
    lines->offset += length;
    return *json ? DV_LINE_GOOD : DV_LINE_DAMAGED;
}
