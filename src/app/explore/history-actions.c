/* The window's actions and keys for undo and redo. It also tells the history where each gesture begins and
 * ends, whichever widget takes it. */
#include "app/actions.h"

/* The window holds the code of the key that is down under this. */
#define HELD_KEY "dv-held-key"

/* A gesture lasts while a button, a finger or a key is down. A release can be lost to a menu or a dialog, so
 * a free move of the pointer ends one too. */
static gboolean on_event(GtkWindow *window, GdkEvent *event)
{
    const GdkModifierType buttons = GDK_BUTTON1_MASK | GDK_BUTTON2_MASK | GDK_BUTTON3_MASK;
    const GdkEventType type = gdk_event_get_event_type(event);
    const guint key = type == GDK_KEY_PRESS ? gdk_key_event_get_keycode(event) : 0;
    const bool repeats = key && key == GPOINTER_TO_UINT(g_object_get_data(G_OBJECT(window), HELD_KEY));
    const bool begins = type == GDK_BUTTON_PRESS || type == GDK_TOUCH_BEGIN || (key && !repeats);
    const bool ends = type == GDK_BUTTON_RELEASE || type == GDK_TOUCH_END || type == GDK_TOUCH_CANCEL ||
                      type == GDK_KEY_RELEASE ||
                      (type == GDK_MOTION_NOTIFY && !(gdk_event_get_modifier_state(event) & buttons));
    if (begins || ends) {
        g_object_set_data(G_OBJECT(window), HELD_KEY, GUINT_TO_POINTER(key));
        dv_history_model_mark_gesture(dv_shell_get_parts(window)->history, begins);
    }
    return GDK_EVENT_PROPAGATE;
}

static void on_changed(GtkWindow *window, DvViewModel *model)
{
    for (int direction = -1; (DV_IS_HISTORY_MODEL(model) || DV_IS_WORKSPACE_LIST(model)) && direction <= 1;
         direction += 2)
        g_simple_action_set_enabled(
            G_SIMPLE_ACTION(
                g_action_map_lookup_action(G_ACTION_MAP(window), direction < 0 ? "undo" : "redo")),
            dv_history_model_can_move(dv_shell_get_parts(window)->history, direction));
}

/* The keys are no accelerators, so that an entry can keep them for its text. */
static void add_key(GtkEventController *keys, const char *trigger, const char *action)
{
    gtk_shortcut_controller_add_shortcut(
        GTK_SHORTCUT_CONTROLLER(keys),
        gtk_shortcut_new(gtk_shortcut_trigger_parse_string(trigger), gtk_named_action_new(action)));
}

void dv_history_actions_add(GtkWindow *window)
{
    static const DvModelAction calls[] = {
        {"undo", DV_PART(history), G_CALLBACK(dv_history_model_move), .argument = -1},
        {"redo", DV_PART(history), G_CALLBACK(dv_history_model_move), .argument = 1},
    };
    dv_shell_add_model_actions(window, calls, G_N_ELEMENTS(calls));
    dv_shell_watch(window, G_CALLBACK(on_changed));

    GtkEventController *keys = gtk_shortcut_controller_new();
    add_key(keys, "<Control>z", "win.undo-drawing"); /* It comes first while it can be done */
    add_key(keys, "<Control>z", "win.undo");
    add_key(keys, "<Control><Shift>z", "win.redo");
    gtk_widget_add_controller(GTK_WIDGET(window), keys);

    GtkEventController *events = gtk_event_controller_legacy_new();
    gtk_event_controller_set_propagation_phase(events, GTK_PHASE_CAPTURE);
    g_signal_connect_swapped(events, "event", G_CALLBACK(on_event), window);
    gtk_widget_add_controller(GTK_WIDGET(window), events);
}
