#include "app/model/outcomes-model.h"

#include "base/file.h"

struct _DvOutcomesModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvExplorerQueue *queue;
    DvExplored explored;
    guint edits, saved_edits;
    double seconds; /* Spent on steps */

    DvOutcomes *before_trial; /* NULL unless the last thing counted is a trial that may be taken back */
    int trial_seed;
    bool is_rewound; /* Outcomes have been taken back since they were last published */

    /* Only the queue's jobs write these two. The run is in the last folder, and others may still be read. */
    GPtrArray *folders;
    DvRun *run;
};

DvOutcomesModel *dv_outcomes_model_new(DvSetupModel *setup, DvExplorerQueue *queue)
{
    DvOutcomesModel *self = g_object_new(dv_outcomes_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->queue = queue;
    self->explored.marks = dv_marks_new();
    self->folders = g_ptr_array_new_with_free_func(g_free);
    dv_view_model_hold(DV_VIEW_MODEL(queue), self);
    return self;
}

const DvExplored *dv_outcomes_model_get(DvOutcomesModel *self)
{
    return &self->explored;
}

typedef struct {
    char *path;
    DvSavedFunc saved;
    gpointer data;
    DvExploration exploration;
    DvOutcomesModel *model; /* Held, so that the temporary folder is */
    double seconds;
    guint edits;
    bool afresh;        /* To publish in a new folder */
    const char *folder; /* That it has published in */
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_exploration_clear(&job->exploration);
    g_object_unref(job->model);
    g_free(job->path);
}

static void push(DvOutcomesModel *self, DvExplorerFunc work, DvDoneFunc done, Job job)
{
    job.model = g_object_ref(self);
    job.seconds = self->seconds;
    job.edits = self->edits;
    job.exploration.params = self->setup->params;
    job.exploration.marks = dv_marks_ref(self->explored.marks);
    job.exploration.outcomes = self->explored.outcomes ? dv_outcomes_copy(self->explored.outcomes) : NULL;
    if (job.exploration.outcomes) {
        dv_explorer_queue_push(self->queue, NULL, NULL, work, done, DV_COPY(job), job_free);
    } else {
        dv_view_model_notify(&self->parent, _("There is nothing to export until a suite is open."));
        job_free(DV_COPY(job));
    }
}

static DvRun *create_run(const Job *job, const DvExplorer *explorer, const char *folder, GError **error)
{
    return dv_run_create(folder, dv_explorer_get_runner(explorer), dv_explorer_get_seeds(explorer),
                         &job->exploration.params.settings, "window", error);
}

/* A run's folder can only grow, so outcomes that have been taken back need a new one. */
static bool publish(gpointer data, DvExplorer *explorer, GError **error)
{
    Job *job = data;
    DvOutcomesModel *self = job->model;
    if (job->afresh)
        g_clear_pointer(&self->run, dv_run_free);
    if (job->exploration.outcomes->found == 0)
        return true;
    char *fresh = self->run ? NULL : g_dir_make_tmp("diverge-XXXXXX", error);
    if (fresh) {
        g_ptr_array_add(self->folders, fresh);
        self->run = create_run(job, explorer, fresh, error);
    }
    job->folder = self->run ? self->folders->pdata[self->folders->len - 1] : NULL;
    return self->run && dv_outcomes_write(job->exploration.outcomes, self->run,
                                          dv_explorer_get_seeds(explorer), job->seconds, error);
}

static void finish_publishing(gpointer data, const GError *error)
{
    const Job *job = data;
    DvOutcomesModel *self = job->model;
    if (!dv_view_model_check(&self->parent, error))
        return;
    self->explored.folder = job->folder;
    self->explored.edition++;
    dv_view_model_changed(&self->parent);
}

static void announce(DvOutcomesModel *self)
{
    if (self->explored.outcomes->found > 0 || self->is_rewound)
        push(self, publish, finish_publishing, (Job){.afresh = self->is_rewound});
    self->is_rewound = false;
    dv_view_model_changed(&self->parent);
}

/* The last trial stays for good. */
static void keep_trial(DvOutcomesModel *self)
{
    g_clear_pointer(&self->before_trial, dv_outcomes_free);
}

void dv_outcomes_model_adopt(DvOutcomesModel *self, DvOutcomes *outcomes, DvMarks *marks)
{
    keep_trial(self);
    g_clear_pointer(&self->explored.outcomes, dv_outcomes_free);
    self->explored.outcomes = outcomes;
    if (marks) {
        dv_marks_unref(self->explored.marks);
        self->explored.marks = marks;
    }
    announce(self);
}

void dv_outcomes_model_add(DvOutcomesModel *self, DvFrame *const *frames, int count)
{
    const DvSettings *settings = &self->setup->params.settings;
    DvOutcomes *outcomes = self->explored.outcomes;
    const bool had_reached = dv_settings_goal_is_reached(settings, outcomes->coverage);
    const int found = outcomes->found;
    bool added = false;
    keep_trial(self);
    for (int i = 0; i < count; i++)
        added |= dv_outcomes_add(outcomes, frames[i]);
    if (!added && !self->is_rewound)
        return;
    self->edits += outcomes->found - found;
    if (!had_reached && dv_settings_goal_is_reached(settings, outcomes->coverage))
        dv_view_model_notify(&self->parent, _("Every model has reached the coverage goal"));
    announce(self);
}

void dv_outcomes_model_add_trial(DvOutcomesModel *self, const GPtrArray *frames)
{
    DvExplored *explored = &self->explored;
    const int seed = dv_frames_get_ascent(frames, 0)->seed_index;
    if (self->before_trial && seed == self->trial_seed) {
        self->is_rewound = explored->outcomes->frames->len > self->before_trial->frames->len;
        self->edits -= explored->outcomes->found - self->before_trial->found;
        dv_outcomes_free(explored->outcomes);
        explored->outcomes = g_steal_pointer(&self->before_trial);
    }
    DvOutcomes *before = dv_outcomes_copy(explored->outcomes);
    dv_outcomes_model_add(self, (DvFrame *const *)frames->pdata, (int)frames->len);
    self->before_trial = before;
    self->trial_seed = seed;
}

void dv_outcomes_model_add_seconds(DvOutcomesModel *self, double seconds)
{
    self->seconds += seconds;
}

void dv_outcomes_model_set_marks(DvOutcomesModel *self, DvMarks *marks)
{
    dv_marks_unref(self->explored.marks);
    self->explored.marks = dv_marks_ref(marks);
    self->edits++;
    keep_trial(self);
}

bool dv_outcomes_model_has_unsaved(DvOutcomesModel *self)
{
    return self->edits != self->saved_edits;
}

/* With a timeline it is an exploration, and without one a run's folder. */
static bool write_down(gpointer data, DvExplorer *explorer, GError **error)
{
    const Job *job = data;
    const DvMarks *marks = job->exploration.marks;
    if (job->exploration.frames)
        return dv_exploration_save(&job->exploration, explorer, job->path, error);
    g_autoptr(DvRun) run = create_run(job, explorer, job->path, error);
    return run &&
           dv_outcomes_write(job->exploration.outcomes, run, dv_explorer_get_seeds(explorer), job->seconds,
                             error) &&
           (dv_marks_count(marks) == 0 || dv_marks_save(marks, job->path, error));
}

static void finish_writing(gpointer data, const GError *error)
{
    const Job *job = data;
    DvViewModel *model = &job->model->parent;
    const int found = job->exploration.outcomes->found;
    g_autofree char *name = g_filename_display_basename(job->path);
    if (!dv_view_model_check(model, error))
        return;
    job->model->saved_edits = job->edits;
    if (job->exploration.frames)
        dv_view_model_notify(model, _("Saved the exploration as “%s”"), name);
    else
        dv_view_model_notify(model,
                             ngettext("Exported %d finding to “%s”", "Exported %d findings to “%s”", found),
                             found, name);
    if (!job->exploration.frames)
        dv_view_model_offer_file(model, job->path);
    if (job->saved)
        job->saved(job->data, job->path);
}

void dv_outcomes_model_export(DvOutcomesModel *self, const char *folder)
{
    keep_trial(self);
    push(self, write_down, finish_writing, (Job){.path = g_strdup(folder)});
}

void dv_outcomes_model_save(DvOutcomesModel *self, GPtrArray *frames, int position, const char *path,
                            DvSavedFunc saved, gpointer data)
{
    keep_trial(self);
    push(self, write_down, finish_writing,
         (Job){g_strdup(path), saved, data, .exploration = {.frames = frames, .position = position}});
}

static void clear(DvOutcomesModel *self)
{
    g_clear_pointer(&self->run, dv_run_free);
    for (guint i = 0; i < self->folders->len; i++)
        dv_file_remove_tree(self->folders->pdata[i]);
    g_ptr_array_unref(self->folders);
    keep_trial(self);
    g_clear_pointer(&self->explored.outcomes, dv_outcomes_free);
    dv_marks_unref(self->explored.marks);
}

DV_DEFINE_VIEW_MODEL(DvOutcomesModel, dv_outcomes_model, NULL, NULL, clear)
