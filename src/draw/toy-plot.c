#include "draw/toy-plot.h"

char *dv_toy_describe_program(const DvToy *toy)
{
    return g_strdup_printf(_("Lines covered: %d of %d"), __builtin_popcount(toy->lines_covered),
                           DV_TOY_LINES);
}

char *dv_toy_describe_network(const DvToy *toy)
{
    return g_strdup_printf(_("Neurons covered: %d of %d"), __builtin_popcount(toy->neurons_covered),
                           DV_TOY_NEURONS);
}

/* Takes `count`. Returns the room that is left below. */
static DvBox draw_title(const DvCanvas *canvas, DvBox box, const char *title, char *count)
{
    const double y = box.y + canvas->em;
    const double used =
        dv_canvas_text(canvas, box.x + box.width, y, (DvTextStyle){.align = 1, .size = 1.2}, count);
    dv_canvas_text(canvas, box.x, y, (DvTextStyle){.bold = true, .size = 1.2, .room = box.width - used - 8},
                   title);
    g_free(count);
    return (DvBox){box.x, box.y + 2.6 * canvas->em, box.width, box.height - 2.6 * canvas->em};
}

static void draw_disc(const DvCanvas *canvas, double x, double y, double radius, DvColor color)
{
    dv_canvas_fill_box(canvas, (DvBox){x - radius, y - radius, 2 * radius, 2 * radius}, radius, color);
}

void dv_toy_draw_program(const DvCanvas *canvas, DvBox whole, const DvToy *toy)
{
    const DvBox box = draw_title(canvas, whole, _("A program"), dv_toy_describe_program(toy));
    const double pitch = floor(box.height / DV_TOY_LINES);
    const double size = CLAMP(MIN(pitch / 1.9, box.width / 17) / canvas->em, 0.9, 2.2);
    const double em = size * canvas->em;
    for (int i = 0; i < DV_TOY_LINES; i++) {
        const bool ran = toy->ran >> i & 1;
        const double y = round(box.y + i * pitch);
        const double x = box.x + (1.8 + 1.6 * dv_toy_lines[i].indent) * em;
        if (ran)
            dv_canvas_fill_box(canvas, (DvBox){box.x, y + 1, box.width, pitch - 2}, 6,
                               dv_color_fade(dv_palette_ramp(canvas->dark, DV_RAMP_VALUE, 0.3), 0.4));
        if (toy->lines_covered >> i & 1)
            draw_disc(canvas, box.x + 0.85 * em, y + pitch / 2, 0.22 * em, dv_palette_ink(canvas->dark, 1));
        const DvTextStyle style = {
            .size = size, .bold = ran, .strength = ran ? 1 : 0.65, .room = box.x + box.width - x};
        dv_canvas_text(canvas, x, y + pitch / 2, style, _(dv_toy_lines[i].text));
    }
}

/* Layer −1 is the inputs. */
static DvBox place(DvBox box, int layer, int neuron)
{
    const int count = layer < 0 ? DV_TOY_INPUTS : dv_toy_widths[layer];
    return (DvBox){.x = box.x + box.width * (0.1 + 0.22 * (layer + 1)),
                   .y = box.y + box.height * (0.5 + (neuron - (count - 1) / 2.0) / DV_TOY_WIDEST)};
}

/* A link is as thick as its weight, and strong while something flows along it. */
static void draw_links(const DvCanvas *canvas, DvBox box, const DvToy *toy, int layer, int first)
{
    const int n_inputs = layer == 0 ? DV_TOY_INPUTS : dv_toy_widths[layer - 1];
    for (int i = 0; i < dv_toy_widths[layer] * n_inputs; i++) {
        const div_t link = div(i, n_inputs);
        const double weight = dv_toy_weights[layer][link.quot][link.rem];
        const bool flows = layer == 0 || toy->values[first - n_inputs + link.rem] > 0;
        cairo_move_to(canvas->cr, place(box, layer - 1, link.rem).x, place(box, layer - 1, link.rem).y);
        cairo_line_to(canvas->cr, place(box, layer, link.quot).x, place(box, layer, link.quot).y);
        const double strength = weight == 0 ? 0.04 : flows ? 0.45 : 0.13;
        dv_canvas_stroke(canvas, 1 + sqrt(fabs(weight)), dv_palette_ink(canvas->dark, strength));
    }
}

static void draw_neuron(const DvCanvas *canvas, DvBox at, double radius, const DvToy *toy, int neuron)
{
    const bool active = toy->active >> neuron & 1;
    g_autofree char *value = g_strdup_printf("%.2f", toy->values[neuron]);
    draw_disc(canvas, at.x, at.y, radius + (active ? 2 : 1), dv_palette_ink(canvas->dark, active ? 1 : 0.3));
    draw_disc(
        canvas, at.x, at.y, radius,
        dv_palette_ramp(canvas->dark, DV_RAMP_VALUE, active ? 0.2 + MIN(toy->values[neuron], 1) / 5 : 0));
    dv_canvas_text(canvas, at.x, at.y,
                   (DvTextStyle){.align = 0.5, .bold = active, .size = 0.62 * radius / canvas->em}, value);
    if (toy->neurons_covered >> neuron & 1)
        draw_disc(canvas, at.x, at.y + 0.62 * radius, 0.13 * radius, dv_palette_ink(canvas->dark, 1));
}

void dv_toy_draw_network(const DvCanvas *canvas, DvBox whole, const DvToy *toy)
{
    static const char *const inputs[DV_TOY_INPUTS] = {N_("speed"), N_("distance")};
    const DvBox box = draw_title(canvas, whole, _("A network"), dv_toy_describe_network(toy));
    const double radius = MAX(MIN(box.height / 11, box.width / 18), 4);
    const double size = CLAMP(0.55 * radius / canvas->em, 0.9, 1.8);
    for (int layer = 0, first = 0; layer < DV_TOY_LAYERS; first += dv_toy_widths[layer++])
        draw_links(canvas, box, toy, layer, first);
    for (int i = 0; i < DV_TOY_INPUTS; i++) {
        const DvBox at = place(box, -1, i);
        g_autofree char *value = g_strdup_printf("%.0f", toy->inputs[i]);
        dv_canvas_fill_box(canvas, (DvBox){at.x - radius, at.y - 0.7 * radius, 2 * radius, 1.4 * radius}, 6,
                           dv_palette_ramp(canvas->dark, DV_RAMP_VALUE, 0));
        dv_canvas_text(canvas, at.x, at.y, (DvTextStyle){.align = 0.5, .bold = true, .size = size}, value);
        dv_canvas_text(canvas, at.x, at.y + (i ? 1.2 : -1.2) * radius,
                       (DvTextStyle){.align = 0.5, .size = 0.85 * size, .room = 0.2 * box.width},
                       _(inputs[i]));
    }
    for (int layer = 0, neuron = 0; layer < DV_TOY_LAYERS; layer++)
        for (int i = 0; i < dv_toy_widths[layer]; i++)
            draw_neuron(canvas, place(box, layer, i), radius, toy, neuron++);
    for (int i = 0; i < DV_TOY_ACTIONS; i++) {
        const DvBox at = place(box, DV_TOY_LAYERS - 1, i);
        const double x = at.x + 1.3 * radius;
        const bool taken = i == toy->action;
        const DvTextStyle style = {
            .size = size, .bold = taken, .strength = taken ? 1 : 0.6, .room = box.x + box.width - x};
        dv_canvas_text(canvas, x, at.y, style, _(dv_toy_actions[i]));
    }
}
