/* The window's actions for the Improve page. */
#include "app/actions.h"
#include "app/chooser.h"
#include "app/documents.h"
#include "base/text.h"

static const char *const tasks[] = {"retrain", "pollution", NULL};

static const DvImproving *get_improving(GtkWindow *window)
{
    return dv_improve_model_get(dv_shell_get_parts(window)->improve);
}

static void show(DvImproveModel *model, const char *task)
{
    if (dv_text_index(tasks, task) >= 0)
        dv_improve_model_show(model, dv_text_index(tasks, task));
}

static void stop(DvImproveModel *model)
{
    dv_view_model_stop(dv_improve_model_get(model)->jobs[dv_improve_model_get(model)->shown]);
}

static void save_to(GtkWindow *window, const char *path, const char *detail)
{
    dv_improve_model_save(dv_shell_get_parts(window)->improve, path);
}

static void on_save(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_chooser_show(
        window,
        (DvChooser){_("Name a New Folder"), _("_Save"), GTK_FILE_CHOOSER_ACTION_SAVE,
                    .name = get_improving(window)->shown == DV_IMPROVE_RETRAIN ? "retrained" : "suspects"},
        save_to);
}

static void on_open(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    if (get_improving(window)->saved)
        dv_documents_open(window, get_improving(window)->saved, NULL);
}

static void take_data(GtkWindow *window, const char *path, const char *kind)
{
    dv_improve_model_set_data(dv_shell_get_parts(window)->improve, path, g_str_has_suffix(kind, "labels"));
}

static void on_data(GSimpleAction *action, GVariant *path, gpointer window)
{
    take_data(window, g_variant_get_string(path, NULL), g_action_get_name(G_ACTION(action)));
}

/* "file", "folder" or "labels". */
static void on_choose_data(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const char *kind = g_variant_get_string(parameter, NULL);
    const char *title = g_str_equal(kind, "labels") ? _("Choose the Labels") : _("Choose the Training Data");
    const GtkFileChooserAction way =
        g_str_equal(kind, "folder") ? GTK_FILE_CHOOSER_ACTION_SELECT_FOLDER : GTK_FILE_CHOOSER_ACTION_OPEN;
    dv_chooser_show(window, (DvChooser){title, _("_Open"), way, .detail = kind}, take_data);
}

static void on_copy(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    if (!dv_shell_get_setup(window)->suite)
        return;
    g_autofree char *command = dv_improve_model_dup_command(dv_shell_get_parts(window)->improve);
    dv_shell_copy_command(window, command);
}

static DvOptionsModel *find_retrain_options(GtkWindow *window)
{
    return get_improving(window)->options[DV_IMPROVE_RETRAIN];
}

static DvOptionsModel *find_pollution_options(GtkWindow *window)
{
    return get_improving(window)->options[DV_IMPROVE_POLLUTION];
}

static void on_changed(GtkWindow *window)
{
    dv_shell_set_state(window, "improve", g_variant_new_string(tasks[get_improving(window)->shown]));
}

void dv_improve_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"improve", DV_PART(improve), G_CALLBACK(show), "s", .state = "'retrain'"},
        {"retrain", DV_PART(improve), .call = G_CALLBACK(dv_improve_model_retrain)},
        {"find-pollution", DV_PART(improve), G_CALLBACK(dv_improve_model_find_pollution), .argument = false},
        {"demonstrate-pollution", DV_PART(improve), G_CALLBACK(dv_improve_model_find_pollution),
         .argument = true},
        {"stop-improving", DV_PART(improve), .call = G_CALLBACK(stop)},
        {"save-improvement-to", DV_PART(improve), G_CALLBACK(dv_improve_model_save), .type = "s"},
    };
    static const GActionEntry entries[] = {
        {.name = "save-improvement", .activate = on_save},
        {.name = "open-retrained", .activate = on_open},
        {.name = "training-data", .activate = on_data, .parameter_type = "s"},
        {.name = "training-labels", .activate = on_data, .parameter_type = "s"},
        {.name = "choose-training", .activate = on_choose_data, .parameter_type = "s"},
        {.name = "copy-improve-command", .activate = on_copy},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    dv_shell_add_option_actions(window, tasks[DV_IMPROVE_RETRAIN], find_retrain_options);
    dv_shell_add_option_actions(window, tasks[DV_IMPROVE_POLLUTION], find_pollution_options);
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
