/* `rules`, for a list: features are switched on, the most promising first. */
#include <math.h>

#include "search/constraint/features.h"

typedef struct {
    int count, before; /* The last step */
    int features[];    /* In the order in which they were switched on */
} Added;

static const DvBlockKind kind = {.slot = DV_SLOT_CONSTRAINT};

/* The most features that the budgets allow. Each is at a distance of 1. */
static int count_allowed(const DvSettings *settings, int size)
{
    if (settings->max_linf > 0 && settings->max_linf < 1)
        return 0;
    int allowed = settings->max_l2 > 0 ? (int)MIN(pow(settings->max_l2, 2) + 1, size) : size;
    while (settings->max_l2 > 0 && sqrt(allowed) > settings->max_l2)
        allowed--;
    return allowed;
}

static int compare_gains(gconstpointer a, gconstpointer b, gpointer data)
{
    const float *gradient = data;
    const float first = gradient[*(const int *)a];
    const float second = gradient[*(const int *)b];
    return (first < second) - (first > second);
}

/* The features that are off, may be switched on and promise a gain, the best first. */
static GArray *rank_features(const DvStepArgs *step)
{
    const DvFeatures *features = step->ascent->suite->features;
    const DvVector *present = step->ascent->input.vector;
    for (int i = 0; i < present->count; i++)
        step->gradient[present->entries[i].index] = 0;

    /* One is the usual case, and needs no sorting. */
    GArray *best = g_array_new(false, false, sizeof(int));
    float least = 0;
    for (int i = 0; i < features->count; i++) {
        if (step->gradient[i] <= least || features->all[i].may == DV_MAY_STAY)
            continue;
        if (step->settings->additions == 1) {
            least = step->gradient[i];
            g_array_set_size(best, 0);
        }
        g_array_append_val(best, i);
    }
    g_array_sort_with_data(best, compare_gains, step->gradient);
    return best;
}

static DvMove take_step(const DvStepArgs *step)
{
    const int allowed = count_allowed(step->settings, step->size);
    const int asked = step->settings->additions == DV_UNSET ? G_MAXINT : step->settings->additions;
    const Added *so_far = dv_blocks_peek(step->ascent->blocks, &kind);
    g_autoptr(GArray) best = rank_features(step);
    const int before = so_far ? MIN(so_far->count, allowed) : 0;
    const int count = before + MIN(MIN((int)best->len, asked), allowed - before);

    Added *added = dv_blocks_get(step->ascent->blocks, &kind, sizeof *added + sizeof(int) * count);
    added->before = before;
    added->count = count;
    for (int i = before; i < count; i++)
        added->features[i] = g_array_index(best, int, i - before);
    return count > before ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

/* Every feature is as large as any other, so in every norm the fewest are the smallest. */
/* Adds the best feature if the objective has to rise or the change may not shrink, and else takes out the
 * worst. */
static double switch_one(DvCoordinates *switches, DvProjection projection)
{
    const bool adds = projection.shortfall > 0 || projection.shrink == 0;
    int best = DV_UNSET;
    int count = 0;
    for (int i = 0; i < switches->count; i++) {
        const float slope = switches->slopes[i];
        count += switches->values[i] > 0;
        if (switches->up[i] > 0 && (switches->values[i] == 0) == adds &&
            (best == DV_UNSET || (adds ? slope > switches->slopes[best] : slope < switches->slopes[best])))
            best = i;
    }
    if (best == DV_UNSET || (adds && switches->slopes[best] <= 0))
        return adds ? INFINITY : 0;
    switches->values[best] = adds;
    return count + projection.shortfall / MAX(fabsf(switches->slopes[best]), 1e-6);
}

static double project(const DvStepArgs *step, DvProjection projection)
{
    const DvFeatures *features = step->ascent->suite->features;
    const DvVector *seed = step->ascent->seed.vector;
    const Added *so_far = dv_blocks_peek(step->ascent->blocks, &kind);
    g_auto(DvCoordinates) switches = dv_coordinates_make(features->count, DV_FEATURES_REACH);
    memcpy(switches.slopes, step->gradient, sizeof(float) * features->count);
    for (int i = 0; i < features->count; i++) {
        switches.up[i] = features->all[i].may != DV_MAY_STAY;
        switches.costs[i] = switches.whole[i] = 1;
    }
    for (int i = 0; i < seed->count; i++)
        switches.up[seed->entries[i].index] = 0;
    for (int i = 0; so_far && i < so_far->count; i++)
        switches.values[so_far->features[i]] = switches.seen[so_far->features[i]] = 1;
    projection.norm = DV_NORM_L0;
    const double rating = (projection.is_contested ? switch_one : dv_project)(&switches, projection);

    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(int));
    for (int i = 0; i < features->count; i++)
        if (switches.values[i] > 0.5F)
            g_array_append_val(chosen, i);
    g_array_sort_with_data(chosen, compare_gains, step->gradient);
    const int count = MIN((int)chosen->len, count_allowed(step->settings, step->size));
    Added *added = dv_blocks_get(step->ascent->blocks, &kind, sizeof *added + sizeof(int) * count);
    *added = (Added){.count = count};
    for (int i = 0; i < count; i++)
        added->features[i] = g_array_index(chosen, int, i);
    return rating;
}

static int count_added(const Added *added, double along)
{
    return added->before + (int)floor(along * (added->count - added->before));
}

static void make_input(DvAscent *ascent, const DvSettings *settings, float along, bool valid)
{
    const Added *added = dv_blocks_get(ascent->blocks, &kind, sizeof *added);
    g_autoptr(GArray) entries = dv_vector_begin(ascent->seed.vector);
    for (int i = 0; i < count_added(added, along); i++) {
        const DvEntry entry = {added->features[i], 1};
        g_array_append_val(entries, entry);
    }
    dv_features_set_input(ascent, entries);
}

static bool can_divide(const DvAscent *ascent, float from, float to)
{
    const Added *added = dv_blocks_peek(ascent->blocks, &kind);
    return count_added(added, to) - count_added(added, from) > 1;
}

static void measure_step(const DvAscent *ascent, float *step)
{
    const Added *added = dv_blocks_peek(ascent->blocks, &kind);
    memset(step, 0, sizeof(float) * ascent->suite->features->count);
    for (int i = added->before; i < added->count; i++)
        step[added->features[i]] = 1;
}

const DvConstraintPiece dv_list_constraint = {
    .sentence = DV_RULES_SENTENCE,
    .move = take_step,
    .project = project,
    .make_input = make_input,
    .can_divide = can_divide,
    .measure_step = measure_step,
    .check = dv_features_check_rules,
};
