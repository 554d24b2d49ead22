#include <math.h>

#include "base/file.h"
#include "improve/retrain-split.h"
#include "improve/retrain.h"
#include "io/onnx/onnx.h"
#include "support/runs.h"
#include "support/tables.h"

#define QUICK "--epochs 2 --repeats 2 --per-epoch 60 --searched 5 --learning-rate 0.003"

/* Two LeNets, 120 digits to train on, 150 to test on, and a run from 48 of those. */
static void write_run(void)
{
    dv_test_write_trained("pair", "14", 120);
    dv_test_write_digits("tests", "t10k", 150);
    dv_test_json("run pair --seeds tests-images --labels tests-labels --first 48 --target 0 --out found");
}

#define TESTS "--test tests-images --test-labels tests-labels"

static void test_whole(void)
{
    write_run();
    const cJSON *json = dv_test_json("retrain found --out better " QUICK " " TESTS " --threads 1");
    g_assert_cmpfloat(dv_test_number(json, "layers_trained"), ==, 3);
    g_assert_cmpfloat(dv_test_number(json, "tested"), ==, 150 - 2 * dv_test_number(json, "added"));
    g_assert_cmpfloat(dv_test_number(json, "after.findings.held_out"), >,
                      dv_test_number(json, "before.held_out") + 0.3);
    g_assert_cmpfloat(dv_test_number(json, "after.findings.test"), >, 0.9);
    g_assert_cmpfloat(dv_test_number(json, "after.fgsm.fresh_search.seeds"), >, 0);
    g_assert_cmpint(cJSON_GetArraySize(dv_test_at(json, "after.random.test_curves.1")), ==, 3);

    /* The original stands, and the new suite has mended some of the run. */
    g_assert_cmpint(dv_test_cli("verify found").status, ==, 0);
    dv_test_shell("mv better moved");
    const DvTestSuite old = dv_test_open(dv_test_path("pair"));
    const DvTestSuite new = dv_test_open(dv_test_path("moved"));
    g_assert_cmpstr(new.suite->models[0].sha256, !=, old.suite->models[0].sha256);
    g_assert_cmpstr(new.suite->models[1].sha256, ==, old.suite->models[1].sha256);
    g_assert_cmpint(new.suite->n_neurons, ==, old.suite->n_neurons);
    g_assert_cmpint(
        dv_test_shell("$CLI verify found --suite moved --json | grep -E '\"mended\":\\[?\"?[0-9]'").status,
        ==, 0);

    dv_test_json("retrain found --out again " QUICK " " TESTS " --threads 3");
    g_assert_cmpint(dv_test_shell("cmp moved/retrained.onnx again/retrained.onnx").status, ==, 0);
    dv_test_assert_bad("retrain found --out again", "Something is there already");
}

static DvRetraining open_job(void)
{
    const DvTestSuite on = dv_test_open(dv_test_path("pair"));
    DvCatalog *catalog = dv_catalog_open(dv_test_path("found"), NULL, NULL);
    DvMarks *marks = dv_marks_new();
    DvSeeds *training = dv_suite_open_training(on.suite, true, NULL);
    DvSeeds *test = dv_suite_open_seeds(
        on.suite,
        &(DvSource){(char *)dv_test_path("tests-images"), .labels = (char *)dv_test_path("tests-labels")},
        NULL);
    g_test_queue_destroy((GDestroyNotify)dv_catalog_unref, catalog);
    g_test_queue_destroy((GDestroyNotify)dv_marks_unref, marks);
    g_test_queue_destroy((GDestroyNotify)dv_seeds_unref, training);
    g_test_queue_destroy((GDestroyNotify)dv_seeds_unref, test);
    return (DvRetraining){on.suite, catalog, marks, training, test, .options = dv_retrain_options_make()};
}

static void test_split(void)
{
    write_run();
    DvRetraining job = open_job();
    const DvFinding *const *findings = (const DvFinding *const *)job.catalog->findings->pdata;
    g_autoptr(DvMarks) marks = dv_marks_new();
    dv_marks_set(marks, findings[1]->id, (DvMark){.verdict = DV_NOT_FAIR, .note = ""});
    dv_marks_set(marks, findings[2]->id, (DvMark){.verdict = (findings[2]->label + 1) % 10, .note = ""});
    job.marks = marks;
    g_autoptr(DvRunner) runner = dv_runner_new(job.suite, DV_DEVICE_CPU, (DvLoad){0}, 1, NULL);
    for (DvLabelRule rule = DV_LABELS_BEST; rule <= DV_LABELS_MAJORITY; rule++) {
        g_auto(DvRetrainSplit) split = {0};
        job.options.values[DV_RETRAIN_LABELS] = rule;
        g_assert_true(
            dv_retrain_split_gather(&split, &job, runner, 0, G_MAXINT, &(DvRunContext){.threads = 1}, NULL));
        const GPtrArray *added = split.added[DV_ARM_FINDINGS];
        g_assert_cmpuint(added->len + split.held_out->len, ==, job.catalog->findings->len - 1);
        g_assert_true(split.added[DV_ARM_RANDOM]->len == added->len &&
                      split.added[DV_ARM_FGSM]->len == added->len);
        g_assert_cmpfloat(((const DvItem *)added->pdata[0])->answer, ==,
                          rule == DV_LABELS_BEST ? (findings[2]->label + 1) % 10 : findings[2]->others_say);

        /* Of the fair findings, every fourth is held out. */
        int uses[150] = {0};
        for (guint i = 2; i < job.catalog->findings->len; i++)
            uses[findings[i]->seed] += (i - 1) % 4 != 0;
        for (guint i = 0; i < added->len; i++)
            uses[((const DvItem *)split.added[DV_ARM_RANDOM]->pdata[i])->index]++;
        for (guint i = 0; i < split.test->len; i++)
            uses[((const DvItem *)split.test->pdata[i])->index]++;
        for (int i = 0; i < 150; i++)
            g_assert_cmpint(uses[i], ==, 1);
    }
}

static void test_final_layers(gconstpointer layers)
{
    const DvShape shape = {28, 28, 1};
    g_autoptr(GBytes) file = dv_onnx_encode(dv_test_build_graph(shape, layers), "own", NULL, false);
    dv_test_write_trained("own", "1", 60);
    dv_test_write_digits("tests", "t10k", 60);
    g_assert_true(dv_file_write(dv_test_path("own/model0.onnx"), file, NULL));
    dv_test_json("run own --seeds tests-images --labels tests-labels --first 12 --oracle seed --constraint "
                 "free --step 40 --out found");
    const cJSON *json = dv_test_json("retrain found --out better --layers final " QUICK " " TESTS);

    const DvGraph *old = dv_test_open(dv_test_path("own")).suite->models[0].graph;
    const DvGraph *new = dv_test_open(dv_test_path("better")).suite->models[0].graph;
    int changed = 0;
    g_assert_cmpint(new->n_nodes, ==, old->n_nodes);
    for (int i = 0; i < old->n_nodes; i++) {
        const DvNode *node = &old->nodes[i];
        const bool differs = node->n_weights > 0 && memcmp(node->weights, new->nodes[i].weights,
                                                           sizeof(float) * node->n_weights) != 0;
        g_assert_cmpint(differs, ==, g_str_has_prefix(node->name, "head") && dv_op_is_trainable(node->op));
        changed += differs;
    }
    g_assert_cmpfloat(dv_test_number(json, "layers_trained"), ==, changed);
    g_assert_cmpint(changed, >, 0);
}

static void test_values(void)
{
    dv_test_write_values();
    g_autoptr(GString) rows = g_string_new("x,y,target\n");
    for (int i = 0; i < 30; i++)
        g_string_append_printf(rows, "%d,0.%02d,%d\n", i % 7, i, i % 7);
    dv_test_write_json("values/rows.csv", rows->str);
    dv_test_json("run values --out found");
    dv_test_assert_bad("retrain found --out better", "names no training data");
    const cJSON *json = dv_test_json("retrain found --out better --data values/rows.csv --model 1 --epochs "
                                     "50 --repeats 1 --learning-rate 0.05");
    g_assert_cmpfloat(dv_test_number(json, "after.findings.held_out"), <,
                      dv_test_number(json, "before.held_out") / 2);
    dv_test_assert_bad("retrain found --out other --data values/rows.csv --model 3", "at most 2");
}

static void test_lone_logit(void)
{
    dv_test_write_linear("lone/a.onnx", 2, 1, (const float[]){1, 1, 0});
    g_autoptr(GString) rows = g_string_new("x,y,label\n");
    for (int i = 0; i < 60; i++)
        g_string_append_printf(rows, "%d,%d,%d\n", i % 2 ? 1 : -1, i % 5 - 2, i % 2);
    dv_test_write_json("lone/rows.csv", rows->str);
    dv_test_write_json(
        "lone/suite.json",
        "{'format': 1, 'input': {'type': 'features', 'features': ['x', 'y']}, 'seeds': 'rows.csv',"
        " 'training': 'rows.csv', 'models': [{'file': 'a.onnx'}]}");
    dv_test_json("run lone --oracle seed --out found");
    const cJSON *json =
        dv_test_json("retrain found --out better --epochs 50 --repeats 1 --learning-rate 0.1");
    g_assert_cmpfloat(dv_test_number(json, "before.test"), <, 0.9);
    g_assert_cmpfloat(dv_test_number(json, "after.nothing.test"), ==, 1);
}

static void cancel_in_training(const DvStandings *standings, void *data)
{
    if (standings->scored[DV_ARM_FINDINGS][0] > 1)
        g_cancellable_cancel(data);
}

static void test_cancel(void)
{
    write_run();
    DvRetraining job = open_job();
    g_autoptr(GCancellable) cancellable = g_cancellable_new();
    g_autoptr(GError) error = NULL;
    job.show = cancel_in_training;
    g_assert_null(dv_retrain(&job, &(DvRunContext){2, cancellable, .data = cancellable}, &error));
    g_assert_error(error, G_IO_ERROR, G_IO_ERROR_CANCELLED);

    /* A disk that takes the first 4 kB of the model. */
    const DvTestCall call =
        dv_test_shell("ulimit -f 8; $CLI retrain found --out better " QUICK " " TESTS " --searched 0");
    g_assert_cmpint(call.status, ==, 1);
    g_assert_cmpstr(dv_test_shell("ls -d better*").out, ==, "");
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_test_add_func("/retrain/findings-help-on-others-and-the-original-stands", test_whole);
    g_test_add_func("/retrain/labels-follow-verdicts-and-nothing-is-both-taught-and-tested", test_split);
    g_test_add_data_func(
        "/retrain/only-the-final-layers-change/residual",
        "[{'type': 'conv', 'name': 'stem', 'units': 4, 'size': 5, 'stride': 3, 'activation': 'relu'},"
        " {'type': 'conv', 'units': 4, 'size': 3, 'padding': 1}, {'type': 'add', 'with': 'stem', "
        "'activation': 'relu'},"
        " {'type': 'dense', 'name': 'head', 'units': 10}]",
        test_final_layers);
    g_test_add_data_func("/retrain/only-the-final-layers-change/depthwise",
                         "[{'type': 'conv', 'units': 8, 'size': 5, 'stride': 3, 'activation': 'relu'}, "
                         "{'type': 'conv', 'units': 8, 'size': 3, 'groups': 8},"
                         " {'type': 'dense', 'name': 'head1', 'units': 16, 'activation': 'tanh'}, {'type': "
                         "'dense', 'name': 'head2', 'units': 10}]",
                         test_final_layers);
    g_test_add_data_func("/retrain/only-the-final-layers-change/no-dense",
                         "[{'type': 'conv', 'units': 8, 'size': 7, 'stride': 7, 'activation': 'tanh'}, "
                         "{'type': 'conv', 'name': 'head', 'units': 10, 'size': 3},"
                         " {'type': 'global_average_pool'}]",
                         test_final_layers);
    g_test_add_func("/retrain/values-can-be-retrained-too", test_values);
    g_test_add_func("/retrain/so-can-a-lone-logit", test_lone_logit);
    g_test_add_func("/retrain/a-stop-or-a-full-disk-leaves-no-model", test_cancel);
    return g_test_run();
}
