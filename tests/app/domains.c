/* Values, features and downloads in the window. */
#include "app/assistant/assistant-actions.h"
#include "app/download-dialog.h"
#include "app/findings/gallery.h"
#include "app/harness.h"
#include "support/runs.h"
#include "support/server.h"
#include "support/tables.h"

static bool shows(DvTestWindow on, const char *name)
{
    return gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), name));
}

static GtkWidget *find_in_dialog(const char *name)
{
    g_autoptr(GtkWidget) dialog = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    g_assert_nonnull(dialog);
    return dv_test_find(dialog, name);
}

static const char *read_dialog(const char *name)
{
    return gtk_label_get_text(GTK_LABEL(find_in_dialog(name)));
}

static void test_suite(gconstpointer name)
{
    const DvTestWindow on = dv_test_window_open(name);
    const DvSuite *suite = dv_test_setup(on)->suite;
    g_assert_true(shows(on, "changes") == (suite->features != NULL));
    g_assert_true(shows(on, "now") == !suite->features);
    g_assert_true(shows(on, "gap") == suite->task.regress);
    g_assert_true(shows(on, "additions") == g_str_equal(name, "android"));

    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
    const int steps = dv_test_timeline(on)->position;
    dv_test_act(on, "page('findings')");
    DV_TEST_UNTIL(dv_gallery_is_complete(DV_GALLERY(dv_test_find(GTK_WIDGET(on.window), "DvGallery"))));
    dv_test_assert_contains(dv_test_get_text(on, "facts"), suite->seeds_are);
    dv_test_act(on, "verdict(1)");
    dv_test_act(on, "replay");
    dv_test_assert_contains(dv_test_get_notice(on), "exactly");

    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("found")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 1);
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("kept.diverge")));
    dv_test_act(on, "open-path('digits')");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("kept.diverge")));
    g_assert_cmpint(dv_test_timeline(on)->position, ==, steps);
    g_assert_cmpint(dv_test_shown(on)->ascent->state, ==, DV_ASCENT_FOUND);

    dv_test_send(on, "sweep-seeds(1)");
    dv_test_act(on, "max-steps(3)");
    dv_test_act(on, "page('tune')");
    g_assert_cmpfloat(dv_sweep_model_get(dv_test_parts(on)->sweep)->plot.result->done, ==, 1);
}

static void test_gap(void)
{
    const DvTestWindow on = dv_test_window_open(dv_test_write_values());
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "The models are within 0.100 of each other");
    dv_test_act(on, "gap(0.05)");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "b.onnx is 0.100 above the true value");

    /* A gap that narrows on the way gives a finding that verifies. */
    dv_test_act(on, "gap(2.0)");
    dv_test_act(on, "step");
    dv_test_act(on, "gap(0.05)");
    dv_test_act(on, "play");
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("found")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 1);
}

static void test_assistant(void)
{
    dv_test_write_loans();
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, dv_test_format("drop(['%s', '%s', '%s'])", dv_test_path("loans/rows.csv"),
                                   dv_test_path("loans/a.onnx"), dv_test_path("loans/b.onnx")));
    dv_test_assert_contains(read_dialog("status"), "Ready, with 4 seeds");

    gtk_drop_down_set_selected(GTK_DROP_DOWN(find_in_dialog("rule-3-use")), DV_USE_NONE);
    dv_test_settle(on);
    dv_test_assert_contains(read_dialog("status"), "takes 5 values, and 4 columns");
    dv_test_act(on, "feature-rule(('stamp', 'use', 'feature'))");
    gtk_drop_down_set_selected(GTK_DROP_DOWN(find_in_dialog("rule-0-may")), DV_MAY_INCREASE);
    gtk_editable_set_text(GTK_EDITABLE(find_in_dialog("search")), "DEBT");
    gtk_editable_set_text(GTK_EDITABLE(find_in_dialog("rule-0-max")), "7,5");
    g_signal_emit_by_name(find_in_dialog("rule-0-max"), "activate");
    dv_test_settle(on);
    gtk_editable_set_text(GTK_EDITABLE(find_in_dialog("search")), "");
    gtk_editable_set_text(GTK_EDITABLE(find_in_dialog("rule-2-group")), "home");
    g_signal_emit_by_name(find_in_dialog("rule-2-group"), "activate");
    dv_test_settle(on);

    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("loans/made.json")));
    const DvFeatures *features = dv_test_setup(on)->suite->features;
    g_assert_cmpint(features->all[0].may, ==, DV_MAY_INCREASE);
    g_assert_cmpfloat(features->all[1].high, ==, 7.5);
    g_assert_cmpstr(features->all[2].group, ==, "home");
    g_assert_cmpstr(dv_test_setup(on)->suite->classes[1], ==, "yes");
}

static void test_download(void)
{
    dv_test_write_loans();
    g_setenv("DIVERGE_DOWNLOADS", dv_test_path("cache"), true);
    const DvTestServer *server = dv_test_server_start(dv_test_read_bytes(dv_test_path("loans/rows.csv")));
    const char *manifest = dv_test_write_json(
        "loans/downloads.json",
        dv_test_format(
            "{'format': 1, 'title': '<b>Loans', 'licence': 'CC0', 'seeds': 'downloads:real.csv', 'files': "
            "[{'path': 'real.csv', 'url': '%s/wrong/file', 'bytes': %zu, 'sha256': '%s'}]}",
            server->address, g_bytes_get_size(server->file), server->sha256));
    const DvTestWindow on = dv_test_window_open(dv_test_path("loans"));
    dv_test_act(on, "download");
    dv_test_assert_contains(read_dialog("terms"), "Licence: CC0");
    g_assert_cmpint(server->requests, ==, 0);
    g_signal_emit_by_name(find_in_dialog("start"), "clicked");
    dv_test_settle(on);
    dv_test_assert_contains(read_dialog("failure"), "wrong SHA-256");
    dv_test_act(on, "cancel-download");

    dv_test_edit(manifest, "/wrong/", "/good/");
    dv_test_act(on, "download");
    dv_test_act(on, "start-download");
    g_assert_cmpstr(dv_seeds_get_source(dv_test_setup(on)->seeds)->path, ==, dv_test_path("cache/real.csv"));
    g_assert_null(dv_download_model_get(dv_download_get_model(on.window))->manifest);

    /* The photos say what they need, and what is open stays. */
    dv_test_act(on, "open-path('photos')");
    dv_test_assert_contains(read_dialog("terms"), "149.3");
    g_assert_nonnull(dv_test_setup(on)->suite->features);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_data_func("/domains/driving-has-its-view-and-all-that-digits-have", "driving", test_suite);
    g_test_add_data_func("/domains/so-does-pdf", "pdf", test_suite);
    g_test_add_data_func("/domains/so-does-android", "android", test_suite);
    g_test_add_func("/domains/the-gap-acts-at-once", test_gap);
    g_test_add_func("/domains/the-assistant-makes-a-suite-of-a-csv-file", test_assistant);
    g_test_add_func("/domains/a-download-gives-its-terms-first-and-then-opens", test_download);
    return g_test_run();
}
