#include "draw/picture.h"

/* In each half of the ramp of changes. Neighbours then differ by less than one level. */
#define RAMP_STEPS 510

DvBox dv_picture_fit(DvShape shape, DvBox room)
{
    const double zoom = MAX(0, MIN(room.width / shape.width, room.height / shape.height));
    const double width = round(zoom * shape.width);
    const double height = round(zoom * shape.height);
    return (DvBox){floor(room.x + (room.width - width) / 2), floor(room.y + (room.height - height) / 2),
                   width, height};
}

DvBox dv_picture_place(DvShape shape, DvBox box, DvRect rect)
{
    const double left = round(box.width * rect.x / shape.width);
    const double top = round(box.height * rect.y / shape.height);
    return (DvBox){box.x + left, box.y + top, round(box.width * (rect.x + rect.width) / shape.width) - left,
                   round(box.height * (rect.y + rect.height) / shape.height) - top};
}

void dv_picture_draw_part(const DvCanvas *canvas, DvBox frame, DvBox whole, const uint32_t *pixels,
                          DvShape shape)
{
    const double radius = MIN(6, frame.width / 8);
    dv_canvas_clip(canvas, frame, radius);
    dv_canvas_pixels(canvas, whole, pixels, shape.width, shape.height);
    cairo_restore(canvas->cr);

    dv_canvas_round_box(canvas, dv_box_inset(frame, 0.5), radius);
    dv_canvas_stroke(canvas, 1, dv_palette_ink(canvas->dark, 0.1));
}

static void draw_framed(const DvCanvas *canvas, DvBox box, const uint32_t *pixels, int columns, int rows)
{
    dv_picture_draw_part(canvas, box, box, pixels, (DvShape){.width = columns, .height = rows});
}

/* NaN becomes 0. */
static int to_level(float value)
{
    const float raised = value > 0 ? value + 0.5F : 0;
    return (int)(raised < 255 ? raised : 255);
}

uint32_t *dv_picture_dup_pixels(DvShape shape, const float *values)
{
    /* In two loops, since the compiler can then do the first on vectors. */
    const int size = dv_shape_size(shape);
    g_autofree guint8 *levels = g_malloc0(size);
    for (int i = 0; i < size; i++)
        levels[i] = (guint8)to_level(values[i]);

    uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    const int next = shape.channels == 3;
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        const guint8 *level = levels + p * shape.channels;
        pixels[p] = 0xff000000U | (uint32_t)(level[0] << 16 | level[next] << 8 | level[2 * next]);
    }
    return pixels;
}

/* The means of squares of `side` pixels. The last row and column of squares may be cut short. */
static float *shrink(DvShape shape, const float *values, int side, DvShape small)
{
    const int length = shape.width * shape.channels;
    float *means = g_new0(float, dv_shape_size(small));
    g_autofree float *sums = g_new(float, length);
    for (int row = 0; row < small.height; row++) {
        const int rows = MIN(side, shape.height - row * side);
        memset(sums, 0, sizeof(float) * length);
        for (int y = row * side; y < row * side + rows; y++)
            for (int i = 0; i < length; i++)
                sums[i] += values[y * length + i];
        for (int column = 0; column < small.width; column++) {
            const int columns = MIN(side, shape.width - column * side);
            const float weight = 1 / (float)(rows * columns);
            float *mean = means + (row * small.width + column) * shape.channels;
            for (int c = 0; c < shape.channels; c++) {
                float sum = 0;
                for (int x = column * side; x < column * side + columns; x++)
                    sum += sums[x * shape.channels + c];
                mean[c] = weight * sum;
            }
        }
    }
    return means;
}

void dv_picture_draw(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values)
{
    /* A thumbnail keeps about two pixels for each of its own, which a dense screen can show. */
    const int side = canvas->for_export ? 1 : (int)(shape.width / MAX(1.75 * box.width, 1));
    DvShape small = shape;
    g_autofree float *means = NULL;
    if (side > 1) {
        small.width = (shape.width + side - 1) / side;
        small.height = (shape.height + side - 1) / side;
        means = shrink(shape, values, side, small);
    }
    g_autofree uint32_t *pixels = dv_picture_dup_pixels(small, means ? means : values);
    draw_framed(canvas, box, pixels, small.width, small.height);
}

/* Each colour is worked out when it is first needed. A packed one is never 0. */
typedef struct {
    bool dark;
    uint32_t changed[2 * RAMP_STEPS + 1];
    uint32_t unchanged[256]; /* By the seed's level */
} ChangeColors;

static uint32_t color_changed(ChangeColors *colors, float share)
{
    const int step = (int)((share > -1 ? MIN(share, 1) + 1 : 0) * RAMP_STEPS + 0.5F);
    if (!colors->changed[step])
        colors->changed[step] =
            dv_color_pack(dv_palette_ramp(colors->dark, DV_RAMP_CHANGE, (double)step / RAMP_STEPS - 1));
    return colors->changed[step];
}

static uint32_t color_unchanged(ChangeColors *colors, int level)
{
    if (!colors->unchanged[level]) {
        const DvColor none = dv_palette_ramp(colors->dark, DV_RAMP_CHANGE, 0);
        const double ghost = (colors->dark ? 0.1 : -0.09) * level / 255;
        colors->unchanged[level] =
            dv_color_pack((DvColor){none.red + ghost, none.green + ghost, none.blue + ghost, 1});
    }
    return colors->unchanged[level];
}

uint32_t *dv_picture_dup_change(bool dark, DvShape shape, const float *seed, const float *input, double reach)
{
    ChangeColors colors = {.dark = dark};
    const float scale = (float)(1 / MAX(reach, 1));
    uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        float change = 0;
        for (int i = p * shape.channels; i < (p + 1) * shape.channels; i++)
            change = fabsf(input[i] - seed[i]) > fabsf(change) ? input[i] - seed[i] : change;
        pixels[p] = change != 0
                        ? color_changed(&colors, scale * change)
                        : color_unchanged(&colors, to_level(seed[p * shape.channels + shape.channels / 2]));
    }
    return pixels;
}

void dv_picture_draw_change(const DvCanvas *canvas, DvBox box, DvShape shape, const float *seed,
                            const float *input, double reach)
{
    g_autofree uint32_t *pixels = dv_picture_dup_change(canvas->dark, shape, seed, input, reach);
    draw_framed(canvas, box, pixels, shape.width, shape.height);
}

void dv_picture_draw_map(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values, DvRamp ramp,
                         double reach)
{
    g_autofree uint32_t *pixels = g_new(uint32_t, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++)
        pixels[p] = dv_color_pack(dv_palette_ramp(canvas->dark, ramp, reach > 0 ? values[p] / reach : 0));
    draw_framed(canvas, box, pixels, shape.width, shape.height);
}

void dv_picture_draw_outline(const DvCanvas *canvas, DvBox outline, bool handles)
{
    cairo_t *cr = canvas->cr;
    if (!handles) {
        dv_canvas_round_box(canvas, dv_box_inset(outline, -0.5), 0);
        dv_canvas_stroke(canvas, 1, dv_palette_ink(canvas->dark, 0.35));
        return;
    }

    /* Light over dark, so that it shows on any image. */
    for (int pass = 0; pass < 2; pass++) {
        dv_canvas_set_color(canvas, pass ? dv_palette_accent(true) : (DvColor){0, 0, 0, 0.55});
        cairo_set_line_width(cr, pass ? 2 : 4);
        dv_canvas_round_box(canvas, dv_box_inset(outline, -1), 0);
        cairo_stroke(cr);
        for (int corner = 0; corner < 4; corner++) {
            cairo_arc(cr, outline.x + (corner & 1 ? outline.width + 1 : -1),
                      outline.y + (corner & 2 ? outline.height + 1 : -1), pass ? 3.5 : 4.5, 0, 2 * G_PI);
            cairo_fill(cr);
        }
    }
}

void dv_picture_draw_mask(const DvCanvas *canvas, DvBox box, DvShape shape, const guint8 *open)
{
    for (int y = 0; y < shape.height; y++) {
        for (int x = 0; x < shape.width; x++) {
            const int start = x;
            while (x < shape.width && !open[y * shape.width + x])
                x++;
            const DvBox run =
                dv_picture_place(shape, box, (DvRect){.x = start, .y = y, .width = x - start, .height = 1});
            cairo_rectangle(canvas->cr, run.x, run.y, run.width, run.height);
        }
    }
    cairo_set_source_rgba(canvas->cr, 0.42, 0.48, 0.58, 0.62); /* Shows on black and on white */
    cairo_fill(canvas->cr);
}

void dv_picture_draw_ramp(const DvCanvas *canvas, DvBox box, DvRamp ramp)
{
    uint32_t pixels[64];
    for (int i = 0; i < 64; i++)
        pixels[i] = dv_color_pack(
            dv_palette_ramp(canvas->dark, ramp, ramp == DV_RAMP_CHANGE ? i / 31.5 - 1 : i / 63.0));
    draw_framed(canvas, box, pixels, 64, 1);
}
