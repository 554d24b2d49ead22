#include <stdio.h>

#include "assistant/advice.h"
#include "assistant/probe-run.h"
#include "cli/command.h"
#include "cli/draft-options.h"
#include "export/export.h"

#define SHOWN_ANSWERS 8

static const char *const oracles[] = {"label", "seed", NULL};

static void add_scores(cJSON *scores, const DvPreprocessingProbe *probe, const DvProbedModel *model,
                       DvEvidence evidence)
{
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++)
        if (model->answers[which])
            cJSON_AddNumberToObject(scores, dv_preprocessing_get_name(which),
                                    dv_advice_score(probe, model, which, evidence));
}

static void add_columns(cJSON *list, const GArray *columns)
{
    for (guint i = 0; i < columns->len; i++) {
        const DvColumn *column = &g_array_index(columns, DvColumn, i);
        cJSON *json = dv_json_append_object(list);
        cJSON_AddStringToObject(json, "name", column->name);
        cJSON_AddStringToObject(json, "use", dv_use_names[column->use]);
        if (column->group)
            cJSON_AddStringToObject(json, "group", column->group);
    }
}

static void add_model(cJSON *json, const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    static const char *const grounds[] = {"accuracy", "batch-norm", "agreement", "guess"};
    const DvProbedModel *original = model < probe->models + probe->n_originals ? model : probe->models;
    g_autofree char *warning = dv_advice_warn(probe, model);
    cJSON_AddStringToObject(json, "name", model->name);
    cJSON_AddStringToObject(json, "preprocessing", dv_preprocessing_get_name(model->chosen));
    cJSON_AddItemToObject(json, "warning", warning ? cJSON_CreateString(warning) : cJSON_CreateNull());
    cJSON_AddStringToObject(json, "chosen_by",
                            original->is_given     ? "user"
                            : original->has_config ? "config"
                                                   : grounds[dv_advice_get_evidence(probe, original)]);
    add_scores(cJSON_AddObjectToObject(json, "scores"), probe, model, dv_advice_get_common_evidence(probe));
    if (model->has_fits)
        add_scores(cJSON_AddObjectToObject(json, "fits"), probe, model, DV_EVIDENCE_NORM);
    cJSON *as_good = cJSON_AddArrayToObject(json, "as_good");
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++)
        if (dv_advice_is_as_good(probe, model, which))
            cJSON_AddItemToArray(as_good, cJSON_CreateString(dv_preprocessing_get_name(which)));
    cJSON *classes = probe->tags ? NULL : cJSON_AddArrayToObject(json, probe->regress ? "values" : "classes");
    for (int i = 0; classes && i < MIN(probe->count, DV_PROBE_SHOWN_SEEDS); i++)
        cJSON_AddItemToArray(
            classes, cJSON_CreateNumber(probe->regress ? model->answers[model->chosen][i].value
                                                       : (double)model->answers[model->chosen][i].class));
}

static void print_json(const DvInvocation *call, const DvPreprocessingProbe *probe, const char *file)
{
    static const char *const evidence[] = {[DV_EVIDENCE_ACCURACY] = "accuracy",
                                           [DV_EVIDENCE_AGREEMENT] = "agreement",
                                           [DV_EVIDENCE_NONE] = "confidence"};
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddItemToObject(json, "file", file ? cJSON_CreateString(file) : cJSON_CreateNull());
    cJSON_AddNumberToObject(json, "seeds", probe->n_seeds);
    cJSON_AddNumberToObject(json, "tried", probe->count);
    cJSON_AddStringToObject(json, "evidence", evidence[dv_advice_get_common_evidence(probe)]);
    if (probe->columns)
        add_columns(cJSON_AddArrayToObject(json, "columns"), probe->columns);
    cJSON *models = cJSON_AddArrayToObject(json, "models");
    for (int k = 0; k < probe->n_models; k++)
        add_model(dv_json_append_object(models), probe, &probe->models[k]);
    dv_print_json(call, json);
}

/* With no model, the labels. */
static void print_answers(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    g_autoptr(GString) list = g_string_new(NULL);
    for (int i = 0; i < MIN(probe->count, SHOWN_ANSWERS); i++) {
        DvAnswer answer = model ? model->answers[model->chosen][i] : (DvAnswer){0};
        g_autofree char *name = model || dv_probe_get_label(probe, i, &answer)
                                    ? dv_probe_name_answer(probe, answer)
                                    : g_strdup("?");
        g_string_append_printf(list, "%s%s", i > 0 ? "; " : "", name);
    }
    g_print(model ? _("  Says: %s\n") : _("Labels: %s\n"), list->str);
}

static void print_model(const DvPreprocessingProbe *probe, const DvProbedModel *model)
{
    g_autofree char *facts = dv_advice_describe_model(probe, model);
    g_autofree char *heading = dv_advice_describe_evidence(probe, model);
    const DvEvidence evidence = dv_advice_get_evidence(probe, model);
    g_print("\n%s: %s\n", model->name, facts);
    if (probe->count == 0)
        return;
    g_print("  %s.\n", heading);
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        if (!model->answers[which])
            continue;
        g_print("  %s ", which == model->chosen ? "*" : " ");
        dv_print_padded(dv_preprocessing_get_name(which), 10);
        if (evidence != DV_EVIDENCE_NONE)
            g_print("%5.1f%%", 100 * dv_advice_score(probe, model, which, evidence));
        g_print("%s\n", dv_advice_is_constant(probe, model, which) ? _("  always the same") : "");
    }
    print_answers(probe, model);
}

static void print_probe(const DvPreprocessingProbe *probe, const char *file)
{
    g_autofree char *columns =
        probe->columns ? dv_columns_describe(probe->columns,
                                             dv_seeds_is_table(probe->seeds.path) ? G_MAXINT : SHOWN_ANSWERS)
                       : NULL;
    if (columns)
        g_print("%s\n\n", columns);
    if (probe->count > 0)
        g_print("%s", _("A star marks the chosen preprocessing.\n"));
    if (probe->regress)
        g_print(_("The models give values. A gap of over %g counts as a disagreement.\n"), probe->gap);
    if (probe->tags)
        g_print("%s", _("The models give tags. To differ in any one of them counts as a disagreement.\n"));
    if (probe->n_labelled > 0)
        print_answers(probe, NULL);
    for (int k = 0; k < probe->n_models; k++)
        print_model(probe, &probe->models[k]);
    if (file)
        g_print(_("\nWrote %s.\n"), file);
    else
        g_print("%s", _("\nNothing was saved. Add --out suite.json to keep it.\n"));
}

static bool are_all_configured(const DvPreprocessingProbe *probe)
{
    bool all = true;
    for (int k = 0; k < probe->n_models; k++)
        all &= probe->models[k].has_config;
    return all;
}

static bool run(DvInvocation *call, GError **error)
{
    DvDraftOptions given;
    char *out = NULL;
    bool replace = false;
    int oracle = DV_UNSET;
    g_autoptr(DvDraft) draft = dv_draft_new();
    const DvFlag flags[] = {
        {"out", N_("The suite's file to write, or a folder for suite.json."), N_("PATH"), .path = &out},
        DV_REPLACE_FLAG(replace),
        {"oracle", N_("Hold the answers against the label or the first answer."), .whole = &oracle,
         .choices = oracles},
        {"gap", N_("How far apart values must be to disagree."), .number = &draft->gap,
         .like = dv_setting_find("gap")},
        DV_NO_MORE_FLAGS,
    };
    dv_draft_options_add_flags(&given, call->flags);
    if (!dv_invocation_parse(call, flags, error) ||
        !dv_draft_options_apply(&given, call->arguments, draft, error))
        return false;
    if (!draft->oracle && oracle != DV_UNSET)
        draft->oracle = g_strdup(oracles[oracle]);
    g_autoptr(DvPreprocessingProbe) probe =
        dv_probe_run(draft, dv_backend_get_cpu(NULL), call->threads, NULL, error);
    if (!probe || !dv_probe_check(probe, draft, error))
        return false;
    if (given.rules && !probe->features)
        return dv_refuse(error, _("--rule is for a table. Give a CSV file as --seeds."));
    if (given.signals && !probe->features)
        return dv_refuse(error, _("--signals is for models that take a vector or a signal, and a CSV or npy "
                                  "file with as many values for each seed."));
    if (!probe->regress)
        dv_flags_warn_if_given(call->flags, "gap", "task", dv_draft_task_names[DV_DRAFT_CLASSIFY]);
    if (probe->features && draft->fit != DV_FIT_STRETCH)
        dv_warn(_("“%s” has no effect, since these inputs are not images."), "resize");
    if (given.size && (draft->size.width != probe->input.width || draft->size.height != probe->input.height))
        dv_warn(_("“%s” has no effect, since the models have a size of their own."), "size");
    if (probe->strays)
        dv_warn("%s", probe->strays);
    if (probe->count == 0 && !are_all_configured(probe))
        dv_warn("%s",
                _("With no seeds, the preprocessing cannot be checked. Unless it is given, it is 0..1."));

    g_autofree char *path =
        out ? g_build_filename(out, g_str_has_suffix(out, ".json") ? NULL : "suite.json", NULL) : NULL;
    g_autoptr(GBytes) bytes = path ? dv_probe_encode(probe, draft, path) : NULL;
    if (path && !dv_export_write_file(path, bytes, replace, error))
        return false;
    g_autofree char *file = path ? g_filename_display_name(path) : NULL;
    if (!call->json)
        print_probe(probe, file);
    fflush(stdout); /* The warnings come last, where they are seen */
    dv_advice_give_warnings(probe);
    if (call->json)
        print_json(call, probe, file);
    return true;
}

const DvCommand dv_suite_command = {
    .name = "suite",
    .arguments = N_("MODEL… --seeds PATH --out suite.json"),
    .summary = N_("Make a suite of your own models, and check their preprocessing."),
    .least_arguments = 1,
    .most_arguments = G_MAXINT,
    .takes = DV_TAKES_DEVICE | DV_TAKES_CPU_ONLY,
    .run = run,
};
