#include "backend/cpu/product.h"

enum {
    MOST_ROWS = 8,
    CACHE_LINE = 64,
    FETCHED_LINES = BLOCK * sizeof(float) / CACHE_LINE + (LANES == 4), /* In each turn of a tile's loop */
    STRETCH = 6144 /
              LANES, /* Vectors of weights that serve all rows before the next do. They fit the first cache */
};

/* One block of columns along one stretch of terms. */
typedef struct {
    const Product *product;
    const float *weights;
    const int *offsets;
    int depth, column;
    bool is_first, is_last;
    const char *ahead; /* What comes next is fetched bit by bit meanwhile */
    int pace;
} Stretch;

/* AVX-512 can broadcast within the multiplication. */
INLINE Vec accumulate_scalar(Vec sum, const float *value, Vec weights)
{
#ifdef __AVX512F__
    __asm__("vfmadd231ps %2%{1to16%}, %1, %0" : "+v"(sum) : "v"(weights), "m"(*value));
    return sum;
#else
    return accumulate(sum, splat(*value), weights);
#endif
}

#define EACH_SUM UNROLLED for (int r = 0; r < rows; r++) UNROLLED for (int v = 0; v < vectors; v++)

/* The last four arguments are constants, so the tile unrolls. Unless it `is_inside`, it may hang over the
 * last column, and past the last row it repeats that row. */
INLINE void run_tile(Stretch *stretch, int first, const int rows, const int vectors, const int run,
                     const bool is_inside)
{
    const Product *p = stretch->product;
    const int last = is_inside ? rows - 1 : MIN(rows, p->rows - first) - 1;
    const int tail = is_inside ? LANES : p->columns - stretch->column - (vectors - 1) * LANES;
    const float *sources[MOST_ROWS];
    Vec sums[MOST_ROWS][BLOCK_VECTORS];
#define AT(base) ((base) + p->places[first + MIN(r, last)] + stretch->column + v * LANES)

    UNROLLED
    for (int r = 0; r < rows; r++)
        sources[r] = p->source + p->starts[first + MIN(r, last)];
    if (p->adds || !stretch->is_first) {
        /* What lies past the last column may be another thread's to write. */
        EACH_SUM sums[r][v] = load_part(AT(p->out), v == vectors - 1 ? tail : LANES);
    } else if (p->bias) {
        EACH_SUM sums[r][v] = load(p->bias + stretch->column + v * LANES);
    } else {
        EACH_SUM sums[r][v] = (Vec){0};
    }

    const float *weights = stretch->weights;
    const char *ahead = stretch->ahead;
    const gssize pace = stretch->pace;
    gssize before = 0;
    for (const int *offset = stretch->offsets, *end = offset + stretch->depth; offset < end; offset += run) {
        const gssize at = *offset;
        if (vectors == 1 && run > 1) {
            /* The rows' own pointers move, since an address with an index would cost that gain again. */
            EACH_SUM sources[r] += at - before;
            EACH_SUM __asm__("" : "+r"(sources[r]));
            before = at;
            UNROLLED
            for (int k = 0; k < run; k++, weights += LANES) {
                EACH_SUM sums[r][v] = accumulate_scalar(sums[r][v], sources[r] + k, load(weights));
            }
            continue;
        }
        UNROLLED
        for (int k = 0; k < run; k++, weights += vectors * LANES) {
            Vec row[BLOCK_VECTORS];
            UNROLLED
            for (int v = 0; v < vectors; v++)
                row[v] = load(weights + v * LANES);
            EACH_SUM sums[r][v] = accumulate(sums[r][v], splat(sources[r][at + k]), row[v]);
        }
        for (int line = 0; vectors == BLOCK_VECTORS && line < FETCHED_LINES; line++)
            __builtin_prefetch(ahead + line * CACHE_LINE, 0, 2);
        ahead += vectors == BLOCK_VECTORS ? pace : 0;
    }
    stretch->ahead = ahead;

    if (stretch->is_last && p->masks) {
        EACH_SUM sums[r][v] = mask(sums[r][v], load(AT(p->masks)));
    } else if (stretch->is_last && p->rectifies) {
        EACH_SUM sums[r][v] = rectify(sums[r][v]);
    }
    float *const out = p->out + stretch->column;
    const int *const places = p->places + first;
    UNROLLED
    for (int r = 0; r < rows; r++) {
        float *const to = out + places[MIN(r, last)];
        if (vectors == BLOCK_VECTORS) /* The next block goes there */
            __builtin_prefetch(to + 2 * BLOCK - 1, 1, 2);
        UNROLLED
        for (int v = 0; v < vectors; v++)
            store_part(to + v * LANES, sums[r][v], v == vectors - 1 ? tail : LANES);
    }
}

/* Each is a function of its own, or GCC runs out of registers for the rows. */
#define DEFINE_RUN(name, rows, vectors, run)                                                                 \
    __attribute__((noinline)) static void name##_##run(Stretch *stretch, int first)                          \
    {                                                                                                        \
        run_tile(stretch, first, rows, vectors, run, false);                                                 \
    }

#define DEFINE_TILE(name, rows, vectors)                                                                     \
    DEFINE_RUN(name, rows, vectors, 1)                                                                       \
    DEFINE_RUN(name, rows, vectors, 4)                                                                       \
    static const Tile name = {rows, {name##_1, name##_4, name##_1}}

typedef struct {
    int rows;
    void (*run[3])(Stretch *stretch, int first); /* For runs of 1, 4 and 6 */
} Tile;

DEFINE_TILE(full, 6, BLOCK_VECTORS);
DEFINE_TILE(low, 4, BLOCK_VECTORS);
DEFINE_RUN(one_wide, MOST_ROWS, 1, 1)
DEFINE_RUN(one_wide, MOST_ROWS, 1, 4)
DEFINE_RUN(one_wide, MOST_ROWS, 1, 6)
static const Tile one_wide = {MOST_ROWS, {one_wide_1, one_wide_4, one_wide_6}};
#if REGISTERS == 32
DEFINE_TILE(two_wide, MOST_ROWS, 2);
DEFINE_TILE(three_wide, MOST_ROWS, 3);
static const Tile *const tiles[] = {&one_wide, &two_wide, &three_wide, &full};
#else
static const Tile *const tiles[] = {&one_wide, &full};
#endif

/* Runs the full tiles that lie wholly inside, short of the last 8 rows, and returns the next row. */
__attribute__((noinline)) static int run_inside(Stretch *stretch, bool by_fours)
{
    const int end = stretch->product->rows - MOST_ROWS;
    int first = 0;
    for (; by_fours && first < end; first += 6)
        run_tile(stretch, first, 6, BLOCK_VECTORS, 4, true);
    for (; first < end; first += 6)
        run_tile(stretch, first, 6, BLOCK_VECTORS, 1, true);
    return first;
}

static void run_stretch(Stretch *stretch, int vectors)
{
    const Product *p = stretch->product;
    const Tile *tile = tiles[vectors - 1];
    const int kind = p->run % 4 == 0 ? 1 : p->run % 6 == 0 ? 2 : 0;
    const int floats = vectors * LANES * stretch->depth;
    const int turns = count_blocks(p->rows, tile->rows) * MAX(stretch->depth / (kind == 1 ? 4 : 1), 1);
    stretch->ahead = (const char *)(p->next ? p->next : stretch->weights + floats);
    stretch->pace = MIN(count_blocks((int)sizeof(float) * (p->next ? p->n_next : floats), turns),
                        FETCHED_LINES * CACHE_LINE);
    for (int first = stretch->column + BLOCK <= p->columns ? run_inside(stretch, kind == 1) : 0;
         first < p->rows; first += tile->rows) {
        /* A remainder of a row or two goes into two low tiles. */
        const int left = p->rows - first;
        tile = tile == &full && (left <= 4 || left == 7 || left == 8) ? &low : tile;
        tile->run[kind](stretch, first);
    }
}

void DV_ISA(dv_product_run)(const Product *p)
{
    for (int block = p->blocks.first; block < p->blocks.end && p->rows > 0; block++) {
        const int column = block * BLOCK;
        const int vectors = MIN(count_blocks(p->columns - column, LANES), BLOCK_VECTORS);
        const int length = round_up(count_blocks(p->depth, count_blocks(MAX(p->depth, 1), STRETCH / vectors)),
                                    p->run % 4 == 0 ? 4 : 6);
        int k = 0;
        do {
            Stretch stretch = {p,
                               p->weights + find_packed(p->depth, p->columns, k, column),
                               p->offsets + k,
                               MIN(length, p->depth - k),
                               column,
                               k == 0,
                               .is_last = k + length >= p->depth};
            run_stretch(&stretch, vectors);
            k += length;
        } while (k < p->depth);
    }
}
