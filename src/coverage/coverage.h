/* Neuron values and neuron coverage. Coverage keeps each neuron's highest value rather than a bit, so it can
 * be counted at any threshold. Neurons are numbered through the whole suite. */
#pragma once

#include "suite/runner.h"

typedef enum {
    DV_SCALE_LAYER, /* Each layer's output for one input is scaled to 0..1, then averaged per channel */
    DV_SCALE_NONE,  /* Each channel's mean as it is */
    DV_N_SCALES,
} DvScale;

/* One input's neurons are DV_N_SCALES × n_neurons floats. This is the row of one scale. */
static inline const float *dv_neurons_at(const DvSuite *suite, const float *neurons, DvScale scale)
{
    return neurons + (gsize)scale * suite->n_neurons;
}

float *dv_neurons_new(const DvSuite *suite);

/* Sets `neurons` from the runner's last forward pass. */
void dv_neurons_measure(const DvRunner *runner, int item, float *neurons);

/* When a neuron counts as covered. */
typedef struct {
    double threshold;
    DvScale scale;
} DvCoverageRule;

typedef struct {
    const DvSuite *suite;
    float *highest; /* Laid out like one input's neurons; -inf before any input */
    int *sources;   /* For each of those, the seed whose input gave it, or -1 */
} DvCoverage;

/* The suite must outlive the coverage. Share a reference only with those who will not see it change. */
DvCoverage *dv_coverage_new(const DvSuite *suite);
DvCoverage *dv_coverage_copy(const DvCoverage *coverage);
DvCoverage *dv_coverage_ref(DvCoverage *coverage);
void dv_coverage_unref(DvCoverage *coverage);

void dv_coverage_add(DvCoverage *coverage, const float *neurons, int seed);

static inline bool dv_neuron_exceeds(const DvSuite *suite, const float *neurons, DvCoverageRule rule,
                                     int neuron)
{
    return dv_neurons_at(suite, neurons, rule.scale)[neuron] > rule.threshold;
}

static inline bool dv_coverage_covers(const DvCoverage *coverage, DvCoverageRule rule, int neuron)
{
    return dv_neuron_exceeds(coverage->suite, coverage->highest, rule, neuron);
}

/* How many of one model's neurons are covered. */
int dv_coverage_count(const DvCoverage *coverage, DvCoverageRule rule, int model);

/* How many neurons one input would newly cover. */
int dv_coverage_count_new(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons);

/* Whether every model has at least that share of its neurons covered. */
bool dv_coverage_reaches(const DvCoverage *coverage, DvCoverageRule rule, double goal);

/* Adds "coverage", with each model's name, covered and total, and "rule". */
void dv_coverage_add_to_json(const DvCoverage *coverage, DvCoverageRule rule, cJSON *object);

/* The rule as a translated sentence. Free the result. */
char *dv_coverage_rule_describe(DvCoverageRule rule);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCoverage, dv_coverage_unref)
