#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "base/text.h"

bool dv_file_check_size(const char *path, gsize size, gsize limit, GError **error)
{
    if (size > limit) {
        g_autofree char *most = g_format_size(limit);
        return dv_refuse(error, _("%s: The file holds more than the limit of %s. Split it, or use another."),
                         path, most);
    }
    /* Every reader keeps a decoded copy beside the bytes. */
    if (!dv_check_memory(2.0 * (double)size, error))
        return dv_error_name_file(error, path);
    return true;
}

static bool refuse_unreadable(const char *path, GError **error)
{
    return dv_refuse(error, _("%s: %s. Check the path, and that the file is there and may be read."), path,
                     g_strerror(errno));
}

bool dv_file_check_regular(const char *path, GError **error)
{
    GStatBuf status;
    if (g_stat(path, &status) != 0 || g_access(path, R_OK) != 0)
        return refuse_unreadable(path, error);
    if (!S_ISREG(status.st_mode))
        return dv_refuse(error, _("%s: This is a folder or a device. Name a file instead."), path);
    return true;
}

GBytes *dv_file_read(const char *path, gsize limit, GError **error)
{
    g_autoptr(GError) cause = NULL;
    char *data = NULL;
    gsize size = 0;
    GStatBuf status = {0};
    g_stat(path, &status);
    if (!dv_file_check_regular(path, error) || !dv_file_check_size(path, (gsize)status.st_size, limit, error))
        return NULL;
    if (!g_file_get_contents(path, &data, &size, &cause))
        return dv_refuse_null(error, "%s", cause->message);
    return g_bytes_new_take(data, size);
}

bool dv_file_read_part(const char *path, goffset offset, guint8 *data, gsize size, GError **error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return refuse_unreadable(path, error);
    const bool whole = fseeko(file, offset, SEEK_SET) == 0 && fread(data, 1, size, file) == size;
    fclose(file);
    return whole || dv_refuse(error, _("%s: The file is cut short. Copy it again."), path);
}

static bool write_failed(const char *path, const char *cause, GError **error)
{
    g_autofree char *name = g_filename_display_name(path);
    return dv_fail(
        error, _("%s: Could not write (%s). Check that the folder may be written to and the disk has room."),
        name, cause);
}

bool dv_file_write_failed(const char *path, int code, GError **error)
{
    return write_failed(path, g_strerror(code), error);
}

bool dv_file_write(const char *path, GBytes *bytes, GError **error)
{
    g_autoptr(GError) cause = NULL;
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return g_file_set_contents(path, data, (gssize)size, &cause) || write_failed(path, cause->message, error);
}

bool dv_file_write_in(const char *folder, const char *name, GBytes *taken, GError **error)
{
    g_autoptr(GBytes) bytes = taken;
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return dv_file_write(path, bytes, error);
}

bool dv_file_write_all(int fd, const char *data, gsize size)
{
    for (gsize done = 0; done < size;) {
        const ssize_t written = write(fd, data + done, size - done);
        if (written < 0 && errno != EINTR)
            return false;
        done += MAX(written, 0);
    }
    return true;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    g_remove(path);
    return 0;
}

void dv_file_remove_tree(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

char *dv_path_resolve(const char *base, const char *path)
{
    g_autofree char *bytes = base ? dv_text_to_bytes(path) : g_strdup(path);
    g_autofree char *joined =
        base && !g_path_is_absolute(bytes) ? g_build_filename(base, bytes, NULL) : g_strdup(bytes);

    /* The system resolves the folder, because ".." after a link is not where the text says. The last name
     * stays, so that messages call a linked file what the user calls it. */
    g_autofree char *folder = g_path_get_dirname(joined);
    g_autofree char *name = g_path_get_basename(joined);
    g_autofree char *real = g_str_has_suffix(joined, "/") ? NULL : realpath(folder, NULL);
    return real ? g_canonicalize_filename(name, real) : g_canonicalize_filename(joined, NULL);
}

char *dv_path_inside(const char *folder, const char *path, GError **error)
{
    g_autofree char *joined = g_build_filename(folder, path, NULL);
    g_autofree char *real_folder = realpath(folder, NULL);
    g_autofree char *real = realpath(joined, NULL);

    if (!real || !real_folder)
        return dv_refuse_null(error, _("%s: The file is missing. Put it back from a copy of the folder."),
                              joined);
    g_autofree char *prefix = g_build_filename(real_folder, "/", NULL);
    if (g_path_is_absolute(path) || !g_str_has_prefix(real, prefix))
        return dv_refuse_null(error, _("“%s” lies outside %s. Only files inside that folder are read."), path,
                              folder);
    return g_steal_pointer(&joined);
}

char *dv_path_quote(const char *path)
{
    g_autofree char *quoted = g_shell_quote(path);
    GString *word = g_string_new(NULL);
    const char *rest = quoted;
    for (const char *bad = NULL; !g_utf8_validate(rest, -1, &bad); rest = bad + 1) {
        g_string_append_len(word, rest, bad - rest);
        g_string_append_printf(word, "'\"$(printf '\\%o')\"'", (guchar)*bad);
    }
    return g_string_free(g_string_append(word, rest), FALSE);
}

void dv_file_fill_standard_streams(void)
{
    int fd = 0;
    do
        fd = open("/dev/null", O_RDWR);
    while (fd >= 0 && fd <= STDERR_FILENO);
    if (fd >= 0)
        close(fd);
}

DvTemporary dv_temporary_make(GError **error)
{
    return g_dir_make_tmp("diverge-XXXXXX", error);
}

void dv_temporary_remove(DvTemporary folder)
{
    dv_file_remove_tree(folder);
    g_free(folder);
}
