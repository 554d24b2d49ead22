/* 3×3 convolution by Winograd's F(4×4, 3×3): 36 products for a tile of 16 positions, in place of 144. The
 * gradient is the same with the kernel flipped. Its points are 0, ±A, ±B and ∞, which round several times
 * less than the usual ±1 and ±2. */
#include "backend/cpu/product.h"

#define A 0.625F
#define B 1.5F

enum {
    TILE = 4,
    SIDE = 6,
    POINTS = SIDE * SIDE,
    LEAST_CHANNELS = 64,
    BATCH_FLOATS = 150000, /* Of the tiles that are in hand at once, so that they stay in the second cache */
    LEAST_TILES = 36,
    CACHED_WEIGHTS = 128 * 128,
};

/* Its weights are four times as large. On a small map that pays only in a layer with much to do. */
bool DV_ISA(dv_winograd_suits)(const DvNode *node)
{
    const int positions = dv_shape_positions(node->shape);
    bool fits = MIN(node->units, node->input_shape.channels) >= LEAST_CHANNELS && node->units % 16 == 0 &&
                node->input_shape.channels % 16 == 0;
    for (const DvSlide *slide = &node->window.y; slide;
         slide = slide == &node->window.y ? &node->window.x : NULL)
        fits &= slide->size == 3 && slide->stride == 1 && slide->dilation == 1 &&
                MAX(slide->pad_before, slide->pad_after) <= 2;
    return fits && (positions >= 400 || (positions >= 144 && (double)positions * node->n_weights >= 4e8));
}

static int count_widest(const DvNode *node)
{
    return MAX(node->units, node->input_shape.channels);
}

/* Weights that no cache holds are fetched once for as many tiles as can be. */
static int count_batch(const DvNode *node)
{
    const int fitting = BATCH_FLOATS / (POINTS + 1) / count_widest(node) / 6 * 6;
    return node->n_weights / 9 > CACHED_WEIGHTS ? 2 * LEAST_TILES : MIN(MAX(fitting, 24), LEAST_TILES);
}

/* The values of one point. The odd line keeps the points from sharing a set of the cache. */
static int count_slot(const DvNode *node, int tiles)
{
    return tiles * count_widest(node) + 16;
}

/* ---- Weights ---- */

static void transform_kernel(const double kernel[3][BLOCK], double result[SIDE][BLOCK])
{
    const double a = A;
    const double b = B;
    const double points[SIDE - 1] = {0, a, -a, b, -b};
    for (int p = 0; p < SIDE - 1; p++) {
        const double scale = 1 / (p == 0   ? a * a * b * b
                                  : p <= 2 ? 2 * a * a * (a * a - b * b)
                                           : 2 * b * b * (b * b - a * a));
        for (int i = 0; i < BLOCK; i++)
            result[p][i] = scale * (kernel[0][i] + points[p] * (kernel[1][i] + points[p] * kernel[2][i]));
    }
    memcpy(result[SIDE - 1], kernel[2], sizeof result[0]);
}

/* One term of one block, at all points. */
static void pack_term(const DvNode *node, bool backward, int k, int first, float *values)
{
    const int channels = node->input_shape.channels;
    const int depth = backward ? node->units : channels;
    const int columns = backward ? channels : node->units;
    const int width = MIN(BLOCK, columns - first);
    double kernel[3][BLOCK] = {{0}};
    double rows[3][SIDE][BLOCK];
    double result[SIDE][BLOCK];
    for (int y = 0; y < 3; y++) {
        for (int x = 0; x < 3; x++)
            for (int i = 0; i < width; i++)
                kernel[x][i] = node->weights[backward ? (k * 9 + 8 - y * 3 - x) * channels + first + i
                                                      : ((first + i) * 9 + y * 3 + x) * channels + k];
        transform_kernel(kernel, rows[y]);
    }
    for (int x = 0; x < SIDE; x++) {
        for (int y = 0; y < 3; y++)
            memcpy(kernel[y], rows[y][x], sizeof kernel[y]);
        transform_kernel(kernel, result);
        for (int y = 0; y < SIDE; y++) {
            float *to = values + (y * SIDE + x) * count_packed(depth, columns) +
                        find_packed(depth, columns, k, first);
            for (int i = 0; i < width; i++)
                to[i] = (float)result[y][i];
        }
    }
}

static DvPacked pack(const DvNode *node, bool backward)
{
    const int depth = backward ? node->units : node->input_shape.channels;
    const int columns = backward ? node->input_shape.channels : node->units;
    const DvPacked packed = {dv_host_floats_reserve(POINTS * count_packed(depth, columns)),
                             g_new(int, depth)};
    for (int first = 0; first < columns; first += BLOCK)
        for (int k = 0; k < depth; k++)
            pack_term(node, backward, k, first, packed.values);
    for (int k = 0; k < depth; k++)
        packed.offsets[k] = k;
    return packed;
}

static void prepare(const DvNode *node, DvPrepared *prepared)
{
    *prepared = (DvPrepared){pack(node, false), pack(node, true),
                             (gsize)(POINTS + 2) * count_slot(node, count_batch(node)),
                             .n_indices = 2 * (gsize)count_batch(node)};
    DV_ISA(dv_scatter_prepare)(node, prepared, false);
}

/* ---- Tiles ---- */

INLINE void transform_input(const Vec d[SIDE], Vec t[SIDE])
{
    const Vec even_a = d[4] - B * B * d[2];
    const Vec odd_a = d[3] - B * B * d[1];
    const Vec even_b = d[4] - A * A * d[2];
    const Vec odd_b = d[3] - A * A * d[1];
    t[0] = A * A * B * B * d[0] + (d[4] - (A * A + B * B) * d[2]);
    t[1] = even_a + A * odd_a;
    t[2] = even_a - A * odd_a;
    t[3] = even_b + B * odd_b;
    t[4] = even_b - B * odd_b;
    t[5] = A * A * B * B * d[1] + (d[5] - (A * A + B * B) * d[3]);
}

INLINE void transform_output(const Vec m[SIDE], Vec y[TILE])
{
    const Vec even_a = m[1] + m[2];
    const Vec odd_a = m[1] - m[2];
    const Vec even_b = m[3] + m[4];
    const Vec odd_b = m[3] - m[4];
    y[0] = m[0] + even_a + even_b;
    y[1] = A * odd_a + B * odd_b;
    y[2] = A * A * even_a + B * B * even_b;
    y[3] = A * A * A * odd_a + (B * B * B * odd_b + m[5]);
}

typedef struct {
    const DvCall *call;
    DvShape from, to;
    const float *source, *zeros;
    int top, left; /* The padding */
    int slot;
    Span columns; /* This thread's channels of the result */
} Work;

static void read_tile(const Work *work, int top, int left, float *restrict points)
{
    const DvShape from = work->from;
    const gsize slot = work->slot;
    const float *sources[SIDE][SIDE];
    for (int i = 0, y = top - work->top; i < SIDE; i++, y++)
        for (int j = 0, x = left - work->left; j < SIDE; j++, x++)
            sources[i][j] = y >= 0 && y < from.height && x >= 0 && x < from.width
                                ? work->source + (y * from.width + x) * from.channels
                                : work->zeros;

    for (int c = 0; c < from.channels; c += LANES) {
        Vec half[SIDE][SIDE];
        Vec line[SIDE];
        Vec done[SIDE];
        EACH(i, SIDE)
        {
            EACH(j, SIDE) line[j] = load(sources[i][j] + c);
            transform_input(line, half[i]);
        }
        EACH(j, SIDE)
        {
            EACH(i, SIDE) line[i] = half[i][j];
            transform_input(line, done);
            EACH(i, SIDE) store(points + (i * SIDE + j) * slot + c, done[i]);
        }
    }
}

static void write_tile(const Work *work, int top, int left, const float *restrict points)
{
    const DvCall *call = work->call;
    const DvShape to = work->to;
    const gsize slot = work->slot;
    const bool backward = call->dy != NULL;
    const bool adds = backward && !call->is_fresh[0];
    const bool rectifies = call->rectifies;
    const int height = MIN(TILE, (backward ? call->area.y + call->area.height : to.height) - top);
    const int width = MIN(TILE, to.width - left);
    float *const out = (backward ? call->dx[0] : call->y) + (top * to.width + left) * to.channels;
    const float *const masks =
        backward ? call->x[0] + (top * to.width + left) * to.channels : call->node->bias;

    for (int c = work->columns.first; c < work->columns.end; c += LANES) {
        Vec half[SIDE][TILE];
        Vec line[SIDE];
        Vec done[TILE];
        EACH(j, SIDE)
        {
            EACH(i, SIDE) line[i] = load(points + (i * SIDE + j) * slot + c);
            transform_output(line, half[j]);
        }
        EACH(i, TILE)
        {
            EACH(j, SIDE) line[j] = half[j][i];
            transform_output(line, done);
            EACH(j, TILE)
            {
                const int at = (i * to.width + j) * to.channels + c;
                if (i >= height || j >= width)
                    continue;
                Vec sum = done[j];
                if (!backward || adds)
                    sum += load(backward ? out + at : masks + c);
                if (rectifies)
                    sum = backward ? mask(sum, load(masks + at)) : rectify(sum);
                store(out + at, sum);
            }
        }
    }
}

static DvRect round_out(DvRect area, DvShape shape)
{
    const int x = area.x / TILE * TILE;
    const int y = area.y / TILE * TILE;
    return (DvRect){x, y, MIN(round_up(area.x + area.width, TILE), shape.width) - x,
                    MIN(round_up(area.y + area.height, TILE), shape.height) - y};
}

/* By rounding, each value of a tile has to do with all that the tile reads. */
static DvRect spread(const DvNode *node, DvRect area)
{
    return round_out(spread_by_window(node, round_out(area, node->input_shape)), node->shape);
}

/* Each point's products take the room of the point before. */
static void multiply(const Work *work, int count)
{
    const DvCall *call = work->call;
    const DvPacked *packed = call->dy ? &call->prepared->backward : &call->prepared->forward;
    for (int t = 0; t < count; t++) {
        call->indices[t] = t * work->from.channels;
        call->indices[count + t] = t * work->to.channels;
    }
    for (gsize point = 0; point < POINTS; point++)
        DV_ISA(dv_product_run)
    (&(Product){call->scratch + (point + 1) * work->slot, call->indices, packed->offsets,
                packed->values + point * count_packed(work->from.channels, work->to.channels),
                call->scratch + point * work->slot, call->indices + count, count, work->from.channels,
                work->to.channels,
                .blocks = {work->columns.first / BLOCK, count_blocks(work->columns.end, BLOCK)},
                .run = work->from.channels});
}

static void run(const DvCall *call)
{
    const DvNode *node = call->node;
    const DvWindow *window = &node->window;
    Work work = call->dy ? (Work){call,
                                  node->shape,
                                  node->input_shape,
                                  call->dy,
                                  NULL,
                                  2 - window->y.pad_before,
                                  .left = 2 - window->x.pad_before}
                         : (Work){call,
                                  node->input_shape,
                                  node->shape,
                                  call->x[0],
                                  NULL,
                                  window->y.pad_before,
                                  .left = window->x.pad_before};
    const DvRect area = round_out(call->area, work.to);
    const int across = count_blocks(area.width, TILE);
    const bool by_columns = shares_columns(call, work.to.channels);
    const Span all = {0, across * count_blocks(area.height, TILE)};
    const Span tiles = by_columns ? all : take_share(call, all, 1);
    work.columns =
        by_columns ? take_share(call, (Span){0, work.to.channels}, BLOCK) : (Span){0, work.to.channels};
    if (tiles.first == tiles.end)
        return;

    const int even =
        count_blocks(tiles.end - tiles.first, count_blocks(tiles.end - tiles.first, count_batch(node)));
    const int batch = round_up(even, 6);
    work.slot = count_slot(node, batch);
    work.zeros =
        memset(call->scratch + (gsize)(POINTS + 1) * work.slot, 0, sizeof(float) * work.from.channels);
    for (int first = tiles.first; first < tiles.end; first += batch) {
        const int count = MIN(batch, tiles.end - first);
        for (int t = 0; t < count; t++)
            read_tile(&work, area.y + (first + t) / across * TILE, area.x + (first + t) % across * TILE,
                      call->scratch + work.slot + t * work.from.channels);
        multiply(&work, count);
        for (int t = 0; t < count; t++)
            write_tile(&work, area.y + (first + t) / across * TILE, area.x + (first + t) % across * TILE,
                       call->scratch + t * work.to.channels);
    }
}

const DvHostOp DV_ISA(dv_cpu_winograd) = {prepare,
                                          run,
                                          run,
                                          DV_ISA(dv_scatter_learn),
                                          .spread = spread,
                                          .divides = true,
                                          .can_rectify = true,
                                          .can_mask = true};
