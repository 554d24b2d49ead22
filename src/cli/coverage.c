#include "cli/command.h"
#include "cli/coverage-details.h"
#include "cli/progress.h"
#include "runtime/label-check.h"

typedef struct {
    bool layers, uncovered, thresholds;
    char *neuron, *shared, *shared_classes;
    int compared;
} Wishes;

static bool add_details(const DvDetails *details, const Wishes *wishes, const DvSettings *settings,
                        const DvRunContext *context, GError **error)
{
    if (wishes->layers)
        dv_details_add_layers(details);
    if (wishes->uncovered)
        dv_details_add_uncovered(details);
    if (wishes->thresholds)
        dv_details_add_thresholds(details);
    if ((wishes->neuron && !dv_details_add_neuron(details, wishes->neuron, context, error)) ||
        (wishes->shared && !dv_details_add_shared(details, wishes->shared, false, error)) ||
        (wishes->shared_classes && !dv_details_add_shared(details, wishes->shared_classes, true, error)))
        return false;
    if (!wishes->compared)
        return true;
    g_autoptr(DvRivals) rivals =
        dv_rivals_gather(details->runner, details->seeds, settings, wishes->compared, context, error);
    if (!rivals || !dv_rivals_add_cover(rivals, details->runner, details->seeds, settings, wishes->compared,
                                        context, error))
        return false;
    dv_details_add_rivals(details, rivals);
    return true;
}

static bool measure(DvInvocation *call, const Wishes *wishes, const DvSuite *suite, const DvSeeds *seeds,
                    const DvSettings *settings, GError **error)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(settings);
    const int count = MIN(settings->first == DV_UNSET ? G_MAXINT : settings->first, dv_seeds_count(seeds));
    g_auto(DvProgress) progress = dv_progress_start();
    const DvRunContext context = {call->threads, NULL, dv_progress_tell, .data = &progress,
                                  .audit = &call->audit};
    g_autoptr(DvRunner) runner =
        dv_runner_new(suite, call->device, (DvLoad){count / 2.0, 1, call->threads}, 1, error);
    g_autoptr(DvCensus) census = runner ? dv_census_take(runner, seeds, count, rule, &context, error) : NULL;
    if (!census)
        return false;
    dv_labels_check(runner, seeds, NULL);

    g_autoptr(cJSON) json = cJSON_CreateObject();
    g_autoptr(GString) text = g_string_new(NULL);
    cJSON_AddNumberToObject(json, "inputs", count);
    dv_coverage_add_to_json(census->coverage, rule, json);
    if (!add_details(&(DvDetails){runner, seeds, census, rule, json, text}, wishes, settings, &context,
                     error))
        return false;
    dv_progress_clear(&progress);
    dv_invocation_audit(call, suite, settings, seeds, DV_WORK_COVERAGE);
    if (call->json) {
        dv_print_json(call, json);
    } else {
        g_print(ngettext("Over %d input:\n", "Over %d inputs:\n", count), count);
        dv_print_coverage(json, rule);
        g_print("%s", text->str);
    }
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    Wishes wishes = {0};
    const DvFlag flags[] = {
        {"layers", N_("Count each layer too."), .on = &wishes.layers},
        {"uncovered", N_("List the channels that nothing has covered."), .on = &wishes.uncovered},
        {"thresholds", N_("Give the coverage at each threshold from 0 to 1."), .on = &wishes.thresholds},
        {"neuron", N_("Give a neuron's training range, and the inputs that excite it most."),
         N_("MODEL:LAYER:CHANNEL"), .text = &wishes.neuron},
        {"shared", N_("Count the neurons that two inputs share."), "A,B", .text = &wishes.shared},
        {"shared-classes", N_("The same for two classes."), "A,B", .text = &wishes.shared_classes},
        {"compare",
         N_("Set this many generated, FGSM and random inputs side by side, with those of “cover”."),
         .whole = &wishes.compared, .low = 1, .high = G_MAXINT},
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;
    DvSettings settings;
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], NULL, error);
    if (!suite || !dv_settings_resolve(suite, &call->choices, &settings, error))
        return false;
    g_autoptr(DvSeeds) seeds = dv_open_seeds(suite, &call->seeds, error);
    return seeds && measure(call, &wishes, suite, seeds, &settings, error);
}

const DvCommand dv_coverage_command = {
    .name = "coverage",
    .arguments = N_("SUITE"),
    .summary = N_("Count the neurons that a set of inputs covers."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_SEEDS | DV_TAKES_ASCENT,
    .run = run,
};
