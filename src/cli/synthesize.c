#include "base/limits.h"
#include "cli/command.h"
#include "export/export.h"
#include "train/synthetic/synthetic.h"

static bool fill(const char *folder, const void *synthesis, GError **error)
{
    return dv_synthesize(synthesis, folder, error);
}

static bool run(DvInvocation *call, GError **error)
{
    char *folder = NULL;
    DvSynthesis synthesis = dv_synthesis_make(DV_SYNTHETIC_ROADS);
    const DvFlag flags[] = {
        {"out", N_("A new folder to write to."), N_("FOLDER"), .path = &folder,
         .if_missing = N_("Say where the data should go, with --out FOLDER.")},
        {"count", N_("How many to make; 100 by default."), .whole = &synthesis.count, .low = 1,
         .high = DV_MAX_SYNTHETIC},
        {"vocabulary", N_("How many features apps can have; 3000 by default."),
         .whole = &synthesis.vocabulary, .low = 1, .high = DV_MAX_VOCABULARY},
        {"malware", N_("The share of apps or PDF rows that are malicious; 0.5 by default."),
         .number = &synthesis.malware, .high = 1},
        {"rng-seed", N_("The number that all random choices follow from."), .whole = &synthesis.rng_seed,
         .high = G_MAXINT},
        DV_NO_MORE_FLAGS,
    };
    int kind = 0;
    if (!dv_invocation_parse(call, flags, error) ||
        !dv_parse_choice("KIND", call->arguments[0], dv_synthetic_names, &kind, error))
        return false;
    synthesis.kind = (DvSynthetic)kind;
    if (kind != DV_SYNTHETIC_APPS)
        dv_flags_warn_if_given(call->flags, "vocabulary", "KIND", dv_synthetic_names[kind]);
    if (kind == DV_SYNTHETIC_ROADS)
        dv_flags_warn_if_given(call->flags, "malware", "KIND", dv_synthetic_names[kind]);
    if (!dv_export_write_folder(folder, fill, &synthesis, error))
        return false;

    g_autofree char *name = g_filename_display_name(folder);
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "folder", name);
    cJSON_AddNumberToObject(json, "count", synthesis.count);
    if (call->json)
        dv_print_json(call, json);
    else
        g_print(_("Wrote %s, which serves as --seeds or as --data.\n"), name);
    return true;
}

const DvCommand dv_synthesize_command = {
    .name = "synthesize",
    .arguments = N_("roads|pdf|apps --out FOLDER"),
    .summary = N_("Make up labelled data: drawn roads, rows of PDF features, or Android apps."),
    .least_arguments = 1,
    .most_arguments = 1,
    .run = run,
};
