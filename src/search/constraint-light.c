/* `light`: one offset, added to every value of the seed. */
#include <math.h>

#include "search/constraint-rules.h"

/* Values at a bound count too: the offset moves them whenever it goes the other way. */
static double mean_gradient(const DvStepArgs *stride)
{
    double sum = 0;
    for (int i = 0; i < stride->size; i++)
        sum += stride->gradient[i];
    return sum / stride->size;
}

/* Keeps one direction up to the limit, and then starts from the seed in the other. False once both are done.
 */
static bool steer_sweep(DvPlacement *light, double mean, float limit)
{
    if (light->direction == 0)
        light->direction = mean < 0 ? -1 : 1;
    if (light->offset * (float)light->direction < limit)
        return true;
    if (light->turned)
        return false;
    *light = (DvPlacement){.direction = -light->direction, .turned = true};
    return true;
}

static DvMove move(const DvStepArgs *stride)
{
    const DvSettings *settings = stride->settings;
    const float limit = (float)settings->light_limit;
    DvPlacement *light = &stride->ascent->placement;
    light->offset = CLAMP(light->offset, -limit, limit);

    const double mean = mean_gradient(stride);
    DvMove result = DV_MOVE_MADE;
    double steps = settings->light_gain * mean;
    if (settings->light_rule == DV_LIGHT_SWEEP) {
        result = steer_sweep(light, mean, limit) ? DV_MOVE_MADE : DV_MOVE_EXHAUSTED;
        steps = light->direction;
    } else if (settings->light_rule == DV_LIGHT_SIGN) {
        steps = (mean > 0) - (mean < 0);
    }

    const float from = light->offset;
    light->offset = (float)CLAMP(from + steps * stride->step, -limit, limit);
    for (int i = 0; i < stride->size; i++) {
        stride->ascent->previous[i] = from;
        stride->ascent->change[i] = light->offset;
    }
    return result == DV_MOVE_MADE && light->offset == from ? DV_MOVE_STUCK : result;
}

/* The smallest offset that can have made `input`: the largest difference, since clipping only shortens them.
 */
static int find_offset(const float *seed, const float *input, int size)
{
    float offset = 0;
    for (int i = 0; i < size; i++)
        if (fabsf(input[i] - seed[i]) > fabsf(offset))
            offset = input[i] - seed[i];
    return (int)offset;
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON_AddNumberToObject(record, "offset",
                            find_offset(ascent->seed, ascent->input, dv_shape_size(ascent->suite->input)));
}

static bool check(const DvClaim *claim, GError **error)
{
    const int limit = claim->settings->light_limit;
    int offset = 0;
    if (!dv_json_get_int(claim->record, "offset", DV_REQUIRED, -limit, limit, &offset, error))
        return false;
    for (int i = 0; i < dv_shape_size(claim->shape); i++)
        if (claim->input[i] != CLAMP(claim->seed[i] + (float)offset, 0, 255))
            return dv_refuse(error, _("It is not its seed with the brightness changed by %d."), offset);
    return true;
}

const DvConstraintRules dv_light_rules = {move, describe, check, .retries_from_seed = false};
