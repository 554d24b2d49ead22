/* The "layers" of a recipe, as a graph. docs/training.md describes them. */
#pragma once

#include "base/json.h"
#include "graph/graph.h"

/* The graph's weights are 0. */
DvGraph *dv_architecture_build(DvShape input, const cJSON *layers, GError **error);

#define DV_RECIPE_FORMAT 1

/* The "input" object of a recipe, which suites and runs have too. */
bool dv_architecture_read_input(const cJSON *json, DvShape *shape, GError **error);
