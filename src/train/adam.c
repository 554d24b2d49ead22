#include "train/adam.h"

#include <math.h>

#define BETA1 0.9F
#define BETA2 0.999F
#define EPSILON 1e-8F

/* Moments decay toward zero where a unit is silent. Below this they are dropped, before they turn denormal.
 */
#define NEGLIGIBLE 1e-30F

void dv_adam_draw_weights(float *weights, int count, float bound, float deviation, DvRandom *random)
{
    for (int i = 0; i < count; i++)
        weights[i] = deviation > 0 ? deviation * (float)dv_random_normal(random)
                                   : dv_random_between(random, -bound, bound);
}

void dv_graph_draw_weights(DvGraph *graph, DvRandom *random)
{
    for (int n = 0; n < graph->n_nodes; n++) {
        const DvNode *node = &graph->nodes[n];
        if (!dv_op_is_trainable(node->op))
            continue;
        const float bound = sqrtf(6 * (float)node->units / (float)node->n_weights);
        dv_adam_draw_weights(node->weights, node->n_weights, bound, node->start_deviation, random);
        memset(node->bias, 0, sizeof(float) * node->n_bias);
    }
}

void dv_adam_move(float *restrict values, const float *restrict gradient, float *restrict mean,
                  float *restrict square, int count, DvAdamStep step)
{
    for (int i = 0; i < count; i++) {
        const float m = BETA1 * mean[i] + (1 - BETA1) * gradient[i];
        const float s = BETA2 * square[i] + (1 - BETA2) * gradient[i] * gradient[i];
        mean[i] = fabsf(m) < NEGLIGIBLE ? 0 : m;
        square[i] = s < NEGLIGIBLE ? 0 : s;
        values[i] = step.kept * values[i] - step.rate * m / (sqrtf(s) + EPSILON);
    }
}

DvAdamStep dv_adam_make_step(int number, double rate, double decay)
{
    return (DvAdamStep){(float)(rate * sqrt(1 - pow(BETA2, number)) / (1 - pow(BETA1, number))),
                        (float)MAX(1 - rate * decay, 0)};
}
