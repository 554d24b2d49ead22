/* What the files of DvSession share. */
#pragma once

#include "app/model/session.h"
#include "findings/exploration.h"

/* A temporary run's folder with Explore's findings, so that they can be sorted through and exported like any
 * others. It goes with its last reference. */
typedef struct DvScratch DvScratch;

struct _DvSession {
    GObject parent;
    DvState state;
    DvWorker *worker;
    DvExplorer *explorer;  /* Only jobs may step it */
    GCancellable *running; /* Ends the explorer's passes */
    GCancellable *opening; /* NULL unless something is being opened */
    GCancellable *profiling;
    DvDevice wished; /* The latest that was asked for. The state's follows once it has been had */
    bool visiting;   /* A replay has taken the explorer to its own device */
    double seconds;  /* That the worker has spent on steps */
    DvScratch *scratch;
    guint edits, saved_edits; /* Count Explore's findings and marks */

    bool adopting;  /* The state is half one suite's and half another's, so nobody is told of it */
    guint run;      /* Rises with each new beginning, so that frames from before are ignored */
    int goal;       /* The step to show, once it has been taken */
    bool beginning; /* The frames are still those of the run before */
    bool stepping, peeking;
    bool replaying; /* The frames came from a record, so a restart must not search afresh */
    guint timer;
    DvCoverage *coverage; /* As it stood when the seed was chosen */

    double step_seconds; /* Of the quickest step in this suite */
    struct {
        bool busy;
        int last; /* The step that it got to */
        guint run, timer;
    } live;

    struct {
        bool busy, failed;
        DvCoverageRule rule; /* That the frames and the outcomes have been counted under */
    } count;

    struct {
        bool busy, looks_back;
        DvFrame *from; /* With the step parameters, the step that was last asked for */
        DvStepParams params;
    } slowly;

    struct {
        bool busy, has_ended;
        guint edition;
        GPtrArray *path; /* The timeline up to its `trunk`, and the steps that would follow */
        int trunk;
        DvStepParams params;
        DvDecisionMap *map;
        double seconds; /* Spent on that */
    } mapping;

    struct {
        bool busy, is_stale;
        DvFrame *base; /* Step 0 of the seed that it began from */
    } sketching;

    guint show_timer;

    DvFrame *preview; /* Step 1 under the present step parameters, while there is only step 0 */
    DvFrame *mapped;  /* The frame of the chosen neuron's map */
};

/* Cancels what is being opened, and lets go of the explorer. */
void dv_session_close(DvSession *self);
/* Resolves the choices for a suite that has just been opened. */
void dv_session_adopt_params(DvSession *self, bool keep_choices);
/* Takes up an ascent's step parameters, and keeps the choices that concern campaigns. */
void dv_session_follow_params(DvSession *self, const DvStepParams *params);
/* Takes a timeline that has just been opened. */
void dv_session_adopt_timeline(DvSession *self, GPtrArray *frames, int position, bool keep_goal);
/* Counts a frame among the outcomes, if it ends its ascent. Returns what has changed. */
DvChanges dv_session_count_frame(DvSession *self, DvFrame *frame);
/* Moves toward the goal, asks the worker for whatever is missing, and emits `changes`. */
void dv_session_advance(DvSession *self, DvChanges changes);

/* For a job that has stepped the explorer, and then seen it in this place. */
void dv_session_take_place(DvSession *self, DvPlace place);

/* On the worker's thread: makes the profiles that a step needs, and shows how far that is. `profiling` is the
 * session's, as it was when the job was made. */
bool dv_session_prepare(DvSession *self, DvExplorer *explorer, const DvSettings *settings,
                        GCancellable *profiling, GError **error);
/* Ends that for the jobs so far. */
void dv_session_stop_profiling(DvSession *self);
/* Has the frames counted again if the rule calls for it. Returns whether steps must wait for that. */
bool dv_session_recount(DvSession *self);

/* Brings the scratch folder up to date with the outcomes. */
void dv_session_publish(DvSession *self);
void dv_session_drop_scratch(DvSession *self);

/* Each asks for what its lens lacks, and lets go of what it no longer needs. They emit nothing, and return
 * whether the state has changed. dv_session_emit() calls the first, which calls the others. */
DvChanges dv_session_follow_lens(DvSession *self);
bool dv_session_follow_slowly(DvSession *self, bool wanted);
bool dv_session_follow_map(DvSession *self, bool wanted);
bool dv_session_follow_sketch(DvSession *self, bool wanted);
/* Whether a lens may give the worker a job now. */
bool dv_session_can_look(DvSession *self);
void dv_session_drop_lenses(DvSession *self);

/* Keeps a demonstration going. */
void dv_session_follow_show(DvSession *self);
