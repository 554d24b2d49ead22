#include "app/model/drafter.h"

#include "assistant/advice.h"
#include "assistant/probe-run.h"
#include "backend/devices.h"
#include "export/export.h"
#include "graph/twin.h"
#include "io/architecture.h"
#include "io/onnx/onnx.h"

DvDrafter *dv_drafter_new(DvSession *session)
{
    DvDrafter *self = g_new(DvDrafter, 1);
    *self = (DvDrafter){dv_draft_new(), .session = session, .worker = dv_worker_new_for_long_work()};
    return self;
}

static void forget(DvDrafter *self)
{
    g_cancellable_cancel(self->running);
    g_clear_object(&self->running);
    g_clear_pointer(&self->draft, dv_draft_free);
    g_clear_pointer(&self->probe, dv_probe_free);
    g_clear_pointer(&self->message, g_free);
    g_clear_pointer(&self->saved, g_free);
}

void dv_drafter_free(DvDrafter *self)
{
    forget(self);
    dv_worker_free(self->worker);
    g_free(self);
}

static void report(DvDrafter *self, const char *message, bool failed)
{
    g_free(self->message);
    self->message = message ? g_utf8_make_valid(message, -1) : NULL;
    self->failed = failed;
    dv_session_emit(self->session, DV_CHANGED_DRAFT);
}

void dv_drafter_reset(DvDrafter *self)
{
    forget(self);
    self->draft = dv_draft_new();
    report(self, NULL, false);
}

typedef struct {
    DvDrafter *drafter;
    DvDraft *draft;
    GCancellable *cancellable;
    DvPreprocessingProbe *probe;
    char *path, *architecture;
    DvShape input;
    GBytes *bytes;
    bool replace;
} Job;

static void job_free(void *data)
{
    Job *job = data;
    dv_draft_free(job->draft);
    g_clear_object(&job->cancellable);
    g_clear_pointer(&job->probe, dv_probe_free);
    g_clear_pointer(&job->bytes, g_bytes_unref);
    g_free(job->path);
    g_free(job->architecture);
    g_free(job);
}

static void push(DvDrafter *self, const DvJobKind *kind, Job job)
{
    job.drafter = self;
    job.draft = dv_draft_copy(self->draft);
    dv_worker_push(self->worker, kind, g_memdup2(&job, sizeof job));
}

/* ---- Changes ---- */

static bool try_work(void *data, GError **error)
{
    Job *job = data;
    const DvBackend *backend = dv_backend_get_cpu(error);
    job->probe = backend
                     ? dv_probe_run(job->draft, backend, (int)g_get_num_processors(), job->cancellable, error)
                     : NULL;
    return job->probe != NULL;
}

static void try_finish(void *data, const GError *error)
{
    Job *job = data;
    DvDrafter *self = job->drafter;
    if (job->cancellable != self->running)
        return;
    g_clear_object(&self->running);
    g_clear_pointer(&self->probe, dv_probe_free);
    self->probe = g_steal_pointer(&job->probe);
    if (error)
        report(self, error->message, true);
    else
        dv_session_emit(self->session, DV_CHANGED_DRAFT);
}

static void retry(DvDrafter *self, const GError *refusal)
{
    static const DvJobKind kind = {try_work, try_finish, job_free};
    if (!refusal) {
        g_cancellable_cancel(self->running);
        g_clear_object(&self->running);
        self->running = g_cancellable_new();
        push(self, &kind, (Job){.cancellable = g_object_ref(self->running)});
    }
    report(self, refusal ? refusal->message : NULL, true);
}

void dv_drafter_add(DvDrafter *self, DvDraftPart piece, const char *path)
{
    g_autoptr(GError) error = NULL;
    dv_draft_add(self->draft, piece, path, &error);
    retry(self, error);
}

void dv_drafter_remove_model(DvDrafter *self, int model)
{
    dv_draft_remove_model(self->draft, model);
    retry(self, NULL);
}

void dv_drafter_set_preprocessing(DvDrafter *self, int model, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (model < 0 || model >= self->draft->n_models)
        dv_set_input_error(&error, _("There is no model %d."), model);
    else
        dv_draft_set_preprocessing(self->draft, model, text, &error);
    const DvPreprocessing which = error ? DV_PREPROCESSING_CUSTOM : self->draft->models[model].preprocessing;
    if (self->running || !self->probe || which == DV_PREPROCESSING_CUSTOM ||
        !self->probe->models[model].answers[which]) {
        retry(self, error);
        return;
    }
    dv_advice_choose(self->probe, self->draft);
    report(self, NULL, false);
}

void dv_drafter_set_rival(DvDrafter *self, const char *text)
{
    g_autoptr(GError) error = NULL;
    dv_draft_set_rival(self->draft, text, &error);
    retry(self, error);
}

void dv_drafter_set_size(DvDrafter *self, const char *text)
{
    g_autoptr(GError) error = NULL;
    DvShape size = {0};
    if (!*text || dv_shape_parse(text, &size, &error))
        self->draft->size = size;
    retry(self, error);
}

void dv_drafter_set_fit(DvDrafter *self, DvFit fit)
{
    self->draft->fit = fit;
    retry(self, NULL);
}

void dv_drafter_set_task(DvDrafter *self, DvDraftTask task)
{
    self->draft->task = task;
    retry(self, NULL);
}

void dv_drafter_set_rule(DvDrafter *self, const char *column, const char *key, const char *value)
{
    g_autoptr(GError) error = NULL;
    dv_edits_add(self->draft->edits, column, key, value, &error);
    retry(self, error);
}

void dv_drafter_set_gap(DvDrafter *self, const char *text)
{
    const DvSetting *setting = dv_setting_find("gap");
    g_autoptr(GError) error = NULL;
    double gap = 0;
    if (!*text || dv_setting_parse(setting, _(setting->label), text, &gap, &error))
        self->draft->gap = gap;
    retry(self, error);
}

void dv_drafter_set_name(DvDrafter *self, const char *name)
{
    g_free(self->draft->name);
    self->draft->name = g_strdup(name);
}

/* ---- Saving ---- */

char *dv_drafter_dup_obstacle(const DvDrafter *self)
{
    g_autoptr(GError) error = NULL;
    if (self->running)
        return g_strdup(_("Trying the models…"));
    if (!dv_probe_check(self->probe ? self->probe : &(const DvPreprocessingProbe){0}, self->draft, &error))
        return g_strdup(error->message);
    return self->probe && self->probe->seeds.path
               ? NULL
               : g_strdup(_("Add some seeds: images to start from, or a CSV file of features."));
}

static bool save_work(void *data, GError **error)
{
    const Job *job = data;
    return dv_export_write_file(job->path, job->bytes, job->replace, error);
}

static void save_finish(void *data, const GError *error)
{
    Job *job = data;
    g_free(job->drafter->saved);
    job->drafter->saved = error ? NULL : g_steal_pointer(&job->path);
    report(job->drafter, error ? error->message : NULL, true);
}

void dv_drafter_save(DvDrafter *self, const char *path, bool replace)
{
    static const DvJobKind kind = {save_work, save_finish, job_free};
    g_autofree char *obstacle = dv_drafter_dup_obstacle(self);
    if (obstacle)
        report(self, obstacle, true);
    else
        push(self, &kind,
             (Job){.path = g_strdup(path),
                   .bytes = dv_probe_encode(self->probe, self->draft, path),
                   .replace = replace});
}

static bool twin_work(void *data, GError **error)
{
    Job *job = data;
    const char *kind = dv_draft_get_twin(job->draft);
    g_autofree char *recipe = job->architecture ? dv_architecture_locate(NULL, job->architecture) : NULL;
    g_auto(DvModelFile) file = {.wanted = job->input, .architecture = recipe};
    DvTwin twin = {0};
    if (!dv_twin_parse(kind, &twin, error) || !dv_model_file_load(&file, job->draft->models[0].path, error))
        return false;
    dv_twin_apply(twin, file.graph);
    job->bytes = dv_onnx_encode(file.graph, "twin", NULL, false);
    return save_work(job, error);
}

static void twin_finish(void *data, const GError *error)
{
    const Job *job = data;
    g_autofree char *done = g_strdup_printf(
        _("Wrote %s. It takes its input as NCHW, with the original's preprocessing."), job->path);
    report(job->drafter, error ? error->message : done, error != NULL);
}

void dv_drafter_save_twin(DvDrafter *self, const char *path, bool replace)
{
    static const DvJobKind kind = {twin_work, twin_finish, job_free};
    if (!dv_draft_get_twin(self->draft) || self->running || !self->probe)
        report(self, _("Choose a twin, and wait until it has been tried."), true);
    else
        push(self, &kind,
             (Job){.path = g_strdup(path),
                   .architecture = g_strdup(self->probe->models[0].architecture),
                   .input = self->probe->input,
                   .replace = replace});
}
