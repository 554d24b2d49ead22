/* Explaining a run's findings, from their saved files. Nothing is replayed, so the seeds are not needed. */
#pragma once

#include "explain/explainer.h"
#include "findings/catalog.h"

/* The run's suite, from `moved` if that is not NULL. It refuses other models than the run's. */
DvSuite *dv_explain_load_suite(const DvDescription *run, const char *moved, GError **error);

DvExplainer *dv_explainer_new_for_finding(DvSuite *suite, const DvDescription *run, const DvFinding *finding,
                                          GError **error);

/* All of it at once. The context hears how far it is. */
DvExplanation *dv_explain_finding(DvSuite *suite, DvRunner *runner, const DvDescription *run,
                                  const DvFinding *finding, const DvRunContext *context, GError **error);
