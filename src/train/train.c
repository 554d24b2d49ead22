#include "train/train.h"

#include <math.h>

#include "base/pool.h"
#include "suite/runner.h"
#include "train/adam.h"

/* A batch is always split this many ways and summed in order, so the threads cannot change the result. */
enum {
    N_SHARDS = 8,
};

typedef struct {
    int index, right, down; /* An image, and how far it is shifted */
} Example;

typedef struct {
    DvPass *pass;
    float *image, *input, *logits, *gradient;
    DvTerm *terms;
    double loss;
    int correct;
    GError *error;
} Shard;

typedef struct {
    const DvRecipe *recipe;
    DvNetwork *network;
    DvPool *pool;
    int threads, logits, n_classes;
    gsize n_parameters;
    Shard shards[N_SHARDS];

    /* The batch in hand. */
    const DvSeeds *data;
    const Example *examples;
    int count;
    bool learning;
} Trainer;

static void trainer_clear(Trainer *trainer)
{
    g_clear_pointer(&trainer->pool, dv_pool_free);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        g_clear_pointer(&shard->pass, dv_pass_free);
        g_clear_error(&shard->error);
        g_free(shard->image);
        g_free(shard->input);
        g_free(shard->logits);
        g_free(shard->gradient);
        g_free(shard->terms);
    }
    g_clear_pointer(&trainer->network, dv_network_free);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trainer, trainer_clear)

static bool trainer_start(Trainer *trainer, const DvBackend *backend, GError **error)
{
    const DvGraph *graph = trainer->recipe->graph;
    trainer->network = dv_network_new(backend, graph, error);
    trainer->pool = trainer->network ? dv_pool_new(trainer->threads, error) : NULL;
    if (!trainer->pool)
        return false;

    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        shard->pass = dv_pass_new(trainer->network, 1, error);
        if (!shard->pass)
            return false;
        shard->image = g_new(float, dv_shape_size(graph->nodes[0].shape));
        shard->input = g_new(float, dv_shape_size(graph->nodes[0].shape));
        shard->logits = g_new(float, trainer->n_classes);
        shard->gradient = g_new(float, trainer->n_parameters);
        shard->terms = g_new(DvTerm, trainer->n_classes);
    }
    return true;
}

/* Shifts an image, with black coming in at the edge, and scales it for the model. */
static void make_input(const DvRecipe *recipe, Example example, const float *image, float *input)
{
    const DvShape shape = recipe->graph->nodes[0].shape;
    const DvRect whole = {0, 0, shape.width, shape.height};
    for (int y = -example.down; y < shape.height - example.down; y++) {
        for (int x = -example.right; x < shape.width - example.right; x++) {
            for (int c = 0; c < shape.channels; c++) {
                const float value =
                    dv_rect_contains(whole, x, y) ? image[(y * shape.width + x) * shape.channels + c] : 0;
                *input++ = (value - recipe->mean[c]) / recipe->std[c];
            }
        }
    }
}

static bool run_example(const Trainer *trainer, Shard *shard, Example example)
{
    if (!dv_seeds_read(trainer->data, example.index, shard->image, &shard->error))
        return false;
    make_input(trainer->recipe, example, shard->image, shard->input);
    if (!dv_pass_forward(shard->pass, shard->input, 1, NULL, &shard->error))
        return false;

    dv_pass_read(shard->pass, 0, trainer->logits, shard->logits);
    const int label = dv_seeds_get_label(trainer->data, example.index);
    const double log_total = dv_logits_log_total(shard->logits, trainer->n_classes);
    shard->loss += log_total - shard->logits[label];
    shard->correct += dv_logits_find_best(shard->logits, trainer->n_classes, -1) == label;
    if (!trainer->learning)
        return true;

    /* The cross-entropy's slope at a logit is its probability, less 1 for the right class. */
    for (int c = 0; c < trainer->n_classes; c++) {
        const double slope = exp(shard->logits[c] - log_total) - (c == label);
        shard->terms[c] = (DvTerm){0, trainer->logits, c, 0, (float)(slope / trainer->count)};
    }
    return dv_pass_backward(shard->pass, shard->terms, trainer->n_classes,
                            (DvGradients){.parameters = shard->gradient}, NULL, &shard->error);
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
            if (!run_example(trainer, shard, trainer->examples[i]))
                return;
    }
}

/* Leaves the sums in the first shard. */
static bool run_batch(Trainer *trainer, const Example *examples, int count, GError **error)
{
    trainer->examples = examples;
    trainer->count = count;
    dv_pool_run(trainer->pool, work, trainer);

    Shard *total = &trainer->shards[0];
    for (Shard *shard = total; shard < total + N_SHARDS; shard++) {
        if (shard->error) {
            g_propagate_error(error, g_steal_pointer(&shard->error));
            return false;
        }
    }
    for (const Shard *shard = total + 1; shard < total + N_SHARDS; shard++) {
        total->loss += shard->loss;
        total->correct += shard->correct;
        for (gsize i = 0; i < trainer->n_parameters; i++)
            total->gradient[i] += shard->gradient[i];
    }
    return true;
}

static Example *list_examples(const DvSeeds *data)
{
    Example *examples = g_new0(Example, dv_seeds_count(data));
    for (int i = 0; i < dv_seeds_count(data); i++)
        examples[i].index = i;
    return examples;
}

static void shuffle_and_shift(Example *examples, int count, int shift, DvRandom *random)
{
    for (int i = 0; i < count; i++) {
        const int other = i + dv_random_below(random, count - i);
        const int index = examples[other].index;
        examples[other] = examples[i];
        examples[i].index = index;
        examples[i].right = dv_random_below(random, 2 * shift + 1) - shift;
        examples[i].down = dv_random_below(random, 2 * shift + 1) - shift;
    }
}

static bool learn(Trainer *trainer, DvAdam *adam, DvRandom *random, DvTrainFunc func, void *data,
                  DvTrainStatus *status, GError **error)
{
    const DvRecipe *recipe = trainer->recipe;
    const int count = dv_seeds_count(trainer->data);
    g_autofree Example *examples = list_examples(trainer->data);

    for (int epoch = 0; epoch < recipe->epochs; epoch++) {
        double loss = 0;
        shuffle_and_shift(examples, count, recipe->shift, random);
        for (int first = 0; first < count; first += recipe->batch) {
            const int size = MIN(recipe->batch, count - first);
            if (!run_batch(trainer, examples + first, size, error))
                return false;
            loss += trainer->shards[0].loss;
            if (!isfinite(loss))
                return dv_refuse(
                    error, _("%s: The loss is no longer finite. Lower “learning_rate”, or check “std”."),
                    recipe->path);

            dv_adam_update(adam, trainer->shards[0].gradient,
                           recipe->learning_rate * (1 + cos(G_PI * status->done)) / 2);
            dv_network_reload(trainer->network);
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

static bool test(Trainer *trainer, const DvSeeds *data, DvTrainStatus *status, GError **error)
{
    g_autofree Example *examples = list_examples(data);
    trainer->data = data;
    trainer->learning = false;
    if (!run_batch(trainer, examples, dv_seeds_count(data), error))
        return false;
    status->tested = dv_seeds_count(data);
    status->correct = trainer->shards[0].correct;
    return true;
}

static DvSeeds *open_examples(const DvSource *source, DvShape shape, int n_classes, GError **error)
{
    g_autoptr(DvSeeds) examples =
        dv_seeds_open(source, (DvSeedRules){.shape = shape, .n_classes = n_classes}, error);
    for (int i = 0; examples && i < dv_seeds_count(examples); i++) {
        if (dv_seeds_get_label(examples, i) == DV_NO_LABEL) {
            dv_set_input_error(error, _("%s: It has no label, and training needs one for every example."),
                               dv_seeds_get_file(examples, i));
            return NULL;
        }
    }
    return g_steal_pointer(&examples);
}

bool dv_train(DvRecipe *recipe, const DvBackend *backend, int threads, DvTrainFunc func, void *data,
              DvTrainStatus *status, GError **error)
{
    DvGraph *graph = recipe->graph;
    const DvShape shape = graph->nodes[0].shape;
    const int logits = dv_graph_get_logits(graph);
    const int n_classes = graph->nodes[logits].units;
    const gsize n_parameters = dv_graph_count_parameters(graph);

    g_autoptr(DvSeeds) training = open_examples(&recipe->training, shape, n_classes, error);
    if (!training || !dv_check_memory(sizeof(float) * (N_SHARDS + 5.0) * (double)n_parameters, error))
        return false;
    g_autoptr(DvSeeds) held_out =
        recipe->test.path ? open_examples(&recipe->test, shape, n_classes, error) : NULL;
    if (recipe->test.path && !held_out)
        return false;

    DvRandom random = dv_random_stream(recipe->rng_seed, 0);
    g_autoptr(DvAdam) adam = dv_adam_new(graph, &random);
    g_auto(Trainer) trainer = {
        .recipe = recipe,
        .threads = MIN(threads, N_SHARDS),
        .logits = logits,
        .n_classes = n_classes,
        .n_parameters = n_parameters,
        .data = training,
        .learning = true,
    };
    *status = (DvTrainStatus){0};
    return trainer_start(&trainer, backend, error) &&
           learn(&trainer, adam, &random, func, data, status, error) &&
           (!held_out || test(&trainer, held_out, status, error));
}
