#include "app/explore/inspector.h"

#include "app/best-seeds-view.h"
#include "app/explore/chart-view.h"
#include "app/explore/feature-map-view.h"
#include "draw/narration.h"

#define TWO_ROWS_OF_SEEDS 188

struct _DvInspector {
    GtkBox parent;
    GtkLabel *title, *values, *status, *best_title;
    GtkWidget *portrait, *no_map, *stop;
    GtkProgressBar *progress;
    DvBestSeedsView *best;
    DvFeatureMapView *map;
    DvChartView *chart;
    GtkToggleButton *push;
    DvInspectorModel *model;
    const DvInspection *shown;
    const DvPortrait *detects;
    guint edition; /* Of the portrait, as it was last drawn */
    bool docked;
};

/* ---- What it detects ---- */

static void draw_portrait(DvInspector *self, const DvCanvas *canvas, DvBox box)
{
    if (self->detects->plot.suite)
        dv_portrait_draw(&self->detects->plot, canvas, box);
}

static gboolean on_portrait_tooltip(DvInspector *self, int x, int y, gboolean by_keyboard,
                                    GtkTooltip *tooltip)
{
    const char *text = self->detects->plot.suite
                           ? dv_portrait_explain(&self->detects->plot, dv_widget_get_box(self->portrait),
                                                 dv_widget_get_em(self->portrait), x, y)
                           : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void show_best_title(DvInspector *self)
{
    const int ranked = dv_exciters_model_get(self->detects->exciters)->n_ranked;
    const int all = dv_seeds_count(self->shown->timeline->setup->seeds);
    const char *failure = dv_view_model_get_failure(DV_VIEW_MODEL(self->detects->exciters));
    if (failure)
        dv_label_print(self->best_title, "%s", failure);
    else if (ranked < all)
        dv_label_print(self->best_title, _("Best of the first %d of %d seeds, by raw value"), ranked, all);
    else
        dv_label_print(self->best_title, "%s", _("Seeds that excite it most, by raw value"));
}

static void on_work_changed(DvInspector *self)
{
    DvViewModel *portrait = DV_VIEW_MODEL(self->shown->portrait);
    const bool works =
        dv_view_model_is_busy(portrait) || dv_view_model_is_busy(DV_VIEW_MODEL(self->detects->exciters));
    if (self->edition != self->detects->edition)
        gtk_widget_queue_draw(self->portrait);
    self->edition = self->detects->edition;
    gtk_widget_set_visible(self->stop, works || self->detects->is_stopped);
    gtk_widget_set_opacity(GTK_WIDGET(self->progress), dv_view_model_is_busy(portrait));
    gtk_progress_bar_set_fraction(self->progress, dv_view_model_get_progress(portrait));
    show_best_title(self);
}

/* ---- What it does on this input ---- */

static void show_values(DvInspector *self, const DvInspection *shown)
{
    const DvFrame *frame = dv_timeline_get_shown(shown->timeline);
    const DvCoverageRule rule = dv_setup_get_rule(shown->timeline->setup);
    const int neuron = shown->suite->models[shown->neuron.model].first_neuron + shown->neuron.neuron;
    const float *neurons = frame->ascent->neurons;
    dv_label_print(self->values, _("Raw value %.3f · scaled %.3f"),
                   dv_neurons_at(shown->suite, neurons, DV_SCALE_NONE)[neuron],
                   dv_neurons_at(shown->suite, neurons, DV_SCALE_LAYER)[neuron]);
    if (!dv_rule_is_plain(rule)) {
        const DvLayer *layer = shown->layer;
        g_autofree float *hits = g_new0(float, layer->shape.channels);
        if (dv_tally_under(frame->ascent->hits, rule))
            dv_tally_count_channels(frame->ascent->hits, NULL, shown->neuron.model, layer, hits);
        const double goals = (double)dv_rule_count_in_layer(rule, layer) / layer->shape.channels;
        const double met = hits[shown->neuron.neuron - layer->first_neuron];
        if (goals == 1)
            gtk_label_set_text(self->status,
                               met > 0 ? _("This input covers it") : _("This input does not cover it"));
        else
            dv_label_print(self->status, _("This input covers %.0f of its %.0f parts"), met, goals);
    } else if (dv_coverage_covers(frame->coverage, rule, neuron))
        dv_label_print(self->status, _("Covered by seed %d"),
                       frame->coverage->sources[rule.scale * shown->suite->n_neurons + neuron]);
    else
        dv_label_print(self->status, "%s",
                       dv_neuron_exceeds(shown->suite, neurons, rule, neuron) ? _("Newly covered")
                                                                              : _("Not covered"));
}

static void show_push(DvInspector *self, const DvInspection *shown)
{
    const DvStepParams *params = &shown->timeline->setup->params;
    const bool is_boundary = !dv_settings_use_oracle(&params->settings);
    gtk_toggle_button_set_active(self->push, params->pins[shown->neuron.model] == shown->neuron.neuron);
    gtk_widget_set_sensitive(GTK_WIDGET(self->push), !is_boundary);
    gtk_button_set_label(GTK_BUTTON(self->push), is_boundary || params->settings.lambda2 > 0
                                                     ? _("Target This Neuron")
                                                     : _("Target This Neuron (Needs λ2 Above 0)"));
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->push), is_boundary ? _("A click on an element maximises it.")
                                                                    : _("λ2 sets how hard it is pushed."));
}

static void on_changed(DvInspector *self)
{
    const DvInspection *shown = self->shown;
    gtk_widget_set_sensitive(GTK_WIDGET(self), shown->neuron.model >= 0);
    if (shown->neuron.model < 0 || !gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;

    g_autofree char *name = dv_narrate_neuron(shown->suite, shown->neuron.model, shown->neuron.neuron);
    dv_label_print(self->title, "%s", name);
    gtk_widget_set_tooltip_text(GTK_WIDGET(self->title), name);
    show_values(self, shown);
    show_push(self, shown);
    gtk_widget_set_visible(GTK_WIDGET(self->map), dv_shape_positions(shown->layer->shape) > 1);
    gtk_widget_set_visible(self->no_map, dv_shape_positions(shown->layer->shape) == 1);
}

static void on_pushed(DvInspector *self)
{
    const DvNeuronId chosen = self->shown->neuron;
    dv_setup_model_pin(self->shown->timeline->setup_model, chosen.model,
                       gtk_toggle_button_get_active(self->push) ? chosen.neuron : DV_NO_NEURON);
}

static void on_mapping(DvInspector *self)
{
    dv_inspector_model_set_mapped(self->model, self->docked, gtk_widget_get_mapped(GTK_WIDGET(self)));
}

void dv_inspector_bind(DvInspector *self, DvInspectorModel *model, DvTimelineModel *timeline, bool docked)
{
    const DvSuite *suite = dv_timeline_model_get(timeline)->setup->suite;
    self->model = model;
    self->shown = dv_inspector_model_get(model);
    self->detects = dv_portrait_model_get(self->shown->portrait);
    self->docked = docked;
    gtk_drawing_area_set_content_height(
        GTK_DRAWING_AREA(self->portrait),
        (int)dv_portrait_get_height(suite, DV_INSPECTOR_CONTENT_WIDTH, dv_widget_get_em(self->portrait)));
    gtk_widget_set_vexpand(self->portrait, suite->features != NULL);
    gtk_widget_set_size_request(self->portrait, DV_INSPECTOR_CONTENT_WIDTH, -1);
    gtk_widget_set_size_request(GTK_WIDGET(self->best), -1,
                                docked && !suite->features ? TWO_ROWS_OF_SEEDS : -1);
    dv_widget_set_drawing(self->portrait, G_CALLBACK(draw_portrait), self);
    dv_best_seeds_view_bind(self->best, DV_VIEW_MODEL(self->detects->exciters),
                            dv_exciters_model_get(self->detects->exciters));
    dv_feature_map_view_bind(self->map, model, timeline);
    dv_chart_view_bind(self->chart, DV_VIEW_MODEL(timeline), dv_chart_of_neuron, timeline);
    dv_view_model_watch(DV_VIEW_MODEL(self->shown->portrait), G_CALLBACK(on_work_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(self->detects->exciters), G_CALLBACK(on_work_changed), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_mapping), NULL);
    g_signal_connect_after(self, "unmap", G_CALLBACK(on_mapping), NULL);
}

DV_DEFINE_VIEW(DvInspector, dv_inspector, GTK_TYPE_BOX, "inspector", NULL,
               (title, values, status, stop, progress, portrait, best_title, best, map, no_map, chart, push),
               (on_portrait_tooltip, on_pushed), (dv_best_seeds_view, dv_chart_view, dv_feature_map_view))
