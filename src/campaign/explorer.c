#include "campaign/explorer.h"

#include <math.h>

#include "base/machine.h"
#include "base/shared.h"
#include "runtime/label-check.h"
#include "search/kept.h"
#include "search/step.h"
#include "search/strategy/strategy.h"

/* A person goes on for long, one input at a time. */
#define EXPECTED_STEPS 1e4

struct DvExplorer {
    DvSuite *suite;
    DvSeeds *seeds;
    DvRunner *runner;
    DvStepper *stepper;
    GCancellable *cancellable;
    DvFrame *evaluated;    /* The frame whose forward pass the stepper holds, or NULL */
    DvStepParams in_force; /* For the last gradient that was asked for by itself */
};

DvExplorer *dv_explorer_open(const char *where, const DvSource *seeds, DvDevice device,
                             GCancellable *cancellable, GError **error)
{
    g_autoptr(DvExplorer) explorer = g_new0(DvExplorer, 1);
    DvSettings settings;
    g_set_object(&explorer->cancellable, cancellable);
    explorer->suite = dv_suite_load(where, error);
    if (!explorer->suite || !dv_settings_resolve(explorer->suite, NULL, &settings, error))
        return NULL;
    explorer->seeds = dv_suite_open_seeds(explorer->suite, seeds, error);
    if (!explorer->seeds || !dv_explorer_move(explorer, device, error))
        return NULL;
    dv_labels_check(explorer->runner, explorer->seeds, cancellable);
    return g_steal_pointer(&explorer);
}

void dv_explorer_unload(DvExplorer *explorer)
{
    g_clear_pointer(&explorer->evaluated, dv_frame_unref);
    g_clear_pointer(&explorer->stepper, dv_stepper_free);
    g_clear_pointer(&explorer->runner, dv_runner_free);
}

bool dv_explorer_move(DvExplorer *explorer, DvDevice device, GError **error)
{
    const int threads = dv_machine_count_cores();
    g_autoptr(DvRunner) runner =
        dv_runner_new(explorer->suite, device, (DvLoad){EXPECTED_STEPS, 1, threads}, 1, error);
    DvStepper *stepper = runner ? dv_stepper_new(runner, 1, threads, explorer->cancellable, error) : NULL;
    if (!stepper)
        return false;
    dv_stepper_ask_all(stepper);
    dv_explorer_unload(explorer);
    explorer->runner = g_steal_pointer(&runner);
    explorer->stepper = stepper;
    return true;
}

void dv_explorer_free(DvExplorer *explorer)
{
    dv_explorer_unload(explorer);
    g_clear_pointer(&explorer->seeds, dv_seeds_unref);
    g_clear_pointer(&explorer->suite, dv_suite_unref);
    g_clear_object(&explorer->cancellable);
    g_free(explorer);
}

DvSuite *dv_explorer_get_suite(const DvExplorer *explorer)
{
    return explorer->suite;
}

DvSeeds *dv_explorer_get_seeds(const DvExplorer *explorer)
{
    return explorer->seeds;
}

void dv_explorer_set_seeds(DvExplorer *explorer, DvSeeds *seeds)
{
    dv_seeds_ref(seeds);
    dv_seeds_unref(explorer->seeds);
    explorer->seeds = seeds;
}

const DvRunner *dv_explorer_get_runner(const DvExplorer *explorer)
{
    return explorer->runner;
}

DvPlace dv_explorer_get_place(const DvExplorer *explorer)
{
    return dv_runner_get_place(explorer->runner);
}

/* Takes `ascent`, which the stepper has just evaluated. */
static DvFrame *make_frame(DvExplorer *explorer, DvAscent *ascent, const DvStepParams *params,
                           DvCoverage *coverage, gsize bytes_before, GError **error)
{
    const DvSuite *suite = explorer->suite;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(&params->settings);
    g_auto(DvActivationReader) reader = {dv_stepper_get_runner(explorer->stepper),
                                         .cancellable = explorer->cancellable};
    if (!dv_ascent_count_hits(ascent, rule, &reader, error)) {
        dv_ascent_free(ascent);
        return NULL;
    }
    DvFrame *frame = g_atomic_rc_box_new0(DvFrame);
    ascent->new_neurons = dv_coverage_count_new(coverage, rule, ascent->neurons, ascent->hits);
    *frame = (DvFrame){
        .suite = dv_suite_ref(explorer->suite),
        .ascent = ascent,
        .params = *params,
        .coverage = dv_coverage_ref(coverage),
        .distances = dv_ascent_get_distances(ascent),
        .seed_mark = dv_suite_mark_seeds(suite, explorer->seeds),
        .path_bytes = bytes_before + sizeof *frame + dv_ascent_measure_bytes(ascent),
    };
    for (int k = 0; k < suite->n_models; k++)
        dv_logits_rank(dv_runner_get_logits(reader.runner, 0, k), suite->n_classes, frame->ranks[k]);
    g_clear_pointer(&explorer->evaluated, dv_frame_unref);
    explorer->evaluated = dv_frame_ref(frame);
    return frame;
}

static bool evaluate(DvExplorer *explorer, DvAscent *ascent, const DvSettings *settings, GError **error)
{
    g_clear_pointer(&explorer->evaluated, dv_frame_unref);
    return dv_step_evaluate(explorer->stepper, &ascent, 1, settings, error);
}

static bool revisit(DvExplorer *explorer, DvFrame *frame, GError **error)
{
    if (explorer->evaluated == frame)
        return true;
    g_clear_pointer(&explorer->evaluated, dv_frame_unref);
    if (!dv_stepper_forward(explorer->stepper, &frame->ascent, 1, error))
        return false;
    explorer->evaluated = dv_frame_ref(frame);
    return true;
}

DvFrame *dv_explorer_begin(DvExplorer *explorer, int seed, int attempt, const DvStepParams *params,
                           DvCoverage *coverage, GError **error)
{
    return dv_explorer_begin_as(explorer, seed, attempt, dv_seeds_get_answer(explorer->seeds, seed), params,
                                coverage, error);
}

DvFrame *dv_explorer_begin_as(DvExplorer *explorer, int seed, int attempt, double label,
                              const DvStepParams *params, DvCoverage *coverage, GError **error)
{
    const bool regress = explorer->suite->task.regress;
    g_autoptr(DvAscent) ascent = dv_ascent_new(explorer->suite);
    if (!dv_seeds_read_input(explorer->seeds, seed, &ascent->seed, error))
        return NULL;
    ascent->truth = regress ? label : NAN;
    dv_ascent_begin(ascent, regress || isnan(label) ? DV_NO_LABEL : (int)label, params->settings.rng_seed,
                    seed, attempt);
    if (!evaluate(explorer, ascent, &params->settings, error))
        return NULL;
    return make_frame(explorer, g_steal_pointer(&ascent), params, coverage, 0, error);
}

/* The step parameters with the next whole margin that a finding lacks. */
static DvStepParams raise_margin(const DvFrame *finding, DvStepParams params)
{
    const double sureness = dv_task_get_piece(finding->suite)->measure_sureness(finding->ascent);
    params.settings.margin = MIN(floor(sureness + 0.25) + 1, dv_setting_find("margin")->high);
    return params;
}

bool dv_frame_can_go_further(const DvFrame *frame, const DvStepParams *params)
{
    if (frame->ascent->state != DV_ASCENT_FOUND)
        return false;
    const DvStepParams raised = raise_margin(frame, *params);
    return dv_frame_can_step(frame, &raised);
}

/* A margin that has been raised holds until the person sets another. The record has it as a change of
 * settings, so a replay needs none of this. */
static DvStepParams get_params_in_force(const DvFrame *from, const DvStepParams *params)
{
    DvStepParams in_force = *params;
    if (from->ascent->state == DV_ASCENT_FOUND && !dv_frame_can_step(from, params))
        return raise_margin(from, in_force);
    if (from->further > 0 && params->settings.margin == from->params.settings.margin)
        in_force.settings.margin = from->further;
    return in_force;
}

/* A copy of the frame's ascent that is ready to move, with the stepper at its input. `neuron_targets` is NULL
 * unless the step follows a record. */
static DvAscent *depart(DvExplorer *explorer, DvFrame *from, const DvStepParams *params,
                        const DvNeuronTarget *neuron_targets, GError **error)
{
    g_assert(dv_frame_can_step(from, params));
    const DvSettings *settings = &params->settings;
    g_autoptr(DvAscent) ascent = dv_ascent_copy(from->ascent);
    const bool reseeds = ascent->step == 0 && ascent->rng_seed != settings->rng_seed;
    if (reseeds)
        dv_ascent_begin(ascent, ascent->label, settings->rng_seed, ascent->seed_index, ascent->attempt);
    if (!(reseeds ? evaluate(explorer, ascent, settings, error) : revisit(explorer, from, error)))
        return NULL;

    dv_step_resume(ascent, settings);
    for (int k = 0; k < explorer->suite->n_models; k++)
        if (params->pins[k] !=
            (ascent->neuron_targets[k].pinned ? ascent->neuron_targets[k].neuron : DV_NO_NEURON))
            dv_ascent_pin(ascent, k, params->pins[k]);
    for (int k = 0; neuron_targets && k < explorer->suite->n_models; k++)
        if (neuron_targets[k].neuron != DV_NO_NEURON)
            ascent->neuron_targets[k] = neuron_targets[k];
    return g_steal_pointer(&ascent);
}

DvFrame *dv_explorer_follow(DvExplorer *explorer, DvFrame *from, const DvStepParams *params,
                            const DvNeuronTarget *neuron_targets, GError **error)
{
    if (from->path_bytes > DV_MAX_TIMELINE_BYTES)
        return dv_refuse_null(
            error, _("The timeline is full. Restart with larger steps, or use “diverge-cli run”."));

    const DvStepParams in_force = get_params_in_force(from, params);
    const DvSettings *settings = &in_force.settings;
    g_autoptr(DvAscent) ascent = depart(explorer, from, &in_force, neuron_targets, error);
    if (!ascent)
        return NULL;
    do {
        if (!dv_step_move(explorer->stepper, &ascent, 1, settings, neuron_targets ? NULL : from->coverage,
                          error) ||
            !evaluate(explorer, ascent, settings, error))
            return NULL;
    } while (ascent->state == DV_ASCENT_WALKING_BACK || ascent->state == DV_ASCENT_SAVING ||
             (ascent->state == DV_ASCENT_CLIMBING && ascent->is_mid_step));
    g_autoptr(DvCoverage) coverage =
        from->ascent->is_kept ? dv_coverage_copy(from->coverage) : dv_coverage_ref(from->coverage);
    if (from->ascent->is_kept)
        dv_kept_cover(from->ascent, coverage);
    DvFrame *frame =
        make_frame(explorer, g_steal_pointer(&ascent), params, coverage, from->path_bytes, error);
    if (frame && settings->margin != params->settings.margin)
        frame->further = settings->margin;
    return frame;
}

DvFrame *dv_explorer_step(DvExplorer *explorer, DvFrame *from, const DvStepParams *params, GError **error)
{
    return dv_explorer_follow(explorer, from, params, NULL, error);
}

bool dv_explorer_compute_gradient(DvExplorer *explorer, DvFrame *from, const DvStepParams *params,
                                  const DvAscent *taken, DvStepArgs *step, GError **error)
{
    explorer->in_force = get_params_in_force(from, params);
    params = &explorer->in_force;
    g_autoptr(DvAscent) ascent = depart(explorer, from, params, taken ? taken->neuron_targets : NULL, error);
    if (ascent && taken) {
        dv_block_clear(&ascent->blocks[DV_SLOT_OPEN_GOALS]);
        ascent->blocks[DV_SLOT_OPEN_GOALS] = dv_block_copy(taken->blocks[DV_SLOT_OPEN_GOALS]);
    }
    dv_stepper_want_whole_gradients(explorer->stepper, true);
    const bool computed = ascent && dv_step_compute_gradient(explorer->stepper, &ascent, 1, &params->settings,
                                                             taken ? NULL : from->coverage, error);
    dv_stepper_want_whole_gradients(explorer->stepper, false);
    if (computed)
        *step = dv_stepper_get_args(explorer->stepper, 0, g_steal_pointer(&ascent), &params->settings, NULL);
    return computed;
}

DvFrame *dv_explorer_evaluate(DvExplorer *explorer, DvInput input, const DvFrame *like, GError **error)
{
    DvStepParams params = like->params;
    params.settings.strategy = DV_STRATEGY_ASCENT;
    params.settings.objective = DV_OBJECTIVE_DEEPXPLORE;
    params.settings.oracle = DV_ORACLE_DISAGREEMENT;
    g_autoptr(DvAscent) ascent = dv_ascent_new(explorer->suite);
    dv_ascent_put(ascent, input, input);
    ascent->truth = NAN;
    dv_ascent_begin(ascent, DV_NO_LABEL, params.settings.rng_seed, like->ascent->seed_index, 0);
    return evaluate(explorer, ascent, &params.settings, error)
               ? make_frame(explorer, g_steal_pointer(&ascent), &params, like->coverage, 0, error)
               : NULL;
}

DvFrame *dv_explorer_pose(DvExplorer *explorer, const DvFrame *from, const DvStepParams *params,
                          const DvHandles *handles, GError **error)
{
    DvStepParams plain = *params;
    plain.settings.strategy = DV_STRATEGY_ASCENT;
    plain.settings.objective = DV_OBJECTIVE_DEEPXPLORE;
    const DvConstraintPiece *constraint = dv_constraint_get(explorer->suite, &plain.settings);
    g_autoptr(DvAscent) ascent = dv_ascent_copy(from->ascent);
    constraint->pose(&(DvStepArgs){ascent, &plain.settings, .size = dv_shape_size(explorer->suite->input)},
                     handles);
    constraint->make_input(ascent, &plain.settings, 1, true);
    ascent->state = DV_ASCENT_NOTHING_LEFT;
    ascent->asked = dv_model_set_of_all(explorer->suite);
    return evaluate(explorer, ascent, &plain.settings, error)
               ? make_frame(explorer, g_steal_pointer(&ascent), &plain, from->coverage, 0, error)
               : NULL;
}

bool dv_explorer_ask(DvExplorer *explorer, DvInput input, DvAnswer *answers, GError **error)
{
    DvRunner *runner = dv_stepper_get_runner(explorer->stepper);
    g_clear_pointer(&explorer->evaluated, dv_frame_unref);
    dv_input_expand(input, dv_runner_get_input(runner, 0));
    if (!dv_runner_forward(runner, 1, explorer->cancellable, error))
        return false;
    dv_runner_get_answers(runner, 0, answers);
    return true;
}

const float *dv_explorer_get_logits(const DvExplorer *explorer, int model)
{
    return dv_runner_get_logits(dv_stepper_get_runner(explorer->stepper), 0, model);
}

DvFrame *dv_explorer_recount(DvExplorer *explorer, DvFrame *frame, DvCoverageRule rule, DvCoverage *coverage,
                             GError **error)
{
    DvStepParams counting = frame->params;
    dv_settings_set_coverage_rule(&counting.settings, rule);
    DvFrame *made = revisit(explorer, frame, error)
                        ? make_frame(explorer, dv_ascent_copy(frame->ascent), &counting, coverage, 0, error)
                        : NULL;
    if (made) {
        made->params = frame->params;
        made->further = frame->further;
        made->path_bytes = frame->path_bytes;
    }
    return made;
}

float *dv_explorer_dup_node(DvExplorer *explorer, DvFrame *frame, int model, int node, GError **error)
{
    const DvShape shape = explorer->suite->models[model].graph->nodes[node].shape;
    g_autofree float *values = g_new(float, dv_shape_size(shape));
    return revisit(explorer, frame, error) &&
                   dv_runner_read(dv_stepper_get_runner(explorer->stepper), 0, model, node, values, error)
               ? g_steal_pointer(&values)
               : NULL;
}

float *dv_explorer_dup_map(DvExplorer *explorer, DvFrame *frame, int model, int neuron, GError **error)
{
    const DvLayer *layer = dv_layers_locate(explorer->suite->models[model].layers, neuron);
    g_autofree float *values = dv_explorer_dup_node(explorer, frame, model, layer->node, error);
    if (!values)
        return NULL;
    float *map = g_new(float, dv_shape_positions(layer->shape));
    for (int p = 0; p < dv_shape_positions(layer->shape); p++)
        map[p] = values[p * layer->shape.channels + neuron - layer->first_neuron];
    return map;
}

static void frame_clear(DvFrame *frame)
{
    dv_ascent_free(frame->ascent);
    dv_coverage_unref(frame->coverage);
    dv_suite_unref(frame->suite);
}

DV_DEFINE_SHARED(DvFrame, frame, frame_clear)

bool dv_frame_can_step(const DvFrame *frame, const DvStepParams *params)
{
    DvAscent probe = *frame->ascent; /* Resuming touches none of the arrays */
    return !dv_ascent_has_ended(&probe) ||
           (!dv_step_params_equal(params, &frame->params) && dv_step_resume(&probe, &params->settings));
}

DvFrame *dv_frame_dup_outcome(DvFrame *frame, const DvCoverage *coverage)
{
    const DvAscent *ascent = frame->ascent;
    const int kept = dv_kept_count(ascent);
    if (!ascent->is_kept) {
        const bool has_own_end =
            kept == 0 || ascent->state == DV_ASCENT_FOUND || ascent->state == DV_ASCENT_NOT_FINITE;
        return dv_ascent_has_ended(ascent) && has_own_end ? dv_frame_ref(frame) : NULL;
    }

    /* The frame may have been counted under another rule since. */
    g_autoptr(DvAscent) finding = dv_ascent_copy(dv_kept_get(ascent, kept - 1));
    g_free(finding->hits);
    finding->hits = dv_tally_copy(ascent->hits);
    const DvSettings *settings = dv_ascent_get_settings(finding);
    if (!dv_strategy_get(settings).is_news(finding, coverage))
        return NULL;
    finding->new_neurons = dv_coverage_count_new(coverage, dv_settings_get_coverage_rule(settings),
                                                 finding->neurons, finding->hits);
    DvFrame *outcome = g_atomic_rc_box_dup(sizeof *frame, frame);
    outcome->ascent = g_steal_pointer(&finding);
    dv_suite_ref(outcome->suite);
    dv_coverage_ref(outcome->coverage);
    return outcome;
}

bool dv_step_params_equal(const DvStepParams *a, const DvStepParams *b)
{
    return memcmp(a->pins, b->pins, sizeof a->pins) == 0 && dv_settings_equal(&a->settings, &b->settings);
}

void dv_step_params_unpin(DvStepParams *params)
{
    for (int k = 0; k < DV_MAX_MODELS; k++)
        params->pins[k] = DV_NO_NEURON;
}
