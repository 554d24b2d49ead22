#include "io/features.h"

#include "base/limits.h"
#include "base/shared.h"
#include "base/text.h"

#include <math.h>

const char *const dv_feature_type_names[] = {"real", "integer", "binary", NULL};
const char *const dv_may_names[] = {"change", "increase", "decrease", "stay", NULL};

DvFeatures *dv_features_new(bool listed)
{
    DvFeatures *features = g_atomic_rc_box_new(DvFeatures);
    *features = (DvFeatures){listed, .groups = g_array_new(false, false, sizeof(DvFeatureGroup)),
                             .names = g_string_chunk_new(1 << 14),
                             .places = g_hash_table_new(g_str_hash, g_str_equal)};
    return features;
}

static void features_clear(DvFeatures *features)
{
    for (guint i = 0; i < features->groups->len; i++)
        g_array_unref(g_array_index(features->groups, DvFeatureGroup, i).members);
    g_array_unref(features->groups);
    g_hash_table_unref(features->places);
    g_string_chunk_free(features->names);
    g_free(features->all);
    g_free(features->label);
}

DV_DEFINE_SHARED(DvFeatures, features, features_clear)

/* A column's name as it is matched. An apostrophe may guard it from being taken for a formula. */
static char *make_key(const char *name)
{
    return g_strstrip(dv_text_fold(name + (name[0] == '\'' && name[1] && strchr("=+-@", name[1]))));
}

int dv_features_find(const DvFeatures *features, const char *name)
{
    g_autofree char *key = features->listed ? NULL : make_key(name);
    return GPOINTER_TO_INT(g_hash_table_lookup(features->places, key ? key : name)) - 1;
}

/* Puts the next feature into a group, and returns the group's own copy of its name. */
static const char *join_group(DvFeatures *features, const char *name)
{
    const char *own = g_string_chunk_insert_const(features->names, name);
    guint place = features->groups->len;
    while (place > 0 && g_array_index(features->groups, DvFeatureGroup, place - 1).name != own)
        place--;
    if (place == 0) {
        const DvFeatureGroup group = {own, g_array_new(false, false, sizeof(int))};
        place = g_array_append_val(features->groups, group)->len;
    }
    g_array_append_val(g_array_index(features->groups, DvFeatureGroup, place - 1).members, features->count);
    return own;
}

bool dv_features_add(DvFeatures *features, DvFeature feature, GError **error)
{
    const int most = features->listed ? DV_MAX_VOCABULARY : DV_MAX_COLUMNS;
    if (features->count == most)
        return dv_refuse(error, _("There are more than %d features. Use fewer."), most);
    if (!*feature.name || !g_utf8_validate(feature.name, -1, NULL))
        return dv_refuse(error, _("Each feature needs a name, in UTF-8."));
    if (dv_features_find(features, feature.name) >= 0)
        return dv_refuse(error, _("Two features are called “%s”. Rename or remove one."), feature.name);
    if (feature.low > feature.high)
        return dv_refuse(error, _("The least value of “%s” is above its greatest. Swap them."), feature.name);
    if (feature.group && (feature.type != DV_FEATURE_BINARY || !g_utf8_validate(feature.group, -1, NULL)))
        return dv_refuse(error,
                         _("“%s” is in a one-hot group. Make its type binary, and name the group in UTF-8."),
                         feature.name);

    if (features->count == features->capacity) {
        features->capacity = MAX(64, 2 * features->capacity);
        features->all = g_renew(DvFeature, features->all, features->capacity);
    }
    g_autofree char *key = features->listed ? NULL : make_key(feature.name);
    char *name = g_string_chunk_insert(features->names, feature.name);
    feature.name = name;
    feature.group = feature.group ? join_group(features, feature.group) : NULL;
    features->all[features->count++] = feature;
    g_hash_table_insert(features->places, key ? g_string_chunk_insert(features->names, key) : name,
                        GINT_TO_POINTER(features->count));
    return true;
}

bool dv_features_add_word(DvFeatures *features, const char *name, DvMay may, GError **error)
{
    return dv_features_add(features, (DvFeature){name, DV_FEATURE_BINARY, may, 0, 1, 1, NULL}, error);
}

bool dv_features_match(const DvFeatures *a, const DvFeatures *b)
{
    bool same = a->listed == b->listed && a->count == b->count;
    for (int i = 0; same && i < a->count; i++)
        same = g_str_equal(a->all[i].name, b->all[i].name);
    return same;
}

GBytes *dv_features_encode_vocabulary(const DvFeatures *features)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < features->count; i++)
        g_string_append_c(g_string_append(text, features->all[i].name), '\n');
    return g_string_free_to_bytes(text);
}

bool dv_feature_can_hold(const DvFeature *feature, double value)
{
    if (feature->type == DV_FEATURE_BINARY)
        return value == 0 || value == 1;
    return fabs(value) <= G_MAXFLOAT && (feature->type == DV_FEATURE_REAL || value == floor(value));
}
