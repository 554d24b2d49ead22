/* Labels as a column for each class, of which each row marks one. */
#pragma once

#include "seeds/label-reading.h"
#include "seeds/label-sheet.h"

/* If the table has such columns, sets `first` to the first of them, and an answer for each row. */
bool dv_one_hot_read(const DvLabelTable *table, int *first, DvLabelReading *reading, GError **error);
