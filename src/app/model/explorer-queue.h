/* The thread that owns a workspace's explorer, and with it the GPU. It does its jobs one at a time, in order.
 * It is busy while a job waits for a profile of the training data. While it is hidden, the models are loaded
 * on a device only for as long as a job needs them. */
#pragma once

#include "app/model/setup-model.h"

G_DECLARE_FINAL_TYPE(DvExplorerQueue, dv_explorer_queue, DV, EXPLORER_QUEUE, DvViewModel)

/* `explorer` is NULL until the queue has been given one. */
typedef bool (*DvExplorerFunc)(gpointer job, DvExplorer *explorer, GError **error);

DvExplorerQueue *dv_explorer_queue_new(DvSetupModel *setup);

/* Takes an explorer that one of its jobs has opened, asking for `device`. One that `replays` is on a visit.
 * `running` ends its passes. */
void dv_explorer_queue_adopt(DvExplorerQueue *self, DvExplorer *explorer, DvDevice device, bool replays,
                             GCancellable *running);

/* As dv_view_model_run(). If there are `settings`, the profiles that they need are made first. */
void dv_explorer_queue_push(DvExplorerQueue *self, GCancellable *cancellable, const DvSettings *settings,
                            DvExplorerFunc work, DvDoneFunc done, gpointer job, GDestroyNotify free);
/* The jobs that wait for a profile fail with G_IO_ERROR_CANCELLED. */
void dv_explorer_queue_stop_profiling(DvExplorerQueue *self);

/* Where the explorer runs. It has no back end while the models are not loaded. */
DvPlace dv_explorer_queue_get_place(DvExplorerQueue *self);
/* The setup's device follows once the explorer has moved. If it cannot, the one before stays. */
void dv_explorer_queue_set_device(DvExplorerQueue *self, DvDevice device);
/* If the device is left to choose, a replay goes to the one that made its run, until the visit is ended. */
void dv_explorer_queue_visit(DvExplorerQueue *self, const DvDescription *run);
void dv_explorer_queue_end_visit(DvExplorerQueue *self);

/* Gives a notice if work has had to leave the GPU. */
void dv_view_model_tell_place(DvViewModel *self, DvPlace before, DvPlace now);
