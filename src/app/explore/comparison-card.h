/* The pinned ascent against the one on screen: the settings that differ, and how each came out. */
#pragma once

#include "app/model/timeline-model.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvComparisonCard, dv_comparison_card, DV, COMPARISON_CARD, GtkBox)

void dv_comparison_card_bind(DvComparisonCard *self, DvTimelineModel *model);
