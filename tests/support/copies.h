/* Copies of LeNet-5 for the tests of `compare`. */
#pragma once

#include "support/runs.h"

typedef enum {
    DV_TEST_EXACT,
    DV_TEST_SWAPPED, /* The classes 3 and 5 */
    DV_TEST_NOISY,   /* In dense1 */
    DV_TEST_OVERFLOWING,
} DvTestFault;

const char *dv_test_get_lenet(void);
/* Unless it is `named`, its layers have numbers for names. */
const char *dv_test_write_copy(const char *name, DvTestFault fault, bool named);

/* The arguments of `compare` for LeNet-5 and a candidate, on so many labelled digits and with a small budget.
 */
const char *dv_test_compare(const char *candidate, int seeds);
/* The command of tests/runtime/mock.c for a model, with its further arguments. */
const char *dv_test_mock_command(const char *model, const char *manner);
