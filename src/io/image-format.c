#include "io/image-format.h"

#include <math.h>
#include <stb/stb_image.h>

#include "base/limits.h"
#include "base/text.h"
#include "io/exif.h"
#include "io/jpeg.h"
#include "io/pixbuf.h"

/* ---- PNG and BMP ---- */

static bool measure_with_stb(DvSpan file, DvImageHeader *header)
{
    DvShape shape = {0};
    if (!stbi_info_from_memory(file.data, (int)file.size, &shape.width, &shape.height, &shape.channels) ||
        shape.width < 1 || shape.height == G_MININT)
        return false;
    header->width = shape.width;
    header->height = ABS(shape.height); /* A BMP's is negative if its rows run downward */
    return true;
}

static bool decode_with_stb(DvSpan file, DvRaster *raster)
{
    DvShape got = {0};
    guint8 *pixels =
        stbi_load_from_memory(file.data, (int)file.size, &got.width, &got.height, &got.channels, 4);
    if (pixels)
        raster->pixels = g_bytes_new_with_free_func(pixels, (gsize)4 * got.width * got.height, free, pixels);
    return pixels && got.width == raster->shape.width && got.height == raster->shape.height;
}

static bool is_png(DvSpan head)
{
    return dv_span_holds(head, 0, "\x89PNG");
}

static bool read_png(DvSpan file, DvImageHeader *header)
{
    file.big_endian = true;
    for (gsize at = 8; at + 8 <= file.size; at += 12 + dv_span_read(file, at, 4)) {
        if (dv_span_holds(file, at + 4, "eXIf") && !header->orientation)
            header->orientation = dv_exif_get_orientation(dv_span_from(file, at + 8));
        header->has_more_frames |= dv_span_holds(file, at + 4, "acTL") && dv_span_read(file, at + 8, 4) > 1;
    }
    return measure_with_stb(file, header);
}

static bool is_bmp(DvSpan head)
{
    return dv_span_holds(head, 0, "BM") && head.size >= 18 && dv_span_read(head, 15, 3) == 0;
}

/* stb fills in what a BMP file lacks, and says nothing. */
static bool read_bmp(DvSpan file, DvImageHeader *header)
{
    const double bits = file.size < 30 ? 1 : file.data[file.data[14] == 12 ? 24 : 28];
    return measure_with_stb(file, header) &&
           (double)dv_span_read(file, 10, 4) +
                   (double)header->height * 4 * ceil((double)header->width * bits / 32) <=
               (double)file.size + 3;
}

/* ---- JPEG ---- */

static bool is_jpeg(DvSpan head)
{
    return dv_span_holds(head, 0, "\xff\xd8\xff");
}

static bool read_jpeg(DvSpan file, DvImageHeader *header)
{
    file.big_endian = true;
    for (gsize at = 2; dv_span_holds(file, at, "\xff") && !dv_span_holds(file, at, "\xff\xda");
         at += 2 + dv_span_read(file, at + 2, 2))
        if (dv_span_holds(file, at, "\xff\xe1") && dv_span_holds(file, at + 4, "Exif") &&
            !header->orientation)
            header->orientation = dv_exif_get_orientation(dv_span_from(file, at + 10));
    DvShape shape = {0};
    const bool read = dv_jpeg_read(file.data, file.size, &shape, NULL);
    header->width = shape.width;
    header->height = shape.height;
    return read;
}

static bool decode_jpeg(DvSpan file, DvRaster *raster)
{
    guint8 *pixels = g_try_malloc0(dv_shape_size(raster->shape));
    if (pixels)
        raster->pixels = g_bytes_new_take(pixels, dv_shape_size(raster->shape));
    return pixels && dv_jpeg_read(file.data, file.size, &(DvShape){0}, pixels);
}

/* ---- WebP ---- */

static bool is_webp(DvSpan head)
{
    return dv_span_holds(head, 0, "RIFF") && dv_span_holds(head, 8, "WEBP");
}

static bool read_webp(DvSpan file, DvImageHeader *header)
{
    if (dv_span_holds(file, 12, "VP8X")) {
        header->width = dv_span_read(file, 24, 3) + 1;
        header->height = dv_span_read(file, 27, 3) + 1;
    } else if (dv_span_holds(file, 12, "VP8L")) {
        header->width = (dv_span_read(file, 21, 4) & 0x3fff) + 1;
        header->height = (dv_span_read(file, 21, 4) >> 14 & 0x3fff) + 1;
    } else if (dv_span_holds(file, 12, "VP8 ")) {
        header->width = dv_span_read(file, 26, 2) & 0x3fff;
        header->height = dv_span_read(file, 28, 2) & 0x3fff;
    }
    for (gsize at = 12; at + 8 <= file.size; at += 8 + (dv_span_read(file, at + 4, 4) + 1) / 2 * 2) {
        if (dv_span_holds(file, at, "EXIF"))
            header->orientation = dv_exif_get_orientation(
                dv_span_from(file, at + (dv_span_holds(file, at + 8, "Exif") ? 14 : 8)));
    }
    /* The loader does not fail cleanly on a damaged animation. */
    if (dv_span_holds(file, 12, "VP8X") && dv_span_read(file, 20, 1) & 2)
        header->obstacle = _("This WebP file is an animation. Save one of its frames as a picture.");
    return dv_span_read(file, 4, 4) + 8 <= file.size;
}

/* ---- TIFF ---- */

static bool is_tiff(DvSpan head)
{
    head.big_endian = dv_span_holds(head, 0, "MM");
    const gsize version = dv_span_read(head, 2, 2);
    return (head.big_endian || dv_span_holds(head, 0, "II")) && (version == 42 || version == 43);
}

/* The loader would take signed numbers for unsigned ones, and drop the channels that it has no use for. Of
 * grey pictures with two bytes to a pixel, it shears those in tiles, and gets opacity right in only one
 * layout. */
static bool is_plain_tiff(DvSpan file, bool is_grey)
{
    const gsize bits = dv_exif_get(file, DV_TAG_BITS, 1);
    const gsize samples = dv_exif_get(file, DV_TAG_SAMPLES, 1);
    const gsize tile = dv_exif_get(file, DV_TAG_TILE_WIDTH, 0);
    if (dv_exif_get(file, DV_TAG_SAMPLE_FORMAT, 1) != 1 || bits > 16 || samples > (is_grey ? 2 : 4))
        return false;
    if (is_grey && bits * samples > 8 && tile > 0 && dv_exif_get(file, DV_TAG_WIDTH, 0) % tile != 0)
        return false;
    return samples != 2 || (bits == 8 && dv_exif_get(file, DV_TAG_PLANES, 1) == 1);
}

static bool read_tiff(DvSpan file, DvImageHeader *header)
{
    const gsize colours = dv_exif_get(file, DV_TAG_COLOURS, 1); /* 0 and 1 are grey, and 2 is RGB */
    *header = (DvImageHeader){
        dv_exif_get(file, DV_TAG_WIDTH, 0),
        dv_exif_get(file, DV_TAG_HEIGHT, 0),
        .is_premultiplied = colours == 2 || dv_exif_get(file, DV_TAG_EXTRA_SAMPLES, 0) == 1,
        .has_more_frames = dv_exif_has_more(file),
    };
    /* The loader has made any flip, and says which turn is left. Here it only has to swap the sides. */
    header->orientation = dv_exif_get_orientation(file) >= 5 ? 5 : 1;
    if (!is_plain_tiff(file, colours < 2))
        header->obstacle =
            _("This TIFF holds floats, signed or 32-bit numbers, or channels or tiles that cannot "
              "be read exactly. Save it as a PNG, or as a .npy array.");
    if (dv_exif_get(file, DV_TAG_SUBFILE, 0) & 1 || dv_span_holds(file, 8, "CR\2"))
        header->obstacle =
            _("Its first image is only a preview, as in a camera's raw file. Export the picture "
              "as a JPEG or PNG.");
    /* A tile is held whole, however little of it the picture uses. */
    return (double)dv_exif_get(file, DV_TAG_TILE_WIDTH, 0) *
               (double)dv_exif_get(file, DV_TAG_TILE_HEIGHT, 0) <=
           MAX(2.0 * (double)header->width * (double)header->height, 1 << 22);
}

/* ---- GIF ---- */

static bool is_gif(DvSpan head)
{
    return dv_span_holds(head, 0, "GIF87a") || dv_span_holds(head, 0, "GIF89a");
}

static gsize measure_palette(gsize flags)
{
    return flags & 0x80 ? 6U << (flags & 7) : 0;
}

/* The loader would fill in a frame that is cut short, and make room for one that is larger than the picture.
 */
static bool read_gif(DvSpan file, DvImageHeader *header)
{
    header->width = dv_span_read(file, 6, 2);
    header->height = dv_span_read(file, 8, 2);
    gsize at = 13 + measure_palette(dv_span_read(file, 10, 1));
    int frames = 0;
    for (; dv_span_holds(file, at, ",") || dv_span_holds(file, at, "!"); at++) {
        const bool is_frame = dv_span_holds(file, at, ",");
        const gsize width = dv_span_read(file, at + 5, 2);
        const gsize height = dv_span_read(file, at + 7, 2);
        if (is_frame && (width * height == 0 || width > header->width || height > header->height))
            return false;
        frames += is_frame;
        at += is_frame ? 11 + measure_palette(dv_span_read(file, at + 9, 1)) : 2;
        while (dv_span_read(file, at, 1) > 0)
            at += 1 + dv_span_read(file, at, 1);
    }
    header->has_more_frames = frames > 1;
    return frames > 0 && dv_span_holds(file, at, ";");
}

/* ---- PNM ---- */

static bool is_pnm(DvSpan head)
{
    return head.size > 3 && head.data[0] == 'P' && head.data[1] >= '1' && head.data[1] <= '6' &&
           g_ascii_isspace(head.data[2]) &&
           (g_ascii_isdigit(head.data[3]) || g_ascii_isspace(head.data[3]) || head.data[3] == '#');
}

/* Moves to the next digit. Returns whether there is one. */
static bool find_digit(DvSpan file, gsize *at)
{
    for (bool remark = false; *at < file.size && (remark || !g_ascii_isdigit(file.data[*at])); ++*at)
        remark = file.data[*at] == '#' || (remark && file.data[*at] != '\n');
    return *at < file.size;
}

static gsize read_pnm_number(DvSpan file, gsize *at)
{
    gsize number = 0;
    for (find_digit(file, at); *at < file.size && g_ascii_isdigit(file.data[*at]); ++*at)
        number = MIN(10 * number + file.data[*at] - '0', DV_MAX_PIXELS + 1);
    return number;
}

/* P1 to P3 hold bits, greys and colours as text, and P4 to P6 as bytes. The loader would fill in what is
 * missing. */
static bool read_pnm(DvSpan file, DvImageHeader *header)
{
    const int kind = file.data[1] - '0';
    gsize at = 2;
    header->width = read_pnm_number(file, &at);
    header->height = read_pnm_number(file, &at);
    const gsize white = kind % 3 == 1 ? 1 : read_pnm_number(file, &at);
    gsize values =
        header->height * (kind == 4 ? (header->width + 7) / 8 : header->width * (kind % 3 ? 1 : 3));
    if (kind > 3) {
        const gsize end = at + 1 + values * (white > 255 ? 2 : 1);
        header->has_more_frames = is_pnm(dv_span_from(file, end));
        return end <= file.size;
    }
    for (; values > 0 && find_digit(file, &at); values--)
        if ((kind == 1 ? (gsize)(file.data[at++] - '0') : read_pnm_number(file, &at)) > white)
            return false;
    return values == 0;
}

/* ---- AVIF and HEIC ---- */

static bool is_avif(DvSpan head)
{
    return dv_span_holds(head, 4, "ftypavi");
}

static bool is_heic(DvSpan head)
{
    return dv_span_holds(head, 4, "ftyphei") || dv_span_holds(head, 4, "ftyphev") ||
           dv_span_holds(head, 4, "ftypmif1") || dv_span_holds(head, 4, "ftypmsf1");
}

/* The contents of the first box of that type; or nothing. */
static DvSpan find_box(DvSpan boxes, const char *type)
{
    for (gsize at = 0, size = 0; (size = dv_span_read(boxes, at, 4)) >= 8; at += size)
        if (dv_span_holds(boxes, at + 4, type) && dv_span_reaches(boxes, at, size))
            return (DvSpan){boxes.data + at + 8, size - 8, true};
    return (DvSpan){0};
}

/* The properties belong to the picture, and to its tiles and previews, which are smaller. The loader turns
 * it. */
static bool read_heif(DvSpan file, DvImageHeader *header)
{
    file.big_endian = true;
    const DvSpan properties = find_box(find_box(dv_span_from(find_box(file, "meta"), 4), "iprp"), "ipco");
    const bool turned = dv_span_read(find_box(properties, "irot"), 0, 1) % 2;
    for (gsize at = 0, size = 0; (size = dv_span_read(properties, at, 4)) >= 8; at += size) {
        if (dv_span_holds(properties, at + 4, "ispe")) {
            header->width = MAX(header->width, dv_span_read(properties, at + (turned ? 16 : 12), 4));
            header->height = MAX(header->height, dv_span_read(properties, at + (turned ? 12 : 16), 4));
        }
    }
    header->has_more_frames = find_box(file, "moov").size > 0;
    return true;
}

/* ---- The table ---- */

#define ENDINGS(...) ((const char *const[]){__VA_ARGS__, NULL})

static const DvImageFormat formats[] = {
    {"PNG", ENDINGS("png"), is_png, read_png, .decode = decode_with_stb},
    {"JPEG", ENDINGS("jpg", "jpeg"), is_jpeg, read_jpeg, .decode = decode_jpeg},
    {"BMP", ENDINGS("bmp"), is_bmp, read_bmp, .decode = decode_with_stb},
    {"WebP", ENDINGS("webp"), is_webp, read_webp, .type = "image/webp", "webp-pixbuf-loader"},
    {"TIFF", ENDINGS("tif", "tiff"), is_tiff, read_tiff, .type = "image/tiff", "libgdk-pixbuf-2.0-0"},
    {"GIF", ENDINGS("gif"), is_gif, read_gif, .type = "image/gif", "libgdk-pixbuf-2.0-0"},
    {"PNM", ENDINGS("pbm", "pgm", "ppm", "pnm"), is_pnm, read_pnm, .type = "image/x-portable-anymap",
     "libgdk-pixbuf-2.0-0"},
    {"AVIF", ENDINGS("avif"), is_avif, read_heif, .type = "image/avif", "heif-gdk-pixbuf"},
    {"HEIC", ENDINGS("heic", "heif"), is_heic, read_heif, .type = "image/heif", "heif-gdk-pixbuf"},
};

const DvImageFormat *dv_image_format_recognise(GBytes *head)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i].recognise(dv_span_of(head)))
            return &formats[i];
    return NULL;
}

const DvImageFormat *dv_image_format_for_ending(const char *path)
{
    for (gsize i = 0; i < G_N_ELEMENTS(formats); i++)
        if (dv_text_has_ending(path, formats[i].endings))
            return &formats[i];
    return NULL;
}

bool dv_image_format_check_loader(const DvImageFormat *format, const char *path, GError **error)
{
    return format->decode || dv_pixbuf_has_loader(format->type) ||
           dv_refuse(error,
                     _("%s: This system has no loader for %s images. Install one for gdk-pixbuf (on Debian, "
                       "%s), or save the image as a PNG."),
                     path, format->name, format->package);
}
