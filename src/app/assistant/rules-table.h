/* The columns of the draft's CSV file, a page at a time, each with its use and its rule to edit. */
#pragma once

#include "app/model/assistant-model.h"

#include <gtk/gtk.h>

G_DECLARE_FINAL_TYPE(DvRulesTable, dv_rules_table, DV, RULES_TABLE, GtkBox)

GtkWidget *dv_rules_table_new(DvAssistantModel *model);
