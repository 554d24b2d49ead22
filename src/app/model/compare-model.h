/* The Compare page's model: two files and their seeds, and the last comparison of them. It belongs to the
 * window and to no workspace, since to open one of its cases is to show another. It is busy while it
 * compares. */
#pragma once

#include "app/model/view-model.h"
#include "compare/comparison.h"
#include "findings/catalog.h"
#include "runtime/outside.h"

/* What a person gives it. */
typedef enum {
    DV_COMPARE_REFERENCE,
    DV_COMPARE_CANDIDATE,
    DV_COMPARE_SEEDS,
    DV_COMPARE_LABELS,
    DV_COMPARE_CLASSES,
    DV_N_COMPARE_SLOTS,
} DvCompareSlot;

typedef struct {
    char *paths[DV_N_COMPARE_SLOTS]; /* Each may be NULL */
    char *preprocessing;
    int count; /* Of the seeds to try */
    const DvRuntimeChoice *runtime;
    DvTotals so_far;
    DvComparison *result; /* NULL until there is one, like the next */
    DvCatalog *catalog;
    bool is_stale; /* A choice has changed since the result was begun */
} DvCompareState;

G_DECLARE_FINAL_TYPE(DvCompareModel, dv_compare_model, DV, COMPARE_MODEL, DvViewModel)

/* The choice of a runtime must outlive the model's use of it. */
DvCompareModel *dv_compare_model_new(const DvRuntimeChoice *runtime);
const DvCompareState *dv_compare_model_get(DvCompareModel *self);

/* An empty path clears the slot. New seeds clear the labels. */
void dv_compare_model_set(DvCompareModel *self, DvCompareSlot slot, const char *path);
/* Puts each file where its name suggests. The first model is the reference. */
void dv_compare_model_take(DvCompareModel *self, const char *const *paths);
void dv_compare_model_swap(DvCompareModel *self);
void dv_compare_model_set_preprocessing(DvCompareModel *self, const char *text);
void dv_compare_model_set_count(DvCompareModel *self, int count);
void dv_compare_model_note_change(DvCompareModel *self);

/* `usual` stands in for seeds that have not been given, and may be NULL. */
void dv_compare_model_start(DvCompareModel *self, const DvSource *usual, DvDevice device);
/* The command that does the same. Free it. */
char *dv_compare_model_dup_command(DvCompareModel *self, const DvSource *usual);
