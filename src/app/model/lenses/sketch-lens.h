/* Drawing on a seed. The models look at the latest state of the drawing, and the timeline is left as it is.
 */
#pragma once

#include "app/model/lenses/lens.h"
#include "teach/brush.h"

typedef struct {
    DvInput input;  /* Without pixels until the lens is first active */
    DvFrame *frame; /* What the models make of it, or NULL */
} DvSketch;

G_DECLARE_FINAL_TYPE(DvSketchLens, dv_sketch_lens, DV, SKETCH_LENS, DvViewModel)

extern const DvLensKind dv_sketch_lens_kind;

const DvSketch *dv_sketch_lens_get(DvSketchLens *self);
/* Before each stroke that is to be undone by itself. */
void dv_sketch_lens_mark(DvSketchLens *self);
bool dv_sketch_lens_can_undo(DvSketchLens *self);
void dv_sketch_lens_undo(DvSketchLens *self);
/* In the image's own pixels. */
void dv_sketch_lens_stroke(DvSketchLens *self, DvBrush brush, double from_x, double from_y, double to_x,
                           double to_y);
/* Starts again, from the seed or from black. */
void dv_sketch_lens_reset(DvSketchLens *self, bool blank);
/* Saves it among the person's drawings. If those are the seeds, it is begun and `saved` gets no path. If not,
 * `saved` gets their folder. */
void dv_sketch_lens_keep(DvSketchLens *self, DvSavedFunc saved, gpointer data);
