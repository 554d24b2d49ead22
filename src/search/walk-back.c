#include "search/walk-back.h"

#include <math.h>

/* A probe aims this far past the crossing, in logits, and a split up to NEAR_ENOUGH past it ends the walk.
 * To insist on the crossing itself would bring a finding about 1% nearer, for twice the probes. */
#define OVERSHOOT 0.08F
#define NEAR_ENOUGH 0.2F

/* The walk also stops at this share of a step, or at one grey level. */
#define FINEST_STRETCH (1.0F / 256)

/* After this many probes it halves the stretch, which is slower but sure. */
#define AIMED_PROBES 3

void dv_walk_note_agreement(DvAscent *ascent, float along)
{
    ascent->agrees_at = along;
    memcpy(ascent->agreeing_leads, ascent->seed_leads, sizeof ascent->seed_leads);
}

void dv_walk_note_split(DvAscent *ascent, float along)
{
    ascent->differs_at = along;
    memcpy(ascent->differing_leads, ascent->seed_leads, sizeof ascent->seed_leads);
}

bool dv_walk_is_done(const DvAscent *ascent)
{
    /* The first model to cross makes the split, or the last if all must. */
    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    int past = 0;
    for (int k = 0; k < ascent->suite->n_models; k++)
        past += ascent->differing_leads[k] < -NEAR_ENOUGH;
    const bool far = all ? past == ascent->suite->n_models : past > 0;

    const float stretch = ascent->differs_at - ascent->agrees_at;
    bool coarse = false;
    for (int i = 0; far && i < dv_shape_size(ascent->suite->input); i++)
        coarse |= stretch * fabsf(ascent->change[i] - ascent->previous[i]) > 1;
    return !coarse || stretch <= FINEST_STRETCH;
}

float dv_walk_choose_probe(const DvAscent *ascent)
{
    if (dv_walk_is_done(ascent))
        return ascent->differs_at;

    const bool all = dv_ascent_pushes_all(ascent, dv_ascent_get_settings(ascent));
    float share = 1;
    for (int k = 0; ascent->back_steps < AIMED_PROBES && k < ascent->suite->n_models; k++) {
        const float from = ascent->agreeing_leads[k];
        const float to = ascent->differing_leads[k];
        const float crossing = (from + OVERSHOOT) / (from - to);
        if (from > -OVERSHOOT && to < -OVERSHOOT)
            share = all && share < 1 ? MAX(share, crossing) : MIN(share, crossing);
    }
    return ascent->agrees_at +
           (share < 1 ? CLAMP(share, 0.01F, 0.99F) : 0.5F) * (ascent->differs_at - ascent->agrees_at);
}
