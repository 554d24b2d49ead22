#include "io/model.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/architecture.h"
#include "io/archive.h"
#include "io/foreign.h"
#include "io/hub/folder.h"
#include "io/hub/read.h"
#include "io/hub/recipes.h"
#include "io/keras/keras.h"
#include "io/onnx/onnx.h"
#include "io/safetensors.h"

static bool apply_recipe(DvModelFile *file, DvWeights *weights, GError **error)
{
    const DvHubRecipe *known = file->config && !file->architecture ? dv_hub_recipe_find(file->config) : NULL;
    file->lacks_architecture = !file->architecture && !known;
    if (file->lacks_architecture)
        return dv_refuse(error, _("The file holds weights alone. Name a recipe for its layers, as "
                                  "“architecture” in the suite or with --architecture."));
    file->graph = known ? dv_hub_recipe_build(known, file->config, weights, file->checksum, error)
                        : dv_architecture_load(file->architecture, file->checksum, error);
    if (!file->graph)
        return false;
    file->input = file->graph->nodes[0].shape;
    file->layout = dv_shape_positions(file->input) == 1      ? DV_LAYOUT_FLAT
                   : weights->naming != DV_NAMED_AS_IN_TORCH ? DV_LAYOUT_NHWC
                                                             : DV_LAYOUT_NCHW;
    if (!dv_weights_fill(weights, file->graph, error))
        g_clear_pointer(&file->graph, dv_graph_free);
    return file->graph != NULL;
}

static DvWeights *decode_zip(GBytes *zip, GError **error)
{
    g_auto(GStrv) names = dv_archive_list(zip, error);
    if (!names)
        return NULL;
    return dv_keras_is_archive((const char *const *)names)
               ? dv_keras_decode_archive(zip, error)
               : dv_refuse_null(error, "%s", dv_foreign_describe_zip((const char *const *)names));
}

bool dv_model_file_decode(DvModelFile *file, GBytes *taken, const char *folder, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    file->checksum = dv_digest_new();
    dv_digest_add(file->checksum, data, size);
    DvWeights *(*const decode)(GBytes *, GError **) = dv_hdf5_is_known(bytes)          ? dv_hdf5_decode
                                                      : dv_safetensors_is_known(bytes) ? dv_safetensors_decode
                                                      : dv_archive_is_zip(bytes)       ? decode_zip
                                                                                       : NULL;
    if (!decode) {
        const char *foreign = dv_foreign_describe(bytes);
        return foreign ? dv_refuse(error, "%s", foreign)
                       : dv_onnx_decode(file, g_steal_pointer(&bytes), folder, error);
    }

    if (file->output)
        return dv_refuse(
            error, _("Only the outputs of an ONNX file can be chosen by name. Export the model as ONNX."));
    g_autoptr(DvWeights) weights = decode(bytes, error);
    if (!weights)
        return false;
    g_clear_pointer(&bytes, g_bytes_unref);
    const bool has_layers = file->architecture
                                ? dv_keras_read_configuration(weights, file->architecture, file->checksum)
                                : weights->configuration != NULL;
    return has_layers ? dv_keras_build(file, weights, error) : apply_recipe(file, weights, error);
}

static bool load_file(DvModelFile *file, const char *path, GError **error)
{
    GBytes *bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return bytes && (dv_model_file_decode(file, bytes, folder, error) || dv_error_name_file(error, path));
}

static bool load_hub_folder(DvModelFile *file, const char *folder, GError **error)
{
    const DvHubConfig *config = file->config = dv_hub_config_load(folder, error);
    g_autofree char *path =
        config ? dv_hub_find_model_file(folder, config, file->architecture != NULL, error) : NULL;
    if (!path)
        return false;
    const bool has_size = config->size.channels > 0;
    file->wanted = has_size ? config->size : file->wanted;
    if (!load_file(file, path, error))
        return false;
    g_assert(file->graph);

    const DvShape own = file->input;
    const int scores = dv_shape_size(file->graph->nodes[file->graph->output].shape);
    if (config->has_preprocessing && !dv_shape_equal(own, config->size))
        return dv_refuse(error,
                         _("%s: The model takes %d×%d×%d, and its config files say %d×%d×%d. Correct them, "
                           "or name the model's own file in place of its folder."),
                         path, own.width, own.height, own.channels, config->size.width, config->size.height,
                         config->size.channels);
    if (config->classes && scores != config->n_classes)
        return dv_refuse(error,
                         _("%s: The model gives %d scores, and its config.json has %d classes. Correct that, "
                           "or name the model's own file in place of its folder."),
                         path, scores, config->n_classes);

    /* The config has chosen the size, so that is part of the model. */
    g_autofree char *size = g_strdup_printf("%dx%d", own.width, own.height);
    if (has_size)
        dv_digest_add_text(file->checksum, size);
    file->has_open_size &= !has_size;
    return true;
}

bool dv_model_file_load(DvModelFile *file, const char *path, GError **error)
{
    if (dv_hub_is_folder(path)) {
        const bool loaded = load_hub_folder(file, path, error);
        if (!loaded)
            g_clear_pointer(&file->graph, dv_graph_free);
        return loaded;
    }
    const char *foreign = dv_foreign_describe_folder(path);
    return foreign ? dv_refuse(error, "%s: %s", path, foreign) : load_file(file, path, error);
}

bool dv_model_has_known_name(const char *path)
{
    g_autofree char *suite = g_build_filename(path, "suite.json", NULL);
    if (dv_hub_is_folder(path))
        return !g_file_test(suite, G_FILE_TEST_EXISTS);
    return dv_text_has_ending(path,
                              (const char *const[]){"onnx", "h5", "hdf5", "safetensors", "keras", "pt", "pth",
                                                    "pt2", "pte", "ckpt", "pb", "tflite", "mlmodel",
                                                    "mlpackage", "caffemodel", "gguf", "ort", NULL});
}
