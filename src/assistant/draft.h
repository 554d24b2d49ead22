/* A suite in the making: the files and choices that somebody has given so far. */
#pragma once

#include "assistant/columns.h"
#include "assistant/preprocessing.h"
#include "base/limits.h"
#include "seeds/seeds.h"

typedef struct {
    char *path, *architecture;
    char *output;   /* The name of the one that holds the scores */
    bool is_chosen; /* Else the preprocessing is left to the probe */
    DvPreprocessing preprocessing;
    bool has_custom;
    DvScaling custom;
} DvDraftModel;

typedef enum {
    DV_DRAFT_ANY_TASK, /* It is left to the probe */
    DV_DRAFT_CLASSIFY,
    DV_DRAFT_REGRESS,
    DV_DRAFT_TAGS,
} DvDraftTask;

extern const char *const dv_draft_task_names[];

/* Any string may be NULL. Paths are absolute. */
typedef struct {
    char *name;
    int n_models;
    DvDraftModel models[DV_MAX_MODELS];
    DvSource seeds;
    char *classes; /* A file of their names */
    DvShape size;  /* For models that leave it open, or zeros */
    bool has_fit;  /* Else it is left to the models' config files */
    DvFit fit;
    char *twin;       /* Of the first model, as dv_twin_parse() reads it */
    char *oracle;     /* "label" or "seed" */
    bool has_signals; /* The seeds are numbers, even if they could be pixels */
    DvDraftTask task;
    double gap;   /* 0 leaves it to the probe */
    cJSON *edits; /* Of a table's columns, as dv_edits_add() keeps them */
} DvDraft;

DvDraft *dv_draft_new(void);
DvDraft *dv_draft_copy(const DvDraft *draft);
void dv_draft_free(DvDraft *draft);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DvDraft, dv_draft_free)

typedef enum {
    DV_DRAFT_PART_MODEL,
    DV_DRAFT_PART_RECIPE, /* For the last model that may be weights alone, and has none */
    DV_DRAFT_PART_SEEDS,
    DV_DRAFT_PART_LABELS,
    DV_DRAFT_PART_CLASSES,
} DvDraftPart;

/* What a file is to a suite, by its name. Only a JSON file or a folder is looked into. */
DvDraftPart dv_draft_part_guess(const char *path);
/* A NULL path takes away the seeds, labels or classes. */
bool dv_draft_add(DvDraft *draft, DvDraftPart piece, const char *path, GError **error);
void dv_draft_remove_model(DvDraft *draft, int model);
/* "auto", or what dv_preprocessing_parse() reads. */
bool dv_draft_set_preprocessing(DvDraft *draft, int model, const char *text, GError **error);
/* "auto" takes the only one that can be scores. */
void dv_draft_set_output(DvDraft *draft, int model, const char *name);
/* What the models are held against: "auto", an oracle or a kind of twin. */
bool dv_draft_set_rival(DvDraft *draft, const char *text, GError **error);

/* A lone model with no oracle gets an int8 twin, rounded per channel. */
const char *dv_draft_get_twin(const DvDraft *draft);
/* The name that was given, or else one from the first model's file. Free it. */
char *dv_draft_dup_name(const DvDraft *draft);
/* Its file's name without the ending, with its folder if another has the same. Free it. */
char *dv_draft_dup_model_name(const DvDraft *draft, int model);
