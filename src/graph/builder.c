/* The builder's values, and how a view becomes a node. */
#include <math.h>

#include "base/limits.h"
#include "graph/builder-private.h"
#include "graph/fuse.h"

DvBuilder *dv_builder_new(void)
{
    DvBuilder *b = g_new(DvBuilder, 1);
    *b = (DvBuilder){.name = "",
                     .memory = g_ptr_array_new_with_free_func(g_free),
                     .joins = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
    return b;
}

void dv_builder_free(DvBuilder *b)
{
    g_clear_pointer(&b->graph, dv_graph_free);
    g_clear_error(&b->error);
    g_ptr_array_unref(b->memory);
    g_hash_table_unref(b->joins);
    g_free(b);
}

DvValue *dv_build_fail(DvBuilder *b, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!b->error)
        dv_set_input_error(&b->error, "%s", text);
    return NULL;
}

const DvValue *dv_build_refuse(DvBuilder *b, const char *what)
{
    return dv_build_fail(
        b, _("Diverge cannot run this operator with such a “%s”. Export the model without it."), what);
}

/* A small file can ask for any amount of folding, so all of it is counted. */
static bool spend(DvBuilder *b, double count, double bytes)
{
    b->touched += count;
    if (count > DV_MAX_ELEMENTS || b->touched > DV_MAX_FOLDED)
        dv_build_fail(b,
                      _("Its tensors are larger than Diverge can take. Check that the file is not damaged."));
    return !b->error && (bytes < 65536 || dv_check_memory(2 * (b->held + bytes), &b->error));
}

bool dv_build_spend(DvBuilder *b, double count)
{
    return spend(b, count, 0);
}

gpointer dv_build_hold(DvBuilder *b, double count, gsize size)
{
    if (!spend(b, count, count * (double)size))
        return NULL;
    b->held += count * (double)size;
    g_ptr_array_add(b->memory, g_malloc0_n((gsize)count + 1, size));
    return b->memory->pdata[b->memory->len - 1];
}

/* Or -1 after failing. An empty axis must not hide huge ones. */
static int count_values(DvBuilder *b, DvDims dims)
{
    double count = 1;
    double bound = 1;
    for (int axis = 0; axis < dims.rank; axis++) {
        count *= dims.sizes[axis];
        bound *= dims.sizes[axis] < 0 ? G_MAXINT : MAX(dims.sizes[axis], 1);
    }
    if (bound > DV_MAX_ELEMENTS)
        dv_build_fail(b, _("A tensor must have from 1 to %d values, and this one has %.0f."), DV_MAX_ELEMENTS,
                      count);
    return b->error ? -1 : (int)count;
}

DvDims dv_order_row_major(int rank)
{
    return (DvDims){rank, {0, 1, 2, 3, 4, 5, 6, 7}};
}

DvValue *dv_build_derive(DvBuilder *b, const DvValue *like, DvDims dims)
{
    const int size = count_values(b, dims);
    DvValue *value = dv_build_hold(b, 1, sizeof *value);
    if (!value)
        return NULL;
    *value = *like;
    value->dims = dims;
    value->size = size;
    value->order = dv_order_row_major(dims.rank);
    return value;
}

DvValue *dv_build_constant(DvBuilder *b, DvDims dims, bool wide, float *floats)
{
    DvValue *value = dv_build_derive(b, &(DvValue){.node = -1, .integer = wide}, dims);
    if (value && wide)
        value->doubles = dv_build_hold(b, value->size, sizeof(double));
    else if (value)
        value->floats = floats ? floats : dv_build_hold(b, value->size, sizeof(float));
    return b->error ? NULL : value;
}

const DvValue *dv_build_scalar(DvBuilder *b, double value)
{
    DvValue *scalar = dv_build_constant(b, (DvDims){0}, false, NULL);
    if (scalar)
        dv_value_set(scalar, 0, value);
    return scalar;
}

double dv_value_get(const DvValue *constant, int i)
{
    return constant->doubles ? constant->doubles[i] : constant->floats[i];
}

void dv_value_set(DvValue *constant, int i, double value)
{
    if (constant->doubles)
        constant->doubles[i] = value;
    else
        constant->floats[i] = (float)value;
}

int dv_build_axis(DvBuilder *b, double axis, int rank)
{
    if (axis >= -rank && axis < rank)
        return (int)(axis < 0 ? axis + rank : axis) % rank;
    dv_build_fail(b, _("A tensor of %d axes has no axis %.0f."), rank, axis);
    return -1;
}

const DvValue *dv_build_view(DvBuilder *b, int node, const DvValue *like, DvDims dims, DvDims order)
{
    DvValue *value =
        node < 0 ? NULL
                 : dv_build_derive(b, &(DvValue){.node = node, .channels_first = like->channels_first}, dims);
    if (value)
        value->order = order;
    return value;
}

int dv_build_node(DvBuilder *b, DvNode spec, int input)
{
    spec.inputs[0] = input;
    return b->error || input < 0 || spec.inputs[1] < 0 ? -1
                                                       : dv_graph_add(b->graph, b->name, &spec, &b->error);
}

DvShape dv_dims_get_shape(DvDims dims, DvDims order)
{
    DvShape shape = {1, 1, 1};
    for (int i = 0; i < dims.rank; i++)
        *(i == dims.rank - 1   ? &shape.channels
          : i == dims.rank - 2 ? &shape.width
                               : &shape.height) *= dims.sizes[order.sizes[i]];
    return shape;
}

const DvValue *dv_build_input(DvBuilder *b, DvDims dims, bool channels_first)
{
    const DvDims order = channels_first ? DV_DIMS(0, 2, 3, 1) : dv_order_row_major(dims.rank);
    if (count_values(b, dims) >= 0)
        b->graph = dv_graph_new(dv_dims_get_shape(dims, order), &b->error);
    return dv_build_view(b, b->graph ? 0 : -1, &(DvValue){.channels_first = channels_first}, dims, order);
}

/* ---- Weights that are not finite ---- */

static bool refuse_numbers(const char *tensor, GError **error)
{
    return dv_refuse(
        error,
        _("The weights of “%s” are not all finite numbers, as happens when training diverges. Use "
          "an earlier checkpoint, or train the model again."),
        tensor);
}

/* With an int for the answer, the loop is vectorised. */
static bool are_finite(const float *values, int count)
{
    int is_broken = 0;
    for (int i = 0; i < count; i++)
        is_broken |= !(fabsf(values[i]) <= G_MAXFLOAT);
    return !is_broken;
}

bool dv_check_finite(const float *weights, int count, const char *tensor, GError **error)
{
    return are_finite(weights, count) || refuse_numbers(tensor, error);
}

bool dv_build_check_numbers(DvBuilder *b, const DvValue *x, DvFiniteness allowed)
{
    const bool is_suspect = dv_value_is_constant(x) && (x->doubles || !are_finite(x->floats, x->size));
    for (int i = 0; !b->error && is_suspect && i < x->size; i++) {
        const double value = dv_value_get(x, i);
        if (isnan(value) || (isinf(value) && allowed == DV_ONLY_FINITE))
            refuse_numbers(x->name ? x->name : b->name, &b->error);
    }
    return !b->error;
}

/* Finite weights can still overflow as they are folded, or be divided by 0. */
static bool check_folded(const DvGraph *graph, GError **error)
{
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++)
        if (node->op != DV_OP_CONSTANT &&
            !(dv_check_finite(node->weights, node->n_weights, node->name, error) &&
              dv_check_finite(node->bias, node->n_bias, node->name, error)))
            return false;
    return true;
}

/* A transformer's block has two sums, which an exporter calls alike. Other models keep their names, by which
 * stored suites leave layers out. */
static void number_namesakes(DvGraph *graph)
{
    bool has_attention = false;
    for (int n = 0; n < graph->n_nodes; n++)
        has_attention |= graph->nodes[n].op == DV_OP_MATMUL;
    g_autoptr(GHashTable) counts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (DvNode *node = graph->nodes; has_attention && node < graph->nodes + graph->n_nodes; node++) {
        if (dv_node_get_role(node) != DV_ROLE_LAYER && dv_node_get_role(node) != DV_ROLE_POOL)
            continue;
        char *name = node->name;
        const int count = GPOINTER_TO_INT(g_hash_table_lookup(counts, name)) + 1;
        node->name = count > 1 ? g_strdup_printf("%s#%d", name, count) : g_strdup(name);
        g_hash_table_insert(counts, name, GINT_TO_POINTER(count));
    }
}

DvGraph *dv_builder_finish(DvBuilder *b, const DvValue *output, GError **error)
{
    if (output && dv_value_is_constant(output))
        dv_build_fail(b, _("The output does not depend on the input. Export the model again."));
    b->name = "output";
    const int node = output && !b->error ? dv_build_lay(b, output, dv_order_row_major(output->dims.rank),
                                                        dv_shape_flat(output->size))
                                         : -1;
    if (node < 0) {
        g_propagate_error(error, g_steal_pointer(&b->error));
        return NULL;
    }
    b->graph->output = node;
    dv_graph_fuse(b->graph);
    number_namesakes(b->graph);
    return check_folded(b->graph, error) ? g_steal_pointer(&b->graph) : NULL;
}

/* ---- From views to nodes ---- */

DvDims dv_order_with_last(const DvValue *x, unsigned axes)
{
    const bool free = x->index || dv_value_is_constant(x);
    const DvDims now = free && x->channels_first && x->dims.rank == 4 ? DV_DIMS(0, 2, 3, 1) : x->order;
    DvDims order = {0};
    for (int i = 0; i < now.rank; i++)
        if (!(axes >> now.sizes[i] & 1))
            order.sizes[order.rank++] = now.sizes[i];
    for (int axis = 0; axis < now.rank; axis++)
        if (axes >> axis & 1)
            order.sizes[order.rank++] = axis;
    return order;
}

int dv_value_find_inner_axis(const DvValue *x)
{
    for (int i = x->dims.rank - 1, stride = 1; i >= 0 && x->size > 0;
         stride *= x->dims.sizes[x->order.sizes[i--]])
        if (x->dims.sizes[x->order.sizes[i]] > 1 && (!x->index || x->index[stride] == x->index[0] + 1))
            return x->order.sizes[i];
    return -1;
}

bool dv_orders_walk_alike(DvDims dims, DvDims one, DvDims other)
{
    for (int i = 0, k = 0;; i++, k++) {
        while (i < dims.rank && dims.sizes[one.sizes[i]] == 1)
            i++;
        while (k < dims.rank && dims.sizes[other.sizes[k]] == 1)
            k++;
        if (i == dims.rank || one.sizes[i] != other.sizes[k])
            return i == dims.rank;
    }
}

bool dv_build_broadcast(DvBuilder *b, DvDims one, DvDims other, DvDims *both)
{
    *both = (DvDims){.rank = MAX(one.rank, other.rank)};
    for (int back = 1; back <= both->rank; back++) {
        const int m = back <= one.rank ? one.sizes[one.rank - back] : 1;
        const int n = back <= other.rank ? other.sizes[other.rank - back] : 1;
        if (m != n && m != 1 && n != 1)
            dv_build_fail(b, _("An axis of %d does not fit one of %d."), m, n);
        both->sizes[both->rank - back] = m == 1 ? n : m;
    }
    return count_values(b, *both) >= 0;
}

int *dv_build_locate(DvBuilder *b, const DvValue *x, DvDims dims, DvDims order)
{
    const int count = count_values(b, dims);
    if (!spend(b, count, (double)sizeof(int) * count))
        return NULL;
    int strides[DV_MAX_RANK] = {0};
    for (int i = x->dims.rank - 1, stride = 1; i >= 0; i--) {
        const int size = x->dims.sizes[x->order.sizes[i]];
        strides[x->order.sizes[i] + dims.rank - x->dims.rank] = size == 1 ? 0 : stride;
        stride *= size;
    }

    /* From the innermost axis out, each repeats what stands so far, shifted. */
    int *places = g_new0(int, count + 1);
    for (int i = dims.rank - 1, done = 1; i >= 0 && count > 0; done *= dims.sizes[order.sizes[i--]])
        for (int k = 1; k < dims.sizes[order.sizes[i]]; k++)
            for (int j = 0; j < done; j++)
                places[k * done + j] = places[j] + k * strides[order.sizes[i]];
    for (int i = 0; x->index && i < count; i++)
        places[i] = x->index[places[i]];
    return places;
}

static int reshape(DvBuilder *b, int node, DvShape shape)
{
    return dv_shape_equal(b->graph->nodes[node].shape, shape)
               ? node
               : dv_build_node(b, (DvNode){.op = DV_OP_RESHAPE, .shape = shape}, node);
}

/* Whether `places` walk all of a node, position by position or channel by channel. */
static bool walks_all(const int *places, int count, DvShape from, bool by_channel)
{
    const int positions = dv_shape_positions(from);
    int i = 0;
    while (i < count && places[i] == (by_channel ? i % positions * from.channels + i / positions : i))
        i++;
    return i == count && count == dv_shape_size(from);
}

/* Whether every position takes the same channels of its own. */
static bool picks_channels(const int *places, DvShape from, DvShape to)
{
    bool alike = from.height == to.height && from.width == to.width;
    for (int i = 0; alike && i < dv_shape_size(to); i++) {
        const int first = places[i % to.channels];
        alike = first < from.channels &&
                places[i] == (first < 0 ? first : first + i / to.channels * from.channels);
    }
    return alike;
}

int dv_build_gather(DvBuilder *b, const DvValue *x, const int *places, DvShape shape)
{
    const int count = dv_shape_size(shape);
    if (!places || b->error)
        return -1;
    if (dv_value_is_constant(x)) {
        const int node = dv_build_node(b, (DvNode){.op = DV_OP_CONSTANT, .shape = shape}, 0);
        for (int i = 0; node >= 0 && i < count; i++)
            b->graph->nodes[node].weights[i] = (float)dv_value_get(x, places[i]);
        return node;
    }
    const DvShape from = b->graph->nodes[x->node].shape;
    if (walks_all(places, count, from, false))
        return reshape(b, x->node, shape);
    if (shape.channels == count && walks_all(places, count, from, true))
        return dv_build_node(b, (DvNode){.op = DV_OP_TO_PLANES}, x->node);
    return dv_build_node(
        b,
        (DvNode){.op = DV_OP_GATHER,
                 .shape = shape,
                 .fill = x->fill,
                 .indices = (int *)places,
                 .n_indices = count > 0 && picks_channels(places, from, shape) ? shape.channels : count},
        x->node);
}

int dv_build_lay(DvBuilder *b, const DvValue *x, DvDims order, DvShape shape)
{
    if (!x->index && !dv_value_is_constant(x) && dv_orders_walk_alike(x->dims, x->order, order))
        return reshape(b, x->node, shape);
    g_autofree int *places = dv_build_locate(b, x, x->dims, order);
    return dv_build_gather(b, x, places, shape);
}
