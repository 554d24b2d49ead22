/* The heads of an attention, and where on the picture their queries and keys lie. A row of its weights is one
 * head, or one head in one window. */
#pragma once

#include "graph/places.h"
#include "graph/vertices.h"

/* In place of a cell: the class token if there is one, and else all queries. */
#define DV_USUAL_QUERY (-1)

typedef struct {
    DvShape shape; /* Of the weights: rows, queries and keys */
    int n_heads;
    int rows, columns;            /* Of the keys' grid over the picture */
    int class_token;              /* The query that lies nowhere, or -1 */
    int *heads;                   /* Of each row */
    int *query_cells, *key_cells; /* For each row. -1 for what lies nowhere */
} DvHeads;

/* NULL if the keys make no grid. */
DvHeads *dv_heads_new(const DvGraph *graph, const DvPlaces *places, DvAttentionNodes nodes);
void dv_heads_free(DvHeads *heads);

/* For each head and cell, the mean weight that the queries in the cell `query` give to the keys there. Free
 * the result. */
float *dv_heads_dup_gazes(const DvHeads *heads, const float *weights, int query);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvHeads, dv_heads_free)
