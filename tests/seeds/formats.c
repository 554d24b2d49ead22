/* Seeds as people really have them. */
#include <stb/stb_image_write.h>

#include "io/npy.h"
#include "support/halves.h"
#include "support/heard.h"
#include "support/runs.h"
#include "support/zip.h"

static const DvShape square = {8, 8, 1};
static const DvShape tiny = {2, 2, 1};
static const DvShape colour = {2, 4, 3};

/* The source borrows its strings, and the seeds last until the test ends. */
static const DvSeeds *open_source(DvSource source, DvShape shape)
{
    GError *error = NULL;
    DvSeeds *seeds = dv_seeds_open(&source, (DvSeedRules){shape, .n_classes = 3}, &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_seeds_unref, seeds);
    return seeds;
}

static const DvSeeds *open_seeds(const char *path, DvShape shape)
{
    return open_source((DvSource){.path = (char *)path}, shape);
}

static const DvSeeds *open_as_released(const char *path, DvShape shape, int count)
{
    return open_source((DvSource){.path = (char *)path, .released_count = count}, shape);
}

static void assert_refused(const char *path, DvShape shape, const char *place, const char *part)
{
    GError *error = NULL;
    g_assert_null(
        dv_seeds_open(&(DvSource){.path = (char *)path}, (DvSeedRules){shape, .n_classes = 3}, &error));
    dv_test_assert_refused(&error, place, part);
}

static const float *read_seed(const DvSeeds *seeds, int index)
{
    float *values = g_new0(float, dv_shape_size(square));
    g_test_queue_free(values);
    g_assert_true(dv_seeds_read(seeds, index, values, NULL));
    return values;
}

static void assert_tiny(const DvSeeds *seeds, int index, float a, float b, float c, float d)
{
    const float *values = read_seed(seeds, index);
    g_assert_cmpmem(values, 4 * sizeof(float), ((const float[]){a, b, c, d}), 4 * sizeof(float));
}

static const char *write_image(const char *name, DvNpyType type, double a, double b, double c, double d)
{
    g_autoptr(DvNpy) npy = dv_npy_create(dv_test_path(name), type, (const int[]){2, 2}, 2, NULL);
    for (int i = 0; i < 4; i++)
        dv_npy_put(npy, (const double[]){a, b, c, d}[i]);
    g_assert_true(dv_npy_finish(npy, NULL));
    return dv_test_path(name);
}

static const char *write_floats(const char *name, double a, double b, double c, double d)
{
    return write_image(name, DV_NPY_FLOAT64, a, b, c, d);
}

/* ---- The cases ---- */

static void assert_the_fourteen(const DvSeeds *seeds, bool with_labels)
{
    const cJSON *expected = dv_test_parse(dv_test_read(dv_test_case("expected.json")));
    g_assert_cmpint(dv_seeds_count(seeds), ==, 14);
    for (int i = 0; i < 14; i++) {
        const float *values = read_seed(seeds, i);
        const float *picture =
            read_seed(open_seeds(dv_test_case(dv_test_format("seeds/numbered/%d.png", i)), square), 0);
        g_assert_cmpmem(values, 64 * sizeof(float), picture, 64 * sizeof(float));
        if (with_labels)
            g_assert_cmpfloat(dv_seeds_get_label(seeds, i), ==,
                              dv_test_number(expected, dv_test_format("labels.%d", i)));
    }
}

static void test_cases(void)
{
    GString *heard = dv_test_listen();
    assert_the_fourteen(open_seeds(dv_test_case("seeds/arrays.npz"), square), true);
    assert_the_fourteen(open_seeds(dv_test_case("seeds/pixels.csv"), square), true);
    dv_test_assert_heard(heard, NULL);
}

static void test_probe(void)
{
    const float *png = read_seed(open_seeds(dv_test_case("seeds/probe.png"), square), 0);
    for (const char *const *ending = (const char *const[]){"webp", "tiff", "gif", "pgm", NULL}; *ending;
         ending++) {
        const float *other =
            read_seed(open_seeds(dv_test_case(dv_test_format("seeds/probe.%s", *ending)), square), 0);
        g_assert_cmpmem(other, 64 * sizeof(float), png, 64 * sizeof(float));
    }
}

static void test_assistant(void)
{
    for (const char *const *name = (const char *const[]){"pixels.csv", "arrays.npz", NULL}; *name; name++) {
        const cJSON *json =
            dv_test_json("suite '%s' '%s' --preprocessing 0..1", dv_test_case("models/plain.onnx"),
                         dv_test_case(dv_test_format("seeds/%s", *name)));
        g_assert_cmpfloat(dv_test_number(json, "seeds"), ==, 14);
        g_assert_cmpstr(dv_test_at(json, "evidence")->valuestring, ==, "accuracy");
        g_assert_cmpfloat(cJSON_GetObjectItem(dv_test_at(json, "models.0.scores"), "0..1")->valuedouble, ==,
                          1);
    }
}

/* ---- Values ---- */

static void test_overshoot(void)
{
    GString *heard = dv_test_listen();
    const DvSeeds *seeds = open_seeds(dv_test_case("seeds/overshoot.npy"), square);
    const DvSeeds *bytes = open_seeds(dv_test_case("seeds/images.npy"), square);
    int changed = 0;
    for (int i = 0; i < 14; i++) {
        const float *values = read_seed(seeds, i);
        const float *expected = read_seed(bytes, i);
        for (int k = 0; k < 64; k++) {
            g_assert_true(values[k] == expected[k] || values[k] == 255);
            changed += values[k] != expected[k];
        }
    }
    g_assert_cmpint(changed, <=, 1); /* The value of 1.0000002 */

    assert_tiny(open_seeds(write_floats("a.npy", -1e-7, 0.2, 0.8, 1.0000002), tiny), 0, 0, 51, 204, 255);
    assert_tiny(open_seeds(write_floats("b.npy", -1e-5, 51, 204, 255.00002), tiny), 0, 0, 51, 204, 255);
    dv_test_assert_heard(heard, NULL);
    assert_tiny(open_seeds(write_floats("c.npy", -0.08, 0.2, 0.8, 1.2), tiny), 0, 0, 51, 204, 255);
    dv_test_assert_heard(heard, "-0.08 to 1.2");
    assert_tiny(open_seeds(write_floats("d.npy", -9, 51, 204, 270), tiny), 0, 0, 51, 204, 255);
    dv_test_assert_heard(heard, "-9 to 270");
}

static void test_preprocessed(void)
{
    assert_refused(write_floats("a.npy", -1, 0, 0.5, 1), tiny, "a.npy", "holds -1.");
    assert_refused(write_floats("b.npy", -0.42, 0, 1, 2.82), tiny, "b.npy", "holds -0.42.");
    assert_refused(write_floats("c.npy", -0.2, 0, 1, 9), tiny, "c.npy", "holds -0.2.");
    assert_refused(write_floats("d.npy", -0.13, 0, 0, 0.87), tiny, "d.npy", "holds -0.13.");
    assert_refused(write_floats("e.npy", -104, 0, 0, 151), tiny, "e.npy", "holds -104.");
    assert_refused(write_image("f.npy", DV_NPY_INT64, 0, 0, 0, 256), tiny, "f.npy", "holds 256.");
}

static void test_truths(void)
{
    GString *heard = dv_test_listen();
    const char *path = write_image("a.npy", DV_NPY_UINT8, 0, 1, 1, 0);
    assert_tiny(open_seeds(path, tiny), 0, 0, 1, 1, 0);
    dv_test_assert_heard(heard, "nearly black");
    g_assert_cmpint(dv_test_shell("sed -i 's/|u1/|b1/' a.npy").status, ==, 0);
    assert_tiny(open_seeds(path, tiny), 0, 0, 255, 255, 0);
    dv_test_assert_heard(heard, NULL);
}

static void test_ink(void)
{
    GString *heard = dv_test_listen();
    const float *values = read_seed(open_seeds(dv_test_case("seeds/ink-on-nothing.png"), square), 0);
    g_assert_cmpfloat(MIN(values[0], values[7]), ==, 0);
    g_assert_cmpfloat(MAX(values[0], values[7]), ==, 255);
    dv_test_assert_heard(heard, "laid over white");

    const char *path = dv_test_path("a.png");
    g_assert_true(stbi_write_png(path, 2, 2, 2, (const guint8[]){0, 255, 0, 51, 0, 0, 40, 255}, 0));
    assert_tiny(open_seeds(path, tiny), 0, 0, 204, 255, 40);
    dv_test_assert_heard(heard, "laid over white");
    g_assert_true(stbi_write_png(path, 2, 2, 2, (const guint8[]){255, 255, 255, 51, 255, 0, 40, 255}, 0));
    assert_tiny(open_seeds(path, tiny), 0, 255, 51, 0, 40);
    dv_test_assert_heard(heard, NULL);
}

static void test_blank(void)
{
    GString *heard = dv_test_listen();
    for (int i = 0; i < 6; i++)
        dv_test_write_png(dv_test_format("seeds/%d.png", i), tiny,
                          (const float[]){200, 200, 200, i ? 200 : 0});
    const DvSeeds *seeds = open_seeds(dv_test_path("seeds"), tiny);
    const char *const expected[] = {NULL,
                                    "1.png, seed 1: The image comes out blank",
                                    "2.png, seed 2",
                                    "more like it are not listed",
                                    NULL,
                                    NULL};
    for (int i = 0; i < 6; i++) {
        read_seed(seeds, i);
        read_seed(seeds, i);
        dv_test_assert_heard(heard, expected[i]);
    }
}

/* ---- .npz ---- */

static void assert_the_two(const DvSeeds *seeds, int first_label)
{
    g_assert_cmpint(dv_seeds_count(seeds), ==, 2);
    for (int index = 0; index < 2; index++) {
        const float *values = read_seed(seeds, index);
        for (int i = 0; i < 24; i++)
            g_assert_cmpfloat(values[i], ==, 5 * (24 * index + i));
    }
    g_assert_cmpint(dv_seeds_get_label(seeds, 0), ==, first_label);
}

static void test_npz(void)
{
    GString *heard = dv_test_listen();
    static const char *const cases[][2] = {
        {"npz/unnamed.npz", NULL},
        {"npz/keras.npz", "x_train (2×2×4×3), x_test (2×2×4×3). “x_test” is used"},
        {"npz/medmnist.npz", "“val_images” is used"},
        {"npz/extras.npz", "“data” is used"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        assert_the_two(open_seeds(dv_test_sample(cases[i][0]), colour), 2);
        dv_test_assert_heard(heard, cases[i][1]);
    }
    const char *path = dv_test_sample("npz/two-labels.npz");
    assert_the_two(open_seeds(path, colour), DV_NO_LABEL);
    dv_test_assert_heard(heard, "coarse_labels (2), fine_labels (2)");
    assert_the_two(open_source((DvSource){(char *)path, .label_column = (char *)"fine_labels"}, colour), 2);
    dv_test_assert_heard(heard, NULL);
    assert_refused(path, square, "two-labels.npz", "8×8×1, and it holds images (2×2×4×3)");
}

static void test_zipped_folder(void)
{
    const DvTestMember members[] = {
        {"probe.png", .data = dv_test_read_bytes(dv_test_case("seeds/probe.png"))}, {0}};
    assert_refused(dv_test_write_zip("a.zip", members), square, "a.zip", "Unpack it");
}

/* ---- Folders ---- */

static void test_array_folder(void)
{
    GString *heard = dv_test_listen();
    write_floats("levels/0/a.npy", 0, 50, 100, 255);
    write_floats("levels/2/b.npy", 0, 1, 1, 0);
    write_image("levels/2/c.npy", DV_NPY_UINT8, 1, 2, 3, 99);
    const DvSeeds *seeds = open_seeds(dv_test_path("levels"), tiny);
    g_assert_cmpint(dv_seeds_count(seeds), ==, 3);
    assert_tiny(seeds, 0, 0, 50, 100, 255);
    assert_tiny(seeds, 1, 0, 1, 1, 0);
    assert_tiny(seeds, 2, 1, 2, 3, 99);
    g_assert_cmpint(dv_seeds_get_label(seeds, 1), ==, 2);
    dv_test_assert_contains(heard->str, "b.npy, seed 1: The image comes out nearly black");

    write_floats("shares/a.npy", 0, 0.2, 0.8, 1);
    write_image("shares/b.npy", DV_NPY_UINT8, 1, 2, 3, 99);
    seeds = open_seeds(dv_test_path("shares"), tiny);
    assert_tiny(seeds, 0, 0, 51, 204, 255);
    assert_tiny(seeds, 1, 1, 2, 3, 99);

    assert_refused(dv_test_path("shares"), square, "a.npy", "2×2");
    dv_test_copy(dv_test_case("seeds/images.npy"), "many/images.npy", G_MAXSIZE);
    assert_refused(dv_test_path("many"), square, "images.npy", "several images");
}

static void assert_files(const DvSeeds *seeds, const char *expected)
{
    const char *names = "";
    for (int i = 0; i < dv_seeds_count(seeds); i++)
        names = dv_test_format("%s%s%s", names, i ? " " : "", strrchr(dv_seeds_get_file(seeds, i), '/') + 1);
    g_assert_cmpstr(names, ==, expected);
}

static void test_mixed_folder(void)
{
    static const char *const files[][2] = {{"probe.webp", "a.WebP"}, {"probe.png", "b.png"},
                                           {"probe.gif", "c"},       {"probe.tiff", "d.nef"},
                                           {"images.npy", "e.npy"},  {"probe.png", "f.gif"}};
    for (gsize i = 0; i < G_N_ELEMENTS(files); i++)
        dv_test_copy(dv_test_case(dv_test_format("seeds/%s", files[i][0])),
                     dv_test_format("seeds/%s", files[i][1]), G_MAXSIZE);
    assert_files(open_seeds(dv_test_path("seeds"), square), "a.WebP b.png c f.gif");
    assert_files(open_as_released(dv_test_path("seeds"), square, 2), "b.png f.gif");
}

static void test_missing_loader(void)
{
    dv_test_copy(dv_test_case("seeds/probe.webp"), "seeds/a.webp", G_MAXSIZE);
    dv_test_write_json("loaders.cache", "# None\n");
    const char *command = "GDK_PIXBUF_MODULE_FILE=$PWD/loaders.cache $CLI predict digits seeds";
    DvTestCall call = dv_test_shell("%s", command);
    g_assert_cmpint(call.status, ==, 2);
    dv_test_assert_contains(call.err, "webp-pixbuf-loader");
    dv_test_copy(dv_test_case("seeds/probe.png"), "seeds/b.png", G_MAXSIZE);
    call = dv_test_shell("%s", command);
    g_assert_cmpint(call.status, ==, 0);
    dv_test_assert_contains(call.err, "a.webp: This system has no loader for WebP");
}

static void test_runs(void)
{
    dv_test_copy(dv_test_case("seeds/probe.png"), "seeds/a.png", G_MAXSIZE);
    dv_test_copy(dv_test_case("seeds/probe.png"), "seeds/z.png", G_MAXSIZE);
    dv_test_json("run digits --first 1 --out seeds/out");
    const char *folder = dv_test_path("seeds");
    assert_files(open_seeds(folder, square), "a.png z.png");
    assert_refused(dv_test_path("seeds/out"), square, "seeds/out", "a run's folder");
    assert_files(open_as_released(folder, square, 2), "a.png z.png");
    assert_files(open_as_released(folder, square, 4), "a.png 000000-0.png 000000-seed.png z.png");

    dv_test_json("run digits --first 1 --out seeds");
    assert_files(open_seeds(folder, square), "a.png z.png");

    dv_test_json("run android --first 1 --out apps");
    dv_test_assert_bad("predict android apps", "a run's folder");
}

static void test_released_values(void)
{
    GString *heard = dv_test_listen();
    const float *values = read_seed(open_as_released(dv_test_case("seeds/ink-on-nothing.png"), square, 1), 0);
    g_assert_cmpfloat(MAX(values[0], values[7]), ==, 0);
    dv_test_assert_heard(heard, "blank");
    assert_tiny(open_as_released(write_floats("a.npy", 0, 0.2, 0.8, 1.0000002), tiny, 1), 0, 0, 0, 1, 1);
    dv_test_assert_heard(heard, "nearly black");
}

/* ---- A CSV of pixels ---- */

static const char *write_csv(const char *text)
{
    return dv_test_write_bytes("a.csv", (const guint8 *)text, strlen(text));
}

static void test_csv(void)
{
    static const char *const cases[][2] = {
        {"label,1x1,1x2,2x1,2x2\n2,51,51,204,204\n1,204,204,0,0\n", NULL},
        {"Digits\r\n\r\nid;p0;p1;p2;p3;Class\r\n7;0,2;0,2;0,8;0,8;2\r\n3;0,8;0,8;0;0;1\r\n", NULL},
        {",0,1,2,3,label\n0,51,51,204,204,2\n1,204,204,0,0,1\n", NULL},
        {"y,px10,px11,px8,px9\n2,204,204,51,51\ny,px10,px11,px8,px9\n1,0,0,204,204\n", NULL},
        {"# label p0 p1 p2 p3\n2 5.1e+01 51 204 204\n1 204 204 0 0\n", NULL},
        {"2,51,51,204,204\n1,204,204,0,0\n", "The first column"},
        {"51\t51\t204\t204\t2\n204\t204\t0\t0\t1\n", "The last column"},
        {"label,pixels,Usage\n2,51 51 204 204,Training\n1,\"204 204 0 0\",Test\n", NULL},
        {"2,51 51 204 204\n1,204 204 0 0\n", "The first column"},
        {"0,1,2,3,4\n2,51,51,204,204\n1,204,204,0,0\n", "The first column"},
    };
    GString *heard = dv_test_listen();
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const DvSeeds *seeds = open_seeds(write_csv(cases[i][0]), tiny);
        g_assert_cmpint(dv_seeds_count(seeds), ==, 2);
        assert_tiny(seeds, 0, 51, 51, 204, 204);
        assert_tiny(seeds, 1, 204, 204, 0, 0);
        g_assert_cmpint(dv_seeds_get_label(seeds, 0), ==, 2);
        g_assert_cmpint(dv_seeds_get_label(seeds, 1), ==, 1);
        dv_test_assert_heard(heard, cases[i][1]);
    }
}

static void test_csv_labels(void)
{
    GString *heard = dv_test_listen();
    g_assert_false(dv_seeds_have_labels(open_seeds(write_csv("51,51,204,204\n"), tiny)));
    dv_test_assert_heard(heard, NULL);
    char *path = (char *)write_csv("digit,p0,p1,p2,p3\n2,51,51,204,204\n");
    g_assert_false(dv_seeds_have_labels(open_seeds(path, tiny)));
    dv_test_assert_heard(heard, "“digit” was left out");
    g_assert_cmpint(
        dv_seeds_get_label(open_source((DvSource){path, .label_column = (char *)"digit"}, tiny), 0), ==, 2);
    path = (char *)write_csv("1,200,0,0,2\n");
    assert_tiny(open_source((DvSource){path, .label_column = (char *)"5"}, tiny), 0, 1, 200, 0, 0);
    dv_test_assert_heard(heard, NULL);
}

static void test_csv_colours(void)
{
    GString *heard = dv_test_listen();
    const float expected[] = {200, 90, 10, 201, 91, 11, 202, 92, 12, 203, 93, 13};
    static const char *const cases[][2] = {
        {"200,90,10,201,91,11,202,92,12,203,93,13", "read pixel by pixel"},
        {"200,201,202,203,90,91,92,93,10,11,12,13", "read as all the reds"}};
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const float *values = read_seed(open_seeds(write_csv(cases[i][0]), (DvShape){2, 2, 3}), 0);
        g_assert_cmpmem(values, sizeof expected, expected, sizeof expected);
        dv_test_assert_heard(heard, cases[i][1]);
    }
}

static void test_bad_csv(void)
{
    assert_refused(write_csv(""), tiny, "a.csv", "0 columns");
    assert_refused(write_csv("label,p0,p1,p2\n1,2,3,4\n"), tiny, "a.csv", "3 columns");
    assert_refused(write_csv("label,p0,p1,p2,p3\n"), tiny, "a.csv", "No row");
    assert_refused(write_csv("9,2,3,4\n9,2,3\n"), tiny, "line 2", "3 cells");
    assert_refused(write_csv("9,2,3,4\n9,2,3,4,5\n"), tiny, "line 2", "5 cells");
    assert_refused(write_csv("label,pixels\n1,9 2 3 4\n1,9 2 3\n"), tiny, "line 3", "4 cells");
    assert_refused(write_csv("9,2,3,4\n9,,3,4\n"), tiny, "line 2", "Column 2");
    assert_refused(write_csv("9,2,3,4\n9,2,NaN,4\n"), tiny, "line 2", "“NaN”");
    assert_refused(write_csv("9,2,3,4\n9,2,3,4095\n"), tiny, "line 2", "“4095”");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/formats/an-npz-and-a-csv-give-the-seeds-with-their-labels", test_cases);
    g_test_add_func("/formats/webp-tiff-gif-and-pgm-give-what-the-png-gives", test_probe);
    g_test_add_func("/formats/the-assistant-takes-an-npz-or-a-csv-of-pixels-for-the-seeds", test_assistant);
    g_test_add_func("/formats/floats-just-out-of-range-keep-their-scale", test_overshoot);
    g_test_add_func("/formats/preprocessed-values-are-still-refused", test_preprocessed);
    g_test_add_func("/formats/true-is-white-and-a-byte-of-one-draws-a-warning", test_truths);
    g_test_add_func("/formats/dark-ink-on-nothing-is-seen", test_ink);
    g_test_add_func("/formats/a-blank-seed-draws-one-warning-and-many-draw-few", test_blank);
    g_test_add_func("/formats/the-images-of-an-npz-get-their-own-labels", test_npz);
    g_test_add_func("/formats/a-zip-of-pictures-is-refused-with-the-way-on", test_zipped_folder);
    g_test_add_func("/formats/a-folder-of-npy-files-has-one-scale", test_array_folder);
    g_test_add_func("/formats/new-formats-count-in-a-folder-but-not-for-an-old-run", test_mixed_folder);
    g_test_add_func("/formats/a-missing-loader-is-named", test_missing_loader);
    g_test_add_func("/formats/a-runs-folder-is-not-taken-for-seeds", test_runs);
    g_test_add_func("/formats/an-old-run-keeps-its-black-seeds-with-a-warning", test_released_values);
    g_test_add_func("/formats/a-csv-of-pixels-reads-the-same-in-every-layout", test_csv);
    g_test_add_func("/formats/a-csvs-column-of-labels-can-be-chosen", test_csv_labels);
    g_test_add_func("/formats/a-csvs-colours-may-come-by-pixel-or-by-plane", test_csv_colours);
    g_test_add_func("/formats/a-bad-csv-of-pixels-is-refused-by-line", test_bad_csv);
    return g_test_run();
}
