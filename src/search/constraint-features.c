/* `rules`: each feature keeps its type, its range and the way that it may go. A table's features follow the
 * gradient together, in units of their deviations. A vocabulary's are switched on, the most promising first.
 */
#include "search/constraint-features.h"

#include "base/error.h"

#include <math.h>

/* The walk back tells apart real values that differ by this many deviations. */
#define FINEST_REAL 1e-3

/* ---- Tables ---- */

/* For indices that rise. `place` starts at 0. */
static inline double read_on(const DvVector *vector, int *place, int index)
{
    while (*place < vector->count && vector->entries[*place].index < index)
        ++*place;
    return *place < vector->count && vector->entries[*place].index == index ? vector->entries[*place].value
                                                                            : 0;
}

static DvMove move_columns(DvAscent *ascent, const DvSettings *settings, const float *gradient,
                           double *slopes)
{
    const DvFeatures *features = ascent->suite->features;
    double *change = ascent->drift;
    double *previous = ascent->drift + features->count;
    const bool by_sign = settings->baseline == DV_BASELINE_FGSM;
    double all_squares = 0;
    double squares = 0;
    int open = 0;
    memcpy(previous, change, sizeof(double) * features->count);
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double seed = read_on(ascent->seed_vector, &place, i);
        const double down = dv_feature_get_floor(feature, seed) - seed;
        const double up = dv_feature_get_ceiling(feature, seed) - seed;
        const double slope =
            by_sign ? (double)((gradient[i] > 0) - (gradient[i] < 0)) : gradient[i] * feature->deviation;
        slopes[i] = change[i] == (slope > 0 ? up : down) ? 0 : slope;
        all_squares += slope * slope;
        squares += slopes[i] * slopes[i];
        open += up > down;
    }
    if (squares == 0)
        return DV_MOVE_STUCK;

    const double scale = by_sign                                     ? 1
                         : settings->gradient == DV_GRADIENT_MOVABLE ? sqrt(open / squares)
                         : settings->gradient == DV_GRADIENT_WHOLE
                             ? 1 / (sqrt(all_squares / features->count) + 1e-5)
                             : 1;
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        if (slopes[i] == 0)
            continue;
        const double seed = read_on(ascent->seed_vector, &place, i);
        const double moved = change[i] + settings->step * scale * slopes[i] * feature->deviation;
        change[i] = CLAMP(moved, dv_feature_get_floor(feature, seed) - seed,
                          dv_feature_get_ceiling(feature, seed) - seed);
    }
    return DV_MOVE_MADE;
}

static void set_columns(const DvAscent *ascent, double along, bool valid, GArray *entries)
{
    const DvFeatures *features = ascent->suite->features;
    g_array_set_size(entries, features->count);
    for (int i = 0, place = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double moved = (1 - along) * ascent->drift[features->count + i] + along * ascent->drift[i];
        const double seed = read_on(ascent->seed_vector, &place, i);
        const double value =
            moved == 0 ? seed : seed + (valid && feature->type != DV_FEATURE_REAL ? round(moved) : moved);
        g_array_index(entries, DvEntry, i) =
            (DvEntry){i, value > seed   ? MIN(value, dv_feature_get_ceiling(feature, seed))
                         : value < seed ? MAX(value, dv_feature_get_floor(feature, seed))
                                        : seed};
    }
}

/* ---- Vocabularies ---- */

static int compare_gains(gconstpointer a, gconstpointer b, gpointer data)
{
    const float *gradient = data;
    const float first = gradient[*(const int *)a];
    const float second = gradient[*(const int *)b];
    return (first < second) - (first > second);
}

static DvMove switch_on(DvAscent *ascent, const DvSettings *settings, float *gradient)
{
    const DvFeatures *features = ascent->suite->features;
    for (int i = 0; i < ascent->vector->count; i++)
        gradient[ascent->vector->entries[i].index] = 0;

    /* One is the usual case, and needs no sorting. */
    g_autoptr(GArray) best = g_array_new(false, false, sizeof(int));
    float least = 0;
    for (int i = 0; i < features->count; i++) {
        if (gradient[i] <= least || features->all[i].may == DV_MAY_STAY)
            continue;
        if (settings->additions == 1) {
            least = gradient[i];
            g_array_set_size(best, 0);
        }
        g_array_append_val(best, i);
    }
    g_array_sort_with_data(best, compare_gains, gradient);
    ascent->added_before = (int)ascent->added->len;
    g_array_append_vals(ascent->added, best->data,
                        settings->additions == DV_UNSET ? best->len
                                                        : MIN(best->len, (guint)settings->additions));
    return best->len > 0 ? DV_MOVE_MADE : DV_MOVE_STUCK;
}

static int count_last_added(const DvAscent *ascent)
{
    return (int)ascent->added->len - ascent->added_before;
}

static void add_words(const DvAscent *ascent, double along, GArray *entries)
{
    for (int i = 0; i < ascent->added_before + (int)floor(along * count_last_added(ascent)); i++) {
        const DvEntry entry = {g_array_index(ascent->added, int, i), 1};
        g_array_append_val(entries, entry);
    }
}

/* ---- Both ---- */

DvMove dv_rules_move(DvAscent *ascent, const DvSettings *settings, float *gradient, double *scratch)
{
    return ascent->suite->features->listed ? switch_on(ascent, settings, gradient)
                                           : move_columns(ascent, settings, gradient, scratch);
}

void dv_rules_make_input(DvAscent *ascent, float along, bool valid)
{
    g_autoptr(GArray) entries = dv_vector_begin(ascent->seed_vector);
    if (ascent->suite->features->listed)
        add_words(ascent, along, entries);
    else
        set_columns(ascent, along, valid, entries);
    dv_vector_unref(ascent->vector);
    ascent->vector = dv_vector_new(entries, ascent->seed_vector->others);
}

bool dv_rules_can_divide(const DvAscent *ascent, float from, float to)
{
    const DvFeatures *features = ascent->suite->features;
    if (features->listed)
        return floor((double)to * count_last_added(ascent)) - floor((double)from * count_last_added(ascent)) >
               1;
    for (int i = 0; i < features->count; i++) {
        const DvFeature *feature = &features->all[i];
        const double finest = feature->type == DV_FEATURE_REAL ? FINEST_REAL * feature->deviation : 0.25;
        if ((to - from) * fabs(ascent->drift[i] - ascent->drift[features->count + i]) > finest)
            return true;
    }
    return false;
}

bool dv_rules_check(const DvFeatures *features, const DvVector *seed, const DvVector *input, GError **error)
{
    if (g_strcmp0(seed->others, input->others) != 0)
        return dv_refuse(error, _("It differs from its seed in features that the models do not know."));
    g_autoptr(GArray) changes = dv_vector_list_changes(features, seed, input);
    for (guint i = 0; i < changes->len; i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        const DvFeature *feature = &features->all[change->index];
        if (!dv_feature_can_hold(feature, change->after) ||
            change->after < dv_feature_get_floor(feature, change->before) ||
            change->after > dv_feature_get_ceiling(feature, change->before))
            return dv_refuse(error, _("“%s” has gone from %.15g to %.15g, which its rule does not allow."),
                             feature->name, change->before, change->after);
    }
    return true;
}
