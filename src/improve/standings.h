/* The scores of a retraining, for each kind of added input, random seed and epoch. */
#pragma once

#include "base/json.h"

#define DV_MAX_RETRAIN_EPOCHS 50
#define DV_MAX_REPEATS 10

/* What is added to the training data. */
typedef enum {
    DV_ARM_NOTHING,
    DV_ARM_FINDINGS,
    DV_ARM_RANDOM,
    DV_ARM_FGSM,
    DV_N_ARMS,
} DvArm;

extern const char *const dv_arm_keys[], *const dv_arm_labels[];

typedef enum {
    DV_EXAM_TEST,
    DV_EXAM_HELD_OUT,
    DV_N_EXAMS,
} DvExam;

/* A fresh search against the model. */
typedef struct {
    int seeds; /* On which the models agreed; 0 until it is done */
    int found;
    double distance; /* The median L2 */
} DvFreshSearch;

/* How it stands. It holds no pointers. */
typedef struct {
    int model, epochs, repeats;
    bool regress; /* Then a score is the RMS error, and else the accuracy */
    int layers, all_layers;
    int trained_on, added, examined[DV_N_EXAMS];
    int scored[DV_N_ARMS][DV_MAX_REPEATS]; /* How many epochs, counting the model as it came */
    double scores[DV_N_EXAMS][DV_N_ARMS][DV_MAX_REPEATS][DV_MAX_RETRAIN_EPOCHS + 1];
    DvFreshSearch before, after[DV_N_ARMS];
} DvStandings;

/* The mean, least and most over the random seeds that have got so far, or NAN. */
typedef struct {
    double mean, least, most;
} DvSpan;

DvSpan dv_standings_get(const DvStandings *standings, DvExam exam, DvArm arm, int epoch);
cJSON *dv_standings_to_json(const DvStandings *standings);
