#include "app/teach/toy-view.h"

#include "draw/toy-plot.h"

struct _DvToyView {
    GtkBox parent;
    GtkWidget *program, *network;
    GtkRange *speed, *distance;
    DvToyLens *lens;
    bool syncing;
};

static void draw_program(DvToyLens *lens, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_program(canvas, box, dv_toy_lens_get(lens));
    dv_canvas_summarise(canvas, dv_toy_describe_program(dv_toy_lens_get(lens)));
}

static void draw_network(DvToyLens *lens, const DvCanvas *canvas, DvBox box)
{
    dv_toy_draw_network(canvas, box, dv_toy_lens_get(lens));
    dv_canvas_summarise(canvas, dv_toy_describe_network(dv_toy_lens_get(lens)));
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
    dv_widget_draw_model(self->program, G_CALLBACK(draw_program), lens, DV_VIEW_MODEL(lens));
    dv_widget_draw_model(self->network, G_CALLBACK(draw_network), lens, DV_VIEW_MODEL(lens));
    dv_view_model_watch(DV_VIEW_MODEL(lens), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvToyView, dv_toy_view, GTK_TYPE_BOX, "toy-view", NULL, (program, network, speed, distance),
               (on_slid), ())
