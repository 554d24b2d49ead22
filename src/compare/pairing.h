/* Begins a comparison: makes a suite of a reference and its candidate in a folder, and a campaign on that
 * suite. */
#pragma once

#include "assistant/draft.h"
#include "findings/recorder.h"

/* The draft has the reference and the candidate, or the reference and a twin. The candidate gets the
 * reference's preprocessing, unless it has been given one or has config files. A failure leaves nothing
 * behind. */
DvRecorder *dv_pairing_start(const DvDraft *draft, const char *folder, const DvChoices *choices,
                             DvRunContext context, GError **error);

/* Refuses the settings of a run that is no comparison. */
bool dv_pairing_check_settings(const DvSettings *settings, GError **error);
