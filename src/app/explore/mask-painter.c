#include "app/explore/mask-painter.h"

#include <math.h>

#include "draw/picture.h"
#include "draw/plate.h"
#include "io/mask.h"
#include "settings/relevance.h"

/* The brush's radius, as a share of the picture's longer side. */
#define BRUSH 0.07

static bool mask_matters(const DvSetup *setup)
{
    return dv_setting_is_in_scope(dv_setting_find("mask"), &setup->suite->task, setup->suite->features);
}

static guint8 *dup_mask(const DvSetup *setup)
{
    const GQuark mask = setup->params.settings.mask;
    return mask ? dv_mask_decode(g_quark_to_string(mask), setup->suite->input) : NULL;
}

static void dab(DvMaskPainter *self, double at_x, double at_y, bool opens)
{
    const DvShape shape = self->shape;
    const double radius = MAX(BRUSH * MAX(shape.width, shape.height), 0.75);
    for (int y = MAX(0, (int)(at_y - radius)); y < shape.height && y <= at_y + radius; y++)
        for (int x = MAX(0, (int)(at_x - radius)); x < shape.width && x <= at_x + radius; x++)
            if (hypot(x + 0.5 - at_x, y + 0.5 - at_y) <= radius)
                self->stroke[y * shape.width + x] = opens;
}

static void paint_to(DvMaskPainter *self, GtkGestureDrag *drag, double dx, double dy, bool joined)
{
    double x = 0;
    double y = 0;
    const DvBox picture =
        dv_plate_fit(self->shape, dv_widget_get_box(self->view), dv_widget_get_em(self->view));
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    x = (x + dx - picture.x) * self->shape.width / MAX(picture.width, 1);
    y = (y + dy - picture.y) * self->shape.height / MAX(picture.height, 1);

    const bool opens =
        gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) != GDK_BUTTON_SECONDARY;
    const int dabs = joined ? 1 + (int)hypot(x - self->x, y - self->y) : 1;
    for (int i = 0; i < dabs; i++)
        dab(self, x + (self->x - x) * i / dabs, y + (self->y - y) * i / dabs, opens);
    self->x = x;
    self->y = y;
    gtk_widget_queue_draw(self->view);
}

static void on_begin(GtkGestureDrag *drag, double x, double y, DvMaskPainter *self)
{
    const DvSetup *setup = dv_setup_model_get(self->setup);
    g_clear_pointer(&self->stroke, g_free);
    if (!setup->painting || !mask_matters(setup))
        return;
    self->shape = setup->suite->input;
    self->stroke = dup_mask(setup);
    if (!self->stroke) {
        /* The first stroke says where change may be, or with the other button where it may not. */
        const gsize size = (gsize)self->shape.width * self->shape.height;
        self->stroke = g_malloc(size);
        memset(self->stroke,
               gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_SECONDARY, size);
    }
    paint_to(self, drag, 0, 0, false);
}

static void on_update(GtkGestureDrag *drag, double dx, double dy, DvMaskPainter *self)
{
    if (self->stroke)
        paint_to(self, drag, dx, dy, true);
}

static void on_end(GtkGestureDrag *drag, double dx, double dy, DvMaskPainter *self)
{
    g_autofree guint8 *stroke = g_steal_pointer(&self->stroke);
    g_autofree char *text = stroke ? dv_mask_encode(stroke, self->shape) : NULL;
    if (text)
        dv_setup_model_set_text(self->setup, dv_setting_find("mask"), text);
}

void dv_mask_painter_attach(DvMaskPainter *painter, GtkWidget *view, DvSetupModel *setup)
{
    GtkGesture *drag = gtk_gesture_drag_new();
    *painter = (DvMaskPainter){.view = view, .setup = setup};
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_begin), painter);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_update), painter);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_end), painter);
    gtk_widget_add_controller(view, GTK_EVENT_CONTROLLER(drag));
}

void dv_mask_painter_draw(const DvMaskPainter *painter, const DvCanvas *canvas, DvBox picture)
{
    const DvSetup *setup = dv_setup_model_get(painter->setup);
    g_autofree guint8 *open = !painter->stroke && mask_matters(setup) ? dup_mask(setup) : NULL;
    if (painter->stroke)
        dv_picture_draw_mask(canvas, picture, painter->shape, painter->stroke);
    else if (open)
        dv_picture_draw_mask(canvas, picture, setup->suite->input, open);
}
