/* Which columns of a table of labels hold them, and what they say. */
#pragma once

#include "seeds/one-hot.h"

/* Sets an answer for each row. If `*column` is -1, it becomes the labels' own, or the first of one-hot ones.
 */
bool dv_label_table_read(const DvLabelTable *table, int *column, DvLabelReading *reading, GError **error);

/* The names of the columns that a person could choose from, if there are several; or NULL. */
GStrv dv_label_table_list_columns(const DvLabelSheet *sheet, int key);
