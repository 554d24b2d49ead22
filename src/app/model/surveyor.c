#include "app/model/surveyor.h"

#include "coverage/profile.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static const DvSetting table[DV_N_SURVEY_OPTIONS] = {
    [DV_SURVEY_SET] =
        {
            "set",
            .kind = DV_KIND_CHOICE,
            .choices = NAMES("seeds", "generated", "fgsm", "random", "explored"),
            .choice_labels =
                NAMES(N_("All seeds"), N_("Generated"), N_("FGSM"), N_("Random"), N_("Explore's")),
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
            .help = N_("How many inputs to generate with Explore's settings, to make by FGSM, and to draw at "
                       "random."),
        },
    [DV_SURVEY_SHOW] =
        {
            "show",
            .kind = DV_KIND_CHOICE,
            .choices = NAMES("uncovered", "inputs", "classes"),
            .choice_labels = NAMES(N_("Not covered"), N_("Two inputs"), N_("Two classes")),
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

struct DvSurveyBase {
    DvSuite *suite;
    DvSeeds *seeds;
    DvDevice device;
    DvRunner *runner; /* The first job makes it */
};

static void base_clear(gpointer data)
{
    DvSurveyBase *base = data;
    g_clear_pointer(&base->runner, dv_runner_free);
    dv_seeds_unref(base->seeds);
    dv_suite_unref(base->suite);
}

static void base_unref(DvSurveyBase *base)
{
    g_atomic_rc_box_release_full(base, base_clear);
}

static const DvState *get_state(const DvSurveyor *self)
{
    return dv_session_get_state(self->measuring.session);
}

DvSurveyor *dv_surveyor_new(DvSession *session)
{
    DvSurveyor *self = g_new(DvSurveyor, 1);
    *self =
        (DvSurveyor){dv_options_make(table, DV_N_SURVEY_OPTIONS), dv_chore_make(session, DV_CHANGED_SURVEY),
                     dv_chore_make(session, DV_CHANGED_SURVEY), .excited = DV_NO_NEURON_ID};
    return self;
}

static void clear_details(DvInput *exciters, float **pair)
{
    for (int i = 0; i < DV_N_EXCITERS; i++) {
        dv_input_clear(&exciters[i]);
        exciters[i] = (DvInput){0};
    }
    g_clear_pointer(&pair[0], g_free);
    g_clear_pointer(&pair[1], g_free);
}

void dv_surveyor_reset(DvSurveyor *self)
{
    dv_chore_stop(&self->measuring);
    dv_chore_stop(&self->looking);
    clear_details(self->exciters, self->pair);
    g_clear_pointer(&self->census, dv_census_free);
    g_clear_pointer(&self->rivals, dv_rivals_free);
    g_clear_pointer(&self->no_profile, g_free);
    g_clear_pointer(&self->base, base_unref);
    self->measured.stands = self->looked.stands = false;
    self->excited = DV_NO_NEURON_ID;
    for (int i = DV_SURVEY_FIRST_INPUT; i < DV_N_SURVEY_OPTIONS; i++)
        self->options.values[i] = table[i].defaults[0];
}

void dv_surveyor_free(DvSurveyor *self)
{
    dv_surveyor_reset(self);
    dv_chore_clear(&self->measuring);
    dv_chore_clear(&self->looking);
    g_free(self);
}

/* Each kind uses the fields that it needs. */
typedef struct {
    DvSurveyor *surveyor;
    DvSurveyBase *base;
    DvSettings settings;
    int count;
    bool has_census;
    DvCensus *census;
    DvRivals *rivals;
    char *no_profile;

    DvNeuronId neuron;
    int inputs[2], exciting[DV_N_EXCITERS];
    DvInput exciters[DV_N_EXCITERS];
    float *pair[2];
} Job;

static Job *job_new(Job job)
{
    job.base = g_atomic_rc_box_acquire(job.base);
    return g_memdup2(&job, sizeof job);
}

static void job_free(void *data)
{
    Job *job = data;
    clear_details(job->exciters, job->pair);
    g_clear_pointer(&job->census, dv_census_free);
    g_clear_pointer(&job->rivals, dv_rivals_free);
    g_free(job->no_profile);
    base_unref(job->base);
    g_free(job);
}

/* ---- Measuring ---- */

static void take_results(void *data)
{
    Job *job = data;
    DvSurveyor *self = job->surveyor;
    if (job->census) {
        g_clear_pointer(&self->census, dv_census_free);
        self->census = g_steal_pointer(&job->census);
        self->census_rule = dv_settings_get_coverage_rule(&job->settings);
    }
    if (job->rivals) {
        g_clear_pointer(&self->rivals, dv_rivals_free);
        self->rivals = g_steal_pointer(&job->rivals);
    }
    g_free(self->no_profile);
    self->no_profile = g_steal_pointer(&job->no_profile);
}

static bool measure(void *data, const DvRunContext *context, GError **error)
{
    static const DvChoreKind news = {.finish = take_results, .free = job_free};
    Job *job = data;
    DvSurveyBase *base = job->base;
    const int seeds = dv_seeds_count(base->seeds);
    if (!base->runner)
        base->runner = dv_runner_new(base->suite, base->device,
                                     (DvLoad){seeds + 40.0 * job->count, 1, context->threads}, 1, error);
    if (!base->runner)
        return false;
    if (!job->has_census) {
        DvCensus *census = dv_census_take(base->runner, base->seeds, seeds,
                                          dv_settings_get_coverage_rule(&job->settings), context, error);
        if (!census)
            return false;
        dv_chore_post(context->data, &news,
                      job_new((Job){job->surveyor, base, job->settings, .census = census}));
    }
    DvRivals *rivals =
        dv_rivals_gather(base->runner, base->seeds, &job->settings, job->count, context, error);
    if (!rivals)
        return false;
    dv_chore_post(context->data, &news, job_new((Job){job->surveyor, base, .rivals = rivals}));

    g_autoptr(GError) trouble = NULL;
    if (!dv_profile_get(base->runner, DV_UNIT_CHANNEL, context, &trouble))
        job->no_profile = g_utf8_make_valid(trouble->message, -1);
    return true;
}

static bool answers(DvCoverageRule measured, const DvSurveyor *self)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&get_state(self)->params.settings);
    return dv_rule_is_plain(rule) || dv_rules_equal(measured, rule);
}

void dv_surveyor_start(DvSurveyor *self)
{
    static const DvChoreKind kind = {measure, take_results, job_free};
    const DvState *state = get_state(self);
    if (!state->suite)
        return;
    if (!self->base) {
        self->base = g_atomic_rc_box_new(DvSurveyBase);
        *self->base =
            (DvSurveyBase){dv_suite_ref(state->suite), dv_seeds_ref(state->seeds), .device = state->device};
    }
    self->measured.stands = true;
    self->measured.settings = state->params.settings;
    self->measured.count = dv_options_get(&self->options, DV_SURVEY_COUNT);
    dv_chore_start(&self->measuring, &kind,
                   job_new((Job){self, self->base, self->measured.settings, self->measured.count,
                                 .has_census = self->census && answers(self->census_rule, self)}));
}

void dv_surveyor_stop(DvSurveyor *self)
{
    dv_chore_stop(&self->measuring);
    dv_session_emit(self->measuring.session, DV_CHANGED_SURVEY);
}

/* ---- Details ---- */

static bool look(void *data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    const DvSurveyBase *base = job->base;
    for (int i = 0; i < DV_N_EXCITERS && job->exciting[i] >= 0; i++) {
        job->exciters[i] = dv_input_make(base->suite->input, base->suite->features);
        if (!dv_seeds_read_input(base->seeds, job->exciting[i], &job->exciters[i], error))
            return false;
    }
    if (job->inputs[0] < 0)
        return true;
    g_autoptr(DvRunner) runner = dv_runner_fork(base->runner, 1, error);
    job->pair[0] = runner ? dv_neurons_dup_for_seed(runner, base->seeds, job->inputs[0], error) : NULL;
    job->pair[1] = job->pair[0] ? dv_neurons_dup_for_seed(runner, base->seeds, job->inputs[1], error) : NULL;
    return job->pair[1] != NULL;
}

static void take_details(void *data)
{
    Job *job = data;
    DvSurveyor *self = job->surveyor;
    clear_details(self->exciters, self->pair);
    self->excited = job->neuron;
    for (int i = 0; i < DV_N_EXCITERS; i++) {
        self->exciters[i] = job->exciters[i];
        job->exciters[i] = (DvInput){0};
    }
    for (int i = 0; i < 2; i++)
        self->pair[i] = g_steal_pointer(&job->pair[i]);
}

static void freshen_details(DvSurveyor *self)
{
    static const DvChoreKind kind = {look, take_details, job_free};
    const DvNeuronId chosen = get_state(self)->chosen;
    Job job = {self, self->base, .neuron = chosen};
    for (int i = 0; i < 2; i++)
        job.inputs[i] = dv_options_get(&self->options, DV_SURVEY_SHOW) == DV_SHOW_INPUTS
                            ? dv_options_get(&self->options, DV_SURVEY_FIRST_INPUT + i)
                            : -1;
    if (self->looked.stands && self->looked.neuron.model == chosen.model &&
        self->looked.neuron.neuron == chosen.neuron &&
        memcmp(self->looked.inputs, job.inputs, sizeof job.inputs) == 0)
        return;
    for (int i = 0; i < DV_N_EXCITERS; i++)
        job.exciting[i] =
            chosen.model < 0
                ? -1
                : self->census
                      ->exciters[self->base->suite->models[chosen.model].first_neuron + chosen.neuron][i]
                      .input;
    self->looked.stands = true;
    self->looked.neuron = chosen;
    memcpy(self->looked.inputs, job.inputs, sizeof job.inputs);
    dv_chore_start(&self->looking, &kind, job_new(job));
}

void dv_surveyor_freshen(DvSurveyor *self)
{
    /* Under the plain rule the threshold needs no new measuring. */
    DvSettings now = get_state(self)->params.settings;
    if (dv_rule_is_plain(dv_settings_get_coverage_rule(&now)))
        now.threshold = self->measured.settings.threshold;
    if (!self->measured.stands || !dv_settings_equal(&now, &self->measured.settings) ||
        self->measured.count != dv_options_get(&self->options, DV_SURVEY_COUNT))
        dv_surveyor_start(self);
    if (self->census)
        freshen_details(self);
}

/* ---- What to show ---- */

const DvRivals *dv_surveyor_get_rivals(const DvSurveyor *self)
{
    return self->rivals && answers(self->rivals->rule, self) ? self->rivals : NULL;
}

const DvCoverage *dv_surveyor_get_coverage(const DvSurveyor *self)
{
    const int set = dv_options_get(&self->options, DV_SURVEY_SET);
    if (set == DV_SET_EXPLORED)
        return get_state(self)->suite ? get_state(self)->outcomes->coverage : NULL;
    if (set == DV_SET_SEEDS)
        return self->census && answers(self->census_rule, self) ? self->census->coverage : NULL;
    return dv_surveyor_get_rivals(self) ? self->rivals->samples[set - 1].coverage : NULL;
}

bool dv_surveyor_get_heatmap(const DvSurveyor *self, DvHeatmap *heatmap)
{
    const DvShow show = dv_options_get(&self->options, DV_SURVEY_SHOW);
    const DvCoverage *coverage = dv_surveyor_get_coverage(self);
    const float *pair[2] = {NULL};
    for (int i = 0; coverage && i < 2; i++)
        pair[i] = show == DV_SHOW_UNCOVERED ? coverage->highest
                  : show == DV_SHOW_INPUTS  ? (self->looking.failure ? NULL : self->pair[i])
                  : self->census
                      ? self->census->classes[dv_options_get(&self->options, DV_SURVEY_FIRST_CLASS + i)]
                      : NULL;
    *heatmap = (DvHeatmap){coverage,
                           pair[0],
                           pair[1],
                           dv_settings_get_coverage_rule(&get_state(self)->params.settings),
                           show == DV_SHOW_UNCOVERED ? DV_HEAT_UNCOVERED : DV_HEAT_SHARED,
                           .chosen = get_state(self)->chosen,
                           .hovered = DV_NO_NEURON_ID};
    for (int k = 0; k < DV_MAX_MODELS; k++)
        heatmap->pushed[k] = DV_NO_NEURON;
    return pair[0] && pair[1];
}

void dv_surveyor_choose_uncovered(DvSurveyor *self)
{
    const DvState *state = get_state(self);
    const DvCoverage *coverage = dv_surveyor_get_coverage(self);
    DvNeuronId first = DV_NO_NEURON_ID;
    DvNeuronId next = DV_NO_NEURON_ID;
    for (int k = 0; coverage && k < state->suite->n_models; k++) {
        const DvLayers *layers = state->suite->models[k].layers;
        for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
            g_autofree float *shares = dv_coverage_dup_shares(
                coverage, dv_settings_get_coverage_rule(&state->params.settings), k, layer);
            for (int c = 0; c < layer->shape.channels; c++) {
                const DvNeuronId id = {k, layer->first_neuron + c};
                const bool is_later =
                    k > state->chosen.model || (k == state->chosen.model && id.neuron > state->chosen.neuron);
                first = shares[c] == 0 && first.model < 0 ? id : first;
                next = shares[c] == 0 && next.model < 0 && is_later ? id : next;
            }
        }
    }
    if (first.model >= 0)
        dv_session_choose(self->measuring.session, next.model >= 0 ? next : first);
    else if (coverage)
        dv_session_notify(self->measuring.session, _("Something of every channel is covered."));
}

void dv_surveyor_send_explore(DvSurveyor *self)
{
    /* At the default λ2 the neuron would hardly move. */
    const double least_lambda2 = 3;
    DvSession *session = self->measuring.session;
    const DvState *state = get_state(self);
    if (!state->suite || state->chosen.model < 0)
        return;
    g_signal_emit_by_name(session, "turn", "explore");
    DvChoices choices = state->choices;
    if (dv_settings_get_oracle(&state->params.settings) == DV_ORACLE_BOUNDARY)
        dv_choices_set(&choices, dv_setting_find("objective"), DV_OBJECTIVE_DEEPXPLORE);
    dv_choices_set(&choices, dv_setting_find("lambda2"), MAX(state->params.settings.lambda2, least_lambda2));
    dv_session_set_choices(session, &choices);
    dv_session_pin(session, state->chosen.model, state->chosen.neuron);
    dv_session_begin(session, state->seed);
    dv_session_notify(session, _("Explore now pushes that neuron, with λ2 = %g. Press Play."),
                      state->params.settings.lambda2);
}
