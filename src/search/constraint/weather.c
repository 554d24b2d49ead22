#include "search/constraint/weather.h"

#include <math.h>

#define N_WAVES 12

static const DvWeather *get_weather(const DvSettings *settings)
{
    return (const DvWeather *)dv_constraint_get_chosen(settings)->image_model;
}

static int count_named(const DvWeather *weather)
{
    int count = 0;
    while (count < DV_MAX_HANDLES && weather->named[count].key)
        count++;
    return count;
}

static int count_listed(const DvWeather *weather, DvShape shape)
{
    return weather->list_key ? weather->count_listed(shape) : 0;
}

int dv_weather_count(const DvSettings *settings)
{
    return count_named(get_weather(settings)) + get_weather(settings)->most_listed;
}

DvInterval dv_weather_get_range(DvScene scene, int parameter)
{
    const DvWeather *weather = get_weather(scene.settings);
    return parameter < count_named(weather) + count_listed(weather, scene.shape)
               ? (DvInterval){parameter == DV_WEATHER_STRENGTH ? 0 : -1, 1}
               : (DvInterval){0, 0};
}

DvHandle dv_weather_name(DvScene scene, int parameter)
{
    const DvWeather *weather = get_weather(scene.settings);
    return (DvHandle){parameter < count_named(weather) ? weather->named[parameter].label : NULL, "%",
                      .high = 100};
}

/* ---- The veil ---- */

/* The stream follows from the seed's own pixels, so a finding can be checked without its place in a run. */
static DvRandom open_stream(DvScene scene)
{
    guint64 digest = 0;
    for (int i = 0; i < dv_shape_size(scene.shape); i++)
        digest = 31 * digest + (guint64)lroundf(scene.seed[i]);
    return dv_random_stream(scene.settings->rng_seed, digest);
}

/* Each wave is a sum of two products of a wave across and a wave down, so only those take a sine. */
float *dv_sky_dup_noise(DvSky *sky, double across, double down)
{
    const DvShape shape = sky->shape;
    float *noise = g_new0(float, dv_shape_positions(shape));
    g_autofree float *sines = g_new(float, shape.width);
    g_autofree float *cosines = g_new(float, shape.width);
    for (int wave = 0; wave < N_WAVES; wave++) {
        const double angle = 2 * G_PI * dv_random_between(&sky->random, 0, 1);
        const double phase = 2 * G_PI * dv_random_between(&sky->random, 0, 1);
        const double fineness = pow(1.17, wave);
        for (int x = 0; x < shape.width; x++) {
            const double turn = 2 * G_PI * across * fineness * cos(angle) * (x + 0.5) / shape.width;
            sines[x] = (float)sin(turn);
            cosines[x] = (float)cos(turn);
        }
        for (int y = 0; y < shape.height; y++) {
            const double turn = 2 * G_PI * down * fineness * sin(angle) * (y + 0.5) / shape.height + phase;
            const float sine = (float)(0.4 * sin(turn) / fineness);
            const float cosine = (float)(0.4 * cos(turn) / fineness);
            for (int x = 0; x < shape.width; x++)
                noise[y * shape.width + x] += sines[x] * cosine + cosines[x] * sine;
        }
    }
    return noise;
}

/* Free the result. */
static float *lay(DvScene scene, const float *shares, const float *pull, double *slopes)
{
    DvSky sky = {scene.shape, shares, open_stream(scene), g_new0(float, dv_shape_positions(scene.shape)),
                 .pull = pull};
    sky.slopes = slopes;
    get_weather(scene.settings)->lay(&sky);
    return sky.thickness;
}

/* A grey picture gets the colour's green, which is most of its brightness. */
static float get_colour(DvScene scene, int channel)
{
    return get_weather(scene.settings)->colour[scene.shape.channels == 3 ? channel : 1];
}

void dv_weather_render(DvScene scene, const float *shares, float *picture)
{
    const double strength = scene.settings->weather_limit * shares[DV_WEATHER_STRENGTH];
    const float colour[3] = {get_colour(scene, 0), get_colour(scene, 1), get_colour(scene, 2)};
    g_autofree float *thickness = lay(scene, shares, NULL, NULL);
    for (int p = 0, i = 0; p < dv_shape_positions(scene.shape); p++) {
        const double veiled = -expm1(-strength * thickness[p]);
        for (int c = 0; c < scene.shape.channels; c++, i++)
            picture[i] = (float)(scene.seed[i] + veiled * (colour[c % 3] - scene.seed[i]));
    }
}

void dv_weather_get_slopes(DvScene scene, const float *shares, const float *gradient, double *slopes)
{
    const double limit = scene.settings->weather_limit;
    const double strength = limit * shares[DV_WEATHER_STRENGTH];
    const float colour[3] = {get_colour(scene, 0), get_colour(scene, 1), get_colour(scene, 2)};
    g_autofree float *thickness = lay(scene, shares, NULL, NULL);
    g_autofree float *pull = g_new(float, dv_shape_positions(scene.shape));
    for (int p = 0, i = 0; p < dv_shape_positions(scene.shape); p++) {
        double by_veil = 0;
        for (int c = 0; c < scene.shape.channels; c++, i++)
            by_veil += (double)gradient[i] * (colour[c % 3] - scene.seed[i]);
        by_veil *= exp(-strength * thickness[p]);
        slopes[DV_WEATHER_STRENGTH] += by_veil * limit * thickness[p];
        pull[p] = (float)(by_veil * strength);
    }
    g_free(lay(scene, shares, pull, slopes));
}

/* Under a clear sky no other share changes anything, so each costs a part of what the strength does. */
void dv_weather_get_costs(DvScene scene, float *costs)
{
    const int count = dv_weather_count(scene.settings);
    const int size = dv_shape_size(scene.shape);
    g_autofree float *shares = g_new0(float, count);
    g_autofree float *picture = g_new(float, size);
    shares[DV_WEATHER_STRENGTH] = 1;
    dv_weather_render(scene, shares, picture);
    const double whole = dv_distances_measure(scene.seed, picture, size).l2;
    for (int k = 0; k < count; k++)
        costs[k] = (float)(k == DV_WEATHER_STRENGTH ? whole : whole / (2 * sqrt(count)));
}

/* The weather then takes some twenty steps to set in, and leaves the rest for its shape. */
void dv_weather_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->step = 6;
}

/* ---- Records. Each has the shares, under the constraint's name. ---- */

static const char *get_name(const DvSettings *settings)
{
    return dv_setting_find("constraint")->choices[settings->constraint];
}

void dv_weather_describe(const DvAscent *ascent, cJSON *record)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    const DvWeather *weather = get_weather(settings);
    const float *shares = dv_parametric_get_shares(ascent);
    cJSON *object = cJSON_AddObjectToObject(record, get_name(settings));
    for (int k = 0; k < count_named(weather); k++)
        cJSON_AddNumberToObject(object, weather->named[k].key, shares[k] + 0.0);
    cJSON *list = weather->list_key ? cJSON_AddArrayToObject(object, weather->list_key) : NULL;
    for (int k = 0; k < count_listed(weather, ascent->suite->input); k++)
        dv_json_append_float(list, shares[count_named(weather) + k]);
}

static bool read_shares(const DvClaim *claim, float *shares, GError **error)
{
    const DvWeather *weather = get_weather(claim->settings);
    const cJSON *object = NULL;
    const cJSON *list = NULL;
    if (!dv_json_get_object(claim->record, get_name(claim->settings), DV_REQUIRED, &object, error) ||
        (weather->list_key && !dv_json_get_array(object, weather->list_key, DV_REQUIRED, &list, error)))
        return false;
    for (int k = 0; k < count_named(weather); k++) {
        double share = 0;
        if (!dv_json_get_number(object, weather->named[k].key, DV_REQUIRED, k == DV_WEATHER_STRENGTH ? 0 : -1,
                                1, &share, error))
            return false;
        *shares++ = (float)share;
    }
    bool fits = cJSON_GetArraySize(list) == count_listed(weather, claim->seed.shape);
    for (const cJSON *item = list ? list->child : NULL; fits && item; item = item->next) {
        fits = fabs(cJSON_GetNumberValue(item)) <= 1;
        *shares++ = fits ? (float)item->valuedouble : 0;
    }
    return fits || dv_refuse(error, _("Its “%s” are not ones that the settings allow."), weather->list_key);
}

bool dv_weather_check(const DvClaim *claim, GError **error)
{
    g_autofree float *shares = g_new0(float, dv_weather_count(claim->settings));
    DvRect wrong;
    return read_shares(claim, shares, error) &&
           (dv_parametric_explains(claim, shares, &wrong) ||
            dv_refuse(error, _("The pixel at (%d, %d) is not what the recorded weather makes of the seed."),
                      wrong.x, wrong.y));
}
