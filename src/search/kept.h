/* The findings that a strategy keeps on its way, if it does not stop at the first. Each is a copy of the
 * ascent as it was then, which has ended as a finding. They never change, so the copies of an ascent share
 * them. */
#pragma once

#include "search/ascent.h"

/* Keeps the ascent as it is now. */
void dv_kept_add(DvAscent *ascent);
void dv_kept_clear(DvAscent *ascent);

int dv_kept_count(const DvAscent *ascent);
const DvAscent *dv_kept_get(const DvAscent *ascent, int index);

/* Whether one of them has the input that the ascent has now. */
bool dv_kept_have_input(const DvAscent *ascent);

/* Whether one more would take too much memory. */
bool dv_kept_are_full(const DvAscent *ascent);

/* Adds what they cover. */
void dv_kept_cover(const DvAscent *ascent, DvCoverage *coverage);
