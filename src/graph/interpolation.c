#include "graph/interpolation.h"

#include <glib.h>
#include <math.h>

const char *const dv_interpolation_names[] = {"bilinear", "bicubic", "lanczos", "nearest", NULL};

/* Each takes a distance within its reach. */
static double triangle(double x)
{
    return 1 - x;
}

/* Keys's cubic, with a = −0.5. */
static double cubic(double x)
{
    return x < 1 ? (1.5 * x - 2.5) * x * x + 1 : -0.5 * (((x - 5) * x + 8) * x - 4);
}

static double lanczos(double x)
{
    return x == 0 ? 1 : 3 * sin(G_PI * x) * sin(G_PI * x / 3) / (G_PI * G_PI * x * x);
}

static const struct {
    double (*weigh)(double distance);
    double reach;
} filters[] = {
    [DV_INTERPOLATION_BILINEAR] = {triangle, 1},
    [DV_INTERPOLATION_BICUBIC] = {cubic, 2},
    [DV_INTERPOLATION_LANCZOS] = {lanczos, 3},
};

int dv_scaled_axis_weigh(DvScaledAxis axis, int i, int *first, double *weights)
{
    const double scale = axis.extent / axis.count;
    const double centre = axis.start + (i + 0.5) * scale;
    if (axis.interpolation == DV_INTERPOLATION_NEAREST) {
        *first = MIN((int)centre, axis.length - 1);
        weights[0] = 1;
        return 1;
    }
    const double width = MAX(scale, 1);
    const double reach = filters[axis.interpolation].reach;
    *first = MAX((int)(centre - reach * width + 0.5), 0);
    const int count = MIN((int)(centre + reach * width + 0.5), axis.length) - *first;
    double sum = 0;
    for (int k = 0; k < count; k++) {
        const double distance = fabs(*first + k + 0.5 - centre) / width;
        sum += weights[k] = distance < reach ? filters[axis.interpolation].weigh(distance) : 0;
    }
    for (int k = 0; k < count; k++)
        weights[k] /= sum;
    return count;
}
