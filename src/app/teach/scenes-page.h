/* The start page: a card for each prepared scene, which a click plays. */
#pragma once

#include "app/model/scenes-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvScenesPage, dv_scenes_page, DV, SCENES_PAGE, AdwBin)

GtkWidget *dv_scenes_page_new(DvScenesModel *model);
