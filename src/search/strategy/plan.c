#include "search/strategy/plan.h"

#include "search/constraint/constraint.h"
#include "search/strategy/deepxplore.h"

static bool choose_nothing(const DvStepArgs *step, GError **error)
{
    for (int k = 0; k < step->ascent->suite->n_models; k++)
        step->ascent->neuron_targets[k] = (DvNeuronTarget){.neuron = DV_NO_NEURON};
    return true;
}

void dv_plan_take_over(DvStrategy *strategy, DvStrategy own)
{
    *strategy = own;
    strategy->has_plan = true;
    strategy->read_answers = dv_deepxplore_read_answers;
    strategy->choose_neurons = choose_nothing;
}

void dv_plan_set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    defaults->valid_inputs = true;
    defaults->gradient = DV_GRADIENT_MOVABLE;
}

bool dv_plan_check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    const char *name = dv_setting_find("strategy")->choices[settings->strategy];
    if (settings->objective != DV_OBJECTIVE_DEEPXPLORE || settings->baseline != DV_BASELINE_NONE ||
        !settings->valid_inputs)
        return dv_refuse(error,
                         _("“%s” can be changed only under the strategy “ascent”. Leave it out under “%s”."),
                         settings->objective != DV_OBJECTIVE_DEEPXPLORE ? "objective"
                         : settings->valid_inputs                       ? "baseline"
                                                                        : "valid-inputs",
                         name);
    const int least = 4 * suite->n_models;
    return settings->passes >= least ||
           dv_refuse(error, _("The strategy “%s” needs a budget. Give “passes” a number of at least %d."),
                     name, least);
}

bool dv_plan_is_finding(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    if (ascent->asked != dv_model_set_of_all(ascent->suite))
        return false;
    const bool is_clear = dv_task_get_piece(ascent->suite)->is_clear_finding(ascent, step->settings);
    ascent->fell_short |= ascent->is_finding && !is_clear && step->settings->margin > 0;
    return is_clear;
}

double dv_distances_get(DvDistances distances, DvDistanceNorm norm)
{
    return norm == DV_NORM_L2 ? distances.l2 : norm == DV_NORM_LINF ? distances.linf : distances.l0;
}

bool dv_distances_are_less(DvDistances a, DvDistances b, DvDistanceNorm norm)
{
    const double more = dv_distances_get(b, norm) - dv_distances_get(a, norm);
    return more != 0 ? more > 0 : a.l2 < b.l2;
}

double dv_norm_get_scale(DvDistanceNorm norm, const DvSuite *suite)
{
    return norm == DV_NORM_LINF && !suite->features ? 255 : 1;
}

/* A strategy that begins anew has no state until it is back at the seed. */
char *dv_plan_announce(const DvAscent *ascent)
{
    return ascent->blocks[DV_SLOT_STRATEGY].kind
               ? dv_strategy_get(dv_ascent_get_settings(ascent)).announce(ascent)
               : g_strdup(_("Back at the seed, to begin anew"));
}

char *dv_plan_describe_budget(const DvSettings *settings)
{
    GString *text = g_string_new(NULL);
    g_string_printf(text, _("The budget for each seed is %d passes"), settings->passes);
    if (settings->max_l2 > 0)
        g_string_append_printf(text, _(", within an L2 distance of %g"), settings->max_l2);
    if (settings->max_linf > 0)
        g_string_append_printf(text, _(", within an L∞ distance of %g"), settings->max_linf);
    if (settings->max_l2 == 0 && settings->max_linf == 0 && !dv_constraint_get_chosen(settings)->is_unbounded)
        g_string_append(text, _(", within the constraint's own limits"));
    g_string_append(text, _("."));
    return g_string_free(text, FALSE);
}

/* A step of all the models takes a pass of each. Most steps of a race move several lanes, each with one
 * model. */
int dv_plan_guess_steps(const DvSettings *settings, const DvSuite *suite)
{
    const DvStrategy strategy = dv_strategy_get(settings);
    const int steps = settings->passes / suite->n_models;
    return !strategy.has_plan ? settings->max_steps : strategy.is_news ? steps * 21 / 20 : MAX(steps, 30);
}
