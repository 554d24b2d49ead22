/* What the models' answers make of an ascent. */
#pragma once

#include "search/ascent.h"

/* Takes the answers for its input, which is the runner's `item`, and moves its state on. Its focus must have
 * been measured there. */
void dv_judge(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item);
