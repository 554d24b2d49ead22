#include "search/strategy/episodes.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/kept.h"

/* A move's length, as a share of the budget, is this times 1.5 − (the episode's moves so far) / 20. */
#define STRIDE 0.25

/* Seeds of one round know nothing of each other's findings, so they would all go for the same goals. */
#define ROUND_SIZE 4

/* A digit may change by an L2 of 3. With more values a model gives way to a smaller change of each, so this
 * grows only with the fourth root of their number. A list gains up to 9 features. */
static double suit_distance(const DvSuite *suite)
{
    if (suite->features && suite->features->listed)
        return 3;
    const double distance = suite->features ? 1.5 * pow(suite->features->count, 0.25)
                                            : 3 * pow(dv_shape_size(suite->input) / 784.0, 0.25);
    return round(10 * distance) / 10;
}

void dv_episodes_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    const DvConstraintPiece *constraint = dv_constraint_get_chosen(chosen);
    dv_plan_set_defaults(defaults, chosen, suite);
    defaults->passes =
        (suite->features || dv_shape_size(suite->input) <= 64 * 64 ? 1000 : 100 * suite->n_models);
    defaults->max_l2 = chosen->max_linf == 0 && constraint->is_unbounded ? suit_distance(suite) : 0;
    defaults->round_size = ROUND_SIZE;
    defaults->light_rule = DV_LIGHT_SIGN; /* A sweep would go the same way in every episode */
    defaults->dirt_placement = DV_DIRT_BY_GRADIENT;
}

DvMove dv_episode_move(DvEpisode *episode, const DvStepArgs *step, double pace)
{
    const DvSettings *settings = step->settings;
    const DvSuite *suite = step->ascent->suite;
    const double by_linf = settings->max_linf * sqrt(step->size);
    const double budget = settings->max_l2 > 0     ? settings->max_l2
                          : settings->max_linf > 0 ? by_linf
                                                   : suit_distance(suite);
    DvStepArgs sized = *step;
    sized.length =
        pace * STRIDE * (by_linf > 0 ? MIN(budget, by_linf) : budget) * (1.5 - episode->step / 20.0);
    const DvMove move = dv_constraint_get(suite, settings)->move(&sized);
    step->ascent->phase = episode->number + 1;
    episode->step++;
    episode->is_stuck = move != DV_MOVE_MADE;
    return move;
}

DvAscentState dv_episode_judge(DvEpisode *episode, const DvStepArgs *step, bool is_over)
{
    DvAscent *ascent = step->ascent;
    ascent->returns = episode->step > 0 && (is_over || episode->is_stuck);
    if (ascent->returns)
        *episode = (DvEpisode){.number = episode->number + 1};

    /* To go back is worth a look only if a step can follow. */
    const int needed = (2 + ascent->returns) * ascent->suite->n_models;
    return dv_ascent_count_left(ascent, step->settings) < needed ? DV_ASCENT_OUT_OF_PASSES
           : dv_kept_are_full(ascent)                            ? DV_ASCENT_NOTHING_LEFT
                                                                 : DV_ASCENT_CLIMBING;
}

DvCoverage *dv_episodes_dup_coverage(const DvStepArgs *step)
{
    DvCoverage *coverage = dv_coverage_copy(step->coverage);
    dv_kept_cover(step->ascent, coverage);
    return coverage;
}
