#include "app/model/survey-model.h"

#include "coverage/profile.h"

static const DvSetting table[DV_N_SURVEY_OPTIONS] = {
    [DV_SURVEY_SET] =
        {
            "set",
            .kind = DV_KIND_CHOICE,
            .choices = DV_NAMES("seeds", "generated", "fgsm", "random", "cover", "explored"),
            .choice_labels = DV_NAMES(N_("All seeds"), N_("Generated"), N_("FGSM"), N_("Random"), N_("Cover"),
                                      N_("Explore's")),
            .label = N_("Coverage of"),
            .help = N_("The inputs whose layers and neurons are shown."),
        },
    [DV_SURVEY_COUNT] =
        {
            "count",
            .kind = DV_KIND_WHOLE,
            .low = 1,
            .high = 100000,
            .defaults = {100},
            .label = N_("Inputs of each kind"),
            .help = N_("How many inputs to generate with Explore's settings, to make by FGSM, to draw at "
                       "random, and to take from the search for the most coverage."),
        },
    [DV_SURVEY_SHOW] =
        {
            "show",
            .kind = DV_KIND_CHOICE,
            .choices = DV_NAMES("uncovered", "inputs", "classes"),
            .choice_labels = DV_NAMES(N_("Not covered"), N_("Two inputs"), N_("Two classes")),
            .label = N_("Neurons"),
            .help = N_("Show those that nothing has covered, or those above the threshold in two inputs or "
                       "in the means of two classes."),
        },
    [DV_SURVEY_FIRST_INPUT] =
        {
            "first-input",
            .kind = DV_KIND_WHOLE,
            .high = G_MAXINT,
            .label = N_("First input"),
            .help = N_("The index of a seed."),
        },
    [DV_SURVEY_SECOND_INPUT] =
        {
            "second-input",
            .kind = DV_KIND_WHOLE,
            .high = G_MAXINT,
            .defaults = {1},
            .label = N_("Second input"),
            .help = N_("The index of a seed."),
        },
    [DV_SURVEY_FIRST_CLASS] =
        {
            "first-class",
            .kind = DV_KIND_WHOLE,
            .high = G_MAXINT,
            .counts = DV_COUNTS_CLASSES,
            .label = N_("First class"),
            .help = N_("Seeds without a label go by the first model's answer."),
        },
    [DV_SURVEY_SECOND_CLASS] =
        {
            "second-class",
            .kind = DV_KIND_WHOLE,
            .high = G_MAXINT,
            .counts = DV_COUNTS_CLASSES,
            .defaults = {1},
            .label = N_("Second class"),
            .help = N_("Seeds without a label go by the first model's answer."),
        },
};

/* What the details are read for. */
typedef struct {
    DvNeuronId neuron;
    int inputs[2]; /* -1 unless they are shown */
} Question;

struct _DvSurveyModel {
    DvViewModel parent;
    DvSetupModel *setup;
    DvOptionsModel *options;
    DvSurvey survey;

    /* What the results are for. The seeds of a workspace can only grow, so their number tells them apart. */
    int n_seeds;
    DvDevice device;
    bool is_measured; /* Under the next two, though perhaps stopped or failed */
    DvSettings settings;
    int count;
    GCancellable *asking; /* NULL unless the details are for the question */
    Question question;
};

/* Each kind uses the fields that it needs. */
typedef struct {
    DvSurveyModel *model;
    DvSuite *suite;
    DvSeeds *seeds;
    DvDevice device;
    DvSettings settings;
    int count;
    bool has_census;
    DvCensus *census;
    DvRivals *rivals;
    char *no_profile;

    int inputs[2];
    DvSurveyDetails details;
} Job;

static void clear_details(DvSurveyDetails *details)
{
    dv_best_seeds_clear(&details->best);
    g_free(details->pair[0]);
    g_free(details->pair[1]);
    g_free(details->failure);
    *details = (DvSurveyDetails){0};
}

static Job *job_new(DvSurveyModel *self)
{
    const DvSetup *setup = self->survey.setup;
    const Job job = {self, dv_suite_ref(setup->suite), dv_seeds_ref(setup->seeds), setup->device,
                     .settings = setup->params.settings};
    return DV_COPY(job);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    clear_details(&job->details);
    g_clear_pointer(&job->census, dv_census_free);
    g_clear_pointer(&job->rivals, dv_rivals_free);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    g_clear_pointer(&job->suite, dv_suite_unref);
    g_free(job->no_profile);
}

/* ---- Measuring ---- */

static void take_census(gpointer data, gconstpointer news)
{
    Job *job = data;
    DvSurvey *survey = &job->model->survey;
    g_clear_pointer(&survey->census, dv_census_free);
    survey->census = g_steal_pointer(&job->census);
    survey->census_rule = dv_settings_get_coverage_rule(&job->settings);
    dv_view_model_queue_update(&job->model->parent);
}

static void take_rivals(gpointer data, gconstpointer news)
{
    Job *job = data;
    g_clear_pointer(&job->model->survey.rivals, dv_rivals_free);
    job->model->survey.rivals = g_steal_pointer(&job->rivals);
}

static void finish_measuring(gpointer data, const GError *error)
{
    Job *job = data;
    g_free(job->model->survey.no_profile);
    job->model->survey.no_profile = g_steal_pointer(&job->no_profile);
}

static bool measure(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const int seeds = dv_seeds_count(job->seeds);
    g_autoptr(DvRunner) runner = dv_runner_new(
        job->suite, job->device, (DvLoad){seeds + 40.0 * job->count, 1, context->threads}, 1, error);
    if (!runner)
        return false;
    if (!job->has_census) {
        job->census = dv_census_take(runner, job->seeds, seeds, dv_settings_get_coverage_rule(&job->settings),
                                     context, error);
        if (!job->census)
            return false;
        dv_job_post(context->data, take_census, NULL, 0);
    }
    job->rivals = dv_rivals_gather(runner, job->seeds, &job->settings, job->count, context, error);
    if (!job->rivals ||
        !dv_rivals_add_cover(job->rivals, runner, job->seeds, &job->settings, job->count, context, error))
        return false;
    dv_job_post(context->data, take_rivals, NULL, 0);

    g_autoptr(GError) trouble = NULL;
    if (!dv_profile_get(runner, DV_UNIT_CHANNEL, context, &trouble))
        job->no_profile = g_utf8_make_valid(trouble->message, -1);
    return true;
}

static bool answers(const DvSurvey *survey, DvCoverageRule measured)
{
    const DvCoverageRule rule = dv_setup_get_rule(survey->setup);
    return dv_rule_is_plain(rule) || dv_rules_equal(measured, rule);
}

static void forget_results(DvSurveyModel *self)
{
    dv_cancellable_clear(&self->asking);
    clear_details(&self->survey.details);
    g_clear_pointer(&self->survey.census, dv_census_free);
    g_clear_pointer(&self->survey.rivals, dv_rivals_free);
    g_clear_pointer(&self->survey.no_profile, g_free);
    self->is_measured = false;
}

void dv_survey_model_start(DvSurveyModel *self)
{
    const DvSurvey *survey = &self->survey;
    dv_view_model_flush(&self->parent);
    if (!survey->setup->suite)
        return;
    Job *job = job_new(self);
    self->is_measured = true;
    self->settings = job->settings;
    self->count = job->count = dv_options_get(survey->options, DV_SURVEY_COUNT);
    job->has_census = survey->census && answers(survey, survey->census_rule);
    dv_view_model_start(&self->parent, measure, finish_measuring, job, job_free);
}

/* ---- Details ---- */

static bool read_details(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    DvSurveyDetails *details = &job->details;
    if (!dv_best_seeds_read(&details->best, job->suite, job->seeds, error))
        return false;
    if (job->inputs[0] < 0)
        return true;
    g_autoptr(DvRunner) runner = dv_runner_new(job->suite, job->device, (DvLoad){2, 1, 1}, 1, error);
    details->pair[0] = runner ? dv_neurons_dup_for_seed(runner, job->seeds, job->inputs[0], error) : NULL;
    details->pair[1] =
        details->pair[0] ? dv_neurons_dup_for_seed(runner, job->seeds, job->inputs[1], error) : NULL;
    return details->pair[1] != NULL;
}

static void take_details(gpointer data, const GError *error)
{
    Job *job = data;
    DvSurveyDetails *details = &job->model->survey.details;
    clear_details(details);
    *details = job->details;
    details->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    job->details = (DvSurveyDetails){0};
    dv_view_model_changed(&job->model->parent);
}

static void ask_for_details(DvSurveyModel *self)
{
    const DvSurvey *survey = &self->survey;
    const DvNeuronId chosen = survey->setup->chosen;
    Question question = {chosen, {-1, -1}};
    for (int i = 0; dv_options_get(survey->options, DV_SURVEY_SHOW) == DV_SHOW_INPUTS && i < 2; i++)
        question.inputs[i] = dv_options_get(survey->options, DV_SURVEY_FIRST_INPUT + i);
    if (self->asking && memcmp(&question, &self->question, sizeof question) == 0)
        return;
    self->question = question;

    Job *job = job_new(self);
    memcpy(job->inputs, question.inputs, sizeof job->inputs);
    dv_exciters_clear(job->details.best.exciters);
    if (chosen.model >= 0)
        memcpy(job->details.best.exciters,
               survey->census->exciters[job->suite->models[chosen.model].first_neuron + chosen.neuron],
               sizeof job->details.best.exciters);
    dv_view_model_run(&self->parent, dv_cancellable_renew(&self->asking), read_details, take_details, job,
                      job_free);
}

/* ---- What to show ---- */

const DvRivals *dv_survey_get_rivals(const DvSurvey *survey)
{
    return survey->rivals && answers(survey, survey->rivals->rule) ? survey->rivals : NULL;
}

const DvCoverage *dv_survey_get_coverage(const DvSurvey *survey)
{
    const int set = dv_options_get(survey->options, DV_SURVEY_SET);
    if (set == DV_SET_EXPLORED)
        return survey->explored->outcomes ? survey->explored->outcomes->coverage : NULL;
    if (set == DV_SET_SEEDS)
        return survey->census && answers(survey, survey->census_rule) ? survey->census->coverage : NULL;
    return dv_survey_get_rivals(survey) ? survey->rivals->samples[set - 1].coverage : NULL;
}

bool dv_survey_get_heatmap(const DvSurvey *survey, DvHeatmap *heatmap)
{
    const DvShow show = dv_options_get(survey->options, DV_SURVEY_SHOW);
    const DvCoverage *coverage = dv_survey_get_coverage(survey);
    const float *pair[2] = {NULL};
    for (int i = 0; coverage && i < 2; i++)
        pair[i] = show == DV_SHOW_UNCOVERED ? coverage->highest
                  : show == DV_SHOW_INPUTS  ? survey->details.pair[i]
                  : survey->census
                      ? survey->census->classes[dv_options_get(survey->options, DV_SURVEY_FIRST_CLASS + i)]
                      : NULL;
    *heatmap = (DvHeatmap){coverage,
                           pair[0],
                           pair[1],
                           dv_setup_get_rule(survey->setup),
                           show == DV_SHOW_UNCOVERED ? DV_HEAT_UNCOVERED : DV_HEAT_SHARED,
                           .chosen = survey->setup->chosen,
                           .hovered = DV_NO_NEURON_ID};
    for (int k = 0; k < DV_MAX_MODELS; k++)
        heatmap->pushed[k] = DV_NO_NEURON;
    return pair[0] && pair[1];
}

void dv_survey_model_choose_uncovered(DvSurveyModel *self)
{
    const DvSetup *setup = self->survey.setup;
    const DvCoverage *coverage = dv_survey_get_coverage(&self->survey);
    DvNeuronId first = DV_NO_NEURON_ID;
    DvNeuronId next = DV_NO_NEURON_ID;
    for (int k = 0; coverage && k < setup->suite->n_models; k++) {
        const DvLayers *layers = setup->suite->models[k].layers;
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
            g_autofree float *shares = dv_coverage_dup_shares(coverage, dv_setup_get_rule(setup), k, layer);
            for (int c = 0; c < layer->shape.channels; c++) {
                const DvNeuronId id = {k, layer->first_neuron + c};
                const bool is_later =
                    k > setup->chosen.model || (k == setup->chosen.model && id.neuron > setup->chosen.neuron);
                first = shares[c] == 0 && first.model < 0 ? id : first;
                next = shares[c] == 0 && next.model < 0 && is_later ? id : next;
            }
        }
    }
    if (first.model >= 0)
        dv_setup_model_choose(self->setup, next.model >= 0 ? next : first);
    else if (coverage)
        dv_view_model_notify(&self->parent, _("Something of every channel is covered."));
}

/* ---- The object ---- */

static void update(DvSurveyModel *self)
{
    const DvSetup *setup = self->survey.setup;
    if (!setup->suite)
        return;
    if (self->n_seeds != dv_seeds_count(setup->seeds) || self->device != setup->device) {
        self->n_seeds = dv_seeds_count(setup->seeds);
        self->device = setup->device;
        forget_results(self);
        dv_view_model_stop(&self->parent);
    }
    if (dv_view_model_is_hidden(&self->parent) && dv_view_model_is_busy(&self->parent)) {
        self->is_measured = false;
        dv_view_model_stop(&self->parent);
    }
    if (!dv_view_model_is_active(&self->parent))
        return;

    /* Under the plain rule the threshold needs no new measuring. */
    DvSettings now = setup->params.settings;
    if (dv_rule_is_plain(dv_setup_get_rule(setup)))
        now.threshold = self->settings.threshold;
    if (!self->is_measured || !dv_settings_equal(&now, &self->settings) ||
        self->count != dv_options_get(self->survey.options, DV_SURVEY_COUNT))
        dv_survey_model_start(self);
    if (self->survey.census)
        ask_for_details(self);
}

DvSurveyModel *dv_survey_model_new(DvSetupModel *setup, DvOutcomesModel *outcomes)
{
    DvSurveyModel *self = g_object_new(dv_survey_model_get_type(), NULL);
    self->setup = setup;
    self->options = dv_view_model_add_part(
        &self->parent, dv_options_model_new(setup, dv_options_make(table, DV_N_SURVEY_OPTIONS)));
    self->survey = (DvSurvey){dv_setup_model_get(setup), dv_outcomes_model_get(outcomes),
                              .options = dv_options_model_get(self->options)};
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(outcomes));
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(self->options));
    return self;
}

const DvSurvey *dv_survey_model_get(DvSurveyModel *self)
{
    return &self->survey;
}

DvOptionsModel *dv_survey_model_get_options(DvSurveyModel *self)
{
    return self->options;
}

DV_DEFINE_VIEW_MODEL(DvSurveyModel, dv_survey_model, update, NULL, forget_results)
