#include "train/train.h"

#include "base/error.h"
#include "base/limits.h"
#include "base/pool.h"
#include "graph/twin.h"
#include "suite/runner.h"
#include "train/examples.h"
#include "train/sparse-layer.h"

#include <math.h>

/* A batch is always split this many ways and summed in order, so the threads cannot change the result. */
enum {
    N_SHARDS = 8,
};

typedef struct {
    DvPass *pass;
    float *scratch, *input, *outputs, *gradient;
    DvTerm *terms;
    double loss;
    int correct;
    GError *error;
} Shard;

typedef struct {
    const DvRecipe *recipe;
    DvSparseLayer *sparse; /* Or NULL */
    DvGraph *graph;        /* The recipe's, or what follows the sparse layer */
    DvNetwork *network;
    DvPool *pool;
    int threads, node, n_outputs;
    gsize n_inputs, n_parameters;
    Shard shards[N_SHARDS];
    float *input_gradients; /* [example][n_inputs], for the sparse layer */

    /* The batch in hand. */
    const DvExample *examples;
    int count;
    guint64 number; /* Of its first example in all training, from 1. 0 in testing */
} Trainer;

static void trainer_clear(Trainer *trainer)
{
    g_clear_pointer(&trainer->pool, dv_pool_free);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        g_clear_pointer(&shard->pass, dv_pass_free);
        g_clear_error(&shard->error);
        g_free(shard->scratch);
        g_free(shard->input);
        g_free(shard->outputs);
        g_free(shard->gradient);
        g_free(shard->terms);
    }
    g_free(trainer->input_gradients);
    g_clear_pointer(&trainer->network, dv_network_free);
    g_clear_pointer(&trainer->sparse, dv_sparse_layer_free);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

static bool trainer_start(Trainer *trainer, const DvBackend *backend, GError **error)
{
    const DvGraph *graph = trainer->graph;
    trainer->node = trainer->recipe->task.regress ? graph->output : dv_graph_get_logits(graph);
    trainer->n_outputs = dv_shape_size(graph->nodes[trainer->node].shape);
    trainer->n_inputs = dv_shape_size(graph->nodes[0].shape);
    trainer->network = dv_network_new(backend, graph, error);
    trainer->pool = trainer->network ? dv_pool_new(trainer->threads, error) : NULL;
    if (!trainer->pool ||
        (trainer->sparse &&
         !dv_check_memory(sizeof(float) * (double)trainer->n_inputs * trainer->recipe->batch, error)))
        return false;
    if (trainer->sparse)
        trainer->input_gradients = g_new(float, trainer->n_inputs * trainer->recipe->batch);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        shard->pass = dv_pass_new(trainer->network, 1, error);
        if (!shard->pass)
            return false;
        shard->scratch = g_new(float, trainer->n_inputs);
        shard->input = g_new(float, trainer->n_inputs);
        shard->outputs = g_new(float, trainer->n_outputs);
        shard->gradient = g_new0(float, trainer->n_parameters + 1);
        shard->terms = g_new(DvTerm, trainer->n_outputs);
    }
    return true;
}

/* Adds to the shard's loss, and sets its terms to the slopes of the batch's mean loss. */
static void judge(const Trainer *trainer, Shard *shard, double answer)
{
    if (trainer->recipe->task.regress) {
        const double miss = shard->outputs[0] - answer;
        shard->loss += miss * miss;
        shard->terms[0] = (DvTerm){0, trainer->node, 0, 0, (float)(2 * miss / trainer->count)};
        return;
    }
    const int label = (int)answer;
    const double log_total = dv_logits_log_total(shard->outputs, trainer->n_outputs);
    shard->loss += log_total - shard->outputs[label];
    shard->correct += dv_logits_find_best(shard->outputs, trainer->n_outputs, -1) == label;

    /* The cross-entropy's slope at a logit is its probability, less 1 for the right class. */
    for (int c = 0; c < trainer->n_outputs; c++) {
        const double slope = exp(shard->outputs[c] - log_total) - (c == label);
        shard->terms[c] = (DvTerm){0, trainer->node, c, 0, (float)(slope / trainer->count)};
    }
}

static bool run_example(const Trainer *trainer, Shard *shard, int place)
{
    const DvExample *example = &trainer->examples[place];
    if (trainer->sparse)
        dv_sparse_layer_apply(trainer->sparse, dv_seeds_get_vector(example->seeds, example->index),
                              shard->input);
    else if (!dv_example_read(example, trainer->recipe, shard->scratch, shard->input, &shard->error))
        return false;
    shard->pass->noise = trainer->number > 0 ? trainer->number + place : 0;
    if (!dv_pass_forward(shard->pass, shard->input, 1, NULL, &shard->error))
        return false;
    dv_pass_read(shard->pass, 0, trainer->node, shard->outputs, NULL);
    judge(trainer, shard, dv_example_get_answer(example, trainer->recipe));
    if (trainer->number == 0)
        return true;

    DvGradients gradients = {.parameters = shard->gradient};
    if (trainer->sparse)
        gradients.inputs = memset(trainer->input_gradients + trainer->n_inputs * place, 0,
                                  sizeof(float) * trainer->n_inputs);
    return dv_pass_backward(shard->pass, shard->terms, trainer->n_outputs, gradients, NULL, &shard->error);
}

static void work(int thread, void *data)
{
    Trainer *trainer = data;
    for (int s = thread; s < N_SHARDS; s += trainer->threads) {
        Shard *shard = &trainer->shards[s];
        shard->loss = 0;
        shard->correct = 0;
        memset(shard->gradient, 0, sizeof(float) * trainer->n_parameters);
        for (int i = s; i < trainer->count; i += N_SHARDS)
            if (!run_example(trainer, shard, i))
                return;
    }
}

static void sum_gradients(int thread, void *data)
{
    const Trainer *trainer = data;
    const gsize first = trainer->n_parameters * thread / trainer->threads;
    const gsize end = trainer->n_parameters * (thread + 1) / trainer->threads;
    float *restrict total = trainer->shards[0].gradient;
    for (int s = 1; s < N_SHARDS; s++) {
        const float *restrict part = trainer->shards[s].gradient;
        for (gsize i = first; i < end; i++)
            total[i] += part[i];
    }
}

/* Leaves the sums in the first shard. */
static bool run_batch(Trainer *trainer, const DvExample *examples, int count, guint64 number, GError **error)
{
    trainer->examples = examples;
    trainer->count = count;
    trainer->number = number;
    dv_pool_run(trainer->pool, work, trainer);

    Shard *total = &trainer->shards[0];
    for (Shard *shard = total; shard < total + N_SHARDS; shard++) {
        if (shard->error) {
            g_propagate_error(error, g_steal_pointer(&shard->error));
            return false;
        }
        total->loss += shard > total ? shard->loss : 0;
        total->correct += shard > total ? shard->correct : 0;
    }
    dv_pool_run(trainer->pool, sum_gradients, trainer);
    return true;
}

static void update(Trainer *trainer, DvAdam *adam, double rate)
{
    const DvAdamStep step =
        dv_adam_update(adam, trainer->shards[0].gradient, rate, trainer->recipe->weight_decay);
    dv_network_reload(trainer->network);
    if (!trainer->sparse)
        return;
    for (int i = 0; i < trainer->count; i++)
        dv_sparse_layer_learn(trainer->sparse,
                              dv_seeds_get_vector(trainer->examples[i].seeds, trainer->examples[i].index),
                              trainer->input_gradients + trainer->n_inputs * i);
    dv_sparse_layer_update(trainer->sparse, step);
}

static bool learn(Trainer *trainer, DvAdam *adam, DvExamples *examples, DvRandom *random, DvTrainFunc func,
                  void *data, DvTrainStatus *status, GError **error)
{
    const DvRecipe *recipe = trainer->recipe;
    const int count = (int)examples->training->len;
    for (int epoch = 0; epoch < recipe->epochs; epoch++) {
        double loss = 0;
        dv_examples_shuffle(examples, recipe, random);
        for (int first = 0; first < count; first += recipe->batch) {
            const int size = MIN(recipe->batch, count - first);
            if (!run_batch(trainer, &g_array_index(examples->training, DvExample, first), size,
                           (guint64)epoch * count + first + 1, error))
                return false;
            loss += trainer->shards[0].loss;
            if (!isfinite(loss))
                return dv_refuse(
                    error, _("%s: The loss is no longer finite. Lower “learning_rate”, or check “std”."),
                    recipe->path);
            const double warmth = status->done < recipe->warm_up ? status->done / recipe->warm_up : 1;
            update(trainer, adam, warmth * recipe->learning_rate * (1 + cos(G_PI * status->done)) / 2);
            *status = (DvTrainStatus){
                .epoch = epoch + 1,
                .done = (epoch + (double)(first + size) / count) / recipe->epochs,
                .loss = loss / (first + size),
            };
            if (func)
                func(status, data);
        }
    }
    return true;
}

static bool test(Trainer *trainer, const GArray *held_out, DvTrainStatus *status, GError **error)
{
    const DvExample *examples = &g_array_index(held_out, DvExample, 0);
    const bool regress = trainer->recipe->task.regress;
    if (!run_batch(trainer, examples, (int)held_out->len, 0, error))
        return false;
    status->tested = (int)held_out->len;
    status->correct = trainer->shards[0].correct;
    status->error = sqrt(trainer->shards[0].loss / status->tested);

    g_autofree int *counts = g_new0(int, trainer->n_outputs);
    for (int i = 0; i < status->tested; i++) {
        const double answer = dv_example_get_answer(&examples[i], trainer->recipe);
        status->zero_error += answer * answer / status->tested;
        if (!regress && ++counts[(int)answer] > status->commonest)
            status->commonest++;
    }
    status->zero_error = sqrt(status->zero_error);
    return true;
}

static bool fit(DvRecipe *recipe, DvExamples *examples, const DvBackend *backend, int threads,
                DvTrainFunc func, void *data, DvTrainStatus *status, GError **error)
{
    DvRandom random = dv_random_stream(recipe->rng_seed, 0);
    g_auto(Trainer) trainer = {.recipe = recipe, .graph = recipe->graph, .threads = MIN(threads, N_SHARDS)};
    if (recipe->features && recipe->features->listed) {
        trainer.sparse = dv_sparse_layer_new(recipe->graph, &random, error);
        if (!trainer.sparse)
            return false;
        trainer.graph = dv_sparse_layer_get_rest(trainer.sparse);
    }
    trainer.n_parameters = dv_graph_count_parameters(trainer.graph);
    if (!dv_check_memory(sizeof(float) * (N_SHARDS + 5.0) * (double)trainer.n_parameters, error))
        return false;
    g_autoptr(DvAdam) adam = dv_adam_new(trainer.graph, &random);
    if (!trainer_start(&trainer, backend, error) ||
        !learn(&trainer, adam, examples, &random, func, data, status, error))
        return false;

    if (recipe->halves) {
        dv_twin_apply((DvTwin){.kind = DV_TWIN_FLOAT16}, trainer.graph);
        dv_network_reload(trainer.network);
    }
    if (trainer.sparse)
        dv_sparse_layer_finish(trainer.sparse, recipe->halves);
    return examples->held_out->len == 0 || test(&trainer, examples->held_out, status, error);
}

bool dv_train(DvRecipe *recipe, const DvBackend *backend, int threads, DvTrainFunc func, void *data,
              DvTrainStatus *status, GError **error)
{
    *status = (DvTrainStatus){0};
    g_autoptr(DvExamples) examples = dv_examples_open(recipe, error);
    if (!examples || !fit(recipe, examples, backend, threads, func, data, status, error))
        return false;
    if (recipe->standardise)
        recipe->graph = dv_graph_with_preprocessing(recipe->graph, recipe->input, recipe->mean, recipe->std,
                                                    false, false, error);
    return recipe->graph != NULL;
}
