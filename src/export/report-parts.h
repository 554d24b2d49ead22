/* What the report of a run and that of a comparison share. */
#pragma once

#include "findings/description.h"

/* Pictures of the seed, the input and the change; or a table of the features that have changed most. */
void dv_report_add_change(GString *page, DvInput seed, DvInput input);
/* A sentence on how to read those. */
const char *dv_report_explain_cases(const DvDescription *run);
/* Its picture, if it is one. */
void dv_report_add_input(GString *page, DvInput input);

/* Where the two runs differ, it gives both values. */
void dv_report_add_settings(GString *page, const DvDescription *run, const DvDescription *other_run);
/* The checksums of their models, and their runtimes. */
void dv_report_add_sources(GString *page, const DvDescription *const *runs, int count);

/* The name of a run's folder. Free it. */
char *dv_report_name_run(const DvDescription *run);
