#include "improve/ssim.h"

#include <math.h>

/* For pixels in 0..1. */
#define C1 (0.01F * 0.01F)
#define C2 (0.03F * 0.03F)

struct DvLikeness {
    int width, height;
    DvRect window;            /* Its x and y count the places across and down */
    float *means, *variances; /* Of each place. They lie after the greys */
    float greys[];            /* Of each pixel */
};

/* Sets each place's mean of a · b, or of `a` alone. `columns` has room for a row. */
static void average(const DvLikeness *of, const float *a, const float *b, float *restrict columns,
                    float *restrict means)
{
    const DvRect window = of->window;
    const float share = 1 / ((float)window.width * (float)window.height);
    for (int y = 0; y < window.y; y++, means += window.x) {
        for (int x = 0; x < of->width; x++)
            columns[x] = 0;
        for (int i = y * of->width; i < (y + window.height) * of->width; i += of->width)
            for (int x = 0; x < of->width; x++)
                columns[x] += b ? a[i + x] * b[i + x] : a[i + x];
        for (int x = 0; x < window.x; x++)
            means[x] = 0;
        for (int i = 0; i < window.width; i++)
            for (int x = 0; x < window.x; x++)
                means[x] += share * columns[x + i];
    }
}

DvLikeness *dv_likeness_new(DvShape shape, const float *pixels, int window)
{
    const int across = window > 0 ? MIN(window, shape.width) : shape.width;
    const int down = window > 0 ? MIN(window, shape.height) : shape.height;
    const DvRect places = {shape.width - across + 1, shape.height - down + 1, across, down};
    const gsize count = (gsize)places.x * places.y;
    DvLikeness *likeness =
        g_malloc0(sizeof *likeness + sizeof(float) * (dv_shape_positions(shape) + 2 * count));
    float *means = likeness->greys + dv_shape_positions(shape);
    *likeness = (DvLikeness){shape.width, shape.height, places, means, means + count};
    for (int i = 0; i < dv_shape_size(shape); i++)
        likeness->greys[i / shape.channels] += pixels[i] / (255 * (float)shape.channels);

    g_autofree float *columns = g_new0(float, shape.width);
    average(likeness, likeness->greys, NULL, columns, likeness->means);
    average(likeness, likeness->greys, likeness->greys, columns, likeness->variances);
    for (gsize i = 0; i < count; i++)
        likeness->variances[i] -= likeness->means[i] * likeness->means[i];
    return likeness;
}

double dv_likeness_find_best(const DvLikeness *likeness, const GPtrArray *others)
{
    const int places = likeness->window.x * likeness->window.y;
    g_autofree float *columns = g_new0(float, likeness->width);
    g_autofree float *terms = g_new0(float, places);
    double best = -INFINITY;
    for (guint n = 0; n < others->len; n++) {
        const DvLikeness *other = others->pdata[n];
        average(likeness, likeness->greys, other->greys, columns, terms);
        for (int i = 0; i < places; i++) {
            const float a = likeness->means[i];
            const float b = other->means[i];
            terms[i] = (2 * a * b + C1) * (2 * (terms[i] - a * b) + C2) /
                       ((a * a + b * b + C1) * (likeness->variances[i] + other->variances[i] + C2));
        }
        double sum = 0;
        for (int i = 0; i < places; i++)
            sum += terms[i];
        best = fmax(best, sum / places);
    }
    return best;
}
