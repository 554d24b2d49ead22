/* Why the models answer as they do at the timeline's position. */
#pragma once

#include "app/model/lenses/lens.h"
#include "app/model/why-model.h"

G_DECLARE_FINAL_TYPE(DvWhyLens, dv_why_lens, DV, WHY_LENS, DvViewModel)

extern const DvLensKind dv_why_lens_kind;

DvWhyModel *dv_why_lens_get_model(DvWhyLens *self);
