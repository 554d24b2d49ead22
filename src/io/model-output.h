/* What a model's output is: logits, a distribution, or a flattened map. */
#pragma once

#include "graph/graph.h"

/* If the output is made of probabilities, and there are no logits before it, appends the nodes that work out
 * its logits. The output stays as it is. */
bool dv_output_add_logits(DvGraph *graph, GError **error);

/* Warns if the output has a value for each position of a feature map. `path` is the model's file. */
void dv_output_warn_of_map(const DvGraph *graph, const char *path);
