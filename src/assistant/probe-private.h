/* What the files of a probe share. */
#pragma once

#include "assistant/probe.h"

typedef struct {
    DvPreprocessingProbe *probe;
    const DvDraft *draft;
    const DvBackend *backend;
    GCancellable *cancellable;
    DvModelFile files[DV_MAX_MODELS];
    bool has_lone_output;
    float *values; /* Of the sample */
} DvBench;

/* Keeps the first. */
void dv_probe_keep_problem(char **problem, GError *taken);

/* Sets the probe's columns and features, or its problem. */
void dv_probe_read_table(DvBench *bench);
void dv_probe_open_seeds(DvBench *bench);

/* Of one feature, under one of the preprocessings for tables. */
void dv_probe_get_scaling(const DvPreprocessingProbe *probe, DvPreprocessing which, int feature, double *mean,
                          double *std);
