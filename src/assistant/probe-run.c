#include "assistant/probe-run.h"

#include <math.h>

#include "assistant/advice.h"
#include "assistant/norm-fit.h"
#include "assistant/probe-models.h"
#include "base/pool.h"
#include "base/random.h"
#include "base/text.h"
#include "graph/twin.h"
#include "io/class-list.h"
#include "io/model-output.h"
#include "runtime/label-check.h"

/* Multiplications for one pass of all models over the sample, and its values: a probe takes seconds. */
#define WORK_BUDGET 2e10
#define VALUE_BUDGET 3e7

/* A probe in the making. */
typedef struct {
    DvPreprocessingProbe *probe;
    const DvDraft *draft;
    const DvBackend *backend;
    GCancellable *cancellable;
    DvModelFile files[DV_MAX_MODELS];
    int tag_logits[DV_MAX_MODELS];
    float *values; /* Of the sample */
    DvLabelTally tally;
    guint kinds; /* A bit for each DvOutputKind among the models */
} Bench;

/* ---- Classes, values and tags ---- */

static bool has_lone_output(const Bench *bench)
{
    bool is_lone = false;
    for (int k = 0; k < bench->draft->n_models; k++) {
        const DvGraph *graph = bench->files[k].graph;
        if (graph && !bench->probe->models[k].problem)
            is_lone = dv_shape_size(graph->nodes[graph->output].shape) == 1;
    }
    return is_lone;
}

/* Left to itself, it takes tags if a hub folder says so, or if a model ends in several sigmoids and none in
 * one choice among classes. */
static void choose_tags(Bench *bench)
{
    DvPreprocessingProbe *probe = bench->probe;
    const DvDraft *draft = bench->draft;
    for (int k = 0; k < draft->n_models; k++)
        bench->kinds |= bench->files[k].graph ? 1U << dv_output_get_kind(bench->files[k].graph) : 0;
    const guint kinds = bench->kinds;
    probe->tags |=
        draft->task == DV_DRAFT_TAGS || (draft->task == DV_DRAFT_ANY_TASK && kinds >> DV_OUTPUT_TAGS & 1 &&
                                         !(kinds >> DV_OUTPUT_DISTRIBUTION & 1));
    for (int k = 0; k < draft->n_models; k++) {
        DvGraph *graph = bench->files[k].graph;
        GError *error = NULL;
        if (graph && probe->tags) {
            bench->tag_logits[k] = dv_output_find_tags(graph, draft->models[k].path, &error);
            probe->models[k].n_classes = dv_shape_size(graph->nodes[graph->output].shape);
        } else if (graph && !probe->regress) {
            dv_output_warn_of_tags(graph, draft->models[k].path);
        }
        dv_probe_keep_problem(&probe->models[k].problem, error);
    }
    probe->n_classes = probe->tags && has_lone_output(bench) ? 1 : probe->n_classes;
    if (probe->tags && dv_source_mentions_labels(&probe->seeds))
        dv_warn(_("The labels are not read, since these models give tags."));
}

static bool read_classes(DvPreprocessingProbe *probe, const char *path, GError **error)
{
    g_auto(GStrv) names = dv_class_list_load(path, &probe->class_ids, error);
    if (!names)
        return false;
    if ((int)g_strv_length(names) != probe->n_classes) {
        g_clear_pointer(&probe->class_ids, g_strfreev);
        return dv_refuse(
            error, _("%s: The models have %d classes, and the file names %u. Give one name on each line."),
            path, probe->n_classes, g_strv_length(names));
    }
    probe->classes = g_steal_pointer(&names);
    return true;
}

/* A lone output is a logit, unless the labels are more than two different numbers. */
static bool looks_like_regression(const Bench *bench, const DvSeeds *seeds)
{
    g_auto(GStrv) texts = dv_seeds_list_label_texts(seeds);
    return has_lone_output(bench) && g_strv_length(texts) > 2 && dv_text_to_number(texts[0], &(double){0});
}

/* The same for labels outside a table of features, once they have failed as classes: the seeds with them as
 * true values, or NULL. With several outputs, whole numbers are more likely to be classes that do not fit. */
static DvSeeds *reopen_with_values(const Bench *bench, DvSeedRules rules)
{
    if (bench->draft->task != DV_DRAFT_ANY_TASK || bench->kinds != 1U << DV_OUTPUT_OTHER || rules.regress ||
        bench->draft->classes)
        return NULL;
    rules.regress = true;
    g_autoptr(DvSeeds) seeds = dv_seeds_open(&bench->probe->seeds, rules, NULL);
    if (!seeds || !dv_seeds_read_labels(seeds, &rules, NULL))
        return NULL;
    double seen[2] = {NAN, NAN};
    int count = 0;
    for (int i = 0; i < dv_seeds_count(seeds); i++) {
        const double truth = dv_seeds_get_truth(seeds, i);
        if (isnan(truth) || truth == seen[0] || truth == seen[1] ||
            (!has_lone_output(bench) && truth == floor(truth)))
            continue;
        if (count == 2)
            return g_steal_pointer(&seeds);
        seen[count++] = truth;
    }
    return NULL;
}

static void measure_features(DvPreprocessingProbe *probe, const DvSeeds *seeds)
{
    g_autoptr(GPtrArray) vectors = g_ptr_array_new();
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        g_ptr_array_add(vectors, dv_seeds_get_vector(seeds, i));
    probe->spreads = g_new(DvSpread, probe->features->count);
    for (int i = 0; i < probe->features->count; i++) {
        probe->spreads[i] = dv_vectors_measure(vectors, i);
        probe->features->all[i].deviation = dv_round_to_digits(probe->spreads[i].deviation, "%.6g");
    }
}

/* ---- The sample ---- */

static int size_sample(const Bench *bench)
{
    double work = 1;
    for (int k = 0; k < bench->probe->n_models; k++)
        work += bench->probe->models[k].problem ? 0 : bench->files[k % bench->probe->n_originals].graph->work;
    const double affordable = MIN(WORK_BUDGET / work, VALUE_BUDGET / dv_shape_size(bench->probe->input));
    return MIN(bench->probe->n_seeds, (int)CLAMP(affordable, DV_PROBE_SHOWN_SEEDS, DV_PROBE_MOST_SEEDS));
}

/* Evenly spread, since folders are sorted by class; then shuffled, so that the first few are too. */
static void choose_sample(int *indices, int count, int total)
{
    DvRandom random = dv_random_stream(0, 0);
    for (int i = 0; i < count; i++) {
        const int place = count > DV_PROBE_SHOWN_SEEDS ? dv_random_below(&random, i + 1) : i;
        indices[i] = indices[place];
        indices[place] = (int)((gint64)i * total / count);
    }
}

static bool read_sample(Bench *bench, const DvSeeds *seeds, GError **error)
{
    DvPreprocessingProbe *probe = bench->probe;
    const gsize size = dv_shape_size(probe->input);
    const int count = size_sample(bench);
    int *indices = probe->indices;
    if (!dv_check_memory(2.0 * count * (double)size * sizeof(float), error))
        return false;
    choose_sample(indices, count, probe->n_seeds);
    bench->values = g_new(float, count *size);
    for (int i = 0; i < count; i++)
        if (g_cancellable_set_error_if_cancelled(bench->cancellable, error) ||
            !dv_seeds_read(seeds, indices[i], bench->values + i * size, error))
            return false;
    for (int i = 0; i < count; i++) {
        probe->labels[i] = dv_seeds_get_label(seeds, indices[i]);
        probe->truths[i] = dv_seeds_get_truth(seeds, indices[i]);
        probe->n_labelled += dv_probe_get_label(probe, i, &(DvAnswer){0});
    }
    probe->count = count;
    probe->shown = g_memdup2(bench->values, MIN(count, DV_PROBE_SHOWN_SEEDS) * size * sizeof(float));
    return true;
}

/* Bad labels still leave the answers to be seen. */
static void open_seeds(Bench *bench)
{
    DvPreprocessingProbe *probe = bench->probe;
    const DvDraft *draft = bench->draft;
    DvSeedRules rules = {probe->input, probe->framing, .features = probe->features};
    GError *error = NULL;
    if (draft->classes && !probe->regress && !read_classes(probe, draft->classes, &error))
        dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    g_autoptr(DvSeeds) seeds = probe->seeds.path ? dv_seeds_open(&probe->seeds, rules, &error) : NULL;
    dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    if (!seeds)
        return;

    probe->regress |= draft->task == DV_DRAFT_ANY_TASK && looks_like_regression(bench, seeds);
    if (probe->features)
        measure_features(probe, seeds);
    rules.n_classes = probe->n_classes;
    rules.classes = (const char *const *)probe->classes;
    rules.regress = probe->regress;
    rules.class_ids = (const char *const *)probe->class_ids;
    DvSeeds *valued =
        probe->tags || dv_seeds_read_labels(seeds, &rules, &error) ? NULL : reopen_with_values(bench, rules);
    if (valued) {
        g_clear_error(&error);
        dv_seeds_unref(seeds);
        seeds = valued;
        probe->regress = true;
    }
    dv_probe_keep_problem(&probe->problem, g_steal_pointer(&error));
    probe->classes = probe->classes ? probe->classes : dv_seeds_dup_class_names(seeds);
    probe->label_choices = *dv_seeds_get_label_choices(seeds);
    probe->label_choices.columns = g_strdupv(probe->label_choices.columns);
    bench->tally = dv_label_tally_make(seeds, probe->regress);
    probe->n_seeds = dv_seeds_count(seeds);
    probe->strays = dv_seeds_describe_strays(seeds);
    if (!read_sample(bench, seeds, &error))
        dv_probe_keep_problem(&probe->problem, error);
}

/* ---- Answers ---- */

typedef struct {
    const Bench *bench;
    const DvNetwork *network;
    DvScaling scalings[DV_N_PREPROCESSINGS];
    DvProbedModel *model;
    GError *errors[DV_N_PREPROCESSINGS];
    int tag_logits;
    int next; /* Atomic */
} Questions;

static void preprocess(const Questions *asked, DvPreprocessing which, const float *values, float *input)
{
    const DvPreprocessingProbe *probe = asked->bench->probe;
    if (!probe->features)
        dv_scaling_apply(&asked->scalings[which], probe->input, asked->model->planar, values, input);
    for (int i = 0; probe->features && i < probe->features->count; i++) {
        const DvSpread scaling = dv_probe_get_scaling(probe, which, i);
        input[i] = (values[i] - (float)scaling.mean) / (float)scaling.deviation;
    }
}

static void answer(Questions *asked, int which)
{
    const DvPreprocessingProbe *probe = asked->bench->probe;
    const DvGraph *graph = asked->network->graph;
    const gsize size = dv_shape_size(probe->input);
    const int node = probe->regress ? graph->output
                     : probe->tags  ? asked->tag_logits
                                    : dv_graph_get_logits(graph);
    const int count = dv_shape_size(graph->nodes[node].shape);
    DvAnswer *answers = asked->model->answers[which];
    GError **error = &asked->errors[which];
    GCancellable *cancellable = asked->bench->cancellable;
    g_autoptr(DvPass) pass = answers ? dv_pass_new(asked->network, 1, error) : NULL;
    g_autoptr(DvNormFit) fit = pass && graph->first_norm.node > 0 && !asked->model->has_config
                                   ? dv_norm_fit_new(asked->bench->backend, graph, error)
                                   : NULL;
    g_autofree float *input = g_new(float, size);
    g_autofree float *logits = g_new0(float, count + 1);
    for (int i = 0; pass && !*error && i < probe->count; i++) {
        preprocess(asked, which, asked->bench->values + i * size, input);
        if (!dv_pass_forward(pass, input, 1, cancellable, error) ||
            (fit && !dv_norm_fit_add(fit, input, cancellable, error)))
            return;
        dv_pass_read(pass, 0, node, logits + (count == 1), NULL);
        answers[i] = probe->regress ? (DvAnswer){.value = logits[count == 1]}
                     : probe->tags  ? dv_tags_sum_up(logits + (count == 1), count)
                                    : dv_logits_get_answer(logits, probe->n_classes);
    }
    asked->model->fits[which] = fit ? dv_norm_fit_get(fit) : NAN;
}

static void answer_all(int thread, void *data)
{
    Questions *asked = data;
    for (int which = 0; (which = g_atomic_int_add(&asked->next, 1)) < DV_N_PREPROCESSINGS;)
        answer(asked, which);
}

static void ask(const Bench *bench, DvPool *pool, int original, DvProbedModel *model)
{
    const DvDraftModel *given = &bench->draft->models[original];
    GError *error = NULL;
    g_autoptr(DvNetwork) network = dv_network_new(bench->backend, bench->files[original].graph, &error);
    Questions asked = {bench, network, .model = model, .tag_logits = bench->tag_logits[original]};
    dv_probe_keep_problem(&model->problem, error);
    if (!network)
        return;
    for (DvPreprocessing which = 0; which < DV_N_PREPROCESSINGS; which++) {
        const bool is_custom = which == DV_PREPROCESSING_CUSTOM;
        const bool is_usual =
            model->has_config ? which == DV_PREPROCESSING_CONFIG : dv_probe_offers(bench->probe, which);
        const bool wanted = is_custom ? given->has_custom && !bench->probe->features
                                      : is_usual || (given->is_chosen && given->preprocessing == which);
        asked.scalings[which] = dv_probed_model_get_scaling(model, given, which);
        model->answers[which] = wanted ? g_new0(DvAnswer, bench->probe->count) : NULL;
    }
    dv_pool_run(pool, answer_all, &asked);
    for (int which = 0; which < DV_N_PREPROCESSINGS; which++) {
        dv_probe_keep_problem(&model->problem, asked.errors[which]);
        model->has_fits |= !isnan(model->fits[which]);
    }
    if (model->problem)
        dv_probe_forget_answers(model);
}

/* Nothing in a flat model says how it wants colours laid out, so both orders are tried. */
static void ask_both_orders(const Bench *bench, DvPool *pool, int k)
{
    DvProbedModel *model = &bench->probe->models[k];
    DvProbedModel other = *model;
    other.planar = true;
    ask(bench, pool, k, model);
    if (model->problem || model->layout != DV_LAYOUT_FLAT || bench->probe->input.channels == 1 ||
        bench->probe->features)
        return;
    ask(bench, pool, k, &other);
    if (!other.problem &&
        dv_advice_rate_alone(bench->probe, &other) > dv_advice_rate_alone(bench->probe, model)) {
        dv_probe_forget_answers(model);
        *model = other;
    } else {
        dv_probe_forget_answers(&other);
        g_free(other.problem);
    }
}

static void ask_models(Bench *bench, DvPool *pool)
{
    DvPreprocessingProbe *probe = bench->probe;
    for (int k = 0; k < probe->n_originals; k++)
        if (!probe->models[k].problem)
            ask_both_orders(bench, pool, k);
    DvTwin twin = {0};
    if (probe->n_models == probe->n_originals || !dv_twin_parse(dv_draft_get_twin(bench->draft), &twin, NULL))
        return;
    dv_twin_apply(twin, bench->files[0].graph);
    probe->models[probe->n_originals].planar = probe->models[0].planar;
    ask(bench, pool, 0, &probe->models[probe->n_originals]);
}

/* Half the deviation of the true values, or else of the first model's, to one digit. */
static double suggest_gap(const DvPreprocessingProbe *probe)
{
    const DvAnswer *answers = probe->models[0].answers[probe->models[0].chosen];
    double sum = 0;
    double squares = 0;
    int count = 0;
    for (int i = 0; i < probe->count; i++) {
        const double value = probe->n_labelled > 0 ? probe->truths[i] : answers ? answers[i].value : NAN;
        sum += isfinite(value) ? value : 0;
        squares += isfinite(value) ? value * value : 0;
        count += isfinite(value) != 0;
    }
    const double half = count > 0 ? sqrt(squares / count - pow(sum / count, 2)) / 2 : 0;
    return half > 1e-6 ? dv_round_to_digits(MIN(half, 1e14), "%.1g") : 0.2;
}

static void check_labels(const DvPreprocessingProbe *probe, DvLabelTally tally)
{
    for (int i = 0; i < probe->count; i++) {
        DvAnswer answers[DV_MAX_MODELS];
        DvAnswer label;
        int count = 0;
        for (const DvProbedModel *model = probe->models; model < probe->models + probe->n_originals; model++)
            if (model->answers[model->chosen])
                answers[count++] = model->answers[model->chosen][i];
        if (dv_probe_get_label(probe, i, &label))
            dv_label_tally_add(&tally, probe->regress ? label.value : (double)label.class, answers, count);
    }
    dv_label_tally_warn(&tally, &probe->seeds);
}

DvPreprocessingProbe *dv_probe_run(const DvDraft *draft, const DvBackend *backend, int threads,
                                   GCancellable *cancellable, GError **error)
{
    g_autoptr(DvPool) pool = dv_pool_new(MIN(threads, DV_N_PREPROCESSINGS), error);
    if (!pool)
        return NULL;
    g_autoptr(DvPreprocessingProbe) probe = g_new0(DvPreprocessingProbe, 1);
    Bench bench = {probe, draft, backend, .cancellable = cancellable};
    probe->regress = draft->task == DV_DRAFT_REGRESS;
    dv_probe_load_models(probe, draft, bench.files, cancellable);
    choose_tags(&bench);
    if (probe->n_classes > 0)
        open_seeds(&bench);
    if (probe->regress && probe->n_classes > 0 && !has_lone_output(&bench))
        dv_warn(_("The models give several values, and the first is compared. For another, set “index” under "
                  "“output” in the suite's file."));
    if (probe->count > 0)
        ask_models(&bench, pool);
    for (int k = 0; k < draft->n_models; k++)
        dv_model_file_clear(&bench.files[k]);
    g_free(bench.values);
    for (int k = 0; k < probe->n_models; k++)
        probe->models[k].chosen = probe->features ? DV_PREPROCESSING_NONE : DV_PREPROCESSING_UNIT;
    probe->gap = draft->gap > 0 ? draft->gap : suggest_gap(probe);
    dv_advice_choose(probe, draft);
    if (!g_cancellable_is_cancelled(cancellable))
        check_labels(probe, bench.tally);
    return g_cancellable_set_error_if_cancelled(cancellable, error) ? NULL : g_steal_pointer(&probe);
}
