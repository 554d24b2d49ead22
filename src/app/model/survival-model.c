#include "app/model/survival-model.h"

#include "findings/survival.h"

struct _DvSurvivalModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvExplorerQueue *queue;
    const DvReview *review;
    guint source; /* These two say which finding was last asked for */
    int index;
    GCancellable *testing;
    char *text;
};

typedef struct {
    DvSurvivalModel *model;
    DvCatalog *catalog;
    const DvFinding *finding;
    GCancellable *cancellable;
    DvSurvival survival;
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_catalog_unref(job->catalog);
    g_object_unref(job->cancellable);
}

static bool test(Job *job, const DvRunner *runner, GError **error)
{
    return dv_survival_test(runner, job->catalog->run, job->finding, job->cancellable, &job->survival, error);
}

static bool test_on_explorer(gpointer job, DvExplorer *explorer, GError **error)
{
    return test(job, dv_explorer_get_runner(explorer), error);
}

/* For a run of other models than those that are open. */
static bool load_and_test(gpointer data, const DvRunContext *context, GError **error)
{
    const DvDescription *run = ((const Job *)data)->catalog->run;
    g_autoptr(DvSuite) suite = dv_description_load_suite(run, NULL, error);
    g_autoptr(DvRunner) runner = suite && dv_description_check_models(run, suite, error)
                                     ? dv_runner_new(suite, DV_DEVICE_CPU, (DvLoad){0}, 1, error)
                                     : NULL;
    return runner && test(data, runner, error);
}

static void finish(gpointer data, const GError *error)
{
    const Job *job = data;
    DvSurvivalModel *self = job->model;
    g_autofree char *reason = error ? g_utf8_make_valid(error->message, -1) : NULL;
    self->text = error ? g_strdup_printf(_("Whether it survives could not be tested. %s"), reason)
                       : dv_survival_describe(&job->survival);
    dv_view_model_queue_update(&self->parent);
    dv_view_model_set_busy(&self->parent, false);
}

static bool is_current(const DvSurvivalModel *self)
{
    const DvFinding *finding = dv_review_get_current(self->review);
    return finding && finding->index == self->index && self->review->source == self->source;
}

/* One test is under way at a time, so that holding down an arrow key piles up no work. */
static void update(DvSurvivalModel *self)
{
    const DvFinding *finding = dv_review_get_current(self->review);
    const DvDescription *run = dv_review_get_run(self->review);
    if (!finding || is_current(self) || dv_view_model_is_busy(&self->parent) ||
        !dv_view_model_is_active(&self->parent))
        return;
    self->source = self->review->source;
    self->index = finding->index;
    g_clear_pointer(&self->text, g_free);
    if (!dv_survival_applies(run, finding))
        return;

    const Job job = {self, dv_catalog_ref(self->review->selection->catalog), finding,
                     .cancellable = g_object_ref(self->testing)};
    if (self->setup->suite && dv_description_check_models(run, self->setup->suite, NULL))
        dv_explorer_queue_push(self->queue, self->testing, NULL, test_on_explorer, finish, DV_COPY(job),
                               job_free);
    else
        dv_view_model_run(&self->parent, self->testing, load_and_test, finish, DV_COPY(job), job_free);
    dv_view_model_set_busy(&self->parent, true);
}

DvSurvivalModel *dv_survival_model_new(DvSetupModel *setup, DvExplorerQueue *queue, DvReviewModel *review)
{
    DvSurvivalModel *self = g_object_new(dv_survival_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->queue = queue;
    self->review = dv_review_model_get(review);
    self->index = -1;
    self->testing = g_cancellable_new();
    dv_view_model_hold(DV_VIEW_MODEL(setup), self);
    dv_view_model_hold(DV_VIEW_MODEL(queue), self);
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(review));
    return self;
}

const char *dv_survival_model_get_text(DvSurvivalModel *self)
{
    return is_current(self) ? self->text : NULL;
}

static void stop(DvSurvivalModel *self)
{
    g_cancellable_cancel(self->testing);
}

static void clear(DvSurvivalModel *self)
{
    g_object_unref(self->testing);
    g_free(self->text);
}

DV_DEFINE_VIEW_MODEL(DvSurvivalModel, dv_survival_model, update, stop, clear)
