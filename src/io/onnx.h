/* ONNX models in and out. docs/formats.md lists the operators. */
#pragma once

#include "graph/graph.h"

/* How a file orders the axes of its input. */
typedef enum {
    DV_LAYOUT_FLAT,
    DV_LAYOUT_NCHW,
    DV_LAYOUT_NHWC,
} DvLayout;

/* Messages say where in the model the trouble is, but leave naming the file to the caller. */
DvGraph *dv_onnx_decode(GBytes *bytes, DvLayout *layout, GError **error);

/* Reads a file. `layout` and `sha256` may be NULL; free the checksum. */
DvGraph *dv_onnx_load(const char *path, DvLayout *layout, char **sha256, GError **error);

/* The graph as an NCHW model of opset 13 with a dynamic batch. It must not hold a suite's preprocessing. */
GBytes *dv_onnx_encode(const DvGraph *graph, const char *name, const char *description);
