#include "io/model.h"

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/architecture.h"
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
    file->layout = dv_shape_positions(file->input) == 1 ? DV_LAYOUT_FLAT
                   : weights->from_keras                ? DV_LAYOUT_NHWC
                                                        : DV_LAYOUT_NCHW;
    if (!dv_weights_fill(weights, file->graph, error))
        g_clear_pointer(&file->graph, dv_graph_free);
    return file->graph != NULL;
}

bool dv_model_file_decode(DvModelFile *file, GBytes *taken, const char *folder, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    file->checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (size > 0)
        g_checksum_update(file->checksum, data, (gssize)size);
    if (size >= 4 && memcmp(data, "PK\3\4", 4) == 0)
        return dv_refuse(error, _("This is a PyTorch or Keras archive, which only its own library can run. "
                                  "Export the model as ONNX, or from Keras as .h5."));
    if (!dv_hdf5_is_known(bytes) && !dv_safetensors_is_known(bytes))
        return dv_onnx_decode(file, g_steal_pointer(&bytes), folder, error);

    g_autoptr(DvWeights) weights =
        dv_hdf5_is_known(bytes) ? dv_hdf5_decode(bytes, error) : dv_safetensors_decode(bytes, error);
    if (!weights)
        return false;
    return weights->configuration && !file->architecture ? dv_keras_build(file, weights, error)
                                                         : apply_recipe(file, weights, error);
}

bool dv_model_file_load(DvModelFile *file, const char *path, GError **error)
{
    GBytes *bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    g_autofree char *folder = g_path_get_dirname(path);
    return bytes && (dv_model_file_decode(file, bytes, folder, error) || dv_error_name_file(error, path));
}

bool dv_model_has_known_name(const char *path)
{
    return dv_text_has_ending(
        path, (const char *const[]){"onnx", "h5", "hdf5", "safetensors", "keras", "pt", "pth", NULL});
}
