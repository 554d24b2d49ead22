#include "draw/narration.h"

#include <math.h>

#include "draw/narration-plans.h"
#include "search/constraint/constraint.h"
#include "search/strategy/maxplore-target.h"
#include "search/strategy/strategy.h"
#include "search/task/tags.h"
#include "search/task/values.h"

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

const char *dv_narrate_reference(const DvTask *task, DvOracle oracle)
{
    return oracle == DV_ORACLE_LABEL  ? task->steering ? _("the true course") : _("the true value")
            : oracle == DV_ORACLE_SEED ? _("its first answer")
                                      : _("the others");
}

char *dv_narrate_tag(const char *const *answers, const int *classes, int n_models, const char *name,
                     int dissenter, DvOracle oracle)
{
    const bool gives = dv_answer_gives_tag(classes[dissenter]);
    const char *tag = answers[dv_tag_get_answer(dv_answer_get_tag(classes[dissenter]), true)];
    int alike = 0;
    for (int k = 0; k < n_models; k++)
        alike += classes[k] == classes[dissenter];
    if (oracle != DV_ORACLE_DISAGREEMENT)
        return g_strdup_printf(gives ? _("%s has added the tag %s") : _("%s has dropped the tag %s"),
                               alike == n_models && n_models > 1 ? _("Every model") : name, tag);
    if (alike > 1)
        return g_strdup_printf(_("%d of the %d models give the tag %s"), gives ? alike : n_models - alike,
                               n_models, tag);
    return g_strdup_printf(gives ? ngettext("%s gives the tag %s; the other does not",
                                            "%s gives the tag %s; the others do not", n_models - 1)
                                 : ngettext("%s denies the tag %s; the other gives it",
                                            "%s denies the tag %s; the others give it", n_models - 1),
                           name, tag);
}

static const char *name_pushed(const DvAscent *ascent, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    return dv_ascent_pushes_all(ascent, settings) && suite->n_models > 1 ? _("every model")
                                                                         : suite->models[ascent->target].name;
}

/* ---- Classes, and the tag in question ---- */

#define MOST_TAGS 4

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

static char *describe_tag(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    int classes[DV_MAX_MODELS] = {0};
    for (int k = 0; k < suite->n_models; k++)
        classes[k] = ascent->answers[k].class;
    return dv_narrate_tag((const char *const *)suite->classes, classes, suite->n_models,
                          suite->models[ascent->dissenter].name, ascent->dissenter, ascent->oracle);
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

/* Models that agree on tags do so on all of them. */
static char *name_common_answer(const DvAscent *ascent)
{
    if (!ascent->suite->task.tags)
        return g_strdup(get_answer(ascent, 0));
    g_autofree DvTagSets *sets = dv_tags_dup_sets(ascent);
    return dv_tag_sets_describe(sets, 0, (const char *const *)ascent->suite->classes, MOST_TAGS);
}

static char *describe_agreement(const DvAscent *ascent)
{
    const DvSuite *suite = ascent->suite;
    g_autofree char *answer = name_common_answer(ascent);
    if (suite->n_models == 1)
        return g_strdup_printf(_("%s says %s"), suite->models[0].name, answer);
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

static char *describe_push(const DvAscent *ascent, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    const char *pushed = name_pushed(ascent, settings);
    const bool holds = ascent->oracle == DV_ORACLE_DISAGREEMENT;
    const int rival = dv_ascent_get_rival(ascent, settings);
    if (!suite->task.tags && rival != DV_UNSET && rival != ascent->seed_class)
        return g_strdup_printf(holds ? _("Pushing %s toward %s, while holding the others.")
                                     : _("Pushing %s toward %s."),
                               pushed, suite->classes[rival]);
    if (!suite->task.tags)
        return g_strdup_printf(holds ? _("Pushing %s away from %s, while holding the others there.")
                                     : _("Pushing %s away from %s."),
                               pushed, suite->classes[ascent->seed_class]);
    return g_strdup_printf(dv_answer_gives_tag(ascent->seed_class) ? _("Pushing %s to drop the tag %s.")
                                                                   : _("Pushing %s to add the tag %s."),
                           pushed, suite->classes[dv_tag_get_answer(dv_tags_get_in_question(ascent), true)]);
}

static char *describe_climb(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    const char *target = suite->models[ascent->target].name;
    const DvStrategy strategy = dv_strategy_get(settings);
    if (strategy.narrate)
        return strategy.narrate(ascent);
    if (ascent->oracle != DV_ORACLE_DISAGREEMENT)
        return describe_push(ascent, settings);
    if (ascent->is_finding && dv_ascent_insists(ascent, settings) &&
        ascent->dissenter_says != dv_ascent_get_rival(ascent, settings))
        return g_strdup_printf(_("That is no finding yet: only %s counts."),
                               suite->classes[dv_ascent_get_rival(ascent, settings)]);
    if (ascent->is_finding && settings->margin > 0 &&
        !dv_answers_are_clear(ascent->answers, suite->n_models, (float)settings->margin))
        return g_strdup_printf(_("That is no finding yet: every model must be sure, with a lead of %g."),
                               settings->margin);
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
    return describe_push(ascent, settings);
}

/* ---- Values ---- */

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
    if (ascent->oracle == DV_ORACLE_DISAGREEMENT && ascent->is_finding && !isnan(ascent->truth))
        return dv_narrate_offset(&suite->task, suite->models[ascent->blamed].name,
                                 ascent->answers[ascent->blamed].value - ascent->truth,
                                 dv_narrate_reference(&suite->task, DV_ORACLE_LABEL));
    if (ascent->oracle != DV_ORACLE_DISAGREEMENT || ascent->is_finding)
        return dv_narrate_offset(
            &suite->task, suite->models[dissenter].name, dv_gap_get_offset(gap, ascent->answers, dissenter),
            ascent->oracle == DV_ORACLE_DISAGREEMENT ? suite->models[farthest].name
                                                     : dv_narrate_reference(&suite->task, ascent->oracle));
    return g_strdup_printf(suite->task.steering ? _("The models steer within %s of each other")
                                                : _("The models are within %s of each other"),
                           widest);
}

static char *describe_way(const DvAscent *ascent, const DvAscent *before, const DvSettings *settings)
{
    const DvSuite *suite = ascent->suite;
    const double margin = ascent->state == DV_ASCENT_ALREADY_DISAGREED ? 0 : settings->margin;
    g_autofree char *gap = dv_task_format(&suite->task, dv_values_get_gap(ascent)->gap * (1 + margin));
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
                           name_pushed(ascent, settings), dv_narrate_reference(&suite->task, ascent->oracle),
                           gap);
}

/* ---- Boundary cases ---- */

static char *name_target(const DvFrame *frame)
{
    const DvMaxploreTarget *target = dv_maxplore_target_peek(frame->ascent);
    g_autofree char *map =
        dv_narrate_neuron(frame->suite, target->model, target->layer->first_neuron + target->channel);
    if (dv_shape_positions(target->layer->shape) == 1)
        return g_steal_pointer(&map);
    const div_t place = div(target->positions[0], target->layer->shape.width);
    return target->asked >= 0 ? g_strdup_printf(_("%s, at column %d, row %d"), map, place.rem, place.quot)
                              : g_strdup_printf(_("%s, its largest %d"), map, target->count);
}

/* -1 unless the frame has counted that. */
static gint64 count_later(const DvFrame *frame)
{
    const DvMaxploreTarget *target = dv_maxplore_target_peek(frame->ascent);
    const DvTally *hits = dv_tally_under(frame->ascent->hits, DV_RULE_SNAC_BY_ELEMENT);
    const DvLayers *layers = frame->suite->models[target->model].layers;
    gint64 count = 0;
    for (const DvLayer *layer = target->layer + 1; hits && layer < layers->layers + layers->n_layers; layer++)
        count += dv_tally_count_in_layer(hits, target->model, layer);
    return hits ? count : -1;
}

static DvNarration narrate_boundary(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    const DvMaxploreTarget *target = dv_maxplore_target_peek(ascent);
    g_autofree char *name = name_target(frame);
    g_autofree char *standing =
        target->count > 1
            ? g_strdup_printf(ngettext("%d of the %d elements is above its training range",
                                       "%d of the %d elements are above their training range", target->past),
                              target->past, target->count)
            : g_strdup_printf(target->past > 0
                                  ? _("The element is at %.3g, above its training range of %.3g to %.3g")
                                  : _("The element is at %.3g; its training range is %.3g to %.3g"),
                              target->value, target->range.low, target->range.high);
    if (ascent->step == 0)
        return (DvNarration){
            g_steal_pointer(&standing),
            g_strdup_printf(_("Press Play to push %s. A click on a feature map chooses another."), name)};

    GString *detail = g_string_new(NULL);
    g_string_printf(detail,
                    ascent->state == DV_ASCENT_FOUND ? _("A boundary case of %s.")
                    : dv_ascent_has_ended(ascent)
                        ? _("No boundary case of %s: allow more or larger steps, or another constraint.")
                        : _("Pushing %s."),
                    name);
    const int later = (int)MIN(count_later(frame), G_MAXINT);
    if (later > 0)
        g_string_append_printf(detail,
                               ngettext(" In later layers, %d element is above its own.",
                                        " In later layers, %d elements are above theirs.", later),
                               later);
    return (DvNarration){g_steal_pointer(&standing), g_string_free(detail, FALSE)};
}

/* ---- Any step ---- */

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
    if (ascent->suite->task.regress && ascent->oracle == DV_ORACLE_DISAGREEMENT) {
        g_autofree char *widest =
            dv_task_format(&ascent->suite->task, dv_gap_measure(dv_values_get_gap(ascent), ascent->answers));
        return g_strdup_printf(_("A finding, with the models %s apart: %s."), widest, size);
    }
    if (ascent->suite->task.regress)
        return g_strdup_printf(_("A finding: %s."), size);
    if (ascent->oracle == DV_ORACLE_SEED && !ascent->suite->task.tags)
        return g_strdup_printf(_("A finding against the first answer, %s: %s."),
                               ascent->suite->classes[ascent->seed_class], size);
    if (ascent->label == DV_NO_LABEL)
        return g_strdup_printf(_("A finding: %s."), size);
    return g_strdup_printf(_("A finding: %s. The seed is labelled %s."), size,
                           ascent->suite->classes[ascent->label]);
}

static char *invite_further(const DvFrame *frame)
{
    g_autofree char *finding = describe_finding(frame);
    return g_strjoin(" ", finding,
                     dv_frame_can_go_further(frame, &frame->params) ? _("Step on for a surer one.") : NULL,
                     NULL);
}

static char *describe_answers(const DvAscent *ascent)
{
    if (ascent->suite->task.tags)
        return ascent->is_finding ? describe_tag(ascent) : describe_agreement(ascent);
    return ascent->suite->task.regress                                   ? describe_values(ascent)
           : dv_answers_differ(ascent->answers, ascent->suite->n_models) ? describe_split(ascent)
                                                                         : describe_departure(ascent);
}

static DvNarration narrate_start(const DvAscent *ascent, const DvSettings *settings)
{
    DvNarration told = ascent->suite->task.regress
                           ? (DvNarration){describe_values(ascent), describe_way(ascent, NULL, settings)}
                           : narrate_seed(ascent);
    const bool can_begin = !dv_ascent_has_ended(ascent) &&
                           (ascent->suite->n_models > 1 || ascent->oracle != DV_ORACLE_DISAGREEMENT);
    const char *goal = dv_ascent_insists(ascent, settings)
                           ? ascent->suite->classes[dv_ascent_get_rival(ascent, settings)]
                           : NULL;
    char *detail =
        ascent->state == DV_ASCENT_NOTHING_LEFT
            ? g_strdup(
                  _("That is the class to turn it into already. Choose another, or go to the next seed."))
        : can_begin && dv_strategy_get(settings).invitation ? dv_narrate_invitation(settings)
        : can_begin && goal
            ? g_strdup_printf(_("Press Play to change this seed, step by step, until a model says %s."), goal)
            : NULL;
    if (detail) {
        g_free(told.detail);
        told.detail = detail;
    }
    return told;
}

DvNarration dv_narrate_step(const DvFrame *frame, const DvFrame *before)
{
    static const struct {
        const char *headline, *detail;
    } dead_ends[DV_N_ASCENT_STATES] = {
        [DV_ASCENT_OUT_OF_STEPS] = {N_("The steps ran out"),
                                    N_("Allow more under Advanced and play on, or restart with larger steps "
                                       "or another constraint.")},
        [DV_ASCENT_OUT_OF_PASSES] = {N_("The passes ran out with nothing new"),
                                     N_("Allow more passes or a larger change, or go to the next seed.")},
        [DV_ASCENT_NOTHING_LEFT] = {N_("Nothing new is left to seek from this seed"),
                                    N_("Earlier findings show all that it can reach. Go to the next seed.")},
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
    const DvSettings *settings = before ? dv_ascent_get_settings(ascent) : &frame->params.settings;
    const bool regress = frame->suite->task.regress;
    if (!dv_settings_use_oracle(settings) && ascent->state != DV_ASCENT_NOT_FINITE &&
        ascent->state != DV_ASCENT_LOST_ON_SAVING)
        return narrate_boundary(frame);
    if (!before && ascent->state != DV_ASCENT_NOT_FINITE)
        return narrate_start(ascent, settings);

    g_autofree char *answers = describe_answers(ascent);
    g_auto(DvNarration) told = {0};
    if (before && dv_strategy_get(settings).has_plan)
        told.headline = dv_narrate_plan(frame, answers, &told.detail);
    if (told.headline) {
        /* The plan has said it. */
    } else if (ascent->fell_short &&
               (ascent->state == DV_ASCENT_OUT_OF_STEPS || ascent->state == DV_ASCENT_BLOCKED ||
                (ascent->state == DV_ASCENT_OUT_OF_PASSES && !dv_strategy_get(settings).is_news))) {
        told = (DvNarration){
            g_strdup(_("The search passed a disagreement, but never reached the margin")),
            g_strdup(dv_strategy_get(settings).has_plan
                         ? _("Lower the margin or allow more passes, and play on.")
                         : _("Lower the margin, or give the search more steps or less λ2, and play on."))};
    } else if (dead_ends[ascent->state].headline) {
        told = (DvNarration){g_strdup(_(dead_ends[ascent->state].headline)),
                             g_strdup(_(dead_ends[ascent->state].detail))};
    } else {
        told.headline = g_steal_pointer(&answers);
        told.detail = ascent->state == DV_ASCENT_FOUND ? invite_further(frame)
                      : dv_constraint_announce(ascent)
                          ? g_strdup(dv_constraint_announce(ascent))
                          : (regress ? describe_way : describe_climb)(ascent, before->ascent, settings);
    }
    return (DvNarration){g_steal_pointer(&told.headline), g_steal_pointer(&told.detail)};
}

DvNarration dv_narrate(const DvFrame *frame, const DvFrame *before)
{
    g_auto(DvNarration) told = dv_narrate_step(frame, before);
    return (DvNarration){before || frame->ascent->state == DV_ASCENT_NOT_FINITE
                             ? g_strdup_printf(_("Step %d: %s"), frame->ascent->step, told.headline)
                             : g_steal_pointer(&told.headline),
                         g_steal_pointer(&told.detail)};
}

char *dv_narrate_answers(const DvAscent *ascent)
{
    return dv_answers_find_not_finite(ascent->answers, ascent->suite->n_models) != DV_UNSET
               ? g_strdup(_("A model's output is not a finite number"))
               : describe_answers(ascent);
}

DvNarration dv_narrate_drawing(const DvFrame *frame)
{
    const DvAscent *ascent = frame->ascent;
    return (DvNarration){
        ascent->state == DV_ASCENT_NOT_FINITE ? g_strdup(_("A model's output is not a finite number"))
        : ascent->is_finding                  ? g_strdup(_("The models disagree about this drawing"))
        : frame->suite->task.regress          ? g_strdup(_("The models agree about this drawing"))
                                              : describe_agreement(ascent),
        g_strdup(_(
            "Draw with the left button; the right one paints black. Use as Seed starts a search from it."))};
}
