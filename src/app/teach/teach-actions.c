/* The window's actions for Explore's lenses, and for presenting. */
#include "app/actions.h"
#include "app/documents.h"
#include "app/model/lenses/hand-lens.h"
#include "app/model/lenses/sketch-lens.h"
#include "app/model/lenses/slowly-lens.h"
#include "app/model/lenses/toy-lens.h"

/* A digit's stroke is about this share of its image's side, from its middle to its edge. */
#define STROKE_RADIUS 0.042

static gpointer get_lens(GtkWindow *window, const DvLensKind *kind)
{
    return dv_explore_model_get_lens(dv_shell_get_parts(window)->explore, kind);
}

static void on_lens(GSimpleAction *action, GVariant *name, gpointer window)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (int i = 0; dv_lens_kinds[i]; i++)
        g_strv_builder_add(builder, dv_lens_kinds[i]->name);
    g_auto(GStrv) names = g_strv_builder_end(builder);
    const int lens = dv_shell_choose(window, action, (const char *const *)names, name);
    if (lens >= 0)
        dv_explore_model_set_lens(dv_shell_get_parts(window)->explore, dv_lens_kinds[lens]);
}

static void on_phase(GSimpleAction *action, GVariant *name, gpointer window)
{
    const int phase = dv_shell_choose(window, action, dv_phase_names, name);
    if (phase >= 0)
        dv_slowly_lens_set_phase(get_lens(window, &dv_slowly_lens_kind), phase);
}

static void step_phase(DvExploreModel *explore, int direction)
{
    if (dv_explore_model_get(explore)->lens != &dv_slowly_lens_kind)
        dv_explore_model_set_lens(explore, &dv_slowly_lens_kind);
    else
        dv_slowly_lens_step(dv_explore_model_get_lens(explore, &dv_slowly_lens_kind), direction);
}

static void on_toy(GSimpleAction *action, GVariant *inputs, gpointer window)
{
    double speed = 0;
    double distance = 0;
    g_variant_get(inputs, "(dd)", &speed, &distance);
    dv_toy_lens_try(get_lens(window, &dv_toy_lens_kind), speed, distance);
}

static void forget_toy(DvExploreModel *explore)
{
    dv_toy_lens_forget(dv_explore_model_get_lens(explore, &dv_toy_lens_kind));
}

/* To draw is to want that lens. */
static DvSketchLens *take_pen(DvExploreModel *explore)
{
    dv_explore_model_set_lens(explore, &dv_sketch_lens_kind);
    return dv_explore_model_get_lens(explore, &dv_sketch_lens_kind);
}

/* A white line through points that are given as shares of the image's sides. */
static void on_stroke(GSimpleAction *action, GVariant *points, gpointer window)
{
    const DvSuite *suite = dv_shell_get_setup(window)->suite;
    if (suite)
        dv_sketch_lens_mark(take_pen(dv_shell_get_parts(window)->explore));
    for (gsize i = 0; suite && i < g_variant_n_children(points); i++) {
        double from[2];
        double to[2];
        const DvShape shape = suite->input;
        g_variant_get_child(points, i - (i > 0), "(dd)", &from[0], &from[1]);
        g_variant_get_child(points, i, "(dd)", &to[0], &to[1]);
        dv_sketch_lens_stroke(take_pen(dv_shell_get_parts(window)->explore),
                              (DvBrush){STROKE_RADIUS * MAX(shape.width, shape.height), {255, 255, 255}},
                              from[0] * shape.width, from[1] * shape.height, to[0] * shape.width,
                              to[1] * shape.height);
    }
}

static void reset_drawing(DvExploreModel *explore, bool blank)
{
    dv_sketch_lens_reset(take_pen(explore), blank);
}

static void undo_drawing(DvExploreModel *explore)
{
    dv_sketch_lens_undo(take_pen(explore));
}

static void on_drawing_kept(gpointer window, const char *folder)
{
    dv_explore_model_set_lens(dv_shell_get_parts(window)->explore, &dv_overview_lens_kind);
    if (folder)
        dv_documents_open(window, dv_suite_get_address(dv_shell_get_setup(window)->suite), folder);
}

static void on_use_drawing(GSimpleAction *action, GVariant *parameter, gpointer window)
{
    dv_sketch_lens_keep(take_pen(dv_shell_get_parts(window)->explore), on_drawing_kept, window);
}

/* To move a handle is to want that lens. */
static DvHandLens *take_handles(DvExploreModel *explore)
{
    dv_explore_model_set_lens(explore, &dv_hand_lens_kind);
    return dv_explore_model_get_lens(explore, &dv_hand_lens_kind);
}

static void on_handle(GSimpleAction *action, GVariant *pair, gpointer window)
{
    int handle = 0;
    double value = 0;
    g_variant_get(pair, "(id)", &handle, &value);
    dv_hand_lens_set(take_handles(dv_shell_get_parts(window)->explore), handle, value);
}

static void reset_handles(DvExploreModel *explore)
{
    dv_hand_lens_reset(take_handles(explore));
}

static void on_present(GSimpleAction *action, GVariant *wanted, gpointer window)
{
    if (g_variant_get_boolean(wanted))
        dv_shell_turn(window, "explore");
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(window), presenting, g_variant_get_boolean(wanted));
}

static void on_demonstrate(GSimpleAction *action, GVariant *wanted, gpointer window)
{
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(window), demonstrating, g_variant_get_boolean(wanted));
}

static void on_changed(GtkWindow *window)
{
    const DvPlayback *playback = dv_playback_model_get(dv_shell_get_playback(window));
    const DvPhase phase = dv_slowly_lens_get(get_lens(window, &dv_slowly_lens_kind))->phase;
    dv_shell_set_state(
        window, "lens",
        g_variant_new_string(dv_explore_model_get(dv_shell_get_parts(window)->explore)->lens->name));
    g_simple_action_set_enabled(
        G_SIMPLE_ACTION(g_action_map_lookup_action(G_ACTION_MAP(window), "undo-drawing")),
        dv_sketch_lens_can_undo(get_lens(window, &dv_sketch_lens_kind)));
    dv_shell_set_state(window, "phase", g_variant_new_string(dv_phase_names[phase]));
    dv_shell_set_state(window, "present", g_variant_new_boolean(playback->presenting));
    dv_shell_set_state(window, "demonstrate", g_variant_new_boolean(playback->demonstrating));
}

void dv_lens_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"next-phase", DV_PART(explore), G_CALLBACK(step_phase), .argument = 1},
        {"previous-phase", DV_PART(explore), G_CALLBACK(step_phase), .argument = -1},
        {"forget-toy", DV_PART(explore), .call = G_CALLBACK(forget_toy)},
        {"reset-handles", DV_PART(explore), .call = G_CALLBACK(reset_handles)},
        {"undo-drawing", DV_PART(explore), .call = G_CALLBACK(undo_drawing)},
        {"clear-drawing", DV_PART(explore), G_CALLBACK(reset_drawing), .argument = true},
        {"reset-drawing", DV_PART(explore), G_CALLBACK(reset_drawing), .argument = false},
    };
    static const GActionEntry entries[] = {
        {.name = "lens", .parameter_type = "s", .state = "'overview'", .change_state = on_lens},
        {.name = "phase", .parameter_type = "s", .state = "'forward'", .change_state = on_phase},
        {.name = "toy", .activate = on_toy, .parameter_type = "(dd)"},
        {.name = "stroke", .activate = on_stroke, .parameter_type = "a(dd)"},
        {.name = "handle", .activate = on_handle, .parameter_type = "(id)"},
        {.name = "use-drawing", .activate = on_use_drawing},
        {.name = "present", .state = "false", .change_state = on_present},
        {.name = "demonstrate", .state = "false", .change_state = on_demonstrate},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_add_actions(window, entries);
    dv_shell_watch(window, G_CALLBACK(on_changed));
}
