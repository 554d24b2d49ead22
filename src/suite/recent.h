/* The suites that the window has opened lately, kept in the user's configuration. */
#pragma once

#include "suite/suite.h"

#define DV_RECENT_FORMAT 1
#define DV_MAX_RECENT 8

/* Puts `opened` first, unless it is NULL or bundled. Returns an array of objects with "name" and "path", of
 * those that still exist. A list that cannot be read or written is no reason to fail, and is left alone. */
cJSON *dv_recent_update(const DvSuite *opened);
