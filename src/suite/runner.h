/* Runs all of a suite's models on one batch of inputs. A runner belongs to one thread. */
#pragma once

#include "backend/backend.h"
#include "suite/suite.h"

/* What one model says about one input. */
typedef struct {
    int class;        /* The first of the largest logits */
    float margin;     /* Its lead over the next; NaN if a logit is not finite */
    float confidence; /* Its probability */
} DvAnswer;

typedef struct {
    const DvSuite *suite;
    const DvBackend *backend;
    int capacity;
    DvPass *passes[DV_MAX_MODELS];
    DvNetwork *networks[DV_MAX_MODELS]; /* NULL in a fork */
    float *inputs, *logits;
} DvRunner;

/* The suite must outlive the runner. */
DvRunner *dv_runner_new(const DvSuite *suite, const DvBackend *backend, int capacity, GError **error);

/* A runner for another thread or batch that shares the prepared weights. `parent` must outlive it. */
DvRunner *dv_runner_fork(const DvRunner *parent, int capacity, GError **error);
void dv_runner_free(DvRunner *runner);

/* Where to put an item's input before dv_runner_forward(). */
float *dv_runner_get_input(DvRunner *runner, int item);

bool dv_runner_forward(DvRunner *runner, int count, GCancellable *cancellable, GError **error);

/* One logit per class. A model with a lone output z gives (0, z). */
const float *dv_runner_get_logits(const DvRunner *runner, int item, int model);

/* Sets one answer per model. */
void dv_runner_get_answers(const DvRunner *runner, int item, DvAnswer *answers);

DvAnswer dv_logits_get_answer(const float *logits, int count);

/* The class with the largest logit, other than `except` (-1 for none). */
int dv_logits_find_best(const float *logits, int count, int except);

/* log Σ exp(logit), so that a class's probability is exp(its logit − this). */
double dv_logits_log_total(const float *logits, int count);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRunner, dv_runner_free)
