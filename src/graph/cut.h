/* Parts of a graph. It can be cut at a node that no later node reads past. */
#pragma once

#include "graph/graph.h"

/* A copy of the nodes after `from`, whose values are its input, up to `to`. */
DvGraph *dv_graph_cut(const DvGraph *graph, int from, int to, GError **error);

/* Copies the weights of such a part back. */
void dv_graph_paste(DvGraph *graph, int from, const DvGraph *part);

/* For each node up to `end`: whether all that the input does to `end` goes through it. Free the result. */
bool *dv_graph_find_necks(const DvGraph *graph, int end);

/* Where the final layers before `end` begin: as many dense ones as have at most `most` parameters together,
 * and at least one that can be trained. -1 if there is none. */
int dv_graph_find_head(const DvGraph *graph, int end, gsize most);
