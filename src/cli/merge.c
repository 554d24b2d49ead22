#include "cli/summary.h"
#include "export/export.h"
#include "findings/copy.h"
#include "findings/shards.h"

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
    char *folder = NULL;
    DvGate gate;
    const DvFlag flags[] = {
        {"out", N_("The folder to write the findings to."), N_("FOLDER"), .path = &folder,
         .if_missing = N_("Say where the findings should go, with --out FOLDER.")},
        DV_NO_MORE_FLAGS,
    };
    dv_flags_add_list(call->flags, flags);
    dv_gate_add_flags(&gate, call->flags);
    if (!dv_invocation_parse(call, NULL, error))
        return false;

    g_autoptr(cJSON) summary = NULL;
    if (!dv_export_write_folder(folder, fill, &(Request){(const char *const *)call->arguments, &summary},
                                error))
        return false;
    const cJSON *missing = cJSON_GetObjectItemCaseSensitive(summary, DV_MISSING_SHARDS);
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
