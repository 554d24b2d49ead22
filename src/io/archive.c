#include "io/archive.h"

#include "base/file.h"
#include "config.h"

bool dv_archive_is_zip(GBytes *bytes)
{
    gsize size = 0;
    const char *data = g_bytes_get_data(bytes, &size);
    return size >= 4 && (memcmp(data, "PK\3\4", 4) == 0 || memcmp(data, "PK\5\6", 4) == 0);
}

#ifndef DV_HAVE_ZIP

GStrv dv_archive_list(GBytes *zip, GError **error)
{
    return dv_refuse_null(error,
                          _("This copy of Diverge was built without libarchive. Install that and build "
                            "again, or unpack the zip file."));
}

GBytes *dv_archive_read(GBytes *zip, const char *name, gsize limit, GError **error)
{
    dv_archive_list(zip, error);
    return NULL;
}

GBytes *dv_archive_peek(GBytes *zip, const char *name, gsize count, gsize *whole, GError **error)
{
    return dv_archive_read(zip, name, count, error);
}

#else

#include <archive.h>
#include <archive_entry.h>

typedef struct archive Reader;
typedef struct archive_entry Entry;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reader, archive_read_free)

static bool refuse_damaged(GError **error)
{
    return dv_refuse(error, _("The zip file is cut short or damaged, or it needs a password. Save or copy it "
                              "again."));
}

/* It goes by the directory at the file's end, so it passes over a member without unpacking it. */
static Reader *open_reader(GBytes *zip, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(zip, &size);
    g_autoptr(Reader) reader = archive_read_new();
    archive_read_support_format_zip_seekable(reader);
    return archive_read_open_memory(reader, data, size) == ARCHIVE_OK || refuse_damaged(error)
               ? g_steal_pointer(&reader)
               : NULL;
}

/* Moves to the next member that is a file. After the last, `name` is NULL. */
static bool advance(Reader *reader, const char **name, gsize *size, GError **error)
{
    Entry *entry = NULL;
    int status = ARCHIVE_OK;
    do
        status = archive_read_next_header(reader, &entry);
    while ((status == ARCHIVE_OK || status == ARCHIVE_WARN) && archive_entry_filetype(entry) != AE_IFREG);
    *name = NULL;
    if (status == ARCHIVE_EOF)
        return true;
    if (status < ARCHIVE_WARN || archive_entry_size(entry) < 0)
        return refuse_damaged(error);
    *size = (gsize)archive_entry_size(entry);
    *name = archive_entry_pathname(entry);
    return *name ||
           dv_refuse(error, _("A name in the zip file cannot be written in this locale's characters. "
                              "Use a locale with UTF-8."));
}

GStrv dv_archive_list(GBytes *zip, GError **error)
{
    g_autoptr(Reader) reader = open_reader(zip, error);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    const char *name = NULL;
    gsize size = 0;
    while (reader && advance(reader, &name, &size, error)) {
        if (!name)
            return g_strv_builder_end(names);
        g_strv_builder_add(names, name);
    }
    return NULL;
}

static Reader *open_member(GBytes *zip, const char *wanted, gsize *size, GError **error)
{
    g_autoptr(Reader) reader = open_reader(zip, error);
    const char *name = NULL;
    while (reader && advance(reader, &name, size, error)) {
        if (!name)
            return dv_refuse_null(error, _("The zip file holds no “%s”. Save it again."), wanted);
        if (g_str_equal(name, wanted))
            return g_steal_pointer(&reader);
    }
    return NULL;
}

/* With `to_end` it asks for one byte more, which shows up a size that was declared too small and has the
 * checksum compared. */
static GBytes *unpack(Reader *reader, gsize count, bool to_end, GError **error)
{
    g_autofree char *data = g_try_malloc(count + 1);
    if (!data)
        return dv_refuse_null(error, _("There is not enough memory to unpack the zip file."));
    if (archive_read_data(reader, data, count + to_end) != (la_ssize_t)count) {
        refuse_damaged(error);
        return NULL;
    }
    data[count] = '\0';
    return g_bytes_new_take(g_steal_pointer(&data), count);
}

GBytes *dv_archive_read(GBytes *zip, const char *name, gsize limit, GError **error)
{
    gsize size = 0;
    g_autoptr(Reader) reader = open_member(zip, name, &size, error);
    return reader && dv_file_check_size(name, size, limit, error) ? unpack(reader, size, true, error) : NULL;
}

GBytes *dv_archive_peek(GBytes *zip, const char *name, gsize count, gsize *whole, GError **error)
{
    g_autoptr(Reader) reader = open_member(zip, name, whole, error);
    return reader ? unpack(reader, MIN(count, *whole), false, error) : NULL;
}

#endif
