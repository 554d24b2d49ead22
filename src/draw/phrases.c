#include "draw/phrases.h"

#include <math.h>

void dv_narration_clear(DvNarration *narration)
{
    g_free(narration->headline);
    g_free(narration->detail);
}

char *dv_narrate_neuron(const DvSuite *suite, int model, int neuron)
{
    const DvLayer *layer = dv_layers_locate(suite->models[model].layers, neuron);
    return g_strdup_printf(dv_shape_positions(layer->shape) > 1 ? _("%s, %s, channel %d")
                                                                : _("%s, %s, unit %d"),
                           suite->models[model].name, layer->name, neuron - layer->first_neuron);
}

char *dv_narrate_offset(const DvTask *task, const char *model, double offset, const char *other)
{
    g_autofree char *size = dv_task_format(task, fabs(offset));
    if (task->steering)
        return g_strdup_printf(offset > 0 ? _("%s steers %s to the left of %s")
                                          : _("%s steers %s to the right of %s"),
                               model, size, other);
    return g_strdup_printf(offset > 0 ? _("%s is %s above %s") : _("%s is %s below %s"), model, size, other);
}

const char *dv_narrate_reference(DvOracle oracle)
{
    return oracle == DV_ORACLE_LABEL  ? _("the true value")
           : oracle == DV_ORACLE_SEED ? _("its first answer")
                                      : _("the others");
}
