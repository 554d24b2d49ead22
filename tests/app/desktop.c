/* The window as a part of a desktop: what it remembers, its dialogs, and its language. */
#include <libintl.h>
#include <locale.h>

#include "app/harness.h"
#include "app/preferences.h"
#include "support/runs.h"

/* As a start with no arguments does. */
static DvTestWindow launch(void)
{
    g_application_activate(g_application_get_default());
    GtkWindow *window = gtk_application_get_active_window(GTK_APPLICATION(g_application_get_default()));
    const DvTestWindow on = dv_test_window_watch(window);
    dv_test_settle(on);
    return on;
}

static bool offers_tour(DvTestWindow on)
{
    return gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "DvTourBar"));
}

static void test_memory(void)
{
    g_autoptr(GSettings) preferences = dv_preferences_open(NULL);
    DvTestWindow on = launch();
    g_assert_true(offers_tour(on));
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_write_suite("own", "15", "")));
    dv_test_act(on, "lambda2(2.5)");
    gtk_window_set_default_size(on.window, 1200, 700);
    DV_TEST_UNTIL(gtk_widget_get_width(GTK_WIDGET(on.window)) <= 1200);
    dv_test_window_close(on);

    on = launch();
    g_assert_false(offers_tour(on));
    g_assert_cmpint(dv_test_setup(on)->suite->n_models, ==, 2);
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "2.5");
    g_assert_cmpint(ABS(gtk_widget_get_width(GTK_WIDGET(on.window)) - 1200), <=, 24); /* Its frame */
    g_settings_set_boolean(preferences, "live-preview", FALSE);
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get(on, "live-preview"), ==, "false");
    dv_test_window_close(on);

    g_assert_cmpint(remove(dv_test_path("own/suite.json")), ==, 0);
    on = launch();
    g_assert_cmpstr(dv_test_setup(on)->suite->bundled, ==, "digits");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), !=, "2.5");
    dv_test_window_close(on);

    g_settings_set(preferences, "last", "(ss)", "pdf", "{\"lambda1\": ");
    on = launch();
    g_assert_cmpstr(dv_test_setup(on)->suite->bundled, ==, "pdf");
    dv_test_window_close(on);
}

static GtkWindow *open_dialog(DvTestWindow on, const char *action)
{
    GListModel *windows = gtk_window_get_toplevels();
    g_action_group_activate_action(G_ACTION_GROUP(g_application_get_default()), action, NULL);
    g_autoptr(GtkWindow) dialog = g_list_model_get_item(windows, g_list_model_get_n_items(windows) - 1);
    g_assert_true(gtk_window_get_transient_for(dialog) == on.window);
    dv_test_settle(on);
    return dialog; /* GTK holds it until it is destroyed */
}

static void test_preferences(void)
{
    const DvTestWindow on = launch();
    GtkWindow *dialog = open_dialog(on, "preferences");
    adw_combo_row_set_selected(ADW_COMBO_ROW(dv_test_find(GTK_WIDGET(dialog), "AdwComboRow")), 2);
    gtk_spin_button_set_value(GTK_SPIN_BUTTON(dv_test_find(GTK_WIDGET(dialog), "GtkSpinButton")), 9);
    dv_test_settle(on);
    g_assert_true(adw_style_manager_get_dark(adw_style_manager_get_default()));
    g_assert_cmpfloat(dv_test_timeline(on)->playback->rest_seconds, ==, 9);
    gtk_window_destroy(dialog);
    dv_test_window_close(on);
}

/* `language` may be NULL, for English again. */
static void speak(const char *language)
{
    g_setenv("LANGUAGE", language ? language : "", true);
    g_assert_nonnull(setlocale(LC_ALL, language ? "de_DE.UTF-8" : "C.UTF-8"));
    bindtextdomain(GETTEXT_PACKAGE, DV_BUILD_DIR "/po");
    bind_textdomain_codeset(GETTEXT_PACKAGE, "UTF-8");
    textdomain(GETTEXT_PACKAGE);
}

static void test_german(void)
{
    g_assert_cmpint(
        dv_test_shell("localedef -i de_DE -f UTF-8 '%s'", dv_test_path("locales/de_DE.UTF-8")).status, ==, 0);
    g_setenv("LOCPATH", dv_test_path("locales"), true);
    speak("de");
    const DvTestWindow on = dv_test_window_open("digits");
    GtkWidget *entry = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "threshold"), "GtkEntry");
    g_assert_cmpstr(gtk_editable_get_text(GTK_EDITABLE(entry)), ==, "0,25");
    gtk_editable_set_text(GTK_EDITABLE(entry), "0,5");
    g_signal_emit_by_name(entry, "activate");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "Schritt");
    g_assert_true(g_regex_match_simple("\\d,\\d\\d", dv_test_get_text(on, "detail"), 0, 0));

    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("run")));
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("saved.diverge")));
    dv_test_act(on, dv_test_format("export-as(('explored', 'csv', '%s'))", dv_test_path("table.csv")));
    dv_test_act(on, "lesson('3-step')");
    dv_test_assert_contains(dv_test_get_text(on, "say"), "Gewichte");
    speak(NULL);
    g_unsetenv("LOCPATH");

    g_assert_cmpfloat(dv_test_number(dv_test_read_json("run/run.json"), "settings.threshold"), ==, 0.5);
    g_assert_cmpfloat(dv_test_number(dv_test_read_json("saved.diverge"), "settings.threshold"), ==, 0.5);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, 1);
    g_assert_cmpint(dv_test_cli("export run --out english.csv").status, ==, 0);
    g_assert_cmpstr(dv_test_shell("tail -1 table.csv | grep -o '[0-9]\\.[0-9]' | wc -l").out, ==,
                    dv_test_shell("tail -1 english.csv | grep -o '[0-9]\\.[0-9]' | wc -l").out);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/desktop/remembers-its-size-suite-and-settings-and-offers-the-tour-once", test_memory);
    g_test_add_func("/desktop/preferences-act-at-once", test_preferences);
    g_test_add_func("/desktop/in-german-the-window-has-commas-and-its-files-have-points", test_german);
    return g_test_run();
}
