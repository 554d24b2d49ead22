#include "fuzz/readers.h"

#include "assistant/column-survey.h"
#include "backend/devices.h"
#include "base/file.h"
#include "folders.h"
#include "io/archive.h"
#include "io/class-list.h"
#include "io/image.h"
#include "io/keras/keras.h"
#include "io/model.h"
#include "runtime/runner.h"
#include "settings/settings.h"
#include "suite/download-manifest.h"
#include <stdio.h>

/* Anything larger that loads is left unrun, to keep each probe short. */
#define MOST_WORK 1e6

static bool run_graph(const DvGraph *graph, GError **error)
{
    if (graph->work + graph->n_values > MOST_WORK)
        return true;
    g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, 1, error) : NULL;
    g_autofree float *values = g_new0(float, dv_shape_size(graph->nodes[0].shape));
    g_free(dv_layers_new(graph, NULL));
    return pass && dv_pass_forward(pass, values, 1, NULL, error) &&
           dv_pass_backward(pass, &(DvTerm){0, graph->output, 0, 0, 1}, 1, (DvGradients){.inputs = values},
                            NULL, error);
}

static bool read_model(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *recipe = g_build_filename(folder, "residual.recipe.json", NULL);
    g_auto(DvModelFile) file = {.architecture = recipe};
    return dv_model_file_decode(&file, g_bytes_ref(bytes), folder, error) && run_graph(file.graph, error);
}

#define CASES "../../cases/models/"

static bool read_keras(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(DvModelFile) file = {0};
    g_auto(DvModelFile) alone = {.architecture = DV_SOURCE_DIR "/models/digits/lenet1.recipe.json"};
    if (dv_model_file_decode(&file, g_bytes_ref(bytes), folder, error))
        return run_graph(file.graph, error);
    if (!file.lacks_architecture)
        return false;
    g_clear_error(error);
    return dv_model_file_decode(&alone, g_bytes_ref(bytes), folder, error) && run_graph(alone.graph, error);
}

/* `weights` are read only once, since that takes a process. */
static bool build_keras(GBytes *bytes, DvWeights **weights, const char *sample, GError **error)
{
    g_auto(DvModelFile) file = {0};
    if (!*weights) {
        g_autofree char *path = g_build_filename(DV_SOURCE_DIR, "tests/io/samples", sample, NULL);
        g_autoptr(GBytes) whole = dv_file_read(path, G_MAXINT, NULL);
        *weights = (dv_archive_is_zip(whole) ? dv_keras_decode_archive : dv_hdf5_decode)(whole, NULL);
    }
    g_free((*weights)->configuration);
    (*weights)->configuration =
        g_strndup(g_bytes_get_size(bytes) ? g_bytes_get_data(bytes, NULL) : "", g_bytes_get_size(bytes));
    return dv_keras_build(&file, *weights, error) && run_graph(file.graph, error);
}

static bool read_configuration(GBytes *bytes, const char *folder, GError **error)
{
    static DvWeights *weights;
    return build_keras(bytes, &weights, "functional.h5", error);
}

static bool read_dialects(GBytes *bytes, const char *folder, GError **error)
{
    static DvWeights *weights;
    return build_keras(bytes, &weights, CASES "archive.keras", error);
}

static bool read_zip(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(GStrv) names = dv_archive_list(bytes, error);
    for (char **name = names; name && *name; name++) {
        g_autoptr(GBytes) member = dv_archive_read(bytes, *name, 1 << 20, error);
        if (!member)
            return false;
    }
    return names != NULL;
}

static char *write_probe(GBytes *bytes, const char *folder)
{
    char *path = g_build_filename(folder, "trial", NULL);
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    dv_file_remove_tree(path); /* GLib 2.74 would not cut it to its new length */
    if (!g_file_set_contents_full(path, size ? data : "", (gssize)size, G_FILE_SET_CONTENTS_NONE, 0600, NULL))
        g_error("%s cannot be written", path);
    return path;
}

static bool read_seeds(const DvSource *source, GError **error)
{
    float values[2 * 4 * 3];
    g_autoptr(DvSeeds) seeds = dv_seeds_open(source, (DvSeedRules){{2, 4, 3}, .n_classes = 3}, error);
    return seeds &&
           (dv_seeds_count(seeds) == 0 || dv_seeds_read(seeds, dv_seeds_count(seeds) - 1, values, error));
}

static bool read_array(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(DvSource) source = {.path = write_probe(bytes, folder)};
    return read_seeds(&source, error);
}

static bool read_pixel_table(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *probe = write_probe(bytes, folder);
    g_auto(DvSource) source = {.path = g_build_filename(folder, "trial.csv", NULL)};
    return rename(probe, source.path) == 0 && read_seeds(&source, error);
}

static bool read_labels(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(DvSource) source = {g_build_filename(folder, "pictures", NULL),
                               .labels = write_probe(bytes, folder)};
    return read_seeds(&source, error);
}

/* For seeds that are no files, with classes that have names. */
static bool read_ids(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(DvSource) source = {g_build_filename(folder, "images.idx", NULL),
                               .labels = write_probe(bytes, folder)};
    const DvSeedRules rules = {{2, 4, 3},
                               .n_classes = 3,
                               .classes = (const char *const[]){"n01440764 tench", "sea lion", "7", NULL}};
    g_autoptr(DvSeeds) seeds = dv_seeds_open(&source, rules, error);
    for (int i = 0; seeds && i < dv_seeds_count(seeds); i++)
        if (dv_seeds_get_label(seeds, i) < DV_NO_LABEL || dv_seeds_get_label(seeds, i) >= rules.n_classes)
            g_error("There is no class %d", dv_seeds_get_label(seeds, i));
    return seeds != NULL;
}

static bool read_classes(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *path = write_probe(bytes, folder);
    g_auto(GStrv) ids = NULL;
    g_auto(GStrv) names = dv_class_list_load(path, &ids, error);
    if (ids && g_strv_length(ids) != g_strv_length(names))
        g_error("The ids are not those of the names");
    return names != NULL;
}

static bool read_picture(GBytes *bytes, const char *folder, GError **error)
{
    float values[2 * 4 * 3];
    DvShape shape = {0};
    return dv_image_measure(bytes, "picture", &shape, error) &&
           (dv_shape_positions(shape) > MOST_WORK ||
            dv_image_decode(bytes, "picture", (DvShape){2, 4, 3}, DV_FIT_CROP, values, error));
}

static bool read_suite(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *path = write_probe(bytes, folder);
    g_autoptr(DvSuite) suite = dv_suite_load(path, error);
    return suite && dv_settings_resolve(suite, NULL, &(DvSettings){0}, error) &&
           run_graph(suite->models[0].graph, error);
}

static DvFeatures *load_rules(const char *name, const char *key, const char *folder, GError **error)
{
    g_autoptr(cJSON) input = cJSON_CreateObject();
    cJSON_AddStringToObject(input, key, name);
    return dv_features_from_json(input, folder, error);
}

static bool read_rows(GBytes *bytes, const char *folder, GError **error)
{
    g_auto(DvSource) source = {.path = write_probe(bytes, folder)};
    g_autoptr(DvFeatures) features = load_rules("rules.csv", "features", folder, NULL);
    g_autoptr(GArray) columns G_GNUC_UNUSED = dv_columns_survey(source.path, 3, NULL);
    g_autoptr(DvSeeds) seeds = dv_seeds_open(
        &source,
        (DvSeedRules){dv_shape_flat(3), .n_classes = 2, .classes = (const char *const[]){"no", "yes", NULL},
                      .features = features},
        error);
    return seeds != NULL;
}

static bool read_rules(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *path = write_probe(bytes, folder);
    g_autoptr(DvFeatures) features = load_rules(path, "features", folder, error);
    return features != NULL;
}

static bool read_list(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *path = write_probe(bytes, folder);
    g_autoptr(DvFeatures) features = load_rules(path, "vocabulary", folder, error);
    g_auto(DvInput) input = dv_input_make(dv_shape_flat(1), features);
    return features && dv_input_load(&input, path, error);
}

static bool read_manifest(GBytes *bytes, const char *folder, GError **error)
{
    g_autofree char *probe = write_probe(bytes, folder);
    g_autofree char *path = g_build_filename(folder, "downloads.json", NULL);
    g_autoptr(DvDownloadManifest) manifest =
        rename(probe, path) == 0 ? dv_download_manifest_load(folder, error) : NULL;
    g_autofree char *terms = manifest ? dv_download_manifest_describe(manifest) : NULL;
    return terms != NULL;
}

#define SAMPLES(...) ((const char *const[]){__VA_ARGS__, NULL})

const DvReader dv_readers[] = {
    {"onnx", read_model,
     SAMPLES("residual.onnx", "external.onnx", "quantised.onnx", "onnx/choices.onnx", "onnx/functions.onnx",
             "onnx/calls.onnx", "onnx/int8.onnx")},
    {"safetensors", read_model, SAMPLES("residual.safetensors")},
    {"hdf5", read_keras, SAMPLES("functional.h5", CASES "lenet1.weights.h5", CASES "archive.keras")},
    {"keras", read_configuration, SAMPLES("configuration.json")},
    {"keras-dialects", read_dialects, SAMPLES("keras/dialects.json")},
    {"zip", read_zip, SAMPLES("keras/1.2-theano.zip", CASES "archive.keras")},
    {"npy", read_array, SAMPLES("arrays/uint8.npy", "arrays/fortran-nchw.npy", "arrays/unit-nchw.npy")},
    {"idx", read_array, SAMPLES("images.idx")},
    {"npz", read_array, SAMPLES("npz/unnamed.npz", "npz/keras.npz")},
    {"pixels", read_pixel_table, SAMPLES("pixels.csv")},
    {"labels", read_labels, SAMPLES("labels.csv", "labels/one-hot.csv")},
    {"ids", read_ids, SAMPLES("labels/ids.csv", "labels.npy", "one-hot.npy")},
    {"classes", read_classes, SAMPLES("labels/classes.json", "labels/classes.txt")},
    {"exif", read_picture,
     SAMPLES("pictures/exif-5.jpg", "pictures/exif-6.jpg", "pictures/exif-8.png", "pictures/palette.bmp")},
    {"loaders", read_picture,
     SAMPLES("loaded/exif-6.webp", "loaded/veil.webp", "loaded/exif-6.tiff", "loaded/big.tif",
             "frames/two.gif", "loaded/sixteen-bit.pgm", "loaded/text.pgm")},
    {"suite", read_suite, SAMPLES("suite.json")},
    {"rows", read_rows, SAMPLES("rows.csv")},
    {"rules", read_rules, SAMPLES("rules.csv")},
    {"list", read_list, SAMPLES("rules.csv")},
    {"downloads", read_manifest, SAMPLES("downloads.json")},
    {0},
};

static void ignore(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
}

char *dv_readers_make_folder(void)
{
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, ignore, NULL);
    char *folder = g_dir_make_tmp("diverge-readers-XXXXXX", NULL);
    const char *const copy[] = {"cp", "-rT", (DV_SOURCE_DIR "/tests/io/samples"), folder, NULL};
    int status = 1;
    if (!g_spawn_sync(NULL, (char **)copy, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, NULL, NULL, &status,
                      NULL) ||
        status != 0)
        g_error("The samples cannot be copied");
    return folder;
}
