/* Gives the objective's two terms the weights that λ2 says, whatever the suite. */
#pragma once

#include "search/step-args.h"

/* A strategy's `redirect`. It scales the gradient of each term to length 1, adds them as difference + λ2 ·
 * coverage, and adds half of the last step's direction. */
void dv_balance_terms(const DvStepArgs *step);
