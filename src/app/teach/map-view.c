#include "app/teach/map-view.h"

#include "draw/map-plot.h"

/* The cells that an arrow key moves by. */
#define KEY_STRIDE 4

struct _DvMapView {
    GtkDrawingArea parent;
    const DvMapping *shown;
    bool has_chosen;
    DvMapCell chosen;
};

static void draw(DvMapView *self, const DvCanvas *canvas, DvBox box)
{
    if (!self->shown->map) {
        const char *why =
            self->shown->has_no_plane
                ? _("This ascent ends where it began, so there is no plane to show. Try the next seed.")
                : _("Following the ascent to its end…");
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .size = 1.2, .room = box.width}, why);
        return;
    }

    /* The input that is shown is one that the models have seen. */
    const DvMapCell cell = dv_decision_map_find_known(self->shown->map, self->chosen);
    const DvTimeline *timeline = self->shown->timeline;
    const DvMapPlot plot = {self->shown->map, timeline->position, self->has_chosen ? &cell : NULL,
                            timeline->pinned,
                            timeline->pinned == self->shown->pinned ? self->shown->ghost : NULL};
    dv_map_plot_draw(&plot, canvas, box);
    dv_canvas_summarise(canvas, dv_map_plot_describe(&plot));
}

static void on_motion(DvMapView *self, double x, double y)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->has_chosen =
        dv_map_plot_locate(dv_widget_get_box(widget), dv_widget_get_em(widget), x, y, &self->chosen);
    gtk_widget_queue_draw(widget);
}

static void on_leave(DvMapView *self)
{
    on_motion(self, -1, -1);
}

static gboolean on_key(DvMapView *self, guint key)
{
    int dx = 0;
    int dy = 0;
    if (!dv_key_get_arrow(key, &dx, &dy))
        return GDK_EVENT_PROPAGATE;
    self->chosen = !self->has_chosen
                       ? (DvMapCell){DV_MAP_SEED_COLUMN, DV_MAP_SEED_ROW}
                       : (DvMapCell){CLAMP(self->chosen.column + KEY_STRIDE * dx, 0, DV_MAP_COLUMNS - 1),
                                     CLAMP(self->chosen.row + KEY_STRIDE * dy, 0, DV_MAP_ROWS - 1)};
    self->has_chosen = true;
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return GDK_EVENT_STOP;
}

void dv_map_view_bind(DvMapView *self, DvMapLens *lens)
{
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion),
                     "leave", G_CALLBACK(on_leave), NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                     NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_focus_new(), "leave", G_CALLBACK(on_leave), NULL);
    self->shown = dv_map_lens_get(lens);
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(lens));
}

DV_DEFINE_DRAWING(DvMapView, dv_map_view, NULL)
