#include "io/feature-list.h"

#include "base/text.h"
#include "io/table.h"

DvVector *dv_feature_list_load(const char *path, const DvFeatures *features, GError **error)
{
    g_auto(GStrv) words = dv_table_load_lines(path, error);
    if (!words)
        return NULL;
    qsort(words, g_strv_length(words), sizeof *words, dv_text_compare);
    g_autoptr(GArray) entries = dv_vector_begin(NULL);
    g_autoptr(GString) others = g_string_new(NULL);
    for (int i = 0; words[i]; i++) {
        const DvEntry entry = {dv_features_find(features, words[i]), 1};
        if (entry.index >= 0)
            g_array_append_val(entries, entry);
        else if (i == 0 || !g_str_equal(words[i], words[i - 1]))
            g_string_append_printf(others, "%s\n", words[i]);
    }
    return dv_vector_new(entries, others->str);
}

bool dv_feature_list_gather(const char *path, DvFeatures *features, GError **error)
{
    g_auto(GStrv) words = dv_table_load_lines(path, error);
    for (int i = 0; words && words[i]; i++)
        if (dv_features_find(features, words[i]) < 0 &&
            !dv_features_add_word(features, words[i], DV_MAY_INCREASE, error))
            return false;
    return words != NULL;
}

GBytes *dv_feature_list_encode(const DvFeatures *features, const DvVector *vector)
{
    GString *text = g_string_new(NULL);
    for (int i = 0; i < vector->count; i++)
        g_string_append_c(g_string_append(text, features->all[vector->entries[i].index].name), '\n');
    return g_string_free_to_bytes(g_string_append(text, vector->others ? vector->others : ""));
}
