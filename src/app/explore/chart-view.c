#include "app/explore/chart-view.h"

#include <math.h>

struct _DvChartView {
    GtkDrawingArea parent;
    DvViewModel *model;
    DvChartFunc make;
    DvTimelineModel *timeline;
    double pointer; /* Its x, or NAN while it is elsewhere */
};

G_DEFINE_FINAL_TYPE(DvChartView, dv_chart_view, GTK_TYPE_DRAWING_AREA)

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvChartView *self = DV_CHART_VIEW(area);
    g_autoptr(DvChart) chart = self->make(self->model);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(self), cr);
    if (chart) {
        dv_chart_draw(chart, &canvas, (DvBox){0, 0, width, height}, self->pointer);
        dv_widget_summarise(GTK_WIDGET(area), dv_chart_describe(chart));
    } else {
        dv_canvas_text(&canvas, width / 2.0, height / 2.0,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = width},
                       _("Nothing is shown here yet."));
        dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
    }
}

static void on_motion(DvChartView *self, double x)
{
    self->pointer = x;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void on_leave(DvChartView *self)
{
    on_motion(self, NAN);
}

static void on_dragged(GtkGesture *drag, double dx, double dy, DvChartView *self)
{
    g_autoptr(DvChart) chart = self->make(self->model);
    GtkWidget *widget = GTK_WIDGET(self);
    double x = 0;
    if (chart && gtk_gesture_get_point(drag, gtk_gesture_get_last_updated_sequence(drag), &x, NULL))
        dv_timeline_model_seek(self->timeline, (int)round(dv_chart_locate(chart, dv_widget_get_box(widget),
                                                                          dv_widget_get_em(widget), x)));
}

void dv_chart_view_bind(DvChartView *self, DvViewModel *model, DvChartFunc make, DvTimelineModel *timeline)
{
    self->model = model;
    self->make = make;
    self->timeline = timeline;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    dv_view_model_watch(model, G_CALLBACK(gtk_widget_queue_draw), self);
    if (timeline) {
        GtkGesture *drag = gtk_gesture_drag_new();
        g_signal_connect(drag, "drag-begin", G_CALLBACK(on_dragged), self);
        g_signal_connect(drag, "drag-update", G_CALLBACK(on_dragged), self);
        gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
    }
}

static void dv_chart_view_class_init(DvChartViewClass *class)
{
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_chart_view_init(DvChartView *self)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    self->pointer = NAN;
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
}
