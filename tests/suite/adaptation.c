/* Models of other sizes or with a background class, and pictures that are cropped by a share. */
#include "io/resize.h"
#include "support/runs.h"
#include "support/server.h"
#include "support/sketch.h"

static const float picture[] = {10, 200, 30, 250, 0,  90,  255, 0,  120, 40, 70, 180, 5,  60,  140,
                                20, 230, 80, 160, 33, 100, 0,   15, 210, 55, 77, 190, 25, 130, 245};
#define PICTURE ((DvShape){5, 6, 1})

static DvGraph *make_resize(DvShape to, double share, DvInterpolation interpolation)
{
    return dv_graph_with_resize(dv_graph_new(to, NULL), PICTURE, share, interpolation, NULL);
}

/* The values are those of Pillow's resize() in its mode F, the last with box=(1, 1, 5, 4). */
static void test_resize(void)
{
    static const struct {
        DvShape to;
        double share;
        DvInterpolation interpolation;
        float expected[14];
    } cases[] = {
        {{3, 4, 1},
         1,
         DV_INTERPOLATION_BILINEAR,
         {114.7321F, 93.9683F, 106.5079F, 91.6071F, 74.6250F, 86.1481F, 74.0741F, 136.9444F, 84.3036F,
          105.0952F, 51.6667F, 174.0179F}},
        {{2, 7, 1},
         1,
         DV_INTERPOLATION_BICUBIC,
         {114.6013F, 87.4451F, 85.5308F, 101.2980F, 98.1465F, 86.5877F, 125.0493F, 95.3678F, 50.5829F,
          120.9971F, 74.7862F, 26.1843F, 130.5281F, 196.6534F}},
        {{5, 2, 1},
         1,
         DV_INTERPOLATION_LANCZOS,
         {110.1270F, 99.9706F, 102.5543F, 89.9204F, 60.7398F, 127.3339F, 74.6124F, 70.0065F, 87.3106F,
          144.6674F}},
        {{3, 4, 1}, 1, DV_INTERPOLATION_NEAREST, {10, 30, 250, 90, 5, 140, 20, 80, 55, 190, 25, 245}},
        {{2, 3, 1},
         0.65,
         DV_INTERPOLATION_BICUBIC,
         {66.9550F, 85.8299F, 104.0082F, 73.0772F, 62.5302F, 76.7614F}},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DvGraph) graph = make_resize(cases[i].to, cases[i].share, cases[i].interpolation);
        dv_test_assert_close(dv_test_evaluate(graph, graph->output, picture, NULL), cases[i].expected,
                             dv_shape_size(cases[i].to), 1e-5F);
    }
}

/* A resize is linear, so the slope for a pixel is what that pixel alone gives. */
static void test_gradient(void)
{
    g_autoptr(DvGraph) graph = make_resize((DvShape){3, 4, 1}, 1, DV_INTERPOLATION_BICUBIC);
    float gradient[30] = {0};
    float expected[30];
    dv_test_evaluate(graph, graph->output, picture, gradient);
    for (int i = 0; i < 30; i++) {
        float alone[30] = {0};
        alone[i] = 1;
        expected[i] = dv_test_evaluate(graph, graph->output, alone, NULL)[0];
    }
    g_assert_cmpfloat(expected[0], >, 0.1);
    dv_test_assert_close(gradient, expected, 30, 1e-6F);
}

/* As torchvision's Resize(6, BICUBIC), and then its own central crop or that of transformers. */
static void test_crop_share(void)
{
    static const float expected[2][9] = {{109, 76, 66, 106, 61, 52, 96, 64, 3},
                                         {74, 100, 67, 109, 76, 66, 106, 61, 52}};
    guint8 bytes[30];
    float pixels[9];
    for (int i = 0; i < 30; i++)
        bytes[i] = (guint8)picture[i];
    for (int down = 0; down < 2; down++) {
        dv_resize(bytes, PICTURE, (DvFraming){DV_FIT_CROP, DV_INTERPOLATION_BICUBIC, 0.47, down}, pixels,
                  (DvShape){3, 3, 1});
        dv_test_assert_close(pixels, expected[down], 9, 0);
    }
}

static const char *write_suite(const char *keys, const char *model_keys)
{
    return dv_test_write_json(
        "suite.json", dv_test_format("{'format': 1, 'input': {'type': 'image', 'width': 40, 'height': 40, "
                                     "'channels': 1}, %s 'models': [{'file': '%s', %s 'std': 255}]}",
                                     keys, dv_test_source("models/digits/lenet1.onnx"), model_keys));
}

static void test_neurons(void)
{
    g_autoptr(DvSuite) suite =
        dv_suite_load(write_suite("", "'interpolation': 'bicubic', 'background_class': 9,"), NULL);
    const DvModel *model = &suite->models[0];
    g_assert_cmpint(suite->n_neurons, ==, 52);
    g_assert_cmpint(suite->n_classes, ==, 9);
    g_assert_cmpuint(dv_graph_count_parameters(model->graph), ==, 7206);
    g_assert_cmpint(model->graph->nodes[model->own_input].shape.width, ==, 28);
    g_assert_cmpint(model->graph->nodes[model->own_input + 1].op, ==, DV_OP_CONV);
}

static void test_mistakes(void)
{
    static const char *const cases[][3] = {
        {"", "", "give the model an “interpolation”"},
        {"", "'interpolation': 'cubic',", "bicubic"},
        {"", "'crop_share': 1.5,", "crop_share"},
        {"", "'crop_share': 0.7, 'background_class': 10,", "gives 10 scores"},
        {"'crop_share': 0,", "'crop_share': 0.7,", "crop_share"},
        {"'task': 'regress',", "'crop_share': 0.7, 'background_class': 0,", "Remove it"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        g_assert_null(dv_suite_load(write_suite(cases[i][0], cases[i][1]), &error));
        dv_test_assert_refused(&error, "suite.json", cases[i][2]);
    }
}

static void test_record(void)
{
    dv_test_write_png("seeds/a.png", (DvShape){50, 50, 1}, dv_test_random_floats(2500, 0, 255, 0));
    const char *suite = write_suite("'seeds': 'seeds', 'crop_share': 0.9,", "'interpolation': 'bicubic',");
    dv_test_json("run suite.json --oracle seed --max-steps 2 --out first");
    g_assert_cmpstr(
        dv_test_at(dv_test_read_json("first/run.json"), "models.0.preprocessing.interpolation")->valuestring,
        ==, "bicubic");

    dv_test_edit(suite, "0.9", "0.8");
    dv_test_json("run suite.json --oracle seed --max-steps 2 --out second");
    g_assert_cmpstr(dv_test_at(dv_test_read_json("first/run.json"), "seeds_checksum")->valuestring, !=,
                    dv_test_at(dv_test_read_json("second/run.json"), "seeds_checksum")->valuestring);
    dv_test_edit(suite, "bicubic", "bilinear");
    dv_test_assert_bad("verify second", "preprocessing");
}

static void test_optional_model(void)
{
    const DvTestServer *server =
        dv_test_server_start(dv_test_read_bytes(dv_test_source("models/digits/lenet1.onnx")));
    const char *file =
        dv_test_format("'bytes': %zu, 'sha256': '%s'", g_bytes_get_size(server->file), server->sha256);
    g_setenv("DIVERGE_DOWNLOADS", dv_test_path("cache"), true);
    dv_test_write_png("seed.png", (DvShape){28, 28, 1}, dv_test_random_floats(784, 0, 255, 0));
    dv_test_write_json(
        "s/suite.json",
        "{'format': 1, 'input': {'type': 'image', 'width': 28, 'height': 28, 'channels': 1}, 'models': "
        "[{'name': 'Spare', 'file': 'downloads:a.onnx', 'optional': true}, {'file': 'downloads:b.onnx', "
        "'std': 255}]}");
    const char *manifest = dv_test_write_json(
        "s/downloads.json",
        dv_test_format("{'format': 1, 'title': 'Two', 'licence': 'CC0', 'files': [{'path': 'a.onnx', 'url': "
                       "'%s/403/file', "
                       "'optional': true, %s}, {'path': 'b.onnx', 'url': '%s/good/file', %s}]}",
                       server->address, file, server->address, file));
    dv_test_assert_contains(dv_test_at(dv_test_json("download s"), "warnings.0")->valuestring, "403");
    const cJSON *run = dv_test_json("run s --seeds seed.png --oracle seed --max-steps 1 --out one");
    dv_test_assert_contains(dv_test_at(run, "warnings.0")->valuestring, "Spare has not been downloaded");
    g_assert_cmpfloat(dv_test_number(dv_test_read_json("one/run.json"), "models.0.preprocessing.std.0"), ==,
                      255);

    dv_test_edit(manifest, "/403/", "/good/");
    dv_test_json("download s");
    g_autoptr(DvSuite) suite = dv_suite_load(dv_test_path("s"), NULL);
    g_assert_cmpint(suite->n_models, ==, 2);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/adaptation/a-resize-gives-what-pillow-gives", test_resize);
    g_test_add_func("/adaptation/the-gradient-goes-through-a-resize", test_gradient);
    g_test_add_func("/adaptation/a-crop-share-cuts-as-torchvision-does", test_crop_share);
    g_test_add_func("/adaptation/the-added-nodes-are-neither-neurons-nor-trained", test_neurons);
    g_test_add_func("/adaptation/a-mistake-is-named-with-its-key", test_mistakes);
    g_test_add_func("/adaptation/a-run-records-the-resizes", test_record);
    g_test_add_func("/adaptation/a-suite-opens-without-an-optional-model", test_optional_model);
    return g_test_run();
}
