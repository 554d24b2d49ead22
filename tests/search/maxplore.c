#include <math.h>

#include "search/strategy/maxplore-target.h"
#include "search/task/answers.h"
#include "support/runs.h"

static const DvAscent *climb(DvTestSuite on, const char *words)
{
    return dv_test_campaign(on, dv_test_format("constraint=free %s", words), 1).ascents->pdata[0];
}

/* One channel of a layer, row by row. */
static const float *read_map(DvTestSuite on, const float *pixels, const char *name, int channel)
{
    const DvLayer *layer = dv_layers_find(on.suite->models[0].layers, name);
    float *values = g_new(float, dv_shape_size(layer->shape));
    g_test_queue_free(values);
    memcpy(dv_runner_get_input(on.runner, 0), pixels, sizeof(float) * 28 * 28);
    g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL) &&
                  dv_runner_read(on.runner, 0, 0, layer->node, values, NULL));
    for (int p = 0; p < dv_shape_positions(layer->shape); p++)
        values[p] = values[p * layer->shape.channels + channel];
    return values;
}

static void test_one(void)
{
    const DvTestSuite on = dv_test_open(dv_test_write_trained("alone", "1", 50));
    const DvAscent *ascent = climb(on, "objective=one layer=conv1 channel=2 element=150");
    g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
    g_assert_cmpstr(ascent->kind, ==, "boundary");

    /* Element 150 is column 10 of row 5, and sees 5×5 pixels. Each goes the way of its weight. */
    const DvNode *conv = &on.suite->models[0].graph->nodes[2];
    for (int i = 0; i < 28 * 28; i++) {
        const int x = i % 28 - 8;
        const int y = i / 28 - 3;
        const float weight = x >= 0 && x < 5 && y >= 0 && y < 5 ? conv->weights[2 * 25 + y * 5 + x] : 0;
        g_assert_true(ascent->input.pixels[i] == ascent->seed.pixels[i] ||
                      (ascent->input.pixels[i] - ascent->seed.pixels[i]) * weight > 0);
    }

    g_autoptr(DvSeeds) training = dv_suite_open_training(on.suite, false, NULL);
    float pixels[28 * 28];
    float highest = 0;
    for (int i = 0; i < 50; i++) {
        g_assert_true(dv_seeds_read(training, i, pixels, NULL));
        highest = fmaxf(highest, read_map(on, pixels, "conv1", 2)[150]);
    }
    g_assert_cmpfloat(dv_maxplore_target_peek(ascent)->range.high, ==, highest);
    g_assert_cmpfloat(read_map(on, ascent->input.pixels, "conv1", 2)[150], >, highest);
    g_assert_cmpint(climb(on, "objective=one channel=2 element=400 step=0.001")->state, ==,
                    DV_ASCENT_OUT_OF_STEPS);
}

static void test_turns(void)
{
    const DvTestSuite on = dv_test_open(dv_test_write_trained("alone", "1", 10));
    const GPtrArray *ascents =
        dv_test_campaign(on, "objective=one layer=pool2 max-steps=1 cycles=588", 1).ascents;
    bool taken[7 * 7][12] = {{false}};
    g_assert_cmpuint(ascents->len, ==, 7 * 7 * 12);
    for (guint i = 0; i < ascents->len; i++) {
        const DvMaxploreTarget *focus = dv_maxplore_target_peek(ascents->pdata[i]);
        g_assert_false(taken[focus->positions[0]][focus->channel]);
        taken[focus->positions[0]][focus->channel] = true;
    }
}

static void test_top_k(void)
{
    const DvTestSuite on = dv_test_open(dv_test_write_trained("alone", "1", 50));
    const DvAscent *ascent = climb(on, "objective=top-k layer=conv2 channel=3 top-k=4");
    const float *before = read_map(on, ascent->seed.pixels, "conv2", 3);
    const float *after = read_map(on, ascent->input.pixels, "conv2", 3);
    float sum = 0;
    g_assert_cmpint(dv_maxplore_target_peek(ascent)->count, ==, 4);
    for (int i = 0; i < 4; i++) {
        int larger = 0;
        for (int p = 0; p < 14 * 14; p++)
            larger += before[p] > before[dv_maxplore_target_peek(ascent)->positions[i]];
        g_assert_cmpint(larger, ==, i);
        sum += after[dv_maxplore_target_peek(ascent)->positions[i]];
    }
    g_assert_cmpfloat(dv_maxplore_target_peek(ascent)->value, ==, sum);
    g_assert_cmpfloat(sum, >, 1.2 * dv_maxplore_target_peek(ascent)->first);
}

static void test_multi_top_k(void)
{
    const DvTestSuite on = dv_test_open(dv_test_write_trained("three", "145", 20));
    double gains[2] = {0};
    for (int pushes = 0; pushes < 2; pushes++) {
        const DvTestCampaign campaign = dv_test_campaign(
            on, dv_test_format("objective=multi-top-k layer=conv2 constraint=free lambda2=%d", pushes), 8);
        g_assert_cmpint(campaign.totals.found, >=, 6);
        for (guint i = 0; i < campaign.ascents->len; i++) {
            const DvAscent *ascent = campaign.ascents->pdata[i];
            g_assert_true(ascent->state != DV_ASCENT_FOUND || dv_answers_differ(ascent->answers, 3));
            gains[pushes] += dv_maxplore_target_peek(ascent)->value - dv_maxplore_target_peek(ascent)->first;
        }
    }
    g_assert_cmpfloat(gains[1], >, gains[0] + 8);
}

static void test_published_settings(void)
{
    const DvSuite *suite = dv_test_open("digits").suite;
    const DvSettings one = dv_test_settings(suite, "preset=paper objective=top-k");
    const DvSettings multi = dv_test_settings(suite, "preset=paper objective=multi-top-k");
    g_assert_true(one.step == 12.75 && one.max_steps == 10 && one.top_k == 6 &&
                  one.gradient == DV_GRADIENT_RAW);
    g_assert_true(multi.step == 38.25 && multi.max_steps == 25 && multi.lambda1 == 1.5 &&
                  multi.lambda2 == 1 && multi.score == DV_SCORE_LOGIT);

    const DvSettings mixed =
        dv_test_settings(suite, "objective=one criterion=tknc k=10 lambda2=1 baseline=fuzz light-rule=sweep");
    const DvChoices choices = dv_settings_to_choices(suite, &mixed);
    DvSettings again;
    g_assert_true(dv_settings_resolve(suite, &choices, &again, NULL) && dv_settings_equal(&mixed, &again));
}

static void test_stored(void)
{
    dv_test_write_trained("alone", "1", 50);
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run alone --objective top-k --first 6 --out cases"), "found"), >=, 4);
    const cJSON *line = dv_test_read_lines("cases/findings.jsonl")->child;
    g_assert_cmpstr(dv_test_at(line, "oracle")->valuestring, ==, "boundary");
    g_assert_cmpint(dv_test_cli("verify cases").status, ==, 0);
    g_assert_cmpint(dv_test_cli("export cases --format png --out figures").status, ==, 0);
    dv_test_json("export cases --out report.html");
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")), "A boundary case: conv1");
    dv_test_json("export cases --out table.csv");
    dv_test_assert_contains(dv_test_read(dv_test_path("table.csv")), ",boundary");
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(
                        dv_test_json("sweep alone --oracle seed --vary objective --first 3"), "cells")),
                    ==, 4);

    /* Among its own training data, no input is beyond the range. */
    dv_test_shell("mkdir alone/own && cp cases/images/*-0.png alone/own");
    dv_test_write_suite("alone", "1", "'training': 'own',");
    const DvTestCall call = dv_test_cli("verify cases");
    g_assert_cmpint(call.status, ==, 1);
    dv_test_assert_contains(dv_test_format("%s%s", call.out, call.err), "None of its elements");
    dv_test_edit(dv_test_path("cases/findings.jsonl"), "\"elements\":[", "\"elements\":[784,");
    g_assert_cmpint(dv_test_shell("$CLI verify cases 2>&1 | grep 'names no elements'").status, ==, 0);
}

static void test_refusals(void)
{
    dv_test_assert_bad("run digits --objective one --layer dense2 --out x", "LeNet-1 has no layer “dense2”");
    dv_test_assert_bad("run digits --objective one --layer dense1 --target random --out x",
                       "LeNet-1 has no layer");
    dv_test_assert_bad("run digits --objective top-k --channel 4 --out x", "“channel” can be at most 3");
    dv_test_assert_bad("run digits --objective one --element 784 --out x", "“element” can be at most 783");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/maxplore/one-takes-an-element-past-its-training-range", test_one);
    g_test_add_func("/maxplore/each-element-gets-its-turn", test_turns);
    g_test_add_func("/maxplore/top-k-raises-the-largest-on-the-seed", test_top_k);
    g_test_add_func("/maxplore/multi-top-k-raises-them-while-splitting-the-models", test_multi_top_k);
    g_test_add_func("/maxplore/the-paper-preset-has-the-published-settings", test_published_settings);
    g_test_add_func("/maxplore/boundary-cases-are-stored-verified-and-exported", test_stored);
    g_test_add_func("/maxplore/what-a-model-lacks-is-refused", test_refusals);
    return g_test_run();
}
