/* What the files of DvSession share. */
#pragma once

#include "app/session.h"

struct _DvSession {
    GObject parent;
    DvState state;
    DvWorker *worker;
    DvExplorer *explorer;  /* Only jobs may step it */
    GCancellable *running; /* Ends the explorer's passes */
    GCancellable *opening; /* NULL unless a suite is being opened */
    double seconds;        /* That the worker has spent on steps */

    guint run;      /* Rises with each new beginning, so that frames from before are ignored */
    int goal;       /* The step to show, once it has been taken */
    bool beginning; /* The frames are still those of the run before */
    bool stepping, peeking;
    guint timer;
    DvCoverage *coverage; /* As it stood when the seed was chosen */

    DvFrame *preview; /* Step 1 under the present orders, while there is only step 0 */
    DvFrame *mapped;  /* The frame of the chosen neuron's map */
};

void dv_session_emit(DvSession *self, DvChanges changes);

/* Resolves the choices for a suite that has just been opened. */
void dv_session_adopt_orders(DvSession *self, bool keep_choices);

/* Takes `first`, which is step 0 in a suite that has just been opened. */
void dv_session_adopt_timeline(DvSession *self, DvFrame *first, bool keep_goal);

/* Moves toward the goal, asks the worker for whatever is missing, and emits `changes`. */
void dv_session_advance(DvSession *self, DvChanges changes);
