/* `light`: one offset, added to every value of the seed. A value stops where the feasible set ends. */
#include <math.h>

#include "search/constraint/pixels.h"

typedef struct {
    float offset;
    int direction; /* Of a sweep: +1, -1, or 0 before its first step */
    bool turned, has_just_turned;
} Light;

static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

/* Values at a bound count too: the offset moves them whenever it goes the other way. */
static double mean_gradient(const DvPixelMove *move)
{
    double sum = 0;
    for (int i = 0; i < move->size; i++)
        sum += !move->set.open || move->set.open[i / move->shape.channels] ? move->gradient[i] : 0;
    return sum / move->size;
}

static float light_value(const DvFeasibleSet *set, const float *seed, int i, int offset)
{
    const float value = seed[i] + dv_feasible_set_clamp(set, i, seed[i], (float)offset);
    return CLAMP(value, 0, 255);
}

static bool fits_budget(const DvPixelMove *move, int offset)
{
    double squares = 0;
    for (int i = 0; i < move->size; i++)
        squares += pow(light_value(&move->set, move->seed, i, offset) - move->seed[i], 2);
    return sqrt(squares) / 255 <= move->set.max_l2;
}

/* The farthest whole offset in a direction that the limit and the budgets allow. */
static float find_limit(const DvPixelMove *move, int direction)
{
    int most = (int)MIN((float)move->settings->light_limit, move->set.limit);
    for (int fits = 0; move->set.max_l2 > 0 && fits < most;) {
        const int middle = (fits + most + 1) / 2;
        if (fits_budget(move, direction * middle))
            fits = middle;
        else
            most = middle - 1;
    }
    return (float)(direction * most);
}

/* Keeps one direction up to the limit, and then starts from the seed in the other. False once both are done.
 */
static bool sweep(Light *light, double mean, DvInterval limits)
{
    if (light->direction == 0)
        light->direction = mean < 0 ? -1 : 1;
    if (light->offset != (light->direction > 0 ? limits.up : limits.down))
        return true;
    if (light->turned)
        return false;
    *light = (Light){.direction = -light->direction, .turned = true, .has_just_turned = true};
    return true;
}

static void set_change(const DvPixelMove *move, float from, float to)
{
    for (int i = 0; i < move->size; i++) {
        move->previous[i] = from;
        move->change[i] = to;
    }
}

static DvMove take_step(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    const DvSettings *settings = step->settings;
    const DvInterval limits = {find_limit(&move, -1), find_limit(&move, 1)};
    Light *light = dv_blocks_get(step->ascent->blocks, &kind, sizeof *light);
    light->offset = CLAMP(light->offset, limits.down, limits.up);
    light->has_just_turned = false;

    const double mean = mean_gradient(&move);
    DvMove result = DV_MOVE_MADE;
    double steps = settings->light_gain * mean;
    if (settings->light_rule == DV_LIGHT_SWEEP) {
        result = sweep(light, mean, limits) ? DV_MOVE_MADE : DV_MOVE_EXHAUSTED;
        steps = light->direction;
    } else if (settings->light_rule == DV_LIGHT_SIGN) {
        steps = (mean > 0) - (mean < 0);
    }

    const float from = light->offset;
    light->offset = (float)CLAMP(from + steps * move.step, limits.down, limits.up);
    set_change(&move, from, light->offset);
    return result == DV_MOVE_MADE && light->offset == from ? DV_MOVE_STUCK : result;
}

static int slide(const DvStepArgs *step, int notch)
{
    g_auto(DvPixelMove) move = dv_pixel_move_hold(step);
    Light *light = dv_blocks_get(step->ascent->blocks, &kind, sizeof *light);
    const float limit = find_limit(&move, notch < 0 ? -1 : 1);
    const float from = light->offset;
    light->offset = fabsf(limit) < fabsf((float)notch) ? limit : (float)notch;
    set_change(&move, from, light->offset);
    return (int)light->offset;
}

/* The smallest offset that can have made the input: the largest difference, since clipping only shortens
 * them. */
static int measure_offset(const DvAscent *ascent)
{
    float offset = 0;
    for (int i = 0; i < dv_shape_size(ascent->seed.shape); i++)
        if (fabsf(ascent->input.pixels[i] - ascent->seed.pixels[i]) > fabsf(offset))
            offset = ascent->input.pixels[i] - ascent->seed.pixels[i];
    return (int)offset;
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON_AddNumberToObject(record, "offset", measure_offset(ascent));
}

static DvHandles get_handles(const DvAscent *ascent, const DvSettings *settings)
{
    return (DvHandles){
        1,
        {{N_("Brightness"), "", 0, -settings->light_limit, settings->light_limit, measure_offset(ascent)}}};
}

static void pose(const DvStepArgs *step, const DvHandles *handles)
{
    slide(step, (int)lround(handles->all[0].value));
}

static const char *announce(const DvAscent *ascent)
{
    const Light *light = dv_blocks_peek(ascent->blocks, &kind);
    return !light || !light->has_just_turned ? NULL
           : light->direction > 0 ? N_("Even the darkest picture gave no finding, so the light starts again "
                                       "from the seed, and gets brighter.")
                                  : N_("Even the brightest picture gave no finding, so the light starts "
                                       "again from the seed, and gets darker.");
}

static bool check(const DvClaim *claim, GError **error)
{
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(claim->settings, claim->seed.shape);
    const int limit = claim->settings->light_limit;
    int offset = 0;
    if (!dv_json_get_int(claim->record, "offset", DV_REQUIRED, -limit, limit, &offset, error))
        return false;
    for (int i = 0; i < dv_shape_size(claim->seed.shape); i++)
        if (claim->input.pixels[i] != light_value(&set, claim->seed.pixels, i, offset))
            return dv_refuse(error, _("It is not its seed with the brightness changed by %d."), offset);
    return true;
}

const DvConstraintPiece dv_light_constraint = {
    .piece = {.reads = DV_NAMES("light-rule", "light-limit", "light-gain if light-rule=mean"),
              .ignores = DV_NAMES("gradient if light-rule!=mean")},
    .sentence = N_("Lighting moves every pixel by the same amount, so only a direction is left."),
    .move = take_step,
    .slide = slide,
    DV_STRAIGHT_PIXEL_CONSTRAINT,
    .starts_from_seed = true,
    .check = check,
    .describe = describe,
    .get_handles = get_handles,
    .pose = pose,
    .announce = announce,
};
