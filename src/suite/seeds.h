/* A list of inputs: an IDX file, one picture, or a folder of pictures in name order. Once open it may be read
 * from any thread. */
#pragma once

#include "base/json.h"
#include "graph/shape.h"

#define DV_NO_LABEL (-1)

/* Where inputs are kept. Either path may be NULL. */
typedef struct {
    char *path, *labels;
} DvSource;

typedef struct DvSeeds DvSeeds;

/* Reads `key` of a file in the folder `base`: a path, or {"path", "labels"}. */
bool dv_source_from_json(DvSource *source, const cJSON *object, const char *key, DvNeed need,
                         const char *base, GError **error);
void dv_source_clear(DvSource *source);

/* Every input must have `shape`, and every label must be below `n_classes`. */
DvSeeds *dv_seeds_open(const DvSource *source, DvShape shape, int n_classes, GError **error);
DvSeeds *dv_seeds_ref(DvSeeds *seeds);
void dv_seeds_unref(DvSeeds *seeds);

const DvSource *dv_seeds_get_source(const DvSeeds *seeds);
int dv_seeds_count(const DvSeeds *seeds);
bool dv_seeds_have_labels(const DvSeeds *seeds);
int dv_seeds_get_label(const DvSeeds *seeds, int index);

/* The file that holds an input. */
const char *dv_seeds_get_file(const DvSeeds *seeds, int index);

/* Sets `values` to an input, in 0..255. Pictures are decoded here, so this is where a bad one fails. */
bool dv_seeds_read(const DvSeeds *seeds, int index, float *values, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSeeds, dv_seeds_unref)
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(DvSource, dv_source_clear)
