/* For the tests that run with DIVERGE_CUDA_PLUGIN set to the emulation. */
#pragma once

#include "gpu/emulation/emulation.h"

/* Its failures and its memory are put back when the test ends. */
DvEmulation *dv_test_get_emulation(void);
