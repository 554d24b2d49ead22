/* What counts as covered. Every criterion gives each neuron some *cells*, of which an input hits a few. */
#pragma once

#include <math.h>

#include "suite/suite.h"

typedef enum {
    DV_SCALE_LAYER, /* Each layer's output for one input is scaled to 0..1, then averaged per channel */
    DV_SCALE_NONE,  /* Each channel's mean as it is */
    DV_N_SCALES,
} DvScale;

typedef enum {
    DV_CRITERION_NC,   /* Above the threshold */
    DV_CRITERION_KMNC, /* In each of k sections of its training range */
    DV_CRITERION_NBC,  /* Above that range, and then below it */
    DV_CRITERION_SNAC, /* Above it */
    DV_CRITERION_TKNC, /* Among its layer's k largest */
} DvCriterion;

extern const char *const dv_criterion_names[], *const dv_unit_names[];

typedef struct {
    double threshold; /* This and the scale are for `nc` */
    DvScale scale;
    DvCriterion criterion;
    DvUnit unit;
    int k;
} DvCoverageRule;

/* MaXplore's. */
#define DV_RULE_SNAC_BY_ELEMENT ((DvCoverageRule){.criterion = DV_CRITERION_SNAC, .unit = DV_UNIT_ELEMENT})

/* Whether it is DeepXplore's own, which follows from each neuron's highest value and needs no tally. */
static inline bool dv_rule_is_plain(DvCoverageRule rule)
{
    return rule.criterion == DV_CRITERION_NC && rule.unit == DV_UNIT_CHANNEL;
}

/* A float exceeds this just when it exceeds the threshold. Loops over many neurons run faster with it. */
static inline float dv_rule_get_float_threshold(DvCoverageRule rule)
{
    const float nearest = (float)rule.threshold;
    return nearest > rule.threshold ? nextafterf(nearest, -INFINITY) : nearest;
}

static inline bool dv_rule_needs_profile(DvCoverageRule rule)
{
    return rule.criterion != DV_CRITERION_NC && rule.criterion != DV_CRITERION_TKNC;
}

static inline bool dv_rule_has_k(DvCoverageRule rule)
{
    return rule.criterion == DV_CRITERION_KMNC || rule.criterion == DV_CRITERION_TKNC;
}

/* Of one neuron. */
static inline int dv_rule_count_cells(DvCoverageRule rule)
{
    return rule.criterion == DV_CRITERION_KMNC ? rule.k : rule.criterion == DV_CRITERION_NBC ? 2 : 1;
}

static inline gint64 dv_rule_count_in_layer(DvCoverageRule rule, const DvLayer *layer)
{
    return (gint64)dv_layer_count(layer, rule.unit) * dv_rule_count_cells(rule);
}

static inline gint64 dv_rule_count_in_model(DvCoverageRule rule, const DvModel *model)
{
    return dv_layers_count(model->layers, rule.unit) * dv_rule_count_cells(rule);
}

/* Whether they count the same. */
bool dv_rules_equal(DvCoverageRule a, DvCoverageRule b);

cJSON *dv_rule_to_json(DvCoverageRule rule);
DvCoverageRule dv_rule_from_json(const cJSON *json);

/* The rule as translated sentences, and in a few words. Free the results. */
char *dv_rule_describe(DvCoverageRule rule);
char *dv_rule_name(DvCoverageRule rule);
