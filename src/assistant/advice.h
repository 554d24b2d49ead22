/* What a probe's answers say about preprocessing. docs/own-models.md has the rules. */
#pragma once

#include "assistant/probe.h"

/* The best evidence that there is. */
typedef enum {
    DV_EVIDENCE_ACCURACY,
    DV_EVIDENCE_AGREEMENT, /* With the other models, as they are chosen */
    DV_EVIDENCE_CONFIDENCE,
} DvEvidence;

DvEvidence dv_advice_get_evidence(const DvPreprocessingProbe *probe);
/* "Accuracy on 200 seeds". Free it. */
char *dv_advice_describe_evidence(const DvPreprocessingProbe *probe);

/* From 0 to 1, by that evidence. The model must have been tried so. */
double dv_advice_score(const DvPreprocessingProbe *probe, const DvProbedModel *model, DvPreprocessing which);
/* Whether it gives one answer for seeds that should not all get it. */
bool dv_advice_is_constant(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                           DvPreprocessing which);
/* How well a model does at its best, whatever the others do. */
double dv_advice_rate_alone(const DvPreprocessingProbe *probe, const DvProbedModel *model);

/* Sets each model's `chosen`: the draft's, or else the best. */
void dv_advice_choose(DvPreprocessingProbe *probe, const DvDraft *draft);
/* What looks wrong about a model as it is chosen, or NULL. Free it. */
char *dv_advice_warn(const DvPreprocessingProbe *probe, const DvProbedModel *model);
/* Whether another choice does about as well as the chosen one; and a sentence on those, or NULL. Free it. */
bool dv_advice_is_as_good(const DvPreprocessingProbe *probe, const DvProbedModel *model,
                          DvPreprocessing which);
char *dv_advice_describe_doubt(const DvPreprocessingProbe *probe, const DvProbedModel *model);
/* "28×28×1, NCHW, 10 classes, 7,206 weights". Free it. */
char *dv_advice_describe_model(const DvPreprocessingProbe *probe, const DvProbedModel *model);
