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

/* The normal distribution's share below x, by formula 7.1.26 of Abramowitz and Stegun. `bell` is exp(−x² /
 * 2). */
INLINE Vec normal_below(Vec x, Vec bell)
{
    const Vec t = 1 / horner(splat(0.231641888F), larger(x, -x), 1);
    const Vec high = horner(horner(splat(1.061405429F), t, -1.453152027F), t, 1.421413741F);
    const Vec tail = bell * (0.5F * t * horner(horner(high, t, -0.284496736F), t, 0.254829592F));
    return pick(x < 0, tail, 1 - tail);
}
