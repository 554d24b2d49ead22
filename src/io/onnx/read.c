/* Walks an ONNX file: its output, the nodes that this needs, and its input. */
#include "base/text.h"
#include "io/model-kind.h"
#include "io/onnx/import.h"

static void model_free(Pb__Model *model)
{
    pb__model__free_unpacked(model, NULL);
}

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Pb__Model, model_free)

static void graph_free(gpointer graph)
{
    pb__graph__free_unpacked(graph, NULL);
}

DvOnnxImport dv_onnx_import_begin(const Pb__Model *model)
{
    DvOnnxImport im = {dv_builder_new(),
                       model,
                       .stored = g_hash_table_new(g_str_hash, g_str_equal),
                       .values = g_hash_table_new(g_str_hash, g_str_equal),
                       .types = g_hash_table_new(g_str_hash, g_str_equal),
                       .branches = g_ptr_array_new_with_free_func(graph_free),
                       .steps = g_array_new(false, false, sizeof(DvOnnxStep))};
    for (gsize i = 0; i < model->graph->n_initializer; i++)
        if (model->graph->initializer[i]->name)
            g_hash_table_insert(im.stored, model->graph->initializer[i]->name, model->graph->initializer[i]);
    return im;
}

void dv_onnx_import_clear(DvOnnxImport *im)
{
    dv_builder_free(im->b);
    g_hash_table_unref(im->stored);
    g_hash_table_unref(im->values);
    g_hash_table_unref(im->types);
    g_ptr_array_unref(im->branches);
    g_array_unref(im->steps);
}

/* ---- The nodes ---- */

static void import_node(DvOnnxImport *im, const DvOnnxRow *row)
{
    const Pb__Node *node = im->node;
    const DvValue *x = row->most_inputs > 0 ? dv_onnx_input(im, 0) : NULL;
    if (node->n_input > row->most_inputs)
        dv_build_fail(im->b, _("It has more inputs or outputs than it should. Export the model again."));
    if (g_hash_table_contains(im->values, node->output[0]))
        dv_build_fail(im->b, _("“%s” is defined twice. Export the model again."), node->output[0]);
    if (im->b->error)
        return;
    im->type = x ? dv_onnx_type_of(im, node->input[0]) : DV_ONNX_FLOAT;
    const DvValue *y = row->import(im, x, row);
    g_assert(y || im->b->error);
    if (!im->withholds)
        dv_onnx_define(im, node->output[0], y, im->type);
    im->withholds = false;
}

/* Only the nodes of a branch have not been checked before. */
void dv_onnx_import_step(DvOnnxImport *im, DvOnnxStep step)
{
    const DvOnnxRow *row = dv_onnx_find_row(step.node);
    const char *stray = !row                       ? "op_type"
                        : step.node->n_output == 0 ? "outputs"
                                                   : dv_onnx_find_stray_attribute(row, step.node);
    g_autofree char *name = dv_onnx_name_layer(step.node);
    im->node = step.node;
    im->opset = step.opset;
    im->b->name = name;
    if (stray)
        dv_build_refuse(im->b, stray);
    else
        import_node(im, row);
    im->b->name = "";
    if (im->b->error)
        dv_onnx_blame(im, step.node);
}

const DvValue *dv_onnx_import_steps(DvOnnxImport *im, const char *output)
{
    for (guint i = 0; !im->b->error && i < im->steps->len; i++)
        dv_onnx_import_step(im, g_array_index(im->steps, DvOnnxStep, i));
    return im->b->error ? NULL : dv_onnx_look_up(im, output);
}

/* ---- The output ---- */

static DvOnnxType get_declared_type(const Pb__Value *value)
{
    const Pb__TensorType *tensor = value->type ? value->type->tensor_type : NULL;
    return tensor && tensor->elem_type > 0 ? (DvOnnxType)tensor->elem_type : DV_ONNX_FLOAT;
}

/* Floats are scores, and so are the narrow integers of a quantised model. */
static bool is_label(DvOnnxType type)
{
    const DvNumberType number = dv_onnx_get_type(type);
    return type == DV_ONNX_BOOL || number.size == 0 || (dv_onnx_is_whole(type) && number.size > 2);
}

/* Those that are open are 0. */
static DvDims get_declared_dims(const Pb__Value *value)
{
    const Pb__Shape *shape = value->type && value->type->tensor_type ? value->type->tensor_type->shape : NULL;
    DvDims dims = {0};
    for (; shape && dims.rank < (int)MIN(shape->n_dim, DV_MAX_RANK); dims.rank++)
        dims.sizes[dims.rank] = (int)CLAMP(shape->dim[dims.rank]->dim_value, 0, G_MAXINT);
    return dims;
}

static bool is_map(const Pb__Value *value)
{
    const DvDims dims = get_declared_dims(value);
    int long_axes = 0;
    for (int axis = 1; axis < dims.rank; axis++)
        long_axes += dims.sizes[axis] != 1;
    return long_axes > 1;
}

/* Tokens come as whole numbers in a row. */
static bool takes_tokens(const Pb__Graph *graph)
{
    for (gsize i = 0; i < graph->n_input; i++)
        if (g_strcmp0(graph->input[i]->name, "input_ids") == 0 ||
            (graph->n_input == 1 && get_declared_type(graph->input[i]) == DV_ONNX_STRING))
            return true;
    return false;
}

/* A detector has scores too, so its boxes decide. Other kinds do only if no output is left that can be
 * scores. */
static DvModelKind list_scores(const Pb__Graph *graph, GPtrArray *scores)
{
    DvModelKind kind = DV_MODEL_USUAL;
    for (gsize i = 0; i < graph->n_output; i++) {
        const Pb__Value *output = graph->output[i];
        const char *name = dv_onnx_text(output->name);
        const DvModelKind named = dv_model_kind_of_output(name, (DvDims){0});
        const bool is_alone = graph->n_output == 1;
        if (named == DV_MODEL_DETECTOR && (!is_alone || is_map(output)))
            return named;
        if (named != DV_MODEL_EMBEDDING &&
            (is_alone || (!is_label(get_declared_type(output)) && !is_map(output))))
            g_ptr_array_add(scores, (char *)name);
        kind = kind == DV_MODEL_USUAL ? dv_model_kind_of_output(name, get_declared_dims(output)) : kind;
    }
    return takes_tokens(graph) ? DV_MODEL_TEXT : scores->len == 0 ? kind : DV_MODEL_USUAL;
}

/* Beside its scores, a model may give labels, maps or embeddings. */
static const char *choose_output(DvModelFile *file, const Pb__Graph *graph, GError **error)
{
    g_autoptr(GPtrArray) scores = g_ptr_array_new_null_terminated(1, NULL, true);
    if (!dv_model_kind_check(list_scores(graph, scores), error))
        return NULL;
    if (scores->len == 0)
        return dv_refuse_null(error, _("The model gives no scores. Export it with a score for each class as "
                                       "its output."));
    file->outputs = g_strdupv((char **)scores->pdata);
    const int chosen = file->output       ? dv_text_index((const char *const *)file->outputs, file->output)
                       : scores->len == 1 ? 0
                                          : -1;
    if (file->output)
        dv_digest_add_text(file->checksum, file->output);
    if (chosen >= 0)
        return scores->pdata[chosen];
    g_autofree char *names = dv_text_join((const char *const *)scores->pdata);
    return dv_refuse_null(error,
                          _("These outputs could be the scores: %s. Choose one, with --output-name or as "
                            "“output_name” in the suite."),
                          names);
}

/* ---- The input ---- */

/* Old exporters list the weights as inputs too, and an input that nothing reads does not count. */
static const Pb__Value *choose_input(DvOnnxImport *im, const char *output)
{
    const Pb__Graph *graph = im->model->graph;
    g_autoptr(GHashTable) read = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(read, (char *)output);
    for (guint i = 0; i < im->steps->len; i++) {
        const Pb__Node *node = g_array_index(im->steps, DvOnnxStep, i).node;
        for (gsize k = 0; k < node->n_input; k++)
            g_hash_table_add(read, node->input[k]);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(1, NULL, true);
    const Pb__Value *input = NULL;
    for (gsize i = 0; i < graph->n_input; i++) {
        char *name = graph->input[i]->name;
        if (name && g_hash_table_contains(read, name) && !g_hash_table_contains(im->stored, name)) {
            input = graph->input[i];
            g_ptr_array_add(names, name);
        }
    }
    g_autofree char *list = dv_text_join((const char *const *)names->pdata);
    if (names->len == 0)
        dv_build_fail(im->b, _("The output does not depend on the input. Export the model again."));
    if (names->len > 1)
        dv_build_fail(im->b, _("A model must have one input, and this has several: %s. Export it with one."),
                      list);
    return names->len == 1 ? input : NULL;
}

/* The sizes tell. Where they cannot, ONNX convolutions want NCHW, so an NHWC model transposes its input. */
static bool has_channels_last(const DvOnnxImport *im, const char *input, const double sizes[3])
{
    const bool first_fits = sizes[0] == 1 || sizes[0] == 3;
    const bool last_fits = sizes[2] == 1 || sizes[2] == 3;
    for (guint i = 0; first_fits == last_fits && i < im->steps->len; i++) {
        const Pb__Node *node = g_array_index(im->steps, DvOnnxStep, i).node;
        if (node->n_input > 0 && g_str_equal(node->input[0], input))
            return g_strcmp0(node->op_type, "Transpose") == 0;
    }
    return last_fits && !first_fits;
}

/* Beyond an image's three axes, the first axes of size 1 are spare. */
static void import_input(DvOnnxImport *im, const Pb__Value *input, DvModelFile *file)
{
    const Pb__Shape *shape = input->type && input->type->tensor_type ? input->type->tensor_type->shape : NULL;
    const int rank = shape ? (int)shape->n_dim : 0;
    double sizes[DV_MAX_RANK] = {0};
    unsigned spare = 0;
    int count = rank - 1;
    for (int i = 1, kept = 0; rank <= DV_MAX_RANK && i < rank; i++) {
        if (count > 3 && shape->dim[i]->dim_value == 1) {
            spare |= 1U << i;
            count--;
        } else {
            sizes[kept++] = (double)shape->dim[i]->dim_value;
        }
    }
    im->batch = rank > 0 ? shape->dim[0]->dim_value : 0;
    const DvValue *x =
        dv_model_file_begin(file, im->b, sizes, count,
                            has_channels_last(im, input->name, sizes) ? DV_LAYOUT_NHWC : DV_LAYOUT_NCHW);
    DvDims dims = {.rank = rank};
    for (int i = 0, from = 0; x && i < rank; i++)
        dims.sizes[i] = spare >> i & 1 ? 1 : x->dims.sizes[from++];
    dv_onnx_define(im, input->name, dv_build_reshape(im->b, x, dims), get_declared_type(input));
}

bool dv_onnx_decode(DvModelFile *file, GBytes *bytes, const char *folder, GError **error)
{
    gsize size = 0;
    const guint8 *data = g_bytes_get_data(bytes, &size);
    g_autoptr(Pb__Model) model = size > 0 ? pb__model__unpack(NULL, size, data) : NULL;
    g_bytes_unref(bytes);
    if (!model || !model->graph)
        return dv_refuse(error, _("This is not an ONNX, Keras or safetensors model, or it is cut short. "
                                  "Export or copy it again."));
    if (dv_onnx_find_opset(model->opset_import, model->n_opset_import, 0) < DV_ONNX_OLDEST_OPSET)
        return dv_refuse(error, _("The model is cut short, or has an opset below 7. Export it again."));
    const char *output = choose_output(file, model->graph, error);
    if (!output)
        return false;

    g_auto(DvOnnxImport) im = dv_onnx_import_begin(model);
    im.folder = folder;
    im.checksum = file->checksum;
    const bool is_planned =
        dv_onnx_expand_functions(&im) && dv_onnx_note_branches(&im) && dv_onnx_order_steps(&im, output);
    const Pb__Value *input = is_planned ? choose_input(&im, output) : NULL;
    if (input)
        import_input(&im, input, file);
    if (is_planned && !dv_onnx_check_support(&im, file, error))
        return false;
    const DvValue *scores = dv_onnx_import_steps(&im, output);
    if (scores && is_label(dv_onnx_type_of(&im, output)))
        dv_build_fail(im.b,
                      _("The model gives no scores. Export it with a score for each class as its output."));
    return dv_model_kind_end_file(file, im.b, scores, error);
}
