/* A recipe: an architecture, and how to train it. docs/training.md describes the file. */
#pragma once

#include "graph/graph.h"
#include "seeds/seeds.h"
#include "suite/task.h"
#include "train/synthetic/synthetic.h"

#define DV_MAX_SOURCES 16

/* Some data: files, or what the program makes up. */
typedef struct {
    DvSource source; /* Without a path if it is made up */
    DvSynthesis synthesis;
    int hold_out, block; /* One of each `hold_out` blocks is for testing. 0 for none, and 1 for all */
} DvRecipeData;

typedef struct {
    char *path;
    cJSON *json; /* The file, which holds the next two and the layers */
    const char *name;
    const char *description; /* Goes into the trained file; may be NULL */
    DvTask task;
    DvShape input;
    DvFeatures *features; /* NULL for images. An empty vocabulary is gathered from the data */
    GStrv classes;        /* Or NULL */
    cJSON *layers;
    DvGraph *graph; /* Takes (value - mean) / std. Its weights are 0 until it is trained */
    float *mean, *std;
    bool standardise; /* Those two come from the data, and go inside the trained model */
    bool halves;      /* Weights are stored as float16 */

    DvRecipeData data[DV_MAX_SOURCES];
    int n_data;
    int most_examples; /* To train on, from the start; 0 for all */
    int n_examples;    /* That it has been trained on */
    int epochs, batch, shift, rng_seed;
    double learning_rate, warm_up, weight_decay, brightness, erase;
    bool mirror;
} DvRecipe;

/* `where` is a file, or the name of a bundled recipe. */
DvRecipe *dv_recipe_load(const char *where, GError **error);
/* The one beside a model: NAME.recipe.json for NAME.onnx. */
DvRecipe *dv_recipe_load_for(const char *model, GError **error);
void dv_recipe_free(DvRecipe *recipe);

/* Trains on other data. Without `test`, a fifth of it is held out. */
void dv_recipe_set_data(DvRecipe *recipe, const DvSource *data, const DvSource *test);

/* Builds the graph again, for a vocabulary that has been gathered. */
bool dv_recipe_rebuild(DvRecipe *recipe, GError **error);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRecipe, dv_recipe_free)
