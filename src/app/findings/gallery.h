/* The review's findings as a grid of tiles. Only those in sight are drawn, and have their images read. */
#pragma once

#include "app/model/review-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvGallery, dv_gallery, DV, GALLERY, AdwBin)

void dv_gallery_bind(DvGallery *self, DvReviewModel *model);
/* Puts the keyboard's focus on the current finding. */
void dv_gallery_focus(DvGallery *self);
/* Whether every tile in sight has its image. */
bool dv_gallery_is_complete(DvGallery *self);
