/* Writing what has been explored: as a run's folder, as an exploration, and to the scratch folder. */
#include "app/model/review.h"
#include "app/model/session-private.h"
#include "base/file.h"

struct DvScratch {
    char *folder; /* The worker sets these two, once */
    DvRun *run;
};

static void scratch_clear(gpointer data)
{
    DvScratch *scratch = data;
    g_clear_pointer(&scratch->run, dv_run_free);
    if (scratch->folder)
        dv_file_remove_tree(scratch->folder);
    g_free(scratch->folder);
}

void dv_session_drop_scratch(DvSession *self)
{
    if (self->scratch)
        g_atomic_rc_box_release_full(g_steal_pointer(&self->scratch), scratch_clear);
    self->state.scratch = NULL;
}

typedef struct {
    DvSession *session;
    const DvExplorer *explorer;
    DvSuite *suite;
    DvExploration exploration;
    double seconds;
    guint edits;
    char *path;
    DvScratch *scratch;
} Job;

static DvRun *create_run(const Job *job, const char *folder, GError **error)
{
    return dv_run_create(folder, dv_explorer_get_runner(job->explorer), dv_explorer_get_seeds(job->explorer),
                         &job->exploration.params.settings, "window", error);
}

static bool publish_work(void *data, GError **error)
{
    const Job *job = data;
    DvScratch *scratch = job->scratch;
    if (!scratch->folder)
        scratch->folder = g_dir_make_tmp("diverge-XXXXXX", error);
    if (scratch->folder && !scratch->run)
        scratch->run = create_run(job, scratch->folder, error);
    return scratch->run && dv_outcomes_write(job->exploration.outcomes, scratch->run, job->seconds, error);
}

static void publish_finish(void *data, const GError *error)
{
    const Job *job = data;
    DvSession *self = job->session;
    if (job->scratch != self->scratch)
        return;
    if (error) {
        dv_session_notify(self, "%s", error->message);
        return;
    }
    self->state.scratch = job->scratch->folder;
    if (!self->state.review->folder)
        dv_review_reload(self->state.review, NULL);
}

static bool export_work(void *data, GError **error)
{
    const Job *job = data;
    const DvMarks *marks = job->exploration.marks;
    g_autoptr(DvRun) run = create_run(job, job->path, error);
    return run && dv_outcomes_write(job->exploration.outcomes, run, job->seconds, error) &&
           (dv_marks_count(marks) == 0 || dv_marks_save(marks, job->path, error));
}

static bool save_work(void *data, GError **error)
{
    const Job *job = data;
    return dv_exploration_save(&job->exploration, job->explorer, job->path, error);
}

static bool note_saved(const Job *job, const GError *error)
{
    if (error)
        dv_session_notify(job->session, "%s", error->message);
    else
        job->session->saved_edits = MAX(job->session->saved_edits, job->edits);
    return !error;
}

static void export_finish(void *data, const GError *error)
{
    const Job *job = data;
    const int found = job->exploration.outcomes->found;
    g_autofree char *name = g_filename_display_basename(job->path);
    if (note_saved(job, error))
        dv_session_notify(job->session,
                          ngettext("Exported %d finding to “%s”", "Exported %d findings to “%s”", found),
                          found, name);
}

static void save_finish(void *data, const GError *error)
{
    const Job *job = data;
    g_autofree char *name = g_filename_display_basename(job->path);
    if (note_saved(job, error))
        dv_session_notify(job->session, _("Saved the exploration as “%s”"), name);
    dv_session_emit(job->session, DV_CHANGED_SAVED);
}

static void job_free(void *data)
{
    Job *job = data;
    dv_exploration_clear(&job->exploration);
    if (job->scratch)
        g_atomic_rc_box_release_full(job->scratch, scratch_clear);
    dv_suite_unref(job->suite);
    g_free(job->path);
    g_free(job);
}

/* With no path, the job is for the scratch folder. */
static void push(DvSession *self, const DvJobKind *kind, const char *path)
{
    const DvState *state = &self->state;
    if (!state->suite) {
        dv_session_notify(self, _("There is nothing to export until a suite is open."));
        return;
    }
    Job *job = g_new(Job, 1);
    *job = (Job){self,
                 self->explorer,
                 dv_suite_ref(state->suite),
                 {.params = state->params,
                  .frames = dv_state_dup_frames(state),
                  .position = state->position,
                  .outcomes = dv_outcomes_copy(state->outcomes),
                  .marks = dv_marks_ref(state->marks)},
                 self->seconds,
                 self->edits,
                 g_strdup(path),
                 path ? NULL : g_atomic_rc_box_acquire(self->scratch)};
    dv_worker_push(self->worker, kind, job);
}

void dv_session_publish(DvSession *self)
{
    static const DvJobKind kind = {publish_work, publish_finish, job_free};
    if (self->state.outcomes->found == 0)
        return;
    if (!self->scratch)
        self->scratch = g_atomic_rc_box_new0(DvScratch);
    push(self, &kind, NULL);
}

void dv_session_export(DvSession *self, const char *folder)
{
    static const DvJobKind kind = {export_work, export_finish, job_free};
    push(self, &kind, folder);
}

void dv_session_save(DvSession *self, const char *path)
{
    static const DvJobKind kind = {save_work, save_finish, job_free};
    push(self, &kind, path);
}

void dv_session_set_marks(DvSession *self, DvMarks *marks)
{
    dv_marks_ref(marks);
    dv_marks_unref(self->state.marks);
    self->state.marks = marks;
    self->edits++;
}

bool dv_session_has_unsaved(DvSession *self)
{
    return self->edits != self->saved_edits;
}

void dv_session_queue(DvSession *self, const DvJobKind *kind, gpointer job)
{
    dv_worker_push(self->worker, kind, job);
}
