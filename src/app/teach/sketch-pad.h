/* The lens in which a person draws a seed, or paints on one. */
#pragma once

#include "app/model/lenses/sketch-lens.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSketchPad, dv_sketch_pad, DV, SKETCH_PAD, GtkBox)

void dv_sketch_pad_bind(DvSketchPad *self, DvSketchLens *lens);
