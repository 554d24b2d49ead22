/* Setting the parameters of the light, the camera or the weather by hand. It starts from the step at the
 * cursor. The models look at the latest values, and the timeline is left as it is. */
#pragma once

#include "app/model/lenses/lens.h"

typedef struct {
    const DvTimeline *timeline;
    DvHandles handles; /* None under a constraint that has no such parameters */
    GPtrArray *frames; /* The seed's, and then what the models make of the handles once they have looked */
} DvHand;

G_DECLARE_FINAL_TYPE(DvHandLens, dv_hand_lens, DV, HAND_LENS, DvViewModel)

extern const DvLensKind dv_hand_lens_kind;

const DvHand *dv_hand_lens_get(DvHandLens *self);
/* A value beyond the handle's ends gets its end. */
void dv_hand_lens_set(DvHandLens *self, int handle, double value);
/* Back to the seed. */
void dv_hand_lens_reset(DvHandLens *self);
