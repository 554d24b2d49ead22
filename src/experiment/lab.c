#include "experiment/lab.h"

#include <math.h>

#define PUBLISHED_FORMAT 1

const DvExperiment dv_experiments[] = {
    {"differences", N_("Differences found for each model"), dv_run_differences},
    {"code-coverage", N_("Neuron coverage of ten inputs, beside line coverage"), dv_run_code_coverage},
    {"diversity", N_("Diversity and coverage at λ2 = 0 and 1"), dv_run_diversity},
    {"overlap", N_("Shared neurons within and between classes"), dv_run_overlap},
    {"rivals", N_("Coverage against adversarial and random inputs"), dv_run_rivals},
    {"full-coverage", N_("Time and seeds to full coverage"), dv_run_full_coverage},
    {"first-finding", N_("Time to the first finding, by s, λ1 and λ2"), dv_run_first_finding},
    {"similar-models", N_("Steps needed as two models grow alike"), dv_run_similar_models},
    {"retraining", N_("Retraining with findings, random and FGSM inputs"), dv_run_retraining},
    {"pollution", N_("Finding polluted training data"), dv_run_pollution},
    /* xgettext:no-c-format */
    {"claims", N_("The abstract: a finding within a second, and 33.2% more coverage"), dv_run_claims},
    {"one", N_("MaXplore's RQ1: One on the first layer, and its effect on later ones"), dv_run_one},
    {"top-k", N_("RQ2: One against Top-k"), dv_run_top_k},
    {"multi-top-k", N_("RQ3: Multi-Top-k against DeepXplore"), dv_run_multi_top_k},
    {"maxplore-retraining", N_("Does retraining on MaXplore's inputs help?"), dv_run_maxplore_retraining},
    {0},
};

DvResult *dv_experiment_run(const DvExperiment *experiment, DvLab lab, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(lab.suite->path);
    g_autofree char *path = g_build_filename(folder, "published.json", NULL);
    const bool has_figures = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autoptr(cJSON) published = has_figures ? dv_json_load(path, PUBLISHED_FORMAT, error) : NULL;
    g_autoptr(DvResult) result = dv_result_new();
    if (has_figures && !published)
        return NULL;
    const cJSON *settings = cJSON_GetObjectItemCaseSensitive(published, "settings");
    if (cJSON_IsObject(settings) && !dv_choices_read_json(&lab.published_choices, settings, error)) {
        dv_error_name_file(error, path);
        return NULL;
    }
    lab.published = published;
    lab.name = experiment->name;
    lab.result = result;
    return experiment->run(&lab, error) ? g_steal_pointer(&result) : NULL;
}

void dv_lab_add_presets(DvLab *lab)
{
    dv_result_add_column(lab->result, "paper", "paper");
    dv_result_add_column(lab->result, "guided", "guided");
}

DvRow *dv_lab_add_row(DvLab *lab, DvFigureKind kind, char *key, char *label, const char *tick)
{
    DvRow *row = dv_result_add_row(lab->result, kind, key, label, tick);
    row->values[0] =
        dv_json_peek_number(cJSON_GetObjectItemCaseSensitive(lab->published, lab->name), key, NAN);
    return row;
}

int dv_lab_get_size(const DvLab *lab, int quick, int full)
{
    return MIN(lab->size > 0 ? lab->size : dv_lab_pick(lab, quick, full), dv_seeds_count(lab->seeds));
}

bool dv_lab_resolve(const DvLab *lab, DvColumn column, DvSettings *settings, GError **error, ...)
{
    DvChoices choices = {0};
    va_list pairs;
    va_start(pairs, error);
    for (const char *name = va_arg(pairs, const char *); name; name = va_arg(pairs, const char *))
        dv_choices_set(&choices, dv_setting_find(name), va_arg(pairs, double));
    va_end(pairs);

    /* MaXplore's objectives bring their own. */
    DvChoices base = {0};
    dv_choices_set(&base, dv_setting_find("preset"),
                   column == DV_COLUMN_PAPER ? DV_PRESET_PAPER : DV_PRESET_GUIDED);
    if (choices.values.objective == DV_OBJECTIVE_DEEPXPLORE) {
        dv_choices_set(&base, dv_setting_find("max-steps"), dv_lab_pick(lab, 30, 1000));
        if (column == DV_COLUMN_PAPER)
            dv_choices_lay_over(&base, &lab->published_choices);
    }
    dv_choices_lay_over(&base, &choices);
    dv_choices_lay_over(&base, &lab->choices);
    return dv_settings_resolve(lab->suite, &base, settings, error);
}

static bool take(const DvAscent *ascent, void *data, GError **error)
{
    DvYield *yield = data;
    yield->agreed += ascent->state != DV_ASCENT_ALREADY_DISAGREED;
    if (ascent->state == DV_ASCENT_FOUND) {
        yield->found++;
        yield->l1 += dv_ascent_get_distances(ascent).l1;
        yield->steps += ascent->step;
    }
    return true;
}

bool dv_lab_search(const DvLab *lab, const DvRunner *runner, const DvSettings *settings, DvYield *yield,
                   GError **error)
{
    g_autoptr(DvCampaign) campaign = dv_campaign_new(runner->suite, lab->seeds, settings, error);
    if (!campaign || !dv_campaign_finish(campaign, runner, &lab->context, _("Searching"), take, yield, error))
        return false;
    yield->seconds += campaign->seconds;
    yield->coverage +=
        dv_coverage_get_share(campaign->coverage, dv_settings_get_coverage_rule(settings), DV_ALL_MODELS);
    return true;
}

bool dv_lab_time_first(const DvLab *lab, DvSettings settings, double *seconds, GError **error)
{
    DvYield yield = {0};
    settings.round_size = settings.max_findings = 1;
    settings.sample = dv_lab_get_size(lab, 3, 10);
    for (settings.rng_seed = 0; settings.rng_seed < dv_lab_pick(lab, 1, 10); settings.rng_seed++)
        if (!dv_lab_search(lab, lab->runner, &settings, &yield, error))
            return false;
    *seconds = yield.found > 0 ? yield.seconds / yield.found : NAN;
    return true;
}

void dv_lab_remark_search(const DvLab *lab, const DvSettings *settings, int seeds)
{
    g_autofree char *constraint = dv_setting_format(dv_setting_find("constraint"), settings->constraint);
    dv_result_remark(lab->result, _("Seeds: %d. Constraint: %s. Most steps: %d."), seeds, constraint,
                     settings->max_steps);
}
