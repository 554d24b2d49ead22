/* Algorithm 1 of DeepXplore (Pei, Cao, Yang and Jana, 2017), with the paper's numbers for its lines:
 *
 *      3  for each seed x:
 *      5      c ← the class that all the models give x
 *      6      d ← one of the models, at random
 *      7      repeat:
 *      8          obj1 ← Σ(k ≠ d) score_k(x, c) − λ1 · score_d(x, c)
 *      9          obj2 ← Σ(k) one neuron of model k that nothing has covered
 *     10          obj ← obj1 + λ2 · obj2
 *     11          grad ← ∂obj / ∂x
 *     13          grad ← the part of grad that the constraint allows
 *     14          x ← x + s · grad
 *     15          if the models disagree on x:
 *     17              keep x,
 *     18              count the neurons that it covers,
 *     19              and go on to the next seed
 *     20      stop once enough neurons are covered
 *
 * Lines 3, 17 and 20 are a campaign's: see campaign/campaign.c. The rest is here. Whatever can be done in
 * more than one way is left to three pieces. The strategy says what to climb and when to stop, the constraint
 * says how the input may change, and the task, which the strategy asks, says what the models' answers mean.
 */
#include "search/step.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/kept.h"
#include "search/strategy/strategy.h"

/* Line 7. The forward pass that judges one step also gives the gradient for the next. */
bool dv_step_until_end(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings,
                       const DvCoverage *coverage, GError **error)
{
    while (!dv_ascent_has_ended(ascent))
        if (!dv_step_evaluate(stepper, &ascent, 1, settings, error) ||
            !dv_step_move(stepper, &ascent, 1, settings, coverage, error))
            return false;
    return true;
}

/* ---- Lines 5, 15 and 18: what the models make of x ---- */

/* A step that is being looked at again is finished under the settings that it was taken with. */
static const DvSettings *get_settings_in_force(const DvAscent *ascent, const DvSettings *settings)
{
    const bool looks_back = ascent->state > DV_ASCENT_CLIMBING && !dv_ascent_has_ended(ascent);
    return looks_back ? dv_ascent_get_settings(ascent) : settings;
}

/* Beyond the paper: a budget of passes. A step takes the gradient, and then has the models look at the
 * result.
 */
static bool can_afford_step(const DvAscent *ascent, const DvSettings *settings, const DvStrategy *strategy)
{
    const int each = 2 + strategy->parts_gradients + !settings->valid_inputs;
    return strategy->has_plan || dv_ascent_count_left(ascent, settings) >= each * ascent->suite->n_models;
}

static bool are_finite(const DvAscent *ascent)
{
    for (int k = 0; k < ascent->suite->n_models; k++)
        if (ascent->asked >> k & 1 && !dv_answer_is_finite(ascent->answers[k]))
            return false;
    return true;
}

static bool evaluate(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    const DvStrategy strategy = dv_strategy_get(step->settings);
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    DvRunner *runner = step->reader->runner;
    const bool had_ended = dv_ascent_has_ended(ascent);

    /* Line 5, if x is still the seed: the answers settle c. */
    if (ascent->state == DV_ASCENT_NEW)
        memcpy(ascent->seed_answers, ascent->answers, sizeof ascent->answers);
    if (!strategy.read_answers(step, error))
        return false;

    /* Line 15. An answer that is not a number is no disagreement. */
    ascent->is_finding &= are_finite(ascent);
    ascent->is_kept = false;
    if (!had_ended) {
        ascent->half_passes += __builtin_popcount(ascent->asked);
        ascent->state = are_finite(ascent) ? strategy.judge(step) : DV_ASCENT_NOT_FINITE;
    }
    if (ascent->state == DV_ASCENT_CLIMBING && !can_afford_step(ascent, step->settings, &strategy))
        ascent->state = DV_ASCENT_OUT_OF_PASSES;

    /* Line 18. The neurons of an input that is no finding yet serve line 9. */
    if (ascent->state != DV_ASCENT_WALKING_BACK && runner->asked == dv_model_set_of_all(ascent->suite))
        dv_neurons_measure(runner, step->reader->item, ascent->neurons);

    /* Line 17, for a strategy that goes on with the same seed. */
    if (strategy.consider && !had_ended && are_finite(ascent) && !strategy.consider(step, error))
        return false;
    if ((dv_ascent_has_ended(ascent) || ascent->is_kept) &&
        !dv_ascent_count_hits(ascent, rule, step->reader, error))
        return false;
    if (ascent->is_kept)
        dv_kept_add(ascent);
    return true;
}

/* A strategy may ask one model first, and the others only if its answer calls for that. So does one that is
 * not finite, since the ascent ends there. */
static bool ask_models(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                       GError **error)
{
    DvRunner *runner = dv_stepper_get_runner(stepper);
    const DvModelSet all = dv_model_set_of_all(runner->suite);
    if (!dv_stepper_forward(stepper, ascents, count, error))
        return false;
    for (int i = 0; i < count; i++) {
        const DvStepArgs step = dv_stepper_get_args(stepper, i, ascents[i], settings, NULL);
        dv_runner_get_answers(runner, i, ascents[i]->answers);
        if (ascents[i]->asked == all ||
            (are_finite(ascents[i]) && !dv_strategy_get(settings).asks_the_rest(&step)))
            continue;
        ascents[i]->asked = all;
        if (!dv_runner_forward_rest(runner, step.reader->cancellable, error))
            return false;
        dv_runner_get_answers(runner, i, ascents[i]->answers);
    }
    return true;
}

bool dv_step_evaluate(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                      GError **error)
{
    bool ok =
        dv_stepper_prepare(stepper, settings, error) && ask_models(stepper, ascents, count, settings, error);
    for (int i = 0; ok && i < count; i++) {
        const DvStepArgs step =
            dv_stepper_get_args(stepper, i, ascents[i], get_settings_in_force(ascents[i], settings), NULL);
        ok = evaluate(&step, error);
    }
    return ok;
}

bool dv_step_resume(DvAscent *ascent, const DvSettings *settings)
{
    const DvStrategy strategy = dv_strategy_get(settings);
    const DvSettings *before = dv_ascent_get_settings(ascent);
    const DvAscentState state = ascent->state;
    const bool gave_up = state == DV_ASCENT_OUT_OF_STEPS || state == DV_ASCENT_ZERO_GRADIENT ||
                         state == DV_ASCENT_BLOCKED || state == DV_ASCENT_OUT_OF_PASSES ||
                         state == DV_ASCENT_NOTHING_LEFT;
    const bool is_too_close = state == DV_ASCENT_FOUND && dv_settings_use_oracle(settings) && before &&
                              dv_settings_use_oracle(before) &&
                              settings->margin > dv_task_get_piece(ascent->suite)->measure_sureness(ascent);
    const bool has_room = strategy.has_plan ? !before || !dv_settings_equal(before, settings)
                                            : ascent->step < settings->max_steps &&
                                                  can_afford_step(ascent, settings, &strategy);
    if ((gave_up || is_too_close) && has_room) {
        ascent->state = DV_ASCENT_CLIMBING;
        ascent->stuck_moves = 0;
        ascent->is_mid_step = false;
    }
    return !dv_ascent_has_ended(ascent);
}

/* ---- Lines 6 to 11: the objective and its gradient ---- */

/* A person may change the settings between two steps. The record keeps each change, for a replay. */
static void note_settings(DvAscent *ascent, const DvSettings *settings)
{
    const DvSettings *before = dv_ascent_get_settings(ascent);
    if (before && dv_settings_equal(before, settings))
        return;
    if (before)
        dv_constraint_adapt(ascent, before, settings);
    dv_block_clear(&ascent->blocks[DV_SLOT_BASELINE]);
    ascent->returns = before && dv_strategy_get(settings).has_plan;
    if (ascent->returns) {
        dv_block_clear(&ascent->blocks[DV_SLOT_STRATEGY]);
        ascent->budget_start = ascent->half_passes;
        ascent->smallest = 0;
    }
    const DvSettingsEntry entry = {ascent->step + 1, *settings};
    g_array_append_val(ascent->settings_log, entry);
}

static bool write_objective(DvStepper *stepper, const DvStrategy *strategy, const DvStepArgs *step,
                            GError **error)
{
    DvAscent *ascent = step->ascent;
    if (!strategy->choose_model(step, error) || /* Line 6 */
        !strategy->choose_neurons(step, error)) /* For line 9 */
        return false;

    ascent->objective = 0;
    for (int k = 0; k < ascent->suite->n_models; k++) {
        DvTermList obj1 = dv_stepper_open_terms(stepper, step->reader->item, k, false);
        DvTermList obj2 = dv_stepper_open_terms(stepper, step->reader->item, k, strategy->parts_gradients);
        const guint terms[] = {obj1.terms->len, obj2.terms->len};
        if (strategy->add_difference)
            strategy->add_difference(step, &obj1);                                 /* Line 8 */
        if (strategy->add_coverage && !strategy->add_coverage(step, &obj2, error)) /* Line 9, times λ2 */
            return false;
        ascent->objective += obj1.value + obj2.value; /* Line 10 */
        ascent->half_passes +=
            (obj1.terms->len > terms[0]) + (obj2.terms != obj1.terms && obj2.terms->len > terms[1]);
    }
    return true;
}

bool dv_step_compute_gradient(DvStepper *stepper, DvAscent *const *ascents, int count,
                              const DvSettings *settings, const DvCoverage *coverage, GError **error)
{
    const DvStrategy strategy = dv_strategy_get(settings);
    if (!dv_stepper_prepare(stepper, settings, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (ascents[i]->state != DV_ASCENT_CLIMBING)
            continue;
        const DvStepArgs step = dv_stepper_get_args(stepper, i, ascents[i], settings, coverage);
        note_settings(ascents[i], settings);
        if (!ascents[i]->returns && !write_objective(stepper, &strategy, &step, error))
            return false;
        dv_stepper_set_window(
            stepper, i, strategy.has_plan ? (DvRect){0} : dv_constraint_get_window(ascents[i], settings));
    }

    /* Line 11, for the whole batch in one backward pass of each model. */
    if (!dv_stepper_backward(stepper, error))
        return false;
    for (int i = 0; strategy.redirect && i < count; i++) {
        const DvStepArgs step = dv_stepper_get_args(stepper, i, ascents[i], settings, coverage);
        if (ascents[i]->state == DV_ASCENT_CLIMBING && !ascents[i]->returns)
            strategy.redirect(&step);
    }
    return true;
}

/* ---- Lines 13 and 14: the move ---- */

/* Whether a gradient has a direction. One that is not finite is set to zero. */
static bool has_direction(float *gradient, int size)
{
    int nonzero = 0;
    int broken = 0;
    for (int i = 0; i < size; i++) {
        nonzero |= gradient[i] != 0;
        broken |= !(fabsf(gradient[i]) <= G_MAXFLOAT);
    }
    if (broken)
        memset(gradient, 0, sizeof(float) * size);
    return nonzero && !broken;
}

static void follow_gradient(DvStepArgs step)
{
    DvAscent *ascent = step.ascent;
    const DvStrategy strategy = dv_strategy_get(step.settings);
    const bool is_flat = !has_direction(step.gradient, step.size);

    /* The constraint rescales the gradient, drops what it does not allow, and adds s times the rest to the
     * change. That stays unrounded, so that small steps add up. */
    step.by_sign = strategy.by_sign;
    const DvMove move =
        (strategy.move ? strategy.move : dv_constraint_get(ascent->suite, step.settings)->move)(&step);
    ascent->stuck_moves = move == DV_MOVE_MADE ? 0 : ascent->stuck_moves + 1;

    /* The paper would go on for ever. A strategy may turn to another model, or give the seed up. */
    if (strategy.go_on && !strategy.go_on(&strategy, &step, move))
        ascent->state = is_flat && move == DV_MOVE_STUCK ? DV_ASCENT_ZERO_GRADIENT : DV_ASCENT_BLOCKED;
}

void dv_step_apply(DvStepArgs step)
{
    DvAscent *ascent = step.ascent;
    const DvSettings *settings = step.settings;
    ascent->step += !ascent->is_mid_step;
    ascent->asked = dv_model_set_of_all(ascent->suite);
    if (ascent->returns) {
        ascent->returns = false;
        dv_block_clear(&ascent->blocks[DV_SLOT_MOMENTUM]);
        dv_constraint_return_to_seed(ascent);
    } else {
        follow_gradient(step);
    }

    /* x is the seed with that change, rounded and clipped as a file would hold it. */
    dv_constraint_get(ascent->suite, settings)->make_input(ascent, settings, 1, settings->valid_inputs);
}

/* Beyond the paper: before it accepts a finding, a strategy may have the models look at an earlier point of
 * the last step, or at the input as it would be saved. */
static void look_back(DvAscent *ascent)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    const float along = dv_strategy_get(settings).choose_point(ascent);
    dv_constraint_get(ascent->suite, settings)
        ->make_input(ascent, settings, along, settings->valid_inputs || ascent->state == DV_ASCENT_SAVING);
}

bool dv_step_move(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                  const DvCoverage *coverage, GError **error)
{
    if (!dv_step_compute_gradient(stepper, ascents, count, settings, coverage, error))
        return false;
    for (int i = 0; i < count; i++) {
        if (ascents[i]->state == DV_ASCENT_CLIMBING)
            dv_step_apply(dv_stepper_get_args(stepper, i, ascents[i], settings, coverage));
        else if (ascents[i]->state != DV_ASCENT_NEW && !dv_ascent_has_ended(ascents[i]))
            look_back(ascents[i]);
    }
    return true;
}
