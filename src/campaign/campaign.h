/* A campaign: the ascents of many seeds.
 *
 * Its attempts have a fixed order and fall into rounds. All of a round see the coverage as it stood at the
 * round's start, and results are taken in order. So neither the threads, nor the batch, nor a stop on the way
 * can change them. */
#pragma once

#include "campaign/pool.h"

typedef struct {
    gint64 seeds, already_disagreed, not_found;
    gint64 found;                               /* Findings. One seed may give several */
    gint64 lost_on_saving, repeats, not_finite; /* Counted in `not_found` too */
    gint64 steps, back_steps;
    gint64 half_passes; /* Negative if some of the attempts are on record without them */
} DvTotals;

/* How many seeds have given no finding, and how many have. */
static inline gint64 dv_totals_count_others(const DvTotals *totals)
{
    return totals->not_found + totals->already_disagreed;
}

static inline gint64 dv_totals_count_fruitful(const DvTotals *totals)
{
    return totals->seeds - dv_totals_count_others(totals);
}

void dv_totals_add(DvTotals *totals, const DvAscent *ascent);
void dv_totals_add_to_json(const DvTotals *totals, cJSON *object);

/* Adds the totals that such an object holds. */
void dv_totals_add_from_json(DvTotals *totals, const cJSON *object);

typedef enum {
    DV_ENDED_NOT,
    DV_ENDED_SEEDS,
    DV_ENDED_COVERAGE_GOAL,
    DV_ENDED_MAX_FINDINGS,
    DV_ENDED_TIME_LIMIT,
    DV_ENDED_BARREN, /* It was endless, but a whole cycle found nothing new */
} DvEnding;

/* For files, and as a translated sentence. */
const char *dv_ending_get_name(DvEnding ending);
const char *dv_ending_describe(DvEnding ending);

/* Takes each ascent once it has ended, or in its place each finding that it has kept, in order and on the
 * calling thread. False stops the campaign for good. */
typedef bool (*DvAscentFunc)(const DvAscent *ascent, void *data, GError **error);

typedef struct {
    const DvSeeds *seeds;
    DvSettings settings;
    GArray *chosen; /* Indices of seeds */

    DvTotals totals; /* `seeds` is also the place of the next attempt */
    DvCoverage *coverage, *round_coverage;
    double seconds;
    gint64 barren;    /* Attempts since the last finding */
    GHashTable *seen; /* A digest of each finding, if seeds can come again */
} DvCampaign;

/* Chooses the seeds that the settings ask for. They and the suite must outlive the campaign. */
DvCampaign *dv_campaign_new(const DvSuite *suite, const DvSeeds *seeds, const DvSettings *settings,
                            GError **error);
void dv_campaign_free(DvCampaign *campaign);

/* Reads each chosen seed once, so that a bad file is refused before anything has been written. */
bool dv_campaign_check_seeds(const DvCampaign *campaign, GError **error);

/* Goes on until it ends, the pool is cancelled, or it has made `most` attempts in all. It can be run again.
 */
bool dv_campaign_run(DvCampaign *campaign, DvCampaignPool *pool, gint64 most, DvAscentFunc func, void *data,
                     GError **error);

/* The same to its end, with a pool of its own, reporting its progress as `stage`. To be cancelled is an
 * error. */
bool dv_campaign_finish(DvCampaign *campaign, const DvRunner *runner, const DvRunContext *context,
                        const char *stage, DvAscentFunc func, void *data, GError **error);

/* Sets an ascent's `seed_index` and `attempt` to those of the attempt at `place`. */
void dv_campaign_assign(const DvCampaign *campaign, gint64 place, DvAscent *ascent);

/* Counts the next attempt, which has ended, or its next part. Resuming does this for the attempts on record.
 */
void dv_campaign_settle(DvCampaign *campaign, DvAscent *ascent);

/* A guess at its work, for the choice of a device. */
DvLoad dv_campaign_get_load(const DvCampaign *campaign, int threads);

/* Loads the models where the campaign will be the faster. On a card that may raise its round size. */
DvRunner *dv_campaign_open_runner(DvCampaign *campaign, const DvRunContext *context, GError **error);

DvEnding dv_campaign_get_ending(const DvCampaign *campaign);

/* From 0 to 1, by whichever limit is nearest. Negative if there is none to go by. */
double dv_campaign_get_progress(const DvCampaign *campaign);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvCampaign, dv_campaign_free)
