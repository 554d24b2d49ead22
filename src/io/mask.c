#include "io/mask.h"

#include "base/file.h"
#include "base/limits.h"
#include "io/image.h"

/* A larger image is scaled down to this. */
#define LONGEST_SIDE 2048

char *dv_mask_encode(const guint8 *open, DvShape shape)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, "%dx%d", shape.width, shape.height);
    for (int start = 0, runs = 0; start < dv_shape_positions(shape); runs++) {
        int end = start;
        while (end < dv_shape_positions(shape) && (open[end] != 0) == runs % 2)
            end++;
        g_string_append_printf(text, "%c%d", runs ? ',' : ':', end - start);
        start = end;
    }
    return g_string_free(text, FALSE);
}

/* Reads a number, which `follower` or the end must follow, and moves past both. -1 if there is none. */
static int read_number(const char **text, char follower)
{
    char *end = NULL;
    const guint64 number = g_ascii_isdigit(**text) ? g_ascii_strtoull(*text, &end, 10) : G_MAXUINT64;
    if (number > DV_MAX_PIXELS || (*end && *end != follower))
        return -1;
    *text = end + (*end != '\0');
    return (int)number;
}

guint8 *dv_mask_decode(const char *text, DvShape shape)
{
    const int width = read_number(&text, 'x');
    const int height = read_number(&text, ':');
    if (width < 1 || height < 1 || (double)width * height > DV_MAX_PIXELS)
        return NULL;
    g_autofree guint8 *own = g_new0(guint8, width * height);
    for (int start = 0, runs = 0; *text; runs++) {
        const int length = read_number(&text, ',');
        if (length < 0 || length > width * height - start)
            return NULL;
        memset(own + start, runs % 2, length);
        start += length;
    }
    guint8 *open = g_new(guint8, dv_shape_positions(shape));
    for (gint64 y = 0; y < shape.height; y++)
        for (gint64 x = 0; x < shape.width; x++)
            open[y * shape.width + x] = own[(2 * y + 1) * height / (2 * shape.height) * width +
                                            (2 * x + 1) * width / (2 * shape.width)];
    return open;
}

bool dv_mask_is_valid(const char *text)
{
    g_autofree guint8 *open = dv_mask_decode(text, (DvShape){1, 1, 1});
    return open != NULL;
}

char *dv_mask_load(const char *path, GError **error)
{
    g_autoptr(GBytes) bytes = dv_file_read(path, DV_MAX_FILE_BYTES, error);
    DvShape shape = {0};
    if (!bytes || !dv_image_measure(bytes, path, &shape, error))
        return NULL;
    shape = (DvShape){MIN(shape.height, LONGEST_SIDE), MIN(shape.width, LONGEST_SIDE), 1};
    g_autofree float *greys = g_new(float, dv_shape_size(shape));
    g_autofree guint8 *open = g_new(guint8, dv_shape_size(shape));
    if (!dv_image_decode(bytes, path, shape, DV_FIT_STRETCH, greys, error))
        return NULL;
    bool any = false;
    for (int i = 0; i < dv_shape_size(shape); i++) {
        open[i] = greys[i] >= 128;
        any |= open[i];
    }
    if (any)
        return dv_mask_encode(open, shape);
    return dv_refuse_null(
        error, _("%s: The mask allows no change at all. Paint it white where the image may change."), path);
}
