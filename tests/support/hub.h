/* Small models in folders as Hugging Face has them. Names are in the test's folder. */
#pragma once

#include "support/runs.h"

/* LeNet-1 as timm would save it, with the digits' names. It sees 28×28 pixels in 0..1. */
const char *dv_test_write_timm_folder(const char *name);

/* LeNet-5 as Optimum would export it from transformers. It takes 56×56 pixels in −1..1, and its first class
 * is a background. */
const char *dv_test_write_optimum_folder(const char *name);

/* Thirty test digits at twice their size, in a sub-folder for each class. */
const char *dv_test_write_digit_folder(void);

/* Serves the folder "hub" as Hugging Face until the test ends, with downloads going to "cache". The first
 * model above is there as "acme/digits.v1". Returns the folder that it is downloaded to. */
const char *dv_test_serve_hub(void);

#define DV_TEST_HUB_FILES "hub/acme/digits.v1/resolve/0123456789012345678901234567890123456789"
