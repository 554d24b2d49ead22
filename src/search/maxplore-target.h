/* MaXplore: the elements of one feature map that an ascent pushes past their training range. */
#pragma once

#include "coverage/activation-reader.h"
#include "settings/settings.h"

typedef struct {
    const DvLayer *layer; /* NULL under DeepXplore's objective */
    int model, channel;
    int asked; /* The element of One, or minus the k of Top-k */
    int count, positions[DV_MAX_TOP_K];

    /* At the last look. These are sums over the elements. */
    float value;
    float pushed;  /* The same before the activation, if the settings say so */
    float first;   /* `value` when they were chosen */
    DvRange range; /* In training, or NAN without a profile */
    int past;      /* How many are clearly above their own */
} DvMaxploreTarget;

/* The layer that the settings name in a model, or NULL if it has none such. */
const DvLayer *dv_maxplore_target_find_layer(const DvSettings *settings, const DvModel *model);

/* Refuses a layer, a channel or an element that is not there. */
bool dv_maxplore_target_check_fit(const DvSuite *suite, const DvSettings *settings, GError **error);

/* Measures the elements, after choosing them if the settings ask for others than before. What the settings
 * leave open goes by `turn`, so that successive seeds or cycles take each in turn. */
bool dv_maxplore_target_take(DvMaxploreTarget *focus, const DvSettings *settings, gint64 turn,
                             DvActivationReader *reader, GError **error);

/* Measures the elements that it has. To be `past`, one needs `margin` to spare, as a share of its range. */
bool dv_maxplore_target_measure(DvMaxploreTarget *focus, float margin, DvActivationReader *reader,
                                GError **error);

static inline bool dv_maxplore_target_is_boundary_case(const DvMaxploreTarget *focus)
{
    return focus->past > 0 && focus->value > focus->first;
}

/* As a finding's record has it. Reading sets only what is needed to measure again, and `value`. */
cJSON *dv_maxplore_target_to_json(const DvMaxploreTarget *focus);
bool dv_maxplore_target_from_json(DvMaxploreTarget *focus, const cJSON *json, const DvSuite *suite,
                                  GError **error);
