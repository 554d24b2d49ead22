#include "app/shell.h"

#include "base/text.h"

/* The window holds its workspaces under this key, and an action what it needs under the next two. */
#define WORKSPACES "dv-workspaces"
#define ROW "dv-row"
#define OPTION "dv-option"

void dv_shell_attach(GtkWindow *window)
{
    DvWorkspaceList *list = dv_workspace_list_new();
    g_object_set_data_full(G_OBJECT(window), WORKSPACES, list, g_object_unref);
    g_signal_connect_object(window, "unrealize", G_CALLBACK(dv_view_model_close), list,
                            G_CONNECT_SWAPPED | G_CONNECT_AFTER);
}

DvWorkspaceList *dv_shell_get_workspaces(GtkWindow *window)
{
    return g_object_get_data(G_OBJECT(window), WORKSPACES);
}

DvPlaybackModel *dv_shell_get_playback(GtkWindow *window)
{
    return dv_workspace_list_get(dv_shell_get_workspaces(window))->playback;
}

const DvWorkspaceParts *dv_shell_get_parts(GtkWindow *window)
{
    return dv_workspace_get_parts(dv_workspace_list_get_shown(dv_shell_get_workspaces(window)));
}

const DvSetup *dv_shell_get_setup(GtkWindow *window)
{
    return dv_setup_model_get(dv_shell_get_parts(window)->setup);
}

void dv_shell_watch(GtkWindow *window, GCallback changed)
{
    DvWorkspaceList *list = dv_shell_get_workspaces(window);
    g_signal_connect_object(list, "part-changed", changed, window, G_CONNECT_SWAPPED);
    ((void (*)(GtkWindow *, DvViewModel *))changed)(window, DV_VIEW_MODEL(list));
}

void dv_shell_turn(GtkWindow *window, const char *page)
{
    g_action_group_change_action_state(G_ACTION_GROUP(window), "page", g_variant_new_string(page));
}

bool dv_shell_is_on(GtkWindow *window, const char *page)
{
    g_autoptr(GVariant) shown = g_action_group_get_action_state(G_ACTION_GROUP(window), "page");
    return g_str_equal(g_variant_get_string(shown, NULL), page);
}

void dv_shell_launch(GtkWindow *window, const char *path)
{
    g_autoptr(GFile) file = g_file_new_for_path(path);
    g_autofree char *address = g_file_get_uri(file);
    if (!g_app_info_launch_default_for_uri(address, NULL, NULL))
        dv_shell_notify(window, _("No program here opens %s."), g_file_peek_path(file));
}

void dv_shell_copy_command(GtkWindow *window, const char *command)
{
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(GTK_WIDGET(window)), valid);
    dv_shell_notify(window, _("Copied: %s"), valid);
}

static void on_model_action(GSimpleAction *action, GVariant *value, GtkWindow *window)
{
    const DvModelAction *row = g_object_get_data(G_OBJECT(action), ROW);
    DvViewModel *model = G_STRUCT_MEMBER(DvViewModel *const, dv_shell_get_parts(window), row->part);
    if (value && g_variant_is_of_type(value, G_VARIANT_TYPE_STRING))
        ((void (*)(DvViewModel *, const char *))row->call)(model, g_variant_get_string(value, NULL));
    else if (value && g_variant_is_of_type(value, G_VARIANT_TYPE_BOOLEAN))
        ((void (*)(DvViewModel *, bool))row->call)(model, g_variant_get_boolean(value));
    else
        ((void (*)(DvViewModel *, int))row->call)(model, value ? g_variant_get_int32(value) : row->argument);
}

void dv_shell_add_model_actions(GtkWindow *window, const DvModelAction *actions, gsize count)
{
    for (const DvModelAction *row = actions; row < actions + count; row++) {
        const GActionEntry entry = {row->name, .parameter_type = row->type, .state = row->state};
        g_action_map_add_action_entries(G_ACTION_MAP(window), &entry, 1, NULL);
        GAction *action = g_action_map_lookup_action(G_ACTION_MAP(window), row->name);
        g_object_set_data(G_OBJECT(action), ROW, (gpointer)row);
        g_signal_connect(action, row->state ? "change-state" : "activate", G_CALLBACK(on_model_action),
                         window);
    }
}

typedef struct {
    DvOptionsModel *(*find)(GtkWindow *window);
    int index;
} Option;

static void on_option(GSimpleAction *action, GVariant *text, GtkWindow *window)
{
    const Option *option = g_object_get_data(G_OBJECT(action), OPTION);
    dv_options_model_set(option->find(window), option->index, g_variant_get_string(text, NULL));
}

void dv_shell_add_option_actions(GtkWindow *window, const char *prefix,
                                 DvOptionsModel *(*find)(GtkWindow *window))
{
    const DvOptions *options = dv_options_model_get(find(window));
    for (int i = 0; i < options->count; i++) {
        g_autofree char *name = g_strconcat(prefix, "-", options->table[i].name, NULL);
        g_autoptr(GSimpleAction) action = g_simple_action_new(name, G_VARIANT_TYPE_STRING);
        g_object_set_data_full(G_OBJECT(action), OPTION, DV_COPY((Option){find, i}), g_free);
        g_signal_connect(action, "activate", G_CALLBACK(on_option), window);
        g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
    }
}

void dv_shell_set_state(GtkWindow *window, const char *action, GVariant *state)
{
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), action)),
                              state);
}

int dv_shell_choose(GtkWindow *window, GSimpleAction *action, const char *const *names, GVariant *name)
{
    const int index = dv_text_index(names, g_variant_get_string(name, NULL));
    g_autofree char *list = dv_text_join(names);
    if (index < 0)
        dv_shell_notify(window, _("“%s” cannot be “%s”. Choose from: %s."),
                        g_action_get_name(G_ACTION(action)), g_variant_get_string(name, NULL), list);
    return index;
}

const char *dv_setting_get_action(const DvSetting *setting)
{
    return setting->action ? setting->action : setting->name;
}
