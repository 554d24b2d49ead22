#include "app/explore/picture-gestures.h"

#include "draw/plate.h"

/* Notches of the wheel that double the zoom, and the pixels of a touchpad's scrolling that count as one. */
#define NOTCHES 2
#define NOTCH_PIXELS 30

/* What one key moves by: the wipe, in shares of the frame; and with Shift the read-out, likewise. */
#define WIPE_STRIDE 0.1
#define LONG_STRIDE 0.25

typedef struct {
    GtkWidget *plate;
    DvViewerModel *viewer;
    DvShape shape;
    double x, y;         /* Where the pointer or the middle of a pinch last was, in shares of the frame */
    double pinched_zoom; /* As it was when the pinch began */
} Gestures;

static void take_place(Gestures *self, double x, double y)
{
    const DvBox frame =
        dv_plate_fit(self->shape, dv_widget_get_box(self->plate), dv_widget_get_em(self->plate));
    self->x = (x - frame.x) / MAX(frame.width, 1);
    self->y = (y - frame.y) / MAX(frame.height, 1);
}

static void on_leave(Gestures *self)
{
    dv_viewer_model_read(self->viewer, -1, -1);
}

static void read_pixel(Gestures *self)
{
    const DvViewport viewport = dv_viewer_model_get(self->viewer)->viewport;
    if (dv_box_contains((DvBox){0, 0, 1, 1}, self->x, self->y))
        dv_viewer_model_read(self->viewer,
                             (int)((viewport.left + self->x / viewport.zoom) * self->shape.width),
                             (int)((viewport.top + self->y / viewport.zoom) * self->shape.height));
    else
        on_leave(self);
}

/* GTK repeats a resting pointer's place after each layout, which must not take the read-out from the keys. */
static void on_motion(Gestures *self, double x, double y)
{
    const Gestures before = *self;
    take_place(self, x, y);
    if (self->x != before.x || self->y != before.y)
        read_pixel(self);
}

static void zoom_to(Gestures *self, double zoom)
{
    dv_viewer_model_zoom(self->viewer, zoom, CLAMP(self->x, 0, 1), CLAMP(self->y, 0, 1));
}

static gboolean on_scroll(Gestures *self, double across, double down, GtkEventControllerScroll *scroll)
{
    const bool by_wheel = gtk_event_controller_scroll_get_unit(scroll) == GDK_SCROLL_UNIT_WHEEL;
    const double notches = by_wheel ? down : down / NOTCH_PIXELS;
    zoom_to(self, dv_viewer_model_get(self->viewer)->viewport.zoom * exp2(-notches / NOTCHES));
    read_pixel(self);
    return GDK_EVENT_STOP;
}

static void take_pinch_place(Gestures *self, GtkGesture *pinch)
{
    double x = 0;
    double y = 0;
    if (gtk_gesture_is_active(pinch) && gtk_gesture_get_bounding_box_center(pinch, &x, &y))
        take_place(self, x, y);
}

static void on_pinch_begin(Gestures *self, GdkEventSequence *sequence, GtkGesture *pinch)
{
    self->pinched_zoom = dv_viewer_model_get(self->viewer)->viewport.zoom;
    take_pinch_place(self, pinch);
    gtk_gesture_set_state(pinch, GTK_EVENT_SEQUENCE_CLAIMED);
}

/* The picture follows the middle of the fingers. */
static void on_pinch(Gestures *self, double scale, GtkGesture *pinch)
{
    const Gestures before = *self;
    take_pinch_place(self, pinch);
    dv_viewer_model_pan(self->viewer, self->x - before.x, self->y - before.y);
    zoom_to(self, self->pinched_zoom * scale);
}

static gboolean on_key(Gestures *self, guint key, guint code, GdkModifierType modifiers)
{
    const DvViewing *viewing = dv_viewer_model_get(self->viewer);
    const int far = (int)ceil(LONG_STRIDE * self->shape.width / viewing->viewport.zoom);
    const int stride = modifiers & GDK_SHIFT_MASK ? far : 1;
    int dx = 0;
    int dy = 0;
    if (dv_key_is_taken(NULL, modifiers))
        return GDK_EVENT_PROPAGATE;
    if (dv_key_get_arrow(key, &dx, &dy))
        dv_viewer_model_move_reading(self->viewer, stride * dx, stride * dy);
    else if (key == GDK_KEY_comma || key == GDK_KEY_period)
        dv_viewer_model_set_wipe(self->viewer, viewing->wipe + (key == GDK_KEY_comma ? -1 : 1) * WIPE_STRIDE);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

static gpointer add_controller(Gestures *self, gpointer controller, const char *signal, GCallback handler)
{
    g_signal_connect_swapped(controller, signal, handler, self);
    gtk_widget_add_controller(self->plate, controller);
    return controller;
}

void dv_picture_gestures_add(GtkWidget *plate, DvViewerModel *viewer, DvShape shape)
{
    Gestures *self = g_new(Gestures, 1);
    *self = (Gestures){plate, viewer, shape, .x = 0.5, .y = 0.5};
    g_object_set_data_full(G_OBJECT(plate), "dv-gestures", self, g_free);
    GObject *motion =
        add_controller(self, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion));
    GObject *pinch = add_controller(self, gtk_gesture_zoom_new(), "scale-changed", G_CALLBACK(on_pinch));
    g_signal_connect_swapped(motion, "enter", G_CALLBACK(on_motion), self);
    g_signal_connect_swapped(motion, "leave", G_CALLBACK(on_leave), self);
    g_signal_connect_swapped(pinch, "begin", G_CALLBACK(on_pinch_begin), self);
    add_controller(self, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL), "scroll",
                   G_CALLBACK(on_scroll));
    add_controller(self, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key));
    add_controller(self, gtk_event_controller_focus_new(), "leave", G_CALLBACK(on_leave));
}
