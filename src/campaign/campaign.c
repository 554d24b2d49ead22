#include "campaign/campaign.h"

#include "search/kept.h"
#include "search/strategy/strategy.h"
#include "settings/audit.h"

/* An endless campaign gives up after a cycle without a finding, but not before this many attempts. */
#define LEAST_PATIENCE 100

/* Roughly how many steps an ascent takes. */
#define USUAL_STEPS 20

/* On a card, a round grows until it has this many seeds, multiplications in a step, or bytes of ascents. */
#define WIDEST_ROUND 8192
#define WORK_OF_A_ROUND 2e10
#define BYTES_OF_A_ROUND 2e8

/* The random stream of the sample. Those of ascents lie far below it. */
#define SAMPLE_STREAM G_MAXUINT64

static const struct {
    const char *key;
    glong offset;
} total_fields[] = {
#define FIELD(name) #name, G_STRUCT_OFFSET(DvTotals, name)
    {FIELD(seeds)},     {FIELD(already_disagreed)}, {FIELD(found)},
    {FIELD(not_found)}, {FIELD(lost_on_saving)},    {FIELD(repeats)},
    {FIELD(steps)},     {FIELD(back_steps)},        {FIELD(not_finite)},
};

static void add_half_passes(DvTotals *totals, gint64 count)
{
    totals->half_passes = totals->half_passes < 0 || count < 0 ? -1 : totals->half_passes + count;
}

void dv_totals_add(DvTotals *totals, const DvAscent *ascent)
{
    const DvAscentState state = ascent->state;
    const DvAttemptPart part = ascent->part;
    totals->found += state == DV_ASCENT_FOUND;
    if (part.index > 0)
        return;
    totals->seeds++;
    totals->already_disagreed += state == DV_ASCENT_ALREADY_DISAGREED;
    totals->not_found += state != DV_ASCENT_FOUND && state != DV_ASCENT_ALREADY_DISAGREED;
    totals->lost_on_saving += state == DV_ASCENT_LOST_ON_SAVING;
    totals->not_finite += state == DV_ASCENT_NOT_FINITE;
    totals->repeats += state == DV_ASCENT_REPEAT;
    totals->steps += part.count > 0 ? part.steps : ascent->step;
    add_half_passes(totals, part.count > 0 ? part.half_passes : ascent->half_passes);
    totals->back_steps += ascent->back_steps;
}

void dv_totals_add_to_json(const DvTotals *totals, cJSON *object)
{
    for (gsize i = 0; i < G_N_ELEMENTS(total_fields); i++)
        cJSON_AddNumberToObject(object, total_fields[i].key,
                                (double)G_STRUCT_MEMBER(const gint64, totals, total_fields[i].offset));
    if (totals->half_passes >= 0)
        cJSON_AddNumberToObject(object, "passes", (double)totals->half_passes / 2);
}

void dv_totals_add_from_json(DvTotals *totals, const cJSON *object)
{
    for (gsize i = 0; i < G_N_ELEMENTS(total_fields); i++)
        G_STRUCT_MEMBER(gint64, totals, total_fields[i].offset) +=
            (gint64)dv_json_peek_number(object, total_fields[i].key, 0);
    add_half_passes(totals, (gint64)(2 * dv_json_peek_number(object, "passes", -1)));
}

static const char *const endings[][2] = {
    [DV_ENDED_NOT] = {"stopped", N_("The run stopped before its end.")},
    [DV_ENDED_SEEDS] = {"seeds", N_("Every seed has been tried.")},
    [DV_ENDED_COVERAGE_GOAL] = {"coverage_goal", N_("The coverage goal was reached.")},
    [DV_ENDED_MAX_FINDINGS] = {"max_findings", N_("The count of findings was reached.")},
    [DV_ENDED_TIME_LIMIT] = {"time_limit", N_("The time limit was reached.")},
    [DV_ENDED_BARREN] = {"nothing_new", N_("A whole cycle through the seeds found nothing new.")},
};

const char *dv_ending_get_name(DvEnding ending)
{
    return endings[ending][0];
}

const char *dv_ending_describe(DvEnding ending)
{
    return _(endings[ending][1]);
}

/* ---- Choosing seeds ---- */

static bool choose_seeds(GArray *chosen, const DvSeeds *seeds, const DvSettings *settings, GError **error)
{
    const char *path = dv_seeds_get_source(seeds)->path;
    const int class = settings->from_class;
    const int last =
        MIN(settings->to_seed == DV_UNSET ? G_MAXINT : settings->to_seed, dv_seeds_count(seeds) - 1);
    if (class != DV_UNSET && !dv_seeds_have_labels(seeds))
        return dv_refuse(error, _("%s: These seeds have no labels for --from-class to go by. Give --labels."),
                         path);
    if (settings->from_seed > last)
        return dv_refuse(error, _("There is no seed %d. Choose one from 0 to %d."), settings->from_seed,
                         last);

    for (int i = settings->from_seed; i <= last && (int)chosen->len != settings->first; i++)
        if (class == DV_UNSET || dv_seeds_get_label(seeds, i) == class)
            g_array_append_val(chosen, i);
    if (chosen->len == 0)
        return dv_refuse(error, _("%s: No seed has the label %d. Choose another class."), path, class);

    /* The sample keeps the seeds' order, and shards take turns at what it leaves. */
    DvRandom random = dv_random_stream(settings->rng_seed, SAMPLE_STREAM);
    const int count = (int)chosen->len;
    const int wanted = settings->sample == DV_UNSET ? count : settings->sample;
    int kept = 0;
    for (int i = 0, sampled = 0; i < count; i++)
        if (dv_random_below(&random, count - i) < wanted - sampled &&
            sampled++ % settings->shard_count == settings->shard_index)
            g_array_index(chosen, int, kept++) = g_array_index(chosen, int, i);
    g_array_set_size(chosen, kept);
    return true;
}

DvCampaign *dv_campaign_new(const DvSuite *suite, const DvSeeds *seeds, const DvSettings *settings,
                            GError **error)
{
    if (suite->n_models < 2 && dv_settings_use_oracle(settings) && settings->oracle == DV_ORACLE_DISAGREEMENT)
        return dv_refuse_null(
            error,
            _("%s: One model has nothing to disagree with. Add another or a twin to “models”, "
              "or give --oracle seed."),
            suite->path);
    if (dv_settings_use_oracle(settings) && settings->oracle == DV_ORACLE_LABEL &&
        !dv_seeds_have_labels(seeds))
        return dv_refuse_null(
            error,
            _("%s: These seeds have no labels for the oracle to go by. Give --labels, or --oracle seed."),
            dv_seeds_get_source(seeds)->path);

    g_autoptr(DvCampaign) campaign = g_new(DvCampaign, 1);
    *campaign = (DvCampaign){seeds,
                             *settings,
                             g_array_new(false, false, sizeof(int)),
                             .coverage = dv_coverage_new(suite),
                             .round_coverage = dv_coverage_new(suite),
                             .seen = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return choose_seeds(campaign->chosen, seeds, settings, error) ? g_steal_pointer(&campaign) : NULL;
}

void dv_campaign_free(DvCampaign *campaign)
{
    g_array_unref(campaign->chosen);
    g_hash_table_unref(campaign->seen);
    dv_coverage_unref(campaign->coverage);
    dv_coverage_unref(campaign->round_coverage);
    g_free(campaign);
}

bool dv_campaign_check_seeds(const DvCampaign *campaign, GError **error)
{
    g_auto(DvInput) seed =
        dv_input_make(campaign->coverage->suite->input, campaign->coverage->suite->features);
    for (guint i = 0; i < campaign->chosen->len; i++)
        if (!dv_seeds_read_input(campaign->seeds, g_array_index(campaign->chosen, int, i), &seed, error))
            return false;
    return true;
}

/* ---- Counting ---- */

static gint64 count_attempts(const DvCampaign *campaign)
{
    return (gint64)campaign->chosen->len *
           (campaign->settings.cycles == DV_UNSET ? G_MAXINT : campaign->settings.cycles);
}

static gint64 count_likely_attempts(const DvCampaign *campaign)
{
    const int wanted = campaign->settings.max_findings;
    return MAX(MIN(count_attempts(campaign), wanted == DV_UNSET ? G_MAXINT64 : 2L * wanted), 1);
}

DvLoad dv_campaign_get_load(const DvCampaign *campaign, int threads)
{
    const gint64 attempts = count_likely_attempts(campaign);
    const int steps = dv_strategy_get(&campaign->settings).has_plan
                          ? campaign->settings.passes / campaign->coverage->suite->n_models
                          : MIN(campaign->settings.max_steps, USUAL_STEPS);
    return (DvLoad){(double)attempts * steps, (int)MIN(campaign->settings.round_size, attempts), threads};
}

/* A round's batch shrinks as its seeds end, so it starts at many times what a card needs. It depends on the
 * models alone, so that the run is the same on any card. Shards keep theirs, since they must match to merge.
 */
static int count_round_for_card(const DvCampaign *campaign)
{
    const DvSuite *suite = campaign->coverage->suite;
    const DvSettings *settings = &campaign->settings;
    if (settings->shard_count > 1 ||
        settings->round_size != dv_setting_find("round-size")->defaults[settings->preset])
        return settings->round_size;
    double work = 0;
    for (int k = 0; k < suite->n_models; k++)
        work += suite->models[k].graph->work;
    int size = settings->round_size;
    while (size < MIN(WIDEST_ROUND, count_likely_attempts(campaign)) && size * work < WORK_OF_A_ROUND &&
           (double)size * (double)dv_ascent_count_bytes(suite) < BYTES_OF_A_ROUND)
        size *= 2;
    return size;
}

DvRunner *dv_campaign_open_runner(DvCampaign *campaign, const DvRunContext *context, GError **error)
{
    const int usual = campaign->settings.round_size;
    if (context->may_widen_rounds)
        campaign->settings.round_size = count_round_for_card(campaign);
    DvRunner *runner = dv_runner_new(campaign->coverage->suite, context->device,
                                     dv_campaign_get_load(campaign, context->threads), 1, error);
    if (runner && !dv_runner_get_place(runner).gpu)
        campaign->settings.round_size = usual;
    return runner;
}

DvEnding dv_campaign_get_ending(const DvCampaign *campaign)
{
    const DvSettings *settings = &campaign->settings;
    if (dv_settings_goal_is_reached(settings, campaign->coverage))
        return DV_ENDED_COVERAGE_GOAL;
    if (campaign->totals.found == settings->max_findings)
        return DV_ENDED_MAX_FINDINGS;
    if (campaign->totals.seeds == count_attempts(campaign))
        return DV_ENDED_SEEDS;
    if (settings->cycles == DV_UNSET && campaign->barren >= MAX(campaign->chosen->len, LEAST_PATIENCE))
        return DV_ENDED_BARREN;
    return settings->time_limit > 0 && campaign->seconds >= settings->time_limit ? DV_ENDED_TIME_LIMIT
                                                                                 : DV_ENDED_NOT;
}

double dv_campaign_get_progress(const DvCampaign *campaign)
{
    const DvSettings *settings = &campaign->settings;
    double done = settings->cycles == DV_UNSET
                      ? -1
                      : (double)campaign->totals.seeds / (double)MAX(count_attempts(campaign), 1);
    if (settings->max_findings != DV_UNSET)
        done = MAX(done, (double)campaign->totals.found / settings->max_findings);
    if (settings->time_limit > 0)
        done = MAX(done, campaign->seconds / settings->time_limit);
    return dv_campaign_get_ending(campaign) == DV_ENDED_NOT ? done : 1;
}

void dv_campaign_assign(const DvCampaign *campaign, gint64 place, DvAscent *ascent)
{
    ascent->seed_index = g_array_index(campaign->chosen, int, place % campaign->chosen->len);
    ascent->attempt = (int)(place / campaign->chosen->len);
    ascent->state = DV_ASCENT_NEW;
}

static bool is_repeat(DvCampaign *campaign, const DvAscent *ascent)
{
    if (campaign->settings.cycles == 1)
        return false;
    DvRandom digest = dv_random_stream(0, ascent->seed_index);
    if (ascent->input.vector)
        digest.state ^= dv_vector_digest(ascent->input.vector);
    for (int i = 0; !ascent->input.vector && i < dv_shape_size(ascent->suite->input); i++)
        digest.state = dv_random_next(&digest) ^ (uint64_t)ascent->input.pixels[i];
    return !g_hash_table_add(campaign->seen, g_memdup2(&digest.state, sizeof digest.state));
}

static void cover(DvCampaign *campaign, DvAscent *ascent)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&campaign->settings);
    ascent->new_neurons = dv_coverage_count_new(campaign->coverage, rule, ascent->neurons, ascent->hits);
    dv_ascent_cover(ascent, campaign->coverage);
}

static void count(DvCampaign *campaign, const DvAscent *ascent)
{
    campaign->barren = ascent->state == DV_ASCENT_FOUND ? 0 : campaign->barren + 1;
    dv_totals_add(&campaign->totals, ascent);
    if (ascent->part.index + 1 >= ascent->part.count &&
        campaign->totals.seeds % campaign->settings.round_size == 0) {
        dv_coverage_unref(campaign->round_coverage);
        campaign->round_coverage = dv_coverage_copy(campaign->coverage);
    }
}

void dv_campaign_settle(DvCampaign *campaign, DvAscent *ascent)
{
    if (ascent->state == DV_ASCENT_FOUND && ascent->part.count == 0 && is_repeat(campaign, ascent))
        ascent->state = DV_ASCENT_REPEAT;
    if (dv_ascent_covers(ascent, &campaign->settings))
        cover(campaign, ascent);
    count(campaign, ascent);
}

/* ---- Running ---- */

/* Results that have been settled but not yet handed over. That happens during the next round. */
typedef struct {
    GPtrArray *ascents;
    GPtrArray *parts; /* Those of them that it owns */
    DvAscentFunc func;
    void *data;
    GError **error;
    bool failed;
} Delivery;

/* Of the findings that an attempt has kept, only those count that an earlier seed of its round has not made
 * needless. An answer that is not finite outweighs them all. */
static void settle_kept(DvCampaign *campaign, DvAscent *attempt, Delivery *delivery)
{
    const DvStrategy strategy = dv_strategy_get(&campaign->settings);
    const guint first = delivery->parts->len;
    const int kept = attempt->state == DV_ASCENT_NOT_FINITE ? 0 : dv_kept_count(attempt);
    int parts = 0;
    for (int i = 0; i < kept && campaign->totals.found + parts != campaign->settings.max_findings; i++) {
        if (!strategy.is_news(dv_kept_get(attempt, i), campaign->coverage))
            continue;
        g_ptr_array_add(delivery->parts, dv_ascent_copy(dv_kept_get(attempt, i)));
        cover(campaign, delivery->parts->pdata[first + parts++]);
    }
    dv_kept_clear(attempt);

    for (int i = 0; i < parts; i++) {
        DvAscent *part = delivery->parts->pdata[first + i];
        part->part = (DvAttemptPart){i, parts, attempt->step, attempt->half_passes};
        part->seconds = attempt->seconds / parts;
        count(campaign, part);
        g_ptr_array_add(delivery->ascents, part);
    }
    if (parts > 0)
        return;
    attempt->state = kept > 0 ? DV_ASCENT_REPEAT : attempt->state;
    dv_campaign_settle(campaign, attempt);
    g_ptr_array_add(delivery->ascents, attempt);
}

static void deliver(void *data)
{
    Delivery *delivery = data;
    for (guint i = 0; i < delivery->ascents->len && !delivery->failed; i++)
        delivery->failed = !delivery->func(delivery->ascents->pdata[i], delivery->data, delivery->error);
    g_ptr_array_set_size(delivery->ascents, 0);
    g_ptr_array_set_size(delivery->parts, 0);
}

bool dv_campaign_run(DvCampaign *campaign, DvCampaignPool *pool, gint64 most, DvAscentFunc func, void *data,
                     GError **error)
{
    const DvSettings *settings = &campaign->settings;
    const gint64 end = MIN(most, count_attempts(campaign));
    const int room = (int)MIN(settings->round_size, end);
    DvAscent **ascents = dv_campaign_pool_get_ascents(pool, 2 * room, error);
    if (!ascents)
        return false;

    const gint64 start = g_get_monotonic_time() - (gint64)(campaign->seconds * G_USEC_PER_SEC);
    const gint64 deadline =
        settings->time_limit > 0 ? start + (gint64)(settings->time_limit * G_USEC_PER_SEC) + 1 : G_MAXINT64;
    g_autoptr(GPtrArray) settled = g_ptr_array_new();
    g_autoptr(GPtrArray) parts = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free);
    Delivery delivery = {settled, parts, .func = func, .data = data, .error = error};
    for (int half = 0; campaign->totals.seeds < end && dv_campaign_get_ending(campaign) == DV_ENDED_NOT &&
                       !dv_campaign_pool_is_cancelled(pool);
         half = !half) {
        const gint64 place = campaign->totals.seeds;
        const DvRound round = {ascents + half * room,
                               (int)MIN(settings->round_size - place % settings->round_size, end - place),
                               campaign->seeds,
                               settings,
                               campaign->round_coverage,
                               deadline,
                               deliver,
                               &delivery};
        for (int i = 0; i < round.count; i++)
            dv_campaign_assign(campaign, place + i, round.ascents[i]);
        g_autoptr(GError) trouble = NULL;
        if (!dv_campaign_pool_run(pool, &round, &trouble) && !delivery.failed)
            g_propagate_error(error, g_error_copy(trouble));
        if (trouble || delivery.failed)
            return false;

        for (int i = 0; i < round.count && dv_ascent_has_ended(round.ascents[i]) &&
                        dv_campaign_get_ending(campaign) == DV_ENDED_NOT;
             i++)
            settle_kept(campaign, round.ascents[i], &delivery);
        campaign->seconds = (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
    }
    deliver(&delivery);
    return !delivery.failed;
}

typedef struct {
    const DvCampaign *campaign;
    const DvRunContext *context;
    const char *stage;
    DvAscentFunc func;
    void *data;
} Watch;

static bool take_and_report(const DvAscent *ascent, void *data, GError **error)
{
    const Watch *watch = data;
    return watch->func(ascent, watch->data, error) &&
           dv_run_context_report(watch->context, watch->stage, dv_campaign_get_progress(watch->campaign),
                                 error);
}

bool dv_campaign_finish(DvCampaign *campaign, const DvRunner *runner, const DvRunContext *context,
                        const char *stage, DvAscentFunc func, void *data, GError **error)
{
    dv_audit_note(context->audit, runner->suite, &campaign->settings, 0, DV_WORK_ALL);
    if (!dv_settings_prepare(&campaign->settings, runner, context, error))
        return false;
    const int batch = dv_campaign_get_load(campaign, context->threads).batch;
    g_autoptr(DvCampaignPool) pool = dv_campaign_pool_new(runner, *context, batch, error);
    Watch watch = {campaign, context, stage, func, data};
    return pool && dv_campaign_run(campaign, pool, G_MAXINT64, take_and_report, &watch, error) &&
           !g_cancellable_set_error_if_cancelled(context->cancellable, error);
}
