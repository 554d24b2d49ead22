/* The strategies and sure findings, in the window. */
#include "app/charts.h"
#include "app/harness.h"
#include "support/runs.h"

static DvTestWindow open_on(const char *const *actions)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    for (; *actions; actions++)
        dv_test_act(on, *actions);
    return on;
}

static bool shows(DvTestWindow on, const char *row)
{
    return gtk_widget_get_mapped(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "DvExplorePage"), row));
}

static void test_start(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    g_assert_cmpstr(dv_test_get(on, "preset"), ==, "'confident'");
    dv_test_json("suite %s --seeds %s --twin int8 --out twin.json",
                 dv_test_source("models/digits/lenet1.onnx"),
                 dv_test_source("data/mnist/t10k-images-idx3-ubyte.gz"));
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("twin.json")));
    g_assert_cmpint(dv_test_setup(on)->suite->n_models, ==, 2);
    g_assert_cmpstr(dv_test_get(on, "preset"), ==, "'guided'");
}

static void test_sidebar(void)
{
    const DvTestWindow on = open_on(DV_NAMES("constraint('free')"));
    g_assert_true(shows(on, "lambda2") && shows(on, "margin") && !shows(on, "norm") && !shows(on, "passes"));
    dv_test_act(on, "strategy('nearest')");
    g_assert_true(!shows(on, "lambda2") && shows(on, "margin") && shows(on, "norm") && shows(on, "passes"));
    dv_test_act(on, "strategy('cover')");
    g_assert_true(shows(on, "criterion") && shows(on, "max-l2") && !shows(on, "norm"));
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "1000 passes, within an L2 distance of 3");

    dv_test_act(on, "baseline('fgsm')");
    g_assert_cmpstr(dv_test_get(on, "strategy"), ==, "'ascent'");
}

static const char *sum_images(const char *run)
{
    return dv_test_shell("cd %s/images && ls -v | grep -v seed | xargs cat | cksum", run).out;
}

static void test_same_as_command_line(gconstpointer strategy)
{
    const DvTestWindow on =
        open_on(DV_NAMES("constraint('free')", dv_test_format("strategy('%s')", (const char *)strategy),
                         "passes(90)", "seed(0)", "play"));
    dv_test_json(
        "run digits --preset confident --constraint free --strategy %s --passes 90 --first 1 --out line",
        (const char *)strategy);
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("window")));
    g_assert_cmpint(dv_test_cli("verify window").status, ==, 0);
    g_assert_cmpstr(sum_images("window"), ==, sum_images("line"));
    const int found = dv_test_outcomes(on)->found;
    g_assert_cmpint(found, ==, cJSON_GetArraySize(dv_test_read_lines("line/findings.jsonl")));
    g_assert_cmpint(found, >, 0);

    /* Nothing counts twice, and a saved exploration comes back whole. */
    dv_test_act(on, "position(2)");
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "of 90");
    dv_test_act(on, "restart");
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, found);
    g_autoptr(DvFrame) last = dv_frame_ref(dv_timeline_get_shown(dv_test_timeline(on)));
    dv_test_act(on, dv_test_format("save-to('%s')", dv_test_path("saved.diverge")));
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("saved.diverge")));
    g_assert_true(dv_test_shown(on) != last);
    g_assert_true(dv_inputs_equal(dv_test_shown(on)->ascent->input, last->ascent->input));
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, found);
}

static void test_further(void)
{
    const DvTestWindow on = open_on(DV_NAMES("constraint('free')", "play"));
    const int steps = dv_test_timeline(on)->position;
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, steps + 1);
    if (!dv_ascent_has_ended(dv_test_shown(on)->ascent))
        dv_test_act(on, "play");
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 2);
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("run")));
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
    for (int k = 0; k < 3; k++)
        g_assert_cmpfloat(
            dv_test_number(dv_test_read_lines("run/findings.jsonl"), dv_test_format("1.margins.%d", k)), >=,
            3);
}

static void test_preview(void)
{
    const DvTestWindow on = open_on(DV_NAMES("constraint('free')", "strategy('nearest')"));
    DvLivePreview *live = dv_explore_model_get(dv_test_parts(on)->explore)->live;
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(on.window), live_seconds, 1e3);
    double before = 0;
    for (int margin = 0; margin <= 4; margin += 2) {
        dv_live_preview_slide(live, dv_setting_find("margin"), margin);
        dv_test_settle(on);
        g_assert_cmpint(dv_test_shown(on)->ascent->state, ==, DV_ASCENT_FOUND);
        g_assert_cmpfloat(dv_test_shown(on)->distances.l2, >, before);
        before = dv_test_shown(on)->distances.l2;
    }
    g_autoptr(DvChart) race = dv_chart_of_confidence(DV_VIEW_MODEL(dv_test_parts(on)->timeline));
    g_assert_cmpuint(race->series->len, >=, 3);
    g_assert_cmpfloat_with_epsilon(race->level, before, 1e-6);
}

static void test_review(void)
{
    const DvTestWindow on =
        open_on(DV_NAMES("constraint('free')", "strategy('nearest')", "margin(0.0)", "play", "margin(3.0)",
                         "restart", "play", "page('findings')", "sort('sureness')"));
    const DvReview *review = dv_test_review(on);
    g_assert_cmpint(dv_review_count(review), ==, 2);
    dv_test_act(on, "finding('000053-0')");
    g_assert_cmpfloat(dv_review_get_current(review)->sureness, <, 0.55);
    dv_test_assert_contains(dv_test_get_text(on, "survival"), "Does not survive JPEG");
    dv_test_act(on, "finding('000053-1')");
    dv_test_assert_contains(dv_test_get_text(on, "survival"),
                            "Survives JPEG at quality 75\nSurvives noise of ±2 in 4 of 4");
    dv_test_act(on, dv_test_format("export-as(('shown', 'csv', '%s'))", dv_test_path("table.csv")));
    const char *table = dv_test_read(dv_test_path("table.csv"));
    g_assert_true(strstr(table, "000053-1") < strstr(table, "000053-0"));
}

static void test_axes(void)
{
    const DvTestWindow on =
        open_on(DV_NAMES("sweep-seeds(1)", "strategy('nearest')", "passes(16)", "page('tune')"));
    const DvTuning *tuning = dv_sweep_model_get(dv_test_parts(on)->sweep);
    g_assert_cmpstr(tuning->axes[0].setting->name, ==, "margin");
    g_assert_cmpstr(tuning->axes[1].setting->name, ==, "passes");
    g_assert_null(dv_view_model_get_failure(DV_VIEW_MODEL(dv_test_parts(on)->sweep)));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/strategies/the-window-starts-on-confident-except-for-a-twin", test_start);
    g_test_add_func("/strategies/the-sidebar-shows-what-each-uses", test_sidebar);
    g_test_add_data_func("/strategies/nearest-finds-what-the-command-line-does-and-is-saved", "nearest",
                         test_same_as_command_line);
    g_test_add_data_func("/strategies/so-does-cover", "cover", test_same_as_command_line);
    g_test_add_data_func("/strategies/so-does-variety", "variety", test_same_as_command_line);
    g_test_add_func("/strategies/a-step-past-a-finding-seeks-a-surer-one", test_further);
    g_test_add_func("/strategies/the-race-follows-the-margin-s-slider", test_preview);
    g_test_add_func("/strategies/findings-sort-by-sureness-and-only-the-sure-one-survives", test_review);
    g_test_add_func("/strategies/tune-varies-settings-that-have-an-effect", test_axes);
    return g_test_run();
}
