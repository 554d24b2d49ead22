/* Each suite's own findings and settings, and results that follow what they were made from. */
#include "app/harness.h"
#include "support/runs.h"

static void act_all(DvTestWindow on, const char *const *actions)
{
    for (; *actions; actions++)
        dv_test_act(on, *actions);
}

#define ACT(on, ...) act_all(on, (const char *const[]){__VA_ARGS__, NULL})

static const char *open_path(const char *name)
{
    return dv_test_format("open-path('%s')", dv_test_path(name));
}

static guint count_windows(void)
{
    return g_list_model_get_n_items(gtk_window_get_toplevels());
}

static void test_own_findings(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    ACT(on, "first(4)", "constraint('free')", dv_test_format("start-campaign-in('%s')", dv_test_path("run")));
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "4 findings");

    ACT(on, "open-path('pdf')");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "");
    ACT(on, "page('improve')");
    g_assert_cmpstr(dv_test_get_text(on, "improve-headline"), ==, "Retraining needs findings");

    ACT(on, "open-path('digits')");
    g_assert_cmpstr(dv_test_get_text(on, "improve-headline"), ==, "Retrain a model with 4 findings");
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'free'");

    /* A run's folder goes to its own suite. */
    ACT(on, "open-path('pdf')", open_path("run"));
    g_assert_cmpstr(gtk_window_get_title(on.window), ==, "Digits – Diverge");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "4 findings");
}

static void test_foreign_run(void)
{
    dv_test_write_suite("gone", "14", "");
    dv_test_json("run gone --first 3 --constraint free --out run");
    g_assert_cmpint(dv_test_shell("rm -r gone").status, ==, 0);
    const DvTestWindow on = dv_test_window_open("digits");
    ACT(on, open_path("run"));
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "3 findings");
    ACT(on, "page('improve')");
    g_assert_cmpstr(dv_test_get_text(on, "improve-headline"), ==, "Retraining needs findings");
}

static void test_closing(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    ACT(on, "play", "open-path('pdf')");
    g_assert_cmpuint(count_windows(), ==, 1);
    ACT(on, "play", "open-path('android')");

    /* It asks about both hidden suites, and a Cancel takes back the Discard before it. */
    gtk_window_close(on.window);
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'rules'");
    dv_test_answer("unsaved-dialog", "_Discard");
    g_assert_cmpstr(gtk_window_get_title(on.window), ==, "Digits – Diverge");
    dv_test_answer("unsaved-dialog", "_Cancel");
    ACT(on, dv_test_format("export-to('%s')", dv_test_path("digits")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify ./digits"), "confirmed"), ==, 1);

    g_autoptr(GtkWindow) window = g_object_ref(on.window);
    gtk_window_close(window);
    g_assert_true(gtk_widget_get_visible(GTK_WIDGET(window)));
    dv_test_answer("unsaved-dialog", "_Discard");
    g_assert_false(gtk_widget_get_visible(GTK_WIDGET(window)));
}

static void test_growing_seeds(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const char *stroke = "stroke([(0.5, 0.17), (0.5, 0.83)])";
    ACT(on, dv_test_format("open-path('%s')", dv_test_write_suite("small", "14", "")));
    ACT(on, "clear-drawing", stroke, "use-drawing", "survey-count('1')", "max-steps(2)", "page('coverage')");
    dv_test_assert_contains(dv_test_get_text(on, "coverage-headline"), "1 input covers");
    ACT(on, "page('explore')", "stroke([(0.3, 0.17), (0.5, 0.17)])", "use-drawing", "page('coverage')");
    dv_test_assert_contains(dv_test_get_text(on, "coverage-headline"), "2 inputs cover");
}

static void test_unreadable_seed(void)
{
    const DvShape shape = {28, 28, 1};
    dv_test_copy(dv_test_write_png("seeds/a.png", shape, dv_test_random_floats(784, 0, 0, 0)), "seeds/b.png",
                 40);
    dv_test_write_png("seeds/c.png", shape, dv_test_random_floats(784, 0, 255, 1));
    const DvTestWindow on = dv_test_window_open("digits");
    ACT(on, dv_test_format("drop(['%s'])", dv_test_path("seeds")), "next-seed");
    dv_test_assert_contains(dv_test_get_notice(on), "b.png");
    g_assert_cmpstr(dv_test_get(on, "seed"), ==, "0");
    ACT(on, "next-seed");
    g_assert_cmpstr(dv_test_get(on, "seed"), ==, "2");
}

static void test_preset_under_dirt(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    ACT(on, "constraint('dirt')", "step-size(40.0)", "dirt-size(3)", "lambda1(2.0)", "preset('released')");
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "10.0");
    g_assert_cmpstr(dv_test_get(on, "dirt-size"), ==, "6");
    g_assert_cmpstr(dv_test_get(on, "lambda1"), ==, "2.0");
}

/* With one wrong label in the training data. */
static DvTestWindow open_polluted(void)
{
    const DvTestWindow on = dv_test_window_open(dv_test_write_trained("small", "14", 40));
    dv_test_shell("printf '\\003' | dd of=small/training-labels bs=1 seek=9 conv=notrunc");
    ACT(on, "improve('pollution')");
    return on;
}

static void test_copied_command(void)
{
    const DvTestWindow on = open_polluted();
    ACT(on, dv_test_format("drop(['%s'])", dv_test_path("small/training-images")), "improve('pollution')",
        "pollution-rank-by('contrast')", "pollution-generated('2')", "constraint('free')", "step-size(30.0)",
        "device('cpu')", "find-pollution",
        dv_test_format("save-improvement-to('%s')", dv_test_path("window")), "copy-improve-command");
    const char *command = strstr(dv_test_get_notice(on), " pollution");
    g_assert_cmpint(dv_test_shell("$CLI %s && diff -r window suspects", command).status, ==, 0);
    dv_test_assert_contains(command, "--device cpu");
    dv_test_assert_contains(command, "--step 30");
}

static void test_two_saves(void)
{
    const DvTestWindow on = open_polluted();
    ACT(on, "find-pollution");
    dv_test_send(on, dv_test_format("save-improvement-to('%s')", dv_test_path("first")));
    dv_test_act(on, dv_test_format("save-improvement-to('%s')", dv_test_path("second")));
    g_assert_true(dv_test_exists("first/flagged") && dv_test_exists("second/flagged"));
}

static void test_warnings(void)
{
    dv_test_shell("cp -r '%s' run", dv_test_source("tests/findings/format-1/ignored-budget"));
    const DvTestWindow on = dv_test_window_open("digits");
    ACT(on, open_path("run"), "finding('000000-0')", "replay");
    for (const char *const *part = DV_NAMES("This is finding", "ignored “max-linf”", "ignored “max-l2”");
         *part; part++) {
        GtkWidget *toast = dv_test_find(GTK_WIDGET(on.window), "AdwToastWidget");
        dv_test_assert_contains(gtk_label_get_text(GTK_LABEL(dv_test_find(toast, "notice"))), *part);
        g_signal_emit_by_name(gtk_widget_get_last_child(toast), "clicked");
        dv_test_settle(on);
    }
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/workspaces/each-suite-keeps-its-own-findings-and-settings", test_own_findings);
    g_test_add_func("/workspaces/another-suite-s-run-is-not-offered-for-retraining", test_foreign_run);
    g_test_add_func("/workspaces/switching-asks-nothing-and-closing-asks-about-each", test_closing);
    g_test_add_func("/workspaces/coverage-counts-a-seed-that-was-added", test_growing_seeds);
    g_test_add_func("/workspaces/an-unreadable-seed-leaves-the-last-under-its-own-number",
                    test_unreadable_seed);
    g_test_add_func("/workspaces/a-preset-brings-its-own-step-and-spot-under-dirt", test_preset_under_dirt);
    g_test_add_func("/workspaces/the-copied-command-ranks-as-the-window-did", test_copied_command);
    g_test_add_func("/workspaces/a-save-during-a-save-is-written-too", test_two_saves);
    g_test_add_func("/workspaces/the-engine-s-warnings-are-shown-in-turn", test_warnings);
    return g_test_run();
}
