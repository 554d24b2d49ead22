/* The vector type that the `cpu` kernels are written over. This folder is compiled once per instruction set,
 * with DV_KERNELS naming the set, and DV_ISA() keeps the copies' symbols apart.
 *
 * A kernel may read a whole vector past the end of a buffer (see host.h), but writes only what is its own. */
#pragma once

#include "backend/host.h"

#define DV_ISA(name) G_PASTE(name##_, DV_KERNELS)

#if defined(__AVX512F__)
#define LANES 16
#elif defined(__AVX2__)
#define LANES 8
#else
#define LANES 4
#endif

#if defined(__AVX512F__) || defined(__aarch64__)
#define REGISTERS 32
#else
#define REGISTERS 16
#endif

#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__)
#include <arm_neon.h>
#endif

/* How many floats ahead to fetch values that have left the caches since the last pass. */
#define AHEAD 1024

#define UNROLLED _Pragma("GCC unroll 16")
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define EACH(i, count) _Pragma("GCC unroll 32") for (int i = 0; (i) < (count); (i)++)
#define INLINE static inline __attribute__((always_inline))

typedef float Vec __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
typedef float Half __attribute__((vector_size(LANES * sizeof(float) / 2), aligned(4), may_alias));
typedef int Ints __attribute__((vector_size(LANES * sizeof(int)), aligned(4), may_alias));

INLINE Vec load(const float *from)
{
    return *(const Vec *)from;
}

INLINE void store(float *to, Vec value)
{
    *(Vec *)to = value;
}

INLINE void add_to(float *to, Vec value)
{
    store(to, load(to) + value);
}

/* These two take the first `count` lanes, of which there may be more than LANES. The other lanes load as 0.
 */
INLINE Vec load_part(const float *from, int count)
{
    if (count >= LANES)
        return load(from);
#if defined(__AVX512F__)
    return _mm512_maskz_loadu_ps((__mmask16)((1U << count) - 1), from);
#elif defined(__AVX2__)
    return _mm256_maskload_ps(from, (__m256i)((Ints){0, 1, 2, 3, 4, 5, 6, 7} < count));
#else
    return (Vec){from[0], count > 1 ? from[1] : 0, count > 2 ? from[2] : 0, 0};
#endif
}

INLINE void store_part(float *to, Vec value, int count)
{
    if (count >= LANES) {
        store(to, value);
        return;
    }
#if defined(__AVX512F__)
    _mm512_mask_storeu_ps(to, (__mmask16)((1U << count) - 1), value);
#else
    /* AVX2's masked store is slow on AMD. */
    float lanes[LANES];
    store(lanes, value);
    UNROLLED
    for (int piece = LANES / 2; piece > 0; piece /= 2)
        if (count & piece)
            memcpy(to + (count & -(2 * piece)), lanes + (count & -(2 * piece)), sizeof(float) * piece);
#endif
}

/* sum + a · b, for a tile's accumulators. Left to itself, GCC 12 spills them or copies each after its turn.
 */
INLINE Vec accumulate(Vec sum, Vec a, Vec b)
{
#if defined(__AVX2__)
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
#elif defined(__x86_64__)
    sum += a * b;
    __asm__("" : "+x"(sum));
#elif defined(__aarch64__)
    sum = vfmaq_f32(sum, a, b);
#else
    sum += a * b;
#endif
    return sum;
}

INLINE Vec splat(float value)
{
    return value - (Vec){0};
}

/* `yes` in the lanes where a comparison held, and `no` in the others. */
INLINE Ints pick_ints(Ints held, Ints yes, Ints no)
{
    return (held & yes) | (~held & no);
}

INLINE Vec pick(Ints held, Vec yes, Vec no)
{
    return (Vec)pick_ints(held, (Ints)yes, (Ints)no);
}

/* Both give `b` if either is NaN. */
INLINE Vec larger(Vec a, Vec b)
{
#if defined(__AVX512F__)
    return _mm512_max_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_max_ps(a, b);
#else
    return pick(a > b, a, b);
#endif
}

INLINE Vec smaller(Vec a, Vec b)
{
#if defined(__AVX512F__)
    return _mm512_min_ps(a, b);
#elif defined(__AVX2__)
    return _mm256_min_ps(a, b);
#else
    return pick(a < b, a, b);
#endif
}

INLINE Vec rectify(Vec value)
{
    return larger((Vec){0}, value);
}

/* A gradient as it comes out of the ReLU that gave `rectified`. */
INLINE Vec mask(Vec gradient, Vec rectified)
{
    return (Vec)((rectified > 0) & (Ints)gradient);
}

INLINE Ints is_nan(Vec value)
{
    return value != value; /* NOLINT(misc-redundant-expression) */
}

INLINE float sum_lanes(Vec value)
{
#if defined(__AVX512F__)
    return _mm512_reduce_add_ps(value);
#elif defined(__AVX2__)
    const __m128 half = _mm256_castps256_ps128(value) + _mm256_extractf128_ps(value, 1);
    return (half[0] + half[2]) + (half[1] + half[3]);
#else
    return (value[0] + value[2]) + (value[1] + value[3]);
#endif
}

/* A bit for each lane that is not zero. */
INLINE unsigned find_nonzero(Vec value)
{
#if defined(__AVX512F__)
    return _mm512_cmp_ps_mask(value, (Vec){0}, _CMP_NEQ_UQ);
#elif defined(__AVX2__)
    return (unsigned)_mm256_movemask_ps((__m256)(value != 0));
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_ps((__m128)(value != 0));
#else
    const Ints bits = (value != 0) & (Ints){1, 2, 4, 8};
    return bits[0] | bits[1] | bits[2] | bits[3];
#endif
}

INLINE int count_blocks(int size, int block)
{
    return (size + block - 1) / block;
}

INLINE int round_up(int size, int block)
{
    return count_blocks(size, block) * block;
}

/* Lists the indices of the values that are not zero, in order, and returns how many there are. The list needs
 * slack. */
INLINE int list_nonzero(const float *restrict values, int size, int *restrict indices)
{
    int count = 0;
#if defined(__AVX512F__)
    Ints places = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    for (int i = 0; i < size; i += LANES, places += LANES) {
        const unsigned bits = find_nonzero(load_part(values + i, size - i));
        *(Ints *)(indices + count) =
            (Ints)_mm512_mask_compress_epi32((__m512i)places, (__mmask16)bits, (__m512i)places);
        count += __builtin_popcount(bits);
    }
#else
    /* For each four bits, the places of those that are set. */
    typedef int Four __attribute__((vector_size(4 * sizeof(int)), aligned(4), may_alias));
    static const Four places[16] = {{0},    {0},       {1},       {0, 1},      {2},    {0, 2},
                                    {1, 2}, {0, 1, 2}, {3},       {0, 3},      {1, 3}, {0, 1, 3},
                                    {2, 3}, {0, 2, 3}, {1, 2, 3}, {0, 1, 2, 3}};
    for (int start = 0; start < size; start += 64) {
        const int length = MIN(64, size - start);
        guint64 bits = 0;
        for (int i = 0; i < length; i += LANES)
            bits |= (guint64)find_nonzero(load(values + start + i)) << i;
        bits &= G_MAXUINT64 >> (64 - length);
        for (int i = 0; bits && i < length; i += 4) {
            *(Four *)(indices + count) = places[bits >> i & 15] + (start + i);
            count += __builtin_popcount(bits >> i & 15);
        }
    }
#endif
    return count;
}

/* to = from, or to += from. */
INLINE void put_floats(float *restrict to, const float *restrict from, int size, bool sets)
{
    if (sets)
        memcpy(to, from, sizeof(float) * size);
    for (int i = 0; !sets && i < size; i++)
        to[i] += from[i];
}
