/* Finds the samples of a suspect model's training data that are most likely mislabelled, with a trusted
 * model. */
#pragma once

#include "improve/inquiry.h"

/* How well a score does, where the truth is known. */
typedef struct {
    double precision, recall; /* Among those that are flagged */
    double found;             /* The recall if as many are flagged as were polluted */
} DvDetection;

typedef struct {
    DvSuite *suite;
    DvSeeds *data;
    DvSuspicion score;
    int true_class, given_class;
    int examined, generated;
    GArray *suspects; /* DvSuspect, the likeliest first */
    int flagged;      /* By default, as many as the trusted model contradicts */
    int polluted;     /* -1 if the truth is not known */
    DvDetection detections[DV_N_SUSPICIONS];
} DvPollution;

/* The result never changes, so any thread may hold it. */
DvPollution *dv_pollution_find(const DvInquiry *inquiry, const DvRunContext *context, GError **error);
DvPollution *dv_pollution_ref(DvPollution *pollution);
void dv_pollution_unref(DvPollution *pollution);
cJSON *dv_pollution_to_json(const DvPollution *pollution);

/* The paper's case: the bundled LeNet-5 is trusted, and another is trained here with 30% of the 9s
 * labelled 1. It sets the models and classes of `options` itself. */
DvPollution *dv_pollution_demonstrate(DvOptions options, const DvChoices *choices, int epochs,
                                      const DvRunContext *context, GError **error);

#define DV_DEMONSTRATION_EPOCHS 2

G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvPollution, dv_pollution_unref)
