/* Whole files in and out, with messages that name the file and the mend. */
#pragma once

#include <gio/gio.h>

#include "base/error.h"

/* Reads a regular file of at most `limit` bytes. The data is followed by a NUL that its size leaves out. */
GBytes *dv_file_read(const char *path, gsize limit, GError **error);

/* Reads exactly `size` bytes from `offset`. */
bool dv_file_read_part(const char *path, goffset offset, guint8 *data, gsize size, GError **error);
bool dv_file_check_size(const char *path, gsize size, gsize limit, GError **error);

/* Refuses what is missing, may not be read, or is no regular file. */
bool dv_file_check_regular(const char *path, GError **error);

/* Replaces a file atomically. */
bool dv_file_write(const char *path, GBytes *bytes, GError **error);
/* The same for the file `name` in `folder`. Takes the bytes. */
bool dv_file_write_in(const char *folder, const char *name, GBytes *taken, GError **error);

/* Writes all of `data` to an open file. False leaves the cause in errno. */
bool dv_file_write_all(int fd, const char *data, gsize size);

/* Removes a file, or a folder with all in it. It follows no links. */
void dv_file_remove_tree(const char *path);

/* A new folder, which g_auto() removes with all in it. */
typedef char *DvTemporary;
DvTemporary dv_temporary_make(GError **error);
void dv_temporary_remove(DvTemporary folder);
G_DEFINE_AUTO_CLEANUP_FREE_FUNC(DvTemporary, dv_temporary_remove, NULL)

/* Sets a DV_ERROR_FAILED for a write to `path` that ended with errno `code`, and returns false. */
bool dv_file_write_failed(const char *path, int code, GError **error);

/* The absolute form of `path`, which if relative starts from the folder `base` (NULL: the current one). With
 * a `base`, it may be a path as a file stores it: see dv_text_from_bytes(). */
char *dv_path_resolve(const char *base, const char *path);

/* Resolves a path that a stored file gives, and refuses one that leads out of `folder`, by links too. */
char *dv_path_inside(const char *folder, const char *path, GError **error);

/* A path as one word of a shell's command, in UTF-8 whatever its bytes are. Free the result. */
char *dv_path_quote(const char *path);

/* Opens /dev/null in place of standard input, output or error if it is closed. Otherwise the next file to be
 * opened would take its number, and get what is printed. Call it before anything else. */
void dv_file_fill_standard_streams(void);
