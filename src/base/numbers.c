#include "base/numbers.h"

#include <math.h>

#define LARGEST_HALF 65504.0F

static float from_bits(guint32 bits)
{
    return (union {
               guint32 bits;
               float value;
           }){bits}
        .value;
}

static float from_half(guint32 bits)
{
    const guint32 exponent = bits >> 10 & 31;
    const guint32 fraction = bits & 1023;
    const float size = exponent == 0
                           ? (float)fraction * 0x1p-24F
                           : from_bits((exponent == 31 ? 255 : exponent + 112) << 23 | fraction << 13);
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
        return from_half((guint32)bits);
    const union {
        guint64 bits;
        double value;
    } wide = {bits};
    return type.size == 8 ? wide.value
                          : from_bits((guint32)(type.kind == DV_NUMBER_BFLOAT ? bits << 16 : bits));
}

/* The two types that most weights have get loops of their own. */
void dv_numbers_read(DvNumberType type, const guint8 *bytes, gsize count, float *values)
{
    const bool is_usual = type.kind == DV_NUMBER_FLOAT && !type.big_endian;
    if (is_usual && type.size == 4 && G_BYTE_ORDER == G_LITTLE_ENDIAN && count > 0)
        memcpy(values, bytes, sizeof(float) * count);
    else if (is_usual && type.size == 2)
        for (gsize i = 0; i < count; i++)
            values[i] = from_half(bytes[2 * i] | (guint32)bytes[2 * i + 1] << 8);
    else
        for (gsize i = 0; i < count; i++)
            values[i] = (float)dv_number_read(type, bytes + i * type.size);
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
