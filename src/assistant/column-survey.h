/* What the cells of a CSV file suggest for its columns. */
#pragma once

#include "assistant/columns.h"
#include "graph/shape.h"

/* A DvColumn for each that has a name. `wanted` is how many features the models take, or 0. */
GArray *dv_columns_survey(const char *path, int wanted, GError **error);

/* A real feature without bounds for each value of an array's entries. */
GArray *dv_columns_of_array(DvShape entry);
