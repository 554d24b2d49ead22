/* The pieces of the search that a setting chooses. Each has one row here, and its code in search/constraint
 * or search/strategy. A row is the piece's constant, its name in flags and files, its label and its
 * definition. */
#pragma once

#include "base/error.h"

#define DV_CONSTRAINTS(ROW)                                                                                  \
    ROW(DV_CONSTRAINT_LIGHT, "light", N_("Light"), dv_light_constraint)                                      \
    ROW(DV_CONSTRAINT_OCCLUSION, "occlusion", N_("Occlusion"), dv_occlusion_constraint)                      \
    ROW(DV_CONSTRAINT_DIRT, "dirt", N_("Dirt"), dv_dirt_constraint)                                          \
    ROW(DV_CONSTRAINT_FREE, "free", N_("Free"), dv_free_constraint)                                          \
    ROW(DV_CONSTRAINT_CAMERA, "camera", N_("Camera"), dv_camera_constraint)                                  \
    ROW(DV_CONSTRAINT_RULES, "rules", N_("Rules"), dv_rules_constraint)                                      \
    ROW(DV_CONSTRAINT_WARP, "warp", N_("Warp"), dv_warp_constraint)                                          \
    ROW(DV_CONSTRAINT_FOG, "fog", N_("Fog"), dv_fog_constraint)                                              \
    ROW(DV_CONSTRAINT_SHADOW, "shadow", N_("Shadow"), dv_shadow_constraint)                                  \
    ROW(DV_CONSTRAINT_GLARE, "glare", N_("Glare"), dv_glare_constraint)                                      \
    ROW(DV_CONSTRAINT_RAIN, "rain", N_("Rain"), dv_rain_constraint)

/* The first release had none from here on, so a suite's own constraint may have such a name, and keeps it. */
#define DV_FIRST_LATER_CONSTRAINT DV_CONSTRAINT_WARP

#define DV_STRATEGIES(ROW)                                                                                   \
    ROW(DV_STRATEGY_ASCENT, "ascent", N_("First disagreement"), dv_no_wrapper)                               \
    ROW(DV_STRATEGY_NEAREST, "nearest", N_("Smallest change"), dv_nearest_strategy)                          \
    ROW(DV_STRATEGY_COVER, "cover", N_("Most coverage"), dv_cover_strategy)                                  \
    ROW(DV_STRATEGY_VARIETY, "variety", N_("Every kind of mistake"), dv_variety_strategy)                    \
    ROW(DV_STRATEGY_DEEPEST, "deepest", N_("Deepest split"), dv_deepest_strategy)

#define DV_OBJECTIVES(ROW)                                                                                   \
    ROW(DV_OBJECTIVE_DEEPXPLORE, "deepxplore", N_("DeepXplore"), dv_deepxplore_strategy)                     \
    ROW(DV_OBJECTIVE_ONE, "one", N_("One element"), dv_one_strategy)                                         \
    ROW(DV_OBJECTIVE_TOP_K, "top-k", N_("Top-k elements"), dv_top_k_strategy)                                \
    ROW(DV_OBJECTIVE_MULTI_TOP_K, "multi-top-k", N_("Top-k and a split"), dv_multi_top_k_strategy)

#define DV_NEURON_TERMS(ROW)                                                                                 \
    ROW(DV_NEURON_TERM_ONE, "one", N_("One neuron"), dv_no_wrapper)                                          \
    ROW(DV_NEURON_TERM_SOFT_COUNT, "soft-count", N_("All neurons"), dv_soft_count_term)

#define DV_BASELINES(ROW)                                                                                    \
    ROW(DV_BASELINE_NONE, "none", N_("The gradient"), dv_no_wrapper)                                         \
    ROW(DV_BASELINE_RANDOM, "random", N_("Chance"), dv_random_baseline)                                      \
    ROW(DV_BASELINE_FGSM, "fgsm", N_("FGSM"), dv_fgsm_baseline)                                              \
    ROW(DV_BASELINE_FUZZ, "fuzz", N_("Fuzzing"), dv_fuzz_baseline)

#define DV_ROW_CONSTANT(constant, name, label, definition) constant,
#define DV_ROW_NAME(constant, name, label, definition) name,
#define DV_ROW_LABEL(constant, name, label, definition) label,
#define DV_ROW_PIECE(constant, name, label, definition) &(definition).piece,

/* A suite's own constraint is DV_N_CONSTRAINTS plus the GQuark of its name. */
typedef enum {
    DV_CONSTRAINTS(DV_ROW_CONSTANT) DV_N_CONSTRAINTS
} DvConstraint;

typedef enum {
    DV_STRATEGIES(DV_ROW_CONSTANT)
} DvStrategyName;

typedef enum {
    DV_OBJECTIVES(DV_ROW_CONSTANT)
} DvObjective;

typedef enum {
    DV_NEURON_TERMS(DV_ROW_CONSTANT)
} DvNeuronTerm;

typedef enum {
    DV_BASELINES(DV_ROW_CONSTANT)
} DvBaseline;
