#include "coverage/coverage.h"

#include <math.h>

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
        for (int i = 0; i < model->layers->n_layers; i++) {
            const DvLayer *layer = &model->layers->layers[i];
            const gsize first = (gsize)model->first_neuron + layer->first_neuron;
            float *restrict scaled = neurons + (gsize)DV_SCALE_LAYER * suite->n_neurons + first;
            float *restrict raw = neurons + (gsize)DV_SCALE_NONE * suite->n_neurons + first;

            const DvRange range = dv_pass_reduce(runner->passes[k], item, layer->node, raw);
            const float span = range.high > range.low ? range.high - range.low : INFINITY;
            for (int c = 0; c < layer->shape.channels; c++) {
                scaled[c] = MIN(raw[c] / span, 1);
                raw[c] += range.low;
            }
        }
    }
}

DvCoverage *dv_coverage_new(const DvSuite *suite)
{
    DvCoverage *coverage = g_atomic_rc_box_new0(DvCoverage);
    coverage->suite = suite;
    coverage->highest = dv_neurons_new(suite);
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
    return copy;
}

DvCoverage *dv_coverage_ref(DvCoverage *coverage)
{
    return g_atomic_rc_box_acquire(coverage);
}

static void coverage_clear(gpointer data)
{
    const DvCoverage *coverage = data;
    g_free(coverage->highest);
    g_free(coverage->sources);
}

void dv_coverage_unref(DvCoverage *coverage)
{
    g_atomic_rc_box_release_full(coverage, coverage_clear);
}

void dv_coverage_add(DvCoverage *coverage, const float *neurons, int seed)
{
    for (gsize i = 0; i < count_values(coverage->suite); i++) {
        if (neurons[i] > coverage->highest[i]) {
            coverage->highest[i] = neurons[i];
            coverage->sources[i] = seed;
        }
    }
}

int dv_coverage_count(const DvCoverage *coverage, DvCoverageRule rule, int model)
{
    const DvModel *of = &coverage->suite->models[model];
    int count = 0;
    for (int n = 0; n < of->layers->n_neurons; n++)
        count += dv_coverage_covers(coverage, rule, of->first_neuron + n);
    return count;
}

int dv_coverage_count_new(const DvCoverage *coverage, DvCoverageRule rule, const float *neurons)
{
    int count = 0;
    for (int n = 0; n < coverage->suite->n_neurons; n++)
        count +=
            dv_neuron_exceeds(coverage->suite, neurons, rule, n) && !dv_coverage_covers(coverage, rule, n);
    return count;
}

bool dv_coverage_reaches(const DvCoverage *coverage, DvCoverageRule rule, double goal)
{
    for (int k = 0; k < coverage->suite->n_models; k++) {
        const int total = coverage->suite->models[k].layers->n_neurons;
        if (total > 0 && (double)dv_coverage_count(coverage, rule, k) / total < goal)
            return false;
    }
    return true;
}

void dv_coverage_add_to_json(const DvCoverage *coverage, DvCoverageRule rule, cJSON *object)
{
    cJSON *models = cJSON_AddArrayToObject(object, "coverage");
    for (int k = 0; k < coverage->suite->n_models; k++) {
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", coverage->suite->models[k].name);
        cJSON_AddNumberToObject(model, "covered", dv_coverage_count(coverage, rule, k));
        cJSON_AddNumberToObject(model, "total", coverage->suite->models[k].layers->n_neurons);
    }

    cJSON *json = cJSON_AddObjectToObject(object, "rule");
    cJSON_AddStringToObject(json, "criterion", "nc");
    cJSON_AddStringToObject(json, "unit", "channel");
    cJSON_AddStringToObject(json, "scale", rule.scale == DV_SCALE_LAYER ? "layer" : "none");
    cJSON_AddNumberToObject(json, "threshold", rule.threshold);
}

char *dv_coverage_rule_describe(DvCoverageRule rule)
{
    if (rule.scale == DV_SCALE_NONE)
        return g_strdup_printf(_("A neuron is one channel. It is covered once its mean has exceeded %g."),
                               rule.threshold);
    return g_strdup_printf(_("A neuron is one channel. It is covered once its mean has exceeded %g, with its "
                             "layer scaled to 0..1."),
                           rule.threshold);
}
