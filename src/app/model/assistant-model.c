#include "app/model/assistant-model.h"

#include "assistant/advice.h"
#include "assistant/probe-run.h"
#include "backend/devices.h"
#include "export/export.h"
#include "graph/twin.h"
#include "io/architecture.h"
#include "io/hub/folder.h"
#include "io/onnx/onnx.h"
#include "suite/hub-download.h"

struct _DvAssistantModel {
    DvViewModel parent;
    DvDrafting state;
    DvSavedFunc saved;
    gpointer data;
    GCancellable *looking_up; /* Of the latest look-up on the hub, or NULL */
};

DvAssistantModel *dv_assistant_model_new(DvSavedFunc saved, gpointer data)
{
    DvAssistantModel *self = g_object_new(dv_assistant_model_get_type(), NULL);
    self->state.draft = dv_draft_new();
    self->saved = saved;
    self->data = data;
    return self;
}

const DvDrafting *dv_assistant_model_get(DvAssistantModel *self)
{
    return &self->state;
}

static void clear(DvAssistantModel *self)
{
    dv_cancellable_clear(&self->looking_up);
    g_clear_pointer(&self->state.draft, dv_draft_free);
    g_clear_pointer(&self->state.probe, dv_probe_free);
    g_clear_pointer(&self->state.message, g_free);
}

static void report(DvAssistantModel *self, const char *message, bool failed)
{
    g_free(self->state.message);
    self->state.message = message ? g_utf8_make_valid(message, -1) : NULL;
    self->state.failed = failed;
    dv_view_model_changed(&self->parent);
}

void dv_assistant_model_reset(DvAssistantModel *self)
{
    clear(self);
    self->state.draft = dv_draft_new();
    dv_view_model_stop(&self->parent);
}

typedef struct {
    DvAssistantModel *model;
    DvDraft *draft;
    DvPreprocessingProbe *probe;
    char *path, *architecture;
    DvShape input;
    GBytes *bytes;
    bool replace;
    DvDownloadManifest *manifest;
    DvOfferFunc offer;
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_draft_free(job->draft);
    g_clear_pointer(&job->probe, dv_probe_free);
    g_clear_pointer(&job->bytes, g_bytes_unref);
    g_clear_pointer(&job->manifest, dv_download_manifest_unref);
    g_free(job->path);
    g_free(job->architecture);
}

static Job *job_new(DvAssistantModel *self, Job job)
{
    job.model = self;
    job.draft = dv_draft_copy(self->state.draft);
    return DV_COPY(job);
}

/* ---- Changes ---- */

static bool try_models(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const DvBackend *backend = dv_backend_get_cpu(error);
    job->probe =
        backend ? dv_probe_run(job->draft, backend, context->threads, context->cancellable, error) : NULL;
    return job->probe != NULL;
}

static void finish_trying(gpointer data, const GError *error)
{
    Job *job = data;
    DvAssistantModel *self = job->model;
    g_clear_pointer(&self->state.probe, dv_probe_free);
    self->state.probe = g_steal_pointer(&job->probe);
    if (error)
        report(self, error->message, true);
}

static void retry(DvAssistantModel *self, const GError *refusal)
{
    if (!refusal)
        dv_view_model_start(&self->parent, try_models, finish_trying, job_new(self, (Job){0}), job_free);
    report(self, refusal ? refusal->message : NULL, true);
}

void dv_assistant_model_add(DvAssistantModel *self, DvDraftPart piece, const char *path)
{
    g_autoptr(GError) error = NULL;
    dv_draft_add(self->state.draft, piece, path, &error);
    retry(self, error);
}

static bool look_up(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    job->manifest = dv_hub_look_up(job->path, context->cancellable, error);
    return job->manifest != NULL;
}

static void finish_looking_up(gpointer data, const GError *error)
{
    const Job *job = data;
    report(job->model, error ? error->message : NULL, true);
    if (!error)
        job->offer(job->model->data, job->manifest);
}

void dv_assistant_model_add_from_hub(DvAssistantModel *self, const char *name, DvOfferFunc offer)
{
    g_autofree char *folder = dv_hub_is_name(name) ? dv_hub_dup_folder(name) : NULL;
    if (folder && dv_hub_is_folder(folder)) {
        dv_assistant_model_add(self, DV_DRAFT_PART_MODEL, folder);
        return;
    }
    report(self, _("Asking Hugging Face…"), false);
    dv_view_model_run(&self->parent, dv_cancellable_renew(&self->looking_up), look_up, finish_looking_up,
                      job_new(self, (Job){.path = g_strdup(name), .offer = offer}), job_free);
}

void dv_assistant_model_remove_model(DvAssistantModel *self, int model)
{
    dv_draft_remove_model(self->state.draft, model);
    retry(self, NULL);
}

void dv_assistant_model_set_preprocessing(DvAssistantModel *self, int model, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (model < 0 || model >= self->state.draft->n_models)
        dv_set_input_error(&error, _("There is no model %d."), model);
    else
        dv_draft_set_preprocessing(self->state.draft, model, text, &error);
    const DvPreprocessing which =
        error ? DV_PREPROCESSING_CUSTOM : self->state.draft->models[model].preprocessing;
    if (dv_view_model_is_busy(&self->parent) || !self->state.probe || which == DV_PREPROCESSING_CUSTOM ||
        !self->state.probe->models[model].answers[which]) {
        retry(self, error);
        return;
    }
    dv_advice_choose(self->state.probe, self->state.draft);
    report(self, NULL, false);
}

void dv_assistant_model_set_rival(DvAssistantModel *self, const char *text)
{
    g_autoptr(GError) error = NULL;
    dv_draft_set_rival(self->state.draft, text, &error);
    retry(self, error);
}

void dv_assistant_model_set_size(DvAssistantModel *self, const char *text)
{
    g_autoptr(GError) error = NULL;
    DvShape size = {0};
    if (!*text || dv_shape_parse(text, &size, &error))
        self->state.draft->size = size;
    retry(self, error);
}

void dv_assistant_model_set_fit(DvAssistantModel *self, DvFit fit)
{
    self->state.draft->has_fit = true;
    self->state.draft->fit = fit;
    retry(self, NULL);
}

void dv_assistant_model_set_output(DvAssistantModel *self, int model, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (model < 0 || model >= self->state.draft->n_models)
        dv_set_input_error(&error, _("There is no model %d."), model);
    else
        dv_draft_set_output(self->state.draft, model, name);
    retry(self, error);
}

void dv_assistant_model_set_task(DvAssistantModel *self, DvDraftTask task)
{
    self->state.draft->task = task;
    retry(self, NULL);
}

void dv_assistant_model_set_rule(DvAssistantModel *self, const char *column, const char *key,
                                 const char *value)
{
    g_autoptr(GError) error = NULL;
    dv_edits_add(self->state.draft->edits, column, key, value, &error);
    retry(self, error);
}

void dv_assistant_model_set_gap(DvAssistantModel *self, const char *text)
{
    const DvSetting *setting = dv_setting_find("gap");
    g_autoptr(GError) error = NULL;
    double gap = 0;
    if (!*text || dv_setting_parse(setting, _(setting->label), text, &gap, &error))
        self->state.draft->gap = gap;
    retry(self, error);
}

void dv_assistant_model_set_label_column(DvAssistantModel *self, const char *name)
{
    g_free(self->state.draft->seeds.label_column);
    self->state.draft->seeds.label_column = *name ? g_strdup(name) : NULL;
    retry(self, NULL);
}

void dv_assistant_model_set_label_order(DvAssistantModel *self, const char *text)
{
    const DvSetting orders = {.kind = DV_KIND_CHOICE, .choices = dv_label_order_names};
    g_autoptr(GError) error = NULL;
    double order = 0;
    if (dv_setting_parse(&orders, _("Order of the labels"), text, &order, &error))
        self->state.draft->seeds.label_order = (DvLabelOrder)order;
    retry(self, error);
}

void dv_assistant_model_set_name(DvAssistantModel *self, const char *name)
{
    g_free(self->state.draft->name);
    self->state.draft->name = g_strdup(name);
}

/* ---- Saving ---- */

char *dv_assistant_model_dup_obstacle(DvAssistantModel *self)
{
    g_autoptr(GError) error = NULL;
    if (dv_view_model_is_busy(&self->parent))
        return g_strdup(_("Trying the models…"));
    if (!dv_probe_check(self->state.probe ? self->state.probe : &(const DvPreprocessingProbe){0},
                        self->state.draft, &error))
        return g_strdup(error->message);
    return self->state.probe && self->state.probe->seeds.path
               ? NULL
               : g_strdup(_("Add some seeds: images to start from, or a CSV file of features."));
}

static bool save(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    return dv_export_write_file(job->path, job->bytes, job->replace, error);
}

static void finish_saving(gpointer data, const GError *error)
{
    const Job *job = data;
    report(job->model, error ? error->message : NULL, true);
    if (!error)
        job->model->saved(job->model->data, job->path);
}

void dv_assistant_model_save(DvAssistantModel *self, const char *path, bool replace)
{
    g_autofree char *obstacle = dv_assistant_model_dup_obstacle(self);
    if (obstacle)
        report(self, obstacle, true);
    else
        dv_view_model_run(
            &self->parent, NULL, save, finish_saving,
            job_new(self, (Job){.path = g_strdup(path),
                                .bytes = dv_probe_encode(self->state.probe, self->state.draft, path),
                                .replace = replace}),
            job_free);
}

static bool save_twin(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const char *kind = dv_draft_get_twin(job->draft);
    g_autofree char *recipe = job->architecture ? dv_architecture_locate(NULL, job->architecture) : NULL;
    g_auto(DvModelFile) file = {
        .wanted = job->input, .architecture = recipe, .output = job->draft->models[0].output};
    DvTwin twin = {0};
    if (!dv_twin_parse(kind, &twin, error) || !dv_model_file_load(&file, job->draft->models[0].path, error))
        return false;
    dv_twin_apply(twin, file.graph);
    job->bytes = dv_onnx_encode(file.graph, "twin", NULL, false);
    return save(job, context, error);
}

static void finish_twin(gpointer data, const GError *error)
{
    const Job *job = data;
    g_autofree char *done = g_strdup_printf(
        _("Wrote %s. It takes its input as NCHW, with the original's preprocessing."), job->path);
    report(job->model, error ? error->message : done, error != NULL);
}

void dv_assistant_model_save_twin(DvAssistantModel *self, const char *path, bool replace)
{
    if (!dv_draft_get_twin(self->state.draft) || dv_view_model_is_busy(&self->parent) || !self->state.probe)
        report(self, _("Choose a twin, and wait until it has been tried."), true);
    else
        dv_view_model_run(
            &self->parent, NULL, save_twin, finish_twin,
            job_new(self, (Job){.path = g_strdup(path),
                                .architecture = g_strdup(self->state.probe->models[0].architecture),
                                .input = self->state.probe->input,
                                .replace = replace}),
            job_free);
}

DV_DEFINE_VIEW_MODEL(DvAssistantModel, dv_assistant_model, NULL, NULL, clear)
