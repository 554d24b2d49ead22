/* gcov's count of the lines that the `plain` operators run. It needs the probe, which only a build folder
 * has. */
#pragma once

#include <gio/gio.h>

#include "suite/suite.h"

/* The share of the lines that one model's forward passes run, in the functions that they enter. NAN if it
 * fails. */
double dv_measure_line_coverage(const DvSuite *suite, int model, const DvSeeds *seeds, const int *indices,
                                int count, GCancellable *cancellable, GError **error);
