/* How Explore's pictures are looked at: the zoom and pan that they share, the comparison with the seed, the
 * amplification, and the pixel that is read out. */
#pragma once

#include "app/model/setup-model.h"
#include "draw/viewing.h"

#define DV_MOST_GAIN 64

G_DECLARE_FINAL_TYPE(DvViewerModel, dv_viewer_model, DV, VIEWER_MODEL, DvViewModel)

DvViewerModel *dv_viewer_model_new(const DvSetup *setup);
const DvViewing *dv_viewer_model_get(DvViewerModel *self);

/* `x` and `y` are the place that holds still, in shares of the frame. */
void dv_viewer_model_zoom(DvViewerModel *self, double zoom, double x, double y);
/* Doubles or halves the zoom, about the pixel that is read out or else the middle. 0 shows the whole. */
void dv_viewer_model_step_zoom(DvViewerModel *self, int direction);
void dv_viewer_model_pan(DvViewerModel *self, double dx, double dy);

/* Reads out the pixel there, or none if that is outside the picture. */
void dv_viewer_model_read(DvViewerModel *self, int column, int row);
/* Moves the read-out, which starts in the middle, and pans to keep it in sight. */
void dv_viewer_model_move_reading(DvViewerModel *self, int dx, int dy);

void dv_viewer_model_compare(DvViewerModel *self, DvComparing comparing);
/* Only a wipe can be moved. */
void dv_viewer_model_set_wipe(DvViewerModel *self, double share);
/* A gain outside 1 to DV_MOST_GAIN gives a notice. */
void dv_viewer_model_amplify(DvViewerModel *self, int gain);
