#include "campaign/sweep.h"
#include "settings/saved.h"
#include "support/runs.h"

static void test_like_run(void)
{
    const cJSON *cells = dv_test_at(
        dv_test_json("sweep digits --first 20 --max-steps 9 --vary step=3,30 --vary lambda2=0,3"), "cells");
    const cJSON *run = dv_test_json("run digits --first 20 --max-steps 9 --step 30 --lambda2 3 --out out");
    g_assert_cmpint(cJSON_GetArraySize(cells), ==, 4);
    g_assert_cmpfloat(dv_test_number(cells, "3.settings.step"), ==, 30);
    g_assert_cmpfloat(dv_test_number(cells, "3.found"), ==, dv_test_number(run, "found"));
    double l1 = 0;
    for (const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child; line; line = line->next)
        l1 += dv_test_number(line, "distances.l1") / dv_test_number(run, "found");
    g_assert_cmpfloat_with_epsilon(
        dv_test_number(cells, dv_test_format("3.%s.value", dv_measure_keys[DV_MEASURE_DIVERSITY])), l1, 1e-6);
}

static void test_breadth_first(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvChoices choices = dv_test_choices("first=40 max-steps=6");
    DvSweepAxis axes[2] = {0};
    g_assert_true(dv_sweep_axis_parse(&axes[0], "step=4:64:3", NULL));
    g_assert_true(dv_sweep_axis_parse(&axes[1], "walk-back=on,off", NULL));
    g_assert_cmpfloat(axes[0].values[1], ==, 16);
    g_autoptr(DvCampaignPool) pool = dv_campaign_pool_new(on.runner, (DvRunContext){.threads = 2}, 32, NULL);
    g_autoptr(DvSweep) sweep = dv_sweep_new(on.suite, on.seeds, &choices, axes, NULL);
    const DvSweepResult *result = dv_sweep_get_result(sweep);
    for (int i = 0; i < 6; i++)
        g_assert_true(dv_sweep_advance(sweep, pool, NULL));
    for (int i = 0; i < 6; i++)
        g_assert_true(result->cells[i].seeds > 0 && result->cells[i].seeds <= 8);
    const DvEstimate rough = result->cells[1].measures[DV_MEASURE_FOUND];
    while (result->done < 1)
        g_assert_true(dv_sweep_advance(sweep, pool, NULL));
    const DvEstimate sharp = result->cells[1].measures[DV_MEASURE_FOUND];
    g_assert_cmpfloat(sharp.high - sharp.low, <, rough.high - rough.low);

    /* The cells show the same seed, so that their pictures can be compared. */
    const DvExample *first = result->cells[2].example;
    const DvExample *other = result->cells[5].example;
    g_assert_true(dv_inputs_equal(first->seed, other->seed));
    g_assert_false(dv_inputs_equal(first->input, other->input));

    /* Walking back finds the same seeds at less distance, so no cell without it stands unbeaten. */
    g_assert_true(result->cells[2].unbeaten);
    for (int i = 3; i < 6; i++)
        g_assert_false(result->cells[i].unbeaten);
}

static void test_intervals(void)
{
    /* From the tables of Wilson's interval, Student's t and the sign test. */
    const DvEstimate share = dv_estimate_share(8, 10);
    g_assert_cmpfloat_with_epsilon(share.low, 0.4902, 1e-3);
    g_assert_cmpfloat_with_epsilon(share.high, 0.9433, 1e-3);
    g_autoptr(GArray) values = g_array_new(false, false, sizeof(double));
    for (int i = 20; i > 0; i--)
        g_array_append_val(values, (double){i});
    g_assert_cmpfloat_with_epsilon(dv_estimate_mean(values).high, 10.5 + 2.093 * 1.32288, 0.02);
    const DvEstimate median = dv_estimate_median(values);
    g_assert_cmpfloat(median.value, ==, 10.5);
    g_assert_cmpfloat(median.low, ==, 6);
    g_assert_cmpfloat(median.high, ==, 15);
}

static void test_bad_axes(void)
{
    dv_test_assert_bad("sweep digits", "--vary");
    dv_test_assert_bad("sweep digits --vary stride=1,2", "stride");
    dv_test_assert_bad("sweep digits --vary step=9:1:3", "rise");
    dv_test_assert_bad("sweep digits --vary step=", "step");
    dv_test_assert_bad("sweep digits --vary target=0,7", "target");
    dv_test_assert_bad("sweep digits --vary step=1,2 --vary step=3,4", "step");
}

static void test_saved(void)
{
    g_setenv("XDG_CONFIG_HOME", dv_test_path("config"), true);
    const DvTestSuite on = dv_test_open("digits");
    const DvSettings settings =
        dv_test_settings(on.suite, "constraint=dirt lambda2=0.3 first=3 walk-back=off");
    const DvChoices choices = dv_settings_to_choices(on.suite, &settings);
    g_assert_true(dv_saved_settings_save("../my dirt", &choices, NULL));
    g_auto(GStrv) names = dv_saved_settings_list();
    g_assert_cmpstrv(names, ((const char *[]){"../my dirt", NULL}));

    g_autofree char *command = dv_settings_to_command(on.suite, NULL, &settings);
    dv_test_json("%s", command + strlen("diverge-cli "));
    dv_test_json("run digits --settings '../my dirt' --out saved");
    dv_test_json("run digits --constraint dirt --lambda2 0.3 --first 3 --walk-back off --out typed");
    dv_test_assert_same_run("findings", "typed");
    dv_test_assert_same_run("saved", "typed");
    dv_test_assert_bad("run digits --settings none --out out", "my dirt");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/sweep/a-cell-ends-with-what-run-gives", test_like_run);
    g_test_add_func("/sweep/every-cell-gets-a-few-seeds-first", test_breadth_first);
    g_test_add_func("/sweep/intervals-match-the-tables", test_intervals);
    g_test_add_func("/sweep/a-bad-axis-is-named", test_bad_axes);
    g_test_add_func("/sweep/saved-and-copied-settings-give-the-same-run", test_saved);
    return g_test_run();
}
