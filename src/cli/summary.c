#include "cli/summary.h"

#include <math.h>

void dv_gate_add_flags(DvGate *gate, DvFlags *flags)
{
    const DvFlag list[] = {
        {"fail-above", N_("End with status 1 if more than this share of the seeds, from 0 to 1, is broken."),
         N_("RATE"), .number = &gate->rate, .high = 1},
        {"within",
         N_("Count a seed as broken only within this L2 distance, with pixels in 0..1 and features in "
            "deviations."),
         N_("DISTANCE"), .number = &gate->distance, .high = 1e9},
        DV_NO_MORE_FLAGS,
    };
    *gate = (DvGate){INFINITY, INFINITY};
    dv_flags_add_list(flags, list);
}

static void print_totals(const cJSON *summary, const char *folder)
{
    DvTotals totals = {0};
    dv_totals_add_from_json(&totals, summary);
    g_print(_("Seeds: %.0f. Found: %.0f. Not found: %.0f. Already disagreed: %.0f.\n"), (double)totals.seeds,
            (double)totals.found, (double)totals.not_found, (double)totals.already_disagreed);
    if (totals.lost_on_saving > 0)
        g_print(_("Of those not found, split the models only until saved: %.0f.\n"),
                (double)totals.lost_on_saving);
    if (totals.repeats > 0)
        g_print(_("Of those not found, repeated an earlier finding: %.0f.\n"), (double)totals.repeats);
    if (totals.not_finite > 0)
        g_print(_("Of those not found, made a model give NaN or infinity: %.0f. Their inputs are among the "
                  "images.\n"),
                (double)totals.not_finite);
    if (totals.found > dv_totals_count_fruitful(&totals))
        g_print(_("Seeds that gave those findings: %.0f.\n"), (double)dv_totals_count_fruitful(&totals));
    if (totals.half_passes >= 0)
        g_print(_("Kinds of mistake: %.0f. Passes: %.0f.\n"), dv_json_peek_number(summary, "kinds", 0),
                (double)totals.half_passes / 2);
    g_print(_("Steps: %.0f, in %.2f s.\n\n"), (double)totals.steps,
            dv_json_peek_number(summary, "seconds", 0));

    dv_print_coverage(summary, dv_rule_from_json(cJSON_GetObjectItemCaseSensitive(summary, "rule")));
    if (cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(summary, "goal_reached")))
        g_print("%s\n", _("The coverage goal was not reached."));
    g_autofree char *name = g_filename_display_name(folder);
    g_print(_("\nThe findings are in %s.\n"), name);
}

bool dv_summary_print(const DvInvocation *call, const cJSON *summary, const DvGate *gate, const char *folder,
                      GError **error)
{
    const bool gated = gate && (isfinite(gate->rate) || isfinite(gate->distance));
    g_autoptr(DvCatalog) catalog = gated ? dv_catalog_open(folder, NULL, error) : NULL;
    if (gated && !catalog)
        return false;
    const DvGateResult result = gated ? dv_gate_apply(*gate, catalog) : (DvGateResult){.passed = true};
    g_autoptr(cJSON) json = cJSON_Duplicate(summary, true);
    if (gated)
        cJSON_AddItemToObject(json, "gate", dv_gate_to_json(*gate, &result));
    if (call->json)
        dv_print_json(call, json);
    else
        print_totals(json, folder);

    g_autofree char *verdict = gated ? dv_gate_describe(*gate, &result) : NULL;
    if (verdict)
        g_printerr("%s", verdict);
    return result.passed;
}
