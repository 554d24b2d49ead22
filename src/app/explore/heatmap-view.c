#include "app/explore/heatmap-view.h"

#include "app/explore/inspector.h"
#include "draw/narration.h"
#include "search/strategy/maxplore-target.h"

/* Room for a cross-hair or an outline on an outer cell. */
#define MARGIN 4

struct _DvHeatmapView {
    GtkBox parent;
    GtkWidget *cells, *legend, *popover;
    GtkToggleButton *change, *coverage;
    DvInspector *small_inspector;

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
    const DvFrame *frame = dv_explore_model_get_watched(self->model);
    const bool inspecting = gtk_widget_get_mapped(self->inspector) || gtk_widget_get_visible(self->popover) ||
                            gtk_widget_has_focus(self->cells);
    DvHeatmap heatmap = {
        .coverage = frame->coverage,
        .neurons = frame->ascent->neurons,
        .seed_neurons = dv_timeline_get_frame(self->timeline, 0)->ascent->neurons,
        .rule = dv_setup_get_rule(self->setup),
        .mode = dv_explore_model_get(self->model)->heat_mode,
        .chosen = inspecting ? self->setup->chosen : DV_NO_NEURON_ID,
        .hovered = self->hovered,
        .hits = frame->ascent->hits,
    };
    const bool is_drawn = frame != dv_timeline_get_shown(self->timeline);
    const bool looks_ahead = !is_drawn && dv_timeline_will_branch(self->timeline);
    const DvAscent *ahead = (is_drawn ? frame : dv_timeline_get_targeted(self->timeline))->ascent;
    const DvNeuronTarget *neuron_targets = ahead->neuron_targets;
    for (int k = 0; k < DV_MAX_MODELS; k++)
        heatmap.pushed[k] = looks_ahead && self->setup->params.pins[k] != DV_NO_NEURON
                                ? self->setup->params.pins[k]
                                : neuron_targets[k].neuron;
    const DvMaxploreTarget *target = dv_maxplore_target_peek(ahead);
    if (target)
        heatmap.pushed[target->model] = target->layer->first_neuron + target->channel;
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

static void draw(DvHeatmapView *self, const DvCanvas *canvas, DvBox box)
{
    const DvHeatmap heatmap = describe(self);
    dv_heatmap_draw(&heatmap, get_layout(self), canvas);
    if (gtk_widget_has_focus(self->cells) && heatmap.chosen.model >= 0)
        dv_canvas_summarise(canvas, describe_neuron(self, heatmap.chosen));
}

static void draw_legend(DvHeatmapView *self, const DvCanvas *canvas, DvBox box)
{
    const DvHeatmap heatmap = describe(self);
    dv_heatmap_draw_legend(&heatmap, canvas, (DvBox){0, 0, box.width - MARGIN, box.height});
}

static void redraw(DvHeatmapView *self)
{
    gtk_widget_queue_draw(self->cells);
    gtk_widget_queue_draw(self->legend);
}

static void on_mode(DvHeatmapView *self)
{
    dv_explore_model_set_heat_mode(self->model, gtk_toggle_button_get_active(self->change) ? DV_HEAT_CHANGE
                                                : gtk_toggle_button_get_active(self->coverage)
                                                    ? DV_HEAT_COVERAGE
                                                    : DV_HEAT_ACTIVATION);
}

static gboolean on_tooltip(DvHeatmapView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvNeuronId id = dv_heat_layout_find(get_layout(self), x, y);
    if (id.model < 0)
        return FALSE;
    g_autofree char *text = describe_neuron(self, id);
    gtk_tooltip_set_text(tooltip, text);
    return TRUE;
}

static void on_motion(DvHeatmapView *self, double x, double y)
{
    const DvNeuronId id = dv_heat_layout_find(get_layout(self), x, y);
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
    dv_setup_model_choose(self->timeline->setup_model, id);
    if (gtk_widget_get_mapped(self->inspector) || dv_explore_model_get(self->model)->lens->leaves_timeline)
        return;

    const DvBox box = dv_heat_layout_get_cell(get_layout(self), id);
    graphene_point_t corner = {0};
    if (!gtk_widget_compute_point(self->cells, GTK_WIDGET(self),
                                  &GRAPHENE_POINT_INIT((float)box.x, (float)box.y), &corner))
        return;
    const GdkRectangle cell = {(int)corner.x, (int)corner.y, MAX((int)box.width, 1), MAX((int)box.height, 1)};
    gtk_popover_set_pointing_to(GTK_POPOVER(self->popover), &cell);
    gtk_popover_popup(GTK_POPOVER(self->popover));
}

static void on_released(DvHeatmapView *self, int presses, double x, double y)
{
    const DvNeuronId id = dv_heat_layout_find(get_layout(self), x, y);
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
    if (explore->heat_mode != DV_HEAT_ACTIVATION)
        gtk_toggle_button_set_active(explore->heat_mode == DV_HEAT_CHANGE ? self->change : self->coverage,
                                     TRUE);
    self->inspector = inspector;
    dv_widget_set_drawing(self->cells, G_CALLBACK(draw), self);
    dv_widget_set_drawing(self->legend, G_CALLBACK(draw_legend), self);
    dv_inspector_bind(self->small_inspector, explore->inspector, explore->timeline, false);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(redraw), self);
}

DV_DEFINE_VIEW(DvHeatmapView, dv_heatmap_view, GTK_TYPE_BOX, "heatmap-view", NULL,
               (cells, legend, change, coverage, popover, small_inspector),
               (on_key, on_leave, on_mode, on_motion, on_released, on_tooltip, redraw), (dv_inspector))
