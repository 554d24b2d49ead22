#include "app/explore/inspector.h"

#include <math.h>

#include "app/explore/chart-view.h"
#include "coverage/profile.h"
#include "draw/map-grid.h"
#include "draw/narration.h"
#include "draw/picture.h"
#include "search/strategy/maxplore-target.h"

struct _DvInspector {
    GtkBox parent;
    GtkLabel *title, *status, *caption, *change_caption, *hint;
    GtkDrawingArea *map, *change;
    DvChartView *chart;
    GtkToggleButton *push;
    GtkWidget *maximise;
    DvTimelineModel *model;
    const DvInspection *shown;
    int element; /* That the keys have chosen */
    bool tall;
};

static const DvLayer *get_layer(const DvInspection *shown)
{
    return dv_layers_locate(shown->suite->models[shown->neuron.model].layers, shown->neuron.neuron);
}

static DvMapGrid get_grid(const DvInspection *shown)
{
    const DvModel *model = &shown->suite->models[shown->neuron.model];
    return dv_map_grid_make(get_layer(shown)->shape, model->graph->nodes[model->own_input].shape);
}

static DvBox place_element(const DvInspection *shown, DvBox picture, int element)
{
    const DvMapGrid grid = get_grid(shown);
    return dv_picture_place(grid.shape, picture, dv_map_grid_get_cell(grid, element));
}

/* Returns the picture's box. */
static DvBox draw_values(const DvCanvas *canvas, DvBox room, const DvInspection *shown, const float *values,
                         DvRamp ramp, double reach)
{
    const DvMapGrid grid = get_grid(shown);
    const DvBox picture = dv_picture_fit(grid.shape, room);
    g_autofree float *cells = dv_map_grid_spread(grid, values);
    dv_picture_draw_map(canvas, picture, grid.shape, cells, ramp, reach);
    return picture;
}

static DvRange measure_map(const DvInspection *shown)
{
    DvRange range = {shown->map[0], shown->map[0]};
    for (int p = 0; p < dv_shape_positions(get_layer(shown)->shape); p++)
        range = (DvRange){fminf(range.low, shown->map[p]), fmaxf(range.high, shown->map[p])};
    return range;
}

/* Rings the elements that are above their training range, and frames those that are being pushed. */
static void mark_elements(const DvCanvas *canvas, DvBox box, const DvInspection *shown)
{
    const DvLayer *layer = get_layer(shown);
    const DvShape shape = layer->shape;
    const int channel = shown->neuron.neuron - layer->first_neuron;
    const DvAscent *ascent = dv_timeline_get_shown(shown->timeline)->ascent;
    const DvTally *hits = dv_tally_under(ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    for (int p = 0; hits && p < dv_shape_positions(shape); p++) {
        const DvBox cell = place_element(shown, box, p);
        if (!dv_tally_has(hits, shown->neuron.model,
                          layer->first_element + (gint64)p * shape.channels + channel))
            continue;
        cairo_new_sub_path(canvas->cr);
        cairo_arc(canvas->cr, cell.x + cell.width / 2, cell.y + cell.height / 2, MAX(cell.width / 4, 1.2), 0,
                  2 * G_PI);
    }
    dv_canvas_set_color(canvas, (DvColor){1, 1, 1, 1});
    cairo_fill_preserve(canvas->cr);
    dv_canvas_set_color(canvas, (DvColor){0, 0, 0, 1});
    cairo_set_line_width(canvas->cr, 0.8);
    cairo_stroke(canvas->cr);

    const DvMaxploreTarget *target = dv_maxplore_target_peek(ascent);
    for (int i = 0; target && target->layer == layer && target->channel == channel && i < target->count; i++)
        dv_picture_draw_outline(canvas, dv_box_inset(place_element(shown, box, target->positions[i]), -1),
                                false);
}

static char *describe_element(const DvInspection *shown, int element)
{
    const DvLayer *layer = get_layer(shown);
    const DvRange *profile = dv_profile_peek(shown->suite, DV_UNIT_ELEMENT);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Element %d: %.3g. Click to maximise it."), element, shown->map[element]);
    if (profile) {
        const DvRange range = dv_profile_at(
            profile, &shown->suite->models[shown->neuron.model], layer,
            DV_UNIT_ELEMENT)[element * layer->shape.channels + shown->neuron.neuron - layer->first_neuron];
        g_string_append_printf(text, _("\nIn training: %.3g to %.3g. A dot marks what is above its own."),
                               range.low, range.high);
    }
    return g_string_free(text, FALSE);
}

static void draw_map(DvInspector *self, const DvCanvas *canvas, DvBox box)
{
    const DvInspection *shown = self->shown;
    if (!shown->map)
        return;
    const DvShape shape = get_layer(shown)->shape;
    const DvRange range = measure_map(shown);
    const DvBox picture =
        draw_values(canvas, box, shown, shown->map, range.low < 0 ? DV_RAMP_CHANGE : DV_RAMP_VALUE,
                    fmaxf(-range.low, range.high));
    mark_elements(canvas, picture, shown);

    const int element = self->element % dv_shape_positions(shape);
    const bool has_focus = gtk_widget_has_visible_focus(GTK_WIDGET(self->map));
    if (has_focus)
        dv_picture_draw_outline(canvas, place_element(shown, picture, element), true);
    dv_canvas_summarise(canvas, has_focus ? describe_element(shown, element)
                                          : g_strdup(gtk_label_get_text(self->caption)));
}

/* -1 beside the map. */
static int find_element(DvInspector *self, double x, double y)
{
    const DvInspection *shown = self->shown;
    if (!shown->map)
        return -1;
    const DvMapGrid grid = get_grid(shown);
    const DvBox box = dv_picture_fit(grid.shape, dv_widget_get_box(GTK_WIDGET(self->map)));
    return dv_map_grid_find(grid, (int)floor((x - box.x) / box.width * grid.shape.width),
                            (int)floor((y - box.y) / box.height * grid.shape.height));
}

static void on_map_clicked(DvInspector *self, int presses, double x, double y)
{
    if (find_element(self, x, y) >= 0)
        dv_timeline_model_maximise(self->model, find_element(self, x, y));
}

static gboolean on_map_tooltip(DvInspector *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const int element = find_element(self, x, y);
    g_autofree char *text = element >= 0 ? describe_element(self->shown, element) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static gboolean on_map_key(DvInspector *self, guint key)
{
    const DvInspection *shown = self->shown;
    int dx = 0;
    int dy = 0;
    if (!shown->map || !(dv_key_get_arrow(key, &dx, &dy) || key == GDK_KEY_Return))
        return GDK_EVENT_PROPAGATE;
    const DvMapGrid grid = get_grid(shown);
    self->element %= grid.positions;
    const DvRect at = dv_map_grid_get_cell(grid, self->element);
    const int next = dv_map_grid_find(grid, at.x + dx, at.y + dy);
    self->element = next >= 0 ? next : self->element;
    gtk_widget_queue_draw(GTK_WIDGET(self->map));
    if (key == GDK_KEY_Return)
        dv_timeline_model_maximise(self->model, self->element);
    return GDK_EVENT_STOP;
}

static float measure_change(const DvInspection *shown)
{
    float reach = 0;
    for (int p = 0; p < dv_shape_positions(get_layer(shown)->shape); p++)
        reach = fmaxf(reach, fabsf(shown->map[p] - shown->seed_map[p]));
    return reach;
}

static void draw_change(DvInspector *self, const DvCanvas *canvas, DvBox box)
{
    const DvInspection *shown = self->shown;
    if (!shown->map)
        return;
    const DvShape shape = get_layer(shown)->shape;
    g_autofree float *change = g_new(float, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++)
        change[p] = shown->map[p] - shown->seed_map[p];
    draw_values(canvas, box, shown, change, DV_RAMP_CHANGE, measure_change(shown));
    dv_canvas_summarise(canvas, g_strdup(gtk_label_get_text(self->change_caption)));
}

static void show_status(DvInspector *self, const DvInspection *shown)
{
    const DvFrame *frame = dv_timeline_get_shown(shown->timeline);
    const DvCoverageRule rule = dv_setup_get_rule(shown->timeline->setup);
    const int neuron = shown->suite->models[shown->neuron.model].first_neuron + shown->neuron.neuron;
    const double value = dv_neurons_at(shown->suite, frame->ascent->neurons, rule.scale)[neuron];
    if (!dv_rule_is_plain(rule)) {
        const DvLayer *layer = get_layer(shown);
        g_autofree float *hits = g_new0(float, layer->shape.channels);
        if (dv_tally_under(frame->ascent->hits, rule))
            dv_tally_count_channels(frame->ascent->hits, NULL, shown->neuron.model, layer, hits);
        const float hit = hits[shown->neuron.neuron - layer->first_neuron];
        dv_label_print(self->status, _("Value %.3f. Covers %.0f of %.0f."), value, hit,
                       (double)dv_rule_count_in_layer(rule, layer) / layer->shape.channels);
    } else if (dv_coverage_covers(frame->coverage, rule, neuron))
        dv_label_print(self->status, _("Value %.3f. Covered by seed %d."), value,
                       frame->coverage->sources[rule.scale * shown->suite->n_neurons + neuron]);
    else
        dv_label_print(self->status,
                       value > rule.threshold ? _("Value %.3f. Newly covered.")
                                              : _("Value %.3f. Not covered yet."),
                       value);
}

static void on_changed(DvInspector *self)
{
    const DvInspection *shown = self->shown;
    gtk_widget_set_sensitive(GTK_WIDGET(self), shown->neuron.model >= 0);
    if (shown->neuron.model < 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;

    g_autofree char *name = dv_narrate_neuron(shown->suite, shown->neuron.model, shown->neuron.neuron);
    dv_label_print(self->title, "%s", name);
    show_status(self, shown);
    gtk_toggle_button_set_active(self->push, shown->timeline->setup->params.pins[shown->neuron.model] ==
                                                 shown->neuron.neuron);
    const bool is_boundary = !dv_settings_use_oracle(&shown->timeline->setup->params.settings);
    gtk_widget_set_sensitive(GTK_WIDGET(self->push), !is_boundary);
    dv_label_print(self->hint, "%s",
                   is_boundary ? _("A click on an element maximises it.")
                   : shown->timeline->setup->params.settings.lambda2 > 0
                       ? _("λ2 sets how hard it is pushed.")
                       : _("Nothing is pushed while λ2 is 0."));

    const DvShape shape = get_layer(shown)->shape;
    gtk_widget_set_visible(GTK_WIDGET(self->map), dv_shape_positions(shape) > 1);
    gtk_widget_set_visible(self->maximise, dv_shape_positions(shape) == 1);
    gtk_widget_set_visible(GTK_WIDGET(self->change), self->tall && dv_shape_positions(shape) > 1);
    gtk_widget_queue_draw(GTK_WIDGET(self->map));
    gtk_widget_queue_draw(GTK_WIDGET(self->change));
    if (shown->map)
        dv_label_print(self->change_caption, _("Its change since the seed, up to ±%.2f"),
                       measure_change(shown));
    if (shown->map && get_grid(shown).n_leading > 0)
        dv_label_print(self->caption, _("%d tokens, from %.2f to %.2f"), dv_shape_positions(shape),
                       measure_map(shown).low, measure_map(shown).high);
    else if (shown->map && dv_shape_positions(shape) > 1)
        dv_label_print(self->caption, _("Feature map, %d×%d, from %.2f to %.2f"), get_grid(shown).shape.width,
                       get_grid(shown).shape.height, measure_map(shown).low, measure_map(shown).high);
    else if (shown->map)
        dv_label_print(self->caption, _("A single unit, whose output is %.3f"), shown->map[0]);
}

static void on_pushed(DvInspector *self)
{
    const DvNeuronId chosen = self->shown->neuron;
    dv_setup_model_pin(self->shown->timeline->setup_model, chosen.model,
                       gtk_toggle_button_get_active(self->push) ? chosen.neuron : DV_NO_NEURON);
}

void dv_inspector_bind(DvInspector *self, DvInspectorModel *model, DvTimelineModel *timeline, bool tall)
{
    self->model = timeline;
    self->shown = dv_inspector_model_get(model);
    self->tall = tall;
    dv_widget_set_drawing(self->change, G_CALLBACK(draw_change), self);
    dv_widget_set_drawing(self->map, G_CALLBACK(draw_map), self);
    dv_chart_view_bind(self->chart, DV_VIEW_MODEL(timeline), dv_chart_of_neuron, timeline);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_changed), NULL);
}

DV_DEFINE_VIEW(DvInspector, dv_inspector, GTK_TYPE_BOX, "inspector", NULL,
               (title, status, map, caption, change, change_caption, chart, push, hint, maximise),
               (on_map_clicked, on_map_key, on_map_tooltip, on_pushed), (dv_chart_view))
