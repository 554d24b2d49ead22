#include "search/constraint/constraint.h"
#include "search/step.h"
#include "support/support.h"

static void step(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings, const DvCoverage *coverage)
{
    g_assert_true(dv_step_move(stepper, &ascent, 1, settings, coverage, NULL));
    g_assert_true(dv_step_evaluate(stepper, &ascent, 1, settings, NULL));
}

static DvAscent *begin(DvTestSuite on, DvStepper *stepper, const DvSettings *settings, int seed)
{
    DvAscent *ascent = dv_ascent_new(on.suite);
    g_assert_true(dv_ascent_begin_from(ascent, on.seeds, settings->rng_seed, seed, 0, NULL));
    g_assert_true(dv_step_evaluate(stepper, &ascent, 1, settings, NULL));
    return ascent;
}

static void test_replay(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const char *words = "lambda2=5 round-size=2 neuron-steps=2";
    const DvSettings settings = dv_test_settings(on.suite, words);
    const GPtrArray *ascents = dv_test_campaign(on, words, 8).ascents;
    g_autoptr(DvStepper) stepper = dv_stepper_new(on.runner, 1, 1, NULL, NULL);
    for (int seed = 0; seed < 8; seed++) {
        const DvAscent *original = ascents->pdata[seed];
        g_autoptr(DvAscent) ascent = begin(on, stepper, &settings, seed);
        for (guint next = 0; !dv_ascent_has_ended(ascent); step(stepper, ascent, &settings, NULL)) {
            for (; next < original->neuron_log->len; next++) {
                const DvNeuronTargetEntry *entry =
                    &g_array_index(original->neuron_log, DvNeuronTargetEntry, next);
                if (entry->step > ascent->step + 1)
                    break;
                ascent->neuron_targets[entry->model].neuron = entry->target.neuron;
            }
        }
        g_assert_cmpmem(ascent->input.pixels, 784 * sizeof(float), original->input.pixels,
                        784 * sizeof(float));
    }
}

/* A property: whatever is changed on the way, each input is valid and keeps the constraint of its step. */
static void test_changes_on_the_way(void)
{
    static const char *const changes[] = {
        "constraint=light",
        "constraint=light light-limit=9 step=7.3",
        "constraint=dirt",
        "constraint=dirt dirt-size=5 step=33.3",
        "constraint=free",
        "constraint=free max-l2=0.3",
        "constraint=free max-linf=0.02",
        "constraint=occlusion",
        "constraint=occlusion max-l2=0.4 bounds=40:200",
        "constraint=dirt max-l2=0.7",
        "constraint=dirt max-linf=0.1 mask=2x1:1,1",
        "constraint=light max-l2=1.5 mask=2x1:1,1",
        "constraint=camera max-linf=0.1",
        "rect-x=25 rect-y=3",
        "rect-width=28 rect-height=2",
        "preset=paper",
        "preset=paper constraint=dirt",
    };
    const DvTestSuite on = dv_test_open("digits");
    g_autoptr(DvStepper) stepper = dv_stepper_new(on.runner, 1, 1, NULL, NULL);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(on.suite);
    DvRandom random = dv_random_stream(11, 0);
    for (int seed = 0; seed < 40; seed++) {
        DvSettings settings = dv_test_settings(on.suite, "");
        g_autoptr(DvAscent) ascent = begin(on, stepper, &settings, seed);
        while (!dv_ascent_has_ended(ascent)) {
            if (dv_random_below(&random, 3) == 0)
                settings =
                    dv_test_settings(on.suite, changes[dv_random_below(&random, G_N_ELEMENTS(changes))]);
            step(stepper, ascent, &settings, coverage);
            for (int i = 0; i < 784; i++)
                g_assert_cmpfloat(ascent->input.pixels[i], ==, (guint8)ascent->input.pixels[i]);
            if (dv_ascent_get_distances(ascent).l0 == 0)
                continue;

            g_autoptr(cJSON) record = cJSON_CreateObject();
            g_autoptr(GError) error = NULL;
            cJSON_AddNumberToObject(record, "steps", ascent->step);
            const DvSettings *used = dv_ascent_get_settings(ascent);
            dv_constraint_describe(ascent, record);
            dv_constraint_check(
                &(DvClaim){record, used, .seed = ascent->seed, .input = ascent->input, .suite = on.suite},
                &error);
            g_assert_no_error(error);
        }
    }
}

static void test_endings(void)
{
    static const struct {
        const char *words;
        DvAscentState state;
    } cases[] = {
        {"lambda1=0 lambda2=0 margin-cap=0", DV_ASCENT_ZERO_GRADIENT},
        {"constraint=light light-limit=1", DV_ASCENT_BLOCKED},
        {"constraint=free max-linf=0.001", DV_ASCENT_BLOCKED},
        {"max-steps=1", DV_ASCENT_OUT_OF_STEPS},
    };
    const DvTestSuite on = dv_test_open("digits");
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DvAscent *ascent = dv_test_campaign(on, cases[i].words, 1).ascents->pdata[0];
        g_assert_cmpint(ascent->state, ==, cases[i].state);
    }
}

static void test_released(void)
{
    const DvTestCall call = dv_test_cli("run digits --preset released --first 60 --out out --json");
    const cJSON *totals = dv_test_parse(call.out);
    g_assert_cmpfloat(dv_test_number(totals, "lost_on_saving"), >, 0);
    g_assert_cmpfloat(dv_test_number(totals, "lost_on_saving"), <=, dv_test_number(totals, "not_found"));
    g_assert_cmpfloat(dv_test_number(totals, "found"), >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(dv_test_cli("verify out --json").out), "confirmed"), ==,
                      dv_test_number(totals, "found"));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/stepper/an-ascent-replays-from-its-record", test_replay);
    g_test_add_func("/stepper/every-input-keeps-its-constraint-through-changes", test_changes_on_the_way);
    g_test_add_func("/stepper/an-ascent-says-why-it-ended", test_endings);
    g_test_add_func("/stepper/released-finds-that-saving-loses-are-no-findings", test_released);
    return g_test_run();
}
