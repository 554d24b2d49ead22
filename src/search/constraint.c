#include "search/constraint-features.h"
#include "search/constraint-rules.h"

#include <math.h>

static const DvConstraintRules *const rules[DV_N_CONSTRAINTS] = {
    [DV_CONSTRAINT_LIGHT] = &dv_light_rules,
    [DV_CONSTRAINT_OCCLUSION] = &dv_occlusion_rules,
    [DV_CONSTRAINT_DIRT] = &dv_dirt_rules,
    [DV_CONSTRAINT_FREE] = &dv_free_rules,
    [DV_CONSTRAINT_CAMERA] = &dv_camera_rules,
    [DV_CONSTRAINT_RULES] = &(const DvConstraintRules){0}, /* Features have no strides */
};

/* In several chains, so that each addition need not wait for the last. */
static double sum_squares(const float *values, int count)
{
    double sums[8] = {0};
    int i = 0;
    for (; i + 8 <= count; i += 8)
        for (int k = 0; k < 8; k++)
            sums[k] += (double)values[i + k] * values[i + k];
    for (; i < count; i++)
        sums[0] += (double)values[i] * values[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]) + (sums[4] + sums[5]) + (sums[6] + sums[7]);
}

gsize dv_constraint_count_scratch(const DvSuite *suite)
{
    if (suite->features)
        return suite->features->listed ? 0 : suite->features->count;
    return (gsize)(suite->input.height + 1) * (suite->input.width + 1);
}

void dv_stride_depart(const DvStepArgs *stride)
{
    memcpy(stride->ascent->previous, stride->ascent->change, sizeof(float) * stride->size);
}

/* The values of a region lie in runs. The next two take one, and vectorise if the feasible set `is_even`. */
typedef struct {
    int first, count, length, stride;
} Runs;

/* Sets the allowed point to leave from, and drops the gradient where it leads outside. Returns how many
 * values can move. */
static inline int hold_back(const DvStepArgs *stride, const DvFeasibleSet *fence, int first, int end,
                            const bool is_even)
{
    const DvFeasibleSet own = *fence;
    const float *restrict seed = stride->ascent->seed;
    const float *restrict change = stride->ascent->change;
    float *restrict previous = stride->ascent->previous;
    float *restrict gradient = stride->gradient;
    int open = 0;
    for (int i = first; i < end; i++) {
        const DvInterval room = is_even ? dv_feasible_set_get_channel_room(&own, 0, seed[i])
                                        : dv_feasible_set_get_room(fence, i, seed[i]);
        const float slope = gradient[i];
        const float was = change[i];
        const float from = MIN(MAX(was, room.down), room.up);
        previous[i] = from;
        gradient[i] = from == (slope > 0 ? room.up : room.down) ? 0 : slope;
        open += room.up > room.down;
    }
    return open;
}

static inline void go_ahead(const DvStepArgs *stride, const DvFeasibleSet *fence, int first, int end,
                            double factor, const bool is_even)
{
    const DvFeasibleSet own = *fence;
    const float *restrict seed = stride->ascent->seed;
    const float *restrict gradient = stride->gradient;
    float *restrict change = stride->ascent->change;
    for (int i = first; i < end; i++) {
        const DvInterval room = is_even ? dv_feasible_set_get_channel_room(&own, 0, seed[i])
                                        : dv_feasible_set_get_room(fence, i, seed[i]);
        const float moved = change[i] + (float)(factor * gradient[i]);
        change[i] = MIN(MAX(moved, room.down), room.up);
    }
}

__attribute__((flatten)) DvMove dv_stride_follow(const DvStepArgs *stride, DvRect region)
{
    g_auto(DvFeasibleSet) fence = dv_feasible_set_make(stride->settings, stride->shape);
    const bool is_even = !stride->settings->mask && !stride->settings->bounds;
    const int row = stride->shape.width * stride->shape.channels;
    const int length = region.width * stride->shape.channels;
    const int start = region.y * row + region.x * stride->shape.channels;
    const Runs runs =
        length == row ? (Runs){start, 1, region.height * row, 0} : (Runs){start, region.height, length, row};
    float *change = stride->ascent->change;
    float *previous = stride->ascent->previous;

    const bool by_sign = stride->settings->baseline == DV_BASELINE_FGSM;
    for (int i = 0; by_sign && i < stride->size; i++)
        stride->gradient[i] = (float)((stride->gradient[i] > 0) - (stride->gradient[i] < 0));

    double squares = 0;
    int open = 0;
    memset(previous, 0, sizeof(float) * stride->size);
    for (int run = 0, i = runs.first; run < runs.count; run++, i += runs.stride) {
        open += is_even ? hold_back(stride, &fence, i, i + runs.length, true)
                        : hold_back(stride, &fence, i, i + runs.length, false);
        squares += sum_squares(stride->gradient + i, runs.length);
    }
    memcpy(change, previous, sizeof(float) * stride->size);

    const bool rescales = stride->settings->gradient == DV_GRADIENT_MOVABLE && !by_sign;
    const double factor = stride->step * (rescales ? sqrt(open / squares) : 1);
    for (int run = 0, i = runs.first; squares > 0 && run < runs.count; run++, i += runs.stride) {
        if (is_even)
            go_ahead(stride, &fence, i, i + runs.length, factor, true);
        else
            go_ahead(stride, &fence, i, i + runs.length, factor, false);
    }
    dv_feasible_set_shrink(&fence, previous, stride->size);
    dv_feasible_set_shrink(&fence, change, stride->size);
    return squares > 0 ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

double dv_stride_place(const DvStepArgs *stride, DvRect *rect)
{
    /* table[y][x] is the gain of everything above and to the left. */
    const DvShape shape = stride->shape;
    const int row = shape.width + 1;
    double *table = stride->scratch;
    const float *gain = stride->gradient;
    memset(table, 0, sizeof(double) * row);
    for (int y = 1; y <= shape.height; y++) {
        double so_far = table[y * row] = 0;
        for (int x = 1; x <= shape.width; x++) {
            for (int c = 0; c < shape.channels; c++)
                so_far += *gain++;
            table[y * row + x] = table[(y - 1) * row + x] + so_far;
        }
    }

    const DvRect asked = *rect;
    const int last_x = asked.x == DV_UNSET ? shape.width - asked.width : asked.x;
    const int last_y = asked.y == DV_UNSET ? shape.height - asked.height : asked.y;
    double best = -INFINITY;
    *rect = (DvRect){last_x, last_y, asked.width, asked.height};
    for (int y = MAX(asked.y, 0); y <= last_y; y++) {
        for (int x = MAX(asked.x, 0); x <= last_x; x++) {
            const double *top = table + y * row + x;
            const double *bottom = top + asked.height * row;
            const double sum = (bottom[asked.width] - bottom[0]) - (top[asked.width] - top[0]);
            if (sum > best) {
                best = sum;
                *rect = (DvRect){x, y, asked.width, asked.height};
            }
        }
    }
    return best;
}

DvMove dv_constraint_move(DvAscent *ascent, const DvSettings *settings, float *gradient, double *scratch)
{
    if (ascent->suite->features)
        return dv_rules_move(ascent, settings, gradient, scratch);
    const DvShape shape = ascent->suite->input;
    const float unit = ascent->suite->models[0].unit;
    const DvStepArgs stride = {
        .ascent = ascent,
        .settings = settings,
        .shape = shape,
        .size = dv_shape_size(shape),
        .step = (float)settings->step * (settings->valid_inputs ? 1 : unit),
        .gradient = gradient,
        .scratch = scratch,
    };

    /* Both papers take the gradient with respect to the model's own input. */
    if (settings->gradient != DV_GRADIENT_MOVABLE) {
        const double rms = unit * sqrt(sum_squares(gradient, stride.size) / stride.size);
        const float factor = settings->gradient == DV_GRADIENT_WHOLE ? (float)(unit / (rms + 1e-5)) : unit;
        for (int i = 0; i < stride.size; i++)
            gradient[i] *= factor;
    }
    return rules[dv_settings_get_rules(settings)]->move(&stride);
}

static void return_to_seed(DvAscent *ascent)
{
    memset(ascent->change, 0, sizeof(float) * dv_shape_size(ascent->suite->input));
    g_array_set_size(ascent->spots, 0);
    ascent->placement = (DvPlacement){0};
}

void dv_constraint_adapt(DvAscent *ascent, const DvSettings *before, const DvSettings *now)
{
    /* A rectangle or a budget trims whatever change it is given. The others can only build their own. */
    const bool switched = dv_settings_get_rules(before) != dv_settings_get_rules(now);
    if (((now->constraint == DV_CONSTRAINT_LIGHT || dv_settings_get_rules(now) == DV_CONSTRAINT_CAMERA) &&
         switched) ||
        (now->constraint == DV_CONSTRAINT_DIRT && (switched || before->dirt_size != now->dirt_size)))
        return_to_seed(ascent);

    const bool released = (now->rect_x == DV_UNSET && before->rect_x != DV_UNSET) ||
                          (now->rect_y == DV_UNSET && before->rect_y != DV_UNSET);
    if (switched || released || before->rect_placement != now->rect_placement)
        ascent->placement.rect = (DvRect){0};
}

void dv_constraint_retry(DvAscent *ascent, const DvSettings *settings)
{
    if (rules[dv_settings_get_rules(settings)]->retries_from_seed)
        return_to_seed(ascent);
}

/* Adding and taking away 1.5 · 2²³ leaves no bits for a fraction. Unlike rintf(), this vectorises everywhere.
 */
static inline float round_small(float value)
{
    return (value + 0x1.8p23F) - 0x1.8p23F;
}

void dv_constraint_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    if (ascent->suite->features) {
        dv_rules_make_input(ascent, along, valid);
        return;
    }
    const int size = dv_shape_size(ascent->suite->input);
    const float *restrict seed = ascent->seed;
    const DvConstraintRules *own = rules[dv_settings_get_rules(settings)];
    g_autofree float *traced = own->trace ? g_new(float, size) : NULL;
    if (own->trace)
        own->trace(ascent, settings, along, traced);
    const float *restrict previous = traced ? traced : ascent->previous;
    const float *restrict change = traced ? traced : ascent->change;
    float *restrict input = ascent->input;

    /* It is the change that is rounded, so that values which moved alike stay alike. */
    for (int i = 0; i < size; i++) {
        const float moved = (1 - along) * previous[i] + along * change[i];
        const float stored = seed[i] + round_small(MIN(MAX(moved, -256), 256));
        input[i] = valid ? MIN(MAX(stored, 0), 255) : seed[i] + moved;
    }

    /* Rounding can cross an L2 budget. Rounding toward the seed cannot. */
    const bool has_budget = valid && settings->constraint >= DV_CONSTRAINT_FREE && settings->max_l2 > 0;
    if (has_budget && dv_ascent_get_distances(ascent).l2 > settings->max_l2)
        for (int i = 0; i < size; i++)
            input[i] = CLAMP(seed[i] + truncf((1 - along) * previous[i] + along * change[i]), 0, 255);
}

bool dv_constraint_can_divide(const DvAscent *ascent, float from, float to)
{
    if (ascent->suite->features)
        return dv_rules_can_divide(ascent, from, to);
    bool coarse = false;
    for (int i = 0; i < dv_shape_size(ascent->suite->input); i++)
        coarse |= (to - from) * fabsf(ascent->change[i] - ascent->previous[i]) > 1;
    return coarse;
}

cJSON *dv_rect_to_json(DvRect rect)
{
    return cJSON_CreateIntArray((const int[]){rect.x, rect.y, rect.width, rect.height}, 4);
}

bool dv_rect_from_json(const cJSON *json, DvRect *rect)
{
    int values[4] = {0};
    const bool read = dv_json_to_ints(json, 4, values);
    *rect = (DvRect){values[0], values[1], values[2], values[3]};
    return read;
}

void dv_constraint_add_to_json(const DvAscent *ascent, const DvSettings *settings, cJSON *finding)
{
    g_autofree char *name = dv_setting_format(dv_setting_find("constraint"), settings->constraint);
    cJSON_AddStringToObject(finding, "constraint", name);
    if (rules[dv_settings_get_rules(settings)]->describe)
        rules[dv_settings_get_rules(settings)]->describe(ascent, finding);
}

bool dv_constraint_check(const DvSettings *settings, const cJSON *finding, DvInput seed, DvInput input,
                         GError **error)
{
    if (seed.features)
        return dv_rules_check(seed.features, seed.vector, input.vector, error);
    return rules[dv_settings_get_rules(settings)]->check(
        &(DvClaim){settings, finding, seed.shape, seed.pixels, input.pixels}, error);
}
