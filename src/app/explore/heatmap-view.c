#include "app/explore/heatmap-view.h"

#include "app/explore/inspector.h"
#include "draw/narration.h"

/* Room for a cross-hair or an outline on an outer cell. */
#define MARGIN 4

struct _DvHeatmapView {
    GtkBox parent;
    GtkWidget *cells, *legend, *popover;
    GtkToggleButton *change, *coverage;
    DvInspector *small_inspector;

    DvSession *session;
    GtkWidget *inspector;
    DvHeatCache cache;
    DvNeuronId hovered;
};

G_DEFINE_FINAL_TYPE(DvHeatmapView, dv_heatmap_view, GTK_TYPE_BOX)

/* NULL while no suite is open. */
static const DvHeatLayout *get_layout(DvHeatmapView *self)
{
    return dv_heat_cache_get(&self->cache, self->session, self->cells, MARGIN);
}

static DvHeatmap describe(DvHeatmapView *self)
{
    const DvState *state = dv_session_get_state(self->session);
    const DvFrame *frame = dv_state_get_watched(state);
    const bool inspecting = gtk_widget_get_mapped(self->inspector) || gtk_widget_get_visible(self->popover) ||
                            gtk_widget_has_focus(self->cells);
    DvHeatmap heatmap = {
        .coverage = frame->coverage,
        .neurons = frame->ascent->neurons,
        .seed_neurons = dv_state_get_frame(state, 0)->ascent->neurons,
        .rule = dv_settings_get_coverage_rule(&state->params.settings),
        .mode = state->heat_mode,
        .chosen = inspecting ? state->chosen : DV_NO_NEURON_ID,
        .hovered = self->hovered,
        .hits = frame->ascent->hits,
    };
    const bool looks_ahead = !state->sketched && dv_session_will_branch(self->session);
    const DvAscent *ahead = (state->sketched ? frame : dv_session_get_targeted_frame(self->session))->ascent;
    const DvNeuronTarget *neuron_targets = ahead->neuron_targets;
    for (int k = 0; k < DV_MAX_MODELS; k++)
        heatmap.pushed[k] = looks_ahead && state->params.pins[k] != DV_NO_NEURON ? state->params.pins[k]
                                                                                 : neuron_targets[k].neuron;
    const DvMaxploreTarget *focus = &ahead->focus;
    if (focus->layer)
        heatmap.pushed[focus->model] = focus->layer->first_neuron + focus->channel;
    return heatmap;
}

static char *describe_neuron(DvHeatmapView *self, DvNeuronId id)
{
    const DvHeatmap heatmap = describe(self);
    const DvSuite *suite = heatmap.coverage->suite;
    const int neuron = suite->models[id.model].first_neuron + id.neuron;
    g_autofree char *name = dv_narrate_neuron(suite, id.model, id.neuron);
    return g_strdup_printf(_("%s\nValue %.3f; on the seed %.3f"), name,
                           dv_neurons_at(suite, heatmap.neurons, heatmap.rule.scale)[neuron],
                           dv_neurons_at(suite, heatmap.seed_neurons, heatmap.rule.scale)[neuron]);
}

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvHeatmapView *self = data;
    if (!dv_session_get_state(self->session)->suite)
        return;
    const DvHeatmap heatmap = describe(self);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (GTK_WIDGET(area) == self->legend)
        dv_heatmap_draw_legend(&heatmap, &canvas, (DvBox){0, 0, width - MARGIN, height});
    else
        dv_heatmap_draw(&heatmap, get_layout(self), &canvas);
    if (gtk_widget_has_focus(GTK_WIDGET(area)) && heatmap.chosen.model >= 0)
        dv_widget_summarise(GTK_WIDGET(area), describe_neuron(self, heatmap.chosen));
    else
        dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static void redraw(DvHeatmapView *self)
{
    gtk_widget_queue_draw(self->cells);
    gtk_widget_queue_draw(self->legend);
}

static void on_mode(DvHeatmapView *self)
{
    dv_session_set_heat_mode(self->session, gtk_toggle_button_get_active(self->change) ? DV_HEAT_CHANGE
                                            : gtk_toggle_button_get_active(self->coverage)
                                                ? DV_HEAT_COVERAGE
                                                : DV_HEAT_ACTIVATION);
    redraw(self);
}

static DvNeuronId find_neuron(DvHeatmapView *self, double x, double y)
{
    return get_layout(self) ? dv_heat_layout_find(get_layout(self), x, y) : DV_NO_NEURON_ID;
}

static GdkRectangle get_cell(DvHeatmapView *self, DvNeuronId id)
{
    const DvBox cell = dv_heat_layout_get_cell(get_layout(self), id);
    return (GdkRectangle){(int)cell.x, (int)cell.y, MAX((int)cell.width, 1), MAX((int)cell.height, 1)};
}

static gboolean on_tooltip(DvHeatmapView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = find_neuron(self, x, y);
    if (id.model < 0)
        return FALSE;
    g_autofree char *text = describe_neuron(self, id);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void on_motion(DvHeatmapView *self, double x, double y)
{
    const DvNeuronId id = find_neuron(self, x, y);
    if (id.model != self->hovered.model || id.neuron != self->hovered.neuron)
        gtk_widget_queue_draw(self->cells);
    self->hovered = id;
}

static void on_leave(DvHeatmapView *self)
{
    on_motion(self, -1, -1);
}

static void inspect(DvHeatmapView *self, DvNeuronId id)
{
    dv_session_choose(self->session, id);
    if (gtk_widget_get_mapped(self->inspector) || dv_session_get_state(self->session)->sketched)
        return;

    GdkRectangle cell = get_cell(self, id);
    graphene_point_t corner = {0};
    if (gtk_widget_compute_point(self->cells, GTK_WIDGET(self), &GRAPHENE_POINT_INIT(cell.x, cell.y),
                                 &corner))
        cell = (GdkRectangle){(int)corner.x, (int)corner.y, cell.width, cell.height};
    gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &cell);
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

static void on_released(DvHeatmapView *self, int presses, double x, double y)
{
    const DvNeuronId id = find_neuron(self, x, y);
    if (id.model >= 0)
        inspect(self, id);
}

static gboolean on_key(DvHeatmapView *self, guint key)
{
    const DvState *state = dv_session_get_state(self->session);
    if (state->chosen.model < 0)
        return GDK_EVENT_PROPAGATE;

    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        inspect(self, state->chosen);
    else if (!dv_session_choose_by_key(self->session, get_layout(self), key))
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

static void on_changed(DvHeatmapView *self, DvChanges changes)
{
    if (changes & DV_CHANGED_SUITE) {
        dv_heat_cache_clear(&self->cache);
        self->hovered = DV_NO_NEURON_ID;
    }
    if (changes & DV_CHANGED_PARAMS)
        gtk_widget_queue_draw(self->legend);
    gtk_widget_queue_draw(self->cells);
}

void dv_heatmap_view_bind(DvHeatmapView *self, DvSession *session, GtkWidget *inspector)
{
    self->session = g_object_ref(session);
    self->inspector = inspector;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->cells), draw, self, NULL);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->legend), draw, self, NULL);
    dv_inspector_bind(self->small_inspector, session, false);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_heatmap_view_finalize(GObject *object)
{
    DvHeatmapView *self = DV_HEATMAP_VIEW(object);
    dv_heat_cache_clear(&self->cache);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(dv_heatmap_view_parent_class)->finalize(object);
}

static void dv_heatmap_view_class_init(DvHeatmapViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_heatmap_view_finalize;
    g_type_ensure(DV_TYPE_INSPECTOR);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("heatmap-view"));
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, cells);
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, legend);
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, change);
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, coverage);
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, popover);
    gtk_widget_class_bind_template_child(widget_class, DvHeatmapView, small_inspector);
    gtk_widget_class_bind_template_callback(widget_class, on_key);
    gtk_widget_class_bind_template_callback(widget_class, on_leave);
    gtk_widget_class_bind_template_callback(widget_class, on_mode);
    gtk_widget_class_bind_template_callback(widget_class, on_motion);
    gtk_widget_class_bind_template_callback(widget_class, on_released);
    gtk_widget_class_bind_template_callback(widget_class, on_tooltip);
    gtk_widget_class_bind_template_callback(widget_class, redraw);
}

static void dv_heatmap_view_init(DvHeatmapView *self)
{
    self->hovered = DV_NO_NEURON_ID;
    gtk_widget_init_template(GTK_WIDGET(self));
}
