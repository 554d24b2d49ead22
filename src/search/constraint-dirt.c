/* `dirt`: each step darkens one small square, if that raises the objective. */
#include "search/constraint-rules.h"

static DvRect spot_for(const DvSettings *settings, DvShape shape)
{
    return (DvRect){DV_UNSET, DV_UNSET, settings->dirt_size, MIN(settings->dirt_size, shape.height)};
}

/* How much darker one step makes a value. */
static inline float darkening(const DvStepArgs *stride, int i)
{
    const float value = MAX(stride->ascent->seed[i] + stride->ascent->change[i], 0);
    return stride->settings->valid_inputs ? MIN(stride->step, value) : stride->step;
}

static DvMove move(const DvStepArgs *stride)
{
    DvAscent *ascent = stride->ascent;
    const DvShape shape = stride->shape;
    const bool at_random = stride->settings->dirt_placement == DV_DIRT_RANDOM;
    DvRect spot = spot_for(stride->settings, shape);
    if (at_random) {
        spot.x = dv_random_below(&ascent->random, shape.width - spot.width + 1);
        spot.y = dv_random_below(&ascent->random, shape.height - spot.height + 1);
    }

    dv_stride_depart(stride);
    for (int i = 0; i < stride->size; i++)
        stride->gradient[i] *= -darkening(stride, i);
    if (dv_stride_place(stride, &spot) <= 1e-12) /* The table's rounding leaves a trace where the gain is 0 */
        return at_random ? DV_MOVE_MADE : DV_MOVE_STUCK;

    for (int y = spot.y; y < spot.y + spot.height; y++) {
        const int first = (y * shape.width + spot.x) * shape.channels;
        for (int i = first; i < first + spot.width * shape.channels; i++)
            ascent->change[i] -= darkening(stride, i);
    }
    g_array_append_val(ascent->spots, spot);
    return DV_MOVE_MADE;
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON *spots = cJSON_AddArrayToObject(record, "spots");
    for (guint i = 0; i < ascent->spots->len; i++)
        cJSON_AddItemToArray(spots, dv_rect_to_json(g_array_index(ascent->spots, DvRect, i)));
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvShape shape = claim->shape;
    const DvRect allowed = spot_for(claim->settings, shape);
    const cJSON *spots = NULL;
    int steps = 0;
    if (!dv_json_get_array(claim->record, "spots", DV_REQUIRED, &spots, error) ||
        !dv_json_get_int(claim->record, "steps", DV_REQUIRED, 0, G_MAXINT, &steps, error))
        return false;

    g_autofree bool *dirty = g_new0(bool, dv_shape_positions(shape));
    for (const cJSON *item = spots->child; item; item = item->next) {
        DvRect spot;
        if (!dv_rect_from_json(item, &spot) || spot.width != allowed.width || spot.height != allowed.height ||
            spot.x > shape.width - spot.width || spot.y > shape.height - spot.height || steps-- == 0)
            return dv_refuse(error, _("Its spots are not ones that the settings allow."));
        for (int y = spot.y; y < spot.y + spot.height; y++)
            memset(dirty + y * shape.width + spot.x, true, spot.width);
    }

    for (int i = 0; i < dv_shape_size(shape); i++) {
        const int p = i / shape.channels;
        if (claim->input[i] > claim->seed[i] || (claim->input[i] < claim->seed[i] && !dirty[p]))
            return dv_refuse(error,
                             _("The pixel at (%d, %d) has changed in a way that no spot of dirt explains."),
                             p % shape.width, p / shape.width);
    }
    return true;
}

const DvConstraintRules dv_dirt_rules = {move, describe, check, .retries_from_seed = true};
