#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "draw/improve-plots.h"
#include "export/export.h"
#include "export/improved.h"

enum {
    COLUMN = 20,
};

static void print_row(const DvStandings *standings, const char *label, DvArm arm, int epoch,
                      DvFreshSearch search)
{
    dv_print_padded(label, COLUMN / 2 + 2);
    for (DvExam exam = 0; exam < DV_N_EXAMS; exam++) {
        const DvSpan span = dv_standings_get(standings, exam, arm, epoch);
        g_autofree char *mean = dv_standings_format(standings, span.mean);
        g_autofree char *range = dv_standings_format(standings, span.most - span.least);
        g_autofree char *both =
            epoch > 0 && standings->repeats > 1 ? g_strdup_printf("%s (%s)", mean, range) : NULL;
        dv_print_padded(both ? both : mean, COLUMN + 2);
    }
    g_autofree char *found = dv_fresh_search_format(search);
    g_print("%s\n", found);
}

static void print(const DvStandings *standings, const DvSuite *suite, const char *folder)
{
    g_autofree char *sentence = dv_standings_describe(standings);
    g_autofree char *name = g_filename_display_name(folder);
    g_print("%s. %s\n\n", suite->models[standings->model].name, sentence);
    dv_print_padded(_("Added"), COLUMN / 2 + 2);
    dv_print_padded(standings->regress ? _("Test error") : _("Test accuracy"), COLUMN + 2);
    dv_print_padded(_("Held-out findings"), COLUMN + 2);
    g_print("%s\n", _("A fresh search finds"));
    print_row(standings, _("Before"), DV_ARM_NOTHING, 0, standings->before);
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        print_row(standings, _(dv_arm_labels[arm]), arm, standings->epochs, standings->after[arm]);
    if (standings->repeats > 1)
        g_print(_("\nMeans over %d random seeds, with the width of their range in brackets."),
                standings->repeats);
    g_print(_("\nThe model with the findings added, and its suite, are in %s.\n"), name);
}

static bool retrain(const DvInvocation *call, DvRetraining job, const char *folder, GCancellable *cancellable,
                    GError **error)
{
    g_auto(DvProgress) progress = dv_progress_start();
    g_autoptr(DvRetrained) result = dv_retrain(
        &job, &(DvRunContext){call->threads, cancellable, dv_progress_tell, .data = &progress}, error);
    dv_progress_clear(&progress);
    if (!result || !dv_export_retrained(result, folder, error))
        return false;
    g_autoptr(cJSON) json = dv_standings_to_json(&result->standings);
    if (call->json)
        dv_print_json(call, json);
    else
        print(&result->standings, job.suite, folder);
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    char *folder = NULL;
    char *moved = NULL;
    DvSource data = {0};
    DvSource tests = {0};
    const DvFlag flags[] = {
        {"out", N_("A new folder for the model, its suite and the scores."), N_("FOLDER"), .path = &folder,
         .if_missing = N_("Say where the new model should go, with --out FOLDER.")},
        {"suite", N_("The suite, in place of the run's own."), N_("SUITE"), .path = &moved},
        {"data", N_("What to train on, in place of the suite's training data."), N_("PATH"),
         .path = &data.path},
        {"labels", N_("Its labels, if they are not with it."), N_("FILE"), .path = &data.labels},
        DV_LABEL_CHOICE_FLAGS("", data),
        {"test", N_("What to test on, in place of the suite's seeds."), N_("PATH"), .path = &tests.path},
        {"test-labels", N_("Its labels, if they are not with it."), N_("FILE"), .path = &tests.labels},
        DV_LABEL_CHOICE_FLAGS("test-", tests),
        DV_NO_MORE_FLAGS,
    };
    GCancellable *cancellable = dv_interrupt_catch();
    DvOptions options = dv_retrain_options_make();
    dv_flags_add_list(call->flags, flags);
    dv_invocation_add_options(call, &options);
    if (!dv_invocation_parse(call, NULL, error))
        return false;
    g_autoptr(DvCatalog) catalog = dv_export_check_folder(folder, error)
                                       ? dv_catalog_open(call->arguments[0], cancellable, error)
                                       : NULL;
    g_autoptr(DvMarks) marks = catalog ? dv_marks_load(catalog->run, error) : NULL;
    g_autoptr(DvSuite) suite = marks ? dv_description_load_suite(catalog->run, moved, error) : NULL;
    g_autoptr(DvSeeds) training = suite ? dv_suite_open_labelled(suite, &data, error) : NULL;
    g_autoptr(DvSeeds) test = training ? dv_open_seeds(suite, &tests, error) : NULL;
    return test && retrain(call, (DvRetraining){suite, catalog, marks, training, test, .options = options},
                           folder, cancellable, error);
}

const DvCommand dv_retrain_command = {
    .name = "retrain",
    .arguments = N_("RUN --out FOLDER"),
    .summary = N_("Train a model on with a run's findings, beside random and FGSM inputs."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_CPU_ONLY,
    .run = run,
};
