/* Which settings have an effect, under the others and in a suite. It all follows from the table of settings
 * and from what each piece says that it reads. */
#pragma once

#include "settings/settings.h"

/* The setting whose present value leaves this one without effect, or NULL if there is none. */
const DvSetting *dv_setting_find_obstacle(const DvSetting *setting, const DvSettings *settings);

static inline bool dv_setting_matters(const DvSetting *setting, const DvSettings *settings)
{
    return !dv_setting_find_obstacle(setting, settings);
}

/* Whether it can have any in such a suite. `features` is NULL for images. */
bool dv_setting_is_in_scope(const DvSetting *setting, const DvTask *task, const DvFeatures *features);

/* Whether the sidebar shows it above the advanced ones. */
bool dv_setting_is_shown_first(const DvSetting *setting, const DvSettings *settings);

/* The few settings that say most besides the constraint, on one line. Free the result. */
char *dv_settings_summarise(const DvSettings *settings, const DvTask *task, const DvFeatures *features);
