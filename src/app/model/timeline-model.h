/* The ascent on the Explore page: its frames, the position among them, and playing. It is busy while it plays
 * or waits for a step. It also changes whenever its setup, its playback or its outcomes do. */
#pragma once

#include "app/model/outcomes-model.h"
#include "app/model/playback-model.h"

/* A hidden workspace keeps only step 0 of a timeline that is larger than this. */
#define DV_MOST_HIDDEN_BYTES (32 << 20)

typedef struct {
    const DvSetup *setup;
    const DvPlayback *playback;
    const DvExplored *explored;
    DvSetupModel *setup_model; /* These two are for those who follow the timeline to work with */
    DvExplorerQueue *queue;
    GPtrArray *frames; /* DvFrame, one for each step. There is always one once a suite is open */
    int position;
    int seed;       /* The frames', or while `beginning` the one that is to come */
    bool beginning; /* The frames are still those of the ascent before */
    bool playing;
    guint serial;        /* Rises with each new beginning */
    DvFrame *preview;    /* Step 1 under the present step parameters, while there is only step 0 */
    double step_seconds; /* Of the quickest step so far */
    GPtrArray *pinned;   /* The frames of an ascent to compare with, which never change; or NULL */
} DvTimeline;

G_DECLARE_FINAL_TYPE(DvTimelineModel, dv_timeline_model, DV, TIMELINE_MODEL, DvViewModel)

DvTimelineModel *dv_timeline_model_new(DvSetupModel *setup, DvPlaybackModel *playback, DvExplorerQueue *queue,
                                       DvOutcomesModel *outcomes);
const DvTimeline *dv_timeline_model_get(DvTimelineModel *self);

/* Takes frames that were made elsewhere. A restart goes back along a `replay`, and does not search afresh. */
void dv_timeline_model_adopt(DvTimelineModel *self, GPtrArray *frames, int position, bool replay);
/* Counts among the outcomes what the frames from that step on have found, or how they end. */
void dv_timeline_model_count_from(DvTimelineModel *self, int step);

/* Keeps a reference to `frames`, which may be NULL. */
void dv_timeline_model_pin(DvTimelineModel *self, GPtrArray *frames);

void dv_timeline_model_play(DvTimelineModel *self);
void dv_timeline_model_pause(DvTimelineModel *self);
/* One step on or back. At a finding, it sets out for a surer one. Steps that are asked for faster than they
 * come are all taken. */
void dv_timeline_model_step(DvTimelineModel *self, int direction);
/* Goes to a step that has been taken, or the nearest. */
void dv_timeline_model_seek(DvTimelineModel *self, int position);
/* Begins a seed. The same seed again starts from the same coverage, so that settings can be compared. If the
 * seed cannot be read, the one before stays under its own number. */
void dv_timeline_model_begin(DvTimelineModel *self, int seed);
void dv_timeline_model_restart(DvTimelineModel *self);
/* Goes on from the seed that was last asked for, so that one which cannot be read is passed over. */
void dv_timeline_model_next_seed(DvTimelineModel *self, int direction);
/* Plays the seed again, to maximise one element of the chosen neuron's map. */
void dv_timeline_model_maximise(DvTimelineModel *self, int element);

/* Whether the frames are up to date, and the explorer can look at them without waiting for a profile. */
bool dv_timeline_model_is_ready(DvTimelineModel *self);

/* Whether the step parameters have changed since the last step, so that the next one replaces all those after
 * the position. */
bool dv_timeline_will_branch(const DvTimeline *timeline);
bool dv_timeline_can_step(const DvTimeline *timeline);
/* The frame whose rectangle and neurons to show: the one at the position, or at step 0 the one to come. */
const DvFrame *dv_timeline_get_targeted(const DvTimeline *timeline);
/* Those that the frame at the position was made under, or at step 0 those to come. */
const DvStepParams *dv_timeline_get_shown_params(const DvTimeline *timeline);
/* A copy of the frames that another thread may hold. */
GPtrArray *dv_timeline_dup_frames(const DvTimeline *timeline);
GPtrArray *dv_frames_new(void);
GPtrArray *dv_frames_copy(const GPtrArray *frames);
/* Whether an ascent gets to where `start` ends: the same input of the same seed, at the same step and under
 * the same step parameters. */
bool dv_frames_begin_with(const GPtrArray *frames, const GPtrArray *start);

static inline bool dv_frames_are_alike(const GPtrArray *a, const GPtrArray *b)
{
    return a->len == b->len && dv_frames_begin_with(a, b);
}

static inline DvFrame *dv_timeline_get_frame(const DvTimeline *timeline, int step)
{
    return timeline->frames->pdata[step];
}

static inline int dv_timeline_get_last(const DvTimeline *timeline)
{
    return (int)timeline->frames->len - 1;
}

static inline DvFrame *dv_timeline_get_shown(const DvTimeline *timeline)
{
    return dv_timeline_get_frame(timeline, timeline->position);
}
