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
    g_autofree char *folder = NULL;
    g_autofree char *count = NULL;
    g_autofree char *vocabulary = NULL;
    g_autofree char *malware = NULL;
    g_autofree char *seed = NULL;
    const GOptionEntry options[] = {
        {"out", 0, 0, G_OPTION_ARG_FILENAME, &folder, N_("A new folder to write to."), N_("FOLDER")},
        {"count", 0, 0, G_OPTION_ARG_STRING, &count, N_("How many to make; 100 by default."), "N"},
        {"vocabulary", 0, 0, G_OPTION_ARG_STRING, &vocabulary,
         N_("How many features apps can have; 3000 by default."), "N"},
        {"malware", 0, 0, G_OPTION_ARG_STRING, &malware,
         N_("The share of apps or PDF rows that are malicious; 0.5 by default."), "X"},
        {"rng-seed", 0, 0, G_OPTION_ARG_STRING, &seed, N_("The number that all random choices follow from."),
         "N"},
        G_OPTION_ENTRY_NULL,
    };
    int kind = 0;
    if (!dv_invocation_parse(call, options, error) ||
        !dv_parse_choice("KIND", call->arguments[0], dv_synthetic_names, &kind, error))
        return false;
    if (!folder)
        return dv_refuse(error, _("Say where the data should go, with --out FOLDER."));

    DvSynthesis synthesis = dv_synthesis_make((DvSynthetic)kind);
    double rng_seed = 0;
    if (!dv_parse_count("--count", count, DV_MAX_SYNTHETIC, &synthesis.count, error) ||
        !dv_parse_count("--vocabulary", vocabulary, DV_MAX_VOCABULARY, &synthesis.vocabulary, error) ||
        !dv_parse_number("--malware", malware, DV_KIND_NUMBER, 1, &synthesis.malware, error) ||
        !dv_parse_number("--rng-seed", seed, DV_KIND_WHOLE, G_MAXINT, &rng_seed, error))
        return false;
    synthesis.rng_seed = (int)rng_seed;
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
