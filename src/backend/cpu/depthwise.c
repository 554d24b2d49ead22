/* Depthwise convolution of any window, with vectors across the channels. In either direction a position
 * gathers from its taps. */
#include "backend/cpu/ops.h"
#include "backend/plain/plain.h"
#include "graph/formulas.h"

enum {
    GROUP = 4, /* Vectors at a time */
};

/* [row][ky] and then [column][kx]: the offset in the source that each tap reads, or -1. */
static int *list_sources(const DvNode *node, bool backward)
{
    const DvShape from = backward ? node->shape : node->input_shape;
    const DvShape to = backward ? node->input_shape : node->shape;
    int *list = g_new(int, (gsize)to.height * node->window.y.size + (gsize)to.width * node->window.x.size);
    int *next = list;
    for (int axis = 0; axis < 2; axis++) {
        const DvSlide slide = axis == 0 ? node->window.y : node->window.x;
        const int length = axis == 0 ? from.height : from.width;
        for (int p = 0; p < (axis == 0 ? to.height : to.width); p++) {
            for (int k = 0; k < slide.size; k++) {
                const int source = backward ? dv_slide_find_reader(slide, p, k, length)
                                            : p * slide.stride - slide.pad_before + k * slide.dilation;
                *next++ = source < 0 || source >= length
                              ? -1
                              : source * (axis == 0 ? from.width : 1) * from.channels;
            }
        }
    }
    return list;
}

/* values: [tap][channel], and then the bias. */
static void prepare(const DvNode *node, DvPrepared *prepared)
{
    const int taps = node->window.y.size * node->window.x.size;
    const gsize stride = round_up(node->units, LANES);
    g_assert(taps > 0);
    prepared->forward = (DvPacked){dv_host_floats_new(stride * (taps + 1)), list_sources(node, false)};
    prepared->backward.offsets = list_sources(node, true);
    prepared->n_indices = 2 * (gsize)taps;
    for (int i = 0; i < node->n_weights; i++)
        prepared->forward.values[i % taps * stride + i / taps] = node->weights[i];
    memcpy(prepared->forward.values + stride * taps, node->bias, sizeof(float) * node->units);
}

typedef struct {
    const float *source, *weights;
    const float *start; /* What the sums start from, or NULL */
    float *out;
    const int *taps; /* Pairs of offsets, in the source and in the weights */
    int n_taps, channels;
    bool rectifies;
} Position;

INLINE void sum_channels(const Position *p, int c, const int vectors)
{
    Vec sums[GROUP];
    UNROLLED
    for (int v = 0; v < vectors; v++)
        sums[v] = p->start ? load(p->start + c + v * LANES) : (Vec){0};
    for (const int *tap = p->taps; tap < p->taps + 2 * p->n_taps; tap += 2) {
        UNROLLED
        for (int v = 0; v < vectors; v++)
            sums[v] = accumulate(sums[v], load(p->source + tap[0] + c + v * LANES),
                                 load(p->weights + tap[1] + c + v * LANES));
    }
    UNROLLED
    for (int v = 0; v < vectors; v++)
        store_part(p->out + c + v * LANES, p->rectifies ? rectify(sums[v]) : sums[v],
                   p->channels - c - v * LANES);
}

static void run(const DvCall *call)
{
    const DvNode *node = call->node;
    const bool backward = call->dy != NULL;
    const DvShape to = backward ? node->input_shape : node->shape;
    const int down = node->window.y.size;
    const int across = node->window.x.size;
    const int stride = round_up(to.channels, LANES);
    const int *ys = backward ? call->prepared->backward.offsets : call->prepared->forward.offsets;
    const int *xs = ys + to.height * down;
    const Span rows = take_share(call, rows_of(call->area), 1);
    int *restrict taps = call->indices;
    Position p = {backward ? call->dy : call->x[0], call->prepared->forward.values, .taps = taps,
                  .channels = to.channels, .rectifies = call->rectifies};

    for (int y = rows.first; y < rows.end; y++) {
        for (int x = call->area.x; x < call->area.x + call->area.width; x++) {
            p.n_taps = 0;
            for (int ky = 0; ky < down; ky++) {
                for (int kx = 0; ys[y * down + ky] >= 0 && kx < across; kx++) {
                    taps[2 * p.n_taps] = ys[y * down + ky] + xs[x * across + kx];
                    taps[2 * p.n_taps + 1] = (ky * across + kx) * stride;
                    p.n_taps += xs[x * across + kx] >= 0;
                }
            }
            p.out = (backward ? call->dx[0] : call->y) + (y * to.width + x) * to.channels;
            p.start = !backward ? p.weights + down * across * stride : call->is_fresh[0] ? NULL : p.out;
            int c = 0;
            for (; c + GROUP * LANES <= stride; c += GROUP * LANES)
                sum_channels(&p, c, GROUP);
            for (; c < stride; c += LANES)
                sum_channels(&p, c, 1);
        }
    }
}

static void learn(const DvCall *call)
{
    dv_plain_conv.learn(call);
}

const DvHostOp DV_ISA(dv_cpu_depthwise) = {
    prepare, run, run, learn, .spread = spread_by_window, .divides = true, .can_rectify = true};
