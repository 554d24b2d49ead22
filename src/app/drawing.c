#include "app/drawing.h"

struct _DvDrawing {
    GtkDrawingArea parent;
    DvViewModel *model;
    DvDrawFunc draw;
};

G_DEFINE_FINAL_TYPE(DvDrawing, dv_drawing, GTK_TYPE_DRAWING_AREA)

static void on_draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvDrawing *self = DV_DRAWING(area);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    dv_widget_summarise(GTK_WIDGET(area), self->draw(self->model, &canvas, (DvBox){0, 0, width, height}));
}

void dv_drawing_bind(DvDrawing *self, DvViewModel *model, DvDrawFunc draw)
{
    self->model = model;
    self->draw = draw;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), on_draw, NULL, NULL);
    dv_view_model_watch(model, G_CALLBACK(gtk_widget_queue_draw), self);
}

static void dv_drawing_class_init(DvDrawingClass *class)
{
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_drawing_init(DvDrawing *self)
{
}
