/* Labels that the models contradict are usually paired with the wrong seeds, or numbered in another way. */
#pragma once

#include "runtime/runner.h"

/* How a sample of labelled seeds has fared. */
typedef struct {
    bool regress;
    double tolerance; /* How far a value may lie from its label */
    int judged, contradicted;
} DvLabelTally;

DvLabelTally dv_label_tally_make(const DvSeeds *seeds, bool regress);
/* A label is contradicted if no model gives it. Answers that are not finite say nothing. */
void dv_label_tally_add(DvLabelTally *tally, double label, const DvAnswer *answers, int n_models);
/* Warns if that holds for most of them. */
void dv_label_tally_warn(const DvLabelTally *tally, const DvSource *source);

/* All three steps, on a sample of the seeds. It leaves the runner at some seed. Whatever goes wrong is left
 * for the work itself to report. `cancellable` may be NULL. */
void dv_labels_check(DvRunner *runner, const DvSeeds *seeds, GCancellable *cancellable);
/* The same on the CPU, for work that has no runner of its own. `other` may be NULL. */
void dv_labels_check_alone(const DvSuite *suite, const DvSeeds *seeds, const DvSeeds *other,
                           GCancellable *cancellable);
