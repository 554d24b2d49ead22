/* What a model's logits, or its value, come to. */
#pragma once

#include <math.h>

#include "suite/task.h"

/* What one model says about one input. */
typedef struct {
    int class;        /* The first of the largest logits */
    float margin;     /* Its lead over the next; NaN if a logit is not finite */
    float confidence; /* Its probability */
    float value;      /* In regression. The class is then its side, and the margin says if it is finite */
} DvAnswer;

/* One that is not has no class, whatever its `class` holds. */
static inline bool dv_answer_is_finite(DvAnswer answer)
{
    return !isnan(answer.margin);
}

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
