/* Tags in the window, on the three models of dv_test_write_pets(). */
#include "app/harness.h"
#include "support/runs.h"
#include "support/tables.h"

static void test_explore(void)
{
    dv_test_write_pets();
    const DvTestWindow on = dv_test_window_open(dv_test_path("pets"));
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say sky");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "margin(0.5)");
    dv_test_act(on, "play");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "a gives the tag cat; the others do not");
    const int steps = dv_test_timeline(on)->position;

    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("found")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 1);
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("kept.diverge")));
    dv_test_act(on, "open-path('digits')");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("kept.diverge")));
    g_assert_cmpint(dv_test_timeline(on)->position, ==, steps);
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "a gives the tag cat; the others do not");
}

static void test_findings(void)
{
    dv_test_write_pets();
    dv_test_json("run pets --out run --step 0.3");
    const DvTestWindow on = dv_test_window_open(dv_test_path("pets"));
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("run")));
    dv_test_assert_contains(dv_test_get_text(on, "facts"), "Seed: sky\na: cat, sky\nb: sky\n");

    /* The second row's right cell holds the findings in which the dissenter gives dog. */
    GtkWidget *matrix = dv_test_find(GTK_WIDGET(on.window), "figure-matrix");
    dv_test_point(on, matrix, gtk_widget_get_width(matrix) - 10, 7.2 * dv_widget_get_em(matrix));
    dv_test_xdotool(on, "click 1");
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get_text(on, "finding-headline"), ==,
                    "a gives the tag =<dog>; the others do not");

    dv_test_act(on, "verdict(1)");
    dv_test_assert_contains(dv_test_get_notice(on), "own tag");
    GtkDropDown *verdict =
        GTK_DROP_DOWN(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "DvFindingView"), "verdict"));
    g_assert_cmpuint(g_list_model_get_n_items(gtk_drop_down_get_model(verdict)), ==, 4);
    gtk_drop_down_set_selected(verdict, 2);
    dv_test_settle(on);
    g_assert_cmpint(dv_marks_get(dv_test_review(on)->marks, "000001-0").verdict, ==, 2);
    dv_test_act(on, "replay");
    dv_test_assert_contains(dv_test_get_notice(on), "exactly");
}

static void test_assistant(void)
{
    dv_test_write_pets();
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, dv_test_format("drop(['%s', '%s', '%s'])", dv_test_path("pets/rows.csv"),
                                   dv_test_path("pets/a.onnx"), dv_test_path("pets/b.onnx")));
    g_autoptr(GtkWidget) assistant = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    GtkStringObject *task = gtk_drop_down_get_selected_item(GTK_DROP_DOWN(dv_test_find(assistant, "task")));
    g_assert_cmpstr(gtk_string_object_get_string(task), ==, "Tags");
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("made.json")));
    g_assert_true(dv_test_setup(on)->suite->task.tags);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/tags/explore-finds-a-tag-and-keeps-it", test_explore);
    g_test_add_func("/tags/a-verdict-is-about-the-findings-own-tag", test_findings);
    g_test_add_func("/tags/the-assistant-chooses-tags-for-sigmoids", test_assistant);
    return g_test_run();
}
