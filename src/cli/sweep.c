#include "campaign/sweep.h"
#include "cli/command.h"
#include "cli/interrupt.h"
#include "cli/progress.h"
#include "runtime/label-check.h"

#define DEFAULT_SEEDS 200

enum {
    AXIS_WIDTH = 12,
    MEASURE_WIDTH = 20,
};

static DvChoices list_varied(const DvSweepResult *result, const DvCell *cell)
{
    DvChoices choices = {0};
    for (int axis = 0; axis < 2 && result->axes[axis].setting; axis++)
        dv_choices_set(&choices, result->axes[axis].setting,
                       dv_setting_get(result->axes[axis].setting, &cell->settings));
    return choices;
}

static void print_json(const DvInvocation *call, const DvSweepResult *result)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddBoolToObject(json, "complete", result->done == 1);
    cJSON *cells = cJSON_AddArrayToObject(json, "cells");
    for (const DvCell *cell = result->cells; cell < result->cells + result->n_cells; cell++) {
        const DvChoices varied = list_varied(result, cell);
        cJSON *item = dv_json_append_object(cells);
        cJSON_AddItemToObject(item, "settings", dv_choices_to_json(&varied));
        cJSON_AddNumberToObject(item, "seeds", cell->seeds);
        cJSON_AddNumberToObject(item, "found", cell->found);
        cJSON_AddBoolToObject(item, "unbeaten", cell->unbeaten);
        for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++) {
            cJSON *estimate = cJSON_AddObjectToObject(item, dv_measure_keys[measure]);
            cJSON_AddNumberToObject(estimate, "value", cell->measures[measure].value);
            cJSON_AddNumberToObject(estimate, "low", cell->measures[measure].low);
            cJSON_AddNumberToObject(estimate, "high", cell->measures[measure].high);
        }
    }
    dv_print_json(call, json);
}

/* With no cell, the heading. */
static void print_row(const DvSweepResult *result, const DvCell *cell)
{
    g_print("%s ", cell && cell->unbeaten ? "*" : " ");
    for (int axis = 0; axis < 2 && result->axes[axis].setting; axis++) {
        const DvSetting *setting = result->axes[axis].setting;
        g_autofree char *text = cell ? dv_setting_format(setting, dv_setting_get(setting, &cell->settings))
                                     : g_strdup(setting->name);
        dv_print_padded(text, MAX(AXIS_WIDTH, (int)strlen(setting->name) + 2));
    }
    for (DvMeasure measure = 0; measure < DV_N_MEASURES; measure++) {
        g_autofree char *value = cell ? dv_measure_format(measure, cell->measures[measure].value)
                                      : g_strdup(_(dv_measure_labels[measure]));
        g_autofree char *interval =
            cell ? dv_measure_format_interval(measure, cell->measures[measure]) : g_strdup("");
        g_autofree char *text = *interval ? g_strdup_printf("%s (%s)", value, interval) : g_strdup(value);
        dv_print_padded(text, measure + 1 < DV_N_MEASURES ? MEASURE_WIDTH : 0);
    }
    g_print("\n");
}

static void print_table(const DvSweepResult *result)
{
    print_row(result, NULL);
    for (int i = 0; i < result->n_cells; i++)
        print_row(result, &result->cells[i]);
    g_print(_("\nSeeds in each row: %d. In brackets: 95%% intervals. *: no other row beats it on both seeds "
              "found and distance.\n"),
            result->cells[result->n_cells - 1].seeds);
}

static bool carry_out(const DvInvocation *call, DvSweep *sweep, DvCampaignPool *pool, GError **error)
{
    const DvSweepResult *result = dv_sweep_get_result(sweep);
    g_auto(DvProgress) progress = dv_progress_start();
    while (result->done < 1 && !dv_campaign_pool_is_cancelled(pool)) {
        if (!dv_sweep_advance(sweep, pool, error))
            return false;
        dv_progress_update(&progress, result->done, _("seeds in each cell: %d"),
                           result->cells[result->n_cells - 1].seeds);
    }
    dv_progress_clear(&progress);
    if (call->json)
        print_json(call, result);
    else
        print_table(result);
    return result->done == 1;
}

/* A setting that is varied counts as given in each cell, unless a flag gave it too and is overruled. */
static void audit_cells(DvInvocation *call, const DvSuite *suite, const DvSeeds *seeds,
                        const DvSweepResult *result)
{
    const DvChoices flags = call->audit.given;
    for (const DvCell *cell = result->cells; cell < result->cells + result->n_cells; cell++) {
        call->audit.given = list_varied(result, cell);
        dv_choices_lay_over(&call->audit.given, &flags);
        dv_audit_note(&call->audit, suite, &cell->settings, dv_seeds_count(seeds), DV_WORK_ALL);
    }
    dv_audit_report(&call->audit);
}

static bool run(DvInvocation *call, GError **error)
{
    GStrv varied = NULL;
    const DvFlag flags[] = {
        {"vary",
         N_("A setting and its values: step=1,4,16, step=1:16:3, or constraint. Give it once or twice."),
         N_("SETTING=VALUES"), .list = &varied},
        DV_NO_MORE_FLAGS,
    };
    GCancellable *cancellable = dv_interrupt_catch();
    DvSweepAxis axes[2] = {0};
    if (!dv_invocation_parse(call, flags, error))
        return false;
    if (!varied || g_strv_length(varied) > 2)
        return dv_refuse(error, _("Name one or two settings to try, as in --vary step=1:16:5."));
    for (int i = 0; varied[i]; i++)
        if (!dv_sweep_axis_parse(&axes[i], varied[i], error))
            return false;
    if (!dv_choices_have(&call->choices, "first") && !dv_choices_have(&call->choices, "sample") &&
        !dv_choices_have(&call->choices, "to-seed"))
        dv_choices_set(&call->choices, dv_setting_find("first"), DEFAULT_SEEDS);

    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], NULL, error);
    g_autoptr(DvSeeds) seeds = suite ? dv_open_seeds(suite, &call->seeds, error) : NULL;
    g_autoptr(DvSweep) sweep = seeds ? dv_sweep_new(suite, seeds, &call->choices, axes, error) : NULL;
    if (!sweep)
        return false;
    const DvSweepResult *result = dv_sweep_get_result(sweep);
    audit_cells(call, suite, seeds, result);
    const DvLoad load = dv_sweep_get_load(sweep, call->threads);
    g_autoptr(DvRunner) runner = dv_runner_new(suite, call->device, load, 1, error);
    if (runner)
        dv_labels_check(runner, seeds, cancellable);
    g_auto(DvProgress) profiling = dv_progress_start();
    if (runner &&
        !dv_sweep_prepare(sweep, runner,
                          &(DvRunContext){call->threads, cancellable, dv_progress_tell, .data = &profiling},
                          error))
        return false;
    dv_progress_clear(&profiling);
    g_autoptr(DvCampaignPool) pool =
        runner
            ? dv_campaign_pool_new(runner, (DvRunContext){call->threads, cancellable, .device = call->device},
                                   load.batch, error)
            : NULL;
    return pool && carry_out(call, sweep, pool, error);
}

const DvCommand dv_sweep_command = {
    .name = "sweep",
    .arguments = N_("SUITE --vary SETTING=VALUES"),
    .summary = N_("Try each combination of one or two settings on the same seeds, 200 by default."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_SETTINGS,
    .run = run,
};
