/* One HTML file with a run's totals, graphs, cases and settings. It has no scripts, and loads nothing. */
#pragma once

#include "findings/query.h"

/* Each explanation is a picture of up to a megabyte. */
#define DV_MOST_EXPLAINED 24

/* The totals and graphs are the whole run's; the matrix and the cases are the selection's. `beside` may be
 * NULL. `whys` holds a DvWhy for each of the first few cases. */
GBytes *dv_report_encode(const DvSelection *selection, const DvCatalog *beside, const GPtrArray *whys);

/* Pointers to the selection's DvHit, in the report's order: those with a star or a note first. */
GPtrArray *dv_report_list_cases(const DvSelection *selection);
