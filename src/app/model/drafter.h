/* The suite that the assistant is making, tried out on threads of its own. Views read the fields, and hear
 * DV_CHANGED_DRAFT. */
#pragma once

#include "app/model/session.h"
#include "assistant/probe.h"

struct DvDrafter {
    DvDraft *draft;
    DvPreprocessingProbe *probe; /* Of the draft, unless a new one is running. NULL at first */
    GCancellable *running;       /* NULL unless one is */
    char *message;               /* What came of the last request, or NULL */
    bool failed;
    char *saved; /* The suite's file, once it is written */

    DvSession *session;
    DvWorker *worker;
};

DvDrafter *dv_drafter_new(DvSession *session);
void dv_drafter_free(DvDrafter *self);
void dv_drafter_reset(DvDrafter *self);

/* Each of these is as the draft's own. What is refused sets the message. */
void dv_drafter_add(DvDrafter *self, DvDraftPart piece, const char *path);
void dv_drafter_remove_model(DvDrafter *self, int model);
void dv_drafter_set_preprocessing(DvDrafter *self, int model, const char *text);
void dv_drafter_set_rival(DvDrafter *self, const char *text);
/* "" leaves it to the models. */
void dv_drafter_set_size(DvDrafter *self, const char *text);
void dv_drafter_set_fit(DvDrafter *self, DvFit fit);
void dv_drafter_set_task(DvDrafter *self, DvDraftTask task);
void dv_drafter_set_rule(DvDrafter *self, const char *column, const char *key, const char *value);
void dv_drafter_set_gap(DvDrafter *self, const char *text);
void dv_drafter_set_name(DvDrafter *self, const char *name);

/* Why it cannot be saved and opened as it is, or NULL. Free it. */
char *dv_drafter_dup_obstacle(const DvDrafter *self);
void dv_drafter_save(DvDrafter *self, const char *path, bool replace);
void dv_drafter_save_twin(DvDrafter *self, const char *path, bool replace);
