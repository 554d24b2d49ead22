#include "search/judge.h"

#include <math.h>

#include "search/walk-back.h"

static bool is_split(const DvAscent *ascent, const DvSettings *settings)
{
    const int n_models = ascent->suite->n_models;
    if (ascent->oracle == DV_ORACLE_BOUNDARY)
        return dv_maxplore_target_is_boundary_case(&ascent->focus);
    if (ascent->suite->task.regress)
        return dv_gap_is_split(&ascent->gap, ascent->answers, settings->stop, ascent->target,
                               DV_SEARCH_MARGIN) &&
               dv_answers_are_clear(ascent->answers, n_models, 0);
    int left = 0;
    for (int k = 0; k < n_models; k++)
        left += ascent->answers[k].class != ascent->seed_class;
    bool differ = dv_ascent_pushes_all(ascent, settings) ? left == n_models : dv_ascent_is_finding(ascent);
    if (settings->stop == DV_STOP_TARGET)
        differ = ascent->oracle == DV_ORACLE_DISAGREEMENT
                     ? dv_answers_isolate(ascent->answers, n_models, ascent->target)
                     : ascent->answers[ascent->target].class != ascent->seed_class;
    return differ && dv_answers_are_clear(ascent->answers, n_models, DV_SEARCH_MARGIN);
}

static bool is_blank(const DvAscent *ascent)
{
    if (ascent->suite->features)
        return false;
    for (int i = 1; i < dv_shape_size(ascent->suite->input); i++)
        if (ascent->input[i] != ascent->input[0])
            return false;
    return true;
}

static DvAscentState after_split(const DvSettings *settings)
{
    return settings->valid_inputs ? DV_ASCENT_FOUND : DV_ASCENT_SAVING;
}

static DvAscentState judge_seed(DvAscent *ascent)
{
    dv_walk_note_agreement(ascent, 0);
    return dv_ascent_is_finding(ascent) ? DV_ASCENT_ALREADY_DISAGREED : DV_ASCENT_CLIMBING;
}

static DvAscentState climb_on(DvAscent *ascent, const DvSettings *settings)
{
    ascent->parting = false;
    dv_walk_note_agreement(ascent, 0);
    return ascent->step >= settings->max_steps ? DV_ASCENT_OUT_OF_STEPS : DV_ASCENT_CLIMBING;
}

/* MaXplore takes all its steps, and only then looks at where they have led. */
static DvAscentState judge_boundary(const DvAscent *ascent, const DvSettings *settings)
{
    if (ascent->step < settings->max_steps && ascent->stuck_targets == 0)
        return DV_ASCENT_CLIMBING;
    if (dv_maxplore_target_is_boundary_case(&ascent->focus))
        return after_split(settings);
    return ascent->stuck_targets > 0 ? DV_ASCENT_BLOCKED : DV_ASCENT_OUT_OF_STEPS;
}

static DvAscentState judge_step(DvAscent *ascent, const DvSettings *settings)
{
    if (ascent->oracle == DV_ORACLE_BOUNDARY)
        return judge_boundary(ascent, settings);
    const bool split = is_split(ascent, settings);
    ascent->probes = 0;
    ascent->parting = !split && settings->walk_back && dv_walk_crossed_together(ascent);
    if (!split && !ascent->parting)
        return climb_on(ascent, settings);
    dv_walk_note_split(ascent, 1);
    return ascent->parting || (settings->walk_back && !dv_walk_is_done(ascent)) ? DV_ASCENT_WALKING_BACK
                                                                                : after_split(settings);
}

/* The walk ends only on a look that saw the split, so the answers and neurons are always the finding's own.
 */
static DvAscentState judge_probe(DvAscent *ascent, const DvSettings *settings)
{
    const bool split = is_split(ascent, settings);
    if (!split && ascent->parting) {
        dv_walk_narrow(ascent);
        return ascent->probe_at < 1 ? DV_ASCENT_WALKING_BACK : climb_on(ascent, settings);
    }
    ascent->parting = false;
    /* A split that the card saw may be none on the CPU, if the models have moved there since. */
    if (!split && ascent->probe_at >= ascent->differs_at)
        return DV_ASCENT_LOST_ON_SAVING;
    if (!split) {
        dv_walk_note_agreement(ascent, ascent->probe_at);
        return DV_ASCENT_WALKING_BACK;
    }
    dv_walk_note_split(ascent, ascent->probe_at);
    return dv_walk_is_done(ascent) ? after_split(settings) : DV_ASCENT_WALKING_BACK;
}

static DvAscentState judge(DvAscent *ascent, const DvSettings *settings)
{
    /* Once the models have split, the step is finished under the settings that it was taken with. */
    const DvSettings *of_step = dv_ascent_get_settings(ascent);
    if (!dv_ascent_has_ended(ascent) && !dv_answers_are_clear(ascent->answers, ascent->suite->n_models, 0))
        return DV_ASCENT_NOT_FINITE;
    switch (ascent->state) {
    case DV_ASCENT_NEW:
        return judge_seed(ascent);
    case DV_ASCENT_CLIMBING:
        return judge_step(ascent, settings);
    case DV_ASCENT_WALKING_BACK:
        return judge_probe(ascent, of_step);
    case DV_ASCENT_SAVING:
        return is_split(ascent, of_step) && !is_blank(ascent) ? DV_ASCENT_FOUND : DV_ASCENT_LOST_ON_SAVING;
    default:
        return ascent->state;
    }
}

static DvOracle choose_oracle(const DvSettings *settings, bool labelled)
{
    const DvOracle oracle = dv_settings_get_oracle(settings);
    return oracle == DV_ORACLE_LABEL && !labelled ? DV_ORACLE_SEED : oracle;
}

static void read_values(DvAscent *ascent, const DvSettings *settings)
{
    if (ascent->state == DV_ASCENT_NEW) {
        ascent->oracle = choose_oracle(settings, !isnan(ascent->truth));
        ascent->gap = dv_gap_begin(ascent->suite->n_models, MIN(ascent->oracle, DV_ORACLE_SEED),
                                   ascent->answers, ascent->truth);
        ascent->lean = 2 * dv_random_below(&ascent->random, 2) - 1;
    }
    if (ascent->state <= DV_ASCENT_CLIMBING)
        dv_gap_take_settings(&ascent->gap, settings);
    for (int k = 0; k < ascent->suite->n_models; k++)
        ascent->margins[k] = dv_gap_get_margin(&ascent->gap, ascent->answers, k, DV_SEARCH_MARGIN);
}

static void read_answers(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item)
{
    const DvSuite *suite = runner->suite;
    dv_runner_get_answers(runner, item, ascent->answers);
    if (suite->task.regress) {
        read_values(ascent, settings);
        return;
    }
    if (ascent->state == DV_ASCENT_NEW) {
        const int dissenter = dv_answers_find_dissenter(ascent->answers, suite->n_models, DV_UNSET, DV_UNSET);
        ascent->oracle = choose_oracle(settings, ascent->label != DV_NO_LABEL);
        const int speaker =
            ascent->oracle == DV_ORACLE_BOUNDARY ? ascent->focus.model : (dissenter + 1) % suite->n_models;
        ascent->seed_class =
            ascent->oracle == DV_ORACLE_LABEL ? ascent->label : ascent->answers[speaker].class;
    }
    for (int k = 0; k < suite->n_models; k++) {
        const DvAnswer *answer = &ascent->answers[k];
        const float *logits = dv_runner_get_logits(runner, item, k);
        const float behind = logits[ascent->seed_class] - logits[answer->class];
        ascent->seed_confidence[k] = isnan(answer->margin) ? 0 : answer->confidence * expf(behind);
        ascent->margins[k] = answer->class == ascent->seed_class ? answer->margin : behind;
    }
}

void dv_judge(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item)
{
    read_answers(ascent, settings, runner, item);
    ascent->state = judge(ascent, settings);
}
