/* Runs all of a suite's models on one batch of inputs. A runner belongs to one thread. */
#pragma once

#include "backend/backend.h"
#include "suite/suite.h"

/* What one model says about one input. */
typedef struct {
    int class;        /* The first of the largest logits */
    float margin;     /* Its lead over the next; NaN if a logit is not finite */
    float confidence; /* Its probability */
    float
        value; /* In regression. Then the class is its side, and the margin says only whether it is finite */
} DvAnswer;

typedef struct {
    const DvSuite *suite;
    const DvBackend *backend;
    int capacity;
    DvPass *passes[DV_MAX_MODELS];
    DvNetwork *networks[DV_MAX_MODELS]; /* NULL in a fork */
    float *inputs, *logits, *outputs;
} DvRunner;

/* The suite must outlive the runner. */
DvRunner *dv_runner_new(const DvSuite *suite, const DvBackend *backend, int capacity, GError **error);

/* A runner for another thread or batch that shares the prepared weights. `parent` must outlive it. */
DvRunner *dv_runner_fork(const DvRunner *parent, int capacity, GError **error);
void dv_runner_free(DvRunner *runner);

/* Where to put an item's input before dv_runner_forward(). */
float *dv_runner_get_input(DvRunner *runner, int item);

bool dv_runner_forward(DvRunner *runner, int count, GCancellable *cancellable, GError **error);

/* One logit per class. A model with a lone output z gives (0, z). In regression they are the score, and
 * then the value. */
const float *dv_runner_get_logits(const DvRunner *runner, int item, int model);

/* Sets one answer per model. */
void dv_runner_get_answers(const DvRunner *runner, int item, DvAnswer *answers);

DvAnswer dv_logits_get_answer(const float *logits, int count);

/* The class with the largest logit, other than `except` (-1 for none). */
int dv_logits_find_best(const float *logits, int count, int except);

/* log Σ exp(logit), so that a class's probability is exp(its logit − this). */
double dv_logits_log_total(const float *logits, int count);

/* With more classes than these few, a model's answer is shown as its likeliest five. */
#define DV_FEW_CLASSES 20
#define DV_N_RANKS 5

typedef struct {
    int class;
    float probability;
} DvRank;

/* The likeliest classes in order. Returns how many. */
int dv_logits_rank(const float *logits, int count, DvRank ranks[DV_N_RANKS]);

DvSide dv_values_get_side(const double *values, int count, int model);

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvRunner, dv_runner_free)
