/* A suite's own constraints. Each comes down to a name for some settings. */
#pragma once

#include "base/json.h"

/* From the suite's "constraints", an object with each one's settings under its name. Masks are read from
 * `base`. */
cJSON *dv_constraints_read(const cJSON *all, const char *base, GError **error);
