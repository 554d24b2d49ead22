#include "app/intake.h"

#include "app/assistant/assistant-actions.h"
#include "app/documents.h"
#include "assistant/draft.h"
#include "export/export.h"
#include "io/model.h"

static void take_paths(GtkWindow *window, const char *const *paths)
{
    bool for_assistant = dv_assistant_is_open(window);
    g_autoptr(GVariant) page = g_action_group_get_action_state(G_ACTION_GROUP(window), "page");
    if (!for_assistant && g_str_equal(g_variant_get_string(page, NULL), "compare")) {
        dv_compare_model_take(dv_workspace_list_get(dv_shell_get_workspaces(window))->compare, paths);
        return;
    }
    for (int i = 0; paths[i]; i++)
        for_assistant |= dv_model_has_known_name(paths[i]);
    /* Models first, since a recipe belongs to one. */
    for (int round = 0; for_assistant && round < 2; round++)
        for (int i = 0; paths[i]; i++)
            if ((dv_draft_part_guess(paths[i]) == DV_DRAFT_PART_MODEL) == (round == 0))
                dv_assistant_take(window, paths[i]);
    if (for_assistant || !paths[0])
        return;

    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    if (paths[1])
        dv_shell_notify(window, _("Drop one file of seeds, or the folder that holds them all."));
    else if (dv_documents_is_one(paths[0]))
        dv_documents_open(window, paths[0], NULL);
    else if (suite)
        dv_documents_open(window, dv_suite_get_address(suite), paths[0]);
    else
        dv_assistant_take(window, paths[0]);
}

/* A picture with no file gets one, so that its findings can name their seed and be replayed. */
typedef struct {
    GtkWindow *window;
    GdkTexture *texture;
    char *path;
} Job;

static bool keep_picture(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    g_autoptr(GBytes) bytes = gdk_texture_save_to_png_bytes(job->texture);
    g_autofree char *sum = g_compute_checksum_for_bytes(G_CHECKSUM_SHA256, bytes);
    job->path = g_strdup_printf("%s/diverge/pasted/%.16s.png", g_get_user_data_dir(), sum);
    return dv_export_write_file(job->path, bytes, true, error);
}

static void take_picture(gpointer data, const GError *error)
{
    const Job *job = data;
    if (dv_view_model_check(DV_VIEW_MODEL(dv_shell_get_workspaces(job->window)), error))
        take_paths(job->window, (const char *const[]){job->path, NULL});
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_object_unref(job->texture);
    g_free(job->path);
}

static gboolean take_value(GtkWindow *window, const GValue *value)
{
    if (G_VALUE_HOLDS(value, GDK_TYPE_TEXTURE)) {
        const Job job = {window, .texture = g_value_dup_object(value)};
        dv_view_model_run(DV_VIEW_MODEL(dv_shell_get_workspaces(window)), NULL, keep_picture, take_picture,
                          DV_COPY(job), job_free);
        return TRUE;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (const GSList *file = g_value_get_boxed(value); file; file = file->next) {
        g_autofree char *address = g_file_get_uri(file->data);
        g_strv_builder_add(builder, g_file_peek_path(file->data) ? g_file_peek_path(file->data) : address);
    }
    g_auto(GStrv) paths = g_strv_builder_end(builder);
    take_paths(window, (const char *const *)paths);
    return TRUE;
}

void dv_intake_accept_drops(GtkWidget *widget, GtkWindow *window)
{
    GtkDropTarget *target = gtk_drop_target_new(G_TYPE_INVALID, GDK_ACTION_COPY);
    gtk_drop_target_set_gtypes(target, (GType[]){GDK_TYPE_FILE_LIST, GDK_TYPE_TEXTURE}, 2);
    g_signal_connect_object(target, "drop", G_CALLBACK(take_value), window, G_CONNECT_SWAPPED);
    gtk_widget_add_controller(widget, GTK_EVENT_CONTROLLER(target));
}

static void on_pasted(GObject *clipboard, GAsyncResult *result, gpointer data)
{
    g_autoptr(GtkWindow) window = data;
    const GValue *value = gdk_clipboard_read_value_finish(GDK_CLIPBOARD(clipboard), result, NULL);
    if (!gtk_widget_get_realized(GTK_WIDGET(window)))
        return;
    if (value)
        take_value(window, value);
    else
        dv_shell_notify(window, _("What the clipboard holds cannot be read. Copy it again."));
}

static void on_paste(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    GdkClipboard *clipboard = gtk_widget_get_clipboard(window);
    g_autoptr(GdkContentFormats) formats = gdk_content_formats_union_deserialize_gtypes(
        gdk_content_formats_ref(gdk_clipboard_get_formats(clipboard)));
    const GType type =
        gdk_content_formats_contain_gtype(formats, GDK_TYPE_TEXTURE) ? GDK_TYPE_TEXTURE : GDK_TYPE_FILE_LIST;
    if (gdk_content_formats_contain_gtype(formats, type))
        gdk_clipboard_read_value_async(clipboard, type, G_PRIORITY_DEFAULT, NULL, on_pasted,
                                       g_object_ref(window));
    else
        dv_shell_notify(window, _("The clipboard holds no image or file."));
}

static void on_drop(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    g_autofree const char **paths = g_variant_get_strv(parameter, NULL);
    take_paths(window, paths);
}

void dv_intake_add(GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "drop", .activate = on_drop, .parameter_type = "as"},
        {.name = "paste", .activate = on_paste},
    };
    dv_shell_add_actions(window, entries);
    dv_intake_accept_drops(GTK_WIDGET(window), window);

    /* No accelerator, which would take the keys from entries. */
    GtkEventController *keys = gtk_shortcut_controller_new();
    gtk_shortcut_controller_add_shortcut(GTK_SHORTCUT_CONTROLLER(keys),
                                         gtk_shortcut_new(gtk_keyval_trigger_new(GDK_KEY_v, GDK_CONTROL_MASK),
                                                          gtk_named_action_new("win.paste")));
    gtk_widget_add_controller(GTK_WIDGET(window), keys);
}
