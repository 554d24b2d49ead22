/* A run's folder, open for writing. It is locked against other processes, and whenever it is left, even by a
 * kill, what it lists is whole. docs/formats.md describes it. */
#pragma once

#include "base/json.h"

#define DV_RUN_FORMAT 1

/* The first release kept to a mask, bounds and budgets under some constraints only. Its files lack this key.
 */
#define DV_KEEPS_FEASIBLE_SET "keeps_feasible_set"

/* Among the totals: whether some of the chosen seeds were never tried. */
#define DV_CUT_SHORT "cut_short"

/* The name and version of the outside runtime that answered for the last model, if one did. */
#define DV_RUNTIME_KEY "runtime"

/* A comparison keeps the suite that it has made in its folder. */
#define DV_OWN_SUITE_FILE "suite.json"

#define DV_RUN_FILE "run.json"
#define DV_COVERAGE_FILE "coverage.json"
#define DV_IMAGES_FOLDER "images"

/* The two files of one JSON object a line. */
typedef enum {
    DV_LIST_FINDINGS,
    DV_LIST_OTHERS,
    DV_N_LISTS,
} DvList;

const char *dv_list_get_file(DvList list);

typedef struct DvFolder DvFolder;

/* Makes the folder if need be, and refuses one that holds a run. `description` becomes run.json. */
DvFolder *dv_folder_create(const char *path, const cJSON *description, GError **error);

/* Opens a folder that holds a run, to add to it. */
DvFolder *dv_folder_reopen(const char *path, GError **error);
void dv_folder_free(DvFolder *folder);

/* Drops all of a list beyond `length` bytes. */
bool dv_folder_cut(DvFolder *folder, DvList list, goffset length, GError **error);

/* Appends a whole line or nothing. */
bool dv_folder_append(DvFolder *folder, DvList list, const cJSON *line, GError **error);

/* Puts a file into the images folder. Call it before appending the line that names the file. */
bool dv_folder_put_image(DvFolder *folder, const char *name, GBytes *bytes, GError **error);

/* Replaces a JSON file atomically. */
bool dv_folder_save(DvFolder *folder, const char *name, const cJSON *json, GError **error);

/* The same for run.json, without waiting for the disk, which would hold up a campaign. */
bool dv_folder_save_progress(DvFolder *folder, const cJSON *description, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvFolder, dv_folder_free)
