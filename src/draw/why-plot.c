#include "draw/why-plot.h"

#include "draw/changes.h"
#include "draw/picture.h"
#include "draw/signal.h"
#include "draw/why-words.h"
#include "settings/settings.h"

#define RADIUS 6

static const DvTextStyle quiet = {.strength = 0.65, .size = 0.92};

typedef struct {
    const DvWhy *why;
    const DvExplanation *explanation;
    const DvSuite *suite;
    const DvCanvas *canvas;
    DvWhyLayout layout;
    double em;
} Plot;

static double write_quietly(const Plot *plot, double x, double y, double align, double room, const char *text)
{
    return room < plot->em
               ? 0
               : dv_canvas_text(plot->canvas, x, y,
                                (DvTextStyle){align, quiet.strength, quiet.size, .room = room}, text);
}

static void stretch(const DvCanvas *canvas, DvBox box, cairo_surface_t *image, bool smoothly)
{
    const int columns = cairo_image_surface_get_width(image);
    const int rows = cairo_image_surface_get_height(image);
    if (box.width < 1 || box.height < 1 || columns == 0)
        return;
    cairo_save(canvas->cr);
    cairo_translate(canvas->cr, box.x, box.y);
    cairo_scale(canvas->cr, box.width / columns, box.height / rows);
    cairo_set_source_surface(canvas->cr, image, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(canvas->cr), !smoothly && box.width >= 3 * columns
                                                               ? CAIRO_FILTER_NEAREST
                                                               : CAIRO_FILTER_BILINEAR);
    cairo_pattern_set_extend(cairo_get_source(canvas->cr), CAIRO_EXTEND_PAD);
    cairo_paint(canvas->cr);
    cairo_restore(canvas->cr);
}

/* In the place of what cannot be shown, or not yet. */
static void draw_blank(const Plot *plot, DvBox box, const char *why)
{
    dv_canvas_fill_box(plot->canvas, box, RADIUS, dv_palette_ink(plot->canvas->dark, 0.05));
    if (why)
        dv_canvas_paragraph(plot->canvas, dv_box_inset(box, 0.7 * plot->em), quiet, why);
}

/* A model's sign and name, and then a text. Returns where that ends. */
static double draw_caption(const Plot *plot, DvBox line, int k, const char *text, bool stands_out)
{
    const double y = line.y + line.height / 2;
    double x = line.x + 1.2 * plot->em;
    dv_canvas_marker(plot->canvas, line.x + 0.45 * plot->em, y, 0.36 * plot->em, k);
    x += dv_canvas_text(plot->canvas, x, y,
                        (DvTextStyle){.bold = true, .room = 0.4 * line.width, .keeps_end = true},
                        plot->suite->models[k].name) +
         0.7 * plot->em;
    return x + dv_canvas_text(plot->canvas, x, y,
                              (DvTextStyle){.strength = stands_out ? 0 : 0.65,
                                            .bold = stands_out,
                                            .room = line.x + line.width - x,
                                            .keeps_end = true},
                              text);
}

/* ---- The inputs ---- */

static void draw_overlaid(const Plot *plot, DvBox box, DvEnd end, cairo_surface_t *overlay, bool smoothly)
{
    const DvInput *inputs = plot->explanation->inputs;
    dv_canvas_clip(plot->canvas, box, RADIUS);
    if (!plot->suite->features)
        stretch(plot->canvas, box, plot->why->inputs[end], false);
    stretch(plot->canvas, box, overlay, smoothly);
    if (plot->suite->features)
        dv_signal_draw(plot->canvas, box, inputs[DV_AT_SEED], inputs[end]);
    cairo_restore(plot->canvas->cr);
}

static const char *explain_lack(const Plot *plot, const DvReasons *own)
{
    return plot->explanation->input_change == 0                       ? _("Nothing has changed yet.")
           : plot->explanation->sharpness == DV_EXPLAINED_AT_A_GLANCE ? NULL
           : !own->attribution               ? _("Its answer or its gradient is not a finite number.")
           : dv_reasons_get_change(own) == 0 ? _("The change has not moved it.")
                                             : NULL;
}

static void draw_pictures(const Plot *plot, int k)
{
    const DvReasons *own = &plot->explanation->models[k];
    const DvWhyRow *row = &plot->why->rows[k];
    const DvBox first = dv_why_layout_get_picture(&plot->layout, k, 0);
    const DvBox last = dv_why_layout_get_picture(&plot->layout, k, DV_WHY_COLUMNS - 1);
    if (own->sites.looking == 0)
        draw_blank(plot, (DvBox){first.x, first.y, (last.x - first.x) / 2 + first.width, first.height},
                   _("It has no layer with positions, so there is no map of where it looks."));
    for (DvEnd end = 0; own->sites.looking > 0 && end < DV_N_ENDS; end++) {
        if (row->looks[end])
            draw_overlaid(plot, dv_why_layout_get_picture(&plot->layout, k, (int)end), end, row->looks[end],
                          true);
        else
            draw_blank(plot, dv_why_layout_get_picture(&plot->layout, k, (int)end), NULL);
    }
    if (!row->attribution || explain_lack(plot, own)) {
        draw_blank(plot, last, explain_lack(plot, own));
        return;
    }
    draw_overlaid(plot, last, DV_AT_INPUT, row->attribution, false);
    if (k == plot->explanation->subject && row->cause.area.width > 0) {
        dv_canvas_round_box(
            plot->canvas,
            dv_box_inset(dv_picture_place(dv_plane_of(plot->suite), last, row->cause.area), 0.75), 3);
        dv_canvas_stroke(plot->canvas, 1.5,
                         dv_palette_ink(plot->canvas->dark || !plot->suite->features, 0.9));
    }
}

static DvColor get_warmth(const Plot *plot, double sign)
{
    return dv_palette_ramp(plot->canvas->dark, DV_RAMP_CHANGE, copysign(0.62, sign));
}

static void draw_share(const Plot *plot, double right, double y, double share)
{
    g_autofree char *text = dv_share_format(share);
    dv_canvas_text(plot->canvas, right, y, (DvTextStyle){.align = 1, .bold = true}, text);
}

/* A line for each: its name, its values, a bar from the middle, and its share. */
static void draw_features(const Plot *plot, int k)
{
    const DvReasons *own = &plot->explanation->models[k];
    const DvCause *cause = &plot->why->rows[k].cause;
    const DvFeatures *features = plot->suite->features;
    const DvBox box = dv_why_layout_get_picture(&plot->layout, k, 0);
    const double em = plot->em;
    const int count = CLAMP((int)(box.height / (1.45 * em)), 0, cause->n_features);
    const double line = MIN(box.height / MAX(count, 1), 2 * em);
    const double middle = round(box.x + 0.8 * box.width - 2 * em);
    if (cause->n_features == 0)
        draw_blank(plot, box, explain_lack(plot, own));
    for (int i = 0; i < count; i++) {
        const DvFeatureShare entry = cause->features[i];
        const double y = box.y + (i + 0.5) * line;
        const double length = (0.2 * box.width - 2.4 * em) * entry.share / fabs(cause->features[0].share);
        g_autofree char *before = dv_feature_format(
            features, dv_vector_get(plot->explanation->inputs[DV_AT_SEED].vector, entry.index));
        g_autofree char *after = dv_feature_format(
            features, dv_vector_get(plot->explanation->inputs[DV_AT_INPUT].vector, entry.index));
        g_autofree char *values = g_strdup_printf("%s → %s", before, after);
        const double right = box.x + 0.6 * box.width;
        const double used = write_quietly(plot, right, y, 1, 0.28 * box.width, values);
        dv_canvas_text(plot->canvas, box.x + 1.2 * em, y,
                       (DvTextStyle){.room = right - used - box.x - 2 * em, .keeps_end = true},
                       features->all[entry.index].name);
        dv_canvas_fill_box(
            plot->canvas, (DvBox){middle + MIN(length, 0), y - 0.4 * em, MAX(fabs(length), 1), 0.8 * em}, 2,
            get_warmth(plot, entry.share * dv_reasons_get_change(own) * dv_why_get_warm_sign(plot->why)));
        draw_share(plot, box.x + box.width, y, entry.share);
    }
    if (count > 0)
        dv_canvas_line(plot->canvas, middle, box.y, middle, box.y + count * line,
                       dv_palette_ink(plot->canvas->dark, 0.25));
}

/* A ramp between two words, which ends at `right`. */
static void draw_key(const Plot *plot, DvBox line, DvRamp ramp, const char *low, const char *high)
{
    const double y = line.y + line.height / 2;
    const double room = (line.width - 5 * plot->em) / 2;
    double x = line.x + line.width;
    DvCanvas on_picture = *plot->canvas;
    on_picture.dark |= !plot->suite->features;
    x -= write_quietly(plot, x, y, 1, room, high) + 4.4 * plot->em;
    dv_picture_draw_ramp(
        &on_picture, (DvBox){round(x), round(y - 0.3 * plot->em), round(4 * plot->em), round(0.6 * plot->em)},
        ramp);
    write_quietly(plot, x - 0.4 * plot->em, y, 1, room, low);
}

static void draw_keys(const Plot *plot, DvBox line, bool has_plane)
{
    const DvTask *task = &plot->suite->task;
    const DvMargin margin = plot->explanation->margin;
    g_autofree char *cool = task->regress ? g_strdup(task->steering ? _("to the right") : _("lower"))
                                          : g_strdup_printf(_("toward %s"), plot->suite->classes[margin.own]);
    g_autofree char *warm = task->regress
                                ? g_strdup(task->steering ? _("to the left") : _("higher"))
                                : g_strdup_printf(_("toward %s"), plot->suite->classes[margin.rival]);
    const double split = has_plane ? MIN(18 * plot->em, 0.5 * line.width) : 0;
    if (has_plane)
        draw_key(plot, (DvBox){line.x, line.y, split, line.height}, DV_RAMP_VALUE, _("ignored"),
                 _("looked at"));
    if (plot->explanation->input_change != 0)
        draw_key(plot, (DvBox){line.x + split, line.y, line.width - split, line.height}, DV_RAMP_CHANGE, cool,
                 warm);
}

static bool has_flipped(const Plot *plot, int k)
{
    const DvReasons *own = &plot->explanation->models[k];
    return !plot->suite->task.regress && plot->explanation->sharpness != DV_EXPLAINED_AT_A_GLANCE &&
           own->answers[DV_AT_SEED] != own->answers[DV_AT_INPUT];
}

static void draw_inputs(const Plot *plot)
{
    const DvBox box = plot->layout.inputs;
    const double em = plot->em;
    const bool has_plane = dv_plane_of(plot->suite).width > 0;
    const char *titles[] = {_("Looked at, seed"), _("Looks at, now"),
                            has_flipped(plot, plot->explanation->subject) ? _("What flipped it")
                                                                          : _("What moved it")};
    for (int column = 0; has_plane && column < DV_WHY_COLUMNS; column++) {
        const DvBox picture = dv_why_layout_get_picture(&plot->layout, 0, column);
        dv_canvas_title(plot->canvas, (DvBox){picture.x, box.y, .width = picture.width}, 0.75 * em,
                        titles[column]);
    }
    if (!has_plane)
        write_quietly(plot, box.x + box.width, box.y + 0.75 * em, 1,
                      box.width - em - dv_canvas_title(plot->canvas, box, 0.75 * em, titles[2]),
                      _("Features have no positions, so there is no map of where a model looks."));

    for (int k = 0; k < plot->suite->n_models; k++) {
        const DvBox line = {box.x, dv_why_layout_get_picture(&plot->layout, k, 0).y - DV_WHY_CAPTION * em,
                            box.width, DV_WHY_CAPTION * em};
        g_autofree char *answers = dv_why_describe_answers(plot->why, k);
        g_autofree char *margin = dv_why_describe_margin(plot->why, k);
        const double end = draw_caption(plot, line, k, answers,
                                        has_flipped(plot, k) ||
                                            (plot->suite->task.regress && k == plot->explanation->subject));
        write_quietly(plot, box.x + box.width, line.y + line.height / 2, 1, box.x + box.width - end - em,
                      margin);
        (has_plane ? draw_pictures : draw_features)(plot, k);
    }
    draw_keys(plot, (DvBox){box.x, box.y + box.height - 1.5 * em, box.width, 1.5 * em}, has_plane);
}

/* ---- The neurons ---- */

/* Its words stand beside its picture if there is room, and else under it. */
static void draw_pictured_carrier(const Plot *plot, DvBox box, cairo_surface_t *image, const char *name,
                                  double share)
{
    const double em = plot->em;
    const double beside = MIN(box.height, box.width - 4.8 * em);
    const double above = MIN(box.height - 1.6 * em, box.width - 0.6 * em);
    const double side = floor(MAX(beside, above));
    const DvShape shape = plot->suite->features ? (DvShape){1, 1, 1} : plot->suite->input;
    DvBox picture = dv_picture_fit(shape, (DvBox){box.x, box.y, side, side});
    picture.x = box.x;
    if (image) {
        dv_canvas_clip(plot->canvas, picture, RADIUS - 2);
        stretch(plot->canvas, picture, image, false);
        cairo_restore(plot->canvas->cr);
    } else {
        draw_blank(plot, picture, NULL);
    }
    g_autofree char *text = dv_share_format(share);
    if (beside >= above) {
        const double x = picture.x + picture.width + 0.5 * em;
        dv_canvas_text(plot->canvas, x, box.y + side / 2 - 0.65 * em,
                       (DvTextStyle){.bold = true, .size = 1.1}, text);
        write_quietly(plot, x, box.y + side / 2 + 0.75 * em, 0, box.x + box.width - x, name);
    } else {
        const double y = picture.y + picture.height + 0.85 * em;
        const double used =
            dv_canvas_text(plot->canvas, box.x, y, (DvTextStyle){.bold = true, .size = 0.92}, text);
        write_quietly(plot, box.x + used + 0.3 * em, y, 0, box.width - used - 0.3 * em, name);
    }
}

static void draw_listed_carrier(const Plot *plot, DvBox box, const DvCarrier *carrier, int mover)
{
    const double y = box.y + box.height / 2;
    g_autofree char *name =
        g_strdup_printf(carrier->rise < 0 ? _("Neuron %d fell") : _("Neuron %d rose"), carrier->channel);
    g_autofree char *by =
        mover == DV_UNSET ? g_strdup("")
                          : g_strdup_printf(_("mostly through %s"), plot->suite->features->all[mover].name);
    const double x = box.x + 1.7 * plot->em +
                     dv_canvas_text(plot->canvas, box.x + 1.2 * plot->em, y, (DvTextStyle){0}, name);
    write_quietly(plot, x, y, 0, box.x + box.width - x - 4 * plot->em, by);
    draw_share(plot, box.x + box.width, y, carrier->share);
}

static void draw_carriers(const Plot *plot, int k, DvWhyPick pick)
{
    const DvReasons *own = &plot->explanation->models[k];
    const DvLayer *layer = own->sites.carrier;
    const DvBox first = dv_why_layout_get_carrier(&plot->layout, plot->suite, k, 0);
    const DvBox all = {first.x, first.y, plot->layout.neurons.width,
                       plot->layout.group - (DV_WHY_CAPTION + DV_WHY_GAP / 2) * plot->em};
    double sum = 0;
    for (int i = 0; i < own->n_carriers; i++) {
        const DvBox box = dv_why_layout_get_carrier(&plot->layout, plot->suite, k, i);
        g_autofree char *name = g_strdup_printf("#%d", own->carriers[i].channel);
        if (pick.kind == DV_PICK_CARRIER && pick.model == k && pick.index == i)
            dv_canvas_fill_box(plot->canvas, (DvBox){box.x - 3, box.y - 2, box.width + 3, box.height + 4},
                               RADIUS, dv_color_fade(dv_palette_accent(plot->canvas->dark), 0.2));
        if (dv_plane_of(plot->suite).width > 0)
            draw_pictured_carrier(plot, box, plot->why->rows[k].carriers[i], name, own->carriers[i].share);
        else
            draw_listed_carrier(plot, box, &own->carriers[i], plot->why->rows[k].movers[i]);
        sum += own->carriers[i].share;
    }
    if (own->n_carriers == 0)
        draw_blank(plot, all,
                   layer ? explain_lack(plot, own)
                         : _("It has no hidden layer that the whole change goes through."));
    g_autofree char *text = own->n_carriers > 0
                                ? g_strdup_printf(_("%s: %d of %d carry %.0f%%"), layer->name,
                                                  own->n_carriers, layer->shape.channels, 100 * sum)
                                : g_strdup(layer ? layer->name : "");
    draw_caption(plot,
                 (DvBox){all.x, all.y - DV_WHY_CAPTION * plot->em, all.width, DV_WHY_CAPTION * plot->em}, k,
                 text, false);
}

/* ---- The layers ---- */

char *dv_why_describe_pick(const DvWhy *why, DvWhyPick pick)
{
    const DvSuite *suite = why->explanation->suite;
    const DvModel *model = &suite->models[pick.model];
    const DvReasons *own = &why->explanation->models[pick.model];
    if (pick.kind == DV_PICK_LAYER && isnan(own->changes[pick.index]))
        return g_strdup_printf(_("%s, %s: all 0 on the seed"), model->name,
                               model->layers->layers[pick.index].name);
    if (pick.kind == DV_PICK_LAYER)
        return g_strdup_printf(_("%s, %s: moved by %.3g%%"), model->name,
                               model->layers->layers[pick.index].name, 100 * own->changes[pick.index]);
    const DvCarrier *carrier = &own->carriers[pick.index];
    g_autofree char *name =
        dv_narrate_neuron(suite, pick.model, own->sites.carrier->first_neuron + carrier->channel);
    g_autofree char *share = dv_share_format(carrier->share);
    return g_strdup_printf(carrier->rise < 0 ? _("%s fell, and carried %s of the change")
                                             : _("%s rose, and carried %s of the change"),
                           name, share);
}

static void draw_branch_layers(const Plot *plot, const DvChart *chart, int k)
{
    const DvLayers *layers = plot->suite->models[k].layers;
    for (int i = 0; plot->explanation->models[k].changes && i < layers->n_layers; i++) {
        if (plot->why->rows[k].necks[layers->layers[i].node])
            continue;
        const DvPoint point = dv_why_layout_get_layer(&plot->layout, plot->why, chart, k, i);
        cairo_rectangle(plot->canvas->cr, round(point.x) - 1, round(point.y) - 1, 3, 3);
    }
    dv_canvas_fill(plot->canvas, dv_color_fade(dv_palette_model(plot->canvas->dark, k), 0.4));
}

static void draw_layer_label(const Plot *plot, const DvChart *chart, DvWhyPick pick)
{
    const DvCanvas *canvas = plot->canvas;
    const DvBox box = plot->layout.chart;
    const DvPoint point = dv_why_layout_get_layer(&plot->layout, plot->why, chart, pick.model, pick.index);
    g_autofree char *text = dv_why_describe_pick(plot->why, pick);
    const DvTextStyle style = {.align = 0.5, .room = box.width - 1.2 * plot->em, .keeps_end = true};
    const double width = dv_canvas_measure(canvas, style, text) + 1.2 * plot->em;
    const DvBox card = {round(CLAMP(point.x - width / 2, box.x, box.x + box.width - width)),
                        round(point.y - 2.8 * plot->em), round(width), round(1.9 * plot->em)};
    dv_canvas_marker(canvas, point.x, point.y, 0.55 * plot->em, pick.model);
    dv_canvas_fill_box(canvas, card, RADIUS, dv_palette_model(canvas->dark, pick.model));
    dv_canvas_fill_box(canvas, dv_box_inset(card, 1), RADIUS - 1, dv_palette_paper(canvas->dark));
    dv_canvas_label(canvas, card, style, text);
}

void dv_why_draw(const DvWhy *why, const DvCanvas *canvas, DvBox box, DvWhyPick pick)
{
    const DvSuite *suite = why->explanation->suite;
    const Plot plot = {why,       why->explanation, suite, canvas, dv_why_lay_out(suite, box, canvas->em),
                       canvas->em};
    const DvBox neurons = plot.layout.neurons;
    const double rule = (box.x + plot.layout.inputs.width + neurons.x) / 2;
    draw_inputs(&plot);
    dv_canvas_line(canvas, rule, box.y, rule, box.y + box.height, dv_palette_ink(canvas->dark, 0.09));

    const double used = dv_canvas_title(canvas, neurons, 0.75 * plot.em, _("Neurons that carried it"));
    if (dv_plane_of(suite).width > 0)
        draw_key(&plot, (DvBox){neurons.x + used, neurons.y, neurons.width - used, 1.5 * plot.em},
                 DV_RAMP_CHANGE, _("fell"), _("rose"));
    for (int k = 0; k < suite->n_models; k++)
        draw_carriers(&plot, k, pick);

    g_autoptr(DvChart) chart = dv_why_make_chart(why);
    for (int k = 0; k < suite->n_models; k++)
        draw_branch_layers(&plot, chart, k);
    dv_chart_draw(chart, canvas, plot.layout.chart, NAN);
    if (pick.kind == DV_PICK_LAYER && dv_why_has_pick(why, pick))
        draw_layer_label(&plot, chart, pick);
}
