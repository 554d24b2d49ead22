#include "seeds/file-index.h"

static const char *get_name(const char *path)
{
    return strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
}

const char *dv_seeds_get_inner_path(const DvSeeds *seeds, int index)
{
    const char *path = seeds->files->pdata[index];
    const char *rest = path + strlen(seeds->source.path);
    return *rest ? rest + strspn(rest, "/") : get_name(path);
}

/* ---- Names ---- */

static void add_file(DvNameIndex *files, const char *path, int index)
{
    const char *dot = strrchr(get_name(path), '.');
    g_autofree char *stem = dot ? g_strndup(path, dot - path) : NULL;
    dv_name_index_add(files, path, index);
    if (stem)
        dv_name_index_add(files, stem, index);
}

DvNameIndex *dv_seeds_index_files(const DvSeeds *seeds)
{
    DvNameIndex *files = dv_name_index_new();
    for (int i = 0; seeds->files && i < seeds->count; i++) {
        const char *path = dv_seeds_get_inner_path(seeds, i);
        add_file(files, path, i);
        if (get_name(path) != path)
            add_file(files, get_name(path), i);
    }
    return files;
}

int dv_file_index_find(const DvNameIndex *files, const char *name)
{
    if (strlen(name) >= PATH_MAX)
        return DV_NAME_UNKNOWN;
    int index = dv_name_index_find(files, name);
    for (const char *rest = strpbrk(name, "/\\"); index == DV_NAME_UNKNOWN && rest;
         rest = strpbrk(rest + 1, "/\\"))
        index = dv_name_index_find(files, rest + 1);
    return index;
}

/* How a name's folders agree with those of the file that it was matched to. */
typedef struct {
    int depth;    /* How many above the source's own folder do; less than 0 if one inside it does not */
    bool departs; /* The next is another */
} Agreement;

static Agreement compare_folders(const DvSeeds *seeds, int index, const char *name)
{
    if (index == DV_NAME_UNKNOWN || !strpbrk(name, "/\\"))
        return (Agreement){G_MININT, false};
    if (index == DV_NAME_AMBIGUOUS)
        return (Agreement){G_MININT, true};
    g_autofree char *given = dv_text_fold(name);
    g_autofree char *real = dv_text_fold(seeds->files->pdata[index]);
    g_auto(GStrv) given_parts = g_strsplit(given, "/", -1);
    g_auto(GStrv) real_parts = g_strsplit(real, "/", -1);
    Agreement agreement = {0};
    for (const char *c = dv_seeds_get_inner_path(seeds, index); *c; c++)
        agreement.depth -= *c == '/';
    for (int g = (int)g_strv_length(given_parts) - 2, r = (int)g_strv_length(real_parts) - 2;
         g >= 0 && r >= 0 && !agreement.departs; g--) {
        if (!given_parts[g][strspn(given_parts[g], ".")])
            continue;
        agreement.departs = !g_str_equal(given_parts[g], real_parts[r--]);
        agreement.depth += !agreement.departs;
    }
    return agreement;
}

int *dv_file_index_find_all(const DvNameIndex *files, const DvSeeds *seeds, const GPtrArray *names)
{
    int *found = g_new(int, names->len + 1);
    g_autofree Agreement *agreements = g_new(Agreement, names->len + 1);
    int deepest = G_MININT;
    for (guint i = 0; i < names->len; i++) {
        found[i] = dv_file_index_find(files, names->pdata[i]);
        agreements[i] = compare_folders(seeds, found[i], names->pdata[i]);
        deepest = MAX(deepest, agreements[i].depth);
    }
    for (guint i = 0; i < names->len; i++)
        if (agreements[i].departs && agreements[i].depth < deepest)
            found[i] = DV_NAME_UNKNOWN;
    return found;
}

/* ---- Orders ---- */

/* As the folder is listed, except that runs of digits compare by their value. */
static int compare_numerically(gconstpointer first, gconstpointer second, gpointer data)
{
    const GPtrArray *paths = data;
    const char *a = paths->pdata[*(const int *)first];
    const char *b = paths->pdata[*(const int *)second];
    while (*a && *b && (*a == *b || (g_ascii_isdigit(*a) && g_ascii_isdigit(*b)))) {
        if (!g_ascii_isdigit(*a)) {
            a++;
            b++;
            continue;
        }
        a += strspn(a, "0");
        b += strspn(b, "0");
        const int length = (int)strspn(a, G_CSET_DIGITS);
        const int longer = length - (int)strspn(b, G_CSET_DIGITS);
        if (longer != 0 || strncmp(a, b, length) != 0)
            return longer != 0 ? longer : strncmp(a, b, length);
        a += length;
        b += length;
    }
    return (*a == '/' ? 1 : (guchar)*a) - (*b == '/' ? 1 : (guchar)*b);
}

/* "1.png, 10.png", from just before `place`. */
static char *describe_order(const DvSeeds *seeds, const int *order, int place)
{
    GString *text = g_string_new(place > 2 ? "…, " : NULL);
    for (int i = MAX(place - 2, 0); i < MIN(place + 2, seeds->count); i++)
        g_string_append_printf(text, "%s, ", dv_seeds_get_inner_path(seeds, order[i]));
    return g_string_free(g_string_append(text, "…"), FALSE);
}

static GArray *list_indices(int count)
{
    GArray *indices = g_array_sized_new(false, false, sizeof(int), count + 1);
    for (int i = 0; i < count; i++)
        g_array_append_val(indices, i);
    return indices;
}

int *dv_seeds_pair_with_list(DvSeeds *seeds, const char *path, int count, DvLabelOrder usual, GError **error)
{
    if (count != seeds->count)
        return dv_refuse_null(error,
                              _("%s: The number of labels is %d, but that of seeds in %s is "
                                "%d. Use files that belong together."),
                              path, count, seeds->source.path, seeds->count);
    g_autoptr(GArray) listed = list_indices(count);
    g_autoptr(GArray) numeric = list_indices(count);
    if (seeds->files)
        g_array_sort_with_data(numeric, compare_numerically, seeds->files);
    int place = seeds->files ? 0 : count;
    while (place < count && g_array_index(numeric, int, place) == place)
        place++;

    const DvLabelOrder given = seeds->source.label_order;
    const bool by_number = (given == DV_LABEL_ORDER_AUTO ? usual : given) == DV_LABEL_ORDER_NUMERIC;
    seeds->label_choices.has_orders |= place < count;
    if (place < count && given == DV_LABEL_ORDER_AUTO) {
        g_autofree char *as_text = describe_order(seeds, &g_array_index(listed, int, 0), place);
        g_autofree char *as_numbers = describe_order(seeds, &g_array_index(numeric, int, 0), place);
        dv_warn(
            by_number
                ? _("%s: The labels name no files, and are paired with them in numeric order (%s). The "
                    "alphabetical order (%s) differs. Choose with --label-order alphabetical or "
                    "--label-order numeric.")
                : _("%s: The labels name no files, and are paired with them in alphabetical order (%s). The "
                    "numeric order (%s) differs. Choose with --label-order numeric or --label-order "
                    "alphabetical."),
            path, by_number ? as_numbers : as_text, by_number ? as_text : as_numbers);
    }
    return g_array_steal(by_number ? numeric : listed, NULL);
}
