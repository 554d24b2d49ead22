/* `--margin`, and the preset that uses it with the soft count of neurons. */
#include "draw/narration.h"
#include "findings/replay.h"
#include "support/runs.h"
#include "support/tables.h"

#include <math.h>

/* The least lead of any model on a run's saved images, from the logits that `predict` gives. */
static double find_least_lead(const char *run)
{
    double least = INFINITY;
    const cJSON *findings = dv_test_read_lines(dv_test_format("%s/findings.jsonl", run));
    g_assert_nonnull(findings->child);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        const cJSON *said =
            dv_test_json("predict digits %s/%s", run, dv_test_at(finding, "file")->valuestring);
        for (int k = 0; k < 3; k++) {
            const cJSON *model = dv_test_at(said, dv_test_format("results.0.models.%d", k));
            const double lead =
                log(dv_test_number(model, "top.0.probability") / dv_test_number(model, "top.1.probability"));
            g_assert_cmpfloat_with_epsilon(dv_test_number(finding, dv_test_format("margins.%d", k)), lead,
                                           1e-3);
            g_assert_cmpfloat_with_epsilon(dv_test_number(finding, dv_test_format("probabilities.%d", k)),
                                           dv_test_number(model, "top.0.probability"), 1e-4);
            least = MIN(least, lead);
        }
    }
    return least;
}

static void test_leads(void)
{
    int count = 0;
    for (const char *const *flags =
             DV_NAMES("--constraint free", "--constraint occlusion --preset confident", "--constraint dirt",
                      "--constraint free --oracle label --stop any",
                      "--constraint free --score logit --walk-back off");
         *flags; flags++) {
        const char *run = dv_test_format("run%d", count++);
        dv_test_json("run digits --first 3 --margin 1.5 %s --out %s", *flags, run);
        g_assert_cmpfloat(find_least_lead(run), >=, 1.5);
        g_assert_cmpint(dv_test_cli("verify %s", run).status, ==, 0);
    }
    dv_test_json("run digits --first 3 --out close");
    g_assert_cmpfloat(find_least_lead("close"), <, 0.3);
}

static void test_verify(void)
{
    dv_test_json("run digits --first 2 --margin 1 --out run");
    dv_test_shell("cp -r run other && sed -i -E 's/\"probabilities\":\\[[^,]*/\"probabilities\":[0.1/' "
                  "other/findings.jsonl");
    dv_test_assert_contains(dv_test_cli("verify other").err, "“probabilities”");
    dv_test_shell("sed -i -E 's/(\"margin\":[[:space:]]*)1/\\13/' run/run.json");
    const DvTestCall call = dv_test_cli("verify run");
    g_assert_cmpint(call.status, ==, 1);
    dv_test_assert_contains(call.err, "not over the margin of 3");
}

static void test_values(void)
{
    dv_test_write_values();
    dv_test_json("run values --gap 1 --margin 0.5 --out run");
    const cJSON *findings = dv_test_read_lines("run/findings.jsonl");
    g_assert_nonnull(findings->child);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        const double apart = fabs(dv_test_number(finding, "values.0") - dv_test_number(finding, "values.1"));
        g_assert_true(apart > 1.5 && apart < 1.6);
    }
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
    dv_test_shell("sed -i -E 's/(\"margin\":[[:space:]]*)0.5/\\11/' run/run.json");
    dv_test_assert_contains(dv_test_cli("verify run").err, "with a gap of 2 is no finding");
}

/* The neurons that the findings have over the threshold, and their seeds have not. */
static int count_gained(DvTestSuite on, const char *words)
{
    const DvSettings settings = dv_test_settings(on.suite, words);
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&settings);
    const DvTestCampaign done = dv_test_campaign(on, words, 16);
    g_autofree float *before = dv_neurons_new(on.suite);
    int gained = 0;
    for (guint i = 0; i < done.ascents->len; i++) {
        const DvAscent *ascent = done.ascents->pdata[i];
        g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
        dv_input_expand(ascent->seed, dv_runner_get_input(on.runner, 0));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        dv_neurons_measure(on.runner, 0, before);
        for (int n = 0; n < on.suite->n_neurons; n++)
            gained += dv_neuron_exceeds(on.suite, ascent->neurons, rule, n) &&
                      !dv_neuron_exceeds(on.suite, before, rule, n);
    }
    return gained;
}

static void test_lambda2(void)
{
    const DvTestSuite on = dv_test_open("digits");
    g_assert_cmpfloat(count_gained(on, "preset=confident constraint=free lambda2=1"), >,
                      1.3 * count_gained(on, "preset=confident constraint=free lambda2=0"));
}

static void test_repeats(gconstpointer suite)
{
    const char *line =
        dv_test_format("run %s --preset confident --first 6 --round-size 2", (const char *)suite);
    dv_test_json("%s --threads 1 --batch 1 --out a", line);
    dv_test_json("%s --threads 2 --out b", line);
    dv_test_assert_same_run("a", "b");

    /* A later round steers by what the earlier ones covered, which the replay is not given. */
    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("a"), NULL, NULL);
    g_autoptr(DvExplorer) explorer = dv_replay_open(catalog->run, NULL, NULL, DV_DEVICE_CPU, NULL, NULL);
    g_autoptr(DvCoverage) nothing = dv_coverage_new(dv_explorer_get_suite(explorer));
    g_assert_cmpuint(catalog->findings->len, >, 2);
    for (guint i = 0; i < catalog->findings->len; i++) {
        bool exact = false;
        g_autoptr(GPtrArray) frames =
            dv_replay_finding(explorer, catalog->run, catalog->findings->pdata[i], nothing, &exact, NULL);
        g_assert_true(frames && exact);
    }

    dv_test_shell("sed -i '3,$d' b/findings.jsonl && : >b/other-seeds.jsonl");
    dv_test_json("run --resume b");
    dv_test_assert_same_run("a", "b");
}

static void test_headline(void)
{
    g_autoptr(DvExplorer) explorer = dv_explorer_open("digits", &(DvSource){0}, DV_DEVICE_CPU, NULL, NULL);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(dv_explorer_get_suite(explorer));
    DvStepParams params = {.settings = dv_test_settings(dv_explorer_get_suite(explorer),
                                                        "constraint=free margin=500 max-steps=12")};
    dv_step_params_unpin(&params);
    g_autoptr(GString) told = g_string_new(NULL);
    DvFrame *frame = dv_explorer_begin(explorer, 0, 0, &params, coverage, NULL);
    while (dv_frame_can_step(frame, &params)) {
        g_autoptr(DvFrame) before = frame;
        frame = dv_explorer_step(explorer, before, &params, NULL);
        g_auto(DvNarration) narration = dv_narrate(frame, before);
        g_string_append_printf(told, "%s. %s\n", narration.headline, narration.detail);
    }
    dv_frame_unref(frame);
    dv_test_assert_contains(told->str, "no finding yet: every model must be sure, with a lead of 500");
    dv_test_assert_contains(told->str,
                            "Step 12: The search passed a disagreement, but never reached the margin");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/confident/every-model-leads-by-the-margin-on-the-saved-image", test_leads);
    g_test_add_func("/confident/verify-checks-the-margin-and-how-sure-the-models-are", test_verify);
    g_test_add_func("/confident/for-values-the-margin-is-a-share-of-the-gap", test_values);
    g_test_add_func("/confident/lambda2-gains-neurons", test_lambda2);
    g_test_add_data_func("/confident/a-campaign-of-images-repeats-replays-and-resumes", "digits",
                         test_repeats);
    g_test_add_data_func("/confident/so-does-one-of-rows", "pdf", test_repeats);
    g_test_add_data_func("/confident/so-does-one-of-lists", "android", test_repeats);
    g_test_add_func("/confident/the-headline-says-when-only-the-margin-was-missed", test_headline);
    return g_test_run();
}
