/* `--strategy cover`: the findings that cover most. Every uncovered cell is a goal. A step pushes those that
 * are nearest, and what an episode has pushed in vain gets a handicap, so that the next turns to others. */
#include <math.h>

#include "search/kept.h"
#include "search/strategy/balance.h"
#include "search/strategy/episodes.h"
#include "search/strategy/gaps.h"
#include "search/strategy/open-goals.h"
#include "search/strategy/walk-back.h"

#define STEPS 20 /* Of an episode */

/* Goals are weighed by softmax(−(gap + handicap + noise) / SOFTNESS). The noise is drawn for each episode. */
#define SOFTNESS 0.02
#define NOISE 0.02

/* A goal that is this far past its edge is pushed no further. */
#define SPARE 0.05F

/* What a goal adds to its handicap by having all the weight for a whole episode. */
#define FATIGUE 1

/* The weight of a logit of the disagreement against a whole gap. It is reached in the middle of an episode.
 */
#define DISAGREEMENT 0.03

/* The lead that it asks of each model beyond the margin, in logits. */
#define SPARE_LEAD 0.3F

/* Goals that lie this many SOFTNESS behind the nearest are left out of the gradient. */
#define FARTHEST 8

/* Of more cells than this, an even sample are the goals. */
#define MOST_GOALS 65536

typedef struct {
    float handicap; /* Infinite once the goal is closed */
    float fatigue;  /* Gathered in this episode */
} Goal;

/* Goal g is cell `first` + g · `stride`, with the cells numbered through the whole suite. */
typedef struct {
    DvEpisode episode;
    gint64 first, stride;
    int count;
    uint64_t noise; /* Its random stream in this episode */
    DvAim aim;
    double nearest, total; /* Of the softmax at this step */
    Goal goals[];
} Chase;

static const DvBlockKind kind = {.slot = DV_SLOT_STRATEGY};

static Chase *get_chase(const DvStepArgs *step)
{
    return dv_blocks_peek(step->ascent->blocks, &kind) ? dv_blocks_get(step->ascent->blocks, &kind, 0) : NULL;
}

static gint64 count_cells_before(const DvSuite *suite, DvCoverageRule rule, int model)
{
    gint64 count = 0;
    for (int k = 0; k < model; k++)
        count += dv_rule_count_in_model(rule, &suite->models[k]);
    return count;
}

/* The first goal at or after a cell. */
static int find_goal(const Chase *chase, gint64 cell)
{
    return (int)MIN((cell - chase->first + chase->stride - 1) / chase->stride, chase->count);
}

/* ---- Which goals are open ---- */

/* Closes those that some inputs have hit, given by their neurons or their tally. Returns how many that are.
 */
static int close_goals(Chase *chase, const DvStepArgs *step, const float *neurons, const DvTally *tally)
{
    const DvSuite *suite = step->ascent->suite;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    int closed = 0;
    for (int k = 0; k < suite->n_models && (dv_rule_is_plain(rule) || dv_tally_under(tally, rule)); k++) {
        const gint64 start = count_cells_before(suite, rule, k);
        const int end = find_goal(chase, count_cells_before(suite, rule, k + 1));
        for (int g = find_goal(chase, start); g < end; g++) {
            const gint64 cell = chase->first + g * chase->stride;
            if (isfinite(chase->goals[g].handicap) &&
                (dv_rule_is_plain(rule) ? dv_neuron_exceeds(suite, neurons, rule, (int)cell)
                                        : dv_tally_has(tally, k, cell - start))) {
                chase->goals[g].handicap = INFINITY;
                closed++;
            }
        }
    }
    return closed;
}

static void note_uncovered(Chase *chase, const DvStepArgs *step)
{
    g_autoptr(DvCoverage) coverage = dv_episodes_dup_coverage(step);
    g_autofree guint8 *bits = g_malloc0(dv_bits_count_bytes(chase->count));
    close_goals(chase, step, coverage->highest, coverage->tally);
    for (int g = 0; g < chase->count; g++)
        dv_bits_set(bits, g, isfinite(chase->goals[g].handicap));
    dv_open_goals_note(step->ascent, bits, chase->count);
}

static Chase *begin(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    const gint64 cells = count_cells_before(ascent->suite, rule, ascent->suite->n_models);

    /* With a prime stride, the sample does not fall on one channel or one section alone. */
    gint64 stride = (cells + MOST_GOALS - 1) / MOST_GOALS;
    for (gint64 divisor = 2; divisor * divisor <= stride; divisor++)
        if (stride % divisor == 0) {
            stride++;
            divisor = 1;
        }
    const gint64 first = (gint64)(dv_random_next(&ascent->neuron_random) % (uint64_t)stride);
    const int count = (int)((cells - first + stride - 1) / stride);
    Chase *chase = dv_blocks_get(ascent->blocks, &kind, sizeof *chase + sizeof(Goal) * count);
    *chase = (Chase){.first = first, .stride = stride, .count = count};
    if (step->coverage)
        note_uncovered(chase, step);
    const guint8 *open = dv_open_goals_get(ascent, count, error);
    for (int g = 0; open && g < count; g++)
        chase->goals[g].handicap = dv_bits_get(open, g) ? 0 : INFINITY;
    return open ? chase : NULL;
}

/* ---- The objective ---- */

/* One open goal, at this step. */
typedef struct {
    Goal *goal;
    const DvLayerGaps *gaps;
    int neuron; /* In its layer */
    DvCellGap gap;
    double distance; /* The gap, with the handicap and the noise */
} Sighting;

typedef void (*SightingFunc)(Chase *chase, const Sighting *sighting, DvTermList *list);

/* Visits a model's goals that are near enough to count. */
static bool visit_goals(Chase *chase, const DvStepArgs *step, int model, SightingFunc visit, DvTermList *list,
                        GError **error)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(step->settings);
    const DvLayers *layers = step->ascent->suite->models[model].layers;
    gint64 start = count_cells_before(step->ascent->suite, rule, model);
    for (const DvLayer *layer = layers->layers; layer < layers->layers + layers->n_layers;
         start += dv_rule_count_in_layer(rule, layer++)) {
        DvLayerGaps gaps;
        if (!dv_gaps_read(&gaps, step, model, layer, error))
            return false;
        const guint before = list ? list->terms->len : 0;
        const int end = find_goal(chase, start + dv_rule_count_in_layer(rule, layer));
        for (int g = find_goal(chase, start); g < end; g++) {
            if (!isfinite(chase->goals[g].handicap))
                continue;
            const gint64 cell = chase->first + g * chase->stride - start;
            Sighting sighting = {&chase->goals[g], &gaps, (int)(cell / dv_rule_count_cells(rule)),
                                 dv_gaps_measure(&gaps, cell), 0};
            DvRandom random = dv_random_stream(chase->noise, g);
            const double noise =
                NOISE * sqrt(6) * (dv_random_between(&random, 0, 1) - dv_random_between(&random, 0, 1));
            sighting.distance = MAX(sighting.gap.gap, -SPARE) + sighting.goal->handicap + noise;
            if (sighting.distance < chase->nearest + FARTHEST * SOFTNESS)
                visit(chase, &sighting, list);
        }
        double pushed = 0;
        for (guint t = before; list && t < list->terms->len; t++)
            pushed += g_array_index(list->terms, DvTerm, t).weight;
        if (pushed != 0 && gaps.rival != DV_UNSET)
            dv_gaps_add_term(list, layer, rule.unit, gaps.rival, -pushed * gaps.rival_share);
    }
    return true;
}

static void add_to_total(Chase *chase, const Sighting *sighting, DvTermList *list)
{
    if (sighting->distance < chase->nearest) {
        chase->total *= exp((sighting->distance - chase->nearest) / SOFTNESS);
        chase->nearest = sighting->distance;
    }
    chase->total += exp((chase->nearest - sighting->distance) / SOFTNESS);
}

static void add_term(Chase *chase, const Sighting *sighting, DvTermList *list)
{
    const double weight = exp((chase->nearest - sighting->distance) / SOFTNESS) / chase->total;
    sighting->goal->fatigue += (float)(weight * FATIGUE / STEPS);
    list->value -= weight * sighting->gap.gap;
    if (sighting->gap.gap > -SPARE)
        dv_gaps_add_term(list, sighting->gaps->layer, sighting->gaps->rule.unit, sighting->neuron,
                         weight * sighting->gap.slope);
}

/* The mistake that is nearest by now. */
static DvAim choose_aim(const DvStepArgs *step)
{
    DvAim best = {0};
    double least = INFINITY;
    for (int k = 0; k < step->ascent->suite->n_models; k++) {
        DvAim aim;
        if (dv_aims_list_nearest(step, k, 1, &aim) == 0)
            continue;
        const double shortfall = dv_aim_measure(step, aim);
        best = shortfall < least ? aim : best;
        least = MIN(least, shortfall);
    }
    return (DvAim){best.model, best.answer, true, SPARE_LEAD};
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    Chase *chase = get_chase(step) ? get_chase(step) : begin(step, error);
    if (!chase)
        return false;
    for (int g = 0; chase->episode.step == 0 && g < chase->count; g++)
        chase->goals[g] = (Goal){.handicap = chase->goals[g].handicap + chase->goals[g].fatigue};
    chase->noise = chase->episode.step == 0 ? dv_random_next(&step->ascent->neuron_random) : chase->noise;
    chase->aim = choose_aim(step);
    step->ascent->target = chase->aim.model;

    chase->nearest = G_MAXFLOAT;
    chase->total = 0;
    for (int k = 0; k < step->ascent->suite->n_models; k++)
        if (!visit_goals(chase, step, k, add_to_total, NULL, error))
            return false;
    return true;
}

static void add_difference(const DvStepArgs *step, DvTermList *list)
{
    const Chase *chase = get_chase(step);
    dv_aim_add_unmet(step, chase->aim, DISAGREEMENT * MIN(2 * (chase->episode.step + 1.0) / STEPS, 1), list);
}

static bool add_coverage(const DvStepArgs *step, DvTermList *list, GError **error)
{
    return visit_goals(get_chase(step), step, list->model, add_term, list, error);
}

static DvMove move(const DvStepArgs *step)
{
    return dv_episode_move(&get_chase(step)->episode, step, 1);
}

/* ---- What it keeps ---- */

static DvAscentState judge(const DvStepArgs *step)
{
    Chase *chase = get_chase(step);
    if (!chase)
        return step->ascent->state == DV_ASCENT_NEW ? dv_walk_judge(step) : DV_ASCENT_CLIMBING;
    return chase->total == 0 ? DV_ASCENT_NOTHING_LEFT
                             : dv_episode_judge(&chase->episode, step, chase->episode.step == STEPS);
}

static bool consider(const DvStepArgs *step, GError **error)
{
    DvAscent *ascent = step->ascent;
    Chase *chase = get_chase(step);
    if (!chase || !dv_plan_is_finding(step))
        return true;
    if (!dv_ascent_count_hits(ascent, dv_settings_get_coverage_rule(step->settings), step->reader, error))
        return false;
    ascent->is_kept = close_goals(chase, step, ascent->neurons, ascent->hits) > 0;
    return true;
}

static bool is_news(const DvAscent *finding, const DvCoverage *coverage)
{
    const DvCoverageRule rule = dv_settings_get_coverage_rule(dv_ascent_get_settings(finding));
    return dv_coverage_count_new(coverage, rule, finding->neurons, finding->hits) > 0;
}

static char *announce(const DvAscent *ascent)
{
    const Chase *chase = dv_blocks_peek(ascent->blocks, &kind);
    return dv_episode_is_at_seed(&chase->episode, ascent)
               ? g_strdup(_("Back at the seed, to turn to other neurons"))
               : g_strdup_printf(_("Episode %d pushes the neurons that are nearest to being covered"),
                                 ascent->phase);
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_plan_take_over(
        strategy,
        (DvStrategy){
            .judge = judge,
            .choose_model = choose_model,
            .add_difference = add_difference,
            .add_coverage = add_coverage,
            .redirect = dv_balance_terms,
            .move = move,
            .consider = consider,
            .is_news = is_news,
            .announce = announce,
            .invitation = N_("Press Play to seek findings that cover what nothing has covered yet."),
            .objective_sentence = N_("The objective closes the gaps of the nearest uncovered neurons, and "
                                     "parts the models a little."),
        });
}

static bool check_fit(const DvSuite *suite, const DvSettings *settings, GError **error)
{
    return dv_plan_check_fit(suite, settings, error) &&
           (suite->n_neurons > 0 ||
            dv_refuse(error, _("These models have no layer of neurons, so there is nothing to cover.")));
}

const DvStrategyWrapper dv_cover_strategy = {
    .piece = {.ignores = DV_NAMES(DV_EPISODES_IGNORE),
              .set_defaults = dv_episodes_set_defaults,
              .check_fit = check_fit},
    .wrap = wrap,
};
