/* Small suites on the 14 seeds of tests/cases/seeds/halves. In 0..1, a seed's bright half adds up to
 * between 21.9 and 23, and its dark half to between 7.2 and 8.3. The first seven are bright on the left,
 * which is class 0. */
#pragma once

#include "support/runs.h"

/* A path in tests/cases, and one in tests/cases/models. */
const char *dv_test_case(const char *name);
const char *dv_test_case_model(const char *name);

/* Writes a model whose two logits are `left` times the sum of the left half, and `right` times that of the
 * right. */
const char *dv_test_write_halves_model(const char *name, float left, float right);

/* One that is right about the last seven seeds, and overflows on the first seven. */
const char *dv_test_write_overflowing_model(void);

/* Writes NAME/suite.json for two models, and a copy of the seeds in NAME/seeds. */
const char *dv_test_write_halves_suite(const char *name, const char *first, const char *second);
