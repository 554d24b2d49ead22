/* Models that are named as on Hugging Face, such as timm/resnet18.a1_in1k. */
#pragma once

#include "suite/download-manifest.h"

/* Whether it has the form OWNER/NAME. */
bool dv_hub_is_name(const char *text);
/* The same where a path could stand too. It is no name if OWNER is a folder here. */
bool dv_hub_is_name_and_no_path(const char *text);

/* The folder in which such a model is kept. Free it. */
char *dv_hub_dup_folder(const char *name);

/* Asks the hub for the model's licence and files. Refuses a model that Diverge could not read from them. */
DvDownloadManifest *dv_hub_look_up(const char *name, GCancellable *cancellable, GError **error);
