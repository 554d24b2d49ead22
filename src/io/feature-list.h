/* An input as the names of the features that it has, one on each line, as Drebin keeps an app. */
#pragma once

#include "io/vector.h"

/* Names that the vocabulary lacks are kept, though no model sees them. */
DvVector *dv_feature_list_load(const char *path, const DvFeatures *features, GError **error);

/* Adds a file's new names to a vocabulary that nobody shares yet. */
bool dv_feature_list_gather(const char *path, DvFeatures *features, GError **error);

GBytes *dv_feature_list_encode(const DvFeatures *features, const DvVector *vector);
