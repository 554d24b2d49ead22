/* The product of two activations, a matrix at a time. Each of its three products packs one side as if it were
 * weights, and reads the other where it lies. */
#include "backend/cpu/product.h"

typedef struct {
    const float *values;
    int rows, columns;
    int down, across; /* The steps from one row to the next, and one column */
} Matrix;

static Matrix view(const float *values, DvShape shape, int index)
{
    return (Matrix){values + index * shape.width * shape.channels, shape.width, shape.channels,
                    shape.channels, 1};
}

static Matrix transpose(Matrix m)
{
    return (Matrix){m.values, m.columns, m.rows, m.across, m.down};
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const int rows = node->shape.width;
    const int depth = node->input_shape.channels;
    const int columns = node->shape.channels;
    prepared->n_scratch = (gsize)MAX(MAX(rows, depth), columns) * BLOCK;
    prepared->n_indices = 3 * (gsize)MAX(MAX(rows, depth), columns);
}

/* One block of columns. */
static void pack(Matrix m, float gain, float *restrict packed)
{
    const int width = round_up(m.columns, LANES);
    if (m.across == 1) {
        for (int k = 0; k < m.rows; k++)
            for (int c = 0; c < width; c += LANES)
                store(packed + k * width + c, gain * load_part(m.values + k * m.down + c, m.columns - c));
        return;
    }
    if (width > m.columns)
        memset(packed, 0, sizeof(float) * m.rows * width);
    for (int c = 0; c < m.columns; c++)
        for (int k = 0; k < m.rows; k++)
            packed[k * width + c] = gain * m.values[k * m.down + c * m.across];
}

static void multiply(const DvCall *call, Matrix left, Matrix right, float *out, bool adds)
{
    int *starts = call->indices;
    int *places = starts + left.rows;
    int *offsets = places + left.rows;
    for (int row = 0; row < left.rows; row++) {
        starts[row] = row * left.down;
        places[row] = row * right.columns;
    }
    for (int k = 0; k < left.columns; k++)
        offsets[k] = k * left.across;
    for (int first = 0; first < right.columns; first += BLOCK) {
        Matrix block = right;
        block.values += first * right.across;
        block.columns = MIN(BLOCK, right.columns - first);
        pack(block, call->node->gain, call->scratch);
        float *const columns = out + first;
        const Product product = {left.values,      starts,       offsets,
                                 call->scratch,    columns,      places,
                                 left.rows,        left.columns, block.columns,
                                 .blocks = {0, 1}, .adds = adds, .run = left.across == 1 ? left.columns : 1};
        DV_ISA(dv_product_run)(&product);
    }
}

static void run(const DvCall *call)
{
    const DvNode *node = call->node;
    const Span own = take_share(call, (Span){0, node->shape.height}, 1);
    for (int i = own.first; i < own.end; i++) {
        const Matrix left = view(call->x[0], node->input_shape, i);
        const Matrix stored = view(call->x[1], node->other_shape, i);
        const Matrix right = node->reversed ? transpose(stored) : stored;
        if (!call->dy) {
            multiply(call, left, right, call->y + i * left.rows * right.columns, false);
            continue;
        }
        const Matrix dy = view(call->dy, node->shape, i);
        if (!call->prepared->is_constant[0])
            multiply(call, dy, transpose(right), call->dx[0] + i * left.rows * left.columns,
                     !call->is_fresh[0]);
        if (!call->prepared->is_constant[1])
            multiply(call, transpose(node->reversed ? dy : left), node->reversed ? left : dy,
                     call->dx[1] + i * right.rows * right.columns, !call->is_fresh[1]);
    }
}

const DvHostOp DV_ISA(dv_cpu_matmul) = {prepare, run, run, .divides = true};
