/* Finite weights can overflow. Such an answer is no class, covers nothing, mends nothing, and is never right.
 */
#include "findings/breakage.h"
#include "support/halves.h"
#include "train/trainer.h"

static void write_suite(void)
{
    dv_test_write_halves_suite("mine", dv_test_case_model("plain.onnx"), dv_test_write_overflowing_model());
}

static void test_predict(void)
{
    write_suite();
    const cJSON *json = dv_test_json("predict mine mine/seeds");
    for (int i = 0; i < 14; i++) {
        const cJSON *result = cJSON_GetArrayItem(dv_test_at(json, "results"), i);
        g_assert_cmpint(cJSON_IsTrue(dv_test_at(result, "agree")), ==, i >= 7);
        g_assert_cmpint(cJSON_IsNull(dv_test_at(result, "models.1.class")), ==, i < 7);
        g_assert_cmpint(cJSON_GetArraySize(dv_test_at(result, "models.1.top")), ==, i < 7 ? 0 : 2);
        g_assert_cmpfloat(dv_test_number(result, "models.0.class"), ==, i >= 7);
    }
    dv_test_assert_contains(dv_test_at(json, "warnings.0")->valuestring, "Second gives NaN or infinity");
    dv_test_assert_contains(dv_test_cli("predict mine mine/seeds/0/01.png").out, "Second  not finite");
}

static void test_coverage(gconstpointer flags)
{
    write_suite();
    const cJSON *json = dv_test_json("coverage mine --first 7 %s", (const char *)flags);
    g_assert_cmpfloat(dv_test_number(json, "coverage.0.covered"), >, 0);
    g_assert_cmpfloat(dv_test_number(json, "coverage.1.covered"), ==, 0);
    dv_test_assert_contains(dv_test_at(json, "warnings.0")->valuestring, "7 of the 7 inputs");
    g_assert_cmpfloat(
        dv_test_number(dv_test_json("coverage mine --first 8 %s", (const char *)flags), "coverage.1.covered"),
        >, 0);
}

static void test_run(void)
{
    write_suite();
    const cJSON *totals = dv_test_json("run mine --first 7 --out out");
    g_assert_cmpfloat(dv_test_number(totals, "not_finite"), ==, 7);
    g_assert_cmpfloat(dv_test_number(totals, "coverage.1.covered"), ==, 0);
    const cJSON *line = dv_test_read_lines("out/other-seeds.jsonl")->child;
    g_assert_true(cJSON_IsNull(dv_test_at(line, "classes.1")) && !cJSON_HasObjectItem(line, "seed_class"));
    g_assert_cmpfloat(dv_test_number(line, "dissenter"), ==, 1);
    dv_test_json("verify out");
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(dv_test_json("export out --out report.html"), "warnings")),
                    ==, 0);
}

static void test_broken(void)
{
    /* The model is finite on every seed, and overflows once a half adds up to 24.3. */
    const char *model = dv_test_write_halves_model("near.onnx", 1.4e37F, 1.4e37F);
    dv_test_write_halves_suite("mine", model, model);
    const cJSON *totals = dv_test_json("run mine --constraint free --baseline random --step 60 --out out");
    g_assert_cmpfloat(dv_test_number(totals, "found"), ==, 0);
    g_assert_cmpfloat(dv_test_number(totals, "not_finite"), >, 0);

    g_autoptr(DvCatalog) catalog = dv_catalog_open(dv_test_path("out"), NULL, NULL);
    g_autoptr(GArray) breaks = dv_breakage_measure(catalog);
    g_assert_cmpuint(breaks->len, ==, 14);
    g_assert_cmpfloat(dv_breakage_count(breaks, INFINITY), ==, dv_test_number(totals, "not_finite"));
    /* To add 1.3 to the sum of 32 pixels takes an L2 distance of at least 1.3 / √32. */
    g_assert_cmpint(dv_breakage_count(breaks, 0.22), ==, 0);
}

static void test_mended(void)
{
    dv_test_write_halves_suite("old", dv_test_write_halves_model("even.onnx", 1, 1),
                               dv_test_write_halves_model("uneven.onnx", 1, 2));
    const char *model = dv_test_write_halves_model("infinite.onnx", 3e38F, 3e38F);
    dv_test_write_halves_suite("new", model, model);
    g_assert_cmpfloat(dv_test_number(dv_test_json("run old --first 7 --constraint free --out out"), "found"),
                      ==, 7);
    const DvTestCall call = dv_test_cli("verify out --suite new --expect-mended --json");
    g_assert_cmpint(call.status, ==, 1);
    g_assert_cmpfloat(dv_test_number(dv_test_parse(call.out), "mended"), ==, 0);
    dv_test_assert_contains(call.err, "NaN or infinity");
}

static bool read_seed(int example, float *input, double *answer, void *seeds, GError **error)
{
    *answer = dv_seeds_get_answer(seeds, example);
    return dv_seeds_read(seeds, example, input, error);
}

static void test_accuracy(void)
{
    write_suite();
    const DvTestSuite on = dv_test_open(dv_test_path("mine"));
    const DvModel *model = &on.suite->models[1];
    const DvLesson lesson = {model->graph, &on.suite->task, model->logits, 0, read_seed, on.seeds};
    g_autoptr(DvTrainer) trainer = dv_trainer_new(lesson, dv_backend_get_cpu(NULL), 1, NULL);
    DvMarksheet sheet;
    g_assert_true(dv_trainer_run(trainer, 0, 14, 0, &sheet, NULL));
    g_assert_cmpint(sheet.correct, ==, 7);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/not-finite/predict-gives-it-no-class-and-warns", test_predict);
    g_test_add_data_func("/not-finite/it-covers-no-neuron", "", test_coverage);
    g_test_add_data_func("/not-finite/it-covers-no-neuron-on-the-raw-scale", "--scale none", test_coverage);
    g_test_add_data_func("/not-finite/it-has-no-top-neuron", "--criterion tknc --k 1", test_coverage);
    g_test_add_func("/not-finite/a-run-records-no-class-for-it", test_run);
    g_test_add_func("/not-finite/an-input-that-overflows-breaks-its-seed", test_broken);
    g_test_add_func("/not-finite/it-mends-no-finding", test_mended);
    g_test_add_func("/not-finite/training-does-not-count-it-as-right", test_accuracy);
    return g_test_run();
}
