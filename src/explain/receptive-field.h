/* What a neuron can see of the input, and how much each part of that counts. */
#pragma once

#include "explain/neuron-reader.h"
#include "explain/pattern.h"

/* A rectangle of the input outside which nothing reaches one position of a node. */
DvRect dv_receptive_field_bound(const DvGraph *graph, int node, int position);

/* The same for the position in the middle of a reader's layer. */
DvRect dv_receptive_field_bound_middle(const DvNeuronReader *reader);

/* Whether a layer has weights, and only scaling and moving stand between them and the input. */
bool dv_layer_is_first(const DvGraph *graph, const DvLayer *layer);

/* For such a layer: the neuron's weights as they act on the suite's input, so for each grey level or each
 * deviation. A convolution's fill the pattern's area. */
DvPattern *dv_kernel_measure(DvNeuronReader *reader, GError **error);

/* For the neuron's strongest element on an input, with the bound as its area. On a picture it has one
 * channel, which is the size of the element's gradient, smoothed and from 0 to 1. For features it is the
 * gradient itself. */
DvPattern *dv_receptive_field_measure(DvNeuronReader *reader, DvInput input, GError **error);
