/* For tests of runs' folders. Names are in the test's folder. */
#pragma once

#include "support/support.h"

/* Runs diverge-cli with --json, which must succeed. */
const cJSON *dv_test_json(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Runs it, and checks for bad input whose message holds `part`. */
void dv_test_assert_bad(const char *arguments, const char *part);
/* Runs a shell's command in which $CLI is diverge-cli. */
DvTestCall dv_test_shell(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* The lines of a file of one JSON object a line, as an array. */
const cJSON *dv_test_read_lines(const char *name);
const cJSON *dv_test_read_json(const char *name);
bool dv_test_exists(const char *name);
/* Lists, images, coverage and totals must be the same, byte for byte. Only the time may differ. */
void dv_test_assert_same_run(const char *one, const char *other);

/* Writes NAME/suite.json for the test digits, with copies of LeNets such as "145". `more` is further JSON
 * keys, each with its comma. */
const char *dv_test_write_suite(const char *name, const char *lenets, const char *more);
/* Writes NAME-images and NAME-labels, with the first digits of MNIST's "train" or "t10k". */
void dv_test_write_digits(const char *name, const char *set, int count);
/* As dv_test_write_suite(), with that many training digits in NAME/training-images. */
const char *dv_test_write_trained(const char *name, const char *lenets, int count);
/* Until the test ends, the bundled suite "digits" has only its first seeds and training digits. */
void dv_test_shrink_digits(int seeds, int training);
/* Caches profiles in the folder "profiles" until the test ends. Otherwise they are kept nowhere. */
void dv_test_keep_profiles(void);
/* Class names that must stay plain text everywhere. */
#define DV_TEST_HOSTILE_CLASSES                                                                              \
    "'classes': ['<script>', '=1+1', '../x', 'a,b', 'A,B', '@x', '/', '..', '&amp;', '-2'],"
