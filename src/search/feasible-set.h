/* How far each value may go from its seed: the mask, the bounds and the budgets. `free` and `camera` share
 * it. */
#pragma once

#include "settings/settings.h"

typedef struct {
    int channels;
    guint8 *open; /* For each position, or NULL if all are */
    float low[3], high[3];
    float limit; /* In whole grey levels */
    double max_l2;

} DvFeasibleSet;

typedef struct {
    float down, up;
} DvInterval;

DvFeasibleSet dv_feasible_set_make(const DvSettings *settings, DvShape shape);
void dv_feasible_set_clear(DvFeasibleSet *fence);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvFeasibleSet, dv_feasible_set_clear)

/* From "LOW:HIGH", or one such for each of three channels with commas between. */
bool dv_bounds_parse(const char *text, float low[3], float high[3]);

/* A seed's value that lies beyond a bound may stay there. */
static inline DvInterval dv_feasible_set_get_channel_room(const DvFeasibleSet *fence, int channel, float seed)
{
    const float below = fence->low[channel] - seed;
    const float above = fence->high[channel] - seed;
    return (DvInterval){MAX(MIN(below, 0), -fence->limit), MIN(MAX(above, 0), fence->limit)};
}

static inline DvInterval dv_feasible_set_get_room(const DvFeasibleSet *fence, int i, float seed)
{
    if (fence->open && !fence->open[fence->channels == 1 ? i : i / 3])
        return (DvInterval){0, 0};
    return dv_feasible_set_get_channel_room(fence, fence->channels == 1 ? 0 : i % 3, seed);
}

/* Scales a change down into the L2 budget. */
void dv_feasible_set_shrink(const DvFeasibleSet *fence, float *change, int size);
bool dv_feasible_set_check(const DvFeasibleSet *fence, DvShape shape, const float *seed, const float *input,
                           GError **error);
