#include "app/model/why-model.h"

#include "base/machine.h"
#include "explain/finding.h"

/* The work goes in short jobs, each of which ends with something to show. */
#define FIRST_SECONDS 0.02
#define LATER_SECONDS 0.2

/* Either a frame or a finding. */
typedef struct {
    DvFrame *frame;
    DvCatalog *catalog;
    const DvFinding *finding;
} Request;

/* What the jobs hand on to each other. Each pointer may be NULL. */
typedef struct {
    DvSuite *suite;
    DvRunner *runner;
    DvExplainer *explainer; /* For the request that has been begun */
} Bench;

struct _DvWhyModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvExplorerQueue *queue;
    DvExplaining shown;
    Request wanted, begun;
    DvSharpness reached; /* For that */
    bool has_ended;
    Bench bench;
    GCancellable *working; /* NULL unless a job has the bench */
};

typedef struct {
    DvWhyModel *model;
    Request request;
    Bench bench;
    DvWhy *why;
} Job;

static Request request_copy(Request request)
{
    return (Request){request.frame ? dv_frame_ref(request.frame) : NULL,
                     request.catalog ? dv_catalog_ref(request.catalog) : NULL, request.finding};
}

static void request_set(Request *request, Request taken)
{
    g_clear_pointer(&request->frame, dv_frame_unref);
    g_clear_pointer(&request->catalog, dv_catalog_unref);
    *request = taken;
}

static bool requests_match(Request a, Request b)
{
    if (!a.frame || !b.frame || a.frame == b.frame)
        return a.frame == b.frame && a.finding == b.finding;
    const DvAscent *own = a.frame->ascent;
    const DvAscent *other = b.frame->ascent;
    return own->step == other->step && own->seed_class == other->seed_class &&
           dv_inputs_equal(own->input, other->input) && dv_inputs_equal(own->seed, other->seed);
}

static void bench_clear(Bench *bench)
{
    g_clear_pointer(&bench->explainer, dv_explainer_free);
    g_clear_pointer(&bench->runner, dv_runner_free);
    g_clear_pointer(&bench->suite, dv_suite_unref);
}

/* ---- On other threads ---- */

static bool borrow_models(gpointer data, DvExplorer *explorer, GError **error)
{
    Bench *bench = &((Job *)data)->bench;
    bench->suite = dv_suite_ref(dv_explorer_get_suite(explorer));
    bench->runner = dv_explainer_make_runner(bench->suite, dv_explorer_get_runner(explorer),
                                             dv_machine_count_cores(), error);
    return bench->runner != NULL;
}

/* For a run of other models than those that are open. */
static bool load_models(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    job->bench.suite = dv_explain_load_suite(job->request.catalog->run, NULL, error);
    job->bench.runner =
        job->bench.suite ? dv_explainer_make_runner(job->bench.suite, NULL, context->threads, error) : NULL;
    return job->bench.runner != NULL;
}

static DvExplainer *begin(DvSuite *suite, Request request, GError **error)
{
    if (!request.frame)
        return dv_explainer_new_for_finding(suite, request.catalog->run, request.finding, error);
    const DvAscent *ascent = request.frame->ascent;
    return dv_explainer_new(
        suite, &(DvQuestion){ascent->seed, ascent->input, MAX(ascent->seed_class, 0), ascent->blamed});
}

static bool advance(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    Bench *bench = &job->bench;
    const double seconds = bench->explainer ? LATER_SECONDS : FIRST_SECONDS;
    if (!bench->explainer)
        bench->explainer = begin(bench->suite, job->request, error);
    DvExplanation *made = bench->explainer ? dv_explainer_advance(bench->explainer, bench->runner, seconds,
                                                                  context->cancellable, error)
                                           : NULL;
    job->why = made ? dv_why_new(made) : NULL;
    return made != NULL;
}

/* ---- On the main thread ---- */

static void show(DvWhyModel *self, DvWhy *why, const GError *error)
{
    g_clear_pointer(&self->shown.why, dv_why_unref);
    g_clear_pointer(&self->shown.failure, g_free);
    self->shown.why = why ? dv_why_ref(why) : NULL;
    self->shown.failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    self->shown.step = self->begun.frame ? self->begun.frame->ascent->step : DV_UNSET;
}

/* A glance does not replace a fuller explanation from the same seed, or the view would flicker during play.
 */
static bool is_worth_showing(const DvWhyModel *self, const DvExplanation *made)
{
    return made->sharpness != DV_EXPLAINED_AT_A_GLANCE || !self->shown.why ||
           !dv_inputs_equal(made->inputs[DV_AT_SEED], self->shown.why->explanation->inputs[DV_AT_SEED]);
}

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvWhyModel *self = job->model;
    const DvExplanation *made = job->why ? job->why->explanation : NULL;
    g_clear_object(&self->working);
    self->bench = job->bench;
    job->bench = (Bench){0};
    self->reached = made ? made->sharpness : self->reached;
    self->has_ended = error || self->reached == DV_EXPLAINED_SHARPLY;
    if (error)
        bench_clear(&self->bench);
    if (error || (made && is_worth_showing(self, made)))
        show(self, job->why, error);
    dv_view_model_set_progress(&self->parent, NULL, made ? made->progress : 0);
    dv_view_model_queue_update(&self->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    bench_clear(&job->bench);
    request_set(&job->request, (Request){0});
    g_clear_pointer(&job->why, dv_why_unref);
}

static void push(DvWhyModel *self)
{
    Job *job = DV_COPY((Job){self, request_copy(self->begun), .bench = self->bench});
    GCancellable *working = dv_cancellable_renew(&self->working);
    self->bench = (Bench){0};
    if (job->bench.runner)
        dv_view_model_run(&self->parent, working, advance, finish, job, job_free);
    else if (self->begun.frame ||
             (self->setup->suite &&
              dv_description_check_models(self->begun.catalog->run, self->setup->suite, NULL)))
        dv_explorer_queue_push(self->queue, working, NULL, borrow_models, finish, job, job_free);
    else
        dv_view_model_run(&self->parent, working, load_models, finish, job, job_free);
}

static void update(DvWhyModel *self)
{
    const bool is_behind = !requests_match(self->wanted, self->begun);
    const bool owes_coarse = self->bench.explainer && self->reached == DV_EXPLAINED_AT_A_GLANCE;
    if (is_behind && !self->working && !owes_coarse) {
        request_set(&self->begun, request_copy(self->wanted));
        g_clear_pointer(&self->bench.explainer, dv_explainer_free);
        self->reached = DV_EXPLAINED_AT_A_GLANCE;
        self->has_ended = false;
    }
    const bool has_work =
        (self->begun.frame || self->begun.finding) && !self->has_ended && !self->shown.is_stopped;
    if (has_work && !self->working)
        push(self);
    if (has_work != dv_view_model_is_busy(&self->parent))
        dv_view_model_set_busy(&self->parent, has_work);
}

static void ask(DvWhyModel *self, Request request)
{
    if (requests_match(request, self->wanted))
        return;
    request_set(&self->wanted, request_copy(request));
    dv_why_model_set_stopped(self, false);
}

void dv_why_model_ask_frame(DvWhyModel *self, DvFrame *frame)
{
    ask(self, (Request){.frame = frame});
}

/* It may be of other models than the last. */
void dv_why_model_ask_finding(DvWhyModel *self, DvCatalog *catalog, const DvFinding *finding)
{
    if (finding != self->wanted.finding)
        dv_why_model_let_go(self);
    ask(self, (Request){NULL, catalog, finding});
}

void dv_why_model_set_stopped(DvWhyModel *self, bool stopped)
{
    self->shown.is_stopped = stopped;
    dv_view_model_queue_update(&self->parent);
}

static void forget(DvWhyModel *self)
{
    dv_cancellable_clear(&self->working);
    bench_clear(&self->bench);
    request_set(&self->wanted, (Request){0});
    request_set(&self->begun, (Request){0});
    show(self, NULL, NULL);
}

void dv_why_model_let_go(DvWhyModel *self)
{
    if (!self->wanted.frame && !self->wanted.finding)
        return;
    forget(self);
    dv_why_model_set_stopped(self, false);
}

const DvExplaining *dv_why_model_get(DvWhyModel *self)
{
    return &self->shown;
}

DvWhyModel *dv_why_model_new(DvSetupModel *setup, DvExplorerQueue *queue)
{
    DvWhyModel *self = g_object_new(dv_why_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->queue = queue;
    dv_view_model_hold(DV_VIEW_MODEL(queue), self); /* It holds the setup */
    return self;
}

DV_DEFINE_VIEW_MODEL(DvWhyModel, dv_why_model, update, forget, forget)
