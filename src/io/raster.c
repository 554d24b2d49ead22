#include "io/raster.h"

#include <string.h>

void dv_raster_clear(DvRaster *raster)
{
    g_clear_pointer(&raster->pixels, g_bytes_unref);
}

DvShape dv_raster_measure(const DvRaster *raster, int channels)
{
    const DvShape stored = raster->shape;
    return raster->orientation >= 5 ? (DvShape){stored.width, stored.height, channels}
                                    : (DvShape){stored.height, stored.width, channels};
}

bool dv_raster_flatten(const DvRaster *raster, int channels, int ground, guint8 *values)
{
    const DvShape shape = dv_raster_measure(raster, channels);
    const guint8 *pixels = g_bytes_get_data(raster->pixels, NULL);
    const int orientation = raster->orientation;
    const bool flips_x = orientation == 2 || orientation == 3 || orientation == 6 || orientation == 7;
    const bool flips_y = orientation == 3 || orientation == 4 || orientation >= 7;
    const gsize size = raster->shape.channels;
    const gsize across = orientation >= 5 ? raster->stride : size;
    const gsize down = orientation >= 5 ? size : raster->stride;
    const gssize step = flips_x ? -(gssize)across : (gssize)across;
    const bool is_premultiplied = raster->is_premultiplied;
    int least = 255;
    int most = 0;
    for (int y = 0; y < shape.height; y++) {
        const guint8 *row =
            pixels + down * (flips_y ? shape.height - 1 - y : y) + across * (flips_x ? shape.width - 1 : 0);
        for (int x = 0; x < shape.width; x++) {
            const guint8 *from = row + step * x;
            const int opacity = size == 4 ? from[3] : 255;
            if (channels == 1) /* ITU-R 601, as in Pillow */
                *values = (19595 * from[0] + 38470 * from[1] + 7471 * from[2] + 0x8000) >> 16;
            else
                memcpy(values, from, 3);
            for (int c = 0; opacity < 255 && c < channels; c++) {
                const int own = values[c] * (is_premultiplied ? 255 : opacity);
                values[c] = MIN((own + ground * (255 - opacity) + 127) / 255, 255);
            }
            values += channels;
            least = MIN(least, opacity);
            most = MAX(most, opacity);
        }
    }
    return least < most / 2;
}
