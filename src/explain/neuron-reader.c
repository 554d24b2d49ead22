#include "explain/neuron-reader.h"

/* The weight of a neuron's drive beside its value, once it is on. */
#define LEAK 0.02F

struct DvSharedModel {
    DvSuite *suite;
    int model;
    DvLoadedModels *borrowed;
    GMutex loading;
    DvNetwork *network; /* Its own, if it has borrowed none */
};

DvSharedModel *dv_shared_model_new(DvSuite *suite, int model, const DvRunner *like)
{
    DvSharedModel *self = g_atomic_rc_box_new0(DvSharedModel);
    self->suite = dv_suite_ref(suite);
    self->model = model;
    self->borrowed = like && !dv_runner_get_place(like).gpu ? dv_loaded_models_ref(like->loaded) : NULL;
    g_mutex_init(&self->loading);
    return self;
}

static void shared_model_clear(DvSharedModel *self)
{
    g_clear_pointer(&self->network, dv_network_free);
    g_clear_pointer(&self->borrowed, dv_loaded_models_unref);
    g_mutex_clear(&self->loading);
    dv_suite_unref(self->suite);
}

DvSharedModel *dv_shared_model_ref(DvSharedModel *model)
{
    return g_atomic_rc_box_acquire(model);
}

void dv_shared_model_unref(DvSharedModel *model)
{
    g_atomic_rc_box_release_full(model, (GDestroyNotify)shared_model_clear);
}

static const DvNetwork *load(DvSharedModel *self, GError **error)
{
    if (self->borrowed)
        return dv_loaded_models_get_networks(self->borrowed)[self->model];
    G_GNUC_UNUSED g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&self->loading);
    const DvBackend *backend = self->network ? NULL : dv_backend_get_cpu(error);
    if (backend)
        self->network = dv_network_new(backend, self->suite->models[self->model].graph, error);
    return self->network;
}

DvNeuronReader *dv_neuron_reader_new(DvSharedModel *model, int neuron, const DvRunContext *context,
                                     GError **error)
{
    const DvModel *own = &model->suite->models[model->model];
    const DvLayer *layer = dv_layers_locate(own->layers, neuron);
    const DvNetwork *network = load(model, error);
    DvPass *pass = network ? dv_pass_new(network, 1, error) : NULL;
    if (!pass)
        return NULL;

    g_autoptr(DvNeuronReader) reader = g_new(DvNeuronReader, 1);
    *reader = (DvNeuronReader){
        .suite = model->suite,
        .model = model->model,
        .graph = own->graph,
        .layer = layer,
        .channel = neuron - layer->first_neuron,
        .drive = layer->node == layer->before ? layer->node : own->graph->nodes[layer->node].inputs[0],
        .pass = pass,
        .cancellable = context->cancellable,
        .values = g_new(float, dv_shape_size(layer->shape)),
        .gradient = g_new(float, dv_shape_size(model->suite->input)),
    };
    const int threads = dv_suite_count_sharers(model->suite, context->threads);
    pass->last = layer->node;
    pass->pool = threads > 1 ? dv_pool_new(threads, error) : NULL;
    return threads == 1 || pass->pool ? g_steal_pointer(&reader) : NULL;
}

void dv_neuron_reader_free(DvNeuronReader *reader)
{
    g_clear_pointer(&reader->pass->pool, dv_pool_free);
    dv_pass_free(reader->pass);
    g_free(reader->values);
    g_free(reader->gradient);
    g_free(reader);
}

bool dv_neuron_reader_evaluate(DvNeuronReader *reader, const float *input, GError **error)
{
    const DvShape shape = reader->layer->shape;
    if (!dv_pass_forward(reader->pass, input, 1, reader->cancellable, error) ||
        !dv_pass_read(reader->pass, 0, reader->layer->node, reader->values, error))
        return false;
    double sum = 0;
    for (int p = 0; p < dv_shape_positions(shape); p++)
        sum += reader->values[p * shape.channels + reader->channel];
    reader->raw = (float)(sum / dv_shape_positions(shape));
    return true;
}

static bool go_back(DvNeuronReader *reader, const DvTerm *terms, int count, GError **error)
{
    memset(reader->gradient, 0, sizeof(float) * dv_shape_size(reader->suite->input));
    return dv_pass_backward(reader->pass, terms, count, (DvGradients){.inputs = reader->gradient},
                            reader->cancellable, error);
}

bool dv_neuron_reader_differentiate(DvNeuronReader *reader, int node, int position, GError **error)
{
    return go_back(reader, &(DvTerm){0, node, reader->channel, position, 1}, 1, error);
}

/* A pool is off when the activation before it is. */
static int find_spark(const DvNeuronReader *reader)
{
    int node = reader->drive;
    while (dv_node_get_role(&reader->graph->nodes[node]) == DV_ROLE_POOL ||
           (node != reader->drive && reader->graph->nodes[node].op == DV_OP_RELU))
        node = reader->graph->nodes[node].inputs[0];
    return node;
}

/* A probability also rises when another class falls, which says little of its own, so its logit stands in. */
bool dv_neuron_reader_find_rise(DvNeuronReader *reader, GError **error)
{
    if (dv_node_get_role(&reader->graph->nodes[reader->layer->node]) == DV_ROLE_SOFTMAX)
        return dv_neuron_reader_differentiate(reader, reader->drive, DV_WHOLE_MAP, error);
    const DvTerm terms[] = {
        {0, reader->layer->node, reader->channel, DV_WHOLE_MAP, 1},
        {0, find_spark(reader), reader->channel, DV_WHOLE_MAP, reader->raw > 0 ? LEAK : 1},
    };
    return go_back(reader, terms, G_N_ELEMENTS(terms), error);
}

static double count_work(const DvGraph *graph, int last)
{
    double work = 0;
    for (int i = 1; i <= last; i++)
        work += dv_node_count_work(&graph->nodes[i]);
    return work;
}

double dv_neuron_reader_get_cost(const DvNeuronReader *reader)
{
    double all = 0;
    for (const DvModel *model = reader->suite->models;
         model < reader->suite->models + reader->suite->n_models; model++)
        all += count_work(model->graph, model->graph->n_nodes - 1);
    return count_work(reader->graph, reader->layer->node) / all;
}
