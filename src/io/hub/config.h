/* What the JSON files in a model's folder from Hugging Face say about the model. */
#pragma once

#include "io/resize.h"

#define DV_HUB_CONFIG "config.json"
#define DV_HUB_PROCESSOR "preprocessor_config.json"

/* How pictures were prepared for the model. */
typedef struct {
    DvFraming framing;
    double mean[3], std[3]; /* In grey levels, and in the model's order of channels */
    bool bgr;
} DvHubPreprocessing;

typedef enum {
    DV_HUB_ONE_CLASS,
    DV_HUB_SEVERAL_LABELS,
    DV_HUB_VALUES,
} DvHubProblem;

typedef struct {
    cJSON *json;              /* config.json */
    bool is_timm;             /* Else it is from transformers */
    const char *architecture; /* Such as "resnet18" or "ViTForImageClassification"; or NULL */
    DvHubProblem problem;
    int n_classes; /* 0 if it does not say */
    GStrv classes; /* NULL if they have no names */
    DvShape size;  /* Zeros if it does not say */
    bool has_preprocessing;
    DvHubPreprocessing preprocessing;
    char *doubt; /* A sentence on why it has no preprocessing, or NULL */
} DvHubConfig;

#define DV_HUB_LONGEST_SIDE 8192

/* Sets a size that has been read, and refuses one that is too large. */
bool dv_hub_set_size(DvHubConfig *config, DvShape size, GError **error);
void dv_hub_config_free(DvHubConfig *config);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvHubConfig, dv_hub_config_free)
