/* Writes a file or a folder that the user has named, without harm to what is there. */
#pragma once

#include "base/error.h"

/* Writes a file, but over another only with `replace`. */
bool dv_export_write_file(const char *path, GBytes *bytes, bool replace, GError **error);

/* Has `fill` write into a folder beside `path`, which then takes the name. `path` must be new, or an empty
 * folder. */
typedef bool (*DvFillFunc)(const char *folder, const void *data, GError **error);
bool dv_export_write_folder(const char *path, DvFillFunc fill, const void *data, GError **error);
bool dv_export_check_folder(const char *path, GError **error);
