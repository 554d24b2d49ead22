/* The window's actions for the timeline, the settings, the mask and the device. */
#include "app/actions.h"
#include "app/chooser.h"
#include "io/mask.h"

static void toggle_play(DvTimelineModel *timeline)
{
    (dv_timeline_model_get(timeline)->playing ? dv_timeline_model_pause : dv_timeline_model_play)(timeline);
}

static void reset_settings(DvSetupModel *setup)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        dv_setup_model_pin(setup, k, DV_NO_NEURON);
    const DvChoices choices = dv_choices_to_start_on(dv_setup_model_get(setup)->suite);
    dv_setup_model_set_choices(setup, &choices);
}

static void on_live_preview(GSimpleAction *action, GVariant *wanted, gpointer window)
{
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(window), live_seconds,
                          g_variant_get_boolean(wanted) ? DV_LIVE_SECONDS : 0);
}

static void on_device(GSimpleAction *action, GVariant *name, gpointer window)
{
    const int device = dv_shell_choose(window, action, dv_device_names, name);
    if (device >= 0)
        dv_explorer_queue_set_device(dv_shell_get_parts(window)->queue, device);
}

/* ---- The mask ---- */

static void paint_mask(DvSetupModel *setup, bool painting)
{
    dv_setup_model_set_painting(setup, painting);
    if (painting)
        dv_view_model_notify(
            DV_VIEW_MODEL(setup),
            _("Paint on the seed where it may change. The right button paints where it may not."));
}

typedef struct {
    DvSetupModel *setup;
    char *path, *text;
} Job;

static bool read_mask(gpointer data, const DvRunContext *context, GError **error)
{
    Job *job = data;
    job->text = dv_mask_load(job->path, error);
    return job->text != NULL;
}

static void take_mask(gpointer data, const GError *error)
{
    const Job *job = data;
    if (dv_view_model_check(DV_VIEW_MODEL(job->setup), error))
        dv_setup_model_set_text(job->setup, dv_setting_find("mask"), job->text);
}

static void job_free(gpointer data)
{
    g_autofree Job *job = data;
    g_free(job->path);
    g_free(job->text);
}

static void load_mask(GtkWindow *window, const char *path, const char *detail)
{
    const Job job = {dv_shell_get_parts(window)->setup, .path = g_strdup(path)};
    dv_view_model_run(DV_VIEW_MODEL(job.setup), NULL, read_mask, take_mask, DV_COPY(job), job_free);
}

static void on_open_mask(GSimpleAction *action, GVariant *path, gpointer window)
{
    if (path)
        load_mask(window, g_variant_get_string(path, NULL), NULL);
    else
        dv_chooser_show(window,
                        (DvChooser){_("Open a Mask: Its Light Pixels May Change"), _("_Open"),
                                    .action = GTK_FILE_CHOOSER_ACTION_OPEN},
                        load_mask);
}

/* ---- Each setting is an action with state. ---- */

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

static void on_setting(GSimpleAction *action, GVariant *value, gpointer window)
{
    DvSetupModel *setup = dv_shell_get_parts(window)->setup;
    const DvSetting *setting = dv_setting_table;
    while (!g_str_equal(dv_setting_get_action(setting), g_action_get_name(G_ACTION(action))))
        setting++;

    if (setting->kind == DV_KIND_CHOICE || setting->kind == DV_KIND_TEXT)
        dv_setup_model_set_text(setup, setting, g_variant_get_string(value, NULL));
    else if (setting->kind == DV_KIND_NUMBER)
        dv_setup_model_set(setup, setting, g_variant_get_double(value));
    else
        dv_setup_model_set(setup, setting,
                           setting->kind == DV_KIND_WHOLE ? g_variant_get_int32(value)
                                                          : g_variant_get_boolean(value));
}

static void on_changed(GtkWindow *window, DvViewModel *model)
{
    const DvTimeline *timeline = dv_timeline_model_get(dv_shell_get_parts(window)->timeline);
    const DvSetup *setup = timeline->setup;
    dv_shell_set_state(window, "position", g_variant_new_int32(timeline->position));
    dv_shell_set_state(window, "seed", g_variant_new_int32(timeline->seed));
    dv_shell_set_state(window, "live-preview", g_variant_new_boolean(timeline->playback->live_seconds > 0));
    if (!DV_IS_SETUP_MODEL(model) && !DV_IS_WORKSPACE_LIST(model))
        return;
    dv_shell_set_state(window, "device", g_variant_new_string(dv_device_names[setup->device]));
    dv_shell_set_state(window, "paint-mask", g_variant_new_boolean(setup->painting));
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++)
        dv_shell_set_state(window, dv_setting_get_action(setting),
                           get_state(setting, &setup->params.settings));
}

void dv_explore_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"play", DV_PART(timeline), .call = G_CALLBACK(dv_timeline_model_play)},
        {"pause", DV_PART(timeline), .call = G_CALLBACK(dv_timeline_model_pause)},
        {"toggle-play", DV_PART(timeline), .call = G_CALLBACK(toggle_play)},
        {"step", DV_PART(timeline), G_CALLBACK(dv_timeline_model_step), .argument = 1},
        {"step-back", DV_PART(timeline), G_CALLBACK(dv_timeline_model_step), .argument = -1},
        {"restart", DV_PART(timeline), .call = G_CALLBACK(dv_timeline_model_restart)},
        {"next-seed", DV_PART(timeline), G_CALLBACK(dv_timeline_model_next_seed), .argument = 1},
        {"previous-seed", DV_PART(timeline), G_CALLBACK(dv_timeline_model_next_seed), .argument = -1},
        {"position", DV_PART(timeline), G_CALLBACK(dv_timeline_model_seek), "i", .state = "0"},
        {"seed", DV_PART(timeline), G_CALLBACK(dv_timeline_model_begin), "i", .state = "0"},
        {"maximise", DV_PART(timeline), G_CALLBACK(dv_timeline_model_maximise), .type = "i"},
        {"reset-settings", DV_PART(setup), .call = G_CALLBACK(reset_settings)},
        {"paint-mask", DV_PART(setup), G_CALLBACK(paint_mask), .state = "false"},
    };
    static const GActionEntry entries[] = {
        {.name = "live-preview", .state = "true", .change_state = on_live_preview},
        {.name = "device", .parameter_type = "s", .state = "'auto'", .change_state = on_device},
        {.name = "open-mask", .activate = on_open_mask},
        {.name = "load-mask", .activate = on_open_mask, .parameter_type = "s"},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    for (const DvSetting *setting = dv_setting_table; setting < dv_setting_table + DV_N_SETTINGS; setting++) {
        GVariant *state = get_state(setting, &dv_shell_get_setup(window)->params.settings);
        g_autoptr(GSimpleAction) action =
            g_simple_action_new_stateful(dv_setting_get_action(setting), g_variant_get_type(state), state);
        g_signal_connect(action, "change-state", G_CALLBACK(on_setting), window);
        g_action_map_add_action(G_ACTION_MAP(window), G_ACTION(action));
    }
    dv_network_actions_add(window);
    dv_shell_watch(window, G_CALLBACK(on_changed));
    dv_picture_actions_add(window);
    dv_lens_actions_add(window);
    dv_history_actions_add(window);
    dv_inspector_actions_add(window);
}
