#include "search/walk-back.h"
#include "search/constraint.h"

#include <math.h>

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

void dv_walk_note_agreement(DvAscent *ascent, float along)
{
    ascent->agrees_at = along;
    memcpy(ascent->agreeing_margins, ascent->margins, sizeof ascent->margins);
}

void dv_walk_note_split(DvAscent *ascent, float along)
{
    ascent->differs_at = along;
    memcpy(ascent->differing_margins, ascent->margins, sizeof ascent->margins);
}

bool dv_walk_crossed_together(const DvAscent *ascent)
{
    bool together = ascent->oracle == DV_ORACLE_DISAGREEMENT && ascent->suite->n_models > 1 &&
                    !ascent->suite->task.regress &&
                    (!ascent->suite->features || dv_constraint_can_divide(ascent, 0, 1));
    for (int k = 0; k < ascent->suite->n_models; k++)
        together &= ascent->agreeing_margins[k] > 0 && ascent->margins[k] < 0;
    return together;
}

/* It is 0 where the first model to cross is as far past as the last is short. */
static float find_middle_lead(const float *leads, int count)
{
    float low = leads[0];
    float high = leads[0];
    for (int k = 1; k < count; k++) {
        low = MIN(low, leads[k]);
        high = MAX(high, leads[k]);
    }
    return (low + high) / 2;
}

void dv_walk_narrow(DvAscent *ascent)
{
    if (find_middle_lead(ascent->margins, ascent->suite->n_models) > 0)
        dv_walk_note_agreement(ascent, ascent->probe_at);
    else
        dv_walk_note_split(ascent, ascent->probe_at);
}

static float choose_parting_probe(const DvAscent *ascent)
{
    const float stretch = ascent->differs_at - ascent->agrees_at;
    const float from = find_middle_lead(ascent->agreeing_margins, ascent->suite->n_models);
    const float to = find_middle_lead(ascent->differing_margins, ascent->suite->n_models);
    const float share = from / (from - to);
    if (ascent->probes >= PARTING_PROBES || stretch < FINEST_STRETCH / 16 || !isfinite(share))
        return 1;
    return ascent->agrees_at + CLAMP(share, 0.1F, 0.9F) * stretch;
}

bool dv_walk_is_done(const DvAscent *ascent)
{
    /* The first model to cross makes the split, or the last if all must. */
    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    int past = 0;
    for (int k = 0; k < ascent->suite->n_models; k++)
        past += ascent->differing_margins[k] < -NEAR_ENOUGH;
    const bool far = all ? past == ascent->suite->n_models : past > 0;

    return !far || ascent->differs_at - ascent->agrees_at <= FINEST_STRETCH ||
           !dv_constraint_can_divide(ascent, ascent->agrees_at, ascent->differs_at);
}

float dv_walk_choose_probe(const DvAscent *ascent)
{
    if (ascent->parting)
        return choose_parting_probe(ascent);
    if (dv_walk_is_done(ascent))
        return ascent->differs_at;

    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    float share = 1;
    for (int k = 0; ascent->probes < AIMED_PROBES && k < ascent->suite->n_models; k++) {
        const float from = ascent->agreeing_margins[k];
        const float to = ascent->differing_margins[k];
        const float crossing = (from + OVERSHOOT) / (from - to);
        if (from > -OVERSHOOT && to < -OVERSHOOT)
            share = all && share < 1 ? MAX(share, crossing) : MIN(share, crossing);
    }
    return ascent->agrees_at +
           (share < 1 ? CLAMP(share, 0.01F, 0.99F) : 0.5F) * (ascent->differs_at - ascent->agrees_at);
}
