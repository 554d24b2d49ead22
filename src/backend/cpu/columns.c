#include "backend/cpu/columns.h"

enum {
    LOW = 7, /* Rows in a tile */
    HIGH = REGISTERS == 32 ? 14 : LOW,
    EVEN = REGISTERS == 32 ? 14 : 8,
    MOST_CHECKED = 256, /* Values in a row, up to which it looks for columns of zeros */
    MOST_SOURCES = 2 * 14 + 3,
};

bool DV_ISA(dv_stencil_suits)(const DvNode *node)
{
    const DvSlide y = node->window.y;
    const DvSlide x = node->window.x;
    return (y.size == 3 || y.size == 5) && x.size == y.size && y.stride <= 2 && x.stride == y.stride &&
           y.dilation == 1 && x.dilation == 1;
}

Stencil DV_ISA(dv_stencil_make)(const DvNode *node, bool is_depthwise, bool backward)
{
    const DvSlide y = node->window.y;
    const DvSlide x = node->window.x;
    DvShape input = node->input_shape;
    input.channels = is_depthwise ? node->units : input.channels;
    return (Stencil){backward ? node->shape : input,
                     backward ? input : node->shape,
                     y.size,
                     y.stride,
                     backward ? y.size - 1 - y.pad_before : y.pad_before,
                     backward ? x.size - 1 - x.pad_before : x.pad_before,
                     backward,
                     .lanes = !is_depthwise   ? LANES_OF_UNITS
                              : y.stride == 1 ? LANES_ALONG_ROW
                                              : LANES_OF_CHANNELS};
}

/* ---- Packing ---- */

/* How many vectors there are before the weights repeat. */
static int count_kinds(const Stencil *s)
{
    const int channels = s->to.channels;
    return s->lanes == LANES_ALONG_ROW ? channels / MIN(channels & -channels, LANES)
                                       : count_blocks(channels, LANES);
}

/* In one row of the window. */
static int count_terms(const Stencil *s)
{
    return s->size * (s->lanes == LANES_OF_UNITS ? s->from.channels : 1);
}

static gsize count_floats_of_kind(const Stencil *s)
{
    return (1 + (gsize)count_terms(s) * s->size) * LANES;
}

/* For each kind of vector its bias, and then [term][row of the window]. A row of zeros follows, which stands
 * for the padding. */
DvPacked DV_ISA(dv_stencil_pack)(const DvNode *node, const Stencil *s)
{
    const int terms = count_terms(s);
    const int taps = terms * s->size;
    float *values = dv_host_floats_new(count_kinds(s) * count_floats_of_kind(s) +
                                       (gsize)s->from.width * s->from.channels);
    for (int i = 0; i < count_kinds(s) * LANES; i++) {
        const int unit = i % node->units;
        float *to = values + i / LANES * count_floats_of_kind(s) + i % LANES;
        to[0] = s->backward ? 0 : node->bias[unit];
        for (int tap = 0; tap < taps; tap++)
            to[(1 + tap % terms * s->size + tap / terms) * LANES] =
                node->weights[unit * taps + (s->backward ? taps - 1 - tap : tap)];
    }
    return (DvPacked){values, NULL};
}

/* ---- Running ---- */

/* Some rows of the result, and the rows that they read. */
typedef struct {
    const Stencil *stencil;
    const Sweep *sweep;
    const float *sources[MOST_SOURCES];
    const float *zeros; /* Which stands for a row of the padding */
    int top;
    const int
        *is_alive; /* For each place in a row, whether any of those rows has a value there. May be NULL */
    Span kept;     /* Those of its rows that are wanted */
} Band;

/* One vector in each row of a band. */
typedef struct {
    const float *bias, *weights;
    int from, from_step, weight_step, n_terms;
    int to, count;
} Column;

/* The lanes that would lie outside the row load as 0. */
INLINE Vec load_inside(const float *row, int at, int length)
{
    Ints places = at + (Ints){0};
    UNROLLED
    for (int lane = 0; lane < LANES; lane++)
        places[lane] += lane;
#if defined(__AVX512F__)
    return _mm512_maskz_loadu_ps(_mm512_cmplt_epu32_mask((__m512i)places, _mm512_set1_epi32(length)),
                                 row + at);
#elif defined(__AVX2__)
    return _mm256_maskload_ps(row + at, (__m256i)((places >= 0) & (places < length)));
#else
    Vec value = {0};
    for (int lane = 0; lane < LANES; lane++)
        value[lane] = places[lane] >= 0 && places[lane] < length ? row[places[lane]] : 0;
    return value;
#endif
}

/* The constants of a tile. A negative stride is that of a gradient. */
typedef struct {
    int rows, size, stride;
    bool broadcasts;
} Form;

INLINE int count_sources(const Form form)
{
    return form.stride < 0 ? (form.rows + form.size) / 2 : (form.rows - 1) * form.stride + form.size;
}

INLINE void add_term(const Band *band, Vec *sums, const float *weights, int at, int length, const Form form,
                     const bool is_at_edge)
{
    Vec taps[5];
    EACH(k, form.size) taps[k] = load(weights + k * LANES);
    EACH(r, count_sources(form))
    {
        const float *row = band->sources[r];
        if (form.broadcasts && (r < form.size / 2 || r >= count_sources(form) - form.size / 2) &&
            row == band->zeros)
            continue;
        const Vec value = form.broadcasts ? splat(row[at])
                          : is_at_edge    ? load_inside(row, at, length)
                                          : load(row + at);
        EACH(k, form.size)
        {
            const int t = form.stride < 0 ? 2 * r - k : (r - k) / form.stride;
            if (t >= 0 && t < form.rows && (form.stride < 0 || (r >= k && (r - k) % form.stride == 0)))
                sums[t] = accumulate(sums[t], value, taps[k]);
        }
    }
}

INLINE void run_column(const Band *band, Column column, const Form form)
{
    const Sweep *sweep = band->sweep;
    const int length = band->stencil->from.width * band->stencil->from.channels;
    const gssize row = band->stencil->to.width * band->stencil->to.channels;
    Vec sums[14];
    EACH(t, form.rows) sums[t] = load(column.bias);
    for (int n = 0, at = column.from; n < column.n_terms;
         n++, at += column.from_step, column.weights += column.weight_step) {
        if (form.broadcasts && band->is_alive && !band->is_alive[at])
            continue;
        if (form.broadcasts || (at >= 0 && at + LANES <= length))
            add_term(band, sums, column.weights, at, length, form, false);
        else if (at + LANES > 0 && at < length)
            add_term(band, sums, column.weights, at, length, form, true);
    }

    const Span kept = band->kept;
    const gssize first = band->top * row + column.to;
    float *out = sweep->out;
    if (kept.end - kept.first == form.rows && column.count >= LANES && !sweep->adds && !sweep->masks) {
        const bool rectifies = sweep->rectifies;
        EACH(t, form.rows) store(out + first + t * row, rectifies ? rectify(sums[t]) : sums[t]);
        return;
    }
    if (kept.end - kept.first == form.rows && column.count >= LANES && !sweep->adds) {
        const float *masks = sweep->masks;
        EACH(t, form.rows) store(out + first + t * row, mask(sums[t], load(masks + first + t * row)));
        return;
    }
    Vec spilled[14];
    EACH(t, form.rows) spilled[t] = sums[t];
    for (int t = kept.first; t < kept.end; t++) {
        const gssize at = first + t * row;
        Vec sum = spilled[t];
        if (sweep->adds)
            sum += load_part(out + at, column.count);
        if (sweep->masks)
            sum = mask(sum, load(sweep->masks + at));
        store_part(out + at, sweep->rectifies ? rectify(sum) : sum, column.count);
    }
}

/* The first vector of position x, where the lanes are one position's. */
INLINE Column find_column(const Stencil *s, const float *packed, int x, const Form form)
{
    const int channels = s->from.channels;
    const int pitch = form.size * LANES;
    if (form.stride < 0) {
        const int odd = (x - s->left) & 1;
        return (Column){packed,
                        packed + LANES + odd * pitch,
                        (x - s->left + odd) / 2 * channels,
                        channels,
                        2 * pitch,
                        (form.size - odd + 1) / 2,
                        x * s->to.channels,
                        .count = s->to.channels};
    }
    const int left = x * form.stride - s->left;
    const Span taps = {MAX(-left, 0), MIN(form.size, s->from.width - left)};
    const int each = form.broadcasts ? channels : 1;
    return (Column){packed,
                    packed + LANES + taps.first * each * pitch,
                    (left + taps.first) * channels,
                    form.broadcasts ? 1 : channels,
                    pitch,
                    (taps.end - taps.first) * each,
                    x * s->to.channels,
                    .count = s->to.channels};
}

INLINE void run_band(const Band *band, const Form form)
{
    const Stencil *s = band->stencil;
    const Span columns = band->sweep->columns;
    const int channels = s->to.channels;
    const int kinds = count_kinds(s);
    const gsize each = count_floats_of_kind(s);
    const float *packed = band->sweep->packed;
    if (!form.broadcasts && form.stride == 1) {
        const int first = columns.first * channels / LANES;
        for (int at = first * LANES, kind = first % kinds; at < columns.end * channels;
             at += LANES, kind = kind + 1 < kinds ? kind + 1 : 0)
            run_column(band,
                       (Column){packed + kind * each, packed + kind * each + LANES, at - s->left * channels,
                                channels, form.size * LANES, form.size, at, s->to.width * channels - at},
                       form);
        return;
    }
    for (int x = columns.first; x < columns.end; x++) {
        Column column = find_column(s, packed, x, form);
        for (; column.count > 0; column.count -= LANES, column.to += LANES) {
            run_column(band, column, form);
            column.bias += each;
            column.weights += each;
            column.from += form.broadcasts ? 0 : LANES;
        }
    }
}

typedef struct {
    Form form;
    void (*run)(const Band *band);
} Tile;

/* Higher ones first. */
#define LIST_TILES(X, size)                                                                                  \
    X(high_##size, HIGH, size, 1, false)                                                                     \
    X(low_##size, LOW, size, 1, false)                                                                       \
    X(strided_##size, LOW, size, 2, false)                                                                   \
    X(gapped_##size, EVEN, size, -2, false)                                                                  \
    X(high_units_##size, HIGH, size, 1, true)                                                                \
    X(low_units_##size, LOW, size, 1, true)                                                                  \
    X(strided_units_##size, 8, size, 2, true)

#define DEFINE_TILE(name, ...)                                                                               \
    static void name(const Band *band)                                                                       \
    {                                                                                                        \
        run_band(band, (Form){__VA_ARGS__});                                                                 \
    }
#define NAME_TILE(name, ...) {{__VA_ARGS__}, name},

LIST_TILES(DEFINE_TILE, 3)
LIST_TILES(DEFINE_TILE, 5)
static const Tile tiles[] = {LIST_TILES(NAME_TILE, 3) LIST_TILES(NAME_TILE, 5)};

static const Tile *choose_tile(const Stencil *s, int rows)
{
    const Tile *chosen = NULL;
    for (const Tile *tile = tiles; tile < tiles + G_N_ELEMENTS(tiles); tile++)
        if (tile->form.size == s->size && tile->form.broadcasts == (s->lanes == LANES_OF_UNITS) &&
            tile->form.stride == (s->backward && s->stride == 2 ? -2 : s->stride) &&
            (!chosen || tile->form.rows >= rows))
            chosen = tile;
    return chosen;
}

/* After a ReLU, a plain background leaves whole columns of a channel at 0. */
static void find_alive(const Band *band, int n_sources, int length, int *is_alive)
{
    for (int at = 0; at < length; at += LANES) {
        Ints bits = {0};
        for (int r = 0; r < n_sources; r++)
            bits |= (Ints)load(band->sources[r] + at);
        *(Ints *)(is_alive + at) = bits;
    }
}

void DV_ISA(dv_stencil_run)(const Stencil *s, const Sweep *sweep)
{
    const float *zeros = sweep->packed + count_kinds(s) * count_floats_of_kind(s);
    const bool has_gaps = s->backward && s->stride == 2;
    const int length = s->from.width * s->from.channels;
    int is_alive[MOST_CHECKED];
    Band band = {s, sweep, .zeros = zeros,
                 .is_alive = s->lanes == LANES_OF_UNITS && length <= MOST_CHECKED ? is_alive : NULL,
                 .top = sweep->rows.first - (has_gaps ? (sweep->rows.first - s->top) & 1 : 0)};
    while (band.top < sweep->rows.end) {
        const Tile *tile = choose_tile(s, sweep->rows.end - band.top);
        const int first = has_gaps ? (band.top - s->top) / 2 : band.top * s->stride - s->top;
        for (int r = 0, y = first; r < count_sources(tile->form); r++, y++)
            band.sources[r] = y >= 0 && y < s->from.height ? sweep->source + y * length : zeros;
        if (band.is_alive)
            find_alive(&band, count_sources(tile->form), length, is_alive);
        band.kept =
            (Span){MAX(sweep->rows.first - band.top, 0), MIN(sweep->rows.end - band.top, tile->form.rows)};
        tile->run(&band);
        band.top += tile->form.rows;
    }
}
