#include "io/weights.h"

#include <math.h>

#include "base/limits.h"
#include "base/text.h"
#include "graph/fuse.h"

static void weight_clear(gpointer data)
{
    const DvWeight *weight = data;
    g_free(weight->layer);
    g_free(weight->name);
}

DvWeights *dv_weights_new(GBytes *bytes, DvNaming naming)
{
    DvWeights *weights = g_new(DvWeights, 1);
    *weights = (DvWeights){g_bytes_ref(bytes), g_array_new(false, false, sizeof(DvWeight)), naming,
                           .titles = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_array_set_clear_func(weights->list, weight_clear);
    return weights;
}

void dv_weights_free(DvWeights *weights)
{
    g_array_unref(weights->list);
    g_bytes_unref(weights->bytes);
    g_hash_table_unref(weights->titles);
    g_free(weights->configuration);
    g_free(weights);
}

bool dv_weights_add(DvWeights *weights, DvWeight weight, double offset, double length, GError **error)
{
    gsize whole = 0;
    const guint8 *data = g_bytes_get_data(weights->bytes, &whole);
    double size = 1;
    for (int axis = 0; axis < weight.dims.rank; axis++)
        size *= MAX(weight.dims.sizes[axis], 0);
    if (size > DV_MAX_ELEMENTS || length != size * weight.type.size ||
        !(offset >= 0 && offset + length <= (double)whole))
        return dv_refuse(error,
                         _("The data of the tensor “%s” does not fit its shape, or the file is cut short. "
                           "Export or copy it again."),
                         weight.name);
    weight.data = data + (gsize)offset;
    weight.layer = g_strdup(weight.layer);
    weight.name = g_strdup(weight.name);
    g_array_append_val(weights->list, weight);
    return true;
}

void dv_weights_set_origin(DvWeights *weights, const char *version, const char *backend)
{
    static const char *const usual[] = {"tensorflow", "torch", "jax", "numpy", "openvino", NULL};
    char *end = NULL;
    if (version) {
        weights->origin.major = (int)MIN(g_ascii_strtoull(version, &end, 10), G_MAXINT);
        weights->origin.minor = (int)MIN(g_ascii_strtoull(end + (*end == '.'), NULL, 10), G_MAXINT);
    }
    if (backend)
        weights->origin.backend = dv_text_index(usual, backend) >= 0 ? DV_KERAS_ON_USUAL
                                  : g_str_equal(backend, "theano")   ? DV_KERAS_ON_THEANO
                                                                     : DV_KERAS_ON_OTHER;
}

char *dv_weights_name_group(const char *prefix, const char *kind, int index)
{
    return index > 0 ? g_strdup_printf("%s%s_%d", prefix, kind, index) : g_strconcat(prefix, kind, NULL);
}

/* ---- Filling a recipe's graph ---- */

typedef struct {
    const DvWeights *weights;
    GHashTable *unused; /* name → DvWeight, for those that are taken by name */
    guint next;
    int counts[DV_N_OPS]; /* Of the nodes that have been filled */
    GError **error;
} Supply;

static char *format_dims(DvDims dims)
{
    GString *text = g_string_new(NULL);
    for (int axis = 0; axis < dims.rank; axis++)
        g_string_append_printf(text, "%s%d", axis ? "×" : "", dims.sizes[axis]);
    return g_string_free(text, FALSE);
}

static const char *get_keras_kind(DvOp op)
{
    return op == DV_OP_CONV ? "conv2d" : op == DV_OP_DENSE ? "dense" : "batch_normalization";
}

/* What stands before the kind in the groups of that kind of layer. The file does not say in which order a
 * model and those inside it run, so they must all lie in one. */
static char *find_prefix(const DvWeights *weights, const char *kind, GError **error)
{
    g_autofree char *ending = g_strconcat("layers/", kind, NULL);
    const char *found = NULL;
    for (guint i = 0; i < weights->list->len; i++) {
        const char *group = g_array_index(weights->list, DvWeight, i).layer;
        if (found && !g_str_equal(found, group) && g_str_has_suffix(group, ending))
            return dv_refuse_null(error,
                                  _("The file does not say whether “%s” or “%s” comes first. Save the whole "
                                    "model as .keras, which needs no recipe."),
                                  found, group);
        found = g_str_has_suffix(group, ending) ? group : found;
    }
    found = found ? found : ending;
    return g_strndup(found, strlen(found) - strlen(kind));
}

/* The name of a node's tensor, which is number `part` of its layer's. */
static char *name_tensor(const Supply *supply, const DvNode *node, int part)
{
    static const char *const suffixes[] = {"weight", "bias", "running_mean", "running_var"};
    if (node->op == DV_OP_CONSTANT)
        return g_strdup(node->name);
    if (supply->weights->naming != DV_NAMED_BY_CLASS)
        return g_strconcat(node->name, ".", suffixes[part], NULL);
    g_autofree char *prefix = find_prefix(supply->weights, get_keras_kind(node->op), supply->error);
    g_autofree char *group =
        prefix ? dv_weights_name_group(prefix, get_keras_kind(node->op), supply->counts[node->op]) : NULL;
    return group ? g_strdup_printf("%s/vars/%d", group, part) : NULL;
}

/* Sets `weight` to a node's next tensor. One that is optional may be NULL. */
static bool take(Supply *supply, const DvNode *node, int part, DvDims dims, bool optional,
                 const DvWeight **weight)
{
    const GArray *list = supply->weights->list;
    g_autofree char *name = name_tensor(supply, node, part);
    if (!name)
        return false;
    if (supply->weights->naming == DV_NAMED_BY_LAYER) {
        *weight = supply->next < list->len ? &g_array_index(list, DvWeight, supply->next) : NULL;
        if (*weight && optional && !g_str_equal((*weight)->layer, (*weight)[-1].layer))
            *weight = NULL;
        supply->next += *weight != NULL;
    } else {
        *weight = g_hash_table_lookup(supply->unused, name);
        g_hash_table_remove(supply->unused, name);
    }
    if (!*weight)
        return optional ||
               dv_refuse(
                   supply->error,
                   _("The recipe needs the tensor “%s”, and the file has none. Use the model's own recipe."),
                   name);
    if ((*weight)->dims.rank == dims.rank &&
        memcmp((*weight)->dims.sizes, dims.sizes, sizeof(int) * dims.rank) == 0)
        return true;
    /* timm keeps VGG's dense layers as convolutions over the whole map, whose weights lie in the same order.
     */
    const DvDims own = (*weight)->dims;
    if (supply->weights->naming == DV_NAMED_AS_IN_TORCH && dims.rank == 2 && own.rank == 4 &&
        own.sizes[0] == dims.sizes[0] && (double)own.sizes[1] * own.sizes[2] * own.sizes[3] == dims.sizes[1])
        return true;
    /* A transformer's layers on each token are convolutions of 1 × 1 here. */
    if (supply->weights->naming == DV_NAMED_AS_IN_TORCH && own.rank == 2 && dims.rank == 4 &&
        dims.sizes[2] * dims.sizes[3] == 1 && memcmp(own.sizes, dims.sizes, 2 * sizeof(int)) == 0)
        return true;
    g_autofree char *got = format_dims((*weight)->dims);
    g_autofree char *wanted = format_dims(dims);
    return dv_refuse(
        supply->error,
        _("The tensor “%s” is %s, and the recipe's layer “%s” needs %s. Use the model's own recipe."),
        (*weight)->name, got, node->name, wanted);
}

/* A dense layer after a flattening is a kernel over that whole map, which the graph walks channel by channel.
 */
static bool fill_layer(Supply *supply, const DvGraph *graph, const DvNode *node)
{
    const bool is_conv = node->op == DV_OP_CONV;
    const bool keras = supply->weights->naming != DV_NAMED_AS_IN_TORCH;
    const bool turned = is_conv && supply->weights->origin.backend == DV_KERAS_ON_THEANO; /* By 180° */
    const DvNode *before = &graph->nodes[node->inputs[0]];
    const int depth = node->n_weights / node->units;
    const int taps = is_conv                         ? node->window.y.size * node->window.x.size
                     : before->op == DV_OP_TO_PLANES ? dv_shape_positions(before->input_shape)
                                                     : 1;
    const int channels = depth / taps;
    const DvDims dims = !is_conv ? (keras ? DV_DIMS(depth, node->units) : DV_DIMS(node->units, depth))
                        : keras  ? DV_DIMS(node->window.y.size, node->window.x.size, channels, node->units)
                                 : DV_DIMS(node->units, channels, node->window.y.size, node->window.x.size);
    const DvWeight *kernel = NULL;
    const DvWeight *bias = NULL;
    if (!take(supply, node, 0, dims, false, &kernel) ||
        !take(supply, node, 1, DV_DIMS(node->units), true, &bias))
        return false;
    /* Keras has the units last, so its kernel is read whole. */
    g_autofree float *values = g_new(float, keras ? node->n_weights : depth);
    g_autofree int *places = g_new(int, depth);
    for (int i = 0; i < depth; i++) {
        const int tap = turned ? taps - 1 - i / channels : is_conv ? i / channels : i % taps;
        const int c = is_conv ? i % channels : i / taps;
        places[i] = keras ? (tap * channels + c) * node->units : c * taps + tap;
    }
    if (keras)
        dv_numbers_read(kernel->type, kernel->data, node->n_weights, values);
    for (int unit = 0; unit < node->units; unit++) {
        if (!keras)
            dv_numbers_read(kernel->type, kernel->data + (gsize)unit * depth * kernel->type.size, depth,
                            values);
        for (int i = 0; i < depth; i++)
            node->weights[unit * depth + i] = values[places[i] + (keras ? unit : 0)];
        node->bias[unit] = bias ? dv_weight_get(bias, unit) : 0;
    }
    return dv_check_finite(node->weights, node->n_weights, kernel->name, supply->error) &&
           (!bias || dv_check_finite(node->bias, node->units, bias->name, supply->error));
}

static bool fill_batch_norm(Supply *supply, DvGraph *graph, const DvNode *node)
{
    const DvWeight *parts[4] = {NULL};
    for (int i = 0; i < 4; i++)
        if (!take(supply, node, i, DV_DIMS(node->n_weights), false, &parts[i]))
            return false;
    for (int c = 0; c < node->n_weights; c++) {
        float values[4];
        for (int i = 0; i < 4; i++) {
            values[i] = dv_weight_get(parts[i], c);
            if (!dv_check_finite(&values[i], 1, parts[i]->name, supply->error))
                return false;
        }
        node->weights[c] = values[0] / sqrtf(values[3] + node->norm.epsilon);
        node->bias[c] = values[1] - values[2] * node->weights[c];
        dv_graph_note_norm(graph, (int)(node - graph->nodes), c, values[0], values[1], values[3],
                           node->norm.epsilon);
    }
    return dv_check_finite(node->weights, node->n_weights, parts[3]->name,
                           supply->error); /* A variance below 0 */
}

static bool fill_values(Supply *supply, const DvNode *node, int part, DvDims dims, float *values, int count)
{
    const DvWeight *weight = NULL;
    if (!take(supply, node, part, dims, false, &weight))
        return false;
    for (int i = 0; i < count; i++)
        values[i] = dv_weight_get(weight, i);
    return dv_check_finite(values, count, weight->name, supply->error);
}

/* A scaling is a batch norm, the rest of the layer norm whose name it shares, or the factor of attention. */
static bool fill_node(Supply *supply, DvGraph *graph, const DvNode *node)
{
    const DvNode *before = &graph->nodes[node->inputs[0]];
    const bool continues = g_str_equal(before->name, node->name);
    const DvShape shape = node->shape;
    if (node->op == DV_OP_CONSTANT)
        return fill_values(supply, node, 0, DV_DIMS(shape.height, shape.width, shape.channels), node->weights,
                           node->n_weights);
    if (node->op == DV_OP_AFFINE && continues && before->op == DV_OP_LAYER_NORM)
        return fill_values(supply, node, 0, DV_DIMS(shape.channels), node->weights, shape.channels) &&
               fill_values(supply, node, 1, DV_DIMS(shape.channels), node->bias, shape.channels);
    if (node->op == DV_OP_AFFINE)
        return (continues && before->op == DV_OP_MATMUL) || fill_batch_norm(supply, graph, node);
    return !dv_op_is_trainable(node->op) || fill_layer(supply, graph, node);
}

bool dv_weights_fill(const DvWeights *weights, DvGraph *graph, GError **error)
{
    g_autoptr(GHashTable) unused = g_hash_table_new(g_str_hash, g_str_equal);
    Supply supply = {weights, unused, .error = error};
    for (guint i = 0; i < weights->list->len; i++) {
        DvWeight *weight = &g_array_index(weights->list, DvWeight, i);
        if (!g_str_has_suffix(weight->name, ".num_batches_tracked"))
            g_hash_table_insert(unused, weight->name, weight);
    }
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; supply.counts[node++->op]++)
        if (!fill_node(&supply, graph, node))
            return false;

    for (guint i = supply.next; i < weights->list->len; i++) {
        const char *name = g_array_index(weights->list, DvWeight, i).name;
        if (weights->naming == DV_NAMED_BY_LAYER || g_hash_table_contains(unused, name))
            return dv_refuse(
                error, _("The recipe has no layer for the tensor “%s”. Use the model's own recipe."), name);
    }
    dv_graph_fuse(graph);
    return true;
}
