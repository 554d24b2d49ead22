#include "app/teach/toy-view.h"

#include "app/drawing.h"
#include "draw/toy-plot.h"

struct _DvToyView {
    GtkBox parent;
    DvDrawing *program, *network;
    GtkRange *speed, *distance;
    DvToyLens *lens;
    bool syncing;
};

G_DEFINE_FINAL_TYPE(DvToyView, dv_toy_view, GTK_TYPE_BOX)

static char *draw_program(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_program(canvas, box, dv_toy_lens_get(DV_TOY_LENS(lens)));
    return dv_toy_describe_program(dv_toy_lens_get(DV_TOY_LENS(lens)));
}

static char *draw_network(DvViewModel *lens, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_network(canvas, box, dv_toy_lens_get(DV_TOY_LENS(lens)));
    return dv_toy_describe_network(dv_toy_lens_get(DV_TOY_LENS(lens)));
}

static void on_slid(DvToyView *self)
{
    if (!self->syncing)
        dv_toy_lens_try(self->lens, gtk_range_get_value(self->speed), gtk_range_get_value(self->distance));
}

static void on_changed(DvToyView *self)
{
    const DvToy *toy = dv_toy_lens_get(self->lens);
    self->syncing = true;
    gtk_range_set_value(self->speed, toy->inputs[0]);
    gtk_range_set_value(self->distance, toy->inputs[1]);
    self->syncing = false;
}

void dv_toy_view_bind(DvToyView *self, DvToyLens *lens)
{
    self->lens = lens;
    dv_drawing_bind(self->program, DV_VIEW_MODEL(lens), draw_program);
    dv_drawing_bind(self->network, DV_VIEW_MODEL(lens), draw_network);
    dv_view_model_watch(DV_VIEW_MODEL(lens), G_CALLBACK(on_changed), self);
}

static void dv_toy_view_class_init(DvToyViewClass *class)
{
    g_type_ensure(DV_TYPE_DRAWING);
    DV_BIND_TEMPLATE(class, "toy-view", DvToyView, program, network, speed, distance);
    DV_BIND_CALLBACKS(class, on_slid);
}

static void dv_toy_view_init(DvToyView *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}
