/* A suite's own constraints and the oracles, from the command line to the saved files. */
#include <math.h>

#include "io/image.h"
#include "support/runs.h"

static const DvShape digit = {28, 28, 1};

static bool is_open(int i)
{
    return i % 28 >= 12 && i / 28 >= 4;
}

static void write_suite(const char *constraint)
{
    float mask[784];
    for (int i = 0; i < 784; i++)
        mask[i] = is_open(i) ? 255 : 0;
    dv_test_write_png("s/mask.png", digit, mask);
    dv_test_write_suite("s", "145", dv_test_format("'constraints': {'right side': {%s}},", constraint));
}

static const cJSON *run(const char *flags)
{
    dv_test_shell("rm -rf run");
    const double found = dv_test_number(dv_test_json("run s --first 12 --out run %s", flags), "found");
    g_assert_cmpfloat(found, >=, 2);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify run"), "confirmed"), ==, found);
    return dv_test_read_lines("run/findings.jsonl");
}

static void load(const cJSON *finding, const char *key, float *pixels)
{
    g_assert_true(dv_image_load(dv_test_path(dv_test_format("run/%s", dv_test_at(finding, key)->valuestring)),
                                digit, pixels, NULL));
}

static void check_pixels(const cJSON *findings, float high, float most, double budget)
{
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        float seed[784];
        float input[784];
        double squares = 0;
        load(finding, "seed_file", seed);
        load(finding, "file", input);
        for (int i = 0; i < 784; i++) {
            g_assert_cmpfloat(fabsf(input[i] - seed[i]), <=, is_open(i) ? most : 0);
            g_assert_cmpfloat(input[i], <=, MAX(seed[i], high));
            squares += pow((input[i] - seed[i]) / 255, 2);
        }
        g_assert_cmpfloat(sqrt(squares), <=, budget);
    }
}

static void test_feasible_set(void)
{
    write_suite("'mask': 'mask.png', 'bounds': [0, 200], 'max_linf': 0.4, 'max_l2': 2.5");
    const cJSON *findings = run("--constraint 'right side'");
    g_assert_cmpstr(dv_test_at(findings, "0.constraint")->valuestring, ==, "right side");
    check_pixels(findings, 200, 102, 2.5);
    check_pixels(
        run("--constraint 'right side' --baseline random --max-l2 9 --step 60 --max-steps 200 --first 100"),
        200, 102, 9);
    check_pixels(run("--constraint 'right side' --preset paper"), 200, 102, 2.5);
    check_pixels(run("--constraint free --mask s/mask.png"), 255, 255, 28);
}

static void test_masked_camera(void)
{
    write_suite(
        "'mask': 'mask.png', 'bounds': [0, 240], 'camera': {'shift': 0.2, 'rotation': 30, 'contrast': 0.5}");
    const cJSON *findings = run("--constraint 'right side'");
    check_pixels(findings, 240, 255, 28);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        g_assert_cmpfloat(fabs(dv_test_number(finding, "camera.rotation")), <=, 30);
        g_assert_cmpfloat(dv_test_number(finding, "camera.zoom"), ==, 0);
    }
}

/* Forges a run's record, and returns what verify says. */
static const char *verify_after(const char *file, const char *script)
{
    g_assert_cmpint(dv_test_shell("cp run/%s kept && sed -E -i '%s' run/%s && ! cmp -s kept run/%s", file,
                                  script, file, file)
                        .status,
                    ==, 0);
    const DvTestCall call = dv_test_cli("verify run");
    g_assert_cmpint(call.status, ==, 1);
    g_assert_cmpint(dv_test_shell("mv kept run/%s", file).status, ==, 0);
    return call.err;
}

static void test_verify(void)
{
    write_suite("'max_linf': 0.5");
    run("--constraint 'right side'");
    dv_test_assert_contains(verify_after("run.json", "s/(\"mask\":\\s*)\"none\"/\\1\"2x1:1,1\"/"),
                            "outside the mask");
    dv_test_assert_contains(verify_after("run.json", "s/(\"bounds\":\\s*)\"none\"/\\1\"0:1\"/"), "bounds");
    run("--constraint camera");
    dv_test_assert_contains(verify_after("findings.jsonl", "s/(\"rotation\":)[^,]*/\\114.5/"),
                            "recorded camera");
    dv_test_assert_contains(verify_after("run.json", "s/(\"camera_shift\":\\s*)0.1/\\10.0001/"), "shift_");
    run("--oracle label");
    dv_test_assert_contains(verify_after("findings.jsonl", "s/\"oracle\":\"label\",//"), "kind of finding");
}

static void test_mistakes(void)
{
    static const char *const rows[][2] = {
        {"'maks': 'mask.png'", "mask"},     {"'mask': 'nowhere.png'", "nowhere.png"},
        {"'bounds': [200, 100]", "bounds"}, {"'camera': {'rotaton': 5}", "rotation"},
        {"'camera': {'zoom': 9}", "zoom"},  {"'max_l2': 'big'", "max_l2"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        write_suite(rows[i][0]);
        dv_test_assert_bad("run s --out run", rows[i][1]);
    }
    write_suite("");
    dv_test_assert_bad("run s --out run --constraint left", "glare, rain, right side");
}

static void check_oracle(const char *lenets, const char *oracle)
{
    dv_test_write_suite("s", lenets, "");
    const cJSON *findings = run(dv_test_format("--oracle %s", oracle));
    g_assert_cmpint(cJSON_GetArraySize(findings), >=, 10);
    for (const cJSON *finding = findings->child; finding; finding = finding->next) {
        const cJSON *said =
            dv_test_json("predict s run/%s run/%s", dv_test_at(finding, "seed_file")->valuestring,
                         dv_test_at(finding, "file")->valuestring);
        const double first = dv_test_number(said, "results.0.models.0.class");
        g_assert_cmpstr(dv_test_at(finding, "oracle")->valuestring, ==, oracle);
        g_assert_true(g_str_equal(oracle, "seed") || dv_test_number(finding, "label") == first);
        for (int k = 0; lenets[k]; k++)
            g_assert_cmpfloat(dv_test_number(said, dv_test_format("results.1.models.%d.class", k)), !=,
                              first);
    }
}

static void test_oracles(void)
{
    check_oracle("1", "seed");
    check_oracle("145", "label");
    dv_test_json("export run --out report.html");
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")), "against the label");
}

static void test_wrong_label(void)
{
    dv_test_write_suite("s", "1", "");
    dv_test_copy(dv_test_source("tests/findings/format-1/run/images/000001-seed.png"), "seeds/7/two.png",
                 G_MAXSIZE);
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("run s --seeds seeds --oracle label --out a"), "already_disagreed"), ==,
        1);
    g_assert_cmpfloat(dv_test_number(dv_test_json("run s --seeds seeds --oracle seed --out b"), "found"), ==,
                      1);
    dv_test_assert_bad("run s --seeds seeds/7 --oracle label --out c", "label");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/own/no-finding-leaves-its-mask-bounds-or-budgets", test_feasible_set);
    g_test_add_func("/own/a-camera-keeps-to-its-mask-and-its-limits", test_masked_camera);
    g_test_add_func("/own/verify-checks-masks-bounds-cameras-and-kinds", test_verify);
    g_test_add_func("/own/a-mistaken-constraint-is-named", test_mistakes);
    g_test_add_func("/own/an-oracles-findings-leave-the-label-or-the-first-answer", test_oracles);
    g_test_add_func("/own/a-seed-that-is-already-wrong-is-no-finding", test_wrong_label);
    return g_test_run();
}
