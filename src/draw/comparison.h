/* Two ascents in words: how their settings differ, and how each came out. `frames` are a whole timeline's. */
#pragma once

#include "campaign/explorer.h"

/* One thing, as it is in the earlier ascent and in the present one. */
typedef struct {
    char *label, *then, *now;
} DvContrast;

/* These two return DvContrast. The first lists what differs and has an effect in both, with the settings of
 * the sidebar's top first. `params` are those that hold for `now`. */
GArray *dv_contrast_settings(const DvFrame *then, const DvFrame *now, const DvStepParams *params);
/* The end of one ascent against a step of the other. Neurons are counted as `settings` say. */
GArray *dv_contrast_results(const GPtrArray *then, const GPtrArray *now, int position,
                            const DvSettings *settings);

/* "Finding", "No finding" or "Under way". */
const char *dv_frame_name_outcome(const DvFrame *frame);
