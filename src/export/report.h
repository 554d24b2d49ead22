/* One HTML file with a run's totals, graphs, cases and settings. It has no scripts, and loads nothing. */
#pragma once

#include "findings/query.h"

/* The totals and graphs are the whole run's; the matrix and the cases are the selection's. `beside` may be
 * NULL. */
GBytes *dv_report_encode(const DvSelection *selection, const DvCatalog *beside);
