#include "app/model/explore-model.h"

#include "app/model/lenses/hand-lens.h"
#include "app/model/lenses/map-lens.h"
#include "app/model/lenses/network-lens.h"
#include "app/model/lenses/sketch-lens.h"
#include "app/model/lenses/slowly-lens.h"
#include "app/model/lenses/toy-lens.h"
#include "app/model/lenses/why-lens.h"
#include "search/strategy/maxplore-target.h"

/* A demonstration shows a new seed for this share of the time that it shows a finding. */
#define SEED_SHARE 0.4

const DvLensKind dv_overview_lens_kind = {.name = "overview"};

const DvLensKind *const dv_lens_kinds[] = {
    &dv_overview_lens_kind, &dv_slowly_lens_kind, &dv_map_lens_kind,
    &dv_sketch_lens_kind,   &dv_toy_lens_kind,    &dv_why_lens_kind,
    &dv_network_lens_kind,  &dv_hand_lens_kind,   NULL,
};

struct _DvExploreModel {
    DvViewModel parent;
    DvExplore explore;
    const DvTimeline *timeline;
    DvViewModel *lenses[G_N_ELEMENTS(dv_lens_kinds)];
    guint timer; /* Of a demonstration */
};

const DvExplore *dv_explore_model_get(DvExploreModel *self)
{
    return &self->explore;
}

gpointer dv_explore_model_get_lens(DvExploreModel *self, const DvLensKind *kind)
{
    int index = 0;
    while (dv_lens_kinds[index] != kind)
        index++;
    return self->lenses[index];
}

static bool is_possible(const DvExploreModel *self, const DvLensKind *kind)
{
    const DvSuite *suite = self->timeline->setup->suite;
    return !kind->needs_images || !suite || !suite->features;
}

/* A lens is active only once there is a suite, so one that was chosen before may still be turned down. */
static void activate_lens(DvExploreModel *self)
{
    for (int i = 0; dv_lens_kinds[i]; i++) {
        const bool active = dv_lens_kinds[i] == self->explore.lens && self->timeline->setup->suite &&
                            !dv_view_model_is_hidden(&self->parent);
        if (self->lenses[i] && dv_view_model_is_active(self->lenses[i]) != active)
            dv_view_model_set_active(self->lenses[i], active);
    }
}

void dv_explore_model_set_lens(DvExploreModel *self, const DvLensKind *kind)
{
    if (!is_possible(self, kind)) {
        dv_view_model_notify(&self->parent,
                             _("This suite's seeds are features, and that lens is for pictures."));
        return;
    }
    if (kind->leaves_timeline)
        dv_timeline_model_pause(self->explore.timeline);
    self->explore.lens = kind;
    self->explore.enlarged &= kind == &dv_overview_lens_kind;
    activate_lens(self);
    dv_view_model_changed(&self->parent);
}

void dv_explore_model_set_heat_mode(DvExploreModel *self, DvHeatMode mode)
{
    self->explore.heat_mode = mode;
    dv_view_model_changed(&self->parent);
}

void dv_explore_model_enlarge(DvExploreModel *self, bool enlarged)
{
    self->explore.enlarged = enlarged;
    dv_explore_model_set_lens(self, enlarged ? &dv_overview_lens_kind : self->explore.lens);
}

const DvFrame *dv_explore_model_get_watched(DvExploreModel *self)
{
    const DvLensKind *lens = self->explore.lens;
    const DvFrame *own = lens->get_frame ? lens->get_frame(dv_explore_model_get_lens(self, lens)) : NULL;
    return own ? own : dv_timeline_get_shown(self->timeline);
}

DvHeatmap dv_explore_model_get_heatmap(DvExploreModel *self)
{
    const DvSetup *setup = self->timeline->setup;
    const DvFrame *frame = dv_explore_model_get_watched(self);
    DvHeatmap heatmap = {
        .coverage = frame->coverage,
        .neurons = frame->ascent->neurons,
        .seed_neurons = dv_timeline_get_frame(self->timeline, 0)->ascent->neurons,
        .rule = dv_setup_get_rule(setup),
        .mode = self->explore.heat_mode,
        .chosen = DV_NO_NEURON_ID,
        .hovered = DV_NO_NEURON_ID,
        .hits = frame->ascent->hits,
    };
    const bool is_drawn = frame != dv_timeline_get_shown(self->timeline);
    const bool looks_ahead = !is_drawn && dv_timeline_will_branch(self->timeline);
    const DvAscent *ahead = (is_drawn ? frame : dv_timeline_get_targeted(self->timeline))->ascent;
    const DvNeuronTarget *neuron_targets = ahead->neuron_targets;
    for (int k = 0; k < DV_MAX_MODELS; k++)
        heatmap.pushed[k] = looks_ahead && setup->params.pins[k] != DV_NO_NEURON ? setup->params.pins[k]
                                                                                 : neuron_targets[k].neuron;
    const DvMaxploreTarget *target = dv_maxplore_target_peek(ahead);
    if (target)
        heatmap.pushed[target->model] = target->layer->first_neuron + target->channel;
    return heatmap;
}

DvNarration dv_explore_model_narrate(DvExploreModel *self)
{
    const DvTimeline *timeline = self->timeline;
    const DvLensKind *lens = self->explore.lens;
    DvViewModel *queue = DV_VIEW_MODEL(timeline->queue);
    if (dv_view_model_is_busy(queue))
        return (DvNarration){g_strdup_printf(_("Profiling the training data: %.0f%%"),
                                             100 * dv_view_model_get_progress(queue)),
                             g_strdup(_("Each neuron's range is found once, and then kept. Another objective "
                                        "or criterion stops this."))};
    const DvNarration own =
        lens->narrate ? lens->narrate(dv_explore_model_get_lens(self, lens)) : (DvNarration){0};
    if (own.headline)
        return own;
    DvNarration told =
        dv_narrate(dv_timeline_get_shown(timeline),
                   timeline->position > 0 ? dv_timeline_get_frame(timeline, timeline->position - 1) : NULL);
    if (dv_explore_model_is_stale(self)) {
        g_free(told.detail);
        told.detail = g_strdup(_("This result is of earlier settings. Press Play for the present ones."));
    }
    return told;
}

bool dv_explore_model_is_stale(DvExploreModel *self)
{
    const DvTimeline *timeline = self->timeline;
    const DvFrame *frame = dv_timeline_get_shown(timeline);
    DvSettings now = timeline->setup->params.settings;

    /* Neurons are counted again at once, so their rule leaves nothing behind. */
    dv_settings_set_coverage_rule(&now, dv_settings_get_coverage_rule(&frame->params.settings));
    return timeline->position > 0 && dv_ascent_has_ended(frame->ascent) &&
           !self->explore.lens->leaves_timeline &&
           !dv_view_model_is_busy(DV_VIEW_MODEL(self->explore.live)) &&
           !dv_settings_equal(&now, &frame->params.settings);
}

static void demonstrate_on(gpointer data)
{
    DvExploreModel *self = data;
    self->timer = 0;
    if (dv_timeline_can_step(self->timeline))
        dv_timeline_model_play(self->explore.timeline);
    else
        dv_timeline_model_next_seed(self->explore.timeline, 1);
}

static void stop(DvExploreModel *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
}

static void update(DvExploreModel *self)
{
    const DvTimeline *timeline = self->timeline;
    if (!is_possible(self, self->explore.lens) || (timeline->playing && self->explore.lens->leaves_timeline))
        self->explore.lens = &dv_overview_lens_kind;
    activate_lens(self);

    const double rest = timeline->playback->rest_seconds * (dv_timeline_can_step(timeline) ? SEED_SHARE : 1);
    if (!timeline->playback->demonstrating || !timeline->setup->suite || timeline->playing ||
        timeline->beginning || dv_view_model_is_hidden(&self->parent))
        stop(self);
    else if (!self->timer)
        self->timer = g_timeout_add_once((guint)(1000 * rest), demonstrate_on, self);
}

DvExploreModel *dv_explore_model_new(DvSetupModel *setup, DvPlaybackModel *playback, DvExplorerQueue *queue,
                                     DvOutcomesModel *outcomes)
{
    DvExploreModel *self = g_object_new(dv_explore_model_get_type(), NULL);
    DvViewModel *owner = &self->parent;
    DvTimelineModel *timeline =
        dv_view_model_add_part(owner, dv_timeline_model_new(setup, playback, queue, outcomes));
    self->timeline = dv_timeline_model_get(timeline);
    self->explore =
        (DvExplore){timeline, playback, dv_view_model_add_part(owner, dv_inspector_model_new(timeline)),
                    dv_view_model_add_part(owner, dv_live_preview_new(timeline, outcomes)),
                    .lens = &dv_overview_lens_kind};
    self->explore.viewer = dv_view_model_add_part(owner, dv_viewer_model_new(self->timeline->setup));
    self->explore.attempts =
        dv_view_model_add_part(owner, dv_attempts_model_new(timeline, self->explore.live));
    for (int i = 0; dv_lens_kinds[i]; i++) {
        if (!dv_lens_kinds[i]->make)
            continue;
        self->lenses[i] = dv_view_model_add_part(owner, dv_lens_kinds[i]->make(timeline));
        dv_view_model_follow(self->lenses[i], DV_VIEW_MODEL(timeline));
        dv_view_model_follow(owner, self->lenses[i]);
    }
    dv_view_model_follow(owner, DV_VIEW_MODEL(timeline));
    dv_view_model_follow(owner, DV_VIEW_MODEL(queue));
    dv_view_model_follow(owner, DV_VIEW_MODEL(self->explore.live));
    return self;
}

DV_DEFINE_VIEW_MODEL(DvExploreModel, dv_explore_model, update, stop, NULL)
