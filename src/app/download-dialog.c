#include "app/download-dialog.h"

#include "app/documents.h"
#include "app/model/downloader.h"
#include "app/widgets.h"
#include "base/error.h"
#include "suite/words.h"

/* The main window holds the open dialog under this key. */
#define KEY "dv-download"

#define DV_TYPE_DOWNLOAD_DIALOG (dv_download_dialog_get_type())
G_DECLARE_FINAL_TYPE(DvDownloadDialog, dv_download_dialog, DV, DOWNLOAD_DIALOG, AdwWindow)

struct _DvDownloadDialog {
    AdwWindow parent;
    GtkLabel *heading, *terms, *failure;
    GtkProgressBar *progress;
    GtkButton *start;
};

G_DEFINE_FINAL_TYPE(DvDownloadDialog, dv_download_dialog, ADW_TYPE_WINDOW)

static DvDownloader *get_downloader(DvMainWindow *window)
{
    return dv_session_get_state(dv_main_window_get_session(window))->downloader;
}

static void on_start_clicked(GtkWindow *self)
{
    dv_downloader_start(get_downloader(DV_MAIN_WINDOW(gtk_window_get_transient_for(self))));
}

static void dv_download_dialog_class_init(DvDownloadDialogClass *class)
{
    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    gtk_widget_class_set_template_from_resource(widget_class, DV_UI("download-dialog"));
    gtk_widget_class_add_binding_action(widget_class, GDK_KEY_Escape, 0, "window.close", NULL);
    gtk_widget_class_bind_template_child(widget_class, DvDownloadDialog, heading);
    gtk_widget_class_bind_template_child(widget_class, DvDownloadDialog, terms);
    gtk_widget_class_bind_template_child(widget_class, DvDownloadDialog, failure);
    gtk_widget_class_bind_template_child(widget_class, DvDownloadDialog, progress);
    gtk_widget_class_bind_template_child(widget_class, DvDownloadDialog, start);
    gtk_widget_class_bind_template_callback(widget_class, on_start_clicked);
}

static void dv_download_dialog_init(DvDownloadDialog *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
}

static gboolean on_close_request(DvMainWindow *window)
{
    dv_downloader_set_manifest(get_downloader(window), NULL);
    return TRUE;
}

static void show(DvMainWindow *window, const DvDownloader *downloader)
{
    DvDownloadDialog *self = g_object_get_data(G_OBJECT(window), KEY);
    const bool is_new = !self;
    if (is_new) {
        self = g_object_new(DV_TYPE_DOWNLOAD_DIALOG, "transient-for", window, NULL);
        g_object_set_data_full(G_OBJECT(window), KEY, self, (GDestroyNotify)gtk_window_destroy);
        g_signal_connect_swapped(self, "close-request", G_CALLBACK(on_close_request), window);
    }
    g_autofree char *progress = dv_download_manifest_describe_progress(downloader->bytes, downloader->total);
    dv_label_print(self->heading, "%s", dv_suite_translate(downloader->manifest->title));
    dv_label_print(self->terms, "%s", downloader->terms);
    dv_label_print(self->failure, "%s", downloader->failure ? downloader->failure : "");
    gtk_widget_set_visible(GTK_WIDGET(self->failure), downloader->failure != NULL);
    gtk_progress_bar_set_fraction(self->progress, (double)downloader->bytes /
                                                      (double)MAX(downloader->total, downloader->bytes + 1));
    gtk_progress_bar_set_text(self->progress, progress);
    gtk_widget_set_visible(GTK_WIDGET(self->progress), downloader->running != NULL);
    gtk_button_set_label(self->start, downloader->failure ? _("_Try Again") : _("_Download"));
    gtk_widget_set_sensitive(GTK_WIDGET(self->start), !downloader->running);
    if (is_new) {
        gtk_window_set_focus(GTK_WINDOW(self), GTK_WIDGET(self->start));
        gtk_window_present(GTK_WINDOW(self));
    }
}

static void on_changed(DvMainWindow *window, DvChanges changes)
{
    DvDownloader *downloader = get_downloader(window);
    const DvSuite *suite = dv_session_get_state(dv_main_window_get_session(window))->suite;
    if (changes & DV_CHANGED_SUITE) {
        g_autoptr(DvDownloadManifest) own =
            suite ? dv_download_manifest_load(dv_suite_get_address(suite), NULL) : NULL;
        g_simple_action_set_enabled(
            G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), "download")),
            own && own->seeds.path);
    }
    if (!(changes & DV_CHANGED_DOWNLOAD))
        return;
    if (!downloader->manifest) {
        g_object_set_data(G_OBJECT(window), KEY, NULL);
    } else if (downloader->is_done) {
        g_autoptr(DvDownloadManifest) manifest = dv_download_manifest_ref(downloader->manifest);
        dv_downloader_set_manifest(downloader, NULL);
        dv_documents_open_with(window, manifest->suite, &manifest->seeds);
    } else {
        show(window, downloader);
    }
}

static void on_download(GSimpleAction *action, GVariant *name, gpointer window)
{
    DvSession *session = dv_main_window_get_session(window);
    g_autoptr(GError) error = NULL;
    g_autoptr(DvDownloadManifest) manifest = dv_download_manifest_load(
        name ? g_variant_get_string(name, NULL) : dv_suite_get_address(dv_session_get_state(session)->suite),
        &error);
    if (manifest)
        dv_downloader_set_manifest(get_downloader(window), manifest);
    else
        dv_session_notify(session, "%s", error->message);
}

static void on_start(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_downloader_start(get_downloader(window));
}

static void on_cancel(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    on_close_request(window);
}

static void on_gone(GObject *window)
{
    g_object_set_data(window, KEY, NULL);
}

void dv_download_actions_add(DvMainWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "download", .activate = on_download},
        {.name = "download-for", .activate = on_download, .parameter_type = "s"},
        {.name = "start-download", .activate = on_start},
        {.name = "cancel-download", .activate = on_cancel},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    g_signal_connect(window, "unrealize", G_CALLBACK(on_gone), NULL);
    dv_session_watch(dv_main_window_get_session(window), G_CALLBACK(on_changed), window);
}
