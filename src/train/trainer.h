/* Trains a graph batch by batch with Adam, on cross-entropy or the squared error. The threads cannot change
 * the result. */
#pragma once

#include "backend/backend.h"
#include "suite/task.h"
#include "train/adam.h"

typedef struct {
    DvGraph *graph;
    const DvTask *task;
    int node;        /* Gives the logits, or the value */
    int most_inputs; /* If above 0, the gradients to the inputs of batches this large are kept too */

    /* On any thread. */
    bool (*read)(int example, float *input, double *answer, void *data, GError **error);
    void *data;
} DvLesson;

/* Sums over a batch. */
typedef struct {
    double loss;
    int correct;
} DvMarksheet;

typedef struct DvTrainer DvTrainer;

DvTrainer *dv_trainer_new(DvLesson lesson, const DvBackend *backend, int threads, GError **error);
void dv_trainer_free(DvTrainer *trainer);

/* Runs `count` examples from `first`. `number` is that of the first in all training, from 1, and decides the
 * dropouts. With 0 it only tests. */
bool dv_trainer_run(DvTrainer *trainer, int first, int count, guint64 number, DvMarksheet *sheet,
                    GError **error);

/* Moves the graph's weights against the gradient of the last batch's mean loss. */
DvAdamStep dv_trainer_update(DvTrainer *trainer, double rate, double decay);

/* That loss's gradient to the input at one place in the batch. */
const float *dv_trainer_get_input_gradient(const DvTrainer *trainer, int place);

/* Takes up the graph's weights again. */
void dv_trainer_reload(DvTrainer *trainer);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvTrainer, dv_trainer_free)
