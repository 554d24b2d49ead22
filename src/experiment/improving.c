/* The experiments on retraining and pollution. */

#include "base/file.h"
#include "experiment/lab.h"
#include "findings/run.h"
#include "improve/pollution.h"
#include "improve/retrain.h"

typedef struct {
    DvRun *run;
    const DvSeeds *seeds;
} Recording;

static bool record(const DvAscent *ascent, void *data, GError **error)
{
    const Recording *recording = data;
    return dv_run_add(recording->run, recording->seeds, ascent, ascent->attempt, error);
}

static DvRetrained *search_and_retrain(const DvLab *lab, const DvSeeds *training, const DvSettings *settings,
                                       GError **error)
{
    g_auto(DvTemporary) folder = dv_temporary_make(error);
    g_autoptr(DvCampaign) campaign = folder ? dv_campaign_new(lab->suite, lab->seeds, settings, error) : NULL;
    g_autoptr(DvRun) run =
        campaign ? dv_run_create(folder, lab->runner, lab->seeds, settings, "campaign", error) : NULL;
    if (!run || !dv_campaign_finish(campaign, lab->runner, &lab->context, _("Searching"), record,
                                    &(Recording){run, lab->seeds}, error))
        return NULL;
    g_autoptr(DvCatalog) catalog = dv_catalog_open(folder, NULL, error);
    g_autoptr(DvMarks) marks = dv_marks_new();
    DvRetraining job = {lab->suite, catalog,    marks,
                        training,   lab->seeds, .options = dv_retrain_options_make()};
    job.options.values[DV_RETRAIN_MODEL] = settings->target;
    job.options.values[DV_RETRAIN_LABELS] = DV_LABELS_MAJORITY;
    job.options.values[DV_RETRAIN_SEARCHED] = 0;
    if (!lab->full) {
        job.options.values[DV_RETRAIN_EPOCHS] = job.options.values[DV_RETRAIN_REPEATS] = 1;
        job.options.values[DV_RETRAIN_SAMPLE] = 200;
        job.options.values[DV_RETRAIN_LAYERS] = DV_LAYERS_FINAL;
    }
    return catalog ? dv_retrain(&job, &lab->context, error) : NULL;
}

static void add_standings(DvLab *lab, const DvStandings *standings, const char *key, const char *name)
{
    const DvFigureKind kind = standings->regress ? DV_FIGURE_NUMBER : DV_FIGURE_SHARE;
    DvRow *rows[DV_N_EXAMS] = {
        dv_lab_add_row(lab, kind, g_strconcat("test/", key, NULL),
                       g_strdup_printf(_("%s, %d added: test"), name, standings->added), NULL),
        dv_lab_add_row(lab, kind, g_strconcat("held_out/", key, NULL),
                       g_strdup_printf(_("%s: %d held out"), name, standings->examined[DV_EXAM_HELD_OUT]),
                       name),
    };
    for (DvExam exam = 0; exam < DV_N_EXAMS; exam++) {
        rows[exam]->values[1] = dv_standings_get(standings, exam, DV_ARM_NOTHING, 0).mean;
        for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
            rows[exam]->values[2 + arm] = dv_standings_get(standings, exam, arm, standings->epochs).mean;
    }
}

/* Each case is a model, or with `by_objective` one of MaXplore's objectives on the first. */
static bool retrain_cases(DvLab *lab, int cases, bool by_objective, GError **error)
{
    const int seeds = dv_lab_get_size(lab, 30, 2000);
    g_autoptr(DvSeeds) training = dv_suite_open_training(lab->suite, true, error);
    DvSettings settings = {0};
    dv_result_add_column(lab->result, "before", _("Before"));
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        dv_result_add_column(lab->result, dv_arm_keys[arm], _(dv_arm_labels[arm]));
    for (int i = 0; training && i < 2 * cases; i++) {
        const DvColumn column = DV_COLUMN_PAPER + i % 2;
        const int model = by_objective ? 0 : i / 2;
        const int objective = by_objective ? DV_OBJECTIVE_TOP_K + i / 2 : DV_OBJECTIVE_DEEPXPLORE;
        const DvSetting *objectives = dv_setting_find("objective");
        const double constraint = lab->suite->features ? DV_CONSTRAINT_RULES : DV_CONSTRAINT_FREE;
        if (!dv_lab_resolve(lab, column, &settings, error, "target", (double)model, "objective",
                            (double)objective, "threshold", 0.0, "sample", (double)seeds,
                            by_objective ? "constraint" : NULL, constraint, NULL))
            return false;
        g_autoptr(DvRetrained) retrained = search_and_retrain(lab, training, &settings, error);
        g_autofree char *key =
            g_strdup_printf("%d/%s", i / 2, column == DV_COLUMN_PAPER ? "paper" : "guided");
        g_autofree char *name = g_strdup_printf(
            "%s, %s", by_objective ? _(objectives->choice_labels[objective]) : lab->suite->models[model].name,
            strchr(key, '/') + 1);
        if (!retrained)
            return false;
        add_standings(lab, &retrained->standings, key, name);
    }
    dv_result_remark(lab->result, _("Labels by majority. Epochs: %d. Random seeds: %d."),
                     dv_lab_pick(lab, 1, 5), dv_lab_pick(lab, 1, 3));
    dv_lab_remark_search(lab, &settings, seeds);
    dv_result_plot(lab->result, _("On held-out findings"));
    return training != NULL;
}

bool dv_run_retraining(DvLab *lab, GError **error)
{
    dv_result_remark(
        lab->result, "%s",
        /* xgettext:no-c-format */
        _("Published: 1 to 3% more test accuracy with findings than with random or FGSM inputs."));
    return retrain_cases(lab, dv_lab_pick(lab, 1, lab->suite->n_models), false, error);
}

bool dv_run_maxplore_retraining(DvLab *lab, GError **error)
{
    dv_result_remark(lab->result, _("The paper leaves this open. The model is %s."),
                     lab->suite->models[0].name);
    return retrain_cases(lab, 2, true, error);
}

bool dv_run_pollution(DvLab *lab, GError **error)
{
    if (g_strcmp0(lab->suite->bundled, "digits") != 0)
        return dv_refuse(error,
                         _("This one is staged on “digits”. For other data, use “diverge-cli pollution”."));
    DvOptions options = dv_pollution_options_make();
    options.values[DV_POLLUTION_FIRST] = dv_lab_pick(lab, 3000, DV_UNSET);
    options.values[DV_POLLUTION_GENERATED] = dv_lab_pick(lab, 10, 100);
    dv_lab_add_presets(lab);
    DvRow *rows[DV_N_SUSPICIONS];
    for (DvSuspicion score = 0; score < DV_N_SUSPICIONS; score++)
        rows[score] = dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup(dv_suspicion_keys[score]),
                                     g_strdup(_(dv_suspicion_labels[score])), _(dv_suspicion_labels[score]));
    DvRow *generated =
        dv_lab_add_row(lab, DV_FIGURE_COUNT, g_strdup("generated"), g_strdup(_("Generated inputs")), NULL);
    for (DvColumn column = DV_COLUMN_PAPER; column <= DV_COLUMN_GUIDED; column++) {
        DvSettings settings;
        if (!dv_lab_resolve(lab, column, &settings, error, "threshold", 0.0, NULL))
            return false;
        const DvChoices choices = dv_settings_to_choices(lab->suite, &settings);
        g_autoptr(DvPollution) pollution =
            dv_pollution_demonstrate(options, &choices, dv_lab_pick(lab, 1, 8), &lab->context, error);
        if (!pollution)
            return false;
        for (DvSuspicion score = 0; score < DV_N_SUSPICIONS; score++)
            rows[score]->values[column] = pollution->detections[score].found;
        generated->values[column] = pollution->generated;
        if (column == DV_COLUMN_PAPER)
            dv_lab_remark_search(lab, &settings, dv_seeds_count(lab->seeds));
        if (column == DV_COLUMN_GUIDED)
            dv_result_remark(lab->result,
                             _("The share found, flagging as many as are polluted: %d of %d samples."),
                             pollution->polluted, pollution->examined);
    }
    dv_result_plot(lab->result, _("Polluted samples found"));
    return true;
}
