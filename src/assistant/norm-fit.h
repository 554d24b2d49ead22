/* How well inputs fit a model's first batch norm. That layer remembers the mean and the deviation that each
 * of its channels had in training, and only the right preprocessing brings them back. */
#pragma once

#include "backend/backend.h"

typedef struct DvNormFit DvNormFit;

/* The graph must have a first norm, and outlive this. */
DvNormFit *dv_norm_fit_new(const DvBackend *backend, const DvGraph *graph, GError **error);
void dv_norm_fit_free(DvNormFit *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvNormFit, dv_norm_fit_free)

bool dv_norm_fit_add(DvNormFit *self, const float *input, GCancellable *cancellable, GError **error);
/* From 0 up to 1, for inputs just like those of training. NAN if there were too few to tell. */
double dv_norm_fit_get(const DvNormFit *self);
