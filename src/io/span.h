/* A file's bytes, read at places that the file itself gives and that may lie past its end. */
#pragma once

#include <string.h>

#include "base/numbers.h"

typedef struct {
    const guint8 *data;
    gsize size;
    bool big_endian;
} DvSpan;

static inline DvSpan dv_span_of(GBytes *bytes)
{
    return (DvSpan){g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), false};
}

static inline bool dv_span_reaches(DvSpan span, gsize at, gsize length)
{
    return at < span.size && length <= span.size - at;
}

/* What follows `at`, which may be nothing. */
static inline DvSpan dv_span_from(DvSpan span, gsize at)
{
    return at < span.size ? (DvSpan){span.data + at, span.size - at, span.big_endian} : (DvSpan){0};
}

/* An unsigned number of that many bytes, or G_MAXUINT32 if it is larger. 0 past the end. */
static inline gsize dv_span_read(DvSpan span, gsize at, int bytes)
{
    const DvNumberType type = {DV_NUMBER_UNSIGNED, bytes, span.big_endian};
    const double number = dv_span_reaches(span, at, bytes) ? dv_number_read(type, span.data + at) : 0;
    return (gsize)MIN(number, G_MAXUINT32);
}

static inline bool dv_span_holds(DvSpan span, gsize at, const char *text)
{
    return dv_span_reaches(span, at, strlen(text)) && memcmp(span.data + at, text, strlen(text)) == 0;
}
