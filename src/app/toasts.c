#include "app/toasts.h"

#include "app/shell.h"
#include "app/widgets.h"

/* The window holds its Toasts under this key, and a toast the file that it opens under the next. */
#define TOASTS "dv-toasts"
#define PATH "dv-path"

typedef struct {
    AdwToastOverlay *overlay;
    AdwToast *notice;   /* The latest */
    GHashTable *warned; /* The sentences so far */
    GtkLabel *diverted; /* Weak */
} Toasts;

/* A toast's own title is one line of markup. A message names a file and a mend, and must be read whole. */
static AdwToast *make_toast(const char *text, AdwToastPriority priority)
{
    GtkWidget *label =
        g_object_new(GTK_TYPE_LABEL, "label", text, "name", "notice", "wrap", TRUE, "wrap-mode",
                     PANGO_WRAP_WORD_CHAR, "max-width-chars", 80, "xalign", 0.0F, NULL);
    return g_object_new(ADW_TYPE_TOAST, "custom-title", label, "priority", priority, "timeout",
                        (guint)(4 + g_utf8_strlen(text, -1) / 12), NULL);
}

static void on_notice(GObject *window, const char *text)
{
    Toasts *toasts = g_object_get_data(window, TOASTS);
    if (toasts->notice)
        adw_toast_dismiss(toasts->notice);
    g_clear_object(&toasts->notice);
    toasts->notice = make_toast(text, ADW_TOAST_PRIORITY_HIGH);
    adw_toast_overlay_add_toast(toasts->overlay, g_object_ref(toasts->notice));
}

static void on_open(GtkWindow *window, GObject *toast)
{
    g_autofree char *path = g_strdup(g_object_get_data(toast, PATH));
    dv_shell_launch(window, path);
}

static void on_written(GObject *window, const char *path)
{
    const Toasts *toasts = g_object_get_data(window, TOASTS);
    adw_toast_set_button_label(toasts->notice, _("_Open"));
    g_object_set_data_full(G_OBJECT(toasts->notice), PATH, g_strdup(path), g_free);
    g_signal_connect_object(toasts->notice, "button-clicked", G_CALLBACK(on_open), window, G_CONNECT_SWAPPED);
}

static void on_opening(GObject *window, GParamSpec *property, DvViewModel *workspaces)
{
    const Toasts *toasts = g_object_get_data(window, TOASTS);
    if (dv_view_model_is_busy(workspaces))
        g_hash_table_remove_all(toasts->warned);
}

static void add_line(GtkLabel *label, const char *text)
{
    const char *before = gtk_widget_get_visible(GTK_WIDGET(label)) ? gtk_label_get_text(label) : "";
    g_autofree char *both = g_strconcat(before, *before ? "\n" : "", text, NULL);
    if (!strstr(before, text))
        dv_label_show(label, both);
}

static gboolean show_warning(gpointer text)
{
    GtkWindow *window = gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default()));
    const Toasts *toasts = window ? g_object_get_data(G_OBJECT(window), TOASTS) : NULL;
    if (toasts && toasts->diverted &&
        gtk_widget_get_visible(GTK_WIDGET(gtk_widget_get_root(GTK_WIDGET(toasts->diverted)))))
        add_line(toasts->diverted, text);
    else if (toasts && g_hash_table_add(toasts->warned, g_strdup(text)))
        adw_toast_overlay_add_toast(toasts->overlay, make_toast(text, ADW_TOAST_PRIORITY_NORMAL));
    return G_SOURCE_REMOVE;
}

static void take_warning(const char *domain, GLogLevelFlags level, const char *message, gpointer data)
{
    g_idle_add_full(G_PRIORITY_DEFAULT, show_warning, g_utf8_make_valid(message, -1), g_free);
}

void dv_toasts_take_warnings(void)
{
    g_log_set_handler(G_LOG_DOMAIN, G_LOG_LEVEL_MESSAGE, take_warning, NULL);
}

static void toasts_free(gpointer data)
{
    g_autofree Toasts *toasts = data;
    g_clear_object(&toasts->notice);
    g_clear_weak_pointer(&toasts->diverted);
    g_hash_table_unref(toasts->warned);
}

void dv_toasts_attach(GtkWindow *window, AdwToastOverlay *overlay)
{
    DvWorkspaceList *workspaces = dv_shell_get_workspaces(window);
    const Toasts toasts = {overlay, .warned = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    g_object_set_data_full(G_OBJECT(window), TOASTS, DV_COPY(toasts), toasts_free);
    g_signal_connect_object(workspaces, "notice", G_CALLBACK(on_notice), window, G_CONNECT_SWAPPED);
    g_signal_connect_object(workspaces, "written", G_CALLBACK(on_written), window, G_CONNECT_SWAPPED);
    g_signal_connect_object(workspaces, "notify::busy", G_CALLBACK(on_opening), window, G_CONNECT_SWAPPED);
}

void dv_toasts_divert(GtkWindow *window, GtkLabel *label)
{
    Toasts *toasts = g_object_get_data(G_OBJECT(window), TOASTS);
    g_set_weak_pointer(&toasts->diverted, label);
}
