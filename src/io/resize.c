#include "io/resize.h"

#include <math.h>

/* Beyond this height, the result of a first pass could take more memory than the picture. */
#define MOST_ROWS_OF_TWO_PASSES 32768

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
    return dv_json_get_bool(json, "crop_rounds_down", DV_OPTIONAL, &framing->rounds_down, error) &&
           dv_json_get_number(json, "crop_share", DV_OPTIONAL, DV_LEAST_CROP_SHARE, 1, &framing->share,
                              error);
}

void dv_framing_add_to_json(DvFraming framing, cJSON *json)
{
    cJSON_AddStringToObject(json, "resize", dv_fit_names[framing.fit]);
    if (framing.interpolation != DV_INTERPOLATION_BILINEAR)
        cJSON_AddStringToObject(json, "interpolation", dv_interpolation_names[framing.interpolation]);
    if (framing.share > 0)
        cJSON_AddNumberToObject(json, "crop_share", framing.share);
    if (framing.rounds_down)
        cJSON_AddTrueToObject(json, "crop_rounds_down");
}

guint64 dv_framing_digest(DvFraming framing)
{
    return framing.fit | (guint64)framing.rounds_down << 4 | (guint64)framing.interpolation << 8 |
           (guint64)llround(framing.share * 1e12) << 16;
}

/* The allowance is for a share that is written with six digits. */
double dv_framing_scale_side(int length, double share)
{
    return floor(length / share * (1 + 5e-6));
}

/* The middle `count` values of a line that is scaled to `scaled`. */
static DvScaledAxis crop_scaled(int length, int count, double scaled, DvFraming framing)
{
    const double step = length / scaled;
    const double margin = (framing.rounds_down ? floor : rint)((scaled - count) / 2);
    return (DvScaledAxis){length, count, step * margin, step * count, framing.interpolation};
}

static void find_axes(DvShape from, DvFraming framing, DvShape to, DvScaledAxis *across, DvScaledAxis *down)
{
    const bool crops = framing.fit == DV_FIT_CROP;
    if (framing.share > 0) {
        const double width = dv_framing_scale_side(to.width, framing.share);
        const double height = dv_framing_scale_side(to.height, framing.share);
        *across = crop_scaled(from.width, to.width,
                              MAX(width, crops * floor(height * from.width / from.height)), framing);
        *down = crop_scaled(from.height, to.height,
                            MAX(height, crops * floor(width * from.height / from.width)), framing);
        return;
    }
    const double zoom = MIN((double)from.width / to.width, (double)from.height / to.height);
    const double width = crops ? zoom * to.width : from.width;
    const double height = crops ? zoom * to.height : from.height;
    *across = (DvScaledAxis){from.width, to.width, (from.width - width) / 2, width, framing.interpolation};
    *down = (DvScaledAxis){from.height, to.height, (from.height - height) / 2, height, framing.interpolation};
}

static void scale(const guint8 *from, int channels, DvScaledAxis across, DvScaledAxis down, float *to)
{
    const gsize row = (gsize)across.length * channels;
    g_autofree double *weights = g_new(double, MAX(across.length, down.length));
    g_autofree float *line = g_new(float, row);

    for (int y = 0, first = 0; y < down.count; y++) {
        memset(line, 0, sizeof(float) * row);
        for (int k = 0, count = dv_scaled_axis_weigh(down, y, &first, weights); k < count; k++)
            for (gsize i = 0; i < row; i++)
                line[i] += (float)weights[k] * (float)from[(first + k) * row + i];
        for (int x = 0; x < across.count; x++) {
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

static DvScaledAxis keep_axis(int length)
{
    return (DvScaledAxis){length, length, 0, length, DV_INTERPOLATION_NEAREST};
}

void dv_resize(const guint8 *from, DvShape from_shape, DvFraming framing, float *to, DvShape to_shape)
{
    const int channels = to_shape.channels;
    DvScaledAxis across;
    DvScaledAxis down;
    find_axes(from_shape, framing, to_shape, &across, &down);
    if (framing.share == 0 || from_shape.height > MOST_ROWS_OF_TWO_PASSES) {
        scale(from, channels, across, down, to);
        return;
    }

    /* A share comes from a model's config, so its pixels should be Pillow's own. That rounds between its
     * passes. */
    const gsize row = (gsize)to_shape.width * channels;
    g_autofree float *line = g_new0(float, row);
    g_autofree guint8 *narrow = g_new0(guint8, row * from_shape.height);
    for (gsize y = 0; y < (gsize)from_shape.height; y++) {
        scale(from + y * from_shape.width * channels, channels, across, keep_axis(1), line);
        for (gsize i = 0; i < row; i++)
            narrow[y * row + i] = (guint8)line[i];
    }
    scale(narrow, channels, keep_axis(to_shape.width), down, to);
}
