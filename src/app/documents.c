#include "app/documents.h"

#include "app/assistant/assistant-actions.h"
#include "app/chooser.h"
#include "app/model/downloader.h"
#include "app/model/review.h"
#include "findings/exploration.h"
#include "io/model.h"
#include "teach/lesson.h"

/* The window holds the latest Deed under this key. */
#define KEY "dv-deed"

/* Something that would drop Explore's findings. With neither a path nor a finding, it closes the window. */
typedef struct {
    char *path;
    DvSource seeds;
    DvCatalog *catalog;
    const DvFinding *finding;
    bool waits_for_save;
} Deed;

static void deed_free(gpointer data)
{
    Deed *deed = data;
    g_clear_pointer(&deed->catalog, dv_catalog_unref);
    g_free(deed->path);
    dv_source_clear(&deed->seeds);
    g_free(deed);
}

static DvSession *get_session(GtkWindow *window)
{
    return dv_main_window_get_session(DV_MAIN_WINDOW(window));
}

static bool is_exploration(const char *path)
{
    return g_str_has_suffix(path, "." DV_EXPLORATION_SUFFIX);
}

static void carry_out(GtkWindow *window)
{
    Deed *deed = g_object_steal_data(G_OBJECT(window), KEY);
    if (!deed)
        return;
    if (deed->finding)
        dv_session_open_finding(get_session(window), deed->catalog, deed->finding);
    else if (!deed->path)
        gtk_window_destroy(window);
    else if (is_exploration(deed->path))
        dv_session_open_exploration(get_session(window), deed->path);
    else
        dv_session_open_with(get_session(window), deed->path, &deed->seeds);
    deed_free(deed);
}

static gboolean carry_out_later(gpointer window)
{
    carry_out(window);
    return G_SOURCE_REMOVE;
}

/* A deed that waits for a save is dropped if that fails. It may end the session, so it waits for the main
 * loop. */
static void on_changed(GtkWindow *window, DvChanges changes)
{
    const Deed *deed = g_object_get_data(G_OBJECT(window), KEY);
    if ((changes & ~DV_CHANGED_LENS) != DV_CHANGED_SAVED || !deed || !deed->waits_for_save)
        return;
    if (dv_session_has_unsaved(get_session(window)))
        g_object_set_data(G_OBJECT(window), KEY, NULL);
    else
        g_idle_add_full(G_PRIORITY_DEFAULT, carry_out_later, g_object_ref(window), g_object_unref);
}

/* `then` is non-NULL if the deed follows. */
static void save_to(GtkWindow *window, const char *path, const char *then)
{
    Deed *deed = g_object_get_data(G_OBJECT(window), KEY);
    g_autofree char *named = g_strconcat(path, is_exploration(path) ? "" : "." DV_EXPLORATION_SUFFIX, NULL);
    const bool refused = !is_exploration(path) && g_file_test(named, G_FILE_TEST_EXISTS);
    if (deed)
        deed->waits_for_save = then && !refused;
    if (refused)
        dv_session_notify(get_session(window), _("%s: The file exists. To replace it, give its whole name."),
                          named);
    else
        dv_session_save(get_session(window), named);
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
    gtk_window_set_transient_for(dialog, NULL);
    if (g_str_equal(response, "discard"))
        carry_out(window);
    else if (g_str_equal(response, "save"))
        ask_where_to_save(window, "then");
}

/* Returns whether it has asked. */
static bool propose(GtkWindow *window, Deed deed)
{
    const bool asking = dv_session_has_unsaved(get_session(window));
    g_object_set_data_full(G_OBJECT(window), KEY, g_memdup2(&deed, sizeof deed), deed_free);
    if (!asking)
        return false;
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("unsaved-dialog"));
    GtkWindow *dialog = GTK_WINDOW(gtk_builder_get_object(builder, "dialog"));
    g_signal_connect_object(dialog, "response", G_CALLBACK(on_response), window, G_CONNECT_SWAPPED);
    gtk_window_set_transient_for(dialog, window);
    gtk_window_present(dialog);
    return true;
}

static gboolean on_close_request(GtkWindow *window)
{
    return propose(window, (Deed){0});
}

static bool holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS);
}

bool dv_documents_is_one(const char *path)
{
    return is_exploration(path) || g_str_has_suffix(path, ".json") ||
           g_str_has_suffix(path, DV_LESSON_SUFFIX) || holds(path, "suite.json") || holds(path, DV_RUN_FILE);
}

static void open_run(GtkWindow *window, const char *folder, const char *detail)
{
    dv_review_open(dv_session_get_state(get_session(window))->review, folder);
    g_action_group_change_action_state(G_ACTION_GROUP(window), "page", g_variant_new_string("findings"));
}

void dv_documents_open_with(DvMainWindow *self, const char *path, const DvSource *seeds)
{
    g_autoptr(DvDownloadManifest) needed = dv_download_manifest_find_needed(path);
    GtkWindow *window = GTK_WINDOW(self);
    g_autofree char *name = g_path_get_basename(path);
    g_autofree char *folder = g_str_equal(name, DV_RUN_FILE) ? g_path_get_dirname(path) : g_strdup(path);
    if (needed)
        dv_downloader_set_manifest(dv_session_get_state(get_session(window))->downloader, needed);
    else if (holds(folder, DV_RUN_FILE) || holds(folder, dv_list_get_file(DV_LIST_FINDINGS)))
        open_run(window, folder, NULL);
    else if (g_str_has_suffix(path, DV_LESSON_SUFFIX))
        g_action_group_activate_action(G_ACTION_GROUP(self), "lesson",
                                       g_variant_new_take_string(g_utf8_make_valid(path, -1)));
    else if (dv_model_has_known_name(path))
        dv_assistant_take(self, path);
    else if (!propose(window, (Deed){.path = g_strdup(path),
                                     .seeds = {g_strdup(seeds->path), g_strdup(seeds->labels)}}))
        carry_out(window);
}

void dv_documents_open(DvMainWindow *self, const char *path, const char *seeds)
{
    g_auto(DvSource) source = {.path = g_strdup(seeds)};
    dv_documents_open_with(self, path, &source);
}

static void open_any(GtkWindow *window, const char *path, const char *detail)
{
    dv_documents_open(DV_MAIN_WINDOW(window), path, NULL);
}

static void open_seeds(GtkWindow *window, const char *path, const char *detail)
{
    const DvSuite *suite = dv_session_get_state(get_session(window))->suite;
    if (suite)
        dv_documents_open(DV_MAIN_WINDOW(window), dv_suite_get_address(suite), path);
    else
        dv_session_notify(get_session(window), _("Open a suite first."));
}

static void on_drawn(GtkWindow *window, const char *folder)
{
    open_seeds(window, folder, NULL);
}

static void on_open_path(GSimpleAction *action, GVariant *path, gpointer window)
{
    open_any(window, g_variant_get_string(path, NULL), NULL);
}

static void on_open(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_chooser_show(window,
                    (DvChooser){_("Open a Suite or an Exploration"), _("_Open"), GTK_FILE_CHOOSER_ACTION_OPEN,
                                .suffixes = (const char *const[]){"json", DV_EXPLORATION_SUFFIX, "onnx", "h5",
                                                                  "safetensors", "lesson", NULL}},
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
    DvSession *session = get_session(window);
    const DvReview *review = dv_session_get_state(session)->review;
    const DvFinding *finding = dv_review_get_current(review);
    if (!finding)
        dv_session_notify(session, _("Choose a finding first."));
    else if (dv_session_fits(session, dv_review_get_run(review)))
        dv_session_open_finding(session, review->selection->catalog, finding);
    else if (!propose(window,
                      (Deed){.catalog = dv_catalog_ref(review->selection->catalog), .finding = finding}))
        carry_out(window);
}

void dv_documents_add(DvMainWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "open", .activate = on_open},
        {.name = "open-run", .activate = on_open_run},
        {.name = "open-path", .activate = on_open_path, .parameter_type = "s"},
        {.name = "open-seeds", .activate = on_open_seeds, .parameter_type = "b"},
        {.name = "save", .activate = on_save},
        {.name = "save-to", .activate = on_save, .parameter_type = "s"},
        {.name = "replay", .activate = on_replay},
    };
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    g_signal_connect_object(dv_main_window_get_session(window), "drawn", G_CALLBACK(on_drawn), window,
                            G_CONNECT_SWAPPED);
    g_signal_connect(window, "close-request", G_CALLBACK(on_close_request), NULL);
    g_signal_connect_object(dv_main_window_get_session(window), "changed", G_CALLBACK(on_changed), window,
                            G_CONNECT_SWAPPED);
}
