#include <stdio.h>

#include "assistant/advice.h"
#include "assistant/probe-run.h"
#include "cli/command.h"
#include "cli/model-options.h"
#include "export/export.h"

#define SHOWN_ANSWERS 8

typedef struct {
    char *out, *name, *seeds, *labels, *classes, *size, *twin;
    DvSource choices; /* For the labels */
    int fit, oracle, task;
    double gap;
    GStrv preprocessing, outputs, rules;
    bool replace, signals;
} Options;

static const char *const oracles[] = {"label", "seed", NULL};

static bool set_preprocessing(DvDraft *draft, GStrv texts, GError **error)
{
    const int count = texts ? (int)g_strv_length(texts) : 0;
    if (count > 1 && count != draft->n_models)
        return dv_refuse(error, _("Give --preprocessing once for all models, or once for each."));
    for (int k = 0; count > 0 && k < draft->n_models; k++)
        if (!dv_draft_set_preprocessing(draft, k, texts[k % count], error))
            return false;
    return true;
}

static bool set_outputs(DvDraft *draft, GStrv names, GError **error)
{
    const int count = names ? (int)g_strv_length(names) : 0;
    if (count > 1 && count != draft->n_models)
        return dv_refuse(error, _("Give --output-name once for all models, or once for each."));
    for (int k = 0; count > 0 && k < draft->n_models; k++)
        dv_draft_set_output(draft, k, names[k % count]);
    return true;
}

/* From "COLUMN:KEY=VALUE,KEY=VALUE". */
static bool add_rule(DvDraft *draft, const char *text, GError **error)
{
    const char *colon = strrchr(text, ':');
    g_autofree char *name = g_strndup(text, colon ? colon - text : 0);
    g_auto(GStrv) pairs = g_strsplit(colon && colon[1] ? colon + 1 : " ", ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        g_auto(GStrv) sides = g_strsplit(*pair, "=", 2);
        if (g_strv_length(sides) != 2)
            return dv_refuse(error, _("“%s” is no rule. Give one such as age:may=increase,max=120."), text);
        if (!dv_edits_add(draft->edits, name, sides[0], sides[1], error))
            return false;
    }
    return true;
}

static bool fill(DvDraft *draft, GStrv files, const Options *given, GError **error)
{
    for (char **file = files; *file; file++) {
        g_autofree char *path = dv_locate_model(*file, error);
        if (!path)
            return false;
        /* With the seeds named, a file with no telling name is a model. */
        const DvDraftPart piece = dv_draft_part_guess(path);
        const bool is_model = piece == DV_DRAFT_PART_SEEDS &&
                              (given->seeds || draft->seeds.path || file == files) &&
                              !g_file_test(path, G_FILE_TEST_IS_DIR);
        if (!dv_draft_add(draft, is_model ? DV_DRAFT_PART_MODEL : piece, path, error))
            return false;
    }
    if ((given->seeds && !dv_draft_add(draft, DV_DRAFT_PART_SEEDS, given->seeds, error)) ||
        (given->labels && !dv_draft_add(draft, DV_DRAFT_PART_LABELS, given->labels, error)) ||
        (given->classes && !dv_draft_add(draft, DV_DRAFT_PART_CLASSES, given->classes, error)) ||
        (given->size && !dv_shape_parse(given->size, &draft->size, error)) ||
        (given->twin && !dv_draft_set_rival(draft, given->twin, error)))
        return false;
    for (int i = 0; given->rules && given->rules[i]; i++)
        if (!add_rule(draft, given->rules[i], error))
            return false;
    draft->seeds.label_column = g_strdup(given->choices.label_column);
    draft->seeds.label_order = given->choices.label_order;
    draft->task = (DvDraftTask)given->task;
    draft->gap = given->gap;
    draft->has_signals = given->signals;
    draft->has_fit = given->fit != DV_UNSET;
    draft->fit = draft->has_fit ? (DvFit)given->fit : DV_FIT_STRETCH;
    draft->name = g_strdup(given->name);
    if (!draft->oracle && given->oracle != DV_UNSET)
        draft->oracle = g_strdup(oracles[given->oracle]);
    return set_preprocessing(draft, given->preprocessing, error) && set_outputs(draft, given->outputs, error);
}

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

static void give_warnings(const DvPreprocessingProbe *probe)
{
    for (guint i = 0; probe->columns && i < probe->columns->len; i++) {
        g_autofree char *doubt = dv_column_describe_doubt(&g_array_index(probe->columns, DvColumn, i));
        if (doubt)
            dv_warn("%s", doubt);
    }
    for (const DvProbedModel *model = probe->models; model < probe->models + probe->n_models; model++) {
        g_autofree char *warning = dv_advice_warn(probe, model);
        g_autofree char *doubt =
            model < probe->models + probe->n_originals ? dv_advice_describe_doubt(probe, model) : NULL;
        if (warning)
            dv_warn("%s: %s", model->name, warning);
        if (doubt)
            dv_warn("%s: %s", model->name, doubt);
    }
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
    Options given = {.fit = DV_UNSET, .oracle = DV_UNSET, .task = DV_DRAFT_ANY_TASK};
    const DvFlag flags[] = {
        {"out", N_("The suite's file to write, or a folder for suite.json."), N_("PATH"), .path = &given.out},
        DV_REPLACE_FLAG(given.replace),
        {"name", N_("What the window calls the suite."), N_("NAME"), .text = &given.name},
        {"seeds", N_("An image, a folder of images, or a CSV, IDX, npy, npz or CIFAR file."), N_("PATH"),
         .path = &given.seeds},
        {"labels", N_("A CSV, IDX or npy file with a label for each seed."), N_("FILE"),
         .path = &given.labels},
        DV_LABEL_CHOICE_FLAGS("", given.choices),
        {"classes", N_("A text file with a class's name on each line, or a JSON list of them."), N_("FILE"),
         .path = &given.classes},
        {"preprocessing", N_("Once for all models, or once for each. By default, the one that does best."),
         "auto|config|0..1|-1..1|0..255|imagenet|caffe|mnist|MEAN/STD[/bgr]|none|standard|range",
         .list = &given.preprocessing},
        {"output-name", N_("The output that holds the scores, if several could."), N_("NAME"),
         .list = &given.outputs},
        dv_size_flag(&given.size),
        {"signals", N_("Read a CSV or npy file as signals, even if it could hold pixels."),
         .on = &given.signals},
        {"resize", N_("How images of other proportions are fitted."), .whole = &given.fit,
         .choices = dv_fit_names},
        {"twin", N_("Add a twin of the first model. A lone model gets an int8 one by default."),
         "int8|float16|pruned:SHARE", .text = &given.twin},
        {"oracle", N_("Hold the answers against the label or the first answer."), .whole = &given.oracle,
         .choices = oracles},
        {"task", N_("Whether the models answer with a class, a value or tags."), .whole = &given.task,
         .choices = dv_draft_task_names},
        {"gap", N_("How far apart values must be to disagree."), .number = &given.gap,
         .like = dv_setting_find("gap")},
        {"rule",
         N_("A column's use, type, may, min, max or one-hot group. * in its name stands for any text."),
         N_("COLUMN:KEY=VALUE,…"), .list = &given.rules},
        DV_NO_MORE_FLAGS,
    };
    g_autoptr(DvDraft) draft = dv_draft_new();
    if (!dv_invocation_parse(call, flags, error) || !fill(draft, call->arguments, &given, error))
        return false;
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
        given.out
            ? g_build_filename(given.out, g_str_has_suffix(given.out, ".json") ? NULL : "suite.json", NULL)
            : NULL;
    g_autoptr(GBytes) bytes = path ? dv_probe_encode(probe, draft, path) : NULL;
    if (path && !dv_export_write_file(path, bytes, given.replace, error))
        return false;
    g_autofree char *file = path ? g_filename_display_name(path) : NULL;
    if (!call->json)
        print_probe(probe, file);
    fflush(stdout); /* The warnings come last, where they are seen */
    give_warnings(probe);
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
