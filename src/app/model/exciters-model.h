/* The seeds that excite the chosen neuron most. A model's seeds are ranked once for all of its neurons, and
 * the best so far are shown meanwhile. It is busy while it ranks. */
#pragma once

#include "app/model/setup-model.h"
#include "explain/exciters.h"

typedef struct {
    DvExciter exciters[DV_N_EXCITERS];
    DvInput inputs[DV_N_EXCITERS];
    int count;
    int n_ranked; /* They are the best of this many seeds */
} DvBestSeeds;

/* Reads the inputs of those exciters that there are. Any thread may do this. */
bool dv_best_seeds_read(DvBestSeeds *best, const DvSuite *suite, const DvSeeds *seeds, GError **error);
void dv_best_seeds_clear(DvBestSeeds *best);

G_DECLARE_FINAL_TYPE(DvExcitersModel, dv_exciters_model, DV, EXCITERS_MODEL, DvViewModel)

DvExcitersModel *dv_exciters_model_new(const DvSetup *setup);
const DvBestSeeds *dv_exciters_model_get(DvExcitersModel *self);

/* Turns to a neuron, and ranks what seeds are left with `shared`, which is its model. With NULL it stops. */
void dv_exciters_model_ask(DvExcitersModel *self, DvNeuronId neuron, DvSharedModel *shared);
