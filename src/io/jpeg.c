#include "io/jpeg.h"

#include <setjmp.h>
#include <stdio.h>

#include <jerror.h>
#include <jpeglib.h>

/* Encoders write ten or so. Each takes a pass over the picture, however few its bytes. */
#define MOST_SCANS 64

typedef struct {
    struct jpeg_decompress_struct info; /* First, so that a callback finds the rest */
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
} Decoder;

static void G_NORETURN fail(j_common_ptr decoder)
{
    longjmp(((Decoder *)decoder)->escape, 1);
}

/* Cameras write files that draw other warnings, and lose nothing by it. */
static void on_message(j_common_ptr decoder, int level)
{
    const int code = decoder->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC)
        fail(decoder);
}

static void on_progress(j_common_ptr decoder)
{
    if (((Decoder *)decoder)->info.input_scan_number > MOST_SCANS)
        fail(decoder);
}

/* Adobe stores inks inverted, so that a product gives the light. */
static void read_rows(j_decompress_ptr info, guint8 *pixels)
{
    const bool has_inks = info->num_components == 4;
    info->out_color_space = has_inks ? JCS_CMYK : JCS_EXT_RGBA;
    jpeg_start_decompress(info);
    while (info->output_scanline < info->output_height) {
        guint8 *row = pixels + (gsize)4 * info->output_width * info->output_scanline;
        jpeg_read_scanlines(info, &row, 1);
        for (guint8 *pixel = row; has_inks && pixel < row + (gsize)4 * info->output_width; pixel += 4) {
            for (int c = 0; c < 3; c++)
                pixel[c] = (pixel[c] * pixel[3] + 127) / 255;
            pixel[3] = 255;
        }
    }
}

static bool run(Decoder *decoder, const guint8 *data, gsize size, guint8 *pixels)
{
    decoder->info.err = jpeg_std_error(&decoder->errors);
    decoder->errors.error_exit = fail;
    decoder->errors.emit_message = on_message;
    decoder->progress.progress_monitor = on_progress;
    if (setjmp(decoder->escape))
        return false;
    jpeg_create_decompress(&decoder->info);
    decoder->info.progress = &decoder->progress;
    jpeg_mem_src(&decoder->info, data, size);
    jpeg_read_header(&decoder->info, TRUE);
    if (pixels) {
        read_rows(&decoder->info, pixels);
        jpeg_finish_decompress(&decoder->info);
    }
    return true;
}

bool dv_jpeg_read(const guint8 *data, gsize size, DvShape *shape, guint8 *pixels)
{
    g_autofree Decoder *decoder = g_new0(Decoder, 1);
    const bool done = run(decoder, data, size, pixels);
    *shape = (DvShape){(int)decoder->info.image_height, (int)decoder->info.image_width,
                       decoder->info.num_components};
    jpeg_destroy_decompress(&decoder->info);
    return done;
}

GBytes *dv_jpeg_encode(DvShape shape, const guint8 *pixels, int quality)
{
    if (MAX(shape.width, shape.height) > JPEG_MAX_DIMENSION)
        return NULL;
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct info = {.err = jpeg_std_error(&errors)};
    unsigned char *data = NULL;
    unsigned long size = 0;
    jpeg_create_compress(&info);
    jpeg_mem_dest(&info, &data, &size);
    info.image_width = shape.width;
    info.image_height = shape.height;
    info.input_components = shape.channels;
    info.in_color_space = shape.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&info);
    jpeg_set_quality(&info, quality, TRUE);
    jpeg_start_compress(&info, TRUE);
    while (info.next_scanline < info.image_height) {
        JSAMPROW row = (JSAMPROW)pixels + (gsize)shape.width * shape.channels * info.next_scanline;
        jpeg_write_scanlines(&info, &row, 1);
    }
    jpeg_finish_compress(&info);
    jpeg_destroy_compress(&info);
    return g_bytes_new_with_free_func(data, size, free, data);
}
