/* What to say of a search that follows a plan of its own, such as `nearest`. */
#pragma once

#include "draw/narration.h"

/* For a step on the way, or at the end of one that has kept its findings. It has no headline for any other.
 */
DvNarration dv_narrate_plan(const DvFrame *frame, const char *answers);

/* What pressing Play will do. Free the result. */
char *dv_narrate_invitation(const DvSettings *settings);
