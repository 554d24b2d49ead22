/* `rain`: thin, slanting streaks in a grey haze. Their places follow from the seed, and each has its own
 * opacity. */
#include <math.h>

#include "search/constraint/weather.h"

enum {
    SLANT = DV_WEATHER_STRENGTH + 1,
    HAZE,
    FIRST_STREAK,
    MOST_STREAKS = 220,
};

/* What a whole share does: a streak's run across for each pixel down, and the haze's thickness. */
#define SLANT_REACH 0.3
#define HAZE_REACH 0.14

static int count_streaks(DvShape shape)
{
    return CLAMP((shape.width + shape.height) * 3 / 4, 1, MOST_STREAKS);
}

/* A streak fades toward both ends, and is a Gaussian across. Lengths are in pixels. */
static void lay_streak(DvSky *sky, int parameter)
{
    const DvShape shape = sky->shape;
    const double middle_x = dv_random_between(&sky->random, 0, 1) * (double)shape.width;
    const double middle_y = dv_random_between(&sky->random, 0, 1) * (double)shape.height;
    const double nearness = dv_random_between(&sky->random, 0, 1);
    const double slant = dv_random_between(&sky->random, -0.23F, -0.17F) + SLANT_REACH * sky->shares[SLANT];
    const double half = MAX((0.05 + 0.08 * nearness) * shape.height, 1);
    const double sigma = MAX((0.0018 + 0.0022 * nearness) * shape.width, 0.42);
    const double opacity = 0.55 + 0.45 * sky->shares[parameter];
    for (int y = MAX((int)(middle_y - half), 0); y < MIN(middle_y + half, shape.height); y++) {
        const double down = y + 0.5 - middle_y;
        const double fade = (0.45 + 0.6 * nearness) * MAX(1 - pow(down / half, 2), 0);
        const double centre = middle_x + slant * down;
        for (int x = MAX((int)(centre - 6 * sigma), 0); x < MIN(centre + 6 * sigma, shape.width); x++) {
            const int p = y * shape.width + x;
            const double off = (x + 0.5 - centre) / sigma;
            const double full = fade * exp(-off * off / 2);
            dv_sky_add(sky, p, opacity * full, &(double){SLANT_REACH * opacity * full * off * down / sigma},
                       1);
            if (sky->pull)
                sky->slopes[parameter] += 0.45 * sky->pull[p] * full;
        }
    }
}

static void lay(DvSky *sky)
{
    for (int p = 0; p < dv_shape_positions(sky->shape); p++)
        dv_sky_add(sky, p, 0.2 + HAZE_REACH * sky->shares[HAZE], (const double[]){0, HAZE_REACH}, 2);
    for (int streak = 0; streak < count_streaks(sky->shape); streak++)
        lay_streak(sky, FIRST_STREAK + streak);
}

static const DvWeather rain = {
    .model = DV_WEATHER_MODEL,
    .colour = {196, 203, 212},
    .lay = lay,
    .named = {{"strength", N_("Strength")}, {"slant", N_("Slant")}, {"haze", N_("Haze")}},
    .list_key = "streaks",
    .most_listed = MOST_STREAKS,
    .count_listed = count_streaks,
};

const DvConstraintPiece dv_rain_constraint = {
    DV_WEATHER_CONSTRAINT(rain),
    .sentence =
        N_("The rain gets heavier with every step, and the gradient only says which streaks show most."),
};
