#include "io/class-list.h"

#include <math.h>

#include "base/file.h"
#include "base/json.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/table.h"

#define MOST_TITLE_ROWS 10

/* A class, before the list is in order. */
typedef struct {
    gint64 index;
    const char *name, *id;
} Entry;

static int compare_entries(gconstpointer a, gconstpointer b)
{
    return (((const Entry *)a)->index > ((const Entry *)b)->index) -
           (((const Entry *)a)->index < ((const Entry *)b)->index);
}

static bool read_index(const char *text, gint64 *index)
{
    return text && g_ascii_string_to_signed(text, 10, 0, DV_MAX_CLASSES, index, NULL);
}

/* The indices count from 0 or from 1. */
static GStrv put_in_order(GArray *entries, GStrv *ids, GError **error)
{
    g_array_sort(entries, compare_entries);
    const gint64 base = entries->len > 0 && g_array_index(entries, Entry, 0).index == 1;
    g_auto(GStrv) names = g_new0(char *, entries->len + 1);
    g_auto(GStrv) others = g_new0(char *, entries->len + 1);
    guint n_ids = 0;
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->index != base + i)
            return dv_refuse_null(error,
                                  entry->index > base + i
                                      ? _("No class has the number %d. Give each number a name.")
                                      : _("Two classes have the number %d. Give each its own."),
                                  (int)MIN(entry->index, base + i));
        names[i] = g_strdup(entry->name);
        others[i] = g_strdup(entry->id ? entry->id : "");
        n_ids += entry->id != NULL;
    }
    *ids = n_ids > 0 ? g_steal_pointer(&others) : NULL;
    return g_steal_pointer(&names);
}

/* ---- JSON ---- */

static const cJSON *find_list(const cJSON *json)
{
    static const char *const keys[] = {
        "id2label", "label2id", "class_to_idx", "class_indices", "label_names", "class_names",
        "classes",  "labels",   "names",        "categories",    NULL};
    for (const char *const *key = keys; cJSON_IsObject(json) && *key; key++) {
        const cJSON *inner = cJSON_GetObjectItemCaseSensitive(json, *key);
        if (cJSON_IsObject(inner) || cJSON_IsArray(inner))
            return inner;
    }
    return json;
}

/* A name, or an id and a name as in Keras's file. */
static bool read_name(const cJSON *item, Entry *entry)
{
    const bool is_pair = cJSON_IsArray(item) && item->child && item->child->next && !item->child->next->next;
    entry->id = is_pair ? cJSON_GetStringValue(item->child) : NULL;
    entry->name = cJSON_GetStringValue(is_pair ? item->child->next : item);
    return entry->name && (entry->id || !is_pair);
}

/* An item of a list, "index": name, or "name": index. */
static bool read_entry(const cJSON *item, int place, Entry *entry)
{
    *entry = (Entry){place, .name = item->string};
    if (!item->string)
        return read_name(item, entry);
    if (!cJSON_IsNumber(item))
        return read_index(item->string, &entry->index) && read_name(item, entry);
    entry->index = item->valueint;
    return item->valueint >= 0 && item->valuedouble == item->valueint;
}

static GStrv read_json(const char *text, GStrv *ids, GError **error)
{
    /* The checked parser takes objects alone. */
    g_autofree char *wrapped = g_strconcat("{\"\": ", text, "}", NULL);
    g_autoptr(cJSON) json = dv_json_parse(wrapped, strlen(wrapped), error);
    if (!json)
        return NULL;
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    for (const cJSON *item = find_list(json->child)->child; item; item = item->next) {
        Entry entry;
        if (!read_entry(item, (int)entries->len, &entry))
            return dv_refuse_null(
                error,
                _("Entry %u is no class. Give a list such as [\"cat\", \"dog\"], or an object such as "
                  "{\"0\": \"cat\", \"1\": \"dog\"}."),
                entries->len + 1);
        g_array_append_val(entries, entry);
    }
    return put_in_order(entries, ids, error);
}

/* A name in plain text may start with a bracket too, as "[background]" does. */
static bool looks_like_json(const char *text)
{
    const char *start = text + strspn(text, " \t\n");
    const char next = *start ? start[1 + strspn(start + 1, " \t\n")] : '\0';
    return (*start == '[' || *start == '{') && next && strchr("\"[{", next);
}

/* ---- Text ---- */

/* The first whole number among a row's first two cells, and its first word. */
static bool read_row(const DvRow *row, Entry *entry)
{
    *entry = (Entry){.index = -1};
    for (int i = 0; row->fields[i]; i++) {
        double number = 0;
        if (!dv_text_to_number(row->fields[i], &number))
            entry->name = entry->name || !*row->fields[i] ? entry->name : row->fields[i];
        else if (i < 2 && entry->index < 0 && number >= 0 && number <= DV_MAX_CLASSES &&
                 number == floor(number))
            entry->index = (gint64)number;
    }
    return entry->index >= 0 && entry->name;
}

/* A table of numbers and names, perhaps under a heading. NULL for anything else. */
static GStrv read_table(const char *path)
{
    g_autoptr(GArray) rows = dv_table_load(path, NULL);
    g_autoptr(GArray) entries = g_array_new(false, false, sizeof(Entry));
    for (guint i = 0; rows && i < rows->len; i++) {
        const DvRow *row = &g_array_index(rows, DvRow, i);
        Entry entry;
        if (row->delimiter != ' ' && read_row(row, &entry))
            g_array_append_val(entries, entry);
        else if (entries->len > 0 || i >= MOST_TITLE_ROWS)
            return NULL;
    }
    g_auto(GStrv) no_ids = NULL;
    return entries->len > 1 ? put_in_order(entries, &no_ids, NULL) : NULL;
}

/* Takes the numbers off lines such as "0 cat" or "0: cat", if they count the lines from 0. So "1 euro" and
 * "2 euros" stay names. */
static void strip_numbers(GStrv lines)
{
    for (int i = 0; lines[i]; i++) {
        char *rest = NULL;
        if (!g_ascii_isdigit(*lines[i]) || g_ascii_strtoll(lines[i], &rest, 10) != i ||
            strspn(rest, ": ") == 0 || !rest[strspn(rest, ": ")])
            return;
    }
    for (char **line = lines; *line; line++) {
        const char *rest = *line + strspn(*line, G_CSET_DIGITS);
        rest += strspn(rest, ": ");
        memmove(*line, rest, strlen(rest) + 1);
    }
}

GStrv dv_class_list_load(const char *path, GStrv *ids, GError **error)
{
    *ids = NULL;
    g_autofree char *text = dv_table_load_text(path, error);
    if (!text)
        return NULL;
    if (looks_like_json(text) || dv_text_has_ending(path, (const char *const[]){"json", NULL})) {
        if (!dv_file_check_size(path, strlen(text), DV_MAX_JSON_BYTES, error))
            return NULL;
        GStrv names = read_json(text, ids, error);
        return names ? names : dv_refuse_null_in(error, path);
    }
    GStrv names = read_table(path);
    if (names)
        return names;
    names = dv_table_split(text, strchr(g_strstrip(text), '\n') ? "\n" : strchr(text, ';') ? ";" : ",");
    strip_numbers(names);
    return names;
}

bool dv_class_list_is_json(const char *path)
{
    g_autofree char *text = dv_table_load_text(path, NULL);
    g_auto(GStrv) ids = NULL;
    g_auto(GStrv) names = text && strlen(text) <= DV_MAX_JSON_BYTES && !strstr(text, "\"layers\"")
                              ? read_json(text, &ids, NULL)
                              : NULL;
    return names && names[0] && names[1];
}
