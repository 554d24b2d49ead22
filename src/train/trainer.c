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
    float *scratch, *input, *gradient;
    float *outputs; /* After a 0, which a lone logit z needs for its (0, z) */
    DvTerm *terms;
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
    trainer->input_gradients = g_new(float, trainer->n_inputs *lesson.most_inputs);
    for (Shard *shard = trainer->shards; shard < trainer->shards + N_SHARDS; shard++) {
        shard->pass = dv_pass_new(trainer->network, 1, error);
        if (!shard->pass)
            return NULL;
        shard->scratch = g_new(float, trainer->n_inputs);
        shard->input = g_new(float, trainer->n_inputs);
        shard->outputs = g_new0(float, trainer->n_outputs + 1);
        shard->gradient = g_new0(float, trainer->n_parameters + 1);
        shard->terms = g_new(DvTerm, trainer->n_outputs);
    }
    return g_steal_pointer(&trainer);
}

void dv_trainer_free(DvTrainer *trainer)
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
    g_free(trainer);
}

static DvTerm make_term(const DvTrainer *trainer, int output, double slope)
{
    const DvLesson *lesson = &trainer->lesson;
    const div_t place = div(output, lesson->graph->nodes[lesson->node].shape.channels);
    return (DvTerm){0, lesson->node, place.rem, place.quot, (float)(slope / trainer->count)};
}

/* Adds to the shard's loss, and sets its terms to the slopes of the batch's mean loss. Returns how many. */
static int judge(const DvTrainer *trainer, Shard *shard, double answer)
{
    const DvTask *task = trainer->lesson.task;
    if (task->regress) {
        const double miss = shard->outputs[1 + task->index] - answer;
        shard->sheet.loss += miss * miss;
        shard->terms[0] = make_term(trainer, task->index, 2 * miss);
        return 1;
    }
    const int label = (int)answer;
    const int unseen = trainer->n_outputs == 1;
    const float *logits = shard->outputs + 1 - unseen;
    const double log_total = dv_logits_log_total(logits, trainer->n_outputs + unseen);
    shard->sheet.loss += log_total - logits[label];
    shard->sheet.correct += dv_logits_find_best(logits, trainer->n_outputs + unseen, -1) == label;

    /* The cross-entropy's slope at a logit is its probability, less 1 for the right class. */
    for (int c = 0; c < trainer->n_outputs; c++)
        shard->terms[c] = make_term(trainer, c, exp(logits[c + unseen] - log_total) - (c + unseen == label));
    return trainer->n_outputs;
}

static bool run_example(const DvTrainer *trainer, Shard *shard, int place)
{
    const DvLesson *lesson = &trainer->lesson;
    double answer = 0;
    shard->pass->noise = trainer->number > 0 ? trainer->number + place : 0;
    if (!lesson->read(trainer->first + place, shard->scratch, shard->input, &answer, lesson->data,
                      &shard->error) ||
        !dv_pass_forward(shard->pass, shard->input, 1, NULL, &shard->error))
        return false;
    dv_pass_read(shard->pass, 0, lesson->node, shard->outputs + 1, NULL);
    const int n_terms = judge(trainer, shard, answer);
    if (trainer->number == 0)
        return true;

    DvGradients gradients = {.parameters = shard->gradient};
    if (trainer->input_gradients)
        gradients.inputs = memset(trainer->input_gradients + trainer->n_inputs * place, 0,
                                  sizeof(float) * trainer->n_inputs);
    return dv_pass_backward(shard->pass, shard->terms, n_terms, gradients, NULL, &shard->error);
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

const float *dv_trainer_get_gradient(const DvTrainer *trainer)
{
    return trainer->shards[0].gradient;
}

const float *dv_trainer_get_input_gradient(const DvTrainer *trainer, int place)
{
    return trainer->input_gradients + trainer->n_inputs * place;
}

void dv_trainer_reload(DvTrainer *trainer)
{
    dv_network_reload(trainer->network);
}
