/* Zip files, such as .npz and .keras. Messages do not name the zip file itself. */
#pragma once

#include "base/error.h"

bool dv_archive_is_zip(GBytes *bytes);
/* The names of the files in it, in its own order and without folders. It unpacks nothing. Free the result. */
GStrv dv_archive_list(GBytes *zip, GError **error);
/* Unpacks one of those files. Refuses one of more than `limit` bytes, or more than the memory allows, and one
 * that is not of the size that the zip declares. The data is followed by a NUL that its size leaves out. */
GBytes *dv_archive_read(GBytes *zip, const char *name, gsize limit, GError **error);
/* Its first `count` bytes, or all if it has fewer. Sets `whole` to the size that the zip declares. */
GBytes *dv_archive_peek(GBytes *zip, const char *name, gsize count, gsize *whole, GError **error);
