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

/* Writes pets/suite.json, with three models of tags whose logits for the features x and y are:
 *
 *          cat      dog      sky
 *      a   x − 1    y − 4    20      It ends in sigmoids
 *      b   x − 3    y − 8    20      It ends in the logits
 *      c   x − 3    y − 8    20      It ends in a mean of sigmoids
 *
 * So a alone gives cat for 1 < x ≤ 3, and dog for 4 < y ≤ 8. As a choice among classes, all would say sky.
 * The seeds are (0, 0), (−5, 9), and (2, 0), on which the models differ already. Dog is spelt "=<dog>". */
void dv_test_write_pets(void);
/* These replace parts of it. `tail` makes the output y from the logits z, as in support/sketch.h. */
void dv_test_write_pet_model(const char *name, double cat, double dog, const char *tail);
void dv_test_write_pet_suite(const char *task);
#define DV_TEST_SIGMOIDS "y = Sigmoid z"
