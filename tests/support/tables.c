#include "support/tables.h"

#include "io/onnx/onnx.h"
#include "support/sketch.h"

const char *dv_test_write_linear(const char *name, int inputs, int units, const float *weights)
{
    const DvGraph *graph =
        dv_test_build_graph(dv_shape_flat(inputs), dv_test_format("[{'type': 'dense', 'units': %d}]", units));
    for (int unit = 0; unit < units; unit++) {
        memcpy(graph->nodes[1].weights + unit * inputs, weights + unit * (inputs + 1),
               sizeof(float) * inputs);
        graph->nodes[1].bias[unit] = weights[unit * (inputs + 1) + inputs];
    }
    g_autoptr(GBytes) bytes = dv_onnx_encode(graph, "linear", NULL, false);
    return dv_test_write_bytes(name, g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes));
}

const char *dv_test_write_loans(void)
{
    dv_test_write_linear("loans/a.onnx", 5, 1, (const float[]){0.1F, -1, 0.5F, 0, -0.2F, -6});
    dv_test_write_linear("loans/b.onnx", 5, 1, (const float[]){0.05F, -2, 1, 0, -0.1F, -5});
    dv_test_write_json("loans/rows.csv",
                       "age,debt,owner,stamp,=visits,label\n20,3.25,0,1325376001.125,9,no\n31,2.5,0,0.1,4,"
                       "no\n25,4,1,9007199254740992,-1,no\n90,0.5,1,-7,2,yes\n");
    return dv_test_write_json(
        "loans/suite.json",
        "{'format': 1, 'classes': ['no', 'yes'], 'seeds': 'rows.csv', 'models': [{'file': 'a.onnx'}, "
        "{'file': 'b.onnx'}],"
        " 'input': {'type': 'features', 'features': ["
        "{'name': 'age', 'type': 'integer', 'may': 'increase', 'max': 70.5, 'deviation': 20},"
        "{'name': 'debt', 'min': 0.3, 'deviation': 2}, {'name': 'owner', 'type': 'binary'}, {'name': "
        "'stamp', 'may': 'stay'},"
        "{'name': '=visits', 'type': 'integer', 'may': 'decrease', 'min': 0, 'deviation': 5}]}}");
}

const char *dv_test_write_values(void)
{
    dv_test_write_linear("values/a.onnx", 2, 1, (const float[]){1, 0, 0});
    dv_test_write_linear("values/b.onnx", 2, 1, (const float[]){1, 1, 0});
    dv_test_write_linear("values/c.onnx", 2, 1, (const float[]){1, 0.25F, 0});
    dv_test_write_json("values/rows.csv", "x,y,target\n3,0.1,3\n-2,-0.25,-2\n5,0.75,5\n");
    return dv_test_write_json(
        "values/suite.json",
        "{'format': 1, 'task': 'regress', 'input': {'type': 'features', 'features': ['x', 'y']}, 'seeds': "
        "'rows.csv',"
        " 'models': [{'file': 'a.onnx'}, {'file': 'b.onnx'}, {'file': 'c.onnx'}], 'settings': {'gap': 0.5}}");
}

void dv_test_write_pet_model(const char *name, double cat, double dog, const char *tail)
{
    dv_test_write_onnx(dv_test_format("pets/%s.onnx", name),
                       dv_test_format("input x 1,2; output y; floats w 2,3 1,0,0,0,1,0; floats b 3 %g,%g,20; "
                                      "z = Gemm x w b; %s",
                                      -cat, -dog, tail));
}

/* The gradients are all alike, so the pushed model must outweigh the two that are held. */
void dv_test_write_pet_suite(const char *task)
{
    dv_test_write_json(
        "pets/suite.json",
        dv_test_format(
            "{'format': 1, 'task': '%s', 'classes': ['cat', '=<dog>', 'sky'], 'seeds': 'rows.csv', "
            "'input': {'type': 'features', 'features': ['x0', 'x1']}, 'settings': {'lambda1': 3}, 'models': "
            "[{'name': 'a', 'file': "
            "'a.onnx'}, {'name': 'b', 'file': 'b.onnx'}, {'name': 'c', 'file': 'c.onnx'}]}",
            task));
}

void dv_test_write_pets(void)
{
    dv_test_write_pet_model("a", 1, 4, DV_TEST_SIGMOIDS);
    dv_test_write_pet_model("b", 3, 8, "y = Identity z");
    dv_test_write_pet_model("c", 3, 8, "floats two - 2; p = Sigmoid z; s = Add p p; y = Div s two");
    dv_test_write_json("pets/rows.csv", "x0,x1\n0,0\n-5,9\n2,0\n");
    dv_test_write_pet_suite("tags");
}
