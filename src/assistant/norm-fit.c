#include "assistant/norm-fit.h"

#include <math.h>

#include "graph/cut.h"

/* Of one channel, for a deviation that means something. */
#define FEWEST_VALUES 16

/* Training lets some channels die. What is left of them is noise. */
#define LEAST_DEVIATION 1e-3

struct DvNormFit {
    const DvNormStatistics *trained;
    DvShape shape;
    DvGraph *stem; /* The graph up to the norm, so that no ReLU is fused into it */
    DvNetwork *network;
    DvPass *pass;
    float *values;
    double *sums, *squares; /* For each channel, of the distances from its trained mean */
    double count;
};

DvNormFit *dv_norm_fit_new(const DvBackend *backend, const DvGraph *graph, GError **error)
{
    const DvShape shape = graph->nodes[graph->first_norm.node].shape;
    g_autoptr(DvNormFit) self = g_new(DvNormFit, 1);
    *self = (DvNormFit){&graph->first_norm,
                        shape,
                        dv_graph_cut(graph, 0, graph->first_norm.node, error),
                        .values = g_new(float, dv_shape_size(shape)),
                        .sums = g_new0(double, shape.channels),
                        .squares = g_new0(double, shape.channels)};
    self->network = self->stem ? dv_network_new(backend, self->stem, error) : NULL;
    self->pass = self->network ? dv_pass_new(self->network, 1, error) : NULL;
    return self->pass ? g_steal_pointer(&self) : NULL;
}

void dv_norm_fit_free(DvNormFit *self)
{
    g_clear_pointer(&self->pass, dv_pass_free);
    g_clear_pointer(&self->network, dv_network_free);
    g_clear_pointer(&self->stem, dv_graph_free);
    g_free(self->values);
    g_free(self->sums);
    g_free(self->squares);
    g_free(self);
}

bool dv_norm_fit_add(DvNormFit *self, const float *input, GCancellable *cancellable, GError **error)
{
    if (!dv_pass_forward(self->pass, input, 1, cancellable, error))
        return false;
    dv_pass_read(self->pass, 0, self->trained->node, self->values, NULL);
    const float *value = self->values;
    for (int position = 0; position < dv_shape_positions(self->shape); position++) {
        for (int c = 0; c < self->shape.channels; c++, value++) {
            const double away = (double)*value - self->trained->means[c];
            self->sums[c] += away;
            self->squares[c] += away * away;
        }
    }
    self->count += dv_shape_positions(self->shape);
    return true;
}

/* A channel's fit is 1 less the Hellinger distance between two normal distributions: one with its trained
 * mean and deviation, and one with those that it has now. */
double dv_norm_fit_get(const DvNormFit *self)
{
    double sum = 0;
    int alive = 0;
    for (int c = 0; self->count >= FEWEST_VALUES && c < self->shape.channels; c++) {
        const double trained = self->trained->deviations[c];
        const double shift = self->sums[c] / self->count;
        const double variance = MAX(self->squares[c] / self->count - shift * shift, 0);
        const double both = variance + trained * trained;
        if (!(trained > LEAST_DEVIATION))
            continue;
        const double overlap = sqrt(2 * trained * sqrt(variance) / both) * exp(-shift * shift / (4 * both));
        sum += isfinite(overlap) ? 1 - sqrt(MAX(1 - overlap, 0)) : 0;
        alive++;
    }
    return alive > 0 ? sum / alive : NAN;
}
