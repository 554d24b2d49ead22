/* A recipe's data, opened and split. */
#pragma once

#include "base/random.h"
#include "train/recipe.h"

typedef struct {
    const DvSeeds *seeds;
    int index;

    /* How it is varied in this epoch. */
    int right, down;
    bool mirrored;
    float brighter; /* A share */
    DvRect erased;
    float grey; /* That fills it */
} DvExample;

typedef struct {
    GArray *training, *held_out; /* DvExample */
    GPtrArray *sources;
    char *made; /* The temporary folder of what was made up, or NULL */
} DvExamples;

/* It settles what the recipe leaves to the data: a vocabulary, and the mean and deviation. */
DvExamples *dv_examples_open(DvRecipe *recipe, GError **error);
void dv_examples_free(DvExamples *examples);

/* Puts those for training in a new order, and varies each anew. */
void dv_examples_shuffle(DvExamples *examples, const DvRecipe *recipe, DvRandom *random);

/* Sets `input` to what the recipe's graph takes. */
bool dv_example_read(const DvExample *example, const DvRecipe *recipe, float *input, GError **error);

/* Its class or its value. */
double dv_example_get_answer(const DvExample *example, const DvRecipe *recipe);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvExamples, dv_examples_free)
