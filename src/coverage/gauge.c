#include "coverage/gauge.h"

#include <math.h>

float *dv_gauge_read(DvGauge *gauge, int model, const DvLayer *layer, DvUnit unit, GError **error)
{
    const int count = dv_layer_count(layer, unit);
    if (count > gauge->room) {
        gauge->room = count;
        gauge->values = g_renew(float, gauge->values, count);
    }
    if (unit == DV_UNIT_ELEMENT)
        return dv_runner_read(gauge->runner, gauge->item, model, layer->node, gauge->values, error)
                   ? gauge->values
                   : NULL;

    const float low =
        dv_pass_reduce(gauge->runner->passes[model], gauge->item, layer->node, gauge->values).low;
    for (int c = 0; c < count; c++)
        gauge->values[c] += low;
    return gauge->values;
}

void dv_gauge_clear(DvGauge *gauge)
{
    g_clear_pointer(&gauge->values, g_free);
    gauge->room = 0;
}

int dv_find_largest(const float *values, int count, int stride, int k, int *places)
{
    int kept = 0;
    for (int i = 0; i < count; i++) {
        const float value = values[(gsize)i * stride];
        if (isnan(value) || (kept == k && value <= values[(gsize)places[k - 1] * stride]))
            continue;
        kept += kept < k;
        int at = kept - 1;
        for (; at > 0 && value > values[(gsize)places[at - 1] * stride]; at--)
            places[at] = places[at - 1];
        places[at] = i;
    }
    return kept;
}
