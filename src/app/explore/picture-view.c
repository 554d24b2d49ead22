#include "app/explore/picture-view.h"

#include <math.h>

#include "app/explore/mask-painter.h"
#include "draw/picture.h"
#include "search/constraint/occlusion.h"

/* How near to an edge, in pixels, the pointer takes hold of it. */
#define GRIP 6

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
    DvMaskPainter painter;
    Edges held;
    DvRect held_rect; /* As it was when the drag began */
};

G_DEFINE_FINAL_TYPE(DvPictureView, dv_picture_view, GTK_TYPE_DRAWING_AREA)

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

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvPictureView *self = DV_PICTURE_VIEW(area);
    if (self->setup->suite->features)
        return;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(self), cr);
    DvBox outline;
    dv_plate_draw(&canvas, get_picture(self), self->kind, self->timeline->frames, self->timeline->position);
    if (self->kind == DV_PICTURE_SEED)
        dv_mask_painter_draw(&self->painter, &canvas, get_picture(self));
    if (dv_picture_view_get_outline(self, &outline))
        dv_picture_draw_outline(&canvas, outline, self->kind == DV_PICTURE_NOW);
    dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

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
    dv_setup_model_set_choices(dv_timeline_model_get_setup(self->model), &choices);
}

static void on_drag_end(DvPictureView *self)
{
    self->held = 0;
}

void dv_picture_view_bind(DvPictureView *self, DvTimelineModel *model, DvPictureKind kind)
{
    self->model = model;
    self->timeline = dv_timeline_model_get(model);
    self->setup = self->timeline->setup;
    self->kind = kind;
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(gtk_widget_queue_draw), self);
    if (kind == DV_PICTURE_SEED)
        dv_mask_painter_attach(&self->painter, GTK_WIDGET(self), dv_timeline_model_get_setup(model));
    if (kind != DV_PICTURE_NOW)
        return;

    GtkGesture *drag = gtk_gesture_drag_new();
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), self);
    g_signal_connect_swapped(drag, "drag-update", G_CALLBACK(on_drag_update), self);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), self);
    g_signal_connect_swapped(motion, "motion", G_CALLBACK(on_motion), self);
    gtk_widget_add_controller(GTK_WIDGET(self), GTK_EVENT_CONTROLLER(drag));
    gtk_widget_add_controller(GTK_WIDGET(self), motion);
}

static void dv_picture_view_finalize(GObject *object)
{
    g_free(DV_PICTURE_VIEW(object)->painter.stroke);
    G_OBJECT_CLASS(dv_picture_view_parent_class)->finalize(object);
}

static void dv_picture_view_class_init(DvPictureViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = dv_picture_view_finalize;
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_picture_view_init(DvPictureView *self)
{
}
