#include "improve/retrain.h"

#include <math.h>

#include "backend/devices.h"
#include "base/file.h"
#include "campaign/campaign.h"
#include "campaign/estimate.h"
#include "graph/cut.h"
#include "improve/retrain-split.h"
#include "io/onnx/onnx.h"
#include "runtime/label-check.h"
#include "suite/derive.h"
#include "train/trainer.h"

#define BATCH 64

/* Up to here a model counts as small: its parameters, and its multiplications for one input. */
#define SMALL_PARAMETERS 5e6
#define SMALL_WORK 2e7

typedef struct {
    const DvRetraining *job;
    const DvRunContext *context;
    const DvModel *model;
    DvRetrained *result;
    int start, end; /* The nodes between which it is trained */
    DvRetrainSplit split;
    const GPtrArray *in_hand; /* DvItem */
    GBytes *models[DV_N_ARMS];
} School;

static void school_clear(School *school)
{
    dv_retrain_split_clear(&school->split);
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++)
        g_bytes_unref(school->models[arm]);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(School, school_clear)

static int get_option(const School *school, DvRetrainOption option)
{
    return dv_options_get(&school->job->options, option);
}

static void show(const School *school)
{
    if (school->job->show)
        school->job->show(&school->result->standings, school->context->data);
}

/* ---- Training ---- */

static bool read_item(int example, float *input, double *answer, void *data, GError **error)
{
    const School *school = data;
    const DvItem *item = school->in_hand->pdata[example];
    *answer = item->answer;
    return dv_item_read(item, input, dv_shape_size(school->model->graph->nodes[school->start].shape), error);
}

static bool examine(School *school, DvTrainer *trainer, DvArm arm, int repeat, GError **error)
{
    DvStandings *standings = &school->result->standings;
    for (DvExam exam = 0; exam < DV_N_EXAMS; exam++) {
        const GPtrArray *items = exam == DV_EXAM_TEST ? school->split.test : school->split.held_out;
        DvMarksheet sheet;
        school->in_hand = items;
        if (!dv_trainer_run(trainer, 0, (int)items->len, 0, &sheet, error))
            return false;
        standings->scores[exam][arm][repeat][standings->scored[arm][repeat]] =
            standings->regress ? sqrt(sheet.loss / items->len) : (double)sheet.correct / items->len;
    }
    standings->scored[arm][repeat]++;
    show(school);
    return true;
}

/* All arms draw the same training data. One that adds less draws more, so that all take as many steps. */
static GPtrArray *deal(const School *school, DvArm arm, int repeat, int epoch)
{
    const DvStandings *standings = &school->result->standings;
    const GPtrArray *training = school->split.training;
    const GPtrArray *added = school->split.added[arm];
    DvRandom random = dv_random_stream(get_option(school, DV_RETRAIN_RNG_SEED) + (guint64)repeat, 1 + epoch);
    const int count = standings->trained_on + standings->added;
    g_autofree int *drawn = dv_random_dup_order(&random, (int)training->len);
    g_autofree int *order = dv_random_dup_order(&random, count);
    GPtrArray *items = g_ptr_array_new();
    for (int i = 0; i < count; i++)
        g_ptr_array_add(items, order[i] < (int)added->len ? added->pdata[order[i]]
                                                          : training->pdata[drawn[order[i] % training->len]]);
    return items;
}

static bool run_epoch(School *school, DvTrainer *trainer, DvArm arm, int repeat, int epoch, GError **error)
{
    const DvStandings *standings = &school->result->standings;
    const int lap = repeat * DV_N_ARMS + (int)arm;
    g_autoptr(GPtrArray) items = deal(school, arm, repeat, epoch);
    const int count = (int)items->len;
    school->in_hand = items;
    for (int first = 0; first < count; first += BATCH) {
        const double done = (epoch + (double)first / count) / standings->epochs;
        DvMarksheet sheet;
        if (!dv_run_context_report(school->context, _("Retraining"),
                                   (lap + done) / (DV_N_ARMS * standings->repeats), error) ||
            !dv_trainer_run(trainer, first, MIN(BATCH, count - first), (guint64)epoch * count + first + 1,
                            &sheet, error))
            return false;
        if (!isfinite(sheet.loss))
            return dv_refuse(error, _("The loss is no longer finite. Lower the learning rate."));

        /* Adam's first steps are as large as its rate, whatever the gradient. They would undo the model. */
        const double rate = school->job->options.values[DV_RETRAIN_RATE] * MIN(10 * done + 0.01, 1) *
                            (1 + cos(G_PI * done)) / 2;
        dv_trainer_update(trainer, rate, 0);
    }
    return true;
}

/* As its own file had it, without the suite's preprocessing. */
static GBytes *encode(const School *school, const DvGraph *trained, GError **error)
{
    const DvGraph *graph = school->model->graph;
    g_autoptr(DvGraph) whole = dv_graph_cut(graph, 0, graph->n_nodes - 1, error);
    if (whole)
        dv_graph_paste(whole, school->start, trained);
    g_autoptr(DvGraph) own =
        whole ? dv_graph_cut(whole, school->model->own_input, graph->n_nodes - 1, error) : NULL;
    return own ? dv_onnx_encode(own, "retrained", NULL, false) : NULL;
}

static bool teach(School *school, DvArm arm, int repeat, GError **error)
{
    const DvBackend *backend = dv_backend_get_cpu(error);
    g_autoptr(DvGraph) graph =
        backend ? dv_graph_cut(school->model->graph, school->start, school->end, error) : NULL;
    const DvLesson lesson = {graph, &school->job->suite->task, school->end - school->start, 0, read_item,
                             school};
    g_autoptr(DvTrainer) trainer =
        graph ? dv_trainer_new(lesson, backend, school->context->threads, error) : NULL;
    if (!trainer || !examine(school, trainer, arm, repeat, error))
        return false;
    for (int epoch = 0; epoch < school->result->standings.epochs; epoch++)
        if (!run_epoch(school, trainer, arm, repeat, epoch, error) ||
            !examine(school, trainer, arm, repeat, error))
            return false;
    if (repeat > 0 || (arm != DV_ARM_FINDINGS && get_option(school, DV_RETRAIN_SEARCHED) == 0))
        return true;
    school->models[arm] = encode(school, graph, error);
    return school->models[arm] != NULL;
}

/* ---- The fresh search ---- */

/* A seed that gives, or is led to, an answer that is not finite has not held. */
static bool take(const DvAscent *ascent, void *data, GError **error)
{
    GArray *distances = data;
    if (ascent->state == DV_ASCENT_FOUND || ascent->state == DV_ASCENT_NOT_FINITE)
        g_array_append_val(distances, (double){dv_ascent_get_distances(ascent).l2});
    return true;
}

/* With the run's settings, until this model is the one that gives way. */
static bool search(const School *school, const DvSuite *suite, DvFreshSearch *fresh, GError **error)
{
    DvChoices choices = school->job->catalog->run->choices;
    dv_choices_take_campaign(&choices, &(DvChoices){0});
    DvSettings *asked = &choices.values;
    dv_settings_set_coverage_rule(asked, (DvCoverageRule){asked->threshold, asked->scale, .k = asked->k});
    asked->objective = DV_OBJECTIVE_DEEPXPLORE;
    asked->baseline = DV_BASELINE_NONE;
    asked->target = school->result->standings.model;
    asked->stop = DV_STOP_TARGET;
    asked->oracle =
        suite->n_models == 1 && asked->oracle == DV_ORACLE_DISAGREEMENT ? DV_ORACLE_SEED : asked->oracle;
    DvSettings settings;
    dv_choices_set(&choices, dv_setting_find("strategy"),
                   choices.values.strategy == DV_STRATEGY_NEAREST ? DV_STRATEGY_NEAREST
                                                                  : DV_STRATEGY_ASCENT); /* It counts seeds */
    g_autoptr(DvCampaign) campaign = dv_settings_resolve(suite, &choices, &settings, error)
                                         ? dv_campaign_new(suite, school->job->test, &settings, error)
                                         : NULL;
    if (!campaign)
        return false;
    const GPtrArray *test = school->split.test;
    g_array_set_size(campaign->chosen, 0);
    for (int i = 0; i < MIN((int)test->len, get_option(school, DV_RETRAIN_SEARCHED)); i++)
        g_array_append_val(campaign->chosen, ((const DvItem *)test->pdata[i])->index);

    g_autoptr(GArray) distances = g_array_new(false, false, sizeof(double));
    g_autoptr(DvRunner) runner = dv_runner_new(suite, DV_DEVICE_CPU, (DvLoad){0}, 1, error);
    if (!runner ||
        !dv_campaign_finish(campaign, runner, school->context, _("Searching afresh"), take, distances, error))
        return false;
    *fresh = (DvFreshSearch){(int)(campaign->totals.seeds - campaign->totals.already_disagreed),
                             (int)distances->len, dv_estimate_median(distances).value};
    show(school);
    return true;
}

/* Each model is searched as it would be saved. */
static bool search_all(School *school, GError **error)
{
    DvStandings *standings = &school->result->standings;
    g_auto(DvTemporary) folder = dv_temporary_make(error);
    if (!folder || !search(school, school->job->suite, &standings->before, error))
        return false;
    g_autofree char *path = g_build_filename(folder, DV_RETRAINED_FILE, NULL);
    for (DvArm arm = 0; arm < DV_N_ARMS; arm++) {
        g_autoptr(DvSuite) suite = dv_file_write(path, school->models[arm], error)
                                       ? dv_suite_save_and_load(school->result->suite, folder, error)
                                       : NULL;
        if (!suite || !search(school, suite, &standings->after[arm], error))
            return false;
    }
    return true;
}

/* ---- The plan ---- */

static int choose_model(const DvRetraining *job)
{
    int dissents[DV_MAX_MODELS] = {0};
    int weakest = 0;
    for (guint i = 0; i < job->catalog->findings->len; i++)
        dissents[((const DvFinding *)job->catalog->findings->pdata[i])->dissenter]++;
    for (int k = 0; k < job->suite->n_models; k++)
        weakest = dissents[k] > dissents[weakest] ? k : weakest;
    return job->options.values[DV_RETRAIN_MODEL] == DV_UNSET
               ? weakest
               : dv_options_get(&job->options, DV_RETRAIN_MODEL);
}

static bool choose_layers(School *school, GError **error)
{
    const DvGraph *graph = school->model->graph;
    const DvLayerRule rule = get_option(school, DV_RETRAIN_LAYERS);
    const bool small = (double)graph->n_weights <= SMALL_PARAMETERS && graph->work <= SMALL_WORK;
    school->end = school->job->suite->task.regress ? graph->output : school->model->logits;
    school->start = dv_graph_find_head(graph, school->end, (gsize)SMALL_PARAMETERS);
    if (school->start < 0)
        return dv_refuse(error, _("%s has no dense layer or convolution to train."), school->model->name);
    if (rule == DV_LAYERS_ALL || (rule == DV_LAYERS_AUTO && small))
        school->start = 0;
    for (int i = 1; i <= school->end; i++) {
        school->result->standings.all_layers += dv_op_is_trainable(graph->nodes[i].op);
        school->result->standings.layers += dv_op_is_trainable(graph->nodes[i].op) && i > school->start;
    }
    return true;
}

static bool gather(School *school, GError **error)
{
    const DvRetraining *job = school->job;
    DvStandings *standings = &school->result->standings;
    const int sample = get_option(school, DV_RETRAIN_SAMPLE);
    g_autoptr(DvRunner) runner = dv_runner_new(job->suite, DV_DEVICE_CPU, (DvLoad){0}, 1, error);
    if (!runner || !dv_retrain_split_gather(&school->split, job, runner, standings->model,
                                            school->start > 0 ? sample : G_MAXINT, school->context, error))
        return false;
    standings->trained_on = MIN(sample, (int)school->split.training->len);
    standings->added = (int)school->split.added[DV_ARM_FINDINGS]->len;
    standings->examined[DV_EXAM_TEST] = (int)school->split.test->len;
    standings->examined[DV_EXAM_HELD_OUT] = (int)school->split.held_out->len;
    if (school->start == 0)
        return true;
    g_autoptr(DvGraph) body = dv_graph_cut(school->model->graph, 0, school->start, error);
    return body && dv_retrain_split_freeze(&school->split, body, school->context, error);
}

static cJSON *describe_suite(const DvSuite *suite, int model, GError **error)
{
    cJSON *json = dv_suite_dup_json(suite, error);
    g_autofree char *name = g_strdup_printf(_("%s, retrained"), suite->name);
    g_autofree char *model_name = g_strdup_printf(_("%s, retrained"), suite->models[model].name);
    if (json) {
        dv_json_set(json, "name", cJSON_CreateString(name));
        dv_suite_json_replace(json, model, model_name, DV_RETRAINED_FILE);
    }
    return json;
}

DvRetrained *dv_retrain(const DvRetraining *job, const DvRunContext *context, GError **error)
{
    if (job->suite->task.tags)
        return dv_refuse_null(error, _("Diverge tests models of tags, but cannot train them."));
    if (!dv_options_check_fit(&job->options, job->suite, error))
        return NULL;
    if (!dv_description_fits(job->catalog->run, job->suite))
        return dv_refuse_null(
            error, _("%s: Its input or its classes are not those of %s. Name a suite for the same task."),
            job->suite->path, job->catalog->run->path);
    dv_labels_check_alone(job->suite, job->training, job->test, context->cancellable);
    const int model = choose_model(job);
    g_autoptr(DvRetrained) result = g_new0(DvRetrained, 1);
    result->standings =
        (DvStandings){model, dv_options_get(&job->options, DV_RETRAIN_EPOCHS),
                      dv_options_get(&job->options, DV_RETRAIN_REPEATS), .regress = job->suite->task.regress};
    result->suite = describe_suite(job->suite, model, error);
    g_auto(School) school = {job, context, &job->suite->models[model], .result = result};
    if (!result->suite || !choose_layers(&school, error) || !gather(&school, error))
        return NULL;
    for (int lap = 0; lap < result->standings.repeats * DV_N_ARMS; lap++)
        if (!teach(&school, lap % DV_N_ARMS, lap / DV_N_ARMS, error))
            return NULL;
    if (get_option(&school, DV_RETRAIN_SEARCHED) > 0 && !search_all(&school, error))
        return NULL;
    result->model = g_steal_pointer(&school.models[DV_ARM_FINDINGS]);
    return g_steal_pointer(&result);
}

void dv_retrained_free(DvRetrained *retrained)
{
    g_bytes_unref(retrained->model);
    cJSON_Delete(retrained->suite);
    g_free(retrained);
}
