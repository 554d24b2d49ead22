/* What Explore has found in a workspace, with its marks, and the ways to write that down. The findings are
 * also kept in a temporary run's folder, so that they can be sorted through and exported like any others. */
#pragma once

#include "app/model/explorer-queue.h"
#include "findings/exploration.h"

typedef struct {
    DvOutcomes *outcomes; /* NULL while the workspace is empty */
    DvMarks *marks;
    const char *folder; /* The temporary one, or NULL while there is no finding. It may give way to another */
    guint edition;      /* Rises whenever that has been written */
} DvExplored;

G_DECLARE_FINAL_TYPE(DvOutcomesModel, dv_outcomes_model, DV, OUTCOMES_MODEL, DvViewModel)

DvOutcomesModel *dv_outcomes_model_new(DvSetupModel *setup, DvExplorerQueue *queue);
const DvExplored *dv_outcomes_model_get(DvOutcomesModel *self);

/* Takes outcomes that have been opened or counted again, and so need no saving. `marks` may be NULL. */
void dv_outcomes_model_adopt(DvOutcomesModel *self, DvOutcomes *outcomes, DvMarks *marks);
/* Counts those of the frames that end their ascent, or at which it kept a finding. */
void dv_outcomes_model_add(DvOutcomesModel *self, DvFrame *const *frames, int count);
/* The same for an ascent that a slider has made. It takes the place of the last such one if that is of the
 * same seed, and nothing has been counted, marked or written since. */
void dv_outcomes_model_add_trial(DvOutcomesModel *self, const GPtrArray *frames);
/* The time that a step has taken, for the run's record. */
void dv_outcomes_model_add_seconds(DvOutcomesModel *self, double seconds);
void dv_outcomes_model_set_marks(DvOutcomesModel *self, DvMarks *marks);

/* Writes them as a run's folder. */
void dv_outcomes_model_export(DvOutcomesModel *self, const char *folder);
/* Writes them as an exploration with a timeline, whose frames it takes. `saved`, if any, follows a success.
 */
void dv_outcomes_model_save(DvOutcomesModel *self, GPtrArray *frames, int position, const char *path,
                            DvSavedFunc saved, gpointer data);
/* Whether there are findings or marks that neither of those has written. */
bool dv_outcomes_model_has_unsaved(DvOutcomesModel *self);
