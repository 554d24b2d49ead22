/* Tuning, campaigns and their findings, through the window. */
#include "app/findings/gallery.h"
#include "app/harness.h"
#include "draw/matrix.h"
#include "io/image.h"
#include "settings/saved.h"
#include "support/runs.h"

static GtkWidget *find(DvTestWindow on, const char *name)
{
    return dv_test_find(GTK_WIDGET(on.window), name);
}

static void open_path(DvTestWindow on, const char *name)
{
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path(name)));
}

static void click(DvTestWindow on, GtkWidget *widget, double x, double y)
{
    dv_test_point(on, widget, x, y);
    dv_test_xdotool(on, "click 1");
}

static void test_whole_way(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const DvReview *review = dv_test_review(on);
    dv_test_send(on, "preset('guided')");
    dv_test_send(on, "sweep-seeds(8)");
    dv_test_send(on, "sweep('step=5,20 lambda2=0,2')");
    dv_test_act(on, "page('tune')");
    g_assert_cmpfloat(dv_sweep_model_get(dv_test_parts(on)->sweep)->plot.result->done, ==, 1);
    GtkWidget *grid = find(on, "figure-sweep");
    click(on, grid, 0.8 * gtk_widget_get_width(grid), 0.25 * gtk_widget_get_height(grid));
    g_assert_cmpstr(dv_test_get(on, "step-size"), ==, "20.0");
    g_assert_cmpstr(dv_test_get(on, "lambda2"), ==, "2.0");

    dv_test_send(on, "first(30)");
    dv_test_act(on, dv_test_format("start-campaign-in('%s')", dv_test_path("window")));
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'findings'");
    const int found =
        (int)dv_test_number(dv_test_json("run digits --first 30 --step 20 --lambda2 2 --out line"), "found");
    dv_test_assert_same_run("window", "line");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, dv_test_format("%d findings", found));
    DV_TEST_UNTIL(dv_gallery_is_complete(DV_GALLERY(find(on, "DvGallery"))));

    dv_test_send(on, "sort('distance')");
    dv_test_act(on, "filter-dissenter(1)");
    g_assert_cmpint(dv_review_count(review), <, found);
    g_assert_cmpint(dv_review_get_current(review)->dissenter, ==, 1);
    const char *id = dv_test_format("%s", dv_review_get_current(review)->id);
    dv_test_act(on, "star");
    dv_test_act(on, "filter-starred");
    dv_test_act(on, dv_test_format("export-as(('shown', 'run', '%s'))", dv_test_path("best")));
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify best"), "confirmed"), ==, 1);

    dv_test_act(on, "constraint('free')");
    open_path(on, "best");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "1 finding");
    g_assert_cmpstr(dv_test_get(on, "star"), ==, "true");
    dv_test_act(on, "replay");
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'explore'");
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'occlusion'");
    dv_test_act(on, "restart");
    for (int step = 0; step < dv_review_get_current(review)->steps; step++) {
        g_assert_cmpint(dv_test_shown(on)->ascent->state, !=, DV_ASCENT_FOUND);
        dv_test_act(on, "step");
    }
    float saved[784];
    g_assert_true(dv_image_load(dv_test_path(dv_test_format("line/images/%s.png", id)),
                                dv_test_setup(on)->suite->input, saved, NULL));
    g_assert_cmpmem(dv_test_shown(on)->ascent->input.pixels, sizeof saved, saved, sizeof saved);
}

static void test_pause(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const DvCampaignStatus *campaign = dv_campaign_model_get(dv_test_parts(on)->campaign);
    dv_test_send(on, "first(150)");
    dv_test_send(on, dv_test_format("start-campaign-in('%s')", dv_test_path("window")));
    dv_test_send(on, "pause-campaign");
    dv_test_send(on, "resume-campaign");
    dv_test_act(on, "pause-campaign");
    g_assert_true(gtk_widget_get_mapped(find(on, "DvCampaignBar")));
    dv_test_assert_contains(dv_test_get_text(on, "campaign-status"), "Paused");
    dv_test_assert_bad("run --resume window", "Another process");
    dv_test_act(on, "start-campaign");
    dv_test_assert_contains(dv_test_get_notice(on), "under way");

    dv_test_send(on, "resume-campaign");
    dv_test_act(on, "cancel-campaign");
    g_assert_cmpint(campaign->phase, ==, DV_CAMPAIGN_NONE);
    g_assert_true(dv_review_can_resume(dv_test_review(on)));
    dv_test_act(on, "resume-campaign");
    dv_test_json("run digits --preset confident --first 150 --out line");
    dv_test_assert_same_run("window", "line");
    g_assert_false(dv_review_can_resume(dv_test_review(on)));

    /* The harness closes the window, which is then running both. */
    dv_test_send(on, "first(-1)");
    dv_test_send(on, "start-campaign");
    dv_test_send(on, "start-sweep");
    DV_TEST_UNTIL(campaign->headway.totals.seeds > 0);
}

static void test_keys(void)
{
    dv_test_json("run digits --first 9 --constraint free --out run");
    const DvTestWindow on = dv_test_window_open("digits");
    open_path(on, "run");
    click(on, find(on, "DvGallery"), 50, 50);
    dv_test_xdotool(on, "key s 7 x");
    dv_test_xdotool(on, "key Right");
    dv_test_xdotool(on, "key n s o x Return");
    dv_test_xdotool(on, "key d");
    const cJSON *marks = dv_test_at(dv_test_read_json("run/marks.json"), "marks");
    g_assert_cmpint(cJSON_GetArraySize(marks), ==, 3);
    g_assert_true(cJSON_IsTrue(dv_test_at(marks, "000000-0.star")));
    g_assert_cmpfloat(dv_test_number(marks, "000000-0.verdict"), ==, 7);
    g_assert_cmpstr(dv_test_at(marks, "000001-0.verdict")->valuestring, ==, "not_fair");
    g_assert_cmpstr(dv_test_at(marks, "000003-0.note")->valuestring, ==, "sox");

    /* What has had its verdict leaves this filter, and the next takes its place. */
    dv_test_act(on, "filter-verdict('none')");
    dv_test_xdotool(on, "key o");
    g_assert_cmpstr(dv_test_get(on, "finding"), ==, "'000004-0'");
    dv_test_xdotool(on, "key ctrl+a s");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "5 of 9 findings, 5 selected");
    dv_test_act(on, "filter-verdict('dissenter-right')");
    g_assert_cmpstr(dv_test_get(on, "finding"), ==, "'000003-0'");
    dv_test_act(on, "clear-filters");
    dv_test_act(on, "filter-starred");
    g_assert_cmpuint(dv_review_count(dv_test_review(on)), ==, 6);
}

static void test_matrix(void)
{
    dv_test_json("run digits --first 40 --constraint free --out run");
    const DvTestWindow on = dv_test_window_open("digits");
    open_path(on, "run");
    GtkWidget *matrix = find(on, "figure-matrix");
    const DvReview *review = dv_test_review(on);
    const int count = review->selection->matrix.counts[4][9];
    const double side = gtk_widget_get_width(matrix);
    click(on, matrix, 0.94 * side, 0.52 * side);
    g_assert_cmpstr(dv_test_get(on, "filter-others-say"), ==, "4");
    g_assert_cmpstr(dv_test_get(on, "filter-dissenter-says"), ==, "9");
    g_assert_cmpint(count, >, 0);
    g_assert_cmpint(dv_review_count(review), ==, count);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpint(dv_review_count(review), >, 30);
}

static void test_bad_folders(void)
{
    dv_test_write_suite("suite", "145", DV_TEST_HOSTILE_CLASSES);
    dv_test_json("run suite --first 4 --constraint free --out run");
    g_assert_cmpint(
        dv_test_shell(
            "mv run moved; mv suite gone; rm moved/images/000002-0.png; sed -i '$d' moved/findings.jsonl")
            .status,
        ==, 0);
    dv_test_write_json("moved/marks.json", "{'format': 2}");
    const DvTestWindow on = dv_test_window_open("/nowhere");
    open_path(on, "moved/run.json");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "3 findings");
    dv_test_assert_contains(dv_test_get_text(on, "damage"), "marks.json");
    dv_test_assert_contains(dv_test_get_text(on, "damage"), "1 line of findings.jsonl");
    dv_test_act(on, "star");
    g_assert_cmpstr(dv_test_read(dv_test_path("moved/marks.json")), ==, "{\"format\": 2}");

    dv_test_act(on, "finding('000002-0')");
    dv_test_assert_contains(dv_test_get_text(on, "finding-headline"), "=1+1");
    dv_test_assert_contains(dv_test_get_text(on, "facts"), "000002-0.png");
    DV_TEST_UNTIL(dv_gallery_is_complete(DV_GALLERY(find(on, "DvGallery"))));
    dv_test_act(on, "finding('000001-0')");
    dv_test_act(on, "replay");
    dv_test_assert_contains(dv_test_get_notice(on), "no longer there");
    open_path(on, "gone");
    dv_test_act(on, "replay");
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "still say ../x");

    dv_test_write_json("newer/run.json", "{'format': 2}");
    open_path(on, "newer");
    dv_test_assert_contains(dv_test_get_notice(on), "Upgrade");
    g_assert_cmpstr(dv_test_get_text(on, "count"), ==, "3 findings");
    g_assert_cmpint(dv_widget_measure_least(GTK_WIDGET(on.window), GTK_ORIENTATION_HORIZONTAL), <=, 1366);
}

static void test_tune(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    DvSweepModel *sweep = dv_test_parts(on)->sweep;
    dv_test_send(on, "sweep-seeds(1)");
    dv_test_send(on, "max-steps(2)");
    dv_test_act(on, "page('tune')");
    GtkDropDown *across = GTK_DROP_DOWN(dv_test_find(find(on, "across"), "GtkDropDown"));
    gtk_drop_down_set_selected(GTK_DROP_DOWN(dv_test_find(find(on, "upward"), "GtkDropDown")), 0);
    for (guint i = 0; i < g_list_model_get_n_items(gtk_drop_down_get_model(across)); i++) {
        gtk_drop_down_set_selected(across, i);
        dv_test_settle(on);
        g_assert_cmpstr(dv_view_model_get_failure(DV_VIEW_MODEL(sweep)), ==, NULL);
        g_assert_cmpint(dv_sweep_model_get(sweep)->plot.result->n_cells, >, 1);
    }
    dv_test_act(on, "sweep('target=0,7')");
    dv_test_assert_contains(dv_test_get_text(on, "tune-detail"), "at most 2");

    dv_test_send(on, "lambda1(3.0)");
    dv_test_send(on, "save-settings('<b>mine')");
    dv_test_act(on, "lambda1(2.0)");
    dv_test_act(on, "load-settings('<b>mine')");
    dv_test_act(on, "copy-command");
    g_auto(GValue) text = G_VALUE_INIT;
    g_value_init(&text, G_TYPE_STRING);
    g_assert_true(gdk_content_provider_get_value(
        gdk_clipboard_get_content(gtk_widget_get_clipboard(GTK_WIDGET(on.window))), &text, NULL));
    g_assert_cmpstr(g_value_get_string(&text), ==,
                    "diverge-cli run digits --preset confident --lambda1 3 --max-steps 2 --out findings");
    dv_test_act(on, "delete-settings('<b>mine')");
    g_auto(GStrv) saved = dv_saved_settings_list();
    g_assert_null(saved[0]);
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/campaign/tune-apply-run-filter-star-export-reopen-replay", test_whole_way);
    g_test_add_func("/campaign/pause-cancel-and-resume-change-nothing", test_pause);
    g_test_add_func("/campaign/keys-star-note-and-give-verdicts", test_keys);
    g_test_add_func("/campaign/a-click-in-the-matrix-filters", test_matrix);
    g_test_add_func("/campaign/a-moved-or-damaged-folder-opens-as-far-as-it-can", test_bad_folders);
    g_test_add_func("/campaign/every-setting-can-be-tuned-saved-and-copied", test_tune);
    return g_test_run();
}
