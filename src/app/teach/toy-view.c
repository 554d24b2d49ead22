#include "app/teach/toy-view.h"

#include "app/drawing.h"
#include "draw/toy-plot.h"

struct _DvToyView {
    GtkBox parent;
    DvDrawing *program, *network;
    GtkRange *speed, *distance;
    DvSession *session;
    bool syncing;
};

G_DEFINE_FINAL_TYPE(DvToyView, dv_toy_view, GTK_TYPE_BOX)

static char *draw_program(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_program(canvas, box, dv_session_get_state(session)->toy);
    return dv_toy_describe_program(dv_session_get_state(session)->toy);
}

static char *draw_network(DvSession *session, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_network(canvas, box, dv_session_get_state(session)->toy);
    return dv_toy_describe_network(dv_session_get_state(session)->toy);
}

static void on_slid(DvToyView *self)
{
    if (!self->syncing)
        dv_session_try_toy(self->session, gtk_range_get_value(self->speed),
                           gtk_range_get_value(self->distance));
}

static void on_changed(DvToyView *self, DvChanges changes)
{
    const DvToy *toy = dv_session_get_state(self->session)->toy;
    self->syncing = true;
    gtk_range_set_value(self->speed, toy->inputs[0]);
    gtk_range_set_value(self->distance, toy->inputs[1]);
    self->syncing = false;
}

void dv_toy_view_bind(DvToyView *self, DvSession *session)
{
    self->session = session; /* Its drawings hold it */
    dv_drawing_bind(self->program, session, draw_program, DV_CHANGED_LENS);
    dv_drawing_bind(self->network, session, draw_network, DV_CHANGED_LENS);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_toy_view_class_init(DvToyViewClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    g_type_ensure(DV_TYPE_DRAWING);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("toy-view"));
    gtk_widget_class_bind_template_child(widget_class, DvToyView, program);
    gtk_widget_class_bind_template_child(widget_class, DvToyView, network);
    gtk_widget_class_bind_template_child(widget_class, DvToyView, speed);
    gtk_widget_class_bind_template_child(widget_class, DvToyView, distance);
    gtk_widget_class_bind_template_callback(widget_class, on_slid);
}

static void dv_toy_view_init(DvToyView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
