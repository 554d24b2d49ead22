#include "app/improve/improve-actions.h"

#include "app/actions.h"
#include "app/chooser.h"
#include "app/model/improver.h"
#include "app/option-row.h"
#include "base/text.h"

static const char *const tasks[] = {"retrain", "pollution", NULL};

static DvImprover *get_improver(GtkWindow *window)
{
    return dv_session_get_state(dv_main_window_get_session(DV_MAIN_WINDOW(window)))->improver;
}

static void on_task(GSimpleAction *action, GVariant *name, gpointer window)
{
    const int task = dv_text_index(tasks, g_variant_get_string(name, NULL));
    if (task >= 0)
        dv_improver_show(get_improver(window), task);
}

static void on_retrain(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_improver_retrain(get_improver(window));
}

static void on_pollution(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_improver_find_pollution(get_improver(window),
                               g_str_has_prefix(g_action_get_name(G_ACTION(action)), "demonstrate"));
}

static void on_stop(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_improver_stop(get_improver(window));
}

static void save_to(GtkWindow *window, const char *path, const char *detail)
{
    dv_improver_save(get_improver(window), path);
}

static void on_save_to(GSimpleAction *action, GVariant *path, gpointer window)
{
    save_to(window, g_variant_get_string(path, NULL), NULL);
}

static void on_save(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_chooser_show(
        window,
        (DvChooser){_("Name a New Folder"), _("_Save"), GTK_FILE_CHOOSER_ACTION_SAVE,
                    .name = get_improver(window)->shown == DV_IMPROVE_RETRAIN ? "retrained" : "suspects"},
        save_to);
}

static void on_open(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    if (get_improver(window)->saved)
        dv_session_open(dv_main_window_get_session(window), get_improver(window)->saved, NULL);
}

static void take_data(GtkWindow *window, const char *path, const char *kind)
{
    dv_improver_set_data(get_improver(window), path, g_str_has_suffix(kind, "labels"));
}

static void on_data(GSimpleAction *action, GVariant *path, gpointer window)
{
    take_data(window, g_variant_get_string(path, NULL), g_action_get_name(G_ACTION(action)));
}

/* "file", "folder" or "labels". */
static void on_choose_data(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *kind = g_intern_string(g_variant_get_string(parameter, NULL));
    dv_chooser_show(
        window,
        (DvChooser){g_str_equal(kind, "labels") ? _("Choose the Labels") : _("Choose the Training Data"),
                    _("_Open"),
                    g_str_equal(kind, "folder") ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER
                                                : GTK_FILE_CHOOSER_ACTION_OPEN,
                    .detail = kind},
        take_data);
}

static void on_copy(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    DvSession *session = dv_main_window_get_session(window);
    if (!dv_session_get_state(session)->suite)
        return;
    g_autofree char *command = dv_improver_dup_command(get_improver(window));
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    gdk_clipboard_set_text(gtk_widget_get_clipboard(window), valid);
    dv_session_notify(session, _("Copied: %s"), valid);
}

static void on_changed(GActionMap *map, DvChanges changes, DvSession *session)
{
    if (changes & DV_CHANGED_IMPROVER)
        dv_actions_set_state(map, "improve",
                             g_variant_new_string(tasks[dv_session_get_state(session)->improver->shown]));
}

void dv_improve_actions_add(DvMainWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "improve", .parameter_type = "s", .state = "'retrain'", .change_state = on_task},
        {.name = "retrain", .activate = on_retrain},
        {.name = "find-pollution", .activate = on_pollution},
        {.name = "demonstrate-pollution", .activate = on_pollution},
        {.name = "stop-improving", .activate = on_stop},
        {.name = "save-improvement", .activate = on_save},
        {.name = "save-improvement-to", .activate = on_save_to, .parameter_type = "s"},
        {.name = "open-retrained", .activate = on_open},
        {.name = "training-data", .activate = on_data, .parameter_type = "s"},
        {.name = "training-labels", .activate = on_data, .parameter_type = "s"},
        {.name = "choose-training", .activate = on_choose_data, .parameter_type = "s"},
        {.name = "copy-improve-command", .activate = on_copy},
    };
    DvSession *session = dv_main_window_get_session(window);
    g_action_map_add_action_entries(G_ACTION_MAP(window), entries, G_N_ELEMENTS(entries), window);
    for (DvImprovement task = 0; task < DV_N_IMPROVEMENTS; task++)
        dv_option_actions_add(G_ACTION_MAP(window), session,
                              &dv_session_get_state(session)->improver->options[task], tasks[task]);
    g_signal_connect_object(session, "changed", G_CALLBACK(on_changed), window, G_CONNECT_SWAPPED);
}
