#include "cli/command.h"
#include "cli/progress.h"

static bool measure(DvRunner *runner, const DvSeeds *seeds, int count, DvCoverage *coverage, GError **error)
{
    g_auto(DvProgress) progress = dv_progress_start();
    g_autofree float *neurons = dv_neurons_new(runner->suite);
    for (int i = 0; i < count; i++) {
        if (!dv_seeds_read(seeds, i, dv_runner_get_input(runner, 0), error) ||
            !dv_runner_forward(runner, 1, NULL, error))
            return false;
        dv_neurons_measure(runner, 0, neurons);
        dv_coverage_add(coverage, neurons, i);
        dv_progress_update(&progress, (i + 1.0) / count, _("input %d of %d"), i + 1, count);
    }
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *criterion = NULL;
    const GOptionEntry options[] = {
        {"criterion", 0, 0, G_OPTION_ARG_STRING, &criterion, N_("What to count: neuron coverage."), "nc"},
        G_OPTION_ENTRY_NULL,
    };
    if (!dv_invocation_parse(call, options, error))
        return false;
    if (criterion && !g_str_equal(criterion, "nc"))
        return dv_refuse(error, _("“%s” cannot be “%s”. Choose from: %s."), "--criterion", criterion, "nc");

    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], NULL, error);
    if (!suite || !dv_settings_resolve(suite, &call->choices, &settings, error))
        return false;
    g_autoptr(DvSeeds) seeds = dv_open_seeds(suite, call->seeds, call->labels, error);
    if (!seeds)
        return false;

    const int count =
        settings.first != DV_UNSET ? MIN(settings.first, dv_seeds_count(seeds)) : dv_seeds_count(seeds);
    g_autoptr(DvRunner) runner =
        dv_runner_new(suite, call->device, (DvLoad){count / 2.0, 1, call->threads}, 1, error);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(suite);
    if (!runner || !dv_runner_set_threads(runner, call->threads, error) ||
        !measure(runner, seeds, count, coverage, error))
        return false;

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "inputs", count);
    dv_coverage_add_to_json(coverage, dv_settings_get_rule(&settings), json);
    if (call->json) {
        dv_print_json(json);
    } else {
        g_print(ngettext("Over %d input:\n", "Over %d inputs:\n", count), count);
        dv_print_coverage(json, dv_settings_get_rule(&settings));
    }
    return true;
}

const DvCommand dv_coverage_command = {
    .name = "coverage",
    .arguments = N_("SUITE"),
    .summary = N_("Count the neurons that a set of inputs covers."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_RULE,
    .run = run,
};
