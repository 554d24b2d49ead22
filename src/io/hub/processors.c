#include "io/hub/processors.h"

#include <math.h>

#include "base/text.h"

/* The file is sound, and asks for what Diverge does not do. */
static bool doubt(DvHubConfig *config, const char *what)
{
    config->doubt = g_strdup_printf(_("Diverge cannot follow “%s” in its config files."), what);
    return true;
}

/* The model sees (pixel · factor − mean) / std. */
static bool read_scaling(DvHubConfig *config, const cJSON *json, const char *mean_key, const char *std_key,
                         double factor, GError **error)
{
    float mean[3] = {0, 0, 0};
    float std[3] = {1, 1, 1};
    const int channels = config->size.channels;
    if (mean_key && (!dv_json_get_floats(json, mean_key, DV_REQUIRED, channels, mean, error) ||
                     !dv_json_get_floats(json, std_key, DV_REQUIRED, channels, std, error)))
        return false;
    for (int c = 0; c < 3; c++) {
        config->preprocessing.mean[c] = dv_round_to_digits(mean[c % channels] / factor, "%.7g");
        config->preprocessing.std[c] = dv_round_to_digits(std[c % channels] / factor, "%.7g");
        if (mean_key && !(std[c] >= 1e-6F && std[c] <= 1e6F && fabsf(mean[c]) <= 1e6F))
            return dv_refuse(error, _("“%s” must be above 0, and both it and “%s” below a million."), std_key,
                             mean_key);
    }
    config->has_preprocessing = true;
    return true;
}

/* ---- timm ---- */

bool dv_hub_read_pretrained_cfg(DvHubConfig *config, const cJSON *json, GError **error)
{
    const char *interpolation = "bicubic";
    const char *mode = "center";
    double share = 0.875;
    int size[3];
    if (!dv_json_get_ints(json, "input_size", 3, size, error) ||
        !dv_hub_set_size(config, (DvShape){size[1], size[2], size[0]}, error) ||
        !dv_json_get_string(json, "interpolation", DV_OPTIONAL, &interpolation, error) ||
        !dv_json_get_string(json, "crop_mode", DV_OPTIONAL, &mode, error) ||
        !dv_json_get_number(json, "crop_pct", DV_OPTIONAL, DV_LEAST_CROP_SHARE, 2, &share, error))
        return false;
    const int filter = dv_text_index(dv_interpolation_names, interpolation);
    const int fit = dv_text_index(
        (const char *const[]){[DV_FIT_STRETCH] = "squash", [DV_FIT_CROP] = "center", NULL}, mode);
    if (filter < 0 || fit < 0 || share > 1)
        return doubt(config, filter < 0 ? "interpolation" : fit < 0 ? "crop_mode" : "crop_pct");
    config->preprocessing.framing = (DvFraming){(DvFit)fit, (DvInterpolation)filter, .share = share};
    return read_scaling(config, json, "mean", "std", 1.0 / 255, error);
}

/* ---- transformers ---- */

/* A picture is scaled to `scaled`, and then its middle is cut out if `crop` has a size. */
typedef struct {
    DvShape scaled, crop;
    bool keeps_proportions; /* Then `scaled` is a square, which the picture is to cover */
    double crop_pct;
} Steps;

/* Below 384 pixels the size is that of a crop, and from there on the picture is stretched to it. */
static void adjust_convnext(Steps *steps)
{
    steps->crop = steps->scaled;
    steps->keeps_proportions = steps->scaled.width < 384;
    if (steps->keeps_proportions)
        steps->scaled.width = steps->scaled.height = (int)(steps->scaled.width / steps->crop_pct);
}

/* PoolFormer's and LeViT's are scaled beyond their size, by `crop_pct` or its default. */
static void adjust_to_share(Steps *steps)
{
    steps->scaled.width = (int)(steps->scaled.width / steps->crop_pct);
    steps->scaled.height = (int)(steps->scaled.height / steps->crop_pct);
}

#define HALVES "\"image_mean\": 0.5, \"image_std\": 0.5"
#define IMAGENET "\"image_mean\": [0.485, 0.456, 0.406], \"image_std\": [0.229, 0.224, 0.225]"
#define OPENAI                                                                                               \
    "\"image_mean\": [0.48145466, 0.4578275, 0.40821073], "                                                  \
    "\"image_std\": [0.26862954, 0.26130258, 0.27577711]"
#define CROP "\"do_center_crop\": true, \"crop_size\": "

/* A processor reads only the keys that it has defaults for here, and those of COMMON. */
#define COMMON                                                                                               \
    "\"do_resize\": true, \"do_rescale\": true, \"rescale_factor\": 0.00392156862745098, "                   \
    "\"do_normalize\": true"

typedef struct {
    const char *names;       /* Before "ImageProcessor" or "FeatureExtractor" */
    const char *model_types; /* That use it if the file names none */
    bool size_is_edge;       /* A lone number is the shorter side, and not that of a square */
    const char *defaults;
    void (*adjust)(Steps *steps);
} Processor;

static const Processor processors[] = {
    {"ViT", "vit vit_msn swin swinv2", false, .defaults = "\"size\": 224, \"resample\": 2, " HALVES},
    {"Siglip", "siglip", false, .defaults = "\"size\": 224, \"resample\": 3, " HALVES},
    {"Segformer", "segformer", false, .defaults = "\"size\": 512, \"resample\": 2, " IMAGENET},
    {"DeiT Beit", "deit beit data2vec-vision", false,
     .defaults = "\"size\": 256, \"resample\": 3, " CROP "224, " HALVES},
    {"ConvNext", "convnext convnextv2 cvt regnet resnet", true,
     .defaults = "\"size\": 384, \"resample\": 2, \"crop_pct\": 0.875, " HALVES, .adjust = adjust_convnext},
    {"MobileNetV1 MobileNetV2", "mobilenet_v1 mobilenet_v2", true,
     .defaults = "\"size\": 256, \"resample\": 2, " CROP "224, " HALVES},
    {"Bit CLIP", "bit clip dinov2 focalnet", true,
     .defaults = "\"size\": 224, \"resample\": 3, " CROP "224, " OPENAI},
    {"MobileViT", "mobilevit mobilevitv2", true,
     .defaults = "\"size\": 224, \"resample\": 2, \"do_flip_channel_order\": true, " CROP "256"},
    {"Levit", "levit", true, .defaults = "\"size\": 224, \"resample\": 3, " CROP "224, " IMAGENET,
     .adjust = adjust_to_share},
    {"PoolFormer", "poolformer", true,
     .defaults = "\"size\": 224, \"resample\": 3, \"crop_pct\": 0.9, " CROP "224, " IMAGENET,
     .adjust = adjust_to_share},
};

static const Processor *find_processor(const char *class_name, const char *model_type)
{
    g_auto(GStrv) parts = g_regex_split_simple("(ImageProcessor(Fast)?|FeatureExtractor)$",
                                               class_name ? class_name : model_type, 0, 0);
    for (const Processor *row = processors; *parts && row < processors + G_N_ELEMENTS(processors); row++) {
        g_auto(GStrv) names = g_strsplit(class_name ? row->names : row->model_types, " ", -1);
        if (g_strv_contains((const char *const *)names, *parts))
            return row;
    }
    return NULL;
}

/* The keys that the processor reads, each with the file's value or else the default. */
static cJSON *fill_defaults(const Processor *processor, const cJSON *json)
{
    g_autofree char *text = g_strconcat("{" COMMON ", ", processor->defaults, "}", NULL);
    cJSON *filled = dv_json_parse(text, strlen(text), NULL);
    g_assert(filled);
    for (const cJSON *item = json->child; item; item = item->next)
        if (!cJSON_IsNull(item) && cJSON_GetObjectItemCaseSensitive(filled, item->string))
            dv_json_set(filled, item->string, cJSON_Duplicate(item, true));
    return filled;
}

/* A number, [height, width], or an object with those two keys or with "shortest_edge". Any other object
 * leaves the size at 0. `is_edge` comes in as what a number means. */
static bool read_size(const cJSON *json, const char *key, DvShape *size, bool *is_edge, GError **error)
{
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(json, key);
    int sides[2] = {0, 0};
    if (!cJSON_IsObject(item) && !cJSON_IsArray(item)) {
        const bool read = dv_json_get_int(json, key, DV_REQUIRED, 1, DV_HUB_LONGEST_SIDE, sides, error);
        *size = (DvShape){sides[0], sides[0], 0};
        return read;
    }
    int edge = 0;
    if (cJSON_IsArray(item)
            ? !dv_json_get_ints(json, key, 2, sides, error)
            : !dv_json_get_int(item, "height", DV_OPTIONAL, 1, DV_HUB_LONGEST_SIDE, &sides[0], error) ||
                  !dv_json_get_int(item, "width", DV_OPTIONAL, 1, DV_HUB_LONGEST_SIDE, &sides[1], error) ||
                  !dv_json_get_int(item, "shortest_edge", DV_OPTIONAL, 1, DV_HUB_LONGEST_SIDE, &edge, error))
        return false;
    *is_edge = edge > 0;
    if (dv_json_peek_number(item, "longest_edge", 0) == 0 && MAX(sides[0], sides[1]) <= DV_HUB_LONGEST_SIDE)
        *size = edge > 0 ? (DvShape){edge, edge, 0} : (DvShape){sides[0], sides[1], 0};
    return true;
}

static bool read_steps(const Processor *processor, const cJSON *json, Steps *steps, GError **error)
{
    bool crops = false;
    *steps = (Steps){.keeps_proportions = processor->size_is_edge, .crop_pct = 0.875};
    if (!dv_json_get_bool(json, "do_center_crop", DV_OPTIONAL, &crops, error) ||
        !dv_json_get_number(json, "crop_pct", DV_OPTIONAL, DV_LEAST_CROP_SHARE, 2, &steps->crop_pct, error) ||
        !read_size(json, "size", &steps->scaled, &steps->keeps_proportions, error) ||
        (crops && !read_size(json, "crop_size", &steps->crop, &(bool){false}, error)))
        return false;
    if (processor->adjust)
        processor->adjust(steps);
    if (!crops && steps->crop.width == 0 && !steps->keeps_proportions)
        steps->crop = steps->scaled;
    return true;
}

/* Whether they give one size, with the same share of both sides and no padding. */
static bool can_follow(Steps steps)
{
    return MIN(steps.crop.width, steps.crop.height) > 0 && steps.crop.width <= steps.scaled.width &&
           steps.crop.width >= DV_LEAST_CROP_SHARE * steps.scaled.width &&
           (gint64)steps.crop.width * steps.scaled.height == (gint64)steps.crop.height * steps.scaled.width;
}

static bool read_processor(DvHubConfig *config, const Processor *processor, const cJSON *json, GError **error)
{
    /* By Pillow's numbers, of which 4 and 5 are the box and Hamming's filter. */
    static const DvInterpolation filters[] = {DV_INTERPOLATION_NEAREST, DV_INTERPOLATION_LANCZOS,
                                              DV_INTERPOLATION_BILINEAR, DV_INTERPOLATION_BICUBIC};
    bool resizes = false;
    bool rescales = false;
    bool normalises = false;
    double factor = 1;
    int filter = 0;
    Steps steps;
    if (!dv_json_get_bool(json, "do_resize", DV_REQUIRED, &resizes, error) ||
        !dv_json_get_bool(json, "do_rescale", DV_REQUIRED, &rescales, error) ||
        !dv_json_get_bool(json, "do_normalize", DV_REQUIRED, &normalises, error) ||
        !dv_json_get_bool(json, "do_flip_channel_order", DV_OPTIONAL, &config->preprocessing.bgr, error) ||
        !dv_json_get_number(json, "rescale_factor", DV_REQUIRED, 1e-6, 1000, &factor, error) ||
        !dv_json_get_int(json, "resample", DV_REQUIRED, 0, 5, &filter, error) ||
        !read_steps(processor, json, &steps, error))
        return false;
    if (!resizes || !can_follow(steps))
        return doubt(config, resizes ? "size" : "do_resize");
    steps.crop.channels = config->size.channels;
    if (!dv_hub_set_size(config, steps.crop, error))
        return false;
    if (filter >= (int)G_N_ELEMENTS(filters))
        return doubt(config, "resample");
    config->preprocessing.framing =
        (DvFraming){steps.keeps_proportions ? DV_FIT_CROP : DV_FIT_STRETCH, filters[filter],
                    (double)steps.crop.width / steps.scaled.width, .rounds_down = true};
    normalises &= cJSON_HasObjectItem(json, "image_mean");
    return read_scaling(config, json, normalises ? "image_mean" : NULL, "image_std", rescales ? factor : 1,
                        error);
}

bool dv_hub_read_processor(DvHubConfig *config, const cJSON *json, GError **error)
{
    const char *name = NULL;
    const char *model_type = dv_json_peek_string(config->json, "model_type", "");
    if (!dv_json_get_string(json, "feature_extractor_type", DV_OPTIONAL, &name, error) ||
        !dv_json_get_string(json, "image_processor_type", DV_OPTIONAL, &name, error))
        return false;
    const Processor *processor = find_processor(name, model_type);
    if (!processor)
        return doubt(config, name ? name : "model_type");
    g_autoptr(cJSON) filled = fill_defaults(processor, json);
    return read_processor(config, processor, filled, error);
}
