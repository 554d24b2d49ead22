#include "search/verify.h"
#include "cli/command.h"

static void report(const DvInvocation *call, const DvRunReader *reader, const DvVerification *result,
                   bool with_seeds)
{
    for (guint i = 0; i < result->problems->len; i++)
        g_printerr("%s\n", (const char *)result->problems->pdata[i]);

    if (call->json) {
        g_autoptr(cJSON) json = cJSON_CreateObject();
        cJSON_AddNumberToObject(json, "findings", result->findings);
        cJSON_AddNumberToObject(json, "confirmed", result->confirmed);
        cJSON_AddBoolToObject(json, "complete", reader->complete);
        cJSON_AddBoolToObject(json, "seeds_compared", with_seeds);
        cJSON *problems = cJSON_AddArrayToObject(json, "problems");
        for (guint i = 0; i < result->problems->len; i++)
            cJSON_AddItemToArray(problems, cJSON_CreateString(result->problems->pdata[i]));
        dv_print_json(json);
        return;
    }

    g_print(ngettext("%d of %d finding confirmed.\n", "%d of %d findings confirmed.\n", result->findings),
            result->confirmed, result->findings);
    if (!reader->complete)
        g_print(_("The run stopped before its end.\n"));
    if (!with_seeds)
        g_print(_("The original seeds were not found, so only their copies were used. --seeds says where "
                  "they are.\n"));
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *suite = NULL;
    g_autofree char *moved_seeds = NULL;
    const GOptionEntry options[] = {
        {"suite", 0, 0, G_OPTION_ARG_FILENAME, &suite, N_("Where the run's suite is, if it has moved."),
         N_("SUITE")},
        {"seeds", 0, 0, G_OPTION_ARG_FILENAME, &moved_seeds,
         N_("Where the run's seeds are, if they have moved."), N_("PATH")},
        G_OPTION_ENTRY_NULL,
    };
    if (!dv_invocation_parse(call, options, error))
        return false;
    g_autoptr(DvRunReader) reader = dv_run_reader_open(call->arguments[0], suite, error);
    if (!reader)
        return false;

    /* A run holds copies of its seeds, so it can be checked on a machine without the originals. */
    const char *path = moved_seeds ? moved_seeds : reader->seeds.path;
    const bool with_seeds = moved_seeds || (path && g_file_test(path, G_FILE_TEST_EXISTS));
    g_autoptr(DvSeeds) seeds = with_seeds ? dv_suite_open_seeds(reader->suite, path, NULL, error) : NULL;
    g_auto(DvVerification) result = {0};
    if ((with_seeds && !seeds) || !dv_verify(reader, call->backend, seeds, &result, error))
        return false;

    report(call, reader, &result, with_seeds);
    return result.confirmed == result.findings;
}

const DvCommand dv_verify_command = {
    .name = "verify",
    .arguments = N_("FOLDER"),
    .summary = N_("Check that each saved finding still splits the models and keeps its constraint."),
    .least_arguments = 1,
    .most_arguments = 1,
    .takes = DV_TAKES_DEVICE,
    .run = run,
};
