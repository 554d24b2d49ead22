/* One setting in the sidebar. Its declaration decides what it looks like. */
#pragma once

#include "app/widgets.h"

#define DV_TYPE_SETTING_ROW (dv_setting_row_get_type())
G_DECLARE_FINAL_TYPE(DvSettingRow, dv_setting_row, DV, SETTING_ROW, GtkBox)

GtkWidget *dv_setting_row_new(DvSession *session, const DvSetting *setting);
