#include "app/explore/mask-painter.h"

#include <math.h>

#include "app/chooser.h"
#include "app/main-window.h"
#include "draw/picture.h"
#include "draw/plate.h"
#include "io/mask.h"

/* The brush's radius, as a share of the picture's longer side. */
#define BRUSH 0.07

static bool mask_matters(const DvState *state)
{
    return state->suite && dv_setting_matters(dv_setting_find("mask"), &state->params.settings);
}

static guint8 *dup_mask(const DvState *state)
{
    const GQuark mask = state->params.settings.mask;
    return mask ? dv_mask_decode(g_quark_to_string(mask), state->suite->input) : NULL;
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
    const DvState *state = dv_session_get_state(self->session);
    g_clear_pointer(&self->stroke, g_free);
    if (!state->painting || !mask_matters(state))
        return;
    self->shape = state->suite->input;
    self->stroke = dup_mask(state);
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
        dv_session_set_text(self->session, dv_setting_find("mask"), text);
}

void dv_mask_painter_attach(DvMaskPainter *painter, GtkWidget *view, DvSession *session)
{
    GtkGesture *drag = gtk_gesture_drag_new();
    *painter = (DvMaskPainter){.view = view, .session = session};
    gtk_gesture_single_set_button(GTK_GESTURE_SINGLE(drag), 0);
    g_signal_connect(drag, "drag-begin", G_CALLBACK(on_begin), painter);
    g_signal_connect(drag, "drag-update", G_CALLBACK(on_update), painter);
    g_signal_connect(drag, "drag-end", G_CALLBACK(on_end), painter);
    gtk_widget_add_controller(view, GTK_EVENT_CONTROLLER(drag));
}

void dv_mask_painter_draw(const DvMaskPainter *painter, const DvCanvas *canvas, DvBox picture)
{
    const DvState *state = dv_session_get_state(painter->session);
    g_autofree guint8 *open = !painter->stroke && mask_matters(state) ? dup_mask(state) : NULL;
    if (painter->stroke)
        dv_picture_draw_mask(canvas, picture, painter->shape, painter->stroke);
    else if (open)
        dv_picture_draw_mask(canvas, picture, state->suite->input, open);
}

/* ---- Actions ---- */

typedef struct {
    DvSession *session;
    char *path, *text;
} Job;

static bool load_work(void *data, GError **error)
{
    Job *job = data;
    job->text = dv_mask_load(job->path, error);
    return job->text != NULL;
}

static void load_finish(void *data, const GError *error)
{
    const Job *job = data;
    if (error)
        dv_session_notify(job->session, "%s", error->message);
    else
        dv_session_set_text(job->session, dv_setting_find("mask"), job->text);
}

static void job_free(void *data)
{
    Job *job = data;
    g_free(job->path);
    g_free(job->text);
    g_free(job);
}

static void load(GtkWindow *window, const char *path, const char *detail)
{
    static const DvJobKind kind = {load_work, load_finish, job_free};
    Job *job = g_new(Job, 1);
    *job = (Job){dv_main_window_get_session(DV_MAIN_WINDOW(window)), .path = g_strdup(path)};
    dv_session_queue(job->session, &kind, job);
}

static void on_open(GSimpleAction *action, GVariant *path, gpointer window)
{
    if (path)
        load(window, g_variant_get_string(path, NULL), NULL);
    else
        dv_chooser_show(window,
                        (DvChooser){_("Open a Mask: Its Light Pixels May Change"), _("_Open"),
                                    .action = GTK_FILE_CHOOSER_ACTION_OPEN},
                        load);
}

static void on_paint(GSimpleAction *action, GVariant *on, gpointer window)
{
    DvSession *session = dv_main_window_get_session(window);
    g_simple_action_set_state(action, on);
    dv_session_set_painting(session, g_variant_get_boolean(on));
    if (g_variant_get_boolean(on))
        dv_session_notify(
            session, _("Paint on the seed where it may change. The right button paints where it may not."));
}

void dv_mask_actions_add(GActionMap *window)
{
    static const GActionEntry entries[] = {
        {.name = "paint-mask", .state = "false", .change_state = on_paint},
        {.name = "open-mask", .activate = on_open},
        {.name = "load-mask", .activate = on_open, .parameter_type = "s"},
    };
    g_action_map_add_action_entries(window, entries, G_N_ELEMENTS(entries), window);
}

GtkWidget *dv_mask_buttons_new(void)
{
    GtkWidget *box = gtk_box_new(GTK_ORIENTATION_HORIZONTAL, 0);
    gtk_widget_add_css_class(box, "linked");
    gtk_box_append(GTK_BOX(box), g_object_new(GTK_TYPE_TOGGLE_BUTTON, "label", _("Paint"), "action-name",
                                              "win.paint-mask", NULL));
    gtk_box_append(GTK_BOX(box),
                   g_object_new(GTK_TYPE_BUTTON, "label", _("Open…"), "action-name", "win.open-mask", NULL));
    return box;
}
