#include "explain/exciters.h"

/* In multiplications, which is some 250 photos through ResNet-50; and the least that a seed counts for. */
#define MOST_WORK 1e12
#define WORK_OF_READING 1e7

DvRanking *dv_ranking_new(const DvModel *model)
{
    DvRanking *ranking = g_malloc(sizeof *ranking + sizeof *ranking->of * model->layers->n_neurons);
    *ranking = (DvRanking){.n_neurons = model->layers->n_neurons};
    for (int n = 0; n < ranking->n_neurons; n++)
        dv_exciters_clear(ranking->of[n]);
    return ranking;
}

int dv_ranking_get_goal(const DvModel *model, const DvSeeds *seeds)
{
    return (int)MIN(dv_seeds_count(seeds),
                    MAX(MOST_WORK / MAX(model->graph->work, WORK_OF_READING), 2 * DV_N_EXCITERS));
}

bool dv_ranking_advance(DvRanking *ranking, DvNeuronReader *reader, const DvSeeds *seeds, GError **error)
{
    const DvLayers *layers = reader->suite->models[reader->model].layers;
    g_autofree float *input = g_new(float, dv_shape_size(reader->suite->input));
    g_autofree float *means = g_new(float, layers->n_neurons);
    const bool is_read = dv_seeds_read(seeds, ranking->count, input, NULL);
    if (is_read && !dv_neuron_reader_evaluate(reader, input, error))
        return false;
    for (const DvLayer *layer = layers->layers; is_read && layer < layers->layers + layers->n_layers;
         layer++) {
        const DvRange range = dv_pass_reduce(reader->pass, 0, layer->node, means);
        for (int c = 0; isfinite(range.high - range.low) && c < layer->shape.channels; c++)
            dv_exciters_rank(ranking->of[layer->first_neuron + c],
                             (DvExciter){ranking->count, means[c] + range.low});
    }
    ranking->count++;
    return true;
}
