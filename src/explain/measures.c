#include "explain/measures.h"

#include "explain/margin.h"

float *dv_measure_node(DvRunner *runner, int model, int node)
{
    float *values = g_new(float, dv_shape_size(runner->suite->models[model].graph->nodes[node].shape));
    dv_pass_read(runner->passes[model], 0, node, values, NULL);
    return values;
}

/* Each channel is weighted by its mean gradient over the grid, and what speaks against the answer is left
 * out. */
float *dv_measure_looks(DvRunner *runner, int model, int node, int answer, GCancellable *cancellable,
                        GError **error)
{
    const DvShape shape = runner->suite->models[model].graph->nodes[node].shape;
    const DvGrid *grid = dv_places_get_grid(dv_suite_get_places(runner->suite, model), node);
    g_autofree float *gradient = g_new(float, dv_shape_size(shape));
    DvTerm terms[DV_MARGIN_TERMS];
    const int n_terms = dv_margin_list_support(answer, runner->suite, model, terms);
    if (!dv_pass_backward(runner->passes[model], terms, n_terms,
                          (DvGradients){.tap = &(DvTap){node, gradient}}, cancellable, error))
        return NULL;

    const int cells = dv_grid_count(grid);
    g_autofree float *values = dv_measure_node(runner, model, node);
    g_autofree double *weights = g_new0(double, shape.channels);
    float *looks = g_new(float, cells);
    for (int cell = 0; cell < cells; cell++)
        for (int c = 0; c < shape.channels; c++)
            weights[c] += gradient[grid->positions[cell] * shape.channels + c];
    for (int cell = 0; cell < cells; cell++) {
        double sum = 0;
        for (int c = 0; c < shape.channels; c++)
            sum += weights[c] * values[grid->positions[cell] * shape.channels + c];
        looks[cell] = isfinite(sum) && sum > 0 ? (float)(sum / cells) : 0;
    }
    return looks;
}

GPtrArray *dv_measure_layers(DvRunner *runner, int model)
{
    const DvLayers *layers = runner->suite->models[model].layers;
    GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < layers->n_layers; i++)
        g_ptr_array_add(all, dv_measure_node(runner, model, layers->layers[i].node));
    return all;
}

double dv_measure_change(const float *seed, const float *now, int count)
{
    double moved = 0;
    double size = 0;
    for (int i = 0; i < count; i++) {
        moved += ((double)now[i] - seed[i]) * ((double)now[i] - seed[i]);
        size += (double)seed[i] * seed[i];
    }
    return moved == 0 ? 0 : size > 0 ? sqrt(moved / size) : NAN;
}
