/* Small suites of features, whose answers can be worked out by hand. */
#pragma once

/* Writes a model of one dense layer. `weights` has a row of `inputs` for each unit, with its bias after it.
 */
const char *dv_test_write_linear(const char *name, int inputs, int units, const float *weights);

/* Writes loans/suite.json, with two classifiers of five features, of which one is of each kind of rule, and
 * loans/rows.csv. */
const char *dv_test_write_loans(void);

/* Writes values/suite.json, with three models of x and y that give x, x + y and x + y / 4, and
 * values/rows.csv, whose true value is x. */
const char *dv_test_write_values(void);
