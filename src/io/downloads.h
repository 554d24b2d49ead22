/* Where downloaded files are kept. Wherever a suite, a recipe or --seeds takes a path, "downloads:pdf/x.csv"
 * names one of them. */
#pragma once

#include <glib.h>

#define DV_DOWNLOADS_PREFIX "downloads:"

/* DIVERGE_DOWNLOADS, or else "diverge" in the user's cache folder. Free the result. */
char *dv_downloads_dup_folder(void);

/* A copy that was not downloaded but serves as well: gzipped, or in a system's "datasets" folder. NULL if
 * there is none. Free the result. */
char *dv_downloads_find_stand_in(const char *name);

/* As dv_path_resolve(), and it knows the prefix. */
char *dv_downloads_resolve(const char *base, const char *path);
