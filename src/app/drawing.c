#include "app/drawing.h"

struct _DvDrawing {
    GtkDrawingArea parent;
    DvSession *session;
    DvDrawFunc draw;
    DvChanges changes;
};

G_DEFINE_FINAL_TYPE(DvDrawing, dv_drawing, GTK_TYPE_DRAWING_AREA)

static void on_draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    const DvDrawing *self = DV_DRAWING(area);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    if (dv_session_get_state(self->session)->suite)
        dv_widget_summarise(GTK_WIDGET(area),
                            self->draw(self->session, &canvas, (DvBox){0, 0, width, height}));
}

static void on_changed(DvDrawing *self, DvChanges changes)
{
    if (changes & self->changes)
        gtk_widget_queue_draw(GTK_WIDGET(self));
}

void dv_drawing_bind(DvDrawing *self, DvSession *session, DvDrawFunc draw, DvChanges changes)
{
    self->session = g_object_ref(session);
    self->draw = draw;
    self->changes = changes;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), on_draw, NULL, NULL);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_drawing_finalize(GObject *object)
{
    g_clear_object(&DV_DRAWING(object)->session);
    G_OBJECT_CLASS(dv_drawing_parent_class)->finalize(object);
}

static void dv_drawing_class_init(DvDrawingClass *class)
{
    G_OBJECT_CLASS(class)->finalize = dv_drawing_finalize;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_drawing_init(DvDrawing *self)
{
}
