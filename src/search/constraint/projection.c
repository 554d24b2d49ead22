#include "search/constraint/projection.h"

#include <math.h>

#include "base/numbers.h"

#define BISECTIONS 11

/* A shortfall that one step cannot make up counts this many times in a rating. */
#define PESSIMISM 2

DvCoordinates dv_coordinates_make(int count, double reach)
{
    /* Zeros fill each row up, so that sums can take eight at a time. */
    const gsize row = ((gsize)count + 7) / 8 * 8;
    float *all = g_new0(float, 9 * row);
    return (DvCoordinates){count,         reach,         all,           all + row,
                           all + 2 * row, all + 3 * row, all + 4 * row, all + 5 * row,
                           all + 6 * row, all + 7 * row, all + 8 * row};
}

void dv_coordinates_clear(DvCoordinates *coordinates)
{
    g_free(coordinates->values);
}

double dv_projection_get_reach(DvShape shape)
{
    return sqrt(dv_shape_size(shape)) / 7;
}

/* ---- Along a line ---- */

static inline float place(const DvCoordinates *c, int i, float along)
{
    const float value = c->base[i] + along * c->direction[i];
    return MIN(MAX(value, c->down[i]), c->up[i]);
}

static inline float snap(const DvCoordinates *c, int i, float value)
{
    return value + c->whole[i] * (dv_round_small(value) - value);
}

/* The rounding has to be part of this. In a photo, most of a small change is less than half a grey level. */
__attribute__((flatten)) static double measure_gain(const DvCoordinates *coordinates, float along)
{
    const DvCoordinates c = *coordinates;
    float sums[8] = {0};
    for (int first = 0; first < c.count; first += 8) {
#pragma GCC unroll 1
        for (int i = first; i < first + 8; i++)
            sums[i - first] += c.slopes[i] * (snap(&c, i, place(&c, i, along)) - c.seen[i]);
    }
    return (double)(sums[0] + sums[1]) + (sums[2] + sums[3]) + (sums[4] + sums[5]) + (sums[6] + sums[7]);
}

/* The least point of the line, up to `most`, that gains enough. `unmet` is set to what is lacking there. */
static float search_line(const DvCoordinates *c, double needed, double guess, double most, double *unmet)
{
    *unmet = 0;
    if (measure_gain(c, 0) >= needed)
        return 0;
    most = MIN(most, 1e30);
    float low = 0;
    float high = (float)CLAMP(guess, most / 65536, most);
    double gain = measure_gain(c, high);
    while (gain < needed) {
        if (high >= (float)most) {
            *unmet = needed - gain;
            return high;
        }
        low = high;
        high = (float)MIN(2.0 * high, most);
        gain = measure_gain(c, high);
    }
    for (int i = 0; i < BISECTIONS; i++) {
        const float middle = (low + high) / 2;
        *(measure_gain(c, middle) >= needed ? &high : &low) = middle;
    }
    return high;
}

static void arrive(DvCoordinates *c, float along)
{
    for (int i = 0; i < c->count; i++)
        c->values[i] = place(c, i, along);
}

/* The slope for a unit of distance, or 0 if the value cannot follow it from the line's start. */
static inline float get_free_slope(const DvCoordinates *c, int i)
{
    const bool is_free = c->slopes[i] > 0 ? c->base[i] < c->up[i] : c->base[i] > c->down[i];
    return is_free && c->costs[i] > 0 ? c->slopes[i] / c->costs[i] : 0;
}

/* ---- L2 ---- */

/* Sets the direction from the base, of length 1. Returns the gain for a unit of it. */
static double aim_straight(DvCoordinates *c)
{
    double squares = 0;
    for (int i = 0; i < c->count; i++) {
        c->direction[i] = get_free_slope(c, i);
        squares += (double)c->direction[i] * c->direction[i];
    }
    const double slope = sqrt(squares);
    for (int i = 0; i < c->count; i++)
        c->direction[i] = c->direction[i] == 0 ? 0 : (float)(c->direction[i] / (slope * c->costs[i]));
    return slope;
}

static float search_straight(DvCoordinates *c, DvProjection projection, double *slope, double *unmet)
{
    for (int i = 0; i < c->count; i++)
        c->base[i] = CLAMP((float)(1 - projection.shrink) * c->values[i], c->down[i], c->up[i]);
    *slope = aim_straight(c);
    return search_line(c, projection.shortfall + projection.overshoot * *slope, c->reach / 8, c->reach,
                       unmet);
}

static double project_l2(DvCoordinates *c, DvProjection projection)
{
    double slope = 0;
    double unmet = 0;
    arrive(c, search_straight(c, projection, &slope, &unmet));
    double squares = 0;
    for (int i = 0; i < c->count; i++) {
        const double distance = c->costs[i] * snap(c, i, c->values[i]);
        squares += distance * distance;
    }
    return sqrt(squares) + (unmet > 0 ? PESSIMISM * unmet / slope : 0);
}

/* ---- L∞: each value is a share of the radius, which takes a signed step. The line is that of the radius. */

static float search_radius(DvCoordinates *c, DvProjection projection, double *slope, double *unmet)
{
    float radius = 0;
    for (int i = 0; i < c->count; i++)
        radius = MAX(radius, fabsf(c->costs[i] * c->values[i]));
    const float turn = radius > 0 ? (float)MAX(2 * projection.shrink, 0.1) : 1;
    double squares = 0;
    int open = 0;
    *slope = 0;
    for (int i = 0; i < c->count; i++) {
        const float share = radius > 0 ? c->costs[i] * c->values[i] / radius : 0;
        const float turned = share + turn * (float)((c->slopes[i] > 0) - (c->slopes[i] < 0));
        c->base[i] = 0;
        c->direction[i] = c->costs[i] > 0 ? CLAMP(turned, -1, 1) / c->costs[i] : 0;
        const double own = fabsf(get_free_slope(c, i));
        *slope += own;
        squares += own * own;
        open += own > 0;
    }
    const double most = radius + c->reach / sqrt(MAX(open, 1));
    return search_line(c, projection.shortfall + projection.overshoot * sqrt(squares),
                       radius > 0 ? radius : most / 8, most, unmet);
}

static double project_linf(DvCoordinates *c, DvProjection projection)
{
    double slope = 0;
    double unmet = 0;
    const float radius = search_radius(c, projection, &slope, &unmet);
    arrive(c, radius);
    return radius + (unmet > 0 ? PESSIMISM * unmet / slope : 0);
}

/* ---- L0: it chooses the fewest values that can make up the shortfall, and changes them as little as it can.
 * The more it is to shrink, the less it favours those that it has changed already. ---- */

/* How far a value would go, were it chosen. */
static inline float get_extreme(const DvCoordinates *c, int i)
{
    const float most = c->costs[i] > 0 ? MAX((float)c->reach / c->costs[i], c->whole[i]) : 0;
    return c->slopes[i] > 0 ? MIN(c->up[i], MAX(c->values[i], 0) + most)
                            : MAX(c->down[i], MIN(c->values[i], 0) - most);
}

typedef struct {
    float score;
    int index;
} Edit;

static int compare_edits(const void *a, const void *b)
{
    const Edit *first = a;
    const Edit *second = b;
    return first->score != second->score ? (first->score < second->score ? 1 : -1)
                                         : first->index - second->index;
}

static bool is_changed(const DvCoordinates *c, int i)
{
    return snap(c, i, c->values[i]) != 0;
}

/* The best first. */
static GArray *rank_edits(const DvCoordinates *c, double shrink)
{
    GArray *edits = g_array_new(false, false, sizeof(Edit));
    for (int i = 0; i < c->count; i++) {
        /* A whole value whose least edit is beyond reach counts only for as much of that as is within it. */
        const float worth =
            c->slopes[i] * get_extreme(c, i) * MIN((float)c->reach / (c->whole[i] * c->costs[i]), 1);
        const Edit edit = {!is_changed(c, i) ? worth : shrink > 0 ? worth / (float)shrink : INFINITY, i};
        if (edit.score > 0)
            g_array_append_val(edits, edit);
    }
    g_array_sort(edits, compare_edits);
    return edits;
}

static double project_l0(DvCoordinates *c, DvProjection projection)
{
    g_autoptr(GArray) edits = rank_edits(c, projection.shrink);
    double lacking = projection.shortfall;
    for (int i = 0; i < c->count; i++)
        lacking += (double)c->slopes[i] * c->seen[i];

    /* New ones are taken only as far as one step reaches. */
    g_autofree bool *chosen = g_new0(bool, c->count);
    double squares = 0;
    double added = 0;
    double worth = 0;
    int count = 0;
    for (const Edit *edit = (const Edit *)edits->data; count < (int)edits->len; edit++, count++) {
        const int i = edit->index;
        if (isfinite(edit->score) &&
            (lacking + projection.overshoot * sqrt(squares) <= 0 || added >= c->reach * c->reach))
            break;
        chosen[i] = true;
        worth = c->slopes[i] * get_extreme(c, i);
        lacking -= worth;
        squares += pow(c->slopes[i] / c->costs[i], 2);
        added += is_changed(c, i) ? 0 : pow(c->costs[i] * get_extreme(c, i), 2);
    }

    for (int i = 0; i < c->count; i++) {
        const float extreme = chosen[i] ? get_extreme(c, i) : 0;
        c->base[i] = chosen[i] ? (float)(1 - projection.shrink) * c->values[i] : 0;
        c->down[i] = MAX(c->down[i], MIN(extreme, c->base[i]));
        c->up[i] = MIN(c->up[i], MAX(extreme, c->base[i]));
    }
    aim_straight(c);
    double unmet = 0;
    arrive(c, search_line(c, projection.shortfall + projection.overshoot * sqrt(squares), c->reach / 4,
                          256 * c->reach, &unmet));
    return count + (lacking > 0 ? PESSIMISM : 1) * (worth > 0 ? lacking / worth : lacking > 0 ? INFINITY : 0);
}

double dv_project(DvCoordinates *coordinates, DvProjection projection)
{
    static double (*const norms[])(DvCoordinates *, DvProjection) = {
        [DV_NORM_L2] = project_l2, [DV_NORM_LINF] = project_linf, [DV_NORM_L0] = project_l0};
    return norms[projection.norm](coordinates, projection);
}

/* A value is worth what the change would lose without it. A few values must go farther than all would, so the
 * first step looks twice as far. */
void dv_projection_weigh(DvCoordinates *coordinates, DvProjection projection, float *worths)
{
    DvCoordinates *c = coordinates;
    double slope = 0;
    double unmet = 0;
    const float along =
        (projection.shrink == 1 ? 2 : 1) *
        (projection.norm == DV_NORM_LINF ? search_radius : search_straight)(c, projection, &slope, &unmet);
    for (int i = 0; i < c->count; i++) {
        const float wanted = c->base[i] + along * c->direction[i];
        const float lost = wanted - place(c, i, along);
        worths[i] = projection.norm == DV_NORM_LINF ? c->slopes[i] * place(c, i, along)
                                                    : wanted * wanted - lost * lost;
    }
}
