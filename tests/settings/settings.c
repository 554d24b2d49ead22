/* Each setting changes what it should. A row runs the same seeds twice, and names a measure that must rise.
 */
#include <math.h>

#include "search/task/answers.h"
#include "support/support.h"

#define N_SEEDS 8

typedef double (*Measure)(const DvAscent *ascent);

#define MEASURE(name, expression)                                                                            \
    static double name(const DvAscent *a)                                                                    \
    {                                                                                                        \
        return (expression);                                                                                 \
    }

static double sum_changes(const DvAscent *ascent, DvRect within)
{
    double sum = 0;
    for (int i = 0; i < 784; i++)
        if (dv_rect_contains(within, i % 28, i / 28))
            sum += fabsf(ascent->input.pixels[i] - ascent->seed.pixels[i]);
    return sum;
}

static int count_classes(const DvAscent *ascent, int class)
{
    return (ascent->answers[0].class == class) + (ascent->answers[1].class == class) +
           (ascent->answers[2].class == class);
}

static double sum_aimed(const DvAscent *ascent, DvScale scale)
{
    double sum = 0;
    for (int k = 0; k < 3; k++)
        sum += dv_neurons_at(ascent->suite, ascent->neurons,
                             scale)[ascent->suite->models[k].first_neuron + ascent->neuron_targets[k].neuron];
    return sum;
}

MEASURE(steps, a->step)
MEASURE(found, a->state == DV_ASCENT_FOUND)
MEASURE(l0, dv_ascent_get_distances(a).l0)
MEASURE(l2, dv_ascent_get_distances(a).l2)
MEASURE(linf, dv_ascent_get_distances(a).linf)
MEASURE(objective, a->objective)
MEASURE(objective_size, fabs(a->objective))
MEASURE(target_doubt, -a->answers[a->target].margin)
MEASURE(third_dissents, a->state == DV_ASCENT_FOUND && a->dissenter == 2)
MEASURE(another_dissents, a->state == DV_ASCENT_FOUND && !dv_answers_isolate(a->answers, 3, a->target))
MEASURE(says_eight, count_classes(a, 8) > 0)
MEASURE(seed_is_one, a->seed_class == 1)
MEASURE(changes_left, sum_changes(a, (DvRect){0, 0, 9, 28}))
MEASURE(changes_top, sum_changes(a, (DvRect){0, 0, 28, 9}))
MEASURE(changes_corner, sum_changes(a, (DvRect){0, 0, 9, 9}))
MEASURE(blocked, a->state == DV_ASCENT_BLOCKED && a->step == 5)
MEASURE(neurons_tried, a->neuron_log->len)
MEASURE(aimed_value, sum_aimed(a, DV_SCALE_LAYER))
MEASURE(aimed_raw_value, sum_aimed(a, DV_SCALE_NONE))
MEASURE(all_left, count_classes(a, a->seed_class) == 0)
MEASURE(moved, dv_ascent_get_distances(a).l0 > 0)

typedef struct {
    const char *setting, *low, *high;
    Measure measure;
    const char *others;
} Row;

/* With these the models' scores have no gradient, and only the neurons pull. */
#define NEURONS_ALONE "constraint=free lambda1=0 margin-cap=0 patience=0 lambda2=1"

#define STILL_CAMERA                                                                                         \
    "constraint=camera max-steps=3 camera-contrast=0 camera-blur=0 camera-shift=0 camera-rotation=0 "        \
    "camera-zoom=0"

static const Row rows[] = {
    {"preset", "paper", "guided", found, "constraint=dirt"},
    {"constraint", "occlusion", "free", l0, "lambda2=0"},
    {"lambda1", "0.1", "5", target_doubt, "constraint=free score=logit max-steps=2 target=1"},
    {"lambda2", "0.001", "50", aimed_value, "constraint=free max-steps=3 threshold=0.9"},
    {"step", "2", "20", l2, "max-steps=1"},
    {"threshold", "0", "0.5", l2, NEURONS_ALONE " max-steps=5"},
    {"target", "0", "2", third_dissents, "constraint=free"},
    {"max-steps", "2", "4", steps, "step=1"},
    {"rect-width", "3", "20", l0, "max-steps=2"},
    {"rect-height", "3", "20", l0, "max-steps=2"},
    {"rect-x", "9", "0", changes_left, "max-steps=2"},
    {"rect-y", "9", "0", changes_top, "max-steps=2"},
    {"rect-placement", "centre", "corner", changes_corner, "max-steps=2"},
    {"dirt-size", "1", "4", l0, "constraint=dirt max-steps=1"},
    {"dirt-placement", "random", "gradient", found, "constraint=dirt max-steps=15"},
    {"light-rule", "sign", "sweep", blocked, "constraint=light light-limit=20 max-steps=6"},
    {"light-limit", "5", "20", linf, "constraint=light step=40 max-steps=1"},
    {"light-gain", "0.1", "10", linf, "constraint=light light-rule=mean gradient=whole max-steps=1"},
    {"max-linf", "0.02", "0.1", linf, "constraint=free max-steps=5"},
    {"max-l2", "0.2", "0.6", l2, "constraint=free max-steps=5"},
    {"mask", "2x1:1,1", "2x1:0,1,1", changes_left, "constraint=free max-steps=2"},
    {"bounds", "0:5", "0:255", l2, "constraint=free max-steps=2"},
    {"camera-contrast", "0.1", "0.9", l2, STILL_CAMERA},
    {"camera-blur", "0.4", "3", l2, STILL_CAMERA},
    {"camera-shift", "0.01", "0.1", l2, STILL_CAMERA},
    {"camera-rotation", "1", "15", l2, STILL_CAMERA},
    {"camera-zoom", "0.01", "0.2", l2, STILL_CAMERA},
    {"camera-colour", NULL, NULL, NULL, NULL},
    {"warp-shift", "0.01", "0.1", l2, "constraint=warp max-steps=3"},
    {"warp-grid", "2", "12", found, "constraint=warp max-steps=15"},
    {"weather-limit", "0.2", "2", l2, "constraint=fog max-steps=2"},
    {"rival", "nearest", "unlike", l2, "constraint=free only-to-class=on"},
    {"only-to-class", "off", "on", says_eight, "constraint=free to-class=8"},
    {"strategy", "nearest", "ascent", l2, "constraint=free"},
    {"norm", "l0", "linf", l0, "strategy=nearest constraint=free"},
    {"passes", "9", "30", steps, "step=1"},
    {"oracle", "disagreement", "seed", all_left, "constraint=free"},
    {"score", "probability", "logit", objective_size, "max-steps=1 lambda2=0"},
    {"margin-cap", "1", "3", objective, "max-steps=1 lambda2=0"},
    {"margin", "0", "3", l2, "constraint=free"},
    {"neuron-term", "one", "soft-count", l2, "constraint=free lambda2=1"},
    {"to-class", "nearest", "8", says_eight, "constraint=free"},
    {"patience", "0", "1", neurons_tried, NULL},
    {"neuron-draws", "1", "50", aimed_value, "max-steps=1 step=0.001"},
    {"neuron-steps", "4", "1", neurons_tried, "hold-neurons=off max-steps=4 step=1"},
    {"hold-neurons", "on", "off", aimed_raw_value, NEURONS_ALONE " max-steps=5"},
    {"before-activation", "off", "on", aimed_raw_value,
     NEURONS_ALONE " max-steps=9 neuron-draws=1 hold-neurons=off balance-neurons=off"},
    {"balance-neurons", "off", "on", objective, NULL},
    {"gradient", "raw", "movable", l2, "score=probability lambda2=0 max-steps=1"},
    {"stop", "target", "any", another_dissents, "constraint=light target=2"},
    {"walk-back", "on", "off", l2, "constraint=free step=30"},
    {"valid-inputs", "on", "off", l2, "step=0.1 max-steps=2"},
    {"scale", "none", "layer", moved, NEURONS_ALONE " max-steps=1 threshold=1"},
    {"from-class", "any", "1", seed_is_one, "max-steps=1"},
    {"cover-disagreed", NULL, NULL, NULL, NULL},
    {"coverage-goal", NULL, NULL, NULL, NULL},
    {"rng-seed", NULL, NULL, NULL, NULL},
    {"round-size", NULL, NULL, NULL, NULL},
    {"baseline", "random", "none", found, "max-steps=20"},

    /* In maxplore.c, baselines.c and coverage/criteria.c. */
    {"objective", NULL, NULL, NULL, NULL},
    {"layer", NULL, NULL, NULL, NULL},
    {"channel", NULL, NULL, NULL, NULL},
    {"element", NULL, NULL, NULL, NULL},
    {"top-k", NULL, NULL, NULL, NULL},
    {"fuzz-distance", NULL, NULL, NULL, NULL},
    {"criterion", NULL, NULL, NULL, NULL},
    {"unit", NULL, NULL, NULL, NULL},
    {"k", NULL, NULL, NULL, NULL},
};

static double measure_all(DvTestSuite on, const Row *row, const char *value)
{
    const GPtrArray *ascents =
        dv_test_campaign(on, dv_test_format("%s %s=%s", row->others, row->setting, value), N_SEEDS).ascents;
    double sum = 0;
    for (guint i = 0; i < ascents->len; i++)
        sum += row->measure(ascents->pdata[i]);
    return sum;
}

static void test_row(gconstpointer data)
{
    const Row *row = data;
    const DvTestSuite on = dv_test_open("digits");
    g_assert_cmpfloat(measure_all(on, row, row->low), <, measure_all(on, row, row->high));
}

static void test_every_setting(void)
{
    /* campaign.c has those that choose the seeds and end a campaign; values.c and rules.c, those for values
     * and lists. */
    for (int i = 0; i < DV_N_SETTINGS; i++) {
        const DvSetting *setting = &dv_setting_table[i];
        bool listed = dv_setting_is_for_campaigns(setting) || setting->scope == DV_FOR_VALUES ||
                      setting->scope == DV_FOR_LISTS;
        for (gsize r = 0; r < G_N_ELEMENTS(rows); r++)
            listed |= g_str_equal(rows[r].setting, dv_setting_table[i].name);
        g_assert_true(listed);
    }
}

/* The settings whose rows name no measure. */

static const DvAscent *get_ascent(DvTestCampaign campaign, int index)
{
    return campaign.ascents->pdata[index];
}

static void test_patience(void)
{
    /* A step too small to change a pixel makes no progress. */
    const DvTestSuite on = dv_test_open("digits");
    const int first = get_ascent(dv_test_campaign(on, "step=0.001 max-steps=1", 1), 0)->target;
    g_assert_cmpint(get_ascent(dv_test_campaign(on, "step=0.001 max-steps=4 patience=0", 1), 0)->target, ==,
                    first);
    g_assert_cmpint(get_ascent(dv_test_campaign(on, "step=0.001 max-steps=4 patience=3", 1), 0)->target, ==,
                    (first + 1) % 3);
}

static void test_camera_colour(void)
{
    const DvTestSuite on = dv_test_open(dv_test_sample("suite.json"));
    for (int moves = 0; moves < 2; moves++) {
        const DvAscent *ascent = get_ascent(
            dv_test_campaign(on, dv_test_format(STILL_CAMERA " camera-colour=%s", moves ? "0.3" : "0"), 1),
            0);
        g_assert_cmpfloat(moved(ascent), ==, moves);
    }
}

static void test_balance(void)
{
    /* With one neuron per model and nothing else in it, the objective is a weighted sum of their raw values.
     */
    const DvTestSuite on = dv_test_open("digits");
    const char *words =
        NEURONS_ALONE " max-steps=1 step=0.001 scale=none hold-neurons=off before-activation=off";
    const DvTestCampaign even =
        dv_test_campaign(on, dv_test_format("%s balance-neurons=off", words), N_SEEDS);
    const DvTestCampaign balanced =
        dv_test_campaign(on, dv_test_format("%s balance-neurons=on", words), N_SEEDS);
    for (int i = 0; i < N_SEEDS; i++) {
        const DvAscent *ascent = get_ascent(balanced, i);
        double expected = 0;
        for (int k = 0; k < 3; k++) {
            const DvModel *model = &on.suite->models[k];
            expected += sqrt(dv_shape_positions(
                            dv_layers_locate(model->layers, ascent->neuron_targets[k].neuron)->shape)) *
                        dv_neurons_at(on.suite, ascent->neurons,
                                      DV_SCALE_NONE)[model->first_neuron + ascent->neuron_targets[k].neuron];
        }
        g_assert_cmpfloat_with_epsilon(ascent->objective, expected, 1e-3);
        g_assert_cmpfloat_with_epsilon(get_ascent(even, i)->objective, aimed_raw_value(get_ascent(even, i)),
                                       1e-3);
    }
}

static void test_cover_disagreed(void)
{
    const DvTestSuite on = dv_test_open("digits");
    for (int counts = 0; counts < 2; counts++) {
        const DvTestCampaign campaign = dv_test_campaign(
            on, dv_test_format("max-steps=1 step=0.001 cover-disagreed=%s", counts ? "on" : "off"), 400);
        g_assert_cmpint(campaign.totals.found, ==, 0);
        g_assert_cmpint(campaign.totals.already_disagreed, >, 0);
        g_assert_cmpint(
            dv_coverage_count(campaign.coverage, (DvCoverageRule){0.25, .scale = DV_SCALE_LAYER}, 0) > 0, ==,
            counts);
    }
}

static void test_goal(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvCoverageRule rule = {0.25, .scale = DV_SCALE_LAYER};
    const DvTestCampaign campaign =
        dv_test_campaign(on, "constraint=free coverage-goal=0.4 round-size=1", 100);
    g_assert_cmpint(campaign.totals.seeds, <, 100);
    for (int k = 0; k < 3; k++)
        g_assert_cmpfloat(dv_coverage_count(campaign.coverage, rule, k), >=,
                          0.4 * on.suite->models[k].layers->n_neurons);
    const DvTestCampaign shorter =
        dv_test_campaign(on, "constraint=free round-size=1", campaign.totals.seeds - 1);
    g_assert_false(dv_coverage_reaches(shorter.coverage, rule, 0.4));
}

static void test_rng_seed(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const char *spots[3];
    for (int i = 0; i < 3; i++) {
        const char *words = dv_test_format("constraint=dirt dirt-placement=random rng-seed=%d", i / 2);
        spots[i] = (const char *)get_ascent(dv_test_campaign(on, words, 1), 0)->input.pixels;
    }
    g_assert_cmpint(memcmp(spots[0], spots[1], 784 * sizeof(float)), ==, 0);
    g_assert_cmpint(memcmp(spots[0], spots[2], 784 * sizeof(float)), !=, 0);
}

static void test_round_size(void)
{
    /* Only a seed of a later round can know what the first one covered, and so avoid it. */
    const DvTestSuite on = dv_test_open("digits");
    for (int size = 1; size <= N_SEEDS; size += N_SEEDS - 1) {
        const DvTestCampaign campaign =
            dv_test_campaign(on, dv_test_format("constraint=free round-size=%d", size), N_SEEDS);
        int wasted = 0;
        for (int i = 1; i < N_SEEDS; i++)
            wasted += dv_neuron_exceeds(on.suite, get_ascent(campaign, 0)->neurons,
                                        (DvCoverageRule){0.25, .scale = DV_SCALE_LAYER},
                                        get_ascent(campaign, i)->neuron_targets[0].neuron);
        g_assert_cmpint(wasted > 0, ==, size > 1);
    }
}

static void test_layers_of_defaults(void)
{
    const DvSuite *suite = dv_test_open("digits").suite;
    g_assert_cmpint(dv_test_settings(suite, "").constraint, ==, DV_CONSTRAINT_OCCLUSION);
    g_assert_cmpint(dv_test_settings(suite, "").rect_width, ==, 10);
    g_assert_cmpfloat(dv_test_settings(suite, "constraint=dirt").step, ==, 255);
    g_assert_cmpfloat(dv_test_settings(suite, "step=3 constraint=dirt").step, ==, 3);
    g_assert_cmpint(dv_test_settings(suite, "constraint=dirt").dirt_size, ==, 2);
    g_assert_cmpint(dv_test_settings(suite, "preset=released").dirt_size, ==, 6);
    g_assert_cmpint(dv_test_settings(suite, "score=margin preset=paper").score, ==, DV_SCORE_MARGIN);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_autofree char *name = g_strdup_printf("/settings/%s-changes-what-it-should", rows[i].setting);
        if (rows[i].others)
            g_test_add_data_func(name, &rows[i], test_row);
    }
    g_test_add_func("/settings/patience-hands-a-stalled-ascent-to-the-next-model", test_patience);
    g_test_add_func("/settings/balance-neurons-weighs-a-neuron-by-its-map", test_balance);
    g_test_add_func("/settings/cover-disagreed-lets-split-seeds-cover", test_cover_disagreed);
    g_test_add_func("/settings/coverage-goal-ends-a-campaign-when-all-reach-it", test_goal);
    g_test_add_func("/settings/rng-seed-decides-the-random-choices", test_rng_seed);
    g_test_add_func("/settings/round-size-decides-what-a-seed-knows", test_round_size);
    g_test_add_func("/settings/every-setting-has-a-row", test_every_setting);
    g_test_add_func("/settings/a-choice-beats-the-suite-and-the-suite-the-preset", test_layers_of_defaults);
    g_test_add_func("/settings/camera-colour-tints-a-picture", test_camera_colour);
    return g_test_run();
}
