/* What a forward pass has left. A large node is reduced in slices of rows, each of which is kept until it
 * changes. */
#include "backend/host-private.h"

bool dv_host_read(DvPass *pass, int item, int node, float *values, GError **error)
{
    const DvHostPass *self = (const DvHostPass *)pass;
    memcpy(values, dv_host_recall_values(self, item, node),
           sizeof(float) * dv_shape_size(dv_host_get_node(self, node)->shape));
    return true;
}

typedef struct {
    const DvHostBackend *host;
    const DvNodePlan *slot;
    DvShape shape;
    const float *values;
    DvSlice *slices;
    float *means;
    int n_parts;
} Slicing;

static int count_rows(const Slicing *of, int slice)
{
    return MIN(of->slot->slice_rows, of->shape.height - slice * of->slot->slice_rows);
}

static void reduce_slices(int part, void *data)
{
    const Slicing *of = data;
    const DvShape shape = of->shape;
    const int count = of->slot->n_slices;
    for (int s = count * part / of->n_parts; s < count * (part + 1) / of->n_parts; s++)
        if (!of->slices[s].is_known)
            of->slices[s] = (DvSlice){
                true, of->host->reduce(of->values + s * of->slot->slice_rows * shape.width * shape.channels,
                                       (DvShape){count_rows(of, s), shape.width, shape.channels},
                                       of->means + s * shape.channels)};
}

static DvRange join_slices(const Slicing *of, float *restrict above_low)
{
    const int channels = of->shape.channels;
    DvRange range = of->slices[0].range;
    for (int s = 1; s < of->slot->n_slices; s++)
        range = (DvRange){MIN(of->slices[s].range.low, range.low), MAX(of->slices[s].range.high, range.high)};
    memset(above_low, 0, sizeof(float) * channels);
    for (int s = 0; s < of->slot->n_slices; s++) {
        const float share = (float)count_rows(of, s) / (float)of->shape.height;
        const float lift = of->slices[s].range.low - range.low;
        const float *restrict means = of->means + s * channels;
        for (int c = 0; c < channels; c++)
            above_low[c] += share * (means[c] + lift);
    }
    return range;
}

DvRange dv_host_reduce(const DvPass *pass, int item, int node, float *above_low)
{
    const DvHostPass *self = (const DvHostPass *)pass;
    const DvHostNetwork *network = self->network;
    const DvNodePlan *slot = &network->slots[node];
    const DvShape shape = dv_host_get_node(self, node)->shape;
    const float *values = dv_host_recall_values(self, item, node);
    if (slot->n_slices == 0)
        return network->host->reduce(values, shape, above_low);

    Slicing slicing = {network->host,
                       slot,
                       shape,
                       values,
                       self->slices + network->n_slices * item + slot->first_slice,
                       self->means + network->n_means * item + slot->means_offset,
                       pass->pool ? dv_pool_count(pass->pool) : 1};
    if (pass->pool)
        dv_pool_run(pass->pool, reduce_slices, &slicing);
    else
        reduce_slices(0, &slicing);
    return join_slices(&slicing, above_low);
}
