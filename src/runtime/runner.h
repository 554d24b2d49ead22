/* Runs all of a suite's models on one batch of inputs. A runner belongs to one thread. If its models move
 * to the CPU, it takes the failed work again there. */
#pragma once

#include "runtime/loaded-models.h"
#include "suite/answer.h"

/* Some of a suite's models, as a bit each. */
typedef guint32 DvModelSet;

static inline DvModelSet dv_model_set_of_all(const DvSuite *suite)
{
    return (1U << suite->n_models) - 1;
}

typedef struct {
    const DvSuite *suite;
    DvLoadedModels *loaded;
    const DvBackend *backend; /* Of its passes, or NULL while it has none */
    int capacity, count;
    DvModelSet asked; /* In the last forward pass */
    DvPass *passes[DV_MAX_MODELS];
    DvPool *pool; /* Or NULL */
    float *inputs, *logits, *outputs;
} DvRunner;

/* The suite must outlive the runner. */
DvRunner *dv_runner_new(const DvSuite *suite, DvDevice device, DvLoad load, int capacity, GError **error);

/* A runner for another thread or batch that shares the prepared weights. */
DvRunner *dv_runner_fork(const DvRunner *parent, int capacity, GError **error);
void dv_runner_free(DvRunner *runner);

/* Lets this many threads share each large layer, if the models have any. That changes no result. */
bool dv_runner_set_threads(DvRunner *runner, int threads, GError **error);

/* Where to put an item's input before dv_runner_forward(). */
float *dv_runner_get_input(DvRunner *runner, int item);

bool dv_runner_forward(DvRunner *runner, int count, GCancellable *cancellable, GError **error);
/* The same for some of the models. What it holds of the others is stale, and they may have no terms. */
bool dv_runner_forward_some(DvRunner *runner, int count, DvModelSet models, GCancellable *cancellable,
                            GError **error);
/* Has the others see the same inputs. */
bool dv_runner_forward_rest(DvRunner *runner, GCancellable *cancellable, GError **error);

/* Sets `gradients.inputs` to the gradient of all models' terms, at the last forward pass. */
bool dv_runner_backward(DvRunner *runner, const DvTerms *terms, DvGradients gradients,
                        GCancellable *cancellable, GError **error);

/* Copies out any node's values at the last forward pass. */
bool dv_runner_read(DvRunner *runner, int item, int model, int node, float *values, GError **error);

/* For a caller that will read many layers. A card then sends those of the whole batch at once. */
bool dv_runner_fetch_layers(DvRunner *runner, GError **error);

/* Any thread may ask. */
static inline DvPlace dv_runner_get_place(const DvRunner *runner)
{
    return dv_loaded_models_get_place(runner->loaded);
}

/* One logit per class. A model with a lone output z gives (0, z). In regression they are the score, and
 * then the value. With tags there is one for each tag. */
const float *dv_runner_get_logits(const DvRunner *runner, int item, int model);

/* Sets one answer per model. That of a model of tags sums them up. */
void dv_runner_get_answers(const DvRunner *runner, int item, DvAnswer *answers);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRunner, dv_runner_free)
