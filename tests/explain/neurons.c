/* What a neuron detects, in models whose neurons are planted. */
#include "explain/exciters.h"
#include "explain/receptive-field.h"
#include "explain/synthesis.h"
#include "support/sketch.h"
#include "support/tables.h"

static const float edge[9] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};

/* On 12×12 pixels, in units of 50 grey levels: an edge filter and a copy, then 2×2 pooling and a 3×3 sum of
 * each. */
static DvTestSuite open_edges(void)
{
    dv_test_write_onnx("edges.onnx", "input x 1,1,12,12; output y;"
                                     "floats k 2,1,3,3 -1,0,1,-2,0,2,-1,0,1,0,0,0,0,1,0,0,0,0;"
                                     "floats s 2,1,3,3 1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,1;"
                                     "c = Conv x k; r = Relu c;"
                                     "p = MaxPool r kernel_shape=[2,2] strides=[2,2]; d = Conv p s group=2;"
                                     "g = GlobalAveragePool d; y = Flatten g");
    /* Each seed is lighter from column 5 on, by 0, 30, 10, 40 and 20. */
    for (int n = 0; n < 5; n++) {
        float pixels[144];
        for (int p = 0; p < 144; p++)
            pixels[p] = p % 12 < 5 ? 100 : (float)(100 + 10 * (n * 3 % 5));
        dv_test_write_png(dv_test_format("seeds/%d.png", n), (DvShape){12, 12, 1}, pixels);
    }
    return dv_test_open(dv_test_write_json(
        "suite.json", "{'format': 1, 'input': {'type': 'image', 'width': 12, 'height': 12, 'channels': 1},"
                      " 'seeds': 'seeds', 'models': [{'file': 'edges.onnx', 'std': 50}]}"));
}

static DvNeuronReader *read_neuron(DvTestSuite on, int model, int neuron)
{
    DvSharedModel *shared = dv_shared_model_new(on.suite, model, on.runner);
    DvNeuronReader *reader = dv_neuron_reader_new(shared, neuron, &(DvRunContext){.threads = 1}, NULL);
    g_test_queue_destroy((GDestroyNotify)dv_shared_model_unref, shared);
    g_test_queue_destroy((GDestroyNotify)dv_neuron_reader_free, reader);
    return reader;
}

static void test_kernel(void)
{
    const DvTestSuite on = open_edges();
    DvNeuronReader *reader = read_neuron(on, 0, 0);
    g_autofree DvPattern *kernel = dv_kernel_measure(reader, NULL);
    g_assert_true(dv_layer_is_first(reader->graph, reader->layer));
    g_assert_false(dv_layer_is_first(reader->graph, read_neuron(on, 0, 4)->layer));
    g_assert_cmpint(kernel->area.width, ==, 3);
    g_assert_cmpint(kernel->area.height, ==, 3);
    for (int i = 0; i < 9; i++)
        g_assert_cmpfloat_with_epsilon(kernel->values[(kernel->area.y + i / 3) * 12 + kernel->area.x + i % 3],
                                       edge[i] / 50, 1e-7);
}

/* An element of the sum reads 3 pooled cells, which are 6 filtered ones, which are 8 pixels. */
static void test_bound(void)
{
    const DvNeuronReader *reader = read_neuron(open_edges(), 0, 4);
    for (int position = 0; position < 9; position++) {
        const DvRect bound = dv_receptive_field_bound(reader->graph, reader->layer->node, position);
        const DvRect expected = {position % 3 * 2, position / 3 * 2, 8, 8};
        g_assert_cmpmem(&bound, sizeof bound, &expected, sizeof expected);
    }
}

static void test_nothing_outside(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvLayers *layers = on.suite->models[2].layers;
    const float *input = dv_test_random_floats(784, 0, 255, 1);
    for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers; layer++) {
        DvNeuronReader *reader = read_neuron(on, 2, layer->first_neuron);
        const int position = dv_shape_positions(layer->shape) / 3;
        const DvRect bound = dv_receptive_field_bound(reader->graph, reader->drive, position);
        g_assert_true(dv_neuron_reader_evaluate(reader, input, NULL));
        g_assert_true(dv_neuron_reader_differentiate(reader, reader->drive, position, NULL));
        for (int p = 0; p < 784; p++)
            g_assert_true(reader->gradient[p] == 0 || dv_rect_contains(bound, p % 28, p / 28));
    }
}

static void test_field(void)
{
    const DvTestSuite on = open_edges();
    g_auto(DvInput) input = dv_input_make(on.suite->input, NULL);
    for (int p = 0; p < 144; p++)
        input.pixels[p] = p % 12 == 9 && p / 12 == 3 ? 200 : 0;
    g_autofree DvPattern *field = dv_receptive_field_measure(read_neuron(on, 0, 0), input, NULL);
    /* The dot lies under the filter's weight of 2. */
    const DvRect expected = {7, 2, 3, 3};
    g_assert_cmpmem(&field->area, sizeof expected, &expected, sizeof expected);
}

static void test_ranking(void)
{
    const DvTestSuite on = open_edges();
    const DvModel *model = &on.suite->models[0];
    DvNeuronReader *reader = read_neuron(on, 0, model->layers->n_neurons - 1);
    g_autofree DvRanking *ranking = dv_ranking_new(model);
    while (ranking->count < dv_ranking_get_goal(model, on.seeds))
        g_assert_true(dv_ranking_advance(ranking, reader, on.seeds, NULL));
    /* Two of the filter's ten columns lie on the edge, and each gives 4 times its height. */
    for (int place = 0; place < 4; place++) {
        g_assert_cmpint(ranking->of[0][place].input * 3 % 5, ==, 4 - place);
        g_assert_cmpfloat_with_epsilon(ranking->of[0][place].value, 0.2 * 4 * 10 * (4 - place) / 50, 1e-5);
    }
}

static DvPattern *synthesise(DvTestSuite on, DvNeuronReader *reader)
{
    g_autoptr(DvSynthesis) synthesis = dv_synthesis_new(reader, on.seeds);
    while (!dv_synthesis_is_done(synthesis))
        g_assert_true(dv_synthesis_advance(synthesis, NULL));
    DvPattern *pattern = dv_synthesis_dup_pattern(synthesis, NULL);
    g_test_queue_free(pattern);
    return pattern;
}

/* A convolution's neuron, and a dense one. */
static void test_synthesis(void)
{
    const DvTestSuite on = dv_test_open("digits");
    const DvLayers *layers = on.suite->models[2].layers;
    for (const char *const *name = DV_NAMES("conv2", "dense1"); *name; name++) {
        DvNeuronReader *reader = read_neuron(on, 2, dv_layers_find(layers, *name)->first_neuron + 3);
        const DvPattern *made = synthesise(on, reader);
        g_assert_cmpmem(synthesise(on, reader)->values, sizeof(float[784]), made->values, sizeof(float[784]));
        for (int p = 0; p < 784; p++)
            g_assert_true(made->values[p] >= 0 && made->values[p] <= 255);
        g_assert_true(dv_neuron_reader_evaluate(reader, made->values, NULL));
        g_assert_cmpfloat(reader->raw, ==, made->raw);
        for (int seed = 0; seed < 50; seed++) {
            float input[784];
            g_assert_true(dv_seeds_read(on.seeds, seed, input, NULL));
            g_assert_true(dv_neuron_reader_evaluate(reader, input, NULL));
            g_assert_cmpfloat(reader->raw, <, made->raw);
        }
    }
}

/* The first unit gives x + y / 4. */
static void test_features(void)
{
    dv_test_write_pets();
    dv_test_write_linear("pets/c.onnx", 2, 3, (const float[]){1, 0.25F, 0, 0, 1, 0, 0, 0, 1});
    const DvTestSuite on = dv_test_open(dv_test_path("pets/suite.json"));
    DvNeuronReader *reader = read_neuron(on, 2, 0);
    g_autofree DvPattern *kernel = dv_kernel_measure(reader, NULL);
    g_assert_cmpint(kernel->n_leaders, ==, 2);
    g_assert_cmpint(kernel->leaders[0].index, ==, 0);
    g_assert_cmpfloat_with_epsilon(kernel->leaders[0].size, 4 * kernel->leaders[1].size, 1e-5);
    g_assert_cmpfloat(synthesise(on, reader)->leaders[0].size, >, 0);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/neurons/a first layer's kernel is its weights for each grey level", test_kernel);
    g_test_add_func("/neurons/a receptive field grows through pooling and convolutions", test_bound);
    g_test_add_func("/neurons/no gradient reaches outside a receptive field", test_nothing_outside);
    g_test_add_func("/neurons/the field is that of the strongest element", test_field);
    g_test_add_func("/neurons/the seeds with the highest edge excite an edge filter most", test_ranking);
    g_test_add_func("/neurons/a synthesised input repeats, and excites more than the seeds", test_synthesis);
    g_test_add_func("/neurons/a table's neuron lists the features that count most", test_features);
    return g_test_run();
}
