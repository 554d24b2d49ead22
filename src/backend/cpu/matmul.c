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

typedef float Four __attribute__((vector_size(4 * sizeof(float)), aligned(4), may_alias));

INLINE void turn_square(const float *from, int down, float gain, float *to, int width)
{
    Four rows[4];
    UNROLLED
    for (int i = 0; i < 4; i++)
        rows[i] = gain * *(const Four *)(from + i * down);
    UNROLLED
    for (int i = 0; i < 4; i++)
        *(Four *)(to + i * width) = (Four){rows[0][i], rows[1][i], rows[2][i], rows[3][i]};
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
    const int squared = m.columns / 4 * 4;
    for (int c = 0; c < squared; c += 4)
        for (int k = 0; k + 4 <= m.rows; k += 4)
            turn_square(m.values + k + c * m.across, m.across, gain, packed + k * width + c, width);
    for (int c = 0; c < m.columns; c++)
        for (int k = c < squared ? m.rows / 4 * 4 : 0; k < m.rows; k++)
            packed[k * width + c] = gain * m.values[k + c * m.across];
}

/* `next` is what the product after this one reads, which is fetched meanwhile. */
static void multiply(const DvCall *call, Matrix left, Matrix right, float *out, bool adds, Matrix next)
{
    const int n_next = next.rows * next.columns / count_blocks(right.columns, BLOCK);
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
        const Product product = {left.values,
                                 starts,
                                 offsets,
                                 call->scratch,
                                 columns,
                                 places,
                                 left.rows,
                                 left.columns,
                                 block.columns,
                                 .blocks = {0, 1},
                                 .adds = adds,
                                 .run = left.across == 1 ? left.columns : 1,
                                 .next = next.values + first / BLOCK * n_next,
                                 .n_next = n_next};
        DV_ISA(dv_product_run)(&product);
    }
}

/* Leaves out the last rows while they are 0. A transformer's last block has a gradient for the class token
 * alone, which is its first row. */
static int count_live_rows(Matrix m)
{
    int end = m.rows * m.columns;
    while (end > m.columns && m.values[end - 1] == 0)
        end--;
    return count_blocks(end, m.columns);
}

static void pass_back(const DvCall *call, int index, Matrix left, Matrix right, Matrix next)
{
    const bool reversed = call->node->reversed;
    Matrix dy = view(call->dy, call->node->shape, index);
    const int rows = left.rows;
    left.rows = dy.rows = count_live_rows(dy);
    if (!call->prepared->is_constant[0]) {
        float *dx = call->dx[0] + index * rows * left.columns;
        multiply(call, dy, transpose(right), dx, !call->is_fresh[0], left);
        if (call->is_fresh[0])
            memset(dx + left.rows * left.columns, 0, sizeof(float) * (rows - left.rows) * left.columns);
    }
    if (!call->prepared->is_constant[1])
        multiply(call, transpose(reversed ? dy : left), reversed ? left : dy,
                 call->dx[1] + index * right.rows * right.columns, !call->is_fresh[1], next);
}

static void run(const DvCall *call)
{
    const DvNode *node = call->node;
    const Span own = take_share(call, (Span){0, node->shape.height}, 1);
    for (int i = own.first; i < own.end; i++) {
        const Matrix left = view(call->x[0], node->input_shape, i);
        const Matrix stored = view(call->x[1], node->other_shape, i);
        const Matrix right = node->reversed ? transpose(stored) : stored;
        const Matrix next = view(call->x[1], node->other_shape, MIN(i + 1, own.end - 1));
        if (call->dy)
            pass_back(call, i, left, right, next);
        else
            multiply(call, left, right, call->y + i * left.rows * right.columns, false, next);
    }
}

const DvHostOp DV_ISA(dv_cpu_matmul) = {prepare, run, run, .divides = true};
