/* Where in a model to explain it. Both sites are places that every path to the answer goes through, so
 * nothing that matters passes them by. */
#pragma once

#include "suite/suite.h"

typedef struct {
    int looking;            /* Grad-CAM's node: the last with positions that bear on the answer. 0 if none */
    const DvLayer *carrier; /* The last such hidden layer, with or without positions. NULL if none */
} DvSites;

DvSites dv_sites_choose(const DvSuite *suite, int model);
