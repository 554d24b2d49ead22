#include "io/model.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/architecture.h"
#include "io/archive.h"
#include "io/foreign.h"
#include "io/keras/keras.h"
#include "io/onnx/onnx.h"
#include "io/safetensors.h"

static bool apply_recipe(DvModelFile *file, const DvWeights *weights, GError **error)
{
    file->lacks_architecture = !file->architecture;
    if (!file->architecture)
        return dv_refuse(error, _("The file holds weights alone. Name a recipe for its layers, as "
                                  "“architecture” in the suite or with --architecture."));
    file->graph = dv_architecture_load(file->architecture, file->checksum, error);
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
    file->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (size > 0)
        g_checksum_update(file->checksum, data, (gssize)size);
    DvWeights *(*const decode)(GBytes *, GError **) = dv_hdf5_is_known(bytes)          ? dv_hdf5_decode
                                                      : dv_safetensors_is_known(bytes) ? dv_safetensors_decode
                                                      : dv_archive_is_zip(bytes)       ? decode_zip
                                                                                       : NULL;
    if (!decode) {
        const char *foreign = dv_foreign_describe(bytes);
        return foreign ? dv_refuse(error, "%s", foreign)
                       : dv_onnx_decode(file, g_steal_pointer(&bytes), folder, error);
    }

    g_autoptr(DvWeights) weights = decode(bytes, error);
    if (!weights)
        return false;
    g_clear_pointer(&bytes, g_bytes_unref);
    const bool has_layers = file->architecture
                                ? dv_keras_read_configuration(weights, file->architecture, file->checksum)
                                : weights->configuration != NULL;
    return has_layers ? dv_keras_build(file, weights, error) : apply_recipe(file, weights, error);
}

bool dv_model_file_load(DvModelFile *file, const char *path, GError **error)
{
    const char *foreign = dv_foreign_describe_folder(path);
    if (foreign)
        return dv_refuse(error, "%s: %s", path, foreign);
    GBytes *bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return bytes && (dv_model_file_decode(file, bytes, folder, error) || dv_error_name_file(error, path));
}

bool dv_model_has_known_name(const char *path)
{
    return dv_text_has_ending(path,
                              (const char *const[]){"onnx", "h5", "hdf5", "safetensors", "keras", "pt", "pth",
                                                    "pt2", "pte", "ckpt", "pb", "tflite", "mlmodel",
                                                    "mlpackage", "caffemodel", "gguf", "ort", NULL});
}
