#include "app/explore/network/graph-view.h"

#include "app/model/lenses/network-lens.h"
#include "draw/network-plot.h"

/* Scales, as shares of the widget's em. Unless it is asked to, a fit goes no smaller than is legible. */
#define LEAST_SCALE 0.25
#define LEGIBLE_SCALE 0.8
#define MOST_SCALE 5.0
#define ZOOM_STEP 1.25

/* In pixels. */
#define MARGIN 6
#define PAN_STEP 60
#define LEAST_DRAG 4

struct _DvGraphView {
    GtkDrawingArea parent;
    DvExploreModel *model;
    DvNetworkLens *lens;
    const DvNetworkState *state;
    GtkWidget *room;

    DvNetworkLayout *layout;
    DvNetworkFit fit;
    DvBox fitted;        /* The room's size then, with the em for its x */
    guint serial, moves; /* Those of the folds and of the lens that the view has followed */
    int height;

    double scale, x, y;     /* As in DvNetworkPlot */
    bool has_moved;         /* The person has zoomed since the fit */
    DvCorner pointer, grip; /* The second is x and y when a drag began */
    double pinched;         /* The scale when a pinch began */
    bool is_dragging;
    DvBlockId hovered;
};

/* ---- The camera ---- */

static double keep_within(double offset, double length, double room)
{
    const double spare = room - 2 * MARGIN - length;
    return CLAMP(offset, MARGIN + MIN(spare, 0), MARGIN + MAX(spare, 0));
}

static void move_to(DvGraphView *self, double x, double y)
{
    const DvBox view = dv_widget_get_box(GTK_WIDGET(self));
    self->x = keep_within(x, self->layout->width * self->scale, view.width);
    self->y = keep_within(y, self->layout->height * self->scale, view.height);
}

static void lay_out(DvGraphView *self)
{
    g_clear_pointer(&self->layout, dv_network_layout_free);
    self->layout = dv_network_layout_new(self->state->folds, self->fit);
    self->serial = self->state->folds->serial;
}

static void fit(DvGraphView *self, GtkWidget *to, double least)
{
    const DvBox room = dv_box_inset(dv_widget_get_box(to), MARGIN);
    const double em = dv_widget_get_em(GTK_WIDGET(self));
    self->fit = dv_network_fit(self->state->folds, MAX(room.width, 1), room.height, em, least * em);
    self->scale = self->fit.scale;
    self->has_moved = false;
    lay_out(self);
    move_to(self, MARGIN + (room.width - self->layout->width * self->scale) / 2,
            MARGIN + MAX(0, room.height - self->layout->height * self->scale) / 3);
}

DvBox dv_graph_view_locate(DvGraphView *self, DvBlockId id)
{
    const DvBox box = dv_network_layout_locate(self->layout, id);
    return (DvBox){self->x + box.x * self->scale, self->y + box.y * self->scale, box.width * self->scale,
                   box.height * self->scale};
}

/* How far a stretch must move to lie in the room. Its start comes first. */
static double find_shift(double start, double length, double room)
{
    return MAX(-start, MIN(0, room - start - length));
}

/* With room for the headers above it, and for what it has unfolded below. */
static void reveal(DvGraphView *self, DvBlockId id)
{
    const DvBox view = dv_widget_get_box(GTK_WIDGET(self));
    const DvBox box = dv_graph_view_locate(self, id);
    const double height = self->state->folds->unfolded[id.model][id.block]
                              ? (self->fit.box_height + 3) * self->scale
                              : box.height;
    const double around = CLAMP((view.height - height) / 2, 0, 3.6 * self->scale);
    move_to(self, self->x + find_shift(box.x - self->scale, box.width + 2 * self->scale, view.width),
            self->y + find_shift(box.y - around, height + 1.6 * around, view.height));
}

/* Catches up with the folds, the cursor and its own size. False while there is nothing to show. */
static bool settle(DvGraphView *self)
{
    if (!self->state->can_be_drawn)
        return false;
    DvBox room = dv_widget_get_box(self->room);
    room.x = dv_widget_get_em(GTK_WIDGET(self));
    const bool is_resized =
        room.x != self->fitted.x || room.width != self->fitted.width || room.height != self->fitted.height;
    const bool has_shrunk = gtk_widget_get_height(GTK_WIDGET(self)) < self->height;
    if (!self->layout || (is_resized && !self->has_moved))
        fit(self, self->room, LEGIBLE_SCALE);
    else if (self->serial != self->state->folds->serial)
        lay_out(self);
    move_to(self, self->x, self->y);
    if (self->state->cursor.model >= 0 && (self->moves != self->state->moves || is_resized || has_shrunk))
        reveal(self, self->state->cursor);
    self->fitted = room;
    self->moves = self->state->moves;
    self->height = gtk_widget_get_height(GTK_WIDGET(self));
    return true;
}

static void pan(DvGraphView *self, double x, double y)
{
    if (settle(self))
        move_to(self, x, y);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static void zoom_about(DvGraphView *self, double scale, DvCorner still)
{
    if (!settle(self))
        return;
    const double em = dv_widget_get_em(GTK_WIDGET(self));
    const double factor = CLAMP(scale, LEAST_SCALE * em, MOST_SCALE * em) / self->scale;
    self->scale *= factor;
    self->has_moved = true;
    pan(self, still.x + (self->x - still.x) * factor, still.y + (self->y - still.y) * factor);
}

void dv_graph_view_zoom(DvGraphView *self, int steps)
{
    if (!settle(self))
        return;
    DvBox about = dv_widget_get_box(GTK_WIDGET(self));
    if (gtk_widget_has_focus(GTK_WIDGET(self)) && self->state->cursor.model >= 0)
        about = dv_graph_view_locate(self, self->state->cursor);
    if (steps == 0)
        fit(self, GTK_WIDGET(self), LEAST_SCALE);
    else
        zoom_about(self, self->scale * pow(ZOOM_STEP, steps),
                   (DvCorner){about.x + about.width / 2, about.y + about.height / 2});
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

/* ---- Drawing ---- */

static char *describe(DvGraphView *self, DvBlockId id)
{
    const DvFolds *folds = self->state->folds;
    g_autofree char *facts = dv_block_describe(folds->suite, id);
    return g_strdup_printf("%s, %s\n%s\n%s", folds->suite->models[id.model].name,
                           dv_suite_get_block(folds->suite, id)->name, facts,
                           dv_block_ids_equal(id, self->state->opened) ? _("Open. Choose it to close it")
                           : dv_suite_has_leaf(folds->suite, id)       ? _("Choose it to see what it holds")
                           : folds->unfolded[id.model][id.block]       ? _("Choose it to fold it")
                                                                       : _("Choose it to unfold it"));
}

static void draw(DvGraphView *self, const DvCanvas *canvas, DvBox box)
{
    if (!settle(self))
        return;
    const DvNetworkState *state = self->state;
    const bool has_focus = gtk_widget_has_focus(GTK_WIDGET(self));
    const bool shows_cursor = has_focus || dv_folds_rank_found(state->folds, state->cursor) > 0;
    const DvNetworkPlot plot = {self->layout,
                                dv_timeline_get_shown(state->timeline),
                                dv_explore_model_get_heatmap(self->model),
                                self->scale,
                                self->x,
                                self->y,
                                shows_cursor ? state->cursor : DV_NO_BLOCK_ID,
                                self->hovered,
                                state->opened};
    dv_network_plot_draw(&plot, canvas, box);
    if (has_focus && state->cursor.model >= 0)
        dv_canvas_summarise(canvas, describe(self, state->cursor));
}

/* ---- The pointer ---- */

static DvBlockId find(DvGraphView *self, double x, double y)
{
    return settle(self) ? dv_network_layout_find(self->layout, (x - self->x) / self->scale,
                                                 (y - self->y) / self->scale)
                        : DV_NO_BLOCK_ID;
}

static void hover(DvGraphView *self, DvBlockId id)
{
    if (!dv_block_ids_equal(id, self->hovered))
        gtk_widget_queue_draw(GTK_WIDGET(self));
    self->hovered = id;
    gtk_widget_set_cursor_from_name(GTK_WIDGET(self), self->is_dragging ? "grabbing"
                                                      : id.model >= 0   ? "pointer"
                                                                        : NULL);
}

static void on_motion(DvGraphView *self, double x, double y)
{
    self->pointer = (DvCorner){x, y};
    hover(self, self->is_dragging ? DV_NO_BLOCK_ID : find(self, x, y));
}

static void on_leave(DvGraphView *self)
{
    hover(self, DV_NO_BLOCK_ID);
}

static gboolean on_tooltip(DvGraphView *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvBlockId id = find(self, x, y);
    g_autofree char *text = id.model >= 0 ? describe(self, id) : NULL;
    gtk_tooltip_set_text(tooltip, text);
    return text != NULL;
}

static void on_drag_begin(DvGraphView *self, double x, double y)
{
    self->pointer = (DvCorner){x, y};
    self->grip = (DvCorner){self->x, self->y};
    self->is_dragging = false;
}

static void on_drag(DvGraphView *self, double dx, double dy)
{
    self->is_dragging |= hypot(dx, dy) >= LEAST_DRAG;
    if (self->is_dragging)
        pan(self, self->grip.x + dx, self->grip.y + dy);
}

/* A drag that goes nowhere is a click. */
static void on_drag_end(DvGraphView *self)
{
    if (!self->is_dragging)
        dv_network_lens_toggle(self->lens, find(self, self->pointer.x, self->pointer.y));
    self->is_dragging = false;
    hover(self, DV_NO_BLOCK_ID);
}

static void on_drag_cancelled(DvGraphView *self)
{
    self->is_dragging = true;
}

/* A wheel zooms. With Shift it pans, as two fingers on a touchpad do without Ctrl. */
static gboolean on_scroll(DvGraphView *self, double dx, double dy, GtkEventController *controller)
{
    const GdkModifierType held = gtk_event_controller_get_current_event_state(controller);
    const bool is_wheel = gtk_event_controller_scroll_get_unit(GTK_EVENT_CONTROLLER_SCROLL(controller)) ==
                          GDK_SCROLL_UNIT_WHEEL;
    const double pixels = is_wheel ? PAN_STEP : 1;
    if (held & GDK_CONTROL_MASK || (is_wheel && dx == 0 && !(held & GDK_SHIFT_MASK)))
        zoom_about(self, self->scale * pow(ZOOM_STEP, -dy * pixels / PAN_STEP), self->pointer);
    else
        pan(self, self->x - dx * pixels, self->y - dy * pixels);
    return GDK_EVENT_STOP;
}

static void on_pinch_begin(DvGraphView *self)
{
    self->pinched = self->scale;
}

static void on_pinch(DvGraphView *self, double factor, GtkGesture *gesture)
{
    DvCorner middle = self->pointer;
    gtk_gesture_get_bounding_box_center(gesture, &middle.x, &middle.y);
    zoom_about(self, self->pinched * factor, middle);
}

/* ---- The keyboard ---- */

static void on_focus(DvGraphView *self)
{
    if (gtk_widget_has_focus(GTK_WIDGET(self)) && self->state->cursor.model < 0)
        dv_network_lens_go_to(self->lens, (DvBlockId){0, 1});
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

static gboolean on_key(DvGraphView *self, guint key, guint code, GdkModifierType held)
{
    const DvBlockId cursor = self->state->cursor;
    int dx = 0;
    int dy = 0;
    if (!settle(self) || cursor.model < 0 || dv_key_is_taken(NULL, held))
        return GDK_EVENT_PROPAGATE;
    const DvFolds *folds = self->state->folds;
    const DvBlockId around = {cursor.model, folds->unfolded[cursor.model][cursor.block]
                                                ? cursor.block
                                                : dv_suite_get_block(folds->suite, cursor)->parent};
    if (dv_key_get_arrow(key, &dx, &dy) && held & GDK_SHIFT_MASK)
        pan(self, self->x - dx * PAN_STEP, self->y - dy * PAN_STEP);
    else if (dx != 0 || dy != 0)
        dv_network_lens_go_to(self->lens, dv_network_layout_step(self->layout, cursor, dx, dy));
    else if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        dv_network_lens_toggle(self->lens, cursor);
    else if (key == GDK_KEY_BackSpace && around.block > 0)
        dv_network_lens_toggle(self->lens, around);
    else
        return GDK_EVENT_PROPAGATE;
    return GDK_EVENT_STOP;
}

void dv_graph_view_bind(DvGraphView *self, DvExploreModel *model, GtkWidget *room)
{
    GtkWidget *widget = GTK_WIDGET(self);
    self->model = model;
    self->lens = dv_explore_model_get_lens(model, &dv_network_lens_kind);
    self->state = dv_network_lens_get(self->lens);
    self->room = room;
    self->hovered = DV_NO_BLOCK_ID;
    dv_widget_listen(widget, gtk_event_controller_motion_new(), "motion", G_CALLBACK(on_motion), "enter",
                     G_CALLBACK(on_motion), "leave", G_CALLBACK(on_leave), NULL);
    dv_widget_listen(widget, gtk_gesture_drag_new(), "drag-begin", G_CALLBACK(on_drag_begin), "drag-update",
                     G_CALLBACK(on_drag), "cancel", G_CALLBACK(on_drag_cancelled), "drag-end",
                     G_CALLBACK(on_drag_end), NULL);
    dv_widget_listen(widget, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES), "scroll",
                     G_CALLBACK(on_scroll), NULL);
    dv_widget_listen(widget, gtk_gesture_zoom_new(), "begin", G_CALLBACK(on_pinch_begin), "scale-changed",
                     G_CALLBACK(on_pinch), NULL);
    dv_widget_listen(widget, gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key), NULL);
    g_signal_connect(self, "query-tooltip", G_CALLBACK(on_tooltip), NULL);
    g_signal_connect(self, "notify::has-focus", G_CALLBACK(on_focus), NULL);
    dv_widget_draw_model(self, G_CALLBACK(draw), self, DV_VIEW_MODEL(model));
}

static void clear(DvGraphView *self)
{
    g_clear_pointer(&self->layout, dv_network_layout_free);
}

DV_DEFINE_DRAWING(DvGraphView, dv_graph_view, clear)
