#include "draw/heat-cells.h"

#include "draw/picture.h"

/* Changes are small beside values, so their ramp spans this share of the values' range. */
#define CHANGE_REACH 0.5

typedef enum {
    SIGN_NONE,
    SIGN_COVERED,
    SIGN_NEW,
    SIGN_PUSHED,
} Sign;

double dv_heatmap_find_reach(const DvHeatmap *heatmap)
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

/* What a neuron's place on the ramp goes by. */
static inline float get_value(const DvHeatmap *heatmap, int neuron)
{
    const DvSuite *suite = heatmap->coverage->suite;
    const DvScale scale = heatmap->rule.scale;
    const float value = dv_neurons_at(suite, heatmap->neurons, scale)[neuron];
    return heatmap->mode == DV_HEAT_CHANGE
               ? value - dv_neurons_at(suite, heatmap->seed_neurons, scale)[neuron]
           : heatmap->mode == DV_HEAT_COVERAGE
               ? MAX(value, dv_neurons_at(suite, heatmap->coverage->highest, scale)[neuron])
               : value;
}

/* Of a cell whose neurons are the `count` from `first` on, among the suite's. */
static int find_strongest(const DvHeatmap *heatmap, int first, int count)
{
    int strongest = first;
    float most = -INFINITY;
    for (int n = first; n < first + count; n++) {
        const float value =
            heatmap->mode == DV_HEAT_CHANGE ? fabsf(get_value(heatmap, n)) : get_value(heatmap, n);
        strongest = value > most ? n : strongest;
        most = value > most ? value : most;
    }
    return strongest;
}

static DvColor get_category_color(const DvHeatmap *heatmap, bool dark, int neuron, float share)
{
    const DvSuite *suite = heatmap->coverage->suite;
    if (heatmap->mode == DV_HEAT_UNCOVERED)
        return share == 0 ? dv_palette_accent(dark) : get_grey(dark, 0.35 - 0.25 * share);
    return get_sharing_color(dark, dv_neuron_exceeds(suite, heatmap->neurons, heatmap->rule, neuron),
                             dv_neuron_exceeds(suite, heatmap->seed_neurons, heatmap->rule, neuron));
}

/* Of such a cell. `shares` are those of its neurons' own cells that are covered. */
static DvColor get_fill(const DvHeatmap *heatmap, bool dark, int first, int count, const float *shares,
                        double reach)
{
    if (dv_heatmap_shows_strongest(heatmap))
        return dv_palette_ramp(dark, heatmap->mode == DV_HEAT_CHANGE ? DV_RAMP_CHANGE : DV_RAMP_VALUE,
                               get_value(heatmap, find_strongest(heatmap, first, count)) / reach);
    if (heatmap->mode == DV_HEAT_COVERAGE) {
        double sum = 0;
        for (int i = 0; i < count; i++)
            sum +=
                dv_rule_is_plain(heatmap->rule) ? CLAMP(get_value(heatmap, first + i), 0, reach) : shares[i];
        return dv_palette_ramp(dark, DV_RAMP_VALUE, sum / count / reach);
    }
    DvColor mean = {0};
    for (int i = 0; i < count; i++)
        mean = dv_color_mix(mean, get_category_color(heatmap, dark, first + i, shares[i]), 1.0 / (i + 1));
    return mean;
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

double dv_heatmap_count_new(const DvHeatmap *heatmap, int model)
{
    const DvLayers *layers = heatmap->coverage->suite->models[model].layers;
    double count = 0;
    for (int i = 0; i < layers->n_layers; i++) {
        g_autofree float *counts = dup_new(heatmap, model, &layers->layers[i]);
        for (int c = 0; c < layers->layers[i].shape.channels; c++)
            count += counts[c];
    }
    return count;
}

static float *dup_shares(const DvHeatmap *heatmap, int model, const DvLayer *layer)
{
    return dv_coverage_dup_shares(heatmap->coverage, heatmap->rule, model, layer);
}

/* Joins what `dup` gives for each layer of a strip. Free the result. */
static float *dup_for_strip(const DvHeatmap *heatmap, int model, const DvHeatStrip *strip,
                            float *(*dup)(const DvHeatmap *, int, const DvLayer *))
{
    float *all = g_new0(float, strip->count);
    for (int done = 0; done < strip->count;) {
        const DvLayer *layer =
            dv_layers_locate(heatmap->coverage->suite->models[model].layers, strip->first + done);
        const int skipped = strip->first + done - layer->first_neuron;
        const int count = MIN(layer->shape.channels - skipped, strip->count - done);
        g_autofree float *values = dup(heatmap, model, layer);
        memcpy(all + done, values + skipped, sizeof(float) * count);
        done += count;
    }
    return all;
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
    const double side = MIN(cell.width, cell.height);
    if (sign == SIGN_COVERED) {
        cairo_arc(canvas->cr, x, y, 0.7 + side / 14, 0, 2 * G_PI);
        dv_canvas_fill(canvas, color);
    } else if (sign == SIGN_NEW) {
        cairo_arc(canvas->cr, x, y, 1 + side / 6, 0, 2 * G_PI);
        dv_canvas_stroke(canvas, 0.8 + side / 28, color);
    } else if (sign == SIGN_PUSHED) {
        draw_cross_hair(canvas, x, y, side);
    }
}

/* A cell without its gap, on whole pixels. */
static DvBox get_face(const DvHeatStrip *strip, int neuron)
{
    const DvBox cell = dv_heat_strip_get_cell(strip, neuron);
    const double gap = strip->has_signs ? 1 + (MIN(cell.width, cell.height) >= 17) : 0;
    return (DvBox){round(cell.x), round(cell.y), round(cell.x + cell.width) - round(cell.x) - gap,
                   round(cell.y + cell.height) - round(cell.y) - gap};
}

static void draw_as_image(const DvHeatmap *heatmap, const DvCanvas *canvas, int first,
                          const DvHeatStrip *strip, const float *shares, double reach)
{
    g_autofree uint32_t *pixels = g_new0(uint32_t, (gsize)strip->rows * strip->columns);
    for (int cell = 0, n = 0; n < strip->count; cell++, n += strip->per_cell)
        pixels[strip->by_column ? cell % strip->rows * strip->columns + cell / strip->rows : cell] =
            dv_color_pack(get_fill(heatmap, canvas->dark, first + n, MIN(strip->per_cell, strip->count - n),
                                   shares + n, reach));
    dv_canvas_pixels(canvas, dv_heat_strip_get_box(strip), pixels, strip->columns, strip->rows);
}

void dv_heatmap_draw_strip(const DvHeatmap *heatmap, const DvCanvas *canvas, int model,
                           const DvHeatStrip *strip, double reach)
{
    const int first = heatmap->coverage->suite->models[model].first_neuron + strip->first;
    g_autofree float *shares = strip->has_signs || !dv_heatmap_shows_strongest(heatmap)
                                   ? dup_for_strip(heatmap, model, strip, dup_shares)
                                   : g_new0(float, strip->count);
    if (!strip->has_signs) {
        draw_as_image(heatmap, canvas, first, strip, shares, reach);
        return;
    }

    g_autofree float *fresh =
        heatmap->mode < DV_HEAT_UNCOVERED ? dup_for_strip(heatmap, model, strip, dup_new) : NULL;
    for (int n = 0; n < strip->count; n++) {
        const DvBox face = get_face(strip, strip->first + n);
        const DvColor fill = get_fill(heatmap, canvas->dark, first + n, 1, shares + n, reach);
        cairo_rectangle(canvas->cr, face.x, face.y, face.width, face.height);
        dv_canvas_fill(canvas, fill);
        if (fresh)
            draw_sign(canvas,
                      fresh[n] > 0    ? SIGN_NEW
                      : shares[n] > 0 ? SIGN_COVERED
                                      : SIGN_NONE,
                      face, dv_color_fade(dv_color_contrast(fill), 0.85));
    }
}

static void draw_outline(const DvCanvas *canvas, const DvHeatStrip *strip, int neuron, DvColor color)
{
    if (!dv_heat_strip_holds(strip, neuron))
        return;
    dv_canvas_round_box(canvas, dv_box_inset(get_face(strip, neuron), -1), 2);
    dv_canvas_stroke(canvas, 2, color);
}

void dv_heatmap_mark_strip(const DvHeatmap *heatmap, const DvCanvas *canvas, int model,
                           const DvHeatStrip *strip)
{
    if (dv_heat_strip_holds(strip, heatmap->pushed[model]))
        draw_sign(canvas, SIGN_PUSHED, get_face(strip, heatmap->pushed[model]), (DvColor){0});
    if (heatmap->hovered.model == model)
        draw_outline(canvas, strip, heatmap->hovered.neuron, dv_palette_ink(canvas->dark, 0.5));
    if (heatmap->chosen.model == model)
        draw_outline(canvas, strip, heatmap->chosen.neuron,
                     heatmap->mode >= DV_HEAT_UNCOVERED ? dv_palette_model(canvas->dark, 4)
                                                        : dv_palette_accent(canvas->dark));
}

DvNeuronId dv_heatmap_pick(const DvHeatmap *heatmap, const DvHeatStrip *strip, DvNeuronId id)
{
    if (!dv_heatmap_shows_strongest(heatmap))
        return id;
    const int base = heatmap->coverage->suite->models[id.model].first_neuron;
    const int first = id.neuron - (id.neuron - strip->first) % strip->per_cell;
    const int count = MIN(strip->per_cell, strip->first + strip->count - first);
    return (DvNeuronId){id.model, find_strongest(heatmap, base + first, count) - base};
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
    g_autofree char *high = g_strdup_printf(signed_ramp ? "+%g" : "%g", dv_heatmap_find_reach(heatmap));
    g_autofree char *low =
        g_strdup_printf(signed_ramp ? "−%g" : "%g", signed_ramp ? dv_heatmap_find_reach(heatmap) : 0);
    if (x - dv_canvas_measure(canvas, style, high) - dv_canvas_measure(canvas, style, low) - 8.5 * em < box.x)
        return;
    x -= dv_canvas_text(canvas, x - 0.5 * em, y, style, high) + 8 * em;
    dv_picture_draw_ramp(canvas, (DvBox){round(x), round(y - 0.35 * em), round(7 * em), round(0.7 * em)},
                         signed_ramp ? DV_RAMP_CHANGE : DV_RAMP_VALUE);
    dv_canvas_text(canvas, x - 0.5 * em, y, style, low);
}
