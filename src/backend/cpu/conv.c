/* Convolution as an implicit matrix product, a strip of rows at a time.
 *
 * The gradient is one too, of dy. In a strided layer it has a phase for each remainder of a position, with
 * only the taps that reach it. With too few channels to fill a vector it is scattered instead. */
#include "backend/cpu/product.h"

enum {
    FEW_CHANNELS = 15,
    MANY_CHANNELS = 64,
    MOST_STRIDE = 4,
    STRIP_FLOATS = 1 << 16, /* Of the source, so that a strip stays in the second cache */
    LEAST_STRIP_PLACES = 96,
};

/* One axis in one direction. Position p of the result is place p / to_step, and reads at place · from_step +
 * a tap's offset. */
typedef struct {
    DvSlide slide;
    bool backward;
    int from_step, to_step;
    int before, padded; /* The zeros in front of the source, and its length with all of them */
} Axis;

typedef struct {
    DvShape from, to;
    Axis y, x;
    int row; /* Floats in a padded row of the source */
    int strip_rows;
} Way;

/* The part of the source that a span of the result reads. */
static Span find_sources(const Axis *axis, Span to)
{
    const DvSlide s = axis->slide;
    if (axis->backward)
        return (Span){divide_down(to.first + s.pad_before - reach_of(s), s.stride),
                      divide_down(to.end - 1 + s.pad_before, s.stride) + 1};
    return (Span){to.first * s.stride - s.pad_before,
                  (to.end - 1) * s.stride - s.pad_before + reach_of(s) + 1};
}

static Axis make_axis(DvSlide slide, bool backward, int from, int to)
{
    Axis axis = {slide, backward, backward ? 1 : slide.stride, .to_step = backward ? slide.stride : 1};
    const Span read = find_sources(&axis, (Span){0, to});
    axis.before = MAX(-read.first, 0);
    axis.padded = axis.before + MAX(read.end, from);
    return axis;
}

/* A layer with few units takes this many neighbours as one position, so that they fill a vector. */
static int count_together(const DvNode *node)
{
    int together =
        node->window.x.dilation == 1 && node->window.x.size > node->window.x.stride ? LANES / node->units : 1;
    while (together > 1 && node->shape.width % together != 0)
        together--;
    return MAX(together, 1);
}

/* The same layer in those terms, still without its weights. */
static DvNode widen(const DvNode *node)
{
    const int together = count_together(node);
    DvNode wide = *node;
    wide.window.x.size += (together - 1) * node->window.x.stride;
    wide.window.x.stride *= together;
    wide.shape.width /= together;
    wide.shape.channels = wide.units = node->units * together;
    return wide;
}

static Way make_way(const DvNode *node, bool backward)
{
    Way way = {backward ? node->shape : node->input_shape, .to = backward ? node->input_shape : node->shape};
    way.y = make_axis(node->window.y, backward, way.from.height, way.to.height);
    way.x = make_axis(node->window.x, backward, way.from.width, way.to.width);
    way.row = (int)MIN((gint64)way.x.padded * way.from.channels, G_MAXINT);
    const int fitting = STRIP_FLOATS / way.row * way.y.to_step / way.y.from_step;
    const int least = count_blocks(LEAST_STRIP_PLACES * way.x.to_step * way.y.to_step, way.to.width);
    const int rows = MAX(MAX(fitting, least), 1);
    way.strip_rows = count_blocks(way.to.height, MAX(way.to.height / rows, 1));
    return way;
}

static bool gathers_backward(const DvNode *node)
{
    const int channels = node->input_shape.channels;
    const bool gains_from_zeros =
        channels < MANY_CHANNELS && node->window.x.size > 1 && node->window.x.dilation == 1;
    if (channels <= FEW_CHANNELS || gains_from_zeros ||
        MAX(node->window.y.stride, node->window.x.stride) > MOST_STRIDE)
        return false;
    const Way way = make_way(node, true);
    return (double)way.y.padded * way.row < G_MAXINT / 2;
}

/* ---- Packing ---- */

static bool reads_through(const Axis *axis, int phase, int k, int *offset)
{
    const int reach = k * axis->slide.dilation - axis->slide.pad_before;
    *offset = axis->backward ? (phase - reach) / axis->slide.stride : reach;
    return !axis->backward || (phase - reach) % axis->slide.stride == 0;
}

static int count_taps(const Axis *axis, int phase)
{
    int count = 0;
    for (int k = 0, offset = 0; k < axis->slide.size; k++)
        count += reads_through(axis, phase, k, &offset);
    return count;
}

static int count_terms(const Way *way, int phase)
{
    return count_taps(&way->y, phase / way->x.to_step) * count_taps(&way->x, phase % way->x.to_step) *
           way->from.channels;
}

static void pack_tap(const DvNode *node, const Way *way, int tap, int first_term, int depth, float *values)
{
    const int channels = node->input_shape.channels;
    const int unit_size = node->n_weights / node->units;
    const int down = way->y.backward ? unit_size : 1;
    const int across = way->y.backward ? 1 : unit_size;
    for (int first = 0; first < way->to.channels; first += BLOCK) {
        for (int c = 0; c < way->from.channels; c++) {
            float *to = values + find_packed(depth, way->to.channels, first_term + c, first);
            const float *from = node->weights + tap * channels + c * down + first * across;
            for (int i = 0; i < MIN(BLOCK, way->to.channels - first); i++)
                to[i] = from[i * across];
        }
    }
}

/* The bias follows the weights. */
static DvPacked pack(const DvNode *node, const Way *way, int phase)
{
    const int depth = count_terms(way, phase);
    const gsize count = count_packed(depth, way->to.channels);
    const DvPacked packed = {dv_host_floats_new(count + node->units), g_new(int, depth + 1)};
    memcpy(packed.values + count, node->bias, sizeof(float) * node->units);
    for (int tap = 0, k = 0, y = 0, x = 0; tap < way->y.slide.size * way->x.slide.size; tap++) {
        if (!reads_through(&way->y, phase / way->x.to_step, tap / way->x.slide.size, &y) ||
            !reads_through(&way->x, phase % way->x.to_step, tap % way->x.slide.size, &x))
            continue;
        pack_tap(node, way, tap, k, depth, packed.values);
        for (int c = 0; c < way->from.channels; c++)
            packed.offsets[k++] = y * way->row + x * way->from.channels + c;
    }
    return packed;
}

static DvPacked pack_widened(const DvNode *node, DvNode wide, const Way *way)
{
    const int run = node->window.x.size * node->input_shape.channels;
    const int wide_run = wide.window.x.size * node->input_shape.channels;
    const int height = node->window.y.size;
    wide.n_weights = wide.units * height * wide_run;
    g_autofree float *values = g_new0(float, wide.n_weights + wide.units);
    wide.weights = values;
    wide.bias = values + wide.n_weights;
    for (int unit = 0; unit < wide.units; unit++) {
        const int shift = unit / node->units * node->window.x.stride * node->input_shape.channels;
        for (int y = 0; y < height; y++)
            memcpy(values + (unit * height + y) * wide_run + shift,
                   node->weights + (unit % node->units * height + y) * run, sizeof(float) * run);
        wide.bias[unit] = node->bias[unit % node->units];
    }
    return pack(&wide, way, 0);
}

static void make_room(const Way *way, DvPrepared *prepared)
{
    const Span read = find_sources(&way->y, (Span){0, way->strip_rows + way->y.to_step - 1});
    prepared->n_scratch = MAX(prepared->n_scratch, (gsize)(read.end - read.first + 1) * way->row);
    prepared->n_indices = MAX(prepared->n_indices, 2 * (gsize)way->strip_rows * way->to.width);
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const DvNode wide = widen(node);
    const Way ahead = make_way(&wide, false);
    prepared->forward = wide.units > node->units ? pack_widened(node, wide, &ahead) : pack(node, &ahead, 0);
    DV_ISA(dv_scatter_prepare)(node, prepared, !gathers_backward(node));
    make_room(&ahead, prepared);
    if (!gathers_backward(node))
        return;

    const Way back = make_way(node, true);
    make_room(&back, prepared);
    prepared->parts = g_new0(DvPrepared, back.y.to_step * back.x.to_step);
    for (; prepared->n_parts < back.y.to_step * back.x.to_step; prepared->n_parts++)
        prepared->parts[prepared->n_parts].backward = pack(node, &back, prepared->n_parts);
}

/* ---- Running ---- */

/* The source from row `read.first` on, with its padding. Without any it is read where it lies. */
static const float *pad(const Way *way, const float *source, Span read, Span columns, float *restrict scratch)
{
    const int channels = way->from.channels;
    const int row = way->from.width * channels;
    if (way->row == row && read.first >= 0 && read.end <= way->from.height)
        return source + read.first * row;

    const Span inside = {CLAMP(columns.first, 0, way->from.width), CLAMP(columns.end, 0, way->from.width)};
    if (way->row < 1024)
        memset(scratch, 0, sizeof(float) * (read.end - read.first) * way->row);
    for (int y = read.first; y < read.end; y++) {
        float *to = scratch + (y - read.first) * way->row;
        const bool exists = y >= 0 && y < way->from.height;
        if (way->row >= 1024) {
            memset(to, 0, sizeof(float) * (exists ? way->x.before * channels : way->row));
            memset(to + way->x.before * channels + row, 0,
                   sizeof(float) * (way->row - way->x.before * channels - row));
        }
        if (exists)
            memcpy(to + (way->x.before + inside.first) * channels, source + y * row + inside.first * channels,
                   sizeof(float) * (inside.end - inside.first) * channels);
    }
    return scratch;
}

/* Lists where each position of a phase reads and writes, and returns how many there are. */
static int list_places(const Way *way, int phase, Span rows, Span columns, int first_read,
                       int *restrict starts, int *restrict places)
{
    const int top = phase / way->x.to_step;
    const int left = phase % way->x.to_step;
    const Span ys = {count_blocks(rows.first - top, way->y.to_step),
                     count_blocks(rows.end - top, way->y.to_step)};
    const Span xs = {count_blocks(columns.first - left, way->x.to_step),
                     count_blocks(columns.end - left, way->x.to_step)};
    const int from_step = way->x.from_step * way->from.channels;
    const int to_step = way->x.to_step * way->to.channels;
    int count = 0;
    for (int y = ys.first; y < ys.end; y++) {
        const int start = (y * way->y.from_step - first_read) * way->row + way->x.before * way->from.channels;
        const int place = ((y * way->y.to_step + top) * way->to.width + left) * way->to.channels;
        for (int x = xs.first; x < xs.end; x++, count++) {
            starts[count] = start + x * from_step;
            places[count] = place + x * to_step;
        }
    }
    return count;
}

/* Leaves out the rows whose terms, which lie side by side, are all 0. A transformer's last block has a
 * gradient for the class token alone. */
static void drop_idle_rows(Product *product, int *restrict starts, int *restrict places)
{
    const Span own = {product->blocks.first * BLOCK, MIN(product->blocks.end * BLOCK, product->columns)};
    int kept = 0;
    for (int row = 0; row < product->rows; row++) {
        const float *terms = product->source + starts[row] + product->offsets[0];
        int k = 0;
        while (k < product->depth && terms[k] == 0)
            k++;
        if (k < product->depth) {
            starts[kept] = starts[row];
            places[kept++] = places[row];
        } else if (!product->adds && own.first < own.end) {
            memset(product->out + places[row] + own.first, 0, sizeof(float) * (own.end - own.first));
        }
    }
    product->rows = kept;
}

static void gather(const DvCall *call)
{
    const bool backward = call->dy != NULL;
    const DvNode node = backward ? *call->node : widen(call->node);
    const int together = node.units / call->node->units;
    const Way way = make_way(&node, backward);
    const bool by_columns = shares_columns(call, way.to.channels);
    const Span blocks = {0, count_blocks(way.to.channels, BLOCK)};
    const Span rows = by_columns ? rows_of(call->area) : take_share(call, rows_of(call->area), 1);
    const Span columns = {call->area.x / together, count_blocks(call->area.x + call->area.width, together)};
    int *places = call->indices + way.strip_rows * way.to.width;
    Product product = {
        .starts = call->indices,
        .out = backward ? call->dx[0] : call->y,
        .places = places,
        .columns = way.to.channels,
        .blocks = by_columns ? take_share(call, blocks, 1) : blocks,
        .adds = call->dx[0] && !call->is_fresh[0],
        .run = way.from.channels * (!backward && way.x.slide.dilation == 1 ? way.x.slide.size : 1),
        .rectifies = !backward && call->rectifies,
        .masks = backward && call->rectifies ? call->x[0] : NULL,
    };

    for (int y = rows.first; y < rows.end; y += way.strip_rows) {
        const Span strip = {y, MIN(y + way.strip_rows, rows.end)};
        const Span read = find_sources(&way.y, strip);
        product.source =
            pad(&way, backward ? call->dy : call->x[0], read, find_sources(&way.x, columns), call->scratch);
        for (int phase = 0; phase < way.y.to_step * way.x.to_step; phase++) {
            const DvPacked *packed =
                backward ? &call->prepared->parts[phase].backward : &call->prepared->forward;
            product.rows = list_places(&way, phase, strip, columns, read.first, call->indices, places);
            product.depth = count_terms(&way, phase);
            product.offsets = packed->offsets;
            product.weights = packed->values;
            product.bias = backward ? NULL : packed->values + count_packed(product.depth, product.columns);
            if (backward && product.depth == way.from.channels && !product.masks)
                drop_idle_rows(&product, call->indices, places);
            DV_ISA(dv_product_run_sparse)(&product);
        }
    }
}

/* ---- The operator, which takes any convolution ---- */

static const DvHostOp *choose(const DvNode *node)
{
    static const DvHostOp gathering = {prepare,
                                       gather,
                                       gather,
                                       DV_ISA(dv_scatter_learn),
                                       .spread = spread_by_window,
                                       .divides = true,
                                       .can_rectify = true,
                                       .can_mask = true};
    static const DvHostOp scattering = {prepare,
                                        gather,
                                        DV_ISA(dv_scatter_backward),
                                        DV_ISA(dv_scatter_learn),
                                        .spread = spread_by_window,
                                        .divides = true,
                                        .can_rectify = true};
    const DvHostOp *narrow = DV_ISA(dv_choose_narrow)(node);
    if (narrow)
        return narrow;
    if (node->groups > 1)
        return node->groups == node->units && node->groups == node->input_shape.channels
                   ? &DV_ISA(dv_cpu_depthwise)
                   : &DV_ISA(dv_cpu_grouped);
    if (DV_ISA(dv_winograd_suits)(node))
        return &DV_ISA(dv_cpu_winograd);
    return gathers_backward(node) ? &gathering : &scattering;
}

const DvHostOp DV_ISA(dv_cpu_conv) = {.choose = choose};
