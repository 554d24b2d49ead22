#include "io/image.h"

#ifdef DV_STB_HEADERS_ONLY
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#endif
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "base/file.h"
#include "base/limits.h"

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

GBytes *dv_image_encode_png(DvShape shape, const float *pixels)
{
    g_autofree guint8 *bytes = g_malloc(dv_shape_size(shape));
    for (int i = 0; i < dv_shape_size(shape); i++)
        bytes[i] = (guint8)pixels[i];

    GByteArray *png = g_byte_array_new();
    const bool written =
        stbi_write_png_to_func(append, png, shape.width, shape.height, shape.channels, bytes, 0);
    g_assert(written);
    return g_byte_array_free_to_bytes(png);
}
