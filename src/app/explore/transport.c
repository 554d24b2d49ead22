#include "app/explore/transport.h"

#include <math.h>

#include "app/explore/attempts-strip.h"
#include "search/constraint/constraint.h"
#include "search/strategy/plan.h"

/* In step with the list in transport.ui. */
static const double speeds[] = {2, 5, 10, 30, 0};

struct _DvTransport {
    GtkBox parent;
    GtkButton *play;
    GtkRange *timeline;
    GtkWidget *marks, *demonstrate, *leave;
    GtkLabel *count;
    GtkDropDown *speed;
    DvAttemptsStrip *attempts;
    DvTimelineModel *model;
    DvPlaybackModel *playback;
    const DvTimeline *shown;
    bool syncing;
};

static int count_steps(const DvTimeline *timeline)
{
    const DvSetup *setup = timeline->setup;
    return MAX(setup->suite ? dv_plan_guess_steps(&setup->params.settings, setup->suite) : 1,
               dv_timeline_get_last(timeline));
}

/* The x of a step among the marks, which lie over the timeline. */
static double locate(DvTransport *self, int step)
{
    GdkRectangle trough;
    graphene_point_t point = {0};
    gtk_range_get_range_rect(self->timeline, &trough);
    const double share = (double)step / count_steps(self->shown);
    const double along = gtk_widget_get_direction(GTK_WIDGET(self)) == GTK_TEXT_DIR_RTL ? 1 - share : share;
    if (!gtk_widget_compute_point(GTK_WIDGET(self->timeline), self->marks,
                                  &GRAPHENE_POINT_INIT((float)(trough.x + along * trough.width), 0), &point))
        return 0;
    return point.x;
}

/* A mark for a change stands at the last step before it. */
static bool changes_after(const DvTimeline *timeline, int step)
{
    return step > 0 && step < dv_timeline_get_last(timeline) &&
           !dv_step_params_equal(&dv_timeline_get_frame(timeline, step)->params,
                                 &dv_timeline_get_frame(timeline, step + 1)->params);
}

static bool begins_phase(const DvTimeline *timeline, int step)
{
    const DvAscent *ascent = dv_timeline_get_frame(timeline, step)->ascent;
    return step > 1 && (dv_strategy_get(dv_ascent_get_settings(ascent)).has_plan
                            ? ascent->phase != dv_timeline_get_frame(timeline, step - 1)->ascent->phase
                            : dv_constraint_announce(ascent) != NULL);
}

/* One that counts, or under `nearest` the smallest so far. */
static bool brings_finding(const DvTimeline *timeline, int step)
{
    const DvAscent *ascent = dv_timeline_get_frame(timeline, step)->ascent;
    const double before = step > 0 ? dv_timeline_get_frame(timeline, step - 1)->ascent->smallest : 0;
    return ascent->is_kept || ascent->state == DV_ASCENT_FOUND ||
           (ascent->smallest > 0 && ascent->smallest != before);
}

static void draw_marks(GtkDrawingArea *area, cairo_t *cr, int width, int height, gpointer data)
{
    DvTransport *self = data;
    const DvTimeline *timeline = self->shown;
    g_auto(DvCanvas) canvas = dv_widget_begin_canvas(GTK_WIDGET(area), cr);
    const bool branches = dv_timeline_will_branch(timeline);
    bool split = false;
    for (int step = 0; step <= dv_timeline_get_last(timeline); step++) {
        const DvAscent *ascent = dv_timeline_get_frame(timeline, step)->ascent;
        const double alpha = branches && step > timeline->position ? 0.35 : 1;
        if (changes_after(timeline, step)) {
            dv_canvas_set_color(&canvas, dv_palette_ink(canvas.dark, 0.7 * alpha));
            cairo_move_to(cr, locate(self, step), height - 9);
            cairo_rel_line_to(cr, 4.5, 7);
            cairo_rel_line_to(cr, -9, 0);
            cairo_fill(cr);
        }
        if (begins_phase(timeline, step)) {
            const double x = round((locate(self, step - 1) + locate(self, step)) / 2) + 0.5;
            dv_canvas_line(&canvas, x, height - 10, x, height - 2, dv_palette_ink(canvas.dark, 0.55 * alpha));
        }
        const DvColor color = dv_color_fade(dv_palette_model(canvas.dark, ascent->blamed), alpha);
        if (brings_finding(timeline, step)) {
            dv_canvas_star(&canvas, locate(self, step), 7, ascent->state == DV_ASCENT_FOUND ? 7 : 4.5, color);
        } else if (!split && ascent->is_finding) {
            cairo_new_sub_path(cr);
            cairo_arc(cr, locate(self, step), 7, 3, 0, 2 * G_PI);
            dv_canvas_stroke(&canvas, 1.5, color);
        }
        split |= ascent->is_finding;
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

/* What the marks at a step stand for, a line each. Free the result. */
static char *describe_marks(const DvTimeline *timeline, int step)
{
    const DvFrame *frame = dv_timeline_get_frame(timeline, step);
    GString *text = g_string_new(NULL);
    if (brings_finding(timeline, step) || frame->ascent->is_finding)
        g_string_append_printf(
            text, brings_finding(timeline, step) ? _("Step %d: a finding") : _("Step %d: the answers part"),
            step);
    g_autofree char *phase = !begins_phase(timeline, step) ? NULL
                             : dv_constraint_announce(frame->ascent)
                                 ? g_strdup(dv_constraint_announce(frame->ascent))
                                 : dv_plan_announce(frame->ascent);
    if (phase)
        g_string_append_printf(text, "\n%s", phase);
    if (changes_after(timeline, step)) {
        g_string_append_c(text, '\n');
        g_string_append_printf(text, _("Changed after step %d"), step);
        append_changes(text, &frame->params, &dv_timeline_get_frame(timeline, step + 1)->params);
    }
    return g_strchug(g_string_free(text, FALSE));
}

static gboolean on_tooltip(DvTransport *self, int x, int y, gboolean by_keyboard, GtkTooltip *tooltip)
{
    double nearest = 7;
    for (int step = 0; step <= dv_timeline_get_last(self->shown); step++) {
        g_autofree char *text =
            fabs(locate(self, step) - x) < nearest ? describe_marks(self->shown, step) : NULL;
        if (text && *text) {
            nearest = fabs(locate(self, step) - x);
            gtk_tooltip_set_text(tooltip, text);
        }
    }
    return nearest < 7;
}

static void on_scrubbed(DvTransport *self)
{
    if (!self->syncing)
        dv_timeline_model_seek(self->model, (int)round(gtk_range_get_value(self->timeline)));
}

static void on_speed(DvTransport *self)
{
    DV_PLAYBACK_MODEL_SET(self->playback, speed, speeds[gtk_drop_down_get_selected(self->speed)]);
}

static void on_changed(DvTransport *self)
{
    const DvTimeline *timeline = self->shown;
    gtk_widget_set_visible(self->demonstrate,
                           timeline->playback->presenting || timeline->playback->demonstrating);
    gtk_widget_set_visible(self->leave, timeline->playback->presenting);

    const char *icon = timeline->playing ? "media-playback-pause-symbolic" : "media-playback-start-symbolic";
    if (g_strcmp0(icon, gtk_button_get_icon_name(self->play)) != 0) {
        gtk_button_set_icon_name(self->play, icon);
        gtk_widget_set_tooltip_text(GTK_WIDGET(self->play),
                                    timeline->playing ? _("Pause (Space)") : _("Play (Space)"));
        dv_widget_set_name_for_readers(GTK_WIDGET(self->play), timeline->playing ? _("Pause") : _("Play"));
    }

    self->syncing = true;
    gtk_range_set_range(self->timeline, 0, count_steps(timeline));
    gtk_range_set_fill_level(self->timeline, dv_timeline_get_last(timeline));
    gtk_range_set_value(self->timeline, timeline->position);
    self->syncing = false;
    dv_label_print(self->count, "%d / %d", timeline->position, count_steps(timeline));
    gtk_widget_queue_draw(self->marks);
}

static void on_map(DvTransport *self)
{
    gtk_widget_grab_focus(GTK_WIDGET(self->play));
}

void dv_transport_bind(DvTransport *self, const DvExplore *explore)
{
    DvTimelineModel *model = explore->timeline;
    gtk_widget_set_direction(GTK_WIDGET(self->count), GTK_TEXT_DIR_LTR); /* Or 11 / 50 would read 50 / 11 */
    self->model = model;
    self->playback = explore->playback;
    self->shown = dv_timeline_model_get(model);
    dv_attempts_strip_bind(self->attempts, explore->attempts, self->shown);
    for (guint i = 0; i < G_N_ELEMENTS(speeds); i++)
        if (speeds[i] == self->shown->playback->speed)
            gtk_drop_down_set_selected(self->speed, i);
    gtk_drawing_area_set_draw_func(GTK_DRAWING_AREA(self->marks), draw_marks, self, NULL);
    g_signal_connect_swapped(self->speed, "notify::selected", G_CALLBACK(on_speed), self);
    g_signal_connect_after(self, "map", G_CALLBACK(on_map), NULL);
    dv_view_model_watch(DV_VIEW_MODEL(model), G_CALLBACK(on_changed), self);
}

DV_DEFINE_VIEW(DvTransport, dv_transport, GTK_TYPE_BOX, "transport", NULL,
               (play, timeline, marks, demonstrate, leave, count, attempts, speed), (on_scrubbed, on_tooltip),
               (dv_attempts_strip))
