#include "coverage/activation-reader.h"

#include <math.h>

float *dv_activations_read(DvActivationReader *reader, int model, const DvLayer *layer, DvUnit unit,
                           GError **error)
{
    const int count = dv_layer_count(layer, unit);
    if (count > reader->room) {
        reader->room = count;
        reader->values = g_renew(float, reader->values, count);
    }
    if (unit == DV_UNIT_ELEMENT)
        return dv_runner_fetch_layers(reader->runner, error) &&
                       dv_runner_read(reader->runner, reader->item, model, layer->node, reader->values, error)
                   ? reader->values
                   : NULL;

    const float low =
        dv_pass_reduce(reader->runner->passes[model], reader->item, layer->node, reader->values).low;
    for (int c = 0; c < count; c++)
        reader->values[c] += low;
    return reader->values;
}

bool dv_activations_count(const DvRunner *runner, int item, int model)
{
    const float *logits = dv_runner_get_logits(runner, item, model);
    bool finite = true;
    for (int i = runner->suite->task.regress ? 1 : 0; i < runner->suite->n_classes; i++)
        finite &= fabsf(logits[i]) <= G_MAXFLOAT;
    return finite;
}

void dv_activation_reader_clear(DvActivationReader *reader)
{
    g_clear_pointer(&reader->values, g_free);
    reader->room = 0;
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
