/* A suite: models that do the same task, with their input and their seeds. It does not change once loaded, so
 * threads may share it. docs/formats.md describes the file. */
#pragma once

#include "base/limits.h"
#include "graph/blocks.h"
#include "graph/places.h"
#include "seeds/seeds.h"
#include "suite/adaptation.h"
#include "suite/task.h"

#define DV_SUITE_FORMAT 1

typedef struct {
    char *name, *path, *sha256;
    DvGraph *graph; /* Starts with the preprocessing, so it takes raw values */
    DvLayers *layers;
    int logits;       /* The node. For regression, that of the score */
    int own_input;    /* The node that its file begins with, after the preprocessing */
    float score_sign; /* −1 if the value falls as the score rises, else 1 */
    int first_class;  /* That of its first value: 1 for a lone logit z, which stands for (0, z) */
    int first_neuron; /* Among the suite's, which run through the models in order */
    gint64 first_element;
    float unit; /* The grey levels that make 1 in the model's own input */
    DvAdaptation adaptation;
    bool is_twin;
    bool is_runtime_only; /* Its graph only stands in for it: see stand-in.h */
} DvModel;

/* What is worked out when it is first wanted. For the profiles, see coverage/profile.h. */
typedef struct {
    GMutex lock;
    GBytes *profiles[DV_N_UNITS];
    DvPlaces *places[DV_MAX_MODELS]; /* Each of these and the next is set once, without the lock */
    DvBlockTree *blocks[DV_MAX_MODELS];
} DvSuiteMemo;

typedef struct {
    cJSON *json; /* Its file, which holds its words and its settings */
    char *name, *path;
    char *bundled; /* The name that stands for a bundled suite's path, or NULL */
    DvTask task;
    DvShape input;
    DvFeatures *features; /* NULL for images */
    DvFraming framing;    /* For pictures of another size */
    int n_classes;        /* For regression these are its two sides */
    GStrv classes;
    GStrv class_ids; /* Such as their WordNet ids, or NULL */
    int n_models, n_neurons;
    gint64 n_elements;
    DvModel models[DV_MAX_MODELS];
    DvSource seeds, training;
    const char *seeds_are;       /* A word for its own seeds if they are not real, or NULL */
    const char *note;            /* To show with changed features, or NULL */
    int first_seed;              /* The one that the window opens on */
    const cJSON *first_settings; /* What it opens with besides, or NULL */
    const cJSON *settings;       /* The suite's own defaults, or NULL */
    const cJSON *settings_under; /* More of them, under the names of Diverge's constraints; or NULL */
    cJSON *constraints;          /* Its own: the settings of each, under its name */
    DvSuiteMemo *memo;

    /* The runtime that answers for the last model, or NULL. See runtime/outside.h. */
    struct DvOutside *outside;
    GDestroyNotify free_outside;
} DvSuite;

/* `where` is a suite file, a folder that holds suite.json, or the name of a bundled suite. */
DvSuite *dv_suite_load(const char *where, GError **error);
DvSuite *dv_suite_ref(DvSuite *suite);
void dv_suite_unref(DvSuite *suite);

/* The file that `where` stands for. `bundled` may be NULL. Free the result. */
char *dv_suite_locate(const char *where, bool *bundled, GError **error);

/* Takes the optional models that have not been downloaded out of a suite's JSON. With `warns`, it says so. */
void dv_suite_json_drop_missing(cJSON *json, bool warns);

/* The names of the bundled suites, in order. */
GStrv dv_suite_list_bundled(void);

/* Opens its seeds, with whatever `other` names in place of the suite's own. That may be NULL. */
DvSeeds *dv_suite_open_seeds(const DvSuite *suite, const DvSource *other, GError **error);
/* The same for their pixels alone, so that labels cannot be in the way. */
DvSeeds *dv_suite_open_inputs(const DvSuite *suite, const char *path, GError **error);

/* Its training data. */
DvSeeds *dv_suite_open_training(const DvSuite *suite, bool with_labels, GError **error);

/* With its labels, and with whatever `other` names in place of the suite's own. */
DvSeeds *dv_suite_open_labelled(const DvSuite *suite, const DvSource *other, GError **error);

/* The "mean" and "std" of an object, one for each channel. They default to 0 and 1. Free both, even after a
 * failure. */
bool dv_suite_read_scaling(const cJSON *json, DvShape shape, float **mean, float **std, GError **error);

/* Refuses signals that both have two axes, and not the same two. `name` is that of the model which takes
 * `own`. */
bool dv_suite_check_axes(const char *name, DvShape own, DvShape other, GError **error);

/* "drawn", "synthetic" or the like, if these are the suite's own seeds and it marks them; else NULL. */
const char *dv_suite_mark_seeds(const DvSuite *suite, const DvSeeds *seeds);

/* Any thread may ask. The suite owns the results. */
const DvPlaces *dv_suite_get_places(const DvSuite *suite, int model);
const DvBlockTree *dv_suite_get_blocks(const DvSuite *suite, int model);

static inline const DvGrid *dv_suite_get_grid(const DvSuite *suite, int model, const DvLayer *layer)
{
    return dv_places_get_grid(dv_suite_get_places(suite, model), layer->node);
}

/* What to hand to dv_suite_load() to have it again. */
static inline const char *dv_suite_get_address(const DvSuite *suite)
{
    return suite->bundled ? suite->bundled : suite->path;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvSuite, dv_suite_unref)
