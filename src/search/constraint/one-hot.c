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

DvShift dv_one_hot_open(const DvStepArgs *step, const DvFeatureGroup *group, const double *change,
                        DvProjection projection, DvCoordinates *values)
{
    const DvFeature *all = step->ascent->suite->features->all;
    DvShift shift = {-1, -1, 0, 1};
    double best = -INFINITY;
    for (guint k = 0; k < group->members->len; k++) {
        const int i = g_array_index(group->members, int, k);
        const double seed = dv_vector_get(step->ascent->seed.vector, i);
        const bool may = may_flip(&all[i], seed, step->settings);
        if (seed != 0 && !may)
            return (DvShift){-1, -1, 0, 0};
        shift.from = seed != 0 ? i : shift.from;

        /* A step that forgets nothing stays with the switch that it has made. */
        const double promise = change[i] > 0 && projection.shrink == 0 ? INFINITY : step->gradient[i];
        if (seed == 0 && may && promise > best) {
            best = promise;
            shift.to = i;
        }
    }
    if (shift.to < 0)
        return shift;

    /* The slopes are held against that of the seed's feature, which any switch turns off. */
    for (guint k = 0; shift.from >= 0 && k < group->members->len; k++)
        values->slopes[g_array_index(group->members, int, k)] -= step->gradient[shift.from];
    values->values[shift.to] = (float)change[shift.to];
    values->up[shift.to] = 1;
    if (shift.from >= 0)
        values->costs[shift.to] = projection.norm == DV_NORM_LINF
                                      ? MAX(values->costs[shift.to], values->costs[shift.from])
                                      : hypotf(values->costs[shift.to], values->costs[shift.from]);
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
