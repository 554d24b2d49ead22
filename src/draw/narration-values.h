/* The narration of a regression, where that differs from a classifier's. */
#pragma once

#include "draw/phrases.h"

/* For a seed, a step on the way, or a finding whose change `size` describes. The headline lacks its step. */
DvNarration dv_narrate_values(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings,
                              const char *size);
