#include "app/tune/sweep-view.h"

struct _DvSweepView {
    GtkDrawingArea parent;
    DvSweepModel *model;
    const DvTuning *tuning;
    bool trade_off;
};

static void draw(DvSweepView *self, const DvCanvas *canvas, DvBox box)
{
    const DvSweepPlot plot = self->tuning->plot;
    if (!plot.result)
        return;
    (self->trade_off ? dv_sweep_plot_draw_trade_off : dv_sweep_plot_draw)(&plot, canvas, box);
    dv_canvas_summarise(canvas, dv_sweep_plot_describe(&plot));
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
    int dx = 0;
    int dy = 0;
    dv_key_get_arrow(key, &dx, &dy);
    const int cell = dv_tuning_get_shown(tuning);
    const int move = dx - dy * tuning->axes[0].count;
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
    gtk_widget_add_css_class(GTK_WIDGET(self), "focus-ring");
    self->model = model;
    self->tuning = dv_sweep_model_get(model);
    self->trade_off = trade_off;
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion),
                     "leave", G_CALLBACK(on_leave), NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                     NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_gesture_click_new(), "released", G_CALLBACK(on_released), NULL);
    gtk_widget_set_focusable(GTK_WIDGET(self), !trade_off);
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(model));
}

DV_DEFINE_DRAWING(DvSweepView, dv_sweep_view, NULL)
