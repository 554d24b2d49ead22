/* `--neuron-term soft-count`: λ2 pushes every uncovered neuron at once, those near the threshold hardest. */
#include <math.h>

#include "search/strategy/balance.h"
#include "search/strategy/neuron-target.h"
#include "search/strategy/open-goals.h"
#include "search/strategy/strategy.h"

/* A neuron counts as sigmoid((value − threshold) / SOFTNESS). */
#define SOFTNESS 0.15

/* A pass does not keep how far below 0 a silent neuron was, so all are taken to be this far. With 0, the many
 * that are out of reach drown the others. */
#define SILENT_VALUE (-0.3F)

static void note_uncovered(const DvStepArgs *step)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    const int count = step->ascent->suite->n_neurons;
    g_autofree guint8 *bits = g_malloc0(dv_bits_count_bytes(count));
    for (int n = 0; n < count; n++)
        dv_bits_set(bits, n, !dv_coverage_covers(step->coverage, rule, n));
    dv_open_goals_note(step->ascent, bits, count);
}

/* Other criteria have no one threshold to count at. Under them one cell is pushed at a time, as usual. */
static bool counts(const DvSettings *settings)
{
    return dv_rule_is_plain(dv_settings_get_coverage_rule(settings)) && settings->lambda2 > 0;
}

static bool choose_neurons(const DvStepArgs *step, GError **error)
{
    if (!counts(step->settings))
        return dv_neuron_targets_draw(step, error);
    if (step->coverage && step->ascent->suite->n_neurons > 0)
        note_uncovered(step);
    return dv_neuron_targets_keep_pinned(step, error);
}

/* The slopes go to the values before the activation, where even a silent neuron has a gradient. A layer's
 * range is taken as fixed. */
static void add_layer(const DvStepArgs *step, DvTermList *list, const DvLayer *layer, const guint8 *uncovered)
{
    const DvSettings *settings = step->settings;
    const int first = step->ascent->suite->models[list->model].first_neuron;
    const float *values = dv_ascent_get_neurons(step->ascent, settings->scale, list->model);
    const DvRange range = dv_pass_reduce(step->reader->runner->passes[list->model], list->item, layer->node,
                                         step->neuron_scratch);
    const double span =
        settings->scale == DV_SCALE_LAYER && range.high > range.low ? range.high - range.low : 1;
    for (int c = 0; c < layer->shape.channels; c++) {
        const int neuron = first + layer->first_neuron + c;
        if (!dv_bits_get(uncovered, neuron))
            continue;
        const float value = values[neuron - first] == 0 ? SILENT_VALUE : values[neuron - first];
        const double count = 1 / (1 + exp((settings->threshold - value) / SOFTNESS));
        dv_terms_add(list, layer->before, c, DV_WHOLE_MAP, count * (1 - count) / (SOFTNESS * span));
        list->value += settings->lambda2 * count;
    }
}

/* A neuron that a person has pinned would drown among all the others, so they wait. */
static bool has_pin(const DvAscent *ascent)
{
    bool found = false;
    for (int k = 0; k < ascent->suite->n_models; k++)
        found |= ascent->neuron_targets[k].pinned;
    return found;
}

static bool add_coverage(const DvStepArgs *step, DvTermList *list, GError **error)
{
    const DvAscent *ascent = step->ascent;
    const DvLayers *layers = ascent->suite->models[list->model].layers;
    const bool has_term = counts(step->settings) && dv_open_goals_are_noted(ascent) && !has_pin(ascent);
    const guint8 *uncovered = has_term ? dv_open_goals_get(ascent, ascent->suite->n_neurons, error) : NULL;
    if (has_term && !uncovered)
        return false;
    for (int i = 0; uncovered && i < layers->n_layers; i++)
        if (layers->layers[i].op != DV_OP_SOFTMAX)
            add_layer(step, list, &layers->layers[i], uncovered);
    return dv_neuron_targets_add_terms(step, list, error);
}

/* MaXplore's objectives push elements of their own choosing. */
static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    if (strategy->add_coverage != dv_neuron_targets_add_terms)
        return;
    strategy->choose_neurons = choose_neurons;
    strategy->add_coverage = add_coverage;
    strategy->parts_gradients = true;
    strategy->redirect = dv_balance_terms;
}

#define WHILE_COUNTING(setting) (setting " if objective=deepxplore criterion=nc unit=channel")

const DvStrategyWrapper dv_soft_count_term = {
    .piece.ignores = DV_NAMES(WHILE_COUNTING("neuron-draws"), WHILE_COUNTING("neuron-steps"),
                              WHILE_COUNTING("hold-neurons"), WHILE_COUNTING("before-activation"),
                              WHILE_COUNTING("balance-neurons")),
    .wrap = wrap,
};
