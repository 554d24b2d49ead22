#include <gif_lib.h>

#include "export/caption.h"
#include "export/figure.h"
#include "io/image.h"
#include "support/runs.h"

static const cJSON *run(const char *suite)
{
    dv_test_json("run %s --first 24 --constraint free --out run", suite);
    return dv_test_read_lines("run/findings.jsonl");
}

static void test_selection(void)
{
    int wanted = 0;
    for (const cJSON *line = run("digits")->child; line; line = line->next)
        wanted += dv_test_number(line, "dissenter") == 1 && dv_test_number(line, "distances.l2") <= 1.3;
    g_assert_cmpint(wanted, >, 1);
    dv_test_json("export run --format run --dissenter 1 --within 1.3 --sort distance --out some");
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify some"), "confirmed"), ==, wanted);
    for (const cJSON *line = dv_test_read_lines("some/findings.jsonl")->child; line->next; line = line->next)
        g_assert_cmpfloat(dv_test_number(line, "distances.l2"), <=,
                          dv_test_number(line->next, "distances.l2"));
    dv_test_json("export run --format run --out all");
    dv_test_assert_same_run("run", "all");
}

static const guint8 *read_array(const char *name, const char *header, gsize bytes)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(dv_test_read_bytes(dv_test_path(name)), &size);
    g_assert_cmpmem(data, 8, "\x93NUMPY\1\0", 8);
    const gsize start = 10 + data[8] + 256 * data[9];
    g_assert_nonnull(g_strstr_len((const char *)data + 10, (gssize)start - 10, header));
    g_assert_cmpuint(size, ==, start + bytes);
    return data + start;
}

static void test_data_sets(void)
{
    run("digits");
    dv_test_write_json(
        "run/marks.json",
        "{'format': 1, 'marks': {'000001-0': {'verdict': 3}, '000002-0': {'verdict': 'not_fair'}}}");
    dv_test_json("export run --format npy --limit 3 --out arrays");
    float pixels[784];
    g_assert_true(dv_image_load(dv_test_path("run/images/000001-0.png"), (DvShape){28, 28, 1}, pixels, NULL));
    const guint8 *inputs = read_array("arrays/inputs.npy", "(3, 28, 28, 1", 3 * 784);
    for (int i = 0; i < 784; i++)
        g_assert_cmpfloat(inputs[784 + i], ==, pixels[i]);
    const gint64 labels[] = {7, 3, -1};
    const guint8 *saved = read_array("arrays/labels.npy", "<i8", sizeof labels);
    g_assert_cmpmem(saved, sizeof labels, labels, sizeof labels);

    dv_test_json("export run --format images --limit 3 --out images");
    g_assert_cmpstr(dv_test_shell("cd images; ls */*").out, ==,
                    "+not-fair/000002-0.png\n3/000001-0.png\n7/000000-0.png\n");
}

static void test_hostile_names(void)
{
    dv_test_write_suite("suite", "145", DV_TEST_HOSTILE_CLASSES " 'name': '</title><script>',");
    run("suite");
    dv_test_write_json("run/marks.json", "{'format': 1, 'marks': {'000001-0': {'note': '=cmd|<script>'}}}");
    dv_test_json("export run --out deep/er/report.html --compare run");
    const char *report = dv_test_read(dv_test_path("deep/er/report.html"));
    g_assert_null(strstr(report, "<script"));
    dv_test_assert_contains(report, "=cmd|&lt;script&gt;");
    dv_test_assert_contains(report, "../x");
    g_assert_null(strstr(report, "src=\"http"));

    dv_test_json("export run --format images --out deep/er/images");
    g_assert_cmpstr(dv_test_shell("find deep -type f | grep -v '^deep/er/images/[^/]*/0.*png$' | sort").out,
                    ==, "deep/er/images/findings.csv\ndeep/er/report.html\n");
    const char *csv = dv_test_read(dv_test_path("deep/er/images/findings.csv"));
    dv_test_assert_contains(csv, "'=1+1");
    dv_test_assert_contains(csv, "\"a,b\"");
    g_assert_false(g_regex_match_simple(",\"?[=@]", csv, 0, 0));
}

static void test_figures(void)
{
    const int steps = (int)dv_test_number(run("digits"), "0.steps");
    static const char *const formats[][2] = {{"png", "\x89PNG"}, {"svg", "<?xml"}, {"pdf", "%PDF"}};
    for (const char *const *figure = (const char *const[]){"finding", "heatmap", "confidence", "by-model",
                                                           "by-class", "matrix", "grid", "strip", NULL};
         *figure; figure++) {
        for (gsize i = 0; i < G_N_ELEMENTS(formats); i++) {
            const char *name = dv_test_format("%s.%s", *figure, formats[i][0]);
            dv_test_json("export run --id 000000-0 --figure %s --out %s", *figure, name);
            g_assert_true(g_str_has_prefix(dv_test_read(dv_test_path(name)), formats[i][1]));
            g_assert_cmpuint(g_bytes_get_size(dv_test_read_bytes(dv_test_path(name))), >, 4000);
        }
    }
    dv_test_json("export run --id 000000-0 --out ascent.gif");
    GifFileType *gif = DGifOpenFileName(dv_test_path("ascent.gif"), NULL);
    g_assert_cmpint(DGifSlurp(gif), ==, GIF_OK);
    g_assert_cmpint(gif->ImageCount, ==, steps + 1);
    DGifCloseFile(gif, NULL);
}

static DvShape measure_png(const char *name)
{
    const guint8 *bytes = g_bytes_get_data(dv_test_read_bytes(dv_test_path(name)), NULL);
    return (DvShape){.width = 256 * bytes[18] + bytes[19], .height = 256 * bytes[22] + bytes[23]};
}

static void test_widths(void)
{
    run("digits");
    for (const char *const *figure = DV_NAMES("grid", "strip --id 000000-0", "why --id 000000-0"); *figure;
         figure++) {
        dv_test_json("export run --figure %s --width 900 --out with.png --replace", *figure);
        dv_test_json("export run --figure %s --width 900 --no-caption --out bare.png --replace", *figure);
        g_assert_cmpint(measure_png("with.png").width, ==, 900);
        g_assert_cmpint(measure_png("bare.png").height, <, measure_png("with.png").height);
    }
    dv_test_json("export run --figure grid --width 3in --out inches.svg");
    dv_test_json("export run --figure grid --width 76.2mm --out printed.png");
    g_assert_true(
        g_regex_match_simple("<svg[^>]* width=\"216(pt)?\"", dv_test_read(dv_test_path("inches.svg")), 0, 0));
    g_assert_cmpint(measure_png("printed.png").width, ==, 900);
    for (const char *const *width = DV_NAMES("wide", "12", "1e9", "85km", "nan", "-85mm"); *width; width++)
        dv_test_assert_bad(dv_test_format("export run --figure grid --width=%s --out no.png", *width),
                           "The width cannot be");
}

static void test_caption(void)
{
    dv_test_json("run digits --first 3 --constraint fog --lambda2 0.75 --step 7 --out run");
    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("run"), NULL, NULL);
    g_autofree char *caption = dv_caption_strip(catalog->run, catalog->findings->pdata[0], NULL);
    for (const char *const *part = DV_NAMES("seed 0", "Constraint: Fog", "λ2 Coverage 0.75", "Step size 7");
         *part; part++)
        dv_test_assert_contains(caption, *part);
}

static void test_refusals(void)
{
    run("digits");
    dv_test_write_json("taken.csv", "mine");
    dv_test_assert_bad("export run --out taken.csv", "--replace");
    g_assert_cmpstr(dv_test_read(dv_test_path("taken.csv")), ==, "mine");
    dv_test_assert_bad("export run --format images --out run", "left as it is");
    dv_test_assert_bad("export run --out what", "--format");
    dv_test_assert_bad("export run --out one.png", "--id");
    dv_test_assert_bad("export run --id 9 --out one.png", "“9”");
    g_assert_cmpint(dv_test_shell("rm run/images/000005-0.png").status, ==, 0);
    dv_test_assert_bad("export run --format npy --out arrays", "000005-0.png");
    g_assert_cmpstr(dv_test_shell("ls").out, ==, "run\ntaken.csv\n");
}

static void test_legend(void)
{
    g_autoptr(DvChart) chart =
        dv_chart_new("Seeds broken, by class", (DvAxis){"Distance", .high = 1}, (DvAxis){.high = 1});
    for (int i = 0; i < 10; i++)
        dv_series_add(dv_chart_add_series(chart, dv_test_format("Greater Swiss mountain dog %d", i), i), 0,
                      0);
    DvBox box;
    DvCanvas canvas = dv_figure_begin(560, 340, &box);
    canvas.words = g_string_new(NULL);
    dv_chart_draw(chart, &canvas, box, NAN);
    for (int i = 0; i < 10; i++)
        dv_test_assert_contains(canvas.words->str, dv_test_format("dog %d", i));
    dv_figure_free(dv_figure_end(&canvas));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/export/a-selection-is-a-run-that-verifies", test_selection);
    g_test_add_func("/export/arrays-and-folders-follow-the-verdicts", test_data_sets);
    g_test_add_func("/export/hostile-names-stay-text-and-make-no-path", test_hostile_names);
    g_test_add_func("/export/each-figure-comes-in-each-format", test_figures);
    g_test_add_func("/export/a-figure-has-the-width-that-was-asked-for", test_widths);
    g_test_add_func("/export/a-caption-names-the-constraint-and-the-settings", test_caption);
    g_test_add_func("/export/a-refusal-leaves-everything-as-it-was", test_refusals);
    g_test_add_func("/export/a legend of many long names still names them", test_legend);
    return g_test_run();
}
