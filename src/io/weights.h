/* Named tensors, as Keras and safetensors files hold them. */
#pragma once

#include "base/numbers.h"
#include "graph/builder.h"

typedef struct {
    char *layer; /* In a Keras file, its group. Else NULL */
    char *name;
    DvDims dims;
    DvNumberType type;
    const guint8 *data; /* Within `bytes` */
} DvWeight;

typedef enum {
    DV_NAMED_AS_IN_TORCH,
    DV_NAMED_BY_LAYER, /* Keras's .h5: a group for each outermost layer, in the model's order */
    DV_NAMED_BY_CLASS, /* Keras's .weights.h5: groups such as "layers/conv2d_1", in no order */
} DvNaming;

typedef enum {
    DV_KERAS_ON_USUAL, /* TensorFlow, and the back ends that copy it */
    DV_KERAS_ON_THEANO,
    DV_KERAS_ON_OTHER,
} DvKerasBackend;

/* The Keras that saved a file. */
typedef struct {
    int major, minor; /* 0 if the file does not say */
    DvKerasBackend backend;
} DvKerasOrigin;

typedef struct {
    GBytes *bytes;
    GArray *list; /* DvWeight, in a Keras file's own order */
    DvNaming naming;
    DvKerasOrigin origin;
    GHashTable *titles;  /* A group's path → the name of its layer, where a .weights.h5 has that */
    char *configuration; /* Keras's JSON on the layers, or NULL */
} DvWeights;

DvWeights *dv_weights_new(GBytes *bytes, DvNaming naming);
void dv_weights_free(DvWeights *weights);
/* Copies the names. Refuses a tensor that is too large, or that does not lie in `length` bytes from `offset`.
 */
bool dv_weights_add(DvWeights *weights, DvWeight weight, double offset, double length, GError **error);

static inline float dv_weight_get(const DvWeight *weight, gsize i)
{
    return (float)dv_number_read(weight->type, weight->data + i * weight->type.size);
}

/* Reads the values of "keras_version" and "backend". Either may be NULL. */
void dv_weights_set_origin(DvWeights *weights, const char *version, const char *backend);
/* The group of a model's layer number `index` of a kind, from 0. Free it. */
char *dv_weights_name_group(const char *prefix, const char *kind, int index);

/* Gives a recipe's graph its weights, and fuses it. Keras's are taken in order, and others by PyTorch's
 * names. */
bool dv_weights_fill(const DvWeights *weights, DvGraph *graph, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvWeights, dv_weights_free)
