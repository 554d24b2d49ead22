/* `rules`, for a table: the features follow the gradient together, in units of their deviations. Each keeps
 * its type, its range and the way that it may go. */
#include <math.h>

#include "search/constraint/features.h"
#include "search/constraint/one-hot.h"
#include "search/feasible-set.h"

/* The walk back tells apart real values that differ by this many deviations. */
#define FINEST_REAL 1e-3

/* A change is held this far inside a budget, since it is rounded when it is added to the seed. */
#define INSIDE (1 - 1e-6)

/* Doubles: each feature's unrounded change, and then each one's before the last step. */
static const DvBlockKind changes = {.slot = DV_SLOT_CHANGE};

/* For indices that rise. `place` starts at 0. */
static inline double read_on(const DvVector *vector, int *place, int index)
{
    while (*place < vector->count && vector->entries[*place].index < index)
        ++*place;
    return *place < vector->count && vector->entries[*place].index == index ? vector->entries[*place].value
                                                                            : 0;
}

/* How far a feature may go from its seed, by its rule and the L∞ budget. */
typedef struct {
    double down, up;
} Reach;

static inline Reach get_reach(const DvFeature *feature, double seed, const DvSettings *settings)
{
    const Reach by_rule = {dv_feature_get_floor(feature, seed) - seed,
                           dv_feature_get_ceiling(feature, seed) - seed};
    if (settings->max_linf == 0)
        return by_rule;
    const double budget = settings->max_linf * feature->deviation;
    const double most = feature->type == DV_FEATURE_REAL ? INSIDE * budget : floor(budget);
    return (Reach){MAX(by_rule.down, -most), MIN(by_rule.up, most)};
}

/* Scales a change down into the L2 budget. */
static void shrink(const DvFeatures *features, double *change, double max_l2)
{
    double squares = 0;
    for (int i = 0; max_l2 > 0 && i < features->count; i++)
        squares += pow(change[i] / features->all[i].deviation, 2);
    for (int i = 0; squares > pow(INSIDE * max_l2, 2) && i < features->count; i++)
        change[i] *= INSIDE * max_l2 / sqrt(squares);
}

__attribute__((flatten)) static DvMove take_step(const DvStepArgs *step)
{
    const DvSettings *settings = step->settings;
    const DvFeatures *features = step->ascent->suite->features;
    const DvVector *seed = step->ascent->seed.vector;
    double *change = dv_blocks_get(step->ascent->blocks, &changes, 2 * sizeof(double) * features->count);
    double *slopes = step->scratch;
    double all_squares = 0;
    double squares = 0;
    int open = 0;
    shrink(features, change, settings->max_l2); /* A budget may have been lowered since the last step */
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const Reach reach = get_reach(feature, read_on(seed, &place, i), settings);
        const float gradient = step->gradient[i];
        const double slope =
            step->by_sign ? (double)((gradient > 0) - (gradient < 0)) : gradient * feature->deviation;
        change[features->count + i] = change[i] = CLAMP(change[i], reach.down, reach.up);
        slopes[i] = feature->group || change[i] == (slope > 0 ? reach.up : reach.down) ? 0 : slope;
        all_squares += slope * slope;
        squares += slopes[i] * slopes[i];
        open += reach.up > reach.down;
    }
    const DvFeatureGroup *groups = (const DvFeatureGroup *)features->groups->data;
    for (guint g = 0; g < features->groups->len; g++)
        squares += pow(dv_one_hot_choose_shift(step, &groups[g], change).slope, 2);
    if (squares == 0)
        return DV_MOVE_STUCK;

    const double scale = step->length > 0 ? step->length / (settings->step * sqrt(squares))
                         : step->by_sign || settings->gradient == DV_GRADIENT_RAW ? 1
                         : settings->gradient == DV_GRADIENT_MOVABLE
                             ? sqrt(open / squares)
                             : 1 / (sqrt(all_squares / features->count) + 1e-5);
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        if (slopes[i] == 0)
            continue;
        const Reach reach = get_reach(feature, read_on(seed, &place, i), settings);
        const double moved = change[i] + settings->step * scale * slopes[i] * feature->deviation;
        change[i] = CLAMP(moved, reach.down, reach.up);
    }
    for (guint g = 0; g < features->groups->len; g++) {
        const DvShift shift = dv_one_hot_choose_shift(step, &groups[g], change);
        if (shift.slope == 0)
            continue;
        const double moved =
            MIN(settings->step * scale * shift.slope * features->all[shift.to].deviation, shift.room);
        change[shift.to] += moved;
        if (shift.from >= 0)
            change[shift.from] -= moved;
    }
    shrink(features, change, settings->max_l2);
    return DV_MOVE_MADE;
}

static double project(const DvStepArgs *step, DvProjection projection)
{
    const DvAscent *ascent = step->ascent;
    const DvFeatures *features = ascent->suite->features;
    const DvFeatureGroup *groups = (const DvFeatureGroup *)features->groups->data;
    double *change = dv_blocks_get(step->ascent->blocks, &changes, 2 * sizeof(double) * features->count);
    g_auto(DvCoordinates) values = dv_coordinates_make(features->count, DV_FEATURES_REACH);
    for (int i = 0, in_seed = 0, in_input = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double seed = read_on(ascent->seed.vector, &in_seed, i);
        const Reach reach = feature->group ? (Reach){0, 0} : get_reach(feature, seed, step->settings);
        change[features->count + i] = change[i];
        values.values[i] = feature->group ? 0 : (float)change[i];
        values.seen[i] = (float)(read_on(ascent->input.vector, &in_input, i) - seed);
        values.slopes[i] = step->gradient[i];
        values.down[i] = (float)MAX(reach.down, -G_MAXFLOAT);
        values.up[i] = (float)MIN(reach.up, G_MAXFLOAT);
        values.costs[i] = (float)(1 / feature->deviation);
        values.whole[i] = feature->type != DV_FEATURE_REAL;
    }
    g_autofree DvShift *shifts = g_new(DvShift, features->groups->len + 1);
    for (guint g = 0; g < features->groups->len; g++)
        shifts[g] = dv_one_hot_open(step, &groups[g], change, projection, &values);

    const double rating = dv_project(&values, projection);
    for (int i = 0, place = 0; i < features->count; i++) {
        const Reach reach =
            get_reach(&features->all[i], read_on(ascent->seed.vector, &place, i), step->settings);
        change[i] = CLAMP(values.values[i], reach.down, reach.up);
    }
    for (guint g = 0; g < features->groups->len; g++)
        if (shifts[g].from >= 0 && shifts[g].to >= 0)
            change[shifts[g].from] = -change[shifts[g].to];
    shrink(features, change, step->settings->max_l2);
    return rating;
}

/* Takes `share` of the change, and lets `to_whole`, unless it is NULL, round that of each whole feature. */
static void set_input(DvAscent *ascent, double along, double share, double (*to_whole)(double))
{
    const DvFeatures *features = ascent->suite->features;
    const double *change = dv_blocks_get(ascent->blocks, &changes, 2 * sizeof(double) * features->count);
    g_autoptr(GArray) entries = g_array_set_size(dv_vector_begin(NULL), features->count);
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double moved = share * ((1 - along) * change[features->count + i] + along * change[i]);
        const double seed = read_on(ascent->seed.vector, &place, i);
        const bool rounds = to_whole && feature->type != DV_FEATURE_REAL && !feature->group;
        const double value = moved == 0 ? seed : seed + (rounds ? to_whole(moved) : moved);
        g_array_index(entries, DvEntry, i) =
            (DvEntry){i, value > seed   ? MIN(value, dv_feature_get_ceiling(feature, seed))
                         : value < seed ? MAX(value, dv_feature_get_floor(feature, seed))
                                        : seed};
    }
    for (guint g = 0; to_whole && g < features->groups->len; g++)
        dv_one_hot_round(&g_array_index(features->groups, DvFeatureGroup, g), ascent->seed.vector, entries,
                         to_whole);
    dv_features_set_input(ascent, entries);
}

/* Rounding can cross a budget. Then it goes toward the seed, and if a large value is too coarse even for
 * that, the change is halved until it fits. */
static void make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    const bool has_budget = valid && (settings->max_l2 > 0 || settings->max_linf > 0);
    set_input(ascent, along, 1, valid ? round : NULL);
    for (int halvings = 0; has_budget && !dv_feasible_set_check(settings, ascent->seed, ascent->input, NULL);
         halvings++)
        set_input(ascent, along, ldexp(1, -halvings), trunc);
}

static bool can_divide(const DvAscent *ascent, float from, float to)
{
    const DvFeatures *features = ascent->suite->features;
    const double *change = dv_blocks_peek(ascent->blocks, &changes);
    for (int i = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double finest = feature->type == DV_FEATURE_REAL ? FINEST_REAL * feature->deviation : 0.25;
        if ((to - from) * fabs(change[i] - change[features->count + i]) > finest)
            return true;
    }
    return false;
}

static void measure_step(const DvAscent *ascent, float *step)
{
    const DvFeatures *features = ascent->suite->features;
    const double *change = dv_blocks_peek(ascent->blocks, &changes);
    for (int i = 0; i < features->count; i++)
        step[i] = (float)((change[i] - change[features->count + i]) / features->all[i].deviation);
}

static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->step = 0.1;
}

/* A step that adds one feature to a list has no smaller part to go back to. */
static void fit(DvSettings *settings, const DvSuite *suite)
{
    settings->walk_back &= !suite->features->listed || settings->additions != 1;
}

const DvConstraintPiece dv_rules_constraint = {
    .piece = {.set_defaults = set_defaults, .fit = fit},
    .sentence = DV_RULES_SENTENCE,
    .for_lists = &dv_list_constraint,
    .move = take_step,
    .project = project,
    .is_unbounded = true,
    .make_input = make_input,
    .can_divide = can_divide,
    .measure_step = measure_step,
    .check = dv_features_check_rules,
};
