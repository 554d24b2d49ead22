/* Numbers as spreadsheets write them, with either decimal mark and with groups of thousands. */
#pragma once

#include "io/table.h"

/* TRUE and FALSE are 1 and 0. */
bool dv_cell_to_number(const char *cell, char decimal, double *number);

/* 1,234 could be either, so the cells that can be read only one way decide for a file. Where there is none, a
 * comma is decimal only between semicolons. */
typedef struct {
    gint64 for_comma;
    bool any_comma;
} DvMarkVotes;

void dv_mark_votes_add(DvMarkVotes *votes, const char *cell);
char dv_mark_votes_decide(DvMarkVotes votes, char delimiter);

/* The decimal mark of some DvRows, going by their columns from `first` to `last`. */
char dv_rows_find_decimal_mark(const GArray *rows, int first, int last);
