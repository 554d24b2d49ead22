#include "explain/explanation.h"

DvExplanation *dv_explanation_new(DvSuite *suite, DvInput seed, DvInput input)
{
    DvExplanation *self = g_atomic_rc_box_new0(DvExplanation);
    self->suite = dv_suite_ref(suite);
    self->inputs[DV_AT_SEED] = dv_input_copy(seed);
    self->inputs[DV_AT_INPUT] = dv_input_copy(input);
    return self;
}

const DvGrid *dv_explanation_get_looks_grid(const DvExplanation *explanation, int model)
{
    return dv_places_get_grid(dv_suite_get_places(explanation->suite, model),
                              explanation->models[model].sites.looking);
}

int dv_explanation_count_picture(const DvExplanation *explanation, int model)
{
    const int cells =
        dv_grid_count(dv_suite_get_grid(explanation->suite, model, explanation->models[model].sites.carrier));
    return cells > 0 ? cells : dv_shape_size(explanation->suite->input);
}

DvExplanation *dv_explanation_copy(const DvExplanation *explanation)
{
    DvExplanation *self = g_atomic_rc_box_new(DvExplanation);
    *self = *explanation;
    const DvSuite *suite = dv_suite_ref(self->suite);
    for (DvEnd end = 0; end < DV_N_ENDS; end++)
        self->inputs[end] = dv_input_copy(self->inputs[end]);
    for (int k = 0; k < suite->n_models; k++) {
        DvReasons *own = &self->models[k];
        for (DvEnd end = 0; end < DV_N_ENDS; end++)
            own->looks[end] = g_memdup2(
                own->looks[end], sizeof(float) * dv_grid_count(dv_explanation_get_looks_grid(self, k)));
        own->changes = g_memdup2(own->changes, sizeof(double) * suite->models[k].layers->n_layers);
        own->attribution = g_memdup2(own->attribution, sizeof(float) * dv_shape_size(suite->input));
        for (DvCarrier *carrier = own->carriers; carrier < own->carriers + own->n_carriers; carrier++)
            carrier->picture =
                g_memdup2(carrier->picture, sizeof(float) * dv_explanation_count_picture(self, k));
    }
    return self;
}

DvExplanation *dv_explanation_ref(DvExplanation *explanation)
{
    return g_atomic_rc_box_acquire(explanation);
}

static void clear(gpointer data)
{
    DvExplanation *self = data;
    for (DvReasons *own = self->models; own < self->models + self->suite->n_models; own++) {
        g_free(own->looks[DV_AT_SEED]);
        g_free(own->looks[DV_AT_INPUT]);
        g_free(own->changes);
        g_free(own->attribution);
        for (int i = 0; i < own->n_carriers; i++)
            g_free(own->carriers[i].picture);
    }
    for (DvEnd end = 0; end < DV_N_ENDS; end++)
        dv_input_clear(&self->inputs[end]);
    dv_suite_unref(self->suite);
}

void dv_explanation_unref(DvExplanation *explanation)
{
    g_atomic_rc_box_release_full(explanation, clear);
}
