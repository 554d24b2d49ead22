/* The Explore page: the sidebar, the stage and the transport bar. */
#pragma once

#include "app/model/explore-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvExplorePage, dv_explore_page, DV, EXPLORE_PAGE, GtkBox)

GtkWidget *dv_explore_page_new(DvExploreModel *model);
