#include "app/teach/sketch-pad.h"

#include "draw/picture.h"
#include "draw/predictions.h"
#include "draw/steering.h"

/* An arrow key moves the pen by this share of the image's longer side. */
#define KEY_STRIDE (1.0 / 14)

struct _DvSketchPad {
    GtkBox parent;
    GtkWidget *paper;
    GtkColorChooser *ink;
    GtkRange *size;
    DvSketchLens *lens;
    const DvSketch *sketch;
    double x, y; /* Of the pen, as shares of the image's sides */
    bool hovering;
};

static DvBox get_picture(DvSketchPad *self)
{
    return dv_picture_fit(self->sketch->input.shape, dv_widget_get_box(self->paper));
}

/* In the image's own pixels. */
static double get_radius(DvSketchPad *self)
{
    return gtk_range_get_value(self->size) / 100 *
           MAX(self->sketch->input.shape.width, self->sketch->input.shape.height);
}

static void draw(DvSketchPad *self, const DvCanvas *canvas, DvBox box)
{
    if (!self->sketch->input.pixels)
        return;
    const DvBox picture = get_picture(self);
    dv_picture_draw(canvas, picture, self->sketch->input.shape, self->sketch->input.pixels);
    const DvFrame *frame = self->sketch->frame;
    if (frame && frame->suite->task.steering) {
        const DvSteering steering = dv_steering_of_ascent(frame->ascent);
        dv_steering_draw(canvas, picture, &steering);
    }
    if (frame)
        dv_canvas_summarise(canvas, dv_predictions_describe(frame));
    if (!self->hovering && !gtk_widget_has_visible_focus(self->paper))
        return;
    cairo_arc(canvas->cr, picture.x + self->x * picture.width, picture.y + self->y * picture.height,
              get_radius(self) * picture.width / self->sketch->input.shape.width, 0, 2 * G_PI);
    dv_canvas_set_color(canvas, dv_palette_accent(true));
    cairo_set_line_width(canvas->cr, 2);
    cairo_stroke(canvas->cr);
}

typedef enum {
    PEN_UP,
    PEN_INK,
    PEN_BLACK,
} Pen;

static void move_pen(DvSketchPad *self, double x, double y, Pen pen)
{
    const DvShape shape = self->sketch->input.shape;
    GdkRGBA ink = {0};
    if (pen == PEN_INK)
        gtk_color_chooser_get_rgba(self->ink, &ink);
    if (pen != PEN_UP)
        dv_sketch_lens_stroke(
            self->lens, (DvBrush){get_radius(self), {255 * ink.red, 255 * ink.green, 255 * ink.blue}},
            self->x * shape.width, self->y * shape.height, x * shape.width, y * shape.height);
    self->x = x;
    self->y = y;
    gtk_widget_queue_draw(self->paper);
}

static void point_pen(DvSketchPad *self, double x, double y, Pen pen)
{
    if (!self->sketch->input.pixels)
        return;
    const DvBox picture = get_picture(self);
    move_pen(self, (x - picture.x) / MAX(picture.width, 1), (y - picture.y) / MAX(picture.height, 1), pen);
}

static void on_dragged(DvSketchPad *self, double dx, double dy, GtkGestureDrag *drag)
{
    double x = 0;
    double y = 0;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    point_pen(self, x + dx, y + dy,
              gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) == GDK_BUTTON_SECONDARY
                  ? PEN_BLACK
                  : PEN_INK);
}

static void on_drag_begin(DvSketchPad *self, double x, double y, GtkGestureDrag *drag)
{
    dv_sketch_lens_mark(self->lens);
    point_pen(self, x, y, PEN_UP);
    on_dragged(self, 0, 0, drag);
}

static void on_motion(DvSketchPad *self, double x, double y, GtkEventController *motion)
{
    self->hovering = true;
    if (!(gtk_event_controller_get_current_event_state(motion) &
          (GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK)))
        point_pen(self, x, y, PEN_UP);
}

static void on_leave(DvSketchPad *self)
{
    self->hovering = false;
    gtk_widget_queue_draw(self->paper);
}

static gboolean on_key(DvSketchPad *self, guint key, guint code, GdkModifierType modifiers)
{
    int dx = 0;
    int dy = 0;
    if (!self->sketch->input.pixels || !dv_key_get_arrow(key, &dx, &dy))
        return GDK_EVENT_PROPAGATE;
    const DvShape shape = self->sketch->input.shape;
    if (modifiers & (GDK_SHIFT_MASK | GDK_CONTROL_MASK))
        dv_sketch_lens_mark(self->lens);
    const double stride = KEY_STRIDE * MAX(shape.width, shape.height);
    move_pen(self, CLAMP(self->x + dx * stride / shape.width, 0, 1),
             CLAMP(self->y + dy * stride / shape.height, 0, 1),
             modifiers & GDK_SHIFT_MASK     ? PEN_INK
             : modifiers & GDK_CONTROL_MASK ? PEN_BLACK
                                            : PEN_UP);
    return GDK_EVENT_STOP;
}

void dv_sketch_pad_bind(DvSketchPad *self, DvSketchLens *lens)
{
    self->x = self->y = 0.5;
    self->lens = lens;
    self->sketch = dv_sketch_lens_get(lens);
    dv_widget_draw_model(self->paper, G_CALLBACK(draw), self, DV_VIEW_MODEL(lens));
}

DV_DEFINE_VIEW(DvSketchPad, dv_sketch_pad, GTK_TYPE_BOX, "sketch-pad", NULL, (paper, ink, size),
               (on_drag_begin, on_dragged, on_key, on_leave, on_motion), ())
