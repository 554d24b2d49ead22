/* How easily a run's seeds broke. Nearly all break in the end, so what counts is the share that break within
 * a distance. Each seed on which the models first agreed counts once, with its nearest finding. An input
 * whose answer is not finite breaks its seed too. */
#pragma once

#include "findings/catalog.h"

typedef struct {
    double distance; /* L2; infinite if it never broke */
    int seed_class;
    int dissenter; /* DV_UNSET if it never broke */
} DvBreak;

/* DvBreak for each seed, nearest first. */
GArray *dv_breakage_measure(const DvCatalog *catalog);

/* How many seeds broke within `distance`. */
int dv_breakage_count(const GArray *breaks, double distance);
