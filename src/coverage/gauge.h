/* Reads a layer's raw neurons, in either unit, from one item of a runner's last forward pass. */
#pragma once

#include "suite/runner.h"

typedef struct {
    DvRunner *runner;
    int item;
    GCancellable *cancellable; /* For a profile that has to be made. May be NULL */
    float *values;
    int room;
} DvGauge;

/* The result lasts until the next call. Elements are in HWC order. */
float *dv_gauge_read(DvGauge *gauge, int model, const DvLayer *layer, DvUnit unit, GError **error);
void dv_gauge_clear(DvGauge *gauge);

/* Sets the places of the `k` largest of `count` values that lie `stride` apart, the largest first. Ties go to
 * the lower place. Returns how many there are. */
int dv_find_largest(const float *values, int count, int stride, int k, int *places);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvGauge, dv_gauge_clear)
