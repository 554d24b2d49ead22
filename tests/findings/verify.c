#include <glib/gstdio.h>

#include "io/image.h"
#include "support/runs.h"

static void run(const char *constraint)
{
    g_assert_cmpint(dv_test_cli("run digits --first 3 --constraint %s --out out", constraint).status, ==, 0);
    g_assert_cmpint(dv_test_cli("verify out").status, ==, 0);
}

static void assert_one_fails(const char *reason)
{
    const DvTestCall call = dv_test_cli("verify out --json");
    g_assert_cmpint(call.status, ==, 1);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "findings"), ==, 3);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "confirmed"), ==, 2);
    dv_test_assert_contains(call.err, reason);
}

static void test_replaced(void)
{
    run("free");
    dv_test_copy(dv_test_path("out/images/000001-seed.png"), "out/images/000001-0.png", G_MAXSIZE);
    assert_one_fails("000001-0: The models agree");
}

static void test_constraint(gconstpointer constraint)
{
    /* One grey level in a corner, which leaves the models' answers as they were. */
    const DvShape shape = {28, 28, 1};
    float pixels[784];
    run(constraint);
    g_assert_true(dv_image_load(dv_test_path("out/images/000001-0.png"), shape, pixels, NULL));
    pixels[783] += 1;
    dv_test_write_png("out/images/000001-0.png", shape, pixels);
    assert_one_fails(g_str_equal(constraint, "light")  ? "brightness"
                     : g_str_equal(constraint, "free") ? "distance"
                                                       : "(27, 27)");
}

static void test_missing(void)
{
    run("free");
    g_assert_cmpint(g_unlink(dv_test_path("out/images/000002-0.png")), ==, 0);
    assert_one_fails("000002-0.png");
}

static void test_cut(void)
{
    run("free");
    const char *lines = dv_test_read(dv_test_path("out/findings.jsonl"));
    dv_test_write_bytes("out/findings.jsonl", (const guint8 *)lines, strlen(lines) - 20);
    assert_one_fails("Line 3");
    lines = strchr(lines, '\n') + 1;
    dv_test_write_bytes("out/findings.jsonl", (const guint8 *)lines, strlen(lines));
    assert_one_fails("missing");
}

static void test_outside(void)
{
    run("free");
    dv_test_copy(dv_test_path("out/images/000000-0.png"), "elsewhere.png", G_MAXSIZE);
    dv_test_edit(dv_test_path("out/findings.jsonl"), "images/000000-0.png", "../elsewhere.png");
    assert_one_fails("../elsewhere.png");
}

static void test_moved_suite(void)
{
    dv_test_write_suite("mine", "14", "");
    dv_test_json("run mine --first 2 --out out");
    g_assert_cmpint(g_rename(dv_test_path("mine"), dv_test_path("moved")), ==, 0);
    dv_test_assert_contains(dv_test_cli("verify out").err, "--suite");
    g_assert_cmpint(dv_test_cli("verify out --suite moved").status, ==, 0);

    dv_test_write_suite("mine", "15", "");
    dv_test_assert_bad("verify out", "model1.onnx");
}

static void test_regression(void)
{
    /* LeNet-1 is what fails, and LeNet-5 takes its place. */
    dv_test_write_suite("old", "15", "");
    dv_test_write_suite("new", "55", "");
    dv_test_json("run old --first 8 --target 0 --stop target --out out");
    int right = 0;
    const cJSON *lines = dv_test_read_lines("out/findings.jsonl");
    for (const cJSON *line = lines->child; line; line = line->next)
        right += dv_test_number(line, "classes.1") == dv_test_number(line, "label");
    const cJSON *json = dv_test_parse(dv_test_cli("verify out --suite new --json").out);
    g_assert_cmpint(right, >, 4);
    g_assert_cmpfloat(dv_test_number(json, "confirmed"), ==, 0);
    g_assert_cmpfloat(dv_test_number(json, "mended"), ==, right);
    g_assert_cmpint(dv_test_cli("verify out --suite old --expect-mended").status, ==, 1);

    dv_test_json("export out --format run --id 000000-0 --out one");
    g_assert_cmpint(dv_test_cli("verify one --suite new --expect-mended").status, ==, 0);
    dv_test_write_json("one/marks.json", "{'format': 1, 'marks': {'000000-0': {'verdict': 1}}}");
    dv_test_assert_contains(dv_test_cli("verify one --suite new").out,
                            "000000-0: the models agree, but on a wrong answer");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/verify/a-finding-replaced-by-its-seed-fails", test_replaced);
    g_test_add_data_func("/verify/a-pixel-outside-the-rectangle-fails", "occlusion", test_constraint);
    g_test_add_data_func("/verify/a-pixel-that-no-dirt-explains-fails", "dirt", test_constraint);
    g_test_add_data_func("/verify/uneven-light-fails", "light", test_constraint);
    g_test_add_data_func("/verify/a-wrong-distance-fails", "free", test_constraint);
    g_test_add_func("/verify/a-missing-image-fails", test_missing);
    g_test_add_func("/verify/a-cut-or-missing-line-fails", test_cut);
    g_test_add_func("/verify/an-image-outside-the-folder-fails", test_outside);
    g_test_add_func("/verify/a-suite-may-move-but-its-models-may-not-change", test_moved_suite);
    g_test_add_func("/verify/new-models-are-told-which-findings-they-mend", test_regression);
    return g_test_run();
}
