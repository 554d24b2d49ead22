/* The Explore page, through the window's actions. */
#include "app/harness.h"
#include "search/constraint/constraint.h"

static const DvAscent *get_shown(DvTestWindow on)
{
    return dv_test_shown(on)->ascent;
}

static double export_and_verify(DvTestWindow on, const char *name)
{
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path(name)));
    const DvTestCall call = dv_test_cli("verify %s --json", name);
    g_assert_cmpstr(call.err, ==, "");
    g_assert_cmpint(call.status, ==, 0);
    return dv_test_number(dv_test_parse(call.out), "confirmed");
}

static void test_whole_way(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    g_assert_cmpstr(dv_test_get(on, "constraint"), ==, "'occlusion'");
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'explore'");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "All three models say 5");

    dv_test_act(on, "play");
    const int steps = dv_test_timeline(on)->position;
    g_assert_cmpint(get_shown(on)->state, ==, DV_ASCENT_FOUND);
    g_assert_cmpint(steps, >=, 5);
    g_assert_cmpstr(dv_test_get(on, "position"), ==, dv_test_format("%d", steps));
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "the other two still say 5");

    gtk_range_set_value(GTK_RANGE(dv_test_find(GTK_WIDGET(on.window), "timeline")), 2);
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get(on, "position"), ==, "2");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "Step 2: All three models say 5");

    gtk_range_set_value(GTK_RANGE(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "lambda1"), "GtkScale")),
                        0.5);
    g_assert_cmpstr(dv_test_get(on, "lambda1"), ==, "2.5");
    dv_test_act(on, "step");
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, 3);
    dv_test_act(on, "play");
    g_assert_cmpfloat(export_and_verify(on, "out"), ==, 2);

    const cJSON *second = dv_test_parse(strchr(dv_test_read(dv_test_path("out/findings.jsonl")), '\n'));
    g_assert_cmpfloat(dv_test_number(second, "replay.changes.1.step"), ==, 3);
    g_assert_cmpfloat(dv_test_number(second, "replay.changes.1.settings.lambda1"), ==, 2.5);

    /* The harness closes the window, which is then playing. */
    dv_test_send(on, "next-seed");
    dv_test_send(on, "step-size(0.1)");
    dv_test_send(on, "play");
    DV_TEST_UNTIL(dv_test_timeline(on)->position == 2);
    g_assert_true(dv_test_timeline(on)->playing);
}

static void test_same_as_command_line(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_send(on, "lambda2(0.75)");
    for (int seed = 0; seed < 4; seed++) {
        dv_test_send(on, dv_test_format("seed(%d)", seed));
        dv_test_act(on, "play");
    }
    g_assert_cmpfloat(export_and_verify(on, "window"), ==, 4);
    g_assert_cmpint(
        dv_test_cli("run digits --first 4 --round-size 1 --preset confident --lambda2 0.75 --out line")
            .status,
        ==, 0);
    g_assert_cmpstr(dv_test_read(dv_test_path("window/findings.jsonl")), ==,
                    dv_test_read(dv_test_path("line/findings.jsonl")));

    const cJSON *run = dv_test_parse(dv_test_read(dv_test_path("line/run.json")));
    g_autofree double *curve = dv_outcomes_dup_curve(
        dv_test_outcomes(on), dv_settings_get_coverage_rule(&dv_test_setup(on)->params.settings), 2);
    g_assert_cmpfloat(curve[4], ==,
                      dv_test_number(run, "totals.coverage.2.covered") /
                          dv_test_number(run, "totals.coverage.2.total"));
}

static void test_quick_commands(void)
{
    const DvTestWindow on = dv_test_window_start("digits");
    dv_test_send(on, "step-size(2.0)");
    for (int i = 0; i < 5; i++)
        dv_test_send(on, i == 3 ? "step-back" : "step");
    dv_test_settle(on);
    g_assert_cmpstr(dv_test_get(on, "position"), ==, "3");
    g_assert_cmpfloat(dv_ascent_get_settings(get_shown(on))->step, ==, 2);

    dv_test_send(on, "step");
    dv_test_send(on, "next-seed");
    dv_test_send(on, "next-seed");
    dv_test_act(on, "step");
    g_assert_cmpint(get_shown(on)->seed_index, ==, dv_test_setup(on)->suite->first_seed + 2);
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, 1);
    dv_test_act(on, "position(99)");
    g_assert_cmpstr(dv_test_get(on, "position"), ==, "1");
}

static void test_during_play(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_send(on, "step-size(1.0)");
    dv_test_send(on, "play");
    DV_TEST_UNTIL(dv_test_timeline(on)->position == 2);
    dv_test_send(on, "constraint('free')");
    dv_test_send(on, "step-size(8.0)");
    DV_TEST_UNTIL(dv_test_timeline(on)->position == 3);
    g_assert_true(dv_test_timeline(on)->playing);
    g_assert_cmpint(dv_timeline_get_frame(dv_test_timeline(on), 2)->distances.l0, <=, 100);
    g_assert_cmpint(dv_timeline_get_frame(dv_test_timeline(on), 3)->distances.l0, >, 100);
    dv_test_act(on, "pause");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 3);
}

static void test_repeat(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    const int steps = dv_test_timeline(on)->position;
    dv_test_act(on, "play");
    dv_test_act(on, "restart");
    g_assert_cmpint(dv_timeline_get_last(dv_test_timeline(on)), ==, 0);
    dv_test_act(on, "play");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, steps);
    g_assert_cmpint(dv_test_outcomes(on)->found, ==, 1);
}

static void test_reasons(void)
{
    static const char *const cases[][4] = {
        {"max-steps(2)", "step-size(1.0)", "step", "The steps ran out"},
        {"max-steps(50)", "constraint('light')", "light-limit(1)", "The constraint blocks"},
        {"constraint('free')", "lambda1(0.0)", "lambda2(0.0)", "The gradient is zero"},
    };
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        for (int a = 0; a < 3; a++)
            dv_test_send(on, cases[i][a]);
        dv_test_act(on, "play"); /* Each goes on from the dead end before it. */
        dv_test_assert_contains(dv_test_get_text(on, "headline"), cases[i][3]);
    }

    const GPtrArray *ascents = dv_test_campaign(dv_test_open("digits"), "max-steps=1", 400).ascents;
    int split = 0;
    while (((const DvAscent *)ascents->pdata[split])->state != DV_ASCENT_ALREADY_DISAGREED)
        split++;
    dv_test_act(on, dv_test_format("seed(%d)", split));
    dv_test_act(on, "play");
    g_assert_cmpstr(dv_test_get_text(on, "headline"), ==, "This seed already splits the models");
    g_assert_cmpfloat(export_and_verify(on, "out"), ==, 0);
}

static void test_bad_values(void)
{
    static const char *const cases[][3] = {
        {"lambda1(-1.0)", "lambda1", "1.0"},     {"step-size(nan)", "step-size", "10.0"},
        {"threshold(inf)", "threshold", "0.25"}, {"constraint('<b>')", "constraint", "'occlusion'"},
        {"target(3)", "target", "-1"},           {"page('none')", "page", "'explore'"},
        {"seed(10000)", "seed", "53"},
    };
    const DvTestWindow on = dv_test_window_open("digits");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *before = dv_test_format("%s", dv_test_get_notice(on));
        dv_test_act(on, cases[i][0]);
        g_assert_cmpstr(dv_test_get(on, cases[i][1]), ==, cases[i][2]);
        g_assert_cmpstr(dv_test_get_notice(on), !=, before);
    }
}

static void test_preset(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_send(on, "lambda1(2.0)");
    dv_test_send(on, "score('logit')");
    gtk_drop_down_set_selected(
        GTK_DROP_DOWN(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "preset"), "GtkDropDown")),
        DV_PRESET_PAPER);
    gtk_drop_down_set_selected(
        GTK_DROP_DOWN(dv_test_find(dv_test_find(GTK_WIDGET(on.window), "target"), "GtkDropDown")), 2);
    dv_test_act(on, "step");
    g_assert_cmpstr(dv_test_get(on, "score"), ==, "'probability'");
    g_assert_cmpstr(dv_test_get(on, "lambda1"), ==, "2.0");
    g_assert_cmpint(get_shown(on)->target, ==, 1);
    g_autoptr(cJSON) record = cJSON_CreateObject();
    dv_constraint_describe(get_shown(on), record);
    g_assert_cmpfloat(dv_test_number(record, "rect.0"), ==, 9);
}

static void test_taken_folder(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_write_json("taken/run.json", "precious");
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("taken")));
    dv_test_assert_contains(dv_test_get_notice(on), "Choose another folder");
    g_assert_cmpstr(dv_test_read(dv_test_path("taken/run.json")), ==, "precious");
}

static void test_export_then_close(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_set_speed(on, 0);
    dv_test_act(on, "play");
    dv_test_send(on, dv_test_format("export-to('%s')", dv_test_path("out")));
    dv_test_window_close(on);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(dv_test_cli("verify out --json").out), "confirmed"), ==,
                      1);
}

static void test_live_preview(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    const DvSetting *size = dv_setting_find("step");
    DvLivePreview *live = dv_explore_model_get(dv_test_parts(on)->explore)->live;
    DV_PLAYBACK_MODEL_SET(dv_shell_get_playback(on.window), live_seconds, 1e3);
    for (int step = 30; step >= 6; step -= 2)
        dv_live_preview_slide(live, size, step);
    dv_test_settle(on);
    const int steps = dv_timeline_get_last(dv_test_timeline(on));
    g_autoptr(DvFrame) shown = dv_frame_ref(dv_timeline_get_shown(dv_test_timeline(on)));
    g_assert_cmpint(shown->ascent->state, ==, DV_ASCENT_FOUND);
    g_assert_cmpfloat(shown->params.settings.step, ==, 6);
    g_assert_cmpuint(dv_test_outcomes(on)->frames->len, ==, 1);

    /* It is the ascent that playing gives. */
    dv_test_set_speed(on, 0);
    dv_test_act(on, "restart");
    dv_test_act(on, "play");
    g_assert_true(dv_inputs_equal(shown->ascent->input, dv_test_shown(on)->ascent->input));

    dv_live_preview_slide(live, size, 3);
    dv_test_settle(on);
    g_assert_cmpint(dv_test_timeline(on)->position, >, steps);

    dv_test_act(on, "live-preview");
    dv_live_preview_slide(live, size, 9);
    dv_test_settle(on);
    g_assert_true(dv_timeline_will_branch(dv_test_timeline(on)));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/explore/play-scrub-slide-export-verify-and-close-during-play", test_whole_way);
    g_test_add_func("/explore/the-window-finds-what-the-command-line-finds", test_same_as_command_line);
    g_test_add_func("/explore/commands-that-outrun-the-worker-all-count", test_quick_commands);
    g_test_add_func("/explore/the-next-step-obeys-a-change-during-play", test_during_play);
    g_test_add_func("/explore/the-same-ascent-again-is-no-new-finding", test_repeat);
    g_test_add_func("/explore/the-headline-says-why-nothing-happens", test_reasons);
    g_test_add_func("/explore/a-bad-value-gets-a-notice-and-changes-nothing", test_bad_values);
    g_test_add_func("/explore/a-preset-brings-its-own-values-and-leaves-the-rest", test_preset);
    g_test_add_func("/explore/export-leaves-a-folder-that-holds-a-run", test_taken_folder);
    g_test_add_func("/explore/an-export-finishes-though-the-window-closes", test_export_then_close);
    g_test_add_func("/explore/the-timeline-follows-a-slider", test_live_preview);
    return g_test_run();
}
