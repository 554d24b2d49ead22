/* The window's actions for sweeps and saved settings. */
#include "app/actions.h"
#include "base/text.h"
#include "settings/saved.h"

/* "step=2:50:5 lambda2=0,1", as --vary takes each half. */
static void sweep(DvSweepModel *model, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, " ", 2);
    g_autoptr(GError) error = NULL;
    DvSweepAxis axes[2] = {0};
    if (dv_sweep_axis_parse(&axes[0], words[0] ? words[0] : "", &error) &&
        (!words[1] || dv_sweep_axis_parse(&axes[1], words[1], &error)))
        dv_sweep_model_set_axes(model, axes);
    dv_view_model_check(DV_VIEW_MODEL(model), error);
}

static void set_measure(DvSweepModel *model, const char *key)
{
    if (dv_text_index(dv_measure_keys, key) >= 0)
        dv_sweep_model_set_measure(model, (DvMeasure)dv_text_index(dv_measure_keys, key));
}

/* After a change among the saved settings, the setup's views list them again. */
static void save_settings(DvSetupModel *setup, const char *name)
{
    g_autoptr(GError) error = NULL;
    if (dv_saved_settings_save(name, &dv_setup_model_get(setup)->choices, &error))
        dv_view_model_notify(DV_VIEW_MODEL(setup), _("Saved the settings as “%s”"), name);
    dv_view_model_check(DV_VIEW_MODEL(setup), error);
    dv_view_model_changed(DV_VIEW_MODEL(setup));
}

static void delete_settings(DvSetupModel *setup, const char *name)
{
    g_autoptr(GError) error = NULL;
    dv_saved_settings_remove(name, &error);
    dv_view_model_check(DV_VIEW_MODEL(setup), error);
    dv_view_model_changed(DV_VIEW_MODEL(setup));
}

static void load_settings(DvSetupModel *setup, const char *name)
{
    g_autoptr(GError) error = NULL;
    DvChoices choices = {0};
    if (dv_saved_settings_load(name, &choices, &error) && dv_setup_model_set_choices(setup, &choices))
        dv_view_model_notify(DV_VIEW_MODEL(setup), _("Explore now has the settings “%s”"), name);
    dv_view_model_check(DV_VIEW_MODEL(setup), error);
}

static void on_copy_command(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    const DvSetup *setup = dv_shell_get_setup(window);
    if (!setup->suite)
        return;
    g_autofree char *run =
        dv_settings_to_command(setup->suite, dv_seeds_get_source(setup->seeds), &setup->params.settings);
    g_autofree char *command = g_strconcat(run, dv_setup_get_device_flag(setup), NULL);
    dv_shell_copy_command(window, command);
}

static void on_changed(GtkWindow *window)
{
    const DvMeasure measure = dv_sweep_model_get(dv_shell_get_parts(window)->sweep)->plot.measure;
    dv_shell_set_state(window, "measure", g_variant_new_string(dv_measure_keys[measure]));
}

void dv_tune_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"sweep", DV_PART(sweep), G_CALLBACK(sweep), .type = "s"},
        {"start-sweep", DV_PART(sweep), .call = G_CALLBACK(dv_sweep_model_start)},
        {"stop-sweep", DV_PART(sweep), .call = G_CALLBACK(dv_view_model_stop)},
        {"sweep-seeds", DV_PART(sweep), G_CALLBACK(dv_sweep_model_set_seeds), .type = "i"},
        {"measure", DV_PART(sweep), G_CALLBACK(set_measure), "s", .state = "'found_share'"},
        {"apply-cell", DV_PART(sweep), G_CALLBACK(dv_sweep_model_apply), .type = "i"},
        {"save-settings", DV_PART(setup), G_CALLBACK(save_settings), .type = "s"},
        {"load-settings", DV_PART(setup), G_CALLBACK(load_settings), .type = "s"},
        {"delete-settings", DV_PART(setup), G_CALLBACK(delete_settings), .type = "s"},
    };
    static const GActionEntry entries[] = {{.name = "copy-command", .activate = on_copy_command}};
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
