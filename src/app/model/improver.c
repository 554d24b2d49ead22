#include "app/model/improver.h"

#include "app/model/review.h"
#include "draw/improve-plots.h"
#include "export/improved.h"

DvImprover *dv_improver_new(DvSession *session)
{
    DvImprover *self = g_new(DvImprover, 1);
    *self = (DvImprover){
        DV_IMPROVE_RETRAIN,
        {dv_retrain_options_make(), dv_pollution_options_make()},
        {dv_chore_make(session, DV_CHANGED_IMPROVER), dv_chore_make(session, DV_CHANGED_IMPROVER)},
        .saving = dv_chore_make(session, DV_CHANGED_IMPROVER)};
    return self;
}

static DvSession *get_session(const DvImprover *self)
{
    return self->saving.session;
}

static void forget(DvImprover *self, DvImprovement which)
{
    dv_chore_stop(&self->chores[which]);
    if (which == DV_IMPROVE_RETRAIN) {
        g_clear_pointer(&self->standings, g_free);
        g_clear_pointer(&self->retrained, dv_retrained_free);
        g_clear_pointer(&self->saved, g_free);
    } else {
        g_clear_pointer(&self->pollution, dv_pollution_unref);
        g_clear_pointer(&self->suspects, g_array_unref);
    }
}

void dv_improver_reset(DvImprover *self)
{
    dv_source_clear(&self->data);
    self->data = (DvSource){0};
    for (DvImprovement which = 0; which < DV_N_IMPROVEMENTS; which++) {
        forget(self, which);
        DvOptions *options = &self->options[which];
        for (int i = 0; i < options->count; i++)
            if (options->table[i].counts != DV_COUNTS_ANYTHING)
                options->values[i] = options->table[i].defaults[0];
    }
}

void dv_improver_free(DvImprover *self)
{
    dv_improver_reset(self);
    for (DvImprovement which = 0; which < DV_N_IMPROVEMENTS; which++)
        dv_chore_clear(&self->chores[which]);
    g_clear_object(&self->saving.running); /* So that it is not cancelled */
    dv_chore_clear(&self->saving);
    g_free(self);
}

void dv_improver_show(DvImprover *self, DvImprovement shown)
{
    self->shown = shown;
    dv_session_emit(get_session(self), DV_CHANGED_IMPROVER);
}

void dv_improver_set_data(DvImprover *self, const char *path, bool are_labels)
{
    g_clear_pointer(&self->data.labels, g_free);
    if (!are_labels)
        g_clear_pointer(&self->data.path, g_free);
    *(are_labels ? &self->data.labels : &self->data.path) = *path ? g_strdup(path) : NULL;
    dv_session_emit(get_session(self), DV_CHANGED_IMPROVER);
}

/* Each kind uses the fields that it needs. */
typedef struct {
    DvImprover *improver;
    DvSuite *suite;
    DvSeeds *seeds;
    DvSource data;
    DvOptions options;
    DvChoices choices;
    DvDevice device;
    char *folder;
    DvMarks *marks;
    bool demonstrates;
    DvRetrained *retrained;
    DvPollution *pollution;
    GArray *suspects;
    GError *error;
} Job;

static Job *job_new(DvImprover *self, DvImprovement which)
{
    const DvState *state = dv_session_get_state(get_session(self));
    const Job job = {self,
                     dv_suite_ref(state->suite),
                     dv_seeds_ref(state->seeds),
                     {g_strdup(self->data.path), g_strdup(self->data.labels)},
                     self->options[which],
                     state->choices,
                     .device = state->device};
    return g_memdup2(&job, sizeof job);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->retrained, dv_retrained_free);
    g_clear_pointer(&job->pollution, dv_pollution_unref);
    g_clear_pointer(&job->suspects, g_array_unref);
    g_clear_pointer(&job->marks, dv_marks_unref);
    g_clear_error(&job->error);
    dv_source_clear(&job->data);
    dv_seeds_unref(job->seeds);
    dv_suite_unref(job->suite);
    g_free(job->folder);
    g_free(job);
}

/* ---- Retraining ---- */

typedef struct {
    DvImprover *improver;
    DvStandings standings;
} News;

/* The run context that a retraining gets, which knows the chore's. */
typedef struct {
    DvImprover *improver;
    const DvRunContext *context;
} Relay;

static void take_news(void *data)
{
    const News *news = data;
    g_free(news->improver->standings);
    news->improver->standings = g_memdup2(&news->standings, sizeof news->standings);
}

static void relay_standings(const DvStandings *standings, void *data)
{
    static const DvChoreKind kind = {.finish = take_news, .free = g_free};
    const Relay *relay = data;
    dv_chore_post(relay->context->data, &kind, g_memdup2(&(News){relay->improver, *standings}, sizeof(News)));
}

static void relay_progress(const char *stage, double done, void *data)
{
    const Relay *relay = data;
    relay->context->tell(stage, done, relay->context->data);
}

static bool retrain(void *data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    g_autoptr(DvSeeds) training = dv_suite_open_labelled(job->suite, &job->data, error);
    g_autoptr(DvCatalog) catalog =
        training ? dv_catalog_open(job->folder, context->cancellable, error) : NULL;
    const DvRetraining retraining = {job->suite, catalog,      job->marks,     training,
                                     job->seeds, job->options, relay_standings};
    Relay relay = {job->improver, context};
    job->retrained = catalog ? dv_retrain(&retraining,
                                          &(DvRunContext){context->threads, context->cancellable,
                                                          relay_progress, .data = &relay},
                                          error)
                             : NULL;
    return job->retrained != NULL;
}

static void take_retrained(void *data)
{
    Job *job = data;
    job->improver->retrained = g_steal_pointer(&job->retrained);
}

void dv_improver_retrain(DvImprover *self)
{
    static const DvChoreKind kind = {retrain, take_retrained, job_free};
    const DvState *state = dv_session_get_state(get_session(self));
    const DvDescription *run = dv_review_get_run(state->review);
    self->shown = DV_IMPROVE_RETRAIN;
    if (!state->suite || !run) {
        dv_session_notify(get_session(self),
                          _("Retraining needs findings. Run a campaign, or open a run's folder."));
        return;
    }
    forget(self, DV_IMPROVE_RETRAIN);
    Job *job = job_new(self, DV_IMPROVE_RETRAIN);
    job->folder = g_strdup(run->folder);
    job->marks = dv_marks_ref(state->review->marks);
    dv_chore_start(&self->chores[DV_IMPROVE_RETRAIN], &kind, job);
}

/* ---- Pollution ---- */

static bool inquire(void *data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    g_autoptr(DvSeeds) training =
        job->demonstrates ? NULL : dv_suite_open_labelled(job->suite, &job->data, error);
    if (job->demonstrates)
        job->pollution =
            dv_pollution_demonstrate(job->options, &(DvChoices){0}, DV_DEMONSTRATION_EPOCHS, context, error);
    else if (training)
        job->pollution = dv_pollution_find(
            &(DvInquiry){job->suite, training, job->seeds, NULL, job->options, job->choices, job->device},
            context, error);
    job->suspects = job->pollution ? dv_suspects_load(job->pollution, DV_SUSPECTS_SHOWN, error) : NULL;
    return job->suspects != NULL;
}

static void take_pollution(void *data)
{
    Job *job = data;
    job->improver->pollution = g_steal_pointer(&job->pollution);
    job->improver->suspects = g_steal_pointer(&job->suspects);
}

void dv_improver_find_pollution(DvImprover *self, bool demonstrate)
{
    static const DvChoreKind kind = {inquire, take_pollution, job_free};
    if (!dv_session_get_state(get_session(self))->suite)
        return;
    self->shown = DV_IMPROVE_POLLUTION;
    forget(self, DV_IMPROVE_POLLUTION);
    Job *job = job_new(self, DV_IMPROVE_POLLUTION);
    job->demonstrates = demonstrate;
    dv_chore_start(&self->chores[DV_IMPROVE_POLLUTION], &kind, job);
}

void dv_improver_stop(DvImprover *self)
{
    dv_chore_stop(&self->chores[self->shown]);
    dv_session_emit(get_session(self), DV_CHANGED_IMPROVER);
}

/* ---- Saving ---- */

static bool save(void *data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    if (job->retrained)
        dv_export_retrained(job->retrained, job->folder, &job->error);
    else
        dv_export_suspects(job->pollution, job->folder, &job->error);
    return true;
}

static void tell_saved(void *data)
{
    Job *job = data;
    DvImprover *self = job->improver;
    g_autofree char *name = g_filename_display_basename(job->folder);
    if (job->error)
        dv_session_notify(get_session(self), "%s", job->error->message);
    else
        dv_session_notify(get_session(self),
                          job->retrained ? _("Saved the model and its suite in “%s”")
                                         : _("Exported the ranking to “%s”"),
                          name);
    if (!job->error && job->retrained && self->retrained && self->retrained->model == job->retrained->model) {
        g_free(self->saved);
        self->saved = g_steal_pointer(&job->folder);
    }
}

void dv_improver_save(DvImprover *self, const char *folder)
{
    static const DvChoreKind kind = {save, tell_saved, job_free};
    const DvRetrained *retrained = self->shown == DV_IMPROVE_RETRAIN ? self->retrained : NULL;
    if (self->saving.running || !(retrained || (self->shown == DV_IMPROVE_POLLUTION && self->pollution))) {
        dv_session_notify(get_session(self), _("There is nothing to save yet."));
        return;
    }
    Job *job = job_new(self, self->shown);
    job->folder = g_strdup(folder);
    if (retrained)
        job->retrained = g_memdup2(&(DvRetrained){retrained->standings, g_bytes_ref(retrained->model),
                                                  cJSON_Duplicate(retrained->suite, true)},
                                   sizeof *retrained);
    else
        job->pollution = dv_pollution_ref(self->pollution);
    dv_chore_start(&self->saving, &kind, job);
}

static void add_path(GString *command, const char *flag, const char *path)
{
    g_autofree char *quoted = path ? g_shell_quote(path) : NULL;
    if (quoted)
        g_string_append_printf(command, "%s %s", flag, quoted);
}

char *dv_improver_dup_command(const DvImprover *self)
{
    const DvState *state = dv_session_get_state(get_session(self));
    const DvSource *seeds = dv_seeds_get_source(state->seeds);
    const bool retrains = self->shown == DV_IMPROVE_RETRAIN;
    g_autofree char *flags = dv_options_to_flags(&self->options[self->shown]);
    GString *command = g_string_new(retrains ? "diverge-cli retrain" : "diverge-cli pollution");
    add_path(command, "", !retrains ? NULL : state->review->folder ? state->review->folder : "RUN");
    add_path(command, retrains ? " --suite" : "", dv_suite_get_address(state->suite));
    add_path(command, " --data", self->data.path);
    add_path(command, " --labels", self->data.labels);
    if (retrains && g_strcmp0(seeds->path, state->suite->seeds.path) != 0) {
        add_path(command, " --test", seeds->path);
        add_path(command, " --test-labels", seeds->labels);
    }
    g_string_append_printf(command, "%s --out %s", flags, retrains ? "retrained" : "suspects");
    return g_string_free(command, FALSE);
}
