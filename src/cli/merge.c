#include "cli/summary.h"
#include "export/export.h"
#include "findings/copy.h"

typedef struct {
    const char *const *sources;
    cJSON **summary;
} Request;

static bool fill(const char *folder, const void *data, GError **error)
{
    const Request *request = data;
    *request->summary = dv_copy_merge(request->sources, folder, error);
    return *request->summary != NULL;
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *folder = NULL;
    g_auto(DvGate) gate = {0};
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_("The folder to write the findings to."),
         N_("FOLDER")},
        DV_GATE_OPTIONS(gate),
        G_OPTION_ENTRY_NULL,
    };
    if (!dv_invocation_parse(call, options, error) || !dv_gate_parse(&gate, error))
        return false;
    if (!folder)
        return dv_refuse(error, _("Say where the findings should go, with --out FOLDER."));

    g_autoptr(cJSON) summary = NULL;
    if (!dv_export_write_folder(folder, fill, &(Request){(const char *const *)call->arguments, &summary},
                                error))
        return false;
    const cJSON *missing = cJSON_GetObjectItemCaseSensitive(summary, "missing_shards");
    g_autofree char *list = dv_json_print(missing, false);
    if (missing->child)
        dv_warn(_("These shards were not among the folders: %s"), g_strchomp(list));
    return dv_summary_print(call, summary, &gate, folder, error);
}

const DvCommand dv_merge_command = {
    .name = "merge",
    .arguments = N_("FOLDER… --out FOLDER"),
    .summary = N_("Join the folders of a run's shards into one, coverage included."),
    .least_arguments = 1,
    .most_arguments = G_MAXINT,
    .run = run,
};
