/* A candidate model against its reference, worked out from the folder of a run under the strategy `deepest`.
 * docs/comparing.md defines the measures. A comparison does not change once made, so threads may share it. */
#pragma once

#include "campaign/estimate.h"
#include "compare/layer-match.h"
#include "findings/description.h"

#define DV_MOST_CASES 12

typedef enum {
    DV_REFERENCE,
    DV_CANDIDATE,
} DvSideOfPair;

/* What the verdict goes by. */
typedef struct {
    double significance; /* The p below which a lower accuracy fails */
    double sure_margin;  /* The lead from which the reference is sure of a seed */
    double disagreement; /* The share of such seeds on which the models may disagree */
    double depth, deep_share;
    int least_seeds;
} DvVerdictLimits;

#define DV_USUAL_LIMITS ((DvVerdictLimits){0.05, 2, 0.01, 1, 0.1, 30})

/* How both models have done on some labelled seeds. */
typedef struct {
    int labelled;
    int right[2];
    int alone[2]; /* Those that only this one has right */
} DvScorecard;

/* An input on which the models disagree. */
typedef struct {
    char *id; /* Of its finding, or NULL if it is an unchanged seed */
    int seed, label;
    int classes[2];
    double margins[2];
    double weight; /* A finding's depth, or the reference's margin on an unchanged seed */
    double distance;
    DvInput before, after; /* The second is empty for an unchanged seed */
} DvCase;

typedef struct {
    DvSuite *suite;
    DvDescription *run;
    DvVerdictLimits limits;

    /* The unchanged seeds. */
    int seeds, agreed, disagreed;
    int sure, sure_disagreed;
    int not_finite[2]; /* Seeds on or near which a model's answer was not finite */
    DvScorecard accuracy;
    DvScorecard *by_class;
    GArray *splits; /* DvCase: the weightiest few, in order */

    /* The search, which starts from each seed that they agree on. */
    int found, deep;
    GArray *depths;  /* A double for each of those seeds, in rising order. It is 0 where no split was found */
    GArray *deepest; /* DvCase, like the splits */
    DvEstimate
        boundary_ratio; /* The median of the candidate's distance to its boundary, over the reference's */
    int fragile;        /* A model, or DV_UNSET */

    GArray *layers;      /* DvLayerPair */
    int first_departure; /* Among those, or DV_UNSET */

    /* With a runtime, how Diverge's own arithmetic differs from it on the candidate's file. */
    struct {
        int tried, differing;
        double largest; /* Of the differences in the lead of the runtime's class */
    } arithmetic;
} DvComparison;

/* `suite` and `seeds` are the run's, with its runtime. */
DvComparison *dv_comparison_make(const char *folder, DvSuite *suite, const DvSeeds *seeds,
                                 DvVerdictLimits limits, const DvRunContext *context, GError **error);
DvComparison *dv_comparison_ref(DvComparison *comparison);
void dv_comparison_unref(DvComparison *comparison);

/* One-sided, by the exact form of McNemar's test. */
static inline double dv_scorecard_test(const DvScorecard *card, DvSideOfPair worse)
{
    return dv_estimate_sign_test(card->alone[1 - worse], card->alone[0] + card->alone[1]);
}

/* NAN if nothing was searched. */
static inline double dv_comparison_get_median_depth(const DvComparison *comparison)
{
    const double *depths = (const double *)comparison->depths->data;
    const guint count = comparison->depths->len;
    return count > 0 ? (depths[(count - 1) / 2] + depths[count / 2]) / 2 : NAN;
}

static inline const char *dv_comparison_name(const DvComparison *comparison, int model)
{
    return comparison->suite->models[model].name;
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvComparison, dv_comparison_unref)
