#include "train/trainer.h"

#include <math.h>

#include "base/limits.h"
#include "suite/answer.h"

/* A batch is always split this many ways and summed in order. */
enum {
    N_SHARDS = 8,
};

typedef struct {
    DvPass *pass;
    float *gradient;
    DvMarksheet sheet;
    GError *error;
} Shard;

struct DvTrainer {
    DvLesson lesson;
    DvNetwork *network;
    DvPool *pool;
    int threads, n_outputs;
    gsize n_inputs, n_parameters;
    Shard shards[N_SHARDS];
    float *input_gradients;
    float *moments; /* Adam's: the mean of each parameter's gradient, and then that of each square */
    int updates;

    /* The batch in hand. */
    int first, count;
    guint64 number;
};

DvTrainer *dv_trainer_new(DvLesson lesson, const DvBackend *backend, int threads, GError **error)
{
    const DvGraph *graph = lesson.graph;
    g_autoptr(DvTrainer) trainer = g_new(DvTrainer, 1);
    *trainer = (DvTrainer){lesson, .threads = MIN(threads, N_SHARDS),
                           .n_outputs = dv_shape_size(graph->nodes[lesson.node].shape),
                           .n_inputs = dv_shape_size(graph->nodes[0].shape),
                           .n_parameters = dv_graph_count_parameters(graph)};
    if (!dv_check_memory(sizeof(float) * ((N_SHARDS + 5.0) * (double)trainer->n_parameters +
                                          (double)trainer->n_inputs * lesson.most_inputs),
                         error))
        return NULL;
    trainer->network = dv_network_new(backend, graph, error);
    trainer->pool = trainer->network ? dv_pool_new(trainer->threads, error) : NULL;
    if (!trainer->pool)
        return NULL;
    trainer->moments = g_new0(float, 2 * trainer->n_parameters);
    trainer->input_gradients = g_new(float, trainer->n_inputs *lesson.most_inputs);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        shard->pass = dv_pass_new(trainer->network, 1, error);
        if (!shard->pass)
            return NULL;
        shard->gradient = g_new0(float, trainer->n_parameters + 1);
    }
    return g_steal_pointer(&trainer);
}

void dv_trainer_free(DvTrainer *trainer)
{
    g_clear_pointer(&trainer->pool, dv_pool_free);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        g_clear_pointer(&shard->pass, dv_pass_free);
        g_clear_error(&shard->error);
        g_free(shard->gradient);
    }
    g_free(trainer->input_gradients);
    g_free(trainer->moments);
    g_clear_pointer(&trainer->network, dv_network_free);
    g_free(trainer);
}

static DvTerm make_term(const DvTrainer *trainer, int output, double slope)
{
    const DvLesson *lesson = &trainer->lesson;
    const div_t place = div(output, lesson->graph->nodes[lesson->node].shape.channels);
    return (DvTerm){0, lesson->node, place.rem, place.quot, (float)(slope / trainer->count)};
}

/* Adds to the sheet, and sets `terms` to the slopes of the batch's mean loss. Returns how many. */
static int judge(const DvTrainer *trainer, const float *outputs, double answer, DvMarksheet *sheet,
                 DvTerm *terms)
{
    const DvTask *task = trainer->lesson.task;
    if (task->regress) {
        const double miss = outputs[1 + task->index] - answer;
        sheet->loss += miss * miss;
        terms[0] = make_term(trainer, task->index, 2 * miss);
        return 1;
    }
    const int label = (int)answer;
    const int unseen = trainer->n_outputs == 1;
    const float *logits = outputs + 1 - unseen;
    const double log_total = dv_logits_log_total(logits, trainer->n_outputs + unseen);
    sheet->loss += log_total - logits[label];
    sheet->correct +=
        isfinite(log_total) && dv_logits_find_best(logits, trainer->n_outputs + unseen, -1) == label;

    /* The cross-entropy's slope at a logit is its probability, less 1 for the right class. */
    for (int c = 0; c < trainer->n_outputs; c++)
        terms[c] = make_term(trainer, c, exp(logits[c + unseen] - log_total) - (c + unseen == label));
    return trainer->n_outputs;
}

static bool run_example(const DvTrainer *trainer, Shard *shard, int place)
{
    const DvLesson *lesson = &trainer->lesson;
    g_autofree float *input = g_new(float, trainer->n_inputs);
    /* They follow a 0, which a lone logit z needs for its (0, z). */
    g_autofree float *outputs = g_new0(float, trainer->n_outputs + 1);
    g_autofree DvTerm *terms = g_new(DvTerm, trainer->n_outputs);
    double answer = 0;
    shard->pass->noise = trainer->number > 0 ? trainer->number + place : 0;
    if (!lesson->read(trainer->first + place, input, &answer, lesson->data, &shard->error) ||
        !dv_pass_forward(shard->pass, input, 1, NULL, &shard->error))
        return false;
    dv_pass_read(shard->pass, 0, lesson->node, outputs + 1, NULL);
    const int n_terms = judge(trainer, outputs, answer, &shard->sheet, terms);
    if (trainer->number == 0)
        return true;

    DvGradients gradients = {.parameters = shard->gradient};
    if (trainer->input_gradients)
        gradients.inputs = memset(trainer->input_gradients + trainer->n_inputs * place, 0,
                                  sizeof(float) * trainer->n_inputs);
    return dv_pass_backward(shard->pass, terms, n_terms, gradients, NULL, &shard->error);
}

static void work(int thread, void *data)
{
    DvTrainer *trainer = data;
    for (int s = thread; s < N_SHARDS; s += trainer->threads) {
        Shard *shard = &trainer->shards[s];
        shard->sheet = (DvMarksheet){0};
        memset(shard->gradient, 0, sizeof(float) * trainer->n_parameters);
        for (int i = s; i < trainer->count; i += N_SHARDS)
            if (!run_example(trainer, shard, i))
                return;
    }
}

/* Leaves the sum in the first shard. */
static void sum_gradients(int thread, void *data)
{
    const DvTrainer *trainer = data;
    const gsize first = trainer->n_parameters * thread / trainer->threads;
    const gsize end = trainer->n_parameters * (thread + 1) / trainer->threads;
    float *restrict total = trainer->shards[0].gradient;
    for (int s = 1; s < N_SHARDS; s++) {
        const float *restrict part = trainer->shards[s].gradient;
        for (gsize i = first; i < end; i++)
            total[i] += part[i];
    }
}

bool dv_trainer_run(DvTrainer *trainer, int first, int count, guint64 number, DvMarksheet *sheet,
                    GError **error)
{
    trainer->first = first;
    trainer->count = count;
    trainer->number = number;
    dv_pool_run(trainer->pool, work, trainer);

    *sheet = (DvMarksheet){0};
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        if (shard->error) {
            g_propagate_error(error, g_steal_pointer(&shard->error));
            return false;
        }
        *sheet = (DvMarksheet){sheet->loss + shard->sheet.loss, sheet->correct + shard->sheet.correct};
    }
    dv_pool_run(trainer->pool, sum_gradients, trainer);
    return true;
}

/* The parameters from `at` on, as DvGradients lays them out. Returns where the next begin. */
static gsize move(const DvTrainer *trainer, gsize at, float *values, int count, DvAdamStep step)
{
    float *mean = trainer->moments + at;
    dv_adam_move(values, trainer->shards[0].gradient + at, mean, mean + trainer->n_parameters, count, step);
    return at + count;
}

DvAdamStep dv_trainer_update(DvTrainer *trainer, double rate, double decay)
{
    const DvGraph *graph = trainer->lesson.graph;
    const DvAdamStep step = dv_adam_make_step(++trainer->updates, rate, decay);
    gsize at = 0;
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++) {
        if (dv_op_is_trainable(node->op)) {
            at = move(trainer, at, node->weights, node->n_weights, step);
            at = move(trainer, at, node->bias, node->n_bias, (DvAdamStep){step.rate, 1});
        }
    }
    dv_trainer_reload(trainer);
    return step;
}

const float *dv_trainer_get_input_gradient(const DvTrainer *trainer, int place)
{
    return trainer->input_gradients + trainer->n_inputs * place;
}

void dv_trainer_reload(DvTrainer *trainer)
{
    dv_network_reload(trainer->network);
}
