#include "train/recipe.h"

#include "base/file.h"
#include "base/limits.h"
#include "io/architecture.h"
#include "io/downloads.h"
#include "suite/suite.h"

static bool read_synthesis(DvSynthesis *synthesis, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"synthetic", "count", "rng_seed", "vocabulary",
                                       "hold_out",  "block", NULL};
    int kind = 0;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_choice(json, "synthetic", DV_REQUIRED, dv_synthetic_names, &kind, error))
        return false;
    *synthesis = dv_synthesis_make((DvSynthetic)kind);
    return dv_json_get_int(json, "count", DV_OPTIONAL, 1, DV_MAX_SYNTHETIC, &synthesis->count, error) &&
           dv_json_get_int(json, "vocabulary", DV_OPTIONAL, 1, DV_MAX_VOCABULARY, &synthesis->vocabulary,
                           error) &&
           dv_json_get_int(json, "rng_seed", DV_OPTIONAL, 0, G_MAXINT, &synthesis->rng_seed, error);
}

static bool add_data(DvRecipe *recipe, const cJSON *json, bool for_testing, GError **error)
{
    if (recipe->n_data == DV_MAX_SOURCES)
        return dv_refuse(error, _("A recipe may name at most %d sources of data."), DV_MAX_SOURCES);
    g_autofree char *base = g_path_get_dirname(recipe->path);
    DvRecipeData *data = &recipe->data[recipe->n_data++];
    *data = (DvRecipeData){.hold_out = for_testing, .block = 1};
    if (!for_testing && cJSON_IsObject(json) &&
        (!dv_json_get_int(json, "hold_out", DV_OPTIONAL, 2, G_MAXINT, &data->hold_out, error) ||
         !dv_json_get_int(json, "block", DV_OPTIONAL, 1, G_MAXINT, &data->block, error)))
        return false;
    if (cJSON_GetObjectItemCaseSensitive(json, "synthetic"))
        return read_synthesis(&data->synthesis, json, error);
    return dv_source_read(&data->source, json, base, error);
}

/* One source, or a list of them. */
static bool read_data(DvRecipe *recipe, const cJSON *schedule, const char *key, GError **error)
{
    const cJSON *json = cJSON_GetObjectItemCaseSensitive(schedule, key);
    const bool is_list = cJSON_IsArray(json);
    for (const cJSON *item = is_list ? json->child : json; item && !cJSON_IsNull(item);
         item = is_list ? item->next : NULL) {
        if (!add_data(recipe, item, g_str_equal(key, "test"), error))
            return dv_refuse_at(error, "%s: ", key);
    }
    return recipe->n_data > 0 || dv_refuse(error, _("“data” must name what to train on."));
}

static bool read_schedule(DvRecipe *recipe, const cJSON *json, GError **error)
{
    static const char *const keys[] = {
        "data",         "test",  "epochs", "batch",      "learning_rate", "warm_up", "erase",
        "weight_decay", "shift", "mirror", "brightness", "rng_seed",      NULL};
    return dv_json_check_keys(json, keys, error) && read_data(recipe, json, "data", error) &&
           read_data(recipe, json, "test", error) &&
           dv_json_get_int(json, "epochs", DV_OPTIONAL, 1, DV_MAX_EPOCHS, &recipe->epochs, error) &&
           dv_json_get_int(json, "batch", DV_OPTIONAL, 1, DV_MAX_BATCH, &recipe->batch, error) &&
           dv_json_get_number(json, "learning_rate", DV_OPTIONAL, 1e-9, 10, &recipe->learning_rate, error) &&
           dv_json_get_number(json, "weight_decay", DV_OPTIONAL, 0, 100, &recipe->weight_decay, error) &&
           dv_json_get_number(json, "warm_up", DV_OPTIONAL, 0, 1, &recipe->warm_up, error) &&
           dv_json_get_number(json, "erase", DV_OPTIONAL, 0, 1, &recipe->erase, error) &&
           dv_json_get_int(json, "shift", DV_OPTIONAL, 0, DV_MAX_WINDOW, &recipe->shift, error) &&
           dv_json_get_bool(json, "mirror", DV_OPTIONAL, &recipe->mirror, error) &&
           dv_json_get_number(json, "brightness", DV_OPTIONAL, 0, 1, &recipe->brightness, error) &&
           dv_json_get_int(json, "rng_seed", DV_OPTIONAL, 0, G_MAXINT, &recipe->rng_seed, error);
}

static bool check_graph(const DvRecipe *recipe, GError **error)
{
    const DvGraph *graph = recipe->graph;
    for (int i = 0; i < graph->n_nodes; i++)
        if (graph->nodes[i].op == DV_OP_AFFINE || graph->nodes[i].op == DV_OP_CONSTANT)
            return dv_refuse(error,
                             _("A norm or a transformer's layer can take weights from a file, but cannot be "
                               "trained here. Leave out “%s”."),
                             graph->nodes[i].name);

    g_autofree int *readers = dv_graph_count_readers(graph);
    if (recipe->features && recipe->features->listed &&
        (graph->n_nodes < 3 || graph->nodes[1].op != DV_OP_DENSE || readers[0] != 1))
        return dv_refuse(error, _("For lists of features, “layers” must begin with a hidden dense layer that "
                                  "alone reads the input."));
    if (recipe->task.tags)
        return dv_refuse(error, _("Diverge tests models of tags, but cannot train them."));
    if (recipe->task.regress)
        return (dv_shape_size(graph->nodes[graph->output].shape) == 1 &&
                dv_graph_count_parameters(graph) > 0) ||
               dv_refuse(error, _("For regression, “layers” must end in a dense layer with one unit."));

    const DvNode *logits = &graph->nodes[dv_graph_get_logits(graph)];
    if (logits->op != DV_OP_DENSE || logits->units < 2)
        return dv_refuse(
            error,
            _("“layers” must end in a dense layer with one unit per class, with or without a softmax."));
    return !recipe->classes || (int)g_strv_length(recipe->classes) == logits->units ||
           dv_refuse(error, _("The models have %d classes, and “classes” names %d. Give one name for each."),
                     logits->units, (int)g_strv_length(recipe->classes));
}

bool dv_recipe_rebuild(DvRecipe *recipe, GError **error)
{
    if (recipe->features)
        recipe->input = dv_shape_flat(MAX(recipe->features->count, 1));
    g_clear_pointer(&recipe->graph, dv_graph_free);
    recipe->graph = dv_architecture_build(recipe->input, recipe->layers, error);
    return recipe->graph && check_graph(recipe, error);
}

static bool read_recipe(DvRecipe *recipe, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"format",      "name",      "description", "input",    "mean", "std",
                                       "standardise", "precision", "layers",      "training", NULL};
    static const char *const precisions[] = {"float32", "float16", NULL};
    g_autofree char *base = g_path_get_dirname(recipe->path);
    const cJSON *layers = NULL;
    const cJSON *schedule = NULL;
    int halves = 0;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "name", DV_OPTIONAL, &recipe->name, error) ||
        !dv_json_get_string(json, "description", DV_OPTIONAL, &recipe->description, error) ||
        !dv_task_read(json, &recipe->task, error) ||
        (cJSON_IsArray(cJSON_GetObjectItemCaseSensitive(json, "classes")) &&
         !dv_json_get_names(json, "classes", &recipe->classes, error)) ||
        !dv_input_read_kind(json, base, &recipe->input, &recipe->features, error) ||
        !dv_suite_read_scaling(json, recipe->input, &recipe->mean, &recipe->std, error) ||
        !dv_json_get_bool(json, "standardise", DV_OPTIONAL, &recipe->standardise, error) ||
        !dv_json_get_choice(json, "precision", DV_OPTIONAL, precisions, &halves, error) ||
        !dv_json_get_array(json, "layers", DV_REQUIRED, &layers, error) ||
        !dv_json_get_object(json, "training", DV_REQUIRED, &schedule, error))
        return false;
    if (recipe->standardise && (!recipe->features || recipe->features->listed))
        return dv_refuse(error, _("“standardise” is for a table of features. Leave it out."));
    if (recipe->features && recipe->features->listed &&
        (cJSON_HasObjectItem(json, "mean") || cJSON_HasObjectItem(json, "std")))
        return dv_refuse(error, _("Lists of features are not scaled. Leave out “mean” and “std”."));
    recipe->layers = cJSON_GetObjectItemCaseSensitive(recipe->json, "layers");
    recipe->halves = halves;
    if (!read_schedule(recipe, schedule, error))
        return dv_refuse_at(error, "training: ");
    return dv_recipe_rebuild(recipe, error);
}

DvRecipe *dv_recipe_load(const char *where, GError **error)
{
    g_autofree char *path =
        g_file_test(where, G_FILE_TEST_IS_REGULAR) ? g_strdup(where) : dv_architecture_locate(NULL, where);
    cJSON *json = dv_json_load(path, DV_RECIPE_FORMAT, error);
    if (!json)
        return NULL;

    g_autoptr(DvRecipe) recipe = g_new0(DvRecipe, 1);
    *recipe = (DvRecipe){dv_path_resolve(NULL, path), json, "model", .epochs = 4, .batch = 64,
                         .learning_rate = 3e-3};
    if (!read_recipe(recipe, json, error))
        return dv_refuse_null_in(error, path);
    return g_steal_pointer(&recipe);
}

static void clear_data(DvRecipe *recipe)
{
    while (recipe->n_data > 0)
        dv_source_clear(&recipe->data[--recipe->n_data].source);
}

void dv_recipe_set_data(DvRecipe *recipe, const DvSource *data, const DvSource *test)
{
    /* What the description says of the recipe's own data no longer holds. */
    recipe->description = NULL;
    clear_data(recipe);
    for (int i = 0; i < (test->path ? 2 : 1); i++) {
        const DvSource *given = i == 0 ? data : test;
        recipe->data[recipe->n_data++] = (DvRecipeData){
            .source = dv_source_override(NULL, given),
            .hold_out = test->path ? i : 5,
            .block = 1,
        };
    }
}

DvRecipe *dv_recipe_load_for(const char *model, GError **error)
{
    const char *dot = strrchr(model, '.');
    g_autofree char *path =
        g_strdup_printf("%.*s.recipe.json", (int)(dot ? dot - model : (long)strlen(model)), model);
    return dv_file_check_regular(path, error) ? dv_recipe_load(path, error) : NULL;
}

void dv_recipe_free(DvRecipe *recipe)
{
    clear_data(recipe);
    g_clear_pointer(&recipe->graph, dv_graph_free);
    g_clear_pointer(&recipe->features, dv_features_unref);
    g_strfreev(recipe->classes);
    cJSON_Delete(recipe->json);
    g_free(recipe->mean);
    g_free(recipe->std);
    g_free(recipe->path);
    g_free(recipe);
}
