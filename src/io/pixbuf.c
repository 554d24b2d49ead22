#include "io/pixbuf.h"

#include <gdk-pixbuf/gdk-pixbuf.h>

bool dv_pixbuf_has_loader(const char *type)
{
    g_autoptr(GSList) formats = gdk_pixbuf_get_formats();
    bool found = false;
    for (const GSList *format = formats; format && !found; format = format->next) {
        g_auto(GStrv) types = gdk_pixbuf_format_get_mime_types(format->data);
        found = g_strv_contains((const char *const *)types, type);
    }
    return found;
}

bool dv_pixbuf_decode(DvSpan file, const char *type, DvRaster *raster)
{
    /* Some loaders need a place for their error. */
    g_autoptr(GError) error = NULL;
    g_autoptr(GdkPixbufLoader) loader = gdk_pixbuf_loader_new_with_mime_type(type, &error);
    /* The loader of PNM drops a last number that no white space follows. */
    const gsize line_end = g_str_has_suffix(type, "anymap");
    if (!loader || !gdk_pixbuf_loader_write(loader, file.data, file.size, &error) ||
        (line_end && !gdk_pixbuf_loader_write(loader, (const guchar *)"\n", line_end, &error)) ||
        !gdk_pixbuf_loader_close(loader, &error))
        return false;
    GdkPixbuf *pixbuf = gdk_pixbuf_loader_get_pixbuf(loader);
    if (!pixbuf || (double)gdk_pixbuf_get_width(pixbuf) * gdk_pixbuf_get_height(pixbuf) >
                       dv_shape_positions(raster->shape))
        return false;

    const char *turn = gdk_pixbuf_get_option(pixbuf, "orientation");
    if (turn && *turn >= '1' && *turn <= '8')
        raster->orientation = *turn - '0';
    raster->shape = (DvShape){gdk_pixbuf_get_height(pixbuf), gdk_pixbuf_get_width(pixbuf),
                              gdk_pixbuf_get_n_channels(pixbuf)};
    raster->stride = gdk_pixbuf_get_rowstride(pixbuf);
    raster->pixels =
        g_bytes_new_with_free_func(gdk_pixbuf_read_pixels(pixbuf), gdk_pixbuf_get_byte_length(pixbuf),
                                   g_object_unref, g_object_ref(pixbuf));
    return true;
}
