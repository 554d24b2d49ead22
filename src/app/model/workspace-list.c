#include "app/model/workspace-list.h"

#include "draw/picture.h"
#include "suite/preview.h"
#include "suite/recent.h"

struct _DvWorkspaceList {
    DvViewModel parent;
    DvWorkspaces workspaces;
    GCancellable *opening; /* NULL unless something is being opened */
    DvWorkspace *coming;   /* The empty one that it is being opened in, unless that is one of the list's */
    GHashTable *closed;    /* A workspace's key → its Memory */
};

/* What is kept of a workspace that has been closed. */
typedef struct {
    DvChoices choices;
    char *run;
} Memory;

static void memory_free(gpointer data)
{
    g_autofree Memory *memory = data;
    g_free(memory->run);
}

static char *make_key(const DvSetup *setup)
{
    return g_strjoin("\n", setup->suite->path, dv_seeds_get_source(setup->seeds)->path, NULL);
}

const DvWorkspaces *dv_workspace_list_get(DvWorkspaceList *self)
{
    return &self->workspaces;
}

DvWorkspace *dv_workspace_list_get_shown(DvWorkspaceList *self)
{
    return self->workspaces.all->pdata[0];
}

/* ---- Showing and closing ---- */

static void close_workspace(DvWorkspaceList *self, DvWorkspace *workspace)
{
    g_ptr_array_remove(self->workspaces.all, workspace);
    dv_view_model_remove_part(&self->parent, DV_VIEW_MODEL(workspace));
}

static bool can_be_closed(DvWorkspace *workspace)
{
    const DvWorkspaceParts *parts = dv_workspace_get_parts(workspace);
    const DvImproving *improving = dv_improve_model_get(parts->improve);
    return !dv_outcomes_model_has_unsaved(parts->outcomes) && !dv_workspace_is_working(workspace) &&
           (!improving->retrained || improving->saved);
}

static void close_oldest(DvWorkspaceList *self)
{
    for (guint i = self->workspaces.all->len - 1; i > DV_MOST_HIDDEN_WORKSPACES; i--) {
        DvWorkspace *workspace = self->workspaces.all->pdata[i];
        const DvSetup *setup = dv_workspace_get_setup(workspace);
        if (!can_be_closed(workspace))
            continue;
        const char *run = dv_review_model_get(dv_workspace_get_parts(workspace)->review)->folder;
        g_hash_table_insert(self->closed, make_key(setup), DV_COPY((Memory){setup->choices, g_strdup(run)}));
        close_workspace(self, workspace);
    }
}

static void stop_opening(DvWorkspaceList *self)
{
    dv_cancellable_clear(&self->opening);
    g_clear_object(&self->workspaces.preview);
    if (self->coming)
        dv_view_model_remove_part(&self->parent, DV_VIEW_MODEL(g_steal_pointer(&self->coming)));
}

void dv_workspace_list_cancel(DvWorkspaceList *self)
{
    stop_opening(self);
    dv_view_model_set_busy(&self->parent, false);
}

void dv_workspace_list_show(DvWorkspaceList *self, DvWorkspace *workspace)
{
    GPtrArray *all = self->workspaces.all;
    if (workspace != all->pdata[0]) {
        dv_view_model_set_hidden(all->pdata[0], true);
        dv_view_model_set_hidden(DV_VIEW_MODEL(workspace), false);
        g_ptr_array_remove(all, workspace);
        g_ptr_array_insert(all, 0, workspace);
        close_oldest(self);
    }
    dv_workspace_list_cancel(self);
}

/* ---- Opening ---- */

typedef struct {
    DvWorkspaceList *list;
    DvWorkspace *workspace;
    DvOpening opening;
    bool replaces, keeps_choices; /* Of the shown workspace */
    cJSON *recent;
    const DvLensKind *lens; /* To turn to, or NULL */
} Job;

static bool work(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    const bool opened = dv_opening_perform(&job->opening, explorer, error);
    job->recent = dv_recent_update(opened && !explorer ? dv_explorer_get_suite(job->opening.explorer) : NULL);
    return opened;
}

static void review_run(DvWorkspace *workspace, const char *folder)
{
    dv_review_model_open(dv_workspace_get_parts(workspace)->review, folder);
}

/* Gives a new workspace what its suite had when it was closed, or else what it inherits from the shown one.
 */
static void settle_in(DvWorkspaceList *self, const Job *job)
{
    const DvWorkspaceParts *parts = dv_workspace_get_parts(job->workspace);
    const DvSetup *before = dv_workspace_get_setup(dv_workspace_list_get_shown(self));
    g_autofree char *key = make_key(dv_workspace_get_setup(job->workspace));
    const Memory *memory =
        job->replaces || job->opening.exploration ? NULL : g_hash_table_lookup(self->closed, key);
    const char *run = job->opening.run ? job->opening.run : memory ? memory->run : NULL;
    if (!dv_opening_replays(&job->opening) && (memory || job->keeps_choices))
        dv_setup_model_set_choices(parts->setup, memory ? &memory->choices : &before->choices);
    if (run)
        review_run(job->workspace, run);
    if (before->device != job->opening.device)
        dv_explorer_queue_set_device(parts->queue, before->device);
    g_hash_table_remove(self->closed, key);
}

static void give_up(DvWorkspaceList *self, const DvOpening *opening, const GError *error)
{
    DvWorkspace *shown = dv_workspace_list_get_shown(self);
    if (dv_workspace_get_setup(shown)->suite || opening->finding) {
        dv_view_model_check(&self->parent, error);
    } else {
        g_free(self->workspaces.failure);
        self->workspaces.failure = g_utf8_make_valid(error->message, -1);
        dv_timeline_model_pause(dv_workspace_get_parts(shown)->timeline);
    }
    if (self->coming && opening->run && !opening->finding)
        review_run(shown, opening->run);
    dv_workspace_list_cancel(self);
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvWorkspaceList *self = job->list;
    DvWorkspace *before = dv_workspace_list_get_shown(self);
    g_clear_object(&self->opening);
    g_clear_object(&self->workspaces.preview);
    cJSON_Delete(self->workspaces.recent);
    self->workspaces.recent = g_steal_pointer(&job->recent);
    if (error) {
        give_up(self, &job->opening, error);
        return;
    }
    g_clear_pointer(&self->workspaces.failure, g_free);
    dv_workspace_adopt(job->workspace, &job->opening);
    if (g_steal_pointer(&self->coming))
        settle_in(self, job);
    if (job->lens)
        dv_explore_model_set_lens(dv_workspace_get_parts(job->workspace)->explore, job->lens);
    self->workspaces.replays += dv_opening_replays(&job->opening) || job->opening.has_seed;
    dv_workspace_list_show(self, job->workspace);
    if (job->replaces && !dv_workspace_is_working(before)) {
        close_workspace(self, before);
        dv_view_model_changed(&self->parent);
    }
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_opening_clear(&job->opening);
    cJSON_Delete(job->recent);
}

/* Unless the job names a workspace, it fills the shown one if that is empty, and else a new one. */
static void push(DvWorkspaceList *self, Job job)
{
    DvWorkspace *shown = dv_workspace_list_get_shown(self);
    const DvSetup *setup = dv_workspace_get_setup(shown);
    stop_opening(self);
    if (!job.workspace && setup->suite)
        job.workspace = self->coming =
            dv_view_model_add_part(&self->parent, dv_workspace_new(self->workspaces.playback, setup->device));
    job.workspace = job.workspace ? job.workspace : shown;
    job.list = self;
    job.opening.device = setup->device;
    job.opening.runtime = self->workspaces.runtime;
    job.opening.runtime.command = g_strdup(job.opening.runtime.command);
    job.opening.cancellable = g_object_ref(dv_cancellable_renew(&self->opening));
    dv_explorer_queue_push(dv_workspace_get_parts(job.workspace)->queue, self->opening, NULL, work, finish,
                           DV_COPY(job), job_free);
    dv_view_model_set_busy(&self->parent, true);
}

typedef struct {
    DvWorkspaceList *list;
    char *where;
    GdkTexture *seed;
} PreviewJob;

static bool make_preview(gpointer data, const DvRunContext *context, GError **error)
{
    PreviewJob *job = data;
    g_auto(DvInput) seed = dv_suite_preview(job->where);
    if (!seed.pixels)
        return true;
    g_autoptr(GBytes) bytes = g_bytes_new_take(dv_picture_dup_pixels(seed.shape, seed.pixels),
                                               sizeof(uint32_t) * dv_shape_positions(seed.shape));
    job->seed = gdk_memory_texture_new(seed.shape.width, seed.shape.height, GDK_MEMORY_DEFAULT, bytes,
                                       sizeof(uint32_t) * seed.shape.width);
    return true;
}

static void take_preview(gpointer data, const GError *error)
{
    PreviewJob *job = data;
    if (job->list->opening && g_set_object(&job->list->workspaces.preview, job->seed))
        dv_view_model_changed(&job->list->parent);
}

static void preview_job_free(gpointer data)
{
    g_autofree PreviewJob *job = data;
    g_free(job->where);
    g_clear_object(&job->seed);
}

void dv_workspace_list_open_suite(DvWorkspaceList *self, const char *where, const DvSource *seeds)
{
    const GPtrArray *all = self->workspaces.all;
    const DvSuite *suite = dv_workspace_get_setup(all->pdata[0])->suite;
    const bool replaces = dv_workspace_holds(all->pdata[0], where, seeds);
    for (guint i = 1; !replaces && i < all->len; i++) {
        if (dv_workspace_holds(all->pdata[i], where, seeds) && dv_workspace_is_fresh(all->pdata[i])) {
            dv_workspace_list_show(self, all->pdata[i]);
            return;
        }
    }
    if (replaces) /* So that it finds nothing more while the new one opens */
        dv_timeline_model_pause(dv_workspace_get_parts(all->pdata[0])->timeline);
    push(self,
         (Job){.opening = {g_strdup(where), .seeds = dv_source_copy(seeds)},
               .replaces = replaces,
               .keeps_choices = suite && seeds->path && g_str_equal(where, dv_suite_get_address(suite))});
    const PreviewJob job = {self, .where = suite || seeds->path ? NULL : g_strdup(where)};
    if (job.where)
        dv_view_model_run(&self->parent, self->opening, make_preview, take_preview, DV_COPY(job),
                          preview_job_free);
}

void dv_workspace_list_open_exploration(DvWorkspaceList *self, const char *path)
{
    const DvSetup *setup = dv_workspace_get_setup(dv_workspace_list_get_shown(self));
    push(self, (Job){.opening = {.exploration = g_strdup(path),
                                 .seeds.path =
                                     setup->suite ? g_strdup(dv_seeds_get_source(setup->seeds)->path) : NULL,
                                 .stand_in = setup->suite ? dv_suite_ref(setup->suite) : NULL}});
}

/* The latest workspace whose models made a run, and if `with_seeds` whose seeds fit too; or NULL. */
static DvWorkspace *find_home(DvWorkspaceList *self, const DvDescription *run, bool with_seeds)
{
    const bool asks_runtime = run->runtime && self->workspaces.runtime.kind != DV_RUNTIME_OWN;
    for (guint i = 0; i < self->workspaces.all->len; i++) {
        const DvSetup *setup = dv_workspace_get_setup(self->workspaces.all->pdata[i]);
        if (setup->suite && (setup->suite->outside != NULL) != asks_runtime)
            continue;
        if (with_seeds ? dv_setup_fits(setup, run)
                       : setup->suite && dv_description_check_models(run, setup->suite, NULL))
            return self->workspaces.all->pdata[i];
    }
    return NULL;
}

void dv_workspace_list_open_run(DvWorkspaceList *self, const char *folder)
{
    g_autoptr(DvDescription) run = dv_description_open_run(folder, NULL);
    DvWorkspace *home = run ? find_home(self, run, false) : NULL;
    if (home)
        dv_workspace_list_show(self, home);
    else if (run)
        push(self, (Job){.opening.run = g_strdup(folder)});
    if (!run || !self->coming)
        review_run(dv_workspace_list_get_shown(self), folder);
}

static void show_seed(DvWorkspaceList *self, DvWorkspace *home, int seed, const DvLensKind *lens)
{
    const DvWorkspaceParts *parts = dv_workspace_get_parts(home);
    self->workspaces.replays++;
    dv_workspace_list_show(self, home);
    dv_timeline_model_begin(parts->timeline, seed);
    if (lens)
        dv_explore_model_set_lens(parts->explore, lens);
    dv_view_model_changed(&self->parent);
}

void dv_workspace_list_replay(DvWorkspaceList *self, DvCatalog *catalog, const DvFinding *finding)
{
    dv_workspace_list_open_case(self, catalog, finding, finding->seed, NULL);
}

void dv_workspace_list_open_case(DvWorkspaceList *self, DvCatalog *catalog, const DvFinding *finding,
                                 int seed, const DvLensKind *lens)
{
    DvWorkspace *home = find_home(self, catalog->run, true);
    if (home && !finding) {
        show_seed(self, home, seed, lens);
        return;
    }
    Job job = {.workspace = home,
               .lens = lens,
               .opening = {.run = g_strdup(catalog->run->folder),
                           .catalog = dv_catalog_ref(catalog),
                           .finding = finding,
                           .has_seed = !finding,
                           .seed = seed}};
    if (home) {
        const DvWorkspaceParts *parts = dv_workspace_get_parts(home);
        job.opening.coverage = dv_coverage_ref(dv_outcomes_model_get(parts->outcomes)->outcomes->coverage);
        dv_workspace_list_show(self, home);
        dv_explorer_queue_stop_profiling(parts->queue);
        dv_explorer_queue_visit(parts->queue, catalog->run);
    }
    push(self, job);
}

/* ---- The object ---- */

void dv_workspace_list_set_runtime(DvWorkspaceList *self, DvRuntimeKind kind, const char *command)
{
    g_free(self->workspaces.runtime.command);
    self->workspaces.runtime = (DvRuntimeChoice){kind, .command = g_strdup(command)};
    dv_compare_model_note_change(self->workspaces.compare);
}

DvWorkspaceList *dv_workspace_list_new(void)
{
    DvWorkspaceList *self = g_object_new(dv_workspace_list_get_type(), NULL);
    DvPlaybackModel *playback = dv_view_model_add_part(&self->parent, dv_playback_model_new());
    self->workspaces = (DvWorkspaces){playback, .all = g_ptr_array_new()};
    self->workspaces.compare =
        dv_view_model_add_part(&self->parent, dv_compare_model_new(&self->workspaces.runtime));
    self->closed = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, memory_free);
    g_ptr_array_add(self->workspaces.all,
                    dv_view_model_add_part(&self->parent, dv_workspace_new(playback, DV_DEVICE_AUTO)));
    return self;
}

static void clear(DvWorkspaceList *self)
{
    g_ptr_array_unref(self->workspaces.all);
    g_hash_table_unref(self->closed);
    cJSON_Delete(self->workspaces.recent);
    g_free(self->workspaces.failure);
    g_free(self->workspaces.runtime.command);
}

DV_DEFINE_VIEW_MODEL(DvWorkspaceList, dv_workspace_list, NULL, stop_opening, clear)
