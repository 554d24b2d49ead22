/* Asks one model about one of its neurons, on the CPU and apart from any search. A pass ends at the neuron's
 * layer, so an early neuron costs little. */
#pragma once

#include "runtime/run-context.h"
#include "runtime/runner.h"

/* A model with its weights prepared for the CPU. Threads may share it. */
typedef struct DvSharedModel DvSharedModel;

/* It borrows the weights of `like` if that is on the CPU. Else the first reader prepares them. `like` may be
 * NULL. */
DvSharedModel *dv_shared_model_new(DvSuite *suite, int model, const DvRunner *like);
DvSharedModel *dv_shared_model_ref(DvSharedModel *model);
void dv_shared_model_unref(DvSharedModel *model);

/* A reader belongs to one thread. */
typedef struct {
    const DvSuite *suite;
    int model;
    const DvGraph *graph;
    const DvLayer *layer;
    int channel;
    int drive; /* The node before the layer's last activation, which has a gradient where the neuron is off */
    DvPass *pass;
    GCancellable *cancellable;
    float *values;   /* Of the whole layer, for the last input */
    float raw;       /* The neuron's mean among them */
    float *gradient; /* One for each of the input's values */
} DvNeuronReader;

/* `neuron` counts within the model. That and the context's cancellable must outlive the reader. */
DvNeuronReader *dv_neuron_reader_new(DvSharedModel *model, int neuron, const DvRunContext *context,
                                     GError **error);
void dv_neuron_reader_free(DvNeuronReader *reader);

/* Sets `values` and `raw`. */
bool dv_neuron_reader_evaluate(DvNeuronReader *reader, const float *input, GError **error);
/* Sets `gradient` to that of one position of the neuron's channel in a node, at the last input. */
bool dv_neuron_reader_differentiate(DvNeuronReader *reader, int node, int position, GError **error);
/* Sets `gradient` to a direction in which `raw` rises, even if the neuron is off. */
bool dv_neuron_reader_find_rise(DvNeuronReader *reader, GError **error);

/* The work of one of its passes, as a share of that of all the suite's models. */
double dv_neuron_reader_get_cost(const DvNeuronReader *reader);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSharedModel, dv_shared_model_unref)
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNeuronReader, dv_neuron_reader_free)
