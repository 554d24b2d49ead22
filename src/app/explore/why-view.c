#include "app/explore/why-view.h"

#include "draw/why-plot.h"
#include "draw/why-words.h"

struct _DvWhyView {
    AdwBin parent;
    GtkWidget *area, *job, *stop, *resume;
    GtkProgressBar *bar;
    DvWhyModel *model;
    const DvExplaining *shown;
    DvWhyPick pick;
    bool opens;
};

static bool has_pick(const DvWhyView *self)
{
    return self->shown->why && dv_why_has_pick(self->shown->why, self->pick);
}

static void draw(DvWhyView *self, const DvCanvas *canvas, DvBox box)
{
    const DvWhy *why = self->shown->why;
    if (!why) {
        dv_canvas_label(canvas, box, (DvTextStyle){.align = 0.5, .size = 1.2, .room = box.width},
                        self->shown->failure ? self->shown->failure : _("Explaining…"));
        return;
    }
    dv_why_draw(why, canvas, box, self->pick);
    dv_canvas_summarise(canvas,
                        has_pick(self) ? dv_why_describe_pick(why, self->pick) : dv_why_describe(why));
}

static void set_pick(DvWhyView *self, DvWhyPick pick)
{
    if (pick.kind == self->pick.kind && pick.model == self->pick.model && pick.index == self->pick.index)
        return;
    self->pick = pick;
    g_autofree char *text =
        has_pick(self) && pick.kind == DV_PICK_CARRIER ? dv_why_describe_pick(self->shown->why, pick) : NULL;
    gtk_widget_set_tooltip_text(self->area, text);
    gtk_widget_set_cursor_from_name(self->area, self->opens && has_pick(self) ? "pointer" : NULL);
    gtk_widget_queue_draw(self->area);
}

static void on_leave(DvWhyView *self)
{
    set_pick(self, (DvWhyPick){0});
}

static void on_motion(DvWhyView *self, double x, double y)
{
    const DvWhy *why = self->shown->why;
    if (!why)
        return;
    const DvWhyLayout layout =
        dv_why_lay_out(why->explanation->suite, dv_widget_get_box(self->area), dv_widget_get_em(self->area));
    set_pick(self, dv_why_pick_at(why, &layout, x, y));
}

static bool open_pick(DvWhyView *self)
{
    const DvWhyPick pick = self->pick;
    if (!self->opens || !has_pick(self))
        return false;
    const DvReasons *own = &self->shown->why->explanation->models[pick.model];
    if (pick.kind == DV_PICK_LAYER)
        return gtk_widget_activate_action(self->area, "win.open-layer", "(ii)", pick.model, pick.index);
    return gtk_widget_activate_action(self->area, "win.inspect", "(ii)", pick.model,
                                      own->sites.carrier->first_neuron + own->carriers[pick.index].channel);
}

static void on_click(DvWhyView *self, int presses, double x, double y)
{
    on_motion(self, x, y);
    open_pick(self);
}

static gboolean on_key(DvWhyView *self, guint key)
{
    int dx = 0;
    int dy = 0;
    if (key == GDK_KEY_Return || key == GDK_KEY_KP_Enter)
        return open_pick(self);
    if (!self->shown->why || !dv_key_get_arrow(key, &dx, &dy))
        return GDK_EVENT_PROPAGATE;
    set_pick(self, dv_why_pick_next(self->shown->why, self->pick, dx, dy));
    return GDK_EVENT_STOP;
}

static void on_toggled(DvWhyView *self)
{
    dv_why_model_set_stopped(self->model, !self->shown->is_stopped);
}

/* Quick work gets no bar, which would only flash. */
static void on_changed(DvWhyView *self)
{
    const DvWhy *why = self->shown->why;
    gtk_widget_set_visible(self->job, why && why->explanation->sharpness != DV_EXPLAINED_SHARPLY);
    if (why)
        gtk_drawing_area_set_content_height(
            GTK_DRAWING_AREA(self->area),
            (int)dv_why_get_least_height(why->explanation->suite, dv_widget_get_em(self->area)));
    gtk_widget_queue_draw(self->area);
}

void dv_why_view_bind(DvWhyView *self, DvWhyModel *model, bool opens)
{
    self->model = model;
    self->shown = dv_why_model_get(model);
    self->opens = opens;
    dv_widget_set_drawing(self->area, G_CALLBACK(draw), self);
    dv_widgets_bind_job(DV_VIEW_MODEL(model), self->bar, self->stop, self->resume);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvWhyView, dv_why_view, ADW_TYPE_BIN, "why-view", NULL, (area, job, stop, resume, bar),
               (on_toggled, on_motion, on_leave, on_click, on_key), ())
