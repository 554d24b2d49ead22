#include "app/harness.h"
#include "app/teach/facts.h"
#include "app/teach/tour-bar.h"
#include "support/runs.h"

static const DvTour *get_tour(DvTestWindow on)
{
    return dv_tour_bar_get_tour(DV_TOUR_BAR(dv_test_find(GTK_WIDGET(on.window), "DvTourBar")));
}

static DvTestWindow open_quick(const char *suite)
{
    const DvTestWindow on = dv_test_window_open(suite);
    dv_test_set_speed(on, 0);
    return on;
}

/* The ascent that the reply calls "before" is the pinned one. */
static void assert_shows_both(DvTestWindow on)
{
    const cJSON *facts = get_tour(on)->facts;
    g_assert_true(gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "pinned")));
    g_assert_cmpfloat(dv_frames_get_last(dv_test_timeline(on)->pinned)->distances.l2, ==,
                      dv_test_at(dv_test_at(facts, "before"), "l2")->valuedouble);
}

static void play_scene(DvTestWindow on, GString *replies)
{
    const DvTour *tour = get_tour(on);
    const DvScene *scene = dv_tour_get_scene(tour);
    GtkWidget *control = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "DvExplorePage"), scene->point);
    g_assert_true(gtk_widget_get_mapped(control));
    g_assert_true(gtk_widget_has_css_class(control, "pointed"));
    if (scene->ask) {
        g_assert_cmpint(tour->status, ==, DV_TOUR_ASKING);
        g_assert_cmpstr(dv_test_get_text(on, "prompt"), ==, scene->ask);
        dv_test_act(on, "tour-show");
    }
    g_assert_cmpint(tour->status, ==, DV_TOUR_DONE);
    g_assert_cmpstr(dv_test_get_text(on, "prompt"), ==, tour->reply);
    g_assert_null(strstr(tour->reply, "–")); /* It stands for a fact that is missing */
    for (const char *const *then =
             (const char *const[]){"{before.steps}", "{before.gained}", "{before.l2}", NULL};
         *then; then++)
        for (guint i = 0; i < scene->replies->len; i++)
            if (strstr(((const DvReply *)scene->replies->pdata[i])->text, *then))
                assert_shows_both(on);
    g_test_message("%s", tour->reply);
    g_string_append_printf(replies, "%s\n", tour->reply);
}

static void test_every_lesson(void)
{
    /* The lesson on MaXplore begins with a pass over all the training digits. */
    dv_test_shrink_digits(10000, 3000);
    const DvTestWindow on = open_quick("pdf");
    const DvTour *tour = get_tour(on);
    g_autoptr(GString) replies = g_string_new(NULL);
    dv_test_act(on, "tour");
    g_assert_cmpuint(tour->lessons->len, ==, 12);
    for (int lesson = 0; lesson < 11; lesson++) {
        for (guint scene = 0; scene < ((const DvLesson *)tour->lessons->pdata[lesson])->scenes->len;
             scene++) {
            g_assert_cmpint(tour->lesson, ==, lesson);
            play_scene(on, replies);
            dv_test_act(on, "tour-next");
        }
    }

    /* The last needs a download, and offers it. scenes.c plays it. */
    g_assert_cmpint(tour->status, ==, DV_TOUR_NEEDS_SUITE);
    dv_test_act(on, "cancel-download");
    dv_test_act(on, "end-tour");
    g_assert_null(dv_test_timeline(on)->pinned);
    g_assert_cmpstr(dv_test_get_notice(on), ==, "");

    /* The bundled models bear out what each lesson sets out to show. */
    for (const char *const *part =
             (const char *const[]){"LeNet-5 says 3, where all had said 5", "The price:", "up from",
                                   "Another finding", "is enough, and not", "% sure, at a distance",
                                   "past the training range", "% of the whole push", "the blame goes to",
                                   "Your shadow has set", NULL};
         *part; part++)
        dv_test_assert_contains(replies->str, *part);
}

static void test_by_hand(void)
{
    const DvTestWindow on = open_quick("digits");
    const DvTour *tour = get_tour(on);
    dv_test_act(on, "step-size(4.0)");
    dv_test_act(on, "lesson('6-constraints')");
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "10.0");
    dv_test_act(on, "constraint('light')");
    g_assert_cmpint(tour->status, ==, DV_TOUR_ASKING);
    dv_test_act(on, "max-steps(1)");
    dv_test_act(on, "restart");
    dv_test_act(on, "play");
    dv_test_assert_contains(dv_test_get_text(on, "prompt"), "No finding under this constraint");
    dv_test_act(on, "tour-back");
    g_assert_cmpint(tour->lesson, ==, 4);
    g_assert_true(
        gtk_widget_child_focus(dv_test_find(GTK_WIDGET(on.window), "DvTourBar"), GTK_DIR_TAB_FORWARD));
    dv_test_act(on, "end-tour");
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "4.0");
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'occlusion'");
}

static void test_offer(void)
{
    const DvTestWindow on = open_quick("digits");
    dv_test_act(on, "offer-tour");
    g_assert_true(gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "DvTourBar")));
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
    dv_test_act(on, "end-tour");
    g_assert_false(gtk_widget_get_mapped(dv_test_find(GTK_WIDGET(on.window), "DvTourBar")));
}

static void test_findings_are_kept(void)
{
    const DvTestWindow on = open_quick("pdf");
    dv_test_act(on, "play");
    dv_test_act(on, "tour");
    g_assert_cmpstr(dv_test_setup(on)->suite->bundled, ==, "digits");
    dv_test_act(on, "open-path('pdf')");
    g_assert_cmpint(get_tour(on)->status, ==, DV_TOUR_NEEDS_SUITE);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
}

static void test_own_lesson(void)
{
    static const char good[] =
        "<lesson format='1' suite='driving'><title>Mine</title><scene><do>gap(0.3)</do><say>Hello</say>"
        "<ask until='steps=1'>Step</ask><reply>The gap is {gap}</reply></scene></lesson>";
    static const char bad[] =
        "<lesson format='1'><title>Mine</title>\n<scene><do>save-to('x')</do></scene></lesson>";
    const DvTestWindow on = open_quick("digits");
    dv_test_act(on, dv_test_format("open-path('%s')",
                                   dv_test_write_bytes("bad.lesson", (const guint8 *)bad, strlen(bad))));
    dv_test_assert_contains(dv_test_get_notice(on), "bad.lesson, line 2: A lesson has no action “save-to”");
    g_assert_cmpint(get_tour(on)->status, ==, DV_TOUR_OFF);

    g_autofree char *folder = g_build_filename(g_get_user_data_dir(), "diverge", "lessons", NULL);
    g_autofree char *path = g_build_filename(folder, "mine.lesson", NULL);
    g_assert_cmpint(g_mkdir_with_parents(folder, 0700), ==, 0);
    g_assert_true(g_file_set_contents(path, good, -1, NULL));
    dv_test_act(on, "lesson('mine')");
    remove(path);
    g_assert_cmpint(get_tour(on)->lesson, ==, 12);
    dv_test_act(on, "step");
    g_assert_cmpstr(dv_test_get_text(on, "prompt"), ==, "The gap is 0.3");
}

static void test_manual(void)
{
    const char *page = dv_test_read(dv_test_source("docs/teaching.md"));
    const char *start = strstr(page, "<lesson ");
    const char *path =
        dv_test_write_bytes("example.lesson", (const guint8 *)start, strstr(start, "```") - start);
    const DvTestWindow on = open_quick("digits");
    g_autoptr(GString) replies = g_string_new(NULL);
    dv_test_act(on, dv_test_format("open-path('%s')", path));
    play_scene(on, replies);
    dv_test_assert_contains(replies->str, "Now it takes");

    DvVocabulary vocabulary = dv_vocabulary_make(G_ACTION_GROUP(on.window));
    const char *const *const lists[] = {vocabulary.facts, vocabulary.controls, vocabulary.actions};
    for (gsize i = 0; i < G_N_ELEMENTS(lists); i++)
        for (const char *const *name = lists[i]; *name; name++)
            if (!dv_setting_find(*name))
                dv_test_assert_contains(page, dv_test_format("`%s`", *name));
    dv_vocabulary_clear(&vocabulary);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/tour/every-lesson-plays-to-its-end", test_every_lesson);
    g_test_add_func("/tour/replies-to-what-happened-and-gives-the-settings-back", test_by_hand);
    g_test_add_func("/tour/the-offer-is-in-nothing-s-way", test_offer);
    g_test_add_func("/tour/leaves-another-suite-s-findings-alone", test_findings_are_kept);
    g_test_add_func("/tour/plays-a-teacher-s-own-lesson-and-refuses-one-that-writes", test_own_lesson);
    g_test_add_func("/tour/the-manual-s-lesson-plays-and-its-lists-are-whole", test_manual);
    return g_test_run();
}
