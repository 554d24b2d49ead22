#include "app/model/campaigner.h"

#include "app/model/review.h"

#define REPORT_INTERVAL (G_USEC_PER_SEC / 3)

DvCampaigner *dv_campaigner_new(DvSession *session)
{
    DvCampaigner *self = g_new(DvCampaigner, 1);
    *self = (DvCampaigner){
        .session = session, .worker = dv_worker_new_for_long_work(), .cancellable = g_cancellable_new()};
    return self;
}

void dv_campaigner_free(DvCampaigner *self)
{
    g_cancellable_cancel(self->cancellable);
    dv_worker_free(self->worker);
    g_clear_pointer(&self->recorder, dv_recorder_free);
    g_object_unref(self->cancellable);
    g_free(self->folder);
    g_free(self);
}

char *dv_campaigner_dup_home(void)
{
    return g_build_filename(g_get_user_data_dir(), "diverge", "runs", NULL);
}

typedef struct {
    DvCampaigner *campaigner;
    DvHeadway headway;
} Report;

static bool is_under_review(const DvCampaigner *self)
{
    return g_strcmp0(dv_session_get_state(self->session)->review->folder, self->folder) == 0;
}

static void take_headway(DvCampaigner *self, DvHeadway headway)
{
    dv_session_tell_place(self->session, self->headway.place, headway.place);
    self->headway = headway;
}

static void take_report(void *data, const GError *error)
{
    const Report *report = data;
    DvCampaigner *self = report->campaigner;
    DvReview *review = dv_session_get_state(self->session)->review;
    take_headway(self, report->headway);
    if (!self->announced)
        dv_review_open(review, self->folder);
    else if (is_under_review(self))
        dv_review_read_on(review);
    self->announced = true;
    dv_session_emit(self->session, DV_CHANGED_CAMPAIGN);
}

/* One stretch of running. It goes on with `recorder`, else starts on `seeds`, else resumes the folder. */
typedef struct {
    DvCampaigner *campaigner;
    char *folder;
    DvRecorder *recorder;
    DvSuite *suite;
    DvSeeds *seeds;
    DvSettings settings;
    DvDevice device;
    Report latest;
    gint64 reported;
} Job;

static void on_headway(const DvHeadway *headway, void *data)
{
    static const DvJobKind kind = {.finish = take_report, .free = g_free};
    Job *job = data;
    job->latest = (Report){job->campaigner, *headway};
    if (g_get_monotonic_time() - job->reported < REPORT_INTERVAL)
        return;
    job->reported = g_get_monotonic_time();
    dv_worker_post(job->campaigner->worker, &kind, g_memdup2(&job->latest, sizeof job->latest));
}

static bool work(void *data, GError **error)
{
    Job *job = data;
    const DvRunContext context = {(int)g_get_num_processors(), .device = job->device,
                                  .cancellable = job->campaigner->cancellable};
    if (!job->recorder)
        job->recorder =
            job->seeds
                ? dv_recorder_start(job->folder, job->suite, job->seeds, &job->settings, context, error)
                : dv_recorder_resume(job->folder, job->suite ? dv_suite_get_address(job->suite) : NULL,
                                     &(DvSource){0}, context, error);
    return job->recorder && dv_recorder_run(job->recorder, on_headway, job, error);
}

static void push(DvCampaigner *self, Job job);

static void finish(void *data, const GError *error)
{
    Job *job = data;
    DvCampaigner *self = job->campaigner;
    const DvEnding ending = error ? DV_ENDED_NOT : dv_campaign_get_ending(job->recorder->campaign);
    self->busy = false;
    if (job->latest.campaigner)
        take_headway(self, job->latest.headway);
    if (error && !g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        dv_session_notify(self->session, "%s", error->message);
    if (ending != DV_ENDED_NOT)
        dv_session_notify(self->session, "%s", dv_ending_describe(ending));

    if (error || ending != DV_ENDED_NOT || self->phase == DV_CAMPAIGN_CANCELLING)
        self->phase = DV_CAMPAIGN_NONE;
    else if (self->phase == DV_CAMPAIGN_PAUSED)
        self->recorder = g_steal_pointer(&job->recorder);
    else /* It was resumed before the pause had taken effect */
        push(self, (Job){.recorder = g_steal_pointer(&job->recorder)});
    if (self->announced)
        dv_review_reload(dv_session_get_state(self->session)->review, self->folder);
    dv_session_emit(self->session, DV_CHANGED_CAMPAIGN);
}

static void job_free(void *data)
{
    Job *job = data;
    g_clear_pointer(&job->recorder, dv_recorder_free);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    g_clear_pointer(&job->suite, dv_suite_unref);
    g_free(job->folder);
    g_free(job);
}

static void push(DvCampaigner *self, Job job)
{
    static const DvJobKind kind = {work, finish, job_free};
    job.campaigner = self;
    job.device = dv_session_get_state(self->session)->device;
    job.folder = g_strdup(self->folder);
    self->phase = DV_CAMPAIGN_RUNNING;
    self->busy = true;
    g_cancellable_reset(self->cancellable);
    dv_worker_push(self->worker, &kind, g_memdup2(&job, sizeof job));
    dv_session_emit(self->session, DV_CHANGED_CAMPAIGN);
}

static void set_folder(DvCampaigner *self, char *folder)
{
    g_free(self->folder);
    self->folder = folder;
    self->announced = false;
    self->headway = (DvHeadway){.done = -1, .seconds_left = -1};
}

/* Names sort by their time. */
static char *make_up_folder(void)
{
    g_autofree char *home = dv_campaigner_dup_home();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    char *folder = g_build_filename(home, time, NULL);
    for (int number = 2; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/%s-%d", home, time, number);
    }
    return folder;
}

void dv_campaigner_start(DvCampaigner *self, const char *folder)
{
    const DvState *state = dv_session_get_state(self->session);
    if (!state->suite || self->phase != DV_CAMPAIGN_NONE) {
        dv_session_notify(self->session, "%s",
                          state->suite ? _("A campaign is under way. Cancel it first, or let it end.")
                                       : _("Open a suite first."));
        return;
    }
    set_folder(self, folder ? g_canonicalize_filename(folder, NULL) : make_up_folder());
    push(self, (Job){.suite = dv_suite_ref(state->suite),
                     .seeds = dv_seeds_ref(state->seeds),
                     .settings = state->params.settings});
    g_signal_emit_by_name(self->session, "turn", "findings");
}

void dv_campaigner_pause(DvCampaigner *self)
{
    if (self->phase != DV_CAMPAIGN_RUNNING)
        return;
    self->phase = DV_CAMPAIGN_PAUSED;
    g_cancellable_cancel(self->cancellable);
    dv_session_emit(self->session, DV_CHANGED_CAMPAIGN);
}

void dv_campaigner_resume(DvCampaigner *self)
{
    const DvState *state = dv_session_get_state(self->session);
    if (self->phase == DV_CAMPAIGN_PAUSED && self->busy) {
        self->phase = DV_CAMPAIGN_RUNNING;
    } else if (self->phase == DV_CAMPAIGN_PAUSED) {
        push(self, (Job){.recorder = g_steal_pointer(&self->recorder)});
    } else if (self->phase == DV_CAMPAIGN_NONE && dv_review_can_resume(state->review)) {
        const bool fits = dv_session_fits(self->session, dv_review_get_run(state->review));
        set_folder(self, g_strdup(state->review->folder));
        push(self, (Job){.suite = fits ? dv_suite_ref(state->suite) : NULL});
    }
}

void dv_campaigner_cancel(DvCampaigner *self)
{
    self->phase = self->busy ? DV_CAMPAIGN_CANCELLING : DV_CAMPAIGN_NONE;
    g_cancellable_cancel(self->cancellable);
    g_clear_pointer(&self->recorder, dv_recorder_free);
    dv_session_emit(self->session, DV_CHANGED_CAMPAIGN);
}
