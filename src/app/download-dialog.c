#include "app/download-dialog.h"

#include "app/widgets.h"
#include "suite/words.h"

/* The main window holds the open dialog under this key, and its model under the next. */
#define KEY "dv-download"
#define MODEL "dv-download-model"

G_DECLARE_FINAL_TYPE(DvDownloadDialog, dv_download_dialog, DV, DOWNLOAD_DIALOG, AdwWindow)

struct _DvDownloadDialog {
    AdwWindow parent;
    GtkLabel *heading, *terms, *failure;
    GtkProgressBar *progress;
    GtkButton *start;
};

G_DEFINE_FINAL_TYPE(DvDownloadDialog, dv_download_dialog, ADW_TYPE_WINDOW)

DvDownloadModel *dv_download_get_model(GtkWindow *window)
{
    return g_object_get_data(G_OBJECT(window), MODEL);
}

static void on_start_clicked(GtkWindow *self)
{
    dv_download_model_start(dv_download_get_model(gtk_window_get_transient_for(self)));
}

static void dv_download_dialog_class_init(DvDownloadDialogClass *class)
{
    DV_BIND_TEMPLATE(DvDownloadDialog, "download-dialog", (heading, terms, failure, progress, start),
                     (on_start_clicked), ());
    gtk_widget_class_add_binding_action(GTK_WIDGET_CLASS(class), GDK_KEY_Escape, 0, "window.close", NULL);
}

static void dv_download_dialog_init(DvDownloadDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static gboolean on_close_request(GtkWindow *window)
{
    dv_download_model_offer(dv_download_get_model(window), NULL);
    return TRUE;
}

static DvDownloadDialog *make_dialog(GtkWindow *window, DvDownloadModel *model)
{
    DvDownloadDialog *self = g_object_new(dv_download_dialog_get_type(), "transient-for", window, NULL);
    g_object_set_data_full(G_OBJECT(window), KEY, self, (GDestroyNotify)gtk_window_destroy);
    g_signal_connect_swapped(self, "close-request", G_CALLBACK(on_close_request), window);
    g_object_bind_property(model, "progress", self->progress, "fraction", G_BINDING_SYNC_CREATE);
    g_object_bind_property(model, "busy", self->progress, "visible", G_BINDING_SYNC_CREATE);
    g_object_bind_property(model, "busy", self->start, "sensitive", G_BINDING_INVERT_BOOLEAN);
    gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->start));
    return self;
}

static void show(GtkWindow *window)
{
    DvDownloadModel *model = dv_download_get_model(window);
    const DvDownloading *download = dv_download_model_get(model);
    const char *failure = dv_view_model_get_failure(DV_VIEW_MODEL(model));
    DvDownloadDialog *self = g_object_get_data(G_OBJECT(window), KEY);
    if (!download->manifest) {
        g_object_set_data(G_OBJECT(window), KEY, NULL);
        return;
    }
    self = self ? self : make_dialog(window, model);
    const double bytes = dv_view_model_get_progress(DV_VIEW_MODEL(model)) * (double)download->total;
    g_autofree char *progress = dv_download_manifest_describe_progress((goffset)bytes, download->total);
    dv_label_print(self->heading, "%s", dv_suite_translate(download->manifest->title));
    dv_label_print(self->terms, "%s", download->terms);
    dv_label_show(self->failure, failure);
    gtk_progress_bar_set_text(self->progress, progress);
    gtk_button_set_label(self->start, failure ? _("_Try Again") : _("_Download"));
    if (!gtk_widget_get_visible(GTK_WIDGET(self)))
        gtk_window_present(GTK_WINDOW(self));
}

static void on_changed(GtkWindow *window, DvViewModel *model)
{
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    if (DV_IS_DOWNLOAD_MODEL(model))
        show(window);
    if (!DV_IS_WORKSPACE_LIST(model))
        return;
    g_autoptr(DvDownloadManifest) own =
        suite ? dv_download_manifest_load(dv_suite_get_address(suite), NULL) : NULL;
    g_simple_action_set_enabled(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), "download")),
                                own && own->seeds.path);
}

static void on_download(GSimpleAction *action, GVariant *name, gpointer window)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(DvDownloadManifest) manifest = dv_download_manifest_load(
        name ? g_variant_get_string(name, NULL) : dv_suite_get_address(dv_shell_get_setup(window)->suite),
        &error);
    if (manifest)
        dv_download_model_offer(dv_download_get_model(window), manifest);
    else
        dv_shell_notify(window, "%s", error->message);
}

static void on_start(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_download_model_start(dv_download_get_model(window));
}

static void on_cancel(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    on_close_request(window);
}

void dv_download_actions_add(GtkWindow *window, DvFetchedFunc fetched)
{
    static const GActionEntry entries[] = {
        {.name = "download", .activate = on_download},
        {.name = "download-for", .activate = on_download, .parameter_type = "s"},
        {.name = "start-download", .activate = on_start},
        {.name = "cancel-download", .activate = on_cancel},
    };
    dv_shell_add_actions(window, entries);
    g_signal_connect(window, "unrealize", G_CALLBACK(on_close_request), NULL);
    g_object_set_data(G_OBJECT(window), MODEL,
                      dv_view_model_add_part(DV_VIEW_MODEL(dv_shell_get_workspaces(window)),
                                             dv_download_model_new(fetched, window)));
    g_signal_connect_object(dv_download_get_model(window), "notify::progress", G_CALLBACK(show), window,
                            G_CONNECT_SWAPPED);
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
