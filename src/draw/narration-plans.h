/* What to say of a search that follows a plan of its own, such as `nearest`. */
#pragma once

#include "campaign/explorer.h"

/* For a step on the way, or at the end of one that has kept its findings. Returns the headline and sets the
 * detail, which the caller frees. For any other step it returns NULL. */
char *dv_narrate_plan(const DvFrame *frame, const char *answers, char **detail);

/* What pressing Play will do. Free the result. */
char *dv_narrate_invitation(const DvSettings *settings);
