/* One of a page's options. */
#pragma once

#include "app/model/options-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvOptionRow, dv_option_row, DV, OPTION_ROW, GtkBox)

GtkWidget *dv_option_row_new(DvOptionsModel *model, int index, const DvSuite *suite);
