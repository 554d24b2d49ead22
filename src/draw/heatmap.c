#include "draw/heatmap.h"

#include "coverage/census.h"
#include "draw/picture.h"

/* Smaller cells have no room for signs, and are drawn as one image, which is many times faster. */
#define SMALLEST_SIGNED_CELL 7

/* Changes are small beside values, so their ramp spans this share of the values' range. */
#define CHANGE_REACH 0.5

typedef enum {
    SIGN_NONE,
    SIGN_COVERED,
    SIGN_NEW,
    SIGN_PUSHED,
} Sign;

/* The value at the end of the ramp. It depends on the seed alone, so it holds still during an ascent. */
static double find_reach(const DvHeatmap *heatmap)
{
    const DvSuite *suite = heatmap->coverage->suite;
    const float *raw = dv_neurons_at(suite, heatmap->seed_neurons, DV_SCALE_NONE);
    double reach = 1;
    if (heatmap->mode == DV_HEAT_COVERAGE && !dv_rule_is_plain(heatmap->rule))
        return reach;
    for (int n = 0; heatmap->rule.scale == DV_SCALE_NONE && n < suite->n_neurons; n++)
        reach = fmax(reach, ceilf(raw[n]));
    return heatmap->mode == DV_HEAT_CHANGE ? CHANGE_REACH * reach : reach;
}

/* Opaque, since small cells are drawn as pixels. */
static DvColor get_grey(bool dark, double strength)
{
    return dv_color_mix(dv_palette_paper(dark), dv_palette_ink(dark, 1), strength);
}

static DvColor get_sharing_color(bool dark, bool first, bool second)
{
    return first && second   ? get_grey(dark, 0.85)
           : first || second ? dv_palette_model(dark, second)
                             : get_grey(dark, 0.08);
}

/* `share` is that of its cells that are covered. */
static DvColor get_fill(const DvHeatmap *heatmap, bool dark, int neuron, double reach, float share)
{
    const DvSuite *suite = heatmap->coverage->suite;
    const DvScale scale = heatmap->rule.scale;
    if (heatmap->mode == DV_HEAT_UNCOVERED)
        return share == 0 ? dv_palette_accent(dark) : get_grey(dark, 0.35 - 0.25 * share);
    if (heatmap->mode == DV_HEAT_SHARED)
        return get_sharing_color(dark, dv_neuron_exceeds(suite, heatmap->neurons, heatmap->rule, neuron),
                                 dv_neuron_exceeds(suite, heatmap->seed_neurons, heatmap->rule, neuron));
    if (heatmap->mode == DV_HEAT_COVERAGE && !dv_rule_is_plain(heatmap->rule))
        return dv_palette_ramp(dark, DV_RAMP_VALUE, share);
    double value = dv_neurons_at(suite, heatmap->neurons, scale)[neuron];
    if (heatmap->mode == DV_HEAT_CHANGE)
        value -= dv_neurons_at(suite, heatmap->seed_neurons, scale)[neuron];
    if (heatmap->mode == DV_HEAT_COVERAGE)
        value = fmax(value, dv_neurons_at(suite, heatmap->coverage->highest, scale)[neuron]);
    return dv_palette_ramp(dark, heatmap->mode == DV_HEAT_CHANGE ? DV_RAMP_CHANGE : DV_RAMP_VALUE,
                           value / reach);
}

/* For each of a layer's channels, how many cells this input is the first to cover. Free the result. */
static float *dup_new(const DvHeatmap *heatmap, int model, const DvLayer *layer)
{
    const DvCoverage *coverage = heatmap->coverage;
    const int first = coverage->suite->models[model].first_neuron + layer->first_neuron;
    float *counts = g_new0(float, layer->shape.channels);
    for (int c = 0; dv_rule_is_plain(heatmap->rule) && c < layer->shape.channels; c++)
        counts[c] = (float)(!dv_coverage_covers(coverage, heatmap->rule, first + c) &&
                            dv_neuron_exceeds(coverage->suite, heatmap->neurons, heatmap->rule, first + c));
    if (dv_tally_under(heatmap->hits, heatmap->rule))
        dv_tally_count_channels(heatmap->hits, dv_tally_under(coverage->tally, heatmap->rule), model, layer,
                                counts);
    return counts;
}

static void draw_cross_hair(const DvCanvas *canvas, double x, double y, double side)
{
    cairo_t *cr = canvas->cr;
    const double radius = MAX(side * 0.5, 4);
    cairo_arc(cr, x, y, radius, 0, 2 * G_PI);
    for (int arm = 0; arm < 4; arm++) {
        const double dx = cos(arm * G_PI_2);
        const double dy = sin(arm * G_PI_2);
        cairo_move_to(cr, x + dx * radius * 0.6, y + dy * radius * 0.6);
        cairo_line_to(cr, x + dx * (radius + 3.5), y + dy * (radius + 3.5));
    }
    dv_canvas_set_color(canvas, dv_palette_paper(canvas->dark));
    cairo_set_line_width(cr, 3.5);
    cairo_stroke_preserve(cr);
    dv_canvas_stroke(canvas, 1.6, dv_palette_ink(canvas->dark, 1));
}

static void draw_sign(const DvCanvas *canvas, Sign sign, DvBox cell, DvColor color)
{
    const double x = cell.x + cell.width / 2;
    const double y = cell.y + cell.height / 2;
    if (sign == SIGN_COVERED) {
        cairo_arc(canvas->cr, x, y, 0.7 + cell.width / 14, 0, 2 * G_PI);
        dv_canvas_fill(canvas, color);
    } else if (sign == SIGN_NEW) {
        cairo_arc(canvas->cr, x, y, 1 + cell.width / 6, 0, 2 * G_PI);
        dv_canvas_stroke(canvas, 0.8 + cell.width / 28, color);
    } else if (sign == SIGN_PUSHED) {
        draw_cross_hair(canvas, x, y, cell.width);
    }
}

/* A cell without its gap. */
static DvBox get_face(const DvHeatLayout *layout, DvNeuronId id)
{
    const DvBox cell = dv_heat_layout_get_cell(layout, id);
    const double gap = (cell.width >= SMALLEST_SIGNED_CELL) + (cell.width >= 17);
    return (DvBox){cell.x, cell.y, cell.width - gap, cell.height - gap};
}

static void draw_band(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas, int model,
                      const DvLayer *layer, double reach)
{
    const DvHeatPanel *panel = &layout->panels[model];
    const int first = layout->suite->models[model].first_neuron + layer->first_neuron;
    const bool needs_shares = panel->cell >= SMALLEST_SIGNED_CELL || heatmap->mode >= DV_HEAT_COVERAGE;
    g_autofree float *shares = needs_shares
                                   ? dv_coverage_dup_shares(heatmap->coverage, heatmap->rule, model, layer)
                                   : g_new0(float, layer->shape.channels);
    if (panel->cell < SMALLEST_SIGNED_CELL) {
        const int rows = dv_heat_count_rows(layer, panel->columns);
        const DvBox start = dv_heat_layout_get_cell(layout, (DvNeuronId){model, layer->first_neuron});
        g_autofree uint32_t *pixels = g_new0(uint32_t, (gsize)rows * panel->columns);
        for (int c = 0; c < layer->shape.channels; c++)
            pixels[c] = dv_color_pack(get_fill(heatmap, canvas->dark, first + c, reach, shares[c]));
        dv_canvas_pixels(canvas, (DvBox){start.x, start.y, panel->columns * panel->cell, rows * panel->cell},
                         pixels, panel->columns, rows);
        return;
    }

    g_autofree float *fresh = heatmap->mode < DV_HEAT_UNCOVERED ? dup_new(heatmap, model, layer) : NULL;
    for (int c = 0; c < layer->shape.channels; c++) {
        const DvBox face = get_face(layout, (DvNeuronId){model, layer->first_neuron + c});
        const DvColor fill = get_fill(heatmap, canvas->dark, first + c, reach, shares[c]);
        cairo_rectangle(canvas->cr, face.x, face.y, face.width, face.height);
        dv_canvas_fill(canvas, fill);
        if (fresh)
            draw_sign(canvas,
                      fresh[c] > 0    ? SIGN_NEW
                      : shares[c] > 0 ? SIGN_COVERED
                                      : SIGN_NONE,
                      face, dv_color_fade(dv_color_contrast(fill), 0.85));
    }
}

static char *describe_model(const DvHeatmap *heatmap, int k)
{
    const DvSuite *suite = heatmap->coverage->suite;
    const DvModel *model = &suite->models[k];
    if (heatmap->mode == DV_HEAT_SHARED) {
        const DvOverlap overlap =
            dv_neurons_overlap(suite, k, heatmap->neurons, heatmap->seed_neurons, heatmap->rule);
        return g_strdup_printf(_("%d and %d, %d in both"), overlap.first, overlap.second, overlap.both);
    }
    const double covered = (double)dv_coverage_count(heatmap->coverage, heatmap->rule, k);
    const double total = (double)dv_rule_count_in_model(heatmap->rule, model);
    if (heatmap->mode == DV_HEAT_UNCOVERED)
        return g_strdup_printf(_("%.0f of %.0f not covered"), total - covered, total);
    double fresh = 0;
    for (int i = 0; i < model->layers->n_layers; i++) {
        g_autofree float *counts = dup_new(heatmap, k, &model->layers->layers[i]);
        for (int c = 0; c < model->layers->layers[i].shape.channels; c++)
            fresh += counts[c];
    }
    /* Translators: the last number is the neurons that this input would add. */
    return g_strdup_printf(_("%.0f of %.0f covered, +%.0f"), covered, total, fresh);
}

static void draw_title(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box, int k)
{
    const DvModel *model = &heatmap->coverage->suite->models[k];
    const double y = box.y + box.height / 2;
    const double em = canvas->em;
    dv_canvas_marker(canvas, box.x + 0.45 * em, y, 0.36 * em, k);
    const double used =
        1.9 * em + dv_canvas_text(canvas, box.x + 1.3 * em, y,
                                  (DvTextStyle){.bold = true, .size = 1.1, .room = box.width - 1.3 * em},
                                  model->name);

    g_autofree char *text = describe_model(heatmap, k);
    if (used + dv_canvas_measure(canvas, (DvTextStyle){0}, text) <= box.width)
        dv_canvas_text(canvas, box.x + used, y + 0.5, (DvTextStyle){.strength = 0.65}, text);
}

static void draw_panel(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas, int k,
                       double reach)
{
    const DvHeatPanel *panel = &layout->panels[k];
    const DvLayers *layers = layout->suite->models[k].layers;
    const DvTextStyle style = {.strength = 0.65, .size = 0.92, .room = panel->labels.width - 4};
    double free_from = -INFINITY;
    draw_title(heatmap, canvas, panel->title, k);
    for (int i = 0; i < layers->n_layers; i++) {
        draw_band(heatmap, layout, canvas, k, &layers->layers[i], reach);
        const double y = panel->tops[i] + (panel->cell - 1) / 2;
        if (panel->labels.width > 0 && y >= free_from) {
            dv_canvas_text(canvas, panel->labels.x, y, style, layers->layers[i].name);
            free_from = y + 0.9 * canvas->em;
        }
    }
}

static void draw_outline(const DvHeatLayout *layout, const DvCanvas *canvas, DvNeuronId id, DvColor color)
{
    if (id.model < 0)
        return;
    dv_canvas_round_box(canvas, dv_box_inset(get_face(layout, id), -1), 2);
    dv_canvas_stroke(canvas, 2, color);
}

void dv_heatmap_draw(const DvHeatmap *heatmap, const DvHeatLayout *layout, const DvCanvas *canvas)
{
    const double reach = find_reach(heatmap);
    for (int k = 0; k < layout->suite->n_models; k++) {
        draw_panel(heatmap, layout, canvas, k, reach);
        if (heatmap->pushed[k] >= 0)
            draw_sign(canvas, SIGN_PUSHED, get_face(layout, (DvNeuronId){k, heatmap->pushed[k]}),
                      (DvColor){0});
    }
    draw_outline(layout, canvas, heatmap->hovered, dv_palette_ink(canvas->dark, 0.5));
    draw_outline(layout, canvas, heatmap->chosen,
                 heatmap->mode >= DV_HEAT_UNCOVERED ? dv_palette_model(canvas->dark, 4)
                                                    : dv_palette_accent(canvas->dark));
}

static void draw_swatches(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box)
{
    const bool dark = canvas->dark;
    const bool shared = heatmap->mode == DV_HEAT_SHARED;
    const struct {
        const char *name;
        DvColor color;
    } swatches[] = {
        {_("covered"), get_grey(dark, 0.1)},
        {_("not covered"), dv_palette_accent(dark)},
        {_("both"), get_sharing_color(dark, true, true)},
        {_("second"), get_sharing_color(dark, false, true)},
        {_("first"), get_sharing_color(dark, true, false)},
    };
    const double y = box.y + box.height / 2;
    double x = box.x + box.width;
    for (int i = shared ? 2 : 0; i < (shared ? 5 : 2); i++) {
        x -= dv_canvas_text(canvas, x, y, (DvTextStyle){.align = 1, .strength = 0.65}, swatches[i].name) +
             1.3 * canvas->em;
        cairo_rectangle(canvas->cr, round(x), round(y - 0.45 * canvas->em), round(0.9 * canvas->em),
                        round(0.9 * canvas->em));
        dv_canvas_fill(canvas, swatches[i].color);
        x -= canvas->em;
    }
}

void dv_heatmap_draw_legend(const DvHeatmap *heatmap, const DvCanvas *canvas, DvBox box)
{
    if (heatmap->mode >= DV_HEAT_UNCOVERED) {
        draw_swatches(heatmap, canvas, box);
        return;
    }
    static const char *const names[] = {
        [SIGN_COVERED] = N_("covered"), [SIGN_NEW] = N_("newly covered"), [SIGN_PUSHED] = N_("being pushed")};
    const DvTextStyle style = {.align = 1, .strength = 0.65};
    const double em = canvas->em;
    const double y = box.y + box.height / 2;
    double x = box.x + box.width;
    for (Sign sign = SIGN_PUSHED; sign > SIGN_NONE; sign--) {
        if (x - dv_canvas_measure(canvas, style, _(names[sign])) - 1.6 * em < box.x)
            return; /* A narrow box has as much as fits whole */
        x -= dv_canvas_text(canvas, x, y, style, _(names[sign])) + (sign == SIGN_PUSHED ? 1.6 : 1.3) * em;
        const double side = sign == SIGN_PUSHED ? 0.8 * em : 1.2 * em;
        draw_sign(canvas, sign, (DvBox){x + (em - side) / 2, y - side / 2, side, side},
                  dv_palette_ink(canvas->dark, 0.85));
        x -= 1.1 * em;
    }

    const bool signed_ramp = heatmap->mode == DV_HEAT_CHANGE;
    g_autofree char *high = g_strdup_printf(signed_ramp ? "+%g" : "%g", find_reach(heatmap));
    g_autofree char *low = g_strdup_printf(signed_ramp ? "−%g" : "%g", signed_ramp ? find_reach(heatmap) : 0);
    if (x - dv_canvas_measure(canvas, style, high) - dv_canvas_measure(canvas, style, low) - 8.5 * em < box.x)
        return;
    x -= dv_canvas_text(canvas, x - 0.5 * em, y, style, high) + 8 * em;
    dv_picture_draw_ramp(canvas, (DvBox){round(x), round(y - 0.35 * em), round(7 * em), round(0.7 * em)},
                         signed_ramp ? DV_RAMP_CHANGE : DV_RAMP_VALUE);
    dv_canvas_text(canvas, x - 0.5 * em, y, style, low);
}
