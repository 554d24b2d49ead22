/* The types in which files store numbers. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    DV_NUMBER_FLOAT,
    DV_NUMBER_BFLOAT, /* The upper half of a float32 */
    DV_NUMBER_SIGNED,
    DV_NUMBER_UNSIGNED,
} DvNumberKind;

typedef struct {
    DvNumberKind kind;
    int size; /* In bytes: 1, 2, 4 or 8. 0 for a type that is not known */
    bool big_endian;
} DvNumberType;

double dv_number_read(DvNumberType type, const guint8 *bytes);
/* The same for many that lie side by side. */
void dv_numbers_read(DvNumberType type, const guint8 *bytes, gsize count, float *values);
/* The nearest float16, or the largest. */
float dv_number_round_to_half(float value);

/* The bits of that float16. */
guint16 dv_number_to_half(float value);

/* For sorting an array of doubles. */
int dv_number_compare(gconstpointer a, gconstpointer b);

/* For a value below 2²². Adding and taking away 1.5 · 2²³ leaves no bits for a fraction. Unlike rintf(), this
 * vectorises everywhere. */
static inline float dv_round_small(float value)
{
    return (value + 0x1.8p23F) - 0x1.8p23F;
}
