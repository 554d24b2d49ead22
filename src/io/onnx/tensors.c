/* The graph's tensors by name. Stored ones have any type, and lie in the file or beside it. */
#include <math.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/text.h"
#include "graph/builder-private.h"
#include "io/onnx/import.h"

G_STATIC_ASSERT(G_BYTE_ORDER == G_LITTLE_ENDIAN); /* As raw_data is */

#define EXTERNAL 1

DvNumberType dv_onnx_get_type(gint64 code)
{
#define TYPE(of_kind, bytes)                                                                                 \
    {                                                                                                        \
        .kind = DV_NUMBER_##of_kind, .size = (bytes)                                                         \
    }
    static const DvNumberType types[] = {
        [1] = TYPE(FLOAT, 4),   [2] = TYPE(UNSIGNED, 1), [3] = TYPE(SIGNED, 1),    [4] = TYPE(UNSIGNED, 2),
        [5] = TYPE(SIGNED, 2),  [6] = TYPE(SIGNED, 4),   [7] = TYPE(SIGNED, 8),    [9] = TYPE(UNSIGNED, 1),
        [10] = TYPE(FLOAT, 2),  [11] = TYPE(FLOAT, 8),   [12] = TYPE(UNSIGNED, 4), [13] = TYPE(UNSIGNED, 8),
        [16] = TYPE(BFLOAT, 2),
    };
    return types[code > 0 && code < (gint64)G_N_ELEMENTS(types) ? code : 0];
}

bool dv_onnx_is_whole(DvOnnxType type)
{
    return dv_onnx_get_type(type).size > 0 && dv_onnx_get_type(type).kind >= DV_NUMBER_SIGNED;
}

DvValue *dv_onnx_new_constant(DvOnnxImport *im, DvDims dims, DvOnnxType type)
{
    const DvNumberType number = dv_onnx_get_type(type);
    DvValue *value = dv_build_constant(im->b, dims, dv_onnx_is_whole(type) && number.size > 2, NULL);
    if (value && dv_onnx_is_whole(type) && number.size <= 2) {
        value->low = number.kind == DV_NUMBER_SIGNED ? -ldexpf(1, 8 * number.size - 1) : 0;
        value->high = value->low + ldexpf(1, 8 * number.size) - 1;
    }
    return value;
}

/* A tensor's bytes, and how far apart its values lie in them. */
typedef struct {
    const guint8 *data;
    gsize size, stride;
} Bytes;

static const char *find_entry(const Pb__Tensor *tensor, const char *key, const char *fallback)
{
    for (gsize i = 0; i < tensor->n_external_data; i++)
        if (g_strcmp0(tensor->external_data[i]->key, key) == 0 && tensor->external_data[i]->value)
            return tensor->external_data[i]->value;
    return fallback;
}

static Bytes read_external(DvOnnxImport *im, const Pb__Tensor *tensor, gsize size, gsize stride)
{
    GError **error = &im->b->error;
    double offset = 0;
    double length = (double)size;
    if (!im->folder || !dv_text_to_number(find_entry(tensor, "offset", "0"), &offset) || offset < 0 ||
        offset > 1e15 ||
        (find_entry(tensor, "length", NULL) &&
         !dv_text_to_number(find_entry(tensor, "length", NULL), &length)) ||
        length != (double)size)
        return (Bytes){0};
    g_autofree char *path = dv_path_inside(im->folder, find_entry(tensor, "location", ""), error);
    guint8 *data = path && dv_file_check_regular(path, error)
                       ? dv_build_hold(im->b, (double)size / (double)stride, stride)
                       : NULL;
    if (!data || !dv_file_read_part(path, (goffset)offset, data, size, error))
        return (Bytes){0};
    if (im->checksum)
        dv_digest_add(im->checksum, data, size);
    return (Bytes){data, size, stride};
}

/* Types of under 32 bits stand in the low bytes of int32_data. */
static Bytes find_bytes(DvOnnxImport *im, const Pb__Tensor *tensor, DvNumberType type, gsize count)
{
#define FIELD(name)                                                                                          \
    (Bytes)                                                                                                  \
    {                                                                                                        \
        (const guint8 *)tensor->name, tensor->n_##name * sizeof *tensor->name, sizeof *tensor->name          \
    }
    if (tensor->data_location == EXTERNAL)
        return read_external(im, tensor, count * type.size, type.size);
    if (tensor->has_raw_data)
        return (Bytes){tensor->raw_data.data, tensor->raw_data.len, type.size};
    if (type.kind == DV_NUMBER_FLOAT && type.size >= 4)
        return type.size == 4 ? FIELD(float_data) : FIELD(double_data);
    if (type.kind == DV_NUMBER_UNSIGNED && type.size >= 4)
        return FIELD(uint64_data);
    return type.size == 8 ? FIELD(int64_data) : FIELD(int32_data);
}

const DvValue *dv_onnx_decode_tensor(DvOnnxImport *im, const Pb__Tensor *tensor, const char *name)
{
    const DvNumberType type = dv_onnx_get_type(tensor->data_type);
    if (type.size == 0)
        return dv_build_fail(
            im->b,
            _("The tensor “%s” has ONNX type %d, which Diverge cannot read. Export the model in float32."),
            name, tensor->data_type);
    DvDims dims = {.rank = (int)MIN(tensor->n_dims, DV_MAX_RANK)};
    double count = tensor->n_dims > DV_MAX_RANK ? -1 : 1;
    for (int axis = 0; axis < dims.rank; axis++) {
        dims.sizes[axis] = (int)CLAMP(tensor->dims[axis], -1, G_MAXINT);
        count *= dims.sizes[axis] < 0 ? NAN : (double)dims.sizes[axis];
    }
    const bool sane = count >= 0 && count <= DV_MAX_ELEMENTS && !im->b->error;
    const Bytes bytes = sane ? find_bytes(im, tensor, type, (gsize)count) : (Bytes){0};
    if (bytes.stride == 0 || bytes.size != (gsize)count * bytes.stride)
        return dv_build_fail(
            im->b, _("The data of the tensor “%s” does not fit its shape. Export the model again."), name);

    const bool borrows = tensor->data_type == DV_ONNX_FLOAT;
    DvValue *value = borrows ? dv_build_constant(im->b, dims, false, (float *)bytes.data)
                             : dv_onnx_new_constant(im, dims, (DvOnnxType)tensor->data_type);
    const bool is_run = value && !borrows && !value->doubles && bytes.stride == (gsize)type.size;
    if (is_run)
        dv_numbers_read(type, bytes.data, value->size, value->floats);
    for (int i = 0; value && !borrows && !is_run && i < value->size; i++)
        dv_value_set(value, i, dv_number_read(type, bytes.data + i * bytes.stride));
    if (value)
        value->name = name;
    return value;
}

void dv_onnx_define(DvOnnxImport *im, const char *name, const DvValue *value, DvOnnxType type)
{
    g_hash_table_insert(im->values, (char *)name, (gpointer)value);
    g_hash_table_insert(im->types, (char *)name, GINT_TO_POINTER(type));
}

/* Why a name has no value. */
static const DvValue *refuse_name(DvOnnxImport *im, const char *name)
{
    for (guint i = 0; i < im->steps->len; i++) {
        const Pb__Node *node = g_array_index(im->steps, DvOnnxStep, i).node;
        for (gsize k = 1; k < node->n_output; k++)
            if (g_str_equal(node->output[k], name))
                return dv_build_fail(im->b,
                                     _("Diverge computes only the first output of %s, and “%s” is a later "
                                       "one. Export the model without it."),
                                     node->op_type, name);
    }
    return dv_build_fail(im->b, _("Nothing in the file gives “%s”. Export the model again."), name);
}

const DvValue *dv_onnx_look_up(DvOnnxImport *im, const char *name)
{
    const DvValue *value = g_hash_table_lookup(im->values, name);
    const Pb__Tensor *tensor = g_hash_table_lookup(im->stored, name);
    if (value || im->b->error)
        return value;
    if (!tensor)
        return refuse_name(im, name);
    value = dv_onnx_decode_tensor(im, tensor, tensor->name);
    dv_onnx_define(im, tensor->name, value, (DvOnnxType)tensor->data_type);
    return value;
}

DvOnnxType dv_onnx_type_of(const DvOnnxImport *im, const char *name)
{
    return (DvOnnxType)GPOINTER_TO_INT(g_hash_table_lookup(im->types, name));
}
