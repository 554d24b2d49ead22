/* What the cells of a CSV file suggest for its columns. */
#pragma once

#include "assistant/columns.h"

/* A DvColumn for each that has a name. `wanted` is how many features the models take, or 0. */
GArray *dv_columns_survey(const char *path, int wanted, GError **error);
