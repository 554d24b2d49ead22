/* One setting in the sidebar. Its declaration decides what it looks like. */
#pragma once

#include "app/model/live-preview.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSettingRow, dv_setting_row, DV, SETTING_ROW, GtkBox)

/* The setup must have its suite. With `live`, which may be NULL, the timeline follows the slider. */
GtkWidget *dv_setting_row_new(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting);
