#include "suite/download-manifest.h"

#include "base/shared.h"
#include "io/downloads.h"
#include "suite/suite.h"

#define HUB "https://huggingface.co"
#define MOST_BYTES 1e12

static void file_clear(gpointer data)
{
    const DvRemoteFile *file = data;
    g_free(file->url);
    g_free(file->path);
    g_free(file->sha256);
}

char *dv_download_locate_on_hub(const char *path)
{
    const char *hub = g_getenv("HF_ENDPOINT");
    return g_build_path("/", hub && *hub ? hub : HUB, path, NULL);
}

static bool stays_inside(const char *name)
{
    g_auto(GStrv) parts = g_strsplit(name, "/", -1);
    const char *const *names = (const char *const *)parts;
    return *name && !g_strv_contains(names, "..") && !g_strv_contains(names, ".") &&
           !g_strv_contains(names, "");
}

static bool add_file(DvDownloadManifest *manifest, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"path",        "url",    "hub",      "bytes",
                                       "about_bytes", "sha256", "optional", NULL};
    const char *name = NULL;
    const char *url = NULL;
    const char *on_hub = NULL;
    const char *sha256 = NULL;
    double bytes = 0;
    bool is_optional = false;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "path", DV_REQUIRED, &name, error) ||
        !dv_json_get_bool(json, "optional", DV_OPTIONAL, &is_optional, error) ||
        !dv_json_get_string(json, "hub", DV_OPTIONAL, &on_hub, error) ||
        !dv_json_get_string(json, "url", on_hub ? DV_OPTIONAL : DV_REQUIRED, &url, error) ||
        !dv_json_get_string(json, "sha256", on_hub ? DV_OPTIONAL : DV_REQUIRED, &sha256, error) ||
        !dv_json_get_number(json, sha256 ? "bytes" : "about_bytes", DV_REQUIRED, 1, MOST_BYTES, &bytes,
                            error))
        return false;
    if (!stays_inside(name))
        return dv_refuse(error, _("“%s” leads out of the folder of downloads. Give a plain relative path."),
                         name);

    g_autofree char *path = g_build_filename(manifest->folder, name, NULL);
    g_autofree char *stand_in =
        g_file_test(path, G_FILE_TEST_EXISTS) ? NULL : dv_downloads_find_stand_in(name);
    if (!stand_in) {
        const DvRemoteFile file = {on_hub ? dv_download_locate_on_hub(on_hub) : g_strdup(url),
                                   g_steal_pointer(&path),
                                   g_strdup(sha256),
                                   (goffset)bytes,
                                   on_hub != NULL,
                                   is_optional};
        g_array_append_val(manifest->files, file);
    }
    return true;
}

static bool read_manifest(DvDownloadManifest *manifest, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"format", "title", "licence", "seeds", "files", NULL};
    const cJSON *files = NULL;
    if (!dv_json_check_keys(json, keys, error) ||
        !dv_json_get_string(json, "title", DV_REQUIRED, &manifest->title, error) ||
        !dv_json_get_string(json, "licence", DV_REQUIRED, &manifest->licence, error) ||
        !dv_source_from_json(&manifest->seeds, json, "seeds", DV_OPTIONAL, manifest->folder, error) ||
        !dv_json_get_array(json, "files", DV_REQUIRED, &files, error))
        return false;
    int index = 0;
    for (const cJSON *file = files->child; file; file = file->next, index++)
        if (!add_file(manifest, file, error))
            return dv_refuse_at(error, "files[%d]: ", index);
    return true;
}

static char *locate(const char *suite, bool *bundled, GError **error)
{
    g_autofree char *path = dv_suite_locate(suite, bundled, error);
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    g_autofree char *own = folder ? g_build_filename(folder, "downloads.json", NULL) : NULL;
    if (own && !g_file_test(own, G_FILE_TEST_EXISTS))
        return dv_refuse_null(
            error,
            _("%s: There is nothing to download for this suite. “diverge-cli download” lists what there is."),
            suite);
    return g_steal_pointer(&own);
}

bool dv_download_manifest_exists(const char *suite)
{
    g_autofree char *path = locate(suite, NULL, NULL);
    return path != NULL;
}

DvDownloadManifest *dv_download_manifest_new(const char *suite, cJSON *taken, GError **error)
{
    g_autoptr(DvDownloadManifest) manifest = g_atomic_rc_box_new(DvDownloadManifest);
    *manifest = (DvDownloadManifest){g_strdup(suite), taken, .folder = dv_downloads_dup_folder(),
                                     .files = g_array_new(false, false, sizeof(DvRemoteFile))};
    g_array_set_clear_func(manifest->files, file_clear);
    return read_manifest(manifest, taken, error) ? g_steal_pointer(&manifest) : NULL;
}

DvDownloadManifest *dv_download_manifest_load(const char *suite, GError **error)
{
    bool bundled = false;
    g_autofree char *path = locate(suite, &bundled, error);
    cJSON *json = path ? dv_json_load(path, DV_DOWNLOAD_MANIFEST_FORMAT, error) : NULL;
    if (!json)
        return NULL;
    DvDownloadManifest *manifest = dv_download_manifest_new(suite, json, error);
    if (!manifest)
        return dv_refuse_null_in(error, path);
    manifest->bundled = bundled;
    return manifest;
}

static void manifest_clear(DvDownloadManifest *manifest)
{
    g_free(manifest->suite);
    cJSON_Delete(manifest->json);
    g_free(manifest->folder);
    g_array_unref(manifest->files);
    dv_source_clear(&manifest->seeds);
}

DV_DEFINE_SHARED(DvDownloadManifest, download_manifest, manifest_clear)

DvDownloadManifest *dv_download_manifest_find_needed(const char *suite)
{
    g_autoptr(DvDownloadManifest) manifest = dv_download_manifest_load(suite, NULL);
    for (guint i = 0; manifest && manifest->bundled && !manifest->seeds.path && i < manifest->files->len;
         i++) {
        const DvRemoteFile *file = &g_array_index(manifest->files, DvRemoteFile, i);
        if (!file->is_optional && !dv_remote_file_is_there(file))
            return g_steal_pointer(&manifest);
    }
    return NULL;
}

goffset dv_download_manifest_count_missing(const DvDownloadManifest *manifest)
{
    goffset bytes = 0;
    for (guint i = 0; i < manifest->files->len; i++)
        bytes += !dv_remote_file_is_there(&g_array_index(manifest->files, DvRemoteFile, i)) *
                 g_array_index(manifest->files, DvRemoteFile, i).bytes;
    return bytes;
}

char *dv_download_manifest_describe(const DvDownloadManifest *manifest)
{
    g_autoptr(GHashTable) hosts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < manifest->files->len; i++) {
        g_autoptr(GUri) uri =
            g_uri_parse(g_array_index(manifest->files, DvRemoteFile, i).url, G_URI_FLAGS_ENCODED, NULL);
        if (uri && g_uri_get_host(uri) && g_hash_table_add(hosts, g_strdup(g_uri_get_host(uri))))
            g_string_append_printf(list, "%s%s", list->len ? ", " : "", g_uri_get_host(uri));
    }
    const goffset missing = dv_download_manifest_count_missing(manifest);
    g_autofree char *size = g_format_size(missing);
    g_autofree char *folder = g_filename_display_name(manifest->folder);
    if (missing == 0)
        return g_strdup_printf(_("Nothing is left to download.\nLicence: %s."), manifest->licence);
    return g_strdup_printf(_("Size: %s, from %s.\nLicence: %s.\nKept in: %s"), size, list->str,
                           manifest->licence, folder);
}

bool dv_download_manifest_fetch(const DvDownloadManifest *manifest, DvFetchOptions options, GError **error)
{
    return dv_fetch((const DvRemoteFile *)manifest->files->data, manifest->files->len, options, error);
}

char *dv_download_manifest_describe_progress(goffset bytes, goffset total)
{
    g_autofree char *have = g_format_size(bytes);
    g_autofree char *all = g_format_size(MAX(total, bytes));
    return g_strdup_printf(_("%s of %s"), have, all);
}
