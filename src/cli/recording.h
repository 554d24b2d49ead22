/* What the commands share that write a campaign to a folder, and go on with one. */
#pragma once

#include "cli/command.h"
#include "findings/recorder.h"

/* The command that began a run may be given again with --resume, but may not change it. `out` may be NULL. */
bool dv_recording_check_unchanged(const DvInvocation *call, const char *folder, const char *out,
                                  GError **error);

/* Runs it with a bar of progress. If it does not come to its end, the error says how to go on, and `is_saved`
 * whether its totals are up to date. */
bool dv_recording_carry_out(const DvInvocation *call, DvRecorder *recorder, bool *is_saved, GError **error);
