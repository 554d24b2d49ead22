/* ONNX models in and out. docs/models.md lists the operators. */
#pragma once

#include "io/model-file.h"

/* Takes the bytes. Messages say where in the model the trouble is, but leave naming the file to the caller.
 */
bool dv_onnx_decode(DvModelFile *file, GBytes *bytes, const char *folder, GError **error);

/* The graph as an NCHW model of opset 17, or 19 if it needs that, with a dynamic batch. Any preprocessing in
 * it must keep the channels' order. With `halves`, the weights of its layers are stored as float16. */
GBytes *dv_onnx_encode(const DvGraph *graph, const char *name, const char *description, bool halves);
