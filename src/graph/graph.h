/* A model as a graph of operators. Node 0 is the input, and a node reads only from nodes before it. Any node
 * can feed several others. */
#pragma once

#include "graph/operators.h"

/* What the output of a batch norm was like on the training data. */
typedef struct {
    int node;                  /* Which has that output, or 0 if there is none */
    float *means, *deviations; /* Of each channel */
} DvNormStatistics;

typedef struct {
    DvNode *nodes;
    int n_nodes, capacity;
    gsize n_weights;       /* Of all nodes together */
    double n_values, work; /* Upper bounds for one input, which are limited */
    int output;
    DvNormStatistics first_norm; /* As imported. It tells which preprocessing the model was trained with */
} DvGraph;

DvGraph *dv_graph_new(DvShape input, GError **error);
void dv_graph_free(DvGraph *graph);

/* Appends a node like `spec`, works out its shape, and gives it zeroed weights to fill in. The node becomes
 * the output. Returns its index, or -1 if it does not fit its inputs or is too large. */
int dv_graph_add(DvGraph *graph, const char *name, const DvNode *spec, GError **error);

/* Keeps the statistics of a channel of the batch norm whose output is `node`, if that is the graph's first.
 */
void dv_graph_note_norm(DvGraph *graph, int node, int channel, double scale, double shift, double variance,
                        double epsilon);

/* Moves all but the input of `from` to the end of `graph`, whose last node takes that input's place. */
void dv_graph_move_nodes(DvGraph *graph, DvGraph *from);

/* Takes the graph, and gives one that takes raw values of `input`'s shape and first makes them (value - mean)
 * / std. If `planar`, the model wants the image as a flat vector in CHW order. The sizes of the two inputs
 * must be equal. */
DvGraph *dv_graph_with_preprocessing(DvGraph *taken, DvShape input, const float *mean, const float *std,
                                     bool reversed, bool planar, GError **error);

/* The node whose values decide the class: the output, or what a final softmax or lone sigmoid reads. If nodes
 * follow the output, they work out its logits, and it is the last of them. */
int dv_graph_get_logits(const DvGraph *graph);

/* For regression: the node that a last squashing function reads, such as the atan of a steering angle, or
 * else the output. `sign` is −1 if the output's value `index` falls as that node's rises. */
int dv_graph_get_score(const DvGraph *graph, int index, float *sign);

/* How many weights and biases training can change. */
gsize dv_graph_count_parameters(const DvGraph *graph);

/* For each node, how many read it. The output counts as read. Free the result. */
int *dv_graph_count_readers(const DvGraph *graph);

/* Whether it uses each weight only about once for an input, as dense layers do. */
bool dv_graph_is_mostly_dense(const DvGraph *graph);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvGraph, dv_graph_free)
