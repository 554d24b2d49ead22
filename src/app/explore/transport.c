#include "app/explore/transport.h"

#include <math.h>

/* In step with the list in transport.ui. */
static const double speeds[] = {2, 5, 10, 30, 0};

struct _DvTransport {
    GtkBox parent;
    GtkButton *play;
    GtkRange *timeline;
    GtkWidget *marks, *demonstrate, *leave;
    GtkLabel *count;
    GtkDropDown *speed;
    DvSession *session;
    bool syncing;
};

G_DEFINE_FINAL_TYPE(DvTransport, dv_transport, GTK_TYPE_BOX)

static int count_steps(const DvState *state)
{
    return MAX(state->params.settings.max_steps, dv_state_get_last(state));
}

/* The x of a step among the marks, which lie over the timeline. */
static double locate(DvTransport *self, int step)
{
    GdkRectangle trough;
    graphene_point_t point = {0};
    gtk_range_get_range_rect(self->timeline, &trough);
    const double share = (double)step / count_steps(dv_session_get_state(self->session));
    const double along = gtk_widget_get_direction(GTK_WIDGET(self)) == GTK_TEXT_DIR_RTL ? 1 - share : share;
    if (!gtk_widget_compute_point(GTK_WIDGET(self->timeline), self->marks,
                                  &GRAPHENE_POINT_INIT((float)(trough.x + along * trough.width), 0), &point))
        return 0;
    return point.x;
}

/* A mark for a change stands at the last step before it. */
static bool changes_after(const DvState *state, int step)
{
    return step > 0 && step < dv_state_get_last(state) &&
           !dv_step_params_equal(&dv_state_get_frame(state, step)->params,
                                 &dv_state_get_frame(state, step + 1)->params);
}

static void draw_marks(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvTransport *self = data;
    const DvState *state = dv_session_get_state(self->session);
    if (!state->suite)
        return;

    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    const bool branches = dv_session_will_branch(self->session);
    bool split = false;
    for (int step = 0; step <= dv_state_get_last(state); step++) {
        const DvAscent *ascent = dv_state_get_frame(state, step)->ascent;
        const double alpha = branches && step > state->position ? 0.35 : 1;
        if (changes_after(state, step)) {
            dv_canvas_set_color(&canvas, dv_palette_ink(canvas.dark, 0.7 * alpha));
            cairo_move_to(cr, locate(self, step), height - 9);
            cairo_rel_line_to(cr, 4.5, 7);
            cairo_rel_line_to(cr, -9, 0);
            cairo_fill(cr);
        }
        if (!split && dv_ascent_is_finding(ascent)) {
            split = true;
            dv_canvas_star(
                &canvas, locate(self, step), 7, 7,
                dv_color_fade(dv_palette_model(canvas.dark, dv_ascent_get_dissenter(ascent)), alpha));
        }
    }
}

static void append_changes(GString *text, const DvStepParams *before, const DvStepParams *after)
{
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        g_autofree char *from = dv_setting_describe(setting, dv_setting_get(setting, &before->settings));
        g_autofree char *to = dv_setting_describe(setting, dv_setting_get(setting, &after->settings));
        if (!g_str_equal(from, to))
            g_string_append_printf(text, "\n%s: %s → %s", _(setting->label), from, to);
    }
    if (memcmp(before->pins, after->pins, sizeof before->pins) != 0)
        g_string_append_printf(text, "\n%s", _("Another neuron was targeted"));
}

static gboolean on_tooltip(DvTransport *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    const DvState *state = dv_session_get_state(self->session);
    for (int step = 0; state->suite && step <= dv_state_get_last(state); step++) {
        const DvFrame *frame = dv_state_get_frame(state, step);
        const bool split = dv_ascent_is_finding(frame->ascent);
        if ((!split && !changes_after(state, step)) || fabs(locate(self, step) - x) > 7)
            continue;
        g_autoptr(GString) text = g_string_new(NULL);
        g_string_printf(text, split ? _("Step %d: the answers part") : _("Changed after step %d"), step);
        if (changes_after(state, step))
            append_changes(text, &frame->params, &dv_state_get_frame(state, step + 1)->params);
        gtk_tooltip_set_text(tooltip, text->str);
        return TRUE;
    }
    return FALSE;
}

static void on_scrubbed(DvTransport *self)
{
    if (!self->syncing)
        dv_session_seek(self->session, (int)round(gtk_range_get_value(self->timeline)));
}

static void on_speed(DvTransport *self)
{
    dv_session_set_speed(self->session, speeds[gtk_drop_down_get_selected(self->speed)]);
}

static void on_changed(DvTransport *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    gtk_widget_set_visible(self->demonstrate, state->presenting || state->demonstrating);
    gtk_widget_set_visible(self->leave, state->presenting);
    if (!state->suite || !(changes & (DV_CHANGED_TIMELINE | DV_CHANGED_PARAMS)))
        return;

    const char *icon = state->playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic";
    if (g_strcmp0(icon, gtk_button_get_icon_name(self->play)) != 0) {
        gtk_button_set_icon_name(self->play, icon);
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->play),
                                    state->playing ? _("Pause (Space)") : _("Play (Space)"));
        dv_widget_set_name_for_readers(GTK_WIDGET(self->play), state->playing ? _("Pause") : _("Play"));
    }

    self->syncing = true;
    gtk_range_set_range(self->timeline, 0, count_steps(state));
    gtk_range_set_fill_level(self->timeline, dv_state_get_last(state));
    gtk_range_set_value(self->timeline, state->position);
    self->syncing = false;
    dv_label_print(self->count, "%d / %d", state->position, count_steps(state));
    gtk_widget_queue_draw(self->marks);
}

static void on_map(DvTransport *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->play));
}

void dv_transport_bind(DvTransport *self, DvSession *session)
{
    self->session = g_object_ref(session);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->marks), draw_marks, self, NULL);
    g_signal_connect_swapped(self->speed, "notify::selected", G_CALLBACK(on_speed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    dv_session_watch(session, G_CALLBACK(on_changed), self);
}

static void dv_transport_finalize(GObject *object)
{
    g_clear_object(&DV_TRANSPORT(object)->session);
    G_OBJECT_CLASS(dv_transport_parent_class)->finalize(object);
}

static void dv_transport_class_init(DvTransportClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_transport_finalize;
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("transport"));
    gtk_widget_class_bind_template_child(widget_class, DvTransport, play);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, timeline);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, marks);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, demonstrate);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, leave);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, count);
    gtk_widget_class_bind_template_child(widget_class, DvTransport, speed);
    gtk_widget_class_bind_template_callback(widget_class, on_scrubbed);
    gtk_widget_class_bind_template_callback(widget_class, on_tooltip);
}

static void dv_transport_init(DvTransport *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    gtk_widget_set_direction(GTK_WIDGET(self->count), GTK_TEXT_DIR_LTR); /* Or 11 / 50 would read 50 / 11 */
}
