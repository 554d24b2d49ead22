/* Reads the sample of seeds that a probe's models are asked about. */
#pragma once

#include "assistant/probe.h"

/* A probe in the making. */
typedef struct {
    DvPreprocessingProbe *probe;
    const DvDraft *draft;
    const DvBackend *backend;
    GCancellable *cancellable;
    DvModelFile files[DV_MAX_MODELS];
    bool has_lone_output;
    float *values; /* Of the sample */
} DvBench;

/* Sets the probe's columns and features, or its problem. */
void dv_probe_read_table(DvBench *bench);
void dv_probe_open_seeds(DvBench *bench);
