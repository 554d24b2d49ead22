/* The window's actions for the Network lens. */
#include "app/actions.h"
#include "app/model/lenses/network-lens.h"

/* To act on it is to want that lens. */
static DvNetworkLens *turn_to_lens(DvExploreModel *explore)
{
    dv_explore_model_set_lens(explore, &dv_network_lens_kind);
    return dv_explore_model_get_lens(explore, &dv_network_lens_kind);
}

static void on_open_layer(GSimpleAction *action, GVariant *pair, gpointer window)
{
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    int model = 0;
    int layer = 0;
    g_variant_get(pair, "(ii)", &model, &layer);
    if (!suite || model < 0 || model >= suite->n_models || layer < 0 ||
        layer >= suite->models[model].layers->n_layers) {
        dv_shell_notify(window, _("There is no layer %d in model %d."), layer, model);
        return;
    }
    dv_network_lens_open(
        turn_to_lens(dv_shell_get_parts(window)->explore),
        (DvBlockId){model, dv_block_tree_find_layer(dv_suite_get_blocks(suite, model), layer)});
    dv_shell_turn(window, "explore");
}

static void close_layer(DvExploreModel *explore)
{
    dv_network_lens_close(dv_explore_model_get_lens(explore, &dv_network_lens_kind));
}

static void unfold_all(DvExploreModel *explore, bool all)
{
    dv_network_lens_unfold_all(turn_to_lens(explore), all);
}

void dv_network_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"close-layer", DV_PART(explore), .call = G_CALLBACK(close_layer)},
        {"unfold-blocks", DV_PART(explore), G_CALLBACK(unfold_all), .argument = true},
        {"fold-blocks", DV_PART(explore), G_CALLBACK(unfold_all), .argument = false},
    };
    static const GActionEntry entries[] = {
        {.name = "open-layer", .activate = on_open_layer, .parameter_type = "(ii)"},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
}
