#include "app/model/sweep-model.h"

#include "app/model/explorer-queue.h"
#include "settings/relevance.h"

#define DEFAULT_SEEDS 100
#define REPORT_SECONDS 0.1

struct _DvSweepModel {
    DvViewModel parent;
    DvSetupModel *setup;
    DvTuning tuning;
    DvStrategyName strategy; /* At the last update */
    DvSweepResult *result;
    DvChoices base; /* The other settings, as they were at the start */
    char *swept;    /* All that the last sweep depends on, in words; NULL if there is none that counts */
};

typedef struct {
    DvSweepModel *model;
    DvSuite *suite;
    DvSeeds *seeds;
    DvChoices choices;
    DvSweepAxis axes[2];
    DvDevice device;
    DvPlace place;
    DvSweep *sweep; /* It outlasts its reports, which point to its examples */
} Job;

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->sweep, dv_sweep_free);
    dv_seeds_unref(job->seeds);
    dv_suite_unref(job->suite);
}

static void drop_result(DvSweepModel *self)
{
    for (int i = 0; self->result && i < self->result->n_cells; i++)
        g_clear_pointer(&self->result->cells[i].example, dv_example_unref);
    g_clear_pointer(&self->result, g_free);
}

static void take_report(gpointer data, gconstpointer news)
{
    DvSweepModel *self = ((const Job *)data)->model;
    drop_result(self);
    self->tuning.plot.result = self->result = g_memdup2(news, sizeof *self->result);
    for (int i = 0; i < self->result->n_cells; i++)
        if (self->result->cells[i].example)
            dv_example_ref(self->result->cells[i].example);
    dv_view_model_set_progress(&self->parent, NULL, self->result->done);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    DvSweep *sweep = job->sweep = dv_sweep_new(job->suite, job->seeds, &job->choices, job->axes, error);
    if (!sweep)
        return false;
    const DvRunContext quiet = {context->threads, context->cancellable, .device = job->device};
    const DvLoad load = dv_sweep_get_load(sweep, quiet.threads);
    g_autoptr(DvRunner) runner = dv_runner_new(job->suite, quiet.device, load, 1, error);
    g_autoptr(DvCampaignPool) pool = runner ? dv_campaign_pool_new(runner, quiet, load.batch, error) : NULL;
    if (!pool)
        return false;

    const DvSweepResult *result = dv_sweep_get_result(sweep);
    while (result->done < 1 && !dv_campaign_pool_is_cancelled(pool)) {
        if (!dv_sweep_advance(sweep, pool, error))
            return false;
        if (result->done == 1 || dv_job_is_due(context->data, REPORT_SECONDS))
            dv_job_post(context->data, take_report, result, sizeof *result);
    }
    job->place = dv_runner_get_place(runner);
    return true;
}

static void finish(gpointer data, const GError *error)
{
    const Job *job = data;
    dv_view_model_tell_place(&job->model->parent, (DvPlace){0}, job->place);
}

/* The setup's choices, without those that the sweep makes itself. */
static DvChoices get_base(const DvTuning *tuning)
{
    DvChoices base = tuning->setup->choices;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (dv_setting_is_for_campaigns(setting) || setting == tuning->axes[0].setting ||
            setting == tuning->axes[1].setting)
            dv_choices_unset(&base, setting);
    return base;
}

static char *describe_setup(const DvTuning *tuning)
{
    const DvChoices base = get_base(tuning);
    g_autofree char *flags = dv_choices_to_flags(&base);
    return g_strdup_printf("%d%s%s", dv_seeds_count(tuning->setup->seeds),
                           dv_setup_get_device_flag(tuning->setup), flags);
}

void dv_sweep_model_start(DvSweepModel *self)
{
    DvTuning *tuning = &self->tuning;
    const DvSetup *setup = tuning->setup;
    if (!tuning->plot.suite)
        return;
    tuning->plot.result = NULL;
    tuning->plot.chosen = tuning->plot.hovered = -1;
    g_free(self->swept);
    self->swept = describe_setup(tuning);
    self->base = get_base(tuning);
    Job job = {self,       dv_suite_ref(setup->suite),         dv_seeds_ref(setup->seeds),
               self->base, {tuning->axes[0], tuning->axes[1]}, .device = setup->device};
    dv_choices_set(&job.choices, dv_setting_find("first"), tuning->seeds);
    dv_view_model_start(&self->parent, work, finish, DV_COPY(job), job_free);
}

void dv_sweep_model_set_axes(DvSweepModel *self, const DvSweepAxis axes[2])
{
    memcpy(self->tuning.axes, axes, sizeof self->tuning.axes);
    dv_sweep_model_start(self);
}

void dv_sweep_model_set_seeds(DvSweepModel *self, int seeds)
{
    self->tuning.seeds = MAX(seeds, 1);
    if (self->swept)
        dv_sweep_model_start(self);
    dv_view_model_changed(&self->parent);
}

void dv_sweep_model_set_measure(DvSweepModel *self, DvMeasure measure)
{
    self->tuning.plot.measure = measure;
    dv_view_model_changed(&self->parent);
}

void dv_sweep_model_apply(DvSweepModel *self, int cell)
{
    const DvSweepAxis *axes = self->tuning.axes;
    if (!self->tuning.plot.result || cell < 0 || cell >= self->result->n_cells) {
        dv_view_model_notify(&self->parent, _("The sweep has no cell %d."), cell);
        return;
    }
    DvChoices choices = self->base;
    for (int axis = 0; axis < 2 && axes[axis].setting; axis++)
        dv_choices_set(&choices, axes[axis].setting,
                       dv_setting_get(axes[axis].setting, &self->result->cells[cell].settings));
    dv_choices_take_campaign(&choices, &self->tuning.setup->choices);
    g_autofree char *name = dv_sweep_plot_name_cell(&self->tuning.plot, cell);
    self->tuning.plot.chosen = cell;
    if (dv_setup_model_set_choices(self->setup, &choices))
        dv_view_model_notify(&self->parent, _("Explore now has %s"), name);
}

void dv_sweep_model_hover(DvSweepModel *self, int cell)
{
    if (cell == self->tuning.plot.hovered)
        return;
    self->tuning.plot.hovered = cell;
    dv_view_model_changed(&self->parent);
}

int dv_tuning_find_best(const DvTuning *tuning)
{
    const DvSweepResult *result = tuning->plot.result;
    int best = -1;
    double most = 0;
    for (int i = 0; result && i < result->n_cells; i++) {
        const DvCell *cell = &result->cells[i];
        if (cell->unbeaten && cell->measures[DV_MEASURE_FOUND].value > most) {
            most = cell->measures[DV_MEASURE_FOUND].value;
            best = i;
        }
    }
    return best;
}

int dv_tuning_get_shown(const DvTuning *tuning)
{
    const DvSweepPlot *plot = &tuning->plot;
    if (!plot->result)
        return -1;
    return plot->hovered >= 0  ? plot->hovered
           : plot->chosen >= 0 ? plot->chosen
                               : MAX(dv_tuning_find_best(tuning), 0);
}

static bool has_effect(const DvSetting *setting, const DvSetup *setup)
{
    return dv_setting_matters(setting, &setup->params.settings) &&
           dv_setting_is_in_scope(setting, &setup->suite->task, setup->suite->features);
}

static void suggest_axes(DvSweepModel *self)
{
    const DvSetup *setup = self->tuning.setup;
    int count = 0;
    for (const char *const *name = DV_NAMES("step", "additions", "lambda2", "margin", "passes", "rng-seed");
         *name && count < 2; name++)
        if (has_effect(dv_setting_find(*name), setup))
            dv_sweep_axis_suggest(&self->tuning.axes[count++], dv_setting_find(*name), setup->suite,
                                  &setup->params.settings);
    self->tuning.plot.suite = setup->suite;
}

/* Under another strategy an axis may have no effect, and all its cells would be the same. */
static bool needs_other_axes(const DvSweepModel *self)
{
    const DvTuning *tuning = &self->tuning;
    bool is_idle = false;
    for (int i = 0; i < 2 && tuning->axes[i].setting; i++)
        is_idle |= !has_effect(tuning->axes[i].setting, tuning->setup);
    return !tuning->plot.suite || (is_idle && self->strategy != tuning->setup->params.settings.strategy);
}

static void update(DvSweepModel *self)
{
    if (!self->tuning.setup->suite)
        return;
    if (needs_other_axes(self))
        suggest_axes(self);
    self->strategy = self->tuning.setup->params.settings.strategy;
    if (dv_view_model_is_hidden(&self->parent) && dv_view_model_is_busy(&self->parent)) {
        g_clear_pointer(&self->swept, g_free);
        dv_view_model_stop(&self->parent);
    }
    g_autofree char *now = dv_view_model_is_active(&self->parent) ? describe_setup(&self->tuning) : NULL;
    if (now && g_strcmp0(now, self->swept) != 0)
        dv_sweep_model_start(self);
}

DvSweepModel *dv_sweep_model_new(DvSetupModel *setup)
{
    DvSweepModel *self = g_object_new(dv_sweep_model_get_type(), NULL);
    self->setup = setup;
    self->tuning =
        (DvTuning){dv_setup_model_get(setup), .seeds = DEFAULT_SEEDS, .plot = {.chosen = -1, .hovered = -1}};
    dv_view_model_follow(&self->parent, DV_VIEW_MODEL(setup));
    return self;
}

const DvTuning *dv_sweep_model_get(DvSweepModel *self)
{
    return &self->tuning;
}

static void clear(DvSweepModel *self)
{
    drop_result(self);
    g_free(self->swept);
}

DV_DEFINE_VIEW_MODEL(DvSweepModel, dv_sweep_model, update, NULL, clear)
