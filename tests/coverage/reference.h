/* Coverage of a LeNet, computed apart from the engine: in float64, with the plainest loops. */
#pragma once

#include "support/support.h"

/* Each counted layer's neurons for one seed, as an array of GArray of doubles. */
GPtrArray *dv_reference_measure(const DvModel *model, const DvSeeds *seeds, int index, DvUnit unit,
                                bool scaled);

/* `training` and `inputs` hold what dv_reference_measure() gives. */
int dv_reference_count(const GPtrArray *training, const GPtrArray *inputs, DvCoverageRule rule);
