#include "search/strategy/race.h"

#include <math.h>

#include "search/constraint/constraint.h"
#include "search/strategy/change.h"
#include "search/strategy/plan.h"
#include "search/strategy/walk-back.h"

/* The shares of the budget's steps for the opening and the semifinal. The final gets the rest. */
#define OPENING_SHARE 0.45
#define SEMIFINAL_SHARE 0.2
#define SEMIFINALISTS 3
#define MOST_RIVALS 8 /* For each model */
#define MOST_FINAL_STEPS 1000
#define MOST_LANDING_STEPS 50

/* How much of its change a lane forgets in each step of those two. In the final, that falls by equal ratios.
 */
static const double opening_shrinks[] = {1, 0.7, 0.5};
static const double semifinal_shrinks[] = {0.5, 0.4, 0.3, 0.3, 0.3, 0.3};
#define FIRST_FINAL_SHRINK 0.4
#define LAST_FINAL_SHRINK 0.05

/* A step goes this L2 distance past the boundary that it expects. Each landing that fails doubles that. */
#define OVERSHOOT 0.001
#define MOST_DOUBLINGS 6

/* A landing that has gone too far, to where the other models give way too, forgets this share of its change.
 */
#define RETREAT 0.015

/* In a rough network a step gains less than its gradient promises. If it leaves more than the usual share of
 * the seed's shortfall, the lane aims farther by a part of the excess. That allowance fades once it is not
 * needed. */
#define USUAL_ERROR 0.2
#define LEARNING 0.5

/* A lane holds the other models back once its own has given way this often without a finding, by this many
 * logits. Nearer to the boundary, it is enough to aim better. */
#define MOST_FALSE_HOPES 2
#define FAR_PAST 0.2

/* A final that has met no finding in this many steps lands first. A lane is given up after that many
 * landings. */
#define PATIENT_STEPS 3
#define MOST_MISSES 6
#define BUDGET_PER_MISS 40 /* A final that has more half passes than this for each allows more */

/* What a landing asks of each of several conditions beyond its shortfall, in logits, since they pull at each
 * other. */
#define LANDING_SPARE 0.05

/* The weights of an aim's conditions are a softmax of their shortfalls, over this many logits. Each step adds
 * a share of them to what it remembers, so that they settle where all the conditions are just met. */
#define SOFTNESS 4
#define MEMORY 0.2

/* The ascent's `phase`. */
typedef enum {
    PHASE_OPENING,
    PHASE_SEMIFINAL,
    PHASE_FINAL,
    PHASE_LANDING,
    PHASE_RETURN, /* To the smallest finding on the way */
} Phase;

typedef struct {
    DvAim aim;
    DvLaneView view;
    DvHeldChange change; /* Empty while the ascent holds it */
    float leanings[DV_MAX_CONDITIONS];
    double allowance; /* How much farther it aims than the gradient says it needs to, in logits */
    double first_shortfall;
    int false_hopes;
    double rating;
    int last_step;
} Lane;

/* The smallest finding so far. */
typedef struct {
    DvHeldChange change;
    int target;
    DvDistances distances;
} Best;

typedef struct {
    Phase phase;
    int heat, heats; /* The steps of this phase so far, and in all */
    int n_lanes, n_racing;
    int turn;                               /* Among those that race */
    int order[DV_MAX_MODELS * MOST_RIVALS]; /* The best first */
    int semifinal_heats;
    int landings;     /* Steps in a row that have tried to land */
    int final_budget; /* The half passes that were left when the final began */
    bool has_best;
    bool goes_back; /* The next move is to the best */
    Best best;
    Lane lanes[];
} Race;

static void retain(void *state)
{
    Race *race = state;
    dv_held_change_retain(&race->best.change);
    for (int i = 0; i < race->n_lanes; i++)
        dv_held_change_retain(&race->lanes[i].change);
}

static void release(void *state)
{
    Race *race = state;
    dv_held_change_clear(&race->best.change);
    for (int i = 0; i < race->n_lanes; i++)
        dv_held_change_clear(&race->lanes[i].change);
}

static gsize measure(const void *state)
{
    const Race *race = state;
    gsize bytes = dv_held_change_measure(&race->best.change);
    for (int i = 0; i < race->n_lanes; i++)
        bytes += dv_held_change_measure(&race->lanes[i].change);
    return bytes;
}

static const DvBlockKind kind = {DV_SLOT_STRATEGY, retain, release, measure};

/* NULL before the first step. */
static Race *get_race(const DvStepArgs *step)
{
    return dv_blocks_peek(step->ascent->blocks, &kind) ? dv_blocks_get(step->ascent->blocks, &kind, 0) : NULL;
}

static Lane *get_lane(Race *race)
{
    return &race->lanes[race->order[race->turn]];
}

/* ---- The plan ---- */

static bool needs_one_model(const DvAscent *ascent, DvAim aim)
{
    return !aim.isolates && dv_task_get_piece(ascent->suite)->judges_one_model;
}

/* The most half passes that a step of a lane takes, with the look at where it arrives. */
static int count_cost(const DvAscent *ascent, DvAim aim, bool asks_all)
{
    const int n_models = ascent->suite->n_models;
    const int pushed = needs_one_model(ascent, aim) ? 1 : aim.isolates ? n_models : MIN(n_models, 2);
    return pushed + (asks_all || !needs_one_model(ascent, aim) ? n_models : 1);
}

/* How many such steps leave enough for the return. */
static int count_steps(const DvStepArgs *step, DvAim aim)
{
    const DvAscent *ascent = step->ascent;
    return MAX(dv_ascent_count_left(ascent, step->settings) - ascent->suite->n_models, 0) /
           count_cost(ascent, aim, false);
}

/* The half passes that the final may still take. It leaves enough for two tries at landing, and the return.
 */
static int count_final_budget(Race *race, const DvStepArgs *step)
{
    const DvAscent *ascent = step->ascent;
    return dv_ascent_count_left(ascent, step->settings) - 2 * count_cost(ascent, get_lane(race)->aim, true) -
           ascent->suite->n_models;
}

/* Whether the finding is sure to take more than one model giving way. */
static bool must_isolate(const DvStepArgs *step)
{
    return step->settings->stop != DV_STOP_ANY ||
           (step->settings->margin > 0 && dv_task_get_piece(step->ascent->suite)->judges_one_model);
}

/* If all the models have to give one answer, it does not matter whose aim that was. */
static int list_aims(const DvStepArgs *step, int rivals, DvAim *aims)
{
    const bool together = dv_ascent_pushes_all(step->ascent, step->settings);
    int count = 0;
    for (int k = 0; k < step->ascent->suite->n_models; k++) {
        DvAim own[MOST_RIVALS];
        const int listed = dv_aims_list_nearest(step, k, rivals, own);
        for (int i = 0; i < listed; i++) {
            bool is_new = true;
            for (int j = 0; together && j < count; j++)
                is_new &= aims[j].answer != own[i].answer;
            aims[count] = (DvAim){k, own[i].answer, together, DV_SEARCH_MARGIN};
            count += is_new;
        }
    }
    return count;
}

static void plan(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const int n_heats = G_N_ELEMENTS(opening_shrinks);
    const DvAim usual = {.isolates = dv_ascent_pushes_all(ascent, step->settings)};
    const bool ends_dearer = must_isolate(step) && needs_one_model(ascent, usual);
    const double steps = count_steps(step, usual) / (ends_dearer ? 2.0 : 1);
    const int models = step->settings->target == DV_UNSET && !usual.isolates ? ascent->suite->n_models : 1;
    const int rivals = (int)CLAMP(round(OPENING_SHARE * steps / (models * n_heats)), 1, MOST_RIVALS);

    DvAim aims[DV_MAX_MODELS * MOST_RIVALS];
    const int count = list_aims(step, rivals, aims);
    Race *race = dv_blocks_get(ascent->blocks, &kind, sizeof *race + sizeof(Lane) * count);
    race->n_lanes = race->n_racing = count;
    race->heats = (int)CLAMP(round(OPENING_SHARE * steps / count), 1, n_heats);
    race->semifinal_heats =
        (int)MIN(round(SEMIFINAL_SHARE * steps / SEMIFINALISTS), (int)G_N_ELEMENTS(semifinal_shrinks));
    for (int i = 0; i < count; i++) {
        race->lanes[i] = (Lane){aims[i], {.aim = aims[i]}, .rating = INFINITY};
        race->order[i] = i;
    }
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    if (!get_race(step))
        plan(step);
    step->ascent->target = get_lane(get_race(step))->aim.model;
    return true;
}

static void begin_phase(Race *race, Phase phase, int heats, int lanes)
{
    race->phase = phase;
    race->heat = 0;
    race->heats = heats;
    for (; race->n_racing > lanes; race->n_racing--)
        dv_held_change_clear(&race->lanes[race->order[race->n_racing - 1]].change);
}

static int compare_lanes(gconstpointer a, gconstpointer b, gpointer data)
{
    const Lane *lanes = data;
    const double first = lanes[*(const int *)a].rating;
    const double second = lanes[*(const int *)b].rating;
    return (first > second) - (first < second);
}

/* Once every lane has moved. */
static void end_heat(Race *race, const DvStepArgs *step)
{
    g_qsort_with_data(race->order, race->n_racing, sizeof *race->order, compare_lanes, race->lanes);
    race->turn = 0;
    if (++race->heat >= race->heats && race->phase == PHASE_OPENING && race->semifinal_heats > 0 &&
        race->n_lanes > 1) {
        begin_phase(race, PHASE_SEMIFINAL, race->semifinal_heats, SEMIFINALISTS);
    } else if (race->heat >= race->heats && race->phase < PHASE_FINAL) {
        get_lane(race)->aim.isolates |= must_isolate(step);
        race->final_budget = count_final_budget(race, step);
        begin_phase(race, PHASE_FINAL, MOST_FINAL_STEPS, 1);
    }
    if (race->phase == PHASE_FINAL && (race->heat >= race->heats || count_final_budget(race, step) <= 0))
        begin_phase(race, PHASE_LANDING, MOST_LANDING_STEPS, 1);
}

/* ---- A lane's step ---- */

static bool lands(const Race *race)
{
    return race->phase == PHASE_LANDING ||
           (race->phase == PHASE_FINAL && !race->has_best && race->heat >= PATIENT_STEPS);
}

/* Returns their shortfall under those weights. A landing goes by those that are not met, and by no other. */
static double weigh(const Race *race, const Lane *lane, const DvConditions *conditions, double *weights)
{
    double top = -INFINITY;
    double worst = -INFINITY;
    for (int i = 0; i < conditions->count; i++) {
        weights[i] = lane->leanings[i] + conditions->all[i].shortfall / SOFTNESS;
        top = MAX(top, weights[i]);
        worst = MAX(worst, conditions->all[i].shortfall);
    }
    double total = 0;
    double shortfall = 0;
    for (int i = 0; i < conditions->count; i++) {
        weights[i] = exp(weights[i] - top);
        total += weights[i];
    }
    for (int i = 0; i < conditions->count; i++) {
        weights[i] /= total;
        if (lands(race) && conditions->count > 1) {
            const double spare = LANDING_SPARE * (1 << MIN(race->landings, 2));
            weights[i] = conditions->all[i].shortfall + spare > 0 || conditions->all[i].shortfall == worst;
            shortfall += weights[i] * spare;
        }
        shortfall += weights[i] * conditions->all[i].shortfall;
    }
    return shortfall;
}

static void add_difference(const DvStepArgs *step, DvTermList *list)
{
    Race *race = get_race(step);
    if (race->goes_back)
        return;
    const DvConditions conditions = dv_aim_list_conditions(step, get_lane(race)->aim);
    double weights[DV_MAX_CONDITIONS];
    weigh(race, get_lane(race), &conditions, weights);
    dv_conditions_add(&conditions, weights, step, list);
}

static double get_shrink(Race *race, const DvStepArgs *step)
{
    const double spent =
        race->phase == PHASE_FINAL ? 1 - (double)count_final_budget(race, step) / race->final_budget : 0;
    switch (race->phase) {
    case PHASE_OPENING:
        return opening_shrinks[race->heat];
    case PHASE_SEMIFINAL:
        return semifinal_shrinks[race->heat];
    default:
        return FIRST_FINAL_SHRINK *
               pow(LAST_FINAL_SHRINK / FIRST_FINAL_SHRINK, MAX(spent, (double)race->heat / race->heats));
    }
}

static void move_lane(Race *race, const DvStepArgs *step)
{
    Lane *lane = get_lane(race);
    const DvConditions conditions = dv_aim_list_conditions(step, lane->aim);
    double weights[DV_MAX_CONDITIONS];
    const double shortfall = weigh(race, lane, &conditions, weights);
    for (int i = 0; i < conditions.count; i++)
        lane->leanings[i] += (float)(MEMORY * CLAMP(conditions.all[i].shortfall - shortfall, -2, 2));

    const double excess = shortfall - USUAL_ERROR * lane->first_shortfall;
    if (lane->last_step == 0)
        lane->first_shortfall = shortfall;
    else
        lane->allowance =
            excess > 0 ? lane->allowance + LEARNING * excess : lane->allowance * (shortfall > 0 ? 0.8 : 0.5);
    const double insistence = 1 << MIN(race->landings, MOST_DOUBLINGS);
    const bool is_landing = lands(race) && (shortfall > 0 || lane->aim.isolates);
    DvProjection projection = {step->settings->norm, shortfall, RETREAT, 0, conditions.count > 1};
    if (is_landing) {
        projection.shortfall = MAX(shortfall, 0) * (1 + race->landings / 2.0);
        projection.shrink = 0;
        projection.overshoot = 2 * OVERSHOOT * insistence;
    } else if (!lands(race)) {
        projection.shortfall += lane->allowance;
        projection.shrink = get_shrink(race, step);
        projection.overshoot = OVERSHOOT;
    }
    race->landings = is_landing ? race->landings + 1 : 0;
    lane->rating = dv_constraint_get(step->ascent->suite, step->settings)->project(step, projection);
    lane->rating = isnan(lane->rating) ? INFINITY : lane->rating;
    lane->last_step = step->ascent->step;
}

/* A lane that cannot land gives way to the next best, which starts from the seed. */
static void hand_over(Race *race, const DvStepArgs *step)
{
    const int failed = race->order[0];
    dv_held_change_clear(&race->lanes[failed].change);
    memmove(race->order, race->order + 1, sizeof *race->order * (race->n_lanes - 1));
    race->order[race->n_lanes - 1] = failed;
    race->landings = 0;
    get_lane(race)->aim.isolates = must_isolate(step);
}

static DvMove move(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    Race *race = get_race(step);
    ascent->is_mid_step = false;
    if (race->goes_back) {
        if (race->has_best) {
            dv_held_change_swap(&race->best.change, ascent);
            race->turn = 0;
            ascent->target = race->best.target;
        }
        race->goes_back = false;
        ascent->phase = race->phase = PHASE_RETURN;
        return DV_MOVE_MADE;
    }

    ascent->phase = race->phase;
    move_lane(race, step);
    if (step->stays)
        return DV_MOVE_MADE;
    dv_held_change_swap(&get_lane(race)->change, ascent);
    ascent->is_mid_step = ++race->turn < race->n_racing;
    if (!ascent->is_mid_step)
        end_heat(race, step);
    if (race->landings > MAX(MOST_MISSES, race->final_budget / BUDGET_PER_MISS) && !race->has_best &&
        race->n_lanes > 1 && count_steps(step, get_lane(race)->aim) >= 4)
        hand_over(race, step);

    Lane *next = get_lane(race);
    dv_held_change_swap(&next->change, ascent);
    ascent->target = next->aim.model;
    if (needs_one_model(ascent, next->aim))
        ascent->asked = 1U << next->aim.model;
    return DV_MOVE_MADE;
}

/* ---- Judging ---- */

static bool would_be_best(const Race *race, DvDistances distances, const DvSettings *settings)
{
    return !race->has_best || dv_distances_are_less(distances, race->best.distances, settings->norm);
}

static bool asks_the_rest(const DvStepArgs *step)
{
    Race *race = get_race(step);
    return !must_isolate(step) && dv_aim_measure(step, get_lane(race)->aim) <= 0 &&
           would_be_best(race, dv_ascent_get_distances(step->ascent), step->settings);
}

static void note_size(Lane *lane, double size)
{
    lane->view.aim = lane->aim;
    lane->view.seen[0] = lane->view.seen[1];
    lane->view.seen[1].step = lane->last_step;
    lane->view.seen[1].size = size;
}

static void keep_as_best(Race *race, const DvStepArgs *step, DvDistances distances)
{
    DvAscent *ascent = step->ascent;
    ascent->smallest = dv_distances_get(distances, step->settings->norm);
    dv_held_change_keep(&race->best.change, ascent);
    race->best.target = ascent->target;
    race->best.distances = distances;
    race->has_best = true;
}

static bool can_go_on(const DvStepArgs *step, DvAim aim)
{
    const DvAscent *ascent = step->ascent;
    return dv_ascent_count_left(ascent, step->settings) >=
           count_cost(ascent, aim, true) + ascent->suite->n_models;
}

/* On the way, another aim may have come nearer than the lane's own. */
static void turn_to_nearest(Race *race, const DvStepArgs *step)
{
    DvAim *own = &get_lane(race)->aim;
    for (int k = 0; k < step->ascent->suite->n_models; k++) {
        DvAim other;
        if (step->ascent->asked >> k & 1 && dv_aims_list_nearest(step, k, 1, &other) > 0 &&
            dv_aim_measure(step, other) < dv_aim_measure(step, *own) - DV_SEARCH_MARGIN) {
            own->model = other.model;
            own->answer = other.answer;
        }
    }
}

static DvAscentState judge(const DvStepArgs *step)
{
    const DvAscent *ascent = step->ascent;
    Race *race = get_race(step);
    if (!race)
        return ascent->state == DV_ASCENT_NEW ? dv_walk_judge(step) : DV_ASCENT_CLIMBING;
    const bool is_finding = dv_plan_is_finding(step);
    if (race->phase == PHASE_RETURN)
        return is_finding ? DV_ASCENT_FOUND : DV_ASCENT_OUT_OF_PASSES;

    Lane *lane = get_lane(race);
    const bool all_have_seen = ascent->asked == dv_model_set_of_all(ascent->suite);
    const DvDistances distances = dv_ascent_get_distances(ascent);
    note_size(lane, dv_distances_get(distances, step->settings->norm));
    const bool is_smaller = would_be_best(race, distances, step->settings);
    if (is_finding && is_smaller)
        keep_as_best(race, step, distances);
    const bool is_false_hope =
        all_have_seen && !is_finding && !lane->aim.isolates && dv_aim_measure(step, lane->aim) <= 0;
    if (is_false_hope && dv_aim_measure(step, lane->aim) < -FAR_PAST)
        lane->aim.isolates = ++lane->false_hopes >= MOST_FALSE_HOPES;
    if (!lane->aim.isolates && (is_false_hope || (lands(race) && !race->has_best)))
        turn_to_nearest(race, step);

    const bool has_landed =
        race->phase == PHASE_LANDING && (is_finding || !is_smaller || race->heat >= race->heats);
    if (!has_landed && can_go_on(step, lane->aim))
        return DV_ASCENT_CLIMBING;
    if (is_finding && is_smaller)
        return DV_ASCENT_FOUND;

    /* Even a search that has failed ends with the answers of all the models. */
    race->goes_back = race->has_best || !all_have_seen;
    return race->goes_back ? DV_ASCENT_CLIMBING : has_landed ? DV_ASCENT_BLOCKED : DV_ASCENT_OUT_OF_PASSES;
}

/* ---- For people ---- */

const DvLaneView *dv_race_peek_lane(const DvAscent *ascent, int lane)
{
    const Race *race = dv_blocks_peek(ascent->blocks, &kind);
    return race && lane < race->n_lanes ? &race->lanes[lane].view : NULL;
}

int dv_race_get_leader(const DvAscent *ascent)
{
    const Race *race = dv_blocks_peek(ascent->blocks, &kind);
    return race ? race->order[0] : DV_UNSET;
}

static char *announce(const DvAscent *ascent)
{
    const Race *race = dv_blocks_peek(ascent->blocks, &kind);
    g_autofree char *leader = dv_aim_describe(ascent->suite, race->lanes[race->order[0]].aim);
    const int lanes = ascent->phase == PHASE_OPENING ? race->n_lanes : MIN(race->n_lanes, SEMIFINALISTS);
    switch ((Phase)ascent->phase) {
    case PHASE_FINAL:
        return g_strdup_printf(_("Shrinking the change along the boundary of %s"), leader);
    case PHASE_LANDING:
        return g_strdup_printf(_("Landing just past the boundary of %s"), leader);
    case PHASE_RETURN:
        return g_strdup(_("Going back to the smallest finding"));
    default:
        return g_strdup_printf(ngettext("%d lane heads for the boundary: %s",
                                        "%d lanes race to a boundary, and %s leads", lanes),
                               lanes, leader);
    }
}

const DvStrategy dv_race_strategy = {
    .judge = judge,
    .choose_model = choose_model,
    .add_difference = add_difference,
    .move = move,
    .asks_the_rest = asks_the_rest,
    .announce = announce,
    .objective_sentence = N_(
        "The objective is how far the leading lane is past its boundary. Its gradient sizes the step too."),
};
