/* Aiming at one class. */
#include "base/text.h"
#include "support/runs.h"

static double get_answer(const cJSON *finding)
{
    return dv_test_number(finding, dv_test_format("classes.%d", (int)dv_test_number(finding, "dissenter")));
}

static void test_only(gconstpointer strategy)
{
    dv_test_json(
        "run digits --constraint free --strategy %s --to-class 8 --only-to-class on --first 12 --out run",
        (const char *)strategy);
    const cJSON *findings = dv_test_read_lines("run/findings.jsonl");
    g_assert_cmpint(cJSON_GetArraySize(findings), >=, 10);
    for (const cJSON *finding = findings->child; finding; finding = finding->next)
        g_assert_cmpfloat(get_answer(finding), ==, 8);
    g_assert_cmpint(dv_test_cli("verify run").status, ==, 0);
    dv_test_shell("sed -i -E 's/(\"to_class\":\\s*)8/\\13/' run/run.json");
    dv_test_assert_contains(dv_test_cli("verify run").err, "does not count under “only-to-class”");
}

/* Of ten classes, the likeliest third are the seed's own and two more. */
static void test_unlike(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const GPtrArray *ascents =
        dv_test_campaign(on, "constraint=free rival=unlike only-to-class=on", 8).ascents;
    for (guint i = 0; i < ascents->len; i++) {
        const DvAscent *ascent = ascents->pdata[i];
        g_assert_cmpint(ascent->state, ==, DV_ASCENT_FOUND);
        g_assert_true(dv_seeds_read(on.seeds, ascent->seed_index, dv_runner_get_input(on.runner, 0), NULL));
        g_assert_true(dv_runner_forward(on.runner, 1, NULL, NULL));
        float sums[10] = {0};
        for (int n = 0; n < 30; n++)
            sums[n % 10] += dv_runner_get_logits(on.runner, 0, n / 10)[n % 10];
        int likelier = 0;
        for (int c = 0; c < 10; c++)
            likelier += sums[c] > sums[ascent->answers[ascent->dissenter].class];
        g_assert_cmpint(likelier, ==, 3);
    }
}

static void test_names(void)
{
    const char *const *names = DV_NAMES("American Staffordshire terrier", "American Staffordshire bull",
                                        "Американский лобстер", "tabby");
    g_autofree char *terrier = dv_text_shorten_among(names[0], names, 14);
    g_autofree char *bull = dv_text_shorten_among(names[1], names, 14);
    g_autofree char *lobster = dv_text_shorten_among(names[2], names, 14);
    g_autofree char *tabby = dv_text_shorten_among(names[3], names, 14);
    g_assert_cmpstr(terrier, ==, "Americ…terrier");
    g_assert_cmpstr(bull, ==, "American …bull");
    g_assert_cmpstr(lobster, ==, "Американский …");
    g_assert_cmpstr(tabby, ==, "tabby");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_data_func("/rival/only-the-chosen-class-makes-a-finding", "ascent", test_only);
    g_test_add_data_func("/rival/so-too-for-the-smallest-change", "nearest", test_only);
    g_test_add_func("/rival/an-unlike-class-is-past-the-likeliest-third", test_unlike);
    g_test_add_func("/rival/names-are-not-cut-where-they-differ", test_names);
    return g_test_run();
}
