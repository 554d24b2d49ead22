#include "io/exif.h"

#define BIG_TIFF 43

typedef struct {
    DvSpan file;
    int word; /* The bytes of an offset */
    gsize start, count, entry_size;
} Directory;

static Directory find_directory(DvSpan file)
{
    file.big_endian = dv_span_holds(file, 0, "MM");
    const int word = dv_span_read(file, 2, 2) == BIG_TIFF ? 8 : 4;
    const int count_size = word == 8 ? 8 : 2;
    const gsize at = dv_span_read(file, word, word);
    return (Directory){file, word, at + count_size, MIN(dv_span_read(file, at, count_size), G_MAXUINT16),
                       4 + 2 * word};
}

/* An entry holds a tag, a type, a count, and the values or their place. */
static gsize read_entry(Directory directory, gsize entry)
{
    static const int sizes[] = {[1] = 1, [3] = 2, [4] = 4, [6] = 1, [8] = 2, [9] = 4, [16] = 8, [17] = 8};
    const DvSpan file = directory.file;
    const gsize type = dv_span_read(file, entry + 2, 2);
    const int size = type < G_N_ELEMENTS(sizes) && sizes[type] ? sizes[type] : 2;
    const gsize at = entry + 4 + directory.word;
    const bool is_inside = dv_span_read(file, entry + 4, directory.word) * size <= (gsize)directory.word;
    return dv_span_read(file, is_inside ? at : dv_span_read(file, at, directory.word), size);
}

gsize dv_exif_get(DvSpan tiff, DvTag tag, gsize usual)
{
    const Directory directory = find_directory(tiff);
    for (gsize i = 0; i < directory.count; i++)
        if (dv_span_read(directory.file, directory.start + i * directory.entry_size, 2) == tag)
            return read_entry(directory, directory.start + i * directory.entry_size);
    return usual;
}

int dv_exif_get_orientation(DvSpan tiff)
{
    const gsize value = dv_exif_get(tiff, DV_TAG_ORIENTATION, 1);
    return value >= 1 && value <= 8 ? (int)value : 1;
}

bool dv_exif_has_more(DvSpan tiff)
{
    const Directory directory = find_directory(tiff);
    return dv_span_read(directory.file, directory.start + directory.count * directory.entry_size,
                        directory.word) != 0;
}
