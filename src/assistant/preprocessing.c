#include "assistant/preprocessing.h"

#include "base/text.h"

static const struct {
    const char *name, *label;
    int channels; /* 0 for any */
    DvScaling scaling;
} ways[DV_N_PREPROCESSINGS] = {
    {"0..1", N_("0..1"), 0, {{0, 0, 0}, {255, 255, 255}, false}},
    {"imagenet", N_("ImageNet"), 3, {{123.675, 116.28, 103.53}, {58.395, 57.12, 57.375}, false}},
    {"mnist", N_("MNIST"), 1, {{33.3285, 33.3285, 33.3285}, {78.5655, 78.5655, 78.5655}, false}},
    {"-1..1", N_("−1..1"), 0, {{127.5, 127.5, 127.5}, {127.5, 127.5, 127.5}, false}},
    {"caffe", N_("Caffe BGR"), 3, {{103.939, 116.779, 123.68}, {1, 1, 1}, true}},
    {"0..255", N_("0..255"), 0, {{0, 0, 0}, {1, 1, 1}, false}},
    {"none", N_("As they are"), -1, {{0, 0, 0}, {1, 1, 1}, false}},
    {"standard", N_("Standardised"), -1, {{0, 0, 0}, {1, 1, 1}, false}},
    {"range", N_("Range to 0..1"), -1, {{0, 0, 0}, {1, 1, 1}, false}},
    {"config", N_("Its config"), -1, {{0, 0, 0}, {255, 255, 255}, false}},
    {"custom", N_("Custom"), -1, {{0, 0, 0}, {255, 255, 255}, false}},
};

const char *dv_preprocessing_get_name(DvPreprocessing which)
{
    return ways[which].name;
}

const char *dv_preprocessing_get_label(DvPreprocessing which)
{
    return _(ways[which].label);
}

bool dv_preprocessing_suits(DvPreprocessing which, DvShape shape)
{
    return ways[which].channels == 0 || ways[which].channels == shape.channels;
}

DvScaling dv_preprocessing_get_scaling(DvPreprocessing which)
{
    return ways[which].scaling;
}

static bool parse_channels(const char *text, double least, double values[3])
{
    g_auto(GStrv) parts = g_strsplit(text, ",", -1);
    const guint count = g_strv_length(parts);
    bool good = count == 1 || count == 3;
    for (guint c = 0; good && c < 3; c++)
        good = dv_text_to_number(g_strstrip(parts[c % count]), &values[c]) && values[c] >= least &&
               values[c] <= 1e9;
    return good;
}

bool dv_preprocessing_parse(const char *text, DvPreprocessing *which, DvScaling *scaling, GError **error)
{
    for (*which = 0; *which < DV_PREPROCESSING_CUSTOM; (*which)++) {
        *scaling = ways[*which].scaling;
        if (g_ascii_strcasecmp(text, ways[*which].name) == 0)
            return true;
    }
    g_auto(GStrv) parts = g_strsplit(text, "/", -1);
    const guint count = g_strv_length(parts);
    scaling->bgr = count == 3 && g_ascii_strcasecmp(parts[2], "bgr") == 0;
    if (count < 2)
        return dv_refuse(error,
                         _("There is no preprocessing “%s”. Choose from auto, 0..1, -1..1, 0..255, imagenet, "
                           "caffe and mnist, or give MEAN/STD. For a table: none, standard or range."),
                         text);
    return ((count == 2 || scaling->bgr) && parse_channels(parts[0], -1e9, scaling->mean) &&
            parse_channels(parts[1], 1e-9, scaling->std)) ||
           dv_refuse(error,
                     _("“%s” is no mean and deviation. Give each in grey levels, as one number or three "
                       "between commas, with the deviation above 0."),
                     text);
}

void dv_scaling_apply(const DvScaling *scaling, DvShape shape, bool planar, const float *pixels,
                      float *values)
{
    const int positions = dv_shape_positions(shape);
    const int channels = shape.channels;
    for (int p = 0; p < positions; p++)
        for (int c = 0; c < channels; c++)
            values[planar ? c * positions + p : p * channels + c] =
                (pixels[p * channels + (scaling->bgr ? channels - 1 - c : c)] - (float)scaling->mean[c]) /
                (float)scaling->std[c];
}

static void add_channels(cJSON *model, const char *key, const double values[3], int channels)
{
    const bool alike = channels == 1 || (values[0] == values[1] && values[0] == values[2]);
    cJSON_AddItemToObject(model, key,
                          alike ? cJSON_CreateNumber(values[0]) : cJSON_CreateDoubleArray(values, 3));
}

void dv_scaling_add_to_json(const DvScaling *scaling, DvShape shape, cJSON *model)
{
    add_channels(model, "mean", scaling->mean, shape.channels);
    add_channels(model, "std", scaling->std, shape.channels);
    if (scaling->bgr)
        cJSON_AddStringToObject(model, "channel_order", "bgr");
}
