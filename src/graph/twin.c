#include "graph/twin.h"

#include <math.h>

#include "base/numbers.h"
#include "base/text.h"

bool dv_twin_parse(const char *text, DvTwin *twin, GError **error)
{
    g_auto(GStrv) halves = g_strsplit(text, ":", 2);
    const int index =
        halves[0]
            ? dv_text_index((const char *const[]){"int8", "float16", "pruned", "int8-per-channel", NULL},
                            halves[0])
            : -1;
    *twin = (DvTwin){(DvTwinKind)(index + 1), 0.5};
    if (index >= 0 &&
        (!halves[1] || (twin->kind == DV_TWIN_PRUNED && dv_text_to_number(halves[1], &twin->share) &&
                        twin->share > 0 && twin->share < 1)))
        return true;
    return dv_refuse(error,
                     _("There is no twin “%s”. Give int8-per-channel, int8, float16, or pruned:SHARE with a "
                       "share between 0 and 1."),
                     text);
}

static void round_to_int8(float *weights, int count)
{
    float largest = 0;
    for (int i = 0; i < count; i++)
        largest = fmaxf(largest, fabsf(weights[i]));
    const float unit = largest / 127;
    for (int i = 0; unit > 0 && i < count; i++)
        weights[i] = rintf(weights[i] / unit) * unit;
}

/* The bits of a float's size rise with it, so the cut is found bit by bit, with no sorting and no memory. */
static void prune(const DvNode *node, double share)
{
    union {
        guint32 bits;
        float size;
    } cut = {0};
    for (guint32 bit = 1U << 30; bit; bit >>= 1) {
        cut.bits |= bit;
        int below = 0;
        for (int i = 0; i < node->n_weights; i++)
            below += !(fabsf(node->weights[i]) >= cut.size);
        if (below > share * node->n_weights)
            cut.bits ^= bit;
    }
    for (int i = 0; i < node->n_weights; i++)
        node->weights[i] = fabsf(node->weights[i]) < cut.size ? 0 : node->weights[i];
}

void dv_twin_apply(DvTwin twin, DvGraph *graph)
{
    for (const DvNode *node = graph->nodes; node < graph->nodes + graph->n_nodes; node++) {
        if (!dv_op_is_trainable(node->op))
            continue;
        if (twin.kind == DV_TWIN_INT8)
            round_to_int8(node->weights, node->n_weights);
        const int each = node->n_weights / node->shape.channels;
        for (int c = 0; twin.kind == DV_TWIN_INT8_PER_CHANNEL && c < node->shape.channels; c++)
            round_to_int8(node->weights + (gsize)c * each, each);
        if (twin.kind == DV_TWIN_PRUNED)
            prune(node, twin.share);
        for (int i = 0; twin.kind == DV_TWIN_FLOAT16 && i < node->n_weights; i++)
            node->weights[i] = dv_number_round_to_half(node->weights[i]);
    }
}
