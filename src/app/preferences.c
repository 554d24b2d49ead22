#include "app/preferences.h"

#include "app/documents.h"
#include "app/main-window.h"
#include "app/widgets.h"
#include "base/install.h"
#include "base/text.h"
#include "suite/download-manifest.h"

/* The window holds, under this key, preferences whose writing is put off. So a slider that is being dragged
 * is not written down at every move. */
#define DELAYED "dv-delayed"
#define DELAY_MILLISECONDS 300

/* In the order of the list in preferences.ui. */
static const char *const styles[] = {"default", "force-light", "force-dark", NULL};

/* Its own copy comes first, so that it runs from any prefix and beside another version. */
GSettings *dv_preferences_open(GError **error)
{
    g_autofree char *folder = dv_install_dup_schema_dir();
    GSettingsSchemaSource *system = g_settings_schema_source_get_default();
    GSettingsSchemaSource *own = g_settings_schema_source_new_from_directory(folder, system, TRUE, NULL);
    g_autoptr(GSettingsSchema) schema =
        own || system ? g_settings_schema_source_lookup(own ? own : system, DV_APPLICATION_ID, TRUE) : NULL;
    g_clear_pointer(&own, g_settings_schema_source_unref);
    if (!schema)
        g_set_error(error, DV_ERROR, DV_ERROR_FAILED,
                    _("%s: The schema of the preferences is missing. Install Diverge again."), folder);
    return schema ? g_settings_new_full(schema, NULL, NULL) : NULL;
}

static gboolean write_down(gpointer delayed)
{
    g_settings_apply(delayed);
    return G_SOURCE_REMOVE;
}

/* What a lesson sets is not the person's choice. */
static void remember(GtkWindow *window, DvViewModel *model)
{
    const DvSetup *setup = dv_shell_get_setup(window);
    if (!(DV_IS_SETUP_MODEL(model) || DV_IS_WORKSPACE_LIST(model)) || !setup->suite ||
        dv_main_window_is_touring(DV_MAIN_WINDOW(window)))
        return;
    g_autoptr(cJSON) json = dv_choices_to_json(&setup->choices);
    g_autofree char *text = dv_json_print(json, false);
    g_autofree char *suite = dv_text_from_bytes(dv_suite_get_address(setup->suite));
    GSettings *delayed = g_object_get_data(G_OBJECT(window), DELAYED);
    if (!g_settings_get_has_unapplied(delayed))
        g_timeout_add_full(G_PRIORITY_DEFAULT, DELAY_MILLISECONDS, write_down, g_object_ref(delayed),
                           g_object_unref);
    g_settings_set(delayed, "last", "(ss)", suite, g_strchomp(text));
}

static void on_preference(GtkWindow *window, const char *key, GSettings *preferences)
{
    DvPlayback playback = *dv_playback_model_get(dv_shell_get_playback(window));
    playback.live_seconds = g_settings_get_boolean(preferences, "live-preview") ? DV_LIVE_SECONDS : 0;
    playback.rest_seconds = g_settings_get_double(preferences, "rest-seconds");
    dv_playback_model_set(dv_shell_get_playback(window), playback);
}

static void on_runtime(GtkWindow *window, const char *key, GSettings *preferences)
{
    static const char *const kinds[] = {[DV_RUNTIME_OWN] = "diverge",
                                        [DV_RUNTIME_ONNX] = "onnxruntime",
                                        [DV_RUNTIME_COMMAND] = "command",
                                        NULL};
    g_autofree char *kind = g_settings_get_string(preferences, "runtime");
    g_autofree char *command = g_settings_get_string(preferences, "runtime-command");
    dv_workspace_list_set_runtime(dv_shell_get_workspaces(window), dv_text_index(kinds, kind), command);
}

/* An action chooses among the runtimes. None can set the command. */
static void bind_runtime(GSettings *preferences, GtkWindow *window)
{
    g_autoptr(GAction) action = g_settings_create_action(preferences, "runtime");
    g_action_map_add_action(G_ACTION_MAP(window), action);
    for (const char *const *signal = DV_NAMES("changed::runtime", "changed::runtime-command"); *signal;
         signal++)
        g_signal_connect_object(preferences, *signal, G_CALLBACK(on_runtime), window, G_CONNECT_SWAPPED);
    on_runtime(window, NULL, preferences);
}

/* The size that was remembered may be that of a larger screen. */
static void bind_size(GSettings *preferences, GtkWindow *window)
{
    int most[2];
    gtk_window_get_default_size(window, &most[0], &most[1]);
    const int width = g_settings_get_int(preferences, "width");
    const int height = g_settings_get_int(preferences, "height");
    const GdkRectangle screen = dv_widget_get_screen(GTK_WIDGET(window));
    gtk_window_set_default_size(window, width > 0 ? MIN(width, screen.width) : most[0],
                                height > 0 ? MIN(height, screen.height) : most[1]);
    g_settings_bind(preferences, "width", window, "default-width", G_SETTINGS_BIND_SET);
    g_settings_bind(preferences, "height", window, "default-height", G_SETTINGS_BIND_SET);
    g_settings_bind(preferences, "maximized", window, "maximized",
                    G_SETTINGS_BIND_DEFAULT | G_SETTINGS_BIND_GET_NO_CHANGES);
}

void dv_preferences_attach(GSettings *preferences, GtkWindow *window)
{
    GSettings *delayed = dv_preferences_open(NULL);
    g_settings_delay(delayed);
    g_object_set_data_full(G_OBJECT(window), DELAYED, delayed, g_object_unref);
    g_signal_connect_swapped(window, "unrealize", G_CALLBACK(write_down), delayed);
    dv_shell_watch(window, G_CALLBACK(remember));
    g_signal_connect_object(preferences, "changed::live-preview", G_CALLBACK(on_preference), window,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(preferences, "changed::rest-seconds", G_CALLBACK(on_preference), window,
                            G_CONNECT_SWAPPED);
    on_preference(window, NULL, preferences);
    bind_runtime(preferences, window);
    bind_size(preferences, window);

    if (!g_settings_get_boolean(preferences, "tour-offered"))
        g_action_group_activate_action(G_ACTION_GROUP(window), "offer-tour", NULL);
    g_settings_set_boolean(preferences, "tour-offered", TRUE);
}

void dv_preferences_reopen(GSettings *preferences, GtkWindow *window, const char *seeds)
{
    g_autofree char *stored = NULL;
    g_autofree char *text = NULL;
    g_settings_get(preferences, "last", "(ss)", &stored, &text);
    g_autofree char *suite = dv_text_to_bytes(stored);
    g_autofree char *path = *suite ? dv_suite_locate(suite, NULL, NULL) : NULL;
    g_autoptr(DvDownloadManifest) needed = path ? dv_download_manifest_find_needed(suite) : NULL;
    if (seeds || !path || needed || !g_file_test(path, G_FILE_TEST_EXISTS) ||
        !g_settings_get_boolean(preferences, "reopen")) {
        dv_documents_open(window, "digits", seeds);
        if (!seeds && !*suite)
            dv_shell_turn(window, "scenes");
        return;
    }
    g_autoptr(cJSON) json = dv_json_parse(text, strlen(text), NULL);
    DvChoices choices = {0};
    if (json && dv_choices_read_json(&choices, json, NULL))
        dv_setup_model_set_choices(dv_shell_get_parts(window)->setup, &choices);
    dv_documents_open(window, suite, NULL);
}

static gboolean style_to_row(GValue *value, GVariant *style, gpointer data)
{
    g_value_set_uint(value, MAX(dv_text_index(styles, g_variant_get_string(style, NULL)), 0));
    return TRUE;
}

static GVariant *row_to_style(const GValue *value, const GVariantType *type, gpointer data)
{
    return g_variant_new_string(styles[MIN(g_value_get_uint(value), G_N_ELEMENTS(styles) - 2)]);
}

void dv_preferences_show(GSettings *preferences, GtkWindow *parent)
{
    g_autoptr(GtkBuilder) builder = gtk_builder_new_from_resource(DV_UI("preferences"));
    GtkWindow *window = GTK_WINDOW(gtk_builder_get_object(builder, "preferences"));
    g_settings_bind_with_mapping(preferences, "color-scheme", gtk_builder_get_object(builder, "style"),
                                 "selected", G_SETTINGS_BIND_DEFAULT, style_to_row, row_to_style, NULL, NULL);
    g_settings_bind(preferences, "reopen", gtk_builder_get_object(builder, "reopen"), "active",
                    G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(preferences, "live-preview", gtk_builder_get_object(builder, "live"), "active",
                    G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(preferences, "rest-seconds", gtk_builder_get_object(builder, "rest"), "value",
                    G_SETTINGS_BIND_DEFAULT);
    g_settings_bind(preferences, "runtime-command", gtk_builder_get_object(builder, "command"), "text",
                    G_SETTINGS_BIND_DEFAULT);
    gtk_window_set_transient_for(window, parent);
    gtk_window_present(window);
}
