#include "search/strategy/scan.h"

#include "search/constraint/constraint.h"
#include "search/strategy/plan.h"
#include "search/strategy/walk-back.h"

/* The share of the budget that going outward may take. The rest is for halving. */
#define OUTWARD_SHARE 0.8

/* The ascent's `phase`. */
typedef enum {
    PHASE_OUTWARD,
    PHASE_HALVING,
    PHASE_RETURN,
} Phase;

/* Notches are counted from the seed, without their sign. */
typedef struct {
    int end;
    int clear; /* The farthest up to which it has seen no finding */
    DvDistances at_clear;
    bool has_left;  /* There, the models have given up the seed's answer together */
    int beyond;     /* The far end of a stretch that is being halved, or 0 */
    bool has_found; /* At that end. Else the models have left together there */
} Side;

typedef struct {
    Side sides[2]; /* Below the seed, and above */
    int stride;
    int side, notch; /* Of the input */
    int best;        /* With its sign, or 0 */
    DvDistances at_best;
    int next; /* With its sign */
    bool goes_back;
} Scan;

static const DvBlockKind kind = {.slot = DV_SLOT_STRATEGY};

static bool is_open(const Scan *scan, const Side *side, DvDistanceNorm norm)
{
    return side->beyond > 0 ||
           (side->clear < side->end &&
            (scan->best == 0 || dv_distances_are_less(side->at_clear, scan->at_best, norm)));
}

/* Sets `next`. False if there is nothing left to look at. */
static bool choose_next(Scan *scan, DvDistanceNorm norm)
{
    const Side *sides = scan->sides;
    const bool open[] = {is_open(scan, &sides[0], norm), is_open(scan, &sides[1], norm)};
    if (sides[scan->side].beyond == 0)
        scan->side =
            open[0] && open[1] ? dv_distances_are_less(sides[1].at_clear, sides[0].at_clear, norm) : open[1];
    const Side *side = &sides[scan->side];
    scan->next = (2 * scan->side - 1) * (side->beyond > 0 ? (side->clear + side->beyond) / 2
                                                          : MIN(side->clear + scan->stride, side->end));
    return open[scan->side];
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    ascent->target = step->settings->target == DV_UNSET ? MAX(ascent->target, 0) : step->settings->target;
    return true;
}

static Scan *begin(const DvStepArgs *step)
{
    const DvConstraintPiece *constraint = dv_constraint_get(step->ascent->suite, step->settings);
    Scan *scan = dv_blocks_get(step->ascent->blocks, &kind, sizeof *scan);
    scan->sides[0].end = -constraint->slide(step, -G_MAXINT16);
    scan->sides[1].end = constraint->slide(step, G_MAXINT16);
    constraint->slide(step, 0);
    const double looks =
        OUTWARD_SHARE * dv_ascent_count_left(step->ascent, step->settings) / step->ascent->suite->n_models;
    scan->stride = 1 + (int)((scan->sides[0].end + scan->sides[1].end) / MAX(looks, 1));
    scan->goes_back = !choose_next(scan, step->settings->norm);
    return scan;
}

static DvMove move(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    Scan *scan =
        dv_blocks_peek(ascent->blocks, &kind) ? dv_blocks_get(ascent->blocks, &kind, 0) : begin(step);
    ascent->phase = scan->goes_back                      ? PHASE_RETURN
                    : scan->sides[scan->side].beyond > 0 ? PHASE_HALVING
                                                         : PHASE_OUTWARD;
    scan->notch = ABS(dv_constraint_get(ascent->suite, step->settings)
                          ->slide(step, scan->goes_back ? scan->best : scan->next));
    return DV_MOVE_MADE;
}

/* Models that have all changed their answer may have done so one after another. */
static bool have_left(const DvAscent *ascent)
{
    bool left = true;
    for (int k = 0; k < ascent->suite->n_models; k++)
        left &= ascent->margins[k] < 0;
    return left;
}

static void note(Scan *scan, const DvStepArgs *step, bool is_finding)
{
    Side *side = &scan->sides[scan->side];
    const DvDistances distances = dv_ascent_get_distances(step->ascent);
    if (is_finding &&
        (scan->best == 0 || dv_distances_are_less(distances, scan->at_best, step->settings->norm))) {
        scan->best = (2 * scan->side - 1) * scan->notch;
        scan->at_best = distances;
        step->ascent->smallest = dv_distances_get(distances, step->settings->norm);
    }
    if (is_finding || (!side->has_found && !side->has_left && have_left(step->ascent))) {
        side->beyond = scan->notch;
        side->has_found = is_finding;
    } else {
        side->clear = scan->notch;
        side->at_clear = distances;
        side->has_left = have_left(step->ascent);
    }
    if (side->beyond != side->clear + 1)
        return;
    side->clear = side->has_found ? side->end : side->beyond;
    side->has_left = true;
    side->beyond = 0;
}

/* Under `--stop target` with no target given, any model may be the one. */
static bool is_any_finding(const DvStepArgs *step)
{
    if (step->settings->target == DV_UNSET)
        step->ascent->target = step->ascent->dissenter;
    return dv_plan_is_finding(step);
}

static DvAscentState judge(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    if (!dv_blocks_peek(ascent->blocks, &kind))
        return ascent->state == DV_ASCENT_NEW ? dv_walk_judge(step) : DV_ASCENT_CLIMBING;
    Scan *scan = dv_blocks_get(ascent->blocks, &kind, 0);
    const bool is_finding = is_any_finding(step);
    if (scan->goes_back)
        return is_finding ? DV_ASCENT_FOUND : DV_ASCENT_BLOCKED;

    note(scan, step, is_finding);
    const bool is_best = scan->best == (2 * scan->side - 1) * scan->notch;
    const bool has_more = choose_next(scan, step->settings->norm);
    if (has_more && dv_ascent_count_left(ascent, step->settings) >= 2 * ascent->suite->n_models)
        return DV_ASCENT_CLIMBING;
    scan->goes_back = true;
    return is_best           ? DV_ASCENT_FOUND
           : scan->best != 0 ? DV_ASCENT_CLIMBING
           : has_more        ? DV_ASCENT_OUT_OF_PASSES
                             : DV_ASCENT_BLOCKED;
}

static char *announce(const DvAscent *ascent)
{
    static const char *const phases[] = {
        [PHASE_OUTWARD] = N_("Looking outward on both sides of the seed"),
        [PHASE_HALVING] = N_("Halving the stretch in which a model gives way"),
        [PHASE_RETURN] = N_("Going back to the smallest finding"),
    };
    return g_strdup(_(phases[ascent->phase]));
}

const DvStrategy dv_scan_strategy = {
    .judge = judge,
    .choose_model = choose_model,
    .move = move,
    .announce = announce,
    .objective_sentence =
        N_("Along one line it is quicker to look than to take a gradient, so there is no objective."),
};
