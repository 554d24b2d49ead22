/* Undo and redo for a setup's settings and targeted neurons. All that one command changes is one step, and so
 * is all that one gesture does. */
#pragma once

#include "app/model/live-preview.h"

G_DECLARE_FINAL_TYPE(DvHistoryModel, dv_history_model, DV, HISTORY_MODEL, DvViewModel)

DvHistoryModel *dv_history_model_new(DvSetupModel *setup, DvLivePreview *live);

/* -1 undoes and 1 redoes. A notice says what has changed. */
void dv_history_model_move(DvHistoryModel *self, int direction);
bool dv_history_model_can_move(DvHistoryModel *self, int direction);

/* Ends any gesture, and with `begins` starts another. */
void dv_history_model_mark_gesture(DvHistoryModel *self, bool begins);
