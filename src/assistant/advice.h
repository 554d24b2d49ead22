/* What a probe's answers say about preprocessing. docs/own-models.md has the rules. */
#pragma once

#include "assistant/probe.h"

/* The better come first. */
typedef enum {
    DV_EVIDENCE_ACCURACY,
    DV_EVIDENCE_NORM,      /* How well the seeds fit the first batch norm */
    DV_EVIDENCE_AGREEMENT, /* With the other models, as they are chosen */
    DV_EVIDENCE_NONE,      /* The choice is a guess */
} DvEvidence;

/* The best evidence that there is for a model. */
DvEvidence dv_advice_get_evidence(const DvPreprocessingProbe *probe, const DvProbedModel *model);
/* The best that the answers alone give. */
DvEvidence dv_advice_get_common_evidence(const DvPreprocessingProbe *probe);
/* "Accuracy on 200 seeds". Free it. */
char *dv_advice_describe_evidence(const DvPreprocessingProbe *probe, const DvProbedModel *model);

/* From 0 to 1. The model must have been tried so. With no evidence it is the mean confidence, which decides
 * nothing, since inputs that are too large raise it. */
double dv_advice_score(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which,
                       DvEvidence evidence);
/* Whether it gives one answer for seeds that should not all get it. */
bool dv_advice_is_constant(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                           DvPreprocessing which);
/* How well a model does at its best, whatever the others do. */
double dv_advice_rate_alone(const DvPreprocessingProbe *probe, const DvProbedModel *model);

/* Sets each model's `chosen`: the draft's, or else the best. */
void dv_advice_choose(DvPreprocessingProbe *probe, const DvDraft *draft);
/* What looks wrong about a model as it is chosen, or NULL. Free it. */
char *dv_advice_warn(const DvPreprocessingProbe *probe, const DvProbedModel *model);
/* Whether another choice does about as well as the chosen one. */
bool dv_advice_is_as_good(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                          DvPreprocessing which);
/* A sentence on why a choice that the user did not make may be wrong, or NULL. Free it. */
char *dv_advice_describe_doubt(const DvPreprocessingProbe *probe, const DvProbedModel *model);
/* Gives all those warnings and doubts, and those about a table's columns, through dv_warn(). */
void dv_advice_give_warnings(const DvPreprocessingProbe *probe);
/* "28×28×1, NCHW, 10 classes, 7,206 weights". Free it. */
char *dv_advice_describe_model(const DvPreprocessingProbe *probe, const DvProbedModel *model);
