/* One-hot groups under `rules`. A group's change moves a share of its single 1 from one feature to another,
 * and the feature that has got half of it takes it all. */
#pragma once

#include "search/constraint/projection.h"
#include "search/step-args.h"

/* The move within a group that the gradient favours most. */
typedef struct {
    int from, to; /* Features. `from` is -1 in a seed that has none of the group on */
    double slope; /* As that of a feature, for each deviation. 0 if there is no move */
    double room;  /* The most that can be moved */
} DvShift;

/* `change` has a value for each feature. */
DvShift dv_one_hot_choose_shift(const DvStepArgs *step, const DvFeatureGroup *group, const double *change);

/* For a projection, in whose `values` the whole group is held at 0: lets the feature that it may best switch
 * to stand for that switch. `to` is -1 if there is none. */
DvShift dv_one_hot_open(const DvStepArgs *step, const DvFeatureGroup *group, const double *change,
                        DvProjection projection, DvCoordinates *values);

/* `entries` has every feature's value, of which a group's are still unrounded. `to_whole` decides whether the
 * largest gain is enough. */
void dv_one_hot_round(const DvFeatureGroup *group, const DvVector *seed, GArray *entries,
                      double (*to_whole)(double));
