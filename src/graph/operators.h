/* For graph.c. */
#pragma once

#include "graph/graph.h"

/* Checks a node against the shapes of its inputs, and fills in its own and the sizes of its weights. */
bool dv_node_infer(DvNode *node, GError **error);
/* About how many multiplications a forward pass would take the time of. */
double dv_node_count_work(const DvNode *node);
