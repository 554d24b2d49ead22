/* The results of retraining and of a search for pollution, as folders. Each leaves the whole of it or
 * nothing. */
#pragma once

#include "improve/pollution.h"
#include "improve/retrain.h"

bool dv_export_retrained(const DvRetrained *retrained, const char *path, GError **error);
bool dv_export_suspects(const DvPollution *pollution, const char *path, GError **error);
