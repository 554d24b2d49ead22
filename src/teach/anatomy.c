#include "teach/anatomy.h"

#include "search/constraint.h"
#include "search/objective.h"

const char *const dv_phase_names[DV_N_PHASES + 1] = {"forward",    "objective", "gradient",
                                                     "constraint", "update",    "verdict"};

/* The objective is linear in λ1 and λ2, so the search's own code gives its parts. */
static bool weigh(DvAnatomy *anatomy, DvRunner *runner, GError **error)
{
    const DvSuite *suite = runner->suite;
    g_auto(DvActivationReader) reader = {.runner = runner};
    g_autofree DvTerm *room = g_new(DvTerm, dv_objective_count_terms(suite));
    g_autofree float *scratch = dv_neurons_new(suite);
    DvSettings settings = anatomy->params.settings;
    settings.lambda1 = 1;
    for (int k = 0; k < suite->n_models; k++) {
        double values[2];
        for (int with_neuron = 0; with_neuron < 2; with_neuron++) {
            DvAscent probe = *anatomy->moved; /* Only its objective is written to */
            probe.objective = 0;
            settings.lambda2 = with_neuron;
            if (!dv_objective_write_terms(&probe, &settings, &reader, k, &(DvTerms){room, 0}, scratch, error))
                return false;
            values[with_neuron] = probe.objective;
        }
        anatomy->shares[k] =
            (DvShare){values[0], values[1] - values[0],
                      k == anatomy->moved->target || dv_ascent_pushes_all(anatomy->moved, &settings)};
    }
    return true;
}

static void move(DvAnatomy *anatomy)
{
    DvAscent *moved = anatomy->moved;
    const DvSettings *settings = &anatomy->params.settings;
    const DvFeatures *features = moved->suite->features;
    const int size = dv_shape_size(moved->suite->input);
    g_autofree double *scratch = g_new0(double, dv_constraint_count_scratch(moved->suite));
    for (int i = 0; i < size; i++)
        anatomy->gradient[i] = isfinite(anatomy->gradient[i]) ? anatomy->gradient[i] : 0;
    g_autofree float *spent = g_memdup2(anatomy->gradient, sizeof(float) * size);
    dv_constraint_move(moved, settings, spent, scratch);
    dv_constraint_make_input(moved, settings, 1, settings->valid_inputs);

    for (int i = 0; i < size; i++) {
        const double unit = features && features->all[i].deviation > 0 ? features->all[i].deviation : 1;
        anatomy->gradient[i] *= (float)unit;
        anatomy->stride[i] = (float)(!features          ? moved->change[i] - moved->previous[i]
                                     : features->listed ? dv_vector_get(moved->vector, i) -
                                                              dv_vector_get(anatomy->from->ascent->vector, i)
                                                        : (moved->drift[i] - moved->drift[size + i]) / unit);
    }
}

DvAnatomy *dv_anatomy_new(DvExplorer *explorer, DvFrame *from, DvFrame *to, const DvStepParams *params,
                          GError **error)
{
    const int size = dv_shape_size(from->suite->input);
    g_autoptr(DvAnatomy) anatomy = g_new(DvAnatomy, 1);
    *anatomy = (DvAnatomy){dv_frame_ref(from), .params = to ? to->params : *params,
                           .gradient = g_new(float, size), .stride = g_new(float, size)};
    const DvSettings *settings = &anatomy->params.settings;
    anatomy->is_weighed =
        settings->baseline == DV_BASELINE_NONE && dv_settings_get_oracle(settings) != DV_ORACLE_BOUNDARY;

    /* A replayed step pushed the neurons of its record, which need not be those that would be drawn now. */
    DvRunner *runner = NULL;
    anatomy->moved =
        dv_explorer_compute_gradient(explorer, from, &anatomy->params, to ? to->ascent->neuron_targets : NULL,
                                     &runner, anatomy->gradient, error);
    if (!anatomy->moved || (anatomy->is_weighed && !weigh(anatomy, runner, error)))
        return NULL;
    move(anatomy);
    anatomy->to = to ? dv_frame_ref(to) : dv_explorer_step(explorer, from, params, error);
    return anatomy->to ? g_steal_pointer(&anatomy) : NULL;
}

void dv_anatomy_free(DvAnatomy *anatomy)
{
    g_clear_pointer(&anatomy->moved, dv_ascent_free);
    g_clear_pointer(&anatomy->to, dv_frame_unref);
    dv_frame_unref(anatomy->from);
    g_free(anatomy->gradient);
    g_free(anatomy->stride);
    g_free(anatomy);
}

double dv_anatomy_sum_scores(const DvAnatomy *anatomy)
{
    double sum = 0;
    for (int k = 0; k < anatomy->from->suite->n_models; k++)
        sum += anatomy->shares[k].score * (anatomy->shares[k].pushed ? anatomy->params.settings.lambda1 : 1);
    return sum;
}

double dv_anatomy_sum_neurons(const DvAnatomy *anatomy)
{
    double sum = 0;
    for (int k = 0; k < anatomy->from->suite->n_models; k++)
        sum += anatomy->shares[k].neuron;
    return sum;
}
