/* The actions of Explore's lenses, and of presenting. */
#include "app/actions.h"
#include "base/text.h"

/* A digit's stroke is about this share of its image's side, from its middle to its edge. */
#define STROKE_RADIUS 0.042

/* -1 after a notice. */
static int choose(DvSession *session, GSimpleAction *action, const char *const *names, GVariant *name)
{
    const int index = dv_text_index(names, g_variant_get_string(name, NULL));
    g_autofree char *list = dv_text_join(names);
    if (index < 0)
        dv_session_notify(session, _("“%s” cannot be “%s”. Choose from: %s."),
                          g_action_get_name(G_ACTION(action)), g_variant_get_string(name, NULL), list);
    return index;
}

static void on_lens(GSimpleAction *action, GVariant *name, gpointer session)
{
    const int lens = choose(session, action, dv_lens_names, name);
    if (lens >= 0)
        dv_session_set_lens(session, lens);
}

static void on_phase(GSimpleAction *action, GVariant *name, gpointer session)
{
    const int phase = choose(session, action, dv_phase_names, name);
    if (phase >= 0)
        dv_session_set_phase(session, phase);
}

static void on_step_phase(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    if (dv_session_get_state(session)->lens != DV_LENS_SLOWLY)
        dv_session_set_lens(session, DV_LENS_SLOWLY);
    else
        dv_session_step_phase(session,
                              g_str_equal(g_action_get_name(G_ACTION(action)), "next-phase") ? 1 : -1);
}

static void on_toy(GSimpleAction *action, GVariant *inputs, gpointer session)
{
    double speed = 0;
    double distance = 0;
    g_variant_get(inputs, "(dd)", &speed, &distance);
    dv_session_try_toy(session, speed, distance);
}

static void on_forget_toy(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_forget_toy(session);
}

/* A white line through points that are given as shares of the image's sides. */
static void on_stroke(GSimpleAction *action, GVariant *points, gpointer session)
{
    const DvSuite *suite = dv_session_get_state(session)->suite;
    for (gsize i = 0; suite && i < g_variant_n_children(points); i++) {
        double from[2];
        double to[2];
        const DvShape shape = suite->input;
        g_variant_get_child(points, i - (i > 0), "(dd)", &from[0], &from[1]);
        g_variant_get_child(points, i, "(dd)", &to[0], &to[1]);
        dv_session_stroke(session, (DvBrush){STROKE_RADIUS * MAX(shape.width, shape.height), {255, 255, 255}},
                          from[0] * shape.width, from[1] * shape.height, to[0] * shape.width,
                          to[1] * shape.height);
    }
}

static void on_reset_drawing(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_reset_sketch(session, g_str_equal(g_action_get_name(G_ACTION(action)), "clear-drawing"));
}

static void on_use_drawing(GSimpleAction *action, GVariant *parameter, gpointer session)
{
    dv_session_keep_sketch(session);
}

static void on_present(GSimpleAction *action, GVariant *wanted, gpointer session)
{
    dv_session_present(session, g_variant_get_boolean(wanted));
}

static void on_demonstrate(GSimpleAction *action, GVariant *wanted, gpointer session)
{
    dv_session_demonstrate(session, g_variant_get_boolean(wanted));
}

static void on_changed(GActionMap *map, DvChanges changes, DvSession *session)
{
    const DvState *state = dv_session_get_state(session);
    dv_actions_set_state(map, "lens", g_variant_new_string(dv_lens_names[state->lens]));
    dv_actions_set_state(map, "phase", g_variant_new_string(dv_phase_names[state->phase]));
    dv_actions_set_state(map, "present", g_variant_new_boolean(state->presenting));
    dv_actions_set_state(map, "demonstrate", g_variant_new_boolean(state->demonstrating));
}

void dv_actions_add_teaching(GActionMap *map, DvSession *session)
{
    static const GActionEntry entries[] = {
        {.name = "lens", .parameter_type = "s", .state = "'overview'", .change_state = on_lens},
        {.name = "phase", .parameter_type = "s", .state = "'forward'", .change_state = on_phase},
        {.name = "next-phase", .activate = on_step_phase},
        {.name = "previous-phase", .activate = on_step_phase},
        {.name = "toy", .activate = on_toy, .parameter_type = "(dd)"},
        {.name = "forget-toy", .activate = on_forget_toy},
        {.name = "stroke", .activate = on_stroke, .parameter_type = "a(dd)"},
        {.name = "clear-drawing", .activate = on_reset_drawing},
        {.name = "reset-drawing", .activate = on_reset_drawing},
        {.name = "use-drawing", .activate = on_use_drawing},
        {.name = "present", .state = "false", .change_state = on_present},
        {.name = "demonstrate", .state = "false", .change_state = on_demonstrate},
    };
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), session);
    g_signal_connect_object(session, "changed", G_CALLBACK(on_changed), map, G_CONNECT_SWAPPED);
}
