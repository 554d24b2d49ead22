/* Which layers of two models are the same layer, and how far their values lie apart. */
#pragma once

#include "runtime/runner.h"

typedef enum {
    DV_ON_SEEDS,
    DV_ON_FINDINGS,
    DV_N_SAMPLES,
} DvSampleKind;

typedef struct {
    const DvLayer *layers[2];
    bool by_name;
    /* Sums of squares over each sample: of the first model's values, and of the two models' differences. */
    double sizes[DV_N_SAMPLES], errors[DV_N_SAMPLES];
} DvLayerPair;

/* The pairs of a suite's first two models, in the first one's order. */
GArray *dv_layer_pairs_match(const DvSuite *suite);

/* Adds the runner's first input to a sample. */
bool dv_layer_pairs_measure(GArray *pairs, DvRunner *runner, DvSampleKind sample, GError **error);

/* ‖second − first‖ / ‖first‖. It is NAN if the sample is empty, and infinite if a value was not finite. */
double dv_layer_pair_get_difference(const DvLayerPair *pair, DvSampleKind sample);
/* The larger of the two samples', or 0. */
double dv_layer_pair_get_largest(const DvLayerPair *pair);

/* The pair at which the models begin to differ, or −1 if none differs by over DV_DEPARTURE. */
#define DV_DEPARTURE 0.005
int dv_layer_pairs_find_departure(const GArray *pairs);
/* A sentence that names it as that. Free the result. */
char *dv_layer_pair_describe_departure(const DvLayerPair *pair);
