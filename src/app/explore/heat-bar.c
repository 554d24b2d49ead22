#include "app/explore/heat-bar.h"

/* Room for a cross-hair at the end of the legend. */
#define MARGIN 4

struct _DvHeatBar {
    GtkBox parent;
    GtkToggleButton *activation, *change, *coverage;
    GtkWidget *legend;
    DvExploreModel *model;
};

static GtkToggleButton *get_button(DvHeatBar *self, DvHeatMode mode)
{
    return mode == DV_HEAT_CHANGE     ? self->change
           : mode == DV_HEAT_COVERAGE ? self->coverage
                                      : self->activation;
}

static void on_mode(DvHeatBar *self, GtkToggleButton *button)
{
    for (DvHeatMode mode = DV_HEAT_ACTIVATION; mode <= DV_HEAT_COVERAGE; mode++)
        if (get_button(self, mode) == button && gtk_toggle_button_get_active(button) &&
            mode != dv_explore_model_get(self->model)->heat_mode)
            dv_explore_model_set_heat_mode(self->model, mode);
}

static void draw_legend(DvHeatBar *self, const DvCanvas *canvas, DvBox box)
{
    const DvHeatmap heatmap = dv_explore_model_get_heatmap(self->model);
    dv_heatmap_draw_legend(&heatmap, canvas, (DvBox){0, 0, box.width - MARGIN, box.height});
}

static void on_changed(DvHeatBar *self)
{
    gtk_toggle_button_set_active(get_button(self, dv_explore_model_get(self->model)->heat_mode), TRUE);
    gtk_widget_queue_draw(self->legend);
}

void dv_heat_bar_bind(DvHeatBar *self, DvExploreModel *model)
{
    self->model = model;
    dv_widget_set_drawing(self->legend, G_CALLBACK(draw_legend), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvHeatBar, dv_heat_bar, GTK_TYPE_BOX, "heat-bar", NULL, (activation, change, coverage, legend),
               (on_mode), ())
