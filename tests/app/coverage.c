/* The Coverage page, and MaXplore in Explore. */
#include "app/explore/feature-map-view.h"
#include "app/harness.h"
#include "coverage/profile.h"
#include "search/strategy/maxplore-target.h"
#include "support/runs.h"

#define SEEDS "--seeds tests-images --labels tests-labels"

static const DvSurvey *get_survey(DvTestWindow on)
{
    return dv_survey_model_get(dv_test_parts(on)->survey);
}

static DvTestWindow open_small(void)
{
    const DvTestWindow on = dv_test_window_open("digits");
    dv_test_write_digits("tests", "t10k", 40);
    g_auto(DvSource) seeds = {g_strdup(dv_test_path("tests-images")),
                              .labels = g_strdup(dv_test_path("tests-labels"))};
    dv_workspace_list_open_suite(on.list, dv_test_write_trained("small", "14", 60), &seeds);
    dv_test_set_speed(on, 0);
    dv_test_settle(on);
    dv_test_act(on, "survey-count('5')");
    return on;
}

static double count_shown(DvTestWindow on)
{
    return (double)dv_coverage_count(dv_survey_get_coverage(get_survey(on)),
                                     dv_settings_get_coverage_rule(&dv_test_setup(on)->params.settings), 1);
}

static void test_page(void)
{
    const DvTestWindow on = open_small();
    const DvSurvey *survey = get_survey(on);
    dv_test_act(on, "page('coverage')");
    dv_test_assert_contains(dv_test_get_text(on, "coverage-headline"), "40 inputs cover");
    g_assert_cmpint(dv_rivals_count_common(survey->rivals), ==, 5);

    /* The threshold needs no work at all. */
    const DvRivals *rivals = survey->rivals;
    dv_test_send(on, "threshold(0.7)");
    dv_view_model_flush(DV_VIEW_MODEL(dv_test_parts(on)->survey));
    g_assert_false(dv_view_model_is_busy(DV_VIEW_MODEL(dv_test_parts(on)->survey)));
    g_assert_true(survey->rivals == rivals);
    g_assert_cmpfloat(
        count_shown(on), ==,
        dv_test_number(dv_test_json("coverage small " SEEDS " --threshold 0.7"), "coverage.1.covered"));

    dv_test_send(on, "criterion('nbc')");
    dv_test_send(on, "criterion('kmnc')");
    dv_test_act(on, "unit('element')");
    const cJSON *json = dv_test_json("coverage small " SEEDS " --criterion kmnc --unit element --compare 5");
    g_assert_cmpfloat(count_shown(on), ==, dv_test_number(json, "coverage.1.covered"));
    dv_test_assert_contains(dv_test_get_text(on, "coverage-detail"), "10 equal sections");
    dv_test_act(on, "survey-set('fgsm')");
    dv_test_assert_contains(
        dv_test_get_text(on, "coverage-headline"),
        dv_test_format("5 inputs cover %.3g%%", 100 * dv_test_number(json, "by_inputs.fgsm.4")));
    for (const char *const *name =
             (const char *const[]){"layers", "by-threshold", "by-inputs", "survey", NULL};
         *name; name++) {
        dv_test_act(on, dv_test_format("save-figure-to(('%s', '%s.svg'))", *name, dv_test_path(*name)));
        g_assert_true(dv_test_exists(dv_test_format("%s.svg", *name)));
    }
}

static void test_neurons(void)
{
    const DvTestWindow on = open_small();
    const DvSurvey *survey = get_survey(on);
    dv_test_act(on, "page('coverage')");
    dv_test_act(on, "next-uncovered");
    dv_test_assert_contains(dv_test_get_text(on, "neuron-status"), "Not covered");
    const DvNeuronId chosen = dv_test_setup(on)->chosen;
    const DvLayer *layer =
        dv_layers_locate(dv_test_setup(on)->suite->models[chosen.model].layers, chosen.neuron);
    const cJSON *json = dv_test_json("coverage small " SEEDS " --shared 3,7 --neuron %d:%s:%d", chosen.model,
                                     layer->name, chosen.neuron - layer->first_neuron);
    dv_test_assert_contains(dv_test_get_text(on, "neuron-range"),
                            dv_test_format("to %.3g", dv_test_number(json, "neuron.training_range.1")));

    DvHeatmap heatmap;
    dv_test_send(on, "survey-show('inputs')");
    dv_test_send(on, "survey-first-input('3')");
    dv_test_act(on, "survey-second-input('40')");
    g_assert_false(dv_survey_get_heatmap(survey, &heatmap));
    dv_test_act(on, "survey-second-input('7')");
    g_assert_true(dv_survey_get_heatmap(survey, &heatmap));
    g_assert_cmpfloat(
        dv_neurons_overlap(dv_test_setup(on)->suite, 1, heatmap.neurons, heatmap.seed_neurons, heatmap.rule)
            .both,
        ==, dv_test_number(json, "coverage.1.shared.both"));
    dv_test_act(on, "survey-show('classes')");
    g_assert_true(dv_survey_get_heatmap(survey, &heatmap));
    dv_test_act(on, "survey-first-class('10')");
    dv_test_assert_contains(dv_test_get_notice(on), "at most 9");

    dv_test_point(on, dv_test_find(GTK_WIDGET(on.window), "exciters"), 10, 10);
    dv_test_xdotool(on, "click 1");
    g_assert_cmpfloat(dv_test_timeline(on)->seed, ==, dv_test_number(json, "neuron.exciters.0.input"));
    dv_test_act(on, "page('coverage')");
    dv_test_act(on, "pursue-neuron");
    g_assert_cmpstr(dv_test_get(on, "page"), ==, "'explore'");
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_shown(on)->ascent->neuron_targets[chosen.model].neuron, ==, chosen.neuron);
}

static void test_recount(void)
{
    const DvTestWindow on = open_small();
    dv_test_send(on, "lambda2(0.0)");
    for (int seed = 0; seed < 3; seed++) {
        dv_timeline_model_begin(dv_test_parts(on)->timeline, seed);
        dv_test_act(on, "play");
    }
    dv_test_act(on, "criterion('kmnc')");
    dv_test_act(on, "survey-set('explored')");
    g_assert_cmpfloat(
        count_shown(on), ==,
        dv_test_number(dv_test_json("run small " SEEDS
                                    " --first 3 --preset confident --lambda2 0 --criterion kmnc --out line"),
                       "coverage.1.covered"));
    g_assert_cmpfloat(dv_test_shown(on)->ascent->new_neurons, ==,
                      dv_test_number(dv_test_read_lines("line/findings.jsonl"), "2.new_neurons"));
}

static void test_maxplore(void)
{
    const DvTestWindow on = open_small();
    dv_test_act(on, "constraint('free')");
    GtkWidget *cells = dv_test_find(GTK_WIDGET(on.window), "cells");
    gtk_widget_grab_focus(cells);
    dv_test_xdotool(on, "key Right Return");
    dv_test_settle(on);
    GtkWidget *map = dv_test_find(dv_test_find(GTK_WIDGET(on.window), "side-inspector"), "feature-map");
    const DvBox element = dv_feature_map_view_place(DV_FEATURE_MAP_VIEW(map), 14 * 28 + 14);
    dv_test_point(on, map, element.x + element.width / 2, element.y + element.height / 2);
    dv_test_xdotool(on, "click 1");
    dv_test_settle(on);

    dv_test_xdotool(on, "key Escape");
    const DvAscent *ascent = dv_test_shown(on)->ascent;
    g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
    g_assert_true(dv_maxplore_target_peek(ascent)->channel == 1 &&
                  dv_maxplore_target_peek(ascent)->positions[0] == 14 * 28 + 14);
    dv_test_assert_contains(dv_test_get_text(on, "headline"), "above its training range");
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "In later layers");

    /* It is saved, and comes back. */
    dv_test_act(on, dv_test_format("export-to('%s')", dv_test_path("cases")));
    g_assert_cmpint(dv_test_cli("verify cases").status, ==, 0);
    dv_test_send(on, dv_test_format("save-to('%s')", dv_test_path("own.diverge")));
    dv_test_act(on, "objective('deepxplore')");
    dv_test_act(on, dv_test_format("open-path('%s')", dv_test_path("own.diverge")));
    g_assert_cmpstr(dv_test_get(on, "element"), ==, "406");
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "A boundary case");

    dv_test_act(on, "layer('pool2')");
    g_assert_cmpstr(dv_test_get(on, "element"), ==, "-1");
}

static void test_baselines(void)
{
    const DvTestWindow on = open_small();
    dv_test_send(on, "baseline('fuzz')");
    dv_test_act(on, "step");
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "Fuzzing");
    dv_test_send(on, "baseline('fgsm')");
    dv_test_act(on, "step");
    dv_test_assert_contains(dv_test_get_text(on, "detail"), "FGSM");
}

static void test_leaving(void)
{
    const DvTestWindow on = dv_test_window_open("pdf");
    dv_test_send(on, "survey-count('3')");
    dv_test_act(on, "page('coverage')");
    dv_test_assert_contains(dv_test_get_text(on, "neuron-range"), "add “training”");
    dv_test_act(on, "criterion('snac')");
    dv_test_assert_contains(dv_test_get_notice(on), "Add \"training\"");

    dv_test_send(on, "open-path('digits')");
    DV_TEST_UNTIL(!dv_test_is_opening(on));
    dv_test_send(on, "objective('one')");
    DV_TEST_UNTIL(dv_view_model_is_busy(DV_VIEW_MODEL(dv_test_parts(on)->queue)));
    dv_test_send(on, "stop-survey");
    dv_test_send(on, "page('explore')");
    dv_test_act(on, "objective('deepxplore')");
    g_assert_null(dv_profile_peek(dv_test_setup(on)->suite, DV_UNIT_ELEMENT));
    dv_test_act(on, "step");
    g_assert_cmpint(dv_test_timeline(on)->position, ==, 1);

    /* The window closes while both pages wait for a profile. */
    dv_test_send(on, "page('coverage')");
    dv_test_send(on, "objective('one')");
    DV_TEST_UNTIL(dv_view_model_is_busy(DV_VIEW_MODEL(dv_test_parts(on)->queue)));
}

int main(int argc, char **argv)
{
    dv_test_init_window(&argc, &argv);
    g_test_add_func("/coverage/the-page-counts-as-the-command-line-does", test_page);
    g_test_add_func("/coverage/a-neuron-can-be-found-compared-and-pursued", test_neurons);
    g_test_add_func("/coverage/explore-is-counted-again-under-a-new-rule", test_recount);
    g_test_add_func("/coverage/a-click-on-an-element-maximises-it", test_maxplore);
    g_test_add_func("/coverage/rivals-can-be-stepped", test_baselines);
    g_test_add_func("/coverage/a-missing-or-unfinished-profile-does-no-harm", test_leaving);
    return g_test_run();
}
