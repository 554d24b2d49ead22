/* What the files of a trial share. */
#pragma once

#include "suite/trial.h"

typedef struct {
    DvTrial *trial;
    const DvDraft *draft;
    const DvBackend *backend;
    GCancellable *cancellable;
    DvModelFile files[DV_MAX_MODELS];
    bool has_lone_output;
    float *values; /* Of the sample */
} DvBench;

/* Keeps the first. */
void dv_trial_keep_problem(char **problem, GError *taken);

/* Sets the trial's columns and features, or its problem. */
void dv_trial_read_table(DvBench *bench);
void dv_trial_open_seeds(DvBench *bench);

/* Of one feature, under one of the preprocessings for tables. */
void dv_trial_get_scaling(const DvTrial *trial, DvPreprocessing which, int feature, double *mean,
                          double *std);
