/* Reads a layer's raw neurons, in either unit, from one item of a runner's last forward pass. */
#pragma once

#include "runtime/runner.h"

typedef struct {
    DvRunner *runner;
    int item;
    GCancellable *cancellable; /* For a profile that has to be made. May be NULL */
    float *values;
    int room;
} DvActivationReader;

/* The result lasts until the next call. Elements are in HWC order. */
float *dv_activations_read(DvActivationReader *reader, int model, const DvLayer *layer, DvUnit unit,
                           GError **error);
/* Whether a model's answer to an item is finite. If it is not, none of that model's neurons count. */
bool dv_activations_count(const DvRunner *runner, int item, int model);

void dv_activation_reader_clear(DvActivationReader *reader);

/* Sets the places of the `k` largest of `count` values that lie `stride` apart, the largest first. Ties go to
 * the lower place. Returns how many there are. */
int dv_find_largest(const float *values, int count, int stride, int k, int *places);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvActivationReader, dv_activation_reader_clear)
