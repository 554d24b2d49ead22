/* Local functions. Each call gives way to a copy of the function's nodes, under names of their own. */
#include "base/limits.h"
#include "graph/builder-private.h"
#include "io/onnx/import.h"

typedef struct {
    DvOnnxImport *im;
    GHashTable *functions; /* By domain, name and overload */
    int n_nodes;           /* So far, the calls too */
    double bytes;          /* Of the copies so far */
} Expansion;

/* One call of a function. */
typedef struct {
    const Pb__Node *node;
    int number;
    GHashTable *names;      /* A name inside the function → the graph's */
    GHashTable *attributes; /* The call's by name, or else the function's defaults */
} Call;

static char *make_key(const char *domain, const char *name, const char *overload)
{
    return g_strjoin("\n", dv_onnx_is_standard(domain) ? "" : domain, dv_onnx_text(name),
                     dv_onnx_text(overload), NULL);
}

/* A few functions that each call the next twice stand for any number of nodes, so all work is counted. */
static bool spend(Expansion *e, gsize bytes)
{
    e->bytes += (double)bytes;
    if (e->bytes > DV_MAX_EXPANDED_BYTES)
        dv_build_fail(e->im->b, _("Its functions expand to more than Diverge can take. Check that the file "
                                  "is not damaged."));
    return !e->im->b->error;
}

static gpointer hold(Expansion *e, gsize count, gsize size)
{
    return spend(e, count * size) ? dv_build_hold(e->im->b, (double)count, size) : NULL;
}

static char *keep(Expansion *e, char *text)
{
    g_ptr_array_add(e->im->b->memory, text);
    spend(e, strlen(text));
    return text;
}

static char *rename_value(Expansion *e, const Call *call, char *name)
{
    char *known = *name ? g_hash_table_lookup(call->names, name) : name;
    if (!known) {
        known = keep(e, g_strdup_printf("%s#%d", name, call->number));
        g_hash_table_insert(call->names, name, known);
    }
    spend(e, strlen(name) + strlen(known));
    return known;
}

static char **rename_values(Expansion *e, const Call *call, char *const *names, gsize count)
{
    char **renamed = (char **)hold(e, count, sizeof *renamed);
    for (gsize i = 0; renamed && !e->im->b->error && i < count; i++)
        renamed[i] = rename_value(e, call, names[i]);
    return renamed;
}

/* An attribute that refers to one of the call's takes its value, and is left out if there is none. */
static void resolve_attributes(Expansion *e, const Call *call, const Pb__Node *inner, Pb__Node *copy)
{
    copy->attribute = (Pb__Attribute **)hold(e, inner->n_attribute, sizeof(Pb__Attribute *));
    copy->n_attribute = 0;
    for (gsize i = 0; i < inner->n_attribute; i++) {
        const Pb__Attribute *own = inner->attribute[i];
        const Pb__Attribute *value =
            own->ref_attr_name ? g_hash_table_lookup(call->attributes, own->ref_attr_name) : own;
        Pb__Attribute *resolved = hold(e, 1, sizeof *resolved);
        if (!resolved)
            return;
        if (value) {
            *resolved = *value;
            resolved->name = own->name;
            copy->attribute[copy->n_attribute++] = resolved;
        }
    }
}

static const Pb__Node *copy_node(Expansion *e, const Call *call, const Pb__Node *inner)
{
    Pb__Node *copy = spend(e, pb__node__get_packed_size(inner)) ? hold(e, 1, sizeof *copy) : NULL;
    if (!copy)
        return NULL;
    *copy = *inner;
    copy->name = keep(e, g_strconcat(dv_onnx_name_node(call->node), "/", dv_onnx_name_node(inner), NULL));
    copy->input = rename_values(e, call, inner->input, inner->n_input);
    copy->output = rename_values(e, call, inner->output, inner->n_output);
    resolve_attributes(e, call, inner, copy);
    return e->im->b->error ? NULL : copy;
}

static void take_attributes(const Call *call, const Pb__Function *function, DvBuilder *b)
{
    for (gsize i = 0; i < function->n_attribute; i++)
        g_hash_table_insert(call->attributes, function->attribute[i], NULL);
    for (gsize i = 0; i < function->n_attribute_proto; i++)
        g_hash_table_insert(call->attributes, (char *)dv_onnx_text(function->attribute_proto[i]->name),
                            function->attribute_proto[i]);
    for (gsize i = 0; i < call->node->n_attribute; i++) {
        const char *name = dv_onnx_text(call->node->attribute[i]->name);
        if (g_hash_table_insert(call->attributes, (char *)name, call->node->attribute[i]))
            dv_build_fail(b, _("The function has no attribute “%s”. Export the model again."), name);
    }
}

/* For an output that is one of the function's inputs, or that it gives twice. */
static const Pb__Node *make_identity(Expansion *e, const Call *call, char *from, char **to)
{
    Pb__Node *node = hold(e, 1, sizeof *node);
    char **input = (char **)hold(e, 1, sizeof *input);
    if (!node || !input)
        return NULL;
    *input = from;
    *node = (Pb__Node){.n_input = 1, .input = input, .n_output = 1, .output = to};
    node->op_type = (char *)"Identity";
    node->name = call->node->name;
    return node;
}

static void expand(Expansion *e, DvOnnxStep step, int depth);

static void expand_call(Expansion *e, DvOnnxStep step, const Pb__Function *function, int depth)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GHashTable) attributes = g_hash_table_new(g_str_hash, g_str_equal);
    const Pb__Node *node = step.node;
    const Call call = {node, e->n_nodes, names, attributes};
    const gint64 opset = dv_onnx_find_opset(function->opset_import, function->n_opset_import, step.opset);
    DvBuilder *b = e->im->b;
    if (depth >= DV_MAX_CALL_DEPTH)
        dv_build_fail(b, _("Functions may call each other %d deep, and none may call itself."),
                      DV_MAX_CALL_DEPTH);
    if (opset < DV_ONNX_OLDEST_OPSET)
        dv_build_fail(b, _("The model is cut short, or has an opset below 7. Export it again."));
    if (node->n_input > function->n_input || node->n_output > function->n_output)
        dv_build_fail(b, _("It has more inputs or outputs than it should. Export the model again."));
    if (spend(e, pb__function__get_packed_size(function)))
        take_attributes(&call, function, b);
    if (b->error) {
        dv_onnx_blame(e->im, node);
        return;
    }

    for (gsize i = 0; i < function->n_input; i++)
        g_hash_table_insert(names, function->input[i], i < node->n_input ? node->input[i] : (char *)"");
    for (gsize i = 0; !b->error && i < node->n_output; i++) {
        char *known = g_hash_table_lookup(names, function->output[i]);
        if (*node->output[i] && known)
            expand(e, (DvOnnxStep){make_identity(e, &call, known, &node->output[i]), opset}, depth + 1);
        else if (*node->output[i])
            g_hash_table_insert(names, function->output[i], node->output[i]);
    }
    for (gsize i = 0; !b->error && i < function->n_node; i++)
        expand(e, (DvOnnxStep){copy_node(e, &call, function->node[i]), opset}, depth + 1);
}

static void expand(Expansion *e, DvOnnxStep step, int depth)
{
    if (++e->n_nodes > DV_MAX_NODES)
        dv_build_fail(e->im->b, _("A model may have at most %d nodes."), DV_MAX_NODES);
    if (!step.node || e->im->b->error)
        return;
    g_autofree char *key = make_key(step.node->domain, step.node->op_type, step.node->overload);
    const Pb__Function *function = g_hash_table_lookup(e->functions, key);
    if (function && !dv_onnx_find_row(step.node))
        expand_call(e, step, function, depth);
    else
        g_array_append_val(e->im->steps, step);
}

bool dv_onnx_expand_functions(DvOnnxImport *im)
{
    const Pb__Model *model = im->model;
    const gint64 opset = dv_onnx_find_opset(model->opset_import, model->n_opset_import, 0);
    g_autoptr(GHashTable) functions = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (gsize i = 0; i < model->n_functions; i++) {
        Pb__Function *function = model->functions[i];
        if (!g_hash_table_insert(functions, make_key(function->domain, function->name, function->overload),
                                 function))
            dv_build_fail(im->b, _("“%s” is defined twice. Export the model again."),
                          dv_onnx_text(function->name));
    }
    Expansion expansion = {im, .functions = functions};
    for (gsize i = 0; !im->b->error && i < model->graph->n_node; i++)
        expand(&expansion, (DvOnnxStep){model->graph->node[i], opset}, 0);
    return !im->b->error;
}
