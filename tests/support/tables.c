#include "support/tables.h"

#include "io/onnx/onnx.h"
#include "support/support.h"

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
