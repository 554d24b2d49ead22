/* What the experiments share. Each repeats one from DeepXplore or MaXplore on any suite that has what it
 * needs. The published figures and settings come from a published.json beside the suite's file, if there is
 * one. */
#pragma once

#include "campaign/campaign.h"
#include "experiment/result.h"
#include "settings/audit.h"

typedef struct {
    const DvSuite *suite;
    const DvSeeds *seeds;
    const DvRunner *runner;
    DvChoices choices; /* A person's, which override all */
    const cJSON *published;
    DvChoices published_choices;
    const char *name; /* Of the experiment */
    bool full;
    int size; /* In place of the experiment's own, or 0 */
    DvRunContext context;
    DvResult *result;
} DvLab;

typedef struct {
    const char *name, *summary; /* The second is untranslated */
    bool (*run)(DvLab *lab, GError **error);
} DvExperiment;

/* Ends with one that has no name. */
extern const DvExperiment dv_experiments[];

/* Fills in the rest of the lab itself. */
DvResult *dv_experiment_run(const DvExperiment *experiment, DvLab lab, GError **error);

bool dv_run_differences(DvLab *lab, GError **error);
bool dv_run_diversity(DvLab *lab, GError **error);
bool dv_run_code_coverage(DvLab *lab, GError **error);
bool dv_run_overlap(DvLab *lab, GError **error);
bool dv_run_rivals(DvLab *lab, GError **error);
bool dv_run_claims(DvLab *lab, GError **error);
bool dv_run_full_coverage(DvLab *lab, GError **error);
bool dv_run_first_finding(DvLab *lab, GError **error);
bool dv_run_similar_models(DvLab *lab, GError **error);
bool dv_run_retraining(DvLab *lab, GError **error);
bool dv_run_pollution(DvLab *lab, GError **error);
bool dv_run_one(DvLab *lab, GError **error);
bool dv_run_top_k(DvLab *lab, GError **error);
bool dv_run_multi_top_k(DvLab *lab, GError **error);
bool dv_run_maxplore_retraining(DvLab *lab, GError **error);

/* The columns after the published one, in most experiments. */
typedef enum {
    DV_COLUMN_PAPER = 1,
    DV_COLUMN_GUIDED,
} DvColumn;

void dv_lab_add_presets(DvLab *lab);

/* A row whose published figure is the one under its key. Takes `key` and `label`. */
DvRow *dv_lab_add_row(DvLab *lab, DvFigureKind kind, char *key, char *label, const char *tick);

static inline int dv_lab_pick(const DvLab *lab, int quick, int full)
{
    return lab->full ? full : quick;
}

/* The same for the experiment's main size, which is at most the number of seeds. */
int dv_lab_get_size(const DvLab *lab, int quick, int full);

/* A column's preset with the published λ1, λ2 and s and up to 1,000 steps, and over those the pairs of a
 * setting's name and a double, which end with NULL. */
bool dv_lab_resolve(const DvLab *lab, DvColumn column, DvSettings *settings, GError **error,
                    ...) G_GNUC_NULL_TERMINATED;

/* Sums over campaigns. */
typedef struct {
    double agreed, found; /* Seeds on which the models first agreed, and those of them that gave a finding */
    double l1, steps;     /* Of the findings */
    double coverage, seconds;
} DvYield;

/* Runs a campaign, and adds it to `yield`. `runner` may be another suite's. */
bool dv_lab_search(const DvLab *lab, const DvRunner *runner, const DvSettings *settings, DvYield *yield,
                   GError **error);

/* The seconds for each finding, over runs that start from seeds at random and stop at their first. NAN if
 * there is none. */
bool dv_lab_time_first(const DvLab *lab, DvSettings settings, double *seconds, GError **error);

void dv_lab_remark_search(const DvLab *lab, const DvSettings *settings, int seeds);
