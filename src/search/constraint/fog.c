/* `fog`: a pale veil that is thicker toward the top of the picture, where things are mostly far away. */
#include <math.h>

#include "search/constraint/weather.h"

/* The parameters after the strength. Each bends the thickness by a pattern of its own. */
enum {
    SIDE,
    HEIGHT,
    MIDDLE,
    BANKS,
    DRIFTS,
    N_PATTERNS,
};

static void lay(DvSky *sky)
{
    const float *shares = sky->shares + 1;
    g_autofree float *banks = dv_sky_dup_noise(sky, 0.7, 2.2);
    g_autofree float *drifts = dv_sky_dup_noise(sky, 1.3, 1.5);
    for (int p = 0; p < dv_shape_positions(sky->shape); p++) {
        const DvSkyPlace at = dv_sky_locate(sky, p);
        const double x = 2 * at.x - 1;
        const double y = 2 * at.y - 1;
        double patterns[N_PATTERNS] = {[SIDE] = 0.6 * x,
                                       [HEIGHT] = -0.5 * y,
                                       [MIDDLE] = 0.45 * (0.6 - x * x - y * y),
                                       [BANKS] = 0.55 * banks[p],
                                       [DRIFTS] = 0.55 * drifts[p]};
        double bend = 0;
        for (int k = 0; k < N_PATTERNS; k++)
            bend += shares[k] * patterns[k];
        const double thickness = (0.55 + 1.15 / (1 + exp(5 * (y - 0.3)))) * exp(bend);
        for (int k = 0; k < N_PATTERNS; k++)
            patterns[k] *= thickness;
        dv_sky_add(sky, p, thickness, patterns, N_PATTERNS);
    }
}

static const DvWeather fog = {
    .model = DV_WEATHER_MODEL,
    .colour = {208, 212, 217},
    .lay = lay,
    .named = {{"strength", N_("Strength")},
              {"side", N_("Toward the right")},
              {"height", N_("Toward the top")},
              {"middle", N_("Toward the middle")},
              {"banks", N_("In banks")},
              {"drifts", N_("In drifts")}},
};

const DvConstraintPiece dv_fog_constraint = {
    DV_WEATHER_CONSTRAINT(fog),
    .sentence = N_("The fog thickens with every step, and the gradient only says where it gathers."),
};
