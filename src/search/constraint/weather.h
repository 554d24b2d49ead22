/* What the kinds of weather share. Each lays a veil of one colour over the seed. Where the veil is D thick,
 * the share t = exp(−strength · D) of the seed shows through: x · t + colour · (1 − t). */
#pragma once

#include "search/constraint/parametric.h"

/* The first parameter of every kind. */
#define DV_WEATHER_STRENGTH 0

typedef struct {
    DvShape shape;
    const float *shares;
    DvRandom random;  /* The same for a seed every time */
    float *thickness; /* For each position. It starts as zeros */

    /* Either both are NULL, or each slope is to get Σ pull · ∂thickness/∂share added. */
    const float *pull;
    double *slopes;
} DvSky;

typedef struct {
    const char *key;   /* In a record */
    const char *label; /* Untranslated */
} DvWeatherParameter;

typedef struct {
    DvImageModel model;
    float colour[3];
    void (*lay)(DvSky *sky);
    /* The first parameters, from the strength on, up to one with no key. */
    DvWeatherParameter named[DV_MAX_HANDLES];
    /* Optional: the rest are alike, and a record lists them under this key. A picture may not need all. */
    const char *list_key;
    int most_listed;
    int (*count_listed)(DvShape shape);
} DvWeather;

/* A position's place, from 0 to 1 across the picture and down it. */
typedef struct {
    double x, y;
} DvSkyPlace;

static inline DvSkyPlace dv_sky_locate(const DvSky *sky, int position)
{
    const div_t at = div(position, sky->shape.width);
    return (DvSkyPlace){(at.rem + 0.5) / sky->shape.width, (at.quot + 0.5) / sky->shape.height};
}

/* Adds thickness at a position. `partials` are its slopes by the `count` shares that follow the strength. */
static inline void dv_sky_add(const DvSky *sky, int position, double thickness, const double *partials,
                              int count)
{
    sky->thickness[position] += (float)thickness;
    for (int k = 0; sky->pull && k < count; k++)
        sky->slopes[DV_WEATHER_STRENGTH + 1 + k] += sky->pull[position] * partials[k];
}

/* Smooth noise from about −1 to 1, for each position, with that many waves across and down. Free it. */
float *dv_sky_dup_noise(DvSky *sky, double across, double down);

/* The members of a kind's `model`, and of its piece. */
int dv_weather_count(const DvSettings *settings);
DvInterval dv_weather_get_range(DvScene scene, int parameter);
void dv_weather_render(DvScene scene, const float *shares, float *picture);
void dv_weather_get_slopes(DvScene scene, const float *shares, const float *gradient, double *slopes);
void dv_weather_get_costs(DvScene scene, float *costs);
DvHandle dv_weather_name(DvScene scene, int parameter);
#define DV_WEATHER_MODEL                                                                                     \
    {                                                                                                        \
        dv_weather_count, dv_weather_get_range, dv_weather_render, dv_weather_get_slopes,                    \
            dv_weather_get_costs, dv_weather_name, .by_sign = true, .sets_in = true                          \
    }

void dv_weather_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite);
void dv_weather_describe(const DvAscent *ascent, cJSON *record);
bool dv_weather_check(const DvClaim *claim, GError **error);
#define DV_WEATHER_CONSTRAINT(weather)                                                                       \
    .piece = {.reads = DV_NAMES("weather-limit"),                                                            \
              .ignores = DV_NAMES("gradient"),                                                               \
              .set_defaults = dv_weather_set_defaults},                                                      \
    .image_model = &(weather).model, .is_rough = true, DV_PARAMETRIC_CONSTRAINT, DV_PARAMETRIC_HANDLES,      \
    .check = dv_weather_check, .describe = dv_weather_describe
