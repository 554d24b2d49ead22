/* Keeps what Explore has seen counted under the present rule. Only the plain rule follows from the neurons
 * that the frames hold; for any other, the models must look at each frame again. */
#include "app/model/session-private.h"

#define REPORT_INTERVAL (G_USEC_PER_SEC / 10)

typedef struct {
    DvSession *session;
    DvExplorer *explorer;
    guint run;
    DvSettings settings;
    GCancellable *profiling;
    DvOutcomes *outcomes;
    GPtrArray *frames;
    DvCoverage *coverage;
} Job;

typedef struct {
    DvSession *session;
    double done;
    gint64 reported;
} Report;

static void take_report(void *data, const GError *error)
{
    const Report *report = data;
    report->session->state.profiled = report->done;
    dv_session_emit(report->session, DV_CHANGED_PROGRESS);
}

static void post(Report *report, double done)
{
    static const DvJobKind kind = {.finish = take_report, .free = g_free};
    report->done = done;
    report->reported = g_get_monotonic_time();
    dv_worker_post(report->session->worker, &kind, g_memdup2(report, sizeof *report));
}

static void tell(const char *stage, double done, void *data)
{
    Report *report = data;
    if (g_get_monotonic_time() - report->reported >= REPORT_INTERVAL)
        post(report, done);
}

bool dv_session_prepare(DvSession *self, DvExplorer *explorer, const DvSettings *settings,
                        GCancellable *profiling, GError **error)
{
    if (dv_settings_are_prepared(settings, dv_explorer_get_suite(explorer)))
        return true;
    Report report = {.session = self};
    post(&report, 0);
    const DvRunContext context = {(int)g_get_num_processors(), profiling, tell, .data = &report};
    const bool ready = dv_settings_prepare(settings, dv_explorer_get_runner(explorer), &context, error);
    post(&report, -1);
    return ready;
}

void dv_session_stop_profiling(DvSession *self)
{
    g_cancellable_cancel(self->profiling);
    g_clear_object(&self->profiling);
    self->profiling = g_cancellable_new();
}

/* The seed in hand starts from the coverage that its earliest outcome in a row had. */
static DvCoverage *find_base(const DvOutcomes *outcomes, int seed)
{
    DvCoverage *base = outcomes->coverage;
    for (guint i = outcomes->frames->len;
         i > 0 && ((const DvFrame *)outcomes->frames->pdata[i - 1])->ascent->seed_index == seed; i--)
        base = ((const DvFrame *)outcomes->frames->pdata[i - 1])->coverage;
    return base;
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&job->settings);
    g_autoptr(DvOutcomes) before = g_steal_pointer(&job->outcomes);
    if (dv_session_prepare(job->session, job->explorer, &job->settings, job->profiling, error))
        job->outcomes = dv_outcomes_recount(before, job->explorer, rule, error);
    if (!job->outcomes)
        return false;
    job->coverage = dv_coverage_ref(
        find_base(job->outcomes, ((const DvFrame *)job->frames->pdata[0])->ascent->seed_index));
    for (guint i = 0; i < job->frames->len; i++) {
        DvFrame *frame =
            dv_explorer_recount(job->explorer, job->frames->pdata[i], rule, job->coverage, error);
        if (!frame)
            return false;
        dv_frame_unref(job->frames->pdata[i]);
        job->frames->pdata[i] = frame;
    }
    return true;
}

static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvSession *self = job->session;
    DvState *state = &self->state;
    const bool counts = job->run == self->run && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED) &&
                        (error || job->outcomes->frames->len == state->outcomes->frames->len);
    self->count.busy = false;
    if (counts) {
        self->count.rule = dv_settings_get_coverage_rule(&job->settings);
        self->count.failed = error != NULL;
    }
    if (counts && error) {
        dv_session_notify(self, "%s", error->message);
    } else if (counts) {
        dv_outcomes_free(state->outcomes);
        g_ptr_array_unref(state->frames);
        dv_coverage_unref(self->coverage);
        state->outcomes = g_steal_pointer(&job->outcomes);
        state->frames = g_steal_pointer(&job->frames);
        self->coverage = g_steal_pointer(&job->coverage);
    }
    dv_session_advance(self, DV_CHANGED_TIMELINE | DV_CHANGED_OUTCOMES);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->frames, g_ptr_array_unref);
    g_clear_pointer(&job->coverage, dv_coverage_unref);
    g_clear_pointer(&job->outcomes, dv_outcomes_free);
    g_object_unref(job->profiling);
    g_free(job);
}

bool dv_session_recount(DvSession *self)
{
    static const DvJobKind kind = {work, finish, job_free};
    const DvState *state = &self->state;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&state->params.settings);
    if (self->count.busy)
        return true;
    if (dv_rule_is_plain(rule))
        self->count.rule = rule;
    if (dv_rules_equal(rule, self->count.rule) &&
        (self->count.failed || dv_outcomes_are_counted(state->outcomes, rule)))
        return false;
    if (self->stepping)
        return true;
    const Job job = {self,
                     self->explorer,
                     self->run,
                     state->params.settings,
                     g_object_ref(self->profiling),
                     dv_outcomes_copy(state->outcomes),
                     .frames = dv_state_dup_frames(state)};
    self->count.busy = true;
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
    return true;
}
