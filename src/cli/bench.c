#include "campaign/bench.h"
#include "cli/command.h"

static void report(const DvInvocation *call, DvBenchResult result, int batch, DvPlace place)
{
    const double rate = (double)result.steps / result.seconds;
    const int threads = result.threads;
    if (!call->json) {
        g_print(_("%.0f steps a second (batch %d, threads %d, %s with %s kernels)\n"), rate, batch, threads,
                place.backend->device, place.backend->kernels);
        if (place.gpu)
            g_print("%s\n", place.gpu);
        return;
    }
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "steps_per_second", rate);
    cJSON_AddStringToObject(json, "device", place.backend->device);
    cJSON_AddStringToObject(json, "kernels", place.backend->kernels);
    if (place.gpu)
        cJSON_AddStringToObject(json, "card", place.gpu);
    if (place.reason)
        cJSON_AddStringToObject(json, "why_cpu", place.reason);
    cJSON_AddNumberToObject(json, "batch", batch);
    cJSON_AddNumberToObject(json, "threads", threads);
    cJSON_AddNumberToObject(json, "steps", (double)result.steps);
    cJSON_AddNumberToObject(json, "seconds", result.seconds);
    dv_print_json(call, json);
}

static bool run(DvInvocation *call, GError **error)
{
    int batch = 1;
    double seconds = 2;
    char *seeds_path = NULL;
    const DvFlag flags[] = {
        {"batch", N_("How many inputs to step at once, over all threads; 1 by default."), .whole = &batch,
         .low = 1, .high = DV_MAX_BATCH},
        {"seconds", N_("For how long to step; 2 by default."), .number = &seconds, .high = 3600},
        {"seeds", N_("A file or a folder of inputs, in place of the suite's seeds."), N_("PATH"),
         .path = &seeds_path},
        DV_NO_MORE_FLAGS,
    };

    if (!dv_invocation_parse(call, flags, error))
        return false;

    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], NULL, error);
    if (suite && !suite->features && !dv_choices_have(&call->choices, "constraint"))
        dv_choices_set(&call->choices, dv_setting_find("constraint"), DV_CONSTRAINT_FREE);
    DvChoices choices = call->choices; /* It times the step of an ascent, and no other */
    dv_choices_set(&choices, dv_setting_find("strategy"), DV_STRATEGY_ASCENT);
    dv_choices_set(&choices, dv_setting_find("passes"), DV_UNSET);
    if (!suite || !dv_settings_resolve(suite, &choices, &settings, error))
        return false;

    /* A step that starts a walk back leaves out the neuron values, which belong to the step that is timed. */
    settings.walk_back = false;
    dv_invocation_audit(call, suite, &settings, NULL, DV_WORK_ASCENT | DV_WORK_COVERAGE);

    const bool has_seeds = seeds_path || suite->seeds.path;
    g_autoptr(DvSeeds) seeds = has_seeds ? dv_open_inputs(suite, seeds_path, error) : NULL;
    const DvLoad load = {1e9, batch, call->threads}; /* The start is not timed */
    g_autoptr(DvRunner) runner =
        seeds || !has_seeds ? dv_runner_new(suite, call->device, load, 1, error) : NULL;

    DvBenchResult result;
    if (!runner || !dv_bench(runner, seeds, &settings, batch, call->threads, seconds, &result, error))
        return false;
    report(call, result, batch, dv_runner_get_place(runner));
    return true;
}

const DvCommand dv_bench_command = {
    .name = "bench",
    .arguments = N_("SUITE"),
    .summary = N_("Measure how many steps of the search this machine takes in a second."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SETTINGS,
    .run = run,
};
