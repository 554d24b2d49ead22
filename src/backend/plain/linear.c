/* Convolution and dense layers. Both are sums of weight × input, and differ in which inputs a unit reads. */
#include "backend/plain/plain.h"
#include "graph/formulas.h"

static int count_taps(const DvNode *node)
{
    return node->window.y.size * node->window.x.size;
}

static int tap_position(const DvNode *node, int out, int tap)
{
    return dv_plain_tap(node, out, tap / node->window.x.size, tap % node->window.x.size);
}

/* How many input channels a unit reads, and the first of them. */
static int count_channels(const DvNode *node)
{
    return node->input_shape.channels / node->groups;
}

static int first_input(const DvNode *node, int in, int unit)
{
    return in * node->input_shape.channels + unit / (node->units / node->groups) * count_channels(node);
}

/* y[out][unit] = bias[unit] + Σ weights[unit][tap][c] · x[position of tap][c] */
static void conv_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    const int channels = count_channels(node);
    const int taps = count_taps(node);

    for (int out = 0; out < dv_shape_positions(node->shape); out++) {
        for (int unit = 0; unit < node->units; unit++) {
            double sum = node->bias[unit];
            for (int tap = 0; tap < taps; tap++) {
                const int in = tap_position(node, out, tap);
                for (int c = 0; in >= 0 && c < channels; c++)
                    sum += (double)node->weights[(unit * taps + tap) * channels + c] *
                           call->x[0][first_input(node, in, unit) + c];
            }
            call->y[out * node->units + unit] = (float)sum;
        }
    }
}

/* dx[in][c] += Σ weights[unit][tap][c] · dy[the position whose tap reads in][unit] */
static void conv_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvShape shape = node->input_shape;
    const int channels = count_channels(node);
    const int units = node->units / node->groups;
    const int taps = count_taps(node);

    for (int in = 0; in < dv_shape_positions(shape); in++) {
        for (int c = 0; c < shape.channels; c++) {
            double sum = 0;
            for (int tap = 0; tap < taps; tap++) {
                const int y = dv_slide_find_reader(node->window.y, in / shape.width,
                                                   tap / node->window.x.size, node->shape.height);
                const int x = dv_slide_find_reader(node->window.x, in % shape.width,
                                                   tap % node->window.x.size, node->shape.width);
                for (int unit = c / channels * units; y >= 0 && x >= 0 && unit < (c / channels + 1) * units;
                     unit++)
                    sum += (double)node->weights[(unit * taps + tap) * channels + c % channels] *
                           call->dy[(y * node->shape.width + x) * node->units + unit];
            }
            call->dx[0][in * shape.channels + c] += (float)sum;
        }
    }
}

/* dweights[unit][tap][c] += Σ dy[out][unit] · x[position of tap][c];  dbias[unit] += Σ dy[out][unit] */
static void conv_learn(const DvCall *call)
{
    const DvNode *node = call->node;
    const int channels = count_channels(node);
    const int positions = dv_shape_positions(node->shape);
    const int taps = count_taps(node);

    for (int i = 0; i < node->n_weights; i++) {
        const int unit = i / channels / taps;
        double sum = 0;
        for (int out = 0; out < positions; out++) {
            const int in = tap_position(node, out, i / channels % taps);
            if (in >= 0)
                sum += (double)call->dy[out * node->units + unit] *
                       call->x[0][first_input(node, in, unit) + i % channels];
        }
        call->dweights[i] += (float)sum;
    }
    for (int unit = 0; unit < node->units; unit++) {
        double sum = 0;
        for (int out = 0; out < positions; out++)
            sum += call->dy[out * node->units + unit];
        call->dbias[unit] += (float)sum;
    }
}

const DvHostOp dv_plain_conv = {.forward = conv_forward, .backward = conv_backward, .learn = conv_learn};

/* y[unit] = bias[unit] + Σ weights[unit][i] · x[i] */
static void dense_forward(const DvCall *call)
{
    const DvNode *node = call->node;
    const int size = dv_shape_size(node->input_shape);
    for (int unit = 0; unit < node->units; unit++) {
        double sum = node->bias[unit];
        for (int i = 0; i < size; i++)
            sum += (double)node->weights[unit * size + i] * call->x[0][i];
        call->y[unit] = (float)sum;
    }
}

static void dense_backward(const DvCall *call)
{
    const DvNode *node = call->node;
    const int size = dv_shape_size(node->input_shape);
    for (int i = 0; i < size; i++) {
        double sum = 0;
        for (int unit = 0; unit < node->units; unit++)
            sum += (double)node->weights[unit * size + i] * call->dy[unit];
        call->dx[0][i] += (float)sum;
    }
}

static void dense_learn(const DvCall *call)
{
    const int size = dv_shape_size(call->node->input_shape);
    for (int unit = 0; unit < call->node->units; unit++) {
        for (int i = 0; i < size; i++)
            call->dweights[unit * size + i] += call->dy[unit] * call->x[0][i];
        call->dbias[unit] += call->dy[unit];
    }
}

const DvHostOp dv_plain_dense = {.forward = dense_forward, .backward = dense_backward, .learn = dense_learn};

/* ---- The product of two inputs ---- */

static void matmul(const DvCall *call)
{
    const DvNode *node = call->node;
    const int depth = node->input_shape.channels;
    const int columns = node->shape.channels;
    for (int i = 0; i < dv_call_size(call); i++) {
        const int row = i / columns;
        const int matrix = row / node->shape.width * depth * columns;
        double sum = 0;
        for (int k = 0; k < depth; k++) {
            const int a = row * depth + k;
            const int b = matrix + (node->reversed ? i % columns * depth + k : k * columns + i % columns);
            sum += (double)call->x[0][a] * call->x[1][b];
            if (call->dy) {
                call->dx[0][a] += node->gain * call->dy[i] * call->x[1][b];
                call->dx[1][b] += node->gain * call->dy[i] * call->x[0][a];
            }
        }
        if (!call->dy)
            call->y[i] = (float)(node->gain * sum);
    }
}

const DvHostOp dv_plain_matmul = {.forward = matmul, .backward = matmul};
