#include "search/task/tags.h"

#include <math.h>

#include "search/task/task.h"

typedef struct {
    int speaker;
    int target, tag; /* That were last pushed, or DV_UNSET */
    /* A row for the seed, with 1 for each tag that it has and else −1. Then a row of logits for each model,
     * and then one for each that counts how often it has been pushed in a tag in vain. */
    float values[];
} State;

static const DvBlockKind kind = {.slot = DV_SLOT_TASK};

static int count_tags(const DvSuite *suite)
{
    return dv_tags_count(suite->n_classes);
}

static State *get_state(DvAscent *ascent)
{
    const gsize count = (gsize)(1 + 2 * ascent->suite->n_models) * count_tags(ascent->suite);
    return dv_blocks_get(ascent->blocks, &kind, sizeof(State) + sizeof(float) * count);
}

static const float *get_signs(const DvAscent *ascent)
{
    return ((const State *)dv_blocks_peek(ascent->blocks, &kind))->values;
}

const float *dv_tags_get_logits(const DvAscent *ascent, int model)
{
    return get_signs(ascent) + (gsize)(1 + model) * count_tags(ascent->suite);
}

DvTagSets *dv_tags_dup_sets(const DvAscent *ascent)
{
    const float *logits[DV_MAX_MODELS] = {0};
    for (int k = 0; k < ascent->suite->n_models; k++)
        logits[k] = dv_tags_get_logits(ascent, k);
    DvTagSets *sets = dv_tag_sets_from_logits(ascent->suite, logits);
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (get_signs(ascent)[tag] > 0)
            dv_tag_sets_add(sets, DV_SEED_TAGS, tag);
    return sets;
}

static int get_right_answer(const DvAscent *ascent, int answer)
{
    const int tag = dv_answer_get_tag(answer);
    return dv_tag_get_answer(tag, get_signs(ascent)[tag] > 0);
}

/* How far a model is from giving up the seed's answer to a tag, in logits. */
static float measure_margin(const DvAscent *ascent, int model, int tag)
{
    return get_signs(ascent)[tag] * dv_tags_get_logits(ascent, model)[tag];
}

/* ---- The tag to push ---- */

/* These are asked for beyond the margin, so that a model which has got there stays while the others follow.
 */
#define PUSHED_SPARE 0.5F
#define HELD_SPARE 1

/* A model's logit, times `sign`, is to reach `wanted`. */
typedef struct {
    float sign, lead, wanted;
} Hinge;

/* A model that is pushed is to be sure of the other answer, and one that is held of the seed's. Against an
 * oracle none is held, and the others need only be sure of whatever they say. */
static Hinge get_hinge(const DvStepArgs *step, int model, int tag)
{
    const DvAscent *ascent = step->ascent;
    const float logit = dv_tags_get_logits(ascent, model)[tag];
    const bool is_pushed = dv_ascent_pushes(ascent, step->settings, model);
    const float sign = is_pushed                                  ? -get_signs(ascent)[tag]
                       : ascent->oracle == DV_ORACLE_DISAGREEMENT ? get_signs(ascent)[tag]
                                                                  : copysignf(1, logit);
    return (Hinge){sign, sign * logit,
                   (float)step->settings->margin + (is_pushed ? PUSHED_SPARE : HELD_SPARE)};
}

static float measure_shortfall(const DvStepArgs *step, int tag)
{
    float shortfall = 0;
    for (int k = 0; k < step->ascent->suite->n_models; k++) {
        const Hinge hinge = get_hinge(step, k, tag);
        shortfall += MAX(hinge.wanted - hinge.lead, 0);
    }
    return shortfall;
}

/* Before there is a target, any model may become it. */
static float measure_nearest(const DvStepArgs *step, int tag)
{
    float least = INFINITY;
    for (int k = 0; k < step->ascent->suite->n_models; k++)
        least = MIN(least, measure_margin(step->ascent, k, tag));
    return least;
}

static gsize locate_failures(const DvSuite *suite, int model, int tag)
{
    return (gsize)(1 + suite->n_models + model) * count_tags(suite) + tag;
}

/* That of `--to-class`. Or else, of those in which the target has failed least often, the one in which the
 * models lack least for a finding. */
static int choose_tag(const DvStepArgs *step)
{
    const DvAscent *ascent = step->ascent;
    const int chosen = step->settings->to_class;
    if (chosen != DV_UNSET && chosen != get_right_answer(ascent, chosen))
        return dv_answer_get_tag(chosen);
    int best = 0;
    float least = INFINITY;
    const float *failures = get_signs(ascent) + locate_failures(ascent->suite, MAX(ascent->target, 0), 0);
    for (int tag = 0; tag < count_tags(ascent->suite); tag++) {
        const float lack = (ascent->target == DV_UNSET ? measure_nearest : measure_shortfall)(step, tag);
        if (failures[tag] < failures[best] || (failures[tag] == failures[best] && lack < least)) {
            best = tag;
            least = lack;
        }
    }
    return best;
}

/* The search leaves a target that has stalled. When it comes back to that model, it tries another tag. */
static int take_tag(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    State *state = get_state(ascent);
    if (state->target != DV_UNSET && state->target != ascent->target)
        state->values[locate_failures(ascent->suite, state->target, state->tag)]++;
    state->target = ascent->target;
    state->tag = choose_tag(step);
    return state->tag;
}

/* ---- Answers ---- */

static void begin(DvAscent *ascent, int speaker)
{
    *get_state(ascent) = (State){speaker, DV_UNSET, DV_UNSET};
}

/* The seed has the tags that most models give it. The first model breaks a tie. */
static void settle_seed(DvAscent *ascent)
{
    State *state = get_state(ascent);
    for (int tag = 0; tag < count_tags(ascent->suite); tag++) {
        int votes = 0;
        for (int k = 0; k < ascent->suite->n_models; k++)
            if (state->speaker == DV_UNSET || k == state->speaker)
                votes += (dv_tags_get_logits(ascent, k)[tag] > 0 ? 1 : -1) * (k == 0 ? 3 : 2);
        state->values[tag] = votes > 0 ? 1 : -1;
    }
}

static void put_in_question(DvAscent *ascent, int tag)
{
    ascent->seed_class = get_right_answer(ascent, dv_tag_get_answer(tag, true));
    for (int k = 0; k < ascent->suite->n_models; k++) {
        const bool is_finite = dv_answer_is_finite(ascent->answers[k]);
        ascent->answers[k] = dv_logit_get_answer(dv_tags_get_logits(ascent, k)[tag], tag);
        ascent->answers[k].margin = is_finite ? ascent->answers[k].margin : NAN;
    }
    dv_classes_judge(ascent);
}

static bool has_changed(const DvAscent *ascent, int tag)
{
    for (int k = 0; k < ascent->suite->n_models; k++)
        if ((dv_tags_get_logits(ascent, k)[tag] > 0) != (get_signs(ascent)[tag] > 0))
            return true;
    return false;
}

static bool is_clear_finding(const DvAscent *ascent, const DvSettings *settings)
{
    return dv_classes_task.is_clear_finding(ascent, settings);
}

static double measure_sureness(const DvAscent *ascent)
{
    return dv_classes_task.measure_sureness(ascent);
}

/* How good a finding the tag in question makes. The best is one that the settings accept, and then one that
 * they would accept if its dissenter were the target. Among equals, it is the one that is sought. */
static int rank_finding(DvAscent *ascent, const DvSettings *settings)
{
    const int target = ascent->target;
    const bool is_accepted = target != DV_UNSET && is_clear_finding(ascent, settings);
    ascent->target = ascent->dissenter;
    const bool could_be = is_clear_finding(ascent, settings);
    ascent->target = target;
    const int sought = ascent->sought == DV_UNSET ? settings->to_class : ascent->sought;
    return 1 + (is_accepted ? 4 : 2 * could_be) + (ascent->dissenter_says == sought);
}

/* Of the best, that of which the models are surest. DV_UNSET if no tag makes a finding. */
static int find_best_finding(DvAscent *ascent, const DvSettings *settings)
{
    int best = DV_UNSET;
    int best_rank = 0;
    double best_sureness = 0;
    for (int tag = 0; tag < count_tags(ascent->suite); tag++) {
        if (!has_changed(ascent, tag))
            continue;
        put_in_question(ascent, tag);
        const int rank = rank_finding(ascent, settings);
        const double sureness = measure_sureness(ascent);
        if (ascent->is_finding && (rank > best_rank || (rank == best_rank && sureness > best_sureness))) {
            best = tag;
            best_rank = rank;
            best_sureness = sureness;
        }
    }
    return best;
}

static void read_answers(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    const int n_models = ascent->suite->n_models;
    const gsize n_tags = count_tags(ascent->suite);
    for (int k = 0; k < n_models; k++)
        memcpy(get_state(ascent)->values + (1 + k) * n_tags, dv_step_get_logits(step, k),
               sizeof(float) * n_tags);
    if (ascent->state == DV_ASCENT_NEW)
        settle_seed(ascent);

    const int best = find_best_finding(ascent, step->settings);
    const int shown = best != DV_UNSET             ? best
                      : ascent->sought != DV_UNSET ? dv_answer_get_tag(ascent->sought)
                                                   : choose_tag(step);
    put_in_question(ascent, shown);
    for (int k = 0; k < n_models; k++) {
        ascent->seed_confidence[k] = dv_answer_is_finite(ascent->answers[k])
                                         ? (float)dv_logit_get_probability(measure_margin(ascent, k, shown))
                                         : 0;
        ascent->margins[k] = INFINITY;
        for (int tag = 0; tag < (int)n_tags; tag++)
            ascent->margins[k] = MIN(ascent->margins[k], measure_margin(ascent, k, tag));
    }
}

static int find_dissenter(const DvAscent *ascent, const DvAnswer *answers)
{
    return dv_classes_task.find_dissenter(ascent, answers);
}

/* ---- Scores ---- */

static void add_slope(const DvStepArgs *step, DvTermList *list, int tag, double slope)
{
    const DvModel *model = &step->ascent->suite->models[list->model];
    const div_t place = div(tag, model->graph->nodes[model->logits].shape.channels);
    dv_terms_add(list, model->logits, place.rem, place.quot, slope);
}

/* The target's belief in the seed's answer to one tag counts −λ1 times, and that of each other model once. */
static void add_score(const DvStepArgs *step, DvTermList *list)
{
    const DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const int tag = take_tag(step);
    const bool is_target = dv_ascent_pushes(ascent, settings, list->model);
    const bool by_margin = settings->score == DV_SCORE_MARGIN;
    if (settings->margin > 0 && by_margin) {
        const Hinge hinge = get_hinge(step, list->model, tag);
        const double weight = is_target ? settings->lambda1 : 1;
        if (hinge.lead < hinge.wanted)
            add_slope(step, list, tag, weight * hinge.sign);
        list->value += weight * MIN(hinge.lead, hinge.wanted);
        return;
    }

    const double margin = measure_margin(ascent, list->model, tag);
    const bool is_well_past = margin < -MAX(settings->margin_cap, 1) - settings->margin;
    if (is_target ? is_well_past && dv_ascent_pushes_all(ascent, settings)
                  : ascent->oracle != DV_ORACLE_DISAGREEMENT)
        return;
    if (by_margin && !is_target && margin >= settings->margin_cap) {
        list->value += settings->margin_cap;
        return;
    }
    const double weight = is_target ? -settings->lambda1 : 1;
    const bool by_probability = settings->score == DV_SCORE_PROBABILITY;
    const double probability = dv_logit_get_probability(margin);
    const double slope = by_probability ? probability * dv_logit_get_probability(-margin) : 1;
    add_slope(step, list, tag, weight * slope * get_signs(ascent)[tag]);
    list->value += weight * (by_probability ? probability : margin);
}

static double softplus(double x)
{
    return MAX(x, 0) + log1p(exp(-fabs(x)));
}

/* The slopes of all tags' cross-entropies, over the largest of them so that they cannot vanish. */
static void add_loss(const DvStepArgs *step, DvTermList *list)
{
    const DvAscent *ascent = step->ascent;
    const double least = softplus(ascent->margins[list->model]);
    for (int tag = 0; tag < count_tags(ascent->suite); tag++) {
        const double margin = measure_margin(ascent, list->model, tag);
        add_slope(step, list, tag, -get_signs(ascent)[tag] * exp(least - softplus(margin)));
        list->value += softplus(-margin);
    }
}

static const char *explain_score(const DvSettings *settings)
{
    return settings->score == DV_SCORE_PROBABILITY
               ? _("A score is the probability of the seed's answer to the tag that is nearest to changing.")
               : _("A score is the logit of the tag that is nearest to changing, with the sign of the seed's "
                   "answer.");
}

static float measure_target(const DvStepArgs *step)
{
    const int tag = choose_tag(step);
    return step->settings->margin == 0 ? measure_margin(step->ascent, step->ascent->target, tag)
                                       : measure_shortfall(step, tag);
}

static void list_outputs(const DvStepArgs *step, int model, GArray *outputs)
{
    g_array_append_vals(outputs, dv_step_get_logits(step, model), count_tags(step->ascent->suite));
}

/* ---- Aims ---- */

static DvCondition ask_for(const DvStepArgs *step, int model, DvAim aim, bool is_given)
{
    const int tag = dv_answer_get_tag(aim.answer);
    const float sign = is_given ? 1 : -1;
    return (DvCondition){(float)step->settings->margin + aim.spare -
                             sign * dv_step_get_logits(step, model)[tag],
                         {{model, tag, sign}}};
}

/* They are all about the aim's tag. The models may do as they like with the rest. */
static int list_conditions(const DvStepArgs *step, DvAim aim, DvCondition *conditions)
{
    const DvAscent *ascent = step->ascent;
    const bool gives = dv_answer_gives_tag(aim.answer);
    if (!aim.isolates) {
        *conditions = ask_for(step, aim.model, aim, gives);
        return 1;
    }
    for (int k = 0; k < ascent->suite->n_models; k++)
        conditions[k] = ask_for(step, k, aim,
                                k == aim.model || dv_ascent_pushes_all(ascent, step->settings) ? gives
                                : ascent->oracle == DV_ORACLE_DISAGREEMENT
                                    ? !gives
                                    : dv_step_get_logits(step, k)[dv_answer_get_tag(aim.answer)] > 0);
    return ascent->suite->n_models;
}

/* ---- Records ---- */

static void describe(const DvAscent *ascent, cJSON *record)
{
    g_autofree DvTagSets *sets = dv_tags_dup_sets(ascent);
    dv_classes_task.describe(ascent, record);
    if (dv_answers_find_not_finite(ascent->seed_answers, sets->n_models) == DV_UNSET)
        cJSON_AddItemToObject(record, "seed_tags", dv_tag_sets_to_json(sets, DV_SEED_TAGS));
    cJSON *lists = cJSON_AddArrayToObject(record, "tags");
    for (int k = 0; k < sets->n_models; k++)
        cJSON_AddItemToArray(lists, dv_answer_is_finite(ascent->answers[k]) ? dv_tag_sets_to_json(sets, k)
                                                                            : cJSON_CreateNull());
}

static void describe_finding(const DvAscent *ascent, cJSON *record)
{
    cJSON_AddNumberToObject(record, "tag", dv_tags_get_in_question(ascent));
    dv_classes_task.describe_finding(ascent, record);
}

static DvTagSets *read_sets(const DvClaim *claim, GError **error)
{
    return dv_tag_sets_read(claim->record, claim->suite->n_models, count_tags(claim->suite), error);
}

/* A tag in which the logits are clearly not as one of the sets has it, or DV_UNSET. Only the finding's own
 * tag was searched to be clear, so another may lie within rounding of its boundary. */
static int find_departure(const DvTagSets *sets, int model, const float *logits)
{
    for (int tag = 0; tag < sets->n_tags; tag++)
        if (!((dv_tag_sets_have(sets, model, tag) ? 1 : -1) * (double)logits[tag] > -DV_FINDING_MARGIN))
            return tag;
    return DV_UNSET;
}

static const float *get_claimed_logits(const DvClaim *claim, int item, int model)
{
    return dv_runner_get_logits(claim->reader->runner, item, model);
}

static bool compare(const DvClaim *claim, int *model, GError **error)
{
    g_autofree DvTagSets *sets = read_sets(claim, error);
    for (*model = claim->suite->n_models - 1;
         sets && *model >= 0 &&
         find_departure(sets, *model, get_claimed_logits(claim, claim->reader->item, *model)) == DV_UNSET;)
        --*model;
    return sets != NULL;
}

static bool check_sets(const DvClaim *claim, const DvTagSets *sets, GError **error)
{
    const DvSuite *suite = claim->suite;
    for (int k = 0; k < suite->n_models; k++) {
        const int tag = find_departure(sets, k, get_claimed_logits(claim, claim->reader->item, k));
        const int of_seed =
            find_departure(sets, DV_SEED_TAGS, get_claimed_logits(claim, claim->seed_item, k));
        if (tag != DV_UNSET || of_seed != DV_UNSET)
            return dv_refuse(error,
                             tag != DV_UNSET ? _("In the tag “%s”, %s does not answer it as recorded.")
                                             : _("In the tag “%s”, %s does not answer its seed as recorded."),
                             suite->classes[dv_tag_get_answer(tag != DV_UNSET ? tag : of_seed, true)],
                             suite->models[k].name);
    }
    return true;
}

/* In its own tag, it must be all that a classifier's finding is. */
static bool check(const DvClaim *claim, GError **error)
{
    g_autofree DvTagSets *sets = read_sets(claim, error);
    int tag = 0;
    if (!sets || !dv_json_get_int(claim->record, "tag", DV_REQUIRED, 0, sets->n_tags - 1, &tag, error) ||
        !check_sets(claim, sets, error))
        return false;
    DvClaim own = *claim;
    for (int k = 0; k < sets->n_models; k++) {
        own.on_seed[k] = dv_logit_get_answer(get_claimed_logits(claim, claim->seed_item, k)[tag], tag);
        own.answers[k] = dv_logit_get_answer(get_claimed_logits(claim, claim->reader->item, k)[tag], tag);
    }
    return dv_classes_task.check(&own, error);
}

/* It stands while the models differ in any tag. The right tags are the seed's, but for a person's verdict. */
static DvFate judge_again(const DvClaim *claim, int verdict)
{
    g_autofree DvTagSets *recorded = read_sets(claim, NULL);
    g_autofree DvTagSets *now = dv_tag_sets_measure(claim->reader->runner, claim->reader->item);
    bool is_right = true;
    for (int tag = 0; tag < now->n_tags; tag++) {
        if (!recorded || dv_tag_sets_differ(now, tag))
            return DV_FATE_STANDS;
        is_right &= dv_tag_sets_have(now, 0, tag) == dv_tag_sets_expect(recorded, tag, verdict);
    }
    if (verdict == DV_ANY_ANSWER || is_right)
        return DV_FATE_MENDED;
    return claim->oracle == DV_ORACLE_DISAGREEMENT ? DV_FATE_AGREED_WRONGLY : DV_FATE_STANDS;
}

const DvTaskPiece dv_tags_task = {
    .begin = begin,
    .read_answers = read_answers,
    .is_clear_finding = is_clear_finding,
    .find_dissenter = find_dissenter,
    .margin_unit = 1,
    .can_cross_together = true,
    .add_score = add_score,
    .add_loss = add_loss,
    .explain_score = explain_score,
    .measure_target = measure_target,
    .list_outputs = list_outputs,
    .list_conditions = list_conditions,
    .add_output = add_slope,
    .get_right_answer = get_right_answer,
    .measure_sureness = measure_sureness,
    .judges_one_model = true,
    .describe = describe,
    .describe_finding = describe_finding,
    .compare = compare,
    .check = check,
    .judge_again = judge_again,
};
