#include "support/halves.h"

#include "base/file.h"
#include "io/onnx/onnx.h"

const char *dv_test_case(const char *name)
{
    return dv_test_source(dv_test_format("tests/cases/%s", name));
}

const char *dv_test_case_model(const char *name)
{
    return dv_test_case(dv_test_format("models/%s", name));
}

const char *dv_test_write_halves_model(const char *name, float left, float right)
{
    DvGraph *graph = dv_test_build_graph((DvShape){8, 8, 1}, "[{'type': 'dense', 'units': 2}]");
    DvNode *dense = &graph->nodes[graph->output];
    for (int i = 0; i < 64; i++) {
        dense->weights[i] = i % 8 < 4 ? left : 0;
        dense->weights[64 + i] = i % 8 < 4 ? 0 : right;
    }
    dense->bias[0] = dense->bias[1] = 0;
    g_autoptr(GBytes) file = dv_onnx_encode(graph, "halves", NULL, false);
    g_assert_true(dv_file_write(dv_test_path(name), file, NULL));
    return dv_test_path(name);
}

const char *dv_test_write_overflowing_model(void)
{
    /* The largest float is 3.4e38. */
    return dv_test_write_halves_model("overflowing.onnx", 2e37F, 1e37F);
}

const char *dv_test_write_halves_suite(const char *name, const char *first, const char *second)
{
    const char *path =
        dv_test_write_json(dv_test_format("%s/suite.json", name),
                           dv_test_format("{'format': 1, 'seeds': 'seeds', 'input': {'type': 'image', "
                                          "'width': 8, 'height': 8, 'channels': 1},"
                                          " 'models': [{'name': 'First', 'file': '%s', 'std': 255}, {'name': "
                                          "'Second', 'file': '%s', 'std': 255}]}",
                                          first, second));
    g_assert_cmpint(
        dv_test_shell("cp -rT '%s' '%s/seeds'", dv_test_source("tests/cases/seeds/halves"), name).status, ==,
        0);
    return path;
}
