/* From one's own files to an exported finding. */
#include "app/assistant/assistant-actions.h"
#include "app/download-dialog.h"
#include "app/harness.h"
#include "support/heard.h"
#include "support/hub.h"
#include "support/sketch.h"

static const char *get_lenet(int number)
{
    return dv_test_source(dv_test_format("models/digits/lenet%d.onnx", number));
}

static guint count_windows(void)
{
    return g_list_model_get_n_items(gtk_window_get_toplevels());
}

static GtkWidget *find(const char *name)
{
    g_assert_cmpuint(count_windows(), ==, 2);
    g_autoptr(GtkWidget) assistant = g_list_model_get_item(gtk_window_get_toplevels(), 1);
    return dv_test_find(assistant, name);
}

static const char *get_text(const char *name)
{
    return gtk_label_get_text(GTK_LABEL(find(name)));
}

static void click(DvTestWindow on, const char *name)
{
    g_signal_emit_by_name(find(name), "clicked");
    dv_test_settle(on);
}

static void test_walk_through(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, dv_test_format("drop(['%s', '%s', '%s'])", dv_test_write_digit_folder(), get_lenet(1),
                                   get_lenet(5)));
    g_assert_cmpstr(get_text("evidence"), ==, "Accuracy on 30 seeds");
    dv_test_assert_contains(get_text("status"), "Ready, with 30 seeds. pictures: 1 file");
    g_assert_true(gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(find("0..1"))));

    click(on, "-1..1");
    g_assert_cmpstr(get_text("warning"), ==, "It does better with 0..1.");
    click(on, "0..1");
    g_assert_false(gtk_widget_is_visible(find("warning")));
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("suite.json")));
    g_assert_cmpuint(count_windows(), ==, 1);
    g_assert_cmpstr(dv_test_setup(on)->suite->models[1].name, ==, "lenet5");

    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("found")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 1);

    const DvTestWindow later = dv_test_window_open("digits");
    g_assert_cmpstr(dv_test_at(dv_workspace_list_get(later.list)->recent, "0.path")->valuestring, ==,
                    dv_test_setup(on)->suite->path);
}

static void test_hub_folders(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, dv_test_format("drop(['%s', '%s', '%s'])", dv_test_write_timm_folder("small"),
                                   dv_test_write_digit_folder(), dv_test_write_optimum_folder("large")));
    g_assert_true(gtk_toggle_button_get_active(GTK_TOGGLE_BUTTON(find("config"))));
    dv_test_assert_contains(get_text("facts"), "scaled from the suite's 56×56 pixels");
    g_assert_false(gtk_widget_is_visible(find("warning")));
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("suite.json")));
    g_assert_cmpstr(dv_test_setup(on)->suite->classes[3], ==, "three");

    dv_test_set_speed(on, 0);
    dv_test_act(on, "constraint('free')");
    dv_test_act(on, "play");
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("found")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 1);
}

static void type_hub_name(DvTestWindow on, const char *name)
{
    gtk_editable_set_text(GTK_EDITABLE(find("hub")), name);
    g_signal_emit_by_name(find("hub"), "activate");
    dv_test_settle(on);
}

static void test_hub_name(void)
{
    const char *folder = dv_test_serve_hub();
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, "new-suite");
    type_hub_name(on, "<b>acme");
    dv_test_assert_contains(get_text("status"), "has a name such as");
    type_hub_name(on, " acme/digits.v1 ");
    dv_test_assert_contains(dv_download_model_get(dv_download_get_model(on.window))->terms,
                            "Licence: apache-2.0");
    g_assert_false(dv_test_exists("cache/hub"));

    dv_test_act(on, "start-download");
    g_assert_cmpstr(dv_assistant_model_get(dv_assistant_get_model(on.window))->draft->models[0].path, ==,
                    folder);
    dv_test_edit(dv_test_format("%s/config.json", folder), "[1]", "[-1]");
    type_hub_name(on, "acme/digits.v1");
    dv_test_assert_contains(get_text("status"), "config.json: “std” must be above 0");
}

static void test_one_model(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_act(on, dv_test_format("open-path('%s')", get_lenet(4)));
    dv_test_assert_contains(get_text("status"), "Add some seeds");
    dv_test_act(on, dv_test_format("drop(['%s'])", dv_test_write_digit_folder()));
    g_assert_cmpstr(dv_assistant_model_get(dv_assistant_get_model(on.window))->probe->models[1].name, ==,
                    "int8-per-channel twin");
    dv_test_act(on, dv_test_format("save-twin-to('%s')", dv_test_path("twin.onnx")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("inspect twin.onnx"), "neurons"), ==, 148);

    click(on, "custom");
    gtk_editable_set_text(GTK_EDITABLE(find("std")), "1e6");
    g_signal_emit_by_name(find("std"), "activate");
    dv_test_settle(on);
    dv_test_assert_contains(get_text("warning"), "for every seed");
    dv_test_act(on, "preprocessing((0, 'auto'))");

    dv_test_act(on, "compare-with('label')");
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("suite.json")));
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_setup(on)->suite->n_models, ==, 1);
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "label");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
}

static void test_output_choice(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_write_onnx("two.onnx", "input x 1,2; output y; output z; y = Identity x; z = Neg x");
    dv_test_act(on, dv_test_format("drop(['%s'])", dv_test_path("two.onnx")));
    dv_test_assert_contains(get_text("warning"), "could be the scores");
    g_assert_true(gtk_widget_is_visible(find("output")));
    g_assert_cmpint(g_menu_model_get_n_items(gtk_menu_button_get_menu_model(GTK_MENU_BUTTON(find("output")))),
                    ==, 2);
    dv_test_act(on, "output-name((0, 'z'))");
    g_assert_cmpstr(gtk_menu_button_get_label(GTK_MENU_BUTTON(find("output"))), ==, "z");
    g_assert_cmpint(dv_assistant_model_get(dv_assistant_get_model(on.window))->probe->models[0].n_classes, ==,
                    2);
}

static void choose(DvTestWindow on, const char *name, guint place)
{
    g_assert_true(gtk_widget_is_visible(find(name)));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(find(name)), place);
    dv_test_settle(on);
}

static void test_label_choices(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const char *cases = dv_test_source("tests/cases");
    dv_test_act(on, dv_test_format(
                        "drop(['%s/models/plain.onnx', '%s/seeds/numbered', '%s/labels/two-candidates.csv'])",
                        cases, cases, cases));
    dv_test_assert_contains(get_text("status"), "“fold”, “diagnosis”");
    g_assert_false(gtk_widget_is_visible(find("label-order")));
    choose(on, "label-column", 2);
    dv_test_assert_contains(get_text("status"), "Ready");
    g_assert_cmpstr(dv_assistant_model_get(dv_assistant_get_model(on.window))->probe->seeds.label_column, ==,
                    "diagnosis");

    dv_test_act(on,
                dv_test_format("drop(['%s'])", dv_test_copy(dv_test_format("%s/labels/in-order.npy", cases),
                                                            "labels.npy", G_MAXSIZE)));
    g_assert_false(gtk_widget_is_visible(find("label-column")));
    dv_test_assert_contains(get_text("warnings"), "numeric");
    choose(on, "label-order", DV_LABEL_ORDER_NUMERIC);
    g_assert_false(gtk_widget_is_visible(find("warnings")));
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("suite.json")));
    g_assert_cmpint(dv_seeds_get_label(dv_test_setup(on)->seeds, 2), ==, 1); /* 10.png */

    dv_test_copy(dv_test_path("suite.json"), "other.json", G_MAXSIZE);
    dv_test_edit(dv_test_path("other.json"), "numeric", "alphabetical");
    const GString *heard = dv_test_listen();
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("other.json")));
    dv_test_assert_contains(heard->str, "The models contradict most of the labels");
}

static void test_trouble(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const char *taken = dv_test_write_json("suite.json", "mine");
    dv_test_act(on, dv_test_format("drop(['%s', '%s', '%s'])", dv_test_sample("unsupported.onnx"),
                                   get_lenet(1), dv_test_write_digit_folder()));
    dv_test_assert_contains(get_text("warning"), "Hardmax");
    dv_test_act(on, dv_test_format("save-suite-to('%s')", dv_test_path("new.json")));
    g_assert_false(dv_test_exists("new.json"));

    click(on, "remove");
    dv_test_act(on, dv_test_format("save-suite-to('%s')", taken));
    dv_test_assert_contains(get_text("status"), "exists");
    g_assert_cmpstr(dv_test_read(taken), ==, "mine");

    /* Both windows close while a probe runs. */
    dv_test_send(on, dv_test_format("add-to-suite('%s')", get_lenet(5)));
    gtk_window_close(GTK_WINDOW(find("assistant")));
    g_assert_cmpuint(count_windows(), ==, 1);
    g_assert_cmpstr(dv_test_setup(on)->suite->bundled, ==, "digits");
    dv_test_send(on, dv_test_format("add-to-suite('%s')", get_lenet(5)));
    g_assert_cmpint(dv_assistant_model_get(dv_assistant_get_model(on.window))->draft->n_models, ==, 1);
}

static void test_image_as_seed(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const char *folder = dv_test_write_digit_folder();
    GdkClipboard *clipboard = gtk_widget_get_clipboard(GTK_WIDGET(on.window));
    dv_test_act(on, "lambda2(3.0)");
    dv_test_act(on, dv_test_format("drop(['%s/7/0.png'])", folder));
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 7");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "3.0");

    g_autoptr(GdkTexture) texture = gdk_texture_new_from_filename(dv_test_format("%s/2/1.png", folder), NULL);
    gdk_clipboard_set_texture(clipboard, texture);
    dv_test_xdotool(on, "search --onlyvisible --name Digits windowfocus --sync key ctrl+v");
    DV_TEST_UNTIL(g_str_has_suffix(dv_test_get_text(on, "headline"), "say 2"));

    gdk_clipboard_set_text(clipboard, "words");
    dv_test_send(on, "paste");
    DV_TEST_UNTIL(strstr(dv_test_get_notice(on), "no image"));
    dv_test_act(on, dv_test_format("drop(['%s'])", dv_test_write_json("notes.odt", "words")));
    dv_test_assert_contains(dv_test_get_notice(on), "notes.odt");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 2");
}

static void test_own_constraint(void)
{
    const DvTestWindow on =
        dv_test_window_open(dv_test_write_suite("s", "14", "'constraints': {'faint': {'max_linf': 0.02}},"));
    GtkDropDown *list =
        GTK_DROP_DOWN(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "constraint"), "GtkDropDown"));
    gtk_drop_down_set_selected(list, g_list_model_get_n_items(gtk_drop_down_get_model(list)) - 1);
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'faint'");
    dv_test_act(on, "step");
    g_assert_cmpfloat_with_epsilon(dv_test_shown(on)->distances.linf, 5 / 255.0, 1e-6);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/assistant/two-models-and-a-folder-lead-to-an-exported-finding", test_walk_through);
    g_test_add_func("/assistant/two-hub-folders-lead-to-an-exported-finding-with-no-choice",
                    test_hub_folders);
    g_test_add_func("/assistant/a-hub-name-is-fetched-after-its-terms", test_hub_name);
    g_test_add_func("/assistant/one-model-gets-a-twin-or-an-oracle", test_one_model);
    g_test_add_func("/assistant/one-of-several-outputs-can-be-chosen", test_output_choice);
    g_test_add_func("/assistant/trouble-is-shown-and-nothing-is-lost", test_trouble);
    g_test_add_func("/assistant/a-dropped-or-pasted-image-becomes-the-seed", test_image_as_seed);
    g_test_add_func("/assistant/a-suites-own-constraint-can-be-chosen", test_own_constraint);
    g_test_add_func("/assistant/the-labels-column-and-order-can-be-chosen", test_label_choices);
    return g_test_run();
}
