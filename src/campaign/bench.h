/* Times the real step of the search: both passes, the neuron values, the constraint and the verdict. */
#pragma once

#include "search/ascent.h"

typedef struct {
    gint64 steps; /* Inputs advanced, over all threads */
    double seconds;
    int threads;
} DvBenchResult;

/* Steps `batch` inputs, shared among the threads, for about `seconds` and at least three times. An ascent
 * does not stop at a disagreement; it gives way to the next seed when its steps run out. Without `seeds` it
 * uses noise. */
bool dv_bench(const DvRunner *runner, const DvSeeds *seeds, const DvSettings *settings, int batch,
              int threads, double seconds, DvBenchResult *result, GError **error);
