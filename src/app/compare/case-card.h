/* One input on which a reference and its candidate disagree, with buttons that open it in Explore and in Why.
 */
#pragma once

#include "app/widgets.h"
#include "compare/comparison.h"

/* It keeps the comparison, which holds the case. */
GtkWidget *dv_case_card_new(DvComparison *comparison, const DvCase *entry);
