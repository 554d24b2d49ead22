/* How the window plays an ascent. It is the same in all workspaces. */
#pragma once

#include "app/model/view-model.h"

#define DV_LIVE_SECONDS 0.05

typedef struct {
    double speed;        /* Steps a second; 0 for as fast as they come */
    double live_seconds; /* That a live preview may take, or 0 for none */
    double rest_seconds; /* That a demonstration stays on each finding */
    bool presenting;
    bool demonstrating;  /* One seed after another is played, until somebody pauses or steps */
    const char *pointed; /* The name of the control that a lesson points at, interned; or NULL */
} DvPlayback;

G_DECLARE_FINAL_TYPE(DvPlaybackModel, dv_playback_model, DV, PLAYBACK_MODEL, DvViewModel)

DvPlaybackModel *dv_playback_model_new(void);
const DvPlayback *dv_playback_model_get(DvPlaybackModel *self);
void dv_playback_model_set(DvPlaybackModel *self, DvPlayback playback);

/* Sets one field. */
#define DV_PLAYBACK_MODEL_SET(self, field, value)                                                            \
    G_STMT_START                                                                                             \
    {                                                                                                        \
        DvPlayback edited = *dv_playback_model_get(self);                                                    \
        edited.field = (value);                                                                              \
        dv_playback_model_set(self, edited);                                                                 \
    }                                                                                                        \
    G_STMT_END
