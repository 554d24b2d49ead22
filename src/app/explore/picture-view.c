#include "app/explore/picture-view.h"

#include <math.h>

#include "draw/picture.h"
#include "io/mask.h"
#include "search/constraint/occlusion.h"

/* How near to an edge, in pixels, the pointer takes hold of it. */
#define GRIP 6

/* The radius of the mask's brush, as a share of the picture's longer side. */
#define BRUSH 0.07

/* The edges that a drag moves. */
typedef enum {
    EDGE_LEFT = 1,
    EDGE_RIGHT = 2,
    EDGE_TOP = 4,
    EDGE_BOTTOM = 8,
    EDGE_ALL = 15,
} Edges;

struct _DvPictureView {
    GtkDrawingArea parent;
    DvTimelineModel *model;
    const DvTimeline *timeline;
    const DvSetup *setup;
    DvPictureKind kind;
    Edges held;
    DvRect held_rect; /* As it was when the drag began */
    guint8 *stroke;   /* The mask during a drag */
    double x, y;      /* Where the brush last was, in the picture's pixels */
};

static DvBox get_picture(DvPictureView *self)
{
    return dv_plate_fit(self->setup->suite->input, dv_widget_get_box(GTK_WIDGET(self)),
                        dv_widget_get_em(GTK_WIDGET(self)));
}

static bool get_rect(DvPictureView *self, DvRect *rect)
{
    if (self->kind == DV_PICTURE_SEED)
        return false;

    /* The difference shows the rectangle that made it, and the input the one that the next step will use. */
    const DvFrame *frame = dv_timeline_get_targeted(self->timeline);
    const bool looks_ahead = (self->kind == DV_PICTURE_NOW || self->timeline->position == 0) &&
                             dv_timeline_will_branch(self->timeline);
    const DvSettings *settings = looks_ahead ? &self->setup->params.settings : &frame->params.settings;
    return settings->constraint == DV_CONSTRAINT_OCCLUSION &&
           dv_occlusion_get_rect(frame->ascent, settings, rect);
}

bool dv_picture_view_get_outline(DvPictureView *self, DvBox *outline)
{
    DvRect rect;
    if (!get_rect(self, &rect))
        return false;
    *outline = dv_picture_place(self->setup->suite->input, get_picture(self), rect);
    return true;
}

/* NULL if there is none. */
static guint8 *dup_mask(const DvSetup *setup)
{
    const DvSettings *settings = &setup->params.settings;
    return settings->mask ? dv_mask_decode(g_quark_to_string(settings->mask), setup->suite->input) : NULL;
}

static void draw(DvPictureView *self, const DvCanvas *canvas, DvBox box)
{
    if (self->setup->suite->features)
        return;
    DvBox outline;
    dv_plate_draw(canvas, get_picture(self), self->kind, self->timeline->frames, self->timeline->position);
    g_autofree guint8 *mask = self->kind == DV_PICTURE_SEED ? dup_mask(self->setup) : NULL;
    if (self->stroke || mask)
        dv_picture_draw_mask(canvas, get_picture(self), self->setup->suite->input,
                             self->stroke ? self->stroke : mask);
    if (dv_picture_view_get_outline(self, &outline))
        dv_picture_draw_outline(canvas, outline, self->kind == DV_PICTURE_NOW);
}

/* ---- Dragging the rectangle ---- */

static Edges find_edges(DvPictureView *self, double x, double y)
{
    DvBox box;
    if (!dv_picture_view_get_outline(self, &box) || !dv_box_contains(dv_box_inset(box, -GRIP), x, y))
        return 0;

    /* The middle of even the smallest rectangle moves it. */
    const double grip = MIN(GRIP, MIN(box.width, box.height) / 4);
    const Edges edges = (x < box.x + grip ? EDGE_LEFT : 0) | (x > box.x + box.width - grip ? EDGE_RIGHT : 0) |
                        (y < box.y + grip ? EDGE_TOP : 0) | (y > box.y + box.height - grip ? EDGE_BOTTOM : 0);
    return edges ? edges : EDGE_ALL;
}

static void on_motion(DvPictureView *self, double x, double y)
{
    static const char *const cursors[EDGE_ALL + 1] = {
        [EDGE_LEFT] = "ew-resize",
        [EDGE_RIGHT] = "ew-resize",
        [EDGE_TOP] = "ns-resize",
        [EDGE_BOTTOM] = "ns-resize",
        [EDGE_LEFT | EDGE_TOP] = "nwse-resize",
        [EDGE_RIGHT | EDGE_BOTTOM] = "nwse-resize",
        [EDGE_LEFT | EDGE_BOTTOM] = "nesw-resize",
        [EDGE_RIGHT | EDGE_TOP] = "nesw-resize",
        [EDGE_ALL] = "move",
    };
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self),
                                    cursors[self->held ? self->held : find_edges(self, x, y)]);
}

static void on_drag_begin(DvPictureView *self, double x, double y)
{
    self->held = get_rect(self, &self->held_rect) ? find_edges(self, x, y) : 0;
}

static void drag_along(int *start, int *length, int room, int by, bool holds_start, bool holds_end)
{
    const int end = *start + *length;
    if (holds_start)
        *start = CLAMP(*start + by, 0, holds_end ? room - *length : end - 1);
    if (holds_start != holds_end)
        *length = (holds_end ? CLAMP(end + by, *start + 1, room) : end) - *start;
}

static void on_drag_update(DvPictureView *self, double dx, double dy)
{
    if (!self->held)
        return;
    const DvShape shape = self->setup->suite->input;
    const double zoom = MAX(get_picture(self).width, 1) / shape.width;
    DvRect rect = self->held_rect;
    DvRect now;
    drag_along(&rect.x, &rect.width, shape.width, (int)round(dx / zoom), self->held & EDGE_LEFT,
               self->held & EDGE_RIGHT);
    drag_along(&rect.y, &rect.height, shape.height, (int)round(dy / zoom), self->held & EDGE_TOP,
               self->held & EDGE_BOTTOM);
    if (get_rect(self, &now) && memcmp(&now, &rect, sizeof rect) == 0)
        return;
    DvChoices choices = self->setup->choices;
    dv_choices_set(&choices, dv_setting_find("rect-x"), rect.x);
    dv_choices_set(&choices, dv_setting_find("rect-y"), rect.y);
    dv_choices_set(&choices, dv_setting_find("rect-width"), rect.width);
    dv_choices_set(&choices, dv_setting_find("rect-height"), rect.height);
    dv_setup_model_set_choices(self->timeline->setup_model, &choices);
}

static void on_drag_end(DvPictureView *self)
{
    self->held = 0;
}

/* ---- Painting the mask. The secondary button paints where nothing may change. ---- */

static bool opens(GtkGestureDrag *drag)
{
    return gtk_gesture_single_get_current_button(GTK_GESTURE_SINGLE(drag)) != GDK_BUTTON_SECONDARY;
}

static void dab(DvPictureView *self, double at_x, double at_y, bool open)
{
    const DvShape shape = self->setup->suite->input;
    const double radius = MAX(BRUSH * MAX(shape.width, shape.height), 0.75);
    for (int y = MAX(0, (int)(at_y - radius)); y < shape.height && y <= at_y + radius; y++)
        for (int x = MAX(0, (int)(at_x - radius)); x < shape.width && x <= at_x + radius; x++)
            if (hypot(x + 0.5 - at_x, y + 0.5 - at_y) <= radius)
                self->stroke[y * shape.width + x] = open;
}

static void on_paint(DvPictureView *self, double dx, double dy, GtkGestureDrag *drag)
{
    const DvBox picture = get_picture(self);
    double x = 0;
    double y = 0;
    gtk_gesture_drag_get_start_point(drag, &x, &y);
    x = (x + dx - picture.x) * self->setup->suite->input.width / MAX(picture.width, 1);
    y = (y + dy - picture.y) * self->setup->suite->input.height / MAX(picture.height, 1);
    const int dabs = 1 + (int)hypot(x - self->x, y - self->y);
    for (int i = 0; self->stroke && i < dabs; i++)
        dab(self, x + (self->x - x) * i / dabs, y + (self->y - y) * i / dabs, opens(drag));
    self->x = x;
    self->y = y;
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The first stroke says where change may be, or with the other button where it may not. */
static void on_paint_begin(DvPictureView *self, double x, double y, GtkGestureDrag *drag)
{
    const gsize size = dv_shape_positions(self->setup->suite->input);
    g_clear_pointer(&self->stroke, g_free);
    if (!self->setup->painting)
        return;
    on_paint(self, 0, 0, drag); /* With no stroke yet, this only takes the brush there */
    self->stroke = dup_mask(self->setup);
    if (!self->stroke)
        self->stroke = memset(g_malloc(size), !opens(drag), size);
    on_paint(self, 0, 0, drag);
}

static void on_paint_end(DvPictureView *self)
{
    g_autofree guint8 *stroke = g_steal_pointer(&self->stroke);
    g_autofree char *text = stroke ? dv_mask_encode(stroke, self->setup->suite->input) : NULL;
    if (text)
        dv_setup_model_set_text(self->timeline->setup_model, dv_setting_find("mask"), text);
}

void dv_picture_view_bind(DvPictureView *self, DvTimelineModel *model, DvPictureKind kind)
{
    self->model = model;
    self->timeline = dv_timeline_model_get(model);
    self->setup = self->timeline->setup;
    self->kind = kind;
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(model));
    if (kind == DV_PICTURE_SEED)
        dv_widget_listen(GTK_WIDGET(self), g_object_new(GTK_TYPE_GESTURE_DRAG, "button", 0, NULL),
                         "drag-begin", G_CALLBACK(on_paint_begin), "drag-update", G_CALLBACK(on_paint),
                         "drag-end", G_CALLBACK(on_paint_end), NULL);
    if (kind != DV_PICTURE_NOW)
        return;
    dv_widget_listen(GTK_WIDGET(self), gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin),
                     "drag-update", G_CALLBACK(on_drag_update), "drag-end", G_CALLBACK(on_drag_end), NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion),
                     NULL);
}

static void clear(DvPictureView *self)
{
    g_clear_pointer(&self->stroke, g_free);
}

DV_DEFINE_DRAWING(DvPictureView, dv_picture_view, clear)
