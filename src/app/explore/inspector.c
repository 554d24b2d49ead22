#include "app/explore/inspector.h"

#include <math.h>

#include "app/explore/chart-view.h"
#include "coverage/profile.h"
#include "draw/narration.h"
#include "draw/picture.h"
#include "draw/plots.h"

struct _DvInspector {
    GtkBox parent;
    GtkLabel *title, *status, *caption, *change_caption, *hint;
    GtkDrawingArea *map, *change;
    DvChartView *chart;
    GtkToggleButton *push;
    GtkWidget *maximise;
    DvSession *session;
    int element; /* That the keys have chosen */
    bool tall;
};

G_DEFINE_FINAL_TYPE(DvInspector, dv_inspector, GTK_TYPE_BOX)

static const DvLayer *get_layer(const DvState *state)
{
    return dv_layers_locate(state->suite->models[state->chosen.model].layers, state->chosen.neuron);
}

static DvRange measure_map(const DvState *state)
{
    DvRange range = {state->map[0], state->map[0]};
    for (int p = 0; p < dv_shape_positions(get_layer(state)->shape); p++)
        range = (DvRange){fminf(range.low, state->map[p]), fmaxf(range.high, state->map[p])};
    return range;
}

/* Rings the elements that are above their training range, and frames those that are being pushed. */
static void mark_elements(const DvCanvas *canvas, DvBox box, const DvState *state)
{
    const DvLayer *layer = get_layer(state);
    const DvShape shape = layer->shape;
    const int channel = state->chosen.neuron - layer->first_neuron;
    const DvAscent *ascent = dv_state_get_shown(state)->ascent;
    const DvTally *hits = dv_tally_under(ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    for (int p = 0; hits && p < dv_shape_positions(shape); p++) {
        const DvBox cell = dv_picture_place(shape, box, (DvRect){p % shape.width, p / shape.width, 1, 1});
        if (!dv_tally_has(hits, state->chosen.model,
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

    const DvMaxploreTarget *focus = &ascent->focus;
    for (int i = 0; focus->layer == layer && focus->channel == channel && i < focus->count; i++) {
        const DvRect element = {focus->positions[i] % shape.width, focus->positions[i] / shape.width, 1, 1};
        dv_picture_draw_outline(canvas, dv_box_inset(dv_picture_place(shape, box, element), -1), false);
    }
}

static char *describe_element(const DvState *state, int element)
{
    const DvLayer *layer = get_layer(state);
    const DvRange *profile = dv_profile_peek(state->suite, DV_UNIT_ELEMENT);
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("Element %d: %.3g. Click to maximise it."), element, state->map[element]);
    if (profile) {
        const DvRange range = dv_profile_at(
            profile, &state->suite->models[state->chosen.model], layer,
            DV_UNIT_ELEMENT)[element * layer->shape.channels + state->chosen.neuron - layer->first_neuron];
        g_string_append_printf(text, _("\nIn training: %.3g to %.3g. A dot marks what is above its own."),
                               range.low, range.high);
    }
    return g_string_free(text, FALSE);
}

static void draw_map(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvState *state = dv_session_get_state(DV_INSPECTOR(data)->session);
    if (!state->map)
        return;
    const DvShape shape = get_layer(state)->shape;
    const DvRange range = measure_map(state);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    const DvBox box = dv_picture_fit(shape, (DvBox){0, 0, width, height});
    dv_picture_draw_map(&canvas, box, shape, state->map, range.low < 0 ? DV_RAMP_CHANGE : DV_RAMP_VALUE,
                        fmaxf(-range.low, range.high));
    mark_elements(&canvas, box, state);

    const int element = DV_INSPECTOR(data)->element % dv_shape_positions(shape);
    const bool has_focus = gtk_widget_has_visible_focus(GTK_WIDGET(area));
    if (has_focus)
        dv_picture_draw_outline(
            &canvas,
            dv_picture_place(shape, box, (DvRect){element % shape.width, element / shape.width, 1, 1}), true);
    dv_widget_summarise(GTK_WIDGET(area), has_focus
                                              ? describe_element(state, element)
                                              : g_strdup(gtk_label_get_text(DV_INSPECTOR(data)->caption)));
}

/* -1 beside the map. */
static int find_element(DvInspector *self, double x, double y)
{
    const DvState *state = dv_session_get_state(self->session);
    if (!state->map)
        return -1;
    const DvShape shape = get_layer(state)->shape;
    const DvBox box = dv_picture_fit(shape, dv_widget_get_box(GTK_WIDGET(self->map)));
    return dv_box_contains(box, x, y) ? (int)((y - box.y) / box.height * shape.height) * shape.width +
                                            (int)((x - box.x) / box.width * shape.width)
                                      : -1;
}

static void on_map_clicked(DvInspector *self, int presses, double x, double y)
{
    if (find_element(self, x, y) >= 0)
        dv_session_maximise(self->session, find_element(self, x, y));
}

static gboolean on_map_tooltip(DvInspector *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const int element = find_element(self, x, y);
    g_autofree char *text =
        element >= 0 ? describe_element(dv_session_get_state(self->session), element) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static gboolean on_map_key(DvInspector *self, guint key)
{
    const DvState *state = dv_session_get_state(self->session);
    int dx = 0;
    int dy = 0;
    if (!state->map || !(dv_key_get_arrow(key, &dx, &dy) || key == GDK_KEY_Return))
        return GDK_EVENT_PROPAGATE;
    const DvShape shape = get_layer(state)->shape;
    const div_t at = div(self->element % dv_shape_positions(shape), shape.width);
    self->element =
        CLAMP(at.quot + dy, 0, shape.height - 1) * shape.width + CLAMP(at.rem + dx, 0, shape.width - 1);
    gtk_widget_queue_draw(GTK_WIDGET(self->map));
    if (key == GDK_KEY_Return)
        dv_session_maximise(self->session, self->element);
    return GDK_EVENT_STOP;
}

static float measure_change(const DvState *state)
{
    float reach = 0;
    for (int p = 0; p < dv_shape_positions(get_layer(state)->shape); p++)
        reach = fmaxf(reach, fabsf(state->map[p] - state->seed_map[p]));
    return reach;
}

static void draw_change(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvState *state = dv_session_get_state(DV_INSPECTOR(data)->session);
    if (!state->map)
        return;
    const DvShape shape = get_layer(state)->shape;
    g_autofree float *change = g_new(float, dv_shape_positions(shape));
    for (int p = 0; p < dv_shape_positions(shape); p++)
        change[p] = state->map[p] - state->seed_map[p];
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    dv_picture_draw_map(&canvas, dv_picture_fit(shape, (DvBox){0, 0, width, height}), shape, change,
                        DV_RAMP_CHANGE, measure_change(state));
    dv_widget_summarise(GTK_WIDGET(area), g_strdup(gtk_label_get_text(DV_INSPECTOR(data)->change_caption)));
}

static void show_status(DvInspector *self, const DvState *state)
{
    const DvFrame *frame = dv_state_get_shown(state);
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&state->params.settings);
    const int neuron = state->suite->models[state->chosen.model].first_neuron + state->chosen.neuron;
    const double value = dv_neurons_at(state->suite, frame->ascent->neurons, rule.scale)[neuron];
    if (!dv_rule_is_plain(rule)) {
        const DvLayer *layer = get_layer(state);
        g_autofree float *hits = g_new0(float, layer->shape.channels);
        if (dv_tally_under(frame->ascent->hits, rule))
            dv_tally_count_channels(frame->ascent->hits, NULL, state->chosen.model, layer, hits);
        const float hit = hits[state->chosen.neuron - layer->first_neuron];
        dv_label_print(self->status, _("Value %.3f. Covers %.0f of %.0f."), value, hit,
                       (double)dv_rule_count_in_layer(rule, layer) / layer->shape.channels);
    } else if (dv_coverage_covers(frame->coverage, rule, neuron))
        dv_label_print(self->status, _("Value %.3f. Covered by seed %d."), value,
                       frame->coverage->sources[rule.scale * state->suite->n_neurons + neuron]);
    else
        dv_label_print(self->status,
                       value > rule.threshold ? _("Value %.3f. Newly covered.")
                                              : _("Value %.3f. Not covered yet."),
                       value);
}

static void on_changed(DvInspector *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    gtk_widget_set_sensitive(GTK_WIDGET(self), state->chosen.model >= 0);
    if (state->chosen.model < 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;

    g_autofree char *name = dv_narrate_neuron(state->suite, state->chosen.model, state->chosen.neuron);
    dv_label_print(self->title, "%s", name);
    show_status(self, state);
    gtk_toggle_button_set_active(self->push, state->params.pins[state->chosen.model] == state->chosen.neuron);
    const bool is_boundary = dv_settings_get_oracle(&state->params.settings) == DV_ORACLE_BOUNDARY;
    gtk_widget_set_sensitive(GTK_WIDGET(self->push), !is_boundary);
    dv_label_print(self->hint, "%s",
                   is_boundary                          ? _("A click on an element maximises it.")
                   : state->params.settings.lambda2 > 0 ? _("λ2 sets how hard it is pushed.")
                                                        : _("Nothing is pushed while λ2 is 0."));

    const DvShape shape = get_layer(state)->shape;
    gtk_widget_set_visible(GTK_WIDGET(self->map), dv_shape_positions(shape) > 1);
    gtk_widget_set_visible(self->maximise, dv_shape_positions(shape) == 1);
    gtk_widget_set_visible(GTK_WIDGET(self->change), self->tall && dv_shape_positions(shape) > 1);
    gtk_widget_queue_draw(GTK_WIDGET(self->map));
    gtk_widget_queue_draw(GTK_WIDGET(self->change));
    if (state->map)
        dv_label_print(self->change_caption, _("Its change since the seed, up to ±%.2f"),
                       measure_change(state));
    if (state->map && dv_shape_positions(shape) > 1)
        dv_label_print(self->caption, _("Feature map, %d×%d, from %.2f to %.2f"), shape.width, shape.height,
                       measure_map(state).low, measure_map(state).high);
    else if (state->map)
        dv_label_print(self->caption, _("A single unit, whose output is %.3f"), state->map[0]);
}

static void on_map(DvInspector *self)
{
    on_changed(self, DV_CHANGED_ALL);
}

static void on_pushed(DvInspector *self)
{
    const DvNeuronId chosen = dv_session_get_state(self->session)->chosen;
    dv_session_pin(self->session, chosen.model,
                   gtk_toggle_button_get_active(self->push) ? chosen.neuron : DV_NO_NEURON);
}

static DvChart *plot_neuron(const DvState *state)
{
    return dv_plot_neuron(state->frames, state->position, state->chosen, &state->params.settings);
}

void dv_inspector_bind(DvInspector *self, DvSession *session, bool tall)
{
    self->session = g_object_ref(session);
    self->tall = tall;
    gtk_drawing_area_set_draw_func(self->change, draw_change, self, NULL);
    gtk_drawing_area_set_draw_func(self->map, draw_map, self, NULL);
    dv_chart_view_bind(self->chart, session, plot_neuron, DV_CHANGED_ALL, true);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
}

static void dv_inspector_finalize(GObject *object)
{
    g_clear_object(&DV_INSPECTOR(object)->session);
    G_OBJECT_CLASS(dv_inspector_parent_class)->finalize(object);
}

static void dv_inspector_class_init(DvInspectorClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_inspector_finalize;
    g_type_ensure(DV_TYPE_CHART_VIEW);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("inspector"));
    gtk_widget_class_bind_template_child(widget_class, DvInspector, title);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, status);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, map);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, caption);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, change);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, change_caption);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, chart);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, push);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, hint);
    gtk_widget_class_bind_template_child(widget_class, DvInspector, maximise);
    gtk_widget_class_bind_template_callback(widget_class, on_map_clicked);
    gtk_widget_class_bind_template_callback(widget_class, on_map_key);
    gtk_widget_class_bind_template_callback(widget_class, on_map_tooltip);
    gtk_widget_class_bind_template_callback(widget_class, on_pushed);
}

static void dv_inspector_init(DvInspector *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
