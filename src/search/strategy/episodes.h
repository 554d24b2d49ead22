/* What `cover` and `variety` share. They run many short *episodes* from one seed, within a budget of
 * distance, and keep every finding that shows something new. The ascent's `phase` counts the episodes,
 * from 1. */
#pragma once

#include "search/strategy/plan.h"

/* Each one's block begins with this. */
typedef struct {
    int number; /* From 0 */
    int step;   /* The moves of this episode so far */
    bool is_stuck;
} DvEpisode;

/* The constraint's own move. Where values move each by itself, its length is a share of the budget, and falls
 * as the episode goes on. */
DvMove dv_episode_move(DvEpisode *episode, const DvStepArgs *step, double pace);

/* The state after a look at the input. If the episode `is_over`, the next step goes back to the seed. */
DvAscentState dv_episode_judge(DvEpisode *episode, const DvStepArgs *step, bool is_over);

static inline bool dv_episode_is_at_seed(const DvEpisode *episode, const DvAscent *ascent)
{
    return episode->step == 0 && !ascent->returns && !dv_ascent_has_ended(ascent);
}

/* The coverage of the earlier seeds, with that of the findings that this one has kept. Unref it. */
DvCoverage *dv_episodes_dup_coverage(const DvStepArgs *step);

void dv_episodes_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite);

#define DV_EPISODES_IGNORE DV_PLAN_IGNORES, "max-steps", "step if constraint=free|occlusion|rules"
