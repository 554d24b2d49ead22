#include "findings/copy.h"

#include "findings/lines.h"

/* One line to copy. */
typedef struct {
    const DvDescription *run;
    const DvMarks *marks;
    const DvFinding *finding; /* NULL for one of the other seeds */
    goffset offset;
    int seed, attempt;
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
    const Piece piece = {catalog->run, marks, finding, finding->offset, finding->seed, finding->attempt};
    g_array_append_val(pieces, piece);
}

static void add_everything(GArray *pieces, const DvCatalog *catalog, const DvMarks *marks)
{
    for (guint i = 0; i < catalog->findings->len; i++)
        add_finding(pieces, catalog, marks, catalog->findings->pdata[i]);
    for (guint i = 0; i < catalog->misses->len; i++) {
        const DvMiss *miss = &g_array_index(catalog->misses, DvMiss, i);
        const Piece piece = {catalog->run, NULL, NULL, miss->offset, miss->seed, miss->attempt};
        g_array_append_val(pieces, piece);
    }
}

static cJSON *load_coverage(const DvDescription *run, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, DV_COVERAGE_FILE, NULL);
    return dv_json_load(path, DV_RUN_FORMAT, error);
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
        g_autoptr(cJSON) coverage = now->complete ? load_coverage(now, NULL) : NULL;
        add_everything(pieces, catalog, selection->marks);
        return write_run(folder, description, pieces, coverage, cancellable, error);
    }

    DvTotals totals = {.seeds = selection->hits->len, .found = selection->hits->len};
    for (guint i = 0; i < selection->hits->len; i++) {
        add_finding(pieces, catalog, selection->marks, dv_selection_get(selection, i));
        totals.steps += dv_selection_get(selection, i)->steps;
    }
    cJSON *summary = cJSON_CreateObject();
    dv_totals_add_to_json(&totals, summary);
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

static bool check_joinable(const DvCatalog *catalog, const DvDescription *first, GError **error)
{
    const DvDescription *run = catalog->run;
    g_autofree char *damage = dv_catalog_describe_damage(catalog);
    if (!run->complete)
        return dv_refuse(error,
                         _("%s: The run has not finished. Finish it with “run --resume”, and merge then."),
                         run->folder);
    if (damage)
        return dv_refuse(error, "%s", damage);
    if (!dv_description_check_alike(first, run, error))
        return false;
    if (dv_json_peek_number(run->json, "seed_count", 0) != dv_json_peek_number(first->json, "seed_count", 0))
        return dv_refuse(
            error, _("%s: Its seeds are not those of %s. Only runs on one source of seeds can be joined."),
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

static cJSON *get_for_model(const cJSON *json, const char *key, int model)
{
    return cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(json, key), model);
}

/* Both are in Base64, and empty before any input. */
static cJSON *join_cells(const cJSON *ours, const cJSON *theirs)
{
    gsize sizes[2] = {0};
    g_autofree guchar *first = g_base64_decode(cJSON_IsString(ours) ? ours->valuestring : "", &sizes[0]);
    g_autofree guchar *second = g_base64_decode(cJSON_IsString(theirs) ? theirs->valuestring : "", &sizes[1]);
    guchar *longer = sizes[0] > sizes[1] ? first : second;
    for (gsize i = 0; i < MIN(sizes[0], sizes[1]); i++)
        longer[i] = first[i] | second[i];
    g_autofree char *text = g_base64_encode(longer, MAX(sizes[0], sizes[1]));
    return cJSON_CreateString(text);
}

static double count_cells(const cJSON *cells)
{
    gsize size = 0;
    g_autofree guchar *bits = g_base64_decode(cJSON_IsString(cells) ? cells->valuestring : "", &size);
    double count = 0;
    for (gsize i = 0; i < size; i++)
        count += __builtin_popcount(bits[i]);
    return count;
}

/* Keeps the higher of each two values. A neuron that no input has reached is null. */
static bool join_coverage(Merge *merge, const DvDescription *run, GError **error)
{
    g_autoptr(cJSON) loaded = load_coverage(run, error);
    if (!loaded)
        return false;
    if (!merge->coverage)
        merge->coverage = cJSON_Duplicate(loaded, true);

    for (int k = 0; k < run->n_models; k++) {
        cJSON *model = get_for_model(merge->coverage, "highest", k);
        const cJSON *other = get_for_model(loaded, "highest", k);
        if (!cJSON_IsArray(model) || !cJSON_IsArray(other) ||
            cJSON_GetArraySize(model) != cJSON_GetArraySize(other))
            return dv_refuse(error, _("%s: Its %s does not fit the models. “run --resume” writes it again."),
                             run->folder, DV_COVERAGE_FILE);
        const cJSON *cells = get_for_model(merge->coverage, "cells", k);
        if (cells)
            cJSON_ReplaceItemInArray(cJSON_GetObjectItemCaseSensitive(merge->coverage, "cells"), k,
                                     join_cells(cells, get_for_model(loaded, "cells", k)));
        const cJSON *value = other->child;
        for (cJSON *kept = model->child, *next = NULL; kept; kept = next, value = value->next) {
            next = kept->next;
            if (cJSON_IsNumber(value) && !(cJSON_GetNumberValue(kept) >= value->valuedouble))
                cJSON_ReplaceItemViaPointer(model, kept, cJSON_CreateNumber(value->valuedouble));
        }
    }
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
    return check_joinable(catalog, get_run(merge, 0), error) && join_coverage(merge, catalog->run, error);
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

static cJSON *list_missing_shards(const Merge *merge)
{
    const int most_listed = 1000;
    const int count = get_run(merge, 0)->choices.values.shard_count;
    cJSON *missing = cJSON_CreateArray();
    for (int shard = 0, listed = 0; shard < count && listed < most_listed; shard++) {
        bool present = false;
        for (guint i = 0; i < merge->catalogs->len; i++)
            present |= get_run(merge, i)->choices.values.shard_index == shard;
        listed += !present && cJSON_AddItemToArray(missing, cJSON_CreateNumber(shard));
    }
    return missing;
}

static cJSON *summarize(const Merge *merge)
{
    const DvDescription *first = get_run(merge, 0);
    cJSON *summary = cJSON_CreateObject();
    dv_totals_add_to_json(&merge->totals, summary);
    cJSON_AddNumberToObject(summary, "seconds", merge->seconds);

    cJSON *models = cJSON_AddArrayToObject(summary, "coverage");
    for (int k = 0; k < first->n_models; k++) {
        const cJSON *values = get_for_model(merge->coverage, "highest", k);
        int covered = 0;
        for (const cJSON *value = values->child; value; value = value->next)
            covered += (float)cJSON_GetNumberValue(value) > first->choices.values.threshold;
        cJSON *model = dv_json_append_object(models);
        cJSON_AddStringToObject(model, "name", first->model_names[k]);
        const cJSON *cells = get_for_model(merge->coverage, "cells", k);
        const cJSON *counted = get_for_model(first->summary, "coverage", k);
        cJSON_AddNumberToObject(model, "covered", cells ? count_cells(cells) : covered);
        cJSON_AddNumberToObject(
            model, "total", cells ? dv_json_peek_number(counted, "total", 0) : cJSON_GetArraySize(values));
    }
    cJSON_AddItemToObject(summary, "rule",
                          cJSON_Duplicate(cJSON_GetObjectItemCaseSensitive(first->summary, "rule"), true));
    cJSON_AddItemToObject(summary, "missing_shards", list_missing_shards(merge));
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
    dv_json_set(description, "settings", dv_settings_to_json(&settings, NULL));
    dv_json_set(description, "origin", cJSON_CreateString("merge"));
    dv_json_set(description, "totals", summarize(&merge));
    if (!write_run(folder, description, merge.pieces, merge.coverage, NULL, error))
        return NULL;
    return cJSON_DetachItemFromObjectCaseSensitive(description, "totals");
}
