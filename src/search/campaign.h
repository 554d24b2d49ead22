/* A campaign: the ascents of many seeds, on all threads.
 *
 * It advances in rounds. Every seed of a round sees the coverage as it stood at the round's start, and
 * results are taken in seed order, so neither the threads nor the batch can change them. */
#pragma once

#include "search/ascent.h"

typedef struct {
    int seeds, already_disagreed, found, not_found;
    int lost_on_saving; /* Counted in `not_found` too */
    gint64 steps, back_steps;
} DvTotals;

void dv_totals_add(DvTotals *totals, const DvAscent *ascent);
void dv_totals_add_to_json(const DvTotals *totals, cJSON *object);

/* Takes each ascent once it has ended, in seed order and on the calling thread. False stops the campaign. */
typedef bool (*DvAscentFunc)(const DvAscent *ascent, void *data, GError **error);

typedef struct DvCampaign DvCampaign;

/* Chooses the first `first` seeds that the settings allow (all, if 0), and checks that each can be read. The
 * runner and the seeds must outlive the campaign. */
DvCampaign *dv_campaign_new(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                            int first, int threads, int batch, GError **error);
void dv_campaign_free(DvCampaign *campaign);

/* Goes through the seeds once, or until the coverage goal is reached. */
bool dv_campaign_run(DvCampaign *campaign, DvAscentFunc func, void *data, GError **error);

int dv_campaign_count_seeds(const DvCampaign *campaign);
const DvCoverage *dv_campaign_get_coverage(const DvCampaign *campaign);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCampaign, dv_campaign_free)
