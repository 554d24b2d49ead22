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
    int n_tags;       /* How many it gives, where an answer sums up all its tags */
} DvAnswer;

/* One that is not has no class, whatever its `class` holds. */
static inline bool dv_answer_is_finite(DvAnswer answer)
{
    return !isnan(answer.margin);
}

DvAnswer dv_logits_get_answer(const float *logits, int count);

/* A model gives a tag if that tag's logit is above 0. This is its answer to that one tag. */
DvAnswer dv_logit_get_answer(float logit, int tag);

/* All its tags in one answer: the first that it gives, how many, and the least margin that any tag has. The
 * value is a digest of them, which serves to compare answers where a rare mistake does no harm. */
DvAnswer dv_tags_sum_up(const float *logits, int count);

/* "cat +2", or "no tag". The tags' `names` may be NULL. Free the result. */
char *dv_tags_name_summary(DvAnswer summary, const char *const *names);

static inline double dv_logit_get_probability(double logit)
{
    return 1 / (1 + exp(-logit));
}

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
