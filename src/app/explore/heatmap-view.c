#include "app/explore/heatmap-view.h"

#include "app/explore/heat-bar.h"
#include "draw/narration.h"

/* Room for a cross-hair or an outline on an outer cell. */
#define MARGIN 4

struct _DvHeatmapView {
    GtkBox parent;
    GtkWidget *cells;
    DvHeatBar *bar;

    DvExploreModel *model;
    const DvTimeline *timeline;
    const DvSetup *setup;
    GtkWidget *inspector;
    DvNeuronId hovered;
};

static const DvHeatLayout *get_layout(DvHeatmapView *self)
{
    return dv_widget_get_heat_layout(self->cells, self->setup->suite, MARGIN);
}

static DvHeatmap describe(DvHeatmapView *self)
{
    const bool inspecting = gtk_widget_get_mapped(self->inspector) ||
                            dv_inspector_model_get(dv_explore_model_get(self->model)->inspector)->is_open ||
                            gtk_widget_has_focus(self->cells);
    DvHeatmap heatmap = dv_explore_model_get_heatmap(self->model);
    heatmap.chosen = inspecting ? self->setup->chosen : DV_NO_NEURON_ID;
    heatmap.hovered = self->hovered;
    return heatmap;
}

static DvNeuronId find(DvHeatmapView *self, double x, double y)
{
    const DvHeatmap heatmap = describe(self);
    return dv_heatmap_find(&heatmap, get_layout(self), x, y);
}

static char *describe_neuron(DvHeatmapView *self, DvNeuronId id)
{
    const DvHeatmap heatmap = describe(self);
    const DvSuite *suite = heatmap.coverage->suite;
    const int neuron = suite->models[id.model].first_neuron + id.neuron;
    g_autofree char *name = dv_narrate_neuron(suite, id.model, id.neuron);
    return g_strdup_printf(heatmap.rule.scale == DV_SCALE_NONE ? _("%s\nRaw value %.3f; on the seed %.3f")
                                                               : _("%s\nScaled value %.3f; on the seed %.3f"),
                           name, dv_neurons_at(suite, heatmap.neurons, heatmap.rule.scale)[neuron],
                           dv_neurons_at(suite, heatmap.seed_neurons, heatmap.rule.scale)[neuron]);
}

static void draw(DvHeatmapView *self, const DvCanvas *canvas, DvBox box)
{
    const DvHeatmap heatmap = describe(self);
    dv_heatmap_draw(&heatmap, get_layout(self), canvas);
    if (gtk_widget_has_focus(self->cells) && heatmap.chosen.model >= 0)
        dv_canvas_summarise(canvas, describe_neuron(self, heatmap.chosen));
}

static void redraw(DvHeatmapView *self)
{
    gtk_widget_queue_draw(self->cells);
}

static gboolean on_tooltip(DvHeatmapView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = find(self, x, y);
    if (id.model < 0)
        return FALSE;
    g_autofree char *text = describe_neuron(self, id);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void on_motion(DvHeatmapView *self, double x, double y)
{
    const DvNeuronId id = find(self, x, y);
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
    if (dv_explore_model_get(self->model)->lens->leaves_timeline)
        dv_setup_model_choose(self->timeline->setup_model, id);
    else
        gtk_widget_activate_action(GTK_WIDGET(self), "win.inspect", "(ii)", id.model, id.neuron);
}

static void on_released(DvHeatmapView *self, int presses, double x, double y)
{
    const DvNeuronId id = find(self, x, y);
    if (id.model >= 0)
        inspect(self, id);
}

static gboolean on_key(DvHeatmapView *self, guint key)
{
    if (self->setup->chosen.model < 0)
        return GDK_EVENT_PROPAGATE;

    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        inspect(self, self->setup->chosen);
    else if (!dv_heat_layout_choose_by_key(self->timeline->setup_model, get_layout(self), key))
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

void dv_heatmap_view_bind(DvHeatmapView *self, DvExploreModel *model, GtkWidget *inspector)
{
    const DvExplore *explore = dv_explore_model_get(model);
    self->hovered = DV_NO_NEURON_ID;
    self->model = model;
    self->timeline = dv_timeline_model_get(explore->timeline);
    self->setup = self->timeline->setup;
    self->inspector = inspector;
    dv_widget_set_drawing(self->cells, G_CALLBACK(draw), self);
    dv_heat_bar_bind(self->bar, model);
    dv_view_model_watch(DV_VIEW_MODEL(explore->inspector), G_CALLBACK(redraw), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(redraw), self);
}

DV_DEFINE_VIEW(DvHeatmapView, dv_heatmap_view, GTK_TYPE_BOX, "heatmap-view", NULL, (cells, bar),
               (on_key, on_leave, on_motion, on_released, on_tooltip, redraw), (dv_heat_bar))
