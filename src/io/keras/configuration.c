/* A configuration that is a file of its own: in a .keras archive, or beside the weights. */
#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/archive.h"
#include "io/keras/keras.h"

#define WEIGHTS "model.weights.h5"
#define SIGNATURE_BYTES 8

bool dv_keras_is_archive(const char *const *names)
{
    return dv_text_index(names, "config.json") >= 0 && dv_text_index(names, "metadata.json") >= 0;
}

static cJSON *parse(GBytes *text, GError **error)
{
    return text ? dv_json_parse(g_bytes_get_data(text, NULL), g_bytes_get_size(text), error) : NULL;
}

/* A look at the start spares unpacking gigabytes that are no HDF5. */
static DvWeights *decode_weights(GBytes *zip, GError **error)
{
    gsize size = 0;
    g_autoptr(GBytes) start = dv_archive_peek(zip, WEIGHTS, SIGNATURE_BYTES, &size, error);
    if (!start || !dv_file_check_size(WEIGHTS, size, DV_MAX_FILE_BYTES, error))
        return NULL;
    if (!dv_hdf5_is_known(start))
        return dv_refuse_null(error, _("“%s” in the archive is no HDF5 file. Save the model again."),
                              WEIGHTS);
    g_autoptr(GBytes) bytes = dv_archive_read(zip, WEIGHTS, DV_MAX_FILE_BYTES, error);
    return bytes ? dv_hdf5_decode(bytes, error) : NULL;
}

DvWeights *dv_keras_decode_archive(GBytes *zip, GError **error)
{
    g_autoptr(GBytes) configuration = dv_archive_read(zip, "config.json", DV_MAX_JSON_BYTES, error);
    g_autoptr(GBytes) text =
        configuration ? dv_archive_read(zip, "metadata.json", DV_MAX_JSON_BYTES, error) : NULL;
    g_autoptr(cJSON) metadata = parse(text, error);
    if (text && !metadata)
        return dv_refuse_null_in(error, "metadata.json");
    DvWeights *weights = metadata ? decode_weights(zip, error) : NULL;
    if (weights) {
        g_free(weights->configuration);
        weights->configuration = g_strdup(g_bytes_get_data(configuration, NULL));
        dv_weights_set_origin(weights, dv_json_peek_string(metadata, "keras_version", NULL), NULL);
    }
    return weights;
}

bool dv_keras_read_configuration(DvWeights *weights, const char *path, DvDigest *checksum)
{
    g_autoptr(GBytes) bytes =
        weights->naming == DV_NAMED_AS_IN_TORCH ? NULL : dv_file_read(path, DV_MAX_JSON_BYTES, NULL);
    g_autofree char *text = bytes ? dv_text_decode(bytes, DV_UNICODE) : NULL;
    g_autoptr(cJSON) json = text ? dv_json_parse(text, strlen(text), NULL) : NULL;
    if (!json || !cJSON_HasObjectItem(json, "class_name"))
        return false;
    dv_digest_add_text(checksum, text);
    g_free(weights->configuration);
    weights->configuration = g_steal_pointer(&text);
    g_hash_table_remove_all(weights->titles); /* Each building of a model numbers its layers anew */
    /* Only Keras 3 writes a "build_config" without its version. */
    dv_weights_set_origin(
        weights,
        dv_json_peek_string(json, "keras_version", cJSON_HasObjectItem(json, "build_config") ? "3" : NULL),
        NULL);
    return true;
}
