/* Makes an input that excites a neuron, by ascending its raw value in rounds. The result is coarse after the
 * first round and sharpens with each. It depends on nothing but the model, the neuron and the seeds. */
#pragma once

#include "explain/neuron-reader.h"
#include "explain/pattern.h"

typedef struct DvSynthesis DvSynthesis;

/* Each way of making one begins its own struct with this. */
struct DvSynthesis {
    DvNeuronReader *reader;
    int round, n_rounds;
    /* Sets `values` to the input as it stands. With `trial`, to the one whose gradient is wanted next. */
    void (*render)(DvSynthesis *self, bool trial, float *values);
    /* Follows the reader's gradient, which is that of the last trial. */
    void (*climb)(DvSynthesis *self);
    /* Fills in what a rendered pattern has beside its values. */
    void (*describe)(DvSynthesis *self, DvPattern *pattern);
    void (*free)(DvSynthesis *self);
};

DvSynthesis *dv_picture_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds);
DvSynthesis *dv_feature_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds);

/* Whichever of those suits the suite. The reader must outlive it. */
DvSynthesis *dv_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds);
void dv_synthesis_free(DvSynthesis *synthesis);

static inline bool dv_synthesis_is_done(const DvSynthesis *synthesis)
{
    return synthesis->round >= synthesis->n_rounds;
}

bool dv_synthesis_advance(DvSynthesis *synthesis, GError **error);
/* The input as it stands. A picture's area is enough of it to show the pattern. */
DvPattern *dv_synthesis_dup_pattern(DvSynthesis *synthesis, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSynthesis, dv_synthesis_free)
