/* Nodes that let a model take another size of image, or give fewer classes, than its file does. They are
 * gathers, products with constants and sums. So every back end runs them, and they are neither neurons nor
 * trained. */
#pragma once

#include "graph/graph.h"
#include "graph/interpolation.h"

/* Takes the graph, and gives one whose input has the shape `input`. It scales the middle `share` of each
 * side, in whole pixels, to the graph's own size. Both have the same channels. */
DvGraph *dv_graph_with_resize(DvGraph *taken, DvShape input, double share, DvInterpolation interpolation,
                              GError **error);

/* Appends a node that has the logits without that of `class`. The output stays as it is. */
bool dv_graph_drop_class(DvGraph *graph, int class, GError **error);
