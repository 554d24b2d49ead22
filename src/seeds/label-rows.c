#include "seeds/label-rows.h"

#include <math.h>

#include "io/sheet.h"

/* ---- The key ---- */

/* How surely a column tells the seeds apart. */
typedef enum {
    NO_KEY,
    KEY_IS_INDEX,
    KEY_COMES_FIRST,      /* And its cells differ */
    KEY_LOOKS_LIKE_FILES, /* Or has such a heading, though it matches none */
    KEY_MATCHES_BY_ID,
    KEY_MATCHES_BY_FILE_ID, /* Under a heading such as "image", beside which "id" may just count the rows */
    KEY_MATCHES_BY_NAME,
} KeyRank;

typedef struct {
    KeyRank rank;
    int matches; /* The different files that it names */
} KeyRating;

static bool is_number(const char *cell)
{
    return dv_cell_to_number(cell, '.', &(double){0}) || dv_cell_to_number(cell, ',', &(double){0});
}

static bool has_ending(const char *cell)
{
    const char *dot = strrchr(cell, '.');
    return dot && g_ascii_isalpha(dot[1]) && strlen(dot) >= 4 && strlen(dot) <= 5;
}

/* A list may name a file twice. Where no names can be checked, an id must not recur. */
static bool could_be_ids(const DvLabelSheet *sheet, int column, bool may_recur)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (int row = 0; row < sheet->count; row++) {
        const char *cell = dv_label_sheet_get(sheet, row, column);
        double number = 0;
        if (dv_cell_to_number(cell, '.', &number) && number != floor(number))
            return false;
        g_hash_table_add(seen, (gpointer)cell);
    }
    const int count = (int)g_hash_table_size(seen);
    return count == sheet->count || (may_recur && count > 2 && 2 * count > sheet->count);
}

static bool speaks_of_files(const char *heading)
{
    return g_regex_match_simple("file|image|img|path|name|frame", heading, G_REGEX_CASELESS | G_REGEX_RAW, 0);
}

static KeyRating rate_key(const DvLabelSheet *sheet, int column, bool comes_first, const DvSeeds *seeds,
                          const DvNameIndex *files)
{
    const DvColumnRole role = sheet->roles[column];
    const char *top = dv_label_sheet_get(sheet, 0, column);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    int hits = 0;
    int words = 0;
    for (int row = 0;
         seeds->files && (role != DV_COLUMN_OTHER || comes_first || !is_number(top)) && row < sheet->count;
         row++) {
        const char *cell = dv_label_sheet_get(sheet, row, column);
        const int index = dv_file_index_find(files, cell);
        if (index == DV_NAME_UNKNOWN)
            continue;
        g_hash_table_add(named, GINT_TO_POINTER(index >= 0 ? index : -1 - row));
        hits++;
        words += !is_number(cell);
    }
    /* A column of labels may name a file too, such as cat.png, but then over and over. */
    const int matches = (int)g_hash_table_size(named);
    if (2 * words > hits && (has_ending(top) || role == DV_COLUMN_ID || 2 * matches >= hits))
        return (KeyRating){KEY_MATCHES_BY_NAME, matches};
    if (role == DV_COLUMN_ID && matches > 0 && speaks_of_files(sheet->heading[column]) &&
        could_be_ids(sheet, column, true))
        return (KeyRating){KEY_MATCHES_BY_FILE_ID, matches};
    if (role == DV_COLUMN_ID && (matches > 0 || (!seeds->files && is_number(top))))
        return (KeyRating){KEY_MATCHES_BY_ID, matches};
    if (role == DV_COLUMN_ID || has_ending(top))
        return (KeyRating){KEY_LOOKS_LIKE_FILES, matches};
    if (comes_first && could_be_ids(sheet, column, seeds->files))
        return (KeyRating){KEY_COMES_FIRST, matches};
    return (KeyRating){role == DV_COLUMN_INDEX ? KEY_IS_INDEX : NO_KEY, matches};
}

int dv_label_rows_find_key(const DvLabelSheet *sheet, const DvSeeds *seeds, const DvNameIndex *files,
                           int labels)
{
    int first = -1;
    int plain = 0;
    for (int column = 0; column < sheet->width; column++) {
        plain += sheet->roles[column] != DV_COLUMN_INDEX;
        if (first < 0 && sheet->roles[column] == DV_COLUMN_OTHER && column != labels &&
            (seeds->files || plain == 1))
            first = column;
    }
    int key = -1;
    KeyRating best = {NO_KEY, 0};
    for (int column = 0; sheet->width > 1 && column < sheet->width; column++) {
        if (column == labels || sheet->roles[column] >= DV_COLUMN_MAYBE_LABEL)
            continue;
        const KeyRating rating = rate_key(sheet, column, column == first && plain > 1, seeds, files);
        if (rating.rank > best.rank ||
            (rating.rank == best.rank && best.rank > NO_KEY && rating.matches > best.matches)) {
            best = rating;
            key = column;
        }
    }
    return key;
}

/* ---- Pairing ---- */

static int count_paired(const int *paired, int count)
{
    int found = 0;
    for (int row = 0; row < count; row++)
        found += paired[row] >= 0;
    return found;
}

/* Ids that are the places of seeds, counted from `*base`, which is 0 or 1. NULL if they are anything else. */
static int *read_places(const GPtrArray *ids, int n_seeds, int *base)
{
    g_autofree int *places = g_new0(int, ids->len + 1);
    g_autofree bool *seen = g_new0(bool, n_seeds + 1);
    for (guint row = 0; row < ids->len; row++) {
        double id = 0;
        if (!dv_text_to_number(ids->pdata[row], &id) || id < 0 || id > n_seeds || id != floor(id) ||
            seen[(int)id])
            return NULL;
        places[row] = (int)id;
        seen[(int)id] = true;
    }
    *base = seen[n_seeds];
    for (guint row = 0; row < ids->len; row++)
        places[row] -= *base;
    return seen[0] && seen[n_seeds] ? NULL : g_steal_pointer(&places);
}

static bool is_in_order(const int *places, int count)
{
    for (int row = 0; row < count; row++)
        if (places[row] != row)
            return false;
    return true;
}

/* An index that counts the rows says nothing of files, unless they are numbered in just that way. */
static int *pair_with_files(const DvLabelSheet *sheet, int key, const GPtrArray *ids, DvSeeds *seeds,
                            const DvNameIndex *files, GError **error)
{
    g_autofree int *named = dv_file_index_find_all(files, seeds, ids);
    g_autofree int *places = sheet->roles[key] == DV_COLUMN_INDEX && sheet->count == seeds->count
                                 ? read_places(ids, seeds->count, &(int){0})
                                 : NULL;
    const bool names_all = count_paired(named, sheet->count) == sheet->count;
    if (!places || !is_in_order(places, sheet->count))
        return g_steal_pointer(&named);
    return dv_seeds_pair_with_list(seeds, sheet->path, sheet->count,
                                   names_all ? DV_LABEL_ORDER_NUMERIC : DV_LABEL_ORDER_ALPHABETICAL, error);
}

/* By the column of the same name in the seeds' own table. NULL if it has none. */
static int *join(const DvLabelSheet *sheet, int key, const GPtrArray *ids, const DvSeeds *seeds)
{
    g_autoptr(GPtrArray) own = sheet->heading ? dv_seeds_list_column(seeds, sheet->heading[key]) : NULL;
    if (!own)
        return NULL;
    g_autoptr(DvNameIndex) by_id = dv_name_index_new();
    for (guint i = 0; i < own->len; i++)
        dv_name_index_add(by_id, own->pdata[i], (int)i);
    int *paired = g_new0(int, ids->len + 1);
    for (guint row = 0; row < ids->len; row++)
        paired[row] = MAX(dv_name_index_find(by_id, ids->pdata[row]), DV_NAME_UNKNOWN);
    return paired;
}

static bool are_unsorted_numbers(const GPtrArray *ids)
{
    bool falls = false;
    double last = -INFINITY;
    for (guint row = 0; row < ids->len; row++) {
        double id = 0;
        if (!dv_text_to_number(ids->pdata[row], &id))
            return false;
        falls |= id < last;
        last = id;
    }
    return falls;
}

/* pandas keeps such an index when it shuffles a table, from which both seeds and labels are then saved. */
static bool is_unnamed_index(const DvLabelSheet *sheet, int key)
{
    return sheet->roles[key] == DV_COLUMN_INDEX && g_ascii_strcasecmp(sheet->heading[key], "index") != 0;
}

static int *pair_by_id(const DvLabelSheet *sheet, int key, const GPtrArray *ids, DvSeeds *seeds,
                       GError **error)
{
    const bool is_open = seeds->source.label_order == DV_LABEL_ORDER_AUTO;
    g_autofree char *name = dv_label_sheet_name_column(sheet, key);
    g_autofree int *joined = join(sheet, key, ids, seeds);
    if (joined && (sheet->count != seeds->count || count_paired(joined, sheet->count) == sheet->count))
        return g_steal_pointer(&joined);

    int base = 0;
    g_autofree int *places = joined ? NULL : read_places(ids, seeds->count, &base);
    const bool is_whole = sheet->count == seeds->count;
    if (places && (is_whole || sheet->roles[key] == DV_COLUMN_ID)) {
        const bool moves = !is_whole || !is_in_order(places, sheet->count);
        seeds->label_choices.has_orders |= moves && is_whole;
        if (moves && is_open && is_unnamed_index(sheet, key)) {
            dv_warn(
                _("%s: The index in the column “%s” is shuffled. The seeds are taken to be shuffled alike, "
                  "and are paired row by row. Choose with --label-order numeric or --label-order rows."),
                sheet->path, name);
            return dv_seeds_pair_with_list(seeds, sheet->path, sheet->count, DV_LABEL_ORDER_ROWS, error);
        }
        if (!is_whole)
            dv_warn(_("%s: Only %d of the %d seeds have a row. The column “%s” is read as a seed's number, "
                      "counted from %d."),
                    sheet->path, sheet->count, seeds->count, name, base);
        else if (moves && is_open && sheet->roles[key] != DV_COLUMN_ID)
            dv_warn(_("%s: The column “%s” is read as a seed's number, which is not the order of the rows. "
                      "Choose with "
                      "--label-order rows or --label-order numeric."),
                    sheet->path, name);
        return g_steal_pointer(&places);
    }
    if (is_whole && is_open &&
        (joined || (sheet->roles[key] != DV_COLUMN_INDEX && are_unsorted_numbers(ids))))
        dv_warn(_("%s: The ids in the column “%s” are not those of the seeds, so the labels are paired row "
                  "by row. "
                  "--label-order rows confirms that."),
                sheet->path, name);
    return dv_seeds_pair_with_list(seeds, sheet->path, sheet->count, DV_LABEL_ORDER_ROWS, error);
}

int *dv_label_rows_pair(const DvLabelSheet *sheet, int key, DvSeeds *seeds, const DvNameIndex *files,
                        GError **error)
{
    if (key < 0 || seeds->source.label_order == DV_LABEL_ORDER_ROWS)
        return dv_seeds_pair_with_list(seeds, sheet->path, sheet->count, DV_LABEL_ORDER_ALPHABETICAL, error);
    g_autoptr(GPtrArray) ids = dv_label_sheet_list(sheet, key);
    return seeds->files ? pair_with_files(sheet, key, ids, seeds, files, error)
                        : pair_by_id(sheet, key, ids, seeds, error);
}

void dv_label_rows_tell_of_rival(const DvLabelTable *table, int labels, const DvSeeds *seeds,
                                 const DvNameIndex *files)
{
    const DvLabelSheet *sheet = table->sheet;
    const int key = table->key;
    if (key < 0 || !seeds->files || sheet->count < 3 || seeds->source.label_order == DV_LABEL_ORDER_ROWS ||
        !is_number(dv_label_sheet_get(sheet, 0, key)))
        return;
    const bool is_sure = rate_key(sheet, key, true, seeds, files).rank == KEY_MATCHES_BY_FILE_ID;
    for (int column = 0; column < sheet->width; column++) {
        if (column == labels || !dv_label_sheet_is_free(sheet, key, column) ||
            sheet->roles[column] >= DV_COLUMN_MAYBE_LABEL ||
            (is_sure && !speaks_of_files(sheet->heading[column])) || !could_be_ids(sheet, column, false))
            continue;
        g_autoptr(GPtrArray) ids = dv_label_sheet_list(sheet, column);
        g_autofree int *named = dv_file_index_find_all(files, seeds, ids);
        /* A list of files stays a rival though it matches none, as when they were converted. */
        const bool lists_files =
            !is_sure && sheet->roles[column] == DV_COLUMN_ID && has_ending(ids->pdata[0]);
        if ((!lists_files && count_paired(named, sheet->count) < count_paired(table->paired, sheet->count)) ||
            memcmp(named, table->paired, sheet->count * sizeof(int)) == 0)
            continue;
        g_autofree char *name = dv_label_sheet_name_column(sheet, key);
        g_autofree char *rival = dv_label_sheet_name_column(sheet, column);
        dv_warn(_("%s: The column “%s” is taken to name the files, though “%s” could name them too. Remove "
                  "the one that does not."),
                sheet->path, name, rival);
        return;
    }
}

void dv_label_rows_tell_of_strays(const DvLabelSheet *sheet, int key, int column, const int *paired,
                                  const DvSeeds *seeds)
{
    int count = 0;
    int first = 0;
    for (int row = sheet->count - 1; row >= 0; row--) {
        if (paired[row] == DV_NAME_UNKNOWN && *dv_label_sheet_get(sheet, row, column)) {
            count++;
            first = row;
        }
    }
    if (count > 0)
        dv_warn(seeds->files
                    ? ngettext("%s: %d row matches no file in %s: “%s”, on line %d.",
                               "%s: %d rows match no file in %s. The first is “%s”, on line %d.", count)
                    : ngettext("%s: %d row matches no seed in %s: “%s”, on line %d.",
                               "%s: %d rows match no seed in %s. The first is “%s”, on line %d.", count),
                sheet->path, count, seeds->source.path, dv_label_sheet_get(sheet, first, key),
                dv_label_sheet_get_line(sheet, first));
}
