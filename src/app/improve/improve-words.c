#include "app/improve/improve-words.h"

#include <math.h>

#include "draw/improve-plots.h"

static double get_score(const DvStandings *standings, DvArm arm)
{
    return dv_standings_get(standings, DV_EXAM_HELD_OUT, arm, standings->epochs).mean;
}

/* It names the best of the rivals too if that does as well as the findings. */
static char *compare_arms(const DvStandings *standings, const char *name)
{
    const double sign = standings->regress ? -1 : 1;
    const DvArm rival = sign * get_score(standings, DV_ARM_RANDOM) > sign * get_score(standings, DV_ARM_FGSM)
                            ? DV_ARM_RANDOM
                            : DV_ARM_FGSM;
    g_autofree char *without = dv_standings_format(standings, get_score(standings, DV_ARM_NOTHING));
    g_autofree char *with = dv_standings_format(standings, get_score(standings, DV_ARM_FINDINGS));
    g_autofree char *other = dv_standings_format(standings, get_score(standings, rival));
    if (sign * get_score(standings, rival) >= sign * get_score(standings, DV_ARM_FINDINGS))
        return g_strdup_printf(
            rival == DV_ARM_FGSM
                ? _("On held-out findings, %s has %s with FGSM added, %s with findings and %s with nothing")
                : _("On held-out findings, %s has %s with random inputs added, %s with findings and %s with "
                    "nothing"),
            name, other, with, without);
    return g_strdup_printf(_("On held-out findings, %s has %s with findings added and %s with nothing"), name,
                           with, without);
}

static DvNarration narrate_retraining(const DvImproving *improving)
{
    const DvStandings *standings = improving->standings;
    const int found = improving->findings ? improving->findings->total : 0;
    if (improving->setup->suite->task.tags)
        return (DvNarration){g_strdup(_("That cannot be done yet")),
                             g_strdup(_("Diverge tests models of tags, but cannot train them."))};
    if (!standings && dv_view_model_is_busy(improving->jobs[DV_IMPROVE_RETRAIN]))
        return (DvNarration){g_strdup(_("Gathering the examples…")), g_strdup("")};
    if (!standings)
        return (DvNarration){
            found > 0 ? g_strdup_printf(ngettext("Retrain a model with %d finding",
                                                 "Retrain a model with %d findings", found),
                                        found)
                      : g_strdup(_("Retraining needs findings")),
            g_strdup(found > 0 ? _("They are those on the Findings page. As many random and FGSM inputs get "
                                   "the same chance, and the original is never changed.")
                               : _("Run a campaign on the Findings page, or open a run's folder."))};

    const char *name = improving->setup->suite->models[standings->model].name;
    return (DvNarration){improving->retrained
                             ? compare_arms(standings, name)
                             : g_strdup_printf(dv_view_model_is_busy(improving->jobs[DV_IMPROVE_RETRAIN])
                                                   ? _("Retraining %s…")
                                                   : _("Stopped: there is no new %s"),
                                               name),
                         dv_standings_describe(standings)};
}

static DvNarration narrate_pollution(const DvImproving *improving)
{
    const DvPollution *pollution = improving->pollution;
    if (!pollution)
        return (DvNarration){g_strdup(dv_view_model_is_busy(improving->jobs[DV_IMPROVE_POLLUTION])
                                          ? _("Looking for wrong labels…")
                                          : _("Find mislabelled training samples")),
                             /* xgettext:no-c-format */
                             g_strdup(_("Choose a model that you trust, and the data that the suspect learnt "
                                        "from. Or see it on the digits, with 30% of the 9s labelled 1."))};
    GString *detail = g_string_new(NULL);
    char *const *classes = pollution->suite->classes;
    if (pollution->true_class != DV_UNSET && pollution->given_class != DV_UNSET)
        g_string_printf(detail, _("Most often, a sample labelled %s looks like %s. "),
                        classes[pollution->given_class], classes[pollution->true_class]);
    if (pollution->polluted >= 0)
        g_string_append_printf(detail, _("In this demonstration, on LeNet-5, %d are polluted. "),
                               pollution->polluted);
    g_string_append_printf(
        detail, _("Shown: the likeliest %u, with their scores. The trusted model can be wrong too."),
        improving->suspects->len);
    return (DvNarration){g_strdup_printf(ngettext("%d of %d samples is flagged",
                                                  "%d of %d samples are flagged", pollution->flagged),
                                         pollution->flagged, pollution->examined),
                         g_string_free(detail, FALSE)};
}

DvNarration dv_narrate_improving(const DvImproving *improving)
{
    const char *failure = dv_view_model_get_failure(improving->jobs[improving->shown]);
    if (failure)
        return (DvNarration){g_strdup(_("That cannot be done yet")), g_strdup(failure)};
    return improving->shown == DV_IMPROVE_RETRAIN ? narrate_retraining(improving)
                                                  : narrate_pollution(improving);
}

static char *dup_score(const DvStandings *standings, bool regress, int row, int column)
{
    const char *headings[] = {
        _("Added"), (standings ? standings->regress : regress) ? _("Test error") : _("Test accuracy"),
        _("Held-out findings"), _("A fresh search finds")};
    const DvArm arm = MAX(row - 2, 0);
    if (row == 0 || column == 0)
        return g_strdup(row == 0 ? headings[column] : row == 1 ? _("Before") : _(dv_arm_labels[arm]));
    if (!standings)
        return g_strdup("–");
    if (column > DV_N_EXAMS)
        return dv_fresh_search_format(row == 1 ? standings->before : standings->after[arm]);
    return dv_standings_format(
        standings, dv_standings_get(standings, column - 1, arm, row == 1 ? 0 : standings->epochs).mean);
}

static char *dup_detection(const DvPollution *pollution, int row, int column)
{
    const char *headings[] = {_("Score"), _("Precision"), _("Recall"),
                              _("Found, flagging as many as are polluted")};
    if (row == 0 || column == 0)
        return g_strdup(row == 0 ? headings[column] : _(dv_suspicion_labels[row - 1]));
    const DvDetection detection = pollution ? pollution->detections[row - 1] : (DvDetection){NAN, NAN, NAN};
    const double value = column == 1 ? detection.precision : column == 2 ? detection.recall : detection.found;
    return isnan(value) ? g_strdup("–") : g_strdup_printf("%.1f%%", 100 * value);
}

char *dv_improving_dup_cell(const DvImproving *improving, DvImprovement task, int row, int column)
{
    if (task == DV_IMPROVE_RETRAIN)
        return row <= DV_N_ARMS + 1
                   ? dup_score(improving->standings, improving->setup->suite->task.regress, row, column)
                   : NULL;
    return row <= DV_N_SUSPICIONS ? dup_detection(improving->pollution, row, column) : NULL;
}
