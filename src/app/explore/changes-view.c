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
    bool shows_pinned;
};

/* NULL if there is no table to show. */
static const DvFrame *get_frame(const DvChangesView *self)
{
    const DvTimeline *timeline = self->timeline;
    if (!timeline->setup->suite->features || (self->shows_pinned && !timeline->pinned))
        return NULL;
    return self->shows_pinned ? dv_frames_get_last(timeline->pinned) : dv_timeline_get_shown(timeline);
}

static void draw(DvChangesView *self, const DvCanvas *canvas, DvBox box)
{
    const DvFrame *frame = get_frame(self);
    if (frame)
        self->last = (self->shows_pinned ? dv_plate_draw_pinned_features
                                         : dv_plate_draw_features)(canvas, box, frame, (int)self->first);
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
    const DvFrame *frame = get_frame(self);
    if (!frame)
        return;
    if (frame->ascent->seed_index != self->seed)
        self->first = 0;
    self->seed = frame->ascent->seed_index;
    g_autofree char *name = dv_changes_describe(frame->ascent->seed, frame->ascent->input);
    dv_widget_set_name_for_readers(GTK_WIDGET(self), name);
    gtk_widget_queue_draw(GTK_WIDGET(self));
}

void dv_changes_view_bind(DvChangesView *self, DvTimelineModel *model, bool shows_pinned)
{
    self->shows_pinned = shows_pinned;
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_VERTICAL),
                     "scroll", G_CALLBACK(on_scroll), NULL);
    dv_widget_listen(GTK_WIDGET(self), gtk_event_controller_key_new(), "key-pressed", G_CALLBACK(on_key),
                     NULL);
    gtk_widget_set_focusable(GTK_WIDGET(self), TRUE);
    self->timeline = dv_timeline_model_get(model);
    dv_widget_set_drawing(self, G_CALLBACK(draw), self);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_DRAWING(DvChangesView, dv_changes_view, NULL)
