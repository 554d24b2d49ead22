/* When the models' values count as a disagreement, in regression. */
#pragma once

#include "runtime/runner.h"
#include "settings/settings.h"

/* What the values of one input are held against. */
typedef struct {
    int n_models;
    double gap;
    double margin; /* A further share of the gap that an offset must exceed */
    bool opposite_signs;
    DvOracle oracle;
    double references[DV_MAX_MODELS]; /* Unless it is a disagreement: the true value, or each model's first */
} DvGap;

/* `first` are the answers for the seed, and `truth` may be NAN unless the oracle is the label. */
DvGap dv_gap_begin(int n_models, DvOracle oracle, const DvAnswer *first, double truth);
void dv_gap_take_settings(DvGap *gap, const DvSettings *settings);

/* A model's value minus what it is held against: its reference, or the value of the model farthest from it.
 */
double dv_gap_get_offset(const DvGap *gap, const DvAnswer *answers, int model);
int dv_gap_find_farthest(const DvGap *gap, const DvAnswer *answers, int model);

/* The largest offset, without its sign. */
double dv_gap_measure(const DvGap *gap, const DvAnswer *answers);

/* What an offset must have to spare: `margin`, or more if the values are large. */
double dv_gap_get_spare(const DvGap *gap, const DvAnswer *answers, double margin);

/* Whether a model is off by more than the gap, with that to spare. */
bool dv_gap_is_exceeded(const DvGap *gap, const DvAnswer *answers, int model, double margin);

/* Whether the answers make a finding under `stop`. */
bool dv_gap_is_split(const DvGap *gap, const DvAnswer *answers, DvStop stop, int target, double margin);

/* The model farthest from the median, or from its reference. Among equals, `target`. */
int dv_gap_find_dissenter(const DvGap *gap, const DvAnswer *answers, int target);

/* On which side a model lies of its reference, or of the others' median. */
DvSide dv_gap_get_side(const DvGap *gap, const DvAnswer *answers, int model);

/* How far a model is from making a finding, on the scale of a classifier's margins: about DV_GAP_MARGIN while
 * it is not off at all, and negative once it is. */
#define DV_GAP_MARGIN 4
float dv_gap_get_margin(const DvGap *gap, const DvAnswer *answers, int model, double margin);

/* The model to blame for a disagreement: the farthest from `truth`, or the dissenter if that is NAN. */
int dv_values_blame(const double *values, int count, double truth, int dissenter);

/* The median of the values, without that of `except` (DV_UNSET for none) if there are others. */
double dv_values_get_median(const double *values, int count, int except);
