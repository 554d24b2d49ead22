/* ONNX's own test cases, from Debian's libonnx-testdata: each case of one supported operator that gives
 * floats or truths. Its first input is the model's input, and the others are constants. Each graph is also
 * written and read again. */
#include <math.h>

#include "graph/builder-private.h"
#include "io/model.h"
#include "io/onnx/import.h"
#include "support/support.h"

/* DIVERGE_ONNX_CASES may name those of a newer ONNX. */
static const char *locate_cases(void)
{
    const char *other = g_getenv("DIVERGE_ONNX_CASES");
    return other ? other : "/usr/share/libonnx-testdata/data/node";
}

/* The forms that docs/models.md says are left out. They must be refused, and no others. */
static const char *const left_out =
    "^test_((average|max)pool_3d|einsum_(batch_diagonal|scalar)|convtranspose_.*image_3|resize_(tf_crop|.*_"
    "not_(larger|smaller)|downsample_"
    "scales_.*align_corners)|convtranspose_3d|scatternd_(add|m)|gathernd_.*batch_dim|attention_.*(past|"
    "padded)|"
    "batchnorm_.*training_mode|training_dropout(_default)?(_mask)?$|"
    "cast(like)?_.*STRING|"
    "mod_|range_|reduce_prod_|identity_(opt|sequence)|reshape_allowzero|slice_start_out_of_bounds|split_zero_"
    "size)";

static Pb__Tensor *read_tensor(const char *name, const char *side, gsize index)
{
    const char *path =
        dv_test_format("%s/%s/test_data_set_0/%s_%d.pb", locate_cases(), name, side, (int)index);
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(dv_test_read_bytes(path), &size);
    return pb__tensor__unpack(NULL, size, data);
}

static void tensor_free(gpointer tensor)
{
    pb__tensor__free_unpacked(tensor, NULL);
}

static const DvValue *load(DvOnnxImport *im, const char *name, const char *side, gsize index)
{
    Pb__Tensor *tensor = read_tensor(name, side, index);
    if (!tensor)
        return dv_build_fail(im->b, "No tensor");
    g_test_queue_destroy(tensor_free, tensor);
    return dv_onnx_decode_tensor(im, tensor, name);
}

static Pb__Model *read_model(const char *name)
{
    g_autofree char *path = g_strdup_printf("%s/%s/model.onnx", locate_cases(), name);
    g_autofree char *data = NULL;
    gsize size = 0;
    return g_file_get_contents(path, &data, &size, NULL) ? pb__model__unpack(NULL, size, (const guint8 *)data)
                                                         : NULL;
}

static void assert_close(double actual, double expected)
{
    /* The tolerance of ONNX's own runner. */
    if (!(fabs(actual - expected) <= 1e-7 + 1e-3 * fabs(expected)) && actual != expected &&
        !(isnan(actual) && isnan(expected)))
        g_error("%.9g is not %.9g", actual, expected);
}

static void check_graph(const DvGraph *graph, const DvValue *input, const DvValue *expected)
{
    const DvBackend *backends[DV_MAX_BACKENDS];
    float *values = dv_test_random_floats(MAX(input->size, expected->size), 0, 0, 0);
    for (int k = dv_test_list_backends(backends) - 1; k >= 0; k--) {
        g_autoptr(DvNetwork) network = dv_network_new(backends[k], graph, NULL);
        g_autoptr(DvPass) pass = dv_pass_new(network, 1, NULL);
        for (int i = 0; i < input->size; i++)
            values[i] = (float)dv_value_get(input, i);
        g_assert_true(dv_pass_forward(pass, values, 1, NULL, NULL));
        dv_pass_read(pass, 0, graph->output, values, NULL);
        for (int i = 0; i < expected->size; i++)
            assert_close(values[i], dv_value_get(expected, i));
    }
}

static int get_type(Pb__Value *const *values, gsize count)
{
    return count > 0 && values[0]->type->tensor_type ? values[0]->type->tensor_type->elem_type : 1;
}

/* Returns whether it was imported. */
static bool check_output(const char *name, const Pb__Model *model, gsize index)
{
    const Pb__Graph *graph = model->graph;
    g_auto(DvOnnxImport) im = dv_onnx_import_begin(model);
    const bool folds =
        g_regex_match_simple("^(Ceil|Constant.*|Cos|CumSum|Floor|If|Sin)$", graph->node[0]->op_type, 0, 0);
    const DvValue *input = graph->n_input > 0 ? load(&im, name, "input", 0) : NULL;
    const DvValue *expected = load(&im, name, "output", index);
    for (gsize i = 0; input && i < graph->n_input; i++) {
        const DvValue *value =
            i > 0 || folds
                ? load(&im, name, "input", i)
                : dv_build_reshape(im.b, dv_build_input(im.b, DV_DIMS(1, input->size), false), input->dims);
        dv_onnx_define(&im, graph->input[i]->name, value, get_type(&graph->input[i], 1));
    }
    g_auto(DvModelFile) file = {0};
    const DvValue *output = dv_onnx_expand_functions(&im) && dv_onnx_check_support(&im, &file, &im.b->error)
                                ? dv_onnx_import_steps(&im, graph->output[index]->name)
                                : NULL;
    g_autoptr(GError) error = NULL;
    g_autoptr(DvGraph) built =
        output && dv_value_is_constant(output) ? NULL : dv_builder_finish(im.b, output, &error);
    if (error || !output || !expected) {
        g_test_message("%s", error ? error->message : "");
        return false;
    }
    g_assert_cmpmem(output->dims.sizes, sizeof(int) * output->dims.rank, expected->dims.sizes,
                    sizeof(int) * expected->dims.rank);
    for (int i = 0; !built && i < expected->size; i++)
        assert_close(dv_value_get(output, i), dv_value_get(expected, i));
    if (built && input) {
        g_auto(DvModelFile) again = {0};
        check_graph(built, input, expected);
        dv_model_file_decode(&again, dv_onnx_encode(built, name, NULL, false), NULL, &error);
        g_assert_no_error(error);
        check_graph(again.graph, input, expected);
    }
    return true;
}

static void test_operator(gconstpointer names)
{
    int passed = 0;
    for (char *const *name = (char *const *)((const GPtrArray *)names)->pdata; *name; name++) {
        Pb__Model *model = read_model(*name);
        const bool splits = g_str_equal(model->graph->node[0]->op_type, "Split");
        bool imported = true;
        g_test_message("%s", *name);
        for (gsize i = 0; imported && i < (splits ? model->graph->n_output : 1); i++)
            imported = check_output(*name, model, i);
        if (imported == g_regex_match_simple(left_out, *name, 0, 0))
            g_test_fail_printf("%s is %s", *name, imported ? "listed as left out" : "refused");
        passed += imported;
        pb__model__free_unpacked(model, NULL);
    }
    g_test_message("%d passed", passed);
}

/* Float32 or float64 in and out, or what quantisation, comparisons and shapes make of them. */
static bool is_case(const Pb__Model *model)
{
    const Pb__Graph *graph = model->graph;
    if (graph->n_node != 1 || !dv_onnx_find_row(graph->node[0]))
        return false;
    const int from = get_type(graph->input, graph->n_input);
    const int to = get_type(graph->output, graph->n_output);
    return ((from == 1 || from == 11) && (to == 1 || to == 11)) ||
           g_regex_match_simple(
               "uantizeLinear|Shape$|Where|Greater|Less|Equal|Is(Inf|NaN)|^(And|Or|Xor|Not)$",
               graph->node[0]->op_type, 0, 0);
}

static void test_counts(gconstpointer cases)
{
    g_assert_cmpuint(g_hash_table_size((GHashTable *)cases), >=, 70);
}

int main(int argc, char **argv)
{
    dv_test_init(&argc, &argv);
    g_autoptr(GHashTable) cases =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GDir) folder = g_dir_open(locate_cases(), 0, NULL);
    for (const char *name = folder ? g_dir_read_name(folder) : NULL; name; name = g_dir_read_name(folder)) {
        Pb__Model *model = read_model(name);
        const char *op = model && is_case(model) ? model->graph->node[0]->op_type : NULL;
        if (op && !g_hash_table_contains(cases, op)) {
            g_autofree char *path = g_strdup_printf("/onnx-operators/%s-passes-its-cases", op);
            g_hash_table_insert(cases, g_strdup(op), g_ptr_array_new_null_terminated(1, g_free, true));
            g_test_add_data_func(path, g_hash_table_lookup(cases, op), test_operator);
        }
        if (op)
            g_ptr_array_add(g_hash_table_lookup(cases, op), g_strdup(name));
        pb__model__free_unpacked(model, NULL);
    }
    g_test_add_data_func("/onnx-operators/the-cases-were-found", cases, test_counts);
    return g_test_run();
}
