/* One input of either kind: an image, or features. Runs store an image as PNG, a table's features as CSV and
 * a vocabulary's as a list. */
#pragma once

#include "graph/shape.h"
#include "io/vector.h"

typedef struct {
    DvShape shape;        /* Flat for features */
    DvFeatures *features; /* NULL for an image */
    float *pixels;
    DvVector *vector;
} DvInput;

/* The "input" object of a suite, recipe or run in the folder `base`. `features` stays NULL for images. */
bool dv_input_read_kind(const cJSON *json, const char *base, DvShape *shape, DvFeatures **features,
                        GError **error);
cJSON *dv_input_describe_kind(DvShape shape, const DvFeatures *features);

/* Room for an input, to be loaded or read into. It holds a reference to `features`. */
DvInput dv_input_make(DvShape shape, DvFeatures *features);
DvInput dv_input_copy(DvInput input);
void dv_input_clear(DvInput *input);

/* Of a stored input's file, without the dot. */
const char *dv_input_get_ending(const DvFeatures *features);
GBytes *dv_input_encode(DvInput input);
bool dv_input_load(DvInput *input, const char *path, GError **error);

/* Sets all the values that a model takes. */
void dv_input_expand(DvInput input, float *values);

bool dv_inputs_equal(DvInput a, DvInput b);

/* With pixels in 0..1, and features in their deviations. `l0` counts the values that differ. */
typedef struct {
    int l0;
    double l1, l2, linf;
} DvDistances;

DvDistances dv_inputs_measure(DvInput seed, DvInput input);
DvDistances dv_distances_measure(const float *seed, const float *input, int size);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvInput, dv_input_clear)
