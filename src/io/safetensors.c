#include "io/safetensors.h"

#include "base/json.h"
#include "base/limits.h"

#define LENGTH_BYTES 8

bool dv_safetensors_is_known(GBytes *bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    return size > LENGTH_BYTES && memcmp(data + 4, "\0\0\0\0{", 5) == 0;
}

static bool read_tensor(DvWeights *weights, const cJSON *item, double start, GError **error)
{
    static const char *const names[] = {"F64", "F32", "F16", "BF16", "I64", "I32",
                                        "I16", "I8",  "U8",  "BOOL", NULL};
    static const DvNumberKind kinds[] = {
        DV_NUMBER_FLOAT,  DV_NUMBER_FLOAT,  DV_NUMBER_FLOAT,  DV_NUMBER_BFLOAT,   DV_NUMBER_SIGNED,
        DV_NUMBER_SIGNED, DV_NUMBER_SIGNED, DV_NUMBER_SIGNED, DV_NUMBER_UNSIGNED, DV_NUMBER_UNSIGNED};
    static const int sizes[] = {8, 4, 2, 2, 8, 4, 2, 1, 1, 1};
    DvWeight weight = {
        .name = item->string,
        .dims.rank = MIN(cJSON_GetArraySize(cJSON_GetObjectItemCaseSensitive(item, "shape")), DV_MAX_RANK)};
    int type = 0;
    int ends[2];
    if (!dv_json_get_choice(item, "dtype", DV_REQUIRED, names, &type, error) ||
        !dv_json_get_ints(item, "shape", weight.dims.rank, weight.dims.sizes, error) ||
        !dv_json_get_ints(item, "data_offsets", 2, ends, error)) {
        g_autofree char *name = g_utf8_make_valid(item->string, -1);
        return dv_refuse_at(error, "%s: ", name);
    }
    weight.type = (DvNumberType){kinds[type], .size = sizes[type]};
    return dv_weights_add(weights, weight, start + ends[0], ends[1] - ends[0], error);
}

DvWeights *dv_safetensors_decode(GBytes *bytes, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    const double length = dv_safetensors_is_known(bytes)
                              ? dv_number_read((DvNumberType){DV_NUMBER_UNSIGNED, .size = LENGTH_BYTES}, data)
                              : 0;
    if (length < 2 || length > (double)MIN(size - LENGTH_BYTES, DV_MAX_JSON_BYTES))
        return dv_refuse_null(error, _("The safetensors file is cut short or damaged. Copy it again."));
    g_autoptr(cJSON) json = dv_json_parse((const char *)data + LENGTH_BYTES, (gsize)length, error);
    if (!json)
        return NULL;
    g_autoptr(DvWeights) weights = dv_weights_new(bytes, DV_NAMED_AS_IN_TORCH);
    for (const cJSON *item = json->child; item; item = item->next)
        if (!g_str_equal(item->string, "__metadata__") &&
            !read_tensor(weights, item, LENGTH_BYTES + length, error))
            return NULL;
    return g_steal_pointer(&weights);
}
