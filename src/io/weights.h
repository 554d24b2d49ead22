/* Named tensors, as Keras and safetensors files hold them. */
#pragma once

#include "base/numbers.h"
#include "graph/builder.h"

typedef struct {
    char *layer; /* In a Keras file, the outermost layer that it belongs to. Else NULL */
    char *name;
    DvDims dims;
    DvNumberType type;
    const guint8 *data; /* Within `bytes` */
} DvWeight;

typedef struct {
    GBytes *bytes;
    GArray *list; /* DvWeight, in a Keras file's own order */
    bool from_keras;
    char *configuration; /* Keras's JSON on the layers, or NULL */
} DvWeights;

DvWeights *dv_weights_new(GBytes *bytes, bool from_keras);
void dv_weights_free(DvWeights *weights);
/* Copies the names. Refuses a tensor that is too large, or that does not lie in `length` bytes from `offset`.
 */
bool dv_weights_add(DvWeights *weights, DvWeight weight, double offset, double length, GError **error);

static inline float dv_weight_get(const DvWeight *weight, gsize i)
{
    return (float)dv_number_read(weight->type, weight->data + i * weight->type.size);
}

/* Gives a recipe's graph its weights, and fuses it. Keras's are taken in order, and others by PyTorch's
 * names. */
bool dv_weights_fill(const DvWeights *weights, DvGraph *graph, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvWeights, dv_weights_free)
