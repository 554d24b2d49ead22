/* `--strategy variety`: one finding of every kind of mistake. Each episode aims at the kind that has not been
 * seen and lies nearest to the seed. */
#include <math.h>

#include "search/kept.h"
#include "search/strategy/balance.h"
#include "search/strategy/episodes.h"
#include "search/strategy/open-goals.h"
#include "search/strategy/walk-back.h"

#define MOST_STEPS 15

/* It asks for this lead beyond the margin, in logits, so that a model which has got there stays while the
 * others follow. */
#define SPARE 1

/* A kind is given up after this many episodes. */
#define MOST_TRIES 3

/* A goal is a model with an answer. Goals are numbered through the models in order. */
typedef struct {
    DvEpisode episode;
    DvAim aim;
    guint8 tries[]; /* MOST_TRIES for a goal that is closed */
} Hunt;

static const DvBlockKind kind = {.slot = DV_SLOT_STRATEGY};

static int count_goals(const DvSuite *suite)
{
    return suite->n_models * suite->n_classes;
}

static Hunt *get_hunt(const DvStepArgs *step)
{
    return dv_blocks_peek(step->ascent->blocks, &kind) ? dv_blocks_get(step->ascent->blocks, &kind, 0) : NULL;
}

static void note_unseen(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const int count = count_goals(ascent->suite);
    g_autoptr(DvCoverage) coverage = dv_episodes_dup_coverage(step);
    g_autofree guint8 *bits = g_malloc0(dv_bits_count_bytes(count));
    for (int goal = 0; goal < count; goal++) {
        const div_t aim = div(goal, ascent->suite->n_classes);
        const int from = MAX(dv_task_get_piece(ascent->suite)->get_right_answer(ascent, aim.rem), 0);
        dv_bits_set(bits, goal, !dv_mistakes_have(coverage->mistakes, (DvMistake){aim.quot, from, aim.rem}));
    }
    dv_open_goals_note(ascent, bits, count);
}

/* If all the models have to give one answer, the aims of one of them stand for the others'. */
static bool is_worth_aiming_at(const DvStepArgs *step, int model, int answer)
{
    return dv_aim_is_allowed(step, model, answer) &&
           (!dv_ascent_pushes_all(step->ascent, step->settings) || model == MAX(step->settings->target, 0));
}

static Hunt *begin(const DvStepArgs *step, GError **error)
{
    const int count = count_goals(step->ascent->suite);
    if (step->coverage)
        note_unseen(step);
    const guint8 *unseen = dv_open_goals_get(step->ascent, count, error);
    Hunt *hunt = unseen ? dv_blocks_get(step->ascent->blocks, &kind, sizeof *hunt + count) : NULL;
    for (int goal = 0; hunt && goal < count; goal++) {
        const div_t aim = div(goal, step->ascent->suite->n_classes);
        hunt->tries[goal] =
            dv_bits_get(unseen, goal) && is_worth_aiming_at(step, aim.quot, aim.rem) ? 0 : G_MAXUINT8;
    }
    return hunt;
}

/* Of those with the fewest tries. It returns DV_UNSET if none is left. */
static int find_nearest_goal(const Hunt *hunt, const DvStepArgs *step)
{
    int best = DV_UNSET;
    double least = INFINITY;
    for (int goal = 0; goal < count_goals(step->ascent->suite); goal++) {
        if (hunt->tries[goal] >= MOST_TRIES || (best != DV_UNSET && hunt->tries[goal] > hunt->tries[best]))
            continue;
        const div_t aim = div(goal, step->ascent->suite->n_classes);
        const double shortfall = dv_aim_measure(step, (DvAim){.model = aim.quot, .answer = aim.rem});
        if (best == DV_UNSET || hunt->tries[goal] < hunt->tries[best] || shortfall < least) {
            best = goal;
            least = shortfall;
        }
    }
    return best;
}

static bool choose_model(const DvStepArgs *step, GError **error)
{
    Hunt *hunt = get_hunt(step) ? get_hunt(step) : begin(step, error);
    const int goal = hunt && hunt->episode.step == 0 ? find_nearest_goal(hunt, step) : DV_UNSET;
    if (goal != DV_UNSET) {
        const div_t aim = div(goal, step->ascent->suite->n_classes);
        hunt->aim = (DvAim){aim.quot, aim.rem, true, SPARE};
        hunt->tries[goal]++;
        step->ascent->sought = aim.rem;
    }
    step->ascent->target = hunt && hunt->aim.isolates ? hunt->aim.model : MAX(step->settings->target, 0);
    return hunt != NULL;
}

static void add_difference(const DvStepArgs *step, DvTermList *list)
{
    if (get_hunt(step)->aim.isolates)
        dv_aim_add_unmet(step, get_hunt(step)->aim, 1, list);
}

/* A later try at a kind takes shorter or longer steps, or it would only go the same way again. */
static DvMove move(const DvStepArgs *step)
{
    static const double paces[MOST_TRIES] = {1, 1.6, 0.6};
    Hunt *hunt = get_hunt(step);
    const int tries = hunt->tries[hunt->aim.model * step->ascent->suite->n_classes + hunt->aim.answer];
    return dv_episode_move(&hunt->episode, step, paces[CLAMP(tries, 1, MOST_TRIES) - 1]);
}

static DvAscentState judge(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    Hunt *hunt = get_hunt(step);
    if (!hunt)
        return ascent->state == DV_ASCENT_NEW ? dv_walk_judge(step) : DV_ASCENT_CLIMBING;

    const int n_classes = ascent->suite->n_classes;
    guint8 *tries = &hunt->tries[ascent->dissenter * n_classes + ascent->dissenter_says];
    ascent->is_kept = hunt->episode.step > 0 && dv_plan_is_finding(step) && *tries != G_MAXUINT8 &&
                      !dv_kept_have_input(ascent);
    *tries = ascent->is_kept ? G_MAXUINT8 : *tries;

    const bool is_over = hunt->tries[hunt->aim.model * n_classes + hunt->aim.answer] == G_MAXUINT8 ||
                         hunt->episode.step == MOST_STEPS || !hunt->aim.isolates;
    const DvAscentState state = dv_episode_judge(&hunt->episode, step, is_over);
    return ascent->returns && find_nearest_goal(hunt, step) == DV_UNSET ? DV_ASCENT_NOTHING_LEFT : state;
}

static bool is_news(const DvAscent *finding, const DvCoverage *coverage)
{
    return !dv_mistakes_have(coverage->mistakes, dv_ascent_get_mistake(finding));
}

static char *announce(const DvAscent *ascent)
{
    const Hunt *hunt = dv_blocks_peek(ascent->blocks, &kind);
    g_autofree char *aim = dv_aim_describe(ascent->suite, hunt->aim);
    return dv_episode_is_at_seed(&hunt->episode, ascent)
               ? g_strdup(_("Back at the seed, for the next kind of mistake"))
               : g_strdup_printf(_("Episode %d aims at the mistake %s"), ascent->phase, aim);
}

static void wrap(DvStrategy *strategy, const DvSettings *settings)
{
    dv_plan_take_over(
        strategy, (DvStrategy){
                      .judge = judge,
                      .choose_model = choose_model,
                      .add_difference = add_difference,
                      .redirect = dv_balance_terms,
                      .move = move,
                      .is_news = is_news,
                      .announce = announce,
                      .invitation = N_("Press Play to seek one finding of each kind of mistake."),
                      .objective_sentence = N_(
                          "The objective is what the models lack for the mistake that this episode aims at."),
                  });
}

const DvStrategyWrapper dv_variety_strategy = {
    .piece = {.ignores = DV_NAMES(DV_EPISODES_IGNORE),
              .set_defaults = dv_episodes_set_defaults,
              .check_fit = dv_plan_check_fit},
    .wrap = wrap,
};
