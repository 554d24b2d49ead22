/* `occlusion`: free change inside one rectangle. */
#pragma once

#include "search/ascent.h"

/* Where the rectangle will be at the next step. False if that is still for the gradient to decide. */
bool dv_occlusion_get_rect(const DvAscent *ascent, const DvSettings *settings, DvRect *rect);
