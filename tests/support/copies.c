#include "support/copies.h"

#include <math.h>

#include "io/model.h"
#include "io/onnx/onnx.h"

#define NOISE 0.5F /* The most, in root mean squares of the layer's weights */

const char *dv_test_get_lenet(void)
{
    return dv_test_source("models/digits/lenet5.onnx");
}

static void swap_rows(float *rows, int length)
{
    for (int i = 0; i < length; i++) {
        const float third = rows[3 * length + i];
        rows[3 * length + i] = rows[5 * length + i];
        rows[5 * length + i] = third;
    }
}

static void add_noise(const DvNode *node)
{
    const float *noise = dv_test_random_floats(node->n_weights, -NOISE, NOISE, 1);
    float squares = 0;
    for (int i = 0; i < node->n_weights; i++)
        squares += node->weights[i] * node->weights[i];
    for (int i = 0; i < node->n_weights; i++)
        node->weights[i] += noise[i] * sqrtf(squares / (float)node->n_weights);
}

const char *dv_test_write_copy(const char *name, DvTestFault fault, bool named)
{
    g_auto(DvModelFile) file = {0};
    g_assert_true(dv_model_file_load(&file, dv_test_get_lenet(), NULL));
    for (DvNode *node = file.graph->nodes; node < file.graph->nodes + file.graph->n_nodes; node++) {
        if (fault == DV_TEST_SWAPPED && g_str_equal(node->name, "logits")) {
            swap_rows(node->weights, node->n_weights / node->units);
            swap_rows(node->bias, 1);
        }
        if (fault == DV_TEST_NOISY && g_str_equal(node->name, "dense1"))
            add_noise(node);
        for (int i = 0; fault == DV_TEST_OVERFLOWING && node->op == DV_OP_DENSE && i < node->n_weights; i++)
            node->weights[i] *= 1e20F;
        if (!named) {
            g_free(node->name);
            node->name = g_strdup_printf("n%d", (int)(node - file.graph->nodes));
        }
    }
    g_autoptr(GBytes) bytes = dv_onnx_encode(file.graph, "copy", NULL, false);
    return dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

const char *dv_test_compare(const char *candidate, int seeds)
{
    dv_test_write_digits("digits", "t10k", seeds);
    return dv_test_format(
        "compare '%s' %s --seeds digits-images --labels digits-labels --preprocessing 0..1 --passes 60",
        dv_test_get_lenet(), candidate);
}

const char *dv_test_mock_command(const char *model, const char *manner)
{
    return dv_test_format("\"%s/tests/runtime_mock\" \"%s\" %s", DV_BUILD_DIR, model, manner);
}
