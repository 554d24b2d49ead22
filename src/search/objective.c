#include "search/objective.h"

#include <math.h>

/* With this, λ2 = 1 makes a balanced neuron pull about as hard as a margin does. */
#define NEURON_GAIN 1.0

int dv_objective_count_terms(const DvSuite *suite)
{
    return 2 * suite->n_classes + 1;
}

/* Where neurons are released, one that the present input covers counts as covered too. */
static bool is_covered(const DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int neuron)
{
    const DvCoverageRule rule = dv_settings_get_rule(settings);
    return dv_coverage_covers(coverage, rule, neuron) ||
           (settings->neuron_release && dv_neuron_exceeds(ascent->suite, ascent->neurons, rule, neuron));
}

/* Lists a model's uncovered neurons, or all of them once none is left. */
static int list_candidates(const DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, const DvModel *model, int *candidates)
{
    int count = 0;
    for (int n = 0; n < model->layers->n_neurons; n++)
        if (!is_covered(ascent, settings, coverage, model->first_neuron + n))
            candidates[count++] = n;
    if (count > 0)
        return count;
    for (int n = 0; n < model->layers->n_neurons; n++)
        candidates[n] = n;
    return model->layers->n_neurons;
}

/* An ascent is short, and many neurons are out of any input's reach. Of several, the most active is the best bet. */
static int draw_neuron(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int index, int *candidates)
{
    const DvModel *model = &ascent->suite->models[index];
    const float *values = dv_neurons_at(ascent->suite, ascent->neurons, settings->scale) + model->first_neuron;
    const int count = list_candidates(ascent, settings, coverage, model, candidates);
    int best = DV_NO_NEURON;
    for (int draw = 0; draw < settings->neuron_draws; draw++) {
        const int neuron = candidates[dv_random_below(&ascent->neuron_random, count)];
        if (best == DV_NO_NEURON || values[neuron] > values[best])
            best = neuron;
    }
    return best;
}

static bool is_spent(const DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int model)
{
    const DvAim *aim = &ascent->aims[model];
    if (aim->neuron == DV_NO_NEURON || (settings->neuron_steps > 0 && aim->age >= settings->neuron_steps))
        return true;

    return settings->neuron_release && is_covered(ascent, settings, coverage, ascent->suite->models[model].first_neuron + aim->neuron);
}

void dv_objective_aim(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int *scratch)
{
    for (int k = 0; k < ascent->suite->n_models; k++) {
        DvAim *aim = &ascent->aims[k];
        if (!aim->pinned && (settings->lambda2 == 0 || ascent->suite->models[k].layers->n_neurons == 0))
            *aim = (DvAim){.neuron = DV_NO_NEURON};
        else if (!aim->pinned && is_spent(ascent, settings, coverage, k))
            *aim = (DvAim){.neuron = draw_neuron(ascent, settings, coverage, k, scratch)};

        if (aim->neuron != DV_NO_NEURON && aim->age++ == 0) {
            const DvAimEntry entry = {ascent->step + 1, k, aim->neuron};
            g_array_append_val(ascent->aim_log, entry);
        }
    }
}

static bool has_chosen_rival(const DvAscent *ascent, const DvSettings *settings, int model)
{
    return model == ascent->target && settings->to_class != DV_UNSET && settings->to_class != ascent->seed_class;
}

static int find_rival(const DvAscent *ascent, const DvSettings *settings, const float *logits, int model)
{
    return has_chosen_rival(ascent, settings, model)
               ? settings->to_class
               : dv_logits_find_best(logits, ascent->suite->n_classes, ascent->seed_class);
}

float dv_objective_get_margin(const DvAscent *ascent, const DvSettings *settings, const float *logits, int model)
{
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
    const bool is_target = model == ascent->target;
    const double weight = is_target ? -settings->lambda1 : 1;
    const bool by_margin = settings->score == DV_SCORE_MARGIN;
    if (by_margin && !is_target && dv_objective_get_margin(ascent, settings, share->logits, model) >= settings->margin_cap) {
        share->value += settings->margin_cap;
        return;
    }

    void (*const add)(Share *, int, double) = settings->score == DV_SCORE_PROBABILITY ? add_probability : add_logit;
    add(share, ascent->seed_class, weight);
    if (by_margin || has_chosen_rival(ascent, settings, model))
        add(share, find_rival(ascent, settings, share->logits, model), -weight);
}

static void add_neuron(Share *share, const DvSettings *settings, const DvPass *pass, int neuron, float *scratch)
{
    const DvLayer *layer = dv_layers_locate(share->model->layers, neuron);
    const int node = settings->before_activation ? layer->before : layer->node;
    const int channel = neuron - layer->first_neuron;

    /* The gradient of a mean over n positions is about √n times shorter than that of a single value. */
    const double balance = settings->balance_neurons ? NEURON_GAIN * sqrt(dv_shape_positions(layer->shape)) : 1;
    const double weight = settings->lambda2 * balance;
    share->terms[share->n_terms++] = (DvTerm){share->item, node, channel, DV_WHOLE_MAP, (float)weight};

    const DvRange range = dv_pass_reduce(pass, share->item, node, scratch);
    share->value += weight * ((double)range.low + scratch[channel]);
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
    add_score(&share, ascent, settings, model);
    if (ascent->aims[model].neuron != DV_NO_NEURON && settings->lambda2 != 0)
        add_neuron(&share, settings, runner->passes[model], ascent->aims[model].neuron, scratch);
    ascent->objective += share.value;
    return share.n_terms;
}
