/* `shadow`: a dark band with soft, ragged edges, such as a tree or a bridge throws. At its widest, one edge
 * can leave the picture. */
#include <math.h>

#include "search/constraint/weather.h"

/* The parameters after the strength. */
enum {
    PLACE,
    TILT,
    WIDTH,
    SOFTNESS,
    N_PARAMETERS,
};

/* Lengths are shares of the picture's sides. These say what a whole share of each parameter does. */
#define PLACE_REACH 0.4
#define TILT_REACH 1.0  /* In radians */
#define WIDTH_REACH 0.8 /* These two are logarithms of factors */
#define SOFTNESS_REACH 0.7

#define DARKNESS 1.7

static void lay(DvSky *sky)
{
    const float *shares = sky->shares + 1;
    const double tilt = 0.25 + TILT_REACH * shares[TILT];
    const double cosine = cos(tilt);
    const double sine = sin(tilt);
    const double half = 0.15 * exp(WIDTH_REACH * shares[WIDTH]);
    const double soft = 0.014 * exp(SOFTNESS_REACH * shares[SOFTNESS]);
    g_autofree float *ragged = dv_sky_dup_noise(sky, 2, 3);
    for (int p = 0; p < dv_shape_positions(sky->shape); p++) {
        const DvSkyPlace at = dv_sky_locate(sky, p);
        const double x = at.x - 0.5;
        const double y = at.y - 0.72;
        const double off = cosine * y + sine * x - PLACE_REACH * shares[PLACE] + 0.035 * ragged[p];

        /* How far inside each edge it lies, and the share of light that each edge holds back. */
        const double inside[2] = {(half + off) / soft, (half - off) / soft};
        const double shade[2] = {1 / (1 + exp(-inside[0])), 1 / (1 + exp(-inside[1]))};
        const double thickness = DARKNESS * shade[0] * shade[1];
        const double by_inside[2] = {thickness * (1 - shade[0]), thickness * (1 - shade[1])};
        const double by_off = (by_inside[0] - by_inside[1]) / soft;
        const double partials[N_PARAMETERS] = {
            [PLACE] = -PLACE_REACH * by_off,
            [TILT] = TILT_REACH * by_off * (cosine * x - sine * y),
            [WIDTH] = WIDTH_REACH * half * (by_inside[0] + by_inside[1]) / soft,
            [SOFTNESS] = -SOFTNESS_REACH * (by_inside[0] * inside[0] + by_inside[1] * inside[1]),
        };
        dv_sky_add(sky, p, thickness, partials, N_PARAMETERS);
    }
}

static const DvWeather shadow = {
    .model = DV_WEATHER_MODEL,
    .colour = {2, 4, 14}, /* The sky lights it */
    .lay = lay,
    .named = {{"strength", N_("Strength")},
              {"place", N_("Shift down")},
              {"tilt", N_("Tilt")},
              {"width", N_("Width")},
              {"softness", N_("Softness")}},
};

const DvConstraintPiece dv_shadow_constraint = {
    DV_WEATHER_CONSTRAINT(shadow),
    .sentence = N_("The shadow deepens with every step, and the gradient only says where it falls."),
};
