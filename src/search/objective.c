#include "search/objective.h"

#include <math.h>

/* A held neuron is pushed until it is this far over the threshold, so that it is still over at the finding.
 */
#define HOLD_SPARE 0.15

int dv_objective_count_terms(const DvSuite *suite)
{
    return 2 * suite->n_classes + 2;
}

static const float *values_of(const DvAscent *ascent, const DvSettings *settings, int model)
{
    return dv_neurons_at(ascent->suite, ascent->neurons, settings->scale) +
           ascent->suite->models[model].first_neuron;
}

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
static int draw_neuron(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int model,
                       int *candidates)
{
    const float *values = values_of(ascent, settings, model);
    const int count =
        list_candidates(coverage, dv_settings_get_rule(settings), &ascent->suite->models[model], candidates);
    int best = DV_NO_NEURON;
    for (int draw = 0; draw < settings->neuron_draws; draw++) {
        const int neuron = candidates[dv_random_below(&ascent->neuron_random, count)];
        if (best == DV_NO_NEURON || values[neuron] > values[best])
            best = neuron;
    }
    return best;
}

static bool is_spent(const DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage,
                     int model)
{
    const DvAim *aim = &ascent->aims[model];
    if (aim->neuron == DV_NO_NEURON)
        return true;

    /* Only a finding covers a neuron. To let go of one as soon as a step excites it would lose it again. */
    if (settings->hold_neurons) {
        if (dv_coverage_covers(coverage, dv_settings_get_rule(settings),
                               ascent->suite->models[model].first_neuron + aim->neuron))
            return true;
        if (values_of(ascent, settings, model)[aim->neuron] > settings->threshold)
            return false;
    }
    return settings->neuron_steps > 0 && aim->age >= settings->neuron_steps;
}

void dv_objective_aim(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int *scratch)
{
    for (int k = 0; k < ascent->suite->n_models; k++) {
        DvAim *aim = &ascent->aims[k];
        if (!aim->pinned && (settings->lambda2 == 0 || settings->baseline != DV_BASELINE_NONE ||
                             ascent->suite->models[k].layers->n_neurons == 0))
            *aim = (DvAim){.neuron = DV_NO_NEURON};
        else if (!aim->pinned && coverage && is_spent(ascent, settings, coverage, k))
            *aim = (DvAim){.neuron = draw_neuron(ascent, settings, coverage, k, scratch)};

        if (aim->neuron != DV_NO_NEURON && aim->age++ == 0) {
            const DvAimEntry entry = {ascent->step + 1, k, aim->neuron, aim->pinned};
            g_array_append_val(ascent->aim_log, entry);
        }
    }
}

static bool has_chosen_rival(const DvAscent *ascent, const DvSettings *settings, int model)
{
    return model == ascent->target && settings->to_class != DV_UNSET &&
           settings->to_class != ascent->seed_class;
}

static int find_rival(const DvAscent *ascent, const DvSettings *settings, const float *logits, int model)
{
    return has_chosen_rival(ascent, settings, model)
               ? settings->to_class
               : dv_logits_find_best(logits, ascent->suite->n_classes, ascent->seed_class);
}

float dv_objective_get_margin(const DvAscent *ascent, const DvSettings *settings, const float *logits,
                              int model)
{
    if (ascent->suite->task.regress)
        return ascent->seed_leads[model];
    return logits[ascent->seed_class] - logits[find_rival(ascent, settings, logits, model)];
}

/* One model's share while it is being written. */
typedef struct {
    const DvModel *model;
    const float *logits;
    int n_classes, item;
    DvTerm *terms;
    int n_terms;
    double value;
} Share;

static void add_slope(Share *share, int class, double slope)
{
    /* The 0 in a lone logit's (0, z) is no value of the model's. */
    if (class >= share->model->first_class)
        share->terms[share->n_terms++] =
            (DvTerm){share->item, share->model->logits, class - share->model->first_class, 0, (float)slope};
}

static void add_logit(Share *share, int class, double weight)
{
    add_slope(share, class, weight);
    share->value += weight * share->logits[class];
}

/* ∂p_c/∂z_j = p_c · (δ_cj − p_j). Summing the others gives 1 − p_c exactly, even when p_c rounds to 1. */
static void add_probability(Share *share, int class, double weight)
{
    const double log_total = dv_logits_log_total(share->logits, share->n_classes);
    const double probability = exp(share->logits[class] - log_total);
    double others = 0;
    for (int j = 0; j < share->n_classes; j++) {
        if (j == class)
            continue;
        const double other = exp(share->logits[j] - log_total);
        add_slope(share, j, -weight * probability * other);
        others += other;
    }
    add_slope(share, class, weight * probability * others);
    share->value += weight * probability;
}

static void add_score(Share *share, const DvAscent *ascent, const DvSettings *settings, int model)
{
    /* Against an oracle there is no need to hold the others. A model that is well past the class is let be.
     */
    const bool pushes_all = dv_ascent_pushes_all(ascent, settings);
    const bool is_target = model == ascent->target || pushes_all;
    if ((ascent->oracle != DV_ORACLE_DISAGREEMENT && !is_target) ||
        (pushes_all && ascent->seed_leads[model] < -MAX(settings->margin_cap, 1)))
        return;

    const double weight = is_target ? -settings->lambda1 : 1;
    const bool by_margin = settings->score == DV_SCORE_MARGIN;
    if (by_margin && !is_target &&
        dv_objective_get_margin(ascent, settings, share->logits, model) >= settings->margin_cap) {
        share->value += settings->margin_cap;
        return;
    }

    void (*const add)(Share *, int, double) =
        settings->score == DV_SCORE_PROBABILITY ? add_probability : add_logit;
    add(share, ascent->seed_class, weight);
    if (by_margin || has_chosen_rival(ascent, settings, model))
        add(share, find_rival(ascent, settings, share->logits, model), -weight);
}

/* The way that takes a model's value further off. Those that are pushed together go the same way. */
static int find_direction(const DvAscent *ascent, bool together)
{
    double offset = 0;
    for (int k = 0; k < ascent->suite->n_models; k++)
        offset += together || k == ascent->target ? dv_gap_get_offset(&ascent->gap, ascent->answers, k) : 0;
    return offset > 0 ? 1 : offset < 0 ? -1 : ascent->lean;
}

/* The target goes one way and the others the opposite. By margin only the farthest of those counts, since it
 * alone makes the gap, and scores are scaled so that λ2 weighs as it does against a classifier's margin. */
static void add_value(Share *share, const DvAscent *ascent, const DvSettings *settings, int model)
{
    const bool pushes_all = dv_ascent_pushes_all(ascent, settings);
    const bool is_target = model == ascent->target || pushes_all;
    const bool by_margin = settings->score == DV_SCORE_MARGIN;
    if (!is_target &&
        (ascent->oracle != DV_ORACLE_DISAGREEMENT ||
         (by_margin && model != dv_gap_find_farthest(&ascent->gap, ascent->answers, ascent->target))))
        return;
    const double weight = (is_target ? settings->lambda1 : -1) * find_direction(ascent, pushes_all) *
                          share->model->score_sign * (by_margin ? DV_GAP_LEAD / settings->gap : 1);
    const div_t place =
        div(ascent->suite->task.index, share->model->graph->nodes[share->model->logits].shape.channels);
    share->terms[share->n_terms++] =
        (DvTerm){share->item, share->model->logits, place.rem, place.quot, (float)weight};
    share->value += weight * share->logits[0];
}

static bool wants_pushing(const DvAscent *ascent, const DvSettings *settings, int model)
{
    const DvAim *aim = &ascent->aims[model];
    if (aim->neuron == DV_NO_NEURON || settings->lambda2 == 0)
        return false;
    return aim->pinned || !settings->hold_neurons ||
           values_of(ascent, settings, model)[aim->neuron] < settings->threshold + HOLD_SPARE;
}

static void add_mean(Share *share, int node, int channel, double mean, double weight)
{
    share->terms[share->n_terms++] = (DvTerm){share->item, node, channel, DV_WHOLE_MAP, (float)weight};
    share->value += weight * mean;
}

static void add_neuron(Share *share, const DvSettings *settings, const DvPass *pass, int neuron,
                       float *above_low)
{
    const DvLayer *layer = dv_layers_locate(share->model->layers, neuron);
    const int node = settings->before_activation ? layer->before : layer->node;
    const int channel = neuron - layer->first_neuron;
    const int positions = dv_shape_positions(layer->shape);
    const double low = dv_pass_reduce(pass, share->item, node, above_low).low;

    /* The gradient of a mean over n positions is about √n times shorter than that of a single value. */
    const double weight = settings->lambda2 * (settings->balance_neurons ? sqrt(positions) : 1);
    add_mean(share, node, channel, low + above_low[channel], weight);

    /* Scaled by its layer, a unit is covered once it passes t times the largest. Raising both gains nothing.
     */
    if (settings->balance_neurons && settings->scale == DV_SCALE_LAYER && positions == 1) {
        const int largest = dv_logits_find_best(above_low, layer->shape.channels, channel);
        add_mean(share, node, largest, low + above_low[largest], -weight * CLAMP(settings->threshold, 0, 1));
    }
}

int dv_objective_write_terms(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item,
                             int model, DvTerm *terms, float *scratch)
{
    Share share = {
        .model = &ascent->suite->models[model],
        .logits = dv_runner_get_logits(runner, item, model),
        .n_classes = ascent->suite->n_classes,
        .item = item,
        .terms = terms,
    };
    (ascent->suite->task.regress ? add_value : add_score)(&share, ascent, settings, model);
    if (wants_pushing(ascent, settings, model))
        add_neuron(&share, settings, runner->passes[model], ascent->aims[model].neuron, scratch);
    ascent->objective += share.value;
    return share.n_terms;
}
