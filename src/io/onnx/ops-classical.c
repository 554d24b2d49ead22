/* The operators of the domain ai.onnx.ml that have a gradient, with which skl2onnx writes scikit-learn's
 * models. */
#include "io/onnx/import.h"

static const DvValue *read_floats(DvOnnxImport *im, const char *name)
{
    const Pb__Attribute *list = dv_onnx_find(im, name);
    return list && list->n_floats > 0
               ? dv_build_constant(im->b, DV_DIMS((int)list->n_floats), false, list->floats)
               : dv_build_refuse(im->b, name);
}

static const DvValue *import_scaler(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    im->type = DV_ONNX_FLOAT;
    return dv_build_combine(im->b, dv_build_combine(im->b, x, DV_COMBINE_SUBTRACT, read_floats(im, "offset")),
                            DV_COMBINE_MULTIPLY, read_floats(im, "scale"));
}

/* It pairs each score with its class's name. */
static const DvValue *import_zip(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    return x;
}

static const DvValue *import_normalizer(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int norm = dv_onnx_choose(im, "norm", (const char *const[]){"MAX", "L1", "L2", NULL});
    return norm == 0 ? dv_build_refuse(im->b, "norm") : dv_onnx_normalise(im, x, -1, norm);
}

/* A classifier's first output is its label, which has no gradient. */
static const DvValue *import_linear(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const bool classifies = row->swaps;
    if (x->dims.rank != 2 || im->node->n_output != 1U + classifies)
        return dv_build_refuse(im->b, "inputs");
    const DvValue *weights =
        dv_build_reshape(im->b, read_floats(im, "coefficients"), DV_DIMS(-1, x->dims.sizes[1]));
    const DvValue *y = dv_build_product(im->b, x, weights, true);
    if (dv_onnx_find(im, "intercepts"))
        y = dv_build_combine(im->b, y, DV_COMBINE_ADD, read_floats(im, "intercepts"));
    const int last =
        dv_onnx_choose(im, "post_transform", (const char *const[]){"NONE", "SOFTMAX", "LOGISTIC", NULL});
    if (y && classifies && y->size == 1)
        return dv_build_refuse(im->b, "coefficients");
    y = last == 1   ? dv_build_along(im->b, y, 1U << 1, (DvNode){.op = DV_OP_SOFTMAX})
        : last == 2 ? dv_build_activation(im->b, y, DV_OP_SIGMOID)
                    : y;
    im->type = classifies ? DV_ONNX_INT64 : DV_ONNX_FLOAT;
    if (!classifies || !y)
        return y;
    dv_onnx_define(im, im->node->output[1], y, DV_ONNX_FLOAT);
    im->withholds = true;
    return y;
}

const DvOnnxRow dv_onnx_classical_rows[] = {
    ROW("LinearClassifier", linear, 1,
        "classlabels_ints:I classlabels_strings:S coefficients:F intercepts:F multi_class:i post_transform:s",
        .swaps = true),
    ROW("LinearRegressor", linear, 1, "coefficients:F intercepts:F post_transform:s targets:i"),
    ROW("Normalizer", normalizer, 1, "norm:s"),
    ROW("Scaler", scaler, 1, "offset:F scale:F"),
    ROW("ZipMap", zip, 1, "classlabels_int64s:I classlabels_strings:S"),
    {0},
};
