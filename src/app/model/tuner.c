#include "app/model/tuner.h"

#define DEFAULT_SEEDS 100
#define REPORT_INTERVAL (G_USEC_PER_SEC / 10)

DvTuner *dv_tuner_new(DvSession *session)
{
    DvTuner *self = g_new(DvTuner, 1);
    *self = (DvTuner){.seeds = DEFAULT_SEEDS,
                      .chosen = -1,
                      .hovered = -1,
                      .session = session,
                      .worker = dv_worker_new_for_long_work()};
    return self;
}

static void forget(DvTuner *self)
{
    g_cancellable_cancel(self->running);
    g_clear_object(&self->running);
    g_clear_pointer(&self->result, g_free);
    g_clear_pointer(&self->failure, g_free);
    self->chosen = self->hovered = -1;
}

void dv_tuner_free(DvTuner *self)
{
    forget(self);
    dv_worker_free(self->worker);
    g_free(self);
}

void dv_tuner_reset(DvTuner *self)
{
    const DvState *state = dv_session_get_state(self->session);
    forget(self);
    const bool has_steps =
        dv_setting_is_in_scope(dv_setting_find("step"), &state->suite->task, state->suite->features);
    dv_sweep_axis_suggest(&self->axes[0], dv_setting_find(has_steps ? "step" : "additions"), state->suite,
                          &state->params.settings);
    dv_sweep_axis_suggest(&self->axes[1], dv_setting_find("lambda2"), state->suite, &state->params.settings);
}

/* A sweep to run, or a report from one. */
typedef struct {
    DvTuner *tuner;
    GCancellable *cancellable;
    DvSweepResult *result;
    DvSuite *suite;
    DvSeeds *seeds;
    DvChoices choices;
    DvSweepAxis axes[2];
    DvDevice device;
    DvPlace place;
} Job;

static void job_free(void *data)
{
    Job *job = data;
    g_object_unref(job->cancellable);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    g_clear_pointer(&job->suite, dv_suite_unref);
    g_free(job->result);
    g_free(job);
}

static void take_report(void *data, const GError *error)
{
    Job *job = data;
    DvTuner *self = job->tuner;
    if (job->cancellable != self->running)
        return;
    g_free(self->result);
    self->result = g_steal_pointer(&job->result);
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

static void report(const Job *job, const DvSweepResult *result)
{
    static const DvJobKind kind = {.finish = take_report, .free = job_free};
    Job *news = g_new(Job, 1);
    *news = (Job){job->tuner, g_object_ref(job->cancellable), .result = g_memdup2(result, sizeof *result)};
    dv_worker_post(job->tuner->worker, &kind, news);
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    if (g_cancellable_is_cancelled(job->cancellable))
        return true;
    g_autoptr(DvSweep) sweep = dv_sweep_new(job->suite, job->seeds, &job->choices, job->axes, error);
    if (!sweep)
        return false;
    const DvRunContext context = {(int)g_get_num_processors(), job->cancellable, .device = job->device};
    const DvLoad load = dv_sweep_get_load(sweep, context.threads);
    g_autoptr(DvRunner) runner = dv_runner_new(job->suite, context.device, load, 1, error);
    g_autoptr(DvCampaignPool) pool = runner ? dv_campaign_pool_new(runner, context, load.batch, error) : NULL;
    if (!pool)
        return false;

    const DvSweepResult *result = dv_sweep_get_result(sweep);
    for (gint64 reported = 0; result->done < 1 && !dv_campaign_pool_is_cancelled(pool);) {
        if (!dv_sweep_advance(sweep, pool, error))
            return false;
        if (result->done == 1 || g_get_monotonic_time() - reported > REPORT_INTERVAL) {
            reported = g_get_monotonic_time();
            report(job, result);
        }
    }
    job->place = dv_runner_get_place(runner);
    return true;
}

static void finish(void *data, const GError *error)
{
    const Job *job = data;
    DvTuner *self = job->tuner;
    if (job->cancellable != self->running)
        return;
    g_clear_object(&self->running);
    dv_session_tell_place(self->session, (DvPlace){0}, job->place);
    self->failure = error ? g_utf8_make_valid(error->message, -1) : NULL;
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

/* Explore's choices, without those that the sweep makes itself. */
static DvChoices get_base(const DvTuner *self)
{
    DvChoices base = dv_session_get_state(self->session)->choices;
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        if (dv_setting_is_for_campaigns(setting) || setting == self->axes[0].setting ||
            setting == self->axes[1].setting)
            dv_choices_unset(&base, setting);
    return base;
}

void dv_tuner_start(DvTuner *self)
{
    static const DvJobKind kind = {work, finish, job_free};
    const DvState *state = dv_session_get_state(self->session);
    if (!state->suite)
        return;
    forget(self);
    self->base = get_base(self);
    self->running = g_cancellable_new();
    Job *job = g_new(Job, 1);
    *job = (Job){self,
                 g_object_ref(self->running),
                 NULL,
                 dv_suite_ref(state->suite),
                 dv_seeds_ref(state->seeds),
                 self->base,
                 {self->axes[0], self->axes[1]},
                 .device = state->device};
    dv_choices_set(&job->choices, dv_setting_find("first"), self->seeds);
    dv_worker_push(self->worker, &kind, job);
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

void dv_tuner_freshen(DvTuner *self)
{
    const DvChoices base = get_base(self);
    g_autofree char *now = dv_choices_to_flags(&base);
    g_autofree char *before = dv_choices_to_flags(&self->base);
    if ((!self->result && !self->running) || !g_str_equal(now, before))
        dv_tuner_start(self);
}

void dv_tuner_stop(DvTuner *self)
{
    g_cancellable_cancel(self->running);
}

void dv_tuner_set_axes(DvTuner *self, const DvSweepAxis axes[2])
{
    memcpy(self->axes, axes, sizeof self->axes);
    dv_tuner_start(self);
}

void dv_tuner_set_seeds(DvTuner *self, int seeds)
{
    self->seeds = MAX(seeds, 1);
    if (self->result || self->running || self->failure)
        dv_tuner_start(self);
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

void dv_tuner_set_measure(DvTuner *self, DvMeasure measure)
{
    self->measure = measure;
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

void dv_tuner_apply(DvTuner *self, int cell)
{
    const DvState *state = dv_session_get_state(self->session);
    if (!self->result || cell < 0 || cell >= self->result->n_cells) {
        dv_session_notify(self->session, _("The sweep has no cell %d."), cell);
        return;
    }
    DvChoices choices = self->base;
    for (int axis = 0; axis < 2 && self->axes[axis].setting; axis++)
        dv_choices_set(&choices, self->axes[axis].setting,
                       dv_setting_get(self->axes[axis].setting, &self->result->cells[cell].settings));
    dv_choices_take_campaign(&choices, &state->choices);
    g_autofree char *name =
        dv_sweep_plot_name_cell(&(DvSweepPlot){self->result, .suite = state->suite}, cell);
    self->chosen = cell;
    if (dv_session_set_choices(self->session, &choices))
        dv_session_notify(self->session, _("Explore now has %s"), name);
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

void dv_tuner_hover(DvTuner *self, int cell)
{
    if (cell == self->hovered)
        return;
    self->hovered = cell;
    dv_session_emit(self->session, DV_CHANGED_TUNER);
}

DvSweepPlot dv_tuner_get_plot(const DvTuner *self)
{
    return (DvSweepPlot){self->result, dv_session_get_state(self->session)->suite, self->measure,
                         self->chosen, self->hovered};
}

int dv_tuner_find_best(const DvTuner *self)
{
    int best = -1;
    double most = 0;
    for (int i = 0; self->result && i < self->result->n_cells; i++) {
        const DvCell *cell = &self->result->cells[i];
        if (cell->unbeaten && cell->measures[DV_MEASURE_FOUND].value > most) {
            most = cell->measures[DV_MEASURE_FOUND].value;
            best = i;
        }
    }
    return best;
}

int dv_tuner_get_shown(const DvTuner *self)
{
    if (!self->result)
        return -1;
    return self->hovered >= 0  ? self->hovered
           : self->chosen >= 0 ? self->chosen
                               : MAX(dv_tuner_find_best(self), 0);
}
