/* The window for those who use no pointer, a screen reader, large type or a right-to-left language. */
#include "app/harness.h"
#include "app/model/lenses/map-lens.h"

typedef void (*Check)(DvTestWindow on, const char *view);

/* Calls `check` on every page and lens. */
static void visit_all(Check check)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_act(on, "sweep-seeds(2)");
    for (const char *const *view =
             (const char *const[]){"lens('overview')", "lens('slowly')", "lens('map')", "lens('draw')",
                                   "lens('toy')", "page('tune')", "page('findings')", "page('coverage')",
                                   "page('improve')", NULL};
         *view; view++) {
        dv_test_send(on, *view);
        if (strstr(*view, "map")) {
            DV_TEST_UNTIL(dv_map_lens_get(dv_test_lens(on, &dv_map_lens_kind))->map);
            dv_test_draw(on);
        } else {
            dv_test_settle(on);
        }
        check(on, *view);
    }
}

/* Those that are on screen, parents first. */
static void list_widgets(GtkWidget *widget, GPtrArray *list)
{
    if (!gtk_widget_get_mapped(widget))
        return;
    g_ptr_array_add(list, widget);
    for (GtkWidget *child = gtk_widget_get_first_child(widget); child;
         child = gtk_widget_get_next_sibling(child))
        list_widgets(child, list);
}

static GPtrArray *list_shown(DvTestWindow on)
{
    GPtrArray *list = g_ptr_array_new();
    list_widgets(
        gtk_widget_get_ancestor(dv_test_find(GTK_WIDGET(on.window), "AdwViewStack"), ADW_TYPE_TOAST_OVERLAY),
        list);
    return list;
}

static bool has_name(GtkWidget *widget)
{
    return gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_LABEL) ||
           gtk_test_accessible_has_relation(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_RELATION_LABELLED_BY);
}

/* A picture in a button or a gallery is named by what holds it. */
static void check_names(DvTestWindow on, const char *view)
{
    g_autoptr(GPtrArray) widgets = list_shown(on);
    for (guint i = 0; i < widgets->len; i++) {
        GtkWidget *widget = widgets->pdata[i];
        GtkWidget *parent = gtk_widget_get_parent(widget);
        const bool is_held = (GTK_IS_BUTTON(parent) || gtk_widget_get_ancestor(widget, GTK_TYPE_GRID_VIEW)) &&
                             has_name(parent);
        const bool is_drawn =
            GTK_IS_DRAWING_AREA(widget) && !is_held &&
            !gtk_test_accessible_has_role(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_ROLE_PRESENTATION);
        const bool is_wordless = GTK_IS_RANGE(widget) || GTK_IS_ENTRY(widget) || GTK_IS_SWITCH(widget) ||
                                 (GTK_IS_BUTTON(widget) && gtk_button_get_icon_name(GTK_BUTTON(widget)));
        if ((is_drawn || is_wordless) && !has_name(widget) && !GTK_IS_SCROLLBAR(parent))
            g_error("%s: %s in %s has no name", view, gtk_widget_get_name(widget),
                    gtk_widget_get_name(parent));
        if (is_drawn && gtk_widget_get_height(widget) > 0 &&
            !gtk_test_accessible_has_property(GTK_ACCESSIBLE(widget), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION))
            g_error("%s: %s in %s has no summary", view, gtk_widget_get_name(widget),
                    gtk_widget_get_name(parent));
    }
}

static void test_names(void)
{
    visit_all(check_names);
}

static void check_tabbing(DvTestWindow on, const char *view)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    gtk_window_set_focus(on.window, NULL);
    for (int press = 0; press < 200; press++) {
        g_signal_emit_by_name(on.window, "move-focus", GTK_DIR_TAB_FORWARD);
        for (GtkWidget *widget = gtk_window_get_focus(on.window); widget;
             widget = gtk_widget_get_parent(widget))
            g_hash_table_add(reached, widget);
    }
    gtk_window_set_focus(on.window, NULL);
    g_autoptr(GPtrArray) widgets = list_shown(on);
    for (guint i = 0; i < widgets->len; i++) {
        GtkWidget *widget = widgets->pdata[i];
        const bool is_control = GTK_IS_BUTTON(widget) || GTK_IS_SCALE(widget) || GTK_IS_ENTRY(widget) ||
                                GTK_IS_SWITCH(widget) ||
                                (GTK_IS_DRAWING_AREA(widget) && gtk_widget_get_focusable(widget));
        if (is_control && gtk_widget_is_sensitive(widget) && !g_hash_table_contains(reached, widget))
            g_error("%s: Tab does not reach %s in %s", view, gtk_widget_get_name(widget),
                    gtk_widget_get_name(gtk_widget_get_parent(widget)));
    }
}

static void test_tabbing(void)
{
    visit_all(check_tabbing);
}

static void check_fit(DvTestWindow on, const char *view)
{
    g_test_message("%s", view);
    GtkWidget *content = adw_application_window_get_content(ADW_APPLICATION_WINDOW(on.window));
    g_assert_cmpint(dv_widget_measure_least(content, GTK_ORIENTATION_HORIZONTAL), <=, 1356);
    g_assert_cmpint(dv_widget_measure_least(content, GTK_ORIENTATION_VERTICAL), <=, 758);
}

/* GNOME's Large Text is 1.25 times the usual. */
static void test_large_and_mirrored(void)
{
    gtk_widget_set_default_direction(GTK_TEXT_DIR_RTL);
    g_object_set(gtk_settings_get_default(), "gtk-xft-dpi", 120 * 1024, NULL);
    visit_all(check_fit);
    g_object_set(gtk_settings_get_default(), "gtk-xft-dpi", 96 * 1024, NULL);
    gtk_widget_set_default_direction(GTK_TEXT_DIR_LTR);
}

int main(int argc, char **argv)
{
    g_setenv("GTK_A11Y", "test", true); /* Under "none", widgets keep no names */
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/access/every-drawing-has-a-name-and-a-summary", test_names);
    g_test_add_func("/access/tab-reaches-every-control", test_tabbing);
    g_test_add_func("/access/every-page-fits-a-small-screen-in-large-type-from-right-to-left",
                    test_large_and_mirrored);
    return g_test_run();
}
