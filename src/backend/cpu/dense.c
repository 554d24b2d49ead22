/* Dense layers, as products of a vector and a matrix that leave out rows. After a ReLU most values are zero,
 * and so are the gradients that matter. Forward and backward then use the same few rows of one matrix, and
 * the rest is never fetched. */
#include "backend/cpu/ops.h"

enum {
    ROWS = 8, /* That are read side by side */
    STRIP = 4096,
    MOST_CACHED =
        1 << 16, /* In a layer this small, to leave out rows gains less than to stay with one matrix */
    MOST_TURNED = 1 << 24, /* A layer with more weights gets no second copy */
    SPARSE = 32,           /* With one value in this many, it reads single weights */
};

typedef struct {
    const float *values;
    gsize stride;
    int length; /* Of a row */
} Matrix;

#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; r++)

INLINE void add_vector(const float *const rows[ROWS], const Vec by[ROWS], gsize i, int left, float *out)
{
    Vec sum = {0};
    EACH_ROW sum = accumulate(sum, by[r], load_part(rows[r] + i, left));
    add_to(out + i, sum);
}

/* out[span] += Σ factors[row] · that row, over the listed rows */
static void add_rows(Matrix matrix, const int *list, int count, const float *factors, float *restrict out,
                     Span span)
{
    for (int first = span.first; first < span.end; first += STRIP) {
        const gsize end = MIN(first + STRIP, span.end);
        const gsize whole = MIN(end, (gsize)matrix.length / LANES * LANES);
        for (int n = 0; n < count; n += ROWS) {
            const float *rows[ROWS];
            Vec by[ROWS];
            EACH_ROW rows[r] = matrix.values + list[MIN(n + r, count - 1)] * matrix.stride;
            EACH_ROW by[r] = splat(n + r < count ? factors[list[n + r]] : 0);
            gsize i = first;
            for (; i < whole; i += LANES)
                add_vector(rows, by, i, LANES, out);
            if (i < end)
                add_vector(rows, by, i, matrix.length % LANES, out);
        }
    }
}

/* out[row] += that row · vector, for the listed rows */
static void dot_rows(Matrix matrix, const int *list, Span span, const float *vector, int length,
                     float *restrict out)
{
    const gsize whole = (gsize)length / LANES * LANES;
    const Vec rest = length % LANES ? load_part(vector + whole, length % LANES) : (Vec){0};
    for (int n = span.first; n < span.end; n += ROWS) {
        const float *rows[ROWS];
        Vec sums[ROWS];
        EACH_ROW rows[r] = matrix.values + list[MIN(n + r, span.end - 1)] * matrix.stride;
        EACH_ROW sums[r] = rest * (length % LANES ? load_part(rows[r] + whole, length % LANES) : rest);
        for (gsize i = 0; i < whole; i += LANES) {
            EACH_ROW sums[r] = accumulate(sums[r], load(vector + i), load(rows[r] + i));
        }
        EACH_ROW if (n + r < span.end) out[list[n + r]] += sum_lanes(sums[r]);
    }
}

/* [unit][input], as the node holds it. */
static Matrix get_own(const DvNode *node)
{
    return (Matrix){node->weights, dv_shape_size(node->input_shape), dv_shape_size(node->input_shape)};
}

/* [input][unit], in whole vectors. */
static Matrix get_turned(const DvCall *call)
{
    return (Matrix){call->prepared->forward.values, round_up(call->node->units, LANES),
                    round_up(call->node->units, LANES)};
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const int size = dv_shape_size(node->input_shape);
    const gsize stride = round_up(node->units, LANES);
    prepared->n_indices = MAX(size, node->units);
    if (node->n_weights > (prepared->x_is_full ? MOST_CACHED : MOST_TURNED))
        return;
    float *turned = prepared->forward.values = dv_host_floats_new(stride * size);
    for (int first = 0; first < node->units; first += 16)
        for (int i = 0; i < size; i++)
            for (int unit = first; unit < MIN(first + 16, node->units); unit++)
                turned[i * stride + unit] = node->weights[unit * size + i];
}

/* Shares end on whole vectors, so only the last one runs into the slack. */
static void forward(const DvCall *call)
{
    const DvNode *node = call->node;
    const int size = dv_shape_size(node->input_shape);
    const Span units = take_share(call, (Span){0, node->units}, LANES);
    const int count = list_nonzero(call->x[0], size, call->indices);
    memcpy(call->y + units.first, node->bias + units.first, sizeof(float) * (units.end - units.first));
    if (call->prepared->forward.values) {
        add_rows(get_turned(call), call->indices, count, call->x[0], call->y, units);
    } else if (count <= size / SPARSE) {
        for (int unit = units.first; unit < units.end; unit++)
            for (int n = 0; n < count; n++)
                call->y[unit] += call->x[0][call->indices[n]] * node->weights[unit * size + call->indices[n]];
    } else {
        for (int unit = units.first; unit < units.end; unit++)
            call->indices[unit] = unit;
        dot_rows(get_own(node), call->indices, units, call->x[0], size, call->y);
    }
}

static void backward(const DvCall *call)
{
    const DvNode *node = call->node;
    const Span inputs = take_share(call, (Span){0, dv_shape_size(node->input_shape)}, LANES);
    float *dx = call->dx[0];
    if (call->is_fresh[0])
        memset(dx + inputs.first, 0, sizeof(float) * (inputs.end - inputs.first));
    if (!call->prepared->forward.values || (!call->x_is_rectified && node->n_weights > MOST_CACHED)) {
        add_rows(get_own(node), call->indices, list_nonzero(call->dy, node->units, call->indices), call->dy,
                 dx, inputs);
        return;
    }
    Matrix matrix = get_turned(call);
    matrix.values += inputs.first * matrix.stride;
    int count = call->x_is_rectified
                    ? list_nonzero(call->x[0] + inputs.first, inputs.end - inputs.first, call->indices)
                    : 0;
    for (; !call->x_is_rectified && count < inputs.end - inputs.first; count++)
        call->indices[count] = count;
    dot_rows(matrix, call->indices, (Span){0, count}, call->dy, node->units, dx + inputs.first);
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
        for (int i = 0; i < size; i++)
            row[i] += gradient * x[i];
        call->dbias[unit] += gradient;
    }
}

const DvHostOp DV_ISA(dv_cpu_dense) = {prepare, forward, backward, learn, .divides = true};
