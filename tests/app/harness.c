#include "app/harness.h"

#include "app/application.h"
#include "app/main-window.h"

/* A window's workspace list holds these. */
#define NOTICE "notice"
#define MODELS "models"

void dv_test_init_window(int *argc, char ***argv)
{
    g_autofree char *schemas =
        g_strjoin(":", DV_BUILD_DIR "/resources", g_getenv("GSETTINGS_SCHEMA_DIR"), NULL);
    g_setenv("GSETTINGS_SCHEMA_DIR", schemas, true);
    dv_test_init(argc, argv);
    g_assert_true(g_application_register(G_APPLICATION(dv_application_new(NULL)), NULL, NULL));
    g_object_set(gtk_settings_get_default(), "gtk-enable-animations", FALSE, NULL);
}

void dv_test_turn(void)
{
    if (!g_main_context_iteration(NULL, FALSE))
        g_usleep(500);
}

static void on_freed(gpointer living, GObject *widget)
{
    g_ptr_array_remove(living, widget);
}

static void watch(GtkWidget *widget, GPtrArray *living)
{
    g_ptr_array_add(living, widget);
    g_object_weak_ref(G_OBJECT(widget), on_freed, living);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        watch(child, living);
}

void dv_test_window_close(DvTestWindow on)
{
    /* Every view holds its model, so the models go only if the views all do. */
    g_autoptr(GPtrArray) models = g_ptr_array_ref(g_object_get_data(G_OBJECT(on.list), MODELS));
    g_autoptr(GPtrArray) living = g_ptr_array_new();
    g_autoptr(GTimer) timer = g_timer_new();
    watch(GTK_WIDGET(on.window), living);
    gtk_window_destroy(on.window);
    DV_TEST_UNTIL(models->len == 0 || g_timer_elapsed(timer, NULL) > 60);
    for (guint i = 0; i < living->len; i++) {
        if (models->len > 0)
            g_test_message("Left behind: %s", gtk_widget_get_name(living->pdata[i]));
        g_object_weak_unref(living->pdata[i], on_freed, living);
    }
    for (guint i = 0; i < models->len; i++)
        g_test_message("Left behind: %s", G_OBJECT_TYPE_NAME(models->pdata[i]));
    g_assert_cmpuint(models->len, ==, 0);
}

static void close_window(gpointer data)
{
    g_autofree GWeakRef *weak = data;
    GtkWindow *window = g_weak_ref_get(weak);
    g_weak_ref_clear(weak);
    if (!window)
        return;
    g_object_unref(window); /* GTK holds it until it is destroyed */
    dv_test_window_close((DvTestWindow){window, dv_shell_get_workspaces(window)});
}

static void on_notice(GObject *list, const char *text)
{
    g_object_set_data_full(list, NOTICE, g_strdup(text), g_free);
}

static void on_model_freed(gpointer models, GObject *model)
{
    g_ptr_array_remove(models, model);
    g_ptr_array_unref(models);
}

static void on_part_changed(GObject *list, GObject *model, GPtrArray *models)
{
    if (g_ptr_array_find(models, model, NULL))
        return;
    g_ptr_array_add(models, model);
    g_object_weak_ref(model, on_model_freed, g_ptr_array_ref(models));
}

DvTestWindow dv_test_window_watch(GtkWindow *window)
{
    DvWorkspaceList *list = dv_shell_get_workspaces(window);
    GPtrArray *models = g_ptr_array_new();
    g_object_set_data_full(G_OBJECT(list), MODELS, models, (GDestroyNotify)g_ptr_array_unref);
    g_signal_connect(list, "notice", G_CALLBACK(on_notice), NULL);
    g_signal_connect(list, "part-changed", G_CALLBACK(on_part_changed), models);
    return (DvTestWindow){window, list};
}

DvTestWindow dv_test_window_start(const char *suite)
{
    const DvTestWindow on =
        dv_test_window_watch(dv_main_window_new(GTK_APPLICATION(g_application_get_default())));
    GWeakRef *weak = g_new0(GWeakRef, 1);
    g_weak_ref_init(weak, on.window);
    g_test_queue_destroy(close_window, weak);
    dv_workspace_list_open_suite(on.list, suite, &(DvSource){0});
    gtk_window_present(on.window);
    return on;
}

DvTestWindow dv_test_window_open(const char *suite)
{
    const DvTestWindow on = dv_test_window_start(suite);
    dv_test_settle(on);
    return on;
}

void dv_test_draw(DvTestWindow on)
{
    DV_TEST_UNTIL(gtk_widget_get_mapped(GTK_WIDGET(on.window)));
    GdkFrameClock *clock = gtk_widget_get_frame_clock(GTK_WIDGET(on.window));
    const gint64 frame = gdk_frame_clock_get_frame_counter(clock);
    gdk_frame_clock_request_phase(clock, GDK_FRAME_CLOCK_PHASE_PAINT);
    DV_TEST_UNTIL(gdk_frame_clock_get_frame_counter(clock) > frame);
}

void dv_test_settle(DvTestWindow on)
{
    DV_TEST_UNTIL(dv_view_model_is_idle(DV_VIEW_MODEL(on.list)));
    dv_test_draw(on);
    DV_TEST_UNTIL(dv_view_model_is_idle(DV_VIEW_MODEL(on.list)));
}

void dv_test_send(DvTestWindow on, const char *action)
{
    g_autofree char *name = NULL;
    g_autoptr(GVariant) parameter = NULL;
    g_assert_true(g_action_parse_detailed_name(action, &name, &parameter, NULL));
    g_assert_true(g_action_group_has_action(G_ACTION_GROUP(on.window), name));
    g_action_group_activate_action(G_ACTION_GROUP(on.window), name, parameter);
}

void dv_test_act(DvTestWindow on, const char *action)
{
    dv_test_send(on, action);
    dv_test_settle(on);
}

const char *dv_test_get(DvTestWindow on, const char *action)
{
    g_autoptr(GVariant) state = g_action_group_get_action_state(G_ACTION_GROUP(on.window), action);
    char *text = g_variant_print(state, FALSE);
    g_test_queue_free(text);
    return text;
}

GtkWidget *dv_test_find(GtkWidget *within, const char *name)
{
    GtkWidget *found = dv_widget_find(within, name);
    if (!found)
        g_error("There is no widget %s", name);
    return found;
}

const char *dv_test_get_text(DvTestWindow on, const char *label_name)
{
    return dv_test_format("%s",
                          gtk_label_get_text(GTK_LABEL(dv_test_find(GTK_WIDGET(on.window), label_name))));
}

const char *dv_test_get_notice(DvTestWindow on)
{
    const char *text = g_object_get_data(G_OBJECT(on.list), NOTICE);
    return text ? text : "";
}

static bool press(GtkWidget *widget, const char *label)
{
    if (GTK_IS_BUTTON(widget) && g_strcmp0(gtk_button_get_label(GTK_BUTTON(widget)), label) == 0) {
        g_signal_emit_by_name(widget, "clicked");
        return true;
    }
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        if (press(child, label))
            return true;
    return false;
}

void dv_test_answer(const char *dialog, const char *label)
{
    GListModel *windows = gtk_window_get_toplevels();
    g_autoptr(GtkWidget) last = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
    g_assert_cmpstr(gtk_widget_get_name(last), ==, dialog);
    g_assert_true(press(last, label));
}

void dv_test_xdotool(DvTestWindow on, const char *arguments)
{
    int status = 1;
    gdk_display_sync(gdk_display_get_default());
    g_assert_true(
        g_spawn_command_line_sync(dv_test_format("xdotool %s", arguments), NULL, NULL, &status, NULL));
    g_assert_cmpint(status, ==, 0);
    gdk_display_sync(gdk_display_get_default());
    for (int round = 0; round < 2; round++) {
        while (g_main_context_iteration(NULL, FALSE))
            continue;
        dv_test_settle(on);
    }
}

void dv_test_point(DvTestWindow on, GtkWidget *widget, double x, double y)
{
    /* With no window manager, the window's surface stands at the screen's corner. */
    graphene_point_t point;
    double left = 0;
    double top = 0;
    g_assert_true(gtk_widget_compute_point(widget, GTK_WIDGET(on.window),
                                           &GRAPHENE_POINT_INIT((float)x, (float)y), &point));
    gtk_native_get_surface_transform(GTK_NATIVE(on.window), &left, &top);
    dv_test_xdotool(on, dv_test_format("mousemove %.0f %.0f", left + point.x, top + point.y));
}

void dv_test_drag(DvTestWindow on, GtkWidget *widget, double x, double y, double dx, double dy)
{
    dv_test_point(on, widget, x, y);
    dv_test_xdotool(on, "mousedown 1");
    dv_test_point(on, widget, x + dx / 2, y + dy / 2);
    dv_test_point(on, widget, x + dx, y + dy);
    dv_test_xdotool(on, "mouseup 1");
}

DvTestWindow dv_test_window_focus_digits(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_xdotool(on, "search --onlyvisible --name Digits windowfocus --sync");
    return on;
}

const DvWorkspaceParts *dv_test_parts(DvTestWindow on)
{
    return dv_workspace_get_parts(dv_workspace_list_get_shown(on.list));
}

const DvSetup *dv_test_setup(DvTestWindow on)
{
    return dv_setup_model_get(dv_test_parts(on)->setup);
}

const DvTimeline *dv_test_timeline(DvTestWindow on)
{
    return dv_timeline_model_get(dv_test_parts(on)->timeline);
}

const DvFrame *dv_test_shown(DvTestWindow on)
{
    return dv_timeline_get_shown(dv_test_timeline(on));
}

const DvOutcomes *dv_test_outcomes(DvTestWindow on)
{
    return dv_test_timeline(on)->explored->outcomes;
}

const DvReview *dv_test_review(DvTestWindow on)
{
    return dv_review_model_get(dv_test_parts(on)->review);
}

bool dv_test_is_opening(DvTestWindow on)
{
    return dv_view_model_is_busy(DV_VIEW_MODEL(on.list));
}

gpointer dv_test_lens(DvTestWindow on, const DvLensKind *kind)
{
    return dv_explore_model_get_lens(dv_test_parts(on)->explore, kind);
}

void dv_test_set_speed(DvTestWindow on, double speed)
{
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(on.window), speed, speed);
}
