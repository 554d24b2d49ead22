/* The feasible set: the inputs that the mask, the bounds and the budgets allow. Every constraint keeps to it,
 * and narrows it by a rule of its own. */
#pragma once

#include "settings/settings.h"

/* For an image. */
typedef struct {
    bool is_narrow; /* There is a mask, or bounds, or an L∞ budget */
    int channels;
    guint8 *open; /* For each position, or NULL if all are */
    float low[3], high[3];
    float limit; /* In whole grey levels */
    double max_l2;
} DvFeasibleSet;

/* How far one value may go from its seed. */
typedef struct {
    float down, up;
} DvInterval;

DvFeasibleSet dv_feasible_set_make(const DvSettings *settings, DvShape shape);
void dv_feasible_set_clear(DvFeasibleSet *set);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvFeasibleSet, dv_feasible_set_clear)

/* A seed's value that lies beyond a bound may stay there. */
static inline DvInterval dv_feasible_set_get_in_channel(const DvFeasibleSet *set, int channel, float seed)
{
    const float below = set->low[channel] - seed;
    const float above = set->high[channel] - seed;
    return (DvInterval){MAX(MIN(below, 0), -set->limit), MIN(MAX(above, 0), set->limit)};
}

static inline DvInterval dv_feasible_set_get(const DvFeasibleSet *set, int i, float seed)
{
    if (set->open && !set->open[set->channels == 1 ? i : i / 3])
        return (DvInterval){0, 0};
    return dv_feasible_set_get_in_channel(set, set->channels == 1 ? 0 : i % 3, seed);
}

/* The nearest change of value `i` that the set allows. */
static inline float dv_feasible_set_clamp(const DvFeasibleSet *set, int i, float seed, float change)
{
    const DvInterval allowed = dv_feasible_set_get(set, i, seed);
    return CLAMP(change, allowed.down, allowed.up);
}

/* Scales a change down into the L2 budget. */
void dv_feasible_set_shrink(const DvFeasibleSet *set, float *change, int size);

/* Refuses an input of any kind that lies outside the set. */
bool dv_feasible_set_check(const DvSettings *settings, DvInput seed, DvInput input, GError **error);
