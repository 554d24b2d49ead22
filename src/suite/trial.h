/* A draft, tried out: what its files say of themselves, and what each model answers on a sample of the seeds
 * under each preprocessing. */
#pragma once

#include "io/model.h"
#include "suite/draft.h"
#include "suite/runner.h"

#define DV_TRIAL_MOST_SEEDS 200
#define DV_TRIAL_SHOWN_SEEDS 12

typedef struct {
    char *name;
    char *architecture; /* The draft's recipe, or the name of a bundled one that fits; or NULL */
    char *problem;      /* Why it cannot be used, or NULL */
    bool lacks_architecture, has_open_size;
    DvLayout layout;
    bool planar; /* A flat model in colour does better with CHW than with HWC */
    int n_classes;
    gsize n_parameters;
    DvAnswer *answers[DV_N_PREPROCESSINGS]; /* One for each seed of the sample; NULL where it was not tried */
    DvPreprocessing chosen;
} DvTrialModel;

typedef struct {
    DvShape input;   /* Zeros while no model has loaded */
    DvSource seeds;  /* The draft's, except that a CSV file alone is a table and no labels */
    GArray *columns; /* DvColumn, for a table */
    DvFeatures *features;
    DvSpread *spreads; /* Of each feature */
    bool regress;
    double gap;
    int n_classes;
    GStrv classes;             /* NULL if they have no names */
    int n_originals, n_models; /* A twin comes last, and is preprocessed like the first */
    DvTrialModel models[DV_MAX_MODELS + 1];
    char *problem; /* With anything but a model */

    int n_seeds;  /* In the whole source */
    char *strays; /* As dv_seeds_describe_strays() */
    int count;    /* In the sample */
    int indices[DV_TRIAL_MOST_SEEDS], labels[DV_TRIAL_MOST_SEEDS];
    double truths[DV_TRIAL_MOST_SEEDS];
    int n_labelled;
    float *shown; /* The pixels of its first DV_TRIAL_SHOWN_SEEDS */
} DvTrial;

/* Trouble with a file is part of the result. This fails if it is cancelled, or gets no threads. */
DvTrial *dv_trial_run(const DvDraft *draft, const DvBackend *backend, int threads, GCancellable *cancellable,
                      GError **error);
void dv_trial_free(DvTrial *trial);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvTrial, dv_trial_free)

/* Refuses a draft that cannot become a suite, with the first reason. */
bool dv_trial_check(const DvTrial *trial, const DvDraft *draft, GError **error);
/* The contents of a suite's file at `path`. Files in its folder are named from there, so that it can move. */
GBytes *dv_trial_encode(const DvTrial *trial, const DvDraft *draft, const char *path);
/* Whether it is one of the usual ways for such seeds. */
bool dv_trial_offers(const DvTrial *trial, DvPreprocessing which);

/* A seed's label, as an answer. False if it has none. */
bool dv_trial_get_label(const DvTrial *trial, int seed, DvAnswer *label);

/* The same class, or values within the gap. */
bool dv_trial_agree(const DvTrial *trial, DvAnswer a, DvAnswer b);

/* Its class's name, or its value. Free the result. */
char *dv_trial_name_answer(const DvTrial *trial, DvAnswer answer);
