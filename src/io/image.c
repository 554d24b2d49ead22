#include "io/image.h"

#ifdef DV_STB_HEADERS_ONLY
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"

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
    return starts_with(bytes, "\x89PNG") || starts_with(bytes, "\xff\xd8\xff");
}

bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, float *pixels, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    int width = 0;
    int height = 0;
    int channels = 0;

    if (!dv_image_is_known(bytes))
        return dv_refuse(error, _("%s: This is not a PNG or JPEG image. Save it as one."), path);
    const bool has_header = stbi_info_from_memory(data, (int)size, &width, &height, &channels);
    if (has_header && (width != shape.width || height != shape.height))
        return dv_refuse(error, _("%s: The image is %d×%d, and the models take %d×%d. Resize it."), path,
                         width, height, shape.width, shape.height);

    const int with_alpha = shape.channels + 1;
    guint8 *decoded =
        has_header ? stbi_load_from_memory(data, (int)size, &width, &height, &channels, with_alpha) : NULL;
    if (!decoded)
        return dv_refuse(error, _("%s: The image is cut short or damaged. Save or copy it again."), path);

    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const guint8 *from = decoded + (gsize)p * with_alpha;
        for (int c = 0; c < shape.channels; c++) {
            const int over_black = (from[c] * from[shape.channels] + 127) / 255;
            pixels[p * shape.channels + c] = (float)over_black;
        }
    }
    stbi_image_free(decoded);
    return true;
}

bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    return bytes && dv_image_decode(bytes, path, shape, pixels, error);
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
    const guint8 header[] = {0,
                             0,
                             shape.width >> 8,
                             shape.width & 255,
                             0,
                             0,
                             shape.height >> 8,
                             shape.height & 255,
                             8,
                             shape.channels == 3 ? 2 : 0,
                             0,
                             0,
                             0};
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
    if (dv_shape_size(shape) + shape.height <= MOST_STORED_BYTES) {
        append_stored(png, shape, bytes);
        return g_byte_array_free_to_bytes(png);
    }
    const bool written =
        stbi_write_png_to_func(append, png, shape.width, shape.height, shape.channels, bytes, 0);
    g_assert(written);
    return g_byte_array_free_to_bytes(png);
}
