#include "app/harness.h"
#include "support/runs.h"

static DvTestWindow open_small(void)
{
    const DvTestWindow on = dv_test_window_open(dv_test_write_trained("small", "14", 80));
    dv_test_act(on, "page('improve')");
    return on;
}

static void send_all(DvTestWindow on, const char *const *actions)
{
    for (; *actions; actions++)
        dv_test_send(on, *actions);
}

static void open_run(DvTestWindow on)
{
    dv_test_json("run small --first 16 --out found");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("found")));
    dv_test_act(on, "page('improve')");
    send_all(on,
             (const char *const[]){"retrain-epochs('2')", "retrain-repeats('1')", "retrain-per-epoch('60')",
                                   "retrain-searched('3')", "retrain-layers('final')", NULL});
}

static void on_clipboard(GObject *clipboard, GAsyncResult *result, gpointer text)
{
    *(char **)text = gdk_clipboard_read_text_finish(GDK_CLIPBOARD(clipboard), result, NULL);
}

static void test_retraining(void)
{
    const DvTestWindow on = open_small();
    dv_test_act(on, "retrain");
    dv_test_assert_contains(dv_test_get_notice(on), "needs findings");
    open_run(on);
    dv_test_act(on, "retrain");
    dv_test_assert_contains(dv_test_get_text(on, "improve-headline"), "On held-out findings");
    dv_test_act(on, dv_test_format("save-improvement-to('%s')", dv_test_path("small")));
    dv_test_assert_contains(dv_test_get_notice(on), "Something is there already");
    dv_test_act(on, dv_test_format("save-improvement-to('%s')", dv_test_path("better")));

    g_autofree char *command = NULL;
    dv_test_act(on, "copy-improve-command");
    gdk_clipboard_read_text_async(gtk_widget_get_clipboard(GTK_WIDGET(on.window)), NULL, on_clipboard,
                                  &command);
    DV_TEST_UNTIL(command);
    g_assert_cmpint(dv_test_shell("$CLI %s && cmp better/retrained.onnx retrained/retrained.onnx",
                                  command + strlen("diverge-cli"))
                        .status,
                    ==, 0);
    dv_test_act(on, "open-retrained");
    dv_test_assert_contains(dv_test_setup(on)->suite->name, "retrained");
    g_assert_null(dv_improve_model_get(dv_test_parts(on)->improve)->standings);
}

static void test_stopping(void)
{
    const DvTestWindow on = open_small();
    const DvImproving *improving = dv_improve_model_get(dv_test_parts(on)->improve);
    open_run(on);
    send_all(on, (const char *const[]){"retrain-epochs('50')", "retrain-repeats('10')", "retrain", NULL});
    DV_TEST_UNTIL(improving->standings);
    dv_test_act(on, "stop-improving");
    dv_test_assert_contains(dv_test_get_text(on, "improve-headline"), "Stopped");
    dv_test_act(on, dv_test_format("save-improvement-to('%s')", dv_test_path("better")));
    g_assert_false(dv_test_exists("better"));
    dv_test_send(on, "retrain"); /* And the window closes on it */
}

static void test_pollution(void)
{
    const DvTestWindow on = open_small();
    const DvImproving *improving = dv_improve_model_get(dv_test_parts(on)->improve);
    dv_test_shell("cp small/training-labels wrong && printf '\\003' | dd of=wrong bs=1 seek=9 conv=notrunc");
    dv_test_send(on, "improve('pollution')");
    dv_test_send(on, dv_test_format("training-data('%s')", dv_test_path("small/training-images")));
    dv_test_act(on, "find-pollution");
    dv_test_assert_contains(dv_test_get_text(on, "improve-detail"), "no labels");
    dv_test_send(on, dv_test_format("training-labels('%s')", dv_test_path("wrong")));
    dv_test_act(on, "find-pollution");
    g_assert_cmpint(g_array_index(improving->pollution->suspects, DvSuspect, 0).index, ==, 1);
    DV_TEST_UNTIL(gtk_drawing_area_get_content_height(
                      GTK_DRAWING_AREA(dv_test_find(GTK_WIDGET(on.window), "suspects"))) > 0);
    dv_test_act(on, dv_test_format("save-improvement-to('%s')", dv_test_path("ranking")));
    g_assert_true(dv_test_exists("ranking/flagged/000001-1.png"));

    send_all(on, (const char *const[]){"pollution-examined('300')", "pollution-generated('2')", NULL});
    dv_test_act(on, "demonstrate-pollution");
    GtkGrid *table = GTK_GRID(dv_test_find(GTK_WIDGET(on.window), "detections"));
    g_assert_cmpstr(gtk_label_get_text(GTK_LABEL(gtk_grid_get_child_at(table, 2, 1))), ==, "100.0%");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/improve/the-window-retrains-as-its-command-does", test_retraining);
    g_test_add_func("/improve/a-stopped-training-leaves-no-model", test_stopping);
    g_test_add_func("/improve/wrong-labels-are-shown-and-exported", test_pollution);
    return g_test_run();
}
