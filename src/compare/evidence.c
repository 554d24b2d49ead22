#include "compare/evidence.h"

#include <math.h>

#include "compare/verdict.h"

/* A difference in a lead below this is the rounding of floats. */
#define SAME_LEAD 0.01

static const DvLayerPair *get_pair(const DvComparison *of, int index)
{
    return &g_array_index(of->layers, DvLayerPair, index);
}

/* ---- Sentences ---- */

static void say(GString *text, const char *format, ...) G_GNUC_PRINTF(2, 3);
static void say(GString *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_string_append(text, text->len > 0 ? " " : "");
    g_string_append_vprintf(text, format, arguments);
    va_end(arguments);
}

char *dv_evidence_format_share(int count, int total)
{
    const DvEstimate share = dv_estimate_share(count, total);
    return total > 0
               ? g_strdup_printf("%.1f%% (%.1f–%.1f)", 100 * share.value, 100 * share.low, 100 * share.high)
               : g_strdup("–");
}

static void describe_unchanged(const DvComparison *of, GString *text)
{
    const DvScorecard *card = &of->accuracy;
    g_autofree char *agreement = dv_evidence_format_share(of->agreed, of->seeds);
    g_autofree char *ours = dv_evidence_format_share(card->right[DV_REFERENCE], card->labelled);
    g_autofree char *theirs = dv_evidence_format_share(card->right[DV_CANDIDATE], card->labelled);
    say(text, _("The models agree on %d of %d seeds, which is %s, with the 95%% interval in brackets."),
        of->agreed, of->seeds, agreement);
    if (card->labelled == 0) {
        say(text, _("The seeds have no labels, so there is no accuracy."));
        return;
    }
    say(text, _("The reference's accuracy is %s, and the candidate's %s."), ours, theirs);
    if (card->alone[0] + card->alone[1] > 0)
        say(text, _("Only the reference is right on %d, and only the candidate on %d."),
            card->alone[DV_REFERENCE], card->alone[DV_CANDIDATE]);
}

static void describe_search(const DvComparison *of, GString *text)
{
    if (of->found == 0) {
        say(text, _("No split was found near any of the %d seeds that they agree on."), of->agreed);
        return;
    }
    say(text,
        _("A split was found near %d of the %d seeds that they agree on. Its depth is the lesser of the two "
          "models' leads for their own answers: "
          "%.2f at the median, and %.2f at most."),
        of->found, of->agreed, dv_comparison_get_median_depth(of),
        g_array_index(of->deepest, DvCase, 0).weight);
    if (of->suite->models[DV_CANDIDATE].is_runtime_only)
        say(text, _("These are loose lower bounds, since only the reference's gradient could be followed."));
    const double ratio = of->boundary_ratio.value;
    if (of->fragile != DV_UNSET)
        say(text,
            _("%s is the more fragile: at the median, it gives way to a change that is %.0f%% smaller."),
            dv_comparison_name(of, of->fragile), 100 * (1 - MIN(ratio, 1 / ratio)));
    else
        say(text, _("Neither model is clearly the more fragile."));
}

/* The pair whose difference most exceeds those before it. */
static int find_steepest(const DvComparison *of)
{
    int steepest = 0;
    double rise = 0;
    double before = 0;
    for (int i = 0; i < (int)of->layers->len && get_pair(of, i)->layers[0]->op != DV_OP_SOFTMAX; i++) {
        const double own = dv_layer_pair_get_difference(get_pair(of, i), DV_ON_SEEDS);
        steepest = own - before > rise ? i : steepest;
        rise = fmax(rise, own - before);
        before = fmax(before, own);
    }
    return steepest;
}

static void describe_layers(const DvComparison *of, GString *text)
{
    int named = 0;
    for (int i = 0; i < (int)of->layers->len; i++)
        named += get_pair(of, i)->by_name;
    if (of->layers->len == 0) {
        say(text, "%s",
            of->suite->models[DV_CANDIDATE].is_runtime_only
                ? _("Diverge cannot read the candidate's layers, so none can be compared.")
                : _("No layer of one model matches a layer of the other, so none can be compared."));
        return;
    }
    const DvLayerPair *first = get_pair(of, MAX(of->first_departure, 0));
    const int steepest = find_steepest(of);
    g_autofree char *departure = dv_layer_pair_describe_departure(first);
    if (of->first_departure == DV_UNSET)
        say(text, _("No layer differs by more than %g%%."), 100 * DV_DEPARTURE);
    else
        say(text, "%s", departure);
    if (of->first_departure != DV_UNSET && !first->by_name)
        say(text, _("The candidate calls it %s."), first->layers[1]->name);
    if (of->first_departure != DV_UNSET && steepest > of->first_departure)
        say(text, _("The difference grows most in %s."), get_pair(of, steepest)->layers[0]->name);
    say(text, _("Of the reference's %d layers, %d were matched by name and %d by structure and shape."),
        of->suite->models[DV_REFERENCE].layers->n_layers, named, (int)of->layers->len - named);
    if (of->suite->outside)
        say(text, _("These values are from Diverge's own arithmetic."));
}

static void describe_runtime(const DvComparison *of, GString *text)
{
    if (!of->run->runtime)
        return;
    say(text, _("%s %s gave the candidate's answers."), of->run->runtime, of->run->runtime_version);
    if (of->arithmetic.differing > 0 || of->arithmetic.largest >= SAME_LEAD)
        say(text,
            _("It does not compute this file as Diverge does, which follows the file's specification. On %d "
              "seeds and findings, the two give different "
              "classes for %d, and a lead differs by up to %.2g. So this deployment has an arithmetic of its "
              "own, and another may answer otherwise."),
            of->arithmetic.tried, of->arithmetic.differing, of->arithmetic.largest);
    else if (of->arithmetic.tried > 0)
        say(text, _("Diverge's own arithmetic gives the same on %d seeds and findings."),
            of->arithmetic.tried);
}

static const struct {
    const char *title;
    void (*describe)(const DvComparison *of, GString *text);
} parts[] = {
    [DV_PART_UNCHANGED] = {N_("Unchanged seeds"), describe_unchanged},
    [DV_PART_SEARCH] = {N_("The search"), describe_search},
    [DV_PART_LAYERS] = {N_("Layer by layer"), describe_layers},
    [DV_PART_RUNTIME] = {N_("The runtime"), describe_runtime},
};

const char *dv_evidence_get_title(DvEvidencePart part)
{
    return _(parts[part].title);
}

char *dv_evidence_describe(const DvComparison *comparison, DvEvidencePart part)
{
    g_autoptr(GString) text = g_string_new(NULL);
    parts[part].describe(comparison, text);
    return text->len > 0 ? g_utf8_make_valid(text->str, -1) : NULL;
}

static int compare_losses(gconstpointer a, gconstpointer b, gpointer data)
{
    const DvScorecard *first = (const DvScorecard *)data + *(const int *)a;
    const DvScorecard *second = (const DvScorecard *)data + *(const int *)b;
    return (second->right[0] - second->right[1]) - (first->right[0] - first->right[1]);
}

GArray *dv_evidence_list_classes(const DvComparison *comparison, int most)
{
    GArray *classes = g_array_new(false, false, sizeof(int));
    for (int c = 0; c < comparison->suite->n_classes; c++)
        if (comparison->by_class[c].labelled > 0)
            g_array_append_val(classes, c);
    g_array_sort_with_data(classes, compare_losses, comparison->by_class);
    return g_array_set_size(classes, MIN(classes->len, (guint)most));
}

char *dv_case_describe(const DvComparison *comparison, const DvCase *entry)
{
    g_autofree char *seed = entry->label == DV_NO_LABEL
                                ? g_strdup_printf(_("Seed %d"), entry->seed)
                                : g_strdup_printf(_("Seed %d, labelled %s"), entry->seed,
                                                  comparison->suite->classes[entry->label]);
    return entry->id ? g_strdup_printf(_("%s · depth %.2f · L2 %.2f"), seed, entry->weight, entry->distance)
                     : g_steal_pointer(&seed);
}

char *dv_case_describe_answer(const DvComparison *comparison, const DvCase *entry, int model)
{
    return g_strdup_printf(model == DV_REFERENCE ? _("Reference: %s, by %.2f") : _("Candidate: %s, by %.2f"),
                           comparison->suite->classes[entry->classes[model]], entry->margins[model]);
}

/* ---- JSON. A number that is not finite is null. ---- */

static const char *const sides[] = {"reference", "candidate"};

static void add_share(cJSON *json, const char *key, int count, int total)
{
    const DvEstimate share = dv_estimate_share(count, total);
    g_autofree char *interval = g_strconcat(key, "_interval", NULL);
    cJSON_AddNumberToObject(json, key, share.value);
    cJSON_AddItemToObject(json, interval,
                          cJSON_CreateDoubleArray((const double[]){share.low, share.high}, 2));
}

static void add_scorecard(cJSON *json, const DvScorecard *card)
{
    cJSON_AddNumberToObject(json, "labelled", card->labelled);
    for (int k = 0; k < 2; k++)
        add_share(json, sides[k], card->right[k], card->labelled);
    cJSON_AddNumberToObject(json, "p_lower", dv_scorecard_test(card, DV_CANDIDATE));
}

static void add_unchanged(cJSON *json, const DvComparison *of)
{
    cJSON_AddNumberToObject(json, "seeds", of->seeds);
    add_share(json, "agreement", of->agreed, of->seeds);
    cJSON_AddNumberToObject(json, "already_disagreed", of->disagreed);
    cJSON_AddNumberToObject(json, "sure", of->sure);
    cJSON_AddNumberToObject(json, "sure_disagreed", of->sure_disagreed);
    cJSON_AddNumberToObject(json, "not_finite", of->not_finite[0] + of->not_finite[1]);
    if (of->accuracy.labelled == 0) {
        cJSON_AddNullToObject(json, "accuracy");
        return;
    }
    cJSON *accuracy = cJSON_AddObjectToObject(json, "accuracy");
    add_scorecard(accuracy, &of->accuracy);
    cJSON *by_class = cJSON_AddArrayToObject(accuracy, "by_class");
    for (int c = 0; c < of->suite->n_classes; c++) {
        if (of->by_class[c].labelled == 0)
            continue;
        cJSON *entry = dv_json_append_object(by_class);
        cJSON_AddNumberToObject(entry, "class", c);
        add_scorecard(entry, &of->by_class[c]);
    }
}

static void add_text(cJSON *json, const char *key, const char *text)
{
    cJSON_AddItemToObject(json, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

static void add_layers(cJSON *json, const DvComparison *of)
{
    add_text(json, "first_departure",
             of->first_departure == DV_UNSET ? NULL : get_pair(of, of->first_departure)->layers[0]->name);
    cJSON *layers = cJSON_AddArrayToObject(json, "layers");
    for (int i = 0; i < (int)of->layers->len; i++) {
        cJSON *entry = dv_json_append_object(layers);
        add_text(entry, "name", get_pair(of, i)->layers[0]->name);
        add_text(entry, "candidate_name", get_pair(of, i)->layers[1]->name);
        cJSON_AddNumberToObject(entry, "on_seeds",
                                dv_layer_pair_get_difference(get_pair(of, i), DV_ON_SEEDS));
        cJSON_AddNumberToObject(entry, "on_findings",
                                dv_layer_pair_get_difference(get_pair(of, i), DV_ON_FINDINGS));
    }
}

static void add_runtime(cJSON *json, const DvComparison *of)
{
    cJSON *runtime = of->run->runtime ? cJSON_AddObjectToObject(json, "runtime") : NULL;
    if (!runtime)
        return;
    add_text(runtime, "name", of->run->runtime);
    add_text(runtime, "version", of->run->runtime_version);
    cJSON_AddNumberToObject(runtime, "tried", of->arithmetic.tried);
    cJSON_AddNumberToObject(runtime, "differing", of->arithmetic.differing);
    cJSON_AddNumberToObject(runtime, "largest_difference", of->arithmetic.largest);
}

cJSON *dv_comparison_to_json(const DvComparison *comparison)
{
    g_auto(DvVerdict) verdict = dv_verdict_reach(comparison);
    cJSON *json = cJSON_CreateObject();
    add_text(json, "verdict", dv_conclusion_names[verdict.conclusion]);
    cJSON_AddItemToObject(
        json, "reasons",
        cJSON_CreateStringArray((const char *const *)verdict.reasons->pdata, (int)verdict.reasons->len));
    add_unchanged(json, comparison);
    cJSON_AddNumberToObject(json, "searched", comparison->agreed);
    cJSON_AddNumberToObject(json, "found", comparison->found);
    cJSON_AddNumberToObject(json, "deep", comparison->deep);
    cJSON_AddNumberToObject(json, "median_depth", dv_comparison_get_median_depth(comparison));
    cJSON_AddNumberToObject(json, "passes", (double)comparison->run->totals.half_passes / 2);
    add_text(json, "more_fragile", comparison->fragile == DV_UNSET ? NULL : sides[comparison->fragile]);
    cJSON_AddNumberToObject(json, "boundary_ratio", comparison->boundary_ratio.value);
    add_layers(json, comparison);
    add_runtime(json, comparison);
    return json;
}
