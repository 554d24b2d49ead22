/* Dense layers, as products of a vector and a matrix that skip the vector's zeros. After a ReLU that is most
 * of them, in either direction, and their rows of the matrix are then never fetched. */
#include "backend/cpu/vec.h"

enum {
    VECTORS = 4,
    BLOCK = VECTORS * LANES,
    STRIP = 4096,
};
G_STATIC_ASSERT(BLOCK <= DV_HOST_SLACK);

/* [block][row][BLOCK], from a matrix whose element (row, column) lies at row · down + column · across. */
static float *pack(const float *matrix, int rows, int columns, int down, int across)
{
    float *packed = dv_host_floats_new((gsize)count_blocks(columns, BLOCK) * rows * BLOCK);
    float *to = packed;
    for (int first = 0; first < columns; first += BLOCK)
        for (int row = 0; row < rows; row++, to += BLOCK)
            for (int i = 0; i < MIN(BLOCK, columns - first); i++)
                to[i] = matrix[row * down + (first + i) * across];
    return packed;
}

/* output += input · matrix */
static void multiply(const float *restrict input, int rows, const float *restrict packed,
                     float *restrict output, int columns, int *restrict indices)
{
    const int count = list_nonzero(input, rows, indices);
    for (int first = 0; first < columns; first += BLOCK, packed += (gsize)rows * BLOCK) {
        Vec sums[VECTORS] = {{0}};
        for (int n = 0; n < count; n++) {
            const Vec value = splat(input[indices[n]]);
            const float *row = packed + (gsize)indices[n] * BLOCK;
            UNROLLED
            for (int v = 0; v < VECTORS; v++)
                sums[v] = accumulate(sums[v], value, load(row + v * LANES));
        }
        UNROLLED
        for (int v = 0; v < VECTORS; v++)
            add_to(output + first + v * LANES, sums[v]);
    }
}

/* The same sums in the same order, from a matrix as the node holds it. */
static void multiply_unpacked(const float *restrict input, int rows, const float *restrict matrix,
                              float *restrict output, int columns, int *restrict indices)
{
    const int count = list_nonzero(input, rows, indices);
    for (int first = 0; first < columns; first += STRIP) {
        const int length = MIN(STRIP, columns - first);
        const int whole = length / LANES * LANES;
        float sums[STRIP] = {0};
        for (int n = 0; n < count; n++) {
            const Vec value = splat(input[indices[n]]);
            const float *row = matrix + (gsize)indices[n] * columns + first;
            for (int i = 0; i < whole; i += LANES)
                store(sums + i, accumulate(load(sums + i), value, load(row + i)));
            if (whole < length) {
                float last[LANES] = {0};
                memcpy(last, row + whole, sizeof(float) * (length - whole));
                store(sums + whole, accumulate(load(sums + whole), value, load(last)));
            }
        }
        add_floats(output + first, sums, length);
    }
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const int size = dv_shape_size(node->input_shape);
    prepared->forward.values = pack(node->weights, size, node->units, 1, size);
    if (size < DV_HOST_LONG_INPUT)
        prepared->backward.values = pack(node->weights, node->units, size, size, 1);
    prepared->n_indices = MAX(size, node->units);
}

static void forward(const DvCall *call)
{
    const DvNode *node = call->node;
    memcpy(call->y, node->bias, sizeof(float) * node->units);
    multiply(call->x[0], dv_shape_size(node->input_shape), call->prepared->forward.values, call->y,
             node->units, call->indices);
}

static void backward(const DvCall *call)
{
    const DvNode *node = call->node;
    const float *packed = call->prepared->backward.values;
    (packed ? multiply : multiply_unpacked)(call->dy, node->units, packed ? packed : node->weights,
                                            call->dx[0], dv_shape_size(node->input_shape), call->indices);
}

static void learn(const DvCall *call)
{
    const int size = dv_shape_size(call->node->input_shape);
    const int count = list_nonzero(call->dy, call->node->units, call->indices);
    const float *restrict x = call->x[0];

    for (int n = 0; n < count; n++) {
        const int unit = call->indices[n];
        const float gradient = call->dy[unit];
        float *restrict row = call->dweights + unit * size;
        int i = 0;
        for (; i + LANES <= size; i += LANES)
            add_to(row + i, gradient * load(x + i));
        for (; i < size; i++)
            row[i] += gradient * x[i];
        call->dbias[unit] += gradient;
    }
}

const DvHostOp DV_ISA(dv_cpu_dense) = {prepare, forward, backward, learn};
