#include "findings/copy.h"

#include "findings/coverage-file.h"
#include "findings/fingerprint.h"
#include "findings/lines.h"
#include "findings/shards.h"

/* One line to copy. */
typedef struct {
    const DvDescription *run;
    const DvMarks *marks;
    const DvFinding *finding; /* NULL for one of the other seeds */
    goffset offset;
    int seed, attempt;
    bool stands_alone; /* The other findings of its attempt may be left out */
} Piece;

static bool copy_image(DvFolder *folder, const Piece *piece, cJSON *line, const char *key, const char *name,
                       GError **error)
{
    g_autoptr(GBytes) bytes = dv_finding_load_file(dv_json_peek_string(line, key, ""), piece->run, error);
    g_autofree char *file = g_build_filename(DV_IMAGES_FOLDER, name, NULL);
    dv_json_set(line, key, cJSON_CreateString(file));
    return bytes && dv_folder_put_image(folder, name, bytes, error);
}

static bool copy_piece(DvFolder *folder, const Piece *piece, DvMarks *marks, GError **error)
{
    const DvFinding *finding = piece->finding;
    g_autoptr(cJSON) line = NULL;
    if (!finding) {
        g_autoptr(DvLines) lines = dv_lines_open(piece->run->folder, DV_LIST_OTHERS, piece->offset, error);
        if (!lines || dv_lines_next(lines, &line) != DV_LINE_GOOD)
            return lines != NULL;
        const char *file = dv_json_peek_string(line, "file", NULL);
        g_autofree char *name = file ? g_path_get_basename(file) : NULL;
        return (!file || copy_image(folder, piece, line, "file", name, error)) &&
               dv_folder_append(folder, DV_LIST_OTHERS, line, error);
    }

    const char *ending = dv_input_get_ending(piece->run->features);
    g_autofree char *name = g_strconcat(finding->id, ".", ending, NULL);
    g_autofree char *seed_name = g_strdup_printf("%06d-seed.%s", finding->seed, ending);
    dv_marks_set(marks, finding->id, dv_marks_get(piece->marks, finding->id));
    line = dv_finding_load_record(finding, piece->run, error);
    if (piece->stands_alone)
        cJSON_DeleteItemFromObjectCaseSensitive(line, DV_PART_KEY);
    return line && copy_image(folder, piece, line, "seed_file", seed_name, error) &&
           copy_image(folder, piece, line, "file", name, error) &&
           dv_folder_append(folder, DV_LIST_FINDINGS, line, error);
}

/* `description` is that of the finished run. `coverage` may be NULL. */
static bool write_run(const char *path, const cJSON *description, const GArray *pieces, const cJSON *coverage,
                      GCancellable *cancellable, GError **error)
{
    g_autoptr(cJSON) unfinished = cJSON_Duplicate(description, true);
    dv_json_set(unfinished, "complete", cJSON_CreateFalse());
    cJSON_DeleteItemFromObjectCaseSensitive(unfinished, "totals");
    g_autoptr(DvFolder) folder = dv_folder_create(path, unfinished, error);
    g_autoptr(DvMarks) marks = dv_marks_new();
    if (!folder)
        return false;
    for (guint i = 0; i < pieces->len; i++)
        if (g_cancellable_set_error_if_cancelled(cancellable, error) ||
            !copy_piece(folder, &g_array_index(pieces, Piece, i), marks, error))
            return false;
    return (dv_marks_count(marks) == 0 || dv_marks_save(marks, path, error)) &&
           (!coverage || dv_folder_save(folder, DV_COVERAGE_FILE, coverage, error)) &&
           dv_folder_save(folder, DV_RUN_FILE, description, error);
}

static void add_finding(GArray *pieces, const DvCatalog *catalog, const DvMarks *marks,
                        const DvFinding *finding)
{
    const Piece piece = {catalog->run,    marks,         finding,
                         finding->offset, finding->seed, .attempt = finding->attempt};
    g_array_append_val(pieces, piece);
}

static void add_everything(GArray *pieces, const DvCatalog *catalog, const DvMarks *marks)
{
    for (guint i = 0; i < catalog->findings->len; i++)
        add_finding(pieces, catalog, marks, catalog->findings->pdata[i]);
    for (guint i = 0; i < catalog->misses->len; i++) {
        const DvMiss *miss = &g_array_index(catalog->misses, DvMiss, i);
        const Piece piece = {catalog->run, NULL, NULL, miss->offset, miss->seed, .attempt = miss->attempt};
        g_array_append_val(pieces, piece);
    }
}

static void add_kinds(cJSON *summary, const GArray *pieces)
{
    g_autoptr(GArray) mistakes = dv_mistakes_new();
    for (guint i = 0; i < pieces->len; i++)
        if (g_array_index(pieces, Piece, i).finding)
            dv_mistakes_add(mistakes, dv_finding_get_mistake(g_array_index(pieces, Piece, i).finding));
    cJSON_AddNumberToObject(summary, "kinds", mistakes->len);
}

bool dv_copy_selection(const DvSelection *selection, const char *folder, GCancellable *cancellable,
                       GError **error)
{
    const DvCatalog *catalog = selection->catalog;
    g_autoptr(GArray) pieces = g_array_new(false, false, sizeof(Piece));
    g_autoptr(DvDescription) now = dv_description_open_run(catalog->run->folder, error);
    if (!now)
        return false;
    g_autoptr(cJSON) description = cJSON_Duplicate(now->json, true);
    if (selection->hits->len == catalog->findings->len && now->totals.found <= catalog->findings->len) {
        g_autoptr(cJSON) coverage = now->complete ? dv_coverage_file_load(now, NULL) : NULL;
        add_everything(pieces, catalog, selection->marks);
        return write_run(folder, description, pieces, coverage, cancellable, error);
    }

    DvTotals totals = {.seeds = selection->hits->len, .found = selection->hits->len, .half_passes = -1};
    for (guint i = 0; i < selection->hits->len; i++) {
        add_finding(pieces, catalog, selection->marks, dv_selection_get(selection, i));
        g_array_index(pieces, Piece, i).stands_alone = true;
        totals.steps += dv_selection_get(selection, i)->steps;
    }
    cJSON *summary = cJSON_CreateObject();
    dv_totals_add_to_json(&totals, summary);
    add_kinds(summary, pieces);
    cJSON_DeleteItemFromObjectCaseSensitive(summary, "back_steps");
    dv_json_set(description, "origin", cJSON_CreateString("selection"));
    dv_json_set(description, "complete", cJSON_CreateTrue());
    dv_json_set(description, "totals", summary);
    return write_run(folder, description, pieces, NULL, cancellable, error);
}

/* ---- Merging ---- */

typedef struct {
    GPtrArray *catalogs, *marks;
    GArray *pieces;
    cJSON *coverage;
    DvTotals totals;
    double seconds;
    const DvDescription *fullest; /* The first that records checksums, if any does */
    bool any_released;
} Merge;

static void merge_clear(Merge *merge)
{
    g_ptr_array_unref(merge->catalogs);
    g_ptr_array_unref(merge->marks);
    g_array_unref(merge->pieces);
    cJSON_Delete(merge->coverage);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Merge, merge_clear)

static const DvDescription *get_run(const Merge *merge, guint index)
{
    return ((const DvCatalog *)merge->catalogs->pdata[index])->run;
}

static bool check_whole(const DvCatalog *catalog, GError **error)
{
    g_autofree char *damage = dv_catalog_describe_damage(catalog);
    if (!catalog->run->complete)
        return dv_refuse(error,
                         _("%s: The run has not finished. Finish it with “run --resume”, and merge then."),
                         catalog->run->folder);
    if (g_str_equal(dv_json_peek_string(catalog->run->json, "origin", ""), "selection"))
        return dv_refuse(error,
                         _("%s: It holds only some of a run's findings. Merge the whole runs, and export "
                           "from the result."),
                         catalog->run->folder);
    return !damage || dv_refuse(error, "%s", damage);
}

/* What one of two runs does not record is taken on trust. */
static bool differ(const char *checksum, const char *other)
{
    return checksum && other && !g_str_equal(checksum, other);
}

static bool check_joinable(const DvDescription *run, const DvDescription *first, GError **error)
{
    if (!dv_description_check_alike(first, run, error))
        return false;
    if (dv_json_peek_number(run->json, "seed_count", 0) !=
            dv_json_peek_number(first->json, "seed_count", 0) ||
        differ(run->seeds_checksum, first->seeds_checksum))
        return dv_refuse(
            error, _("%s: Its seeds are not those of %s. Only runs on one source of seeds can be joined."),
            run->folder, first->folder);
    if (differ(run->labels_checksum, first->labels_checksum))
        return dv_refuse(
            error, _("%s: Its labels are not those of %s. Only runs with the same labels can be joined."),
            run->folder, first->folder);
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (!dv_setting_is_for_campaigns(setting) &&
            dv_setting_get(setting, &run->choices.values) != dv_setting_get(setting, &first->choices.values))
            return dv_refuse(error,
                             _("%s: Its “%s” is not that of %s. To set two such runs side by side, use "
                               "“export --compare”."),
                             run->folder, setting->name, first->folder);
    return true;
}

static bool take_in(Merge *merge, const char *source, GError **error)
{
    DvCatalog *catalog = dv_catalog_open(source, NULL, error);
    if (!catalog)
        return false;
    g_ptr_array_add(merge->catalogs, catalog);
    DvMarks *marks = dv_marks_load(catalog->run, error);
    if (!marks)
        return false;
    g_ptr_array_add(merge->marks, marks);

    add_everything(merge->pieces, catalog, marks);
    dv_totals_add_from_json(&merge->totals, catalog->run->summary);
    merge->seconds += dv_json_peek_number(catalog->run->summary, "seconds", 0);
    if (!merge->fullest || (!merge->fullest->seeds_checksum && catalog->run->seeds_checksum))
        merge->fullest = catalog->run;
    merge->any_released |= catalog->run->is_released;
    return check_whole(catalog, error) && check_joinable(catalog->run, get_run(merge, 0), error) &&
           check_joinable(catalog->run, merge->fullest, error) &&
           dv_coverage_file_join(&merge->coverage, catalog->run, error);
}

static int compare_pieces(gconstpointer a, gconstpointer b)
{
    const Piece *first = a;
    const Piece *second = b;
    return first->attempt != second->attempt ? first->attempt - second->attempt : first->seed - second->seed;
}

static bool put_in_order(Merge *merge, GError **error)
{
    g_array_sort(merge->pieces, compare_pieces);
    for (guint i = 1; i < merge->pieces->len; i++) {
        const Piece *piece = &g_array_index(merge->pieces, Piece, i);
        if (compare_pieces(piece - 1, piece) == 0 && piece[-1].run != piece->run)
            return dv_refuse(error, _("%s and %s both tried seed %d. Give each shard once."),
                             piece[-1].run->folder, piece->run->folder, piece->seed);
    }
    return true;
}

static cJSON *summarize(const Merge *merge)
{
    const DvDescription *first = get_run(merge, 0);
    const int count = (int)merge->catalogs->len;
    g_autofree const DvDescription **runs = g_new(const DvDescription *, count);
    bool cut_short = false;
    for (int i = 0; i < count; i++) {
        runs[i] = get_run(merge, i);
        cut_short |= dv_description_is_cut_short(runs[i]);
    }

    cJSON *summary = cJSON_CreateObject();
    dv_totals_add_to_json(&merge->totals, summary);
    add_kinds(summary, merge->pieces);
    cJSON_AddNumberToObject(summary, "seconds", merge->seconds);
    cJSON_AddBoolToObject(summary, DV_CUT_SHORT, cut_short);
    cJSON_AddItemToObject(summary, "coverage", dv_coverage_file_count(merge->coverage, first));
    cJSON_AddItemToObject(summary, "rule",
                          cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(first->summary, "rule"), true));
    dv_shards_add_missing(summary, runs, count);
    return summary;
}

cJSON *dv_copy_merge(const char *const *sources, const char *folder, GError **error)
{
    g_auto(Merge) merge = {g_ptr_array_new_with_free_func((GDestroyNotify)dv_catalog_unref),
                           g_ptr_array_new_with_free_func((GDestroyNotify)dv_marks_unref),
                           .pieces = g_array_new(false, false, sizeof(Piece))};
    for (int i = 0; sources[i]; i++)
        if (!take_in(&merge, sources[i], error))
            return NULL;
    if (!put_in_order(&merge, error))
        return NULL;

    DvSettings settings = get_run(&merge, 0)->recorded.values;
    settings.shard_index = 0;
    settings.shard_count = 1;
    g_autoptr(cJSON) description = cJSON_Duplicate(get_run(&merge, 0)->json, true);
    if (merge.any_released)
        dv_fingerprints_remove(description);
    dv_json_set(description, "settings", dv_settings_to_json(&settings, NULL));
    dv_json_set(description, "origin", cJSON_CreateString("merge"));
    dv_json_set(description, "suite", cJSON_CreateString(get_run(&merge, 0)->suite));
    dv_json_set(description, "totals", summarize(&merge));
    if (!write_run(folder, description, merge.pieces, merge.coverage, NULL, error))
        return NULL;
    return cJSON_DetachItemFromObjectCaseSensitive(description, "totals");
}
