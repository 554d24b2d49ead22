/* What the ONNX writer's two halves share: write.c builds messages, write-ops.c translates each operator. */
#pragma once

#include "io/onnx/onnx.h"
#include "io/onnx/types.h"
#include "onnx.pb-c.h"

/* Messages point into `memory`, which is freed in one go once they are packed. */
typedef struct {
    const DvGraph *graph;
    int opset;
    GPtrArray *memory, *nodes, *initializers;
    GHashTable *names;
    char **outputs;   /* The ONNX name of each graph node's values */
    const char *name; /* Of the graph node in hand */
    bool halves;      /* Weights are stored as float16 */
} DvWriter;

/* Its name, and its output's, is that of the graph node with `suffix`. `input` may be NULL. */
Pb__Node *dv_writer_add_node(DvWriter *writer, const char *op, const char *suffix, char *input);
void dv_writer_set_int(DvWriter *writer, Pb__Node *node, const char *name, int value);
void dv_writer_set_ints(DvWriter *writer, Pb__Node *node, const char *name, DvDims list);
void dv_writer_set_float(DvWriter *writer, Pb__Node *node, const char *name, float value);
/* These add a copy of a constant as the node's next input. */
void dv_writer_add_floats(DvWriter *writer, Pb__Node *node, const char *suffix, DvDims dims,
                          const float *values);
void dv_writer_add_weights(DvWriter *writer, Pb__Node *node, DvDims dims, const float *values);
void dv_writer_add_ints(DvWriter *writer, Pb__Node *node, int count, const int *values);

/* The oldest opset that has all that the graph needs. */
int dv_writer_choose_opset(const DvGraph *graph);
/* Returns the name of its values. */
char *dv_writer_write_node(DvWriter *writer, const DvNode *node);
