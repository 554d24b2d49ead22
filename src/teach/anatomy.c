#include "teach/anatomy.h"

#include "search/constraint/constraint.h"
#include "search/step.h"
#include "search/strategy/strategy.h"
#include "settings/relevance.h"

const char *const dv_phase_names[DV_N_PHASES + 1] = {"forward",    "objective", "gradient",
                                                     "constraint", "update",    "verdict"};

/* The objective is linear in λ1 and λ2, so the strategy's own terms give its parts. */
static bool weigh(DvAnatomy *anatomy, DvStepArgs step, GError **error)
{
    const DvStrategy strategy = dv_strategy_get(step.settings);
    g_autoptr(GArray) terms = g_array_new(false, false, sizeof(DvTerm));
    DvSettings settings = *step.settings;
    settings.lambda1 = settings.lambda2 = 1;
    step.settings = &settings;
    for (int k = 0; k < step.ascent->suite->n_models; k++) {
        DvTermList score = {k, .terms = terms};
        DvTermList neuron = score;
        strategy.add_difference(&step, &score);
        if (!strategy.add_coverage(&step, &neuron, error))
            return false;
        const bool pushed = dv_ascent_pushes(step.ascent, &settings, k);
        anatomy->shares[k] = (DvShare){score.value, neuron.value, pushed};
        anatomy->scores += anatomy->shares[k].score * (pushed ? anatomy->params.settings.lambda1 : 1);
        anatomy->neurons += neuron.value;
    }
    return true;
}

static void move(DvAnatomy *anatomy, DvStepArgs step)
{
    const DvConstraintPiece *constraint = dv_constraint_get(step.ascent->suite, step.settings);
    const DvFeatures *features = step.ascent->suite->features;
    for (int i = 0; i < step.size; i++) {
        step.gradient[i] = isfinite(step.gradient[i]) ? step.gradient[i] : 0;
        anatomy->gradient[i] = step.gradient[i] * (features ? (float)features->all[i].deviation : 1);
    }
    step.stays = true;
    dv_step_apply(step);
    constraint->measure_step(step.ascent, anatomy->stride);
}

DvAnatomy *dv_anatomy_new(DvExplorer *explorer, DvFrame *from, DvFrame *to, const DvStepParams *params,
                          GError **error)
{
    const int size = dv_shape_size(from->suite->input);
    g_autoptr(DvAnatomy) anatomy = g_new(DvAnatomy, 1);
    *anatomy = (DvAnatomy){dv_frame_ref(from), .params = to ? to->params : *params,
                           .gradient = g_new(float, size), .stride = g_new(float, size)};
    anatomy->is_weighed = dv_setting_matters(dv_setting_find("lambda1"), &anatomy->params.settings);
    anatomy->is_scaled_by_step = dv_setting_matters(dv_setting_find("step"), &anatomy->params.settings) &&
                                 !from->suite->features &&
                                 !dv_constraint_get(from->suite, &anatomy->params.settings)->image_model;

    /* A replayed step pushed the neurons of its record, which need not be those that would be drawn now. */
    DvStepArgs step;
    if (!dv_explorer_compute_gradient(explorer, from, &anatomy->params, to ? to->ascent : NULL, &step, error))
        return NULL;
    anatomy->moved = step.ascent;
    if (anatomy->is_weighed && !weigh(anatomy, step, error))
        return NULL;
    move(anatomy, step);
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
