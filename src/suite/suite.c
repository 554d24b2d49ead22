#include "suite/suite.h"

#include <math.h>

#include "base/file.h"
#include "base/install.h"
#include "base/shared.h"
#include "base/text.h"
#include "graph/twin.h"
#include "io/architecture.h"
#include "io/class-list.h"
#include "io/downloads.h"
#include "io/model-output.h"
#include "io/model.h"
#include "suite/constraints.h"
#include "suite/stand-in.h"

bool dv_suite_read_scaling(const cJSON *json, DvShape shape, float **mean, float **std, GError **error)
{
    *mean = g_new0(float, shape.channels);
    *std = g_new(float, shape.channels);
    for (int c = 0; c < shape.channels; c++)
        (*std)[c] = 1;
    if (!dv_json_get_floats(json, "mean", DV_OPTIONAL, shape.channels, *mean, error) ||
        !dv_json_get_floats(json, "std", DV_OPTIONAL, shape.channels, *std, error))
        return false;
    for (int c = 0; c < shape.channels; c++)
        if (!isnormal((*std)[c]) || (*std)[c] < 0)
            return dv_refuse(error,
                             _("“std” must be above 0. Use 255 for a model that takes pixels in 0..1."));
    return true;
}

/* Puts the preprocessing in front of a model, once its input is known to fit the suite's. */
static DvGraph *fit_to_input(DvModelFile *file, DvShape input, const cJSON *json, DvModel *model,
                             GError **error)
{
    static const char *const channel_orders[] = {"rgb", "bgr", NULL};
    static const char *const flat_orders[] = {"hwc", "chw", NULL};
    const DvShape wanted = file->input;
    const bool flat = file->layout == DV_LAYOUT_FLAT;
    const bool can_resize = !flat && wanted.channels == input.channels;
    if (!(can_resize && model->adaptation.resizes) &&
        (flat ? dv_shape_size(wanted) != dv_shape_size(input) : !dv_shape_equal(wanted, input)))
        return dv_refuse_null(
            error,
            can_resize ? _("%s takes %d×%d×%d, and the suite's “input” is %d×%d×%d. Correct “input”, or "
                           "give the model an “interpolation”, such as “bilinear”, to scale it.")
                       : _("%s takes %d×%d×%d, and the suite's “input” is %d×%d×%d. Correct “input”, or "
                           "use another model."),
            model->path, wanted.width, wanted.height, wanted.channels, input.width, input.height,
            input.channels);

    /* Nothing in a flat model says how it wants colours laid out, and a guess would be silently wrong. */
    const DvNeed order_need = flat && input.channels > 1 ? DV_REQUIRED : DV_OPTIONAL;
    g_autofree float *mean = NULL;
    g_autofree float *std = NULL;
    int reversed = 0;
    int planar = 0;
    if (!dv_suite_read_scaling(json, input, &mean, &std, error) ||
        !dv_json_get_choice(json, "channel_order", DV_OPTIONAL, channel_orders, &reversed, error) ||
        !dv_json_get_choice(json, "flat_order", order_need, flat_orders, &planar, error))
        return NULL;
    model->unit = std[0];
    DvGraph *graph = dv_adaptation_apply(&model->adaptation, g_steal_pointer(&file->graph), input, error);
    return graph ? dv_graph_with_preprocessing(graph, input, mean, std, reversed, planar, error) : NULL;
}

/* The same for features. Those whose deviation the suite does not give take the first model's "std". */
static DvGraph *fit_to_features(DvModelFile *file, DvFeatures *features, const cJSON *json, DvModel *model,
                                GError **error)
{
    const DvShape input = dv_shape_flat(features->count);
    const DvShape wanted = file->input;
    g_autofree float *mean = NULL;
    g_autofree float *std = NULL;
    if (dv_shape_size(wanted) != features->count ||
        (wanted.channels > 1 && MAX(MAX(wanted.width, wanted.height), wanted.channels) != features->count))
        return dv_refuse_null(
            error,
            _("%s takes %d×%d×%d values, and the suite has %d features. Correct “input”, or "
              "use another model."),
            model->path, wanted.width, wanted.height, wanted.channels, features->count);
    if (!dv_suite_read_scaling(json, input, &mean, &std, error))
        return NULL;

    bool scales = !dv_shape_equal(wanted, input);
    for (int i = 0; i < features->count; i++) {
        scales |= mean[i] != 0 || std[i] != 1;
        features->all[i].deviation = features->all[i].deviation > 0 ? features->all[i].deviation : std[i];
    }
    model->unit = 1;
    DvGraph *graph = dv_adaptation_apply(&model->adaptation, g_steal_pointer(&file->graph), input, error);
    return graph && scales ? dv_graph_with_preprocessing(graph, input, mean, std, false, false, error)
                           : graph;
}

static bool count_neurons(DvModel *model, const cJSON *json, GError **error)
{
    g_auto(GStrv) left_out = NULL;
    if (!dv_json_get_names(json, "leave_out", &left_out, error))
        return false;

    g_autofree DvLayers *all = dv_layers_new(model->graph, NULL);
    for (int i = 0; left_out && left_out[i]; i++)
        if (!dv_layers_find(all, left_out[i]))
            return dv_refuse(error,
                             _("%s has no layer “%s” to leave out. “diverge-cli inspect” lists its layers."),
                             model->path, left_out[i]);
    model->layers = dv_layers_new(model->graph,
                                  model->is_runtime_only ? dv_stand_in_nodes : (const char *const *)left_out);
    return true;
}

/* It is taken to have the first model's input and output. */
static bool load_stand_in(DvModelFile *file, const DvModel *model, const DvSuite *suite, GError **error)
{
    const DvModel *first = suite->models;
    if (model == first ||
        suite->n_models < cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(suite->json, "models")))
        return dv_refuse(error, _("Only the last of several models can be “runtime_only”."));
    return dv_stand_in_load(
        file, model->path, first->graph->nodes[first->own_input].shape,
        dv_shape_size(first->graph->nodes[first->logits].shape) + model->adaptation.has_background, error);
}

static bool load_model(DvModel *model, const cJSON *json, const char *base, const DvSuite *suite,
                       GError **error)
{
    const char *recipe = NULL;
    const char *kind = NULL;
    const char *output = NULL;
    DvTwin twin = {0};
    if (!dv_json_get_string(json, "output_name", DV_OPTIONAL, &output, error) ||
        !dv_json_get_string(json, "architecture", DV_OPTIONAL, &recipe, error) ||
        !dv_json_get_string(json, "twin", DV_OPTIONAL, &kind, error) ||
        (kind && !dv_twin_parse(kind, &twin, error)) || !dv_adaptation_read(json, &model->adaptation, error))
        return false;
    if ((suite->task.regress || suite->task.tags) && model->adaptation.has_background)
        return dv_refuse(error, _("Models that give a value or tags have no “background_class”. Remove it."));
    g_autofree char *recipe_path = recipe ? dv_architecture_locate(base, recipe) : NULL;
    g_auto(DvModelFile) file = {.wanted = suite->input, .architecture = recipe_path, .output = output};
    if (model->is_runtime_only ? !load_stand_in(&file, model, suite, error)
                               : !dv_model_file_load(&file, model->path, error))
        return false;
    if (model->adaptation.resizes && (suite->features || file.layout == DV_LAYOUT_FLAT))
        return dv_refuse(
            error,
            _("%s takes a vector, which cannot be scaled. Remove its “interpolation” and “crop_share”."),
            model->path);
    dv_twin_apply(twin, file.graph);
    model->is_twin = kind != NULL;
    if (kind)
        dv_digest_add_text(file.checksum, kind);
    model->sha256 = dv_digest_dup_string(file.checksum);
    const int own_nodes = file.graph->n_nodes + model->adaptation.has_background;
    model->graph = suite->features ? fit_to_features(&file, suite->features, json, model, error)
                                   : fit_to_input(&file, suite->input, json, model, error);
    model->own_input = model->graph ? model->graph->n_nodes - own_nodes : 0;
    return model->graph != NULL;
}

static bool read_model(DvModel *model, const cJSON *json, const char *base, const DvSuite *suite,
                       GError **error)
{
    static const char *const keys[] = {"name",          "file",          "mean",         "std",
                                       "channel_order", "flat_order",    "leave_out",    "architecture",
                                       "twin",          "interpolation", "crop_share",   "background_class",
                                       "optional",      "output_name",   "runtime_only", NULL};
    const char *file = NULL;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "file", DV_REQUIRED, &file, error))
        return false;
    const char *name = file;
    if (!dv_json_get_string(json, "name", DV_OPTIONAL, &name, error) ||
        !dv_json_get_bool(json, "runtime_only", DV_OPTIONAL, &model->is_runtime_only, error) ||
        !dv_json_get_bool(json, "optional", DV_OPTIONAL, &(bool){false}, error))
        return false;
    model->name = g_utf8_make_valid(name, -1);
    model->path = dv_downloads_resolve(base, file);
    if (g_str_has_prefix(file, DV_DOWNLOADS_PREFIX) && !g_file_test(model->path, G_FILE_TEST_EXISTS))
        return dv_refuse(error, _("%s has not been downloaded yet. Run “diverge-cli download %s”."),
                         model->name, dv_suite_get_address(suite));
    if (!load_model(model, json, base, suite, error))
        return false;
    if (suite->task.regress) {
        const int size = dv_shape_size(model->graph->nodes[model->graph->output].shape);
        if (suite->task.index >= size)
            return dv_refuse(error, _("The last value of %s has the index %d. Correct “output”."),
                             model->path, size - 1);
        model->logits = dv_graph_get_score(model->graph, suite->task.index, &model->score_sign);
    } else if (suite->task.tags) {
        dv_output_warn_of_map(model->graph, model->path);
        model->logits = dv_output_find_tags(model->graph, model->path, error);
        if (model->logits < 0)
            return false;
    } else {
        dv_output_warn_of_tags(model->graph, model->path);
        dv_output_warn_of_map(model->graph, model->path);
        model->logits = dv_graph_get_logits(model->graph);
        model->first_class = dv_shape_size(model->graph->nodes[model->logits].shape) == 1;
    }
    return count_neurons(model, json, error);
}

static int count_classes(const DvModel *model)
{
    return model->first_class + dv_shape_size(model->graph->nodes[model->logits].shape);
}

bool dv_suite_check_axes(const char *name, DvShape own, DvShape other, GError **error)
{
    return MIN(own.height, own.width) == 1 || MIN(other.height, other.width) == 1 ||
           dv_shape_equal(own, other) ||
           dv_refuse(error,
                     _("%s takes signals as %d×%d, and the seeds or another model have them as %d×%d. Bring "
                       "their axes into one order."),
                     name, own.height, own.width, other.height, other.width);
}

static bool read_models(DvSuite *suite, const cJSON *json, const char *base, GError **error)
{
    const cJSON *array = NULL;
    if (!dv_json_get_array(json, "models", DV_REQUIRED, &array, error))
        return false;
    if (!array->child || cJSON_GetArraySize(array) > DV_MAX_MODELS)
        return dv_refuse(error, _("“models” must list from 1 to %d models."), DV_MAX_MODELS);

    for (const cJSON *item = array->child; item; item = item->next) {
        DvModel *model = &suite->models[suite->n_models++];
        if (!read_model(model, item, base, suite, error))
            return dv_refuse_at(error, "models[%d]: ", suite->n_models - 1);
        if (!suite->task.regress && count_classes(model) != count_classes(&suite->models[0]))
            return dv_refuse(error, _("%s has %d classes, and %s has %d. Use models that do the same task."),
                             model->path, count_classes(model), suite->models[0].path,
                             count_classes(&suite->models[0]));
        for (const DvModel *other = suite->models; suite->features && other < model; other++)
            if (!dv_suite_check_axes(model->name, model->graph->nodes[model->own_input].shape,
                                     other->graph->nodes[other->own_input].shape, error))
                return false;
        model->first_neuron = suite->n_neurons;
        model->first_element = suite->n_elements;
        suite->n_neurons += model->layers->n_neurons;
        suite->n_elements += model->layers->n_elements;
    }
    suite->n_classes = suite->task.regress ? DV_N_SIDES : count_classes(&suite->models[0]);
    return true;
}

static bool read_classes(DvSuite *suite, const cJSON *json, const char *base, GError **error)
{
    if (suite->task.regress) {
        /* Runs record the names of the sides, so they are not translated. */
        suite->classes = g_strsplit(suite->task.steering ? "rightward leftward" : "lower higher", " ", -1);
        return true;
    }
    const char *file = dv_json_peek_string(json, "classes", NULL);
    g_autofree char *path = file ? dv_path_resolve(base, file) : NULL;
    suite->classes = path ? dv_class_list_load(path, &suite->class_ids, error) : NULL;
    if (path ? !suite->classes : !dv_json_get_names(json, "classes", &suite->classes, error))
        return false;
    if (!suite->classes) {
        suite->classes = g_new0(char *, suite->n_classes + 1);
        for (int i = 0; i < suite->n_classes; i++)
            suite->classes[i] = g_strdup_printf("%d", i);
    }
    if (!suite->class_ids && !dv_json_get_names(json, "class_ids", &suite->class_ids, error))
        return false;
    const int count = (int)g_strv_length(suite->classes);
    if (suite->class_ids && (int)g_strv_length(suite->class_ids) != count)
        return dv_refuse(error, _("“class_ids” must have one id for each name in “classes”."));
    return count == suite->n_classes ||
           dv_refuse(error, _("The models have %d classes, and “classes” names %d. Give one name for each."),
                     suite->n_classes, count);
}

/* From here on, the classes are the two answers to each tag. */
static bool answer_tags(DvSuite *suite)
{
    g_auto(GStrv) tags = suite->classes;
    suite->classes = dv_tags_name_answers((const char *const *)tags);
    suite->n_classes = (int)g_strv_length(suite->classes);
    g_clear_pointer(&suite->class_ids, g_strfreev);
    return true;
}

static bool read_suite(DvSuite *suite, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"format",           "name",           "task",           "input",
                                       "classes",          "models",         "seeds",          "training",
                                       "settings",         "first_seed",     "constraints",    "resize",
                                       "seeds_are",        "class_ids",      "interpolation",  "crop_share",
                                       "crop_rounds_down", "settings_under", "first_settings", NULL};
    g_autofree char *base = g_path_get_dirname(suite->path);
    g_autofree char *folder_name = g_path_get_basename(base);
    const char *name = folder_name;
    const cJSON *constraints = NULL;

    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "name", DV_OPTIONAL, &name, error) ||
        !dv_task_read(json, &suite->task, error) ||
        !dv_input_read_kind(json, base, &suite->input, &suite->features, error) ||
        !dv_json_get_string(json, "seeds_are", DV_OPTIONAL, &suite->seeds_are, error) ||
        !dv_framing_read(json, &suite->framing, error) ||
        !dv_json_get_object(json, "constraints", DV_OPTIONAL, &constraints, error) ||
        !dv_json_get_object(json, "settings", DV_OPTIONAL, &suite->settings, error) ||
        !dv_json_get_object(json, "settings_under", DV_OPTIONAL, &suite->settings_under, error) ||
        !dv_json_get_object(json, "first_settings", DV_OPTIONAL, &suite->first_settings, error) ||
        !dv_json_get_int(json, "first_seed", DV_OPTIONAL, 0, G_MAXINT, &suite->first_seed, error) ||
        !dv_source_from_json(&suite->seeds, json, "seeds", DV_OPTIONAL, base, error) ||
        !dv_source_from_json(&suite->training, json, "training", DV_OPTIONAL, base, error))
        return false;
    if (suite->features && suite->features->count == 0)
        return dv_refuse(error, _("“input” must name a “vocabulary”."));
    if (suite->features && constraints && constraints->child)
        return dv_refuse(error, _("“constraints” are for images. Give each feature its rule under “input”."));
    suite->note = dv_json_peek_string(json, "note", NULL);
    suite->name = g_utf8_make_valid(name, -1);
    suite->constraints = dv_constraints_read(constraints, base, error);
    return suite->constraints && read_models(suite, json, base, error) &&
           read_classes(suite, json, base, error) && (!suite->task.tags || answer_tags(suite));
}

static char *dup_bundled_path(const char *name)
{
    g_autofree char *data_dir = dv_install_dup_data_dir();
    g_autofree char *path = g_build_filename(data_dir, "models", name, "suite.json", NULL);
    return !strchr(name, '/') && g_file_test(path, G_FILE_TEST_EXISTS) ? dv_path_resolve(NULL, path) : NULL;
}

GStrv dv_suite_list_bundled(void)
{
    static const char *const known[] = {"digits",       "fashion", "photos", "photos-vit",
                                        "photos-paper", "driving", "pdf",    "android"};
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (gsize i = 0; i < G_N_ELEMENTS(known); i++) {
        g_autofree char *path = dup_bundled_path(known[i]);
        if (path)
            g_strv_builder_add(names, known[i]);
    }
    return g_strv_builder_end(names);
}

/* A bundled name means the same in every folder; "./digits" reaches a file of that name. */
char *dv_suite_locate(const char *where, bool *bundled, GError **error)
{
    char *path = dup_bundled_path(where);
    if (bundled)
        *bundled = path != NULL;
    if (path)
        return path;
    if (!g_file_test(where, G_FILE_TEST_EXISTS)) {
        g_auto(GStrv) names = dv_suite_list_bundled();
        g_autofree char *list = dv_text_join((const char *const *)names);
        return dv_refuse_null(
            error, _("%s: There is no such suite. Check the path, or name a bundled one (%s)."), where, list);
    }
    return g_file_test(where, G_FILE_TEST_IS_DIR) ? dv_path_resolve(where, "suite.json")
                                                  : dv_path_resolve(NULL, where);
}

void dv_suite_json_drop_missing(cJSON *json, bool warns)
{
    cJSON *models = cJSON_GetObjectItemCaseSensitive(json, "models");
    cJSON *next = NULL;
    for (cJSON *model = cJSON_IsArray(models) ? models->child : NULL; model; model = next) {
        const char *file = dv_json_peek_string(model, "file", "");
        g_autofree char *path =
            g_str_has_prefix(file, DV_DOWNLOADS_PREFIX) ? dv_downloads_resolve(NULL, file) : NULL;
        next = model->next;
        if (!path || g_file_test(path, G_FILE_TEST_EXISTS) ||
            !cJSON_IsTrue(cJSON_GetObjectItemCaseSensitive(model, "optional")))
            continue;
        if (warns)
            dv_warn(_("%s has not been downloaded, so the suite opens without it."),
                    dv_json_peek_string(model, "name", file));
        cJSON_Delete(cJSON_DetachItemViaPointer(models, model));
    }
}

DvSuite *dv_suite_load(const char *where, GError **error)
{
    g_autoptr(DvSuite) suite = g_atomic_rc_box_new0(DvSuite);
    bool bundled = false;
    suite->memo = g_new0(DvSuiteMemo, 1);
    g_mutex_init(&suite->memo->lock);
    suite->path = dv_suite_locate(where, &bundled, error);
    suite->bundled = bundled ? g_strdup(where) : NULL;
    suite->json = suite->path ? dv_json_load(suite->path, DV_SUITE_FORMAT, error) : NULL;
    if (!suite->json)
        return NULL;
    dv_suite_json_drop_missing(suite->json, true);
    if (!read_suite(suite, suite->json, error))
        return dv_refuse_null_in(error, suite->path);
    return g_steal_pointer(&suite);
}

static void suite_clear(DvSuite *suite)
{
    for (int k = 0; k < suite->n_models; k++) {
        DvModel *model = &suite->models[k];
        g_free(model->name);
        g_free(model->path);
        g_free(model->sha256);
        g_free(model->layers);
        g_clear_pointer(&model->graph, dv_graph_free);
    }
    if (suite->outside)
        suite->free_outside(suite->outside);
    g_free(suite->name);
    g_free(suite->path);
    g_free(suite->bundled);
    g_clear_pointer(&suite->features, dv_features_unref);
    g_strfreev(suite->classes);
    g_strfreev(suite->class_ids);
    dv_source_clear(&suite->seeds);
    dv_source_clear(&suite->training);
    cJSON_Delete(suite->json);
    cJSON_Delete(suite->constraints);
    for (int unit = 0; unit < DV_N_UNITS; unit++)
        g_bytes_unref(suite->memo->profiles[unit]);
    for (int k = 0; k < DV_MAX_MODELS; k++) {
        g_clear_pointer(&suite->memo->places[k], dv_places_free);
        g_clear_pointer(&suite->memo->blocks[k], dv_block_tree_free);
    }
    g_mutex_clear(&suite->memo->lock);
    g_free(suite->memo);
}

DV_DEFINE_SHARED(DvSuite, suite, suite_clear)

static DvSeeds *open_seeds(const DvSuite *suite, const DvSource *own, const DvSource *other, int n_classes,
                           GError **error)
{
    g_auto(DvSource) source = dv_source_override(own, other);
    if (!source.path)
        return dv_refuse_null(error, _("%s: The suite names no seeds. Add “seeds” to it, or give --seeds."),
                              suite->path);
    if (suite->task.tags && n_classes > 0 && dv_source_mentions_labels(&source))
        dv_warn(_("The labels are not read, since these models give tags."));
    return dv_seeds_open(&source,
                         (DvSeedRules){suite->input, suite->framing, suite->task.tags ? 0 : n_classes,
                                       (const char *const *)suite->classes, suite->features,
                                       suite->task.regress, (const char *const *)suite->class_ids},
                         error);
}

DvSeeds *dv_suite_open_seeds(const DvSuite *suite, const DvSource *other, GError **error)
{
    return open_seeds(suite, &suite->seeds, other, suite->n_classes, error);
}

DvSeeds *dv_suite_open_inputs(const DvSuite *suite, const char *path, GError **error)
{
    return open_seeds(suite, &suite->seeds, &(DvSource){.path = (char *)path}, 0, error);
}

static bool check_training(const DvSuite *suite, GError **error)
{
    const char *path = suite->training.path;
    if (!path)
        return dv_refuse(
            error,
            _("%s: The suite names no training data. Add \"training\": {\"path\": …, \"labels\": …} to it."),
            suite->path);
    g_autofree char *downloads = dv_downloads_dup_folder();
    return !g_str_has_prefix(path, downloads) || g_file_test(path, G_FILE_TEST_EXISTS) ||
           dv_refuse(error,
                     _("The training data has not been downloaded yet. Run “diverge-cli download %s”."),
                     dv_suite_get_address(suite));
}

DvSeeds *dv_suite_open_training(const DvSuite *suite, bool with_labels, GError **error)
{
    return check_training(suite, error)
               ? open_seeds(suite, &suite->training, NULL, with_labels ? suite->n_classes : 0, error)
               : NULL;
}

DvSeeds *dv_suite_open_labelled(const DvSuite *suite, const DvSource *other, GError **error)
{
    if (suite->task.tags)
        return dv_refuse_null(error, _("These models give tags, whose labels are not read. So they cannot be "
                                       "retrained, nor their data searched for wrong labels."));
    return other->path || check_training(suite, error)
               ? open_seeds(suite, &suite->training, other, suite->n_classes, error)
               : NULL;
}

const DvPlaces *dv_suite_get_places(const DvSuite *suite, int model)
{
    DvPlaces **places = &suite->memo->places[model];
    if (g_once_init_enter(places))
        g_once_init_leave(places, dv_places_new(suite->models[model].graph));
    return *places;
}

const DvBlockTree *dv_suite_get_blocks(const DvSuite *suite, int model)
{
    DvBlockTree **tree = &suite->memo->blocks[model];
    if (g_once_init_enter(tree))
        g_once_init_leave(tree, dv_block_tree_new(suite->models[model].graph, suite->models[model].layers));
    return *tree;
}

const char *dv_suite_mark_seeds(const DvSuite *suite, const DvSeeds *seeds)
{
    return g_strcmp0(dv_seeds_get_source(seeds)->path, suite->seeds.path) == 0 ? suite->seeds_are : NULL;
}
