/* MaXplore: the elements of one feature map that an ascent pushes past their training range. */
#pragma once

#include "search/step-args.h"

typedef struct {
    const DvLayer *layer;
    int model, channel;
    int asked; /* The element of One, or minus the k of Top-k */
    int count, positions[DV_MAX_TOP_K];

    /* At the last evaluation. These are sums over the elements. */
    float value;
    float pushed;  /* The same before the activation, if the settings say so */
    float first;   /* `value` when they were chosen */
    DvRange range; /* In training, or NAN without a profile */
    int past;      /* How many are clearly above their own */
} DvMaxploreTarget;

/* That of an ascent, or NULL if its strategy has none. */
const DvMaxploreTarget *dv_maxplore_target_peek(const DvAscent *ascent);

/* Refuses a layer, a channel or an element that is not there. */
bool dv_maxplore_target_check_fit(const DvSuite *suite, const DvSettings *settings, GError **error);
/* Lowers `top_k` to the size of the largest map that may be pushed. */
void dv_maxplore_target_fit(DvSettings *settings, const DvSuite *suite);

/* Measures the ascent's elements, after choosing them if the settings ask for others than before. What the
 * settings leave open goes by the seed and the attempt, so that successive ones take each in turn. */
const DvMaxploreTarget *dv_maxplore_target_take(const DvStepArgs *step, GError **error);

/* Measures the elements that it has. To be `past`, one needs `margin` to spare, as a share of its range. */
bool dv_maxplore_target_measure(DvMaxploreTarget *target, float margin, DvActivationReader *reader,
                                GError **error);

/* As a finding's record has it. Reading sets only what is needed to measure again, and `value`. */
cJSON *dv_maxplore_target_to_json(const DvMaxploreTarget *target);
bool dv_maxplore_target_from_json(DvMaxploreTarget *target, const cJSON *json, const DvSuite *suite,
                                  GError **error);
