#include "io/input.h"

#include "base/limits.h"
#include "io/csv.h"
#include "io/feature-list.h"
#include "io/feature-table.h"
#include "io/image.h"

#include <math.h>

static bool read_image_kind(const cJSON *input, DvShape *shape, GError **error)
{
    static const char *const keys[] = {"type", "width", "height", "channels", NULL};
    return dv_json_check_keys(input, keys, error) &&
           dv_json_get_int(input, "width", DV_REQUIRED, 1, DV_MAX_PIXELS, &shape->width, error) &&
           dv_json_get_int(input, "height", DV_REQUIRED, 1, DV_MAX_PIXELS / shape->width, &shape->height,
                           error) &&
           dv_json_get_int(input, "channels", DV_REQUIRED, 1, 3, &shape->channels, error) &&
           (shape->channels != 2 || dv_refuse(error, _("“channels” must be 1 for grey or 3 for colour.")));
}

bool dv_input_read_kind(const cJSON *json, const char *base, DvShape *shape, DvFeatures **features,
                        GError **error)
{
    static const char *const types[] = {"image", "features", NULL};
    const cJSON *input = NULL;
    int has_features = 0;
    if (!dv_json_get_object(json, "input", DV_REQUIRED, &input, error))
        return false;
    bool ok = dv_json_get_choice(input, "type", DV_REQUIRED, types, &has_features, error);
    if (ok && has_features) {
        *features = dv_features_from_json(input, base, error);
        *shape = dv_shape_flat(*features ? (*features)->count : 0);
    }
    ok = ok && (has_features ? *features != NULL : read_image_kind(input, shape, error));
    return ok || dv_refuse_at(error, "input: ");
}

cJSON *dv_input_describe_kind(DvShape shape, const DvFeatures *features)
{
    if (features)
        return dv_features_to_json(features);
    cJSON *json = cJSON_CreateObject();
    cJSON_AddStringToObject(json, "type", "image");
    cJSON_AddNumberToObject(json, "width", shape.width);
    cJSON_AddNumberToObject(json, "height", shape.height);
    cJSON_AddNumberToObject(json, "channels", shape.channels);
    return json;
}

DvInput dv_input_make(DvShape shape, DvFeatures *features)
{
    return (DvInput){shape, features ? dv_features_ref(features) : NULL,
                     features ? NULL : g_new0(float, dv_shape_size(shape)), NULL};
}

DvInput dv_input_copy(DvInput input)
{
    DvInput copy = dv_input_make(input.shape, input.features);
    if (input.features)
        copy.vector = dv_vector_ref(input.vector);
    else
        dv_input_expand(input, copy.pixels);
    return copy;
}

void dv_input_clear(DvInput *input)
{
    g_clear_pointer(&input->features, dv_features_unref);
    g_clear_pointer(&input->vector, dv_vector_unref);
    g_clear_pointer(&input->pixels, g_free);
}

const char *dv_input_get_ending(const DvFeatures *features)
{
    return !features ? "png" : features->listed ? "txt" : "csv";
}

GBytes *dv_input_encode(DvInput input)
{
    if (!input.features)
        return dv_image_encode_png(input.shape, input.pixels);
    if (input.features->listed)
        return dv_feature_list_encode(input.features, input.vector);
    GString *csv = g_string_new(NULL);
    dv_feature_table_add_heading(csv, input.features);
    dv_csv_end_row(csv);
    dv_feature_table_add_row(csv, input.features, input.vector);
    dv_csv_end_row(csv);
    return g_string_free_to_bytes(csv);
}

static DvVector *load_row(const char *path, const DvFeatures *features, GError **error)
{
    g_autoptr(GPtrArray) samples = dv_feature_table_load(path, features, error);
    if (samples && samples->len > 1)
        dv_set_input_error(error, _("%s: The file must hold one row, and it has %u."), path, samples->len);
    return samples && samples->len == 1 ? dv_vector_ref(((const DvFeatureRow *)samples->pdata[0])->vector)
                                        : NULL;
}

bool dv_input_load(DvInput *input, const char *path, GError **error)
{
    if (!input->features)
        return dv_image_load(path, input->shape, input->pixels, error);
    g_clear_pointer(&input->vector, dv_vector_unref);
    input->vector = (input->features->listed ? dv_feature_list_load : load_row)(path, input->features, error);
    return input->vector != NULL;
}

void dv_input_expand(DvInput input, float *values)
{
    const gsize bytes = sizeof(float) * dv_shape_size(input.shape);
    if (!input.features) {
        memcpy(values, input.pixels, bytes);
        return;
    }
    memset(values, 0, bytes);
    for (int i = 0; i < input.vector->count; i++)
        values[input.vector->entries[i].index] = (float)input.vector->entries[i].value;
}

bool dv_inputs_equal(DvInput a, DvInput b)
{
    return a.features ? dv_vector_equal(a.vector, b.vector) : dv_inputs_measure(a, b).l0 == 0;
}

static inline void add_difference(DvDistances *sums, double difference)
{
    sums->l0 += difference != 0;
    sums->l1 += difference;
    sums->l2 += difference * difference;
    sums->linf = MAX(sums->linf, difference);
}

DvDistances dv_distances_measure(const float *seed, const float *input, int size)
{
    DvDistances sums = {0};
    for (int i = 0; i < size; i++)
        add_difference(&sums, fabs((double)input[i] - seed[i]));
    return (DvDistances){sums.l0, sums.l1 / 255, sqrt(sums.l2) / 255, sums.linf / 255};
}

DvDistances dv_inputs_measure(DvInput seed, DvInput input)
{
    if (!seed.features)
        return dv_distances_measure(seed.pixels, input.pixels, dv_shape_size(seed.shape));
    g_autoptr(GArray) changes = dv_vector_list_changes(seed.features, seed.vector, input.vector);
    DvDistances sums = {0};
    for (guint i = 0; i < changes->len; i++)
        add_difference(&sums, fabs(g_array_index(changes, DvChange, i).size));
    sums.l2 = sqrt(sums.l2);
    return sums;
}
