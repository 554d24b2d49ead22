/* The preprocessing that timm and transformers read from their JSON. */
#pragma once

#include "io/hub/config.h"

/* Each sets the config's size and preprocessing, or else its doubt. They fail only for damaged JSON. */
bool dv_hub_read_pretrained_cfg(DvHubConfig *config, const cJSON *json, GError **error);
bool dv_hub_read_processor(DvHubConfig *config, const cJSON *json, GError **error);
