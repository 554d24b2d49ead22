/* Features as files describe them: in JSON, in a CSV file of rules, or as a vocabulary. */
#include "base/file.h"
#include "base/text.h"
#include "io/cell.h"
#include "io/features.h"

#include <math.h>

/* A run keeps the rules as JSON, which is sure of 15 digits. Its bounds must be these very ones. */
static double keep_digits(double number)
{
    return dv_round_to_digits(number, "%.15g");
}

static bool add_feature(DvFeatures *features, const cJSON *json, GError **error)
{
    static const char *const keys[] = {"name", "type", "may", "min", "max", "deviation", "group", NULL};
    static const char *const short_types[] = {"float", "int", "bool", NULL};
    DvFeature feature = {cJSON_GetStringValue(json), .low = -INFINITY, .high = INFINITY};
    if (feature.name)
        return dv_features_add(features, feature, error);

    int type = dv_text_index(short_types, dv_json_peek_string(json, "type", ""));
    int may = DV_MAY_CHANGE;
    if (!dv_json_get_string(json, "name", DV_REQUIRED, &feature.name, error) ||
        !dv_json_check_all_keys(json, keys, error) ||
        (type < 0 && !dv_json_get_choice(json, "type", DV_OPTIONAL, dv_feature_type_names, &type, error)) ||
        !dv_json_get_choice(json, "may", DV_OPTIONAL, dv_may_names, &may, error) ||
        !dv_json_get_number(json, "min", DV_OPTIONAL, -1e38, 1e38, &feature.low, error) ||
        !dv_json_get_number(json, "max", DV_OPTIONAL, -1e38, 1e38, &feature.high, error) ||
        !dv_json_get_number(json, "deviation", DV_OPTIONAL, 1e-30, 1e38, &feature.deviation, error) ||
        !dv_json_get_string(json, "group", DV_OPTIONAL, &feature.group, error))
        return false;
    return dv_features_add(features,
                           (DvFeature){feature.name, (DvFeatureType)MAX(type, 0), (DvMay)may,
                                       keep_digits(feature.low), keep_digits(feature.high), feature.deviation,
                                       feature.group},
                           error);
}

static const char *const name_keys[] = {"feature", "name", NULL};

/* A row of rules as the object that it stands for. */
static cJSON *convert_row(const DvRow *heading, const DvRow *row, char decimal)
{
    cJSON *json = cJSON_CreateObject();
    for (int i = 0; row->fields[i]; i++) {
        g_autofree char *key =
            i < (int)g_strv_length(heading->fields) ? dv_text_fold(heading->fields[i]) : g_strdup("");
        g_autofree char *word = dv_text_fold(row->fields[i]);
        double number = 0;
        if (dv_text_index(name_keys, key) >= 0)
            cJSON_AddStringToObject(json, "name", row->fields[i]);
        else if (*word && g_str_equal(key, "group"))
            cJSON_AddStringToObject(json, key, row->fields[i]);
        else if (*word)
            cJSON_AddItemToObject(json, key,
                                  !g_ascii_isalpha(*word) &&
                                          dv_cell_to_number(row->fields[i], decimal, &number)
                                      ? cJSON_CreateNumber(number)
                                      : cJSON_CreateString(word));
    }
    return json;
}

static bool add_rules_file(DvFeatures *features, const char *path, GError **error)
{
    g_autoptr(GArray) rows = dv_table_load(path, error);
    const DvRow *heading = NULL;
    const char decimal = rows ? dv_rows_find_decimal_mark(rows, 0, G_MAXINT) : (char)'.';
    for (guint i = 0; rows && i < rows->len; i++) {
        const DvRow *row = &g_array_index(rows, DvRow, i);
        g_autoptr(cJSON) json = heading ? convert_row(heading, row, decimal) : NULL;
        if (json && !add_feature(features, json, error))
            return dv_table_name_line(error, path, row->line);
        heading = !heading && dv_row_find(row, name_keys) >= 0 ? row : heading;
    }
    return rows &&
           (heading ||
            dv_refuse(error, _("%s: No column is called “feature”. Begin with the line “feature,type,may”."),
                      path));
}

static bool add_columns(DvFeatures *features, const cJSON *input, const char *base, GError **error)
{
    const char *file = dv_json_peek_string(input, "features", NULL);
    const cJSON *list = NULL;
    const char *label = dv_json_peek_string(input, "label", NULL);
    g_autofree char *path = file ? dv_path_resolve(base, file) : NULL;
    if ((!label && !dv_json_get_string(input, "label", DV_OPTIONAL, &label, error)) ||
        !(path ? add_rules_file(features, path, error)
               : dv_json_get_array(input, "features", DV_REQUIRED, &list, error)))
        return false;
    features->label = g_strdup(label);
    for (const cJSON *item = list ? list->child : NULL; item; item = item->next)
        if (!add_feature(features, item, error))
            return dv_refuse_at(error, "features[%d]: ", features->count);
    return features->count > 0 || dv_refuse(error, _("“features” must list at least one feature."));
}

static bool read_signal(DvFeatures *features, const cJSON *input, GError **error)
{
    int *axes = features->signal;
    return !cJSON_HasObjectItem(input, "signal") ||
           (dv_json_get_ints(input, "signal", 2, axes, error) &&
            ((axes[0] > 0 && (gint64)axes[0] * axes[1] == features->count) ||
             dv_refuse(error, _("The two sizes of “signal” must multiply to %d, the number of features."),
                       features->count)));
}

static bool add_words(DvFeatures *features, const char *path, const cJSON *input, GError **error)
{
    g_auto(GStrv) prefixes = NULL;
    if (!dv_json_get_names(input, "may_add", &prefixes, error))
        return false;
    g_auto(GStrv) words = dv_table_load_lines(path, error);
    for (int i = 0; words && words[i]; i++) {
        bool may_add = !prefixes;
        for (char **prefix = prefixes; prefix && *prefix; prefix++)
            may_add |= g_str_has_prefix(words[i], *prefix);
        if (!dv_features_add_word(features, words[i], may_add ? DV_MAY_INCREASE : DV_MAY_STAY, error))
            return dv_error_name_file(error, path);
    }
    return words && (features->count > 0 ||
                     dv_refuse(error, _("%s: The file is empty. Give a feature's name on each line."), path));
}

DvFeatures *dv_features_from_json(const cJSON *input, const char *base, GError **error)
{
    static const char *const keys[] = {"type",   "features", "label",  "vocabulary", "may_add",
                                       "listed", "sha256",   "signal", NULL};
    const char *vocabulary = NULL;
    bool listed = false;
    if (!dv_json_check_keys(input, keys, error) ||
        !dv_json_get_bool(input, "listed", DV_OPTIONAL, &listed, error) ||
        !dv_json_get_string(input, "vocabulary", DV_OPTIONAL, &vocabulary, error))
        return NULL;
    g_autoptr(DvFeatures) features = dv_features_new(listed || vocabulary);
    g_autofree char *path = vocabulary ? dv_path_resolve(base, vocabulary) : NULL;
    return (path ? add_words(features, path, input, error)
                 : listed ||
                       (add_columns(features, input, base, error) && read_signal(features, input, error)))
               ? g_steal_pointer(&features)
               : NULL;
}

static void describe_vocabulary(const DvFeatures *features, cJSON *json)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    for (const DvFeature *feature = features->all; feature < features->all + features->count; feature++) {
        g_checksum_update(checksum, (const guchar *)feature->name, -1);
        g_checksum_update(checksum, (const guchar *)(feature->may == DV_MAY_STAY ? "\n" : "\n\n"), -1);
    }
    cJSON_AddTrueToObject(json, "listed");
    cJSON_AddStringToObject(json, "sha256", g_checksum_get_string(checksum));
}

cJSON *dv_features_to_json(const DvFeatures *features)
{
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "type", "features");
    if (features->listed) {
        describe_vocabulary(features, json);
        return json;
    }
    if (features->label)
        cJSON_AddStringToObject(json, "label", features->label);
    if (features->signal[0] > 0)
        cJSON_AddItemToObject(json, "signal", cJSON_CreateIntArray(features->signal, 2));
    cJSON *list = cJSON_AddArrayToObject(json, "features");
    for (const DvFeature *feature = features->all; feature < features->all + features->count; feature++) {
        cJSON *item = dv_json_append_object(list);
        cJSON_AddStringToObject(item, "name", feature->name);
        cJSON_AddStringToObject(item, "type", dv_feature_type_names[feature->type]);
        cJSON_AddStringToObject(item, "may", dv_may_names[feature->may]);
        if (isfinite(feature->low))
            cJSON_AddNumberToObject(item, "min", feature->low);
        if (isfinite(feature->high))
            cJSON_AddNumberToObject(item, "max", feature->high);
        if (feature->deviation > 0)
            cJSON_AddNumberToObject(item, "deviation", feature->deviation);
        if (feature->group)
            cJSON_AddStringToObject(item, "group", feature->group);
    }
    return json;
}
