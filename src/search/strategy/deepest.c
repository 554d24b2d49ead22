/* `--strategy deepest`: the deepest split of a reference and a candidate, within twice the reference's
 * distance to its boundary. A split's depth is the lesser of the two models' leads for their own answers.
 *
 * The search is a row of legs. It scouts the reference's likeliest rival classes, and from the best scout's
 * end it approaches each model's boundary. From the reference's it then dives twice, once with each model
 * giving way, and returns to the deepest split. */
#include <math.h>

#include "search/constraint/constraint.h"
#include "search/strategy/change.h"
#include "search/strategy/plan.h"
#include "search/strategy/walk-back.h"

#define REFERENCE 0
#define CANDIDATE 1

#define USUAL_PASSES 300
#define LEAST_PASSES 20
#define RADII 2
/* A round is written as a whole, and a photo's search takes seconds. */
#define LARGE_ROUND_SIZE 4

/* The candidate gives way to the reference's rival, unless another class is nearer by so many logits. */
#define OTHER_CLASS_LEAD 1
#define MOST_RIVALS 3
static const double scout_shrinks[] = {1, 0.7, 0.5};

/* An approach has a step for so many passes of the budget. The share of its change that it forgets falls by
 * equal ratios. */
#define PASSES_PER_APPROACH_STEP 20
#define FIRST_SHRINK 0.5
#define LAST_SHRINK 0.04
#define OVERSHOOT 0.002

/* A dive's moves are these shares of the radius, and fall by equal ratios too. */
#define FIRST_STRIDE 0.3
#define LAST_STRIDE 0.03
#define MOMENTUM 0.7F
/* A dive keeps to this share of the radius, and has so many tries to get there after a move. */
#define INSIDE 0.98
#define MOST_SHRINKS 4

/* Without the candidate's gradient, a move is noise. Each answer has this weight in the mean of the two
 * leads' sum. */
#define NOISE_STRIDE 0.1
#define MEAN_WEIGHT 0.3

/* The ascent's `phase`. */
typedef enum {
    PHASE_SCOUTING,
    PHASE_APPROACHING,
    PHASE_DIVING,
    PHASE_RETURNING,
} Phase;

typedef struct {
    Phase phase;
    int leg;         /* Within the phase: a rival's place, or a model */
    int step, steps; /* Of the leg, so far and in all */
    bool leaps;      /* The next move only goes to where the leg begins */

    DvAim rivals[MOST_RIVALS];
    int n_rivals;
    int answers[2];   /* The class to which each model is to give way */
    double nearest;   /* The rating of the best scout */
    double rating;    /* Of the last move */
    double allowance; /* How much farther an approach aims than the gradient says it needs to, in logits */
    double boundaries[2]; /* The least distance at which each model has given way, or infinity */
    double radius, mean_sum;
    DvHeldChange start; /* Of the dives */
    DvHeldChange best;  /* The best scout's, and later the deepest split's */
    double depth;       /* Of the best, or 0 */
    int dissenter;
} Search;

static void retain(void *state)
{
    Search *search = state;
    dv_held_change_retain(&search->start);
    dv_held_change_retain(&search->best);
}

static void release(void *state)
{
    Search *search = state;
    dv_held_change_clear(&search->start);
    dv_held_change_clear(&search->best);
}

static gsize measure(const void *state)
{
    const Search *search = state;
    return dv_held_change_measure(&search->start) + dv_held_change_measure(&search->best);
}

static const DvBlockKind kind = {DV_SLOT_STRATEGY, retain, release, measure};
static const DvBlockKind momentum_kind = {.slot = DV_SLOT_MOMENTUM};

static Search *get_search(const DvStepArgs *step)
{
    return dv_blocks_get(step->ascent->blocks, &kind, sizeof(Search));
}

/* ---- The legs ---- */

static bool has_gradient(const DvAscent *ascent, int model)
{
    return !ascent->suite->models[model].is_runtime_only;
}

/* The model that is to give way, and to which class. */
static DvAim get_aim(const Search *search)
{
    if (search->phase == PHASE_SCOUTING)
        return (DvAim){.model = REFERENCE, .answer = search->rivals[search->leg].answer};
    const bool dives = search->phase == PHASE_DIVING;
    const int model = dives ? CANDIDATE - search->leg : search->leg;
    return (DvAim){model, search->answers[model], .isolates = dives};
}

/* If the models give way to different classes, the second dive has each give its own. */
static DvConditions list_conditions(const Search *search, const DvStepArgs *step, DvAim aim)
{
    DvConditions conditions = dv_aim_list_conditions(step, aim);
    if (aim.isolates && aim.model == REFERENCE && search->answers[CANDIDATE] != aim.answer)
        conditions.all[CANDIDATE] =
            dv_aim_list_conditions(step, (DvAim){CANDIDATE, search->answers[CANDIDATE], .isolates = true})
                .all[CANDIDATE];
    return conditions;
}

static void begin_leg(Search *search, const DvStepArgs *step, Phase phase, int leg)
{
    const int left = dv_ascent_count_left(step->ascent, step->settings);
    const int dive_cost = 3 + has_gradient(step->ascent, CANDIDATE);
    search->phase = phase;
    search->leg = leg;
    search->step = 0;
    search->leaps = true;
    search->allowance = 0;
    /* Each dive's leap takes a pass, and so does the return. */
    search->steps = phase == PHASE_SCOUTING      ? (int)G_N_ELEMENTS(scout_shrinks)
                    : phase == PHASE_APPROACHING ? MAX(step->settings->passes / PASSES_PER_APPROACH_STEP, 2)
                                                 : ((left - 2) / (2 - leg) - 2) / dive_cost;
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    Search *search = get_search(step);
    if (search->n_rivals == 0) {
        const int wanted = step->settings->passes >= USUAL_PASSES / 3 ? MOST_RIVALS : 1;
        *search = (Search){.nearest = INFINITY, .boundaries = {INFINITY, INFINITY}};
        search->n_rivals = dv_aims_list_nearest(step, REFERENCE, wanted, search->rivals);
        begin_leg(search, step, PHASE_SCOUTING, 0);
        search->leaps = false;
    }
    step->ascent->target = search->phase == PHASE_RETURNING ? search->dissenter : get_aim(search).model;
    return true;
}

/* The gradients of the two leads come apart, so the candidate's takes the place of the coverage's. */
static void add_lead(const DvStepArgs *step, DvTermList *list, bool is_apart)
{
    const Search *search = get_search(step);
    if (search->leaps || !has_gradient(step->ascent, list->model))
        return;
    DvAim aim = get_aim(search);
    if (is_apart != (aim.isolates && list->model == CANDIDATE))
        return;
    if (!aim.isolates && !has_gradient(step->ascent, aim.model))
        aim = (DvAim){.model = REFERENCE, .answer = search->answers[REFERENCE]};
    const DvConditions conditions = list_conditions(search, step, aim);
    dv_conditions_add(&conditions, (const double[]){1, 1}, step, list);
}

static void add_together(const DvStepArgs *step, DvTermList *list)
{
    add_lead(step, list, false);
}

static bool add_apart(const DvStepArgs *step, DvTermList *list, GError **error)
{
    add_lead(step, list, true);
    return true;
}

/* ---- Moves ---- */

static double project(const DvStepArgs *step, double shortfall, double shrink, double overshoot)
{
    const double rating =
        dv_constraint_get(step->ascent->suite, step->settings)
            ->project(step, (DvProjection){DV_NORM_L2, shortfall, shrink, .overshoot = overshoot});
    return isnan(rating) ? INFINITY : rating;
}

static double fall(const Search *search, double first, double last)
{
    return first * pow(last / first, MIN((double)search->step / search->steps, 1));
}

/* In its second half it shrinks the change only from beyond the boundary, so that it sees the far side often.
 */
static void approach(Search *search, const DvStepArgs *step)
{
    const double shortfall = dv_aim_measure(step, get_aim(search));
    const bool lands = 2 * search->step >= search->steps && shortfall >= 0;
    if (search->step > 0)
        search->allowance =
            shortfall >= 0 ? search->allowance + (lands ? 0.5 : 0.25) * shortfall : search->allowance / 2;
    search->rating = project(step, shortfall + search->allowance,
                             lands ? 0 : fall(search, FIRST_SHRINK, LAST_SHRINK), OVERSHOOT);
}

static double multiply(const float *a, const float *b, int size)
{
    double sum = 0;
    for (int i = 0; i < size; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Sets `tilt` to the gradient of the candidate's lead less the reference's, and the step's gradient to a
 * direction in which both rise together. */
static void steer(const DvStepArgs *step, float *tilt)
{
    float *sum = step->gradient;
    float *momentum = dv_blocks_get(step->ascent->blocks, &momentum_kind, sizeof(float) * step->size);
    for (int i = 0; i < step->size; i++) {
        const float theirs =
            step->coverage_gradient && isfinite(step->coverage_gradient[i]) ? step->coverage_gradient[i] : 0;
        tilt[i] = theirs - sum[i];
        sum[i] += theirs;
    }
    const float along =
        (float)(multiply(sum, tilt, step->size) / MAX(multiply(tilt, tilt, step->size), 1e-60));
    for (int i = 0; i < step->size; i++)
        sum[i] -= along * tilt[i];
    const float unit = (float)(1 / MAX(sqrt(multiply(sum, sum, step->size)), 1e-30));
    for (int i = 0; i < step->size; i++)
        sum[i] = momentum[i] = MOMENTUM * momentum[i] + unit * sum[i];
}

/* The same if the candidate can only be asked. Its lead is taken to fall as the reference's rises. */
static void wander(const DvStepArgs *step, float *tilt)
{
    for (int i = 0; i < step->size; i++) {
        tilt[i] = -2 * step->gradient[i];
        step->gradient[i] = (float)dv_random_between(&step->ascent->random, -1, 1);
    }
}

/* Brings the two leads level, whichever is behind. */
static double level(const DvStepArgs *step, const float *tilt, double lag, double shrink)
{
    double rating = 0;
    for (int sign = 1; sign >= -1; sign -= 2) {
        for (int i = 0; i < step->size; i++)
            step->gradient[i] = (float)sign * tilt[i];
        rating = project(step, sign * lag, sign > 0 ? shrink : 0, 0);
    }
    return rating;
}

static void dive(Search *search, const DvStepArgs *step)
{
    const DvConditions conditions = list_conditions(search, step, get_aim(search));
    const double ours = -conditions.all[REFERENCE].shortfall;
    const double sum = ours - conditions.all[CANDIDATE].shortfall;
    const bool is_guided = has_gradient(step->ascent, CANDIDATE);
    search->mean_sum =
        is_guided || search->step == 0 ? sum : search->mean_sum + MEAN_WEIGHT * (sum - search->mean_sum);

    /* A constraint's ratings need not be distances, so the last one gives their scale. */
    const double distance = dv_ascent_get_distances(step->ascent).l2;
    const double limit = INSIDE * search->radius *
                         (search->step > 0 && distance > 0 ? CLAMP(search->rating / distance, 0.5, 4) : 1);
    g_autofree float *tilt = g_new0(float, step->size);
    (is_guided ? steer : wander)(step, tilt);
    search->rating = project(
        step, 0, 0, search->radius * (is_guided ? fall(search, FIRST_STRIDE, LAST_STRIDE) : NOISE_STRIDE));
    for (int tries = 0; tries == 0 || (search->rating > limit && tries < MOST_SHRINKS); tries++)
        search->rating = level(step, tilt, 2 * ours - search->mean_sum,
                               CLAMP(1 - INSIDE * limit / search->rating, 0, 0.4));
}

static void leap(Search *search, DvAscent *ascent)
{
    DvHeldChange change = search->phase == PHASE_SCOUTING ? (DvHeldChange){0}
                          : search->phase == PHASE_DIVING ? search->start
                                                          : search->best;
    dv_held_change_retain(&change);
    dv_held_change_swap(&change, ascent);
    dv_held_change_clear(&change);
    dv_block_clear(&ascent->blocks[DV_SLOT_MOMENTUM]);
}

static DvMove move(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    Search *search = get_search(step);
    if (search->leaps)
        leap(search, ascent);
    else if (search->phase == PHASE_SCOUTING)
        search->rating =
            project(step, dv_aim_measure(step, get_aim(search)), scout_shrinks[search->step], OVERSHOOT);
    else
        (search->phase == PHASE_APPROACHING ? approach : dive)(search, step);
    search->step += !search->leaps;
    search->leaps = false;
    ascent->phase = search->phase;
    if (search->phase < PHASE_DIVING && has_gradient(ascent, ascent->target))
        ascent->asked = 1U << ascent->target;
    return DV_MOVE_MADE;
}

static bool asks_the_rest(const DvStepArgs *step)
{
    return false;
}

/* ---- Judging ---- */

static void judge_scout(Search *search, const DvStepArgs *step)
{
    if (search->step < search->steps)
        return;
    if (search->leg == 0 || search->rating < search->nearest) {
        search->nearest = search->rating;
        search->answers[REFERENCE] = search->answers[CANDIDATE] = get_aim(search).answer;
        dv_held_change_keep(&search->best, step->ascent);
    }
    const bool is_last = search->leg + 1 == search->n_rivals;
    begin_leg(search, step, is_last ? PHASE_APPROACHING : PHASE_SCOUTING, is_last ? 0 : search->leg + 1);
}

/* An approach that has not seen its model give way may take half as long again. If the reference never does,
 * the dives begin where its approach ended. */
static void judge_approach(Search *search, const DvStepArgs *step, double distance)
{
    const DvAscent *ascent = step->ascent;
    double *boundary = &search->boundaries[search->leg];
    DvAim own;
    if (search->leg == CANDIDATE && search->step == 0 && dv_aims_list_nearest(step, CANDIDATE, 1, &own) > 0 &&
        dv_aim_measure(step, own) < dv_aim_measure(step, get_aim(search)) - OTHER_CLASS_LEAD)
        search->answers[CANDIDATE] = own.answer;
    const bool is_nearer = ascent->answers[search->leg].class != ascent->seed_class && distance < *boundary;
    *boundary = is_nearer ? distance : *boundary;
    if (search->leg == REFERENCE && (is_nearer || isinf(*boundary))) {
        dv_held_change_keep(&search->start, ascent);
        search->radius = RADII * distance;
    }
    if (search->step >= search->steps + (isinf(*boundary) ? search->steps / 2 : 0))
        begin_leg(search, step, search->leg == REFERENCE ? PHASE_APPROACHING : PHASE_DIVING,
                  CANDIDATE - search->leg);
}

static DvAscentState judge_dive(Search *search, const DvStepArgs *step, double distance)
{
    const DvAscent *ascent = step->ascent;
    const double depth = dv_task_get_piece(ascent->suite)->measure_sureness(ascent);
    if (dv_plan_is_finding(step) && distance <= search->radius && depth > search->depth) {
        dv_held_change_keep(&search->best, ascent);
        search->depth = depth;
        search->dissenter = ascent->dissenter;
    }
    if (search->step < search->steps)
        return DV_ASCENT_CLIMBING;
    if (search->leg == 1 && search->depth == 0)
        return DV_ASCENT_OUT_OF_PASSES;
    begin_leg(search, step, search->leg == 0 ? PHASE_DIVING : PHASE_RETURNING, 1);
    return DV_ASCENT_CLIMBING;
}

static DvAscentState judge(const DvStepArgs *step)
{
    if (!dv_blocks_peek(step->ascent->blocks, &kind))
        return step->ascent->state == DV_ASCENT_NEW ? dv_walk_judge(step) : DV_ASCENT_CLIMBING;
    Search *search = get_search(step);
    const double distance = dv_ascent_get_distances(step->ascent).l2;
    switch (search->phase) {
    case PHASE_SCOUTING:
        judge_scout(search, step);
        return DV_ASCENT_CLIMBING;
    case PHASE_APPROACHING:
        judge_approach(search, step, distance);
        return DV_ASCENT_CLIMBING;
    case PHASE_DIVING:
        return judge_dive(search, step, distance);
    default: /* A runtime need not answer the same twice */
        return dv_plan_is_finding(step) ? DV_ASCENT_FOUND : DV_ASCENT_LOST_ON_SAVING;
    }
}

/* ---- Records, and words ---- */

static void describe(const DvAscent *ascent, cJSON *record)
{
    const Search *search = dv_blocks_peek(ascent->blocks, &kind);
    cJSON_AddNumberToObject(record, "depth", dv_task_get_piece(ascent->suite)->measure_sureness(ascent));
    cJSON_AddNumberToObject(record, "radius", search->radius);
    cJSON *boundaries = cJSON_AddArrayToObject(record, "boundaries");
    for (int k = 0; k < 2; k++)
        cJSON_AddItemToArray(boundaries, isinf(search->boundaries[k])
                                             ? cJSON_CreateNull()
                                             : cJSON_CreateNumber(search->boundaries[k]));
}

static bool check(const DvClaim *claim, GError **error)
{
    const double depth = MIN(claim->answers[REFERENCE].margin, claim->answers[CANDIDATE].margin);
    const double recorded = dv_json_peek_number(claim->record, "depth", NAN);
    if (!dv_task_get_piece(claim->suite)->check(claim, error))
        return false;
    if (!(fabs(recorded - depth) <= 0.01 * MAX(depth, 1)))
        return dv_refuse(error, _("Its depth is %g, where %g is recorded."), depth, recorded);
    return dv_inputs_measure(claim->seed, claim->input).l2 <=
               dv_json_peek_number(claim->record, "radius", 0) * (1 + 1e-9) ||
           dv_refuse(error, _("It lies farther from its seed than its “radius”."));
}

static char *announce(const DvAscent *ascent)
{
    const Search *search = dv_blocks_peek(ascent->blocks, &kind);
    const char *name = ascent->suite->models[ascent->target].name;
    switch ((Phase)ascent->phase) {
    case PHASE_SCOUTING:
        return g_strdup_printf(_("Looking for the class that is nearest for %s"), name);
    case PHASE_APPROACHING:
        return g_strdup_printf(_("Measuring how far it is to the boundary of %s"), name);
    case PHASE_DIVING:
        return g_strdup_printf(_("Deepening a split in which %s gives way; the deepest so far is %.2f"), name,
                               search->depth);
    default:
        return g_strdup(_("Going back to the deepest split"));
    }
}

/* ---- The piece ---- */

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_plan_take_over(
        strategy,
        (DvStrategy){
            .judge = judge,
            .choose_model = choose_model,
            .add_difference = add_together,
            .add_coverage = add_apart,
            .parts_gradients = true,
            .move = move,
            .asks_the_rest = asks_the_rest,
            .describe = describe,
            .check = check,
            .announce = announce,
            .objective_sentence = N_("The objective is each model's lead for the answer that it is to give. "
                                     "Each move then brings the two leads level."),
            .invitation = N_("Press Play to seek the deepest split of the two models near this seed."),
        });
}

static bool suits(const DvSuite *suite)
{
    return suite->n_models == 2 && !suite->task.regress && !suite->task.tags;
}

static void set_defaults(DvSettings *defaults, const DvSettings *chosen, const DvSuite *suite)
{
    dv_plan_set_defaults(defaults, chosen, suite);
    defaults->passes = USUAL_PASSES;
    if (dv_shape_size(suite->input) > 64 * 64)
        defaults->round_size = LARGE_ROUND_SIZE;
    defaults->margin = 0;
    defaults->stop = DV_STOP_ANY;
}

static bool check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    if (!suits(suite))
        return dv_refuse(error, _("The deepest split is that of two models which each give one class. For "
                                  "others, make a suite and use “run”."));
    if (!dv_constraint_get(suite, settings)->project)
        return dv_refuse(error, _("A split cannot be deepened under this constraint. Choose another."));
    const char *stray = settings->margin > 0                         ? "margin"
                        : settings->oracle != DV_ORACLE_DISAGREEMENT ? "oracle"
                        : settings->stop != DV_STOP_ANY              ? "stop"
                        : settings->target != DV_UNSET               ? "target"
                        : settings->only_to_class                    ? "only-to-class"
                                                                     : NULL;
    if (stray)
        return dv_refuse(error, _("Under the strategy “deepest” every split counts, so leave out “%s”."),
                         stray);
    if (settings->passes < LEAST_PASSES)
        return dv_refuse(error, _("The strategy “%s” needs a budget. Give “passes” a number of at least %d."),
                         "deepest", LEAST_PASSES);
    return dv_plan_check_fit(suite, settings, error);
}

const DvStrategyWrapper dv_deepest_strategy = {
    .piece = {.ignores = DV_NAMES(DV_PLAN_IGNORES, "step", "additions", "max-steps if constraint!=dirt",
                                  "dirt-placement", "margin", "oracle", "stop", "target"),
              .suits = suits,
              .set_defaults = set_defaults,
              .check_fit = check_fit},
    .wrap = wrap,
};
