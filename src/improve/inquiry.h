/* An inquiry into mislabelled training data: its options, and the scores that it gives a sample. */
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
