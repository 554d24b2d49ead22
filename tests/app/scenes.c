/* The start page. With `-m slow` it plays what needs the photos' weights, and otherwise the rest. */
#include "app/harness.h"
#include "app/teach/tour-bar.h"
#include "support/runs.h"

static const DvTour *get_tour(DvTestWindow on)
{
    return dv_tour_bar_get_tour(DV_TOUR_BAR(dv_test_find(GTK_WIDGET(on.window), "DvTourBar")));
}

static DvTestWindow open_start_page(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "page('scenes')");
    return on;
}

/* A scene's first reply is for the result that it promises. */
static void assert_promise_is_kept(DvTestWindow on)
{
    const DvTour *tour = get_tour(on);
    g_assert_cmpint(tour->status, ==, DV_TOUR_DONE);
    const DvReply *promise = dv_tour_get_scene(tour)->replies->pdata[0];
    g_autofree char *facts = dv_json_print(tour->facts, false);
    g_test_message("%s", tour->reply);
    if (!promise->when || !dv_condition_holds(promise->when, tour->facts))
        g_error("“%s” does not hold of %s", promise->when, facts);
    g_assert_cmpstr(dv_test_get_text(on, "prompt"), ==, tour->reply);
    g_assert_null(strstr(tour->reply, "–")); /* It stands for a fact that is missing */
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'explore'");
    g_assert_cmpstr(dv_test_get_notice(on), ==, "");
}

static void click_card(DvTestWindow on, const char *id)
{
    g_signal_emit_by_name(dv_test_find(GTK_WIDGET(on.window), dv_test_format("scene-%s", id)), "clicked");
    dv_test_settle(on);
}

static void test_scene(gconstpointer id)
{
    const DvTestWindow on = open_start_page();
    GtkWidget *card = dv_test_find(GTK_WIDGET(on.window), dv_test_format("scene-%s", (const char *)id));
    g_assert_nonnull(gtk_picture_get_paintable(GTK_PICTURE(dv_test_find(card, "GtkPicture"))));
    click_card(on, id);
    assert_promise_is_kept(on);
}

static void test_lesson_on_photos(void)
{
    const DvTestWindow on = open_start_page();
    dv_test_act(on, "lesson('12-photos')");
    dv_test_act(on, "tour-show");
    assert_promise_is_kept(on);
    dv_test_assert_contains(get_tour(on)->reply, "now says goldfish");
    dv_test_act(on, "tour-next");
    g_assert_cmpint(get_tour(on)->status, ==, DV_TOUR_OFF);
}

static void test_download(void)
{
    const DvTestWindow on = open_start_page();
    GtkWidget *badge = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "scene-4-goldfish"), "badge");
    dv_test_assert_contains(gtk_label_get_text(GTK_LABEL(badge)), "Needs a download of");
    g_assert_false(
        gtk_widget_get_visible(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "scene-2-fog"), "badge")));
}

static void test_own(void)
{
    const char *start = strstr(dv_test_read(dv_test_source("docs/teaching.md")), "<scene format");
    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "diverge", "scenes", NULL);
    const char *path = dv_test_format("%s/mine.scene", folder);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, start, strstr(start, "```") - start, NULL));
    const DvTestWindow on = open_start_page();
    click_card(on, "mine");
    remove(path);
    assert_promise_is_kept(on);

    dv_test_write_json("bad.scene", "<scene format='1'><title>Mine</title>\n<do>save-to('x')</do></scene>");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("bad.scene")));
    dv_test_assert_contains(dv_test_get_notice(on), "bad.scene, line 2");
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_autoptr(GDir) folder = g_dir_open(DV_SOURCE_DIR "/data/scenes", 0, NULL);
    for (const char *file = g_dir_read_name(folder); file; file = g_dir_read_name(folder)) {
        g_autofree char *path = g_build_filename(DV_SOURCE_DIR, "data", "scenes", file, NULL);
        g_autofree char *text = NULL;
        if (!g_str_has_suffix(file, DV_SCENE_SUFFIX) || !g_file_get_contents(path, &text, NULL, NULL) ||
            (strstr(text, "suite=\"photos") != NULL) != g_test_slow())
            continue;
        char *id = g_strndup(file, strlen(file) - strlen(DV_SCENE_SUFFIX));
        g_autofree char *name = g_strdup_printf("/scenes/%s-plays-to-the-result-that-it-promises", id);
        g_test_add_data_func_full(name, id, test_scene, g_free);
    }
    if (g_test_slow()) {
        g_test_add_func("/scenes/the-lesson-on-photos-plays-to-its-end", test_lesson_on_photos);
    } else {
        g_test_add_func("/scenes/those-that-need-a-download-say-so", test_download);
        g_test_add_func("/scenes/a-teacher-s-own-plays-and-one-that-writes-is-refused", test_own);
    }
    return g_test_run();
}
