#include "explain/pattern.h"

#include "backend/backend.h"

DvPattern *dv_pattern_new(DvShape shape)
{
    DvPattern *pattern = g_malloc0(sizeof *pattern + sizeof(float) * dv_shape_size(shape));
    *pattern = (DvPattern){shape, dv_shape_area(shape), .raw = NAN, .position = DV_WHOLE_MAP};
    return pattern;
}

void dv_pattern_offer(DvPattern *pattern, DvChange feature)
{
    int at = pattern->n_leaders;
    if (!isfinite(feature.size) || feature.size == 0)
        return;
    pattern->n_leaders = MIN(at + 1, DV_N_LEADERS);
    for (; at > 0 && fabs(feature.size) > fabs(pattern->leaders[at - 1].size); at--)
        if (at < DV_N_LEADERS)
            pattern->leaders[at] = pattern->leaders[at - 1];
    if (at < DV_N_LEADERS)
        pattern->leaders[at] = feature;
}

DvPattern *dv_pattern_of_gradient(const DvSuite *suite, const float *gradient)
{
    const DvFeatures *features = suite->features;
    DvPattern *pattern = dv_pattern_new(suite->input);
    for (int i = 0; i < dv_shape_size(suite->input); i++) {
        const double unit = features && features->all[i].deviation > 0 ? features->all[i].deviation : 1;
        const float value = isfinite(gradient[i]) ? (float)(unit * gradient[i]) : 0;
        pattern->values[i] = value;
        pattern->reach = MAX(pattern->reach, fabsf(value));
        if (features)
            dv_pattern_offer(pattern, (DvChange){i, .after = value, .size = value});
    }
    return pattern;
}
