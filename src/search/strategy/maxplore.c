/* MaXplore's three objectives push elements of one feature map. One and Top-k seek a boundary case, in which
 * those are above their training range. Multi-Top-k is DeepXplore's ascent, with them in the neurons' place.
 */
#include <math.h>

#include "coverage/profile.h"
#include "search/strategy/deepxplore.h"
#include "search/strategy/maxplore-target.h"
#include "search/strategy/neuron-target.h"
#include "search/strategy/walk-back.h"

#define BOUNDARY_CASE "boundary"

/* ---- All three ---- */

static bool choose_model(const DvStepArgs *step, GError **error)
{
    const DvMaxploreTarget *target = dv_maxplore_target_take(step, error);
    if (target)
        dv_deepxplore_set_target(step->ascent, target->model);
    return target != NULL;
}

static void add_elements(const DvStepArgs *step, DvTermList *list, double weight)
{
    const DvMaxploreTarget *target = dv_maxplore_target_peek(step->ascent);
    if (list->model != target->model)
        return;
    const int node = step->settings->before_activation ? target->layer->before : target->layer->node;
    for (int i = 0; weight > 0 && i < target->count; i++)
        dv_terms_add(list, node, target->channel, target->positions[i], weight);
    list->value += weight * target->pushed;
}

static void describe(const DvAscent *ascent, cJSON *record)
{
    cJSON_AddItemToObject(record, "focus", dv_maxplore_target_to_json(dv_maxplore_target_peek(ascent)));
}

/* The paper's own values, with its step as a share of the range. `guided` keeps its gradient, and so its
 * step. */
static void take_defaults(DvSettings *defaults, DvPreset preset, const DvSuite *suite, double step)
{
    defaults->target = 0;
    if (suite->training.path) {
        defaults->criterion = DV_CRITERION_SNAC;
        defaults->unit = DV_UNIT_ELEMENT;
    }
    if (preset == DV_PRESET_GUIDED || preset == DV_PRESET_CONFIDENT || suite->features)
        return;
    defaults->gradient = DV_GRADIENT_RAW;
    defaults->score = DV_SCORE_LOGIT;
    defaults->step = step * (preset == DV_PRESET_PAPER ? 255 : 1);
}

/* ---- One and Top-k ---- */

/* The answers decide nothing here. They are only shown against those for the seed. */
static bool read_answers(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    const DvTaskPiece *task = dv_task_get_piece(ascent->suite);
    const DvMaxploreTarget *target = dv_maxplore_target_take(step, error);
    if (!target)
        return false;
    if (ascent->state == DV_ASCENT_NEW) {
        ascent->kind = BOUNDARY_CASE;
        ascent->oracle = DV_ORACLE_SEED;
        task->begin(ascent, target->model);
    }
    task->read_answers(step);
    ascent->is_finding = false;
    ascent->blamed = ascent->dissenter = target->model;
    return true;
}

/* They take all their steps, and only then look at where those have led. */
static DvAscentState judge(const DvStepArgs *step)
{
    const DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const DvMaxploreTarget *target = dv_maxplore_target_peek(ascent);
    const bool is_past = target->past > 0 && target->value > target->first;
    if (ascent->state == DV_ASCENT_SAVING)
        return is_past && !dv_ascent_is_blank(ascent) ? DV_ASCENT_FOUND : DV_ASCENT_LOST_ON_SAVING;
    if (ascent->state == DV_ASCENT_NEW || (ascent->step < settings->max_steps && ascent->stuck_moves == 0))
        return DV_ASCENT_CLIMBING;
    if (is_past)
        return settings->valid_inputs ? DV_ASCENT_FOUND : DV_ASCENT_SAVING;
    return ascent->stuck_moves > 0 ? DV_ASCENT_BLOCKED : DV_ASCENT_OUT_OF_STEPS;
}

static float choose_end(DvAscent *ascent)
{
    return 1;
}

static bool add_elements_alone(const DvStepArgs *step, DvTermList *list, GError **error)
{
    add_elements(step, list, 1);
    return true;
}

/* Even after a move that was stuck, the next pass judges where the input has got to. */
static bool go_on(const DvStrategy *strategy, const DvStepArgs *step, DvMove move)
{
    return true;
}

static bool check(const DvClaim *claim, GError **error)
{
    DvMaxploreTarget recorded;
    if (!dv_maxplore_target_from_json(&recorded, cJSON_GetObjectItemCaseSensitive(claim->record, "focus"),
                                      claim->suite, error) ||
        !dv_activations_get_ranges(claim->reader, recorded.model, recorded.layer, DV_UNIT_ELEMENT, error))
        return false;
    DvMaxploreTarget target = recorded;
    if (!dv_maxplore_target_measure(&target, DV_FINDING_MARGIN, claim->reader, error))
        return false;
    if (!(fabsf(target.value - recorded.value) <= DV_FINDING_MARGIN * MAX(fabsf(target.value), 1)))
        return dv_refuse(error, _("%s gives %g, where %g is recorded."), target.layer->name, target.value,
                         recorded.value);
    return target.past > 0 || dv_refuse(error, _("None of its elements is above its training range."));
}

static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    take_defaults(defaults, chosen->preset, suite, 0.05);
    defaults->max_steps = 10;
}

/* They differ only in which elements they choose. */
#define BOUNDARY_STRATEGY(own_setting)                                                                       \
    {                                                                                                        \
        .piece = {.reads = DV_NAMES("layer", "channel", own_setting, "before-activation if baseline=none"),  \
                  .finding_kind = BOUNDARY_CASE,                                                             \
                  .needs_element_profile = true,                                                             \
                  .set_defaults = set_defaults,                                                              \
                  .check_fit = dv_maxplore_target_check_fit,                                                 \
                  .fit = dv_maxplore_target_fit},                                                            \
        .read_answers = read_answers, .judge = judge, .choose_point = choose_end,                            \
        .choose_model = choose_model, .choose_neurons = dv_neuron_targets_keep_pinned,                       \
        .add_coverage = add_elements_alone, .go_on = go_on, .describe = describe, .check = check,            \
        .objective_sentence =                                                                                \
            N_("MaXplore's objective is the sum of the chosen elements, and nothing else."),                 \
    }

const DvStrategy dv_one_strategy = BOUNDARY_STRATEGY("element");
const DvStrategy dv_top_k_strategy = BOUNDARY_STRATEGY("top-k");

/* ---- Multi-Top-k ---- */

static bool read_both(const DvStepArgs *step, GError **error)
{
    return dv_maxplore_target_take(step, error) && dv_deepxplore_read_answers(step, error);
}

static bool add_coverage(const DvStepArgs *step, DvTermList *list, GError **error)
{
    add_elements(step, list, step->settings->lambda2);
    return dv_neuron_targets_add_terms(step, list, error);
}

static void set_multi_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    take_defaults(defaults, chosen->preset, suite, 0.15);
    defaults->lambda1 = 1.5;
    defaults->lambda2 = 1;
    defaults->max_steps = 25;
}

static void fit_both(DvSettings *settings, const DvSuite *suite)
{
    dv_deepxplore_fit(settings, suite);
    dv_maxplore_target_fit(settings, suite);
}

const DvStrategy dv_multi_top_k_strategy = {
    .piece = {.reads = DV_NAMES(DV_DIFFERENCE_SETTINGS, "layer", "channel", "top-k",
                                "before-activation if baseline=none lambda2!=0"),
              .set_defaults = set_multi_defaults,
              .check_fit = dv_maxplore_target_check_fit,
              .fit = fit_both},
    .read_answers = read_both,
    .judge = dv_walk_judge,
    .choose_point = dv_walk_choose_point,
    .choose_model = choose_model,
    .choose_neurons = dv_neuron_targets_keep_pinned,
    .add_difference = dv_deepxplore_add_difference,
    .add_coverage = add_coverage,
    .go_on = dv_deepxplore_go_on,
    .describe = describe,
};
