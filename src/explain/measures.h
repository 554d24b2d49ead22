/* The measures that need only one pass of a model. Each reads the runner's last forward pass. */
#pragma once

#include "explain/sites.h"
#include "runtime/runner.h"

/* Grad-CAM for an answer, on the grid of a node. Free the result. */
float *dv_measure_looks(DvRunner *runner, int model, int node, int answer, GCancellable *cancellable,
                        GError **error);

/* A node's values. Free the result. */
float *dv_measure_node(DvRunner *runner, int model, int node);

/* An array of those, one for each layer. */
GPtrArray *dv_measure_layers(DvRunner *runner, int model);

/* ‖now − seed‖ / ‖seed‖. It is NAN if only the seed's are all 0. */
double dv_measure_change(const float *seed, const float *now, int count);
