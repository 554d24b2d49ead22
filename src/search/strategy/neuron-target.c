#include "search/strategy/neuron-target.h"

#include <math.h>

#include "search/strategy/coverage-target.h"

/* A held neuron is pushed until it is this far over the threshold, so that it is still over at the finding.
 */
#define HOLD_SPARE 0.15

/* ---- Choosing ---- */

/* Lists a model's uncovered neurons, or all of them once none is left. */
static int list_candidates(const DvCoverage *coverage, DvCoverageRule rule, const DvModel *model,
                           int *candidates)
{
    int count = 0;
    for (int n = 0; n < model->layers->n_neurons; n++)
        if (!dv_coverage_covers(coverage, rule, model->first_neuron + n))
            candidates[count++] = n;
    if (count > 0)
        return count;
    for (int n = 0; n < model->layers->n_neurons; n++)
        candidates[n] = n;
    return model->layers->n_neurons;
}

/* An ascent is short, and many neurons are out of any input's reach. Of several, the most active is the best
 * bet. */
static int draw_neuron(const DvStepArgs *step, int model)
{
    DvAscent *ascent = step->ascent;
    const float *values = dv_ascent_get_neurons(ascent, step->settings->scale, model);
    const int count = list_candidates(step->coverage, dv_settings_get_coverage_rule(step->settings),
                                      &ascent->suite->models[model], step->candidates);
    int best = DV_NO_NEURON;
    for (int draw = 0; draw < step->settings->neuron_draws; draw++) {
        const int neuron = step->candidates[dv_random_below(&ascent->neuron_random, count)];
        if (best == DV_NO_NEURON || values[neuron] > values[best])
            best = neuron;
    }
    return best;
}

/* Whether this step is the first to count other cells than the one before. */
static bool has_new_cells(const DvAscent *ascent, const DvSettings *now)
{
    const GArray *log = ascent->settings_log;
    if (log->len < 2 || g_array_index(log, DvSettingsEntry, log->len - 1).step <= ascent->step)
        return false;
    const DvSettings *before = &g_array_index(log, DvSettingsEntry, log->len - 2).settings;
    return before->criterion != now->criterion || before->unit != now->unit || before->k != now->k;
}

/* Only a finding covers a neuron. To let go of one as soon as a step excites it would lose it again. */
static bool is_spent(const DvNeuronTarget *target, const DvSettings *settings, bool covered, bool hit)
{
    if (settings->hold_neurons && (covered || hit))
        return covered;
    return settings->neuron_steps > 0 && target->age >= settings->neuron_steps;
}

static bool renew(const DvStepArgs *step, int model, GError **error)
{
    DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    DvNeuronTarget *target = &ascent->neuron_targets[model];
    const bool has_one = target->neuron != DV_NO_NEURON && !has_new_cells(ascent, settings);
    if (dv_rule_is_plain(rule)) {
        const int neuron = ascent->suite->models[model].first_neuron + target->neuron;
        if (!has_one || is_spent(target, settings, dv_coverage_covers(step->coverage, rule, neuron),
                                 dv_neuron_exceeds(ascent->suite, ascent->neurons, rule, neuron)))
            *target = (DvNeuronTarget){.neuron = draw_neuron(step, model)};
        return true;
    }

    const DvTally *tally = dv_tally_under(step->coverage->tally, rule);
    DvStanding standing = {0};
    if (has_one && !dv_coverage_target_measure(rule, model, *target, step->reader, &standing, error))
        return false;
    return (has_one &&
            !is_spent(target, settings, tally && dv_coverage_target_is_covered(tally, model, *target),
                      standing.hit)) ||
           dv_coverage_target_draw(rule, model, tally, settings->neuron_draws, &ascent->neuron_random,
                                   step->reader, target, error);
}

static bool choose(const DvStepArgs *step, bool draws, GError **error)
{
    DvAscent *ascent = step->ascent;
    for (int k = 0; k < ascent->suite->n_models; k++) {
        DvNeuronTarget *target = &ascent->neuron_targets[k];
        if (!target->pinned && (!draws || ascent->suite->models[k].layers->n_neurons == 0))
            *target = (DvNeuronTarget){.neuron = DV_NO_NEURON};
        else if (!target->pinned && step->coverage && !renew(step, k, error))
            return false;

        if (target->neuron != DV_NO_NEURON && target->age++ == 0) {
            const DvNeuronTargetEntry entry = {ascent->step + 1, k, *target};
            g_array_append_val(ascent->neuron_log, entry);
        }
    }
    return true;
}

bool dv_neuron_targets_draw(const DvStepArgs *step, GError **error)
{
    return choose(step, step->settings->lambda2 > 0, error);
}

bool dv_neuron_targets_keep_pinned(const DvStepArgs *step, GError **error)
{
    return choose(step, false, error);
}

/* ---- Pushing ---- */

static void add_mean(DvTermList *list, int node, int channel, double mean, double weight)
{
    dv_terms_add(list, node, channel, DV_WHOLE_MAP, weight);
    list->value += weight * mean;
}

static void add_neuron(const DvStepArgs *step, DvTermList *list, int neuron)
{
    const DvSettings *settings = step->settings;
    float *above_low = step->neuron_scratch;
    const DvLayer *layer = dv_layers_locate(step->ascent->suite->models[list->model].layers, neuron);
    const int node = settings->before_activation ? layer->before : layer->node;
    const int channel = neuron - layer->first_neuron;
    const int positions = dv_shape_positions(layer->shape);
    const double low =
        dv_pass_reduce(step->reader->runner->passes[list->model], list->item, node, above_low).low;

    /* The gradient of a mean over n positions is about √n times shorter than that of a single value. */
    const double weight = settings->lambda2 * (settings->balance_neurons ? sqrt(positions) : 1);
    add_mean(list, node, channel, low + above_low[channel], weight);

    /* Scaled by its layer, a unit is covered once it passes t times the largest. Raising both gains nothing.
     */
    if (settings->balance_neurons && settings->scale == DV_SCALE_LAYER && positions == 1) {
        const int largest = dv_logits_find_best(above_low, layer->shape.channels, channel);
        add_mean(list, node, largest, low + above_low[largest], -weight * CLAMP(settings->threshold, 0, 1));
    }
}

static bool add_cell(const DvStepArgs *step, DvTermList *list, DvNeuronTarget target, GError **error)
{
    const DvSettings *settings = step->settings;
    DvStanding standing;
    if (!dv_coverage_target_measure(dv_settings_get_coverage_rule(settings), list->model, target,
                                    step->reader, &standing, error))
        return false;

    /* Unless it is held, a neuron is pushed on past an edge. A section has two. */
    const bool goes_on =
        standing.direction == 0 && !settings->hold_neurons && settings->criterion != DV_CRITERION_KMNC;
    const double direction = !goes_on ? standing.direction : target.cell == 0 ? 1.0 : -1.0;
    const DvLayer *layer = dv_layers_locate(step->ascent->suite->models[list->model].layers, target.neuron);
    const double weight =
        direction * settings->lambda2 *
        (settings->balance_neurons && target.spot == 0 ? sqrt(dv_shape_positions(layer->shape)) : 1);
    if (direction != 0)
        dv_terms_add(list, settings->before_activation ? layer->before : layer->node,
                     target.neuron - layer->first_neuron, target.spot - 1, weight);
    list->value += weight * standing.value;
    return true;
}

bool dv_neuron_targets_add_terms(const DvStepArgs *step, DvTermList *list, GError **error)
{
    const DvSettings *settings = step->settings;
    const DvNeuronTarget target = step->ascent->neuron_targets[list->model];
    if (target.neuron == DV_NO_NEURON || settings->lambda2 == 0)
        return true;
    if (!target.pinned && !dv_rule_is_plain(dv_settings_get_coverage_rule(settings)))
        return add_cell(step, list, target, error);
    if (target.pinned || !settings->hold_neurons ||
        dv_ascent_get_neurons(step->ascent, settings->scale, list->model)[target.neuron] <
            settings->threshold + HOLD_SPARE)
        add_neuron(step, list, target.neuron);
    return true;
}
