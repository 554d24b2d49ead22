/* `warp`: the picture is bent by a coarse grid of displacements, as if somebody else had written it. */
#include <math.h>

#include "search/constraint/parametric.h"
#include "search/constraint/sampling.h"

/* Where the picture is flat a displacement changes nothing, yet `nearest` should not find it free. So each
 * costs at least this share of the mean. */
#define LEAST_COST 0.5

/* The shares are those of each point of the grid, row by row: to the right, and then down. */
static int count(const DvSettings *settings)
{
    return 2 * settings->warp_grid * settings->warp_grid;
}

/* In pixels. */
static double get_limit(const DvSettings *settings, DvShape shape)
{
    return settings->warp_shift * MIN(shape.width, shape.height);
}

/* The four points of the grid around a pixel: where their shares begin, and the pixels that a whole share of
 * each moves it. */
typedef struct {
    int places[4];
    double weights[4];
} Corners;

static Corners find_corners(DvScene scene, int x, int y)
{
    const int side = scene.settings->warp_grid;
    const double limit = get_limit(scene.settings, scene.shape);
    const double across = (side - 1.0) * x / MAX(scene.shape.width - 1, 1);
    const double down = (side - 1.0) * y / MAX(scene.shape.height - 1, 1);
    const int column = MIN((int)across, side - 2);
    const int row = MIN((int)down, side - 2);
    const double right = across - column;
    const double below = down - row;
    const int first = 2 * (row * side + column);
    return (Corners){{first, first + 2, first + 2 * side, first + 2 * side + 2},
                     {limit * (1 - right) * (1 - below), limit * right * (1 - below),
                      limit * (1 - right) * below, limit * right * below}};
}

/* A pixel shows what lay as far behind it as it is displaced. */
static DvSampler aim(DvScene scene, const Corners *corners, const float *shares, int x, int y)
{
    double from[2] = {x, y};
    for (int k = 0; k < 8; k++)
        from[k % 2] -= corners->weights[k / 2] * shares[corners->places[k / 2] + k % 2];
    return dv_sampler_aim(scene.shape, from[0], from[1]);
}

static void render(DvScene scene, const float *shares, float *picture)
{
    for (int p = 0; p < dv_shape_positions(scene.shape); p++) {
        const div_t at = div(p, scene.shape.width);
        const Corners corners = find_corners(scene, at.rem, at.quot);
        const DvSampler sampler = aim(scene, &corners, shares, at.rem, at.quot);
        for (int c = 0; c < scene.shape.channels; c++)
            *picture++ = (float)dv_sampler_read(&sampler, scene.shape, scene.seed, c).value;
    }
}

/* Without a gradient, it adds up the squares of each value's slopes instead. */
static void get_slopes(DvScene scene, const float *shares, const float *gradient, double *slopes)
{
    for (int p = 0; p < dv_shape_positions(scene.shape); p++) {
        const div_t at = div(p, scene.shape.width);
        const Corners corners = find_corners(scene, at.rem, at.quot);
        const DvSampler sampler = aim(scene, &corners, shares, at.rem, at.quot);
        for (int c = 0; c < scene.shape.channels; c++) {
            const DvReading sample = dv_sampler_read(&sampler, scene.shape, scene.seed, c);
            for (int k = 0; k < 8; k++) {
                const double slope = -corners.weights[k / 2] * (k % 2 ? sample.by_y : sample.by_x);
                slopes[corners.places[k / 2] + k % 2] +=
                    slope * (gradient ? gradient[p * scene.shape.channels + c] : slope);
            }
        }
    }
}

static void get_costs(DvScene scene, float *costs)
{
    const int total = count(scene.settings);
    g_autofree float *rest = g_new0(float, total);
    g_autofree double *squares = g_new0(double, total);
    get_slopes(scene, rest, NULL, squares);
    double mean = 0;
    for (int k = 0; k < total; k++)
        mean += squares[k] / total;
    for (int k = 0; k < total; k++)
        costs[k] = (float)(sqrt(squares[k] + LEAST_COST * LEAST_COST * mean) / 255);
}

static const DvImageModel model = {
    .count = count, .render = render, .get_slopes = get_slopes, .get_costs = get_costs};

/* The record has the displacements in pixels. */
static void describe(const DvAscent *ascent, cJSON *record)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    const float *shares = dv_parametric_get_shares(ascent);
    cJSON *list = cJSON_AddArrayToObject(record, "warp");
    for (int k = 0; k < count(settings); k++)
        dv_json_append_float(list, (float)(shares[k] * get_limit(settings, ascent->suite->input) + 0.0));
}

static bool check(const DvClaim *claim, GError **error)
{
    const int total = count(claim->settings);
    const cJSON *list = NULL;
    if (!dv_json_get_array(claim->record, "warp", DV_REQUIRED, &list, error))
        return false;
    g_autofree float *shares = g_new0(float, total);
    bool fits = cJSON_GetArraySize(list) == total;
    int k = 0;
    for (const cJSON *item = list->child; fits && item; item = item->next) {
        const double share = cJSON_GetNumberValue(item) / get_limit(claim->settings, claim->seed.shape);
        fits = fabs(share) <= 1 + 1e-6;
        shares[k++] = fits ? (float)share : 0;
    }
    DvRect wrong;
    if (!fits)
        return dv_refuse(error, _("Its displacements are not ones that the settings allow."));
    return dv_parametric_explains(claim, shares, &wrong) ||
           dv_refuse(error, _("The pixel at (%d, %d) is not what the recorded warp makes of the seed."),
                     wrong.x, wrong.y);
}

static void adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now)
{
    if (before->warp_grid != now->warp_grid)
        dv_constraint_return_to_seed(ascent);
}

/* Two pixels of a digit's 28. In a larger picture the same share would make straight edges wobble. */
static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    const int side = MAX(MIN(suite->input.width, suite->input.height), 28);
    defaults->warp_shift = round(1000 * 2 / sqrt(28.0 * side)) / 1000;
}

static bool check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    return settings->warp_shift > 0 ||
           dv_refuse(error, _("With a “warp-shift” of 0, nothing can change. Give a larger one."));
}

const DvConstraintPiece dv_warp_constraint = {
    .piece = {.reads = DV_NAMES("warp-shift", "warp-grid"),
              .ignores = DV_NAMES("gradient"),
              .set_defaults = set_defaults,
              .check_fit = check_fit},
    .sentence = N_("Only a smooth bending of the picture is left, by a coarse grid of small shifts."),
    .image_model = &model,
    DV_PARAMETRIC_CONSTRAINT,
    .retries_from_seed = true,
    .check = check,
    .describe = describe,
    .adapt = adapt,
};
