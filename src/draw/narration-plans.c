#include "draw/narration-plans.h"

#include "search/kept.h"
#include "search/strategy/plan.h"

char *dv_narrate_invitation(const DvSettings *settings)
{
    g_autofree char *budget = dv_plan_describe_budget(settings);
    return g_strjoin(" ", _(dv_strategy_get(settings).invitation), budget, NULL);
}

static void append_standing(GString *text, const DvAscent *ascent, const DvSettings *settings)
{
    const int kept = dv_kept_count(ascent);
    const DvDistanceNorm norm = settings->norm;
    if (kept > 0)
        g_string_append_printf(text, ngettext(" %d finding is kept.", " %d findings are kept.", kept), kept);
    if (ascent->smallest > 0)
        g_string_append_printf(text, _(" The smallest finding so far is at %.3g."),
                               dv_norm_get_scale(norm, ascent->suite) * ascent->smallest);
    g_string_append_printf(text, _(" Passes: %d of %d."), (ascent->half_passes - ascent->budget_start) / 2,
                           settings->passes);
}

static const char *explain_end(const DvAscent *ascent)
{
    return dv_kept_are_full(ascent) ? _("That is as many as one seed may keep. The Findings page has them.")
           : ascent->state == DV_ASCENT_OUT_OF_PASSES
               ? _("The budget is spent. The Findings page has them, and the next seed seeks what is still "
                   "missing.")
               : _("Nothing is left to try from here. The Findings page has them, and the next seed seeks "
                   "what is still missing.");
}

char *dv_narrate_plan(const DvFrame *frame, const char *answers, char **detail)
{
    const DvAscent *ascent = frame->ascent;
    const int kept = dv_kept_count(ascent);
    if (dv_ascent_has_ended(ascent)) {
        if (kept == 0 || ascent->state == DV_ASCENT_NOT_FINITE || ascent->state == DV_ASCENT_FOUND)
            return NULL;
        *detail = g_strdup(explain_end(ascent));
        return g_strdup_printf(ngettext("%d finding from one seed", "%d findings from one seed", kept), kept);
    }
    GString *text = g_string_new(NULL);
    g_string_printf(text, ascent->is_kept ? _("Kept: %s.") : _("%s."), answers);
    append_standing(text, ascent, dv_ascent_get_settings(ascent));
    *detail = g_string_free(text, FALSE);
    return dv_plan_announce(ascent);
}
