/* The suite that the assistant is making. The model is busy while the suite's models are being tried. */
#pragma once

#include "app/model/view-model.h"
#include "assistant/probe.h"
#include "suite/download-manifest.h"

typedef struct {
    DvDraft *draft;
    DvPreprocessingProbe *probe; /* Of the draft, unless a new one is running. NULL at first */
    char *message;               /* What came of the last request, or NULL */
    bool failed;
} DvDrafting;

G_DECLARE_FINAL_TYPE(DvAssistantModel, dv_assistant_model, DV, ASSISTANT_MODEL, DvViewModel)

/* `saved` is called when a suite's file has been written. */
DvAssistantModel *dv_assistant_model_new(DvSavedFunc saved, gpointer data);
const DvDrafting *dv_assistant_model_get(DvAssistantModel *self);
void dv_assistant_model_reset(DvAssistantModel *self);

/* Each of these is as the draft's own. What is refused sets the message. */
void dv_assistant_model_add(DvAssistantModel *self, DvDraftPart piece, const char *path);
/* Adds a model by its name on Hugging Face if it has been downloaded. Otherwise it is looked up, and `offer`
 * gets what there is to download, with the data of `saved`. */
typedef void (*DvOfferFunc)(gpointer data, DvDownloadManifest *manifest);
void dv_assistant_model_add_from_hub(DvAssistantModel *self, const char *name, DvOfferFunc offer);
void dv_assistant_model_remove_model(DvAssistantModel *self, int model);
void dv_assistant_model_set_preprocessing(DvAssistantModel *self, int model, const char *text);
void dv_assistant_model_set_output(DvAssistantModel *self, int model, const char *name);
void dv_assistant_model_set_rival(DvAssistantModel *self, const char *text);
/* "" leaves it to the models. */
void dv_assistant_model_set_size(DvAssistantModel *self, const char *text);
void dv_assistant_model_set_fit(DvAssistantModel *self, DvFit fit);
void dv_assistant_model_set_task(DvAssistantModel *self, DvDraftTask task);
void dv_assistant_model_set_rule(DvAssistantModel *self, const char *column, const char *key,
                                 const char *value);
void dv_assistant_model_set_gap(DvAssistantModel *self, const char *text);
/* "" leaves it to the heading. */
void dv_assistant_model_set_label_column(DvAssistantModel *self, const char *name);
void dv_assistant_model_set_label_order(DvAssistantModel *self, const char *text);
void dv_assistant_model_set_name(DvAssistantModel *self, const char *name);

/* Why it cannot be saved and opened as it is, or NULL. Free it. */
char *dv_assistant_model_dup_obstacle(DvAssistantModel *self);
void dv_assistant_model_save(DvAssistantModel *self, const char *path, bool replace);
void dv_assistant_model_save_twin(DvAssistantModel *self, const char *path, bool replace);
