/* The files of some seeds, as a list of labels names them, and the orders in which they sort. */
#pragma once

#include "seeds/name-index.h"
#include "seeds/seeds-private.h"

/* A seed's path from the source's folder on. */
const char *dv_seeds_get_inner_path(const DvSeeds *seeds, int index);

/* Each file under that path and under its name, with and without the ending. Empty if the seeds are no files.
 */
DvNameIndex *dv_seeds_index_files(const DvSeeds *seeds);
/* Folders in front of a name may be the list's own. */
int dv_file_index_find(const DvNameIndex *files, const char *name);
/* The seed of each name. Where some names agree with the seeds' folders, those in other folders have none.
 * Free the result. */
int *dv_file_index_find_all(const DvNameIndex *files, const DvSeeds *seeds, const GPtrArray *names);

/* The seed of each place in a list of `count` labels that names no files: in the source's order, or else in
 * the `usual` one, with a warning if the other differs. It refuses a list of another length. Free the result.
 */
int *dv_seeds_pair_with_list(DvSeeds *seeds, const char *path, int count, DvLabelOrder usual, GError **error);
