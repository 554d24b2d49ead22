/* What one phase of a step does, in plain words. */
#pragma once

#include "draw/narration.h"
#include "teach/anatomy.h"

/* Untranslated. */
extern const char *const dv_phase_labels[DV_N_PHASES];

DvNarration dv_narrate_phase(const DvAnatomy *anatomy, DvPhase phase);
