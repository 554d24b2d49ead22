#include "app/explore/picture-view.h"

#include <math.h>

#include "app/explore/picture-gestures.h"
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

typedef struct Drag Drag;

struct _DvPictureView {
    GtkDrawingArea parent;
    const DvTimeline *timeline;
    const DvSetup *setup;
    DvViewerModel *viewer;
    const DvViewing *viewing;
    DvPictureKind kind;

    const Drag *drag; /* That is under way, or NULL */
    guint button;
    double start_x, start_y, x, y; /* Where it began and last was, in the widget */
    Edges held;
    DvRect held_rect; /* As it was when the drag began */
    guint8 *stroke;   /* The mask during a drag */
};

/* One thing that a drag can do. Only `move` is needed. */
struct Drag {
    void (*begin)(DvPictureView *self);
    void (*move)(DvPictureView *self, double x, double y);
    void (*end)(DvPictureView *self);
};

static DvBox get_frame(DvPictureView *self)
{
    return dv_plate_fit(self->setup->suite->input, dv_widget_get_box(GTK_WIDGET(self)),
                        dv_widget_get_em(GTK_WIDGET(self)));
}

/* The whole of it, which under a zoom reaches beyond the frame. */
static DvBox get_picture(DvPictureView *self)
{
    return dv_viewport_place(self->viewing->viewport, get_frame(self));
}

static bool get_rect(DvPictureView *self, DvRect *rect)
{
    const bool compares = self->kind == DV_PICTURE_NOW && self->viewing->comparing != DV_COMPARE_NOT;
    if (self->kind == DV_PICTURE_SEED || self->kind == DV_PICTURE_PINNED || compares)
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
    const bool is_pinned = self->kind == DV_PICTURE_PINNED;
    const GPtrArray *frames = is_pinned ? self->timeline->pinned : self->timeline->frames;
    if (self->setup->suite->features || !frames)
        return;
    const DvPlate plate = {self->kind, frames, is_pinned ? (int)frames->len - 1 : self->timeline->position,
                           *self->viewing, get_frame(self)};
    dv_plate_draw_picture(&plate, canvas);

    g_autofree guint8 *mask = self->kind == DV_PICTURE_SEED ? dup_mask(self->setup) : NULL;
    if (self->stroke || mask) {
        dv_canvas_clip(canvas, plate.frame, 0);
        dv_picture_draw_mask(canvas, get_picture(self), self->setup->suite->input,
                             self->stroke ? self->stroke : mask);
        cairo_restore(canvas->cr);
    }
    DvBox outline;
    if (dv_picture_view_get_outline(self, &outline)) {
        /* While the whole shows, the handles may stand in the margin. */
        dv_canvas_clip(canvas, self->viewing->viewport.zoom > 1 ? dv_box_inset(plate.frame, -2) : box, 0);
        dv_picture_draw_outline(canvas, outline, self->kind == DV_PICTURE_NOW);
        cairo_restore(canvas->cr);
    }
    dv_plate_draw_words(&plate, canvas);
}

/* ---- Dragging the rectangle ---- */

static Edges find_edges(DvPictureView *self, double x, double y)
{
    DvBox box;
    if (self->kind != DV_PICTURE_NOW || !dv_picture_view_get_outline(self, &box) ||
        !dv_box_contains(dv_box_inset(box, -GRIP), x, y) ||
        !dv_box_contains(dv_box_inset(get_frame(self), -GRIP), x, y))
        return 0;

    /* The middle of even the smallest rectangle moves it. */
    const double grip = MIN(GRIP, MIN(box.width, box.height) / 4);
    const Edges edges = (x < box.x + grip ? EDGE_LEFT : 0) | (x > box.x + box.width - grip ? EDGE_RIGHT : 0) |
                        (y < box.y + grip ? EDGE_TOP : 0) | (y > box.y + box.height - grip ? EDGE_BOTTOM : 0);
    return edges ? edges : EDGE_ALL;
}

static void hold_rect(DvPictureView *self)
{
    self->held = get_rect(self, &self->held_rect) ? find_edges(self, self->x, self->y) : 0;
}

static void drag_along(int *start, int *length, int room, int by, bool holds_start, bool holds_end)
{
    const int end = *start + *length;
    if (holds_start)
        *start = CLAMP(*start + by, 0, holds_end ? room - *length : end - 1);
    if (holds_start != holds_end)
        *length = (holds_end ? CLAMP(end + by, *start + 1, room) : end) - *start;
}

static void move_rect(DvPictureView *self, double x, double y)
{
    const double dx = x - self->start_x;
    const double dy = y - self->start_y;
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

/* ---- Painting the mask. The secondary button paints where nothing may change. ---- */

/* The brush keeps its size on the screen, so a zoom makes it finer. */
static void dab(DvPictureView *self, double at_x, double at_y)
{
    const DvShape shape = self->setup->suite->input;
    const double radius = MAX(BRUSH * MAX(shape.width, shape.height) / self->viewing->viewport.zoom, 0.75);
    for (int y = MAX(0, (int)(at_y - radius)); y < shape.height && y <= at_y + radius; y++)
        for (int x = MAX(0, (int)(at_x - radius)); x < shape.width && x <= at_x + radius; x++)
            if (hypot(x + 0.5 - at_x, y + 0.5 - at_y) <= radius)
                self->stroke[y * shape.width + x] = self->button != GDK_BUTTON_SECONDARY;
}

/* Nothing is painted where the zoom hides it. */
static void paint(DvPictureView *self, double x, double y)
{
    const DvBox picture = get_picture(self);
    const DvBox reach =
        self->viewing->viewport.zoom > 1 ? get_frame(self) : dv_box_inset(picture, -picture.width);
    const double scale = self->setup->suite->input.width / MAX(picture.width, 1);
    const int dabs = 1 + (int)(scale * hypot(x - self->x, y - self->y));
    for (int i = 0; i < dabs; i++) {
        const double at_x = x + (self->x - x) * i / dabs;
        const double at_y = y + (self->y - y) * i / dabs;
        if (dv_box_contains(reach, at_x, at_y))
            dab(self, scale * (at_x - picture.x), scale * (at_y - picture.y));
    }
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* The first stroke says where change may be, or with the other button where it may not. */
static void begin_painting(DvPictureView *self)
{
    const gsize size = dv_shape_positions(self->setup->suite->input);
    self->stroke = dup_mask(self->setup);
    if (!self->stroke)
        self->stroke = memset(g_malloc(size), self->button == GDK_BUTTON_SECONDARY, size);
    paint(self, self->x, self->y);
}

static void end_painting(DvPictureView *self)
{
    g_autofree guint8 *stroke = g_steal_pointer(&self->stroke);
    g_autofree char *text = dv_mask_encode(stroke, self->setup->suite->input);
    dv_setup_model_set_text(self->timeline->setup_model, dv_setting_find("mask"), text);
}

/* ---- What a drag does ---- */

static void move_wipe(DvPictureView *self, double x, double y)
{
    const DvBox frame = get_frame(self);
    dv_viewer_model_set_wipe(self->viewer, (x - frame.x) / MAX(frame.width, 1));
}

static void pan(DvPictureView *self, double x, double y)
{
    const DvBox frame = get_frame(self);
    dv_viewer_model_pan(self->viewer, (x - self->x) / MAX(frame.width, 1),
                        (y - self->y) / MAX(frame.height, 1));
}

static const Drag painting = {begin_painting, paint, end_painting};
static const Drag moving_rect = {hold_rect, .move = move_rect};
static const Drag wiping = {.move = move_wipe};
static const Drag panning = {.move = pan};

/* The middle button always pans. While there is nothing to pan, the wipe can be taken anywhere. */
static const Drag *choose_drag(DvPictureView *self, guint button, double x, double y)
{
    const bool is_zoomed = self->viewing->viewport.zoom > 1;
    if (button == GDK_BUTTON_MIDDLE)
        return &panning;
    if (self->kind == DV_PICTURE_SEED && self->setup->painting)
        return &painting;
    if (button != GDK_BUTTON_PRIMARY)
        return NULL;
    if (self->kind == DV_PICTURE_NOW && self->viewing->comparing == DV_COMPARE_BY_WIPE &&
        (!is_zoomed || fabs(x - dv_viewing_place_wipe(self->viewing, get_frame(self))) <= 2 * GRIP))
        return &wiping;
    return find_edges(self, x, y) ? &moving_rect : is_zoomed ? &panning : NULL;
}

static void on_motion(DvPictureView *self, double x, double y)
{
    static const char *const by_edges[EDGE_ALL + 1] = {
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
    const Drag *drag = self->drag ? self->drag : choose_drag(self, GDK_BUTTON_PRIMARY, x, y);
    const char *cursor = drag == &moving_rect ? by_edges[self->drag ? self->held : find_edges(self, x, y)]
                         : drag == &wiping    ? "col-resize"
                         : drag == &panning   ? "grab"
                                              : NULL;
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), cursor);
}

static void on_drag_end(DvPictureView *self)
{
    const Drag *drag = g_steal_pointer(&self->drag);
    if (drag && drag->end)
        drag->end(self);
}

static void on_drag_begin(DvPictureView *self, double x, double y, GtkGestureSingle *gesture)
{
    on_drag_end(self);
    self->button = gtk_gesture_single_get_current_button(gesture);
    self->start_x = self->x = x;
    self->start_y = self->y = y;
    self->drag = choose_drag(self, self->button, x, y);
    if (self->drag && self->drag->begin)
        self->drag->begin(self);
}

static void on_drag_update(DvPictureView *self, double dx, double dy)
{
    if (self->drag)
        self->drag->move(self, self->start_x + dx, self->start_y + dy);
    self->x = self->start_x + dx;
    self->y = self->start_y + dy;
}

void dv_picture_view_bind(DvPictureView *self, DvTimelineModel *model, DvViewerModel *viewer,
                          DvPictureKind kind)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->timeline = dv_timeline_model_get(model);
    self->setup = self->timeline->setup;
    self->viewer = viewer;
    self->viewing = dv_viewer_model_get(viewer);
    self->kind = kind;
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(model));
    dv_view_model_watch(DV_VIEW_MODEL(viewer), G_CALLBACK(gtk_widget_queue_draw), self);
    dv_picture_gestures_add(widget, viewer, self->setup->suite->input);
    dv_widget_listen(widget, g_object_new(GTK_TYPE_GESTURE_DRAG, "button", 0, NULL), "drag-begin",
                     G_CALLBACK(on_drag_begin), "drag-update", G_CALLBACK(on_drag_update), "drag-end",
                     G_CALLBACK(on_drag_end), NULL);
    dv_widget_listen(widget, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion), NULL);
}

static void clear(DvPictureView *self)
{
    g_clear_pointer(&self->stroke, g_free);
}

DV_DEFINE_DRAWING(DvPictureView, dv_picture_view, clear)
