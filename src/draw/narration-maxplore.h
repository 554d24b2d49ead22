/* The narration of a search for a boundary case. */
#pragma once

#include "draw/phrases.h"

DvNarration dv_narrate_boundary(const DvFrame *frame);
