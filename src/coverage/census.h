/* What a set of inputs does to the neurons. Its memory does not grow with their number. */
#pragma once

#include "coverage/coverage.h"
#include "runtime/run-context.h"

#define DV_N_EXCITERS 8

typedef struct {
    int input; /* Or -1 */
    float value;
} DvExciter;

/* Both take DV_N_EXCITERS of them. The second gives `next` its place among those, if it earns one. */
void dv_exciters_clear(DvExciter *exciters);
void dv_exciters_rank(DvExciter *exciters, DvExciter next);

typedef struct {
    int count;
    DvCoverage *coverage;
    DvExciter (
        *exciters)[DV_N_EXCITERS]; /* For each neuron the inputs with its highest raw values, in order */

    /* For each class, the mean neurons of its inputs, or NULL. One without a label goes by the first model.
     */
    float **classes;
} DvCensus;

/* Of the first `count` seeds. The suite must outlive the result. */
DvCensus *dv_census_take(const DvRunner *runner, const DvSeeds *seeds, int count, DvCoverageRule rule,
                         const DvRunContext *context, GError **error);
void dv_census_free(DvCensus *census);

/* One seed's neurons. Free the result. */
float *dv_neurons_dup_for_seed(DvRunner *runner, const DvSeeds *seeds, int index, GError **error);

/* How many of a model's neurons are above the threshold, in each of two inputs or classes and in both. */
typedef struct {
    int first, second, both;
} DvOverlap;

DvOverlap dv_neurons_overlap(const DvSuite *suite, int model, const float *first, const float *second,
                             DvCoverageRule rule);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCensus, dv_census_free)
