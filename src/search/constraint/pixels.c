#include "search/constraint/pixels.h"

#include <math.h>

#include "base/numbers.h"

/* The change of each value, and then each one's before the last step. */
static const DvBlockKind changes = {.slot = DV_SLOT_CHANGE};

static float *get_changes(DvAscent *ascent)
{
    return dv_blocks_get(ascent->blocks, &changes, 2 * sizeof(float) * dv_shape_size(ascent->suite->input));
}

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

DvPixelMove dv_pixel_move_begin(const DvStepArgs *step)
{
    const DvSettings *settings = step->settings;
    const float unit = step->ascent->suite->models[0].unit;

    /* Both papers take the gradient with respect to the model's own input. */
    if (settings->gradient != DV_GRADIENT_MOVABLE) {
        const double rms = unit * sqrt(sum_squares(step->gradient, step->size) / step->size);
        const float factor = settings->gradient == DV_GRADIENT_WHOLE ? (float)(unit / (rms + 1e-5)) : unit;
        for (int i = 0; i < step->size; i++)
            step->gradient[i] *= factor;
    }
    return dv_pixel_move_hold(step);
}

DvPixelMove dv_pixel_move_hold(const DvStepArgs *step)
{
    const DvSettings *settings = step->settings;
    const DvShape shape = step->ascent->suite->input;
    const float unit = step->ascent->suite->models[0].unit;
    float *change = get_changes(step->ascent);
    return (DvPixelMove){step,
                         settings,
                         shape,
                         step->size,
                         (float)settings->step * (settings->valid_inputs ? 1 : unit),
                         step->gradient,
                         step->ascent->seed.pixels,
                         change,
                         change + step->size,
                         dv_feasible_set_make(settings, shape)};
}

void dv_pixel_move_clear(DvPixelMove *move)
{
    dv_feasible_set_clear(&move->set);
}

/* The values of a region lie in runs. The next two take one, and vectorise if the feasible set `is_even`. */
typedef struct {
    int first, count, length, stride;
} Runs;

/* Sets the allowed point to leave from, and drops the gradient where it leads outside. Returns how many
 * values can move. */
static inline int hold_back(const DvPixelMove *move, int first, int end, const bool is_even)
{
    const DvFeasibleSet own = move->set;
    const float *restrict seed = move->seed;
    const float *restrict change = move->change;
    float *restrict previous = move->previous;
    float *restrict gradient = move->gradient;
    int open = 0;
    for (int i = first; i < end; i++) {
        const DvInterval allowed = is_even ? dv_feasible_set_get_in_channel(&own, 0, seed[i])
                                           : dv_feasible_set_get(&move->set, i, seed[i]);
        const float slope = gradient[i];
        const float was = change[i];
        const float from = MIN(MAX(was, allowed.down), allowed.up);
        previous[i] = from;
        gradient[i] = from == (slope > 0 ? allowed.up : allowed.down) ? 0 : slope;
        open += allowed.up > allowed.down;
    }
    return open;
}

static inline void go_ahead(const DvPixelMove *move, int first, int end, double factor, const bool is_even)
{
    const DvFeasibleSet own = move->set;
    const float *restrict seed = move->seed;
    const float *restrict gradient = move->gradient;
    float *restrict change = move->change;
    for (int i = first; i < end; i++) {
        const DvInterval allowed = is_even ? dv_feasible_set_get_in_channel(&own, 0, seed[i])
                                           : dv_feasible_set_get(&move->set, i, seed[i]);
        const float moved = change[i] + (float)(factor * gradient[i]);
        change[i] = MIN(MAX(moved, allowed.down), allowed.up);
    }
}

__attribute__((flatten)) DvMove dv_pixel_move_follow(const DvPixelMove *move, DvRect region)
{
    const bool is_even = !move->settings->mask && !move->settings->bounds;
    const int row = move->shape.width * move->shape.channels;
    const int length = region.width * move->shape.channels;
    const int start = region.y * row + region.x * move->shape.channels;
    const Runs runs =
        length == row ? (Runs){start, 1, region.height * row, 0} : (Runs){start, region.height, length, row};
    float *change = move->change;
    float *previous = move->previous;

    const bool by_sign = move->args->by_sign;
    for (int i = 0; by_sign && i < move->size; i++)
        move->gradient[i] = (float)((move->gradient[i] > 0) - (move->gradient[i] < 0));

    double squares = 0;
    int open = 0;
    memset(previous, 0, sizeof(float) * move->size);
    for (int run = 0, i = runs.first; run < runs.count; run++, i += runs.stride) {
        open +=
            is_even ? hold_back(move, i, i + runs.length, true) : hold_back(move, i, i + runs.length, false);
        squares += sum_squares(move->gradient + i, runs.length);
    }
    memcpy(change, previous, sizeof(float) * move->size);

    const bool rescales = move->settings->gradient == DV_GRADIENT_MOVABLE && !by_sign;
    const double distance = 255 * move->args->length;
    const double factor =
        distance > 0 ? distance / sqrt(squares) : move->step * (rescales ? sqrt(open / squares) : 1);
    for (int run = 0, i = runs.first; squares > 0 && run < runs.count; run++, i += runs.stride) {
        if (is_even)
            go_ahead(move, i, i + runs.length, factor, true);
        else
            go_ahead(move, i, i + runs.length, factor, false);
    }
    dv_feasible_set_shrink(&move->set, previous, move->size);
    dv_feasible_set_shrink(&move->set, change, move->size);
    return squares > 0 ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

DvCoordinates dv_pixel_move_get_coordinates(const DvPixelMove *move)
{
    const DvCoordinates pixels = dv_coordinates_make(move->size, dv_projection_get_reach(move->shape));
    const float *input = move->args->ascent->input.pixels;
    const bool is_even = !move->settings->mask && !move->settings->bounds;
    memcpy(pixels.values, move->change, sizeof(float) * move->size);
    memcpy(pixels.slopes, move->gradient, sizeof(float) * move->size);
    for (int i = 0; i < move->size; i++) {
        const DvInterval allowed = is_even ? dv_feasible_set_get_in_channel(&move->set, 0, move->seed[i])
                                           : dv_feasible_set_get(&move->set, i, move->seed[i]);
        pixels.seen[i] = input[i] - move->seed[i];
        pixels.down[i] = allowed.down;
        pixels.up[i] = allowed.up;
        pixels.costs[i] = 1.0F / 255;
        pixels.whole[i] = 1;
    }
    return pixels;
}

void dv_pixel_move_take(const DvPixelMove *move, const DvCoordinates *coordinates)
{
    memcpy(move->previous, move->change, sizeof(float) * move->size);
    memcpy(move->change, coordinates->values, sizeof(float) * move->size);

    /* The budget is for the change as it will be rounded, which may be much smaller. */
    for (int i = 0; move->set.max_l2 > 0 && i < move->size; i++)
        move->gradient[i] = dv_round_small(move->change[i]);
    if (move->set.max_l2 > 0 && sqrt(sum_squares(move->gradient, move->size)) / 255 > move->set.max_l2)
        dv_feasible_set_shrink(&move->set, move->change, move->size);
}

void dv_pixels_tabulate(DvShape shape, const float *values, double *table)
{
    const int row = shape.width + 1;
    memset(table, 0, sizeof(double) * row);
    for (int y = 1; y <= shape.height; y++) {
        double so_far = table[y * row] = 0;
        for (int x = 1; x <= shape.width; x++) {
            for (int c = 0; c < shape.channels; c++)
                so_far += *values++;
            table[y * row + x] = table[(y - 1) * row + x] + so_far;
        }
    }
}

double dv_pixel_move_place(const DvPixelMove *move, const float *gains, DvRect *rect)
{
    const DvShape shape = move->shape;
    double *table = move->args->scratch;
    dv_pixels_tabulate(shape, gains, table);
    const DvRect asked = *rect;
    const int last_x = asked.x == DV_UNSET ? shape.width - asked.width : asked.x;
    const int last_y = asked.y == DV_UNSET ? shape.height - asked.height : asked.y;
    double best = -INFINITY;
    *rect = (DvRect){last_x, last_y, asked.width, asked.height};
    for (int y = MAX(asked.y, 0); y <= last_y; y++) {
        for (int x = MAX(asked.x, 0); x <= last_x; x++) {
            const double sum = dv_pixels_sum(shape, table, (DvRect){x, y, asked.width, asked.height});
            if (sum > best) {
                best = sum;
                *rect = (DvRect){x, y, asked.width, asked.height};
            }
        }
    }
    return best;
}

/* For a change that the constraint itself has not kept inside, as that of `light` is not. */
static void clip(const DvFeasibleSet *set, const DvAscent *ascent)
{
    const float *seed = ascent->seed.pixels;
    float *input = ascent->input.pixels;
    for (int i = 0; set->is_narrow && i < dv_shape_size(ascent->input.shape); i++) {
        const DvInterval allowed = dv_feasible_set_get(set, i, seed[i]);
        input[i] = CLAMP(input[i], seed[i] + allowed.down, seed[i] + allowed.up);
    }
}

void dv_pixels_set_input(DvAscent *ascent, const DvSettings *settings, const float *restrict from,
                         const float *restrict to, float along, bool valid)
{
    g_auto(DvFeasibleSet) set = dv_feasible_set_make(settings, ascent->suite->input);
    const int size = dv_shape_size(ascent->suite->input);
    const float *restrict seed = ascent->seed.pixels;
    float *input = ascent->input.pixels;

    /* It is the change that is rounded, so that values which moved alike stay alike. */
    for (int i = 0; i < size; i++) {
        const float moved = (1 - along) * from[i] + along * to[i];
        const float stored = seed[i] + dv_round_small(MIN(MAX(moved, -256), 256));
        input[i] = valid ? MIN(MAX(stored, 0), 255) : seed[i] + moved;
    }
    clip(&set, ascent);

    /* Rounding can cross an L2 budget. Rounding toward the seed cannot. */
    if (!valid || set.max_l2 == 0 || dv_ascent_get_distances(ascent).l2 <= set.max_l2)
        return;
    for (int i = 0; i < size; i++)
        input[i] = CLAMP(seed[i] + truncf((1 - along) * from[i] + along * to[i]), 0, 255);
    clip(&set, ascent);
}

void dv_pixels_make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    const float *change = get_changes(ascent);
    dv_pixels_set_input(ascent, settings, change + dv_shape_size(ascent->suite->input), change, along, valid);
}

bool dv_pixels_can_divide(const DvAscent *ascent, float from, float to)
{
    const int size = dv_shape_size(ascent->suite->input);
    const float *change = dv_blocks_peek(ascent->blocks, &changes);
    if (!change)
        return false;
    bool coarse = false;
    for (int i = 0; i < size; i++)
        coarse |= (to - from) * fabsf(change[i] - change[size + i]) > 1;
    return coarse;
}

void dv_pixels_measure_step(const DvAscent *ascent, float *step)
{
    const int size = dv_shape_size(ascent->suite->input);
    const float *change = dv_blocks_peek(ascent->blocks, &changes);
    for (int i = 0; i < size; i++)
        step[i] = change[i] - change[size + i];
}

int dv_pixels_get_patch_side(DvShape shape)
{
    const int side = MIN(shape.width, shape.height);
    return MAX(1, side < 28 ? side * 10 / 28 : 10 + (side - 28) * 40 / 196);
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
