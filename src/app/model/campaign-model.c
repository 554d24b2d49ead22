#include "app/model/campaign-model.h"

#include "app/model/explorer-queue.h"

#define REPORT_SECONDS 0.33

struct _DvCampaignModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvCampaignStatus status;
    GCancellable *interrupt; /* The recorder keeps it from one stretch to the next */
    DvRecorder *recorder;    /* While it is paused */
    bool is_readable;
};

/* One stretch of running. It goes on with `recorder`, else starts on `seeds`, else resumes the folder. */
typedef struct {
    DvRecorder *recorder;
    DvSuite *suite;
    DvSeeds *seeds;
    DvSettings settings;
    DvCampaignModel *model;
    char *folder;
    DvRunContext pool;
    gpointer task; /* To post its headway with */
    DvHeadway headway;
    bool has_headway;
} Job;

static void take_headway(gpointer data, gconstpointer news)
{
    const DvHeadway *headway = news;
    DvCampaignModel *self = ((const Job *)data)->model;
    dv_view_model_tell_place(&self->parent, self->status.headway.place, headway->place);
    dv_view_model_set_progress(&self->parent, NULL, CLAMP(headway->done, 0, 1));
    self->status.headway = *headway;
    self->status.begun += !self->is_readable;
    self->status.written++;
    self->is_readable = true;
}

static void on_headway(const DvHeadway *headway, void *data)
{
    Job *job = data;
    job->headway = *headway;
    job->has_headway = true;
    if (dv_job_is_due(job->task, REPORT_SECONDS))
        dv_job_post(job->task, take_headway, headway, sizeof *headway);
}

static bool work(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    job->task = context->data;
    job->pool.threads = context->threads;
    if (!job->recorder)
        job->recorder =
            job->seeds
                ? dv_recorder_start(job->folder, job->suite, job->seeds, &job->settings, job->pool, error)
                : dv_recorder_resume(job->folder, job->suite ? dv_suite_get_address(job->suite) : NULL,
                                     &(DvSource){0}, job->pool, error);
    return job->recorder && dv_recorder_run(job->recorder, on_headway, job, error);
}

static void push(DvCampaignModel *self, Job job);

static void finish(gpointer data, const GError *error)
{
    Job *job = data;
    DvCampaignModel *self = job->model;
    const DvEnding ending = error ? DV_ENDED_NOT : dv_campaign_get_ending(job->recorder->campaign);
    if (job->has_headway)
        take_headway(job, &job->headway);
    if (!g_error_matches(error, G_IO_ERROR, G_IO_ERROR_CANCELLED))
        dv_view_model_check(&self->parent, error);
    if (ending != DV_ENDED_NOT)
        dv_view_model_notify(&self->parent, "%s", dv_ending_describe(ending));

    self->status.written += self->is_readable;
    if (error || ending != DV_ENDED_NOT || self->status.phase == DV_CAMPAIGN_CANCELLING)
        self->status.phase = DV_CAMPAIGN_NONE;
    else if (self->status.phase == DV_CAMPAIGN_PAUSED)
        self->recorder = g_steal_pointer(&job->recorder);
    else /* It was resumed before the pause had taken effect */
        push(self, (Job){.recorder = g_steal_pointer(&job->recorder)});
    dv_view_model_queue_update(&self->parent);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_clear_pointer(&job->recorder, dv_recorder_free);
    g_clear_pointer(&job->seeds, dv_seeds_unref);
    g_clear_pointer(&job->suite, dv_suite_unref);
    g_free(job->folder);
}

static void push(DvCampaignModel *self, Job job)
{
    job.model = self;
    job.folder = g_strdup(self->status.folder);
    job.pool = (DvRunContext){.cancellable = self->interrupt,
                              .device = self->setup->device,
                              .may_widen_rounds = !dv_choices_have(&self->setup->choices, "round-size")};
    self->status.phase = DV_CAMPAIGN_RUNNING;
    g_cancellable_reset(self->interrupt);
    dv_view_model_start(&self->parent, work, finish, DV_COPY(job), job_free);
}

static void set_folder(DvCampaignModel *self, char *folder)
{
    g_free(self->status.folder);
    self->status.folder = folder;
    self->status.headway = (DvHeadway){.done = -1, .seconds_left = -1};
    self->is_readable = false;
}

char *dv_campaigns_dup_home(void)
{
    return g_build_filename(g_get_user_data_dir(), "diverge", "runs", NULL);
}

char *dv_campaigns_dup_new_folder(void)
{
    g_autofree char *home = dv_campaigns_dup_home();
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *time = g_date_time_format(now, "%Y-%m-%d-%H%M%S");
    char *folder = g_build_filename(home, time, NULL);
    for (int number = 2; g_file_test(folder, G_FILE_TEST_EXISTS); number++) {
        g_free(folder);
        folder = g_strdup_printf("%s/%s-%d", home, time, number);
    }
    return folder;
}

bool dv_campaign_model_start(DvCampaignModel *self, const char *folder)
{
    const DvSetup *setup = self->setup;
    if (!setup->suite || self->status.phase != DV_CAMPAIGN_NONE) {
        dv_view_model_notify(&self->parent, "%s",
                             setup->suite ? _("A campaign is under way. Cancel it first, or let it end.")
                                          : _("Open a suite first."));
        return false;
    }
    set_folder(self, folder ? g_canonicalize_filename(folder, NULL) : dv_campaigns_dup_new_folder());
    push(self, (Job){.suite = dv_suite_ref(setup->suite),
                     .seeds = dv_seeds_ref(setup->seeds),
                     .settings = setup->params.settings});
    return true;
}

static void interrupt(DvCampaignModel *self)
{
    g_cancellable_cancel(self->interrupt);
}

void dv_campaign_model_pause(DvCampaignModel *self)
{
    if (self->status.phase != DV_CAMPAIGN_RUNNING)
        return;
    self->status.phase = DV_CAMPAIGN_PAUSED;
    interrupt(self);
    dv_view_model_changed(&self->parent);
}

void dv_campaign_model_resume(DvCampaignModel *self, const DvDescription *unfinished)
{
    if (self->recorder) {
        push(self, (Job){.recorder = g_steal_pointer(&self->recorder)});
    } else if (self->status.phase == DV_CAMPAIGN_PAUSED) {
        self->status.phase = DV_CAMPAIGN_RUNNING;
    } else if (self->status.phase == DV_CAMPAIGN_NONE && unfinished) {
        set_folder(self, g_strdup(unfinished->folder));
        push(self, (Job){.suite = dv_setup_fits(self->setup, unfinished) ? dv_suite_ref(self->setup->suite)
                                                                         : NULL});
    }
}

void dv_campaign_model_cancel(DvCampaignModel *self)
{
    self->status.phase = dv_view_model_is_busy(&self->parent) ? DV_CAMPAIGN_CANCELLING : DV_CAMPAIGN_NONE;
    interrupt(self);
    g_clear_pointer(&self->recorder, dv_recorder_free);
    dv_view_model_changed(&self->parent);
}

/* A paused campaign holds its models on their device. Its folder can be resumed without them. */
static void update(DvCampaignModel *self)
{
    if (self->recorder && dv_view_model_is_hidden(&self->parent))
        dv_campaign_model_cancel(self);
}

DvCampaignModel *dv_campaign_model_new(DvSetupModel *setup)
{
    DvCampaignModel *self = g_object_new(dv_campaign_model_get_type(), NULL);
    self->setup = dv_setup_model_get(setup);
    self->interrupt = g_cancellable_new();
    dv_view_model_hold(DV_VIEW_MODEL(setup), self);
    return self;
}

const DvCampaignStatus *dv_campaign_model_get(DvCampaignModel *self)
{
    return &self->status;
}

static void clear(DvCampaignModel *self)
{
    g_clear_pointer(&self->recorder, dv_recorder_free);
    g_object_unref(self->interrupt);
    g_free(self->status.folder);
}

DV_DEFINE_VIEW_MODEL(DvCampaignModel, dv_campaign_model, update, interrupt, clear)
