#include "io/csv.h"
#include "base/text.h"

#include <stdbool.h>

void dv_csv_add_text(GString *csv, const char *text)
{
    const char first = text[strspn(text, " \t\r\n")];
    const bool formula = first && strchr("=+-@", first);
    const bool quoted = formula || first == '#' || text[strcspn(text, ",;\"\t\r\n")] != '\0';
    g_string_append(csv, formula ? "\"'" : quoted ? "\"" : "");
    for (const char *c = text; *c; c++)
        g_string_append_len(csv, *c == '"' ? "\"\"" : c, *c == '"' ? 2 : 1);
    g_string_append(csv, quoted ? "\"," : ",");
}

void dv_csv_add_number(GString *csv, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(csv, g_ascii_formatd(text, sizeof text, "%.10g", number));
    g_string_append_c(csv, ',');
}

void dv_csv_add_exact(GString *csv, double number)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_c(g_string_append(csv, dv_text_from_number(text, number)), ',');
}

void dv_csv_end_row(GString *csv)
{
    g_string_truncate(csv, csv->len - 1);
    g_string_append(csv, "\r\n");
}
