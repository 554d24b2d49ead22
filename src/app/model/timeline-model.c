/* Commands only move a goal. advance() then shows the steps that exist, and asks the explorer for one more at
 * a time, so that each step is taken under the step parameters of its moment. */
#include "app/model/timeline-model.h"

/* A demonstration may run all day, so it keeps no more outcomes than this. */
#define MOST_DEMONSTRATED 200

struct _DvTimelineModel {
    DvViewModel parent;
    DvPlaybackModel *playback;
    DvOutcomesModel *outcomes;

    DvTimeline timeline;
    GCancellable *ascent; /* Of all jobs for the present frames. Each new beginning cancels it */
    DvCoverage *coverage; /* As it stood when the seed was chosen */
    DvSettings settings;  /* As they were at the last update */
    int goal;             /* The step to show, once it has been taken */
    int asked;            /* The seed that was last asked for */
    bool stepping, previewing, replaying;
    bool counting, cannot_count;
    DvCoverageRule counted; /* The rule that the frames and the outcomes have been counted under */
    guint timer;
    double timer_speed;
};

/* ---- What a timeline says ---- */

bool dv_timeline_will_branch(const DvTimeline *timeline)
{
    return timeline->frames->len > 0 &&
           !dv_step_params_equal(&timeline->setup->params,
                                 &dv_timeline_get_frame(timeline, dv_timeline_get_last(timeline))->params);
}

bool dv_timeline_can_step(const DvTimeline *timeline)
{
    return timeline->frames->len > 0 &&
           (dv_frame_can_step(dv_timeline_get_shown(timeline), &timeline->setup->params) ||
            (timeline->position < dv_timeline_get_last(timeline) && !dv_timeline_will_branch(timeline)));
}

const DvFrame *dv_timeline_get_targeted(const DvTimeline *timeline)
{
    if (timeline->position == 0 && dv_timeline_get_last(timeline) > 0 && !dv_timeline_will_branch(timeline))
        return dv_timeline_get_frame(timeline, 1);
    return timeline->position == 0 && timeline->preview ? timeline->preview : dv_timeline_get_shown(timeline);
}

GPtrArray *dv_frames_new(void)
{
    return g_ptr_array_new_with_free_func((GDestroyNotify)dv_frame_unref);
}

GPtrArray *dv_frames_copy(const GPtrArray *frames)
{
    GPtrArray *copy = dv_frames_new();
    for (guint step = 0; step < frames->len; step++)
        g_ptr_array_add(copy, dv_frame_ref(frames->pdata[step]));
    return copy;
}

bool dv_frames_begin_with(const GPtrArray *frames, const GPtrArray *start)
{
    if (frames->len < start->len)
        return false;
    const DvFrame *own = frames->pdata[start->len - 1];
    const DvFrame *end = dv_frames_get_last(start);
    return own == end || (own->ascent->seed_index == end->ascent->seed_index &&
                          dv_step_params_equal(&own->params, &end->params) &&
                          dv_inputs_equal(own->ascent->input, end->ascent->input));
}

GPtrArray *dv_timeline_dup_frames(const DvTimeline *timeline)
{
    return dv_frames_copy(timeline->frames);
}

const DvStepParams *dv_timeline_get_shown_params(const DvTimeline *timeline)
{
    return timeline->position > 0 ? &dv_timeline_get_shown(timeline)->params : &timeline->setup->params;
}

/* ---- Jobs ---- */

typedef struct {
    DvTimelineModel *model;
    DvStepParams params;
    int seed;
    DvCoverage *coverage;
    DvFrame *from, *made;
    double seconds;
    DvOutcomes *outcomes; /* These two are to be counted again */
    GPtrArray *frames;
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->made, dv_frame_unref);
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    g_clear_pointer(&job->outcomes, dv_outcomes_free);
    dv_coverage_unref(job->coverage);
    dv_frame_unref(job->from);
}

static void push(DvTimelineModel *self, DvExplorerFunc work, DvDoneFunc done, Job job)
{
    job.model = self;
    job.params = self->timeline.setup->params;
    job.seed = self->timeline.seed;
    job.coverage = dv_coverage_ref(self->coverage);
    job.from = dv_frame_ref(dv_timeline_get_shown(&self->timeline));
    dv_explorer_queue_push(self->timeline.queue, self->ascent, &job.params.settings, work, done, DV_COPY(job),
                           job_free);
}

static void advance(DvTimelineModel *self);

/* A job whose profile was cancelled has not failed. It is asked for again, under the settings of now. */
static bool was_interrupted(const GError *error)
{
    return g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

static void stop_playing(DvTimelineModel *self)
{
    if (self->timeline.playback->demonstrating && !dv_view_model_is_hidden(&self->parent))
        DV_PLAYBACK_MODEL_SET(self->playback, demonstrating, false);
    self->goal = self->timeline.playing ? self->timeline.position : self->goal;
    self->timeline.playing = false;
}

static void set_coverage(DvTimelineModel *self, DvCoverage *coverage)
{
    DvCoverage *before = self->coverage;
    self->coverage = dv_coverage_ref(coverage);
    g_clear_pointer(&before, dv_coverage_unref);
}

/* Drops all work for the frames so far, which are the timeline's until others come. */
static void drop_jobs(DvTimelineModel *self)
{
    const DvFrame *first = dv_timeline_get_frame(&self->timeline, 0);
    dv_cancellable_renew(&self->ascent);
    set_coverage(self, first->coverage);
    self->timeline.seed = first->ascent->seed_index;
    self->timeline.beginning = self->stepping = self->previewing = self->counting = false;
}

void dv_timeline_model_count_from(DvTimelineModel *self, int step)
{
    const DvTimeline *timeline = &self->timeline;
    if (!timeline->playback->demonstrating || timeline->explored->outcomes->frames->len < MOST_DEMONSTRATED)
        dv_outcomes_model_add(self->outcomes, (DvFrame *const *)timeline->frames->pdata + step,
                              (int)timeline->frames->len - step);
}

static bool begin(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    job->made = dv_explorer_begin(explorer, job->seed, 0, &job->params, job->coverage, error);
    return job->made != NULL;
}

static bool step(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    g_autoptr(GTimer) timer = g_timer_new();
    job->made = dv_explorer_step(explorer, job->from, &job->params, error);
    job->seconds = g_timer_elapsed(timer, NULL);
    return job->made != NULL;
}

/* The new frame takes the place of everything from its step on. */
static void finish_step(gpointer data, const GError *error)
{
    Job *job = data;
    DvTimelineModel *self = job->model;
    DvTimeline *timeline = &self->timeline;
    if (was_interrupted(error) && timeline->beginning) {
        push(self, begin, finish_step, (Job){0});
        return;
    }
    timeline->beginning = self->stepping = false;
    if (!error) {
        const int index = job->made->ascent->step;
        g_ptr_array_set_size(timeline->frames, index);
        g_ptr_array_add(timeline->frames, g_steal_pointer(&job->made));
        g_clear_pointer(&timeline->preview, dv_frame_unref);
        timeline->position = MIN(timeline->position, index);
        timeline->step_seconds =
            index > 0 ? MIN(timeline->step_seconds, job->seconds) : timeline->step_seconds;
        self->replaying = false;
        dv_outcomes_model_add_seconds(self->outcomes, job->seconds);
        dv_timeline_model_count_from(self, index);
    } else if (!was_interrupted(error)) {
        drop_jobs(self);
        stop_playing(self);
        self->goal = timeline->position;
        dv_view_model_check(&self->parent, error);
    }
    advance(self);
}

/* A preview that fails is simply not shown; a step would report the cause. */
static void finish_preview(gpointer data, const GError *error)
{
    Job *job = data;
    DvTimeline *timeline = &job->model->timeline;
    job->model->previewing = false;
    if (error)
        return;
    g_clear_pointer(&timeline->preview, dv_frame_unref);
    timeline->preview = g_steal_pointer(&job->made);
    timeline->step_seconds = MIN(timeline->step_seconds, job->seconds);
    advance(job->model);
}

/* ---- Counting again. Only the plain rule follows from the neurons that the frames hold. For any other rule,
 * the models must look at each frame again. ---- */

/* The seed in hand starts from the coverage that its earliest outcome in a row had. */
static DvCoverage *find_base(const DvOutcomes *outcomes, int seed)
{
    DvCoverage *base = outcomes->coverage;
    for (guint i = outcomes->frames->len;
         i > 0 && ((const DvFrame *)outcomes->frames->pdata[i - 1])->ascent->seed_index == seed; i--)
        base = ((const DvFrame *)outcomes->frames->pdata[i - 1])->coverage;
    return base;
}

static bool recount(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&job->params.settings);
    g_autoptr(DvOutcomes) before = g_steal_pointer(&job->outcomes);
    job->outcomes = dv_outcomes_recount(before, explorer, rule, error);
    for (guint i = 0; job->outcomes && i < job->frames->len; i++) {
        DvFrame *frame = dv_explorer_recount(explorer, job->frames->pdata[i], rule,
                                             find_base(job->outcomes, job->seed), error);
        if (!frame)
            return false;
        dv_frame_unref(job->frames->pdata[i]);
        job->frames->pdata[i] = frame;
    }
    return job->outcomes != NULL;
}

static void finish_recount(gpointer data, const GError *error)
{
    Job *job = data;
    DvTimelineModel *self = job->model;
    self->counting = false;
    if (error ? !was_interrupted(error)
              : job->outcomes->frames->len == self->timeline.explored->outcomes->frames->len) {
        self->counted = dv_settings_get_coverage_rule(&job->params.settings);
        self->cannot_count = !dv_view_model_check(&self->parent, error);
        if (!error) {
            g_ptr_array_unref(self->timeline.frames);
            self->timeline.frames = g_steal_pointer(&job->frames);
            set_coverage(self, dv_timeline_get_frame(&self->timeline, 0)->coverage);
            dv_outcomes_model_adopt(self->outcomes, g_steal_pointer(&job->outcomes), NULL);
        }
    }
    advance(self);
}

/* Has the frames counted again if the rule calls for it. Returns whether steps may be taken. */
static bool keep_counted(DvTimelineModel *self)
{
    const DvOutcomes *outcomes = self->timeline.explored->outcomes;
    const DvCoverageRule rule = dv_setup_get_rule(self->timeline.setup);
    if (self->counting)
        return false;
    if (dv_rule_is_plain(rule))
        self->counted = rule;
    if (dv_rules_equal(rule, self->counted) &&
        (self->cannot_count || dv_outcomes_are_counted(outcomes, rule)))
        return true;
    self->counting = !self->stepping;
    if (self->counting)
        push(
            self, recount, finish_recount,
            (Job){.outcomes = dv_outcomes_copy(outcomes), .frames = dv_timeline_dup_frames(&self->timeline)});
    return false;
}

/* ---- Moving toward the goal ---- */

static void move_on(DvTimelineModel *self)
{
    DvTimeline *timeline = &self->timeline;
    const DvStepParams *params = &timeline->setup->params;
    const bool is_counted = keep_counted(self);
    const int known = dv_timeline_will_branch(timeline) ? timeline->position : dv_timeline_get_last(timeline);
    const bool races = timeline->playing && timeline->playback->speed == 0;
    timeline->position = races ? known : MIN(self->goal, known);
    self->goal = races ? known + 1 : self->goal;

    const bool goes_further = !timeline->playing && self->goal > timeline->position &&
                              dv_frame_can_go_further(dv_timeline_get_shown(timeline), params);
    if (!dv_timeline_can_step(timeline) && !goes_further) {
        self->goal = timeline->position;
        timeline->playing = false;
    } else if (self->goal > timeline->position && !self->stepping && is_counted) {
        self->stepping = true;
        push(self, step, finish_step, (Job){0});
    }
    if (is_counted && timeline->position == 0 && !self->stepping && !self->previewing &&
        dv_frame_can_step(dv_timeline_get_shown(timeline), params) &&
        (!timeline->preview || !dv_step_params_equal(&timeline->preview->params, params))) {
        self->previewing = true;
        push(self, step, finish_preview, (Job){0});
    }
}

static gboolean tick(gpointer data)
{
    DvTimelineModel *self = data;
    if (self->timeline.frames->len > 0 && !self->timeline.beginning && !self->stepping) {
        self->goal = MAX(self->goal, self->timeline.position + 1);
        advance(self);
    }
    return G_SOURCE_CONTINUE;
}

static void advance(DvTimelineModel *self)
{
    const DvTimeline *timeline = &self->timeline;
    if (timeline->frames->len > 0 && !timeline->beginning && !dv_view_model_is_hidden(&self->parent))
        move_on(self);

    const double speed = timeline->playing ? timeline->playback->speed : 0;
    if (speed != self->timer_speed) {
        g_clear_handle_id(&self->timer, g_source_remove);
        self->timer = speed > 0 ? g_timeout_add((guint)(1000 / speed), tick, self) : 0;
        self->timer_speed = speed;
    }
    dv_view_model_set_busy(&self->parent,
                           timeline->playing || timeline->beginning || self->stepping || self->counting);
}

/* ---- Commands ---- */

void dv_timeline_model_play(DvTimelineModel *self)
{
    DvTimeline *timeline = &self->timeline;
    dv_view_model_flush(&self->parent);
    if (!timeline->playing && timeline->frames->len > 0 && !timeline->beginning &&
        !dv_timeline_can_step(timeline))
        self->goal = timeline->position = 0;
    timeline->playing = true;
    advance(self);
}

void dv_timeline_model_pause(DvTimelineModel *self)
{
    dv_timeline_model_step(self, 0);
}

void dv_timeline_model_step(DvTimelineModel *self, int direction)
{
    dv_view_model_flush(&self->parent);
    stop_playing(self);
    self->goal = MAX(self->goal + direction, 0);
    advance(self);
}

void dv_timeline_model_seek(DvTimelineModel *self, int position)
{
    DvTimeline *timeline = &self->timeline;
    dv_view_model_flush(&self->parent);
    stop_playing(self);
    if (timeline->frames->len > 0 && !timeline->beginning)
        self->goal = timeline->position = CLAMP(position, 0, dv_timeline_get_last(timeline));
    advance(self);
}

void dv_timeline_model_begin(DvTimelineModel *self, int seed)
{
    DvTimeline *timeline = &self->timeline;
    const DvSeeds *seeds = timeline->setup->seeds;
    dv_view_model_flush(&self->parent);
    if (seeds && (seed < 0 || seed >= dv_seeds_count(seeds))) {
        dv_view_model_notify(&self->parent, _("There is no seed %d. Choose one from 0 to %d."), seed,
                             dv_seeds_count(seeds) - 1);
        return;
    }
    self->goal = 0;
    if (!seeds)
        return;
    const bool is_other = seed != timeline->seed;
    g_autoptr(DvCoverage) coverage =
        dv_coverage_ref(is_other ? timeline->explored->outcomes->coverage : self->coverage);
    if (is_other)
        dv_explorer_queue_end_visit(self->timeline.queue);
    drop_jobs(self);
    set_coverage(self, coverage);
    timeline->serial++;
    timeline->beginning = true;
    timeline->seed = self->asked = seed;
    timeline->position = 0;
    push(self, begin, finish_step, (Job){0});
    advance(self);
}

void dv_timeline_model_restart(DvTimelineModel *self)
{
    dv_timeline_model_pause(self);
    if (self->replaying && !self->timeline.beginning && !dv_timeline_will_branch(&self->timeline))
        dv_timeline_model_seek(self, 0);
    else
        dv_timeline_model_begin(self, self->timeline.seed);
}

void dv_timeline_model_next_seed(DvTimelineModel *self, int direction)
{
    const gint64 count = self->timeline.setup->seeds ? dv_seeds_count(self->timeline.setup->seeds) : 1;
    dv_timeline_model_begin(self, (int)((self->asked + direction + count) % count));
}

void dv_timeline_model_maximise(DvTimelineModel *self, int element)
{
    const DvSetup *setup = self->timeline.setup;
    if (setup->chosen.model < 0)
        return;
    const DvLayer *layer =
        dv_layers_locate(setup->suite->models[setup->chosen.model].layers, setup->chosen.neuron);
    DvChoices choices = setup->choices;
    dv_choices_switch_strategy(&choices, DV_STRATEGY_ASCENT);
    dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_ONE);
    dv_choices_set(&choices, dv_setting_find("target"), setup->chosen.model);
    dv_choices_set(&choices, dv_setting_find("layer"), g_quark_from_string(layer->name));
    dv_choices_set(&choices, dv_setting_find("channel"), setup->chosen.neuron - layer->first_neuron);
    dv_choices_set(&choices, dv_setting_find("element"), MAX(element, 0));
    if (!dv_setup_model_set_choices(self->timeline.setup_model, &choices))
        return;
    dv_timeline_model_begin(self, self->timeline.seed);
    dv_timeline_model_play(self);
}

void dv_timeline_model_pin(DvTimelineModel *self, GPtrArray *frames)
{
    GPtrArray *before = self->timeline.pinned;
    self->timeline.pinned = frames ? g_ptr_array_ref(frames) : NULL;
    g_clear_pointer(&before, g_ptr_array_unref);
    dv_view_model_changed(&self->parent);
}

/* What was asked for before the first frames had come still holds. */
void dv_timeline_model_adopt(DvTimelineModel *self, GPtrArray *frames, int position, bool replay)
{
    DvTimeline *timeline = &self->timeline;
    if (replay || timeline->frames->len > 0) {
        timeline->playing = false;
        self->goal = position;
    }
    g_clear_pointer(&timeline->preview, dv_frame_unref);
    g_ptr_array_unref(timeline->frames);
    timeline->frames = frames;
    timeline->position = position;
    timeline->serial++;
    drop_jobs(self);
    self->asked = timeline->seed;
    self->replaying = replay;
    self->settings = timeline->setup->params.settings;
    self->counted = replay ? (DvCoverageRule){0}
                           : dv_settings_get_coverage_rule(&dv_timeline_get_shown(timeline)->params.settings);
    advance(self);
}

/* ---- The object ---- */

/* Another strategy is another search. The oracle decides whether a seed can be used at all. So do the gap and
 * MaXplore's target, at step 0. */
static bool begins_anew(const DvTimeline *timeline, const DvSettings *before)
{
    const DvSettings *now = &timeline->setup->params.settings;
    const bool moves_gap = timeline->setup->suite->task.regress &&
                           (now->gap != before->gap || now->opposite_signs != before->opposite_signs);
    const bool moves_target =
        now->objective != before->objective ||
        (now->objective != DV_OBJECTIVE_DEEPXPLORE &&
         (now->target != before->target || now->layer != before->layer || now->channel != before->channel ||
          now->element != before->element || now->top_k != before->top_k));
    return now->strategy != before->strategy ||
           dv_settings_use_oracle(now) != dv_settings_use_oracle(before) ||
           (dv_settings_use_oracle(now) && now->oracle != before->oracle) ||
           (timeline->position == 0 && (moves_gap || moves_target));
}

static void put_away(DvTimelineModel *self)
{
    DvTimeline *timeline = &self->timeline;
    drop_jobs(self);
    g_clear_pointer(&timeline->preview, dv_frame_unref);
    if (dv_timeline_get_frame(timeline, dv_timeline_get_last(timeline))->path_bytes > DV_MOST_HIDDEN_BYTES) {
        g_ptr_array_set_size(timeline->frames, 1);
        timeline->position = 0;
    }
    timeline->playing = false;
    self->goal = timeline->position;
}

static void update(DvTimelineModel *self)
{
    const DvTimeline *timeline = &self->timeline;
    const DvSettings before = self->settings;
    self->settings = timeline->setup->params.settings;
    if (timeline->frames->len > 0 && dv_view_model_is_hidden(&self->parent))
        put_away(self);
    else if (timeline->frames->len > 0 && begins_anew(timeline, &before))
        dv_timeline_model_begin(self, timeline->seed);
    advance(self);
}

DvTimelineModel *dv_timeline_model_new(DvSetupModel *setup, DvPlaybackModel *playback, DvExplorerQueue *queue,
                                       DvOutcomesModel *outcomes)
{
    DvTimelineModel *self = g_object_new(dv_timeline_model_get_type(), NULL);
    self->playback = playback;
    self->outcomes = outcomes;
    self->timeline = (DvTimeline){dv_setup_model_get(setup),
                                  dv_playback_model_get(playback),
                                  dv_outcomes_model_get(outcomes),
                                  setup,
                                  queue,
                                  dv_frames_new(),
                                  .step_seconds = G_MAXFLOAT};
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(playback));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(outcomes));
    return self;
}

const DvTimeline *dv_timeline_model_get(DvTimelineModel *self)
{
    return &self->timeline;
}

bool dv_timeline_model_is_ready(DvTimelineModel *self)
{
    const DvTimeline *timeline = &self->timeline;
    return timeline->frames->len > 0 && !timeline->beginning && !self->counting &&
           !dv_view_model_is_hidden(&self->parent) &&
           dv_settings_are_prepared(&timeline->setup->params.settings, timeline->setup->suite);
}

static void stop(DvTimelineModel *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    g_cancellable_cancel(self->ascent);
}

static void clear(DvTimelineModel *self)
{
    g_clear_object(&self->ascent);
    g_clear_pointer(&self->coverage, dv_coverage_unref);
    g_clear_pointer(&self->timeline.preview, dv_frame_unref);
    g_clear_pointer(&self->timeline.pinned, g_ptr_array_unref);
    g_ptr_array_unref(self->timeline.frames);
}

DV_DEFINE_VIEW_MODEL(DvTimelineModel, dv_timeline_model, update, stop, clear)
