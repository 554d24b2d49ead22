/* What one constraint provides, and the pieces that constraints share. */
#pragma once

#include "search/constraint.h"
#include "search/feasible-set.h"

typedef struct {
    DvAscent *ascent;
    const DvSettings *settings;
    DvShape shape;
    int size;
    float step;      /* In grey levels */
    float *gradient; /* Scaled already, unless the rule is DV_GRADIENT_MOVABLE */
    double *scratch;
} DvStepArgs;

/* A finding that was read back. */
typedef struct {
    const DvSettings *settings;
    const cJSON *record;
    DvShape shape;
    const float *seed, *input;
} DvClaim;

typedef struct {
    DvMove (*move)(const DvStepArgs *stride);
    void (*describe)(const DvAscent *ascent, cJSON *record); /* Optional */
    bool (*check)(const DvClaim *claim, GError **error);
    bool retries_from_seed;
    /* Optional, for one whose steps are no straight lines: sets `change` to the point `along` the last. */
    void (*trace)(DvAscent *ascent, const DvSettings *settings, float along, float *change);
} DvConstraintRules;

extern const DvConstraintRules dv_light_rules, dv_occlusion_rules, dv_dirt_rules, dv_free_rules,
    dv_camera_rules;

/* Notes the change as it stands as the point that this step leaves from. */
void dv_stride_depart(const DvStepArgs *stride);

/* Moves the values in `region` along the gradient, within the feasible set. The rest is the
 * seed's. */
DvMove dv_stride_follow(const DvStepArgs *stride, DvRect region);

/* Sums the stride's gradient, which the caller has turned into a gain per value, over every placing of
 * `rect`, and moves `rect` to the best. A coordinate that is not DV_UNSET stays. Returns the gain there. */
double dv_stride_place(const DvStepArgs *stride, DvRect *rect);

/* A rectangle in a record: [x, y, width, height]. */
cJSON *dv_rect_to_json(DvRect rect);
bool dv_rect_from_json(const cJSON *json, DvRect *rect);
