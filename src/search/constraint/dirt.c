/* `dirt`: each step darkens one small square, if that raises the objective. */
#include "search/constraint/spots.h"

/* How much darker one step makes a value. */
static inline float darkening(const DvPixelMove *move, int i)
{
    const float seed = move->seed[i];
    const float room = seed + move->change[i] - (seed + dv_feasible_set_get(&move->set, i, seed).down);
    return CLAMP(room, 0, move->step);
}

static DvMove take_step(const DvStepArgs *step)
{
    g_auto(DvPixelMove) move = dv_pixel_move_begin(step);
    const DvShape shape = move.shape;
    const bool at_random = step->settings->dirt_placement == DV_DIRT_RANDOM;
    DvRect spot = dv_spot_make(step->settings, shape);
    if (at_random) {
        spot.x = dv_random_below(&step->ascent->random, shape.width - spot.width + 1);
        spot.y = dv_random_below(&step->ascent->random, shape.height - spot.height + 1);
    }

    /* The feasible set may have been narrowed since the last step. */
    for (int i = 0; move.set.is_narrow && i < move.size; i++)
        move.change[i] = dv_feasible_set_clamp(&move.set, i, move.seed[i], move.change[i]);
    dv_feasible_set_shrink(&move.set, move.change, move.size);
    memcpy(move.previous, move.change, sizeof(float) * move.size);

    for (int i = 0; i < move.size; i++)
        move.gradient[i] *= -darkening(&move, i);
    if (dv_pixel_move_place(&move, move.gradient, &spot) <=
        1e-12) /* Rounding leaves a trace where the gain is 0 */
        return at_random ? DV_MOVE_MADE : DV_MOVE_STUCK;

    for (int y = spot.y; y < spot.y + spot.height; y++) {
        const int first = (y * shape.width + spot.x) * shape.channels;
        for (int i = first; i < first + spot.width * shape.channels; i++)
            move.change[i] -= darkening(&move, i);
    }
    dv_feasible_set_shrink(&move.set, move.change, move.size);
    dv_spots_add(step->ascent, spot);
    return DV_MOVE_MADE;
}

static void adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now)
{
    if (before->dirt_size != now->dirt_size)
        dv_constraint_return_to_seed(ascent);
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    const DvSpots *spots = dv_spots_peek(ascent);
    cJSON *list = cJSON_AddArrayToObject(record, "spots");
    for (int i = 0; spots && i < spots->count; i++)
        cJSON_AddItemToArray(list, dv_rect_to_json(spots->all[i]));
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvShape shape = claim->seed.shape;
    const DvRect allowed = dv_spot_make(claim->settings, shape);
    const cJSON *spots = NULL;
    int steps = 0;
    if (!dv_json_get_array(claim->record, "spots", DV_REQUIRED, &spots, error) ||
        !dv_json_get_int(claim->record, "steps", DV_REQUIRED, 0, G_MAXINT, &steps, error))
        return false;

    /* A step adds one spot. A projection places many at once, up to as many as an ascent could. */
    const DvStrategyName strategy = claim->settings->strategy;
    int most = strategy == DV_STRATEGY_NEAREST || strategy == DV_STRATEGY_DEEPEST ? claim->settings->max_steps
                                                                                  : steps;
    g_autofree bool *dirty = g_new0(bool, dv_shape_positions(shape));
    for (const cJSON *item = spots->child; item; item = item->next) {
        DvRect spot;
        if (!dv_rect_from_json(item, &spot) || spot.width != allowed.width || spot.height != allowed.height ||
            spot.x > shape.width - spot.width || spot.y > shape.height - spot.height || most-- == 0)
            return dv_refuse(error, _("Its spots are not ones that the settings allow."));
        for (int y = spot.y; y < spot.y + spot.height; y++)
            memset(dirty + y * shape.width + spot.x, true, spot.width);
    }

    for (int i = 0; i < dv_shape_size(shape); i++) {
        const int p = i / shape.channels;
        if (claim->input.pixels[i] > claim->seed.pixels[i] ||
            (claim->input.pixels[i] < claim->seed.pixels[i] && !dirty[p]))
            return dv_refuse(error,
                             _("The pixel at (%d, %d) has changed in a way that no spot of dirt explains."),
                             p % shape.width, p / shape.width);
    }
    return true;
}

static void set_own_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    const int side = dv_pixels_get_patch_side(suite->input);
    defaults->dirt_size = MAX(side / 5, chosen->preset == DV_PRESET_RELEASED ? MIN(6, side) : 1);
}

/* One step leaves a black spot. In the model's units, the released step of 10 already does. */
static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    if (chosen->preset != DV_PRESET_RELEASED)
        defaults->step = 255;
}

const DvConstraintPiece dv_dirt_constraint = {
    .piece = {.reads = DV_NAMES("dirt-size", "dirt-placement"),
              .ignores = DV_NAMES("gradient"),
              .set_own_defaults = set_own_defaults,
              .set_defaults = set_defaults},
    .sentence = N_("Dirt may only darken one small square."),
    .move = take_step,
    .project = dv_spots_project,
    .is_rough = true,
    DV_STRAIGHT_PIXEL_CONSTRAINT,
    .starts_from_seed = true,
    .retries_from_seed = true,
    .check = check,
    .describe = describe,
    .adapt = adapt,
};
