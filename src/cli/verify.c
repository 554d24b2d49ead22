#include "findings/verify.h"
#include "cli/command.h"
#include "findings/fingerprint.h"
#include "findings/run-seeds.h"
#include "findings/shards.h"

static void add_list(cJSON *json, const char *key, const GPtrArray *texts)
{
    cJSON *array = cJSON_AddArrayToObject(json, key);
    for (guint i = 0; i < texts->len; i++)
        cJSON_AddItemToArray(array, cJSON_CreateString(texts->pdata[i]));
}

static void print_json(const DvInvocation *call, const DvDescription *run, const DvVerification *result,
                       bool with_seeds)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "findings", result->findings);
    cJSON_AddNumberToObject(json, "confirmed", result->confirmed);
    cJSON_AddNumberToObject(json, "mended", result->mended->len);
    cJSON_AddNumberToObject(json, "agreed_wrongly", result->agreed_wrongly->len);
    cJSON_AddBoolToObject(json, "other_models", result->other_models);
    cJSON_AddBoolToObject(json, "complete", run->complete);
    cJSON_AddBoolToObject(json, "seeds_compared", with_seeds && !result->other_models);
    cJSON_AddBoolToObject(json, "labels_compared", result->labels_compared);
    add_list(json, "mended_ids", result->mended);
    add_list(json, "agreed_wrongly_ids", result->agreed_wrongly);
    add_list(json, "problems", result->problems);
    dv_print_json(call, json);
}

static void print_regression(const DvVerification *result)
{
    for (guint i = 0; i < result->mended->len; i++)
        g_print(_("%s: mended\n"), (const char *)result->mended->pdata[i]);
    for (guint i = 0; i < result->agreed_wrongly->len; i++)
        g_print(_("%s: the models agree, but on a wrong answer\n"),
                (const char *)result->agreed_wrongly->pdata[i]);
    g_print(_("These are not the run's models, or not its runtime. Findings: %d. Still split them: %d. "
              "Mended: %u. Agreed "
              "wrongly: %u.\n"),
            result->findings, result->confirmed, result->mended->len, result->agreed_wrongly->len);
}

static void report(const DvInvocation *call, const DvDescription *run, const DvVerification *result,
                   bool with_seeds)
{
    for (guint i = 0; i < result->problems->len; i++)
        g_printerr("%s\n", (const char *)result->problems->pdata[i]);
    if (call->json) {
        print_json(call, run, result, with_seeds);
        return;
    }

    if (result->other_models)
        print_regression(result);
    else
        g_print(ngettext("%d of %d finding confirmed.\n", "%d of %d findings confirmed.\n", result->findings),
                result->confirmed, result->findings);
    if (!run->complete)
        g_print("%s\n", dv_ending_describe(DV_ENDED_NOT));
    if (!with_seeds && !result->other_models)
        g_print(_("The original seeds were not found, so only their copies were used. --seeds says where "
                  "they are.\n"));
}

/* Seeds whose labels are gone can still be compared, so those are then opened without. */
static DvSeeds *open_seeds(const DvDescription *run, const DvSuite *suite, const DvSource *source,
                           bool *with_labels, GError **error)
{
    g_autoptr(GError) trouble = NULL;
    DvSeeds *seeds = dv_open_seeds(suite, source, &trouble);
    if (!seeds)
        seeds = dv_seeds_open(
            source, (DvSeedRules){suite->input, suite->framing, .features = suite->features}, error);
    const bool had_labels = g_strcmp0(run->labels_checksum, DV_NO_LABELS_CHECKSUM) != 0;
    *with_labels =
        seeds && !trouble &&
        (dv_seeds_have_labels(seeds) || !had_labels || dv_run_seeds_count_relabelled(run, seeds) == 0);
    if (seeds && !*with_labels)
        dv_warn(_("The recorded labels were not checked. %s"),
                trouble ? trouble->message : _("The seeds have none now; --labels says where they are."));
    return seeds;
}

/* A regression test must not pass for want of findings. */
static bool check_mended(const DvDescription *run, const DvVerification *result, GError **error)
{
    if (!run->complete)
        return dv_fail(error,
                       _("%s: The run has not finished, so it may lack findings that are not mended. Finish "
                         "it with “run --resume”."),
                       run->folder);
    if (dv_shards_are_missing(run))
        return dv_fail(
            error,
            _("%s: Shards are missing, so it may lack findings that are not mended. Merge all of them."),
            run->folder);
    if (result->findings == 0)
        return dv_fail(error, _("%s: The run has no findings, so it cannot show that any are mended."),
                       run->folder);
    return result->other_models
               ? (int)result->mended->len == result->findings
               : dv_fail(error,
                         _("%s: These are the run's own models, so nothing is mended. Name the new "
                           "ones with --suite."),
                         run->folder);
}

static bool run(DvInvocation *call, GError **error)
{
    char *other_suite = NULL;
    DvSource moved = {0};
    bool expect_mended = false;
    const DvFlag flags[] = {
        {"suite", N_("Where the run's suite has moved to, or new models to try the findings on."),
         N_("SUITE"), .path = &other_suite},
        {"seeds", N_("Where the run's seeds are, if they have moved."), N_("PATH"), .path = &moved.path},
        {"labels", N_("Where the run's labels are, if they have moved."), N_("FILE"), .path = &moved.labels},
        DV_LABEL_CHOICE_FLAGS("", moved),
        {"expect-mended",
         N_("End with status 0 only if every finding is mended, as a regression test should."),
         .on = &expect_mended},
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;
    g_autoptr(DvDescription) description = dv_description_open_run(call->arguments[0], error);
    g_autoptr(DvSuite) suite =
        description ? dv_description_load_suite(description, other_suite, error) : NULL;
    if (!suite || (!other_suite && !dv_description_check_models(description, suite, error)))
        return false;
    g_autoptr(GError) other_runtime = NULL;
    if (!dv_outside_attach(suite, &call->runtime, NULL, error))
        return false;
    if (!dv_description_check_runtime(description, suite, &other_runtime) && description->runtime) {
        if (!suite->outside && !other_suite) {
            g_propagate_error(error, g_steal_pointer(&other_runtime));
            return false;
        }
        dv_warn("%s", other_runtime->message);
    }

    /* A run holds copies of its seeds, so it can be checked on a machine without the originals. */
    g_auto(DvSource) source = dv_run_seeds_locate(description, suite, &moved);
    const bool with_seeds = (moved.path || (source.path && g_file_test(source.path, G_FILE_TEST_EXISTS))) &&
                            dv_description_check_models(description, suite, NULL);
    bool with_labels = false;
    g_autoptr(DvSeeds) seeds =
        with_seeds ? open_seeds(description, suite, &source, &with_labels, error) : NULL;
    g_auto(DvVerification) result = {0};
    if ((with_seeds && !seeds) ||
        !dv_verify(description, suite, call->device, seeds, with_labels, &result, error))
        return false;

    report(call, description, &result, with_seeds);
    return (expect_mended ? check_mended(description, &result, error)
                          : result.confirmed == result.findings) &&
           result.problems->len == 0;
}

const DvCommand dv_verify_command = {
    .name = "verify",
    .arguments = N_("FOLDER"),
    .summary =
        N_("Check that each saved finding still splits the models, or which ones new models have mended."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE | DV_TAKES_RUNTIME,
    .run = run,
};
