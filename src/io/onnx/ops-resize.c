/* The operators that make a map larger or smaller. */
#include <math.h>

#include "base/limits.h"
#include "io/onnx/import.h"

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Before opset 11 there was one way to align, and one to round. */
static DvResize read_method(DvOnnxImport *im)
{
    const bool is_old = im->opset < 11;
    dv_onnx_choose(im, "keep_aspect_ratio_policy", CHOICES("stretch"));
    return (DvResize){
        .kernel = dv_onnx_choose(im, "mode", CHOICES("nearest", "linear", "cubic")),
        .alignment = is_old
                         ? DV_ALIGN_STARTS
                         : dv_onnx_choose(im, "coordinate_transformation_mode",
                                          CHOICES("half_pixel", "pytorch_half_pixel", "half_pixel_symmetric",
                                                  "align_corners", "asymmetric", "tf_half_pixel_for_nn")),
        .rounding = is_old
                        ? DV_ROUND_DOWN
                        : dv_onnx_choose(im, "nearest_mode",
                                         CHOICES("round_prefer_floor", "round_prefer_ceil", "floor", "ceil")),
        .sharpness = dv_onnx_float(im, "cubic_coeff_a", -0.75F),
        .antialiases = dv_onnx_int(im, "antialias", 0) != 0,
        .excludes_outside = dv_onnx_int(im, "exclude_outside", 0) != 0,
    };
}

static const DvValue *import_resize(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    DvResize resize = read_method(im);
    const bool has_sizes = dv_onnx_has_input(im, 3);
    const DvValue *axes = dv_onnx_list(im, "axes", DV_NO_INPUT);
    const DvValue *list = dv_onnx_constant(im, has_sizes ? 3 : im->opset < 11 ? 1 : 2);
    if (!list || list->size > DV_MAX_RANK || list->size != (axes ? axes->size : x->dims.rank))
        return dv_build_refuse(im->b, has_sizes ? "sizes" : "scales");
    for (int i = 0; x && i < list->size; i++) {
        const int axis = dv_build_axis(im->b, dv_onnx_at(axes, i, i), x->dims.rank);
        if (axis < 0)
            return NULL;
        const double given = dv_value_get(list, i);
        const int from = x->dims.sizes[axis];
        const double length = has_sizes ? given : floorf((float)from * (float)given);
        resize.length = length >= 1 ? (int)MIN(length, DV_MAX_ELEMENTS) : 0;
        resize.scale = has_sizes ? given / from : given;

        /* ONNX's reference and its runtime differ on where the last value then lies. */
        const bool is_unclear =
            resize.alignment == DV_ALIGN_CORNERS && fabs(resize.scale * from - length) > 1e-3;
        if (is_unclear || (im->opset < 11 && resize.scale < 1))
            return dv_build_refuse(im->b, "scales");
        if (axis != 0 || dv_value_is_constant(x) || given != (double)im->batch || !has_sizes)
            x = dv_build_resize(im->b, x, axis, resize);
    }
    return x;
}

static const DvValue *import_transposed(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int n = x->dims.rank - 2;
    const DvValue *map = dv_onnx_to_map(im, x);
    const DvValue *weights = dv_onnx_to_map(im, dv_onnx_input(im, 1));
    if (!map || !weights || map->dims.rank != 4 || weights->dims.rank != 4)
        return dv_build_refuse(im->b, "kernel_shape");
    const DvValue *lengths = dv_onnx_list_of(im, "output_shape", DV_NO_INPUT, n);
    const DvValue *more = dv_onnx_list_of(im, "output_padding", DV_NO_INPUT, n);
    const DvOnnxPadding padding = dv_onnx_get_padding(im);
    DvWindow window = dv_onnx_read_window(im, n, weights);
    for (int i = 0; i < n; i++) {
        DvSlide *slide = i == n - 1 ? &window.x : &window.y;
        const int extra = dv_onnx_at(more, i, 0);
        const double whole =
            (x->dims.sizes[2 + i] - 1.0) * slide->stride + (slide->size - 1.0) * slide->dilation + 1 + extra;
        const double cut =
            whole - (lengths ? dv_onnx_at(lengths, i, 0) : (double)x->dims.sizes[2 + i] * slide->stride);
        if (lengths || padding >= DV_ONNX_SAME_UPPER) {
            const int total = (int)CLAMP(cut, -DV_MAX_ELEMENTS, DV_MAX_ELEMENTS);
            slide->pad_before = MAX(padding == DV_ONNX_SAME_UPPER ? total / 2 : total - total / 2, 0);
            slide->pad_after = total - slide->pad_before;
        }
        slide->pad_after -= extra;
    }
    return dv_onnx_finish_window(
        im, dv_build_transposed_conv(im->b, map, window, dv_onnx_int(im, "group", 1), weights), n);
}

static const DvValue *import_blocks(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const int side = dv_onnx_int(im, "blocksize", 0);
    if (x->dims.rank != 4 || side < 1 || side > DV_MAX_WINDOW || x->size < side * side)
        return dv_build_refuse(im->b, "blocksize");
    const int *s = x->dims.sizes;
    const bool channels_first = dv_onnx_choose(im, "mode", CHOICES("DCR", "CRD")) == 1;
    const DvDims parts = row->swaps       ? DV_DIMS(s[0], s[1], s[2] / side, side, s[3] / side, side)
                         : channels_first ? DV_DIMS(s[0], -1, side, side, s[2], s[3])
                                          : DV_DIMS(s[0], side, side, -1, s[2], s[3]);
    const DvDims order = row->swaps       ? DV_DIMS(0, 3, 5, 1, 2, 4)
                         : channels_first ? DV_DIMS(0, 1, 4, 2, 5, 3)
                                          : DV_DIMS(0, 3, 4, 1, 5, 2);
    const DvValue *moved = dv_build_transpose(im->b, dv_build_reshape(im->b, x, parts), order);
    return moved ? dv_build_reshape(im->b, moved,
                                    row->swaps ? DV_DIMS(s[0], -1, s[2] / side, s[3] / side)
                                               : DV_DIMS(s[0], -1, s[2] * side, s[3] * side))
                 : NULL;
}

const DvOnnxRow dv_onnx_resize_rows[] = {
    ROW("ConvTranspose", transposed, 3, DV_ONNX_WINDOW "group:i output_padding:I output_shape:I"),
    ROW("DepthToSpace", blocks, 1, "blocksize:i mode:s"),
    ROW("Resize", resize, 4,
        "antialias:i axes:I coordinate_transformation_mode:s cubic_coeff_a:f exclude_outside:i "
        "extrapolation_value:f keep_aspect_ratio_policy:s mode:s nearest_mode:s"),
    ROW("SpaceToDepth", blocks, 1, "blocksize:i", .swaps = true),
    ROW("Upsample", resize, 2, "mode:s"),
    {0},
};
