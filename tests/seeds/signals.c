/* Signed values from a CSV or .npy file, for models that take a vector or a signal. */
#include "io/npy.h"
#include "support/sketch.h"

/* Its scores are the sums of the two channels of a signal. */
#define SUMS "input x 1,2,3; output y; ints a 1 2; y = ReduceSum x a keepdims=0"

static const double values[] = {-1.5, 2, 0.25, 4, -8, 1, -3, 0, 1, 0.5, 7, -2};

static void write_array(const char *name, const int *shape, int rank, const double *numbers)
{
    g_autoptr(DvNpy) npy = dv_npy_create(dv_test_path(name), DV_NPY_FLOAT64, shape, rank, NULL);
    for (int i = 0; i < 12; i++)
        dv_npy_put(npy, numbers[i]);
    g_assert_true(dv_npy_finish(npy, NULL));
}

static void assert_sums(const char *seeds)
{
    const cJSON *json = dv_test_json("predict s.json %s", seeds);
    g_assert_cmpfloat(dv_test_number(json, "results.0.models.0.output.0"), ==, 0.75);
    g_assert_cmpfloat(dv_test_number(json, "results.0.models.0.output.1"), ==, -3);
    g_assert_cmpfloat(dv_test_number(json, "results.1.models.0.output.1"), ==, 5.5);
}

static void test_array(void)
{
    dv_test_write_onnx("sums.onnx", SUMS);
    write_array("x.npy", (const int[]){2, 2, 3}, 3, values);
    write_array("flat.npy", (const int[]){2, 6}, 2, values);
    dv_test_write_json("y.csv", "label\n0\n1\n");
    const cJSON *advice =
        dv_test_json("suite sums.onnx x.npy --labels y.csv --oracle label --preprocessing none --out s.json");
    dv_test_assert_contains(dv_test_at(advice, "warnings.0")->valuestring, "as of a signal");
    g_assert_cmpstr(dv_test_at(advice, "columns.5.name")->valuestring, ==, "x1_2");
    g_assert_cmpfloat(dv_test_number(advice, "models.0.scores.none"), ==, 1);
    g_assert_cmpfloat(dv_test_number(dv_test_read_json("s.json"), "input.signal.0"), ==, 2);
    assert_sums("x.npy");
    assert_sums("flat.npy");
    g_assert_cmpfloat(dv_test_number(dv_test_json("run s.json --out found"), "found"), ==, 2);
    g_assert_cmpfloat(dv_test_number(dv_test_json("verify found"), "confirmed"), ==, 2);
}

static void test_table(void)
{
    dv_test_write_onnx("sums.onnx", SUMS);
    dv_test_write_json("x.csv", "a0,a1,a2,b0,b1,b2,label\n-1.5,2,0.25,4,-8,1,0\n-3,0,1,0.5,7,-2,1\n");
    dv_test_json("suite sums.onnx x.csv --preprocessing none --out s.json");
    assert_sums("x.csv");
}

static void test_pixels_come_first(void)
{
    dv_test_write_onnx("sums.onnx", SUMS);
    write_array("x.npy", (const int[]){2, 2, 3}, 3, (const double[12]){0.1, 0.9, 0.4});
    g_assert_false(cJSON_HasObjectItem(dv_test_json("suite sums.onnx x.npy"), "columns"));
    g_assert_true(cJSON_HasObjectItem(dv_test_json("suite sums.onnx x.npy --signals"), "columns"));
    dv_test_assert_bad("suite sums.onnx --signals", "--signals is for");
}

static void test_refusals(void)
{
    dv_test_write_onnx("sums.onnx", SUMS);
    dv_test_write_onnx("last.onnx", "input x 1,3,2; output y; ints a 1 1; y = ReduceSum x a keepdims=0");
    write_array("x.npy", (const int[]){2, 2, 3}, 3, values);
    write_array("flat.npy", (const int[]){2, 6}, 2, values);
    write_array("turned.npy", (const int[]){2, 3, 2}, 3, values);
    write_array("holed.npy", (const int[]){2, 2, 3}, 3, (const double[12]){[10] = NAN});
    dv_test_assert_bad("suite sums.onnx turned.npy", "takes signals as 2×3");
    dv_test_assert_bad("suite sums.onnx last.onnx flat.npy", "takes signals as 3×2");

    dv_test_json("suite sums.onnx x.npy --out s.json");
    dv_test_assert_bad("predict s.json turned.npy", "The array is 2×3×2");
    dv_test_assert_bad("predict s.json holed.npy", "holed.npy[1]: The feature “x1_1” cannot be nan");
    dv_test_edit(dv_test_path("s.json"), "sums.onnx", "last.onnx");
    dv_test_assert_bad("predict s.json x.npy", "one order");
    dv_test_edit(dv_test_path("s.json"), "[2, 3]", "[2, 4]");
    dv_test_assert_bad("predict s.json x.npy", "must multiply to 6");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/signals/an-array-of-signed-values-leads-to-verified-findings", test_array);
    g_test_add_func("/signals/a-row-of-a-table-fills-channel-after-channel", test_table);
    g_test_add_func("/signals/what-could-be-pixels-is-unless-the-user-says-otherwise",
                    test_pixels_come_first);
    g_test_add_func("/signals/axes-in-another-order-are-refused", test_refusals);
    return g_test_run();
}
