/* Reads the JSON files in a model's folder from Hugging Face. */
#pragma once

#include "io/hub/config.h"

/* Messages name the file. */
DvHubConfig *dv_hub_config_load(const char *folder, GError **error);
/* From the contents of config.json alone. It has no classes, and perhaps no preprocessing. */
DvHubConfig *dv_hub_config_peek(GBytes *bytes, GError **error);
