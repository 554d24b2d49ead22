/* Convolution, by two methods that are chosen from the layer's shape alone.
 *
 * Gathering is an implicit GEMM: a tile of output positions × channels stays in registers while it walks the
 * packed weights. It runs every forward pass, and the backward pass of wide layers.
 *
 * Scattering adds a whole kernel to the input's gradient for each output gradient that is not zero, with
 * vectors along the image row. After ReLU and pooling most are zero, and few channels cannot fill a tile. */
#include "backend/cpu/vec.h"

enum {
    WIDE_ROWS = 6,   /* × 2 vectors */
    NARROW_ROWS = 8, /* × 1 vector */
    FEW_CHANNELS = 8,
};

/* One convolution, without its weights. */
typedef struct {
    DvShape in, out;
    DvSlide y, x;
} Geometry;

static Geometry forward_geometry(const DvNode *node)
{
    return (Geometry){node->input_shape, node->shape, node->window.y, node->window.x};
}

static DvSlide mirror(DvSlide slide)
{
    const int reach = (slide.size - 1) * slide.dilation;
    slide.pad_before = reach - slide.pad_before;
    slide.pad_after = reach - slide.pad_after;
    return slide;
}

/* At stride 1 the backward pass is itself a convolution, of dy with the flipped kernel. */
static Geometry backward_geometry(const DvNode *node)
{
    return (Geometry){node->shape, node->input_shape, mirror(node->window.y), mirror(node->window.x)};
}

static bool gathers_backward(const DvNode *node)
{
    const Geometry g = backward_geometry(node);
    return g.out.channels >= FEW_CHANNELS && g.y.stride == 1 && g.x.stride == 1 &&
           MIN(MIN(g.y.pad_before, g.y.pad_after), MIN(g.x.pad_before, g.x.pad_after)) >= 0 &&
           (double)(g.in.height + g.y.pad_before + g.y.pad_after) *
                   (g.in.width + g.x.pad_before + g.x.pad_after) * g.in.channels <
               G_MAXINT / 2;
}

/* The floats in one row of the padded input, and in all of it with slack. */
static int padded_row(const Geometry *g)
{
    return (g->in.width + g->x.pad_before + g->x.pad_after) * g->in.channels;
}

static gsize padded_size(const Geometry *g)
{
    return (gsize)(g->in.height + g->y.pad_before + g->y.pad_after) * padded_row(g) + DV_HOST_SLACK;
}

/* Where input row `y` starts in the padded input. */
static int row_start(const Geometry *g, int y)
{
    return (y + g->y.pad_before) * padded_row(g) + g->x.pad_before * g->in.channels;
}

/* Where the window of output (y, x) starts, and where a tap lies from there. */
static int window_start(const Geometry *g, int y, int x)
{
    return y * g->y.stride * padded_row(g) + x * g->x.stride * g->in.channels;
}

static int tap_offset(const Geometry *g, int tap)
{
    return tap / g->x.size * g->y.dilation * padded_row(g) + tap % g->x.size * g->x.dilation * g->in.channels;
}

/* The weights of one unit. */
static int depth_of(const Geometry *g)
{
    return g->y.size * g->x.size * g->in.channels;
}

static void pad(const Geometry *g, const float *restrict input, float *restrict padded)
{
    const int row = g->in.width * g->in.channels;
    memset(padded, 0, sizeof(float) * padded_size(g));
    for (int y = 0; y < g->in.height; y++)
        memcpy(padded + row_start(g, y), input + y * row, sizeof(float) * row);
}

/* ---- Gathering ---- */

static int block_width(const Geometry *g)
{
    return g->out.channels > LANES ? 2 * LANES : LANES;
}

/* values: [block][1 + depth][block width], with the bias first. offsets: [depth]. */
static DvPacked pack_for_gather(const Geometry *g, const DvNode *node, bool flipped)
{
    const int width = block_width(g);
    const int depth = depth_of(g);
    const int taps = g->y.size * g->x.size;
    const DvPacked packed = {
        dv_host_floats_new((gsize)count_blocks(g->out.channels, width) * (depth + 1) * width),
        g_new(int, depth),
    };

    for (int k = 0; k < depth; k++)
        packed.offsets[k] = tap_offset(g, k / g->in.channels) + k % g->in.channels;
    for (int out = 0; out < g->out.channels; out++) {
        float *column = packed.values + (gsize)(out / width) * (depth + 1) * width + out % width;
        column[0] = flipped ? 0 : node->bias[out];
        for (int k = 0; k < depth; k++) {
            const int from =
                flipped ? (k % g->in.channels * taps + taps - 1 - k / g->in.channels) * g->out.channels + out
                        : out * depth + k;
            column[(gsize)(k + 1) * width] = node->weights[from];
        }
    }
    return packed;
}

/* One block of channels at every position. `rows` and `vectors` are constants, so the tile unrolls. */
INLINE void gather_block(const Geometry *g, const float *restrict padded, const float *restrict weights,
                         const int *restrict offsets, float *restrict output, const int rows,
                         const int vectors)
{
    const int positions = dv_shape_positions(g->out);
    const int depth = depth_of(g);
    int y = 0;
    int x = 0;

    for (int first = 0; first < positions; first += rows) {
        const float *windows[NARROW_ROWS];
        Vec sums[NARROW_ROWS][2];
        UNROLLED
        for (int r = 0; r < rows; r++) {
            /* Past the end, a tile repeats the first window and keeps nothing of it. */
            windows[r] = padded + (first + r < positions ? window_start(g, y, x) : 0);
            if (++x == g->out.width) {
                x = 0;
                y++;
            }
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[r][v] = load(weights + v * LANES);
        }

        const float *row = weights;
        for (int k = 0; k < depth; k++) {
            const gssize offset = offsets[k];
            row += vectors * LANES;
            UNROLLED
            for (int r = 0; r < rows; r++) {
                const Vec value = splat(windows[r][offset]);
                UNROLLED
                for (int v = 0; v < vectors; v++)
                    sums[r][v] = accumulate(sums[r][v], value, load(row + v * LANES));
            }
        }

        UNROLLED
        for (int r = 0; r < rows; r++) {
            UNROLLED
            for (int v = 0; v < vectors; v++)
                if (first + r < positions)
                    store(output + (first + r) * g->out.channels + v * LANES, sums[r][v]);
        }
    }
}

static void gather(const Geometry *g, const DvPacked *packed, const float *input, float *padded,
                   float *output)
{
    const int width = block_width(g);
    pad(g, input, padded);

    /* A last block that is not full spills into the next position's first channels, so it goes first. */
    for (int block = count_blocks(g->out.channels, width) - 1; block >= 0; block--) {
        const float *weights = packed->values + (gsize)block * (depth_of(g) + 1) * width;
        if (width == LANES)
            gather_block(g, padded, weights, packed->offsets, output + block * width, NARROW_ROWS, 1);
        else
            gather_block(g, padded, weights, packed->offsets, output + block * width, WIDE_ROWS, 2);
    }
}

/* ---- Scattering ---- */

/* A unit's weights fall into runs that lie side by side in the input too: kernel rows, or single taps if
 * there are gaps between them. Each run is padded to whole vectors. */
typedef struct {
    int count, length, vectors;
} Runs;

static Runs runs_of(const Geometry *g)
{
    const int length = (g->x.dilation == 1 ? g->x.size : 1) * g->in.channels;
    return (Runs){depth_of(g) / length, length, count_blocks(length, LANES)};
}

static int *list_vector_offsets(const Geometry *g)
{
    const Runs runs = runs_of(g);
    int *offsets = g_new(int, runs.count *runs.vectors);
    for (int run = 0; run < runs.count; run++)
        for (int v = 0; v < runs.vectors; v++)
            offsets[run * runs.vectors + v] = tap_offset(g, run * runs.length / g->in.channels) + v * LANES;
    return offsets;
}

/* values: [unit][run][vectors × LANES]. offsets: [run][vectors]. */
static DvPacked pack_for_scatter(const Geometry *g, const DvNode *node)
{
    const Runs runs = runs_of(g);
    const gsize stride = (gsize)runs.vectors * LANES;
    const DvPacked packed = {dv_host_floats_new(stride * node->units * runs.count), list_vector_offsets(g)};
    for (int run = 0; run < node->units * runs.count; run++)
        memcpy(packed.values + run * stride, node->weights + run * runs.length, sizeof(float) * runs.length);
    return packed;
}

static void scatter(const Geometry *g, const DvCall *call)
{
    const Runs runs = runs_of(g);
    const int vectors = runs.count * runs.vectors;
    const unsigned units = g->out.channels;
    const int *restrict offsets = call->prepared->backward.offsets;
    float *restrict padded = call->scratch;

    memset(padded, 0, sizeof(float) * padded_size(g));
    for (int y = 0; y < g->out.height; y++) {
        const float *dy = call->dy + y * g->out.width * g->out.channels;
        const int count = list_nonzero(dy, g->out.width * g->out.channels, call->indices);
        for (int n = 0; n < count; n++) {
            const unsigned i = call->indices[n];
            const Vec gradient = splat(dy[i]);
            const float *weights = call->prepared->backward.values + (gsize)(i % units) * vectors * LANES;
            float *window = padded + window_start(g, y, (int)(i / units));
            for (int v = 0; v < vectors; v++)
                add_to(window + offsets[v], gradient * load(weights + v * LANES));
        }
    }

    const int row = g->in.width * g->in.channels;
    for (int y = 0; y < g->in.height; y++)
        add_floats(call->dx[0] + y * row, padded + row_start(g, y), row);
}

/* ---- The operator ---- */

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const Geometry ahead = forward_geometry(node);
    const Runs runs = runs_of(&ahead);
    prepared->forward = pack_for_gather(&ahead, node, false);
    prepared->n_indices = (gsize)node->shape.width * node->units;
    prepared->n_scratch = padded_size(&ahead) + (gsize)node->units * runs.count * runs.vectors * LANES;

    if (gathers_backward(node)) {
        const Geometry back = backward_geometry(node);
        prepared->backward = pack_for_gather(&back, node, true);
        prepared->n_scratch = MAX(prepared->n_scratch, padded_size(&back) + dv_shape_size(back.out));
    } else {
        prepared->backward = pack_for_scatter(&ahead, node);
    }
}

static void forward(const DvCall *call)
{
    const Geometry g = forward_geometry(call->node);
    gather(&g, &call->prepared->forward, call->x[0], call->scratch, call->y);
}

static void backward(const DvCall *call)
{
    if (!gathers_backward(call->node)) {
        const Geometry g = forward_geometry(call->node);
        scatter(&g, call);
        return;
    }
    const Geometry g = backward_geometry(call->node);
    float *result = call->scratch + padded_size(&g);
    gather(&g, &call->prepared->backward, call->dy, call->scratch, result);
    add_floats(call->dx[0], result, dv_shape_size(g.out));
}

/* Scattering with the roles turned round: each gradient adds its window of the input to its unit's runs. */
static void learn(const DvCall *call)
{
    const Geometry g = forward_geometry(call->node);
    const Runs runs = runs_of(&g);
    const gsize stride = (gsize)runs.vectors * LANES;
    const int units = g.out.channels;
    float *restrict sums = call->scratch + padded_size(&g);

    pad(&g, call->x[0], call->scratch);
    memset(sums, 0, sizeof(float) * stride * units * runs.count);
    for (int y = 0; y < g.out.height; y++) {
        const float *dy = call->dy + y * g.out.width * units;
        const int count = list_nonzero(dy, g.out.width * units, call->indices);
        for (int n = 0; n < count; n++) {
            const int i = call->indices[n];
            const float *window = call->scratch + window_start(&g, y, i / units);
            float *sum = sums + stride * (i % units) * runs.count;
            for (int run = 0; run < runs.count; run++) {
                const float *input = window + call->prepared->forward.offsets[run * runs.length];
                for (int v = 0; v < runs.vectors; v++, sum += LANES)
                    add_to(sum, dy[i] * load(input + v * LANES));
            }
            call->dbias[i % units] += dy[i];
        }
    }
    for (int run = 0; run < units * runs.count; run++)
        add_floats(call->dweights + run * runs.length, sums + run * stride, runs.length);
}

const DvHostOp DV_ISA(dv_cpu_conv) = {prepare, forward, backward, learn};
