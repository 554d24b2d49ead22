/* `glare`: a low sun or a headlamp, as a lens spreads it. It is a sum of Gaussians about one place. */
#include <math.h>

#include "search/constraint/weather.h"

/* The parameters after the strength. */
enum {
    ACROSS,
    DOWN,
    SIZE,
    N_PARAMETERS,
};

/* Lengths are shares of the picture's sides. These say what a whole share of each parameter does. */
#define ACROSS_REACH 0.45
#define DOWN_REACH 0.35
#define SIZE_REACH 0.5 /* The logarithm of a factor */

/* The core, the glow, the haze and three rays. Each has its σ along a direction, and across it. */
static const struct {
    double thickness, length, width, cosine, sine;
} lobes[] = {
    {7, 0.045, 0.045, 1, 0}, {1.3, 0.12, 0.12, 1, 0},       {0.5, 0.34, 0.34, 1, 0},
    {0.9, 0.3, 0.012, 1, 0}, {0.55, 0.17, 0.009, 0.6, 0.8}, {0.55, 0.17, 0.009, 0.6, -0.8},
};

static void lay(DvSky *sky)
{
    const float *shares = sky->shares + 1;
    const double size = exp(SIZE_REACH * shares[SIZE]);
    for (int p = 0; p < dv_shape_positions(sky->shape); p++) {
        const DvSkyPlace at = dv_sky_locate(sky, p);
        const double x = (at.x - 0.56 - ACROSS_REACH * shares[ACROSS]) / size;
        const double y = (at.y - 0.42 - DOWN_REACH * shares[DOWN]) / size;
        for (gsize i = 0; i < G_N_ELEMENTS(lobes); i++) {
            const double u = (lobes[i].cosine * x + lobes[i].sine * y) / lobes[i].length;
            const double v = (lobes[i].cosine * y - lobes[i].sine * x) / lobes[i].width;
            if (u * u + v * v > 40)
                continue;
            const double thickness = lobes[i].thickness * exp(-(u * u + v * v) / 2);
            const double along = thickness * u / lobes[i].length / size;
            const double across = thickness * v / lobes[i].width / size;
            const double partials[N_PARAMETERS] = {
                [ACROSS] = ACROSS_REACH * (along * lobes[i].cosine - across * lobes[i].sine),
                [DOWN] = DOWN_REACH * (along * lobes[i].sine + across * lobes[i].cosine),
                [SIZE] = SIZE_REACH * thickness * (u * u + v * v),
            };
            dv_sky_add(sky, p, thickness, partials, N_PARAMETERS);
        }
    }
}

static const DvWeather glare = {
    .model = DV_WEATHER_MODEL,
    .colour = {255, 249, 228},
    .lay = lay,
    .named = {{"strength", N_("Strength")},
              {"x", N_("Shift right")},
              {"y", N_("Shift down")},
              {"size", N_("Size")}},
};

const DvConstraintPiece dv_glare_constraint = {
    DV_WEATHER_CONSTRAINT(glare),
    .sentence = N_("The glare brightens with every step, and the gradient only gives its place and size."),
};
