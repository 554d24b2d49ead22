/* Which outputs of a graph count as layers of neurons. A neuron is one channel; a model's neurons are
 * numbered from 0 through its layers in order. */
#pragma once

#include "graph/graph.h"

typedef struct {
    const char *name; /* Borrowed from the graph */
    DvOp op;
    DvShape shape;
    int node;   /* Gives the neurons' values */
    int before; /* Gives them before the activation; `node` itself if there is none */
    int first_neuron;
} DvLayer;

typedef struct {
    int n_layers, n_neurons;
    DvLayer layers[];
} DvLayers;

/* `left_out` lists names of layers that do not count, or is NULL. Free the result with g_free(). */
DvLayers *dv_layers_new(const DvGraph *graph, const char *const *left_out);

/* The layer of that name, or NULL. */
const DvLayer *dv_layers_find(const DvLayers *layers, const char *name);

/* The layer that holds a neuron. */
const DvLayer *dv_layers_locate(const DvLayers *layers, int neuron);
