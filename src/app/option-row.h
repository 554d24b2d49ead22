/* The rows and the actions for a table of options that the session holds. */
#pragma once

#include "app/widgets.h"

#define DV_TYPE_OPTION_ROW (dv_option_row_get_type())
G_DECLARE_FINAL_TYPE(DvOptionRow, dv_option_row, DV, OPTION_ROW, GtkBox)

GtkWidget *dv_option_row_new(DvSession *session, DvOptions *options, int index);

/* One for each, named PREFIX-NAME, which takes a value as a command line gives it. */
void dv_option_actions_add(GActionMap *map, DvSession *session, DvOptions *options, const char *prefix);
