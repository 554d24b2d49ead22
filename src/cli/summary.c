#include "cli/summary.h"

#include <math.h>

#include "findings/breakage.h"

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

/* Adds "gate" to the summary. A gate that saw no seed has shown nothing, and so does not pass. */
static bool apply_gate(const DvGate *gate, const char *folder, cJSON *summary, GError **error)
{
    g_autoptr(DvCatalog) catalog = dv_catalog_open(folder, NULL, error);
    if (!catalog)
        return false;
    g_autoptr(GArray) breaks = dv_breakage_measure(catalog);
    const int broken = dv_breakage_count(breaks, gate->distance);
    const double share = breaks->len > 0 ? (double)broken / breaks->len : NAN;

    cJSON *json = cJSON_AddObjectToObject(summary, "gate");
    cJSON_AddNumberToObject(json, "seeds", breaks->len);
    cJSON_AddNumberToObject(json, "broken", broken);
    cJSON_AddNumberToObject(json, "share", share);
    cJSON_AddNumberToObject(json, "within", gate->distance);
    cJSON_AddNumberToObject(json, "fail_above", MIN(gate->rate, 1));
    cJSON_AddBoolToObject(json, "passed", isinf(gate->rate) || share <= gate->rate);
    return true;
}

static void print_gate(const DvGate *gate, const cJSON *json, bool passed)
{
    g_autofree char *within = isfinite(gate->distance)
                                  ? g_strdup_printf(_("within an L2 distance of %g"), gate->distance)
                                  : g_strdup(_("at any distance"));
    const double seeds = dv_json_peek_number(json, "seeds", 0);
    g_printerr(_("Broken %s: %.0f of the %.0f seeds on which the models agreed (%.1f%%).\n"), within,
               dv_json_peek_number(json, "broken", 0), seeds, 100 * dv_json_peek_number(json, "share", 0));
    if (!passed && seeds == 0)
        g_printerr(_("With no such seed, the gate fails.\n"));
    else if (isfinite(gate->rate))
        g_printerr(passed ? _("The gate passes: it allows %g%%.\n") : _("The gate fails: it allows %g%%.\n"),
                   100 * gate->rate);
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
    g_autoptr(cJSON) json = cJSON_Duplicate(summary, true);
    if (gate && (isfinite(gate->rate) || isfinite(gate->distance)) && !apply_gate(gate, folder, json, error))
        return false;
    if (call->json)
        dv_print_json(call, json);
    else
        print_totals(json, folder);

    const cJSON *outcome = cJSON_GetObjectItemCaseSensitive(json, "gate");
    const bool passed = !cJSON_IsFalse(cJSON_GetObjectItemCaseSensitive(outcome, "passed"));
    if (gate && outcome)
        print_gate(gate, outcome, passed);
    return passed;
}
