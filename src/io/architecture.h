/* The "layers" of a recipe, as a graph. docs/training.md describes them. */
#pragma once

#include "base/digest.h"
#include "base/json.h"
#include "graph/graph.h"

/* The graph's weights are 0. */
DvGraph *dv_architecture_build(DvShape input, const cJSON *layers, GError **error);

#define DV_RECIPE_FORMAT 1

/* The same from a recipe's file. It adds the layers to `checksum`. */
DvGraph *dv_architecture_load(const char *path, DvDigest *checksum, GError **error);

/* The names of the bundled recipes, such as "lenet1". */
GStrv dv_architecture_list_bundled(void);
/* The path of a bundled recipe with this name, or else `name` as a path from `base`. Free it. */
char *dv_architecture_locate(const char *base, const char *name);
