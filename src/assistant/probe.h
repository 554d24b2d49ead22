/* A draft, tried out: what its files say of themselves, and what each model answers on a sample of the seeds
 * under each preprocessing. */
#pragma once

#include "assistant/draft.h"
#include "io/model.h"
#include "runtime/runner.h"

#define DV_PROBE_MOST_SEEDS 200
#define DV_PROBE_SHOWN_SEEDS 12

typedef struct {
    char *name;
    char *architecture; /* The draft's recipe, or the name of a bundled one that fits; or NULL */
    char *problem;      /* Why it cannot be used, or NULL */
    GStrv outputs;      /* Those that could be the scores, or NULL */
    bool lacks_architecture, has_open_size;
    DvLayout layout;
    bool planar;   /* A flat model in colour does better with CHW than with HWC */
    DvShape size;  /* Of its own input */
    int n_classes; /* Without a background that is left out */
    DvAdaptation adaptation;
    bool has_config; /* Its config files state a preprocessing, so no other is tried unless it is chosen */
    DvScaling configured;
    gsize n_parameters;
    DvAnswer *answers[DV_N_PREPROCESSINGS]; /* One for each seed of the sample; NULL where it was not tried */
    bool has_fits;                          /* It has a batch norm, and there are seeds enough */
    double fits[DV_N_PREPROCESSINGS];       /* As dv_norm_fit_get() */
    DvPreprocessing chosen;
    bool is_given; /* The user has chosen it */
} DvProbedModel;

typedef struct {
    DvShape input; /* Zeros while no model has loaded */
    DvFraming framing;
    DvSource seeds;  /* The draft's, except that a CSV file alone is a table and no labels */
    GArray *columns; /* DvColumn, for a table */
    DvFeatures *features;
    DvSpread *spreads; /* Of each feature */
    bool regress, tags;
    double gap;
    int n_classes;
    GStrv classes;             /* NULL if they have no names */
    bool has_config_classes;   /* They come from a model's config.json */
    GStrv class_ids;           /* As a suite has them */
    int n_originals, n_models; /* A twin comes last, and is preprocessed like the first */
    DvProbedModel models[DV_MAX_MODELS + 1];
    char *problem; /* With anything but a model */

    int n_seeds;  /* In the whole source */
    char *strays; /* As dv_seeds_describe_strays() */
    int count;    /* In the sample */
    int indices[DV_PROBE_MOST_SEEDS], labels[DV_PROBE_MOST_SEEDS];
    double truths[DV_PROBE_MOST_SEEDS];
    int n_labelled;
    DvLabelChoices label_choices;
    float *shown; /* The pixels of its first DV_PROBE_SHOWN_SEEDS */
} DvPreprocessingProbe;

void dv_probe_free(DvPreprocessingProbe *probe);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvPreprocessingProbe, dv_probe_free)
void dv_probe_forget_answers(DvProbedModel *model);
/* Takes an error or NULL, and keeps its message unless there is a problem already. */
void dv_probe_keep_problem(char **problem, GError *taken);
/* What one of the preprocessings for images does to a model's input. */
DvScaling dv_probed_model_get_scaling(const DvProbedModel *model, const DvDraftModel *given,
                                      DvPreprocessing which);

/* Refuses a draft that cannot become a suite, with the first reason. */
bool dv_probe_check(const DvPreprocessingProbe *probe, const DvDraft *draft, GError **error);
/* The contents of a suite's file at `path`. Files in its folder are named from there, so that it can move. */
GBytes *dv_probe_encode(const DvPreprocessingProbe *probe, const DvDraft *draft, const char *path);
/* Gives a model's entry in such a file one of the preprocessings, in place of any that it has. */
void dv_probe_set_scaling(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                          const DvDraftModel *given, DvPreprocessing which, cJSON *json);
/* Whether it is one of the usual ways for such seeds. */
bool dv_probe_offers(const DvPreprocessingProbe *probe, DvPreprocessing which);

/* The mean and deviation that one of the preprocessings for tables takes a feature to have. */
DvSpread dv_probe_get_scaling(const DvPreprocessingProbe *probe, DvPreprocessing which, int feature);

/* A seed's label, as an answer. False if it has none. */
bool dv_probe_get_label(const DvPreprocessingProbe *probe, int seed, DvAnswer *label);

/* The same class, or values within the gap. */
bool dv_probe_agree(const DvPreprocessingProbe *probe, DvAnswer a, DvAnswer b);

/* Its class's name, or its value. Free the result. */
char *dv_probe_name_answer(const DvPreprocessingProbe *probe, DvAnswer answer);
