#include "train/sparse-layer.h"

#include "base/limits.h"
#include "base/numbers.h"

#include <math.h>

/* Weights start as He's rule has them for this many inputs, which is about what a list switches on. */
#define USUAL_LENGTH 400

/* Rows are turned into columns this many at a time, so that both stay in the cache. */
#define TILE 256

struct DvSparseLayer {
    DvNode *node;
    gsize count, units;
    float *rows;    /* [count + 1][units]. The last row is the bias */
    float *moments; /* Adam's, [count + 1][2][units] */
    int *places;    /* Of each row in `touched`, from 1 */
    GArray *touched, *gradients;
};

DvSparseLayer *dv_sparse_layer_new(DvNode *node, DvRandom *random, GError **error)
{
    const gsize size = (gsize)node->n_weights + node->n_bias;
    if (!dv_check_memory(3.0 * sizeof(float) * (double)size, error))
        return NULL;
    DvSparseLayer *layer = g_new(DvSparseLayer, 1);
    const gsize count = dv_shape_size(node->input_shape);
    *layer = (DvSparseLayer){node, count, node->units, .rows = g_new0(float, size)};
    layer->moments = g_new0(float, 2 * size);
    layer->places = g_new0(int, count + 1);
    layer->touched = g_array_new(false, false, sizeof(int));
    layer->gradients = g_array_new(false, true, sizeof(float));
    dv_adam_draw_weights(layer->rows, node->n_weights, sqrtf(6.0F / USUAL_LENGTH), node->start_deviation,
                         random);
    return layer;
}

void dv_sparse_layer_free(DvSparseLayer *layer)
{
    g_free(layer->rows);
    g_free(layer->moments);
    g_free(layer->places);
    g_array_unref(layer->touched);
    g_array_unref(layer->gradients);
    g_free(layer);
}

/* The bias follows an example's own rows. */
static int get_row(const DvSparseLayer *layer, const DvVector *vector, int entry)
{
    return entry < vector->count ? vector->entries[entry].index : (int)layer->count;
}

static void add(float *restrict to, const float *restrict from, gsize count)
{
    for (gsize i = 0; i < count; i++)
        to[i] += from[i];
}

void dv_sparse_layer_apply(const DvSparseLayer *layer, const DvVector *vector, float *sums)
{
    memset(sums, 0, sizeof(float) * layer->units);
    for (int i = 0; i <= vector->count; i++)
        add(sums, layer->rows + layer->units * get_row(layer, vector, i), layer->units);
}

void dv_sparse_layer_learn(DvSparseLayer *layer, const DvVector *vector, const float *gradient)
{
    for (int i = 0; i <= vector->count; i++) {
        const int row = get_row(layer, vector, i);
        if (layer->places[row] == 0) {
            layer->places[row] = (int)g_array_append_val(layer->touched, row)->len;
            g_array_set_size(layer->gradients, layer->touched->len * layer->units);
        }
        add(&g_array_index(layer->gradients, float, layer->units *(layer->places[row] - 1)), gradient,
            layer->units);
    }
}

void dv_sparse_layer_update(DvSparseLayer *layer, DvAdamStep step)
{
    for (guint i = 0; i < layer->touched->len; i++) {
        const int row = g_array_index(layer->touched, int, i);
        const gsize at = layer->units * row;
        dv_adam_move(layer->rows + at, &g_array_index(layer->gradients, float, layer->units *i),
                     layer->moments + 2 * at, layer->moments + 2 * at + layer->units, (int)layer->units,
                     step);
        layer->places[row] = 0;
    }
    g_array_set_size(layer->touched, 0);
    g_array_set_size(layer->gradients, 0);
}

void dv_sparse_layer_finish(DvSparseLayer *layer, bool halves)
{
    g_clear_pointer(&layer->moments, g_free);
    for (gsize i = 0; halves && i < layer->count * layer->units; i++)
        layer->rows[i] = dv_number_round_to_half(layer->rows[i]);
    for (gsize first = 0; first < layer->count; first += TILE)
        for (gsize unit = 0; unit < layer->units; unit++)
            for (gsize row = first; row < MIN(first + TILE, layer->count); row++)
                layer->node->weights[unit * layer->count + row] = layer->rows[row * layer->units + unit];
    memcpy(layer->node->bias, layer->rows + layer->count * layer->units, sizeof(float) * layer->units);
}
