/* The single keys of Explore. They are no accelerators, since entries and sliders need them too. */
#include "app/actions.h"
#include "app/model/lenses/slowly-lens.h"
#include "app/widgets.h"

/* Set on the window from a Tab until the next click. */
#define TABBING "dv-tabbing"

static bool applies(GtkEventController *controller, GtkWidget *page, GdkModifierType modifiers)
{
    GtkWidget *focus = gtk_window_get_focus(GTK_WINDOW(gtk_event_controller_get_widget(controller)));
    return gtk_widget_get_mapped(page) && !dv_key_is_taken(focus, modifiers);
}

/* Space plays, whatever was last clicked. Only a button that was reached by Tab takes it for itself. */
static gboolean on_key_first(GtkEventController *controller, guint key, guint code, GdkModifierType modifiers,
                             GtkWidget *page)
{
    GObject *window = G_OBJECT(gtk_event_controller_get_widget(controller));
    if (key == GDK_KEY_Tab || key == GDK_KEY_ISO_Left_Tab)
        g_object_set_data(window, TABBING, window);
    if (key != GDK_KEY_space || g_object_get_data(window, TABBING) || !applies(controller, page, modifiers))
        return GDK_EVENT_PROPAGATE;
    g_action_group_activate_action(G_ACTION_GROUP(window), "toggle-play", NULL);
    return GDK_EVENT_STOP;
}

static gboolean on_key_last(GtkEventController *controller, guint key, guint code, GdkModifierType modifiers,
                            GtkWidget *page)
{
    /* The first that fits the key counts. A lecturer's remote sends Page Up and Page Down. */
    static const struct {
        guint key;
        const char *action, *target;
        bool slowly, presenting, overview, enlarged; /* It holds only then */
    } keys[] = {
        {GDK_KEY_Right, "next-phase", .slowly = true},
        {GDK_KEY_Left, "previous-phase", .slowly = true},
        {GDK_KEY_Escape, "enlarge", .enlarged = true},
        {GDK_KEY_Escape, "present", .presenting = true},
        {GDK_KEY_Escape, "sidebar", .target = "settings"},
        {GDK_KEY_i, "sidebar", .target = "neuron"},
        {GDK_KEY_space, .action = "toggle-play"},
        {GDK_KEY_Right, .action = "step"},
        {GDK_KEY_Left, .action = "step-back"},
        {GDK_KEY_n, .action = "next-seed"},
        {GDK_KEY_p, .action = "previous-seed"},
        {GDK_KEY_r, .action = "restart"},
        {GDK_KEY_a, .action = "demonstrate"},
        {GDK_KEY_k, .action = "pin"},
        {GDK_KEY_u, .action = "unpin"},
        {GDK_KEY_f, .action = "enlarge"},
        {GDK_KEY_plus, "zoom-in", .overview = true},
        {GDK_KEY_equal, "zoom-in", .overview = true},
        {GDK_KEY_KP_Add, "zoom-in", .overview = true},
        {GDK_KEY_minus, "zoom-out", .overview = true},
        {GDK_KEY_KP_Subtract, "zoom-out", .overview = true},
        {GDK_KEY_0, "zoom-reset", .overview = true},
        {GDK_KEY_w, "wipe", .overview = true},
        {GDK_KEY_b, "blink", .overview = true},
        {GDK_KEY_x, "amplify-more", .overview = true},
        {GDK_KEY_Page_Down, .action = "tour-next"},
        {GDK_KEY_Page_Up, .action = "tour-back"},
        {GDK_KEY_1, "lens", .target = "overview"},
        {GDK_KEY_2, "lens", .target = "slowly"},
        {GDK_KEY_3, "lens", .target = "map"},
        {GDK_KEY_4, "lens", .target = "draw"},
        {GDK_KEY_5, "lens", .target = "why"},
        {GDK_KEY_6, "lens", .target = "network"},
        {GDK_KEY_7, "lens", .target = "hand"},
    };
    GtkWindow *window = GTK_WINDOW(gtk_event_controller_get_widget(controller));
    const DvExplore *explore = dv_explore_model_get(dv_shell_get_parts(window)->explore);
    for (gsize i = 0; applies(controller, page, modifiers) && i < G_N_ELEMENTS(keys); i++) {
        if (keys[i].key == gdk_keyval_to_lower(key) &&
            (!keys[i].slowly || explore->lens == &dv_slowly_lens_kind) &&
            (!keys[i].overview || explore->lens == &dv_overview_lens_kind) &&
            (!keys[i].enlarged || explore->enlarged) &&
            (!keys[i].presenting || dv_playback_model_get(explore->playback)->presenting)) {
            g_action_group_activate_action(G_ACTION_GROUP(window), keys[i].action,
                                           keys[i].target ? g_variant_new_string(keys[i].target) : NULL);
            return GDK_EVENT_STOP;
        }
    }
    return GDK_EVENT_PROPAGATE;
}

static void on_click(GObject *window)
{
    g_object_set_data(window, TABBING, NULL);
}

void dv_keys_add(GtkWindow *window, GtkWidget *page)
{
    GtkEventController *first = gtk_event_controller_key_new();
    GtkEventController *last = gtk_event_controller_key_new();
    GtkEventController *click = GTK_EVENT_CONTROLLER(gtk_gesture_click_new());
    gtk_event_controller_set_propagation_phase(first, GTK_PHASE_CAPTURE);
    gtk_event_controller_set_propagation_phase(click, GTK_PHASE_CAPTURE);
    g_signal_connect_object(first, "key-pressed", G_CALLBACK(on_key_first), page, 0);
    g_signal_connect_object(last, "key-pressed", G_CALLBACK(on_key_last), page, 0);
    g_signal_connect_swapped(click, "pressed", G_CALLBACK(on_click), window);
    gtk_widget_add_controller(GTK_WIDGET(window), first);
    gtk_widget_add_controller(GTK_WIDGET(window), last);
    gtk_widget_add_controller(GTK_WIDGET(window), click);
}
