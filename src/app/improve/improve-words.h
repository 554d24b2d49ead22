/* What the Improve page says. */
#pragma once

#include "app/model/improve-model.h"
#include "draw/narration.h"

DvNarration dv_narrate_improving(const DvImproving *improving);

#define DV_IMPROVE_COLUMNS 4

/* The table under either task, with its headings in row 0. NULL beyond its last row. Free the result. */
char *dv_improving_dup_cell(const DvImproving *improving, DvImprovement task, int row, int column);
