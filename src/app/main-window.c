#include "app/main-window.h"

#include "app/actions.h"
#include "app/chooser.h"
#include "app/explore-page.h"
#include "app/keys.h"

struct _DvMainWindow {
    AdwApplicationWindow parent;
    AdwToastOverlay *toasts;
    GtkStack *stack;
    AdwViewStack *pages;
    AdwStatusPage *empty;
    DvExplorePage *explore;
    GtkLabel *suite_name, *found;
    GtkWidget *opening;
    GMenu *bundled;
    AdwToast *toast; /* The latest */
    DvSession *session;
};

G_DEFINE_FINAL_TYPE(DvMainWindow, dv_main_window, ADW_TYPE_APPLICATION_WINDOW)

DvMainWindow *dv_main_window_new(GtkApplication *application)
{
    return g_object_new(DV_TYPE_MAIN_WINDOW, "application", application, NULL);
}

DvSession *dv_main_window_get_session(DvMainWindow *self)
{
    return self->session;
}

static void on_notice(DvMainWindow *self, const char *text)
{
    /* A toast's own title is one line of markup. A message names a file and a mend, and must be read whole.
     */
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "name", "notice", "wrap", TRUE, "wrap-mode",
                     PANGO_WRAP_WORD_CHAR, "max-width-chars", 80, "xalign", 0.0F, NULL);
    if (self->toast)
        adw_toast_dismiss(self->toast);
    g_clear_object(&self->toast);
    self->toast = g_object_new(ADW_TYPE_TOAST, "custom-title", label, "timeout",
                               (guint)(4 + g_utf8_strlen(text, -1) / 12), NULL);
    adw_toast_overlay_add_toast(self->toasts, g_object_ref(self->toast));
}

static void on_changed(DvMainWindow *self, DvChanges changes)
{
    const DvState *state = dv_session_get_state(self->session);
    if (changes & DV_CHANGED_OUTCOMES) {
        const int found = state->suite ? state->outcomes->found : 0;
        dv_label_print(self->found, ngettext("%d finding", "%d findings", found), found);
        gtk_widget_set_visible(GTK_WIDGET(self->found), found > 0);
    }
    if (!(changes & DV_CHANGED_SUITE))
        return;

    g_autofree char *reason = g_markup_escape_text(
        state->failure ? state->failure : _("A suite is a set of models that do the same task."), -1);
    g_autofree char *title =
        state->suite ? g_strdup_printf(_("%s – Diverge"), state->suite->name) : g_strdup("Diverge");
    adw_status_page_set_title(self->empty,
                              state->failure ? _("The Suite Cannot Be Opened") : _("No Suite Is Open"));
    adw_status_page_set_description(self->empty, reason);
    gtk_stack_set_visible_child_name(self->stack, state->suite     ? "pages"
                                                  : state->loading ? "loading"
                                                                   : "empty");
    gtk_widget_set_visible(self->opening, state->suite && state->loading);
    dv_label_print(self->suite_name, "%s", state->suite ? state->suite->name : _("Open"));
    gtk_window_set_title(GTK_WINDOW(self), title);
}

/* ---- Actions ---- */

static void open_suite(GtkWindow *window, const char *path)
{
    dv_session_open(DV_MAIN_WINDOW(window)->session, path, NULL);
}

static void open_seeds(GtkWindow *window, const char *path)
{
    DvSession *session = DV_MAIN_WINDOW(window)->session;
    const DvSuite *suite = dv_session_get_state(session)->suite;
    if (suite)
        dv_session_open(session, suite->bundled ? suite->bundled : suite->path, path);
    else
        dv_session_notify(session, _("Open a suite first."));
}

static void export_to(GtkWindow *window, const char *path)
{
    dv_session_export(DV_MAIN_WINDOW(window)->session, path);
}

static void on_open_path(GSimpleAction *action, GVariant *path, gpointer self)
{
    open_suite(self, g_variant_get_string(path, NULL));
}

static void on_open(GSimpleAction *action, GVariant *parameter, gpointer self)
{
    dv_chooser_show(
        self, (DvChooser){_("Open a Suite"), _("_Open"), GTK_FILE_CHOOSER_ACTION_OPEN, .suffix = "json"},
        open_suite);
}

static void on_open_seeds(GSimpleAction *action, GVariant *is_folder, gpointer self)
{
    const GtkFileChooserAction kind = g_variant_get_boolean(is_folder) ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                                       : GTK_FILE_CHOOSER_ACTION_OPEN;
    dv_chooser_show(self, (DvChooser){_("Open Seeds"), _("_Open"), .action = kind}, open_seeds);
}

static void on_export(GSimpleAction *action, GVariant *parameter, gpointer data)
{
    DvMainWindow *self = data;
    const DvState *state = dv_session_get_state(self->session);
    if (!state->suite || state->outcomes->found == 0) {
        dv_session_notify(self->session,
                          _("There is nothing to export yet. Play until the models disagree."));
        return;
    }
    g_autoptr(GDateTime) now = g_date_time_new_now_local();
    g_autofree char *name = g_date_time_format(now, _("findings-%Y-%m-%d-%H%M%S"));
    dv_chooser_show(data,
                    (DvChooser){_("Export the Findings to a New Folder"), _("_Export"),
                                GTK_FILE_CHOOSER_ACTION_SAVE, .name = name},
                    export_to);
}

static void on_page(GSimpleAction *action, GVariant *name, gpointer data)
{
    DvMainWindow *self = data;
    if (adw_view_stack_get_child_by_name(self->pages, g_variant_get_string(name, NULL)))
        adw_view_stack_set_visible_child_name(self->pages, g_variant_get_string(name, NULL));
    else
        dv_session_notify(self->session, _("There is no page “%s”."), g_variant_get_string(name, NULL));
}

/* ---- The object ---- */

/* The page has a use for all of a screen up to full HD. */
static void choose_size(DvMainWindow *self)
{
    g_autoptr(GdkMonitor) monitor =
        g_list_model_get_item(gdk_display_get_monitors(gtk_widget_get_display(GTK_WIDGET(self))), 0);
    GdkRectangle screen = {0, 0, 1366, 768};
    if (monitor)
        gdk_monitor_get_geometry(monitor, &screen);
    gtk_window_set_default_size(GTK_WINDOW(self), MIN(screen.width, 1920), MIN(screen.height, 1080));
}

static void list_bundled(DvMainWindow *self)
{
    g_auto(GStrv) names = dv_suite_list_bundled();
    for (int i = 0; names[i]; i++) {
        g_autofree char *label = g_strdup_printf("%c%s", g_ascii_toupper(names[i][0]), names[i] + 1);
        g_autoptr(GMenuItem) item = g_menu_item_new(label, NULL);
        g_menu_item_set_action_and_target(item, "win.open-path", "s", names[i]);
        g_menu_append_item(self->bundled, item);
    }
}

static void dv_main_window_finalize(GObject *object)
{
    DvMainWindow *self = DV_MAIN_WINDOW(object);
    g_clear_object(&self->toast);
    g_clear_object(&self->session);
    G_OBJECT_CLASS(dv_main_window_parent_class)->finalize(object);
}

static void dv_main_window_class_init(DvMainWindowClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = dv_main_window_finalize;
    g_type_ensure(DV_TYPE_EXPLORE_PAGE);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("main-window"));
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, toasts);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, stack);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, pages);

    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, empty);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, explore);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, suite_name);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, found);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, opening);
    gtk_widget_class_bind_template_child(widget_class, DvMainWindow, bundled);
}

static void dv_main_window_init(DvMainWindow *self)
{
    static const GActionEntry entries[] = {
        {.name = "open", .activate = on_open},
        {.name = "open-path", .activate = on_open_path, .parameter_type = "s"},
        {.name = "open-seeds", .activate = on_open_seeds, .parameter_type = "b"},
        {.name = "export", .activate = on_export},
        {.name = "page", .parameter_type = "s", .state = "'explore'", .change_state = on_page},
    };
    self->session = dv_session_new();
    gtk_widget_init_template(GTK_WIDGET(self));
    g_action_map_add_action_entries(G_ACTION_MAP(self), entries, G_N_ELEMENTS(entries), self);
    dv_actions_add(G_ACTION_MAP(self), self->session);
    dv_explore_page_bind(self->explore, self->session);
    g_signal_connect_object(self->session, "notice", G_CALLBACK(on_notice), self, G_CONNECT_SWAPPED);
    dv_session_watch(self->session, G_CALLBACK(on_changed), self);
    dv_keys_add(GTK_WINDOW(self), GTK_WIDGET(self->explore));
    list_bundled(self);
    choose_size(self);
}
