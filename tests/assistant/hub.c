/* Folders and names from Hugging Face. */
#include "support/hub.h"

#include "base/file.h"
#include "io/hub/read.h"
#include "support/sketch.h"

static const char *get_text(const cJSON *json, const char *path)
{
    return dv_test_at(json, path)->valuestring;
}

static void test_two_folders(void)
{
    dv_test_write_timm_folder("small.v1");
    dv_test_write_optimum_folder("large");
    dv_test_write_digit_folder();
    dv_file_remove_tree(dv_test_path("pictures/.DS_Store"));
    const cJSON *advice = dv_test_json("suite small.v1 large/ pictures --out s.json");
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(advice, "warnings")), ==, 0);
    g_assert_cmpstr(get_text(advice, "models.0.name"), ==, "small.v1");
    g_assert_cmpstr(get_text(advice, "models.1.chosen_by"), ==, "config");
    g_assert_cmpfloat(dv_test_number(advice, "models.0.scores.config"), >, 0.9);
    g_assert_cmpfloat(dv_test_number(advice, "models.1.scores.config"), >, 0.9);

    const cJSON *suite = dv_test_read_json("s.json");
    g_assert_cmpfloat(dv_test_number(suite, "input.width"), ==, 56);
    g_assert_cmpstr(get_text(suite, "classes.7"), ==, "seven");
    g_assert_cmpstr(get_text(suite, "models.0.interpolation"), ==, "bicubic");
    g_assert_cmpfloat(dv_test_number(suite, "models.1.mean"), ==, 127.5);
    g_assert_cmpfloat(dv_test_number(suite, "models.1.background_class"), ==, 0);

    const double found =
        dv_test_number(dv_test_json("run s.json --first 5 --constraint free --out found"), "found");
    g_assert_cmpfloat(found, >, 0);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, found);

    advice =
        dv_test_json("suite small.v1 large --seeds pictures --preprocessing 0..255 --preprocessing config");
    g_assert_cmpstr(get_text(advice, "models.0.chosen_by"), ==, "user");
    dv_test_assert_bad("suite small.v1/model.onnx --preprocessing config", "no config files");
}

/* A model whose scores are its first values. */
static void write_scores(const char *name, int side, int count)
{
    dv_test_write_onnx(name, dv_test_format("input x 1,3,%d,%d; output y; ints a 1 0; ints b 1 %d; ints c 1 "
                                            "1; f = Flatten x; y = Slice f a b c",
                                            side, side, count));
}

static void test_plain_files(void)
{
    write_scores("new.onnx", 20, 1000);
    write_scores("slim.onnx", 27, 1001);
    write_scores("other.onnx", 20, 999);
    dv_test_json("suite new.onnx slim.onnx --out s.json");
    const cJSON *suite = dv_test_read_json("s.json");
    g_assert_cmpfloat(dv_test_number(suite, "input.width"), ==, 27);
    g_assert_cmpstr(get_text(suite, "models.0.interpolation"), ==, "bilinear");
    g_assert_cmpfloat(dv_test_number(suite, "models.1.background_class"), ==, 0);
    g_assert_false(cJSON_HasObjectItem(dv_test_at(suite, "models.1"), "interpolation"));
    dv_test_assert_bad("suite other.onnx new.onnx", "the same task");
}

static void test_chosen_output(void)
{
    dv_test_write_onnx("two.onnx", "input x 1,2; output y; output z; y = Identity x; z = Neg x");
    dv_test_write_json("x.csv", "a,b\n1.5,2\n4,-3\n");
    dv_test_assert_bad("suite two.onnx x.csv", "--output-name");
    dv_test_assert_bad("inspect two.onnx --output-name w", "could be the scores");
    dv_test_json(
        "suite two.onnx two.onnx x.csv --output-name y --output-name z --preprocessing none --out s.json");
    const cJSON *json = dv_test_json("predict s.json x.csv");
    g_assert_cmpfloat(dv_test_number(json, "results.0.models.0.output.0"), ==, 1.5);
    g_assert_cmpfloat(dv_test_number(json, "results.0.models.1.output.0"), ==, -1.5);
}

/* Such a model ends in logits, so only its config tells that they are tags. */
static void test_several_labels(void)
{
    write_scores("m/model.onnx", 8, 3);
    dv_test_write_json("m/config.json",
                       "{'architectures': ['ViTForImageClassification'], 'problem_type': "
                       "'multi_label_classification', 'id2label': {'0': 'sky', '1': 'sea', '2': 'sand'}}");
    dv_test_json("suite m --out s.json");
    const cJSON *suite = dv_test_read_json("s.json");
    g_assert_cmpstr(get_text(suite, "task"), ==, "tags");
    g_assert_cmpstr(get_text(suite, "classes.2"), ==, "sand");
    dv_test_edit(dv_test_path("s.json"), "\"file\"", "\"background_class\": 0, \"file\"");
    dv_test_assert_bad("coverage s.json", "background_class");
}

static void write_cropping(const char *name, double share, const char *labels)
{
    write_scores(dv_test_format("%s/model.onnx", name), 224, 3);
    dv_test_write_json(
        dv_test_format("%s/config.json", name),
        dv_test_format("{'architecture': 'x', 'num_classes': 3, 'label_names': [%s], 'pretrained_cfg': "
                       "{'input_size': [3, 224, 224], "
                       "'crop_pct': %g, 'mean': [0.485, 0.456, 0.406], 'std': [0.229, 0.224, 0.225]}}",
                       labels, share));
}

/* The first scales a picture to 235 pixels and the second to 256, and each takes 224 of them. */
static void test_crop_shares(void)
{
    write_cropping("wide", 0.95, "'r', 'g', 'b'");
    write_cropping("narrow", 0.875, "'r', 'g', 'b'");
    dv_test_json("suite wide narrow --out s.json");
    g_autoptr(DvSuite) suite = dv_suite_load(dv_test_path("s.json"), NULL);
    const int side = suite->input.width;
    g_assert_cmpint(suite->framing.fit, ==, DV_FIT_CROP);
    g_assert_cmpfloat(dv_framing_scale_side(side, suite->framing.share), ==, 256);
    g_assert_cmpfloat_with_epsilon(side * suite->models[0].adaptation.share, 256.0 * 224 / 235, 0.01);
    g_assert_cmpfloat_with_epsilon(side * suite->models[1].adaptation.share, 224, 0.01);
    g_assert_cmpfloat(dv_test_number(suite->json, "models.0.std.2"), ==, 57.375);

    dv_test_assert_contains(get_text(dv_test_json("suite wide --resize stretch"), "warnings.0"),
                            "Its config crops");
    write_cropping("mirrored", 0.95, "'b', 'g', 'r'");
    dv_test_assert_bad("suite wide mirrored", "“b” is class 2 of wide, and class 0 of mirrored");
}

static DvHubConfig *load_processor(const char *json, GError **error)
{
    dv_test_write_json("m/config.json", "{'model_type': 'resnet'}");
    dv_test_write_json("m/preprocessor_config.json", json);
    return dv_hub_config_load(dv_test_path("m"), error);
}

/* The expected values are what transformers 4.57 does with each file. */
static void test_processors(void)
{
    static const struct {
        const char *json;
        int side, scaled;
        DvFit fit;
        double mean, std;
        bool bgr;
    } cases[] = {
        {"{'size': 224, 'crop_pct': 0.875, 'image_mean': [0.485, 0.456, 0.406]}", 224, 256, DV_FIT_CROP,
         123.675, 127.5, false},
        {"{'size': {'shortest_edge': 384}}", 384, 384, DV_FIT_STRETCH, 127.5, 127.5, false},
        {"{'feature_extractor_type': 'DeiTFeatureExtractor', 'do_rescale': false}", 224, 256, DV_FIT_STRETCH,
         0.5, 0.5, false},
        {"{'image_processor_type': 'ViTImageProcessorFast', 'do_center_crop': true, 'crop_size': 100, "
         "'do_normalize': false}",
         224, 224, DV_FIT_STRETCH, 0, 255, false},
        {"{'image_processor_type': 'MobileViTImageProcessor', 'size': 288}", 256, 288, DV_FIT_CROP, 0, 255,
         true},
        {"{'image_processor_type': 'PoolFormerImageProcessor'}", 224, 248, DV_FIT_CROP, 123.675, 58.395,
         false},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(DvHubConfig) config = load_processor(cases[i].json, NULL);
        const DvHubPreprocessing *read = &config->preprocessing;
        g_assert_cmpint(config->size.width, ==, cases[i].side);
        g_assert_cmpfloat(dv_framing_scale_side(cases[i].side, read->framing.share), ==, cases[i].scaled);
        g_assert_cmpint(read->framing.fit, ==, cases[i].fit);
        g_assert_cmpfloat(read->mean[0], ==, cases[i].mean);
        g_assert_cmpfloat(read->std[0], ==, cases[i].std);
        g_assert_cmpint(read->bgr, ==, cases[i].bgr);
    }
}

static void test_unknown_processor(void)
{
    dv_test_write_optimum_folder("m");
    dv_test_edit(dv_test_path("m/preprocessor_config.json"), "{",
                 "{\"image_processor_type\": \"OwnImageProcessor\", ");
    const cJSON *advice = dv_test_json("suite m");
    dv_test_assert_contains(get_text(advice, "warnings.0"), "cannot follow “OwnImageProcessor”");
    g_assert_cmpstr(get_text(advice, "models.0.chosen_by"), ==, "guess");
}

static void test_damage(void)
{
    static const char *const cases[][4] = {
        {"t/config.json", "}}", "}", "broken or cut short"},
        {"t/config.json", "[1, 28, 28]", "[1, 2000000000, 2000000000]", "from 1 to 8192 pixels"},
        {"t/config.json", "[1, 28, 28]", "[1, -28, 28]", "input_size"},
        {"t/config.json", "[1]}", "[0]}", "above 0"},
        {"t/config.json", "[0]", "[0, 1]", "mean"},
        {"t/config.json", "1.0", "1e-9", "crop_pct"},
        {"t/config.json", "\"mean\"", "\"std\": [2], \"mean\"", "given twice"},
        {"t/config.json", ": 10", ": 1e12", "num_classes"},
        {"t/config.json", ": 10", ": 0", "no image classifier"},
        {"t/config.json", "\"zero\", ", "", "names 9"},
        {"t/config.json", "\"zero\"", "{}", "Entry 1 is no class"},
        {"o/config.json", "ViTForImageClassification", "DetrForObjectDetection",
         "DetrForObjectDetection is no image classifier"},
        {"o/config.json", "ViTForImageClassification", "A\\u001b[2J\\u009bB", "This A [2J  B is no"},
        {"o/config.json", "\"10\"", "\"999999\"", "No class has the number 10"},
        {"o/config.json", "\"10\": \"nine\", ", "", "gives 11 scores"},
        {"o/preprocessor_config.json", "56", "64", "say 64×64×1"},
        {"o/preprocessor_config.json", "56", "\"big\"", "size"},
        {"o/preprocessor_config.json", "56", "{\"height\": 1e99, \"width\": 56}", "height"},
        {"o/preprocessor_config.json", "[0.5]", "[1e999]", "image_mean"},
        {"o/preprocessor_config.json", "true", "\"yes\"", "do_normalize"},
        {"o/preprocessor_config.json", "{", "<html>", "broken or cut short"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        const char *folder =
            *cases[i][0] == 't' ? dv_test_write_timm_folder("t") : dv_test_write_optimum_folder("o");
        dv_test_edit(dv_test_path(cases[i][0]), cases[i][1], cases[i][2]);
        const DvTestCall call = dv_test_cli("suite '%s'", folder);
        g_assert_cmpint(call.status, ==, 2);
        dv_test_assert_contains(call.err, folder);
        dv_test_assert_contains(call.err, cases[i][3]);
    }
}

/* ---- Weights alone ---- */

typedef struct {
    GString *header;
    GByteArray *data;
    int count;
} Tensors;

static void add_tensor(Tensors *tensors, const char *layer, const char *part, const char *shape, int size,
                       float low, float high)
{
    g_string_append_printf(tensors->header,
                           "%s\"%s.%s\": {\"dtype\": \"F32\", \"shape\": [%s], \"data_offsets\": [%u, %u]}",
                           tensors->count > 0 ? ", " : "{", layer, part, shape, tensors->data->len,
                           tensors->data->len + 4 * size);
    g_byte_array_append(tensors->data,
                        (const guint8 *)dv_test_random_floats(size, low, high, tensors->count++), 4 * size);
}

static void add_conv(Tensors *tensors, const char *conv, const char *norm, int units, int channels, int size)
{
    add_tensor(tensors, conv, "weight", dv_test_format("%d, %d, %d, %d", units, channels, size, size),
               units * channels * size * size, -0.05F, 0.05F);
    for (const char *const *part =
             (const char *const[]){"weight", "bias", "running_mean", "running_var", NULL};
         *part; part++)
        add_tensor(tensors, norm, *part, dv_test_format("%d", units), units, 0.5F, 1);
}

/* Part 0 and 1 are a block's convolutions, and 2 is its shortcut. */
static void add_part(Tensors *tensors, bool for_timm, int stage, int block, int part)
{
    const int units = 64 << stage;
    const char *start = for_timm ? dv_test_format("layer%d.%d", stage + 1, block)
                                 : dv_test_format("resnet.encoder.stages.%d.layers.%d", stage, block);
    static const char *const names[2][3][2] = {
        {{"layer.0.convolution", "layer.0.normalization"},
         {"layer.1.convolution", "layer.1.normalization"},
         {"shortcut.convolution", "shortcut.normalization"}},
        {{"conv1", "bn1"}, {"conv2", "bn2"}, {"downsample.0", "downsample.1"}}};
    add_conv(tensors, dv_test_format("%s.%s", start, names[for_timm][part][0]),
             dv_test_format("%s.%s", start, names[for_timm][part][1]), units,
             stage > 0 && block == 0 && part != 1 ? units / 2 : units, part == 2 ? 1 : 3);
}

/* A ResNet-18 of three classes. Its weights are the same under both libraries' names. */
static void write_resnet(const char *name, bool for_timm)
{
    g_autoptr(GString) header = g_string_new(NULL);
    g_autoptr(GByteArray) data = g_byte_array_new();
    Tensors tensors = {header, data, 0};
    add_conv(&tensors, for_timm ? "conv1" : "resnet.embedder.embedder.convolution",
             for_timm ? "bn1" : "resnet.embedder.embedder.normalization", 64, 3, 7);
    for (int block = 0; block < 8; block++)
        for (int part = 0; part < 2 + (block > 0 && block % 2 == 0); part++)
            add_part(&tensors, for_timm, block / 2, block % 2, part);
    add_tensor(&tensors, for_timm ? "fc" : "classifier.1", "weight", "3, 512", 3 * 512, -1, 1);
    g_string_append_c(header, '}');
    g_byte_array_prepend(data, (const guint8 *)header->str, header->len);
    g_byte_array_prepend(data, (const guint8 *)&(guint64){GUINT64_TO_LE(header->len)}, 8);
    dv_test_write_bytes(name, data->data, data->len);
}

static void test_recipes(void)
{
    write_resnet("t/model.safetensors", true);
    write_resnet("it's/model.safetensors", false);
    const char *timm = dv_test_write_json(
        "t/config.json", "{'architecture': 'resnet18', 'num_classes': 3, 'pretrained_cfg': {'num_classes': "
                         "1000, 'input_size': [3, 32, 32], 'mean': 0, 'std': 1}}");
    const char *other = dv_test_write_json(
        "it's/config.json",
        "{'architectures': ['ResNetForImageClassification'], 'layer_type': 'basic', 'hidden_act': 'relu', "
        "'image_size': 32, 'id2label': {'0': 'LABEL_0', '1': 'LABEL_1', '2': 'LABEL_2'}}");
    const float *input = dv_test_random_floats(32 * 32 * 3, 0, 1, 0);
    const DvGraph *graphs[] = {dv_test_load_graph(dv_test_path("t")),
                               dv_test_load_graph(dv_test_path("it's"))};
    g_assert_cmpint(graphs[0]->nodes[0].shape.width, ==, 32);
    g_assert_cmpint(dv_shape_size(graphs[0]->nodes[graphs[0]->output].shape), ==, 3);
    dv_test_assert_close(dv_test_evaluate(graphs[1], graphs[1]->output, input, NULL),
                         dv_test_evaluate(graphs[0], graphs[0]->output, input, NULL), 3, 0);

    /* These tensors would still fit, and give wrong answers. */
    dv_test_edit(other, "relu", "gelu");
    dv_test_assert_bad(
        "inspect \"it's\"",
        dv_test_format("optimum-cli export onnx --task image-classification --model '%s'\\''s' ",
                       dv_test_path("it")));
    dv_test_edit(timm, "{", "{\"global_pool\": \"max\", ");
    dv_test_assert_bad("inspect t", "torch.onnx.export");
}

/* ---- Names ---- */

static void test_name(void)
{
    const char *folder = dv_test_serve_hub();
    const cJSON *listed = dv_test_json("download acme/digits.v1 --list");
    g_assert_cmpstr(get_text(listed, "downloads.0.licence"), ==, "apache-2.0");
    g_assert_cmpfloat(
        dv_test_number(listed, "downloads.0.files.0.bytes"), ==,
        (double)g_bytes_get_size(dv_test_read_bytes(dv_test_source("models/digits/lenet1.onnx"))));
    g_assert_false(dv_test_exists("cache/hub"));

    const DvTestCall call = dv_test_cli("suite acme/digits.v1 --out s/suite.json");
    g_assert_cmpint(call.status, ==, 0);
    dv_test_assert_contains(call.err, "Licence: apache-2.0");
    g_assert_cmpstr(get_text(dv_test_read_json("s/suite.json"), "models.0.file"), ==, folder);

    /* From now on it needs no network. */
    dv_file_remove_tree(dv_test_path("hub"));
    g_assert_cmpfloat(dv_test_number(dv_test_json("inspect acme/digits.v1"), "neurons"), ==, 52);
}

static void test_bad_names(void)
{
    dv_test_serve_hub();
    const char *answer = dv_test_path("hub/api/models/acme/digits.v1");
    dv_test_assert_contains(dv_test_cli("suite acme/nothing").err, "acme/nothing: This is no file here");

    /* What could be a path is never sent to the hub. */
    dv_test_assert_bad("inspect hub/nothing", "No such file");
    dv_test_assert_bad("inspect acme/nothing.onnx", "No such file");

    dv_test_edit(answer, "model.onnx", "model.safetensors");
    dv_test_assert_bad("suite acme/digits.v1", "--model 'acme/digits.v1' 'digits.v1'");
    dv_test_edit(answer, "0123", "../.");
    dv_test_assert_contains(dv_test_cli("suite acme/digits.v1").err, "describes no model");
    g_assert_false(dv_test_exists("cache/hub"));
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/hub/two-folders-make-a-suite-with-nothing-guessed", test_two_folders);
    g_test_add_func("/hub/plain-files-may-differ-in-size-and-by-a-background", test_plain_files);
    g_test_add_func("/hub/a-config-with-several-labels-makes-tags", test_several_labels);
    g_test_add_func("/hub/one-of-several-outputs-is-chosen-by-name", test_chosen_output);
    g_test_add_func("/hub/each-model-sees-its-own-crop-share", test_crop_shares);
    g_test_add_func("/hub/a-processor-is-read-with-its-own-defaults", test_processors);
    g_test_add_func("/hub/an-unknown-processor-is-warned-of", test_unknown_processor);
    g_test_add_func("/hub/a-damaged-config-gets-a-clear-message", test_damage);
    g_test_add_func("/hub/weights-alone-get-a-recipe-or-the-command-that-exports-them", test_recipes);
    g_test_add_func("/hub/a-name-is-fetched-once-after-its-terms", test_name);
    g_test_add_func("/hub/nothing-is-fetched-for-a-name-that-cannot-be-used", test_bad_names);
    return g_test_run();
}
