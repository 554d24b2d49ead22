#include "io/image.h"

#include <math.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/numbers.h"
#include "io/exif.h"
#include "io/jpeg.h"

/* A picture this small takes one block of a disk either way, and compressing it would slow a campaign by a
 * tenth. */
#define MOST_STORED_BYTES 3900

static bool starts_with(GBytes *bytes, const char *magic)
{
    return g_bytes_get_size(bytes) >= strlen(magic) &&
           memcmp(g_bytes_get_data(bytes, NULL), magic, strlen(magic)) == 0;
}

bool dv_image_is_known(GBytes *bytes)
{
    const guint8 *data = g_bytes_get_data(bytes, NULL);
    const bool is_bmp =
        starts_with(bytes, "BM") && g_bytes_get_size(bytes) >= 18 && data[15] + data[16] + data[17] == 0;
    return starts_with(bytes, "\x89PNG") || starts_with(bytes, "\xff\xd8\xff") || is_bmp;
}

/* stb fills in what a BMP file lacks, and says nothing. */
static bool is_cut_bmp(const guint8 *data, gsize size, DvShape shape)
{
    const DvNumberType word = {DV_NUMBER_UNSIGNED, .size = 4};
    const double bits = size < 30 ? 1 : data[data[14] == 12 ? 24 : 28];
    return dv_number_read(word, data + 10) + shape.height * 4.0 * ceil(shape.width * bits / 32) >
           (double)size + 3;
}

static bool measure_stored(GBytes *bytes, DvShape *shape)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    if (starts_with(bytes, "\xff"))
        return dv_jpeg_read(data, size, shape, NULL);
    if (!stbi_info_from_memory(data, (int)size, &shape->width, &shape->height, &shape->channels) ||
        shape->width < 1 || shape->height == 0 || shape->height == G_MININT)
        return false;
    shape->height = ABS(shape->height); /* A BMP's is negative if its rows run downward */
    return !starts_with(bytes, "BM") || !is_cut_bmp(data, size, *shape);
}

/* As RGBA, or NULL. Free the result with free(), as stb's needs. */
static guint8 *decode_stored(GBytes *bytes, int positions)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    const bool is_jpeg = starts_with(bytes, "\xff");
    DvShape stored = {0};
    guint8 *pixels =
        is_jpeg ? calloc(positions, 4)
                : stbi_load_from_memory(data, (int)size, &stored.width, &stored.height, &stored.channels, 4);
    if (pixels && (!is_jpeg || dv_jpeg_read(data, size, &stored, pixels)) &&
        dv_shape_positions(stored) == positions)
        return pixels;
    free(pixels);
    return NULL;
}

static bool refuse_damaged(const char *path, GError **error)
{
    return dv_refuse(error, _("%s: The image is cut short or damaged. Save or copy it again."), path);
}

bool dv_image_measure(GBytes *bytes, const char *path, DvShape *shape, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    DvShape stored = {0};
    if (!dv_image_is_known(bytes))
        return dv_refuse(error, _("%s: This is not a PNG, JPEG or BMP image. Save it as one."), path);
    if (!measure_stored(bytes, &stored))
        return refuse_damaged(path, error);
    if ((double)stored.width * stored.height > DV_MAX_PIXELS)
        return dv_refuse(error, _("%s: The image has over %d million pixels. Scale it down."), path,
                         DV_MAX_PIXELS / 1000000);
    const bool turned = dv_exif_get_orientation(data, size) >= 5;
    *shape = (DvShape){turned ? stored.width : stored.height, turned ? stored.height : stored.width,
                       stored.channels < 3 ? 1 : 3};
    return true;
}

/* Stands a decoded picture upright, and lays it over black. `shape` is the upright one. Free the result. */
static guint8 *stand_up(const guint8 *decoded, DvShape shape, int orientation)
{
    const bool turned = orientation >= 5;
    const bool flips_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flips_y = orientation == 3 || orientation == 4 || orientation >= 7;
    guint8 *upright = g_malloc0(dv_shape_size(shape));
    guint8 *to = upright;
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const gsize u = flips_x ? shape.width - 1 - x : x;
            const gsize v = flips_y ? shape.height - 1 - y : y;
            const guint8 *from = decoded + 4 * (turned ? u * shape.height + v : v * shape.width + u);
            const int grey = (19595 * from[0] + 38470 * from[1] + 7471 * from[2] + 0x8000) >>
                             16; /* ITU-R 601, as in Pillow */
            for (int c = 0; c < shape.channels; c++)
                *to++ = ((shape.channels == 1 ? grey : from[c]) * from[3] + 127) / 255;
        }
    }
    return upright;
}

bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, DvFit fit, float *pixels, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    DvShape own = {0};
    if (!dv_image_measure(bytes, path, &own, error))
        return false;
    own.channels = shape.channels;
    if (fit == DV_FIT_EXACT && !dv_shape_equal(own, shape))
        return dv_refuse(error, _("%s: The image is %d×%d, and the models take %d×%d. Resize it."), path,
                         own.width, own.height, shape.width, shape.height);
    if (dv_shape_positions(own) > 1 << 20 && !dv_check_memory(16.0 * dv_shape_positions(own), error))
        return dv_error_name_file(error, path);

    guint8 *decoded = decode_stored(bytes, dv_shape_positions(own));
    g_autofree guint8 *upright = decoded ? stand_up(decoded, own, dv_exif_get_orientation(data, size)) : NULL;
    free(decoded);
    if (!upright)
        return refuse_damaged(path, error);
    if (!dv_shape_equal(own, shape))
        dv_resize(upright, own, fit, pixels, shape);
    for (int i = 0; dv_shape_equal(own, shape) && i < dv_shape_size(shape); i++)
        pixels[i] = upright[i];
    return true;
}

bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    return bytes && dv_image_decode(bytes, path, shape, DV_FIT_EXACT, pixels, error);
}

static void append(void *array, void *data, int size)
{
    g_byte_array_append(array, data, (guint)size);
}

static void append_chunk(GByteArray *png, const char *type, const guint8 *data, guint size)
{
    g_byte_array_append(png, (const guint8 *)&(guint32){GUINT32_TO_BE(size)}, 4);
    g_byte_array_append(png, (const guint8 *)type, 4);
    g_byte_array_append(png, data, size);
    const guint32 checksum = (guint32)crc32(0, png->data + png->len - size - 4, size + 4);
    g_byte_array_append(png, (const guint8 *)&(guint32){GUINT32_TO_BE(checksum)}, 4);
}

/* The rows, each after a filter byte of 0, as one stored block of a zlib stream. */
static void append_stored(GByteArray *png, DvShape shape, const guint8 *bytes)
{
    const int row = shape.width * shape.channels;
    const int size = (row + 1) * shape.height;
    guint8 header[13] = {[8] = 8, [9] = shape.channels == 3 ? 2 : 0}; /* Bits, and colour or grey */
    memcpy(header, (const guint32[]){GUINT32_TO_BE(shape.width), GUINT32_TO_BE(shape.height)}, 8);
    guint8 stream[MOST_STORED_BYTES + 11] = {
        0x78, 1, 1, size & 255, size >> 8, ~size & 255, ~size >> 8 & 255};
    guint8 *rows = stream + 7;
    for (int y = 0; y < shape.height; y++)
        memcpy(rows + y * (row + 1) + 1, bytes + y * row, row);
    const guint32 checksum = (guint32)adler32(1, rows, size);
    memcpy(rows + size, &(guint32){GUINT32_TO_BE(checksum)}, 4);

    g_byte_array_append(png, (const guint8 *)"\x89PNG\r\n\x1a\n", 8);
    append_chunk(png, "IHDR", header, sizeof header);
    append_chunk(png, "IDAT", stream, size + 11);
    append_chunk(png, "IEND", header, 0);
}

GBytes *dv_image_encode_png(DvShape shape, const float *pixels)
{
    g_autofree guint8 *bytes = g_malloc(dv_shape_size(shape));
    for (int i = 0; i < dv_shape_size(shape); i++)
        bytes[i] = (guint8)pixels[i];

    GByteArray *png = g_byte_array_new();
    if (dv_shape_size(shape) + shape.height <= MOST_STORED_BYTES)
        append_stored(png, shape, bytes);
    else if (!stbi_write_png_to_func(append, png, shape.width, shape.height, shape.channels, bytes, 0))
        g_assert_not_reached();
    return g_byte_array_free_to_bytes(png);
}
