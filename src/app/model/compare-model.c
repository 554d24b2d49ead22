#include "app/model/compare-model.h"

#include "app/model/campaign-model.h"
#include "base/file.h"
#include "compare/pairing.h"
#include "export/comparison-report.h"

#define USUAL_COUNT 100
#define REPORT_SECONDS 0.2

struct _DvCompareModel {
    DvViewModel parent;
    DvCompareState comparing;
    bool has_changed; /* Since the last start */
};

const DvCompareState *dv_compare_model_get(DvCompareModel *self)
{
    return &self->comparing;
}

/* ---- Choices ---- */

void dv_compare_model_note_change(DvCompareModel *self)
{
    self->has_changed = self->comparing.is_stale = true;
    dv_view_model_changed(&self->parent);
}

void dv_compare_model_set(DvCompareModel *self, DvCompareSlot slot, const char *path)
{
    char **paths = self->comparing.paths;
    g_free(paths[slot]);
    paths[slot] = *path ? dv_path_resolve(NULL, path) : NULL;
    if (slot == DV_COMPARE_SEEDS)
        g_clear_pointer(&paths[DV_COMPARE_LABELS], g_free);
    dv_compare_model_note_change(self);
}

void dv_compare_model_take(DvCompareModel *self, const char *const *paths)
{
    int n_models = 0;
    for (const char *const *path = paths; *path; path++)
        n_models += dv_draft_part_guess(*path) == DV_DRAFT_PART_MODEL;
    if (n_models > 2) {
        dv_view_model_notify(&self->parent, "%s",
                             _("Give two models: the reference, and then the candidate."));
        return;
    }
    DvCompareSlot next = n_models == 2 || !self->comparing.paths[DV_COMPARE_REFERENCE] ? DV_COMPARE_REFERENCE
                                                                                       : DV_COMPARE_CANDIDATE;
    for (DvDraftPart wanted = DV_DRAFT_PART_MODEL; wanted <= DV_DRAFT_PART_CLASSES; wanted++) {
        for (const char *const *path = paths; *path; path++) {
            if (dv_draft_part_guess(*path) != wanted)
                continue;
            /* A table with no other seeds is the seeds. */
            const bool is_seeds = wanted == DV_DRAFT_PART_SEEDS || !self->comparing.paths[DV_COMPARE_SEEDS];
            if (wanted == DV_DRAFT_PART_RECIPE)
                dv_view_model_notify(&self->parent,
                                     _("%s: This page takes no recipe. The command “compare” does."), *path);
            else if (wanted == DV_DRAFT_PART_CLASSES)
                dv_compare_model_set(self, DV_COMPARE_CLASSES, *path);
            else
                dv_compare_model_set(self,
                                     wanted == DV_DRAFT_PART_MODEL ? next++
                                     : is_seeds                    ? DV_COMPARE_SEEDS
                                                                   : DV_COMPARE_LABELS,
                                     *path);
        }
    }
}

void dv_compare_model_swap(DvCompareModel *self)
{
    char **paths = self->comparing.paths;
    char *reference = paths[DV_COMPARE_REFERENCE];
    paths[DV_COMPARE_REFERENCE] = paths[DV_COMPARE_CANDIDATE];
    paths[DV_COMPARE_CANDIDATE] = reference;
    dv_compare_model_note_change(self);
}

void dv_compare_model_set_preprocessing(DvCompareModel *self, const char *text)
{
    g_autoptr(GError) error = NULL;
    if (!g_str_equal(text, "auto"))
        dv_preprocessing_parse(text, &(DvPreprocessing){0}, &(DvScaling){0}, &error);
    if (!dv_view_model_check(&self->parent, error))
        return;
    g_free(self->comparing.preprocessing);
    self->comparing.preprocessing = g_strdup(text);
    dv_compare_model_note_change(self);
}

void dv_compare_model_set_count(DvCompareModel *self, int count)
{
    if (count == self->comparing.count)
        return;
    self->comparing.count = CLAMP(count, 1, 1000000);
    dv_compare_model_note_change(self);
}

static DvSource copy_seeds(const DvCompareState *comparing, const DvSource *usual)
{
    const DvSource given = {comparing->paths[DV_COMPARE_SEEDS],
                            .labels = comparing->paths[DV_COMPARE_LABELS]};
    return usual ? dv_source_override(usual, &given) : dv_source_copy(&given);
}

static void add_word(GString *command, const char *flag, const char *word)
{
    g_autofree char *quoted = word ? dv_path_quote(word) : NULL;
    if (quoted)
        g_string_append_printf(command, "%s %s", flag, quoted);
}

char *dv_compare_model_dup_command(DvCompareModel *self, const DvSource *usual)
{
    const DvCompareState *comparing = &self->comparing;
    g_auto(DvSource) seeds = copy_seeds(comparing, usual);
    g_autofree char *runtime = dv_runtime_choice_to_flags(comparing->runtime);
    GString *command = g_string_new("diverge-cli compare");
    add_word(command, "", comparing->paths[DV_COMPARE_REFERENCE]);
    add_word(command, "", comparing->paths[DV_COMPARE_CANDIDATE]);
    add_word(command, " --preprocessing", comparing->preprocessing);
    add_word(command, " --seeds", seeds.path);
    add_word(command, " --labels", seeds.labels);
    add_word(command, " --classes", comparing->paths[DV_COMPARE_CLASSES]);
    add_word(command, " --label-column", seeds.label_column);
    add_word(command, " --label-order",
             seeds.label_order == DV_LABEL_ORDER_AUTO ? NULL : dv_label_order_names[seeds.label_order]);
    g_string_append_printf(command, " --sample %d%s --out comparison", comparing->count, runtime);
    return g_string_free(command, FALSE);
}

/* ---- Comparing ---- */

typedef struct {
    DvCompareModel *model;
    DvDraft *draft;
    DvChoices choices;
    DvRuntimeChoice runtime;
    DvDevice device;
    gpointer task; /* To post its headway with */
    DvComparison *result;
    DvCatalog *catalog;
} Job;

static void take_headway(gpointer data, gconstpointer news)
{
    const DvHeadway *headway = news;
    DvCompareModel *self = ((const Job *)data)->model;
    self->comparing.so_far = headway->totals;
    dv_view_model_set_progress(&self->parent, _("Searching for splits"), CLAMP(headway->done, 0, 1));
    dv_view_model_changed(&self->parent);
}

static void on_headway(const DvHeadway *headway, void *data)
{
    const Job *job = data;
    if (dv_job_is_due(job->task, REPORT_SECONDS))
        dv_job_post(job->task, take_headway, headway, sizeof *headway);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    DvRunContext own = *context;
    own.device = job->device;
    own.runtime = &job->runtime;
    job->task = context->data;
    g_autofree char *folder = dv_campaigns_dup_new_folder();
    g_autoptr(DvRecorder) recorder = dv_pairing_start(job->draft, folder, &job->choices, own, error);
    if (!recorder || !dv_recorder_run(recorder, on_headway, job, error) ||
        g_cancellable_set_error_if_cancelled(context->cancellable, error))
        return false;
    job->result = dv_comparison_make(folder, recorder->suite, recorder->seeds, DV_USUAL_LIMITS, &own, error);
    job->catalog = job->result && dv_comparison_save(job->result, error)
                       ? dv_catalog_open(folder, context->cancellable, error)
                       : NULL;
    return job->catalog != NULL;
}

static void forget_result(DvCompareState *comparing)
{
    g_clear_pointer(&comparing->result, dv_comparison_unref);
    g_clear_pointer(&comparing->catalog, dv_catalog_unref);
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvCompareState *comparing = &job->model->comparing;
    forget_result(comparing);
    comparing->result = error ? NULL : g_steal_pointer(&job->result);
    comparing->catalog = g_steal_pointer(&job->catalog);
    comparing->is_stale = job->model->has_changed;
    dv_view_model_changed(&job->model->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_draft_free(job->draft);
    g_free(job->runtime.command);
    g_clear_pointer(&job->result, dv_comparison_unref);
    g_clear_pointer(&job->catalog, dv_catalog_unref);
}

void dv_compare_model_start(DvCompareModel *self, const DvSource *usual, DvDevice device)
{
    DvCompareState *comparing = &self->comparing;
    const bool has_models = comparing->paths[DV_COMPARE_REFERENCE] && comparing->paths[DV_COMPARE_CANDIDATE];
    if (!has_models || !(usual || comparing->paths[DV_COMPARE_SEEDS])) {
        dv_view_model_notify(&self->parent, "%s",
                             has_models ? _("Choose the seeds to compare them on.")
                                        : _("Give two models: the reference, and then the candidate."));
        return;
    }
    Job job = {self, dv_draft_new(), .runtime = *comparing->runtime, .device = device};
    job.runtime.command = g_strdup(job.runtime.command);
    job.draft->seeds = copy_seeds(comparing, usual);
    job.draft->classes = g_strdup(comparing->paths[DV_COMPARE_CLASSES]);
    for (int k = 0; k < 2; k++) {
        dv_draft_add(job.draft, DV_DRAFT_PART_MODEL, comparing->paths[k], NULL);
        dv_draft_set_preprocessing(job.draft, k, comparing->preprocessing, NULL);
    }
    dv_choices_set(&job.choices, dv_setting_find("sample"), comparing->count);
    comparing->so_far = (DvTotals){0};
    self->has_changed = false;
    dv_view_model_start(&self->parent, work, finish, DV_COPY(job), job_free);
    dv_view_model_set_progress(&self->parent, _("Reading the models"), 0);
}

DvCompareModel *dv_compare_model_new(const DvRuntimeChoice *runtime)
{
    DvCompareModel *self = g_object_new(dv_compare_model_get_type(), NULL);
    self->comparing =
        (DvCompareState){.preprocessing = g_strdup("auto"), .count = USUAL_COUNT, .runtime = runtime};
    return self;
}

static void clear(DvCompareModel *self)
{
    forget_result(&self->comparing);
    for (int slot = 0; slot < DV_N_COMPARE_SLOTS; slot++)
        g_free(self->comparing.paths[slot]);
    g_free(self->comparing.preprocessing);
}

DV_DEFINE_VIEW_MODEL(DvCompareModel, dv_compare_model, NULL, NULL, clear)
