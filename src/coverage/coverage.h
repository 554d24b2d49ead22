/* Neuron values and coverage. It keeps each neuron's highest value rather than a bit, so the plain rule can
 * be counted at any threshold. For one other rule it keeps a tally. Neurons are numbered through the whole
 * suite. */
#pragma once

#include "coverage/mistakes.h"
#include "coverage/tally.h"

/* One input's neurons are DV_N_SCALES × n_neurons floats. This is the row of one scale. */
static inline const float *dv_neurons_at(const DvSuite *suite, const float *neurons, DvScale scale)
{
    return neurons + (gsize)scale * suite->n_neurons;
}

float *dv_neurons_new(const DvSuite *suite);

/* Sets `neurons` from the runner's last forward pass. Those of a model whose answer is not finite, or of a
 * layer that overflows, are -inf. */
void dv_neurons_measure(const DvRunner *runner, int item, float *neurons);

typedef struct {
    const DvSuite *suite;
    float *highest;   /* Laid out like one input's neurons; -inf before any input */
    int *sources;     /* For each of those, the seed whose input gave it, or -1 */
    DvTally *tally;   /* Under the rule of the last input that came with one, or NULL */
    GArray *mistakes; /* The kinds that the findings among its inputs have shown */
} DvCoverage;

/* The suite must outlive the coverage. Share a reference only with those who will not see it change. */
DvCoverage *dv_coverage_new(const DvSuite *suite);
DvCoverage *dv_coverage_copy(const DvCoverage *coverage);
DvCoverage *dv_coverage_ref(DvCoverage *coverage);
void dv_coverage_unref(DvCoverage *coverage);

/* `hits` are the input's cells, or NULL under the plain rule. With a new rule the tally starts afresh. */
void dv_coverage_add(DvCoverage *coverage, const float *neurons, const DvTally *hits, int seed);

/* These three go by the plain rule. */
static inline bool dv_neuron_exceeds(const DvSuite *suite, const float *neurons, DvCoverageRule rule,
                                     int neuron)
{
    return dv_neurons_at(suite, neurons, rule.scale)[neuron] > rule.threshold;
}

static inline int dv_neurons_count_active(const DvSuite *suite, const float *neurons, DvCoverageRule rule)
{
    int active = 0;
    for (int n = 0; n < suite->n_neurons; n++)
        active += dv_neuron_exceeds(suite, neurons, rule, n);
    return active;
}

static inline bool dv_coverage_covers(const DvCoverage *coverage, DvCoverageRule rule, int neuron)
{
    return dv_neuron_exceeds(coverage->suite, coverage->highest, rule, neuron);
}

/* How many cells of one layer, or of one model, are covered. */
gint64 dv_coverage_count_in_layer(const DvCoverage *coverage, DvCoverageRule rule, int model,
                                  const DvLayer *layer);
gint64 dv_coverage_count(const DvCoverage *coverage, DvCoverageRule rule, int model);

/* The share of a model's, or with DV_ALL_MODELS of the suite's. */
#define DV_ALL_MODELS (-1)
double dv_coverage_get_share(const DvCoverage *coverage, DvCoverageRule rule, int model);

/* For each of a layer's channels, the share of its cells. Free the result. */
float *dv_coverage_dup_shares(const DvCoverage *coverage, DvCoverageRule rule, int model,
                              const DvLayer *layer);

/* How many cells one input would newly cover, in one model or in all. */
int dv_coverage_count_new_in(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons,
                             const DvTally *hits, int model);
int dv_coverage_count_new(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons,
                          const DvTally *hits);

/* Whether every model has at least that share of its neurons covered. */
bool dv_coverage_reaches(const DvCoverage *coverage, DvCoverageRule rule, double goal);

/* Adds "coverage", with each model's name, covered and total, and "rule". */
void dv_coverage_add_to_json(const DvCoverage *coverage, DvCoverageRule rule, cJSON *object);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCoverage, dv_coverage_unref)
