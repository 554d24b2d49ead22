#include "io/hub/recipes.h"

#include "io/architecture.h"
#include "io/input.h"

/* Gives a tensor's name in the recipe. Free it. */
typedef char *(*Rename)(const char *name);

struct DvHubRecipe {
    const char *architecture, *recipe;
    const char *needs; /* Keys of config.json that must have these values if they are there */
    Rename rename;
};

/* From transformers' names to timm's, which count stages and convolutions from 1. */
static char *rename_resnet(const char *name)
{
    static const char *const parts[][2] = {
        {"resnet.embedder.embedder.convolution", "conv1"},
        {"resnet.embedder.embedder.normalization", "bn1"},
        {"resnet.encoder.stages.0.layers", "layer1"},
        {"resnet.encoder.stages.1.layers", "layer2"},
        {"resnet.encoder.stages.2.layers", "layer3"},
        {"resnet.encoder.stages.3.layers", "layer4"},
        {"layer.0.convolution", "conv1"},
        {"layer.1.convolution", "conv2"},
        {"layer.2.convolution", "conv3"},
        {"layer.0.normalization", "bn1"},
        {"layer.1.normalization", "bn2"},
        {"layer.2.normalization", "bn3"},
        {"shortcut.convolution", "downsample.0"},
        {"shortcut.normalization", "downsample.1"},
        {"classifier.1", "fc"},
    };
    GString *renamed = g_string_new(name);
    for (gsize i = 0; i < G_N_ELEMENTS(parts); i++)
        g_string_replace(renamed, parts[i][0], parts[i][1], 1);
    return g_string_free(renamed, FALSE);
}

/* A row's needs include whatever changes a model's results and leaves the shapes of its tensors alone. */
#define TIMM(pool) "{\"model_args\": {}, \"global_pool\": \"" pool "\"}"
#define RESNET(more)                                                                                         \
    "{\"hidden_act\": \"relu\", \"downsample_in_first_stage\": false, \"downsample_in_bottleneck\": false, " \
    "\"embedding_size\": 64, " more "}"

static const DvHubRecipe recipes[] = {
    {"resnet18", "resnet18", .needs = TIMM("avg")},
    {"resnet50", "resnet50", .needs = TIMM("avg")},
    {"vgg16", "vgg16", .needs = TIMM("avg")},
    {"vgg19", "vgg19", .needs = TIMM("avg")},
    {"vit_tiny_patch16_224", "vit-tiny", .needs = TIMM("token")},
    {"ResNetForImageClassification", "resnet50",
     RESNET("\"layer_type\": \"bottleneck\", \"depths\": [3, 4, 6, 3], "
            "\"hidden_sizes\": [256, 512, 1024, 2048]"),
     rename_resnet},
    {"ResNetForImageClassification", "resnet18",
     RESNET("\"layer_type\": \"basic\", \"depths\": [2, 2, 2, 2], \"hidden_sizes\": [64, 128, 256, 512]"),
     rename_resnet},
    {"ViTForImageClassification", "vit-base",
     .needs =
         "{\"hidden_size\": 768, \"num_hidden_layers\": 12, \"num_attention_heads\": 12, \"patch_size\": 16, "
         "\"intermediate_size\": 3072, \"hidden_act\": \"gelu\", \"layer_norm_eps\": 1e-12, \"image_size\": "
         "224}"},
};

static bool meets_needs(const DvHubRecipe *recipe, const cJSON *json)
{
    g_autoptr(cJSON) needs = dv_json_parse(recipe->needs, strlen(recipe->needs), NULL);
    g_assert(needs);
    for (const cJSON *need = needs->child; need; need = need->next) {
        const cJSON *given = cJSON_GetObjectItemCaseSensitive(json, need->string);
        if (given && !cJSON_IsNull(given) && !cJSON_Compare(given, need, true))
            return false;
    }
    return true;
}

const DvHubRecipe *dv_hub_recipe_find(const DvHubConfig *config)
{
    for (const DvHubRecipe *recipe = recipes; recipe < recipes + G_N_ELEMENTS(recipes); recipe++)
        if (g_strcmp0(config->architecture, recipe->architecture) == 0 && meets_needs(recipe, config->json))
            return recipe;
    return NULL;
}

DvGraph *dv_hub_recipe_build(const DvHubRecipe *recipe, const DvHubConfig *config, DvWeights *weights,
                             DvDigest *checksum, GError **error)
{
    g_autofree char *path = dv_architecture_locate(NULL, recipe->recipe);
    g_autoptr(cJSON) json = dv_json_load(path, DV_RECIPE_FORMAT, error);
    g_autoptr(DvFeatures) features = NULL;
    const cJSON *layers = NULL;
    DvShape input = {0};
    if (!json || !dv_input_read_kind(json, NULL, &input, &features, error) ||
        !dv_json_get_array(json, "layers", DV_REQUIRED, &layers, error))
        return NULL;

    /* A fine-tuned model has its own classes. transformers leaves them out of its file if they are two. */
    cJSON *head = NULL;
    for (cJSON *layer = layers->child; layer; layer = layer->next)
        head = cJSON_HasObjectItem(layer, "units") ? layer : head;
    dv_json_set(head, "units", cJSON_CreateNumber(config->n_classes > 0 ? config->n_classes : 2));
    g_autofree char *text = dv_json_print(layers, false);
    dv_digest_add_text(checksum, text);

    for (guint i = 0; recipe->rename && i < weights->list->len; i++) {
        DvWeight *weight = &g_array_index(weights->list, DvWeight, i);
        g_autofree char *old = weight->name;
        weight->name = recipe->rename(old);
    }
    return dv_architecture_build(config->size.channels > 0 ? config->size : input, layers, error);
}
