/* A model's file, in any of the formats that docs/models.md lists. What a file is goes by its contents. */
#pragma once

#include "io/model-file.h"

/* `path` may be a folder from Hugging Face. Messages name the file. */
bool dv_model_file_load(DvModelFile *file, const char *path, GError **error);
/* `folder` holds any external data, and may be NULL. Takes the bytes, so that they can go early. */
bool dv_model_file_decode(DvModelFile *file, GBytes *bytes, const char *folder, GError **error);
/* Whether its ending is that of a model's file, or it is a model's folder that holds no suite. */
bool dv_model_has_known_name(const char *path);
