#include "cli/command.h"
#include "search/verdict.h"

static void add_result(cJSON *results, const DvRunner *runner, const DvAnswer *answers, const char *file,
                       int index)
{
    const DvSuite *suite = runner->suite;
    cJSON *result = dv_json_append_object(results);
    cJSON_AddStringToObject(result, "input", file);
    cJSON_AddNumberToObject(result, "index", index);
    cJSON_AddBoolToObject(result, "agree", !dv_answers_differ(answers, suite->n_models));

    g_autofree float *values = g_new(float, suite->n_classes);
    cJSON *models = cJSON_AddArrayToObject(result, "models");
    for (int k = 0; k < suite->n_models; k++) {
        const DvGraph *graph = suite->models[k].graph;
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", suite->models[k].name);
        cJSON_AddNumberToObject(model, "class", answers[k].class);
        cJSON_AddStringToObject(model, "class_name", suite->classes[answers[k].class]);

        dv_pass_read(runner->passes[k], 0, graph->output, values);
        cJSON *output = cJSON_AddArrayToObject(model, "output");
        for (int i = 0; i < dv_shape_size(graph->nodes[graph->output].shape); i++)
            dv_json_append_float(output, values[i]);
        cJSON *logits = cJSON_AddArrayToObject(model, "logits");
        for (int i = 0; i < suite->n_classes; i++)
            dv_json_append_float(logits, dv_runner_get_logits(runner, 0, k)[i]);
    }
}

static void print_result(const DvSuite *suite, const DvAnswer *answers, const char *file, int index,
                         bool one_of_many)
{
    g_autofree char *name = g_filename_display_name(file);
    g_autofree char *title = one_of_many ? g_strdup_printf("%s [%d]", name, index) : g_strdup(name);
    g_print(dv_answers_differ(answers, suite->n_models) ? _("%s: the models disagree\n") : "%s\n", title);
    for (int k = 0; k < suite->n_models; k++) {
        g_print("  ");
        dv_print_padded(suite->models[k].name, dv_measure_model_names(suite) + 2);
        g_print("%s  (%.3f)\n", suite->classes[answers[k].class], answers[k].confidence);
    }
}

/* Adds to `results`, or prints if that is NULL. */
static bool predict(DvRunner *runner, const char *path, int first, cJSON *results, GError **error)
{
    g_autoptr(DvSeeds) inputs = dv_open_inputs(runner->suite, path, error);
    if (!inputs)
        return false;

    for (int i = 0; i < MIN(first, dv_seeds_count(inputs)); i++) {
        DvAnswer answers[DV_MAX_MODELS];
        if (!dv_seeds_read(inputs, i, dv_runner_get_input(runner, 0), error) ||
            !dv_runner_forward(runner, 1, NULL, error))
            return false;
        dv_runner_get_answers(runner, 0, answers);
        if (results)
            add_result(results, runner, answers, dv_seeds_get_file(inputs, i), i);
        else
            print_result(runner->suite, answers, dv_seeds_get_file(inputs, i), i, dv_seeds_count(inputs) > 1);
    }
    return true;
}

static bool run(DvInvocation *call, GError **error)
{
    g_autofree char *first_text = NULL;
    const GOptionEntry options[] = {
        {"first", 0, 0, G_OPTION_ARG_STRING, &first_text,
         N_("Use only the first N images of each array or folder."), "N"},
        G_OPTION_ENTRY_NULL,
    };
    int first = G_MAXINT;
    if (!dv_invocation_parse(call, options, error) ||
        !dv_parse_count("--first", first_text, G_MAXINT, &first, error))
        return false;
    g_autoptr(DvSuite) suite = dv_suite_load(call->arguments[0], error);
    g_autoptr(DvRunner) runner = suite ? dv_runner_new(suite, call->backend, 1, error) : NULL;
    if (!runner)
        return false;

    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON *results = call->json ? cJSON_AddArrayToObject(json, "results") : NULL;
    for (int i = 1; call->arguments[i]; i++)
        if (!predict(runner, call->arguments[i], first, results, error))
            return false;
    if (call->json)
        dv_print_json(json);
    return true;
}

const DvCommand dv_predict_command = {
    .name = "predict",
    .arguments = N_("SUITE INPUT…"),
    .summary = N_("Show what each model says about some images."),
    .least_arguments = 2,
    .most_arguments = G_MAXINT,
    .takes = DV_TAKES_DEVICE,
    .run = run,
};
