#include "app/model/workspace.h"

#include <glib/gstdio.h>

#include "base/file.h"
#include "suite/words.h"

struct _DvWorkspace {
    DvViewModel parent;
    DvWorkspaceParts parts;
    char *exploration;    /* That it was opened from, or NULL */
    char *stamp;          /* Of its files, when it opened them */
    guint begun, written; /* The campaign's, as of the last update */
};

const DvWorkspaceParts *dv_workspace_get_parts(DvWorkspace *self)
{
    return &self->parts;
}

const DvSetup *dv_workspace_get_setup(DvWorkspace *self)
{
    return dv_setup_model_get(self->parts.setup);
}

static void stamp_file(GString *stamp, const char *path)
{
    GStatBuf status;
    if (path && g_stat(path, &status) == 0)
        g_string_append_printf(stamp, "%ld.%ld %ld,", (long)status.st_mtim.tv_sec, status.st_mtim.tv_nsec,
                               (long)status.st_size);
}

static char *stamp_files(const DvSetup *setup)
{
    GString *stamp = g_string_new(NULL);
    stamp_file(stamp, setup->suite->path);
    for (int k = 0; k < setup->suite->n_models; k++)
        stamp_file(stamp, setup->suite->models[k].path);
    stamp_file(stamp, dv_seeds_get_source(setup->seeds)->path);
    stamp_file(stamp, dv_seeds_get_source(setup->seeds)->labels);
    return g_string_free(stamp, FALSE);
}

void dv_workspace_adopt(DvWorkspace *self, DvOpening *opening)
{
    const DvWorkspaceParts *parts = &self->parts;
    const bool replays = dv_opening_replays(opening);
    DvExplorer *explorer = g_steal_pointer(&opening->explorer);
    DvExploration *made = &opening->made;
    if (explorer) {
        dv_explorer_queue_adopt(parts->queue, explorer, opening->device, !opening->suite,
                                opening->cancellable);
        dv_setup_model_set_suite(parts->setup, dv_explorer_get_suite(explorer),
                                 dv_explorer_get_seeds(explorer));
        self->exploration = g_strdup(opening->exploration);
        self->stamp = stamp_files(dv_workspace_get_setup(self));
    }
    if (replays)
        dv_setup_model_take_params(parts->setup, &made->params);
    if (explorer)
        dv_outcomes_model_adopt(parts->outcomes, g_steal_pointer(&made->outcomes),
                                g_steal_pointer(&made->marks));
    const bool ends_at_once = made->frames->len == 1;
    dv_timeline_model_adopt(parts->timeline, g_steal_pointer(&made->frames), made->position, replays);
    if (ends_at_once)
        dv_timeline_model_count_from(parts->timeline, 0);
    if (replays && dv_explore_model_get(parts->explore)->lens->leaves_timeline)
        dv_explore_model_set_lens(parts->explore, &dv_overview_lens_kind);
    dv_view_model_flush(DV_VIEW_MODEL(parts->sweep));
    dv_view_model_queue_update(&self->parent);

    g_autofree char *remark = dv_opening_dup_remark(opening, dv_workspace_get_setup(self)->seeds);
    if (remark)
        dv_view_model_notify(&self->parent, "%s", remark);
}

static bool is_same_file(const char *asked, const char *open)
{
    g_autofree char *path = dv_path_resolve(NULL, asked);
    g_autofree char *other = open ? dv_path_resolve(NULL, open) : NULL;
    return g_strcmp0(path, other) == 0;
}

bool dv_workspace_holds(DvWorkspace *self, const char *where, const DvSource *seeds)
{
    const DvSetup *setup = dv_workspace_get_setup(self);
    g_autofree char *path = dv_suite_locate(where, NULL, NULL);
    if (!setup->suite || !path || !is_same_file(path, setup->suite->path))
        return false;
    const DvSource *asked = seeds->path ? seeds : &setup->suite->seeds;
    const DvSource *open = dv_seeds_get_source(setup->seeds);
    return asked->path && is_same_file(asked->path, open->path) &&
           (!asked->labels || is_same_file(asked->labels, open->labels)) &&
           g_strcmp0(asked->label_column, open->label_column) == 0 && asked->label_order == open->label_order;
}

bool dv_workspace_is_fresh(DvWorkspace *self)
{
    g_autofree char *now = stamp_files(dv_workspace_get_setup(self));
    return g_str_equal(now, self->stamp);
}

bool dv_workspace_is_working(DvWorkspace *self)
{
    const DvImproving *improving = dv_improve_model_get(self->parts.improve);
    return dv_view_model_is_busy(DV_VIEW_MODEL(self->parts.campaign)) ||
           dv_view_model_is_busy(DV_VIEW_MODEL(self->parts.exports)) ||
           dv_view_model_is_busy(improving->jobs[DV_IMPROVE_RETRAIN]) ||
           dv_view_model_is_busy(improving->jobs[DV_IMPROVE_POLLUTION]);
}

char *dv_workspace_dup_title(DvWorkspace *self)
{
    const DvSetup *setup = dv_workspace_get_setup(self);
    const char *seeds = dv_seeds_get_source(setup->seeds)->path;
    const char *file = self->exploration                                 ? self->exploration
                       : g_strcmp0(seeds, setup->suite->seeds.path) != 0 ? seeds
                                                                         : NULL;
    g_autofree char *name = file ? g_filename_display_basename(file) : NULL;
    return g_strjoin(" · ", dv_suite_translate(setup->suite->name), name, NULL);
}

/* The review follows the campaign's folder, and Improve is offered the findings that are under review. */
static void update(DvWorkspace *self)
{
    const DvWorkspaceParts *parts = &self->parts;
    const DvCampaignStatus *campaign = dv_campaign_model_get(parts->campaign);
    const DvReview *review = dv_review_model_get(parts->review);
    if (campaign->begun != self->begun)
        dv_review_model_open(parts->review, campaign->folder);
    else if (campaign->written != self->written)
        dv_review_model_refresh(parts->review, campaign->folder,
                                !dv_view_model_is_busy(DV_VIEW_MODEL(parts->campaign)));
    self->begun = campaign->begun;
    self->written = campaign->written;
    dv_improve_model_offer(parts->improve, review->selection, review->marks, !review->folder);
}

DvWorkspace *dv_workspace_new(DvPlaybackModel *playback, DvDevice device)
{
    DvWorkspace *self = g_object_new(dv_workspace_get_type(), NULL);
    DvViewModel *owner = &self->parent;
    DvWorkspaceParts *parts = &self->parts;
    DvSetupModel *setup = parts->setup = dv_view_model_add_part(owner, dv_setup_model_new(device));
    parts->queue = dv_view_model_add_part(owner, dv_explorer_queue_new(setup));
    parts->outcomes = dv_view_model_add_part(owner, dv_outcomes_model_new(setup, parts->queue));
    parts->explore =
        dv_view_model_add_part(owner, dv_explore_model_new(setup, playback, parts->queue, parts->outcomes));
    parts->timeline = dv_explore_model_get(parts->explore)->timeline;
    parts->viewer = dv_explore_model_get(parts->explore)->viewer;
    parts->attempts = dv_explore_model_get(parts->explore)->attempts;
    parts->sweep = dv_view_model_add_part(owner, dv_sweep_model_new(setup));
    parts->campaign = dv_view_model_add_part(owner, dv_campaign_model_new(setup));
    parts->review = dv_view_model_add_part(owner, dv_review_model_new(parts->outcomes));
    parts->survival =
        dv_view_model_add_part(owner, dv_survival_model_new(setup, parts->queue, parts->review));
    parts->why = dv_view_model_add_part(owner, dv_why_model_new(setup, parts->queue));
    parts->survey = dv_view_model_add_part(owner, dv_survey_model_new(setup, parts->outcomes));
    parts->improve = dv_view_model_add_part(owner, dv_improve_model_new(setup));
    parts->exports = dv_view_model_add_part(
        owner, dv_export_model_new(setup, parts->queue, parts->outcomes, parts->review));
    parts->history = dv_view_model_add_part(
        owner, dv_history_model_new(setup, dv_explore_model_get(parts->explore)->live));
    dv_view_model_follow(owner, DV_VIEW_MODEL(parts->campaign));
    dv_view_model_follow(owner, DV_VIEW_MODEL(parts->review));
    return self;
}

static void clear(DvWorkspace *self)
{
    g_free(self->exploration);
    g_free(self->stamp);
}

DV_DEFINE_VIEW_MODEL(DvWorkspace, dv_workspace, update, NULL, clear)
