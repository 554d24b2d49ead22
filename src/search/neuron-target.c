#include "search/neuron-target.h"

#include "search/coverage-target.h"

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
    const float *values = dv_ascent_get_neurons(ascent, settings->scale, model);
    const int count = list_candidates(coverage, dv_settings_get_coverage_rule(settings),
                                      &ascent->suite->models[model], candidates);
    int best = DV_NO_NEURON;
    for (int draw = 0; draw < settings->neuron_draws; draw++) {
        const int neuron = candidates[dv_random_below(&ascent->neuron_random, count)];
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
static bool is_spent(const DvNeuronTarget *aim, const DvSettings *settings, bool covered, bool hit)
{
    if (settings->hold_neurons && (covered || hit))
        return covered;
    return settings->neuron_steps > 0 && aim->age >= settings->neuron_steps;
}

static bool renew(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage, int model,
                  DvActivationReader *reader, int *scratch, GError **error)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    DvNeuronTarget *aim = &ascent->neuron_targets[model];
    const bool has_one = aim->neuron != DV_NO_NEURON && !has_new_cells(ascent, settings);
    if (dv_rule_is_plain(rule)) {
        const int neuron = ascent->suite->models[model].first_neuron + aim->neuron;
        if (!has_one || is_spent(aim, settings, dv_coverage_covers(coverage, rule, neuron),
                                 dv_neuron_exceeds(ascent->suite, ascent->neurons, rule, neuron)))
            *aim = (DvNeuronTarget){.neuron = draw_neuron(ascent, settings, coverage, model, scratch)};
        return true;
    }

    const DvTally *tally = dv_tally_under(coverage->tally, rule);
    DvStanding standing = {0};
    if (has_one && !dv_coverage_target_measure(rule, model, *aim, reader, &standing, error))
        return false;
    return (has_one && !is_spent(aim, settings, tally && dv_coverage_target_is_covered(tally, model, *aim),
                                 standing.hit)) ||
           dv_coverage_target_draw(rule, model, tally, settings->neuron_draws, &ascent->neuron_random, reader,
                                   aim, error);
}

bool dv_neuron_targets_choose(DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage,
                              DvActivationReader *reader, int *scratch, GError **error)
{
    const bool draws = settings->lambda2 > 0 && settings->baseline == DV_BASELINE_NONE &&
                       settings->objective == DV_OBJECTIVE_DEEPXPLORE;
    for (int k = 0; k < ascent->suite->n_models; k++) {
        DvNeuronTarget *aim = &ascent->neuron_targets[k];
        if (!aim->pinned && (!draws || ascent->suite->models[k].layers->n_neurons == 0))
            *aim = (DvNeuronTarget){.neuron = DV_NO_NEURON};
        else if (!aim->pinned && coverage && !renew(ascent, settings, coverage, k, reader, scratch, error))
            return false;

        if (aim->neuron != DV_NO_NEURON && aim->age++ == 0) {
            const DvNeuronTargetEntry entry = {ascent->step + 1, k, *aim};
            g_array_append_val(ascent->neuron_log, entry);
        }
    }
    return true;
}
