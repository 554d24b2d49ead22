#include "cli/command.h"
#include "search/task/answers.h"
#include "search/task/gap.h"
#include "search/task/tag-set.h"

static void add_classes(cJSON *model, const DvSuite *suite, const float *logits, bool finite)
{
    DvRank ranks[DV_N_RANKS];
    const int count = finite ? dv_logits_rank(logits, suite->n_classes, ranks) : 0;
    cJSON_AddItemToObject(model, "class",
                          count > 0 ? cJSON_CreateNumber(ranks[0].class) : cJSON_CreateNull());
    cJSON_AddItemToObject(model, "class_name",
                          count > 0 ? cJSON_CreateString(suite->classes[ranks[0].class])
                                    : cJSON_CreateNull());
    cJSON *all = cJSON_AddArrayToObject(model, "logits");
    for (int i = 0; i < suite->n_classes; i++)
        dv_json_append_float(all, logits[i]);
    cJSON *top = cJSON_AddArrayToObject(model, "top");
    for (int i = 0; i < count; i++) {
        cJSON *rank = dv_json_append_object(top);
        cJSON_AddNumberToObject(rank, "class", ranks[i].class);
        cJSON_AddStringToObject(rank, "class_name", suite->classes[ranks[i].class]);
        cJSON_AddNumberToObject(rank, "probability", ranks[i].probability);
    }
}

static void add_tags(cJSON *model, const DvSuite *suite, const float *logits, bool finite)
{
    cJSON_AddNullToObject(model, "class");
    cJSON *tags = finite ? cJSON_AddArrayToObject(model, "tags") : cJSON_AddNullToObject(model, "tags");
    cJSON *all = cJSON_AddArrayToObject(model, "logits");
    for (int tag = 0; tag < dv_tags_count(suite->n_classes); tag++) {
        dv_json_append_float(all, logits[tag]);
        if (!finite || logits[tag] <= 0)
            continue;
        cJSON *given = dv_json_append_object(tags);
        cJSON_AddNumberToObject(given, "tag", tag);
        cJSON_AddStringToObject(given, "tag_name", suite->classes[dv_tag_get_answer(tag, true)]);
        cJSON_AddNumberToObject(given, "probability", dv_logit_get_probability(logits[tag]));
    }
}

static void add_models(cJSON *models, const DvRunner *runner, const DvAnswer *answers)
{
    const DvSuite *suite = runner->suite;
    for (int k = 0; k < suite->n_models; k++) {
        const DvGraph *graph = suite->models[k].graph;
        const int size = dv_shape_size(graph->nodes[graph->output].shape);
        g_autofree float *values = g_new(float, size);
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", suite->models[k].name);
        if (suite->task.regress) {
            cJSON_AddNullToObject(model, "class");
            cJSON_AddNumberToObject(model, "value", answers[k].value);
        } else {
            (suite->task.tags ? add_tags : add_classes)(model, suite, dv_runner_get_logits(runner, 0, k),
                                                        dv_answer_is_finite(answers[k]));
        }
        dv_pass_read(runner->passes[k], 0, graph->output, values, NULL);
        cJSON *output = cJSON_AddArrayToObject(model, "output");
        for (int i = 0; i < size; i++)
            dv_json_append_float(output, values[i]);
    }
}

/* Those that it gives, and those that only another model does. */
static void print_tags(const DvRunner *runner, int k)
{
    g_autofree DvTagSets *sets = dv_tag_sets_measure(runner, 0);
    const float *logits = dv_runner_get_logits(runner, 0, k);
    int count = 0;
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (logits[tag] > 0 || dv_tag_sets_differ(sets, tag)) {
            const DvAnswer answer = dv_logit_get_answer(logits[tag], tag);
            g_print("%s%s (%.3f)", count++ > 0 ? ", " : "", runner->suite->classes[answer.class],
                    answer.confidence);
        }
    g_print("%s\n", count > 0 ? "" : _("no tag"));
}

static bool differ_in_tags(const DvRunner *runner)
{
    g_autofree DvTagSets *sets = dv_tag_sets_measure(runner, 0);
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (dv_tag_sets_differ(sets, tag))
            return true;
    return false;
}

static void print_model(const DvRunner *runner, int k, DvAnswer answer)
{
    const DvSuite *suite = runner->suite;
    g_autofree char *value = dv_task_format_raw(&suite->task, answer.value);
    DvRank ranks[DV_N_RANKS];
    dv_logits_rank(dv_runner_get_logits(runner, 0, k), suite->n_classes, ranks);
    g_print("  ");
    dv_print_padded(suite->models[k].name, dv_measure_model_names(suite) + 2);
    if (!dv_answer_is_finite(answer)) {
        g_print("%s\n", dv_answer_get_name(answer, suite));
        return;
    }
    if (suite->task.tags) {
        print_tags(runner, k);
        return;
    }
    for (int i = 0; !suite->task.regress && i < (suite->n_classes > DV_FEW_CLASSES ? DV_N_RANKS : 1); i++)
        g_print("%s%s (%.3f)", i > 0 ? ", " : "", suite->classes[ranks[i].class], ranks[i].probability);
    g_print("%s\n", suite->task.regress ? value : "");
}

static void report(const DvRunner *runner, const DvSettings *settings, const DvSeeds *inputs, int index,
                   cJSON *results)
{
    const DvSuite *suite = runner->suite;
    DvAnswer answers[DV_MAX_MODELS];
    DvGap gap = {.n_models = suite->n_models};
    dv_runner_get_answers(runner, 0, answers);
    dv_gap_take_settings(&gap, settings);
    const bool differ = suite->task.regress ? dv_gap_is_split(&gap, answers, DV_STOP_ANY, 0, 0)
                        : suite->task.tags  ? differ_in_tags(runner)
                                            : dv_answers_differ(answers, suite->n_models);
    const int broken = dv_answers_find_not_finite(answers, suite->n_models);
    if (broken != DV_UNSET)
        dv_warn(_("%s gives NaN or infinity, which is no answer. Check its weights and its preprocessing."),
                suite->models[broken].name);
    if (results) {
        cJSON *result = dv_json_append_object(results);
        cJSON_AddStringToObject(result, "input", dv_seeds_get_file(inputs, index));
        cJSON_AddNumberToObject(result, "index", index);
        cJSON_AddBoolToObject(result, "agree", !differ && broken == DV_UNSET);
        add_models(cJSON_AddArrayToObject(result, "models"), runner, answers);
        return;
    }
    g_autofree char *name = g_filename_display_name(dv_seeds_get_file(inputs, index));
    g_autofree char *title =
        dv_seeds_count(inputs) > 1 ? g_strdup_printf("%s [%d]", name, index) : g_strdup(name);
    g_print(differ && broken == DV_UNSET ? _("%s: the models disagree\n") : "%s\n", title);
    for (int k = 0; k < suite->n_models; k++)
        print_model(runner, k, answers[k]);
}

/* Adds to `results`, or prints if that is NULL. */
static bool predict(DvRunner *runner, const DvSettings *settings, const char *path, int first, cJSON *results,
                    GError **error)
{
    g_autoptr(DvSeeds) inputs = dv_open_inputs(runner->suite, path, error);
    if (!inputs)
        return false;

    for (int i = 0; i < MIN(first, dv_seeds_count(inputs)); i++) {
        if (!dv_seeds_read(inputs, i, dv_runner_get_input(runner, 0), error) ||
            !dv_runner_forward(runner, 1, NULL, error))
            return false;
        report(runner, settings, inputs, i, results);
    }
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    int first = G_MAXINT;
    const DvFlag flags[] = {
        {"first", N_("Use only the first N inputs of each file or folder."), .whole = &first, .low = 1,
         .high = G_MAXINT},
        DV_NO_MORE_FLAGS,
    };
    if (!dv_invocation_parse(call, flags, error))
        return false;
    g_autoptr(DvSuite) suite = dv_open_suite(call->arguments[0], NULL, error);
    g_autoptr(DvRunner) runner =
        suite ? dv_runner_new(suite, call->device, (DvLoad){0.5, 1, 1}, 1, error) : NULL;
    DvSettings settings = {0};
    if (!runner || (suite->task.regress && !dv_settings_resolve(suite, NULL, &settings, error)))
        return false;

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *results = call->json ? cJSON_AddArrayToObject(json, "results") : NULL;
    for (int i = 1; call->arguments[i]; i++)
        if (!predict(runner, &settings, call->arguments[i], first, results, error))
            return false;
    if (call->json)
        dv_print_json(call, json);
    return true;
}

const DvCommand dv_predict_command = {
    .name = "predict",
    .arguments = N_("SUITE INPUT…"),
    .summary = N_("Show what each model says about some inputs."),
    .least_arguments = 2,
    .most_arguments = G_MAXINT,
    .takes = DV_TAKES_DEVICE,
    .run = run,
};
