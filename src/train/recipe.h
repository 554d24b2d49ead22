/* A recipe: an architecture, and how to train it. docs/training.md describes the file. */
#pragma once

#include "suite/suite.h"

typedef struct {
    char *path, *name;
    char *description; /* Goes into the trained file; may be NULL */
    DvGraph *graph;    /* Takes (value - mean) / std. Its weights are 0 until it is trained */
    float mean[3], std[3];
    DvSource training, test;
    int epochs, batch, shift, rng_seed;
    double learning_rate;
} DvRecipe;

DvRecipe *dv_recipe_load(const char *path, GError **error);
void dv_recipe_free(DvRecipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRecipe, dv_recipe_free)
