#include "suite/trial.h"

#include <math.h>

#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"
#include "graph/twin.h"
#include "io/architecture.h"
#include "io/table.h"
#include "suite/advice.h"

/* Multiplications for one pass of all models over the sample, and its pixels: a trial takes seconds. */
#define WORK_BUDGET 2e10
#define VALUE_BUDGET 3e7

typedef struct {
    DvTrial *trial;
    const DvDraft *draft;
    const DvBackend *backend;
    GCancellable *cancellable;
    DvModelFile files[DV_MAX_MODELS];
    float *pixels; /* Of the sample */
} Bench;

static void keep_problem(char **problem, GError *taken)
{
    if (taken && !*problem)
        *problem = g_utf8_make_valid(taken->message, -1);
    g_clear_error(&taken);
}

/* ---- Models ---- */

static void load(Bench *bench, int k, DvShape wanted)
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
    keep_problem(&model->problem, error);
    file->architecture = NULL;
    model->layout = file->layout;
    model->lacks_architecture = file->lacks_architecture;
    model->has_open_size = file->has_open_size;
}

static void find_recipe(Bench *bench, int k)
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
static DvShape choose_input(const Bench *bench)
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
    if (flat && dv_shape_size(own) != dv_shape_size(input))
        return dv_refuse(error,
                         _("%s takes a vector of %d values. Give the size of the images that have as many."),
                         model->name, dv_shape_size(own));
    if (!flat && !dv_shape_equal(own, input))
        return dv_refuse(
            error, _("%s takes %d×%d×%d, and another model %d×%d×%d. Use models with the same input."),
            model->name, own.width, own.height, own.channels, input.width, input.height, input.channels);
    if (input.channels != 1 && input.channels != 3)
        return dv_refuse(error, _("%s takes %d channels. Use a model for grey or colour images."),
                         model->name, input.channels);
    return trial->n_classes == 0 || model->n_classes == trial->n_classes ||
           dv_refuse(error, _("%s has %d classes, and another model %d. Use models that do the same task."),
                     model->name, model->n_classes, trial->n_classes);
}

static void load_models(Bench *bench)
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
    trial->input = choose_input(bench);
    for (int k = 0; k < draft->n_models; k++) {
        DvTrialModel *model = &trial->models[k];
        GError *error = NULL;
        if (model->has_open_size && trial->input.channels > 0 &&
            !dv_shape_equal(bench->files[k].input, trial->input))
            load(bench, k, trial->input);
        if (!model->problem && check_fit(trial, model, bench->files[k].input, &error))
            trial->n_classes = model->n_classes;
        keep_problem(&model->problem, error);
    }
    if (dv_draft_get_twin(draft) && !trial->models[0].problem) {
        DvTrialModel *twin = &trial->models[trial->n_models++];
        *twin = trial->models[0];
        twin->architecture = g_strdup(twin->architecture);
        twin->name = g_strdup_printf(_("%s twin"), dv_draft_get_twin(draft));
    }
}

/* ---- Seeds ---- */

static bool read_classes(DvTrial *trial, const char *path, GError **error)
{
    g_auto(GStrv) names = dv_table_load_names(path, error);
    if (!names)
        return false;
    if ((int)g_strv_length(names) != trial->n_classes)
        return dv_refuse(
            error, _("%s: The models have %d classes, and the file names %u. Give one name on each line."),
            path, trial->n_classes, g_strv_length(names));
    trial->classes = g_steal_pointer(&names);
    return true;
}

/* One sub-folder for each class names them in order, unless they are the classes' numbers. */
static void name_classes_by_folders(DvTrial *trial, const DvSeeds *seeds)
{
    g_auto(GStrv) names = dv_seeds_list_sub_folders(seeds);
    bool has_words = false;
    for (char **name = names; *name; name++)
        has_words |= !dv_text_to_number(*name, &(double){0}) && g_utf8_validate(*name, -1, NULL);
    if (has_words && (int)g_strv_length(names) == trial->n_classes)
        trial->classes = g_steal_pointer(&names);
}

static int size_sample(const Bench *bench)
{
    double work = 1;
    for (int k = 0; k < bench->trial->n_models; k++)
        work += bench->trial->models[k].problem ? 0 : bench->files[k % bench->trial->n_originals].graph->work;
    const double affordable = MIN(WORK_BUDGET / work, VALUE_BUDGET / dv_shape_size(bench->trial->input));
    return MIN(bench->trial->n_seeds, (int)CLAMP(affordable, DV_TRIAL_SHOWN_SEEDS, DV_TRIAL_MOST_SEEDS));
}

/* Evenly spread, since folders are sorted by class; then shuffled, so that the first few are too. */
static void choose_sample(int *indices, int count, int total)
{
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0; i < count; i++) {
        const int place = count > DV_TRIAL_SHOWN_SEEDS ? dv_random_below(&random, i + 1) : i;
        indices[i] = indices[place];
        indices[place] = (int)((gint64)i * total / count);
    }
}

static bool read_sample(Bench *bench, const DvSeeds *seeds, GError **error)
{
    DvTrial *trial = bench->trial;
    const gsize size = dv_shape_size(trial->input);
    const int count = size_sample(bench);
    int indices[DV_TRIAL_MOST_SEEDS] = {0};
    if (!dv_check_memory(2.0 * count * (double)size * sizeof(float), error))
        return false;
    choose_sample(indices, count, trial->n_seeds);
    bench->pixels = g_new(float, count *size);
    for (int i = 0; i < count; i++)
        if (g_cancellable_set_error_if_cancelled(bench->cancellable, error) ||
            !dv_seeds_read(seeds, indices[i], bench->pixels + i * size, error))
            return false;
    for (int i = 0; i < count; i++) {
        trial->labels[i] = dv_seeds_get_label(seeds, indices[i]);
        trial->n_labelled += trial->labels[i] != DV_NO_LABEL;
    }
    trial->count = count;
    trial->shown = g_memdup2(bench->pixels, MIN(count, DV_TRIAL_SHOWN_SEEDS) * size * sizeof(float));
    return true;
}

/* Bad labels still leave the answers to be seen. */
static void open_seeds(Bench *bench)
{
    DvTrial *trial = bench->trial;
    const DvDraft *draft = bench->draft;
    GError *error = NULL;
    if (draft->classes && !read_classes(trial, draft->classes, &error))
        keep_problem(&trial->problem, g_steal_pointer(&error));
    g_autoptr(DvSeeds) seeds =
        draft->seeds.path
            ? dv_seeds_open(&draft->seeds, (DvSeedRules){trial->input, draft->fit, 0, NULL}, &error)
            : NULL;
    keep_problem(&trial->problem, g_steal_pointer(&error));
    if (!seeds)
        return;
    if (!trial->classes)
        name_classes_by_folders(trial, seeds);
    const DvSeedRules rules = {trial->input, draft->fit, trial->n_classes,
                               (const char *const *)trial->classes};
    dv_seeds_read_labels(seeds, &rules, &error);
    keep_problem(&trial->problem, g_steal_pointer(&error));
    trial->n_seeds = dv_seeds_count(seeds);
    trial->strays = dv_seeds_describe_strays(seeds);
    if (!read_sample(bench, seeds, &error))
        keep_problem(&trial->problem, error);
}

/* ---- Answers ---- */

typedef struct {
    const Bench *bench;
    const DvNetwork *network;
    DvScaling scalings[DV_N_PREPROCESSINGS];
    DvTrialModel *model;
    GError *errors[DV_N_PREPROCESSINGS];
    int next; /* Atomic */
} Questions;

static void answer(Questions *asked, int which)
{
    const DvTrial *trial = asked->bench->trial;
    const DvGraph *graph = asked->network->graph;
    const gsize size = dv_shape_size(trial->input);
    const int node = dv_graph_get_logits(graph);
    DvAnswer *answers = asked->model->answers[which];
    g_autoptr(DvPass) pass = answers ? dv_pass_new(asked->network, 1, &asked->errors[which]) : NULL;
    g_autofree float *input = g_new(float, size);
    g_autofree float *logits = g_new0(float, trial->n_classes);
    for (int i = 0; pass && i < trial->count; i++) {
        dv_scaling_apply(&asked->scalings[which], trial->input, asked->model->planar,
                         asked->bench->pixels + i * size, input);
        if (!dv_pass_forward(pass, input, 1, asked->bench->cancellable, &asked->errors[which]))
            return;
        dv_pass_read(pass, 0, node, logits + trial->n_classes - dv_shape_size(graph->nodes[node].shape));
        answers[i] = dv_logits_get_answer(logits, trial->n_classes);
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

static void ask(const Bench *bench, DvPool *pool, int original, DvTrialModel *model)
{
    const DvDraftModel *given = &bench->draft->models[original];
    GError *error = NULL;
    g_autoptr(DvNetwork) network = dv_network_new(bench->backend, bench->files[original].graph, &error);
    Questions asked = {bench, network, .model = model};
    keep_problem(&model->problem, error);
    if (!network)
        return;
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        const bool is_custom = which == DV_PREPROCESSING_CUSTOM;
        const bool wanted = is_custom ? given->has_custom
                                      : dv_preprocessing_suits(which, bench->trial->input) ||
                                            (given->is_chosen && given->preprocessing == which);
        asked.scalings[which] = is_custom ? given->custom : dv_preprocessing_get_scaling(which);
        model->answers[which] = wanted ? g_new0(DvAnswer, bench->trial->count) : NULL;
    }
    dv_pool_run(pool, answer_all, &asked);
    for (int which = 0; which < DV_N_PREPROCESSINGS; which++)
        keep_problem(&model->problem, asked.errors[which]);
    if (model->problem)
        forget_answers(model);
}

/* Nothing in a flat model says how it wants colours laid out, so both orders are tried. */
static void ask_both_orders(const Bench *bench, DvPool *pool, int k)
{
    DvTrialModel *model = &bench->trial->models[k];
    DvTrialModel other = *model;
    other.planar = true;
    ask(bench, pool, k, model);
    if (model->problem || model->layout != DV_LAYOUT_FLAT || bench->trial->input.channels == 1)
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

static void ask_models(Bench *bench, DvPool *pool)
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

DvTrial *dv_trial_run(const DvDraft *draft, const DvBackend *backend, int threads, GCancellable *cancellable,
                      GError **error)
{
    g_autoptr(DvPool) pool = dv_pool_new(MIN(threads, DV_N_PREPROCESSINGS), error);
    if (!pool)
        return NULL;
    g_autoptr(DvTrial) trial = g_new0(DvTrial, 1);
    Bench bench = {trial, draft, backend, .cancellable = cancellable};
    load_models(&bench);
    if (trial->n_classes > 0)
        open_seeds(&bench);
    if (trial->count > 0)
        ask_models(&bench, pool);
    for (int k = 0; k < draft->n_models; k++)
        dv_model_file_clear(&bench.files[k]);
    g_free(bench.pixels);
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
    g_strfreev(trial->classes);
    g_free(trial->problem);
    g_free(trial->strays);
    g_free(trial->shown);
    g_free(trial);
}

char *dv_trial_dup_class_name(const DvTrial *trial, int class)
{
    return trial->classes ? g_utf8_make_valid(trial->classes[class], -1) : g_strdup_printf("%d", class);
}
