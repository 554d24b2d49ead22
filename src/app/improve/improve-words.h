/* What the Improve page says. */
#pragma once

#include "app/model/improver.h"
#include "draw/narration.h"

DvNarration dv_narrate_improver(const DvState *state);

#define DV_IMPROVE_COLUMNS 4

/* The table under either task, with its headings in row 0. NULL beyond its last row. Free the result. */
char *dv_improver_dup_cell(const DvState *state, DvImprovement task, int row, int column);
