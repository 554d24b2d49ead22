/* The one model that all of a window's views bind to: the open suite, the settings, the timeline and the
 * findings. It lives on the main thread and computes nothing; its worker does. No call here waits. */
#pragma once

#include "app/model/worker.h"
#include "draw/heatmap.h"
#include "findings/catalog.h"
#include "findings/outcomes.h"
#include "settings/options.h"
#include "teach/anatomy.h"
#include "teach/brush.h"
#include "teach/decision-map.h"
#include "teach/toy.h"

typedef enum {
    DV_CHANGED_SUITE = 1 << 0, /* It is loading, has opened, or could not be opened */
    DV_CHANGED_PARAMS = 1 << 1,
    DV_CHANGED_TIMELINE = 1 << 2, /* Its frames, the position, or whether it plays */
    DV_CHANGED_OUTCOMES = 1 << 3,
    DV_CHANGED_CHOSEN = 1 << 4, /* The neuron in the inspector, or its map */
    DV_CHANGED_SAVED = 1 << 5,  /* The exploration, or the list of saved settings */
    DV_CHANGED_TUNER = 1 << 6,
    DV_CHANGED_CAMPAIGN = 1 << 7,
    DV_CHANGED_REVIEW = 1 << 8, /* Its source, query or selection */
    DV_CHANGED_PICKS = 1 << 9,  /* Which findings are picked, or their marks */
    DV_CHANGED_EXPORTS = 1 << 10,
    DV_CHANGED_DRAFT = 1 << 11,
    DV_CHANGED_DOWNLOAD = 1 << 12,
    DV_CHANGED_DEVICE = 1 << 13,
    DV_CHANGED_SURVEY = 1 << 14,
    DV_CHANGED_IMPROVER = 1 << 15,
    DV_CHANGED_OPTIONS = 1 << 16,
    DV_CHANGED_PROGRESS = 1 << 17, /* Of a chore, or of a profile */
    DV_CHANGED_LENS = 1 << 18,     /* Which it is, or what it shows */
    DV_CHANGED_SHOW = 1 << 19,     /* Whether it presents, or demonstrates */
    DV_CHANGED_ALL = (1 << 20) - 1,
} DvChanges;

/* The ways in which Explore looks at its ascent. */
typedef enum {
    DV_LENS_OVERVIEW,
    DV_LENS_SLOWLY,
    DV_LENS_MAP,
    DV_LENS_DRAW,
    DV_LENS_TOY,
    DV_N_LENSES,
} DvLens;

extern const char *const dv_lens_names[DV_N_LENSES + 1];

/* The parts of a session that have threads of their own. Each has a header. */
typedef struct DvTuner DvTuner;
typedef struct DvCampaigner DvCampaigner;
typedef struct DvReview DvReview;
typedef struct DvExporter DvExporter;
typedef struct DvDrafter DvDrafter;
typedef struct DvDownloader DvDownloader;
typedef struct DvSurveyor DvSurveyor;
typedef struct DvImprover DvImprover;

typedef struct {
    char *loading; /* The name of the suite that is being opened, or NULL */
    char *failure; /* Why no suite is open, or NULL */

    /* These three are NULL until a suite is open, and then there is always a frame. */
    DvSuite *suite;
    DvSeeds *seeds;
    DvOutcomes *outcomes;

    DvMarks *marks;      /* On the outcomes */
    const char *scratch; /* A temporary run's folder that holds them, or NULL before the first finding */

    DvDevice device; /* Asked for. Sweeps and campaigns take it as they start */
    DvPlace place;   /* Of Explore. It has no back end until a suite is open */

    DvStepParams params;
    DvChoices choices;
    bool painting; /* A drag on a picture paints the mask */

    cJSON *recent;        /* Suites, as dv_recent_update() lists them; NULL at first */
    GStrv saved_settings; /* Their names; NULL until they have been listed */

    int seed;          /* The one asked for. The frames follow in a moment */
    GPtrArray *frames; /* DvFrame, one for each step */
    int position;
    bool playing;
    double speed; /* Steps a second; 0 for as fast as they come */

    double profiled;     /* How far the profile is that Explore waits for, or −1 */
    double live_seconds; /* That a live preview may take, or 0 for none */

    DvNeuronId chosen;
    float *map, *seed_map; /* Of the chosen neuron, at or near the position and at step 0; or both NULL */
    DvHeatMode heat_mode;

    /* What a lens shows is NULL under any other, and until it is ready. It may be a moment behind. */
    DvLens lens;
    DvAnatomy *anatomy;
    DvPhase phase;
    DvDecisionMap *decision;
    bool has_no_plane; /* The ascent ends where it began */
    DvInput sketch;    /* Without pixels until it is wanted */
    DvFrame *sketched; /* What the models make of it */
    DvToy *toy;

    bool presenting, demonstrating;
    double rest_seconds; /* That a demonstration stays on each finding */

    DvTuner *tuner;
    DvCampaigner *campaigner;
    DvReview *review;
    DvExporter *exporter;
    DvDrafter *drafter;
    DvDownloader *downloader;
    DvSurveyor *surveyor;
    DvImprover *improver;
} DvState;

#define DV_TYPE_SESSION (dv_session_get_type())
G_DECLARE_FINAL_TYPE(DvSession, dv_session, DV, SESSION, GObject)

/* Its signals are "changed" (DvChanges), "notice" (a sentence for a toast), "turn" (a page to show) and
 * "drawn" (a folder to open as the seeds). */
DvSession *dv_session_new(void);
const DvState *dv_session_get_state(DvSession *self);

/* Calls `changed` (view, DvChanges) now and at each change, for as long as the view lives. */
void dv_session_watch(DvSession *self, GCallback changed, gpointer view);

void dv_session_emit(DvSession *self, DvChanges changes);
void dv_session_notify(DvSession *self, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Whether all that was asked for has been done. */
bool dv_session_is_idle(DvSession *self);
/* The same for Explore's timeline alone. */
bool dv_session_is_still(DvSession *self);

/* ---- Opening: session-open.c. What is open stays so until the new is ready, and if that fails. ---- */

/* `seeds` may be NULL. */
void dv_session_open(DvSession *self, const char *suite, const char *seeds);
void dv_session_open_with(DvSession *self, const char *suite, const DvSource *seeds);
void dv_session_open_exploration(DvSession *self, const char *path);
/* Replays a finding, in the open suite if that fits its run. With no finding, it only opens the run's suite.
 */
void dv_session_open_finding(DvSession *self, DvCatalog *catalog, const DvFinding *finding);
/* Whether the open suite and seeds are a run's, or can stand in for those that have moved. */
bool dv_session_fits(DvSession *self, const DvDescription *run);
void dv_session_cancel_open(DvSession *self);

/* ---- Devices: session-device.c ---- */

/* The timeline stays. If the device cannot be had, so does the one before. */
void dv_session_set_device(DvSession *self, DvDevice device);
/* Gives a notice if work has had to leave the card. */
void dv_session_tell_place(DvSession *self, DvPlace before, DvPlace now);

/* ---- Writing: session-files.c ---- */

/* Writes the outcomes so far as a run's folder. */
void dv_session_export(DvSession *self, const char *folder);
void dv_session_save(DvSession *self, const char *path);
void dv_session_set_marks(DvSession *self, DvMarks *marks);
/* Whether there are findings or marks that neither of the first two has written. */
bool dv_session_has_unsaved(DvSession *self);
/* Takes a job that must follow what is being written. */
void dv_session_queue(DvSession *self, const DvJobKind *kind, gpointer job);

/* ---- Saved settings: session-saved.c ---- */

typedef enum {
    DV_SAVED_LIST,
    DV_SAVED_SAVE,
    DV_SAVED_LOAD,
    DV_SAVED_REMOVE,
} DvSavedVerb;

void dv_session_use_saved(DvSession *self, DvSavedVerb verb, const char *name);

/* ---- Orders: session-step parameters.c. A value that does not fit gives a notice and changes nothing. ----
 */

void dv_session_set(DvSession *self, const DvSetting *setting, double value);
void dv_session_set_text(DvSession *self, const DvSetting *setting, const char *text);
bool dv_session_set_choices(DvSession *self, const DvChoices *choices);
void dv_session_reset(DvSession *self, const DvSetting *setting);
void dv_session_set_rect(DvSession *self, DvRect rect);
void dv_session_set_painting(DvSession *self, bool painting);
void dv_session_pin(DvSession *self, int model, int neuron);

/* Starts the seed again, to maximise one element of the chosen neuron's map. */
void dv_session_maximise(DvSession *self, int element);

/* For one of the tables that its parts hold. */
void dv_session_set_option(DvSession *self, DvOptions *options, int index, const char *text);

/* Whether a setting differs from what a reset would give. */
bool dv_session_is_changed(DvSession *self, const DvSetting *setting);

/* ---- Live preview: session-live.c ---- */

#define DV_LIVE_SECONDS 0.05

/* As dv_session_set(). While paused at either end of the timeline, and if the suite is quick enough, the
 * timeline then follows. */
void dv_session_slide(DvSession *self, const DvSetting *setting, double value);
void dv_session_set_live(DvSession *self, double seconds);

/* ---- Lenses: session-lens.c, and a file for each that has work to do ---- */

void dv_session_set_lens(DvSession *self, DvLens lens);
void dv_session_try_toy(DvSession *self, double speed, double distance);
void dv_session_forget_toy(DvSession *self);

void dv_session_set_phase(DvSession *self, DvPhase phase);
/* One phase on or back, into the next step or the one before. */
void dv_session_step_phase(DvSession *self, int direction);

/* In the image's own pixels. */
void dv_session_stroke(DvSession *self, DvBrush brush, double from_x, double from_y, double to_x,
                       double to_y);
/* Starts again, from the seed or from black. */
void dv_session_reset_sketch(DvSession *self, bool blank);
/* Saves it among the person's drawings, and makes it the seed. */
void dv_session_keep_sketch(DvSession *self);

/* ---- Presenting: session-show.c ---- */

#define DV_REST_SECONDS 3

void dv_session_present(DvSession *self, bool presenting);
/* Plays one seed after another, until somebody pauses or steps. */
void dv_session_demonstrate(DvSession *self, bool demonstrating);
void dv_session_set_rest(DvSession *self, double seconds);

/* ---- The timeline: session-timeline.c ---- */

void dv_session_play(DvSession *self);
void dv_session_pause(DvSession *self);

/* One step on or back. Steps that are asked for faster than they come are all taken. */
void dv_session_step(DvSession *self, int direction);

/* Goes to a step that has been taken, or the nearest. */
void dv_session_seek(DvSession *self, int position);

/* Begins a seed. The same seed again starts from the same coverage, so that settings can be compared. */
void dv_session_begin(DvSession *self, int seed);
void dv_session_restart(DvSession *self);
void dv_session_next_seed(DvSession *self, int direction);

void dv_session_set_speed(DvSession *self, double speed);
void dv_session_choose(DvSession *self, DvNeuronId neuron);
void dv_session_set_heat_mode(DvSession *self, DvHeatMode mode);

/* Whether the step parameters have changed since the last step, so that the next one replaces all after the
 * position.
 */
bool dv_session_will_branch(DvSession *self);
bool dv_session_can_step(DvSession *self);

/* The frame whose rectangle and neurons to show: the one at the position, or at step 0 the one to come. */
const DvFrame *dv_session_get_targeted_frame(DvSession *self);

/* A copy of the timeline that another thread may hold. */
GPtrArray *dv_state_dup_frames(const DvState *state);

static inline DvFrame *dv_state_get_frame(const DvState *state, int step)
{
    return state->frames->pdata[step];
}

static inline int dv_state_get_last(const DvState *state)
{
    return (int)state->frames->len - 1;
}

/* NULL while no suite is open. */
static inline DvFrame *dv_state_get_shown(const DvState *state)
{
    return state->suite ? dv_state_get_frame(state, state->position) : NULL;
}

/* The frame whose verdicts and neurons to show: that one, or the drawing's. */
static inline DvFrame *dv_state_get_watched(const DvState *state)
{
    return state->sketched ? state->sketched : dv_state_get_shown(state);
}
