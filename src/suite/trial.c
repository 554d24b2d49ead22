#include "suite/trial-private.h"

#include <math.h>

#include "base/pool.h"
#include "base/text.h"
#include "graph/twin.h"
#include "io/architecture.h"
#include "suite/advice.h"
#include "suite/task.h"

void dv_trial_keep_problem(char **problem, GError *taken)
{
    if (taken && !*problem)
        *problem = g_utf8_make_valid(taken->message, -1);
    g_clear_error(&taken);
}

/* ---- Models ---- */

static void load(DvBench *bench, int k, DvShape wanted)
{
    const DvDraftModel *given = &bench->draft->models[k];
    DvTrialModel *model = &bench->trial->models[k];
    g_autofree char *recipe = model->architecture ? dv_architecture_locate(NULL, model->architecture) : NULL;
    DvModelFile *file = &bench->files[k];
    GError *error = NULL;
    dv_model_file_clear(file);
    g_clear_pointer(&model->problem, g_free);
    *file = (DvModelFile){.wanted = wanted, .architecture = recipe};
    if (!g_cancellable_set_error_if_cancelled(bench->cancellable, &error) &&
        dv_model_file_load(file, given->path, &error)) {
        model->n_classes = MAX(2, dv_shape_size(file->graph->nodes[dv_graph_get_logits(file->graph)].shape));
        model->n_parameters = dv_graph_count_parameters(file->graph);
    }
    dv_trial_keep_problem(&model->problem, error);
    file->architecture = NULL;
    model->layout = file->layout;
    model->lacks_architecture = file->lacks_architecture;
    model->has_open_size = file->has_open_size;
}

static void find_recipe(DvBench *bench, int k)
{
    DvTrialModel *model = &bench->trial->models[k];
    g_auto(GStrv) names = dv_architecture_list_bundled();
    for (char **name = names; *name; name++) {
        model->architecture = g_strdup(*name);
        load(bench, k, bench->draft->size);
        if (!model->problem)
            return;
        g_clear_pointer(&model->architecture, g_free);
    }
    g_free(model->problem);
    model->problem = g_strdup_printf(
        _("%s holds weights alone, and no bundled recipe fits them. Add a recipe for its layers."),
        model->name);
    model->lacks_architecture = true;
}

/* The square image that a vector of this length could be, or zeros. */
static DvShape find_square(int length)
{
    for (int channels = 1; channels <= 3; channels += 2) {
        const int side = (int)lround(sqrt((double)length / channels));
        if (side * side * channels == length)
            return (DvShape){side, side, channels};
    }
    return (DvShape){0};
}

/* A size that a file fixes comes before the given one, and that before a guess. */
static DvShape choose_input(const DvBench *bench)
{
    DvShape guess = bench->draft->size;
    for (const DvModelFile *file = bench->files; file < bench->files + bench->draft->n_models; file++) {
        if (file->graph && file->layout != DV_LAYOUT_FLAT && !file->has_open_size)
            return file->input;
        if (file->graph && guess.channels == 0)
            guess = file->layout == DV_LAYOUT_FLAT ? find_square(dv_shape_size(file->input)) : file->input;
    }
    return guess;
}

static bool check_fit(const DvTrial *trial, const DvTrialModel *model, DvShape own, GError **error)
{
    const DvShape input = trial->input;
    const bool flat = model->layout == DV_LAYOUT_FLAT;
    const bool same_task = trial->n_classes == 0 || model->n_classes == trial->n_classes || trial->regress;
    if (trial->features && (!flat || dv_shape_size(own) != trial->features->count))
        return dv_refuse(
            error,
            _("%s takes %d values, and %d columns are in use as features. Choose the columns that it takes."),
            model->name, dv_shape_size(own), trial->features->count);
    if (flat && dv_shape_size(own) != dv_shape_size(input))
        return dv_refuse(error,
                         _("%s takes a vector of %d values. Give the size of the images that have as many."),
                         model->name, dv_shape_size(own));
    if (!flat && !dv_shape_equal(own, input))
        return dv_refuse(
            error, _("%s takes %d×%d×%d, and another model %d×%d×%d. Use models with the same input."),
            model->name, own.width, own.height, own.channels, input.width, input.height, input.channels);
    if (!trial->features && input.channels != 1 && input.channels != 3)
        return dv_refuse(error, _("%s takes %d channels. Use a model for grey or colour images."),
                         model->name, input.channels);
    return same_task ||
           dv_refuse(error, _("%s has %d classes, and another model %d. Use models that do the same task."),
                     model->name, model->n_classes, trial->n_classes);
}

/* A CSV file with no other seeds is the seeds, if the models take vectors. Returns whether they are a table.
 */
static bool choose_seeds(DvBench *bench)
{
    const DvSource *given = &bench->draft->seeds;
    g_autofree char *name = given->labels ? g_path_get_basename(given->labels) : NULL;
    const bool is_seeds = !given->path && name && dv_seeds_is_table(name) &&
                          !g_str_has_prefix(name, "label") && bench->files[0].graph &&
                          bench->files[0].layout == DV_LAYOUT_FLAT;
    bench->trial->seeds = (DvSource){g_strdup(is_seeds ? given->labels : given->path),
                                     is_seeds ? NULL : g_strdup(given->labels)};
    return bench->trial->seeds.path && dv_seeds_is_table(bench->trial->seeds.path);
}

static void load_models(DvBench *bench)
{
    DvTrial *trial = bench->trial;
    const DvDraft *draft = bench->draft;
    trial->n_originals = trial->n_models = draft->n_models;
    for (int k = 0; k < draft->n_models; k++) {
        trial->models[k].name = dv_draft_dup_model_name(draft, k);
        trial->models[k].architecture = g_strdup(draft->models[k].architecture);
        load(bench, k, draft->size);
        if (trial->models[k].lacks_architecture)
            find_recipe(bench, k);
    }
    if (choose_seeds(bench)) {
        dv_trial_read_table(bench);
        if (!trial->features)
            return;
    }
    trial->input = trial->features ? dv_shape_flat(trial->features->count) : choose_input(bench);
    for (int k = 0; k < draft->n_models; k++) {
        DvTrialModel *model = &trial->models[k];
        GError *error = NULL;
        if (model->has_open_size && trial->input.channels > 0 &&
            !dv_shape_equal(bench->files[k].input, trial->input))
            load(bench, k, trial->input);
        const DvGraph *graph = bench->files[k].graph;
        if (graph && !model->problem && check_fit(trial, model, bench->files[k].input, &error)) {
            trial->n_classes = model->n_classes;
            bench->has_lone_output = dv_shape_size(graph->nodes[graph->output].shape) == 1;
        }
        if (!error && trial->features && draft->models[k].is_chosen &&
            !dv_trial_offers(trial, draft->models[k].preprocessing))
            dv_set_input_error(
                &error, _("That preprocessing is for images. For a table choose none, standard or range."));
        dv_trial_keep_problem(&model->problem, error);
    }
    if (dv_draft_get_twin(draft) && !trial->models[0].problem) {
        DvTrialModel *twin = &trial->models[trial->n_models++];
        *twin = trial->models[0];
        twin->architecture = g_strdup(twin->architecture);
        twin->name = g_strdup_printf(_("%s twin"), dv_draft_get_twin(draft));
    }
}

/* ---- Answers ---- */

typedef struct {
    const DvBench *bench;
    const DvNetwork *network;
    DvScaling scalings[DV_N_PREPROCESSINGS];
    DvTrialModel *model;
    GError *errors[DV_N_PREPROCESSINGS];
    int next; /* Atomic */
} Questions;

void dv_trial_get_scaling(const DvTrial *trial, DvPreprocessing which, int feature, double *mean, double *std)
{
    const DvSpread spread = trial->spreads[feature];
    const double range = spread.high - spread.low > 1e-20 ? spread.high - spread.low : 1;
    *mean = which == DV_PREPROCESSING_STANDARD ? spread.mean
            : which == DV_PREPROCESSING_RANGE  ? spread.low
                                               : 0;
    *std = which == DV_PREPROCESSING_STANDARD ? spread.deviation
           : which == DV_PREPROCESSING_RANGE  ? range
                                              : 1;
}

static void preprocess(const Questions *asked, DvPreprocessing which, const float *values, float *input)
{
    const DvTrial *trial = asked->bench->trial;
    if (!trial->features)
        dv_scaling_apply(&asked->scalings[which], trial->input, asked->model->planar, values, input);
    for (int i = 0; trial->features && i < trial->features->count; i++) {
        double mean = 0;
        double std = 1;
        dv_trial_get_scaling(trial, which, i, &mean, &std);
        input[i] = (values[i] - (float)mean) / (float)std;
    }
}

static void answer(Questions *asked, int which)
{
    const DvTrial *trial = asked->bench->trial;
    const DvGraph *graph = asked->network->graph;
    const gsize size = dv_shape_size(trial->input);
    const int node = trial->regress ? graph->output : dv_graph_get_logits(graph);
    const int count = dv_shape_size(graph->nodes[node].shape);
    DvAnswer *answers = asked->model->answers[which];
    g_autoptr(DvPass) pass = answers ? dv_pass_new(asked->network, 1, &asked->errors[which]) : NULL;
    g_autofree float *input = g_new(float, size);
    g_autofree float *logits = g_new0(float, count + 1);
    for (int i = 0; pass && i < trial->count; i++) {
        preprocess(asked, which, asked->bench->values + i * size, input);
        if (!dv_pass_forward(pass, input, 1, asked->bench->cancellable, &asked->errors[which]))
            return;
        dv_pass_read(pass, 0, node, logits + (count == 1), NULL);
        answers[i] = trial->regress ? (DvAnswer){.value = logits[count == 1]}
                                    : dv_logits_get_answer(logits, trial->n_classes);
    }
}

static void answer_all(int thread, void *data)
{
    Questions *asked = data;
    for (int which = 0; (which = g_atomic_int_add(&asked->next, 1)) < DV_N_PREPROCESSINGS;)
        answer(asked, which);
}

static void forget_answers(DvTrialModel *model)
{
    for (int which = 0; which < DV_N_PREPROCESSINGS; which++)
        g_clear_pointer(&model->answers[which], g_free);
}

static void ask(const DvBench *bench, DvPool *pool, int original, DvTrialModel *model)
{
    const DvDraftModel *given = &bench->draft->models[original];
    GError *error = NULL;
    g_autoptr(DvNetwork) network = dv_network_new(bench->backend, bench->files[original].graph, &error);
    Questions asked = {bench, network, .model = model};
    dv_trial_keep_problem(&model->problem, error);
    if (!network)
        return;
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        const bool is_custom = which == DV_PREPROCESSING_CUSTOM;
        const bool wanted = is_custom ? given->has_custom && !bench->trial->features
                                      : dv_trial_offers(bench->trial, which) ||
                                            (given->is_chosen && given->preprocessing == which);
        asked.scalings[which] = is_custom ? given->custom : dv_preprocessing_get_scaling(which);
        model->answers[which] = wanted ? g_new0(DvAnswer, bench->trial->count) : NULL;
    }
    dv_pool_run(pool, answer_all, &asked);
    for (int which = 0; which < DV_N_PREPROCESSINGS; which++)
        dv_trial_keep_problem(&model->problem, asked.errors[which]);
    if (model->problem)
        forget_answers(model);
}

/* Nothing in a flat model says how it wants colours laid out, so both orders are tried. */
static void ask_both_orders(const DvBench *bench, DvPool *pool, int k)
{
    DvTrialModel *model = &bench->trial->models[k];
    DvTrialModel other = *model;
    other.planar = true;
    ask(bench, pool, k, model);
    if (model->problem || model->layout != DV_LAYOUT_FLAT || bench->trial->input.channels == 1 ||
        bench->trial->features)
        return;
    ask(bench, pool, k, &other);
    if (!other.problem &&
        dv_advice_rate_alone(bench->trial, &other) > dv_advice_rate_alone(bench->trial, model)) {
        forget_answers(model);
        *model = other;
    } else {
        forget_answers(&other);
        g_free(other.problem);
    }
}

static void ask_models(DvBench *bench, DvPool *pool)
{
    DvTrial *trial = bench->trial;
    for (int k = 0; k < trial->n_originals; k++)
        if (!trial->models[k].problem)
            ask_both_orders(bench, pool, k);
    DvTwin twin = {0};
    if (trial->n_models == trial->n_originals || !dv_twin_parse(dv_draft_get_twin(bench->draft), &twin, NULL))
        return;
    dv_twin_apply(twin, bench->files[0].graph);
    trial->models[trial->n_originals].planar = trial->models[0].planar;
    ask(bench, pool, 0, &trial->models[trial->n_originals]);
}

/* Half the deviation of the true values, or else of the first model's, to one digit. */
static double suggest_gap(const DvTrial *trial)
{
    const DvAnswer *answers = trial->models[0].answers[trial->models[0].chosen];
    double sum = 0;
    double squares = 0;
    int count = 0;
    for (int i = 0; i < trial->count; i++) {
        const double value = trial->n_labelled > 0 ? trial->truths[i] : answers ? answers[i].value : NAN;
        sum += isfinite(value) ? value : 0;
        squares += isfinite(value) ? value * value : 0;
        count += isfinite(value) != 0;
    }
    const double half = count > 0 ? sqrt(squares / count - pow(sum / count, 2)) / 2 : 0;
    return half > 1e-6 ? dv_round_to_digits(MIN(half, 1e14), "%.1g") : 0.2;
}

DvTrial *dv_trial_run(const DvDraft *draft, const DvBackend *backend, int threads, GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(DvPool) pool = dv_pool_new(MIN(threads, DV_N_PREPROCESSINGS), error);
    if (!pool)
        return NULL;
    g_autoptr(DvTrial) trial = g_new0(DvTrial, 1);
    DvBench bench = {trial, draft, backend, .cancellable = cancellable};
    trial->regress = draft->task == DV_DRAFT_REGRESS;
    load_models(&bench);
    if (trial->n_classes > 0)
        dv_trial_open_seeds(&bench);
    if (trial->count > 0)
        ask_models(&bench, pool);
    for (int k = 0; k < draft->n_models; k++)
        dv_model_file_clear(&bench.files[k]);
    g_free(bench.values);
    for (int k = 0; k < trial->n_models; k++)
        trial->models[k].chosen = trial->features ? DV_PREPROCESSING_NONE : DV_PREPROCESSING_UNIT;
    trial->gap = draft->gap > 0 ? draft->gap : suggest_gap(trial);
    dv_advice_choose(trial, draft);
    return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&trial);
}

void dv_trial_free(DvTrial *trial)
{
    for (DvTrialModel *model = trial->models; model < trial->models + trial->n_models; model++) {
        forget_answers(model);
        g_free(model->name);
        g_free(model->architecture);
        g_free(model->problem);
    }
    dv_source_clear(&trial->seeds);
    g_clear_pointer(&trial->columns, g_array_unref);
    g_clear_pointer(&trial->features, dv_features_unref);
    g_free(trial->spreads);
    g_strfreev(trial->classes);
    g_free(trial->problem);
    g_free(trial->strays);
    g_free(trial->shown);
    g_free(trial);
}

bool dv_trial_offers(const DvTrial *trial, DvPreprocessing which)
{
    return trial->features ? dv_preprocessing_is_for_tables(which)
                           : dv_preprocessing_suits(which, trial->input);
}

bool dv_trial_get_label(const DvTrial *trial, int seed, DvAnswer *label)
{
    *label = (DvAnswer){trial->labels[seed], .value = (float)trial->truths[seed]};
    return trial->regress ? !isnan(trial->truths[seed]) : trial->labels[seed] != DV_NO_LABEL;
}

bool dv_trial_agree(const DvTrial *trial, DvAnswer a, DvAnswer b)
{
    return trial->regress ? fabsf(a.value - b.value) <= trial->gap : a.class == b.class;
}

char *dv_trial_name_answer(const DvTrial *trial, DvAnswer answer)
{
    if (trial->regress)
        return dv_task_format_bare(&(DvTask){0}, answer.value);
    return trial->classes ? g_utf8_make_valid(trial->classes[answer.class], -1)
                          : g_strdup_printf("%d", answer.class);
}
