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
    bool far = false;
    for (int k = 0; k < ascent->suite->n_models; k++)
        far |= ascent->differing_leads[k] < -NEAR_ENOUGH;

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

    float share = 1;
    for (int k = 0; ascent->back_steps < AIMED_PROBES && k < ascent->suite->n_models; k++) {
        const float from = ascent->agreeing_leads[k];
        const float to = ascent->differing_leads[k];
        if (from > -OVERSHOOT && to < -OVERSHOOT)
            share = MIN(share, (from + OVERSHOOT) / (from - to));
    }
    return ascent->agrees_at +
           (share < 1 ? CLAMP(share, 0.01F, 0.99F) : 0.5F) * (ascent->differs_at - ascent->agrees_at);
}
