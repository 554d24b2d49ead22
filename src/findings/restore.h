/* Brings a new campaign up to where a folder's record ends. There is no checkpoint that could go stale: the
 * attempts have a fixed order, and the models see each saved finding again to give its coverage. */
#pragma once

#include "findings/description.h"

/* Stops at the first attempt whose line or images are missing or damaged, and cuts the lists there. It
 * refuses, and cuts nothing, if a whole record does not fit the seeds or the models. */
bool dv_restore(DvCampaign *campaign, DvRunner *runner, const DvDescription *run, DvFolder *folder,
                GCancellable *cancellable, GError **error);
