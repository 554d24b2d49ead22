/* The window's actions for sweeps and saved settings. */
#include <gtk/gtk.h>

#include "app/actions.h"
#include "app/model/tuner.h"
#include "base/text.h"
#include "settings/saved.h"

static DvTuner *get_tuner(DvSession *session)
{
    return dv_session_get_state(session)->tuner;
}

/* "step=2:50:5 lambda2=0,1", as --vary takes each half. */
static void on_sweep(GSimpleAction *action, GVariant *text, gpointer session)
{
    g_auto(GStrv) words = g_strsplit(g_variant_get_string(text, NULL), " ", 2);
    g_autoptr(GError) error = NULL;
    DvSweepAxis axes[2] = {0};
    if (dv_sweep_axis_parse(&axes[0], words[0] ? words[0] : "", &error) &&
        (!words[1] || dv_sweep_axis_parse(&axes[1], words[1], &error)))
        dv_tuner_set_axes(get_tuner(session), axes);
    else
        dv_session_notify(session, "%s", error->message);
}

static void on_start(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_tuner_start(get_tuner(session));
}

static void on_stop(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_tuner_stop(get_tuner(session));
}

static void on_seeds(GSimpleAction *action, GVariant *count, gpointer session)
{
    dv_tuner_set_seeds(get_tuner(session), g_variant_get_int32(count));
}

static void on_measure(GSimpleAction *action, GVariant *key, gpointer session)
{
    const int measure = dv_text_index(dv_measure_keys, g_variant_get_string(key, NULL));
    if (measure < 0)
        return;
    g_simple_action_set_state(action, key);
    dv_tuner_set_measure(get_tuner(session), (DvMeasure)measure);
}

static void on_apply(GSimpleAction *action, GVariant *cell, gpointer session)
{
    dv_tuner_apply(get_tuner(session), g_variant_get_int32(cell));
}

static void on_saved(GSimpleAction *action, GVariant *name, gpointer session)
{
    const char *verb = g_action_get_name(G_ACTION(action));
    dv_session_use_saved(session,
                         g_str_has_prefix(verb, "save")   ? DV_SAVED_SAVE
                         : g_str_has_prefix(verb, "load") ? DV_SAVED_LOAD
                                                          : DV_SAVED_REMOVE,
                         g_variant_get_string(name, NULL));
}

static void on_copy_command(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    const DvState *state = dv_session_get_state(session);
    if (!state->suite)
        return;
    g_autofree char *command =
        dv_settings_to_command(state->suite, dv_seeds_get_source(state->seeds), &state->params.settings);
    g_autofree char *valid = g_utf8_make_valid(command, -1);
    gdk_clipboard_set_text(gdk_display_get_clipboard(gdk_display_get_default()), valid);
    dv_session_notify(session, _("Copied: %s"), valid);
}

void dv_actions_add_tuning(GActionMap *map, DvSession *session)
{
    static const GActionEntry entries[] = {
        {.name = "sweep", .activate = on_sweep, .parameter_type = "s"},
        {.name = "start-sweep", .activate = on_start},
        {.name = "stop-sweep", .activate = on_stop},
        {.name = "sweep-seeds", .activate = on_seeds, .parameter_type = "i"},
        {.name = "measure", .parameter_type = "s", .state = "'found_share'", .change_state = on_measure},
        {.name = "apply-cell", .activate = on_apply, .parameter_type = "i"},
        {.name = "save-settings", .activate = on_saved, .parameter_type = "s"},
        {.name = "load-settings", .activate = on_saved, .parameter_type = "s"},
        {.name = "delete-settings", .activate = on_saved, .parameter_type = "s"},
        {.name = "copy-command", .activate = on_copy_command},
    };
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), session);
}
