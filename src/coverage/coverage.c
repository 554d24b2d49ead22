#include "coverage/coverage.h"

#include <math.h>

#include "base/shared.h"

static gsize count_values(const DvSuite *suite)
{
    return (gsize)DV_N_SCALES * suite->n_neurons;
}

float *dv_neurons_new(const DvSuite *suite)
{
    return g_new0(float, count_values(suite) + 1); /* Never NULL, even for models without a counted layer */
}

void dv_neurons_measure(const DvRunner *runner, int item, float *neurons)
{
    const DvSuite *suite = runner->suite;
    for (int k = 0; k < suite->n_models; k++) {
        const DvModel *model = &suite->models[k];
        const bool counts = dv_activations_count(runner, item, k);
        for (int i = 0; i < model->layers->n_layers; i++) {
            const DvLayer *layer = &model->layers->layers[i];
            const gsize first = (gsize)model->first_neuron + layer->first_neuron;
            float *restrict scaled = neurons + (gsize)DV_SCALE_LAYER * suite->n_neurons + first;
            float *restrict raw = neurons + (gsize)DV_SCALE_NONE * suite->n_neurons + first;

            const DvRange range = dv_pass_reduce(runner->passes[k], item, layer->node, raw);
            const float span = range.high > range.low ? range.high - range.low : INFINITY;
            for (int c = 0; c < layer->shape.channels; c++) {
                scaled[c] = MIN(1, raw[c] / span); /* In this order, NaN does not become 1 */
                raw[c] += range.low;
            }
            for (int c = 0; !(counts && isfinite(range.high - range.low)) && c < layer->shape.channels; c++)
                scaled[c] = raw[c] = -INFINITY;
        }
    }
}

DvCoverage *dv_coverage_new(const DvSuite *suite)
{
    DvCoverage *coverage = g_atomic_rc_box_new0(DvCoverage);
    coverage->suite = suite;
    coverage->highest = dv_neurons_new(suite);
    coverage->mistakes = dv_mistakes_new();
    coverage->sources = g_new(int, count_values(suite) + 1);
    for (gsize i = 0; i < count_values(suite); i++) {
        coverage->highest[i] = -INFINITY;
        coverage->sources[i] = -1;
    }
    return coverage;
}

DvCoverage *dv_coverage_copy(const DvCoverage *coverage)
{
    DvCoverage *copy = dv_coverage_new(coverage->suite);
    memcpy(copy->highest, coverage->highest, sizeof(float) * count_values(coverage->suite));
    memcpy(copy->sources, coverage->sources, sizeof(int) * count_values(coverage->suite));
    copy->tally = dv_tally_copy(coverage->tally);
    g_array_append_vals(copy->mistakes, coverage->mistakes->data, coverage->mistakes->len);
    return copy;
}

static void coverage_clear(DvCoverage *coverage)
{
    g_free(coverage->highest);
    g_free(coverage->sources);
    g_free(coverage->tally);
    g_array_unref(coverage->mistakes);
}

DV_DEFINE_SHARED(DvCoverage, coverage, coverage_clear)

void dv_coverage_add(DvCoverage *coverage, const float *neurons, const DvTally *hits, int seed)
{
    if (hits && dv_tally_under(coverage->tally, hits->rule)) {
        dv_tally_join(coverage->tally, hits);
    } else if (hits) {
        g_free(coverage->tally);
        coverage->tally = dv_tally_copy(hits);
    }

    /* With no branch, so that it runs on vectors. */
    const gsize count = count_values(coverage->suite);
    float *highest = coverage->highest;
    int *sources = coverage->sources;
    for (gsize i = 0; i < count; i++) {
        const int rises = -(neurons[i] > highest[i]);
        sources[i] = (seed & rises) | (sources[i] & ~rises);
    }
    for (gsize i = 0; i < count; i++)
        highest[i] = neurons[i] > highest[i] ? neurons[i] : highest[i];
}

gint64 dv_coverage_count_in_layer(const DvCoverage *coverage, DvCoverageRule rule, int model,
                                  const DvLayer *layer)
{
    if (!dv_rule_is_plain(rule))
        return dv_tally_under(coverage->tally, rule) ? dv_tally_count_in_layer(coverage->tally, model, layer)
                                                     : 0;
    const int first = coverage->suite->models[model].first_neuron + layer->first_neuron;
    int count = 0;
    for (int c = 0; c < layer->shape.channels; c++)
        count += dv_coverage_covers(coverage, rule, first + c);
    return count;
}

gint64 dv_coverage_count(const DvCoverage *coverage, DvCoverageRule rule, int model)
{
    const DvLayers *layers = coverage->suite->models[model].layers;
    gint64 count = 0;
    for (int i = 0; i < layers->n_layers; i++)
        count += dv_coverage_count_in_layer(coverage, rule, model, &layers->layers[i]);
    return count;
}

double dv_coverage_get_share(const DvCoverage *coverage, DvCoverageRule rule, int model)
{
    gint64 covered = 0;
    gint64 total = 0;
    for (int k = 0; k < coverage->suite->n_models; k++) {
        if (model != k && model != DV_ALL_MODELS)
            continue;
        covered += dv_coverage_count(coverage, rule, k);
        total += dv_rule_count_in_model(rule, &coverage->suite->models[k]);
    }
    return (double)covered / (double)MAX(total, 1);
}

float *dv_coverage_dup_shares(const DvCoverage *coverage, DvCoverageRule rule, int model,
                              const DvLayer *layer)
{
    const int channels = layer->shape.channels;
    const int first = coverage->suite->models[model].first_neuron + layer->first_neuron;
    const double cells = (double)dv_rule_count_in_layer(rule, layer) / channels;
    float *shares = g_new0(float, channels);
    if (!dv_rule_is_plain(rule) && dv_tally_under(coverage->tally, rule))
        dv_tally_count_channels(coverage->tally, NULL, model, layer, shares);
    for (int c = 0; c < channels; c++)
        shares[c] = dv_rule_is_plain(rule) ? (float)dv_coverage_covers(coverage, rule, first + c)
                                           : (float)(shares[c] / cells);
    return shares;
}

int dv_coverage_count_new_in(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons,
                             const DvTally *hits, int model)
{
    if (!dv_rule_is_plain(rule)) {
        const gint64 cells = dv_tally_under(hits, rule)
                                 ? dv_tally_count_new(hits, dv_tally_under(coverage->tally, rule), model)
                                 : 0;
        return (int)MIN(cells, G_MAXINT);
    }
    const DvModel *own = &coverage->suite->models[model];
    const float *values = dv_neurons_at(coverage->suite, neurons, rule.scale) + own->first_neuron;
    const float *highest = dv_neurons_at(coverage->suite, coverage->highest, rule.scale) + own->first_neuron;
    const float threshold = dv_rule_get_float_threshold(rule);
    int count = 0;
    for (int n = 0; n < own->layers->n_neurons; n++) /* With no branch, so that it runs on vectors */
        count += (values[n] > threshold) & !(highest[n] > threshold);
    return count;
}

int dv_coverage_count_new(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons,
                          const DvTally *hits)
{
    gint64 count = 0;
    for (int k = 0; k < coverage->suite->n_models; k++)
        count += dv_coverage_count_new_in(coverage, rule, neurons, hits, k);
    return (int)MIN(count, G_MAXINT);
}

bool dv_coverage_reaches(const DvCoverage *coverage, DvCoverageRule rule, double goal)
{
    for (int k = 0; k < coverage->suite->n_models; k++)
        if (coverage->suite->models[k].layers->n_neurons > 0 &&
            dv_coverage_get_share(coverage, rule, k) < goal)
            return false;
    return true;
}

void dv_coverage_add_to_json(const DvCoverage *coverage, DvCoverageRule rule, cJSON *object)
{
    cJSON *models = cJSON_AddArrayToObject(object, "coverage");
    for (int k = 0; k < coverage->suite->n_models; k++) {
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", coverage->suite->models[k].name);
        cJSON_AddNumberToObject(model, "covered", (double)dv_coverage_count(coverage, rule, k));
        cJSON_AddNumberToObject(model, "total",
                                (double)dv_rule_count_in_model(rule, &coverage->suite->models[k]));
    }
    cJSON_AddItemToObject(object, "rule", dv_rule_to_json(rule));
}
