#include "search/constraint/features.h"

void dv_features_set_input(DvAscent *ascent, GArray *entries)
{
    dv_vector_unref(ascent->input.vector);
    ascent->input.vector = dv_vector_new(entries, ascent->seed.vector->others);
}

bool dv_features_check_rules(const DvClaim *claim, GError **error)
{
    const DvFeatures *features = claim->seed.features;
    const DvVector *seed = claim->seed.vector;
    const DvVector *input = claim->input.vector;
    if (g_strcmp0(seed->others, input->others) != 0)
        return dv_refuse(error, _("It differs from its seed in features that the models do not know."));
    g_autoptr(GArray) changes = dv_vector_list_changes(features, seed, input);
    for (guint i = 0; i < changes->len; i++) {
        const DvChange *change = &g_array_index(changes, DvChange, i);
        const DvFeature *feature = &features->all[change->index];
        if (!dv_feature_can_hold(feature, change->after) ||
            change->after < dv_feature_get_floor(feature, change->before) ||
            change->after > dv_feature_get_ceiling(feature, change->before))
            return dv_refuse(error, _("“%s” has gone from %.15g to %.15g, which its rule does not allow."),
                             feature->name, change->before, change->after);
    }
    for (guint i = 0; i < features->groups->len; i++) {
        const DvFeatureGroup *group = &g_array_index(features->groups, DvFeatureGroup, i);
        const int count = dv_vector_count_on(input, group);
        if (count != 1 && count != dv_vector_count_on(seed, group))
            return dv_refuse(error, _("%d features of the one-hot group “%s” are on, where one must be."),
                             count, group->name);
    }
    return true;
}
