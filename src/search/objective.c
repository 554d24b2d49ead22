#include "search/objective.h"

#include <math.h>

#include "search/coverage-target.h"

/* A held neuron is pushed until it is this far over the threshold, so that it is still over at the finding.
 */
#define HOLD_SPARE 0.15

int dv_objective_count_terms(const DvSuite *suite)
{
    return 2 * suite->n_classes + 2 + DV_MAX_TOP_K;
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
        return ascent->margins[model];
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
        (pushes_all && ascent->margins[model] < -MAX(settings->margin_cap, 1)))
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
                          share->model->score_sign * (by_margin ? DV_GAP_MARGIN / settings->gap : 1);
    const div_t place =
        div(ascent->suite->task.index, share->model->graph->nodes[share->model->logits].shape.channels);
    share->terms[share->n_terms++] =
        (DvTerm){share->item, share->model->logits, place.rem, place.quot, (float)weight};
    share->value += weight * share->logits[0];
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

static bool add_cell(Share *share, const DvSettings *settings, DvActivationReader *reader, int model,
                     DvNeuronTarget aim, GError **error)
{
    DvStanding standing;
    if (!dv_coverage_target_measure(dv_settings_get_coverage_rule(settings), model, aim, reader, &standing,
                                    error))
        return false;

    /* Unless it is held, a neuron is pushed on past an edge. A section has two. */
    const bool goes_on =
        standing.direction == 0 && !settings->hold_neurons && settings->criterion != DV_CRITERION_KMNC;
    const double direction = !goes_on ? standing.direction : aim.cell == 0 ? 1.0 : -1.0;
    const DvLayer *layer = dv_layers_locate(share->model->layers, aim.neuron);
    const double weight =
        direction * settings->lambda2 *
        (settings->balance_neurons && aim.spot == 0 ? sqrt(dv_shape_positions(layer->shape)) : 1);
    if (direction != 0)
        share->terms[share->n_terms++] =
            (DvTerm){share->item, settings->before_activation ? layer->before : layer->node,
                     aim.neuron - layer->first_neuron, aim.spot - 1, (float)weight};
    share->value += weight * standing.value;
    return true;
}

static void add_focus(Share *share, const DvSettings *settings, const DvMaxploreTarget *focus, double weight)
{
    const int node = settings->before_activation ? focus->layer->before : focus->layer->node;
    for (int i = 0; weight > 0 && i < focus->count; i++)
        share->terms[share->n_terms++] =
            (DvTerm){share->item, node, focus->channel, focus->positions[i], (float)weight};
    share->value += weight * focus->pushed;
}

/* The cross-entropy's slopes, over 1 − p so that they cannot vanish. FGSM goes by their signs alone. */
static void add_loss(Share *share, int class)
{
    const double top = share->logits[dv_logits_find_best(share->logits, share->n_classes, class)];
    double others = 0;
    for (int j = 0; j < share->n_classes; j++)
        others += j == class ? 0 : exp(share->logits[j] - top);
    for (int j = 0; j < share->n_classes; j++)
        add_slope(share, j, j == class ? -1 : exp(share->logits[j] - top) / others);
    share->value += dv_logits_log_total(share->logits, share->n_classes) - share->logits[class];
}

static bool add_coverage(Share *share, const DvAscent *ascent, const DvSettings *settings,
                         DvActivationReader *reader, int model, float *scratch, GError **error)
{
    const DvNeuronTarget aim = ascent->neuron_targets[model];
    if (ascent->focus.layer && model == ascent->target)
        add_focus(share, settings, &ascent->focus, settings->lambda2);
    if (aim.neuron == DV_NO_NEURON || settings->lambda2 == 0)
        return true;
    if (!aim.pinned && !dv_rule_is_plain(dv_settings_get_coverage_rule(settings)))
        return add_cell(share, settings, reader, model, aim, error);
    if (aim.pinned || !settings->hold_neurons ||
        dv_ascent_get_neurons(ascent, settings->scale, model)[aim.neuron] < settings->threshold + HOLD_SPARE)
        add_neuron(share, settings, reader->runner->passes[model], aim.neuron, scratch);
    return true;
}

bool dv_objective_write_terms(DvAscent *ascent, const DvSettings *settings, DvActivationReader *reader,
                              int model, DvTerms *terms, float *scratch, GError **error)
{
    const bool regress = ascent->suite->task.regress;
    Share share = {
        .model = &ascent->suite->models[model],
        .logits = dv_runner_get_logits(reader->runner, reader->item, model),
        .n_classes = ascent->suite->n_classes,
        .item = reader->item,
        .terms = terms->terms + terms->count,
    };
    bool ok = true;
    if (settings->baseline == DV_BASELINE_FGSM) {
        const bool attacked = model == ascent->target || dv_ascent_pushes_all(ascent, settings);
        if (attacked && regress)
            add_value(&share, ascent,
                      &(DvSettings){.lambda1 = 1, .score = DV_SCORE_LOGIT, .stop = settings->stop}, model);
        else if (attacked)
            add_loss(&share, ascent->seed_class);
    } else if (ascent->oracle == DV_ORACLE_BOUNDARY) {
        if (ascent->focus.layer && model == ascent->target)
            add_focus(&share, settings, &ascent->focus, 1);
    } else {
        (regress ? add_value : add_score)(&share, ascent, settings, model);
        ok = add_coverage(&share, ascent, settings, reader, model, scratch, error);
    }
    ascent->objective += share.value;
    terms->count += share.n_terms;
    return ok;
}
