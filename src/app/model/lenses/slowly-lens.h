/* One step, slowly: the anatomy of the step that follows the position, or at the end of the one that led
 * there. */
#pragma once

#include "app/model/lenses/lens.h"
#include "teach/anatomy.h"

typedef struct {
    const DvTimeline *timeline;
    DvAnatomy *anatomy; /* NULL until it is ready */
    DvPhase phase;
} DvSlowStep;

G_DECLARE_FINAL_TYPE(DvSlowlyLens, dv_slowly_lens, DV, SLOWLY_LENS, DvViewModel)

extern const DvLensKind dv_slowly_lens_kind;

const DvSlowStep *dv_slowly_lens_get(DvSlowlyLens *self);
void dv_slowly_lens_set_phase(DvSlowlyLens *self, DvPhase phase);
/* One phase on or back, into the next step or the one before. */
void dv_slowly_lens_step(DvSlowlyLens *self, int direction);
