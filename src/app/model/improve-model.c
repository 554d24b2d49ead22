#include "app/model/improve-model.h"

#include "base/file.h"
#include "draw/improve-plots.h"
#include "export/improved.h"

struct _DvImproveModel {
    DvViewModel parent;
    DvImproving improving;
    DvMarks *marks; /* On the findings */
    bool findings_are_temporary;
    bool demonstrates;              /* The last search for pollution was the demonstration */
    char *asked[DV_N_IMPROVEMENTS]; /* All that each result depends on, in words, as it was at the start */
};

/* Each kind uses the fields that it needs. */
typedef struct {
    DvImproveModel *model;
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
} Job;

static char *describe_choices(DvImproveModel *self)
{
    const DvImproving *improving = &self->improving;
    g_autofree char *command = dv_improve_model_dup_command(self);
    return g_strdup_printf(
        "%s %d", command,
        improving->shown == DV_IMPROVE_RETRAIN && improving->findings ? improving->findings->total : 0);
}

static void note_choices(DvImproveModel *self)
{
    g_free(self->asked[self->improving.shown]);
    self->asked[self->improving.shown] = describe_choices(self);
}

bool dv_improve_model_is_stale(DvImproveModel *self)
{
    const DvImproving *improving = &self->improving;
    const bool has_result =
        improving->shown == DV_IMPROVE_RETRAIN ? improving->standings != NULL : improving->pollution != NULL;
    g_autofree char *now = has_result ? describe_choices(self) : NULL;
    return now && !g_str_equal(now, self->asked[improving->shown]);
}

static Job *job_new(DvImproveModel *self)
{
    const DvImproving *improving = &self->improving;
    const DvSetup *setup = improving->setup;
    const Job job = {self,
                     dv_suite_ref(setup->suite),
                     dv_seeds_ref(setup->seeds),
                     dv_source_copy(&improving->data),
                     *dv_options_model_get(improving->options[improving->shown]),
                     setup->choices,
                     .device = setup->device};
    return DV_COPY(job);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->retrained, dv_retrained_free);
    g_clear_pointer(&job->pollution, dv_pollution_unref);
    g_clear_pointer(&job->suspects, g_array_unref);
    g_clear_pointer(&job->marks, dv_marks_unref);
    dv_source_clear(&job->data);
    dv_seeds_unref(job->seeds);
    dv_suite_unref(job->suite);
    g_free(job->folder);
}

void dv_improve_model_show(DvImproveModel *self, DvImprovement shown)
{
    self->improving.shown = shown;
    dv_view_model_changed(&self->parent);
}

void dv_improve_model_set_data(DvImproveModel *self, const char *path, bool are_labels)
{
    DvSource *data = &self->improving.data;
    g_clear_pointer(&data->labels, g_free);
    if (!are_labels)
        g_clear_pointer(&data->path, g_free);
    *(are_labels ? &data->labels : &data->path) = *path ? g_strdup(path) : NULL;
    dv_view_model_changed(&self->parent);
}

/* ---- Retraining ---- */

static void forget_findings(DvImproveModel *self)
{
    g_clear_pointer(&self->improving.findings, dv_selection_unref);
    g_clear_pointer(&self->marks, dv_marks_unref);
}

void dv_improve_model_offer(DvImproveModel *self, DvSelection *findings, DvMarks *marks, bool temporary)
{
    const DvSuite *suite = self->improving.setup->suite;
    forget_findings(self);
    if (suite && findings && dv_description_check_models(findings->catalog->run, suite, NULL)) {
        self->improving.findings = dv_selection_ref(findings);
        self->marks = dv_marks_ref(marks);
        self->findings_are_temporary = temporary;
    }
    dv_view_model_changed(&self->parent);
}

static void take_standings(gpointer data, gconstpointer standings)
{
    DvImproving *improving = &((const Job *)data)->model->improving;
    g_free(improving->standings);
    improving->standings = g_memdup2(standings, sizeof(DvStandings));
}

static void post_standings(const DvStandings *standings, void *data)
{
    dv_job_post(data, take_standings, standings, sizeof *standings);
}

static bool retrain(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    g_autoptr(DvSeeds) training = dv_suite_open_labelled(job->suite, &job->data, error);
    g_autoptr(DvCatalog) catalog =
        training ? dv_catalog_open(job->folder, context->cancellable, error) : NULL;
    const DvRetraining retraining = {job->suite, catalog,      job->marks,    training,
                                     job->seeds, job->options, post_standings};
    job->retrained = catalog ? dv_retrain(&retraining, context, error) : NULL;
    return job->retrained != NULL;
}

static void finish_retraining(gpointer data, const GError *error)
{
    Job *job = data;
    job->model->improving.retrained = g_steal_pointer(&job->retrained);
}

static void forget_retraining(DvImproving *improving)
{
    g_clear_pointer(&improving->standings, g_free);
    g_clear_pointer(&improving->retrained, dv_retrained_free);
    g_clear_pointer(&improving->saved, g_free);
}

void dv_improve_model_retrain(DvImproveModel *self)
{
    DvImproving *improving = &self->improving;
    dv_improve_model_show(self, DV_IMPROVE_RETRAIN);
    if (!improving->findings) {
        dv_view_model_notify(&self->parent,
                             _("Retraining needs findings. Run a campaign, or open a run's folder."));
        return;
    }
    forget_retraining(improving);
    Job *job = job_new(self);
    job->folder = g_strdup(improving->findings->catalog->run->folder);
    job->marks = dv_marks_ref(self->marks);
    note_choices(self);
    dv_view_model_start(improving->jobs[DV_IMPROVE_RETRAIN], retrain, finish_retraining, job, job_free);
}

/* ---- Pollution ---- */

static bool inquire(gpointer data, const DvRunContext *context, GError **error)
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

static void finish_inquiry(gpointer data, const GError *error)
{
    Job *job = data;
    job->model->improving.pollution = error ? NULL : g_steal_pointer(&job->pollution);
    job->model->improving.suspects = g_steal_pointer(&job->suspects);
}

static void forget_pollution(DvImproving *improving)
{
    g_clear_pointer(&improving->pollution, dv_pollution_unref);
    g_clear_pointer(&improving->suspects, g_array_unref);
}

void dv_improve_model_find_pollution(DvImproveModel *self, bool demonstrate)
{
    if (!self->improving.setup->suite)
        return;
    forget_pollution(&self->improving);
    dv_improve_model_show(self, DV_IMPROVE_POLLUTION);
    Job *job = job_new(self);
    job->demonstrates = self->demonstrates = demonstrate;
    note_choices(self);
    dv_view_model_start(self->improving.jobs[DV_IMPROVE_POLLUTION], inquire, finish_inquiry, job, job_free);
}

/* ---- Saving ---- */

static bool save(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    return job->retrained ? dv_export_retrained(job->retrained, job->folder, error)
                          : dv_export_suspects(job->pollution, job->folder, error);
}

static void finish_saving(gpointer data, const GError *error)
{
    Job *job = data;
    DvImproving *improving = &job->model->improving;
    g_autofree char *name = g_filename_display_basename(job->folder);
    if (!dv_view_model_check(&job->model->parent, error))
        return;
    dv_view_model_notify(&job->model->parent,
                         job->retrained ? _("Saved the model and its suite in “%s”")
                                        : _("Exported the ranking to “%s”"),
                         name);
    dv_view_model_offer_file(&job->model->parent, job->folder);
    if (job->retrained && improving->retrained && improving->retrained->model == job->retrained->model) {
        g_free(improving->saved);
        improving->saved = g_steal_pointer(&job->folder);
        dv_view_model_changed(&job->model->parent);
    }
}

void dv_improve_model_save(DvImproveModel *self, const char *folder)
{
    const DvImproving *improving = &self->improving;
    const DvRetrained *retrained = improving->shown == DV_IMPROVE_RETRAIN ? improving->retrained : NULL;
    if (!retrained && !(improving->shown == DV_IMPROVE_POLLUTION && improving->pollution)) {
        dv_view_model_notify(&self->parent, _("There is nothing to save yet."));
        return;
    }
    Job *job = job_new(self);
    job->folder = g_strdup(folder);
    if (retrained)
        job->retrained = DV_COPY((DvRetrained){retrained->standings, g_bytes_ref(retrained->model),
                                               cJSON_Duplicate(retrained->suite, true)});
    else
        job->pollution = dv_pollution_ref(improving->pollution);
    dv_view_model_run(&self->parent, NULL, save, finish_saving, job, job_free);
}

/* ---- The command ---- */

static void add_word(GString *command, const char *flag, const char *word)
{
    g_autofree char *quoted = word ? dv_path_quote(word) : NULL;
    if (quoted)
        g_string_append_printf(command, "%s %s", flag, quoted);
}

static void add_retraining(GString *command, const DvImproveModel *self, const DvSource *seeds)
{
    const DvSelection *findings = self->improving.findings;
    add_word(command, " retrain",
             findings && !self->findings_are_temporary ? findings->catalog->run->folder : "RUN");
    add_word(command, " --suite", dv_suite_get_address(self->improving.setup->suite));
    dv_source_append_flags(seeds, "test", "test-", command);
}

/* Only a score that generates inputs has a use for seeds and for the search's settings. */
static void add_inquiry(GString *command, const DvImproving *improving, const DvSource *seeds)
{
    const DvSetup *setup = improving->setup;
    DvChoices search = setup->choices;
    dv_choices_take_campaign(&search, &(DvChoices){0});
    g_autofree char *flags = dv_choices_to_flags(&search);
    add_word(command, " pollution", dv_suite_get_address(setup->suite));
    g_string_append(command, dv_setup_get_device_flag(setup));
    if (dv_options_get(dv_options_model_get(improving->options[DV_IMPROVE_POLLUTION]), DV_POLLUTION_SCORE) ==
        DV_SUSPICION_MARGIN)
        return;
    add_word(command, " --seeds", seeds->path);
    g_string_append(command, flags);
}

char *dv_improve_model_dup_command(DvImproveModel *self)
{
    const DvImproving *improving = &self->improving;
    const DvSource *own = &improving->setup->suite->seeds;
    const DvSource *seeds = dv_seeds_get_source(improving->setup->seeds);
    const bool retrains = improving->shown == DV_IMPROVE_RETRAIN;
    const DvSource none = {0};
    if (dv_source_equal(seeds, own))
        seeds = &none;

    GString *command = g_string_new("diverge-cli");
    if (retrains)
        add_retraining(command, self, seeds);
    else if (self->demonstrates)
        g_string_append(command, " pollution --demo");
    else
        add_inquiry(command, improving, seeds);
    const DvSource *data = retrains || !self->demonstrates ? &improving->data : &none;
    dv_source_append_flags(data, "data", "", command);
    g_autofree char *flags = dv_options_to_flags(dv_options_model_get(improving->options[improving->shown]));
    g_string_append_printf(command, "%s --out %s", flags, retrains ? "retrained" : "suspects");
    return g_string_free(command, FALSE);
}

/* ---- The object ---- */

DvImproveModel *dv_improve_model_new(DvSetupModel *setup)
{
    DvImproveModel *self = g_object_new(dv_improve_model_get_type(), NULL);
    DvImproving *improving = &self->improving;
    const DvOptions options[DV_N_IMPROVEMENTS] = {dv_retrain_options_make(), dv_pollution_options_make()};
    improving->setup = dv_setup_model_get(setup);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    for (DvImprovement which = 0; which < DV_N_IMPROVEMENTS; which++) {
        improving->options[which] =
            dv_view_model_add_part(&self->parent, dv_options_model_new(setup, options[which]));
        improving->jobs[which] =
            dv_view_model_add_part(&self->parent, g_object_new(DV_TYPE_VIEW_MODEL, NULL));
        dv_view_model_follow(&self->parent, DV_VIEW_MODEL(improving->options[which]));
        dv_view_model_follow(&self->parent, improving->jobs[which]);
    }
    return self;
}

const DvImproving *dv_improve_model_get(DvImproveModel *self)
{
    return &self->improving;
}

static void clear(DvImproveModel *self)
{
    forget_findings(self);
    forget_retraining(&self->improving);
    forget_pollution(&self->improving);
    dv_source_clear(&self->improving.data);
    for (DvImprovement which = 0; which < DV_N_IMPROVEMENTS; which++)
        g_free(self->asked[which]);
}

DV_DEFINE_VIEW_MODEL(DvImproveModel, dv_improve_model, NULL, NULL, clear)
