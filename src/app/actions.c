#include "app/actions.h"

static void on_play(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_play(session);
}

static void on_pause(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_pause(session);
}

static void on_toggle_play(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    (dv_session_get_state(session)->playing ? dv_session_pause : dv_session_play)(session);
}

static void on_step(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_step(session, 1);
}

static void on_step_back(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_step(session, -1);
}

static void on_restart(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_restart(session);
}

static void on_next_seed(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_next_seed(session, 1);
}

static void on_previous_seed(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_next_seed(session, -1);
}

static void on_cancel_open(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_cancel_open(session);
}

static void on_position(GSimpleAction *action, GVariant *step, gpointer session)
{
    dv_session_seek(session, g_variant_get_int32(step));
}

static void on_seed(GSimpleAction *action, GVariant *seed, gpointer session)
{
    dv_session_begin(session, g_variant_get_int32(seed));
}

static void on_maximise(GSimpleAction *action, GVariant *element, gpointer session)
{
    dv_session_maximise(session, MAX(g_variant_get_int32(element), 0));
}

static void on_reset_settings(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        if (dv_session_get_state(session)->params.pins[k] != DV_NO_NEURON)
            dv_session_pin(session, k, DV_NO_NEURON);
    dv_session_set_choices(session, &(DvChoices){0});
}

static void on_live_preview(GSimpleAction *action, GVariant *wanted, gpointer session)
{
    dv_session_set_live(session, g_variant_get_boolean(wanted) ? DV_LIVE_SECONDS : 0);
    g_simple_action_set_state(action, wanted);
}

const char *dv_actions_name_setting(const DvSetting *setting)
{
    return setting->action ? setting->action : setting->name;
}

static GVariant *get_state(const DvSetting *setting, const DvSettings *settings)
{
    const double value = dv_setting_get(setting, settings);
    switch (setting->kind) {
    case DV_KIND_NUMBER:
        return g_variant_new_double(value);
    case DV_KIND_WHOLE:
        return g_variant_new_int32((int)value);
    case DV_KIND_CHOICE:
    case DV_KIND_TEXT:
        return g_variant_new_take_string(dv_setting_format(setting, value));
    default:
        return g_variant_new_boolean(value != 0);
    }
}

static void on_setting(GSimpleAction *action, GVariant *value, gpointer session)
{
    const DvSetting *setting = dv_setting_table;
    while (!g_str_equal(dv_actions_name_setting(setting), g_action_get_name(G_ACTION(action))))
        setting++;

    if (setting->kind == DV_KIND_CHOICE || setting->kind == DV_KIND_TEXT)
        dv_session_set_text(session, setting, g_variant_get_string(value, NULL));
    else if (setting->kind == DV_KIND_NUMBER)
        dv_session_set(session, setting, g_variant_get_double(value));
    else
        dv_session_set(session, setting,
                       setting->kind == DV_KIND_WHOLE ? g_variant_get_int32(value)
                                                      : g_variant_get_boolean(value));
}

void dv_actions_set_state(GActionMap *map, const char *name, GVariant *state)
{
    g_simple_action_set_state(G_SIMPLE_ACTION(g_action_map_lookup_action(map, name)), state);
}

static void on_changed(GActionMap *map, DvChanges changes, DvSession *session)
{
    const DvState *state = dv_session_get_state(session);
    dv_actions_set_state(map, "position", g_variant_new_int32(state->position));
    dv_actions_set_state(map, "seed", g_variant_new_int32(state->seed));
    for (int i = 0; (changes & DV_CHANGED_PARAMS) && i < DV_N_SETTINGS; i++)
        dv_actions_set_state(map, dv_actions_name_setting(&dv_setting_table[i]),
                             get_state(&dv_setting_table[i], &state->params.settings));
}

void dv_actions_add(GActionMap *map, DvSession *session)
{
    static const GActionEntry entries[] = {
        {.name = "play", .activate = on_play},
        {.name = "pause", .activate = on_pause},
        {.name = "toggle-play", .activate = on_toggle_play},
        {.name = "step", .activate = on_step},
        {.name = "step-back", .activate = on_step_back},
        {.name = "restart", .activate = on_restart},
        {.name = "next-seed", .activate = on_next_seed},
        {.name = "previous-seed", .activate = on_previous_seed},
        {.name = "live-preview", .state = "true", .change_state = on_live_preview},
        {.name = "maximise", .activate = on_maximise, .parameter_type = "i"},
        {.name = "reset-settings", .activate = on_reset_settings},
        {.name = "cancel-open", .activate = on_cancel_open},
        {.name = "position", .parameter_type = "i", .state = "0", .change_state = on_position},
        {.name = "seed", .parameter_type = "i", .state = "0", .change_state = on_seed},
    };
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), session);

    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        GVariant *state = get_state(setting, &dv_session_get_state(session)->params.settings);
        g_autoptr(GSimpleAction) action =
            g_simple_action_new_stateful(dv_actions_name_setting(setting), g_variant_get_type(state), state);
        g_signal_connect(action, "change-state", G_CALLBACK(on_setting), session);
        g_action_map_add_action(map, G_ACTION(action));
    }
    g_signal_connect_object(session, "changed", G_CALLBACK(on_changed), map, G_CONNECT_SWAPPED);
}
