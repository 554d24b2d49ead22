#include <math.h>

#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "experiment/lab.h"
#include "export/export.h"
#include "export/figure.h"
#include "runtime/label-check.h"
#include "suite/words.h"

static void list_experiments(const DvInvocation *call)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *names = cJSON_AddArrayToObject(json, "experiments");
    for (const DvExperiment *experiment = dv_experiments; experiment->name; experiment++) {
        cJSON_AddItemToArray(names, cJSON_CreateString(experiment->name));
        if (!call->json)
            g_print("%-21s%s\n", experiment->name, _(experiment->summary));
    }
    if (call->json)
        dv_print_json(call, json);
}

static bool report(const DvInvocation *call, const DvExperiment *experiment, const DvLab *lab,
                   const DvResult *result, const char *plot, GError **error)
{
    g_autoptr(cJSON) json = dv_result_to_json(result);
    g_autofree char *table = dv_result_format(result);
    g_autofree char *name = g_filename_display_name(plot);
    cJSON_AddStringToObject(json, "plot", name);
    if (call->json)
        dv_print_json(call, json);
    else
        g_print("%s: %s\n\n%s%s", lab->suite->name, _(experiment->summary), table,
                lab->full ? "" : _("This is the quick size. Add --full for the paper's.\n"));

    DvBox box;
    DvCanvas canvas = dv_figure_begin(900, 380, &box);
    dv_chart_draw(result->chart, &canvas, box, NAN);
    g_autoptr(DvFigure) figure = dv_figure_end(&canvas);
    g_autoptr(GBytes) bytes = dv_figure_encode(figure, dv_export_guess_format(plot) - DV_EXPORT_PNG);
    if (!dv_export_write_file(plot, bytes, true, error))
        return false;
    if (!call->json)
        g_print(_("The plot is in %s.\n"), name);
    return true;
}

static bool carry_out(const DvInvocation *call, DvLab lab, const char *plot, GError **error)
{
    const DvExperiment *experiment = dv_experiments;
    while (experiment->name && !g_str_equal(experiment->name, call->arguments[0]))
        experiment++;
    if (!experiment->name)
        return dv_refuse(error, _("There is no experiment “%s”. “diverge-cli experiment” lists them."),
                         call->arguments[0]);
    g_autoptr(DvSuite) suite =
        dv_open_suite(call->arguments[1] ? call->arguments[1] : "digits", lab.context.cancellable, error);
    g_autoptr(DvSeeds) seeds = suite ? dv_open_seeds(suite, &call->seeds, error) : NULL;
    g_autoptr(DvRunner) runner =
        seeds
            ? dv_runner_new(suite, call->device, (DvLoad){lab.full ? 1e5 : 1e3, 32, call->threads}, 1, error)
            : NULL;
    if (runner)
        dv_labels_check(runner, seeds, lab.context.cancellable);
    g_auto(DvProgress) progress = dv_progress_start();
    lab.suite = suite;
    lab.seeds = seeds;
    lab.runner = runner;
    lab.context.data = &progress;
    g_autoptr(DvResult) result = runner ? dv_experiment_run(experiment, lab, error) : NULL;
    dv_progress_clear(&progress);
    if (result && dv_suite_mark_seeds(suite, seeds))
        dv_result_remark(result, _("The seeds are %s."), dv_suite_translate(suite->seeds_are));
    if (result)
        dv_audit_report(&call->audit);
    return result && report(call, experiment, &lab, result, plot, error);
}

/* One that no file has yet. */
static char *name_plot(const char *experiment)
{
    for (int number = 1;; number++) {
        g_autofree char *name = g_strdup_printf(number == 1 ? "%s.png" : "%s-%d.png", experiment, number);
        if (!g_file_test(name, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&name);
    }
}

static bool run(DvInvocation *call, GError **error)
{
    DvLab lab = {
        .context = {.cancellable = dv_interrupt_catch(), .tell = dv_progress_tell, .audit = &call->audit}};
    bool replace = false;
    char *plot = NULL;
    const DvFlag flags[] = {
        {"full", N_("Run it at the paper's size."), .on = &lab.full},
        {"size", N_("How many seeds or inputs to use, in place of that size's."), .whole = &lab.size,
         .low = 1, .high = 1000000},
        {"plot", N_("The PNG, SVG or PDF file for the plot; by default a new one here."), N_("FILE"),
         .path = &plot},
        DV_REPLACE_FLAG(replace),
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;
    if (!call->arguments) {
        list_experiments(call);
        return true;
    }
    g_autofree char *named = plot ? NULL : name_plot(call->arguments[0]);
    plot = plot ? plot : named;
    if (dv_export_guess_format(plot) < DV_EXPORT_PNG || dv_export_guess_format(plot) > DV_EXPORT_PDF)
        return dv_refuse(error, _("%s: End the name with .png, .svg or .pdf."), plot);
    for (const char *const *own =
             (const char *const[]){"preset", "objective", "target", "layer", "first", NULL};
         *own; own++)
        if (dv_choices_have(&call->choices, *own))
            return dv_refuse(error, _("An experiment chooses “%s” itself. For fewer seeds, give --size."),
                             *own);
    lab.choices = call->choices;
    lab.context.threads = call->threads;
    return dv_check_destination(plot, replace, error) && carry_out(call, lab, plot, error);
}

const DvCommand dv_experiment_command = {
    .name = "experiment",
    .arguments = N_("[NAME [SUITE]]"),
    .summary = N_("Repeat a published experiment, and print its figures beside ours."),
    .most_arguments = 2,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_ASCENT,
    .run = run,
};
