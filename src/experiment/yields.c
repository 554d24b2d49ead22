/* DeepXplore's experiments on how much a search finds, and how soon. */
#include <math.h>

#include "experiment/lab.h"

#define PUBLISHED_SEEDS 2000

bool dv_run_differences(DvLab *lab, GError **error)
{
    const int seeds = dv_lab_get_size(lab, 12, PUBLISHED_SEEDS);
    DvSettings settings = {0};
    dv_lab_add_presets(lab);
    for (int k = 0; k < lab->suite->n_models; k++) {
        const char *name = lab->suite->models[k].name;
        DvRow *row =
            dv_lab_add_row(lab, DV_FIGURE_COUNT, g_strdup_printf("found/%d", k), g_strdup(name), name);
        for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++) {
            DvYield yield = {0};
            if (!dv_lab_resolve(lab, column, &settings, error, "target", (double)k, "threshold", 0.0,
                                "sample", (double)seeds, "stop", (double)DV_STOP_TARGET, NULL) ||
                !dv_lab_search(lab, lab->runner, &settings, &yield, error))
                return false;
            row->values[column] = yield.found * PUBLISHED_SEEDS / seeds;
        }
    }
    dv_result_remark(lab->result, "%s",
                     _("Findings in which that model stands alone, for every 2,000 seeds."));
    dv_lab_remark_search(lab, &settings, seeds);
    dv_result_plot(lab->result, _("Findings for every 2,000 seeds"));
    return true;
}

bool dv_run_diversity(DvLab *lab, GError **error)
{
    const int seeds = dv_lab_get_size(lab, 12, PUBLISHED_SEEDS);
    const int runs = dv_lab_pick(lab, 1, 3);
    DvSettings settings = {0};
    dv_lab_add_presets(lab);
    for (int lambda2 = 0; lambda2 <= 1; lambda2++) {
        g_autofree char *name = g_strdup_printf("λ2 = %d", lambda2);
        DvRow *diversity = dv_lab_add_row(lab, DV_FIGURE_NUMBER, g_strdup_printf("diversity/%d", lambda2),
                                          g_strdup_printf(_("%s: mean L1 distance"), name), name);
        DvRow *coverage = dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf("coverage/%d", lambda2),
                                         g_strdup_printf(_("%s: coverage"), name), NULL);
        DvRow *found = dv_lab_add_row(lab, DV_FIGURE_COUNT, g_strdup_printf("found/%d", lambda2),
                                      g_strdup_printf(_("%s: found per 2,000"), name), NULL);
        for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++) {
            DvYield sum = {0};
            for (int run = 0; run < runs; run++)

                if (!dv_lab_resolve(lab, column, &settings, error, "lambda2", (double)lambda2, "threshold",
                                    0.25, "sample", (double)seeds, "rng-seed", (double)run, NULL) ||
                    !dv_lab_search(lab, lab->runner, &settings, &sum, error))
                    return false;
            diversity->values[column] = sum.found > 0 ? sum.l1 / sum.found : NAN;
            coverage->values[column] = sum.coverage / runs;
            found->values[column] = sum.found * PUBLISHED_SEEDS / seeds / runs;
        }
    }
    dv_result_remark(lab->result, _("Means at t = 0.25. Runs: %d."), runs);
    dv_lab_remark_search(lab, &settings, seeds);
    dv_result_plot(lab->result, _("Mean L1 distance from the seed"));
    return true;
}

static bool time_values(DvLab *lab, const char *setting, const char *symbol, const double *values, int count,
                        GError **error)
{
    for (int i = 0; i < count; i++) {
        g_autofree char *value = dv_setting_format(dv_setting_find(setting), values[i]);
        g_autofree char *tick = g_strconcat(symbol, "=", value, NULL);
        DvRow *row = dv_lab_add_row(lab, DV_FIGURE_SECONDS, g_strconcat(setting, "/", value, NULL),
                                    g_strdup_printf("%s = %g", symbol, values[i]), tick);
        for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++) {
            DvSettings settings;
            if (!dv_lab_resolve(lab, column, &settings, error, setting, values[i], "threshold", 0.0, NULL) ||
                !dv_lab_time_first(lab, settings, &row->values[column], error))
                return false;
        }
    }
    return true;
}

bool dv_run_first_finding(DvLab *lab, GError **error)
{
    static const double steps[] = {0.01, 0.1, 1, 10, 100};
    static const double weights[] = {0.5, 1, 2, 3};
    DvSettings settings;
    dv_lab_add_presets(lab);
    if (!time_values(lab, "step", "s", steps, G_N_ELEMENTS(steps), error) ||
        !time_values(lab, "lambda1", "λ1", weights, G_N_ELEMENTS(weights), error) ||
        !time_values(lab, "lambda2", "λ2", weights, G_N_ELEMENTS(weights), error) ||
        !dv_lab_resolve(lab, DV_COLUMN_PAPER, &settings, error, NULL))
        return false;
    dv_result_remark(lab->result,
                     _("All the time of the runs, over the findings that they made; a dash for none. Runs: "
                       "%d, each of one "
                       "seed at a time."),
                     dv_lab_pick(lab, 1, 10));
    dv_lab_remark_search(lab, &settings, dv_lab_get_size(lab, 3, 10));
    dv_result_plot(lab->result, _("Seconds to the first finding"));
    return true;
}

/* Sums over the runs, for one model. */
typedef struct {
    int runs; /* That reached full coverage */
    double seconds, seeds, share;
} Reach;

static bool ignore(const DvAscent *ascent, void *data, GError **error)
{
    return dv_run_context_report(data, _("Searching"), -1, error);
}

static bool cover_fully(DvLab *lab, const DvSettings *settings, Reach *reaches, GError **error)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    g_autoptr(DvCampaign) campaign = dv_campaign_new(lab->suite, lab->seeds, settings, error);
    g_autoptr(DvCampaignPool) pool =
        campaign ? dv_campaign_pool_new(lab->runner, lab->context, 1, error) : NULL;
    bool reached[DV_MAX_MODELS] = {false};
    dv_audit_note(lab->context.audit, lab->suite, settings, 0, DV_WORK_ALL);
    while (pool && dv_campaign_get_ending(campaign) == DV_ENDED_NOT) {
        if (!dv_campaign_run(campaign, pool, campaign->totals.seeds + 1, ignore, &lab->context, error) ||
            g_cancellable_set_error_if_cancelled(lab->context.cancellable, error))
            return false;
        for (int k = 0; k < lab->suite->n_models; k++) {
            if (reached[k] || dv_coverage_get_share(campaign->coverage, rule, k) < 1)
                continue;
            reached[k] = true;
            reaches[k] = (Reach){reaches[k].runs + 1, reaches[k].seconds + campaign->seconds,
                                 reaches[k].seeds + (double)campaign->totals.seeds, reaches[k].share};
        }
    }
    for (int k = 0; pool && k < lab->suite->n_models; k++)
        reaches[k].share += dv_coverage_get_share(campaign->coverage, rule, k);
    return pool != NULL;
}

bool dv_run_full_coverage(DvLab *lab, GError **error)
{
    const int seeds = dv_lab_get_size(lab, 10, 100);
    const int runs = dv_lab_pick(lab, 1, 10);
    Reach reaches[DV_COLUMN_GUIDED + 1][DV_MAX_MODELS] = {0};
    DvSettings settings = {0};
    dv_lab_add_presets(lab);
    for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++)
        for (int run = 0; run < runs; run++)
            if (!dv_lab_resolve(lab, column, &settings, error, "threshold", 0.0, "coverage-goal", 1.0,
                                "round-size", 1.0, "sample", (double)seeds, "rng-seed", (double)run, NULL) ||
                !cover_fully(lab, &settings, reaches[column], error))
                return false;

    for (int k = 0; k < lab->suite->n_models; k++) {
        const char *name = lab->suite->models[k].name;
        DvRow *share = dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf("coverage/%d", k),
                                      g_strdup_printf(_("%s: coverage reached"), name), name);
        DvRow *seconds = dv_lab_add_row(lab, DV_FIGURE_SECONDS, g_strdup_printf("seconds/%d", k),
                                        g_strdup_printf(_("%s: time to all"), name), NULL);
        DvRow *needed = dv_lab_add_row(lab, DV_FIGURE_NUMBER, g_strdup_printf("seeds/%d", k),
                                       g_strdup_printf(_("%s: seeds to all"), name), NULL);
        for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++) {
            const Reach *reach = &reaches[column][k];
            share->values[column] = reach->share / runs;
            seconds->values[column] = reach->runs == runs ? reach->seconds / runs : NAN;
            needed->values[column] = reach->runs == runs ? reach->seeds / runs : NAN;
        }
    }
    dv_result_remark(lab->result, _("Means at t = 0; a dash unless every run reached 100%%. Runs: %d."),
                     runs);
    dv_lab_remark_search(lab, &settings, seeds);
    dv_result_plot(lab->result, _("Coverage reached at t = 0"));
    return true;
}
