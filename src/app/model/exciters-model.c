#include "app/model/exciters-model.h"

#define REPORT_SECONDS 0.25

struct _DvExcitersModel {
    DvViewModel parent;
    const DvSetup *setup;
    DvRanking *rankings[DV_MAX_MODELS];
    DvNeuronId neuron;
    DvBestSeeds best;
    GCancellable *reading; /* NULL unless the best seeds are being read */
    int n_read;            /* The size of the ranking that they were last read for */
};

bool dv_best_seeds_read(DvBestSeeds *best, const DvSuite *suite, const DvSeeds *seeds, GError **error)
{
    for (; best->count < DV_N_EXCITERS && best->exciters[best->count].input >= 0; best->count++) {
        DvInput *input = &best->inputs[best->count];
        *input = dv_input_make(suite->input, suite->features);
        if (!dv_seeds_read_input(seeds, best->exciters[best->count].input, input, error))
            return false;
    }
    return true;
}

void dv_best_seeds_clear(DvBestSeeds *best)
{
    for (int i = 0; i < DV_N_EXCITERS; i++)
        dv_input_clear(&best->inputs[i]);
    *best = (DvBestSeeds){0};
}

/* Each kind uses the fields that it needs. */
typedef struct {
    DvExcitersModel *model;
    DvSuite *suite;
    DvSeeds *seeds;
    int index; /* Of the suite's model */
    DvSharedModel *shared;
    DvRanking *ranking;
    DvBestSeeds best;
} Job;

static Job *job_new(DvExcitersModel *self)
{
    return DV_COPY((Job){self, dv_suite_ref(self->setup->suite), dv_seeds_ref(self->setup->seeds),
                         .index = self->neuron.model});
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    dv_best_seeds_clear(&job->best);
    g_clear_pointer(&job->shared, dv_shared_model_unref);
    g_free(job->ranking);
    dv_seeds_unref(job->seeds);
    dv_suite_unref(job->suite);
}

/* ---- Ranking ---- */

static void take_ranking(gpointer data, gconstpointer news)
{
    const Job *job = data;
    g_free(job->model->rankings[job->index]);
    job->model->rankings[job->index] = g_memdup2(news, dv_ranking_count_bytes(news));
    dv_view_model_queue_update(&job->model->parent);
}

static bool rank(gpointer data, const DvRunContext *context, GError **error)
{
    const Job *job = data;
    DvRanking *ranking = job->ranking;
    const int goal = dv_ranking_get_goal(&job->suite->models[job->index], job->seeds);
    g_autoptr(DvNeuronReader) reader =
        dv_neuron_reader_new(job->shared, ranking->n_neurons - 1, context, error);
    while (reader && ranking->count < goal) {
        if (!dv_ranking_advance(ranking, reader, job->seeds, error))
            return false;
        if (ranking->count == goal || dv_job_is_due(context->data, REPORT_SECONDS))
            dv_job_post(context->data, take_ranking, ranking, dv_ranking_count_bytes(ranking));
    }
    return reader != NULL;
}

/* The model keeps the failure, and each ranking has been posted. */
static void finish_ranking(gpointer data, const GError *error)
{
}

void dv_exciters_model_ask(DvExcitersModel *self, DvNeuronId neuron, DvSharedModel *shared)
{
    const DvModel *model = &self->setup->suite->models[neuron.model];
    if (!shared || neuron.model != self->neuron.model)
        dv_view_model_stop(&self->parent);
    if (neuron.model != self->neuron.model || neuron.neuron != self->neuron.neuron) {
        dv_cancellable_clear(&self->reading);
        dv_best_seeds_clear(&self->best);
        self->n_read = 0;
    }
    self->neuron = neuron;
    dv_view_model_queue_update(&self->parent);

    const DvRanking *known = self->rankings[neuron.model];
    if (!shared || dv_view_model_is_busy(&self->parent) ||
        (known && known->count >= dv_ranking_get_goal(model, self->setup->seeds)))
        return;
    Job *job = job_new(self);
    job->shared = dv_shared_model_ref(shared);
    job->ranking = known ? g_memdup2(known, dv_ranking_count_bytes(known)) : dv_ranking_new(model);
    dv_view_model_start(&self->parent, rank, finish_ranking, job, job_free);
}

/* ---- Reading the best ---- */

static bool read_best(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    return dv_best_seeds_read(&job->best, job->suite, job->seeds, error);
}

/* After a failure, those before the bad one are shown. */
static void take_best(gpointer data, const GError *error)
{
    Job *job = data;
    DvExcitersModel *self = job->model;
    dv_view_model_check(&self->parent, error);
    g_clear_object(&self->reading);
    dv_best_seeds_clear(&self->best);
    self->best = job->best;
    job->best = (DvBestSeeds){0};
    dv_view_model_queue_update(&self->parent);
}

static void update(DvExcitersModel *self)
{
    const DvRanking *ranking = self->neuron.model >= 0 ? self->rankings[self->neuron.model] : NULL;
    if (!ranking || self->reading || ranking->count == self->n_read)
        return;
    Job *job = job_new(self);
    job->best.n_ranked = self->n_read = ranking->count;
    memcpy(job->best.exciters, ranking->of[self->neuron.neuron], sizeof job->best.exciters);
    dv_view_model_run(&self->parent, dv_cancellable_renew(&self->reading), read_best, take_best, job,
                      job_free);
}

/* ---- The object ---- */

DvExcitersModel *dv_exciters_model_new(const DvSetup *setup)
{
    DvExcitersModel *self = g_object_new(dv_exciters_model_get_type(), NULL);
    self->setup = setup;
    self->neuron = DV_NO_NEURON_ID;
    return self;
}

const DvBestSeeds *dv_exciters_model_get(DvExcitersModel *self)
{
    return &self->best;
}

static void clear(DvExcitersModel *self)
{
    dv_cancellable_clear(&self->reading);
    dv_best_seeds_clear(&self->best);
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_free(self->rankings[k]);
}

DV_DEFINE_VIEW_MODEL(DvExcitersModel, dv_exciters_model, update, NULL, clear)
