#include "explain/synthesis.h"

DvSynthesis *dv_synthesis_new(DvNeuronReader *reader, const DvSeeds *seeds)
{
    return reader->suite->features ? dv_feature_synthesis_new(reader, seeds)
                                   : dv_picture_synthesis_new(reader, seeds);
}

void dv_synthesis_free(DvSynthesis *synthesis)
{
    synthesis->free(synthesis);
}

bool dv_synthesis_advance(DvSynthesis *synthesis, GError **error)
{
    DvNeuronReader *reader = synthesis->reader;
    const int size = dv_shape_size(reader->suite->input);
    g_autofree float *trial = g_new(float, size);
    synthesis->render(synthesis, true, trial);
    if (!dv_neuron_reader_evaluate(reader, trial, error) || !dv_neuron_reader_find_rise(reader, error))
        return false;
    for (int i = 0; i < size; i++)
        reader->gradient[i] = isfinite(reader->gradient[i]) ? reader->gradient[i] : 0;
    synthesis->climb(synthesis);
    synthesis->round++;
    return true;
}

DvPattern *dv_synthesis_dup_pattern(DvSynthesis *synthesis, GError **error)
{
    g_autofree DvPattern *pattern = dv_pattern_new(synthesis->reader->suite->input);
    synthesis->render(synthesis, false, pattern->values);
    synthesis->describe(synthesis, pattern);
    if (dv_synthesis_is_done(synthesis)) {
        if (!dv_neuron_reader_evaluate(synthesis->reader, pattern->values, error))
            return NULL;
        pattern->raw = synthesis->reader->raw;
    }
    return g_steal_pointer(&pattern);
}
