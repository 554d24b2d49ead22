#include "io/resize.h"

#include <math.h>

const char *const dv_fit_names[] = {"stretch", "crop", NULL};

/* Which stretch of a line of the picture goes into how many values. */
typedef struct {
    int length, count;
    double start, extent;
} Axis;

/* Sets the weights of value `i`, and returns how many they are. They apply from `first` on. */
static int weigh(Axis axis, int i, int *first, double *weights)
{
    const double scale = axis.extent / axis.count;
    const double reach = MAX(scale, 1);
    const double centre = axis.start + (i + 0.5) * scale;
    *first = MAX((int)(centre - reach + 0.5), 0);
    const int count = MIN((int)(centre + reach + 0.5), axis.length) - *first;
    double sum = 0;
    for (int k = 0; k < count; k++)
        sum += weights[k] = MAX(1 - fabs(*first + k + 0.5 - centre) / reach, 0);
    for (int k = 0; k < count; k++)
        weights[k] /= sum;
    return count;
}

void dv_resize(const guint8 *from, DvShape from_shape, DvFit fit, float *to, DvShape to_shape)
{
    const double zoom =
        MIN((double)from_shape.width / to_shape.width, (double)from_shape.height / to_shape.height);
    const double width = fit == DV_FIT_CROP ? zoom * to_shape.width : from_shape.width;
    const double height = fit == DV_FIT_CROP ? zoom * to_shape.height : from_shape.height;
    const Axis across = {from_shape.width, to_shape.width, (from_shape.width - width) / 2, width};
    const Axis down = {from_shape.height, to_shape.height, (from_shape.height - height) / 2, height};
    const int channels = to_shape.channels;
    const gsize row = (gsize)from_shape.width * channels;
    g_autofree double *weights = g_new(double, MAX(from_shape.width, from_shape.height));
    g_autofree float *line = g_new(float, row);

    for (int y = 0, first = 0; y < to_shape.height; y++) {
        memset(line, 0, sizeof(float) * row);
        for (int k = 0, count = weigh(down, y, &first, weights); k < count; k++)
            for (gsize i = 0; i < row; i++)
                line[i] += (float)weights[k] * (float)from[(first + k) * row + i];
        for (int x = 0; x < to_shape.width; x++) {
            const int count = weigh(across, x, &first, weights);
            for (int c = 0; c < channels; c++) {
                double sum = 0;
                for (int k = 0; k < count; k++)
                    sum += weights[k] * line[(first + k) * channels + c];
                *to++ = (float)floor(sum + 0.5);
            }
        }
    }
}
