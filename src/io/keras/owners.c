#include "io/keras/owners.h"

#include "io/keras/layer.h"

#define MOST_SLASHES 8 /* that are looked for in a layer's name */

static GHashTable *new_lists(GHashFunc hash, GEqualFunc equal)
{
    return g_hash_table_new_full(hash, equal, NULL, (GDestroyNotify)g_ptr_array_unref);
}

static GPtrArray *get_list(GHashTable *lists, gconstpointer key)
{
    if (!g_hash_table_contains(lists, key))
        g_hash_table_insert(lists, (gpointer)key, g_ptr_array_new());
    return g_hash_table_lookup(lists, key);
}

static const cJSON *get_first_layer(const cJSON *model)
{
    return dv_keras_is_model(model) ? dv_keras_get_argument(model, "layers")->child : NULL;
}

/* ---- .h5: a group for each of the outermost layers ---- */

/* Gives each layer inside the model an empty list, which can also be found by its name. */
static void add_names(const cJSON *model, GHashTable *by_name, GHashTable *owners)
{
    for (const cJSON *layer = get_first_layer(model); layer; layer = layer->next) {
        add_names(layer, by_name, owners);
        if (dv_keras_is_model(layer))
            continue;
        GPtrArray *list = get_list(by_name, dv_keras_get_name(layer));
        g_hash_table_insert(owners, (gpointer)layer, g_ptr_array_ref(list));
        const char *activation = dv_keras_get_name(dv_keras_get_argument(layer, "activation"));
        if (*activation && !g_hash_table_contains(by_name, activation))
            g_hash_table_insert(by_name, (char *)activation, g_ptr_array_ref(list));
    }
}

/* A tensor is called "SCOPES/LAYER/kernel", in attention "SCOPES/LAYER/PART/kernel", or in Keras 1 "LAYER_W".
 * The longest name that fits counts. */
static GPtrArray *find_by_name(GHashTable *by_name, const GRegex *old_ending, const char *tensor)
{
    const char *end = strrchr(tensor, '/');
    g_autofree char *path = end ? g_strndup(tensor, end - tensor)
                                : g_regex_replace_literal(old_ending, tensor, -1, 0, "", 0, NULL);
    GPtrArray *found = NULL;
    for (gssize start = path ? (gssize)strlen(path) : -1, slashes = 0; start >= 0 && slashes < MOST_SLASHES;
         start--) {
        if (start > 0 && path[start - 1] != '/')
            continue;
        slashes++;
        if (g_hash_table_contains(by_name, path + start))
            found = g_hash_table_lookup(by_name, path + start);
    }
    const bool is_part =
        end && g_regex_match_simple("/(query|key|value|attention_output)$", path, G_REGEX_RAW, 0);
    return !found && is_part ? find_by_name(by_name, old_ending, path) : found;
}

static void assign_by_name(const cJSON *model, GHashTable *groups, GHashTable *owners)
{
    g_autoptr(GRegex) old_ending = g_regex_new(
        "_(W|b|gamma|beta|running_mean|running_std|alphas|(depth|point)wise_kernel)(_[0-9]+)?(:0)?$",
        G_REGEX_RAW, 0, NULL);
    for (const cJSON *layer = get_first_layer(model); layer; layer = layer->next) {
        GPtrArray *group = g_hash_table_lookup(groups, dv_keras_get_name(layer));
        if (group && !dv_keras_is_model(layer)) {
            g_hash_table_insert(owners, (gpointer)layer, g_ptr_array_ref(group));
            continue;
        }
        g_autoptr(GHashTable) by_name = new_lists(g_str_hash, g_str_equal);
        add_names(layer, by_name, owners);
        for (guint i = 0; group && i < group->len; i++) {
            GPtrArray *list = find_by_name(by_name, old_ending, ((const DvWeight *)group->pdata[i])->name);
            if (list)
                g_ptr_array_add(list, group->pdata[i]);
        }
    }
}

/* ---- .keras: groups such as "layers/conv2d_1", for a model's second Conv2D ---- */

typedef struct {
    GHashTable *groups, *owners;
    GHashTable *earlier; /* A name → the groups of the layers so far that have it */
    const DvWeights *weights;
} Paths;

static char *to_snake_case(const char *name)
{
    GString *text = g_string_new(NULL);
    for (const char *c = name; *c; c++) {
        if (c > name && g_ascii_isupper(*c) && (g_ascii_islower(c[-1]) || g_ascii_islower(c[1])))
            g_string_append_c(text, '_');
        g_string_append_c(text, g_ascii_tolower(*c));
    }
    return g_string_free(text, FALSE);
}

/* A layer that two models share is saved only with the first, so in the second it goes by its name. Keras 2
 * does not count it there, which shifts the groups that follow, so then it is left without weights. */
static void add_group(const Paths *paths, const cJSON *layer, const char *path, GPtrArray *list)
{
    const char *title = g_hash_table_lookup(paths->weights->titles, path);
    GPtrArray *namesakes = get_list(paths->earlier, dv_keras_get_name(layer));
    GPtrArray *group = g_hash_table_lookup(paths->groups, path);
    if (group)
        g_ptr_array_add(namesakes, group);
    else if (!title && namesakes->len == 1 && paths->weights->origin.major != 2)
        group = namesakes->pdata[0];
    if (group && (!title || g_str_equal(title, dv_keras_get_name(layer))))
        g_ptr_array_extend(list, group, NULL, NULL);

    /* Keras 2 puts an underscore in front of these. */
    for (const char *const *part = DV_KERAS_ATTENTION_PARTS; *part; part++) {
        g_autofree char *own =
            g_strdup_printf("%s/%s%s_dense", path, paths->weights->origin.major == 2 ? "_" : "", *part);
        if (g_hash_table_contains(paths->groups, own))
            g_ptr_array_extend(list, g_hash_table_lookup(paths->groups, own), NULL, NULL);
    }

    const cJSON *activation = dv_keras_get_argument(layer, "activation");
    g_autofree char *inner = g_strconcat(path, "/activation", NULL);
    if (cJSON_IsObject(activation))
        add_group(paths, activation, inner, list);
}

static void assign_by_class(const Paths *paths, const cJSON *model, const char *prefix)
{
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (const cJSON *layer = get_first_layer(model); layer; layer = layer->next) {
        char *kind = to_snake_case(dv_keras_get_class(layer));
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, kind));
        g_autofree char *path = dv_weights_name_group(prefix, kind, count);
        g_autofree char *inner = g_strconcat(path, "/layers/", NULL);
        g_hash_table_insert(counts, kind, GINT_TO_POINTER(count + 1));
        if (dv_keras_is_model(layer))
            assign_by_class(paths, layer, inner);
        else if (dv_keras_get_argument(layer, "trainable")) /* An operation has no group */
            add_group(paths, layer, path, get_list(paths->owners, layer));
    }
}

GHashTable *dv_keras_find_owners(const cJSON *model, const DvWeights *weights)
{
    GHashTable *owners = new_lists(NULL, NULL);
    g_autoptr(GHashTable) groups = new_lists(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) earlier = new_lists(g_str_hash, g_str_equal);
    for (guint i = 0; i < weights->list->len; i++) {
        DvWeight *weight = &g_array_index(weights->list, DvWeight, i);
        g_ptr_array_add(get_list(groups, weight->layer), weight);
    }
    if (weights->naming == DV_NAMED_BY_CLASS)
        assign_by_class(&(Paths){groups, owners, earlier, weights}, model, "layers/");
    else
        assign_by_name(model, groups, owners);
    return owners;
}

const DvWeight *dv_keras_find_spare(GHashTable *owners, const DvWeights *weights)
{
    g_autoptr(GHashTable) owned = g_hash_table_new(NULL, NULL);
    g_autoptr(GList) lists = g_hash_table_get_values(owners);
    for (const GList *link = lists; link; link = link->next) {
        const GPtrArray *list = link->data;
        for (guint i = 0; i < list->len; i++)
            g_hash_table_add(owned, list->pdata[i]);
    }
    for (guint i = 0; i < weights->list->len; i++)
        if (!g_hash_table_contains(owned, &g_array_index(weights->list, DvWeight, i)))
            return &g_array_index(weights->list, DvWeight, i);
    return NULL;
}
