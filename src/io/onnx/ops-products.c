/* Products of matrices, and attention. */
#include "io/onnx/import.h"

static const DvValue *times(DvOnnxImport *im, const DvValue *x, float factor)
{
    return factor == 1 ? x : dv_build_combine(im->b, x, DV_COMBINE_MULTIPLY, dv_build_scalar(im->b, factor));
}

static const DvValue *import_gemm(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const DvValue *left = dv_onnx_int(im, "transA", 0) ? dv_build_transpose(im->b, x, DV_DIMS(1, 0)) : x;
    const DvValue *product =
        dv_build_product(im->b, left, dv_onnx_input(im, 1), dv_onnx_int(im, "transB", 0) != 0);
    const DvValue *y = times(im, product, dv_onnx_float(im, "alpha", 1));
    return dv_onnx_has_input(im, 2)
               ? dv_build_combine(im->b, y, DV_COMBINE_ADD,
                                  times(im, dv_onnx_input(im, 2), dv_onnx_float(im, "beta", 1)))
               : y;
}

static const DvValue *import_matmul(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return dv_build_matmul(im->b, x, dv_onnx_input(im, 1));
}

static const DvValue *import_einsum(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const Pb__Attribute *attribute = dv_onnx_find(im, "equation");
    if (!attribute || attribute->s.len == 0)
        return dv_build_refuse(im->b, "equation");
    const DvValue *values[DV_MAX_RANK];
    for (gsize i = 0; i < im->node->n_input; i++)
        values[i] = dv_onnx_input(im, i);
    g_autofree char *equation = g_strndup((const char *)attribute->s.data, attribute->s.len);
    return dv_build_einsum(im->b, equation, values, (int)im->node->n_input);
}

/* A mask that is short of some keys hides those. */
static const DvValue *read_bias(DvOnnxImport *im, const DvValue *keys)
{
    const DvValue *mask = dv_onnx_input(im, 3);
    if (!mask || !keys || mask->dims.rank == 0 || keys->dims.rank != 4 ||
        mask->dims.sizes[mask->dims.rank - 1] != keys->dims.sizes[2])
        return dv_build_refuse(im->b, "attn_mask");
    return dv_onnx_type_of(im, im->node->input[3]) == DV_ONNX_BOOL ? dv_build_mask(im->b, mask) : mask;
}

/* With three axes, the heads lie side by side in the channels. */
static const DvValue *import_attention(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    for (gsize i = 4; i < im->node->n_input; i++)
        if (dv_onnx_has_input(im, i))
            return dv_build_refuse(im->b, i == 6 ? "nonpad_kv_seqlen" : "past_key");
    const DvValue *parts[3];
    for (int i = 0; i < 3; i++) {
        parts[i] = dv_onnx_input(im, i);
        if (x->dims.rank == 3)
            parts[i] = dv_build_split_heads(im->b, parts[i],
                                            dv_onnx_int(im, i == 0 ? "q_num_heads" : "kv_num_heads", 0));
    }
    if (dv_onnx_float(im, "scale", 1) <= 0)
        return dv_build_refuse(im->b, "scale");
    const DvAttention attention = {parts[0],
                                   parts[1],
                                   parts[2],
                                   dv_onnx_has_input(im, 3) ? read_bias(im, parts[1]) : NULL,
                                   dv_onnx_float(im, "scale", 0),
                                   dv_onnx_float(im, "softcap", 0),
                                   dv_onnx_int(im, "is_causal", 0) != 0};
    const DvValue *y = im->b->error ? NULL : dv_build_attention(im->b, attention);
    return x->dims.rank == 3 ? dv_build_join_heads(im->b, y) : y;
}

const DvOnnxRow dv_onnx_product_rows[] = {
    ROW("Attention", attention, 7,
        "is_causal:i kv_num_heads:i q_num_heads:i qk_matmul_output_mode:i scale:f softcap:f "
        "softmax_precision:i"),
    ROW("Einsum", einsum, DV_MAX_RANK, "equation:s"),
    ROW("Gemm", gemm, 3, "alpha:f beta:f transA:i transB:i"),
    ROW("MatMul", matmul, 2, ""),
    {0},
};
