#include "search/task/values.h"

#include <math.h>

#include "search/task/task.h"

typedef struct {
    DvGap gap;
    int lean; /* The way to push a value that is not off at all: 1 or −1 */
} State;

static const DvBlockKind kind = {.slot = DV_SLOT_TASK};

static const State *get_state(const DvAscent *ascent)
{
    return dv_blocks_peek(ascent->blocks, &kind);
}

const DvGap *dv_values_get_gap(const DvAscent *ascent)
{
    return &get_state(ascent)->gap;
}

/* ---- Answers ---- */

static void begin(DvAscent *ascent, int speaker)
{
    State *state = dv_blocks_get(ascent->blocks, &kind, sizeof *state);
    state->gap = dv_gap_begin(ascent->suite->n_models, ascent->oracle, ascent->answers, ascent->truth);
    state->lean = 2 * dv_random_below(&ascent->random, 2) - 1;
}

static void read_answers(const DvStepArgs *step)
{
    DvAscent *ascent = step->ascent;
    State *state = dv_blocks_get(ascent->blocks, &kind, sizeof *state);
    if (ascent->state <= DV_ASCENT_CLIMBING)
        dv_gap_take_settings(&state->gap, step->settings);
    double values[DV_MAX_MODELS] = {0};
    for (int k = 0; k < ascent->suite->n_models; k++) {
        ascent->margins[k] = dv_gap_get_margin(&state->gap, ascent->answers, k, DV_SEARCH_MARGIN);
        values[k] = ascent->answers[k].value;
    }
    ascent->is_finding = dv_gap_is_split(&state->gap, ascent->answers, DV_STOP_ANY, DV_UNSET, 0);
    ascent->dissenter = dv_gap_find_dissenter(&state->gap, ascent->answers, ascent->target);
    ascent->dissenter_says = dv_gap_get_side(&state->gap, ascent->answers, ascent->dissenter);
    ascent->blamed =
        dv_values_blame(values, ascent->suite->n_models,
                        ascent->oracle == DV_ORACLE_DISAGREEMENT ? ascent->truth : NAN, ascent->dissenter);
}

static bool is_clear_finding(const DvAscent *ascent, const DvSettings *settings)
{
    DvGap gap = *dv_values_get_gap(ascent);
    gap.margin = settings->margin;
    return dv_gap_is_split(&gap, ascent->answers, settings->stop, ascent->target, DV_SEARCH_MARGIN);
}

static int find_dissenter(const DvAscent *ascent, const DvAnswer *answers)
{
    DvGap gap = *dv_values_get_gap(ascent);
    gap.oracle = DV_ORACLE_DISAGREEMENT;
    return dv_gap_is_split(&gap, answers, DV_STOP_ANY, DV_UNSET, 0)
               ? dv_gap_find_dissenter(&gap, answers, ascent->target)
               : DV_UNSET;
}

/* ---- Scores ---- */

/* Adds a model's value with the sign that takes the target further off. Models that are all pushed go the
 * same way. */
static void add_value(const DvStepArgs *step, DvTermList *list, double weight)
{
    const DvAscent *ascent = step->ascent;
    const DvModel *model = &ascent->suite->models[list->model];
    const bool together = dv_ascent_pushes_all(ascent, step->settings);
    double offset = 0;
    for (int k = 0; k < ascent->suite->n_models; k++)
        offset += together || k == ascent->target
                      ? dv_gap_get_offset(dv_values_get_gap(ascent), ascent->answers, k)
                      : 0;
    weight *= (offset > 0 ? 1 : offset < 0 ? -1 : get_state(ascent)->lean) * (double)model->score_sign;

    const div_t place = div(ascent->suite->task.index, model->graph->nodes[model->logits].shape.channels);
    dv_terms_add(list, model->logits, place.rem, place.quot, weight);
    list->value += weight * dv_step_get_logits(step, list->model)[0];
}

/* The target goes one way and the others the opposite. By margin only the farthest of those counts, since it
 * alone makes the gap, and scores are scaled so that λ2 weighs as it does against a classifier's margin. */
static void add_score(const DvStepArgs *step, DvTermList *list)
{
    const DvAscent *ascent = step->ascent;
    const bool by_margin = step->settings->score == DV_SCORE_MARGIN;
    const double scale = by_margin ? DV_GAP_MARGIN / step->settings->gap : 1;
    if (dv_ascent_pushes(ascent, step->settings, list->model))
        add_value(step, list, step->settings->lambda1 * scale);
    else if (ascent->oracle == DV_ORACLE_DISAGREEMENT &&
             (!by_margin || list->model == dv_gap_find_farthest(dv_values_get_gap(ascent), ascent->answers,
                                                                ascent->target)))
        add_value(step, list, -scale);
}

static void add_loss(const DvStepArgs *step, DvTermList *list)
{
    add_value(step, list, 1);
}

static const char *explain_score(const DvSettings *settings)
{
    return _("A score is a multiple of a model's value, with the sign that widens the gap.");
}

static float measure_target(const DvStepArgs *step)
{
    return step->ascent->margins[step->ascent->target];
}

static void list_outputs(const DvStepArgs *step, int model, GArray *outputs)
{
    const float output = (float)(step->ascent->answers[model].value * DV_GAP_MARGIN / step->settings->gap);
    g_array_append_val(outputs, output);
}

/* ---- Aims ---- */

/* Asks for a sum of up to three models' values to reach `wanted`. */
static DvCondition ask_for(const DvStepArgs *step, double wanted, const int models[3], const float weights[3])
{
    const double scale = DV_GAP_MARGIN / step->settings->gap;
    DvCondition condition = {0};
    for (int p = 0; p < 3; p++) {
        condition.parts[p].model = models[p];
        condition.parts[p].weight = (float)(scale * weights[p]);
        wanted -= weights[p] * step->ascent->answers[models[p]].value;
    }
    condition.shortfall = (float)(scale * wanted);
    return condition;
}

/* The other model whose value lies farthest in a direction. */
static int find_extreme(const DvAscent *ascent, int except, float direction)
{
    int best = (except + 1) % ascent->suite->n_models;
    for (int k = 0; k < ascent->suite->n_models; k++)
        if (k != except && direction * (ascent->answers[k].value - ascent->answers[best].value) > 0)
            best = k;
    return best;
}

static int list_conditions(const DvStepArgs *step, DvAim aim, DvCondition *conditions)
{
    const DvAscent *ascent = step->ascent;
    const DvSettings *settings = step->settings;
    const DvGap *gap = dv_values_get_gap(ascent);
    const float sign = aim.answer == DV_SIDE_HIGHER ? 1 : -1;
    const double spare =
        aim.spare * settings->gap / DV_GAP_MARGIN + dv_gap_get_spare(gap, ascent->answers, DV_SEARCH_MARGIN);
    const double wanted = settings->gap * (1 + settings->margin) + spare;
    int count = 0;
    for (int k = 0; ascent->oracle != DV_ORACLE_DISAGREEMENT && k < ascent->suite->n_models; k++)
        if (k == aim.model || (aim.isolates && dv_ascent_pushes_all(ascent, settings)))
            conditions[count++] =
                ask_for(step, wanted + sign * gap->references[k], (const int[3]){k}, (const float[3]){sign});
    if (count > 0)
        return count;

    const int models[3] = {aim.model, find_extreme(ascent, aim.model, -sign),
                           find_extreme(ascent, aim.model, sign)};
    conditions[count++] = ask_for(step, wanted, models, (const float[3]){sign, -sign});
    if (settings->opposite_signs) {
        conditions[count++] = ask_for(step, spare, models, (const float[3]){sign});
        conditions[count++] = ask_for(step, spare, models, (const float[3]){0, -sign});
    }
    /* To be the one that dissents, it must lie farther from the nearest model than the farthest does. */
    if (aim.isolates && models[1] != models[2])
        conditions[count++] = ask_for(step, spare, models, (const float[3]){sign, sign, -2 * sign});
    if (aim.isolates && models[1] != models[2] && settings->stop == DV_STOP_TARGET)
        conditions[count++] = ask_for(step, spare - settings->gap, models, (const float[3]){0, sign, -sign});
    return count;
}

/* This is the value itself, and not the score before its last function, since a step is sized by its slope.
 */
static void add_output(const DvStepArgs *step, DvTermList *list, int output, double weight)
{
    const DvGraph *graph = step->ascent->suite->models[list->model].graph;
    const div_t place = div(step->ascent->suite->task.index, graph->nodes[graph->output].shape.channels);
    dv_terms_add(list, graph->output, place.rem, place.quot, weight);
}

static int get_right_answer(const DvAscent *ascent, int answer)
{
    return DV_UNSET;
}

static double measure_sureness(const DvAscent *ascent)
{
    const DvGap *gap = dv_values_get_gap(ascent);
    return dv_gap_measure(gap, ascent->answers) / gap->gap - 1;
}

/* ---- Records ---- */

static void describe(const DvAscent *ascent, cJSON *record)
{
    if (!isnan(ascent->truth))
        cJSON_AddNumberToObject(record, "truth", ascent->truth);
    cJSON *first = ascent->oracle == DV_ORACLE_LABEL ? NULL : cJSON_AddArrayToObject(record, "seed_values");
    cJSON *values = cJSON_AddArrayToObject(record, "values");
    for (int k = 0; k < ascent->suite->n_models; k++) {
        if (first)
            dv_json_append_float(first, (float)dv_values_get_gap(ascent)->references[k]);
        dv_json_append_float(values, ascent->answers[k].value);
    }
}

bool dv_values_read(const cJSON *record, const char *key, int count, double *values, GError **error)
{
    const cJSON *array = cJSON_GetObjectItemCaseSensitive(record, key);
    bool ok = cJSON_IsArray(array) && cJSON_GetArraySize(array) == count;
    for (int k = 0; ok && k < count; k++) {
        values[k] = cJSON_GetNumberValue(cJSON_GetArrayItem(array, k));
        ok = fabs(values[k]) <= 1.001 * G_MAXFLOAT;
    }
    return ok || dv_refuse(error, _("“%s” must hold a number for each model."), key);
}

static bool is_as_recorded(double recorded, double value, double gap)
{
    return isfinite(value) &&
           fabs(recorded - value) <= MAX(MIN(DV_FINDING_MARGIN, gap / 100), 1e-5 * fabs(value));
}

static bool compare(const DvClaim *claim, int *model, GError **error)
{
    double values[DV_MAX_MODELS] = {0};
    const bool ok = dv_values_read(claim->record, "values", claim->suite->n_models, values, error);
    for (*model = claim->suite->n_models - 1;
         *model >= 0 && is_as_recorded(values[*model], claim->answers[*model].value, claim->settings->gap);)
        --*model;
    return ok;
}

static double get_truth(const DvClaim *claim)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(claim->record, "truth"));
}

static DvGap make_gap(const DvClaim *claim, const DvSettings *settings)
{
    DvGap gap = dv_gap_begin(claim->suite->n_models, claim->oracle, claim->on_seed, get_truth(claim));
    dv_gap_take_settings(&gap, settings);
    return gap;
}

static bool check(const DvClaim *claim, GError **error)
{
    const DvSuite *suite = claim->suite;
    DvGap gap = make_gap(claim, claim->settings);
    const DvGap first_gap = make_gap(claim, claim->first_settings);
    double values[DV_MAX_MODELS] = {0};
    double first[DV_MAX_MODELS] = {0};
    int dissenter = 0;
    const bool has_first = claim->oracle != DV_ORACLE_LABEL;
    if (!dv_values_read(claim->record, "values", suite->n_models, values, error) ||
        (has_first && !dv_values_read(claim->record, "seed_values", suite->n_models, first, error)) ||
        !dv_json_get_int(claim->record, "dissenter", DV_REQUIRED, 0, suite->n_models - 1, &dissenter, error))
        return false;

    gap.margin = claim->settings->margin;
    if (!dv_gap_is_split(&gap, claim->answers,
                         claim->settings->stop == DV_STOP_ALL ? DV_STOP_ALL : DV_STOP_ANY, dissenter,
                         DV_FINDING_MARGIN))
        return dv_refuse(error, _("The values are off by %g, which with a gap of %g is no finding."),
                         dv_gap_measure(&gap, claim->answers), gap.gap * (1 + gap.margin));
    if (dv_gap_is_split(&first_gap, claim->on_seed, DV_STOP_ANY, dissenter, DV_FINDING_MARGIN))
        return dv_refuse(error, _("The values for its seed are off by %g already."),
                         dv_gap_measure(&first_gap, claim->on_seed));

    /* Which of two dissents can hang on the last digit, so that goes by the values as they are recorded. */
    DvAnswer recorded[DV_MAX_MODELS] = {0};
    for (int k = 0; k < suite->n_models; k++) {
        if (!is_as_recorded(values[k], claim->answers[k].value, gap.gap))
            return dv_refuse(error, _("%s gives %g, where %g is recorded."), suite->models[k].name,
                             claim->answers[k].value, values[k]);
        if (has_first && !is_as_recorded(first[k], claim->on_seed[k].value, gap.gap))
            return dv_refuse(error, _("%s gives its seed %g, where %g is recorded."), suite->models[k].name,
                             claim->on_seed[k].value, first[k]);
        recorded[k].value = (float)values[k];
    }
    return (gap.oracle == DV_ORACLE_DISAGREEMENT
                ? dv_gap_find_dissenter(&gap, recorded, dissenter) == dissenter
                : dv_gap_is_exceeded(&gap, recorded, dissenter, 0)) ||
           dv_refuse(error, _("%s is not the model that dissents."), suite->models[dissenter].name);
}

/* Values that agree are right if each is within the gap of the true one, or else of what the models gave the
 * seed. */
static DvFate judge_again(const DvClaim *claim, int verdict)
{
    DvGap gap = make_gap(claim, claim->settings);
    if (dv_gap_is_split(&gap, claim->answers, DV_STOP_ANY, 0, 0))
        return DV_FATE_STANDS;
    if (gap.oracle == DV_ORACLE_DISAGREEMENT) {
        gap.oracle = DV_ORACLE_SEED;
        for (int k = 0; k < gap.n_models && !isnan(get_truth(claim)); k++)
            gap.references[k] = get_truth(claim);
    }
    return verdict == DV_ANY_ANSWER || !dv_gap_is_split(&gap, claim->answers, DV_STOP_ANY, 0, 0)
               ? DV_FATE_MENDED
               : DV_FATE_AGREED_WRONGLY;
}

const DvTaskPiece dv_values_task = {
    .begin = begin,
    .read_answers = read_answers,
    .is_clear_finding = is_clear_finding,
    .find_dissenter = find_dissenter,
    .margin_unit = DV_GAP_MARGIN,
    .add_score = add_score,
    .add_loss = add_loss,
    .explain_score = explain_score,
    .measure_target = measure_target,
    .list_outputs = list_outputs,
    .list_conditions = list_conditions,
    .add_output = add_output,
    .get_right_answer = get_right_answer,
    .measure_sureness = measure_sureness,
    .describe = describe,
    .compare = compare,
    .check = check,
    .judge_again = judge_again,
};
