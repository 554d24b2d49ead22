#include "io/downloads.h"

#include "base/file.h"

char *dv_downloads_dup_folder(void)
{
    const char *chosen = g_getenv("DIVERGE_DOWNLOADS");
    return chosen && *chosen ? g_canonicalize_filename(chosen, NULL)
                             : g_build_filename(g_get_user_cache_dir(), "diverge", NULL);
}

char *dv_downloads_find_stand_in(const char *name)
{
    g_autofree char *folder = dv_downloads_dup_folder();
    g_autofree char *path = g_strconcat(folder, "/", name, g_str_has_suffix(name, ".csv") ? ".gz" : "", NULL);
    for (const char *const *system = g_get_system_data_dirs(); !g_file_test(path, G_FILE_TEST_EXISTS);
         system++) {
        if (!*system)
            return NULL;
        g_free(path);
        path = g_build_filename(*system, "datasets", name, NULL);
    }
    return g_steal_pointer(&path);
}

char *dv_downloads_resolve(const char *base, const char *path)
{
    if (!g_str_has_prefix(path, DV_DOWNLOADS_PREFIX))
        return dv_path_resolve(base, path);
    const char *name = path + strlen(DV_DOWNLOADS_PREFIX);
    g_autofree char *folder = dv_downloads_dup_folder();
    g_autofree char *own = dv_path_resolve(folder, name);
    char *stand_in = g_file_test(own, G_FILE_TEST_EXISTS) ? NULL : dv_downloads_find_stand_in(name);
    return stand_in ? stand_in : g_steal_pointer(&own);
}
