#include "findings/marks.h"

#include "base/file.h"
#include "base/shared.h"

#define NOT_FAIR_WORD "not_fair"

struct DvMarks {
    GTree *by_id; /* id → Entry, in order so that the file is stable */
};

typedef struct {
    DvMark mark;
    char note[];
} Entry;

static int compare_ids(gconstpointer a, gconstpointer b, gpointer data)
{
    return strcmp(a, b);
}

DvMarks *dv_marks_new(void)
{
    DvMarks *marks = g_atomic_rc_box_new(DvMarks);
    marks->by_id = g_tree_new_full(compare_ids, NULL, g_free, g_free);
    return marks;
}

static void marks_clear(DvMarks *marks)
{
    g_tree_unref(marks->by_id);
}

DV_DEFINE_SHARED(DvMarks, marks, marks_clear)

DvMark dv_marks_get(const DvMarks *marks, const char *id)
{
    const Entry *entry = g_tree_lookup(marks->by_id, id);
    return entry ? entry->mark : (DvMark){false, DV_NO_VERDICT, ""};
}

int dv_marks_count(const DvMarks *marks)
{
    return g_tree_nnodes(marks->by_id);
}

void dv_marks_set(DvMarks *marks, const char *id, DvMark mark)
{
    if (!mark.star && mark.verdict == DV_NO_VERDICT && !*mark.note) {
        g_tree_remove(marks->by_id, id);
        return;
    }
    const gsize size = strlen(mark.note) + 1;
    Entry *entry = g_malloc(sizeof *entry + size);
    entry->mark = (DvMark){mark.star, mark.verdict, memcpy(entry->note, mark.note, size)};
    g_tree_replace(marks->by_id, g_strdup(id), entry);
}

static DvMark mark_of(GTreeNode *node)
{
    return ((const Entry *)g_tree_node_value(node))->mark;
}

DvMarks *dv_marks_copy(const DvMarks *marks)
{
    DvMarks *copy = dv_marks_new();
    for (GTreeNode *node = g_tree_node_first(marks->by_id); node; node = g_tree_node_next(node))
        dv_marks_set(copy, g_tree_node_key(node), mark_of(node));
    return copy;
}

bool dv_marks_read_json(DvMarks *marks, const cJSON *json, int n_classes, GError **error)
{
    const cJSON *all = NULL;
    if (!dv_json_get_object(json, "marks", DV_REQUIRED, &all, error))
        return false;
    for (const cJSON *item = all->child; item; item = item->next) {
        const bool unfair = g_str_equal(dv_json_peek_string(item, "verdict", ""), NOT_FAIR_WORD);
        DvMark mark = {false, unfair ? DV_NOT_FAIR : DV_NO_VERDICT, dv_json_peek_string(item, "note", "")};
        if (!dv_json_get_bool(item, "star", DV_OPTIONAL, &mark.star, error) ||
            (!unfair &&
             !dv_json_get_int(item, "verdict", DV_OPTIONAL, 0, n_classes - 1, &mark.verdict, error)))
            return dv_refuse_at(error, "%s: ", item->string);
        dv_marks_set(marks, item->string, mark);
    }
    return true;
}

DvMarks *dv_marks_load(const DvDescription *run, GError **error)
{
    g_autofree char *path = g_build_filename(run->folder, DV_MARKS_FILE, NULL);
    g_autoptr(DvMarks) marks = dv_marks_new();
    if (!g_file_test(path, G_FILE_TEST_EXISTS))
        return g_steal_pointer(&marks);
    g_autoptr(cJSON) json = dv_json_load(path, DV_RUN_FORMAT, error);
    const bool ok =
        json && (dv_marks_read_json(marks, json, run->n_classes, error) || dv_error_name_file(error, path));
    return ok ? g_steal_pointer(&marks) : NULL;
}

void dv_marks_add_to_json(const DvMarks *marks, cJSON *json)
{
    cJSON *all = cJSON_AddObjectToObject(json, "marks");
    for (GTreeNode *node = g_tree_node_first(marks->by_id); node; node = g_tree_node_next(node)) {
        const DvMark mark = mark_of(node);
        cJSON *item = cJSON_AddObjectToObject(all, g_tree_node_key(node));
        if (mark.star)
            cJSON_AddTrueToObject(item, "star");
        if (mark.verdict != DV_NO_VERDICT)
            cJSON_AddItemToObject(item, "verdict",
                                  mark.verdict == DV_NOT_FAIR ? cJSON_CreateString(NOT_FAIR_WORD)
                                                              : cJSON_CreateNumber(mark.verdict));
        if (*mark.note)
            cJSON_AddStringToObject(item, "note", mark.note);
    }
}

bool dv_marks_save(const DvMarks *marks, const char *folder, GError **error)
{
    g_autoptr(cJSON) json = cJSON_CreateObject();
    cJSON_AddNumberToObject(json, "format", DV_RUN_FORMAT);
    dv_marks_add_to_json(marks, json);
    return dv_file_write_in(folder, DV_MARKS_FILE, dv_json_encode(json), error);
}
