/* Why the models answer an input otherwise than its seed. docs/why.md defines the measures. An explanation
 * does not change once it is handed out, so any thread may hold it. */
#pragma once

#include "explain/margin.h"
#include "explain/sites.h"
#include "io/input.h"

#define DV_N_CARRIERS 4

/* How far attributions may miss the margin's change, as a share of it, before a view says that they do. */
#define DV_ATTRIBUTION_TOLERANCE 0.03

typedef enum {
    DV_AT_SEED,
    DV_AT_INPUT,
    DV_N_ENDS,
} DvEnd;

/* A neuron that has carried some of the margin's change. */
typedef struct {
    int channel;
    double share;
    double rise; /* Of its mean */
    /* With positions, how its feature map has changed, on the layer's grid. Without, how far each value of
     * the input has moved it, by the gradient halfway there. That one is NULL until the explanation is sharp.
     */
    float *picture;
} DvCarrier;

/* One model's part. */
typedef struct {
    DvSites sites;
    int answers[DV_N_ENDS];
    double margins[DV_N_ENDS];
    float *looks[DV_N_ENDS]; /* Grad-CAM on the grid of `sites.looking`, or NULL */
    double *changes;         /* For each layer. NAN where the seed's values are all 0 and these are not */
    float *attribution; /* For each value of the input. NULL if the margin or its gradient is not finite */
    double attributed;  /* Their sum */
    int n_points;       /* Of the integral */
    DvCarrier carriers[DV_N_CARRIERS];
    int n_carriers;
} DvReasons;

typedef enum {
    DV_EXPLAINED_AT_A_GLANCE, /* Only the answers, margins and looks at the input */
    DV_EXPLAINED_COARSELY,
    DV_EXPLAINED_SHARPLY,
} DvSharpness;

typedef struct {
    DvSuite *suite;
    DvInput inputs[DV_N_ENDS];
    DvMargin margin;
    int subject; /* The model that it is mainly about */
    DvSharpness sharpness;
    double progress;
    double input_change; /* On the scale of the layers' */
    DvReasons models[DV_MAX_MODELS];
} DvExplanation;

/* An empty one, for the explainer to fill in. It copies both inputs. */
DvExplanation *dv_explanation_new(DvSuite *suite, DvInput seed, DvInput input);
DvExplanation *dv_explanation_copy(const DvExplanation *explanation);
DvExplanation *dv_explanation_ref(DvExplanation *explanation);
void dv_explanation_unref(DvExplanation *explanation);

const DvGrid *dv_explanation_get_looks_grid(const DvExplanation *explanation, int model);

/* The number of floats in the picture of each of a model's carriers. */
int dv_explanation_count_picture(const DvExplanation *explanation, int model);

static inline double dv_reasons_get_change(const DvReasons *reasons)
{
    return reasons->margins[DV_AT_INPUT] - reasons->margins[DV_AT_SEED];
}

/* Whether the attributions sum to the margin's change. Those of a model that rounds its values may not. */
static inline bool dv_reasons_add_up(const DvReasons *reasons)
{
    return fabs(reasons->attributed - dv_reasons_get_change(reasons)) <=
           DV_ATTRIBUTION_TOLERANCE * fabs(dv_reasons_get_change(reasons));
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvExplanation, dv_explanation_unref)
