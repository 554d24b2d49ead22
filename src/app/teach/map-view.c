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

G_DEFINE_FINAL_TYPE(DvMapView, dv_map_view, GTK_TYPE_DRAWING_AREA)

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvMapView *self = DV_MAP_VIEW(area);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (!self->shown->map) {
        const char *why =
            self->shown->has_no_plane
                ? _("This ascent ends where it began, so there is no plane to show. Try the next seed.")
                : _("Following the ascent to its end…");
        dv_canvas_text(&canvas, width / 2.0, height / 2.0,
                       (DvTextStyle){.align = 0.5, .size = 1.2, .room = width}, why);
        dv_widget_summarise(GTK_WIDGET(area), g_strdup(why));
        return;
    }

    /* The input that is shown is one that the models have seen. */
    const DvMapCell cell = dv_decision_map_find_known(self->shown->map, self->chosen);
    const DvMapPlot plot = {self->shown->map, self->shown->timeline->position,
                            self->has_chosen ? &cell : NULL};
    dv_map_plot_draw(&plot, &canvas, (DvBox){0, 0, width, height});
    dv_widget_summarise(GTK_WIDGET(area), dv_map_plot_describe(&plot));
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
    self->shown = dv_map_lens_get(lens);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    dv_view_model_watch(DV_VIEW_MODEL(lens), G_CALLBACK(gtk_widget_queue_draw), self);
}

static void dv_map_view_class_init(DvMapViewClass *class)
{
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_map_view_init(DvMapView *self)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkEventController *focus = gtk_event_controller_focus_new();
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    g_signal_connect_swapped(focus, "leave", G_CALLBACK(on_leave), self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    gtk_widget_add_controller(GTK_WIDGET(self), focus);
}
