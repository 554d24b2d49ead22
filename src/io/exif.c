#include "io/exif.h"

#include "base/numbers.h"

#define ORIENTATION_TAG 0x0112

typedef struct {
    const guint8 *data;
    gsize size;
    bool big_endian;
} Span;

/* 0 past the end. */
static gsize read_at(Span span, gsize at, int bytes)
{
    return at + bytes > span.size
               ? 0
               : (gsize)dv_number_read((DvNumberType){DV_NUMBER_UNSIGNED, bytes, span.big_endian},
                                       span.data + at);
}

static bool holds(Span span, gsize at, const char *text, gsize length)
{
    return at + length <= span.size && memcmp(span.data + at, text, length) == 0;
}

static int read_tiff(Span file, gsize start)
{
    const Span tiff = {file.data + start, file.size - start, holds(file, start, "MM", 2)};
    const gsize first = read_at(tiff, 4, 4);
    for (gsize i = 0; i < read_at(tiff, first, 2); i++) {
        const gsize entry = first + 2 + 12 * i;
        const gsize value = read_at(tiff, entry + 8, read_at(tiff, entry + 2, 2) == 4 ? 4 : 2);
        if (read_at(tiff, entry, 2) == ORIENTATION_TAG && value >= 1 && value <= 8)
            return (int)value;
    }
    return 1;
}

int dv_exif_get_orientation(const guint8 *data, gsize size)
{
    const Span file = {data, size, true};
    for (gsize at = 8; holds(file, 0, "\x89PNG", 4) && at + 8 <= size; at += 12 + read_at(file, at, 4))
        if (holds(file, at + 4, "eXIf", 4))
            return read_tiff(file, at + 8);
    for (gsize at = 2; holds(file, at, "\xff", 1) && !holds(file, at, "\xff\xda", 2);
         at += 2 + read_at(file, at + 2, 2))
        if (holds(file, at, "\xff\xe1", 2) && holds(file, at + 4, "Exif\0", 6))
            return read_tiff(file, at + 10);
    return 1;
}
