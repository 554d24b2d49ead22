/* Trains a classifier: cross-entropy, Adam, and a rate that falls to 0 along a cosine. The same recipe gives
 * the same weights on any number of threads. */
#pragma once

#include "backend/backend.h"
#include "train/recipe.h"

typedef struct {
    int epoch;           /* From 1 */
    double done;         /* The share of all training */
    double loss;         /* The mean over the epoch so far */
    int tested, correct; /* Set at the end, if the recipe has test data */
} DvTrainStatus;

typedef void (*DvTrainFunc)(const DvTrainStatus *status, void *data);

/* Leaves the weights in the recipe's graph. `func`, which may be NULL, is called after each batch. */
bool dv_train(DvRecipe *recipe, const DvBackend *backend, int threads, DvTrainFunc func, void *data,
              DvTrainStatus *status, GError **error);
