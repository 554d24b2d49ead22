/* Runs the models on many inputs, on several threads and in constant memory. */
#pragma once

#include "runtime/run-context.h"
#include "runtime/runner.h"

typedef struct {
    const DvSeeds *seeds;
    const int *indices; /* NULL for the first `count` */
    int count;
    const char *stage;

    /* Called in no set order. The runner is the thread's own, and holds the input at `place` as item 0. */
    bool (*take)(DvRunner *runner, int thread, int place, void *data, GError **error);
    void *data;
} DvScan;

/* It uses at most the run context's threads, numbered from 0. */
bool dv_scan(const DvRunner *runner, const DvScan *scan, const DvRunContext *context, GError **error);
