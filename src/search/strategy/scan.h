/* `nearest`, where the changes lie on one line, as those of `light` do. The slope at the seed says little
 * about that line, so it looks outward on both sides, always on the nearer, and halves any stretch that may
 * hold a finding. It needs no gradient. */
#pragma once

#include "search/strategy/strategy.h"

extern const DvStrategy dv_scan_strategy;
