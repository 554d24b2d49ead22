#include "search/stepper.h"

#include <math.h>

#include "search/constraint.h"
#include "search/objective.h"
#include "search/walk-back.h"

/* The search asks for twice the margin that a finding needs, so that rounding elsewhere cannot take it below.
 */
#define SEARCH_MARGIN (2 * DV_FINDING_MARGIN)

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
    for (int k = 0; k < DV_MAX_MODELS; k++)
        g_free(stepper->terms[k].terms);
    g_free(stepper);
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

static bool is_split(const DvAscent *ascent, const DvSettings *settings)
{
    const int n_models = ascent->suite->n_models;
    if (ascent->suite->task.regress)
        return dv_gap_is_split(&ascent->gap, ascent->answers, settings->stop, ascent->target,
                               SEARCH_MARGIN) &&
               dv_answers_are_clear(ascent->answers, n_models, 0);
    int left = 0;
    for (int k = 0; k < n_models; k++)
        left += ascent->answers[k].class != ascent->seed_class;
    bool differ = dv_ascent_pushes_all(ascent, settings) ? left == n_models : dv_ascent_is_astray(ascent);
    if (settings->stop == DV_STOP_TARGET)
        differ = ascent->oracle == DV_ORACLE_DISAGREEMENT
                     ? dv_answers_isolate(ascent->answers, n_models, ascent->target)
                     : ascent->answers[ascent->target].class != ascent->seed_class;
    return differ && dv_answers_are_clear(ascent->answers, n_models, SEARCH_MARGIN);
}

static bool is_blank(const DvAscent *ascent)
{
    if (ascent->suite->features)
        return false;
    for (int i = 1; i < dv_shape_size(ascent->suite->input); i++)
        if (ascent->input[i] != ascent->input[0])
            return false;
    return true;
}

static DvAscentState after_split(const DvSettings *settings)
{
    return settings->valid_inputs ? DV_ASCENT_FOUND : DV_ASCENT_SAVING;
}

static DvAscentState judge_seed(DvAscent *ascent)
{
    const int n_models = ascent->suite->n_models;
    dv_walk_note_agreement(ascent, 0);
    if (!dv_answers_are_clear(ascent->answers, n_models, 0))
        return DV_ASCENT_NOT_FINITE;
    return dv_ascent_is_astray(ascent) ? DV_ASCENT_ALREADY_DISAGREED : DV_ASCENT_CLIMBING;
}

static DvAscentState climb_on(DvAscent *ascent, const DvSettings *settings)
{
    ascent->parting = false;
    dv_walk_note_agreement(ascent, 0);
    return ascent->step >= settings->max_steps ? DV_ASCENT_OUT_OF_STEPS : DV_ASCENT_CLIMBING;
}

static DvAscentState judge_step(DvAscent *ascent, const DvSettings *settings)
{
    if (!dv_answers_are_clear(ascent->answers, ascent->suite->n_models, 0))
        return DV_ASCENT_NOT_FINITE;
    const bool split = is_split(ascent, settings);
    ascent->probes = 0;
    ascent->parting = !split && settings->walk_back && dv_walk_crossed_together(ascent);
    if (!split && !ascent->parting)
        return climb_on(ascent, settings);
    dv_walk_note_split(ascent, 1);
    return ascent->parting || (settings->walk_back && !dv_walk_is_done(ascent)) ? DV_ASCENT_WALKING_BACK
                                                                                : after_split(settings);
}

/* The walk ends only on a look that saw the split, so the answers and neurons are always the finding's own.
 */
static DvAscentState judge_probe(DvAscent *ascent, const DvSettings *settings)
{
    const bool split = is_split(ascent, settings);
    if (!split && ascent->parting) {
        dv_walk_narrow(ascent);
        return ascent->probe_at < 1 ? DV_ASCENT_WALKING_BACK : climb_on(ascent, settings);
    }
    ascent->parting = false;
    /* A split that the card saw may be none on the CPU, if the models have moved there since. */
    if (!split && ascent->probe_at >= ascent->differs_at)
        return DV_ASCENT_LOST_ON_SAVING;
    if (!split) {
        dv_walk_note_agreement(ascent, ascent->probe_at);
        return DV_ASCENT_WALKING_BACK;
    }
    dv_walk_note_split(ascent, ascent->probe_at);
    return dv_walk_is_done(ascent) ? after_split(settings) : DV_ASCENT_WALKING_BACK;
}

static DvAscentState judge(DvAscent *ascent, const DvSettings *settings)
{
    /* Once the models have split, the step is finished under the settings that it was taken with. */
    const DvSettings *of_step = dv_ascent_get_settings(ascent);
    switch (ascent->state) {
    case DV_ASCENT_NEW:
        return judge_seed(ascent);
    case DV_ASCENT_CLIMBING:
        return judge_step(ascent, settings);
    case DV_ASCENT_WALKING_BACK:
        return judge_probe(ascent, of_step);
    case DV_ASCENT_SAVING:
        return is_split(ascent, of_step) && !is_blank(ascent) ? DV_ASCENT_FOUND : DV_ASCENT_LOST_ON_SAVING;
    default:
        return ascent->state;
    }
}

bool dv_stepper_revisit(DvStepper *stepper, DvAscent *const *ascents, int count, GError **error)
{
    for (int i = 0; i < count; i++)
        dv_input_expand(dv_ascent_get_input(ascents[i]), dv_runner_get_input(stepper->runner, i));
    return dv_runner_forward(stepper->runner, count, stepper->cancellable, error);
}

static void read_values(DvAscent *ascent, const DvSettings *settings)
{
    if (ascent->state == DV_ASCENT_NEW) {
        ascent->oracle =
            settings->oracle == DV_ORACLE_LABEL && isnan(ascent->truth) ? DV_ORACLE_SEED : settings->oracle;
        ascent->gap = dv_gap_begin(ascent->suite->n_models, ascent->oracle, ascent->answers, ascent->truth);
        ascent->lean = 2 * dv_random_below(&ascent->random, 2) - 1;
    }
    if (ascent->state <= DV_ASCENT_CLIMBING)
        dv_gap_take_settings(&ascent->gap, settings);
    for (int k = 0; k < ascent->suite->n_models; k++)
        ascent->seed_leads[k] = dv_gap_get_lead(&ascent->gap, ascent->answers, k, SEARCH_MARGIN);
}

static void read_answers(DvAscent *ascent, const DvSettings *settings, const DvRunner *runner, int item)
{
    const DvSuite *suite = runner->suite;
    dv_runner_get_answers(runner, item, ascent->answers);
    if (suite->task.regress) {
        read_values(ascent, settings);
        return;
    }
    if (ascent->state == DV_ASCENT_NEW) {
        const int dissenter = dv_answers_find_dissenter(ascent->answers, suite->n_models, DV_UNSET, DV_UNSET);
        ascent->oracle = settings->oracle == DV_ORACLE_LABEL && ascent->label == DV_NO_LABEL
                             ? DV_ORACLE_SEED
                             : settings->oracle;
        ascent->seed_class = ascent->oracle == DV_ORACLE_LABEL
                                 ? ascent->label
                                 : ascent->answers[(dissenter + 1) % suite->n_models].class;
    }
    for (int k = 0; k < suite->n_models; k++) {
        const DvAnswer *answer = &ascent->answers[k];
        const float *logits = dv_runner_get_logits(runner, item, k);
        const float behind = logits[ascent->seed_class] - logits[answer->class];
        ascent->seed_confidence[k] = isnan(answer->margin) ? 0 : answer->confidence * expf(behind);
        ascent->seed_leads[k] = answer->class == ascent->seed_class ? answer->margin : behind;
    }
}

bool dv_stepper_look(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                     GError **error)
{
    if (!dv_stepper_revisit(stepper, ascents, count, error))
        return false;
    for (int i = 0; i < count; i++) {
        read_answers(ascents[i], settings, stepper->runner, i);
        ascents[i]->state = judge(ascents[i], settings);
        if (ascents[i]->state != DV_ASCENT_WALKING_BACK)
            dv_neurons_measure(stepper->runner, i, ascents[i]->neurons);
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
    if (settings->target != DV_UNSET)
        set_target(ascent, settings->target);
    else if (ascent->target == DV_UNSET)
        set_target(ascent, dv_random_below(&ascent->random, ascent->suite->n_models));
}

bool dv_stepper_steer(DvStepper *stepper, DvAscent *const *ascents, int count, const DvSettings *settings,
                      const DvCoverage *coverage, GError **error)
{
    for (int i = 0; i < count; i++) {
        if (ascents[i]->state != DV_ASCENT_CLIMBING)
            continue;
        note_settings(ascents[i], settings);
        choose_target(ascents[i], settings);
        dv_objective_aim(ascents[i], settings, coverage, stepper->candidates);
        ascents[i]->objective = 0;
    }

    if (settings->baseline == DV_BASELINE_RANDOM) {
        for (int i = 0; i < count; i++)
            for (gsize v = 0; ascents[i]->state == DV_ASCENT_CLIMBING && v < stepper->size; v++)
                stepper->gradients[stepper->size * i + v] = dv_random_between(&ascents[i]->random, -1, 1);
        return true;
    }

    DvRunner *runner = stepper->runner;
    for (int k = 0; k < runner->suite->n_models; k++) {
        DvTerms *own = &stepper->terms[k];
        own->count = 0;
        for (int i = 0; i < count; i++)
            if (ascents[i]->state == DV_ASCENT_CLIMBING)
                own->count += dv_objective_write_terms(ascents[i], settings, runner, i, k,
                                                       own->terms + own->count, stepper->neuron_scratch);
    }
    for (int i = 0; i < count; i++)
        stepper->windows[i] = dv_constraint_get_window(ascents[i], settings);
    return dv_runner_backward(runner, stepper->terms,
                              (DvGradients){stepper->gradients, .windows = stepper->windows},
                              stepper->cancellable, error);
}

/* Random steps have no target, and to start them afresh would only weaken the baseline. */
static bool may_retarget(const DvAscent *ascent, const DvSettings *settings)
{
    return settings->baseline == DV_BASELINE_NONE && settings->patience > 0 && settings->target == DV_UNSET &&
           ascent->suite->n_models > 1 && !dv_ascent_pushes_all(ascent, settings);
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
    if (move == DV_MOVE_EXHAUSTED ||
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
    if (!dv_stepper_steer(stepper, ascents, count, settings, coverage, error))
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
