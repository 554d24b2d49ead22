#include "campaign/rivals.h"

#include <math.h>

#include "campaign/campaign.h"

/* A search gets this many seeds for each input that it is to find. */
#define SEEDS_PER_INPUT 5

/* `cover` gets many findings from each. */
#define INPUTS_PER_SEED 5

const char *const dv_rival_keys[] = {"generated", "fgsm", "random", "cover", NULL};
const char *const dv_rival_labels[] = {N_("Generated"), N_("FGSM"), N_("Random"), N_("Cover"), NULL};

bool dv_settings_for_fgsm(const DvSuite *suite, int target, DvSettings *settings, GError **error)
{
    DvChoices choices = {0};
    dv_choices_set(&choices, dv_setting_find("strategy"), DV_STRATEGY_ASCENT);
    dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(&choices, dv_setting_find("baseline"), DV_BASELINE_FGSM);
    dv_choices_set(&choices, dv_setting_find("constraint"),
                   suite->features ? DV_CONSTRAINT_RULES : DV_CONSTRAINT_FREE);
    dv_choices_set(&choices, dv_setting_find("oracle"), DV_ORACLE_SEED);
    dv_choices_set(&choices, dv_setting_find("stop"), DV_STOP_TARGET);
    dv_choices_set(&choices, dv_setting_find("target"), target);
    return dv_settings_resolve(suite, &choices, settings, error);
}

bool dv_settings_for_cover(const DvSuite *suite, const DvSettings *like, DvSettings *settings, GError **error)
{
    DvChoices choices = dv_settings_to_choices(suite, like);
    dv_choices_switch_strategy(&choices, DV_STRATEGY_COVER);
    if (like->strategy != DV_STRATEGY_COVER)
        dv_choices_unset(&choices, dv_setting_find("passes"));
    const bool ok = dv_settings_resolve(suite, &choices, settings, error);
    dv_settings_set_coverage_rule(settings, dv_settings_get_coverage_rule(like));
    return ok;
}

static void add(DvSample *sample, const DvAscent *ascent)
{
    const gsize bytes = sizeof(float) * DV_N_SCALES * ascent->suite->n_neurons;
    dv_coverage_add(sample->coverage, ascent->neurons, ascent->hits, ascent->seed_index);
    g_ptr_array_add(sample->neurons, g_memdup2(ascent->neurons, bytes));
    g_array_append_val(sample->shares,
                       (double){dv_coverage_get_share(sample->coverage, sample->rule, DV_ALL_MODELS)});
}

static bool take(const DvAscent *ascent, void *sample, GError **error)
{
    if (ascent->state == DV_ASCENT_FOUND)
        add(sample, ascent);
    return true;
}

static DvCampaign *plan(const DvSuite *suite, const DvSeeds *seeds, DvSettings settings, int count,
                        int sample, GError **error)
{
    settings.from_seed = settings.shard_index = 0;
    settings.to_seed = settings.from_class = settings.first = DV_UNSET;
    settings.cycles = settings.shard_count = 1;
    settings.time_limit = settings.coverage_goal = 0;
    settings.sample = sample;
    settings.max_findings = count;
    settings.round_size = MIN(settings.round_size, MAX(count / 10, 2));
    settings.cover_disagreed = false;
    if (suite->n_models == 1 && settings.oracle == DV_ORACLE_DISAGREEMENT)
        settings.oracle = DV_ORACLE_SEED;
    DvCampaign *campaign = dv_campaign_new(suite, seeds, &settings, error);

    /* Seeds may be sorted by class, and only the first of these will be needed. */
    DvRandom random = dv_random_stream(settings.rng_seed, sample);
    if (campaign)
        dv_random_shuffle(&random, &g_array_index(campaign->chosen, int, 0), (int)campaign->chosen->len);
    return campaign;
}

static bool draw(DvRivals *rivals, const DvRunner *parent, const DvSeeds *seeds, const DvSettings *settings,
                 int count, const DvRunContext *context, GError **error)
{
    g_autoptr(DvCampaign) campaign = plan(parent->suite, seeds, *settings, count, count, error);
    g_autoptr(DvRunner) runner = campaign ? dv_runner_fork(parent, 1, error) : NULL;
    g_autoptr(DvAscent) ascent = dv_ascent_new(parent->suite);
    g_auto(DvActivationReader) reader = {.runner = runner};
    for (guint i = 0; runner && i < campaign->chosen->len; i++) {
        ascent->seed_index = g_array_index(campaign->chosen, int, i);
        if (!dv_run_context_report(context, _("Drawing inputs at random"), (double)i / campaign->chosen->len,
                                   error) ||
            !dv_seeds_read(seeds, ascent->seed_index, dv_runner_get_input(runner, 0), error) ||
            !dv_runner_forward(runner, 1, context->cancellable, error) ||
            !dv_ascent_count_hits(ascent, rivals->rule, &reader, error))
            return false;
        dv_neurons_measure(runner, 0, ascent->neurons);
        add(&rivals->samples[DV_RIVAL_RANDOM], ascent);
    }
    return runner != NULL;
}

DvRivals *dv_rivals_gather(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings,
                           int count, const DvRunContext *context, GError **error)
{
    const DvSuite *suite = runner->suite;
    g_autoptr(DvRivals) rivals = g_new(DvRivals, 1);
    rivals->rule = dv_settings_get_coverage_rule(settings);
    for (DvRival rival = 0; rival < DV_N_RIVALS; rival++)
        rivals->samples[rival] =
            (DvSample){g_ptr_array_new_with_free_func(g_free), g_array_new(false, false, sizeof(double)),
                       dv_coverage_new(suite), rivals->rule};
    DvSettings fgsm;
    count = MIN(count, MIN(dv_seeds_count(seeds), G_MAXINT / SEEDS_PER_INPUT));
    if (!dv_check_memory(sizeof(float) * (double)count * DV_N_RIVALS * DV_N_SCALES * suite->n_neurons,
                         error) ||
        !dv_settings_prepare(settings, runner, context, error) ||
        !dv_settings_for_fgsm(suite, DV_UNSET, &fgsm, error))
        return NULL;
    dv_settings_set_coverage_rule(&fgsm, rivals->rule);
    fgsm.rng_seed = settings->rng_seed;
    for (DvRival rival = DV_RIVAL_GENERATED; rival <= DV_RIVAL_FGSM; rival++) {
        const char *stage = rival == DV_RIVAL_FGSM ? _("Making FGSM inputs") : _("Generating inputs");
        g_autoptr(DvCampaign) campaign = plan(suite, seeds, rival == DV_RIVAL_FGSM ? fgsm : *settings, count,
                                              SEEDS_PER_INPUT * count, error);
        if (!campaign ||
            !dv_campaign_finish(campaign, runner, context, stage, take, &rivals->samples[rival], error))
            return NULL;
    }
    return draw(rivals, runner, seeds, &fgsm, count, context, error) ? g_steal_pointer(&rivals) : NULL;
}

static bool collect(const DvAscent *ascent, void *findings, GError **error)
{
    if (ascent->state == DV_ASCENT_FOUND)
        g_ptr_array_add(findings, dv_ascent_copy(ascent));
    return true;
}

/* What a finding adds can only fall, so it is counted again only while it might still be the best. */
static void take_best(DvSample *sample, const GPtrArray *findings, int count)
{
    g_autofree int *gains = g_new(int, findings->len + 1);
    for (guint i = 0; i < findings->len; i++)
        gains[i] = G_MAXINT;
    for (int most = 1; most > 0 && (int)sample->neurons->len < count;) {
        const DvAscent *best = NULL;
        most = 0;
        for (guint i = 0; i < findings->len; i++) {
            const DvAscent *finding = findings->pdata[i];
            if (gains[i] > most)
                gains[i] =
                    dv_coverage_count_new(sample->coverage, sample->rule, finding->neurons, finding->hits);
            best = gains[i] > most ? finding : best;
            most = MAX(most, gains[i]);
        }
        if (best)
            add(sample, best);
    }
}

bool dv_rivals_add_cover(DvRivals *rivals, const DvRunner *runner, const DvSeeds *seeds,
                         const DvSettings *settings, int count, const DvRunContext *context, GError **error)
{
    DvSettings own;
    if (runner->suite->n_neurons == 0)
        return true;
    count = MIN(count, dv_seeds_count(seeds));
    const int sample = (count + INPUTS_PER_SEED - 1) / INPUTS_PER_SEED;
    g_autoptr(GPtrArray) findings = g_ptr_array_new_with_free_func((GDestroyNotify)dv_ascent_free);
    g_autoptr(DvCampaign) campaign = dv_settings_for_cover(runner->suite, settings, &own, error)
                                         ? plan(runner->suite, seeds, own, count, sample, error)
                                         : NULL;
    if (!campaign)
        return false;
    campaign->settings.max_findings =
        (int)MAX(DV_MAX_TIMELINE_BYTES / 4 / dv_ascent_count_bytes(runner->suite), (gsize)count);

    /* Its own settings are no matter for a warning about the person's. */
    DvRunContext unaudited = *context;
    unaudited.audit = NULL;
    if (!dv_campaign_finish(campaign, runner, &unaudited, _("Seeking the most coverage"), collect, findings,
                            error))
        return false;
    take_best(&rivals->samples[DV_RIVAL_COVER], findings, count);
    return true;
}

void dv_rivals_free(DvRivals *rivals)
{
    for (DvSample *sample = rivals->samples; sample < rivals->samples + DV_N_RIVALS; sample++) {
        g_ptr_array_unref(sample->neurons);
        g_array_unref(sample->shares);
        dv_coverage_unref(sample->coverage);
    }
    g_free(rivals);
}

int dv_rivals_count_common(const DvRivals *rivals)
{
    guint common = rivals->samples[DV_RIVAL_RANDOM].neurons->len;
    for (const DvSample *sample = rivals->samples; sample < rivals->samples + DV_RIVAL_COVER; sample++)
        common = sample->neurons->len > 0 ? MIN(common, sample->neurons->len) : common;
    return (int)common;
}

double dv_rivals_get_share(const DvRivals *rivals, DvRival rival, int count)
{
    const GArray *shares = rivals->samples[rival].shares;
    return shares->len > 0 ? g_array_index(shares, double, MIN(count, (int)shares->len) - 1) : NAN;
}

DvCoverage *dv_rivals_cover(const DvRivals *rivals, DvRival rival, int count)
{
    const DvSample *sample = &rivals->samples[rival];
    if (count >= (int)sample->neurons->len)
        return dv_coverage_ref(sample->coverage);
    DvCoverage *coverage = dv_coverage_new(sample->coverage->suite);
    for (int i = 0; i < count; i++)
        dv_coverage_add(coverage, sample->neurons->pdata[i], NULL, i);
    return coverage;
}

double *dv_rivals_dup_curve(const DvRivals *rivals, DvRival rival, DvCoverageRule rule)
{
    const DvSample *sample = &rivals->samples[rival];
    if (!dv_rule_is_plain(rule))
        return g_memdup2(sample->shares->data, sizeof(double) * sample->shares->len);
    const DvSuite *suite = sample->coverage->suite;
    g_autofree guint8 *covered = g_new0(guint8, suite->n_neurons + 1);
    double *curve = g_new(double, sample->neurons->len + 1);
    for (guint i = 0; i < sample->neurons->len; i++) {
        int count = 0;
        for (int n = 0; n < suite->n_neurons; n++) {
            covered[n] |= dv_neuron_exceeds(suite, sample->neurons->pdata[i], rule, n);
            count += covered[n];
        }
        curve[i] = (double)count / MAX(suite->n_neurons, 1);
    }
    return curve;
}
