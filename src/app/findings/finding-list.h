/* The review's selection as a list for GTK. Its items are empty: a view draws whichever finding is at their
 * position, so a new order or filter costs the same for a hundred thousand as for ten. */
#pragma once

#include "app/model/review-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvFindingList, dv_finding_list, DV, FINDING_LIST, GObject)

GtkSelectionModel *dv_finding_list_new(DvReviewModel *model);
