#include "app/explore/changes-view.h"

#include "draw/changes.h"
#include "draw/plate.h"

/* The rows that one notch of the wheel, or one key, moves by. */
#define STRIDE 3

struct _DvChangesView {
    GtkDrawingArea parent;
    const DvTimeline *timeline;
    double first;
    int last, seed;
};

G_DEFINE_FINAL_TYPE(DvChangesView, dv_changes_view, GTK_TYPE_DRAWING_AREA)

static void draw(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvChangesView *self = DV_CHANGES_VIEW(area);
    const DvFrame *frame = dv_timeline_get_shown(self->timeline);
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(self), cr);
    if (frame->suite->features)
        self->last = dv_plate_draw_features(&canvas, (DvBox){0, 0, width, height}, frame, (int)self->first);
    dv_widget_summarise_canvas(GTK_WIDGET(area), &canvas);
}

static gboolean on_scroll(DvChangesView *self, double across, double down)
{
    const double moved = MIN(self->first, self->last) + STRIDE * down;
    self->first = CLAMP(moved, 0, self->last);
    gtk_widget_queue_draw(GTK_WIDGET(self));
    return GDK_EVENT_STOP;
}

static gboolean on_key(DvChangesView *self, guint key)
{
    const int down =
        (key == GDK_KEY_Down || key == GDK_KEY_Page_Down) - (key == GDK_KEY_Up || key == GDK_KEY_Page_Up);
    return down != 0 && on_scroll(self, 0, down);
}

static void on_changed(DvChangesView *self)
{
    const DvFrame *frame = dv_timeline_get_shown(self->timeline);
    if (!frame->suite->features)
        return;
    if (frame->ascent->seed_index != self->seed)
        self->first = 0;
    self->seed = frame->ascent->seed_index;
    g_autofree char *name = dv_changes_describe(frame->ascent->seed, frame->ascent->input);
    dv_widget_set_name_for_readers(GTK_WIDGET(self), name);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void dv_changes_view_bind(DvChangesView *self, DvTimelineModel *model)
{
    self->timeline = dv_timeline_model_get(model);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self), draw, NULL, NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

static void dv_changes_view_class_init(DvChangesViewClass *class)
{
    gtk_widget_class_set_accessible_role(GTK_WIDGET_CLASS(class), GTK_ACCESSIBLE_ROLE_IMG);
}

static void dv_changes_view_init(DvChangesView *self)
{
    GtkEventController *wheel = gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL);
    GtkEventController *keys = gtk_event_controller_key_new();
    g_signal_connect_swapped(wheel, "scroll", G_CALLBACK(on_scroll), self);
    g_signal_connect_swapped(keys, "key-pressed", G_CALLBACK(on_key), self);
    gtk_widget_add_controller(GTK_WIDGET(self), wheel);
    gtk_widget_add_controller(GTK_WIDGET(self), keys);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
}
