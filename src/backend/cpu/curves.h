/* The exponential and what is made of it, on whole vectors. Each is within a few units in the last place of 1
 * or of its result, and keeps a NaN. */
#pragma once

#include "backend/cpu/vec.h"

/* a · b + c, fused where the processor can. */
INLINE Vec horner(Vec a, Vec b, float c)
{
    return accumulate(splat(c), a, b);
}

/* x = n · log 2 + r, with Taylor's series for the small r. It is 0 where the result would be denormal. */
INLINE Vec exponential(Vec x)
{
    const float whole = 12582912; /* Adding this leaves no bits for a fraction */
    const Vec held = smaller(splat(88), larger(splat(-87), x));
    const Vec shifted = horner(held, splat(1.44269504F), whole);
    const Vec n = shifted - whole;
    const Vec r = accumulate(accumulate(held, n, splat(-0.693359375F)), n, splat(2.12194440e-4F));
    const Vec high = horner(horner(horner(splat(1 / 5040.0F), r, 1 / 720.0F), r, 1 / 120.0F), r, 1 / 24.0F);
    const Vec series = horner(horner(horner(horner(high, r, 1 / 6.0F), r, 0.5F), r, 1), r, 1);
    const Vec power = (Vec)((((Ints)shifted + 127) & 255) << 23);
    return pick(x < -87, (Vec){0}, series * power);
}

INLINE Vec sigmoid(Vec x)
{
    return pick(x < -87, (Vec){0}, 1 / (1 + exponential(-x)));
}

INLINE Vec quintic(const float factors[6], Vec x)
{
    Vec sum = splat(factors[5]);
    UNROLLED
    for (int power = 4; power >= 0; power--)
        sum = horner(sum, x, factors[power]);
    return sum;
}

/* A curve that goes from 0 to 1 between ±reach, as 1/2 + x · above(x²) / below(x²). */
typedef struct {
    float reach, above[6], below[6];
} Rise;

INLINE Vec rise(const Rise *curve, Vec x)
{
    const Vec held = smaller(splat(curve->reach), larger(splat(-curve->reach), x));
    const Vec ratio = quintic(curve->above, held * held) / quintic(curve->below, held * held);
    return pick(x < -curve->reach, (Vec){0}, horner(held, ratio, 0.5F));
}

/* These two are minimax fits, within 3e-7. The first is the normal distribution's share below x. */
static const Rise normal_below = {
    5.5F,
    {0.398942235F, 0.033852778F, 0.00467726901F, 0.000168827046F, 6.35213029e-06F, 2.27493227e-08F},
    {1, 0.251522249F, 0.0286459476F, 0.00188445258F, 7.36479579e-05F, 1.1975036e-06F}};
static const Rise gelu_slope = {
    6,
    {0.797884532F, -0.0307434366F, 0.014209173F, 2.41843905e-05F, 3.58505711e-05F, 1.90884993e-07F},
    {1, 0.294805699F, 0.0410647026F, 0.00352876264F, 0.000193519954F, 8.88747492e-06F}};
