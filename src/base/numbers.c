#include "base/numbers.h"

#include <math.h>

#define LARGEST_HALF 65504.0F

static double from_half(guint64 bits)
{
    const int exponent = (int)(bits >> 10 & 31);
    const double fraction = (double)(bits & 1023);
    const double size = exponent == 31  ? (fraction > 0 ? NAN : INFINITY)
                        : exponent == 0 ? ldexp(fraction, -24)
                                        : ldexp(1024 + fraction, exponent - 25);
    return bits >> 15 ? -size : size;
}

double dv_number_read(DvNumberType type, const guint8 *bytes)
{
    guint64 bits = 0;
    for (int i = 0; i < type.size; i++)
        bits = bits << 8 | bytes[type.big_endian ? i : type.size - 1 - i];
    if (type.kind == DV_NUMBER_UNSIGNED)
        return (double)bits;
    if (type.kind == DV_NUMBER_SIGNED) {
        const guint64 sign = (guint64)1 << (8 * MAX(type.size, 1) - 1);
        return (double)(gint64)((bits ^ sign) - sign);
    }
    if (type.kind == DV_NUMBER_FLOAT && type.size == 2)
        return from_half(bits);
    const union {
        guint64 bits;
        double value;
    } wide = {bits};
    const union {
        guint32 bits;
        float value;
    } narrow = {(guint32)(type.kind == DV_NUMBER_BFLOAT ? bits << 16 : bits)};
    return type.size == 8 ? wide.value : narrow.value;
}

float dv_number_round_to_half(float value)
{
    int exponent = 0;
    frexpf(value, &exponent);
    const float unit = ldexpf(1, MAX(exponent, -13) - 11);
    return fabsf(value) > LARGEST_HALF ? copysignf(LARGEST_HALF, value) : rintf(value / unit) * unit;
}

guint16 dv_number_to_half(float value)
{
    const float size = fabsf(dv_number_round_to_half(value));
    if (isnan(size))
        return 0x7e00;
    int exponent = -13;
    if (size >= 0x1p-14F)
        frexpf(size, &exponent);
    /* A normal number's leading 1 carries into the exponent's bits. */
    return (guint16)((value < 0) << 15 | (((exponent + 13) << 10) + (int)ldexpf(size, 11 - exponent)));
}

int dv_number_compare(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}
