#include "draw/narration-phases.h"

#include "draw/predictions.h"
#include "search/constraint/constraint.h"

const char *const dv_phase_labels[DV_N_PHASES] = {N_("Forward"),    N_("Objective"), N_("Gradient"),
                                                  N_("Constraint"), N_("Update"),    N_("Verdict")};

static char *explain(const DvAnatomy *anatomy, DvPhase phase)
{
    const DvAscent *moved = anatomy->moved;
    const int changed = dv_inputs_measure(anatomy->from->ascent->input, moved->input).l0;
    switch (phase) {
    case DV_PHASE_FORWARD:
        return dv_predictions_describe(anatomy->from);
    case DV_PHASE_OBJECTIVE:
        return anatomy->is_weighed && moved->oracle == DV_ORACLE_DISAGREEMENT
                   ? g_strdup_printf(_("One number, which grows as %s parts from the others and as uncovered "
                                       "neurons rise."),
                                     moved->suite->models[moved->target].name)
                   : g_strdup(_("One number, which the step will try to raise."));
    case DV_PHASE_GRADIENT:
        return g_strdup(_(
            "How the objective would change with each value of x. Orange asks for more, and blue for less."));
    case DV_PHASE_CONSTRAINT:
        return g_strjoin(" ", _(dv_constraint_get(moved->suite, &anatomy->params.settings)->sentence),
                         anatomy->is_scaled_by_step
                             ? _("That is rescaled, so that s alone says how far the step goes.")
                             : NULL,
                         NULL);
    default:
        return g_strdup_printf(ngettext("%d value changes. The models' weights never do.",
                                        "%d values change. The models' weights never do.", changed),
                               changed);
    }
}

DvNarration dv_narrate_phase(const DvAnatomy *anatomy, DvPhase phase)
{
    static const char *const headlines[] = {N_("Every model looks at the input"),
                                            N_("The objective is added up"), N_("The gradient points uphill"),
                                            N_("The constraint trims the gradient"),
                                            N_("The input takes one step")};
    const DvAscent *after = anatomy->to->ascent;
    if (phase != DV_PHASE_VERDICT)
        return (DvNarration){
            g_strdup_printf(_("From step %d to %d: %s"), after->step - 1, after->step, _(headlines[phase])),
            explain(anatomy, phase)};

    DvNarration told = dv_narrate_step(anatomy->to, anatomy->from);
    g_autofree char *headline = told.headline;
    told.headline = g_strdup_printf(_("From step %d to %d: %s"), after->step - 1, after->step, headline);
    if (after->state == DV_ASCENT_FOUND && !dv_inputs_equal(after->input, anatomy->moved->input)) {
        g_autofree char *detail = told.detail;
        told.detail = g_strdup_printf(_("%s Only a part of the step was needed."), detail);
    }
    return told;
}
