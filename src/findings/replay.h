/* Takes a recorded ascent again, step by step. */
#pragma once

#include "campaign/explorer.h"
#include "findings/catalog.h"

/* An explorer on a description's suite and seeds. `suite` and `seeds` say where they are if they have moved.
 */
DvExplorer *dv_replay_open(const DvDescription *description, const char *suite, const char *seeds,
                           DvDevice device, GCancellable *cancellable, GError **error);

/* The frames of a record from step 0, under `description`'s settings. There are fewer than the record's steps
 * if the ascent now ends sooner. They are shown against `coverage`, which does not steer them. */
GPtrArray *dv_replay(DvExplorer *explorer, const DvDescription *description, const cJSON *record,
                     DvCoverage *coverage, GError **error);

/* The same for a run's finding. It refuses models or a seed that are not the run's. `exact` is set to whether
 * the last frame is the saved image, as it always is with the kernels that made it. */
GPtrArray *dv_replay_finding(DvExplorer *explorer, const DvDescription *run, const DvFinding *finding,
                             DvCoverage *coverage, bool *exact, GError **error);
