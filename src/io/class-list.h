/* A file with the names of a model's classes: plain text, a table or JSON. docs/labels.md has the forms. */
#pragma once

#include "base/error.h"

/* `ids` gets a second name for each class, such as its WordNet id, or NULL if the file has none. Free both.
 */
GStrv dv_class_list_load(const char *path, GStrv *ids, GError **error);

/* Whether a JSON file holds such a list, and so is no recipe. */
bool dv_class_list_is_json(const char *path);
