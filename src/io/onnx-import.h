/* What the ONNX reader's two halves share: onnx-read.c walks the file, onnx-ops.c translates each operator.
 */
#pragma once

#include "io/onnx.h"
#include "onnx.pb-c.h"

enum {
    DV_ONNX_FLOAT = 1,
    DV_ONNX_INT64 = 7,
};

/* A value that depends on the input: the node that holds it, and the order in which the file sees its axes.
 */
typedef struct {
    int node;
    DvLayout layout;
} DvOnnxValue;

typedef struct {
    DvGraph *graph;
    GHashTable *values;    /* name → DvOnnxValue */
    GHashTable *constants; /* name → Pb__Tensor, borrowed */
    GHashTable *readers;   /* name → how many nodes and outputs read it */
    GHashTable *forks;     /* The graph nodes whose values have more than one reader, under any name */
    gint64 batch;          /* As the input fixes it, or 0 */
} DvOnnxImport;

/* Where element `i` of a convolution's weights, [unit][channel][tap] in a file, lies in a graph node's. */
static inline int dv_onnx_conv_index(int i, int taps, int channels)
{
    return (i / taps / channels * taps + i % taps) * channels + i / taps % channels;
}

/* Gives a value a name. The name is borrowed. */
void dv_onnx_define(DvOnnxImport *import, char *name, DvOnnxValue value);

bool dv_onnx_is_supported(const Pb__Node *node);

/* Adds what a supported node computes to the graph, and defines its first output. */
bool dv_onnx_import_node(DvOnnxImport *import, const Pb__Node *node, GError **error);

/* A node's name, or else its first output's. */
const char *dv_onnx_get_node_name(const Pb__Node *node);

/* A constant's values, checked against its shape. `count` is set to how many there are. Free the result. */
float *dv_onnx_dup_floats(const Pb__Tensor *tensor, int *count, GError **error);
gint64 *dv_onnx_dup_ints(const Pb__Tensor *tensor, int *count, GError **error);
