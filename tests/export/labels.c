/* The label that a finding gets where nobody has given one. */
#include "support/halves.h"

static void test_two_models(void)
{
    /* Without sub-folders the seeds have no labels. The first seven are of class 0. */
    dv_test_write_halves_suite("mine", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("uneven.onnx", 1, 2));
    dv_test_json("run mine --seeds mine/seeds/0 --constraint free --out out");

    /* Either model of two can be called the dissenter. Here it is the one that kept the seed's class. */
    g_assert_cmpint(dv_test_shell("sed -i '1s/\"dissenter\":1/\"dissenter\":0/' out/findings.jsonl").status,
                    ==, 0);
    const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child;
    g_assert_true(dv_test_number(line, "dissenter") == 0 && dv_test_number(line, "classes.0") == 0);
    dv_test_write_json("out/marks.json", "{'format': 1, 'marks': {'000001-0': {'verdict': 1}}}");

    dv_test_json("export out --format images --out images");
    g_assert_cmpstr(dv_test_shell("ls images/1").out, ==, "000001-0.png\n");
    g_assert_cmpstr(dv_test_shell("ls images/0 | wc -l").out, ==, "6\n");
    const char *csv = dv_test_read(dv_test_path("images/findings.csv"));
    dv_test_assert_contains(csv, "000000-0.png,0,0,seed_class,");
    dv_test_assert_contains(csv, "000001-0.png,1,1,verdict,");
}

static void test_three_models(void)
{
    /* Where two models have left the seed's class, the majority is what is wrong. */
    dv_test_write_digits("plain", "t10k", 40);
    dv_test_json("run digits --seeds plain-images --constraint free --step 80 --walk-back off --out out");
    dv_test_json("export out --out out.csv");
    const char *csv = dv_test_read(dv_test_path("out.csv"));
    int outvoted = 0;
    for (const cJSON *line = dv_test_read_lines("out/findings.jsonl")->child; line; line = line->next) {
        const double class = dv_test_number(line, "seed_class");
        outvoted +=
            dv_test_number(line, dv_test_format("classes.%.0f", dv_test_number(line, "dissenter"))) == class;
        dv_test_assert_contains(csv, dv_test_format("%s,%.0f,%.0f,seed_class,",
                                                    dv_test_at(line, "file")->valuestring, class, class));
    }
    g_assert_cmpint(outvoted, >, 0);
}

static void test_values(void)
{
    /* Its seed_values are 0.1085462, 0.09262558 and 0.07931481. */
    dv_test_shell("cp -r '%s' run", dv_test_source("tests/findings/format-1/driving"));
    dv_test_edit(dv_test_path("run/findings.jsonl"), "\"truth\":0.0752,", "");
    dv_test_json("export run --out out.csv");
    dv_test_assert_contains(dv_test_read(dv_test_path("out.csv")), "000000-0.png,0.09262558,seed_value,");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/labels/of-two-models-a-finding-gets-its-verdict-or-its-seeds-class", test_two_models);
    g_test_add_func("/labels/a-majority-that-left-the-seeds-class-does-not-give-the-label",
                    test_three_models);
    g_test_add_func("/labels/a-value-is-the-median-of-those-for-the-seed", test_values);
    return g_test_run();
}
