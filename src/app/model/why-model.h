/* Explains a frame or a saved finding on a thread of its own, coarse first and then sharper. It is busy until
 * the explanation is sharp. What it shows may be of the question before. */
#pragma once

#include "app/model/explorer-queue.h"
#include "draw/why.h"
#include "findings/catalog.h"

typedef struct {
    DvWhy *why;    /* NULL until there is something to show */
    int step;      /* Of the frame that it is about, or DV_UNSET for a finding */
    char *failure; /* Or NULL */
    bool is_stopped;
} DvExplaining;

G_DECLARE_FINAL_TYPE(DvWhyModel, dv_why_model, DV, WHY_MODEL, DvViewModel)

DvWhyModel *dv_why_model_new(DvSetupModel *setup, DvExplorerQueue *queue);
const DvExplaining *dv_why_model_get(DvWhyModel *self);

/* To ask the same again changes nothing. While frames come faster than it can follow, each that it has begun
 * still gets its coarse explanation. */
void dv_why_model_ask_frame(DvWhyModel *self, DvFrame *frame);
void dv_why_model_ask_finding(DvWhyModel *self, DvCatalog *catalog, const DvFinding *finding);

/* A stopped one keeps what it has, until it goes on or is asked something else. */
void dv_why_model_set_stopped(DvWhyModel *self, bool stopped);
/* Drops the question, what it shows, and the memory that the work needs. */
void dv_why_model_let_go(DvWhyModel *self);
