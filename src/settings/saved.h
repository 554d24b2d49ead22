/* Settings that a person has saved under a name, in their configuration folder. */
#pragma once

#include "settings/settings.h"

#define DV_SAVED_SETTINGS_FORMAT 1

/* The names, in order. */
GStrv dv_saved_settings_list(void);

/* Replaces any of the same name. */
bool dv_saved_settings_save(const char *name, const DvChoices *choices, GError **error);
bool dv_saved_settings_remove(const char *name, GError **error);

/* Fills in those of `choices` that are not given yet. `name` may also be the path of such a file. */
bool dv_saved_settings_load(const char *name, DvChoices *choices, GError **error);

/* A `run` that has these settings. `seeds` may be NULL. Free the result. */
char *dv_settings_to_command(const DvSuite *suite, const DvSource *seeds, const DvSettings *settings);
