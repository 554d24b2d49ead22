#include "app/tune/sweep-view.h"

struct _DvSweepView {
    GtkDrawingArea parent;
    DvSweepModel *model;
    const DvTuning *tuning;
    bool trade_off;
};

G_DEFINE_FINAL_TYPE(DvSweepView, dv_sweep_view, GTK_TYPE_DRAWING_AREA)

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvSweepView *self = DV_SWEEP_VIEW(area);
    const DvSweepPlot plot = self->tuning->plot;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (plot.result)
        (self->trade_off ? dv_sweep_plot_draw_trade_off : dv_sweep_plot_draw)(&plot, &canvas,
                                                                              (DvBox){0, 0, width, height});
    if (plot.result)
        dv_widget_summarise(GTK_WIDGET(area), dv_sweep_plot_describe(&plot));
    else
        dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static int find_cell(DvSweepView *self, double x, double y)
{
    const DvSweepPlot plot = self->tuning->plot;
    GtkWidget *widget = GTK_WIDGET(self);
    if (!plot.result)
        return -1;
    return (self->trade_off ? dv_sweep_plot_find_trade_off : dv_sweep_plot_find)(
        &plot, dv_widget_get_box(widget), dv_widget_get_em(widget), x, y);
}

static void on_motion(DvSweepView *self, double x, double y)
{
    dv_sweep_model_hover(self->model, find_cell(self, x, y));
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), self->tuning->plot.hovered >= 0 ? "pointer" : NULL);
}

static void on_leave(DvSweepView *self)
{
    dv_sweep_model_hover(self->model, -1);
}

static void on_released(DvSweepView *self, int presses, double x, double y)
{
    if (find_cell(self, x, y) >= 0)
        dv_sweep_model_apply(self->model, find_cell(self, x, y));
}

static gboolean on_key(DvSweepView *self, guint key)
{
    const DvTuning *tuning = self->tuning;
    const int row = tuning->axes[0].count;
    const int cell = dv_tuning_get_shown(tuning);
    const int move = key == GDK_KEY_Left    ? -1
                     : key == GDK_KEY_Right ? 1
                     : key == GDK_KEY_Up    ? row
                     : key == GDK_KEY_Down  ? -row
                                            : 0;
    if (cell < 0 || (move == 0 && key != GDK_KEY_Return && key != GDK_KEY_KP_Enter && key != GDK_KEY_space))
        return GDK_EVENT_PROPAGATE;
    if (move == 0)
        dv_sweep_model_apply(self->model, cell);
    else if (cell + move >= 0 && cell + move < tuning->plot.result->n_cells)
        dv_sweep_model_hover(self->model, cell + move);
    return GDK_EVENT_STOP;
}

void dv_sweep_view_bind(DvSweepView *self, DvSweepModel *model, bool trade_off)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    GtkEventController *keys = gtk_event_controller_key_new();
    GtkGesture *click = gtk_gesture_click_new();
    self->model = model;
    self->tuning = dv_sweep_model_get(model);
    self->trade_off = trade_off;
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    g_signal_connect_swapped(click, "released", G_CALLBACK(on_released), self);
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(click));
    gtk_widget_set_focusable(GTK_WIDGET(self), !trade_off);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(gtk_widget_queue_draw), self);
}

static void dv_sweep_view_class_init(DvSweepViewClass *class)
{
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_sweep_view_init(DvSweepView *self)
{
    gtk_widget_add_css_class(GTK_WIDGET(self), "focus-ring");
}
