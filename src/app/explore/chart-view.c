#include "app/explore/chart-view.h"

#include <math.h>

struct _DvChartView {
    GtkDrawingArea parent;
    DvViewModel *model;
    DvChartFunc make;
    DvTimelineModel *timeline;
    double pointer; /* Its x, or NAN while it is elsewhere */
};

static void draw(DvChartView *self, const DvCanvas *canvas, DvBox box)
{
    g_autoptr(DvChart) chart = self->make(self->model);
    if (chart) {
        dv_chart_draw(chart, canvas, box, self->pointer);
        dv_canvas_summarise(canvas, dv_chart_describe(chart));
    } else {
        dv_canvas_text(canvas, box.width / 2, box.height / 2,
                       (DvTextStyle){.align = 0.5, .strength = 0.65, .room = box.width},
                       _("Nothing is shown here yet."));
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

static void on_dragged(DvChartView *self, double dx, double dy, GtkGesture *drag)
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
    self->pointer = NAN;
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion),
                     "leave", G_CALLBACK(on_leave), NULL);
    self->model = model;
    self->make = make;
    self->timeline = timeline;
    dv_widget_draw_model(self, G_CALLBACK(draw), self, model);
    if (timeline)
        dv_widget_listen(GTK_WIDGET(self), gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_dragged),
                         "drag-update", G_CALLBACK(on_dragged), NULL);
}

DV_DEFINE_DRAWING(DvChartView, dv_chart_view, NULL)
