#include "draw/anatomy-plot.h"

#include "draw/changes.h"
#include "draw/picture.h"

enum {
    N_PARTS = 4,
    MOST_ROWS = 14,
};

static const struct {
    DvPhase phase;
    const char *title;
} parts[N_PARTS] = {
    {DV_PHASE_FORWARD, N_("Input x")},
    {DV_PHASE_GRADIENT, N_("Raw gradient")},
    {DV_PHASE_CONSTRAINT, N_("Constrained")},
    {DV_PHASE_UPDATE, N_("New x")},
};

static double find_reach(const float *values, int size)
{
    double reach = 0;
    for (int i = 0; i < size; i++)
        reach = fmax(reach, fabsf(values[i]));
    return reach;
}

static void light(const DvCanvas *canvas, DvBox box)
{
    dv_canvas_fill_box(canvas, box, 9, dv_color_fade(dv_palette_accent(canvas->dark), 0.18));
}

/* Of each pixel's strongest channel. A few large values would leave the rest blank, so the ramp goes by
 * roots. */
static void draw_signed(const DvCanvas *canvas, DvBox box, DvShape shape, const float *values)
{
    const double reach = find_reach(values, dv_shape_size(shape));
    g_autofree float *map = g_new(float, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++) {
        float strongest = 0;
        for (int i = p * shape.channels; i < (p + 1) * shape.channels; i++)
            strongest = fabsf(values[i]) > fabsf(strongest) ? values[i] : strongest;
        map[p] = copysignf(sqrtf(fabsf(strongest)), strongest);
    }
    dv_picture_draw_map(canvas, box, shape, map, DV_RAMP_CHANGE, sqrt(reach));
}

/* Each figure follows from the one before it. */
static char *write_note(const DvAnatomy *anatomy, int part)
{
    const int size = dv_shape_size(anatomy->from->suite->input);
    const double stride = find_reach(anatomy->stride, size);
    const double step = anatomy->params.settings.step;
    if (part == 0)
        return g_strdup_printf(_("step %d"), anatomy->from->ascent->step);
    if (part == 1)
        return g_strdup_printf(_("up to ±%.2g"), find_reach(anatomy->gradient, size));
    if (part == 2)
        return g_strdup_printf(anatomy->is_scaled_by_step ? _("rescaled, up to ±%.3g")
                                                          : _("moves up to ±%.3g"),
                               anatomy->is_scaled_by_step ? stride / step : stride);
    return anatomy->is_scaled_by_step ? g_strdup_printf("%g × %.3g = ±%.3g", step, stride / step, stride)
                                      : g_strdup_printf(_("step %d"), anatomy->from->ascent->step + 1);
}

static void draw_picture(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, int part, DvPhase phase)
{
    const DvShape shape = anatomy->from->suite->input;
    const double em = canvas->em;
    const DvBox picture =
        dv_picture_fit(shape, (DvBox){box.x + 7, box.y + 7, box.width - 14, box.height - 3.2 * em - 14});
    const double y = picture.y + picture.height;
    const float *signed_values = part == 1 ? anatomy->gradient : part == 2 ? anatomy->stride : NULL;
    if (parts[part].phase == phase)
        light(canvas,
              (DvBox){picture.x - 7, picture.y - 7, picture.width + 14, picture.height + 3.2 * em + 14});
    const bool is_ahead = parts[part].phase > phase;
    const DvTextStyle style = {
        .bold = true, .size = 1.1, .room = picture.width, .strength = is_ahead ? 0.5 : 1};
    dv_canvas_text(canvas, picture.x, y + 1.1 * em, style, _(parts[part].title));
    if (is_ahead) {
        dv_canvas_fill_box(canvas, picture, 6, dv_palette_ink(canvas->dark, 0.05));
        return;
    }

    g_autofree char *note = write_note(anatomy, part);
    if (signed_values) {
        draw_signed(canvas, picture, shape, signed_values);
    } else {
        dv_picture_draw(canvas, picture, shape,
                        part == 0 ? anatomy->from->ascent->input.pixels : anatomy->moved->input.pixels);
    }
    dv_canvas_text(canvas, picture.x, y + 2.5 * em, (DvTextStyle){.strength = 0.65, .room = picture.width},
                   note);
}

/* Half the rows go to the features that move the most, and the rest to those that the raw gradient would. */
static int choose_rows(const DvAnatomy *anatomy, int most, int *rows)
{
    const int size = anatomy->from->suite->features->count;
    int count = 0;
    for (int round = 0; round < 2; round++) {
        const float *values = round == 0 ? anatomy->stride : anatomy->gradient;
        g_autofree float *sizes = g_new(float, size);
        int largest[MOST_ROWS];
        for (int i = 0; i < size; i++)
            sizes[i] = fabsf(values[i]);
        for (int i = 0; i < count; i++)
            sizes[rows[i]] = 0;
        const int found =
            dv_find_largest(sizes, size, 1, round == 0 ? (most + 1) / 2 : MAX(most - count, 1), largest);
        for (int i = 0; i < found && count < most && sizes[largest[i]] > 0; i++)
            rows[count++] = largest[i];
    }
    return count;
}

static void draw_bar(const DvCanvas *canvas, DvBox cell, double share)
{
    const double middle = round(cell.x + cell.width / 2);
    const double length = share * (cell.width / 2 - 8);
    dv_canvas_line(canvas, middle, cell.y, middle, cell.y + cell.height, dv_palette_ink(canvas->dark, 0.25));
    dv_canvas_fill_box(
        canvas,
        (DvBox){middle + MIN(length, 0), cell.y + 0.22 * cell.height, fabs(length), 0.56 * cell.height}, 2,
        dv_palette_ramp(canvas->dark, DV_RAMP_CHANGE, copysign(0.7, share)));
}

static void draw_column(const DvCanvas *canvas, DvBox cell, const DvAnatomy *anatomy, int part,
                        const int *rows, int count)
{
    const DvFeatures *features = anatomy->from->suite->features;
    const float *values = part == 1 ? anatomy->gradient : anatomy->stride;
    const double reach = MAX(find_reach(values, features->count), G_MINFLOAT);
    const DvAscent *ascent = part == 0 ? anatomy->from->ascent : anatomy->moved;
    for (int row = 0; row < count; row++) {
        cell.y += cell.height;
        if (part == 1 || part == 2) {
            draw_bar(canvas, cell, values[rows[row]] / reach);
            continue;
        }
        g_autofree char *value = dv_feature_format(features, dv_vector_get(ascent->input.vector, rows[row]));
        dv_canvas_label(canvas, cell, (DvTextStyle){.align = 0.5, .room = cell.width}, value);
    }
}

static void draw_table(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase)
{
    static const double edges[N_PARTS + 1] = {0.32, 0.45, 0.66, 0.87, 1};
    const double pitch = round(1.6 * canvas->em);
    int rows[MOST_ROWS];
    const int count = choose_rows(anatomy, CLAMP((int)(box.height / pitch) - 1, 1, MOST_ROWS), rows);
    for (int row = 0; row < count; row++)
        dv_canvas_text(canvas, box.x + 6, box.y + (row + 1.5) * pitch,
                       (DvTextStyle){.room = edges[0] * box.width - 10, .keeps_end = true},
                       anatomy->from->suite->features->all[rows[row]].name);
    for (int part = 0; part < N_PARTS; part++) {
        const DvBox head = {box.x + edges[part] * box.width, box.y,
                            (edges[part + 1] - edges[part]) * box.width, pitch};
        if (parts[part].phase == phase)
            light(canvas, (DvBox){head.x, head.y, head.width, box.height});
        const double strength = parts[part].phase > phase ? 0.5 : 1;
        const DvTextStyle style = {.align = 0.5, .bold = true, .room = head.width, .strength = strength};
        dv_canvas_label(canvas, head, style, _(parts[part].title));
        if (parts[part].phase <= phase)
            draw_column(canvas, head, anatomy, part, rows, count);
    }
}

void dv_anatomy_draw(const DvCanvas *canvas, DvBox box, const DvAnatomy *anatomy, DvPhase phase)
{
    if (anatomy->from->suite->features) {
        draw_table(canvas, box, anatomy, phase);
        return;
    }
    const double width = floor(box.width / N_PARTS);
    for (int part = 0; part < N_PARTS; part++)
        draw_picture(canvas, (DvBox){box.x + part * width, box.y, width, box.height}, anatomy, part, phase);
}
