/* The product for a source that a ReLU has left half empty. A tile is one row and many columns, and it takes
 * only the terms that are not zero. It takes them in the same order, so its sums are those of product.c. */
#include "backend/cpu/product.h"

enum {
    VECTORS = 8, /* In a tile. With fewer sums, each would wait for its last turn */
    BLOCKS = VECTORS / BLOCK_VECTORS,
    TERMS = LANES == 16 ? 32 : 64, /* In a stretch, whose weights stay in the first cache for all rows */
    MOST_SETS = 8192,              /* Of terms, one for each stretch of each row in hand */
    LINE = 16,                     /* Floats in a line of the cache */
    SAMPLES = 16,
    MOST_FILLED = LANES == 16 ? 50 : 70, /* Percent of the terms */
};

/* One tile's columns along some terms, which lie side by side. */
typedef struct {
    int column, k, count;
    const guint64 *sets; /* For each row, a bit for each term that is not 0 */
} Stretch;

INLINE guint64 find_terms(const float *values, int count)
{
    guint64 bits = 0;
    UNROLLED
    for (int i = 0; i < TERMS; i += LANES)
        bits |= i < count ? (guint64)find_nonzero(load(values + i)) << i : 0;
    return bits & G_MAXUINT64 >> (64 - count);
}

/* A load of its own for each multiplication would be more instructions than a core can issue. */
INLINE Vec accumulate_from(Vec sum, Vec term, const float *weights)
{
#ifdef __AVX2__
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(term), "m"(*(const Vec *)weights));
    return sum;
#else
    return accumulate(sum, term, load(weights));
#endif
}

/* Keeps the compiler from working a pointer out again from others, in each turn of a loop. */
INLINE const float *pin(const float *pointer)
{
    __asm__("" : "+r"(pointer));
    return pointer;
}

#define EACH_BLOCK UNROLLED for (int b = 0; b < BLOCKS; b++)
#define EACH_SUM UNROLLED for (int v = 0; v < VECTORS; v++)

INLINE void add_terms(Vec sums[VECTORS], const float *terms, guint64 set, const float *const weights[BLOCKS])
{
    for (; set; set &= set - 1) {
        const gsize k = (unsigned)__builtin_ctzll(set);
        const Vec term = splat(terms[k]);
        EACH_SUM sums[v] = accumulate_from(
            sums[v], term, weights[v / BLOCK_VECTORS] + k * BLOCK + v % BLOCK_VECTORS * LANES);
    }
}

/* Meanwhile it fetches the weights of the next stretch, bit by bit. */
__attribute__((noinline)) static void run_stretch(const Product *product, Stretch stretch)
{
    const Product p = *product;
    const gsize step = (gsize)p.depth * BLOCK;
    const bool is_last = stretch.k + stretch.count == p.depth;
    const float *weights[BLOCKS];
    EACH_BLOCK weights[b] =
        pin(p.weights + find_packed(p.depth, p.columns, stretch.k, stretch.column) + b * step);
    const float *next = weights[is_last ? BLOCKS - 1 : 0] + stretch.count * BLOCK;
    const int pace = count_blocks(TERMS * BLOCK / LINE, p.rows) * LINE;
    for (int row = 0, fetched = 0; row < p.rows; row++) {
        const int place = p.places[row] + stretch.column;
        for (int i = 0; i < VECTORS * LANES; i += LINE)
            __builtin_prefetch(p.out + p.places[MIN(row + 1, p.rows - 1)] + stretch.column + i, 1);
        for (int i = 0; i < TERMS; i += LINE)
            __builtin_prefetch(p.source + p.offsets[stretch.k] + p.starts[MIN(row + 1, p.rows - 1)] + i);
        for (int i = 0; is_last && p.masks && i < VECTORS * LANES; i += LINE)
            __builtin_prefetch(p.masks + p.places[MIN(row + 1, p.rows - 1)] + stretch.column + i);
        for (const int end = MIN(fetched + pace, TERMS * BLOCK); fetched < end; fetched += LINE) {
            EACH_BLOCK __builtin_prefetch(next + b * step + fetched, 0, 2);
        }

        Vec sums[VECTORS];
        const float *start = p.adds || stretch.k > 0 ? p.out + place
                             : p.bias                ? p.bias + stretch.column
                                                     : NULL;
        EACH_SUM sums[v] = start ? load(start + v * LANES) : (Vec){0};
        add_terms(sums, pin(p.source + p.offsets[stretch.k] + p.starts[row]), stretch.sets[row], weights);
        if (is_last && p.masks) {
            EACH_SUM sums[v] = mask(sums[v], load(p.masks + place + v * LANES));
        } else if (is_last && p.rectifies) {
            EACH_SUM sums[v] = rectify(sums[v]);
        }
        EACH_SUM store(p.out + place + v * LANES, sums[v]);
    }
}

static int count_terms(const Product *p, int k)
{
    return MIN(TERMS, p->run - k % p->run);
}

static void run_rows(const Product *p)
{
    guint64 sets[MOST_SETS];
    for (int k = 0, n = 0; k < p->depth; k += count_terms(p, k))
        for (int row = 0, count = count_terms(p, k); row < p->rows; row++)
            sets[n++] = find_terms(p->source + p->offsets[k] + p->starts[row], count);
    for (int block = p->blocks.first; block < p->blocks.end; block += BLOCKS)
        for (int k = 0, n = 0; k < p->depth; k += count_terms(p, k), n += p->rows)
            run_stretch(p, (Stretch){block * BLOCK, k, count_terms(p, k), sets + n});
}

static bool seems_sparse(const Product *p)
{
    int filled = 0;
    for (int i = 0; i < SAMPLES; i++) {
        const int k = i % (p->depth / p->run) * p->run + i % (p->run / TERMS) * TERMS;
        const int row = (int)((gint64)(2 * i + 1) * p->rows / SAMPLES / 2);
        filled += __builtin_popcountll(find_terms(p->source + p->starts[row] + p->offsets[k], TERMS));
    }
    return 100 * filled <= MOST_FILLED * SAMPLES * TERMS;
}

void DV_ISA(dv_product_run_sparse)(const Product *product)
{
    const int first = product->blocks.first;
    const int tiles = (MIN(product->blocks.end, product->columns / BLOCK) - first) / BLOCKS;
    const int stretches = product->depth / product->run * count_blocks(product->run, TERMS);
    Product part = *product;
    if (tiles > 0 && product->rows > 0 && product->run >= TERMS && stretches > 0 && stretches <= MOST_SETS &&
        seems_sparse(product)) {
        const int even = count_blocks(product->rows, count_blocks(product->rows, MOST_SETS / stretches));
        part.blocks.end = first + tiles * BLOCKS;
        for (int row = 0; row < product->rows; row += even) {
            part.starts = product->starts + row;
            part.places = product->places + row;
            part.rows = MIN(even, product->rows - row);
            run_rows(&part);
        }
        part = *product;
        part.blocks.first += tiles * BLOCKS;
    }
    DV_ISA(dv_product_run)(&part);
}
