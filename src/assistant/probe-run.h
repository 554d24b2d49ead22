/* Tries out a draft: loads its models, and asks them about a sample of its seeds. */
#pragma once

#include "assistant/probe.h"

/* Trouble with a file is part of the result. This fails if it is cancelled, or gets no threads. */
DvPreprocessingProbe *dv_probe_run(const DvDraft *draft, const DvBackend *backend, int threads,
                                   GCancellable *cancellable, GError **error);
