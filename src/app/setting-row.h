/* One setting in the sidebar. Its declaration decides what it looks like. */
#pragma once

#include "app/model/live-preview.h"
#include "app/widgets.h"

G_DECLARE_FINAL_TYPE(DvSettingRow, dv_setting_row, DV, SETTING_ROW, GtkBox)

/* The setup must have its suite. With `live`, which may be NULL, the timeline follows the slider. */
GtkWidget *dv_setting_row_new(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting);
/* One for Explore's first settings or its advanced ones, which is shown only while its setting belongs there.
 */
GtkWidget *dv_setting_row_new_for_sidebar(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting,
                                          bool is_first);
/* One with no room for its help. */
GtkWidget *dv_setting_row_new_for_strip(DvSetupModel *model, DvLivePreview *live, const DvSetting *setting);
