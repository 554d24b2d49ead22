/* Models that answer with a class. They disagree if their likeliest classes differ. */
#include <math.h>

#include "search/task/task.h"

/* ---- Answers ---- */

static void begin(DvAscent *ascent, int speaker)
{
    const int n_models = ascent->suite->n_models;
    if (speaker == DV_UNSET)
        speaker = (dv_answers_find_dissenter(ascent->answers, n_models, DV_UNSET, DV_UNSET) + 1) % n_models;
    ascent->seed_class = ascent->oracle == DV_ORACLE_LABEL ? ascent->label : ascent->answers[speaker].class;
}

/* Against a label or a first answer, it is the first model from the target on that has left it. */
static int blame(const DvAscent *ascent)
{
    const int n_models = ascent->suite->n_models;
    for (int k = 0; ascent->oracle != DV_ORACLE_DISAGREEMENT && k < n_models; k++) {
        const int model = (MAX(ascent->target, 0) + k) % n_models;
        if (ascent->answers[model].class != ascent->seed_class)
            return model;
    }
    return dv_answers_find_dissenter(ascent->answers, n_models, ascent->seed_class, ascent->target);
}

void dv_classes_judge(DvAscent *ascent)
{
    ascent->is_finding =
        dv_answers_differ(ascent->answers, ascent->suite->n_models) ||
        (ascent->oracle != DV_ORACLE_DISAGREEMENT && ascent->answers[0].class != ascent->seed_class);
    ascent->blamed = ascent->dissenter = blame(ascent);
    ascent->dissenter_says = ascent->answers[ascent->dissenter].class;
}

/* The classes that the models think likely are those that resemble the seed: for a cat the other cats, and
 * for a dog a hundred breeds. So an unlike class is the first after this share of all. */
#define ALIKE_SHARE (1.0 / 3)

/* Sets the `most` classes that the models together think likeliest for an item, in order. Returns how many.
 */
static int rank_classes(const DvRunner *runner, int item, int most, int *classes)
{
    const DvSuite *suite = runner->suite;
    g_autofree float *sums = g_new0(float, suite->n_classes);
    for (int k = 0; k < suite->n_models; k++)
        for (int c = 0; c < suite->n_classes; c++)
            sums[c] += dv_runner_get_logits(runner, item, k)[c];
    return dv_find_largest(sums, suite->n_classes, 1, most, classes);
}

static int find_unlike_class(const DvStepArgs *step)
{
    const int most = MAX((int)(ALIKE_SHARE * step->ascent->suite->n_classes), 1) + 1;
    g_autofree int *classes = g_new0(int, most);
    const int count = rank_classes(step->reader->runner, step->reader->item, most, classes);
    return classes[MAX(count - 1, 0)];
}

static void read_answers(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    if (ascent->state == DV_ASCENT_NEW)
        ascent->unlike_class = find_unlike_class(step);
    for (int k = 0; k < ascent->suite->n_models; k++) {
        const DvAnswer *answer = &ascent->answers[k];
        const float *logits = dv_step_get_logits(step, k);
        const float behind = logits[ascent->seed_class] - logits[answer->class];
        ascent->seed_confidence[k] = dv_answer_is_finite(*answer) ? answer->confidence * expf(behind) : 0;
        ascent->margins[k] = answer->class == ascent->seed_class ? answer->margin : behind;
    }
    dv_classes_judge(ascent);
}

static bool is_clear_finding(const DvAscent *ascent, const DvSettings *settings)
{
    const int n_models = ascent->suite->n_models;
    int left = 0;
    for (int k = 0; k < n_models; k++)
        left += ascent->answers[k].class != ascent->seed_class;
    bool differ = dv_ascent_pushes_all(ascent, settings) ? left == n_models : ascent->is_finding;
    if (settings->stop == DV_STOP_TARGET)
        differ = ascent->oracle == DV_ORACLE_DISAGREEMENT
                     ? dv_answers_isolate(ascent->answers, n_models, ascent->target)
                     : ascent->answers[ascent->target].class != ascent->seed_class;
    if (dv_ascent_insists(ascent, settings))
        differ &= ascent->dissenter_says == dv_ascent_get_rival(ascent, settings) &&
                  ascent->dissenter_says != ascent->seed_class;
    return differ &&
           dv_answers_are_clear(ascent->answers, n_models, (float)settings->margin + DV_SEARCH_MARGIN);
}

static int find_dissenter(const DvAscent *ascent, const DvAnswer *answers)
{
    const int n_models = ascent->suite->n_models;
    return dv_answers_differ(answers, n_models)
               ? dv_answers_find_dissenter(answers, n_models, ascent->seed_class, ascent->target)
               : DV_UNSET;
}

/* ---- Scores ---- */

static bool has_chosen_rival(const DvStepArgs *step, int model)
{
    const int chosen = dv_ascent_get_rival(step->ascent, step->settings);
    return model == step->ascent->target && chosen != DV_UNSET && chosen != step->ascent->seed_class;
}

/* The class that a model is pushed toward, or would slip toward. */
static int find_rival(const DvStepArgs *step, int model)
{
    return has_chosen_rival(step, model)
               ? dv_ascent_get_rival(step->ascent, step->settings)
               : dv_logits_find_best(dv_step_get_logits(step, model), step->ascent->suite->n_classes,
                                     step->ascent->seed_class);
}

static float measure_margin(const DvStepArgs *step, int model)
{
    const float *logits = dv_step_get_logits(step, model);
    return logits[step->ascent->seed_class] - logits[find_rival(step, model)];
}

/* To leave the seed's class is not enough under a margin, or where only one other class counts. */
static bool uses_hinges(const DvStepArgs *step)
{
    return step->settings->margin > 0 || dv_ascent_insists(step->ascent, step->settings);
}

/* The lead that a model's score is to reach: one class over the best of the others. */
typedef struct {
    int class, second;
    float lead, wanted;
} Hinge;

/* These are asked for beyond the margin, so that a model which has got there stays while the others follow.
 */
#define PUSHED_SPARE 0.5F
#define HELD_SPARE 1

/* A model that is pushed is to be sure of its rival class, and one that is held of the seed's. Against an
 * oracle none is held, and the others need only be sure of whatever they say. */
static Hinge get_hinge(const DvStepArgs *step, int model)
{
    const DvAscent *ascent = step->ascent;
    const float *logits = dv_step_get_logits(step, model);
    const bool is_pushed = dv_ascent_pushes(ascent, step->settings, model);
    const int class = is_pushed                                  ? find_rival(step, model)
                      : ascent->oracle == DV_ORACLE_DISAGREEMENT ? ascent->seed_class
                                                                 : ascent->answers[model].class;
    const int second = dv_logits_find_best(logits, ascent->suite->n_classes, class);
    return (Hinge){class, second, logits[class] - logits[second],
                   (float)step->settings->margin + (is_pushed ? PUSHED_SPARE : HELD_SPARE)};
}

/* With hinges the others have to get there too, so their shortfalls count. */
static float measure_target(const DvStepArgs *step)
{
    if (!uses_hinges(step))
        return measure_margin(step, step->ascent->target);
    float shortfall = 0;
    for (int k = 0; k < step->ascent->suite->n_models; k++) {
        const Hinge hinge = get_hinge(step, k);
        shortfall += MAX(hinge.wanted - hinge.lead, 0);
    }
    return shortfall;
}

static void add_slope(const DvStepArgs *step, DvTermList *list, int class, double slope)
{
    /* The 0 in a lone logit's (0, z) is no value of the model's. */
    const DvModel *model = &step->ascent->suite->models[list->model];
    if (class >= model->first_class)
        dv_terms_add(list, model->logits, class - model->first_class, 0, slope);
}

static void add_logit(const DvStepArgs *step, DvTermList *list, int class, double weight)
{
    add_slope(step, list, class, weight);
    list->value += weight * dv_step_get_logits(step, list->model)[class];
}

/* ∂p_c/∂z_j = p_c · (δ_cj − p_j). Summing the others gives 1 − p_c exactly, even when p_c rounds to 1. */
static void add_probability(const DvStepArgs *step, DvTermList *list, int class, double weight)
{
    const int n_classes = step->ascent->suite->n_classes;
    const float *logits = dv_step_get_logits(step, list->model);
    const double log_total = dv_logits_log_total(logits, n_classes);
    const double probability = exp(logits[class] - log_total);
    double others = 0;
    for (int j = 0; j < n_classes; j++) {
        if (j == class)
            continue;
        const double other = exp(logits[j] - log_total);
        add_slope(step, list, j, -weight * probability * other);
        others += other;
    }
    add_slope(step, list, class, weight * probability * others);
    list->value += weight * probability;
}

static void add_hinge(const DvStepArgs *step, DvTermList *list, double weight)
{
    const Hinge hinge = get_hinge(step, list->model);
    if (hinge.lead < hinge.wanted) {
        add_slope(step, list, hinge.class, weight);
        add_slope(step, list, hinge.second, -weight);
    }
    list->value += weight * MIN(hinge.lead, hinge.wanted);
}

/* The target's belief in the seed's class counts −λ1 times, and that of each other model once. */
static void add_score(const DvStepArgs *step, DvTermList *list)
{
    const DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const bool pushes_all = dv_ascent_pushes_all(ascent, settings);
    const bool is_target = dv_ascent_pushes(ascent, settings, list->model);
    if (uses_hinges(step) && settings->score == DV_SCORE_MARGIN) {
        add_hinge(step, list, is_target ? settings->lambda1 : 1);
        return;
    }

    /* Against an oracle there is no need to hold the others. A model that is well past the class is let be.
     */
    if ((ascent->oracle != DV_ORACLE_DISAGREEMENT && !is_target) ||
        (pushes_all && ascent->margins[list->model] < -MAX(settings->margin_cap, 1) - settings->margin))
        return;

    const double weight = is_target ? -settings->lambda1 : 1;
    const bool by_margin = settings->score == DV_SCORE_MARGIN;
    if (by_margin && !is_target && measure_margin(step, list->model) >= settings->margin_cap) {
        list->value += settings->margin_cap;
        return;
    }

    void (*const add)(const DvStepArgs *, DvTermList *, int, double) =
        settings->score == DV_SCORE_PROBABILITY ? add_probability : add_logit;
    add(step, list, ascent->seed_class, weight);
    if (by_margin || has_chosen_rival(step, list->model))
        add(step, list, find_rival(step, list->model), -weight);
}

/* The cross-entropy's slopes, over 1 − p so that they cannot vanish. FGSM goes by their signs alone. */
static void add_loss(const DvStepArgs *step, DvTermList *list)
{
    const int n_classes = step->ascent->suite->n_classes;
    const int class = step->ascent->seed_class;
    const float *logits = dv_step_get_logits(step, list->model);
    const double top = logits[dv_logits_find_best(logits, n_classes, class)];
    double others = 0;
    for (int j = 0; j < n_classes; j++)
        others += j == class ? 0 : exp(logits[j] - top);
    for (int j = 0; j < n_classes; j++)
        add_slope(step, list, j, j == class ? -1 : exp(logits[j] - top) / others);
    list->value += dv_logits_log_total(logits, n_classes) - logits[class];
}

static const char *explain_score(const DvSettings *settings)
{
    return settings->score == DV_SCORE_MARGIN  ? _("A score is the lead of the seed's class over the next. A "
                                                    "model that is held counts only up to a cap.")
           : settings->score == DV_SCORE_LOGIT ? _("A score is the logit of the seed's class.")
                                               : _("A score is the probability of the seed's class.");
}

static void list_outputs(const DvStepArgs *step, int model, GArray *outputs)
{
    g_array_append_vals(outputs, dv_step_get_logits(step, model), step->ascent->suite->n_classes);
}

/* ---- Aims ---- */

static DvCondition ask_for_lead(const DvStepArgs *step, int model, int class, int second, float wanted)
{
    const float *logits = dv_step_get_logits(step, model);
    return (DvCondition){wanted - (logits[class] - logits[second]), {{model, class, 1}, {model, second, -1}}};
}

/* Against an oracle no model is held, so the others need only be sure of whatever they say. */
static int list_conditions(const DvStepArgs *step, DvAim aim, DvCondition *conditions)
{
    const DvAscent *ascent = step->ascent;
    const float wanted = (float)step->settings->margin + aim.spare;
    if (!aim.isolates) {
        const int second = dv_ascent_insists(ascent, step->settings)
                               ? dv_logits_find_best(dv_step_get_logits(step, aim.model),
                                                     ascent->suite->n_classes, aim.answer)
                               : ascent->seed_class;
        *conditions = ask_for_lead(step, aim.model, aim.answer, second, wanted);
        return 1;
    }
    for (int k = 0; k < ascent->suite->n_models; k++) {
        const int class = k == aim.model || dv_ascent_pushes_all(ascent, step->settings) ? aim.answer
                          : ascent->oracle == DV_ORACLE_DISAGREEMENT                     ? ascent->seed_class
                                                                     : ascent->answers[k].class;
        const int second = dv_logits_find_best(dv_step_get_logits(step, k), ascent->suite->n_classes, class);
        conditions[k] = ask_for_lead(step, k, class, second, wanted);
    }
    return ascent->suite->n_models;
}

static int get_right_answer(const DvAscent *ascent, int answer)
{
    return ascent->seed_class;
}

static double measure_sureness(const DvAscent *ascent)
{
    float least = INFINITY;
    for (int k = 0; k < ascent->suite->n_models; k++)
        least = MIN(least, ascent->answers[k].margin);
    return least;
}

/* ---- Records ---- */

static void describe(const DvAscent *ascent, cJSON *record)
{
    const int n_models = ascent->suite->n_models;
    if (dv_answers_find_not_finite(ascent->seed_answers, n_models) == DV_UNSET)
        cJSON_AddNumberToObject(record, "seed_class", ascent->seed_class);
    cJSON *margins = cJSON_AddArrayToObject(record, "seed_margins");
    cJSON *classes = cJSON_AddArrayToObject(record, "classes");
    for (int k = 0; k < n_models; k++) {
        const DvAnswer answer = ascent->answers[k];
        dv_json_append_float(margins, ascent->seed_answers[k].margin);
        cJSON_AddItemToArray(classes, dv_answer_is_finite(answer) ? cJSON_CreateNumber(answer.class)
                                                                  : cJSON_CreateNull());
    }
}

static void describe_finding(const DvAscent *ascent, cJSON *record)
{
    cJSON *margins = cJSON_AddArrayToObject(record, "margins");
    cJSON *probabilities = cJSON_AddArrayToObject(record, "probabilities");
    for (int k = 0; k < ascent->suite->n_models; k++) {
        dv_json_append_float(margins, ascent->answers[k].margin);
        dv_json_append_float(probabilities, ascent->answers[k].confidence);
    }
}

static bool compare(const DvClaim *claim, int *model, GError **error)
{
    int classes[DV_MAX_MODELS] = {0};
    const bool ok = dv_json_get_ints(claim->record, "classes", claim->suite->n_models, classes, error);
    for (*model = claim->suite->n_models - 1; *model >= 0 && dv_answer_is_finite(claim->answers[*model]) &&
                                              claim->answers[*model].class == classes[*model];)
        --*model;
    return ok;
}

/* The first release recorded neither. */
static bool check_sureness(const DvClaim *claim, GError **error)
{
    static const char *const keys[] = {"margins", "probabilities"};
    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        const cJSON *recorded = cJSON_GetObjectItemCaseSensitive(claim->record, keys[i]);
        for (int k = 0; recorded && k < claim->suite->n_models; k++) {
            const double value = i == 0 ? claim->answers[k].margin : claim->answers[k].confidence;
            const double said = cJSON_GetNumberValue(cJSON_GetArrayItem(recorded, k));
            if (!(fabs(said - value) <= 0.01 * MAX(value, 1)))
                return dv_refuse(error, _("Its “%s” has %g for %s, where %g is recorded."), keys[i], value,
                                 claim->suite->models[k].name, said);
        }
    }
    return true;
}

/* Other kernels may put classes of nearly equal rank in another order, so an unlike class need only be past
 * half of those that are alike. */
static bool check_rival(const DvClaim *claim, int says, GError **error)
{
    const DvSettings *settings = claim->settings;
    const int most = MAX((int)(ALIKE_SHARE / 2 * claim->suite->n_classes), 1);
    g_autofree int *alike = g_new0(int, most);
    bool counts = settings->to_class == DV_UNSET || says == settings->to_class;
    if (settings->to_class == DV_UNSET && settings->rival == DV_TOWARD_UNLIKE)
        for (int i = rank_classes(claim->reader->runner, claim->seed_item, most, alike) - 1; i >= 0; i--)
            counts &= alike[i] != says;
    return counts ||
           dv_refuse(error, _("The dissenter gives class %d, which does not count under “only-to-class”."),
                     says);
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvSuite *suite = claim->suite;
    int classes[DV_MAX_MODELS];
    int seed_class = 0;
    int dissenter = 0;
    if (!dv_json_get_ints(claim->record, "classes", suite->n_models, classes, error) ||
        !dv_json_get_int(claim->record, "seed_class", DV_REQUIRED, 0, suite->n_classes - 1, &seed_class,
                         error) ||
        !dv_json_get_int(claim->record, "dissenter", DV_REQUIRED, 0, suite->n_models - 1, &dissenter, error))
        return false;

    const DvAnswer *on_seed = claim->on_seed;
    const DvAnswer *answers = claim->answers;
    const DvOracle oracle = claim->oracle;

    if (oracle == DV_ORACLE_LABEL && dv_json_peek_number(claim->record, "label", -1) != seed_class)
        return dv_refuse(error, _("The models did not give its seed its label."));
    if (oracle == DV_ORACLE_DISAGREEMENT && !dv_answers_differ(answers, suite->n_models))
        return dv_refuse(error, _("The models agree on it."));

    for (int k = 0; k < suite->n_models; k++) {
        if (oracle != DV_ORACLE_DISAGREEMENT && (k == dissenter || claim->settings->stop == DV_STOP_ALL) &&
            answers[k].class == seed_class)
            return dv_refuse(error, _("%s still gives it its seed's class."), suite->models[k].name);
        if (answers[k].class != classes[k])
            return dv_refuse(error, _("%s gives class %d, where %d is recorded."), suite->models[k].name,
                             answers[k].class, classes[k]);
        if (on_seed[k].class != seed_class)
            return dv_refuse(error, _("%s gives its seed class %d, where %d is recorded."),
                             suite->models[k].name, on_seed[k].class, seed_class);
    }
    if (oracle == DV_ORACLE_DISAGREEMENT &&
        dv_answers_find_dissenter(answers, suite->n_models, seed_class, dissenter) != dissenter)
        return dv_refuse(error, _("%s is not the model that dissents."), suite->models[dissenter].name);
    for (int k = 0; claim->settings->margin > 0 && k < suite->n_models; k++)
        if (answers[k].margin < (float)claim->settings->margin + DV_FINDING_MARGIN)
            return dv_refuse(error, _("%s leads by %g, which is not over the margin of %g."),
                             suite->models[k].name, answers[k].margin, claim->settings->margin);
    if (!check_sureness(claim, error) ||
        (claim->settings->only_to_class && !check_rival(claim, answers[dissenter].class, error)))
        return false;
    return dv_answers_are_clear(answers, suite->n_models, DV_FINDING_MARGIN) ||
           dv_refuse(error,
                     _("A model's top two logits are too close for the answer to hold in other runtimes."));
}

/* The right class is a person's, else the seed's label, else what the models gave the seed. */
static DvFate judge_again(const DvClaim *claim, int verdict)
{
    const double known =
        dv_json_peek_number(claim->record, "label", dv_json_peek_number(claim->record, "seed_class", -1));
    if (dv_answers_differ(claim->answers, claim->suite->n_models))
        return DV_FATE_STANDS;
    if (verdict == DV_ANY_ANSWER || claim->answers[0].class == (verdict == DV_UNSET ? known : verdict))
        return DV_FATE_MENDED;
    return claim->oracle == DV_ORACLE_DISAGREEMENT ? DV_FATE_AGREED_WRONGLY : DV_FATE_STANDS;
}

const DvTaskPiece dv_classes_task = {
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
