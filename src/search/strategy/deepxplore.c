#include "search/strategy/deepxplore.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/strategy/neuron-target.h"
#include "search/strategy/walk-back.h"

/* A step makes progress if it takes this share off the target's lowest margin so far. */
#define PROGRESS 0.01F

typedef struct {
    float lowest_margin; /* Of the target, since it became the target */
    int idle_steps;      /* Since the last progress */
} Progress;

static const DvBlockKind kind = {.slot = DV_SLOT_STRATEGY};

bool dv_deepxplore_read_answers(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    const DvTaskPiece *task = dv_task_get_piece(ascent->suite);
    if (ascent->state == DV_ASCENT_NEW) {
        const bool has_label = ascent->label != DV_NO_LABEL || !isnan(ascent->truth);
        ascent->oracle =
            step->settings->oracle == DV_ORACLE_LABEL && !has_label ? DV_ORACLE_SEED : step->settings->oracle;
        ascent->kind = dv_oracle_names[ascent->oracle];
        task->begin(ascent, DV_UNSET);
    }
    task->read_answers(step);
    return true;
}

static bool read_answers(const DvStepArgs *step, GError **error)
{
    dv_block_clear(&step->ascent->blocks[DV_SLOT_GOAL]); /* An earlier step's strategy may have had one */
    return dv_deepxplore_read_answers(step, error);
}

void dv_deepxplore_set_target(DvAscent *ascent, int target)
{
    if (target == ascent->target)
        return;
    ascent->target = target;
    *(Progress *)dv_blocks_get(ascent->blocks, &kind, sizeof(Progress)) =
        (Progress){.lowest_margin = G_MAXFLOAT};
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    if (step->settings->target != DV_UNSET)
        dv_deepxplore_set_target(ascent, step->settings->target);
    else if (ascent->target == DV_UNSET)
        dv_deepxplore_set_target(ascent, dv_random_below(&ascent->random, ascent->suite->n_models));
    return true;
}

void dv_deepxplore_add_difference(const DvStepArgs *step, DvTermList *list)
{
    dv_task_get_piece(step->ascent->suite)->add_score(step, list);
}

/* Returns for how many steps the target has come no nearer to giving way. */
static int count_idle_steps(const DvStepArgs *step)
{
    Progress *progress = dv_blocks_get(step->ascent->blocks, &kind, sizeof *progress);
    const float margin = dv_task_get_piece(step->ascent->suite)->measure_target(step);
    if (margin < progress->lowest_margin - PROGRESS * fabsf(progress->lowest_margin))
        *progress = (Progress){.lowest_margin = margin};
    else
        progress->idle_steps++;
    return progress->idle_steps;
}

/* A target that has stalled, or under which nothing can move, gives way to the next model. */
bool dv_deepxplore_go_on(const DvStrategy *strategy, const DvStepArgs *step, DvMove move)
{
    DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const int n_models = ascent->suite->n_models;
    const bool has_stalled = count_idle_steps(step) >= settings->patience;
    const bool retargets = strategy->retargets && settings->patience > 0 && settings->target == DV_UNSET &&
                           n_models > 1 && !dv_ascent_pushes_all(ascent, settings);
    if (move == DV_MOVE_EXHAUSTED || ascent->stuck_moves >= (retargets ? n_models : 1))
        return false;
    if (retargets && (has_stalled || move == DV_MOVE_STUCK)) {
        dv_deepxplore_set_target(ascent, (ascent->target + 1) % n_models);
        if (dv_constraint_get(ascent->suite, settings)->retries_from_seed)
            dv_constraint_return_to_seed(ascent);
    }
    return true;
}

void dv_deepxplore_fit(DvSettings *settings, const DvSuite *suite)
{
    if (settings->oracle == DV_ORACLE_DISAGREEMENT && settings->stop == DV_STOP_ALL)
        settings->stop = DV_STOP_ANY;
    if (suite->task.regress && settings->score == DV_SCORE_PROBABILITY)
        settings->score = DV_SCORE_LOGIT;
    if (suite->n_models == 1)
        settings->patience = 0;
}

#define WITH_NEURONS(setting) (setting " if baseline=none lambda2!=0")

const DvStrategy dv_deepxplore_strategy = {
    .piece = {.reads = DV_NAMES(
                  DV_DIFFERENCE_SETTINGS, "patience if baseline=none target=random oracle=disagreement",
                  "patience if baseline=none target=random stop!=all", "neuron-term if baseline=none",
                  WITH_NEURONS("neuron-draws"), WITH_NEURONS("neuron-steps"), WITH_NEURONS("hold-neurons"),
                  WITH_NEURONS("before-activation"), WITH_NEURONS("balance-neurons")),
              .fit = dv_deepxplore_fit},
    .read_answers = read_answers,
    .judge = dv_walk_judge,
    .choose_point = dv_walk_choose_point,
    .choose_model = choose_model,
    .choose_neurons = dv_neuron_targets_draw,
    .add_difference = dv_deepxplore_add_difference,
    .add_coverage = dv_neuron_targets_add_terms,
    .go_on = dv_deepxplore_go_on,
    .retargets = true,
};
