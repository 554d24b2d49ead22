/* A branching program beside a small network, under the same two inputs. */
#pragma once

#include "app/model/lenses/lens.h"
#include "teach/toy.h"

G_DECLARE_FINAL_TYPE(DvToyLens, dv_toy_lens, DV, TOY_LENS, DvViewModel)

extern const DvLensKind dv_toy_lens_kind;

const DvToy *dv_toy_lens_get(DvToyLens *self);
void dv_toy_lens_try(DvToyLens *self, double speed, double distance);
void dv_toy_lens_forget(DvToyLens *self);
