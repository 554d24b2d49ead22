#include "search/campaign.h"

#include "base/pool.h"
#include "search/stepper.h"

typedef struct {
    DvStepper *stepper;
    DvAscent **batch; /* Borrowed from the round */
    GError *error;
} Hand;

struct DvCampaign {
    const DvSeeds *seeds;
    DvSettings settings;
    DvCoverage *coverage;
    GArray *chosen; /* Indices of seeds */
    DvPool *pool;
    Hand *hands; /* One per thread */
    int n_hands, batch;

    DvAscent **round;
    int round_capacity, round_start, round_length;
    int next; /* The round's next seed that no thread has taken */
};

void dv_totals_add(DvTotals *totals, const DvAscent *ascent)
{
    const DvAscentState state = ascent->state;
    totals->seeds++;
    totals->found += state == DV_ASCENT_FOUND;
    totals->already_disagreed += state == DV_ASCENT_ALREADY_DISAGREED;
    totals->not_found += state != DV_ASCENT_FOUND && state != DV_ASCENT_ALREADY_DISAGREED;
    totals->lost_on_saving += state == DV_ASCENT_LOST_ON_SAVING;
    totals->steps += ascent->step;
    totals->back_steps += ascent->back_steps;
}

void dv_totals_add_to_json(const DvTotals *totals, cJSON *object)
{
    cJSON_AddNumberToObject(object, "seeds", totals->seeds);
    cJSON_AddNumberToObject(object, "already_disagreed", totals->already_disagreed);
    cJSON_AddNumberToObject(object, "found", totals->found);
    cJSON_AddNumberToObject(object, "not_found", totals->not_found);
    cJSON_AddNumberToObject(object, "lost_on_saving", totals->lost_on_saving);
    cJSON_AddNumberToObject(object, "steps", (double)totals->steps);
    cJSON_AddNumberToObject(object, "back_steps", (double)totals->back_steps);
}

/* Each seed is read once here, so that a bad file is refused before anything has been written. */
static bool choose_seeds(DvCampaign *campaign, DvShape shape, int first, GError **error)
{
    const DvSeeds *seeds = campaign->seeds;
    const char *path = dv_seeds_get_source(seeds)->path;
    const int class = campaign->settings.from_class;
    if (class != DV_UNSET && !dv_seeds_have_labels(seeds))
        return dv_refuse(error, _("%s: These seeds have no labels for --from-class to go by. Give --labels."),
                         path);

    g_autofree float *values = g_new(float, dv_shape_size(shape));
    for (int i = 0; i < dv_seeds_count(seeds) && (first == 0 || (int)campaign->chosen->len < first); i++) {
        if (class != DV_UNSET && dv_seeds_get_label(seeds, i) != class)
            continue;
        if (!dv_seeds_read(seeds, i, values, error))
            return false;
        g_array_append_val(campaign->chosen, i);
    }
    return campaign->chosen->len > 0 ||
           dv_refuse(error, _("%s: No seed has the label %d. Choose another class."), path, class);
}

DvCampaign *dv_campaign_new(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                            int first, int threads, int batch, GError **error)
{
    const DvSuite *suite = runner->suite;
    if (suite->n_models < 2) {
        dv_set_input_error(error, _("%s: One model has nothing to disagree with. Add another to “models”."),
                           suite->path);
        return NULL;
    }

    g_autoptr(DvCampaign) campaign = g_new0(DvCampaign, 1);
    campaign->seeds = seeds;
    campaign->settings = *settings;
    campaign->coverage = dv_coverage_new(suite);
    campaign->chosen = g_array_new(false, false, sizeof(int));
    if (!choose_seeds(campaign, suite->input, first, error))
        return NULL;

    const int round_size = MIN(settings->round_size, (int)campaign->chosen->len);
    if (!dv_check_memory((double)round_size * (double)dv_ascent_count_bytes(suite), error))
        return NULL;
    campaign->round = g_new0(DvAscent *, round_size);
    while (campaign->round_capacity < round_size)
        campaign->round[campaign->round_capacity++] = dv_ascent_new(suite);

    campaign->n_hands = MIN(threads, round_size);
    campaign->batch = MIN(batch, round_size);
    campaign->hands = g_new0(Hand, campaign->n_hands);
    for (int i = 0; i < campaign->n_hands; i++) {
        campaign->hands[i].batch = g_new0(DvAscent *, campaign->batch);
        campaign->hands[i].stepper = dv_stepper_new(runner, campaign->batch, NULL, error);
        if (!campaign->hands[i].stepper)
            return NULL;
    }
    campaign->pool = dv_pool_new(campaign->n_hands, error);
    return campaign->pool ? g_steal_pointer(&campaign) : NULL;
}

void dv_campaign_free(DvCampaign *campaign)
{
    g_clear_pointer(&campaign->pool, dv_pool_free);
    for (int i = 0; i < campaign->n_hands; i++) {
        g_clear_pointer(&campaign->hands[i].stepper, dv_stepper_free);
        g_clear_error(&campaign->hands[i].error);
        g_free(campaign->hands[i].batch);
    }
    for (int i = 0; i < campaign->round_capacity; i++)
        dv_ascent_free(campaign->round[i]);
    g_free(campaign->hands);
    g_free(campaign->round);
    g_array_unref(campaign->chosen);
    dv_coverage_unref(campaign->coverage);
    g_free(campaign);
}

/* Drops the ascents that have ended, and fills the batch up from the round. Returns its size, or -1. */
static int refill(DvCampaign *campaign, Hand *hand, int count)
{
    int kept = 0;
    for (int i = 0; i < count; i++)
        if (!dv_ascent_has_ended(hand->batch[i]))
            hand->batch[kept++] = hand->batch[i];

    while (kept < campaign->batch && g_atomic_int_get(&campaign->next) < campaign->round_length) {
        const int place = g_atomic_int_add(&campaign->next, 1);
        if (place >= campaign->round_length)
            break;
        const int index = g_array_index(campaign->chosen, int, campaign->round_start + place);
        if (!dv_ascent_begin_from(campaign->round[place], campaign->seeds, campaign->settings.rng_seed, index,
                                  &hand->error))
            return -1;
        hand->batch[kept++] = campaign->round[place];
    }
    return kept;
}

static void work(int thread, void *data)
{
    DvCampaign *campaign = data;
    Hand *hand = &campaign->hands[thread];
    for (int count = refill(campaign, hand, 0); count > 0; count = refill(campaign, hand, count))
        if (!dv_stepper_look(hand->stepper, hand->batch, count, &campaign->settings, &hand->error) ||
            !dv_stepper_move(hand->stepper, hand->batch, count, &campaign->settings, campaign->coverage,
                             &hand->error))
            return;
}

static bool run_round(DvCampaign *campaign, GError **error)
{
    campaign->round_length =
        MIN(campaign->round_capacity, dv_campaign_count_seeds(campaign) - campaign->round_start);
    campaign->next = 0;
    dv_pool_run(campaign->pool, work, campaign);

    for (int i = 0; i < campaign->n_hands; i++) {
        if (campaign->hands[i].error) {
            g_propagate_error(error, g_steal_pointer(&campaign->hands[i].error));
            return false;
        }
    }
    return true;
}

bool dv_campaign_run(DvCampaign *campaign, DvAscentFunc func, void *data, GError **error)
{
    const DvSettings *settings = &campaign->settings;
    for (; campaign->round_start < dv_campaign_count_seeds(campaign);
         campaign->round_start += campaign->round_length) {
        if (!run_round(campaign, error))
            return false;

        for (int i = 0; i < campaign->round_length; i++) {
            const DvAscent *ascent = campaign->round[i];
            if (!func(ascent, data, error))
                return false;
            if (dv_ascent_covers(ascent, settings))
                dv_coverage_add(campaign->coverage, ascent->neurons, ascent->seed_index);
            if (dv_settings_goal_is_reached(settings, campaign->coverage))
                return true;
        }
    }
    return true;
}

int dv_campaign_count_seeds(const DvCampaign *campaign)
{
    return (int)campaign->chosen->len;
}

const DvCoverage *dv_campaign_get_coverage(const DvCampaign *campaign)
{
    return campaign->coverage;
}
