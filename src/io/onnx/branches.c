/* If, whose condition must be a constant. The nodes of the branch that it takes are imported in its place. */
#include "graph/builder-private.h"
#include "io/onnx/import.h"

/* A branch is kept as bytes until it is wanted, so that unpacking a file cannot recurse. */
#define DEEPEST 8

static const char *const branch_names[] = {"else_branch", "then_branch"};

static bool is_choice(const Pb__Node *node)
{
    return dv_onnx_is_standard(node->domain) && g_strcmp0(node->op_type, "If") == 0;
}

/* It lasts as long as the import. */
static const Pb__Graph *open_branch(DvOnnxImport *im, const Pb__Node *node, const char *name)
{
    for (gsize i = 0; i < node->n_attribute; i++) {
        const Pb__Attribute *attribute = node->attribute[i];
        Pb__Graph *graph = g_strcmp0(attribute->name, name) == 0 && attribute->g.len > 0
                               ? pb__graph__unpack(NULL, attribute->g.len, attribute->g.data)
                               : NULL;
        if (graph) {
            g_ptr_array_add(im->branches, graph);
            return graph;
        }
    }
    dv_build_refuse(im->b, name);
    return NULL;
}

static void list_reads(DvOnnxImport *im, const Pb__Node *choice, int depth, GPtrArray *names)
{
    if (depth == DEEPEST)
        dv_build_refuse(im->b, branch_names[true]);
    for (gsize side = 0; !im->b->error && side < G_N_ELEMENTS(branch_names); side++) {
        const Pb__Graph *graph = open_branch(im, choice, branch_names[side]);
        for (gsize i = 0; graph && i < graph->n_output; i++)
            g_ptr_array_add(names, (char *)dv_onnx_text(graph->output[i]->name));
        for (gsize i = 0; graph && i < graph->n_node; i++) {
            for (gsize k = 0; k < graph->node[i]->n_input; k++)
                g_ptr_array_add(names, graph->node[i]->input[k]);
            if (is_choice(graph->node[i]))
                list_reads(im, graph->node[i], depth + 1, names);
        }
    }
}

/* The names in a function's branches would have to be renamed with the others. */
static bool is_outside_functions(const DvOnnxImport *im)
{
    for (gsize i = 0; i < im->model->n_functions; i++)
        for (gsize k = 0; k < im->model->functions[i]->n_node; k++)
            if (is_choice(im->model->functions[i]->node[k]))
                return false;
    return true;
}

bool dv_onnx_note_branches(DvOnnxImport *im)
{
    const bool is_allowed = is_outside_functions(im);
    for (guint i = 0; !im->b->error && i < im->steps->len; i++) {
        DvOnnxStep *step = &g_array_index(im->steps, DvOnnxStep, i);
        if (!is_choice(step->node))
            continue;
        g_autoptr(GPtrArray) names = g_ptr_array_new();
        g_ptr_array_add(names, step->node->n_input == 1 ? step->node->input[0] : (char *)"");
        list_reads(im, step->node, is_allowed ? 0 : DEEPEST, names);
        Pb__Node *copy = dv_build_hold(im->b, 1, sizeof *copy);
        char **inputs = dv_build_hold(im->b, names->len, sizeof *inputs);
        if (!copy || !inputs) {
            dv_onnx_blame(im, step->node);
            return false;
        }
        *copy = *step->node;
        copy->input = memcpy(inputs, names->pdata, sizeof *inputs * names->len);
        copy->n_input = names->len;
        step->node = copy;
    }
    return !im->b->error;
}

const DvValue *dv_onnx_import_choice(DvOnnxImport *im, const DvValue *x, const DvOnnxRow *row)
{
    const Pb__Node *node = im->node;
    const char *name = im->b->name;
    if (!dv_onnx_constant(im, 0) || x->size != 1)
        return dv_build_refuse(im->b, "cond");
    const Pb__Graph *graph = open_branch(im, node, branch_names[dv_value_get(x, 0) != 0]);
    if (!graph || graph->n_output != node->n_output)
        return dv_build_refuse(im->b, "outputs");
    for (gsize i = 0; i < graph->n_initializer; i++)
        if (graph->initializer[i]->name &&
            !g_hash_table_insert(im->stored, graph->initializer[i]->name, graph->initializer[i]))
            dv_build_fail(im->b, _("“%s” is defined twice. Export the model again."),
                          graph->initializer[i]->name);
    for (gsize i = 0; !im->b->error && i < graph->n_node; i++)
        dv_onnx_import_step(im, (DvOnnxStep){graph->node[i], im->opset});
    im->node = node;
    im->b->name = name;

    const DvValue *value = NULL;
    for (gsize i = graph->n_output; !im->b->error && i-- > 0;) {
        const char *result = dv_onnx_text(graph->output[i]->name);
        value = dv_onnx_look_up(im, result);
        im->type = value ? dv_onnx_type_of(im, result) : im->type;
        if (i > 0)
            dv_onnx_define(im, node->output[i], value, im->type);
    }
    return value;
}
