#include "graph/layers.h"
#include "io/architecture.h"
#include "support/support.h"

static const char *list_layers(const char *layers, const char *const *left_out)
{
    g_autofree DvLayers *counted = dv_layers_new(dv_test_build_graph((DvShape){8, 8, 1}, layers), left_out);
    const char *text = "";
    for (const DvLayer *layer = counted->layers; layer < counted->layers + counted->n_layers; layer++)
        text = dv_test_format("%s%s:%d%s ", text, layer->name, layer->shape.channels,
                              layer->node != layer->before ? "+" : "");
    return text;
}

static void test_counting(void)
{
    const char *layers =
        "[{'type': 'conv', 'name': 'c', 'units': 3, 'size': 3, 'activation': 'relu'},"
        " {'type': 'max_pool', 'name': 'idle', 'size': 1}, {'type': 'max_pool', 'name': 'p', 'size': 2},"
        " {'type': 'dense', 'name': 'lone', 'units': 1}, {'type': 'dense', 'name': 'd', 'units': 4},"
        " {'type': 'softmax', 'name': 's'}]";
    g_assert_cmpstr(list_layers(layers, NULL), ==, "c:3+ p:3 d:4 s:4+ ");
    g_assert_cmpstr(list_layers(layers, (const char *const[]){"s", NULL}), ==, "c:3+ p:3 d:4 ");
}

static void test_residual(void)
{
    const char *layers = "[{'type': 'conv', 'name': 'a', 'units': 2, 'size': 1, 'activation': 'relu'},"
                         " {'type': 'conv', 'name': 'b', 'units': 2, 'size': 3, 'padding': 'same'},"
                         " {'type': 'add', 'name': 'sum', 'with': 'a', 'activation': 'relu'}]";
    g_assert_cmpstr(list_layers(layers, NULL), ==, "a:2+ b:2 sum:2+ ");
}

static void test_misfits(void)
{
    const char *const cases[] = {
        "[{'type': 'conv', 'units': 2, 'size': 9}]",
        "[{'type': 'conv', 'units': 268435456, 'size': 1}]",
        "[{'type': 'dense', 'units': 268435456}]",
        "[{'type': 'add', 'with': 'nothing'}]",
        "[{'type': 'max_pool', 'size': 2}, {'type': 'add', 'with': 'input'}]",
    };
    for (gsize i = 0; i < G_N_ELEMENTS(cases); i++) {
        GError *error = NULL;
        const cJSON *layers = dv_test_parse(cases[i]);
        g_assert_null(dv_architecture_build((DvShape){8, 8, 1}, layers, &error));
        dv_test_assert_refused(&error, dv_test_format("layers[%d]", cJSON_GetArraySize(layers) - 1), "");
    }
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/graph/a-layer-counts-after-its-activation-unless-idle-or-lone", test_counting);
    g_test_add_func("/graph/a-residual-sum-counts", test_residual);
    g_test_add_func("/graph/a-node-that-cannot-fit-is-refused", test_misfits);
    return g_test_run();
}
