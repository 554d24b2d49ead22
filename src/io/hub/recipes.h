/* The bundled recipes that stand for architectures of timm and transformers. */
#pragma once

#include "base/digest.h"
#include "io/hub/config.h"
#include "io/weights.h"

typedef struct DvHubRecipe DvHubRecipe;

/* The one that has the config's layers, or NULL. */
const DvHubRecipe *dv_hub_recipe_find(const DvHubConfig *config);

/* Its graph for the config's size and classes, with weights of 0. Gives the tensors the recipe's names, and
 * adds the layers to `checksum`. */
DvGraph *dv_hub_recipe_build(const DvHubRecipe *recipe, const DvHubConfig *config, DvWeights *weights,
                             DvDigest *checksum, GError **error);
