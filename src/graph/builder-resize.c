/* Maps that grow or shrink: interpolation, and the transposed convolution. */
#include <math.h>

#include "base/limits.h"
#include "graph/builder-private.h"

/* Where a place of the result lies in the source, whose values are at whole numbers. */
static double locate(const DvResize *resize, int place, int from)
{
    const double centred = (place + 0.5) / resize->scale - 0.5;
    switch (resize->alignment) {
    case DV_ALIGN_CENTRES_OR_START:
        return resize->length > 1 ? centred : 0;
    case DV_ALIGN_MIDDLES:
        return centred + from / 2.0 * (1 - resize->length / (resize->scale * from));
    case DV_ALIGN_CORNERS:
        return resize->length > 1 ? place * (from - 1.0) / (resize->length - 1) : 0;
    case DV_ALIGN_STARTS:
        return place / resize->scale;
    case DV_ALIGN_CENTRES_TO_STARTS:
        return (place + 0.5) / resize->scale;
    default:
        return centred;
    }
}

static const DvValue *take_nearest(DvBuilder *b, const DvValue *x, int axis, const DvResize *resize)
{
    const int from = x->dims.sizes[axis];
    int *places = dv_build_hold(b, resize->length, sizeof *places);
    for (int i = 0; places && i < resize->length; i++) {
        /* A place that is whole or halfway must not tip over by the rounding of the scale. */
        const double at = round(locate(resize, i, from) * 1e6) / 1e6;
        const double rounded[] = {
            [DV_ROUND_HALF_DOWN] = ceil(at - 0.5), floor(at + 0.5), floor(at), ceil(at)};
        places[i] = (int)CLAMP(rounded[resize->rounding], 0, from - 1);
    }
    return dv_build_take(b, x, axis, places, resize->length, 0);
}

static double weigh(const DvResize *resize, double distance)
{
    const double a = resize->sharpness;
    if (resize->kernel == DV_KERNEL_LINEAR)
        return MAX(1 - distance, 0);
    return distance <= 1  ? ((a + 2) * distance - (a + 3)) * distance * distance + 1
           : distance < 2 ? ((distance - 5) * distance + 8) * distance * a - 4 * a
                          : 0;
}

/* A row for each place of the source, and a column for each of the result. */
static const DvValue *make_matrix(DvBuilder *b, int from, const DvResize *resize)
{
    const double stretch = resize->antialiases ? MIN(resize->scale, 1) : 1;
    const double reach = MIN((resize->kernel == DV_KERNEL_LINEAR ? 1 : 2) / stretch, 2.0 * from + 2);
    DvValue *matrix = dv_build_constant(b, DV_DIMS(from, resize->length), false, NULL);
    for (int i = 0; matrix && i < resize->length; i++) {
        const double at = CLAMP(locate(resize, i, from), -1, from);
        double total = 0;
        for (int k = (int)ceil(at - reach); k <= at + reach; k++) {
            const double weight =
                resize->excludes_outside && (k < 0 || k >= from) ? 0 : weigh(resize, fabs(k - at) * stretch);
            matrix->floats[CLAMP(k, 0, from - 1) * resize->length + i] += (float)weight;
            total += weight;
        }
        for (int k = 0; k < from; k++)
            matrix->floats[k * resize->length + i] /= (float)total;
    }
    return matrix;
}

const DvValue *dv_build_resize(DvBuilder *b, const DvValue *x, int axis, DvResize resize)
{
    axis = x ? dv_build_axis(b, axis, x->dims.rank) : -1;
    if (axis < 0)
        return NULL;
    const int from = x->dims.sizes[axis];
    if (resize.length < 1 || x->size == 0 || !(resize.scale > 0 && isfinite(resize.scale)))
        return dv_build_refuse(b, "sizes");
    if (resize.length == from && resize.scale == 1)
        return x;
    if (resize.kernel == DV_KERNEL_NEAREST)
        return take_nearest(b, x, axis, &resize);

    /* The axis goes last for the product, and back after it, so that the channels stay what they were. */
    const DvDims order = dv_order_with_last(x, 1U << axis);
    const DvValue *turned = dv_build_transpose(b, x, order);
    const DvValue *product = dv_build_multiply_matrices(b, dv_build_reshape(b, turned, DV_DIMS(-1, from)),
                                                        make_matrix(b, from, &resize));
    if (!product)
        return NULL;
    DvDims dims = turned->dims;
    DvDims back = order;
    dims.sizes[dims.rank - 1] = resize.length;
    for (int i = 0; i < order.rank; i++)
        back.sizes[order.sizes[i]] = i;
    const DvValue *y = dv_build_transpose(b, dv_build_reshape(b, product, dims), back);
    if (!y || dv_value_is_constant(y))
        return y;
    const DvDims own = dv_order_with_last(x, 0);
    return dv_build_view(b, dv_build_lay(b, y, own, dv_dims_get_shape(y->dims, own)), x, y->dims, own);
}

/* Puts zeros between the values of an axis and around them, as a convolution of stride 1 needs it. */
static const DvValue *spread_out(DvBuilder *b, const DvValue *x, int axis, DvSlide slide)
{
    const double reach = (slide.size - 1.0) * slide.dilation;
    const double spread = (x->dims.sizes[axis] - 1.0) * slide.stride + 1;
    const double count = spread + 2 * reach - slide.pad_before - slide.pad_after;
    if (MIN(slide.stride, slide.dilation) < 1 ||
        MAX(MAX(slide.stride, slide.dilation), slide.size) > DV_MAX_WINDOW || count < 1)
        return dv_build_refuse(b, "strides");
    int *places = dv_build_hold(b, count, sizeof *places);
    for (int i = 0; places && i < count; i++) {
        const double at = i - reach + slide.pad_before;
        places[i] = at >= 0 && at < spread && fmod(at, slide.stride) == 0 ? (int)(at / slide.stride) : -1;
    }
    return places ? dv_build_take(b, x, axis, places, (int)count, 0) : NULL;
}

const DvValue *dv_build_transposed_conv(DvBuilder *b, const DvValue *x, DvWindow window, int groups,
                                        const DvValue *weights)
{
    if (!x || !weights)
        return NULL;
    const int *sizes = weights->dims.sizes;
    if (x->dims.rank != 4 || weights->dims.rank != 4 || groups < 1 || sizes[0] % groups != 0 ||
        weights->size == 0)
        return dv_build_fail(b, _("The weights do not fit the layer's input. Export the model again."));
    const DvValue *kernel =
        dv_build_reshape(b, weights, DV_DIMS(groups, sizes[0] / groups, sizes[1], sizes[2], sizes[3]));
    kernel = dv_build_reshape(b, dv_build_transpose(b, kernel, DV_DIMS(0, 2, 1, 3, 4)),
                              DV_DIMS(-1, sizes[0] / groups, sizes[2], sizes[3]));
    DvNode spec = {.op = DV_OP_CONV, .groups = groups};
    for (int axis = 2; x && axis < 4; axis++) {
        const DvSlide slide = axis == 2 ? window.y : window.x;
        x = spread_out(b, x, axis, slide);
        kernel = dv_build_slice(b, kernel, axis, sizes[axis] - 1, -1, sizes[axis]);
        *(axis == 2 ? &spec.window.y : &spec.window.x) = (DvSlide){slide.size, 1, slide.dilation, 0, 0};
    }
    return dv_build_window(b, x, spec, kernel);
}
