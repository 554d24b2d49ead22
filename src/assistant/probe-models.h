/* The first part of a probe: loading a draft's models, and fitting them to one input and one set of classes.
 */
#pragma once

#include "assistant/probe.h"

/* Fills in the probe's models, input, framing, classes and source of seeds, or its problems. `files` has one
 * for each model, whose graph then takes the probe's input. Clear them. */
void dv_probe_load_models(DvPreprocessingProbe *probe, const DvDraft *draft, DvModelFile *files,
                          GCancellable *cancellable);
