#include "search/stepper.h"

#include <math.h>

#include "search/constraint.h"
#include "search/corpus.h"
#include "search/judge.h"
#include "search/neuron-target.h"
#include "search/objective.h"
#include "search/walk-back.h"

/* A step makes progress if it takes this share off the target's lowest margin so far. */
#define PROGRESS 0.01F

struct DvStepper {
    DvRunner *runner;
    GCancellable *cancellable;
    gsize size; /* Of one input */
    float *gradients, *neuron_scratch;
    int *candidates;
    double *constraint_scratch;
    DvTerms terms[DV_MAX_MODELS];
    DvRect *windows;
    bool whole_gradients;
    DvActivationReader reader;
};

DvStepper *dv_stepper_new(const DvRunner *runner, int capacity, int threads, GCancellable *cancellable,
                          GError **error)
{
    g_autoptr(DvRunner) fork = dv_runner_fork(runner, capacity, error);
    if (!fork || !dv_runner_set_threads(fork, threads, error))
        return NULL;

    const DvSuite *suite = runner->suite;
    DvStepper *stepper = g_new0(DvStepper, 1);
    stepper->runner = g_steal_pointer(&fork);
    stepper->cancellable = cancellable;
    stepper->reader = (DvActivationReader){stepper->runner, .cancellable = cancellable};
    stepper->size = dv_shape_size(suite->input);
    stepper->gradients = g_new0(float, stepper->size *capacity);
    stepper->windows = g_new0(DvRect, capacity);
    stepper->neuron_scratch = dv_neurons_new(suite);
    stepper->candidates = g_new0(int, suite->n_neurons);
    stepper->constraint_scratch = g_new0(double, dv_constraint_count_scratch(suite));
    for (int k = 0; k < suite->n_models; k++)
        stepper->terms[k].terms = g_new0(DvTerm, (gsize)capacity * dv_objective_count_terms(suite));
    return stepper;
}

void dv_stepper_free(DvStepper *stepper)
{
    dv_runner_free(stepper->runner);
    g_free(stepper->gradients);
    g_free(stepper->neuron_scratch);
    g_free(stepper->constraint_scratch);
    g_free(stepper->candidates);
    g_free(stepper->windows);
    dv_activation_reader_clear(&stepper->reader);
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_free(stepper->terms[k].terms);
    g_free(stepper);
}

void dv_stepper_want_whole_gradients(DvStepper *stepper, bool wanted)
{
    stepper->whole_gradients = wanted;
}

const float *dv_stepper_get_gradient(const DvStepper *stepper, int item)
{
    return stepper->gradients + stepper->size * item;
}

DvRunner *dv_stepper_get_runner(const DvStepper *stepper)
{
    return stepper->runner;
}

/* ---- Looking ---- */

bool dv_stepper_revisit(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error)
{
    for (int i = 0; i < count; i++)
        dv_input_expand(dv_ascent_get_input(ascents[i]), dv_runner_get_input(stepper->runner, i));
    return dv_runner_forward(stepper->runner, count, stepper->cancellable, error);
}

static DvActivationReader *reader_item(DvStepper *stepper, int item)
{
    stepper->reader.item = item;
    return &stepper->reader;
}

static bool take_focus(DvStepper *stepper, DvAscent *ascent, int item, const DvSettings *settings,
                       GError **error)
{
    return dv_maxplore_target_take(&ascent->focus, settings, (gint64)ascent->seed_index + ascent->attempt,
                                   reader_item(stepper, item), error);
}

static bool prepare(const DvStepper *stepper, const DvSettings *settings, GError **error)
{
    return dv_settings_are_prepared(settings, stepper->runner->suite) ||
           dv_settings_prepare(
               settings, stepper->runner,
               &(DvRunContext){(int)g_get_num_processors(), .cancellable = stepper->cancellable}, error);
}

bool dv_stepper_count_hits(DvStepper *stepper, DvAscent *ascent, int item, const DvSettings *settings,
                           GError **error)
{
    return dv_ascent_count_hits(ascent, dv_settings_get_coverage_rule(settings), reader_item(stepper, item),
                                error);
}

bool dv_stepper_evaluate(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                         GError **error)
{
    if (!prepare(stepper, settings, error) || !dv_stepper_revisit(stepper, ascents, count, error))
        return false;
    for (int i = 0; i < count; i++) {
        DvAscent *ascent = ascents[i];
        if (!take_focus(stepper, ascent, i, settings, error))
            return false;
        dv_judge(ascent, settings, stepper->runner, i);
        if (ascent->state != DV_ASCENT_WALKING_BACK)
            dv_neurons_measure(stepper->runner, i, ascent->neurons);
        if (dv_ascent_has_ended(ascent) && !dv_stepper_count_hits(stepper, ascent, i, settings, error))
            return false;
    }
    return true;
}

/* ---- Moving ---- */

static void note_settings(DvAscent *ascent, const DvSettings *settings)
{
    const DvSettings *before = dv_ascent_get_settings(ascent);
    if (before && dv_settings_equal(before, settings))
        return;
    if (before)
        dv_constraint_adapt(ascent, before, settings);
    g_ptr_array_set_size(ascent->corpus, 0);
    g_clear_pointer(&ascent->heading, g_bytes_unref);
    const DvSettingsEntry entry = {ascent->step + 1, *settings};
    g_array_append_val(ascent->settings_log, entry);
}

static void set_target(DvAscent *ascent, int target)
{
    if (target == ascent->target)
        return;
    ascent->target = target;
    ascent->lowest_margin = G_MAXFLOAT;
    ascent->idle_steps = 0;
}

static void choose_target(DvAscent *ascent, const DvSettings *settings)
{
    if (ascent->focus.layer)
        set_target(ascent, ascent->focus.model);
    else if (settings->target != DV_UNSET)
        set_target(ascent, settings->target);
    else if (ascent->target == DV_UNSET)
        set_target(ascent, dv_random_below(&ascent->random, ascent->suite->n_models));
}

static void roll_dice(DvStepper *stepper, DvAscent *ascent, int item, const DvSettings *settings)
{
    if (settings->baseline == DV_BASELINE_FUZZ)
        dv_corpus_turn(ascent, settings, stepper->runner, item);
    for (gsize v = 0; v < stepper->size; v++)
        stepper->gradients[stepper->size * item + v] = dv_random_between(&ascent->random, -1, 1);
}

/* FGSM takes one gradient, and keeps to it. */
static void keep_heading(DvStepper *stepper, DvAscent *ascent, int item)
{
    float *gradient = stepper->gradients + stepper->size * item;
    if (ascent->heading)
        memcpy(gradient, g_bytes_get_data(ascent->heading, NULL), sizeof(float) * stepper->size);
    else
        ascent->heading = g_bytes_new(gradient, sizeof(float) * stepper->size);
}

static bool take_gradients(DvStepper *stepper, DvAscent *const *ascents, int count,
                           const DvSettings *settings, GError **error)
{
    DvRunner *runner = stepper->runner;
    for (int k = 0; k < runner->suite->n_models; k++) {
        stepper->terms[k].count = 0;
        for (int i = 0; i < count; i++)
            if (ascents[i]->state == DV_ASCENT_CLIMBING && !ascents[i]->heading &&
                !dv_objective_write_terms(ascents[i], settings, reader_item(stepper, i), k,
                                          &stepper->terms[k], stepper->neuron_scratch, error))
                return false;
    }
    for (int i = 0; i < count; i++)
        stepper->windows[i] =
            stepper->whole_gradients ? (DvRect){0} : dv_constraint_get_window(ascents[i], settings);
    if (!dv_runner_backward(runner, stepper->terms,
                            (DvGradients){stepper->gradients, .windows = stepper->windows},
                            stepper->cancellable, error))
        return false;
    for (int i = 0; settings->baseline == DV_BASELINE_FGSM && i < count; i++)
        if (ascents[i]->state == DV_ASCENT_CLIMBING)
            keep_heading(stepper, ascents[i], i);
    return true;
}

bool dv_stepper_compute_gradient(DvStepper *stepper, DvAscent *const *ascents, int count,
                                 const DvSettings *settings, const DvCoverage *coverage, GError **error)
{
    const bool by_chance = settings->baseline == DV_BASELINE_RANDOM || settings->baseline == DV_BASELINE_FUZZ;
    if (!prepare(stepper, settings, error))
        return false;
    for (int i = 0; i < count; i++) {
        DvAscent *ascent = ascents[i];
        if (ascent->state != DV_ASCENT_CLIMBING)
            continue;
        note_settings(ascent, settings);
        if (!take_focus(stepper, ascent, i, settings, error))
            return false;
        choose_target(ascent, settings);
        if (!dv_neuron_targets_choose(ascent, settings, coverage, reader_item(stepper, i),
                                      stepper->candidates, error))
            return false;
        ascent->objective = 0;
        if (by_chance)
            roll_dice(stepper, ascent, i, settings);
    }
    return by_chance || take_gradients(stepper, ascents, count, settings, error);
}

/* To start a baseline afresh would only weaken it. */
static bool may_retarget(const DvAscent *ascent, const DvSettings *settings)
{
    return settings->baseline == DV_BASELINE_NONE && settings->patience > 0 && settings->target == DV_UNSET &&
           !ascent->focus.layer && ascent->suite->n_models > 1 && !dv_ascent_pushes_all(ascent, settings);
}

static bool has_stalled(DvAscent *ascent, const DvSettings *settings, const float *target_logits)
{
    const float margin = dv_objective_get_margin(ascent, settings, target_logits, ascent->target);
    const bool progress = margin < ascent->lowest_margin - PROGRESS * fabsf(ascent->lowest_margin);
    ascent->idle_steps = progress ? 0 : ascent->idle_steps + 1;
    if (progress)
        ascent->lowest_margin = margin;
    return may_retarget(ascent, settings) && ascent->idle_steps >= settings->patience;
}

/* Whether a gradient has a direction. One that is not finite is set to zero. */
static bool has_direction(float *gradient, gsize size)
{
    int nonzero = 0;
    int broken = 0;
    for (gsize i = 0; i < size; i++) {
        nonzero |= gradient[i] != 0;
        broken |= !(fabsf(gradient[i]) <= G_MAXFLOAT);
    }
    if (broken)
        memset(gradient, 0, sizeof(float) * size);
    return nonzero && !broken;
}

static void climb(DvStepper *stepper, DvAscent *ascent, int item, const DvSettings *settings)
{
    const int n_models = ascent->suite->n_models;
    float *gradient = stepper->gradients + stepper->size * item;
    const bool flat = !has_direction(gradient, stepper->size);
    const bool stalled =
        has_stalled(ascent, settings, dv_runner_get_logits(stepper->runner, item, ascent->target));
    const DvMove move = dv_constraint_move(ascent, settings, gradient, stepper->constraint_scratch);

    ascent->step++;
    ascent->stuck_targets = move == DV_MOVE_STUCK ? ascent->stuck_targets + 1 : 0;
    if (ascent->oracle == DV_ORACLE_BOUNDARY) {
        ascent->stuck_targets = move != DV_MOVE_MADE; /* The next look judges where it has got to */
        ascent->differs_at = 1;
    } else if (move == DV_MOVE_EXHAUSTED ||
               ascent->stuck_targets >= (may_retarget(ascent, settings) ? n_models : 1)) {
        ascent->state = flat && move == DV_MOVE_STUCK ? DV_ASCENT_ZERO_GRADIENT : DV_ASCENT_BLOCKED;
    } else if (stalled || move == DV_MOVE_STUCK) {
        set_target(ascent, (ascent->target + 1) % n_models);
        dv_constraint_retry(ascent, settings);
    }
    dv_constraint_make_input(ascent, settings, 1, settings->valid_inputs);
}

static void walk_back(DvAscent *ascent)
{
    const DvSettings *settings = dv_ascent_get_settings(ascent);
    ascent->probe_at = dv_walk_choose_probe(ascent);
    ascent->back_steps++;
    ascent->probes++;
    dv_constraint_make_input(ascent, settings, ascent->probe_at, settings->valid_inputs);
}

bool dv_stepper_move(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                     const DvCoverage *coverage, GError **error)
{
    if (!dv_stepper_compute_gradient(stepper, ascents, count, settings, coverage, error))
        return false;

    for (int i = 0; i < count; i++) {
        DvAscent *ascent = ascents[i];
        if (ascent->state == DV_ASCENT_CLIMBING)
            climb(stepper, ascent, i, settings);
        else if (ascent->state == DV_ASCENT_WALKING_BACK)
            walk_back(ascent);
        else if (ascent->state == DV_ASCENT_SAVING)
            dv_constraint_make_input(ascent, dv_ascent_get_settings(ascent), ascent->differs_at, true);
    }
    return true;
}

bool dv_stepper_finish(DvStepper *stepper, DvAscent *ascent, const DvSettings *settings,
                       const DvCoverage *coverage, GError **error)
{
    while (!dv_ascent_has_ended(ascent))
        if (!dv_stepper_evaluate(stepper, &ascent, 1, settings, error) ||
            !dv_stepper_move(stepper, &ascent, 1, settings, coverage, error))
            return false;
    return true;
}
