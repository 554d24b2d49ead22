/* A comparison as one HTML file, which leads with its conclusion. */
#pragma once

#include "compare/comparison.h"

#define DV_COMPARISON_REPORT "report.html"

/* Writes the report and comparison.json into its run's folder, in place of earlier ones. */
bool dv_comparison_save(const DvComparison *comparison, GError **error);
