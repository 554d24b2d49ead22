#include "findings/folder.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"

/* The lock leaves one writer, so one name serves for every file on its way to replace another. */
#define PARTIAL ".partial"

struct DvFolder {
    char *path;
    int lists[DV_N_LISTS];
    off_t lengths[DV_N_LISTS];
    int images;
};

const char *dv_list_get_file(DvList list)
{
    return list == DV_LIST_FINDINGS ? "findings.jsonl" : "other-seeds.jsonl";
}

static bool fail(const DvFolder *folder, const char *name, int code, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, name, NULL);
    return dv_file_write_failed(path, code, error);
}

static DvFolder *folder_new(const char *path)
{
    DvFolder *folder = g_new(DvFolder, 1);
    *folder = (DvFolder){g_strdup(path), {-1, -1}, .images = -1};
    return folder;
}

void dv_folder_free(DvFolder *folder)
{
    for (int i = 0; i <= DV_N_LISTS; i++) {
        const int fd = i < DV_N_LISTS ? folder->lists[i] : folder->images;
        if (fd >= 0)
            close(fd);
    }
    g_free(folder->path);
    g_free(folder);
}

static bool open_list(DvFolder *folder, DvList list, GError **error)
{
    g_autofree char *path = g_build_filename(folder->path, dv_list_get_file(list), NULL);
    folder->lists[list] = g_open(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW | O_CLOEXEC, 0666);
    if (folder->lists[list] < 0)
        return dv_file_write_failed(path, errno, error);
    folder->lengths[list] = lseek(folder->lists[list], 0, SEEK_END);
    return true;
}

/* The lock is on a file that is open for writing, as NFS demands. A file system without locks goes without.
 */
static bool lock(DvFolder *folder, GError **error)
{
    if (!open_list(folder, DV_LIST_FINDINGS, error))
        return false;
    return flock(folder->lists[DV_LIST_FINDINGS], LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK ||
           dv_refuse(error,
                     _("%s: Another process is writing to this folder. Wait for it to end, or stop it."),
                     folder->path);
}

static bool open_rest(DvFolder *folder, GError **error)
{
    g_autofree char *images = g_build_filename(folder->path, DV_IMAGES_FOLDER, NULL);
    if (g_mkdir(images, 0777) == 0 || errno == EEXIST)
        folder->images = g_open(images, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC, 0);
    return folder->images >= 0 ? open_list(folder, DV_LIST_OTHERS, error)
                               : dv_file_write_failed(images, errno, error);
}

/* A kill during the first moments can leave an empty list of findings and nothing else. That is no run. */
static bool check_vacant(const char *path, GError **error)
{
    const char *const ours[] = {dv_list_get_file(DV_LIST_FINDINGS),
                                DV_RUN_FILE,
                                dv_list_get_file(DV_LIST_OTHERS),
                                DV_IMAGES_FOLDER,
                                DV_COVERAGE_FILE,
                                "marks.json"};
    for (gsize i = 0; i < G_N_ELEMENTS(ours); i++) {
        g_autofree char *inner = g_build_filename(path, ours[i], NULL);
        GStatBuf status;
        if (g_lstat(inner, &status) == 0 && (i > 0 || status.st_size > 0))
            return dv_refuse(error,
                             _("%s: The folder already holds a run, or at least “%s”, and was left as it is. "
                               "Choose another folder."),
                             path, ours[i]);
    }
    return true;
}

DvFolder *dv_folder_create(const char *path, const cJSON *description, GError **error)
{
    if (!*path)
        return dv_refuse_null(error, _("The folder's name is empty. Give it one."));
    if (!check_vacant(path, error))
        return NULL;
    if (g_mkdir_with_parents(path, 0777) != 0)
        return dv_refuse_null(error, _("%s: The folder cannot be made (%s). Choose another."), path,
                              g_strerror(errno));

    /* Another process may have come and gone between the first look and the lock. */
    g_autoptr(DvFolder) folder = folder_new(path);
    const bool ok = lock(folder, error) && check_vacant(path, error) &&
                    dv_folder_save(folder, DV_RUN_FILE, description, error) && open_rest(folder, error);
    return ok ? g_steal_pointer(&folder) : NULL;
}

DvFolder *dv_folder_reopen(const char *path, GError **error)
{
    g_autoptr(DvFolder) folder = folder_new(path);
    if (!lock(folder, error) || !open_rest(folder, error))
        return NULL;
    unlinkat(folder->images, PARTIAL, 0);
    return g_steal_pointer(&folder);
}

bool dv_folder_cut(DvFolder *folder, DvList list, goffset length, GError **error)
{
    folder->lengths[list] = length;
    return ftruncate(folder->lists[list], length) == 0 || fail(folder, dv_list_get_file(list), errno, error);
}

bool dv_folder_append(DvFolder *folder, DvList list, const cJSON *line, GError **error)
{
    g_autofree char *text = dv_json_print(line, false);
    if (!dv_file_write_all(folder->lists[list], text, strlen(text))) {
        const int cause = errno;
        dv_folder_cut(folder, list, folder->lengths[list], NULL);
        return fail(folder, dv_list_get_file(list), cause, error);
    }
    folder->lengths[list] += (off_t)strlen(text);
    return true;
}

/* Names start from the images folder. These return 0 or an errno. */
static int create(DvFolder *folder, const char *name, GBytes *bytes)
{
    const int fd = openat(folder->images, name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (fd < 0)
        return errno;
    int cause = dv_file_write_all(fd, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes)) ? 0 : errno;
    cause = close(fd) == 0 ? cause : errno;
    if (cause)
        unlinkat(folder->images, name, 0);
    return cause;
}

static int replace(DvFolder *folder, const char *name, GBytes *bytes)
{
    const int cause = create(folder, PARTIAL, bytes);
    return cause ? cause : renameat(folder->images, PARTIAL, folder->images, name) == 0 ? 0 : errno;
}

bool dv_folder_put_image(DvFolder *folder, const char *name, GBytes *bytes, GError **error)
{
    /* No line names a new file yet, so a kill may leave half of it. One that is there may be in use. */
    int cause = create(folder, name, bytes);
    cause = cause == EEXIST ? replace(folder, name, bytes) : cause;
    g_autofree char *inner = cause ? g_build_filename(DV_IMAGES_FOLDER, name, NULL) : NULL;
    return !cause || fail(folder, inner, cause, error);
}

bool dv_folder_save_progress(DvFolder *folder, const cJSON *description, GError **error)
{
    g_autoptr(GBytes) bytes = dv_json_encode(description);
    const int cause = replace(folder, "../" DV_RUN_FILE, bytes);
    return !cause || fail(folder, DV_RUN_FILE, cause, error);
}

bool dv_folder_save(DvFolder *folder, const char *name, const cJSON *json, GError **error)
{
    return dv_file_write_in(folder->path, name, dv_json_encode(json), error);
}
