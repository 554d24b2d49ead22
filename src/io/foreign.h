/* Files that people take for a model, and that Diverge does not read. Each function gives a message that
 * names the format and says the way on, or NULL if it knows no such format. */
#pragma once

#include "base/error.h"

const char *dv_foreign_describe(GBytes *bytes);
/* For a zip file with members of these names. It is never NULL. */
const char *dv_foreign_describe_zip(const char *const *names);
const char *dv_foreign_describe_folder(const char *path);
