#include "search/strategy/walk-back.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/task/task.h"

/* A probe aims this far past the crossing, in logits, and a split up to NEAR_ENOUGH past it ends the walk.
 * To insist on the crossing itself would bring a finding about 1% nearer, for twice the probes. */
#define OVERSHOOT 0.08F
#define NEAR_ENOUGH 0.2F

/* The walk also stops at this share of a step, or at one grey level. */
#define FINEST_STRETCH (1.0F / 256)

/* After this many probes it halves the stretch, which is slower but sure. */
#define AIMED_PROBES 3

/* The most that are spent on models that crossed together. */
#define PARTING_PROBES 12

/* A point of the last step, from 0 where it left to 1 where it arrived, with the models' margins there. */
typedef struct {
    float along;
    float margins[DV_MAX_MODELS];
} Point;

/* The walk narrows the stretch between two points. */
typedef struct {
    Point agrees, differs;
    float probe_at;
    int probes;
    bool parting; /* No split is known yet: at `differs` all models have left the seed's class together */
} Walk;

static const DvBlockKind kind = {.slot = DV_SLOT_WALK};

static Walk *get_walk(DvAscent *ascent)
{
    return dv_blocks_get(ascent->blocks, &kind, sizeof(Walk));
}

/* Its margins are 0 where a model has left the seed's answer by as much as the settings ask. */
static Point note(const DvAscent *ascent, const DvSettings *settings, float along)
{
    const float asked = (float)settings->margin * dv_task_get_piece(ascent->suite)->margin_unit;
    Point point = {.along = along};
    for (int k = 0; k < ascent->suite->n_models; k++)
        point.margins[k] = ascent->margins[k] + asked;
    return point;
}

void dv_walk_leave_from(DvAscent *ascent, const DvAscent *earlier)
{
    get_walk(ascent)->agrees = note(earlier, dv_ascent_get_settings(ascent), 0);
}

static bool can_divide(const DvAscent *ascent, float from, float to)
{
    return dv_constraint_get(ascent->suite, dv_ascent_get_settings(ascent))->can_divide(ascent, from, to);
}

/* A probe may fail, and then the models have to see the end of the stretch again, and perhaps as it is saved.
 */
static bool can_afford_probe(const DvAscent *ascent)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    return dv_ascent_count_left(ascent, settings) >= (2 + !settings->valid_inputs) * ascent->suite->n_models;
}

/* Whether the nearest known split is as near as is worth having. */
static bool is_done(const Walk *walk, const DvAscent *ascent)
{
    /* The first model to cross makes the split, or the last if all must. */
    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    int past = 0;
    for (int k = 0; k < ascent->suite->n_models; k++)
        past += walk->differs.margins[k] < -NEAR_ENOUGH;
    const bool far = all ? past == ascent->suite->n_models : past > 0;

    return !far || !can_afford_probe(ascent) || walk->differs.along - walk->agrees.along <= FINEST_STRETCH ||
           !can_divide(ascent, walk->agrees.along, walk->differs.along);
}

/* Whether the step has taken every model out of the seed's class, from where all were in it. */
static bool crossed_together(const Walk *walk, const DvAscent *ascent)
{
    bool together = ascent->oracle == DV_ORACLE_DISAGREEMENT && ascent->suite->n_models > 1 &&
                    dv_task_get_piece(ascent->suite)->can_cross_together;
    for (int k = 0; k < ascent->suite->n_models; k++)
        together &= walk->agrees.margins[k] > 0 && ascent->margins[k] < 0;
    return together && can_afford_probe(ascent) && (!ascent->suite->features || can_divide(ascent, 0, 1));
}

/* It is 0 where the first model to cross is as far past as the last is short. */
static float find_middle_margin(const float *margins, int count)
{
    float low = margins[0];
    float high = margins[0];
    for (int k = 1; k < count; k++) {
        low = MIN(low, margins[k]);
        high = MAX(high, margins[k]);
    }
    return (low + high) / 2;
}

/* ---- Judging ---- */

static DvAscentState accept_finding(const DvSettings *settings)
{
    return settings->valid_inputs ? DV_ASCENT_FOUND : DV_ASCENT_SAVING;
}

static DvAscentState climb_on(Walk *walk, const DvAscent *ascent, const DvSettings *settings)
{
    walk->parting = false;
    walk->agrees = note(ascent, settings, 0);
    return ascent->step >= settings->max_steps ? DV_ASCENT_OUT_OF_STEPS : DV_ASCENT_CLIMBING;
}

static DvAscentState judge_step(Walk *walk, const DvAscent *ascent, const DvSettings *settings, bool split)
{
    walk->probes = 0;
    walk->parting = !split && settings->walk_back && settings->margin == 0 && crossed_together(walk, ascent);
    if (!split && !walk->parting)
        return climb_on(walk, ascent, settings);
    walk->differs = note(ascent, settings, 1);
    return walk->parting || (settings->walk_back && !is_done(walk, ascent)) ? DV_ASCENT_WALKING_BACK
                                                                            : accept_finding(settings);
}

/* The walk ends only on a pass that saw the split, so the answers and neurons are always the finding's own.
 */
static DvAscentState judge_probe(Walk *walk, const DvAscent *ascent, const DvSettings *settings, bool split)
{
    if (!split && walk->parting) {
        const bool is_short = find_middle_margin(ascent->margins, ascent->suite->n_models) > 0;
        *(is_short ? &walk->agrees : &walk->differs) = note(ascent, settings, walk->probe_at);
        return walk->probe_at < 1 ? DV_ASCENT_WALKING_BACK : climb_on(walk, ascent, settings);
    }
    walk->parting = false;
    /* A split that the card saw may be none on the CPU, if the models have moved there since. */
    if (!split && walk->probe_at >= walk->differs.along)
        return DV_ASCENT_LOST_ON_SAVING;
    *(split ? &walk->differs : &walk->agrees) = note(ascent, settings, walk->probe_at);
    return split && is_done(walk, ascent) ? accept_finding(settings) : DV_ASCENT_WALKING_BACK;
}

DvAscentState dv_walk_judge(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    Walk *walk = get_walk(ascent);
    if (ascent->state == DV_ASCENT_NEW) {
        walk->agrees = note(ascent, settings, 0);
        const bool is_there = dv_ascent_insists(ascent, settings) &&
                              dv_ascent_get_rival(ascent, settings) == ascent->seed_class;
        return ascent->is_finding ? DV_ASCENT_ALREADY_DISAGREED
               : is_there         ? DV_ASCENT_NOTHING_LEFT
                                  : DV_ASCENT_CLIMBING;
    }
    const bool split = dv_task_get_piece(ascent->suite)->is_clear_finding(ascent, settings);
    ascent->fell_short |= ascent->is_finding && !split && settings->margin > 0;
    if (ascent->state == DV_ASCENT_SAVING)
        return split && !dv_ascent_is_blank(ascent) ? DV_ASCENT_FOUND : DV_ASCENT_LOST_ON_SAVING;
    return (ascent->state == DV_ASCENT_CLIMBING ? judge_step : judge_probe)(walk, ascent, settings, split);
}

/* ---- Probing ---- */

static float choose_parting_probe(const Walk *walk, const DvAscent *ascent)
{
    const int n_models = ascent->suite->n_models;
    const float stretch = walk->differs.along - walk->agrees.along;
    const float from = find_middle_margin(walk->agrees.margins, n_models);
    const float to = find_middle_margin(walk->differs.margins, n_models);
    const float share = from / (from - to);
    if (walk->probes >= PARTING_PROBES || stretch < FINEST_STRETCH / 16 || !isfinite(share) ||
        !can_afford_probe(ascent))
        return 1;
    return walk->agrees.along + CLAMP(share, 0.1F, 0.9F) * stretch;
}

static float choose_probe(const Walk *walk, const DvAscent *ascent)
{
    if (walk->parting)
        return choose_parting_probe(walk, ascent);
    if (is_done(walk, ascent))
        return walk->differs.along;

    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    float share = 1;
    for (int k = 0; walk->probes < AIMED_PROBES && k < ascent->suite->n_models; k++) {
        const float from = walk->agrees.margins[k];
        const float to = walk->differs.margins[k];
        const float crossing = (from + OVERSHOOT) / (from - to);
        if (from > -OVERSHOOT && to < -OVERSHOOT)
            share = all && share < 1 ? MAX(share, crossing) : MIN(share, crossing);
    }
    return walk->agrees.along +
           (share < 1 ? CLAMP(share, 0.01F, 0.99F) : 0.5F) * (walk->differs.along - walk->agrees.along);
}

float dv_walk_choose_point(DvAscent *ascent)
{
    Walk *walk = get_walk(ascent);
    if (ascent->state == DV_ASCENT_SAVING)
        return walk->differs.along;
    walk->probe_at = choose_probe(walk, ascent);
    walk->probes++;
    ascent->back_steps++;
    return walk->probe_at;
}
