/* The window's actions for the Coverage page. */
#include "app/actions.h"
#include "app/model/surveyor.h"
#include "app/option-row.h"

static void on_measure(GSimpleAction *action, GVariant *parameter, gpointer surveyor)
{
    dv_surveyor_start(surveyor);
}

static void on_stop(GSimpleAction *action, GVariant *parameter, gpointer surveyor)
{
    dv_surveyor_stop(surveyor);
}

static void on_next(GSimpleAction *action, GVariant *parameter, gpointer surveyor)
{
    dv_surveyor_choose_uncovered(surveyor);
}

static void on_pursue(GSimpleAction *action, GVariant *parameter, gpointer surveyor)
{
    dv_surveyor_send_explore(surveyor);
}

void dv_actions_add_coverage(GActionMap *map, DvSession *session)
{
    static const GActionEntry entries[] = {
        {.name = "start-survey", .activate = on_measure},
        {.name = "stop-survey", .activate = on_stop},
        {.name = "next-uncovered", .activate = on_next},
        {.name = "pursue-neuron", .activate = on_pursue},
    };
    DvSurveyor *surveyor = dv_session_get_state(session)->surveyor;
    g_action_map_add_action_entries(map, entries, G_N_ELEMENTS(entries), surveyor);
    dv_option_actions_add(map, session, &surveyor->options, "survey");
}
