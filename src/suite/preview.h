/* A look at a suite before its models have been loaded. */
#pragma once

#include "io/input.h"

/* The first seed of a suite of large images, whose models take a while. For any other suite, and if anything
 * is amiss, the result has no pixels: loading the suite will say what. */
DvInput dv_suite_preview(const char *where);
