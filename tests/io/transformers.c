/* Transformers, scikit-learn's models, and the kinds of model that are refused. What the samples give comes
 * from the libraries that wrote them: see samples/make-transformers.py. */
#include <math.h>

#include "backend/host-private.h"
#include "graph/layers.h"
#include "graph/places.h"
#include "io/model.h"
#include "io/onnx/onnx.h"
#include "support/sketch.h"

#define INPUTS 192

static const char *locate(const char *name)
{
    return dv_test_sample(dv_test_format("transformers/%s", name));
}

static void assert_close(const float *actual, const cJSON *expected)
{
    float values[INPUTS];
    int count = 0;
    for (const cJSON *value = expected->child; value; value = value->next)
        values[count++] = (float)value->valuedouble;
    dv_test_assert_close(actual, values, count, 2e-5F);
}

static void check_graph(const DvGraph *graph, const char *name)
{
    const cJSON *expected = dv_test_at(dv_test_parse(dv_test_read(locate("expected.json"))), name);
    const DvBackend *backends[DV_MAX_BACKENDS];
    g_assert_cmpint(dv_shape_size(graph->nodes[graph->output].shape), ==,
                    cJSON_GetArraySize(dv_test_at(expected, "output")));
    for (int k = dv_test_list_backends(backends) - 1; k >= 0; k--) {
        float values[INPUTS];
        float gradient[INPUTS] = {0};
        for (int i = 0; i < INPUTS; i++)
            values[i] = (float)sin(i);
        g_autoptr(DvNetwork) network = dv_network_new(backends[k], graph, NULL);
        g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
        g_assert_true(dv_pass_forward(pass, values, 1, NULL, NULL));
        dv_pass_read(pass, 0, graph->output, values, NULL);
        assert_close(values, dv_test_at(expected, "output"));
        g_assert_true(dv_pass_backward(pass, &(DvTerm){0, graph->output, 0, 0, 1}, 1,
                                       (DvGradients){.inputs = gradient}, NULL, NULL));
        if (cJSON_HasObjectItem(expected, "gradient"))
            assert_close(gradient, dv_test_at(expected, "gradient"));
    }
}

static const DvGraph *load(const char *name)
{
    return dv_test_load_graph(locate(dv_test_format("%s.onnx", name)));
}

static void test_sample(gconstpointer name)
{
    const DvGraph *graph = load(name);
    g_auto(DvModelFile) again = {0};
    check_graph(graph, name);
    g_assert_true(dv_model_file_decode(&again, dv_onnx_encode(graph, "twin", NULL, false), NULL, NULL));
    check_graph(again.graph, name);
}

/* Each layer as "positions×channels". */
static const char *list_layers(const DvGraph *graph)
{
    g_autofree DvLayers *layers = dv_layers_new(graph, NULL);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
        g_assert_true(dv_layers_find(layers, layer->name) == layer);
        g_string_append_printf(text, " %d×%d", dv_shape_positions(layer->shape), layer->shape.channels);
    }
    return dv_test_format("%s", text->str);
}

static void test_neurons(void)
{
    /* The patches; queries, keys and values; their projection and its sum; the MLP and its sum; the logits.
     */
    const char *layers = " 4×8 5×24 5×8 5×8 5×16 5×8 5×8 1×3";
    g_auto(DvModelFile) file = {.architecture = locate("vit.recipe.json")};
    g_assert_true(dv_model_file_load(&file, locate("vit.safetensors"), NULL));
    check_graph(file.graph, "vit");
    g_assert_cmpstr(list_layers(file.graph), ==, layers);
    g_assert_cmpstr(list_layers(load("vit")), ==, layers);
    g_assert_cmpstr(list_layers(load("attention")), ==, layers);
}

/* The cell of a grid over the input that has most to do with a value. */
static int find_strongest_cell(DvPass *pass, const DvGrid *grid, int node, int position)
{
    const DvShape shape = pass->network->graph->nodes[0].shape;
    float gradient[INPUTS] = {0};
    int best = 0;
    g_assert_true(dv_pass_backward(pass, &(DvTerm){0, node, 0, position, 1}, 1,
                                   (DvGradients){.inputs = gradient}, NULL, NULL));
    for (int i = 0; i < INPUTS; i++)
        best = fabsf(gradient[i]) > fabsf(gradient[best]) ? i : best;
    const int pixel = best / shape.channels;
    return pixel / shape.width * grid->rows / shape.height * grid->columns +
           pixel % shape.width * grid->columns / shape.width;
}

/* Before the first attention, a token depends on its own patch alone. */
static void test_places(void)
{
    static const struct {
        const char *name;
        int side;
    } samples[] = {{"vit", 2}, {"attention", 2}, {"swin", 8}};
    for (gsize s = 0; s < G_N_ELEMENTS(samples); s++) {
        const DvGraph *graph = load(samples[s].name);
        g_autoptr(DvPlaces) places = dv_places_new(graph);
        g_autofree DvLayers *layers = dv_layers_new(graph, NULL);
        g_autoptr(DvNetwork) network = dv_network_new(&dv_plain_backend.backend, graph, NULL);
        g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
        g_assert_true(dv_pass_forward(pass, dv_test_random_floats(INPUTS, -1, 1, 1), 1, NULL, NULL));
        for (int i = 0; i < layers->n_layers; i++) {
            const DvLayer *layer = &layers->layers[i];
            const DvGrid *grid = dv_places_get_grid(places, layer->node);
            const int side = dv_shape_positions(layer->shape) > 1 ? samples[s].side : 0;
            g_assert_cmpint(grid->rows, ==, side);
            g_assert_cmpint(grid->columns, ==, side);
            for (int cell = 0; i < 2 && cell < dv_grid_count(grid); cell++)
                g_assert_cmpint(find_strongest_cell(pass, grid, layer->node, grid->positions[cell]), ==,
                                cell);
        }
    }
}

static void test_fast_path(void)
{
    for (const char *const *name = DV_NAMES("vit", "attention", "swin", "masked"); *name; name++) {
        const DvGraph *graph = load(*name);
        g_autoptr(DvNetwork) network = dv_network_new(dv_backend_get_cpu(NULL), graph, NULL);
        for (int n = 1; n < graph->n_nodes; n++) {
            const DvOp op = graph->nodes[n].op;
            if (op != DV_OP_CONSTANT &&
                ((const DvHostNetwork *)network)->slots[n].op == dv_plain_backend.ops[op])
                g_error("%s: %s runs in plain", *name, dv_op_get_name(op));
        }
    }
}

static void test_search(void)
{
    dv_test_write_png("seeds/a.png", (DvShape){8, 8, 3}, dv_test_random_floats(INPUTS, 0, 255, 1));
    dv_test_write_json(
        "suite.json",
        dv_test_format("{'format': 1, 'input': {'type': 'image', 'width': 8, 'height': 8, 'channels': 3}, "
                       "'seeds': 'seeds', "
                       "'training': 'seeds', 'models': [{'file': '%s', 'mean': 128, 'std': 32}]}",
                       locate("vit.onnx")));
    int count = 0;
    for (const char *const *flags =
             DV_NAMES("--oracle seed --strategy nearest", "--objective top-k --layer blocks.0.mlp.fc1");
         *flags; flags++) {
        g_assert_cmpfloat(
            dv_test_number(dv_test_json("run suite.json %s --out %d", *flags, ++count), "found"), ==, 1);
        g_assert_cmpint(dv_test_cli("verify %d", count).status, ==, 0);
    }
}

static void test_einsum(void)
{
    static const struct {
        const char *equation;
        float expected[2];
    } rows[] = {{"bij,bij->bi", {5, 25}},
                {"bij,bjk->bk", {22, 32}},
                {"bij,bji->bj", {7, 22}},
                {"...ij,...kj->...k", {16, 36}}};
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        const DvGraph *graph = dv_test_load_graph(dv_test_write_onnx(
            "model.onnx",
            dv_test_format(
                "input x 1,4; output y; ints s 3 1,2,2; m = Reshape x s; y = Einsum m m equation=%s",
                rows[i].equation)));
        dv_test_assert_close(dv_test_evaluate(graph, graph->output, (const float[]){1, 2, 3, 4}, NULL),
                             rows[i].expected, 2, 1e-6F);
    }
}

static void test_division(void)
{
    /* The first of (3, 4) over their length: its slopes are 4² / 5³ and −3 · 4 / 5³. */
    const DvGraph *graph =
        dv_test_load_graph(dv_test_write_onnx("model.onnx", "input x 1,2; output y; y = LpNormalization x"));
    float gradient[2] = {0};
    dv_test_assert_close(dv_test_evaluate(graph, graph->output, (const float[]){3, 4}, gradient),
                         (const float[]){0.6F, 0.8F}, 2, 1e-6F);
    dv_test_assert_close(gradient, (const float[]){16 / 125.0F, -12 / 125.0F}, 2, 1e-6F);
}

#define FEATURES "input x 1,64,2,2; floats e - 1e-6; "

static void test_kinds(void)
{
    static const char *const rows[][2] = {
        {"input x 1,4; output scores; output boxes; scores = Relu x; boxes = Tanh x", "an object detector"},
        {"input x 1,4; output y; y = NonMaxSuppression x x", "an object detector"},
        {"input x 1,3,10,10; output y; ints s 3 1,6,50; y = Reshape x s", "an object detector"},
        {"input x 1,3,8,8; output y; y = Softmax x axis=1", "a segmenter"},
        {"input x 1,4,4; output y; y = GRU x x x", "a recurrent network"},
        {"input input_ids 1,8; input mask 1,8; output y; y = Add input_ids mask", "a model of text"},
        {"input x 1,4; output pooler_output; pooler_output = Tanh x", "an embedding"},
        {FEATURES "output y; ints s 4 64,64,1,1; w = Expand e s; c = Conv x w; a = Add c x; r = Relu a; p = "
                  "GlobalAveragePool r; y = Flatten p",
         "an embedding"},
        {FEATURES
         "output y; ints s 2 256,64; w = Expand e s; f = Flatten x; m = MatMul f w; y = LpNormalization m",
         "an embedding"},
        {"input x 1,4; output y; y = ai.onnx.ml/TreeEnsembleRegressor x", "decision trees"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_auto(DvModelFile) file = {0};
        GError *error = NULL;
        g_assert_false(dv_model_file_load(&file, dv_test_write_onnx("model.onnx", rows[i][0]), &error));
        dv_test_assert_refused(&error, rows[i][1], "Diverge does not test");
    }

    /* As in SqueezeNet, which is a classifier. */
    const DvGraph *graph = dv_test_load_graph(
        dv_test_write_onnx("model.onnx", FEATURES
                           "output y; output embedding; ints s 4 64,64,1,1; w = Expand e s; c = Conv x w; r "
                           "= Relu c; p = GlobalAveragePool r; y = Flatten p; embedding = Flatten x"));
    g_assert_cmpint(graph->nodes[graph->output].shape.channels, ==, 64);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    static const char *const names[] = {"vit", "attention",  "swin",     "masked",          "grown", "choice",
                                        "mlp", "mlp-of-two", "logistic", "logistic-of-two", "ridge"};
    for (gsize i = 0; i < G_N_ELEMENTS(names); i++) {
        g_autofree char *path =
            g_strdup_printf("/transformers/%s-gives-what-its-library-does-and-can-be-saved", names[i]);
        g_test_add_data_func(path, names[i], test_sample);
    }
    g_test_add_func("/transformers/a-recipe-and-both-exporters-give-the-same-neurons", test_neurons);
    g_test_add_func("/transformers/tokens-are-put-back-on-the-picture", test_places);
    g_test_add_func("/transformers/no-operator-runs-in-plain", test_fast_path);
    g_test_add_func("/transformers/can-be-searched-and-their-tokens-pushed", test_search);
    g_test_add_func("/transformers/einsum-sums-what-its-equation-says", test_einsum);
    g_test_add_func("/transformers/a-quotient-has-its-slopes", test_division);
    g_test_add_func("/transformers/other-kinds-of-model-are-refused-by-name", test_kinds);
    return g_test_run();
}
