#include "io/resize.h"

#include <math.h>

const char *const dv_fit_names[] = {"stretch", "crop", NULL};

bool dv_framing_read(const cJSON *json, DvFraming *framing, GError **error)
{
    int fit = framing->fit;
    int interpolation = framing->interpolation;
    if (!dv_json_get_choice(json, "resize", DV_OPTIONAL, dv_fit_names, &fit, error) ||
        !dv_json_get_choice(json, "interpolation", DV_OPTIONAL, dv_interpolation_names, &interpolation,
                            error))
        return false;
    framing->fit = (DvFit)fit;
    framing->interpolation = (DvInterpolation)interpolation;
    return dv_json_get_number(json, "crop_share", DV_OPTIONAL, DV_LEAST_CROP_SHARE, 1, &framing->share,
                              error);
}

void dv_framing_add_to_json(DvFraming framing, cJSON *json)
{
    cJSON_AddStringToObject(json, "resize", dv_fit_names[framing.fit]);
    if (framing.interpolation != DV_INTERPOLATION_BILINEAR)
        cJSON_AddStringToObject(json, "interpolation", dv_interpolation_names[framing.interpolation]);
    if (framing.share > 0)
        cJSON_AddNumberToObject(json, "crop_share", framing.share);
}

guint64 dv_framing_digest(DvFraming framing)
{
    return framing.fit | (guint64)framing.interpolation << 8 | (guint64)llround(framing.share * 1e12) << 16;
}

/* The allowance is for a share that is written with six digits. */
double dv_framing_scale_side(int length, double share)
{
    return floor(length / share * (1 + 5e-6));
}

/* The middle `count` values of a line that is scaled to `scaled`. An odd margin is halved as in torchvision,
 * which rounds to even. */
static DvScaledAxis crop_scaled(int length, int count, double scaled, DvInterpolation interpolation)
{
    const double step = length / scaled;
    return (DvScaledAxis){length, count, step * rint((scaled - count) / 2), step * count, interpolation};
}

static void find_axes(DvShape from, DvFraming framing, DvShape to, DvScaledAxis *across, DvScaledAxis *down)
{
    const bool crops = framing.fit == DV_FIT_CROP;
    if (framing.share > 0) {
        const double width = dv_framing_scale_side(to.width, framing.share);
        const double height = dv_framing_scale_side(to.height, framing.share);
        *across =
            crop_scaled(from.width, to.width, MAX(width, crops * floor(height * from.width / from.height)),
                        framing.interpolation);
        *down =
            crop_scaled(from.height, to.height, MAX(height, crops * floor(width * from.height / from.width)),
                        framing.interpolation);
        return;
    }
    const double zoom = MIN((double)from.width / to.width, (double)from.height / to.height);
    const double width = crops ? zoom * to.width : from.width;
    const double height = crops ? zoom * to.height : from.height;
    *across = (DvScaledAxis){from.width, to.width, (from.width - width) / 2, width, framing.interpolation};
    *down = (DvScaledAxis){from.height, to.height, (from.height - height) / 2, height, framing.interpolation};
}

void dv_resize(const guint8 *from, DvShape from_shape, DvFraming framing, float *to, DvShape to_shape)
{
    DvScaledAxis across;
    DvScaledAxis down;
    find_axes(from_shape, framing, to_shape, &across, &down);
    const int channels = to_shape.channels;
    const gsize row = (gsize)from_shape.width * channels;
    g_autofree double *weights = g_new(double, MAX(from_shape.width, from_shape.height));
    g_autofree float *line = g_new(float, row);

    for (int y = 0, first = 0; y < to_shape.height; y++) {
        memset(line, 0, sizeof(float) * row);
        for (int k = 0, count = dv_scaled_axis_weigh(down, y, &first, weights); k < count; k++)
            for (gsize i = 0; i < row; i++)
                line[i] += (float)weights[k] * (float)from[(first + k) * row + i];
        for (int x = 0; x < to_shape.width; x++) {
            const int count = dv_scaled_axis_weigh(across, x, &first, weights);
            for (int c = 0; c < channels; c++) {
                double sum = 0;
                for (int k = 0; k < count; k++)
                    sum += weights[k] * line[(first + k) * channels + c];
                *to++ = (float)CLAMP(floor(sum + 0.5), 0, 255);
            }
        }
    }
}
