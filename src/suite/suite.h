/* A suite: models that do the same task, with their input and their seeds. It does not change once loaded, so
 * threads may share it. docs/formats.md describes the file. */
#pragma once

#include "base/limits.h"
#include "graph/layers.h"
#include "suite/seeds.h"

#define DV_SUITE_FORMAT 1

typedef struct {
    char *name, *path, *sha256;
    DvGraph *graph; /* Starts with the preprocessing, so it takes values in 0..255 */
    DvLayers *layers;
    int logits;       /* The node */
    int first_class;  /* That of its first value: 1 for a lone logit z, which stands for (0, z) */
    int first_neuron; /* Among the suite's, which run through the models in order */
    float unit;       /* The grey levels that make 1 in the model's own input */
} DvModel;

typedef struct {
    char *name, *path;
    char *bundled; /* The name that stands for a bundled suite's path, or NULL */
    DvShape input;
    DvFit fit; /* For pictures of another size */
    int n_classes;
    GStrv classes;
    int n_models, n_neurons;
    DvModel models[DV_MAX_MODELS];
    DvSource seeds, training;
    int first_seed;     /* The one that the window opens on */
    cJSON *settings;    /* The suite's own defaults, or NULL */
    cJSON *constraints; /* Its own: the settings of each, under its name */
} DvSuite;

/* `where` is a suite file, a folder that holds suite.json, or the name of a bundled suite. */
DvSuite *dv_suite_load(const char *where, GError **error);
DvSuite *dv_suite_ref(DvSuite *suite);
void dv_suite_unref(DvSuite *suite);

/* The names of the bundled suites, in order. */
GStrv dv_suite_list_bundled(void);

/* Opens the seeds at `path`, with `labels` if given, or else the suite's own. */
DvSeeds *dv_suite_open_seeds(const DvSuite *suite, const char *path, const char *labels, GError **error);
/* The same for their pixels alone, so that labels cannot be in the way. */
DvSeeds *dv_suite_open_inputs(const DvSuite *suite, const char *path, GError **error);

/* The "mean" and "std" of an object, for up to three channels. They default to 0 and 1. */
bool dv_suite_read_scaling(const cJSON *json, DvShape shape, float mean[3], float std[3], GError **error);

/* What to hand to dv_suite_load() to have it again. */
static inline const char *dv_suite_get_address(const DvSuite *suite)
{
    return suite->bundled ? suite->bundled : suite->path;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSuite, dv_suite_unref)
