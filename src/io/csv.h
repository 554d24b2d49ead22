/* Writes CSV as RFC 4180 has it. Each field is followed by a comma, which the end of the row takes back. */
#pragma once

#include <glib.h>

/* Text that a spreadsheet would take for a formula gets an apostrophe in front. */
void dv_csv_add_text(GString *csv, const char *text);
void dv_csv_add_number(GString *csv, double number);
void dv_csv_add_exact(GString *csv, double number);
void dv_csv_end_row(GString *csv);
