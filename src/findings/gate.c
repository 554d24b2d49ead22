#include "findings/gate.h"

#include <math.h>

#include "findings/breakage.h"
#include "findings/lines.h"
#include "findings/shards.h"
#include "search/task/values.h"

/* A finding needs a margin of DV_SEARCH_MARGIN in every model. With no more than this on the seed, there is
 * hardly room for one. */
#define TINY_MARGIN 0.05

static void count_seeds(const DvCatalog *catalog, DvGateResult *result)
{
    g_autoptr(GHashTable) tried = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) bad = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < catalog->findings->len; i++)
        g_hash_table_add(tried, GINT_TO_POINTER(((const DvFinding *)catalog->findings->pdata[i])->seed));
    for (guint i = 0; i < catalog->misses->len; i++) {
        const DvMiss *miss = &g_array_index(catalog->misses, DvMiss, i);
        int *count = miss->outcome == DV_ASCENT_ALREADY_DISAGREED ? &result->already_disagreed
                     : miss->outcome == DV_ASCENT_NOT_FINITE      ? &result->not_finite
                                                                  : NULL;
        g_hash_table_add(tried, GINT_TO_POINTER(miss->seed));
        if (count)
            *count += g_hash_table_add(bad, GINT_TO_POINTER(miss->seed));
    }
    result->tried = (int)g_hash_table_size(tried);
}

/* ---- Passes that show nothing ---- */

/* Of the lines that say what the models made of their seed. */
typedef struct {
    int lines;
    int alike; /* All models gave the same numbers, but for rounding */
    int tiny[DV_MAX_MODELS];
} Evidence;

static void weigh(Evidence *evidence, const DvDescription *run, const cJSON *line)
{
    double first[DV_MAX_MODELS];
    if (!dv_values_read(line, run->task.regress ? "seed_values" : "seed_margins", run->n_models, first, NULL))
        return;
    bool alike = true;
    for (int k = 0; k < run->n_models; k++) {
        alike &= fabs(first[k] - first[0]) <= 1e-5 * fabs(first[0]);
        evidence->tiny[k] += !run->task.regress && first[k] < TINY_MARGIN;
    }
    evidence->lines++;
    evidence->alike += alike;
}

static bool are_copies(const DvDescription *run)
{
    for (int k = 1; k < run->n_models; k++)
        if (!g_str_equal(run->checksums[k], run->checksums[0]) ||
            (run->preprocessing[k] && !cJSON_Compare(run->preprocessing[k], run->preprocessing[0], true)))
            return false;
    return true;
}

static void warn_of_hollow_models(const DvCatalog *catalog)
{
    const DvDescription *run = catalog->run;
    Evidence evidence = {0};
    for (DvList list = 0; list < DV_N_LISTS; list++) {
        g_autoptr(DvLines) lines = dv_lines_open(run->folder, list, 0, NULL);
        for (DvLineState state = DV_LINE_GOOD; lines && state < DV_LINE_UNENDED;) {
            g_autoptr(cJSON) line = NULL;
            state = dv_lines_next(lines, &line);
            weigh(&evidence, run, line);
        }
    }

    const DvSettings *settings = &run->choices.values;
    if (run->n_models > 1 && settings->oracle == DV_ORACLE_DISAGREEMENT && catalog->findings->len == 0 &&
        (are_copies(run) || (evidence.lines > 0 && evidence.alike == evidence.lines)))
        dv_warn(_("The gate passed only because the models are identical, so that they cannot disagree. "
                  "Check that the suite names the files that you mean."));
    for (int k = 0; k < run->n_models; k++)
        if (2 * evidence.tiny[k] > evidence.lines)
            dv_warn(_("The gate may have passed only because the logits of %s are tiny: on most seeds its "
                      "top two are less than %g apart, which leaves no room for a clear finding. Check its "
                      "weights and its preprocessing."),
                    run->model_names[k], TINY_MARGIN);
}

static void warn_of_hollow_pass(DvGate gate, const DvCatalog *catalog)
{
    const DvSettings *settings = &catalog->run->choices.values;
    if (dv_settings_use_oracle(settings))
        warn_of_hollow_models(catalog);
    else
        dv_warn(_("The gate passed, but this “objective” seeks boundary cases and no wrong answers, so the "
                  "pass says nothing about those."));
    if (settings->max_l2 > 0 && settings->max_l2 < gate.distance && isfinite(gate.distance))
        dv_warn(_("The gate may have passed only because “max-l2” kept the search within %g, while "
                  "“within” is %g."),
                settings->max_l2, gate.distance);
}

/* ---- The verdict ---- */

static double get_share(int part, int whole)
{
    return whole > 0 ? (double)part / whole : NAN;
}

DvGateResult dv_gate_apply(DvGate gate, const DvCatalog *catalog)
{
    const DvDescription *run = catalog->run;
    g_autoptr(GArray) breaks = dv_breakage_measure(catalog);
    DvGateResult result = {
        .agreed = (int)breaks->len, .broken = dv_breakage_count(breaks, gate.distance), .passed = true};
    count_seeds(catalog, &result);
    if (isinf(gate.rate))
        return result;

    g_autofree char *damage = dv_catalog_describe_damage(catalog);
    result.reasons[DV_GATE_NO_SEEDS] = result.agreed == 0;
    result.reasons[DV_GATE_BROKEN] = get_share(result.broken, result.agreed) > gate.rate;
    result.reasons[DV_GATE_BAD_SEEDS] =
        get_share(result.already_disagreed + result.not_finite, result.tried) > gate.rate;
    result.reasons[DV_GATE_MISSING_SHARDS] = dv_shards_are_missing(run);
    result.reasons[DV_GATE_INCOMPLETE] = damage || dv_description_is_cut_short(run);
    for (DvGateReason reason = 0; reason < DV_N_GATE_REASONS; reason++)
        result.passed &= !result.reasons[reason];
    if (result.passed)
        warn_of_hollow_pass(gate, catalog);
    return result;
}

/* Its name in JSON, and its sentence. */
static const char *const reasons[DV_N_GATE_REASONS][2] = {
    [DV_GATE_NO_SEEDS] = {"no_seeds", N_("With no such seed, the gate fails.")},
    [DV_GATE_BROKEN] = {"broken", N_("Too many seeds are broken.")},
    [DV_GATE_BAD_SEEDS] = {"bad_seeds",
                           N_("Too many seeds already disagree, or give an answer that is not finite.")},
    [DV_GATE_MISSING_SHARDS] = {"missing_shards", N_("Shards are missing. Merge all of them.")},
    [DV_GATE_INCOMPLETE] = {"incomplete", N_("The run is incomplete: not every seed that it chose was tried. "
                                             "Choose fewer seeds, or leave out the limit that ended it.")},
};

cJSON *dv_gate_to_json(DvGate gate, const DvGateResult *result)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "seeds", result->agreed);
    cJSON_AddNumberToObject(json, "broken", result->broken);
    cJSON_AddNumberToObject(json, "share", get_share(result->broken, result->agreed));
    cJSON_AddNumberToObject(json, "tried", result->tried);
    cJSON_AddNumberToObject(json, "already_disagreed", result->already_disagreed);
    cJSON_AddNumberToObject(json, "not_finite", result->not_finite);
    cJSON_AddNumberToObject(json, "within", gate.distance);
    cJSON_AddNumberToObject(json, "fail_above", MIN(gate.rate, 1));
    cJSON_AddBoolToObject(json, "passed", result->passed);
    cJSON *names = cJSON_AddArrayToObject(json, "reasons");
    for (DvGateReason reason = 0; reason < DV_N_GATE_REASONS; reason++)
        if (result->reasons[reason])
            cJSON_AddItemToArray(names, cJSON_CreateString(reasons[reason][0]));
    return json;
}

char *dv_gate_describe(DvGate gate, const DvGateResult *result)
{
    g_autofree char *within = isfinite(gate.distance)
                                  ? g_strdup_printf(_("within an L2 distance of %g"), gate.distance)
                                  : g_strdup(_("at any distance"));
    const int bad = result->already_disagreed + result->not_finite;
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Broken %s: %.0f of the %.0f seeds on which the models agreed (%.1f%%).\n"),
                    within, (double)result->broken, (double)result->agreed,
                    100.0 * result->broken / MAX(result->agreed, 1));
    if (bad > 0)
        g_string_append_printf(text,
                               _("Of the %d seeds tried, %d already disagreed and %d gave an answer that is "
                                 "not finite (together %.1f%%).\n"),
                               result->tried, result->already_disagreed, result->not_finite,
                               100 * get_share(bad, result->tried));
    for (DvGateReason reason = 0; reason < DV_N_GATE_REASONS; reason++)
        if (result->reasons[reason])
            g_string_append_printf(text, "%s\n", _(reasons[reason][1]));
    if (isfinite(gate.rate))
        g_string_append_printf(text,
                               result->passed ? _("The gate passes: it allows %g%%.\n")
                                              : _("The gate fails: it allows %g%%.\n"),
                               100 * gate.rate);
    return g_string_free(text, FALSE);
}
