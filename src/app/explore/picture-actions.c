/* The window's actions for looking at the pictures, and for pinning and bringing back ascents. */
#include "app/actions.h"

/* The gains that one button goes round are the powers of this, up to its square. */
#define GAIN_STEP 4

static void wipe(DvViewerModel *viewer, bool on)
{
    if (on || dv_viewer_model_get(viewer)->comparing == DV_COMPARE_BY_WIPE)
        dv_viewer_model_compare(viewer, on ? DV_COMPARE_BY_WIPE : DV_COMPARE_NOT);
}

static void blink(DvViewerModel *viewer, bool on)
{
    if (on || dv_viewer_model_get(viewer)->comparing == DV_COMPARE_BY_BLINK)
        dv_viewer_model_compare(viewer, on ? DV_COMPARE_BY_BLINK : DV_COMPARE_NOT);
}

static void amplify_more(DvViewerModel *viewer)
{
    const int gain = dv_viewer_model_get(viewer)->gain;
    dv_viewer_model_amplify(viewer, gain <= GAIN_STEP ? gain * GAIN_STEP : 1);
}

static void unpin(DvTimelineModel *timeline)
{
    dv_timeline_model_pin(timeline, NULL);
}

static void on_changed(GtkWindow *window)
{
    const DvWorkspaceParts *parts = dv_shell_get_parts(window);
    const DvViewing *viewing = dv_viewer_model_get(parts->viewer);
    dv_shell_set_state(window, "wipe", g_variant_new_boolean(viewing->comparing == DV_COMPARE_BY_WIPE));
    dv_shell_set_state(window, "blink", g_variant_new_boolean(viewing->comparing == DV_COMPARE_BY_BLINK));
    dv_shell_set_state(window, "amplify", g_variant_new_int32(viewing->gain));
    dv_shell_set_state(window, "enlarge",
                       g_variant_new_boolean(dv_explore_model_get(parts->explore)->enlarged));
}

void dv_picture_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"zoom-in", DV_PART(viewer), G_CALLBACK(dv_viewer_model_step_zoom), .argument = 1},
        {"zoom-out", DV_PART(viewer), G_CALLBACK(dv_viewer_model_step_zoom), .argument = -1},
        {"zoom-reset", DV_PART(viewer), G_CALLBACK(dv_viewer_model_step_zoom), .argument = 0},
        {"wipe", DV_PART(viewer), G_CALLBACK(wipe), .state = "false"},
        {"blink", DV_PART(viewer), G_CALLBACK(blink), .state = "false"},
        {"amplify", DV_PART(viewer), G_CALLBACK(dv_viewer_model_amplify), "i", .state = "1"},
        {"amplify-more", DV_PART(viewer), .call = G_CALLBACK(amplify_more)},
        {"enlarge", DV_PART(explore), G_CALLBACK(dv_explore_model_enlarge), .state = "false"},
        {"pin", DV_PART(attempts), .call = G_CALLBACK(dv_attempts_model_pin_shown)},
        {"unpin", DV_PART(timeline), .call = G_CALLBACK(unpin)},
        {"pin-attempt", DV_PART(attempts), G_CALLBACK(dv_attempts_model_pin), .type = "i"},
        {"bring-back", DV_PART(attempts), G_CALLBACK(dv_attempts_model_bring_back), .type = "i"},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
