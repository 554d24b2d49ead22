/* Trains a model: cross-entropy or the squared error, Adam, and a rate that falls to 0 along a cosine. The
 * same recipe gives the same weights on any number of threads. */
#pragma once

#include "backend/backend.h"
#include "runtime/run-context.h"
#include "train/recipe.h"

typedef struct {
    int epoch;   /* From 1 */
    double done; /* The share of all training */
    double loss; /* The mean over the epoch so far */

    /* Set at the end, from the data that was held out, with the weights as they will be stored. */
    int tested, correct;
    int commonest;            /* How many have the commonest class */
    double error, zero_error; /* Root mean square: the model's, and that of always answering 0 */
} DvTrainStatus;

/* False stops the training. */
typedef bool (*DvTrainFunc)(const DvTrainStatus *status, void *data, GError **error);

/* Leaves the model in the recipe's graph. `func`, which may be NULL, is called after each batch. */
bool dv_train(DvRecipe *recipe, const DvBackend *backend, int threads, DvTrainFunc func, void *data,
              DvTrainStatus *status, GError **error);

/* The same on the CPU, and it writes the model as ONNX. */
bool dv_train_to_file(DvRecipe *recipe, const char *path, DvRunContext context, GError **error);
