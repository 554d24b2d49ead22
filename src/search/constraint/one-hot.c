#include "search/constraint/one-hot.h"

static bool may_flip(const DvFeature *feature, double seed, const DvSettings *settings)
{
    return dv_feature_get_floor(feature, seed) < dv_feature_get_ceiling(feature, seed) &&
           (settings->max_linf == 0 || settings->max_linf * feature->deviation >= 1);
}

DvShift dv_one_hot_choose_shift(const DvStepArgs *step, const DvFeatureGroup *group, const double *change)
{
    const DvFeature *all = step->ascent->suite->features->all;
    DvShift shift = {-1, -1, 0, 0};
    double spare = 1; /* The share that no feature holds. Its gradient is 0 */
    double lowest = INFINITY;
    double highest = -INFINITY;
    for (guint k = 0; k < group->members->len; k++) {
        const int i = g_array_index(group->members, int, k);
        const double seed = dv_vector_get(step->ascent->seed.vector, i);
        const double share = seed + change[i];
        spare -= share;
        if (!may_flip(&all[i], seed, step->settings))
            continue;
        if (share > 0 && step->gradient[i] < lowest) {
            lowest = step->gradient[i];
            shift.from = i;
            shift.room = share;
        }
        if (step->gradient[i] > highest) {
            highest = step->gradient[i];
            shift.to = i;
        }
    }
    if (spare > 1e-9 && lowest > 0) {
        lowest = 0;
        shift.from = -1;
        shift.room = spare;
    }
    if (highest > lowest)
        shift.slope = step->by_sign ? 1 : (highest - lowest) * all[shift.to].deviation;
    return shift;
}

void dv_one_hot_round(const DvFeatureGroup *group, const DvVector *seed, GArray *entries,
                      double (*to_whole)(double))
{
    int winner = -1;
    double most = 0;
    for (guint k = 0; k < group->members->len; k++) {
        const int i = g_array_index(group->members, int, k);
        const double gain = g_array_index(entries, DvEntry, i).value - dv_vector_get(seed, i);
        winner = gain > most ? i : winner;
        most = MAX(most, gain);
    }
    for (guint k = 0; k < group->members->len; k++) {
        const int i = g_array_index(group->members, int, k);
        g_array_index(entries, DvEntry, i).value = to_whole(most) >= 1 ? i == winner : dv_vector_get(seed, i);
    }
}
