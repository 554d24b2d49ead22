/* While a slider moves, this takes the whole ascent again, so that the timeline follows the hand. */
#pragma once

#include "app/model/timeline-model.h"

G_DECLARE_FINAL_TYPE(DvLivePreview, dv_live_preview, DV, LIVE_PREVIEW, DvViewModel)

DvLivePreview *dv_live_preview_new(DvTimelineModel *timeline, DvOutcomesModel *outcomes);
/* Sets a setting. The timeline follows if it is paused at either end, and if the suite is quick enough. */
void dv_live_preview_slide(DvLivePreview *self, const DvSetting *setting, double value);
/* After any other change of the settings: takes the ascent again if what is on screen is a preview. */
void dv_live_preview_follow(DvLivePreview *self);
