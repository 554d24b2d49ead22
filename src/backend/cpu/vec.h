/* The vector type that the `cpu` kernels are written over. This folder is compiled once per instruction set,
 * with DV_KERNELS naming the set, and DV_ISA() keeps the copies' symbols apart.
 *
 * Kernels work on whole vectors and run into the slack that follows every buffer (see host.h). */
#pragma once

#include "backend/host.h"

#define DV_ISA(name) G_PASTE(name##_, DV_KERNELS)

#ifdef __AVX2__
#define LANES 8
#else
#define LANES 4
#endif

#ifdef __x86_64__
#include <immintrin.h>
#endif

#define UNROLLED _Pragma("GCC unroll 16")
#define INLINE static inline __attribute__((always_inline))

typedef float Vec __attribute__((vector_size(LANES * sizeof(float)), aligned(4), may_alias));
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

/* sum + a · b, for a tile's accumulators. Left to itself, GCC 12 spills them or copies each after its turn.
 */
INLINE Vec accumulate(Vec sum, Vec a, Vec b)
{
#if defined(__AVX2__)
    __asm__("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
#elif defined(__x86_64__)
    sum += a * b;
    __asm__("" : "+x"(sum));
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

INLINE Ints is_nan(Vec value)
{
    return value != value; /* NOLINT(misc-redundant-expression) */
}

/* One bit per lane of a comparison. */
INLINE unsigned lane_bits(Ints held)
{
#if defined(__AVX2__)
    return (unsigned)_mm256_movemask_ps((__m256)held);
#elif defined(__x86_64__)
    return (unsigned)_mm_movemask_ps((__m128)held);
#else
    unsigned bits = 0;
    for (int lane = 0; lane < LANES; lane++)
        bits |= (held[lane] & 1U) << lane;
    return bits;
#endif
}

INLINE int count_blocks(int size, int block)
{
    return (size + block - 1) / block;
}

/* Lists the indices of the values that are not zero, in order, and returns how many there are. */
INLINE int list_nonzero(const float *restrict values, int size, int *restrict indices)
{
    int count = 0;
    for (int start = 0; start < size; start += 64) {
        const int length = MIN(64, size - start);
        guint64 bits = 0;
        for (int i = 0; i < length; i += LANES)
            bits |= (guint64)lane_bits(load(values + start + i) != 0) << i;
        for (bits &= G_MAXUINT64 >> (64 - length); bits; bits &= bits - 1)
            indices[count++] = start + __builtin_ctzll(bits);
    }
    return count;
}

/* to += from */
INLINE void add_floats(float *restrict to, const float *restrict from, int size)
{
    int i = 0;
    for (; i + LANES <= size; i += LANES)
        add_to(to + i, load(from + i));
    for (; i < size; i++)
        to[i] += from[i];
}

extern const DvHostOp DV_ISA(dv_cpu_conv), DV_ISA(dv_cpu_any_conv), DV_ISA(dv_cpu_dense),
    DV_ISA(dv_cpu_max_pool);
