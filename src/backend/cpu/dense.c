/* Dense layers, as products of a vector and a matrix that leave out rows. After a ReLU most values are zero,
 * and so are the gradients that matter. Forward and backward then use the same few rows of one matrix, and
 * the rest is never fetched. A large layer waits for memory, so weights that are exactly float16 are kept so.
 */
#include "backend/cpu/ops.h"

enum {
    ROWS = 8, /* That are read side by side */
    STRIP = 4096,
    MOST_CACHED = 1 << 16,      /* So small a layer stays with one matrix, in whole vectors */
    MOST_TURNED = 1 << 24,      /* A layer with more weights gets no second copy */
    BLOCK_OF_WEIGHTS = 1 << 20, /* So many stay in a cache for a group of items */
    NARROWEST_BLOCK = 128,
    SPARSE = 32, /* With one value in this many, it reads single weights */
};

typedef struct {
    const float *values;
    gsize stride;
    int length;      /* Of a row */
    bool has_halves; /* Two to a float. Its rows are then whole vectors */
} Matrix;

#define EACH_ROW UNROLLED for (int r = 0; r < ROWS; r++)

INLINE Vec load_weights(const float *row, gsize i, int left, const bool has_halves)
{
#if defined(__AVX512F__)
    if (has_halves)
        return _mm512_cvtph_ps(_mm256_loadu_si256((const __m256i *)(row + i / 2)));
#elif defined(__F16C__)
    if (has_halves)
        return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)(row + i / 2)));
#endif
    return load_part(row + i, left);
}

INLINE void add_vector(const float *const rows[ROWS], const Vec by[ROWS], gsize i, int left, float *out,
                       const bool has_halves)
{
    Vec sum = {0};
    EACH_ROW sum = accumulate(sum, by[r], load_weights(rows[r], i, left, has_halves));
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
            for (; matrix.has_halves && i < whole; i += LANES)
                add_vector(rows, by, i, LANES, out, true);
            for (; i < whole; i += LANES)
                add_vector(rows, by, i, LANES, out, false);
            if (i < end)
                add_vector(rows, by, i, matrix.length % LANES, out, false);
        }
    }
}

/* The sum of each vector's lanes. All are taken in the same order. */
INLINE void sum_each(const Vec vectors[ROWS], float sums[ROWS])
{
#ifdef __AVX2__
    __m256 folded[ROWS];
#ifdef __AVX512F__
    EACH_ROW folded[r] = _mm512_castps512_ps256(vectors[r]) + _mm512_extractf32x8_ps(vectors[r], 1);
#else
    EACH_ROW folded[r] = vectors[r];
#endif
    const __m256 low =
        _mm256_hadd_ps(_mm256_hadd_ps(folded[0], folded[1]), _mm256_hadd_ps(folded[2], folded[3]));
    const __m256 high =
        _mm256_hadd_ps(_mm256_hadd_ps(folded[4], folded[5]), _mm256_hadd_ps(folded[6], folded[7]));
    _mm256_storeu_ps(sums, _mm256_permute2f128_ps(low, high, 0x20) + _mm256_permute2f128_ps(low, high, 0x31));
#else
    EACH_ROW sums[r] = sum_lanes(vectors[r]);
#endif
}

INLINE void dot_some(const float *const rows[ROWS], const float *vector, int length, float totals[ROWS],
                     const bool has_halves)
{
    const gsize whole = (gsize)length / LANES * LANES;
    Vec sums[ROWS] = {{0}};
    for (gsize i = 0; i < whole; i += LANES) {
        EACH_ROW sums[r] = accumulate(sums[r], load(vector + i), load_weights(rows[r], i, LANES, has_halves));
    }
    if (length % LANES) {
        EACH_ROW sums[r] = accumulate(sums[r], load_part(vector + whole, length % LANES),
                                      load_weights(rows[r], whole, length % LANES, has_halves));
    }
    sum_each(sums, totals);
}

/* out[row] += that row · vector, for the listed rows */
static void dot_rows(Matrix matrix, const int *list, Span span, const float *vector, int length,
                     float *restrict out)
{
    for (int n = span.first; n < span.end; n += ROWS) {
        const float *rows[ROWS];
        float totals[ROWS];
        EACH_ROW rows[r] = matrix.values + list[MIN(n + r, span.end - 1)] * matrix.stride;
        if (matrix.has_halves)
            dot_some(rows, vector, length, totals, true);
        else
            dot_some(rows, vector, length, totals, false);
        EACH_ROW if (n + r < span.end) out[list[n + r]] += totals[r];
    }
}

/* [unit][input], as the node holds it, or in whole vectors if there is a copy. */
static Matrix get_own(const DvCall *call)
{
    const float *copy = call->prepared->backward.values;
    const int length = round_up(dv_shape_size(call->node->input_shape), copy ? LANES : 1);
    return (Matrix){copy ? copy : call->node->weights, length, .length = length};
}

/* [input][unit], in whole vectors. */
static Matrix get_turned(const DvCall *call)
{
    const int length = round_up(call->node->units, LANES);
    return (Matrix){call->prepared->forward.values, length >> call->prepared->has_halves, length,
                    call->prepared->has_halves};
}

/* Gives the same values as float16, or NULL if that would change any. */
static float *try_halving(const float *values, gsize count)
{
#ifdef __F16C__
    for (gsize i = 0; i < count; i++)
        if (_cvtsh_ss(_cvtss_sh(values[i], 0)) != values[i])
            return NULL;
    float *halves = dv_host_floats_new(count / 2);
    for (gsize i = 0; i < count; i += 4)
        _mm_storel_epi64((__m128i *)(halves + i / 2), _mm_cvtps_ph(_mm_loadu_ps(values + i), 0));
    return halves;
#else
    return NULL;
#endif
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const int size = dv_shape_size(node->input_shape);
    const gsize stride = round_up(node->units, LANES);
    prepared->n_indices = MAX(size, node->units);
    prepared->n_blocks[0] = MIN(node->n_weights / BLOCK_OF_WEIGHTS, node->units / NARROWEST_BLOCK);
    prepared->n_blocks[1] = MIN(node->n_weights / BLOCK_OF_WEIGHTS, size / NARROWEST_BLOCK);
    if (prepared->x_is_full && node->n_weights <= MOST_CACHED) {
        const gsize length = round_up(size, LANES);
        prepared->backward.values = dv_host_floats_new(length * node->units);
        for (gsize unit = 0; unit < (gsize)node->units; unit++)
            memcpy(prepared->backward.values + unit * length, node->weights + unit * size,
                   sizeof(float) * size);
    }
    if (prepared->x_is_full || node->n_weights > MOST_TURNED)
        return;
    float *turned = prepared->forward.values = dv_host_floats_new(stride * size);
    for (int first = 0; first < node->units; first += 16)
        for (int i = 0; i < size; i++)
            for (int unit = first; unit < MIN(first + 16, node->units); unit++)
                turned[i * stride + unit] = node->weights[unit * size + i];

    float *halves = node->n_weights > MOST_CACHED ? try_halving(turned, stride * size) : NULL;
    prepared->has_halves = halves != NULL;
    if (halves) {
        g_aligned_free(turned);
        prepared->forward.values = halves;
    }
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
        dot_rows(get_own(call), call->indices, units, call->x[0], size, call->y);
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
        add_rows(get_own(call), call->indices, list_nonzero(call->dy, node->units, call->indices), call->dy,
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
