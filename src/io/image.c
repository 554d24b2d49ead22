#include "io/image.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <stb/stb_image_write.h>
#include <zlib.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/memory-gate.h"
#include "io/image-format.h"
#include "io/pixbuf.h"

/* A picture this small takes one block of a disk either way, and compressing it would slow a campaign by a
 * tenth. */
#define MOST_STORED_BYTES 3900

/* Ink is dark if none of it reaches this grey level over black. */
#define DARK_INK 64

struct DvImageReader {
    DvShape shape;
    DvFraming framing;
    bool shows_ink;
    /* A file must be read before the size of its picture is known, so a thread passes these in turn. */
    DvMemoryGate *files, *decoders;
};

static bool refuse_damaged(const char *path, GError **error)
{
    return dv_refuse(error, _("%s: The image is cut short or damaged. Save or copy it again."), path);
}

/* Sets all of a raster but its pixels. */
static const DvImageFormat *read_header(GBytes *bytes, const char *path, DvRaster *raster,
                                        const char **remark, GError **error)
{
    const DvImageFormat *format = dv_image_format_recognise(bytes);
    DvImageHeader header = {0};
    if (!format)
        return dv_refuse_null(
            error,
            _("%s: This is not a PNG, JPEG, BMP, WebP, TIFF, GIF, PNM, AVIF or HEIC image. Save it as one."),
            path);
    if (!dv_image_format_check_loader(format, path, error))
        return NULL;
    if (!format->read_header(dv_span_of(bytes), &header) || header.width == 0 || header.height == 0) {
        refuse_damaged(path, error);
        return NULL;
    }
    if (header.obstacle)
        return dv_refuse_null(error, "%s: %s", path, header.obstacle);
    if ((double)header.width * (double)header.height > DV_MAX_PIXELS)
        return dv_refuse_null(error, _("%s: The image has over %d million pixels. Scale it down."), path,
                              DV_MAX_PIXELS / 1000000);
    if (header.has_more_frames)
        *remark = _("The file holds several images, and only the first is used.");
    *raster = (DvRaster){NULL,
                         {(int)header.height, (int)header.width, 4},
                         4 * header.width,
                         header.orientation,
                         header.is_premultiplied};
    return format;
}

bool dv_image_measure(GBytes *bytes, const char *path, DvShape *shape, GError **error)
{
    DvRaster raster = {0};
    if (!read_header(bytes, path, &raster, &(const char *){NULL}, error))
        return false;
    *shape = dv_raster_measure(&raster, 3);
    return true;
}

static bool is_dark(const guint8 *values, int count)
{
    for (int i = 0; i < count; i++)
        if (values[i] >= DARK_INK)
            return false;
    return true;
}

/* Fails only for lack of memory. */
static bool fit_raster(const DvImageReader *reader, const DvRaster *raster, float *pixels,
                       const char **remark)
{
    const DvShape own = dv_raster_measure(raster, reader->shape.channels);
    g_autofree guint8 *upright = g_try_malloc0(dv_shape_size(own));
    if (!upright)
        return false;
    if (dv_raster_flatten(raster, own.channels, 0, upright) && reader->shows_ink &&
        is_dark(upright, dv_shape_size(own))) {
        dv_raster_flatten(raster, own.channels, 255, upright);
        *remark = _("The image is dark ink on a transparent ground, so it was laid over white. If the models "
                    "expect light ink on black, save it that way.");
    }
    if (!dv_shape_equal(own, reader->shape))
        dv_resize(upright, own, reader->framing, pixels, reader->shape);
    for (int i = 0; dv_shape_equal(own, reader->shape) && i < dv_shape_size(own); i++)
        pixels[i] = upright[i];
    return true;
}

static bool decode(const DvImageReader *reader, GBytes *bytes, const char *path, float *pixels,
                   const char **remark, GError **error)
{
    DvRaster planned = {0};
    const DvImageFormat *format = read_header(bytes, path, &planned, remark, error);
    if (!format)
        return false;
    const DvShape own = dv_raster_measure(&planned, reader->shape.channels);
    if (reader->framing.fit == DV_FIT_EXACT && !dv_shape_equal(own, reader->shape))
        return dv_refuse(error, _("%s: The image is %d×%d, and the models take %d×%d. Resize it."), path,
                         own.width, own.height, reader->shape.width, reader->shape.height);

    /* The decoder's own buffers and its result, the upright copy, and the lines that resizing holds. */
    const gsize need = (gsize)16 * dv_shape_positions(own) + (gsize)20 * MAX(own.width, own.height);
    if (need > 1 << 24 && !dv_check_memory((double)need, error))
        return dv_error_name_file(error, path);
    g_auto(DvMemoryPass) pass G_GNUC_UNUSED = dv_memory_gate_enter(reader->decoders, need);
    g_auto(DvRaster) raster = planned;
    const DvSpan file = dv_span_of(bytes);
    errno = 0;
    if ((format->decode ? format->decode(file, &raster) : dv_pixbuf_decode(file, format->type, &raster)) &&
        fit_raster(reader, &raster, pixels, remark))
        return true;
    if (errno == ENOMEM)
        return dv_refuse(
            error,
            _("%s: The memory ran out while the image was decoded. Use fewer threads, or scale it down."),
            path);
    return format->decode
               ? refuse_damaged(path, error)
               : dv_refuse(
                     error,
                     _("%s: The system's loader for %s cannot read this image, which is damaged or of a rare "
                       "kind. Save it again, or as a PNG."),
                     path, format->name);
}

bool dv_image_decode(GBytes *bytes, const char *path, DvShape shape, DvFit fit, float *pixels, GError **error)
{
    const char *remark = NULL;
    if (!decode(&(DvImageReader){shape, .framing.fit = fit}, bytes, path, pixels, &remark, error))
        return false;
    g_autofree char *name = remark ? g_filename_display_name(path) : NULL;
    if (remark)
        dv_warn("%s: %s", name, remark);
    return true;
}

bool dv_image_load(const char *path, DvShape shape, float *pixels, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    return bytes && dv_image_decode(bytes, path, shape, DV_FIT_EXACT, pixels, error);
}

DvImageReader *dv_image_reader_new(DvShape shape, DvFraming framing, bool shows_ink)
{
    DvImageReader *reader = g_new(DvImageReader, 1);
    *reader = (DvImageReader){shape, framing, shows_ink, dv_memory_gate_new((gsize)(dv_count_memory() / 8)),
                              dv_memory_gate_new((gsize)(dv_count_memory() / 2))};
    return reader;
}

void dv_image_reader_free(DvImageReader *reader)
{
    dv_memory_gate_free(reader->files);
    dv_memory_gate_free(reader->decoders);
    g_free(reader);
}

bool dv_image_reader_read(DvImageReader *reader, const char *path, float *pixels, const char **remark,
                          GError **error)
{
    GStatBuf status;
    g_auto(DvMemoryPass) pass G_GNUC_UNUSED =
        dv_memory_gate_enter(reader->files, g_stat(path, &status) == 0 ? status.st_size : 0);
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    return bytes && decode(reader, bytes, path, pixels, remark, error);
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
