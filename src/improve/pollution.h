/* Finds the samples of a suspect model's training data that are most likely mislabelled, with a trusted
 * model. */
#pragma once

#include "settings/options.h"

typedef enum {
    DV_POLLUTION_TRUSTED,
    DV_POLLUTION_SUSPECT,
    DV_POLLUTION_SCORE,
    DV_POLLUTION_TRUE_CLASS,
    DV_POLLUTION_GIVEN_CLASS,
    DV_POLLUTION_GENERATED,
    DV_POLLUTION_FLAGGED,
    DV_POLLUTION_FIRST,
    DV_N_POLLUTION_OPTIONS,
} DvPollutionOption;

DvOptions dv_pollution_options_make(void);

/* All but the first compare with generated inputs, and score only the samples of the given class. */
typedef enum {
    DV_SUSPICION_MARGIN,   /* The trusted model's logit for the true class, less that for the label */
    DV_SUSPICION_CONTRAST, /* The last, less the same for trusted inputs of the given class */
    DV_SUSPICION_WINDOWED,
    DV_SUSPICION_SSIM, /* The paper's: the best SSIM to a generated input */
    DV_N_SUSPICIONS,
} DvSuspicion;

extern const char *const dv_suspicion_keys[], *const dv_suspicion_labels[];

typedef struct {
    int index, label;
    int trusted_says, suspect_says;
    bool polluted;                 /* As far as the truth is known */
    float scores[DV_N_SUSPICIONS]; /* NAN for those that were not taken */
} DvSuspect;

typedef struct {
    DvSuite *suite;
    DvSeeds *data;        /* With the labels that the suspect was trained on */
    const DvSeeds *seeds; /* To generate from */
    const DvSeeds *truth; /* The same data with the right labels, or NULL. With it, every score is taken */
    DvOptions options;
    DvChoices choices; /* For the search */
    DvDevice device;
} DvInquiry;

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
