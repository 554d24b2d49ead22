#include "draw/narration-values.h"

#include "search/task/values.h"

#include <math.h>

static char *describe_values(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    const DvGap *gap = dv_values_get_gap(ascent);
    const int dissenter = ascent->dissenter;
    const int farthest = dv_gap_find_farthest(gap, ascent->answers, dissenter);
    const bool alone = ascent->oracle == DV_ORACLE_DISAGREEMENT && suite->n_models == 1;
    g_autofree char *widest = dv_task_format(&suite->task, dv_gap_measure(gap, ascent->answers));
    g_autofree char *value = dv_task_format(&suite->task, ascent->answers[0].value);
    if (alone || (ascent->oracle == DV_ORACLE_SEED && ascent->step == 0))
        return g_strdup_printf(_("%s says %s"), suite->models[0].name, value);
    if (ascent->oracle != DV_ORACLE_DISAGREEMENT || ascent->is_finding)
        return dv_narrate_offset(
            &suite->task, suite->models[dissenter].name, dv_gap_get_offset(gap, ascent->answers, dissenter),
            ascent->oracle == DV_ORACLE_DISAGREEMENT ? suite->models[farthest].name
                                                     : dv_narrate_reference(ascent->oracle));
    return g_strdup_printf(suite->task.steering ? _("The models steer within %s of each other")
                                                : _("The models are within %s of each other"),
                           widest);
}

static char *describe_way(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    g_autofree char *gap = dv_task_format(&suite->task, dv_values_get_gap(ascent)->gap);
    if (ascent->state == DV_ASCENT_ALREADY_DISAGREED)
        return g_strdup_printf(_("That is more than %s already. Go on to the next seed, or widen the gap."),
                               gap);
    if (!before && ascent->oracle == DV_ORACLE_DISAGREEMENT && suite->n_models == 1)
        return g_strdup(
            _("One model cannot disagree. Set “Until they” to “Change answer”, or give it a twin."));
    if (!before)
        return g_strdup_printf(_("Press Play to change this seed, step by step, until the gap is over %s."),
                               gap);
    if (dv_gap_measure(dv_values_get_gap(ascent), ascent->answers) > dv_values_get_gap(ascent)->gap)
        return g_strdup(
            _("That is no finding yet: it is too close to the gap, or these settings ask for more."));
    return g_strdup_printf(_("Pushing %s away from %s, until the gap is over %s."),
                           dv_ascent_pushes_all(ascent, settings) && suite->n_models > 1
                               ? _("every model")
                               : suite->models[ascent->target].name,
                           dv_narrate_reference(ascent->oracle), gap);
}

DvNarration dv_narrate_values(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings,
                              const char *size)
{
    g_autofree char *truth = dv_task_format(&ascent->suite->task, ascent->truth);
    if (ascent->state != DV_ASCENT_FOUND)
        return (DvNarration){describe_values(ascent), describe_way(ascent, before, settings)};
    return (DvNarration){
        describe_values(ascent),
        isnan(ascent->truth)
            ? g_strdup_printf(_("A finding: %s."), size)
            : g_strdup_printf(_("A finding: %s. The seed's true value is %s."), size, truth)};
}
