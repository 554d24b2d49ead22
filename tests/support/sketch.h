/* Small ONNX models from a line of text, and what a graph computes. */
#pragma once

#include "support/runs.h"

/* Writes a model in the test's folder, and returns its path. Semicolons part the statements:
 *   input x 1,4              an input and its shape
 *   output y 7               an output, with ONNX's number for its type unless it is float
 *   opset 19                 17 without this
 *   floats w 2,1 0.5,-inf    a stored tensor, its shape ("-" for none) and its values; "ints" are int64
 *   y,z = domain/Op x w a=1  a node; an attribute is a=1, a=0.5, a=[1,2] or a=text
 *   function F x y           a function of the domain "local", which takes all nodes up to the next one */
const char *dv_test_write_onnx(const char *name, const char *text);

const DvGraph *dv_test_load_graph(const char *path);

/* The values of `node`. Adds the gradient of the first of them to `gradient`, unless that is NULL. */
const float *dv_test_evaluate(const DvGraph *graph, int node, const float *input, float *gradient);
