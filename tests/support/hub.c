#include "support/hub.h"

#include "graph/adapt.h"
#include "io/model.h"
#include "io/onnx/onnx.h"
#include "support/server.h"

const char *dv_test_write_timm_folder(const char *name)
{
    dv_test_copy(dv_test_source("models/digits/lenet1.onnx"), dv_test_format("%s/model.onnx", name),
                 G_MAXSIZE);
    dv_test_write_json(
        dv_test_format("%s/config.json", name),
        "{'architecture': 'lenet1', 'num_classes': 10, 'label_names': ['zero', 'one', 'two', 'three', "
        "'four', 'five', 'six', 'seven', 'eight', 'nine'], 'pretrained_cfg': {'input_size': [1, 28, 28], "
        "'interpolation': 'bicubic', 'crop_pct': 1.0, 'crop_mode': 'squash', 'mean': [0], 'std': [1]}}");
    return dv_test_path(name);
}

/* The background's score is above all others, so it would win if it were left in. */
static void add_background(DvGraph *graph)
{
    const DvNode gather = {DV_OP_GATHER,
                           .inputs = {dv_graph_get_logits(graph)},
                           .shape = dv_shape_flat(11),
                           .fill = 99,
                           .n_indices = 11,
                           .indices = (int[]){-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9}};
    g_assert_cmpint(dv_graph_add(graph, "with_background", &gather, NULL), >, 0);
}

const char *dv_test_write_optimum_folder(const char *name)
{
    const DvShape input = {56, 56, 1};
    g_auto(DvModelFile) file = {0};
    g_assert_true(dv_model_file_load(&file, dv_test_source("models/digits/lenet5.onnx"), NULL));
    add_background(file.graph);
    g_autoptr(DvGraph) graph = dv_graph_with_preprocessing(
        dv_graph_with_resize(g_steal_pointer(&file.graph), input, 1, DV_INTERPOLATION_BILINEAR, NULL), input,
        (const float[]){-1}, (const float[]){2}, false, false, NULL);
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, "lenet5", NULL, false);
    dv_test_write_bytes(dv_test_format("%s/onnx/model.onnx", name), g_bytes_get_data(bytes, NULL),
                        g_bytes_get_size(bytes));
    dv_test_write_json(
        dv_test_format("%s/config.json", name),
        "{'architectures': ['ViTForImageClassification'], 'model_type': 'vit', 'num_channels': 1, "
        "'id2label': {'0': 'background', '1': 'zero, nought', '10': 'nine', '2': 'one', '3': 'two', '4': "
        "'three', "
        "'5': 'four', '6': 'five', '7': 'six', '8': 'seven', '9': 'eight'}}");
    dv_test_write_json(dv_test_format("%s/preprocessor_config.json", name),
                       "{'do_normalize': true, 'image_mean': [0.5], 'image_std': [0.5], 'size': 56}");
    return dv_test_path(name);
}

const char *dv_test_write_digit_folder(void)
{
    const DvTestSuite digits = dv_test_open("digits");
    for (int seed = 0; seed < 30; seed++) {
        float small[784];
        float large[56 * 56];
        g_assert_true(dv_seeds_read(digits.seeds, seed, small, NULL));
        for (int i = 0; i < 56 * 56; i++)
            large[i] = small[i / 112 * 28 + i % 56 / 2];
        dv_test_write_png(dv_test_format("pictures/%d/%d.png", dv_seeds_get_label(digits.seeds, seed), seed),
                          (DvShape){56, 56, 1}, large);
    }
    dv_test_write_json("pictures/.DS_Store", "");
    return dv_test_path("pictures");
}

static void forget_hub(gpointer unused)
{
    g_unsetenv("HF_ENDPOINT");
    g_unsetenv("DIVERGE_DOWNLOADS");
}

const char *dv_test_serve_hub(void)
{
    g_setenv("DIVERGE_DOWNLOADS", dv_test_path("cache"), true);
    dv_test_write_timm_folder(DV_TEST_HUB_FILES);
    dv_test_write_json(
        "hub/api/models/acme/digits.v1",
        "{'sha': '0123456789012345678901234567890123456789', 'cardData': {'license': 'apache-2.0'}, "
        "'siblings': [{'rfilename': 'config.json'}, {'rfilename': 'model.onnx'}, {'rfilename': "
        "'other.bin'}]}");
    DvTestServer *server = dv_test_server_start(NULL);
    server->folder = dv_test_path("hub");
    g_setenv("HF_ENDPOINT", dv_test_format("%s/folder", server->address), true);
    g_test_queue_destroy(forget_hub, NULL);
    return dv_test_format("%s/hub/acme/digits.v1", dv_test_path("cache"));
}
