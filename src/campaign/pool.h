/* Threads that take many ascents to their ends. Campaigns may share a pool, one at a time. */
#pragma once

#include "search/ascent.h"

typedef struct DvCampaignPool DvCampaignPool;

/* One round of a campaign. */
typedef struct {
    DvAscent *const *ascents; /* New, with their `seed_index` and `attempt` set */
    int count;
    const DvSeeds *seeds;
    const DvSettings *settings;
    const DvCoverage *coverage;
    gint64 deadline; /* In monotonic time */

    /* The calling thread does this before it joins in, while the others are at work. */
    void (*prelude)(void *data);
    void *data;
} DvRound;

/* The runner must outlive the pool, as must a cancellable. No round will be larger than `round_size`. */
DvCampaignPool *dv_campaign_pool_new(const DvRunner *runner, DvRunContext context, int round_size,
                                     GError **error);
void dv_campaign_pool_free(DvCampaignPool *pool);

/* Room for `count` ascents, which the pool keeps. NULL if there is not the memory. */
DvAscent **dv_campaign_pool_get_ascents(DvCampaignPool *pool, int count, GError **error);

/* Cancelling and the deadline are no errors; they leave some of the ascents unfinished. */
bool dv_campaign_pool_run(DvCampaignPool *pool, const DvRound *round, GError **error);
bool dv_campaign_pool_is_cancelled(const DvCampaignPool *pool);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCampaignPool, dv_campaign_pool_free)
