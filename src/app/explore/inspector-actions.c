/* The window's actions for the inspector. */
#include "app/actions.h"

/* What the sidebar can show. */
static const char *const sides[] = {"settings", "neuron", NULL};

static DvInspectorModel *get_model(GtkWindow *window)
{
    return dv_explore_model_get(dv_shell_get_parts(window)->explore)->inspector;
}

static void on_inspect(GSimpleAction *action, GVariant *pair, gpointer window)
{
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    DvNeuronId id = DV_NO_NEURON_ID;
    g_variant_get(pair, "(ii)", &id.model, &id.neuron);
    if (!suite || id.model < 0 || id.model >= suite->n_models || id.neuron < 0 ||
        id.neuron >= suite->models[id.model].layers->n_neurons) {
        dv_shell_notify(window, _("There is no neuron %d in model %d."), id.neuron, id.model);
        return;
    }
    dv_setup_model_choose(dv_shell_get_parts(window)->setup, id);
    dv_inspector_model_set_open(get_model(window), true);
    dv_shell_turn(window, "explore");
}

static void on_side(GSimpleAction *action, GVariant *name, gpointer window)
{
    const int side = dv_shell_choose(window, action, sides, name);
    if (side >= 0)
        dv_inspector_model_set_open(get_model(window), side == 1);
}

static DvPortraitModel *get_portrait(GtkWindow *window)
{
    return dv_inspector_model_get(get_model(window))->portrait;
}

static void on_stop(GSimpleAction *action, GVariant *stopped, gpointer window)
{
    dv_portrait_model_set_stopped(get_portrait(window), g_variant_get_boolean(stopped));
}

static void on_changed(GtkWindow *window, DvViewModel *model)
{
    if (DV_IS_PORTRAIT_MODEL(model) || DV_IS_WORKSPACE_LIST(model))
        dv_shell_set_state(window, "stop-inspecting",
                           g_variant_new_boolean(dv_portrait_model_get(get_portrait(window))->is_stopped));
    if (DV_IS_INSPECTOR_MODEL(model) || DV_IS_WORKSPACE_LIST(model))
        dv_shell_set_state(
            window, "sidebar",
            g_variant_new_string(
                sides[dv_inspection_is_in_sidebar(dv_inspector_model_get(get_model(window)))]));
}

void dv_inspector_actions_add(GtkWindow *window)
{
    static const GActionEntry entries[] = {
        {.name = "inspect", .activate = on_inspect, .parameter_type = "(ii)"},
        {.name = "sidebar", .parameter_type = "s", .state = "'settings'", .change_state = on_side},
        {.name = "stop-inspecting", .state = "false", .change_state = on_stop},
    };
    dv_shell_add_actions(window, entries);
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
