#include "train/recipe.h"

#include "base/file.h"
#include "io/architecture.h"

static bool can_have_labels(const DvSource *source)
{
    return source->labels || g_file_test(source->path, G_FILE_TEST_IS_DIR);
}

static bool read_schedule(DvRecipe *recipe, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"data",          "test",  "epochs",   "batch",
                                       "learning_rate", "shift", "rng_seed", NULL};
    g_autofree char *base = g_path_get_dirname(recipe->path);
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_source_from_json(&recipe->training, json, "data", DV_REQUIRED, base, error) ||
        !dv_source_from_json(&recipe->test, json, "test", DV_OPTIONAL, base, error) ||
        !dv_json_get_int(json, "epochs", DV_OPTIONAL, 1, DV_MAX_EPOCHS, &recipe->epochs, error) ||
        !dv_json_get_int(json, "batch", DV_OPTIONAL, 1, DV_MAX_BATCH, &recipe->batch, error) ||
        !dv_json_get_number(json, "learning_rate", DV_OPTIONAL, 1e-9, 10, &recipe->learning_rate, error) ||
        !dv_json_get_int(json, "shift", DV_OPTIONAL, 0, DV_MAX_WINDOW, &recipe->shift, error) ||
        !dv_json_get_int(json, "rng_seed", DV_OPTIONAL, 0, G_MAXINT, &recipe->rng_seed, error))
        return false;
    return (can_have_labels(&recipe->training) && (!recipe->test.path || can_have_labels(&recipe->test))) ||
           dv_refuse(error, _("“data” and “test” each need “labels” beside their “path”."));
}

static bool read_recipe(DvRecipe *recipe, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"format", "name",   "description", "input", "mean",
                                       "std",    "layers", "training",    NULL};
    const char *name = "model";
    const char *description = NULL;
    const cJSON *layers = NULL;
    const cJSON *schedule = NULL;
    DvShape input;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "name", DV_OPTIONAL, &name, error) ||
        !dv_json_get_string(json, "description", DV_OPTIONAL, &description, error) ||
        !dv_architecture_read_input(json, &input, error) ||
        !dv_suite_read_scaling(json, input, recipe->mean, recipe->std, error) ||
        !dv_json_get_array(json, "layers", DV_REQUIRED, &layers, error) ||
        !dv_json_get_object(json, "training", DV_REQUIRED, &schedule, error))
        return false;
    recipe->name = g_strdup(name);
    recipe->description = g_strdup(description);

    if (!read_schedule(recipe, schedule, error)) {
        g_prefix_error(error, "training: ");
        return false;
    }
    recipe->graph = dv_architecture_build(input, layers, error);
    if (!recipe->graph)
        return false;

    for (int i = 0; i < recipe->graph->n_nodes; i++)
        if (recipe->graph->nodes[i].op == DV_OP_AFFINE)
            return dv_refuse(
                error,
                _("A batch norm can take weights from a file, but cannot be trained here. Leave out “%s”."),
                recipe->graph->nodes[i].name);

    const DvNode *logits = &recipe->graph->nodes[dv_graph_get_logits(recipe->graph)];
    return (logits->op == DV_OP_DENSE && logits->units >= 2) ||
           dv_refuse(
               error,
               _("“layers” must end in a dense layer with one unit per class, with or without a softmax."));
}

DvRecipe *dv_recipe_load(const char *path, GError **error)
{
    g_autoptr(cJSON) json = dv_json_load(path, DV_RECIPE_FORMAT, error);
    if (!json)
        return NULL;

    g_autoptr(DvRecipe) recipe = g_new0(DvRecipe, 1);
    *recipe =
        (DvRecipe){.path = dv_path_resolve(NULL, path), .epochs = 4, .batch = 64, .learning_rate = 3e-3};
    if (!read_recipe(recipe, json, error)) {
        dv_error_name_file(error, path);
        return NULL;
    }
    return g_steal_pointer(&recipe);
}

void dv_recipe_free(DvRecipe *recipe)
{
    g_clear_pointer(&recipe->graph, dv_graph_free);
    dv_source_clear(&recipe->training);
    dv_source_clear(&recipe->test);
    g_free(recipe->path);
    g_free(recipe->name);
    g_free(recipe->description);
    g_free(recipe);
}
