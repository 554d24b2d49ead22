/* Explanations of models whose causes are planted, and of the bundled suites' findings.
 * tests/bench/explain.py holds them against PyTorch. */
#include "draw/why-plot.h"
#include "draw/why-words.h"
#include "explain/explainer.h"
#include "export/explanation.h"
#include "support/sketch.h"

#define SIDE 12
#define PIXELS (SIDE * SIDE)

typedef double (*WeightFunc)(int channel, int x, int y);

static double read_corner(int channel, int x, int y)
{
    return x >= SIDE - 3 && y < 3 ? 0.01 : 0;
}

static double read_green(int channel, int x, int y)
{
    return channel == 1 ? 0.001 : 0;
}

/* Its second logit is the weighted sum of the pixels, less `bar`. A hidden layer copies the three colours. */
static void write_reader(const char *name, WeightFunc weigh, double bar, bool has_hidden)
{
    g_autoptr(GString) weights = g_string_new(NULL);
    for (int i = 0; i < 3 * PIXELS; i++)
        g_string_append_printf(weights, "%s0,%g", i ? "," : "", weigh(i / PIXELS, i % SIDE, i / SIDE % SIDE));
    dv_test_write_onnx(
        name, dv_test_format(
                  "input x 1,3,12,12; output y; floats w 432,2 %s; floats b 2 0,%g; %s; y = Gemm f w b",
                  weights->str, -bar,
                  has_hidden ? "floats k 3,3,1,1 1,0,0,0,1,0,0,0,1; c = Conv x k; r = Relu c; f = Flatten r"
                             : "f = Flatten x"));
}

static DvSuite *load(const char *json)
{
    g_autoptr(GError) error = NULL;
    DvSuite *suite = dv_suite_load(dv_test_write_json("suite.json", json), &error);
    g_assert_no_error(error);
    g_test_queue_destroy((GDestroyNotify)dv_suite_unref, suite);
    return suite;
}

static DvSuite *load_readers(const char *more)
{
    return load(dv_test_format(
        "{'format': 1, 'input': {'type': 'image', 'width': 12, 'height': 12, 'channels': 3}, %s"
        " 'models': [{'name': 'Other', 'file': 'other.onnx'}, {'name': 'Planted', 'file': 'planted.onnx'}]}",
        more));
}

/* Every value of a grey seed rises, by 20 to 60. */
static DvExplainer *ask(DvSuite *suite, int seed_class)
{
    g_auto(DvInput) seed = dv_input_make(suite->input, NULL);
    g_auto(DvInput) input = dv_input_make(suite->input, NULL);
    const float *noise = dv_test_random_floats(dv_shape_size(suite->input), 20, 60, 1);
    for (int i = 0; i < dv_shape_size(suite->input); i++) {
        seed.pixels[i] = 100;
        input.pixels[i] = 100 + roundf(noise[i]);
    }
    DvExplainer *explainer = dv_explainer_new(suite, &(DvQuestion){seed, input, seed_class, DV_UNSET});
    g_test_queue_destroy((GDestroyNotify)dv_explainer_free, explainer);
    return explainer;
}

static const DvWhy *explain(DvSuite *suite, int seed_class)
{
    g_autoptr(DvRunner) runner = dv_explainer_make_runner(suite, NULL, 1, NULL);
    DvWhy *why = dv_why_new(dv_explainer_advance(ask(suite, seed_class), runner, INFINITY, NULL, NULL));
    g_test_queue_destroy((GDestroyNotify)dv_why_unref, why);
    return why;
}

static const char *get_headline(const DvWhy *why)
{
    g_auto(DvNarration) narration = dv_why_narrate(why);
    return dv_test_format("%s", narration.headline);
}

static const char *list_drawn_words(const DvWhy *why)
{
    DvBox box;
    DvCanvas canvas = dv_figure_begin(1050, 590, &box);
    canvas.words = g_string_new(NULL);
    dv_why_draw(why, &canvas, box, (DvWhyPick){0});
    const char *words = dv_test_format("%s", canvas.words->str);
    dv_figure_free(dv_figure_end(&canvas));
    return words;
}

static void test_corner(void)
{
    write_reader("other.onnx", read_green, 100, true);
    write_reader("planted.onnx", read_corner, 30, true);
    const DvWhy *why = explain(load_readers("'classes': ['dim', 'lit'],"), 0);
    const DvReasons *own = &why->explanation->models[1];
    const float *pixels = why->explanation->inputs[DV_AT_INPUT].pixels;
    g_assert_cmpstr(get_headline(why), ==,
                    "Planted now says lit, mostly because of lighter pixels at the upper right");
    g_assert_cmpfloat_with_epsilon(own->margins[DV_AT_SEED], 30 - 27, 1e-4);

    /* Grad-CAM weighs each colour by the mean of its weights. */
    double moved = 0;
    for (int p = 0; p < PIXELS; p++) {
        double sum = 0;
        for (int i = 3 * p; i < 3 * p + 3; i++) {
            g_assert_cmpfloat_with_epsilon(own->attribution[i],
                                           -read_corner(0, p % SIDE, p / SIDE) * (pixels[i] - 100), 1e-6);
            moved += pow(pixels[i] - 100, 2);
            sum += pixels[i];
        }
        g_assert_cmpfloat_with_epsilon(own->looks[DV_AT_INPUT][p], sum * 0.09 / PIXELS, 1e-6);
    }
    g_assert_cmpfloat_with_epsilon(own->changes[0], sqrt(moved / (3 * PIXELS)) / 100, 1e-6);
}

static void test_channel(void)
{
    write_reader("other.onnx", read_corner, 100, true);
    write_reader("planted.onnx", read_green, 16, true);
    const DvWhy *why = explain(load_readers(""), 0);
    const DvReasons *own = &why->explanation->models[1];
    dv_test_assert_contains(get_headline(why),
                            "Planted now says 1, mostly because of the green channel all over the picture");
    g_assert_cmpint(own->n_carriers, ==, 1);
    g_assert_cmpint(own->carriers[0].channel, ==, 1);
    g_assert_cmpfloat_with_epsilon(own->carriers[0].share, 1, 1e-4);
}

static void test_lacks(void)
{
    write_reader("planted.onnx", read_corner, 30, false);
    dv_test_write_onnx(
        "other.onnx",
        "input x 1,3,12,12; output y; floats bar - 110; floats w 3,2 1,0,0,1,0,0; d = Sub bar x; r = Sqrt d;"
        "m = GlobalAveragePool r; f = Flatten m; y = MatMul f w");
    const DvWhy *why = explain(load_readers(""), 0);
    const char *words = list_drawn_words(why);
    dv_test_assert_contains(get_headline(why), "at the upper right");
    dv_test_assert_contains(words, "no layer with positions");
    dv_test_assert_contains(words, "no hidden layer");
    dv_test_assert_contains(words, "not a finite number");
    g_assert_null(why->explanation->models[0].attribution);
}

/* With tags, the second logit is the second tag's. As a value, it is what is explained. */
static void test_other_tasks(void)
{
    write_reader("other.onnx", read_green, 100, true);
    write_reader("planted.onnx", read_corner, 30, true);
    const DvWhy *tags =
        explain(load_readers("'task': 'tags', 'classes': ['wet', 'lit'],"), dv_tag_get_answer(1, false));
    g_assert_cmpstr(get_headline(tags), ==,
                    "Planted now says lit, mostly because of lighter pixels at the upper right");
    g_assert_cmpfloat_with_epsilon(tags->explanation->models[1].margins[DV_AT_SEED], 3, 1e-4);

    const DvWhy *values = explain(load_readers("'task': 'regress', 'output': {'index': 1},"), 0);
    const DvReasons *own = &values->explanation->models[1];
    g_assert_cmpfloat_with_epsilon(own->margins[DV_AT_SEED], -3, 1e-4);
    g_assert_cmpfloat_with_epsilon(own->attributed, -tags->explanation->models[1].attributed, 1e-4);
    dv_test_assert_contains(get_headline(values), "Planted's value has risen by");
}

static void test_stages(void)
{
    DvSuite *suite = dv_test_open("digits").suite;
    g_autoptr(DvRunner) runner = dv_explainer_make_runner(suite, NULL, 1, NULL);
    DvExplainer *explainer = ask(suite, 3);
    const DvExplanation *whole = explain(suite, 3)->explanation;
    double progress = 0;
    for (int bit = 0; progress < 1; bit++) {
        g_autoptr(DvExplanation) made = dv_explainer_advance(explainer, runner, 0, NULL, NULL);
        g_assert_cmpfloat(made->progress, >=, progress);
        progress = made->progress;
        g_assert_cmpint(made->sharpness, ==,
                        bit == 0       ? DV_EXPLAINED_AT_A_GLANCE
                        : progress < 1 ? DV_EXPLAINED_COARSELY
                                       : DV_EXPLAINED_SHARPLY);
        g_assert_nonnull(made->models[2].looks[DV_AT_INPUT]);
        g_assert_true((made->models[2].attribution != NULL) == (bit > 0));
        for (int k = 0; progress == 1 && k < suite->n_models; k++)
            dv_test_assert_close(made->models[k].attribution, whole->models[k].attribution, 784, 0);
    }

    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    g_cancellable_cancel(cancellable);
    g_assert_null(dv_explainer_advance(ask(suite, 3), runner, INFINITY, cancellable, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);
}

/* Only the class token leaves a transformer's last block, so both sites lie before its attention. */
static void test_transformer(void)
{
    DvSuite *suite = load(dv_test_format(
        "{'format': 1, 'input': {'type': 'image', 'width': 8, 'height': 8, 'channels': 3}, 'models':"
        " [{'file': '%s', 'mean': [100], 'std': [40]}, {'file': '%s', 'mean': [100], 'std': [40]}]}",
        dv_test_sample("transformers/vit.onnx"), dv_test_sample("transformers/swin.onnx")));
    const DvExplanation *made = explain(suite, 0)->explanation;
    g_assert_cmpint(dv_grid_count(dv_explanation_get_looks_grid(made, 0)), ==, 4);
    g_assert_cmpint(dv_grid_count(dv_explanation_get_looks_grid(made, 1)), ==, 64);
    g_assert_true(made->models[0].sites.carrier == &suite->models[0].layers->layers[0]);
    g_assert_true(dv_reasons_add_up(&made->models[0]) && dv_reasons_add_up(&made->models[1]));
}

/* ---- The command ---- */

static void check_folder(const char *folder, const cJSON *json, const char *shape)
{
    GBytes *bytes = dv_test_read_bytes(dv_test_path(dv_test_format("%s/attribution.npy", folder)));
    const char *data = g_bytes_get_data(bytes, NULL);
    const int start = 10 + (guint8)data[8];
    const int n_models = cJSON_GetArraySize(dv_test_at(json, "models"));
    const gsize count = (g_bytes_get_size(bytes) - start) / sizeof(float) / n_models;
    dv_test_assert_contains(data + 10, dv_test_format("'<f4', 'fortran_order': False, 'shape': (%s", shape));
    for (int k = 0; k < n_models; k++) {
        const cJSON *model = dv_test_at(json, dv_test_format("models.%d", k));
        const double change = dv_test_number(model, "margin_after") - dv_test_number(model, "margin_before");
        double sum = 0;
        for (gsize i = 0; i < count; i++)
            sum += ((const float *)(gconstpointer)(data + start))[k * count + i];
        g_assert_cmpfloat_with_epsilon(sum, change, 0.03 * fabs(change));
        g_assert_cmpfloat(dv_test_number(model, "neurons.0.share"), >, 0);
        g_assert_cmpfloat(dv_test_number(model, "layers.0.change"), >, 0);
    }
    g_assert_true(dv_test_exists(dv_test_format("%s/why.png", folder)));
    g_assert_true(
        cJSON_Compare(dv_test_at(dv_test_read_json(dv_test_format("%s/explanation.json", folder)), "models"),
                      dv_test_at(json, "models"), true));
}

static void test_bundled(void)
{
    static const char *const rows[][2] = {{"digits --first 4", "3, 28, 28, 1"},
                                          {"digits --first 4 --constraint light", "3, 28, 28, 1"},
                                          {"driving --first 1", "3, 100, 100, 3"},
                                          {"pdf --first 3", "3, 1, 1, 135"},
                                          {"android --first 2", "3, 1, 1, "}};
    for (int i = 0; i < (int)G_N_ELEMENTS(rows); i++) {
        dv_test_json("run %s --out run%d", rows[i][0], i);
        const cJSON *findings = dv_test_read_lines(dv_test_format("run%d/findings.jsonl", i));
        g_assert_nonnull(findings->child);
        for (const cJSON *finding = findings->child; finding; finding = finding->next) {
            const char *id = dv_test_at(finding, "id")->valuestring;
            const cJSON *json = dv_test_json("explain run%d --id %s --out why%d-%s", i, id, i, id);
            check_folder(dv_test_format("why%d-%s", i, id), json, rows[i][1]);
            g_assert_null(dv_test_at(json, "warnings")->child);
            if (cJSON_HasObjectItem(json, "rival_class")) {
                const cJSON *subject =
                    dv_test_at(json, dv_test_format("models.%.0f", dv_test_number(json, "subject")));
                g_assert_cmpfloat(dv_test_number(subject, "margin_before"), >, 0);
                g_assert_cmpfloat(dv_test_number(subject, "margin_after"), <, 0);
            }
        }
    }
}

static void test_exports(void)
{
    dv_test_write_suite("own", "145", DV_TEST_HOSTILE_CLASSES);
    dv_test_json("run own --first 3 --out run");
    const char *id = dv_test_at(dv_test_read_lines("run/findings.jsonl"), "1.id")->valuestring;
    const char *headline = dv_test_at(dv_test_json("explain run --id %s", id), "headline")->valuestring;
    g_autofree char *escaped = g_markup_escape_text(headline, -1);
    dv_test_json("export run --id %s --explain 5 --out report.html", id);
    dv_test_assert_contains(dv_test_read(dv_test_path("report.html")),
                            dv_test_format("<img alt=\"%s\"", escaped));
    dv_test_json("export run --figure why --format svg --out figures");
    g_assert_true(dv_test_exists(dv_test_format("figures/%s.svg", id)));

    dv_test_assert_bad("explain run", "--id ID");
    dv_test_assert_bad("explain run --id nothing", "no finding “nothing”");
    dv_test_assert_bad(dv_test_format("explain run --id %s --out figures", id), "figures");
    dv_test_write_suite("other", "144", "");
    dv_test_assert_bad(dv_test_format("explain run --id %s --suite other", id), "is not the file that");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/explain/a-model-that-reads-one-corner-is-found-out", test_corner);
    g_test_add_func("/explain/a-model-that-reads-one-channel-is-found-out", test_channel);
    g_test_add_func("/explain/what-cannot-be-explained-says-so-in-place", test_lacks);
    g_test_add_func("/explain/tags-and-values-have-margins-too", test_other_tasks);
    g_test_add_func("/explain/it-sharpens-bit-by-bit-and-can-be-cancelled", test_stages);
    g_test_add_func("/explain/a-transformer-is-explained-where-its-tokens-matter", test_transformer);
    g_test_add_func("/explain/attributions-sum-to-the-margins-change-on-every-bundled-kind", test_bundled);
    g_test_add_func("/explain/reports-and-figures-say-why-and-bad-input-is-refused", test_exports);
    return g_test_run();
}
