/* A graph as a person would draw it. Its vertices are the input, the layers, the attentions and the places
 * where branches join. Every other node belongs to the vertex whose values it passes on. */
#pragma once

#include "graph/layers.h"

#define DV_MAX_VERTEX_INPUTS 3

/* The nodes of softmax(queries · keysᵀ) · values. All are 0 for a vertex that is no attention. */
typedef struct {
    int scores, weights, mixed;
} DvAttentionNodes;

typedef struct {
    const char *name; /* Borrowed from the graph */
    int operator_node;
    int node;  /* Gives the values to show: after the activation, or an attention's weights */
    int layer; /* Among the model's, or -1 if it does not count as one */
    DvAttentionNodes attention;
    int n_inputs;
    int inputs[DV_MAX_VERTEX_INPUTS]; /* Vertices before it, each once */
} DvVertex;

/* In the graph's order, from the input on. */
GArray *dv_vertices_list(const DvGraph *graph, const DvLayers *layers);

static inline bool dv_vertex_is_attention(const DvVertex *vertex)
{
    return vertex->attention.weights != 0;
}

/* "conv" or "attention". */
const char *dv_vertex_get_kind(const DvVertex *vertex, const DvGraph *graph);
/* "conv 3×3, relu", in the words of `inspect`. Free the result. */
char *dv_vertex_describe(const DvVertex *vertex, const DvGraph *graph);
