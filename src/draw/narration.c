#include "draw/narration.h"

#include "draw/narration-maxplore.h"
#include "draw/narration-values.h"
#include "search/strategy/strategy.h"

static const char *get_answer(const DvAscent *ascent, int model)
{
    return ascent->suite->classes[ascent->answers[model].class];
}

/* "LeNet-1 says 3, LeNet-4 says 8" */
static char *list_answers(const DvAscent *ascent)
{
    GString *text = g_string_new(NULL);
    for (int k = 0; k < ascent->suite->n_models; k++) {
        g_string_append(text, k > 0 ? ", " : "");
        g_string_append_printf(text, _("%s says %s"), ascent->suite->models[k].name, get_answer(ascent, k));
    }
    return g_string_free(text, FALSE);
}

static char *describe_split(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    const int dissenter = ascent->dissenter;
    const int other = (dissenter + 1) % suite->n_models;
    const char *name = suite->models[dissenter].name;
    if (!dv_answers_isolate(ascent->answers, suite->n_models, dissenter) ||
        ascent->answers[other].class != ascent->seed_class)
        return list_answers(ascent);
    if (suite->n_models == 2)
        return g_strdup_printf(_("%s now says %s; %s still says %s"), name, get_answer(ascent, dissenter),
                               suite->models[other].name, get_answer(ascent, other));
    return g_strdup_printf(suite->n_models == 3 ? _("%s now says %s; the other two still say %s")
                                                : _("%s now says %s; the others still say %s"),
                           name, get_answer(ascent, dissenter), get_answer(ascent, other));
}

static char *describe_agreement(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    const char *answer = get_answer(ascent, 0);
    if (suite->n_models == 1)
        return list_answers(ascent);
    if (suite->n_models == 2)
        return g_strdup_printf(_("Both models say %s"), answer);
    return g_strdup_printf(suite->n_models == 3 ? _("All three models say %s") : _("All the models say %s"),
                           answer);
}

static char *describe_departure(const DvAscent *ascent)
{
    g_autofree char *answers = describe_agreement(ascent);
    if (ascent->oracle == DV_ORACLE_DISAGREEMENT || ascent->answers[0].class == ascent->seed_class)
        return g_steal_pointer(&answers);
    return g_strdup_printf(ascent->oracle == DV_ORACLE_LABEL ? _("%s, against the label %s")
                                                             : _("%s, where the first answer was %s"),
                           answers, ascent->suite->classes[ascent->seed_class]);
}

static DvNarration narrate_seed(const DvAscent *ascent)
{
    if (ascent->state == DV_ASCENT_ALREADY_DISAGREED &&
        !dv_answers_differ(ascent->answers, ascent->suite->n_models))
        return (DvNarration){
            describe_agreement(ascent),
            g_strdup_printf(_("The seed is labelled %s, so that is wrong already. Go on to the next seed."),
                            ascent->suite->classes[ascent->seed_class])};
    if (ascent->state == DV_ASCENT_ALREADY_DISAGREED) {
        g_autofree char *answers = list_answers(ascent);
        return (DvNarration){
            g_strdup(_("This seed already splits the models")),
            g_strdup_printf(_("%s. There is nothing to search for, so go on to the next seed."), answers)};
    }
    return (DvNarration){
        describe_agreement(ascent),
        g_strdup(ascent->oracle != DV_ORACLE_DISAGREEMENT
                     ? _("Press Play to change this seed, step by step, until that answer is given up.")
                 : ascent->suite->n_models == 1
                     ? _("One model cannot disagree. Set “Until they” to “Change answer”, or give it a twin.")
                     : _("Press Play to change this seed, step by step, until they no longer agree."))};
}

static char *describe_climb(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    const char *target = suite->models[ascent->target].name;
    const DvStrategy strategy = dv_strategy_get(settings);
    if (strategy.narrate)
        return strategy.narrate(ascent);
    if (ascent->oracle != DV_ORACLE_DISAGREEMENT)
        return g_strdup_printf(
            _("Pushing %s away from %s."),
            dv_ascent_pushes_all(ascent, settings) && suite->n_models > 1 ? _("every model") : target,
            suite->classes[ascent->seed_class]);
    if (dv_answers_differ(ascent->answers, suite->n_models))
        return g_strdup(
            dv_answers_are_clear(ascent->answers, suite->n_models, 2 * DV_FINDING_MARGIN)
                ? _("That is no finding yet: these settings stop only when the pushed model stands alone.")
                : _("That is no finding yet: it is too close to hold in other runtimes."));
    if (before->target != DV_UNSET && before->target != ascent->target && settings->target == DV_UNSET)
        return g_strdup_printf(_("%s would not give way, so the search turns to %s."),
                               suite->models[before->target].name, target);
    if (ascent->answers[0].class != ascent->seed_class && suite->n_models > 1)
        return g_strdup(
            _("They changed their minds together, which is no disagreement. Smaller steps may part them."));
    return g_strdup_printf(_("Pushing %s away from %s, while holding the others there."), target,
                           suite->classes[ascent->seed_class]);
}

static char *describe_size(const DvFrame *frame)
{
    const int count = frame->distances.l0;
    if (frame->suite->features && frame->suite->features->listed)
        return g_strdup_printf(ngettext("%d feature added", "%d features added", count), count);
    return g_strdup_printf(frame->suite->features
                               ? ngettext("%d feature changed, at an L2 distance of %.2f",
                                          "%d features changed, at an L2 distance of %.2f", count)
                               : ngettext("%d value changed, at an L2 distance of %.2f",
                                          "%d values changed, at an L2 distance of %.2f", count),
                           count, frame->distances.l2);
}

static char *describe_finding(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    g_autofree char *size = describe_size(frame);
    if (ascent->oracle == DV_ORACLE_SEED)
        return g_strdup_printf(_("A finding against the first answer, %s: %s."),
                               ascent->suite->classes[ascent->seed_class], size);
    if (ascent->label == DV_NO_LABEL)
        return g_strdup_printf(_("A finding: %s."), size);
    return g_strdup_printf(_("A finding: %s. The seed is labelled %s."), size,
                           ascent->suite->classes[ascent->label]);
}

DvNarration dv_narrate(const DvFrame *frame, const DvFrame *before)
{
    static const struct {
        const char *headline, *detail;
    } dead_ends[DV_N_ASCENT_STATES] = {
        [DV_ASCENT_OUT_OF_STEPS] = {N_("The steps ran out"),
                                    N_("Allow more under Advanced and play on, or restart with larger steps "
                                       "or another constraint.")},
        [DV_ASCENT_ZERO_GRADIENT] =
            {N_("The gradient is zero"),
             N_("No direction leads uphill from here. Raise λ1 or λ2, or push another model, and play on.")},
        [DV_ASCENT_BLOCKED] = {N_("The constraint blocks the way"),
                               N_("Nothing that it allows is left to try. Choose another constraint and play "
                                  "on, or go to the next seed.")},
        [DV_ASCENT_LOST_ON_SAVING] =
            {N_("The disagreement did not survive saving"),
             N_("The models split on values that no file can hold. Turn on Valid inputs under Advanced.")},
        [DV_ASCENT_NOT_FINITE] = {N_("A model's output is not a finite number"),
                                  N_("An export keeps this input. If every seed does it, check the model and "
                                     "its “mean” and “std”.")},
    };
    const DvAscent *ascent = frame->ascent;
    if (!dv_settings_use_oracle(&frame->params.settings) && ascent->state != DV_ASCENT_NOT_FINITE &&
        ascent->state != DV_ASCENT_LOST_ON_SAVING)
        return dv_narrate_boundary(frame);
    if (!before && ascent->state != DV_ASCENT_NOT_FINITE)
        return frame->suite->task.regress ? dv_narrate_values(ascent, NULL, &frame->params.settings, NULL)
                                          : narrate_seed(ascent);

    g_auto(DvNarration) told = {0};
    if (dead_ends[ascent->state].headline) {
        told = (DvNarration){g_strdup(_(dead_ends[ascent->state].headline)),
                             g_strdup(_(dead_ends[ascent->state].detail))};
    } else if (frame->suite->task.regress) {
        g_autofree char *size = describe_size(frame);
        told = dv_narrate_values(ascent, before->ascent, &frame->params.settings, size);
    } else {
        told.headline = dv_answers_differ(ascent->answers, ascent->suite->n_models)
                            ? describe_split(ascent)
                            : describe_departure(ascent);
        told.detail = ascent->state == DV_ASCENT_FOUND
                          ? describe_finding(frame)
                          : describe_climb(ascent, before->ascent, &frame->params.settings);
    }
    return (DvNarration){g_strdup_printf(_("Step %d: %s"), ascent->step, told.headline),
                         g_steal_pointer(&told.detail)};
}

DvNarration dv_narrate_drawing(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    return (DvNarration){
        ascent->is_finding           ? g_strdup(_("The models disagree about this drawing"))
        : frame->suite->task.regress ? g_strdup(_("The models agree about this drawing"))
                                     : describe_agreement(ascent),
        g_strdup(_(
            "Draw with the left button; the right one paints black. Use as Seed starts a search from it."))};
}
