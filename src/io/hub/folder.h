/* A model's folder as Hugging Face's libraries and Optimum write it: config.json beside the weights. */
#pragma once

#include "io/hub/config.h"

#define DV_HUB_WEIGHTS "model.safetensors"

/* Where such a folder may have its ONNX file. */
extern const char *const dv_hub_onnx_names[];

bool dv_hub_is_folder(const char *path);

/* The path of the folder's ONNX file. Without one it is that of its safetensors, if a bundled recipe fits
 * them or the caller `has_recipe`. Free it. */
char *dv_hub_find_model_file(const char *folder, const DvHubConfig *config, bool has_recipe, GError **error);

/* Refuses a model that has no ONNX file, with the command that exports `model` into the folder `out`. */
bool dv_hub_refuse_unexported(const char *model, const char *out, GError **error);
