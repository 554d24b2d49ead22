#include "export/animation.h"

#include <gif_lib.h>

#include "export/figure.h"

enum {
    MOST_PICTURES = 100,
    STEP_DELAY = 25, /* In hundredths of a second */
    END_DELAY = 250,
    N_BINS = 1 << 18, /* Six bits a channel */
};

/* The colours of one picture that fall into one bin. */
typedef struct {
    uint32_t color; /* The first of them */
    int count;
    int distance; /* To the nearest colour of the palette so far, squared */
    int nearest;
} Bin;

static int bin_of(uint32_t pixel)
{
    return (int)((pixel >> 18 & 63) << 12 | (pixel >> 10 & 63) << 6 | (pixel >> 2 & 63));
}

static int measure_distance(uint32_t a, uint32_t b)
{
    int sum = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        const int difference = (int)(a >> shift & 255) - (int)(b >> shift & 255);
        sum += difference * difference;
    }
    return sum;
}

/* Each next colour of the palette is the one whose pixels are worst served so far. */
static void choose_palette(GArray *bins, GifColorType palette[256])
{
    Bin *first = &g_array_index(bins, Bin, 0);
    for (int n = 0; n < 256; n++) {
        const Bin *worst = first;
        for (const Bin *bin = first; bin < first + bins->len; bin++)
            worst = (double)bin->count * bin->distance > (double)worst->count * worst->distance ? bin : worst;
        const uint32_t color = worst->color;
        palette[n] = (GifColorType){color >> 16 & 255, color >> 8 & 255, color & 255};
        for (Bin *bin = first; bin < first + bins->len; bin++) {
            const int distance = measure_distance(bin->color, color);
            bin->nearest = distance < bin->distance ? n : bin->nearest;
            bin->distance = MIN(distance, bin->distance);
        }
    }
}

static bool put_picture(GifFileType *gif, cairo_surface_t *image, int delay)
{
    const int width = cairo_image_surface_get_width(image);
    const int height = cairo_image_surface_get_height(image);
    g_autofree uint32_t *pixels =
        g_memdup2(cairo_image_surface_get_data(image), sizeof(uint32_t) * width * height);
    g_autofree guint *places = g_new0(guint, N_BINS); /* In `bins`, from 1 */
    g_autoptr(GArray) bins = g_array_new(false, false, sizeof(Bin));
    for (int i = 0; i < width * height; i++) {
        guint *place = &places[bin_of(pixels[i])];
        if (*place == 0)
            *place = g_array_append_vals(bins, &(Bin){.color = pixels[i], .distance = G_MAXINT}, 1)->len;
        g_array_index(bins, Bin, *place - 1).count++;
    }

    GifColorType palette[256];
    GifByteType control[4];
    choose_palette(bins, palette);
    g_autofree GifPixelType *indices = g_malloc((gsize)width * height);
    for (int i = 0; i < width * height; i++)
        indices[i] = g_array_index(bins, Bin, places[bin_of(pixels[i])] - 1).nearest;
    EGifGCBToExtension(&(GraphicsControlBlock){DISPOSE_DO_NOT, false, delay, NO_TRANSPARENT_COLOR}, control);
    return EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, sizeof control, control) &&
           EGifPutImageDesc(gif, 0, 0, width, height, false, &(ColorMapObject){256, 8, false, palette}) &&
           EGifPutLine(gif, indices, width * height);
}

static bool put_header(GifFileType *gif, cairo_surface_t *image)
{
    EGifSetGifVersion(gif, true);
    return EGifPutScreenDesc(gif, cairo_image_surface_get_width(image), cairo_image_surface_get_height(image),
                             8, 0, NULL) &&
           EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE) &&
           EGifPutExtensionBlock(gif, 11, "NETSCAPE2.0") && EGifPutExtensionBlock(gif, 3, "\1\0\0") &&
           EGifPutExtensionTrailer(gif); /* Loop for ever */
}

static int append(GifFileType *gif, const GifByteType *data, int length)
{
    g_byte_array_append(gif->UserData, data, length);
    return length;
}

GBytes *dv_animation_encode(const GPtrArray *frames, GCancellable *cancellable, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    GifFileType *gif = EGifOpen(bytes, append, NULL);
    const int last = (int)frames->len - 1;
    const int count = MIN(last + 1, MOST_PICTURES);
    bool ok = gif != NULL;
    for (int i = 0; ok && i < count && !g_cancellable_is_cancelled(cancellable); i++) {
        g_autoptr(DvFigure) figure = dv_figure_of_step(frames, (int)((gint64)i * last / MAX(count - 1, 1)));
        cairo_surface_t *image = dv_figure_render(figure, 1);
        const int delay = i == count - 1 ? END_DELAY : i == 0 ? 3 * STEP_DELAY : STEP_DELAY;
        ok = (i > 0 || put_header(gif, image)) && put_picture(gif, image, delay);
        cairo_surface_destroy(image);
    }
    ok = gif && EGifCloseFile(gif, NULL) && ok;
    if (!ok)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED, _("There is not the memory to make the animation."));
    return ok && !g_cancellable_set_error_if_cancelled(cancellable, error)
               ? g_byte_array_free_to_bytes(g_steal_pointer(&bytes))
               : NULL;
}
