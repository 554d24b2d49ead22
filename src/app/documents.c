#include "app/documents.h"

#include "app/assistant/assistant-actions.h"
#include "app/chooser.h"
#include "app/download-dialog.h"
#include "app/widgets.h"
#include "base/text.h"
#include "io/model.h"
#include "teach/lesson.h"

/* The window holds the latest Deed under this key, and a question its workspace under the next. */
#define KEY "dv-deed"
#define WORKSPACE "dv-workspace"

/* Something that would drop unsaved findings: opening a suite afresh, or with no path closing the window. */
typedef struct {
    char *path;
    DvSource seeds;
    GPtrArray *discarded; /* The workspaces whose findings may go */
} Deed;

static void deed_free(gpointer data)
{
    g_autofree Deed *deed = data;
    g_ptr_array_unref(deed->discarded);
    dv_source_clear(&deed->seeds);
    g_free(deed->path);
}

static bool is_exploration(const char *path)
{
    return g_str_has_suffix(path, "." DV_EXPLORATION_SUFFIX);
}

static void go_on(gpointer window, const char *saved);

/* `then` is non-NULL if the deed follows. */
static void save_to(GtkWindow *window, const char *path, const char *then)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const DvTimeline *timeline = dv_timeline_model_get(parts->timeline);
    g_autofree char *named = g_strconcat(path, is_exploration(path) ? "" : "." DV_EXPLORATION_SUFFIX, NULL);
    if (!is_exploration(path) && g_file_test(named, G_FILE_TEST_EXISTS))
        dv_shell_notify(window, _("%s: The file exists. To replace it, give its whole name."), named);
    else
        dv_outcomes_model_save(parts->outcomes, dv_timeline_dup_frames(timeline), timeline->position, named,
                               then ? go_on : NULL, window);
}

static void ask_where_to_save(GtkWindow *window, const char *then)
{
    g_autofree char *name = g_strconcat(_("exploration"), "." DV_EXPLORATION_SUFFIX, NULL);
    dv_chooser_show(window,
                    (DvChooser){_("Save the Exploration"), _("_Save"), GTK_FILE_CHOOSER_ACTION_SAVE, name,
                                .detail = then},
                    save_to);
}

static void on_response(GtkWindow *window, const char *response, GtkWindow *dialog)
{
    const Deed *deed = g_object_get_data(G_OBJECT(window), KEY);
    gtk_window_set_transient_for(dialog, NULL);
    if (g_str_equal(response, "discard") && deed) {
        g_ptr_array_add(deed->discarded, g_object_ref(g_object_get_data(G_OBJECT(dialog), WORKSPACE)));
        go_on(window, NULL);
    } else if (g_str_equal(response, "save")) {
        ask_where_to_save(window, "then");
    } else {
        g_object_set_data(G_OBJECT(window), KEY, NULL);
    }
}

/* Shows the workspace behind the question, so that a person sees what it is about. */
static void ask(GtkWindow *window, DvWorkspace *workspace)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("unsaved-dialog"));
    GObject *dialog = gtk_builder_get_object(builder, "dialog");
    g_autofree char *title = dv_workspace_dup_title(workspace);
    dv_workspace_list_show(dv_shell_get_workspaces(window), workspace);
    adw_message_dialog_format_heading(ADW_MESSAGE_DIALOG(dialog), _("Save the Findings of “%s”?"), title);
    g_object_set_data_full(dialog, WORKSPACE, g_object_ref(workspace), g_object_unref);
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), window, G_CONNECT_SWAPPED);
    gtk_window_set_transient_for(GTK_WINDOW(dialog), window);
    gtk_window_present(GTK_WINDOW(dialog));
}

/* Asks about the next workspace whose findings the deed would drop. If there is none, it carries the deed
 * out. */
static void go_on(gpointer window, const char *saved)
{
    const Deed *deed = g_object_get_data(window, KEY);
    DvWorkspaceList *list = dv_shell_get_workspaces(window);
    const GPtrArray *all = dv_workspace_list_get(list)->all;
    if (!deed)
        return;
    const guint count = deed->path ? dv_workspace_holds(all->pdata[0], deed->path, &deed->seeds) : all->len;
    for (guint i = 0; i < count; i++) {
        if (dv_outcomes_model_has_unsaved(dv_workspace_get_parts(all->pdata[i])->outcomes) &&
            !g_ptr_array_find(deed->discarded, all->pdata[i], NULL)) {
            ask(window, all->pdata[i]);
            return;
        }
    }
    const bool closes = !deed->path;
    if (!closes)
        dv_workspace_list_open_suite(list, deed->path, &deed->seeds);
    g_object_set_data(window, KEY, NULL);
    if (closes)
        gtk_window_destroy(window);
}

static void propose(GtkWindow *window, Deed deed)
{
    deed.discarded = g_ptr_array_new_with_free_func(g_object_unref);
    g_object_set_data_full(G_OBJECT(window), KEY, g_memdup2(&deed, sizeof deed), deed_free);
    go_on(window, NULL);
}

static gboolean on_close_request(GtkWindow *window)
{
    propose(window, (Deed){0});
    return GDK_EVENT_STOP;
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool dv_documents_is_one(const char *path)
{
    return is_exploration(path) || g_str_has_suffix(path, ".json") || dv_lesson_has_known_name(path) ||
           holds(path, "suite.json") || holds(path, DV_RUN_FILE);
}

static void open_run(GtkWindow *window, const char *folder, const char *detail)
{
    dv_workspace_list_open_run(dv_shell_get_workspaces(window), folder);
    dv_shell_turn(window, "findings");
}

void dv_documents_open_with(GtkWindow *window, const char *path, const DvSource *seeds)
{
    g_autoptr(DvDownloadManifest) needed = dv_download_manifest_find_needed(path);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_str_equal(name, DV_RUN_FILE) ? g_path_get_dirname(path) : g_strdup(path);
    if (needed)
        dv_download_model_offer(dv_download_get_model(window), needed);
    else if (holds(folder, DV_RUN_FILE) || holds(folder, dv_list_get_file(DV_LIST_FINDINGS)))
        open_run(window, folder, NULL);
    else if (dv_lesson_has_known_name(path))
        g_action_group_activate_action(G_ACTION_GROUP(window), "lesson",
                                       g_variant_new_take_string(dv_text_from_bytes(path)));
    else if (dv_model_has_known_name(path))
        dv_assistant_take(window, path);
    else if (is_exploration(path))
        dv_workspace_list_open_exploration(dv_shell_get_workspaces(window), path);
    else
        propose(window, (Deed){g_strdup(path), .seeds = dv_source_copy(seeds)});
}

void dv_documents_open(GtkWindow *window, const char *path, const char *seeds)
{
    g_auto(DvSource) source = {.path = g_strdup(seeds)};
    dv_documents_open_with(window, path, &source);
}

static void open_any(GtkWindow *window, const char *path, const char *detail)
{
    dv_documents_open(window, path, NULL);
}

static void open_seeds(GtkWindow *window, const char *path, const char *detail)
{
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    if (suite)
        dv_documents_open(window, dv_suite_get_address(suite), path);
    else
        dv_shell_notify(window, _("Open a suite first."));
}

static void on_open_path(GSimpleAction *action, GVariant *path, gpointer window)
{
    g_autofree char *bytes = dv_text_to_bytes(g_variant_get_string(path, NULL));
    open_any(window, bytes, NULL);
}

static void on_open(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_chooser_show(
        window,
        (DvChooser){_("Open a Suite or an Exploration"), _("_Open"), GTK_FILE_CHOOSER_ACTION_OPEN,
                    .suffixes = (const char *const[]){"json", DV_EXPLORATION_SUFFIX, "onnx", "h5", "keras",
                                                      "safetensors", "lesson", "scene", NULL}},
        open_any);
}

static void on_open_run(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_chooser_show(
        window,
        (DvChooser){_("Open a Run's Folder"), _("_Open"), .action = GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER},
        open_run);
}

static void on_open_seeds(GSimpleAction *action, GVariant *is_folder, gpointer window)
{
    const GtkFileChooserAction kind = g_variant_get_boolean(is_folder) ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                                       : GTK_FILE_CHOOSER_ACTION_OPEN;
    dv_chooser_show(window, (DvChooser){_("Open Seeds"), _("_Open"), .action = kind}, open_seeds);
}

static void on_save(GSimpleAction *action, GVariant *path, gpointer window)
{
    if (path)
        save_to(window, g_variant_get_string(path, NULL), NULL);
    else
        ask_where_to_save(window, NULL);
}

static void on_replay(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvReview *review = dv_review_model_get(dv_shell_get_parts(window)->review);
    if (review->place >= 0)
        dv_workspace_list_replay(dv_shell_get_workspaces(window), review->selection->catalog,
                                 dv_review_get_current(review));
    else
        dv_shell_notify(window, _("Choose a finding first."));
}

static void on_cancel(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_workspace_list_cancel(dv_shell_get_workspaces(window));
}

/* 1 is the workspace that was shown before this one, 2 the one before that, and so on. */
static void on_switch(GSimpleAction *action, GVariant *index, gpointer window)
{
    DvWorkspaceList *list = dv_shell_get_workspaces(window);
    const GPtrArray *all = dv_workspace_list_get(list)->all;
    if ((guint)g_variant_get_int32(index) < all->len)
        dv_workspace_list_show(list, all->pdata[g_variant_get_int32(index)]);
}

void dv_documents_add(GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "open", .activate = on_open},
        {.name = "open-run", .activate = on_open_run},
        {.name = "open-path", .activate = on_open_path, .parameter_type = "s"},
        {.name = "open-seeds", .activate = on_open_seeds, .parameter_type = "b"},
        {.name = "save", .activate = on_save},
        {.name = "save-to", .activate = on_save, .parameter_type = "s"},
        {.name = "replay", .activate = on_replay},
        {.name = "cancel-open", .activate = on_cancel},
        {.name = "switch-to", .activate = on_switch, .parameter_type = "i"},
    };
    dv_shell_add_actions(window, entries);
    g_signal_connect(window, "close-request", G_CALLBACK(on_close_request), NULL);
}
