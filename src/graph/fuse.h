/* Makes an imported graph smaller without changing what it computes, beyond rounding. */
#pragma once

#include "graph/graph.h"

/* Folds batch norms and other scalings into the layers before them, turns an activation that is spelt out in
 * several operators into one, and drops what the output does not need. Layers keep their names. */
void dv_graph_fuse(DvGraph *graph);
