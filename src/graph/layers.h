/* Which outputs of a graph count as layers of neurons. A neuron is one channel; a model's neurons are
 * numbered from 0 through its layers in order. */
#pragma once

#include "graph/graph.h"

/* Where a unit is asked for, a neuron can be each element of a feature map instead. */
typedef enum {
    DV_UNIT_CHANNEL,
    DV_UNIT_ELEMENT,
    DV_N_UNITS,
} DvUnit;

typedef struct {
    const char *name; /* Borrowed from the graph */
    DvOp op;
    DvShape shape;
    int node;   /* Gives the neurons' values */
    int before; /* Gives them before the activation; `node` itself if there is none */
    int first_neuron;
    gint64 first_element;
} DvLayer;

typedef struct {
    int n_layers, n_neurons;
    gint64 n_elements;
    DvLayer layers[];
} DvLayers;

/* `left_out` lists names of layers that do not count, or is NULL. Free the result with g_free(). */
DvLayers *dv_layers_new(const DvGraph *graph, const char *const *left_out);

/* The layer of that name, or NULL. */
const DvLayer *dv_layers_find(const DvLayers *layers, const char *name);

/* The layer that holds a neuron. */
const DvLayer *dv_layers_locate(const DvLayers *layers, int neuron);

static inline int dv_layer_count(const DvLayer *layer, DvUnit unit)
{
    return unit == DV_UNIT_CHANNEL ? layer->shape.channels : dv_shape_size(layer->shape);
}

static inline gint64 dv_layer_get_first(const DvLayer *layer, DvUnit unit)
{
    return unit == DV_UNIT_CHANNEL ? layer->first_neuron : layer->first_element;
}

static inline gint64 dv_layers_count(const DvLayers *layers, DvUnit unit)
{
    return unit == DV_UNIT_CHANNEL ? layers->n_neurons : layers->n_elements;
}
