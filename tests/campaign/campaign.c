/* Which seeds a campaign takes, when it ends, and what its gate and its baseline say. */
#include "support/runs.h"

/* No step this small finds anything, so every seed is in the other list. */
static const char *list_seeds(const char *flags)
{
    g_assert_cmpint(dv_test_shell("rm -rf out").status, ==, 0);
    dv_test_json("run digits --max-steps 1 --step 0.001 --out out %s", flags);
    const char *text = "";
    for (const cJSON *line = dv_test_read_lines("out/other-seeds.jsonl")->child; line; line = line->next)
        text = dv_test_format("%s%s%.0f", text, *text ? " " : "", dv_test_number(line, "seed"));
    return text;
}

static void test_choice(void)
{
    /* MNIST's test digits begin 7 2 1 0 4 1 4 9 5 9 0 6 9 0 1. */
    g_assert_cmpstr(list_seeds("--from-seed 3 --to-seed 6"), ==, "3 4 5 6");
    g_assert_cmpstr(list_seeds("--from-class 9 --first 3"), ==, "7 9 12");
    g_assert_cmpstr(list_seeds("--from-seed 9998"), ==, "9998 9999");
    g_assert_cmpstr(list_seeds("--first 2 --cycles 3"), ==, "0 1 0 1 0 1");
    g_assert_cmpstr(list_seeds("--first 8 --shard 1/3"), ==, "1 4 7");
    dv_test_assert_bad("run digits --out bad --from-seed 10000", "9999");
    dv_test_assert_bad("run digits --out bad --shard 3/3", "--shard");
}

static void test_sample(void)
{
    const char *sample = list_seeds("--sample 6");
    g_auto(GStrv) seeds = g_strsplit(sample, " ", -1);
    g_assert_cmpuint(g_strv_length(seeds), ==, 6);
    g_assert_cmpint(g_ascii_strtoll(seeds[5], NULL, 10), >, 2000);
    g_assert_cmpstr(list_seeds("--sample 6"), ==, sample);
    g_assert_cmpstr(list_seeds("--sample 6 --rng-seed 1"), !=, sample);
}

static void test_endings(void)
{
    const cJSON *json =
        dv_test_json("run digits --first 5 --cycles endless --max-findings 9 --lambda2 3 --out a");
    g_assert_cmpstr(dv_test_at(json, "ended")->valuestring, ==, "max_findings");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify a"), "confirmed"), ==, 9);
    g_assert_cmpstr(dv_test_shell("sha256sum a/images/*-?.png | cut -c-64 | sort | uniq -d").out, ==, "");

    json = dv_test_json("run digits --cycles endless --time-limit 0.05 --out b");
    g_assert_cmpstr(dv_test_at(json, "ended")->valuestring, ==, "time_limit");
    json = dv_test_json(
        "run digits --first 3 --cycles endless --coverage-goal 0.36 --constraint free --lambda2 9 --out c");
    g_assert_cmpstr(dv_test_at(json, "ended")->valuestring, ==, "coverage_goal");
    g_assert_cmpfloat(dv_test_number(json, "seeds"), >, 3);
    json = dv_test_json("run digits --first 3 --cycles endless --max-steps 1 --step 0.001 --out d");
    g_assert_cmpstr(dv_test_at(json, "ended")->valuestring, ==, "nothing_new");
}

static void test_gate(void)
{
    const cJSON *totals = dv_test_json("run digits --first 20 --out out");
    int near = 0;
    for (const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child; line; line = line->next)
        near += dv_test_number(line, "distances.l2") <= 1.5;
    const double share = near / (20 - dv_test_number(totals, "already_disagreed"));
    g_assert_true(share > 0.1 && share < 0.9);
    for (int fails = 0; fails < 2; fails++) {
        const DvTestCall call =
            dv_test_cli("run digits --first 20 --out gate%d --within 1.5 --fail-above %f --json", fails,
                        share + (fails ? -0.01 : 0.01));
        g_assert_cmpint(call.status, ==, fails);
        g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "gate.broken"), ==, near);
    }
    dv_test_assert_bad("run digits --out bad --fail-above 20", "--fail-above");
}

static void test_baseline(gconstpointer constraint)
{
    const char *run =
        dv_test_format("run digits --first 24 --max-steps 20 --constraint %s", (const char *)constraint);
    const cJSON *guided = dv_test_json("%s --out guided", run);
    const cJSON *random = dv_test_json("%s --out random --baseline random", run);
    g_assert_cmpfloat(dv_test_number(random, "found"), <, dv_test_number(guided, "found"));
    g_assert_cmpfloat(dv_test_number(random, "steps"), <=, 24 * 20);
    dv_test_json("verify random");
}

static void test_shards(void)
{
    const DvTestCall call = dv_test_shell(
        "HOME=$PWD parallel --will-cite --halt now,fail=1 "
        "\"$CLI\" run digits --first 30 --lambda2 0 --max-steps 8 --shard {}/3 --out shard{} ::: 0 1 2");
    g_assert_cmpint(call.status, ==, 0);
    const cJSON *merged = dv_test_json("merge shard2 shard0 shard1 --out merged");

    /* With λ2 at 0, coverage steers nothing, so here the merge must have an unsharded run's findings. */
    const cJSON *whole = dv_test_json("run digits --first 30 --lambda2 0 --max-steps 8 --out whole");
    for (const char *const *key =
             (const char *const[]){"seeds", "found", "not_found", "steps", "coverage", NULL};
         *key; key++)
        g_assert_true(cJSON_Compare(dv_test_at(merged, *key), dv_test_at(whole, *key), true));
    dv_test_assert_same_run("merged/images", "whole/images");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify merged"), "confirmed"), ==,
                      dv_test_number(whole, "found"));
    g_assert_cmpfloat(dv_test_number(dv_test_json("merge shard0 shard2 --out part"), "missing_shards.0"), ==,
                      1);
}

static void test_bad_merge(void)
{
    dv_test_write_suite("other", "155", "");
    dv_test_json("run digits --first 4 --shard 0/2 --out a");
    dv_test_json("run digits --first 4 --shard 1/2 --step 5 --out step");
    dv_test_json("run other --first 4 --shard 1/2 --out models");
    dv_test_assert_bad("merge a a --out out", "seed 0");
    dv_test_assert_bad("merge a step --out out", "“step”");
    dv_test_assert_bad("merge a models --out out", "model1");
    dv_test_assert_bad("merge a --out step", "left as it is");
    g_assert_cmpstr(dv_test_shell("ls").out, ==, "a\nmodels\nother\nstep\n");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/campaign/seeds-are-chosen-by-range-class-cycle-and-shard", test_choice);
    g_test_add_func("/campaign/a-sample-is-random-and-repeats", test_sample);
    g_test_add_func("/campaign/endless-cycles-end-at-a-count-a-time-or-a-goal", test_endings);
    g_test_add_func("/campaign/the-gate-fails-above-its-rate", test_gate);
    g_test_add_data_func("/campaign/random-occlusion-finds-less", "occlusion", test_baseline);
    g_test_add_data_func("/campaign/random-dirt-finds-less", "dirt", test_baseline);
    g_test_add_func("/campaign/shards-under-gnu-parallel-merge-into-one-run", test_shards);
    g_test_add_func("/campaign/runs-that-do-not-belong-together-are-not-merged", test_bad_merge);
    return g_test_run();
}
