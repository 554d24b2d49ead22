/* Convolution's gradients with vectors along the image row, for each value of dy that is not zero. After a
 * ReLU and a pooling most are. A unit's weights fall into runs that lie side by side in the input too: kernel
 * rows, or single taps if there are gaps between them. Each run is padded to whole vectors. */
#include "backend/cpu/product.h"

enum {
    MANY_UNITS =
        20,     /* From here on a position's sums are gathered in registers first, even before a pooling */
    GROUP = 12, /* Vectors of them at a time */
};

typedef struct {
    int channels, row;         /* Floats in a position, and in a row of the padded input */
    int runs, length, vectors; /* The last two are for one run */
} Layout;

static Layout lay_out(const DvNode *node)
{
    const DvSlide x = node->window.x;
    const int channels = node->input_shape.channels;
    const int length = (x.dilation == 1 ? x.size : 1) * channels;
    return (Layout){channels,
                    round_up((node->input_shape.width + x.pad_before + x.pad_after) * channels, LANES),
                    node->n_weights / node->units / length, length, count_blocks(length, LANES)};
}

static gsize count_padded(const DvNode *node, Layout layout)
{
    return (gsize)(node->input_shape.height + node->window.y.pad_before + node->window.y.pad_after) *
               layout.row +
           DV_HOST_SLACK;
}

static int find_run(const DvNode *node, Layout layout, int run)
{
    const int tap = run * layout.length / layout.channels;
    return tap / node->window.x.size * node->window.y.dilation * layout.row +
           tap % node->window.x.size * node->window.x.dilation * layout.channels;
}

static bool goes_by_value(const DvNode *node, const DvPrepared *prepared)
{
    return node->units < (prepared->is_pooled ? MANY_UNITS : MANY_UNITS / 2) && node->window.x.dilation == 1;
}

/* By value, a run has zeros on both sides, so that it can be read shifted. */
static int count_stride(const DvNode *node, const DvPrepared *prepared, Layout layout)
{
    return (layout.vectors + 2 * goes_by_value(node, prepared)) * LANES;
}

/* Where windows do not overlap, as a transformer's patches, each row of the kernel is one matrix product. */
static bool goes_by_patch(const DvNode *node)
{
    const DvSlide y = node->window.y;
    const DvSlide x = node->window.x;
    return node->units >= MANY_UNITS && x.dilation == 1 && x.size * node->input_shape.channels >= 8 &&
           x.stride >= x.size && y.stride > reach_of(y);
}

/* values: for each run, as a product takes them. offsets: [unit]. */
static DvPacked pack_patches(const DvNode *node, Layout layout)
{
    const gsize count = count_packed(node->units, layout.length);
    const DvPacked packed = {dv_host_floats_new(count * layout.runs), g_new(int, node->units)};
    for (int unit = 0; unit < node->units; unit++) {
        packed.offsets[unit] = unit;
        for (int run = 0; run < layout.runs; run++)
            for (int first = 0; first < layout.length; first += BLOCK)
                memcpy(packed.values + run * count + find_packed(node->units, layout.length, unit, first),
                       node->weights + (unit * layout.runs + run) * layout.length + first,
                       sizeof(float) * MIN(BLOCK, layout.length - first));
    }
    return packed;
}

/* values: [unit][run][stride]. offsets: [run][vectors]. Room that only training uses is never
 * touched otherwise. */
void DV_ISA(dv_scatter_prepare)(const DvNode *node, DvPrepared *prepared, bool for_input)
{
    const Layout layout = lay_out(node);
    const gsize stride = count_stride(node, prepared, layout);
    prepared->n_indices = MAX(prepared->n_indices, (gsize)node->shape.width * (node->units + 1) + 1);
    prepared->n_scratch =
        MAX(prepared->n_scratch, count_padded(node, layout) + stride * node->units * layout.runs);
    if (!for_input)
        return;
    if (goes_by_patch(node)) {
        prepared->n_indices = MAX(prepared->n_indices, 2 * (gsize)dv_shape_positions(node->shape));
        prepared->backward = pack_patches(node, layout);
        return;
    }

    prepared->backward = (DvPacked){dv_host_floats_new(stride * node->units * layout.runs),
                                    g_new(int, layout.runs *layout.vectors)};
    for (int run = 0; run < node->units * layout.runs; run++)
        memcpy(prepared->backward.values + run * stride + goes_by_value(node, prepared) * LANES,
               node->weights + run * layout.length, sizeof(float) * layout.length);
    for (int v = 0; v < layout.runs * layout.vectors; v++)
        prepared->backward.offsets[v] =
            find_run(node, layout, v / layout.vectors) + v % layout.vectors * LANES;
}

/* One row of dy, on its way to the padded input. */
typedef struct {
    const float *dy, *weights;
    const int *offsets;
    float *window; /* Of its first position */
    int positions, units, step, vectors;
    int runs, stride, down; /* The last two lead to the next run in the weights, and in the input */
    int shift;              /* Of `window`, from the edge of a vector */
} Row;

/* It adds to whole vectors of the input, with the weights shifted to suit. Stores that overlap in part would
 * each stall the next load. A run of up to half a vector, which `is_short`, takes two halves. */
INLINE void scatter_values(const Row *row, int *restrict indices, const int vectors, const bool is_short)
{
    const int count = list_nonzero(row->dy, row->positions * row->units, indices);
    const guint64 inverse = (G_GUINT64_CONSTANT(1) << 40) / row->units + 1;
    const int lanes = is_short ? LANES / 2 : LANES;
    const Row own = *row;
    for (int n = 0; n < count; n++) {
        const int position = (int)(indices[n] * inverse >> 40);
        const int shift = (own.shift + position * own.step) & (lanes - 1);
        const float gradient = own.dy[indices[n]];
        const float *weights =
            own.weights + (indices[n] - position * own.units) * own.runs * own.stride + LANES - shift;
        float *window = own.window + position * own.step - shift;
        for (int run = 0; run < own.runs; run++, weights += own.stride, window += own.down) {
            for (int i = 0; i < vectors * lanes; i += lanes) {
                if (is_short)
                    *(Half *)(window + i) += gradient * *(const Half *)(weights + i);
                else
                    add_to(window + i, gradient * load(weights + i));
            }
        }
    }
}

/* Some vectors of each position's window. Their weights stay in the first cache for the whole row. */
INLINE void add_group(const Row *row, const int *ends, const int *units, int first, const int vectors)
{
    const Row own = *row;
    for (int position = 0, n = 0; position < own.positions; position++) {
        if (n == ends[position])
            continue;
        const float *dy = own.dy + position * own.units;
        Vec sums[GROUP];
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] = (Vec){0};
        for (; n < ends[position]; n++) {
            const float *weights = own.weights + ((gsize)units[n] * own.vectors + first) * LANES;
            const Vec gradient = splat(dy[units[n]]);
            UNROLLED
            for (int v = 0; v < vectors; v++)
                sums[v] = accumulate(sums[v], gradient, load(weights + v * LANES));
        }
        UNROLLED
        for (int v = 0; v < vectors; v++)
            add_to(own.window + position * own.step + own.offsets[first + v], sums[v]);
    }
}

static void scatter_positions(const Row *row, int *restrict indices)
{
    int *ends = indices;
    int *units = indices + row->positions;
    for (int position = 0, count = 0; position < row->positions; position++)
        ends[position] = count += list_nonzero(row->dy + position * row->units, row->units, units + count);
    const int even = count_blocks(row->vectors, count_blocks(row->vectors, GROUP));
    for (int first = 0; first < row->vectors; first += even) {
        UNROLLED
        for (int vectors = 1; vectors <= GROUP; vectors++)
            if (vectors == MIN(even, row->vectors - first))
                add_group(row, ends, units, first, vectors);
    }
}

static void scatter_rows(const DvCall *call, Layout layout, Span ys, Span xs)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    Row row = {NULL,
               call->prepared->backward.values,
               call->prepared->backward.offsets,
               NULL,
               xs.end - xs.first,
               node->units,
               window->x.stride * layout.channels,
               layout.runs * layout.vectors,
               layout.runs,
               count_stride(node, call->prepared, layout),
               window->y.dilation * layout.row,
               xs.first * window->x.stride * layout.channels};
    for (int y = ys.first; y < ys.end && xs.first < xs.end; y++) {
        row.dy = call->dy + (y * node->shape.width + xs.first) * node->units;
        row.window = call->scratch + y * window->y.stride * layout.row + xs.first * row.step;
        if (!goes_by_value(node, call->prepared))
            scatter_positions(&row, call->indices);
        else if (layout.length <= LANES / 2)
            scatter_values(&row, call->indices, 2, true);
        else if (layout.vectors == 2)
            scatter_values(&row, call->indices, 3, false);
        else
            scatter_values(&row, call->indices, layout.vectors + 1, false);
    }
}

static void multiply_patches(const DvCall *call, Layout layout, Span ys, Span xs)
{
    const DvNode *node = call->node;
    int *places = call->indices + dv_shape_positions(node->shape);
    Product product = {call->dy,
                       call->indices,
                       call->prepared->backward.offsets,
                       .places = places,
                       .depth = node->units,
                       .columns = layout.length,
                       .blocks = {0, count_blocks(layout.length, BLOCK)},
                       .run = node->units};
    for (int y = ys.first; y < ys.end; y++) {
        for (int x = xs.first; x < xs.end; x++, product.rows++) {
            call->indices[product.rows] = (y * node->shape.width + x) * node->units;
            places[product.rows] =
                y * node->window.y.stride * layout.row + x * node->window.x.stride * layout.channels;
        }
    }
    for (int run = 0; run < layout.runs; run++) {
        product.weights = call->prepared->backward.values + run * count_packed(node->units, layout.length);
        product.out = call->scratch + find_run(node, layout, run);
        DV_ISA(dv_product_run)(&product);
    }
}

void DV_ISA(dv_scatter_backward)(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    const Layout layout = lay_out(node);
    const Span rows = take_share(call, rows_of(call->area), 1);
    const Span ys = find_readers(window->y, rows, node->shape.height);
    const Span xs = find_readers(window->x, columns_of(call->area), node->shape.width);
    if (rows.first >= rows.end)
        return;

    const int top = MIN(ys.first * window->y.stride, rows.first + window->y.pad_before);
    const int bottom =
        MAX((ys.end - 1) * window->y.stride + reach_of(window->y) + 1, rows.end + window->y.pad_before);
    memset(call->scratch + top * layout.row, 0, sizeof(float) * ((gsize)(bottom - top) * layout.row + LANES));
    (goes_by_patch(node) ? multiply_patches : scatter_rows)(call, layout, ys, xs);

    for (int y = rows.first; y < rows.end; y++)
        put_floats(call->dx[0] + (y * node->input_shape.width + call->area.x) * layout.channels,
                   call->scratch + (y + window->y.pad_before) * layout.row +
                       (call->area.x + window->x.pad_before) * layout.channels,
                   call->area.width * layout.channels, call->is_fresh[0]);
}

/* The roles turned round: each gradient adds its window of the input to its unit's runs. */
void DV_ISA(dv_scatter_learn)(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    const Layout layout = lay_out(node);
    const gsize stride = (gsize)layout.vectors * LANES;
    const int units = node->units;
    const int row = node->input_shape.width * layout.channels;
    float *restrict sums = call->scratch + count_padded(node, layout);
    g_autofree int *runs = g_new(int, layout.runs);
    for (int run = 0; run < layout.runs; run++)
        runs[run] = find_run(node, layout, run);

    memset(call->scratch, 0, sizeof(float) * (count_padded(node, layout) + stride * units * layout.runs));
    for (int y = 0; y < node->input_shape.height; y++)
        memcpy(call->scratch + (y + window->y.pad_before) * layout.row +
                   window->x.pad_before * layout.channels,
               call->x[0] + y * row, sizeof(float) * row);
    for (int y = 0; y < node->shape.height; y++) {
        const float *dy = call->dy + y * node->shape.width * units;
        const int count = list_nonzero(dy, node->shape.width * units, call->indices);
        for (int n = 0; n < count; n++) {
            const int i = call->indices[n];
            const float *corner = call->scratch + y * window->y.stride * layout.row +
                                  i / units * window->x.stride * layout.channels;
            float *sum = sums + stride * (i % units) * layout.runs;
            for (int run = 0; run < layout.runs; run++)
                for (int v = 0; v < layout.vectors; v++, sum += LANES)
                    add_to(sum, dy[i] * load(corner + runs[run] + v * LANES));
            call->dbias[i % units] += dy[i];
        }
    }
    for (int run = 0; run < units * layout.runs; run++)
        put_floats(call->dweights + run * layout.length, sums + run * stride, layout.length, false);
}
