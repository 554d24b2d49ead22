#include "app/model/portrait-model.h"

#include "explain/receptive-field.h"
#include "explain/synthesis.h"

#define REPORT_SECONDS 0.15

struct _DvPortraitModel {
    DvViewModel parent;
    const DvTimeline *timeline;
    DvPortrait portrait;
    DvNeuronId neuron;
    DvSharedModel *shared;   /* That neuron's model, while this is active */
    GCancellable *borrowing; /* NULL unless that has been asked for */
    DvViewModel *measuring;  /* Has the job for the kernel and the field */
    DvPattern *synthesis, *kernel, *field;
    DvFrame *field_frame, *asked_frame;
    bool has_begun; /* The synthesis, since it was last stopped */
    int n_seeds;    /* When the ranking was last asked for, or 0 if it has been stopped since */
};

typedef struct {
    DvPortraitModel *model;
    DvSharedModel *shared;
    int neuron;
    DvSeeds *seeds;
    DvFrame *frame;
    bool wants_kernel;
    DvPattern *kernel, *field;
} Job;

static Job *job_new(DvPortraitModel *self)
{
    return DV_COPY((Job){self, dv_shared_model_ref(self->shared), self->neuron.neuron,
                         dv_seeds_ref(self->timeline->setup->seeds),
                         .frame = dv_frame_ref(dv_timeline_get_shown(self->timeline))});
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_free(job->kernel);
    g_free(job->field);
    dv_frame_unref(job->frame);
    dv_seeds_unref(job->seeds);
    dv_shared_model_unref(job->shared);
}

static bool has_kernel(const DvPortraitModel *self)
{
    const DvModel *model = &self->timeline->setup->suite->models[self->neuron.model];
    return dv_layer_is_first(model->graph, dv_layers_locate(model->layers, self->neuron.neuron));
}

static bool is_field_stale(const DvPortraitModel *self)
{
    return self->field && self->timeline->playing &&
           self->field_frame != dv_timeline_get_shown(self->timeline);
}

/* Call it after any change to the patterns. */
static void publish(DvPortraitModel *self)
{
    const char *failure = dv_view_model_get_failure(&self->parent);
    const char *trouble = dv_view_model_get_failure(self->measuring);
    self->portrait.edition++;
    self->portrait.plot = (DvPortraitPlot){
        self->timeline->setup->suite,
        {self->synthesis,
         !failure && self->portrait.is_stopped && !self->synthesis ? _("Stopped.") : failure},
        {self->kernel, has_kernel(self) ? trouble : _("Only a first layer's weights lie on the input.")},
        {self->field, trouble},
        self->field ? self->field_frame->ascent->input : (DvInput){.pixels = NULL},
        is_field_stale(self),
    };
    dv_view_model_changed(&self->parent);
}

/* ---- The synthesis ---- */

static void take_synthesis(gpointer data, gconstpointer news)
{
    DvPortraitModel *self = ((const Job *)data)->model;
    g_free(self->synthesis);
    self->synthesis = g_memdup2(news, dv_pattern_count_bytes(news));
    publish(self);
    dv_view_model_queue_update(&self->parent);
}

static void take_progress(gpointer data, gconstpointer news)
{
    dv_view_model_set_progress(&((const Job *)data)->model->parent, NULL, *(const double *)news);
}

static bool synthesise(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    g_autoptr(DvNeuronReader) reader = dv_neuron_reader_new(job->shared, job->neuron, context, error);
    g_autoptr(DvSynthesis) synthesis = reader ? dv_synthesis_new(reader, job->seeds) : NULL;
    while (synthesis && !dv_synthesis_is_done(synthesis)) {
        if (!dv_synthesis_advance(synthesis, error))
            return false;
        if (!dv_synthesis_is_done(synthesis) && !dv_job_is_due(context->data, REPORT_SECONDS))
            continue;
        g_autofree DvPattern *pattern = dv_synthesis_dup_pattern(synthesis, error);
        const double done = (double)synthesis->round / synthesis->n_rounds;
        if (!pattern)
            return false;
        dv_job_post(context->data, take_progress, &done, sizeof done);
        dv_job_post(context->data, take_synthesis, pattern, dv_pattern_count_bytes(pattern));
    }
    return synthesis != NULL;
}

static void finish_synthesis(gpointer data, const GError *error)
{
    DvPortraitModel *self = ((const Job *)data)->model;
    publish(self);
    dv_view_model_queue_update(&self->parent);
}

/* ---- The kernel and the field ---- */

static bool measure(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    g_autoptr(DvNeuronReader) reader = dv_neuron_reader_new(job->shared, job->neuron, context, error);
    if (reader && job->wants_kernel)
        job->kernel = dv_kernel_measure(reader, error);
    if (reader && (job->kernel || !job->wants_kernel))
        job->field = dv_receptive_field_measure(reader, job->frame->ascent->input, error);
    return job->field != NULL;
}

static void take_measures(gpointer data, const GError *error)
{
    Job *job = data;
    DvPortraitModel *self = job->model;
    self->kernel = self->kernel ? self->kernel : g_steal_pointer(&job->kernel);
    g_free(self->field);
    g_clear_pointer(&self->field_frame, dv_frame_unref);
    self->field = g_steal_pointer(&job->field);
    self->field_frame = dv_frame_ref(job->frame);
    publish(self);
}

/* One frame is asked for at a time. During play the field waits, since it costs up to a step. */
static void follow_cursor(DvPortraitModel *self)
{
    DvFrame *shown = dv_timeline_get_shown(self->timeline);
    if (dv_view_model_is_busy(self->measuring) || shown == self->asked_frame ||
        (self->timeline->playing && self->asked_frame))
        return;
    Job *job = job_new(self);
    job->wants_kernel = !self->kernel && has_kernel(self);
    g_clear_pointer(&self->asked_frame, dv_frame_unref);
    self->asked_frame = dv_frame_ref(shown);
    dv_view_model_start(self->measuring, measure, take_measures, job, job_free);
}

/* ---- The model's weights, which come from the explorer ---- */

typedef struct {
    DvPortraitModel *model;
    int index;
    DvSharedModel *shared;
} Loan;

static bool borrow(gpointer data, DvExplorer *explorer, GError **error)
{
    Loan *loan = data;
    loan->shared =
        dv_shared_model_new(dv_explorer_get_suite(explorer), loan->index, dv_explorer_get_runner(explorer));
    return true;
}

/* If the explorer cannot load its models, this tries by itself. */
static void take_loan(gpointer data, const GError *error)
{
    Loan *loan = data;
    DvPortraitModel *self = loan->model;
    self->shared = error ? dv_shared_model_new(self->timeline->setup->suite, loan->index, NULL)
                         : g_steal_pointer(&loan->shared);
    dv_view_model_queue_update(&self->parent);
}

static void loan_free(gpointer data)
{
    g_autofree Loan *loan = data;
    g_clear_pointer(&loan->shared, dv_shared_model_unref);
}

static void give_back(DvPortraitModel *self)
{
    dv_cancellable_clear(&self->borrowing);
    g_clear_pointer(&self->shared, dv_shared_model_unref);
}

/* ---- Starting and stopping ---- */

static void stop_long_work(DvPortraitModel *self)
{
    if (self->has_begun)
        dv_view_model_stop(&self->parent);
    if (self->n_seeds > 0)
        dv_exciters_model_ask(self->portrait.exciters, self->neuron, NULL);
    self->has_begun = false;
    self->n_seeds = 0;
}

/* The first picture has the cores to itself. */
static void start_long_work(DvPortraitModel *self)
{
    const int n_seeds = dv_seeds_count(self->timeline->setup->seeds);
    if (!self->has_begun && !(self->synthesis && !isnan(self->synthesis->raw)))
        dv_view_model_start(&self->parent, synthesise, finish_synthesis, job_new(self), job_free);
    self->has_begun = true;
    if (self->n_seeds != n_seeds && (self->synthesis || !dv_view_model_is_busy(&self->parent))) {
        self->n_seeds = n_seeds;
        dv_exciters_model_ask(self->portrait.exciters, self->neuron, self->shared);
    }
}

static void forget_patterns(DvPortraitModel *self)
{
    g_clear_pointer(&self->synthesis, g_free);
    g_clear_pointer(&self->kernel, g_free);
    g_clear_pointer(&self->field, g_free);
    g_clear_pointer(&self->field_frame, dv_frame_unref);
    g_clear_pointer(&self->asked_frame, dv_frame_unref);
}

static void turn_to(DvPortraitModel *self, DvNeuronId neuron)
{
    if (neuron.model != self->neuron.model)
        give_back(self);
    self->neuron = neuron;
    self->portrait.is_stopped = false;

    forget_patterns(self);
    stop_long_work(self);
    dv_exciters_model_ask(self->portrait.exciters, neuron, NULL);
    dv_view_model_stop(self->measuring);
    publish(self);
}

/* Off screen it gives up the model's weights. */
static void rest(DvPortraitModel *self)
{
    stop_long_work(self);
    if (dv_view_model_is_busy(self->measuring)) {
        g_clear_pointer(&self->asked_frame, dv_frame_unref);
        dv_view_model_stop(self->measuring);
    }
    give_back(self);
}

static void update(DvPortraitModel *self)
{
    const DvSetup *setup = self->timeline->setup;
    if (!dv_view_model_is_active(&self->parent) || setup->chosen.model < 0 ||
        self->timeline->frames->len == 0) {
        rest(self);
        return;
    }
    if (setup->chosen.model != self->neuron.model || setup->chosen.neuron != self->neuron.neuron)
        turn_to(self, setup->chosen);
    if (!self->borrowing)
        dv_explorer_queue_push(self->timeline->queue, dv_cancellable_renew(&self->borrowing), NULL, borrow,
                               take_loan, DV_COPY((Loan){self, .index = self->neuron.model}), loan_free);
    if (!self->shared)
        return;
    (self->portrait.is_stopped ? stop_long_work : start_long_work)(self);
    if (self->synthesis || !dv_view_model_is_busy(&self->parent))
        follow_cursor(self);
    if (is_field_stale(self) != self->portrait.plot.is_field_stale)
        publish(self);
}

void dv_portrait_model_set_stopped(DvPortraitModel *self, bool stopped)
{
    dv_view_model_flush(&self->parent);
    self->portrait.is_stopped = stopped;
    dv_view_model_queue_update(&self->parent);
    dv_view_model_flush(&self->parent);
    if (self->neuron.model >= 0)
        publish(self);
}

/* ---- The object ---- */

DvPortraitModel *dv_portrait_model_new(DvTimelineModel *timeline)
{
    DvPortraitModel *self = g_object_new(dv_portrait_model_get_type(), NULL);
    self->timeline = dv_timeline_model_get(timeline);
    self->neuron = DV_NO_NEURON_ID;
    self->measuring = dv_view_model_add_part(&self->parent, g_object_new(DV_TYPE_VIEW_MODEL, NULL));
    self->portrait.exciters =
        dv_view_model_add_part(&self->parent, dv_exciters_model_new(self->timeline->setup));
    dv_view_model_follow(&self->parent, self->measuring);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(timeline));
    return self;
}

const DvPortrait *dv_portrait_model_get(DvPortraitModel *self)
{
    return &self->portrait;
}

static void clear(DvPortraitModel *self)
{
    forget_patterns(self);
    give_back(self);
}

DV_DEFINE_VIEW_MODEL(DvPortraitModel, dv_portrait_model, update, give_back, clear)
