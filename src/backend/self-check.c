#include "backend/self-check.h"

#include <math.h>

#include "base/random.h"

enum {
    BATCH = 2,
    SIDE = 12,
    N_INPUTS = BATCH * SIDE * SIDE * 3,
    N_CLASSES = 10,
};

/* Of the largest value. Rounding in float32 stays well below it, and TF32 would not. */
#define TOLERANCE 5e-5F

typedef struct {
    float outputs[BATCH][N_CLASSES];
    float gradients[N_INPUTS];
} Results;

/* It has no kink, at which two right answers could be far apart. */
static DvGraph *build(DvRandom *random)
{
    const DvNode nodes[] = {
        {.op = DV_OP_CONV, .units = 16, .window = dv_window_square(3, 1, 1)},
        {.op = DV_OP_TANH},
        {.op = DV_OP_AVERAGE_POOL, .window = dv_window_square(2, 2, 0)},
        {.op = DV_OP_CONV, .units = 40, .window = dv_window_square(3, 2, 1)},
        {.op = DV_OP_CONV, .units = 40, .groups = 40, .window = dv_window_square(3, 1, 0)},
        {.op = DV_OP_DENSE, .units = N_CLASSES},
        {.op = DV_OP_SOFTMAX},
    };
    DvGraph *graph = dv_graph_new((DvShape){SIDE, SIDE, 3}, NULL);
    for (int i = 0; i < (int)G_N_ELEMENTS(nodes); i++) {
        DvNode spec = nodes[i];
        spec.inputs[0] = i;
        const int added = dv_graph_add(graph, "", &spec, NULL);
        g_assert(added == i + 1);
        for (int w = 0; w < graph->nodes[added].n_weights; w++)
            graph->nodes[added].weights[w] = dv_random_between(random, -0.3F, 0.3F);
    }
    return graph;
}

static bool run(const DvBackend *backend, const DvGraph *graph, const float *inputs, Results *results,
                GError **error)
{
    const DvTerm terms[] = {{0, graph->output, 1, 0, 1}, {1, 4, 2, DV_WHOLE_MAP, 0.1F}};
    g_autoptr(DvNetwork) network = dv_network_new(backend, graph, error);
    g_autoptr(DvPass) pass = network ? dv_pass_new(network, BATCH, error) : NULL;

    /* Twice, since a card takes the second from a captured graph. */
    bool ok = pass != NULL;
    for (int i = 0; ok && i < 2; i++)
        ok = dv_pass_forward(pass, inputs, BATCH, NULL, error) &&
             dv_pass_backward(pass, terms, G_N_ELEMENTS(terms), (DvGradients){.inputs = results->gradients},
                              NULL, error);
    for (int item = 0; ok && item < BATCH; item++)
        ok = dv_pass_read(pass, item, graph->output, results->outputs[item], error);
    return ok;
}

static bool are_close(const float *actual, const float *expected, int count)
{
    float largest = 0;
    bool close = true;
    for (int i = 0; i < count; i++)
        largest = MAX(largest, fabsf(expected[i]));
    for (int i = 0; i < count; i++)
        close &= fabsf(actual[i] - expected[i]) <= TOLERANCE * largest;
    return close;
}

bool dv_self_check(const DvBackend *gpu, const DvBackend *cpu, GError **error)
{
    DvRandom random = dv_random_stream(0, 0);
    g_autoptr(DvGraph) graph = build(&random);
    float inputs[N_INPUTS];
    for (int i = 0; i < N_INPUTS; i++)
        inputs[i] = dv_random_between(&random, -1, 1);

    Results actual = {0};
    Results expected = {0};
    if (!run(gpu, graph, inputs, &actual, error) || !run(cpu, graph, inputs, &expected, error))
        return false;
    bool same = are_close(actual.gradients, expected.gradients, N_INPUTS);
    for (int item = 0; item < BATCH; item++)
        same &= are_close(actual.outputs[item], expected.outputs[item], N_CLASSES);
    if (!same)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("CUDA: The card failed the self-check. Its results are not the CPU's."));
    return same;
}
