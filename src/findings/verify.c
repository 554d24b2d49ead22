#include "findings/verify.h"

#include <math.h>

#include "coverage/profile.h"
#include "findings/catalog.h"
#include "findings/lines.h"
#include "search/constraint.h"

/* The places in the runner's batch. */
enum {
    SEED,
    FINDING,
    N_ITEMS,
};

typedef struct {
    const DvDescription *run;
    const DvMarks *marks;
    DvRunner *runner;
    const DvSeeds *seeds;
    GHashTable *ids;
    DvVerification *result;
    DvInput *inputs; /* The seed and the finding in hand */
} Checker;

static bool load_input(const Checker *checker, const cJSON *finding, const char *key, int item,
                       GError **error)
{
    const char *name = NULL;
    if (!dv_json_get_string(finding, key, DV_REQUIRED, &name, error) ||
        !dv_finding_load_input(name, checker->run, &checker->inputs[item], error))
        return false;
    dv_input_expand(checker->inputs[item], dv_runner_get_input(checker->runner, item));
    return true;
}

static bool check_seed(const Checker *checker, const cJSON *finding, GError **error)
{
    if (!checker->seeds)
        return true;
    g_auto(DvInput) original = dv_input_make(checker->inputs[SEED].shape, checker->inputs[SEED].features);
    int index = 0;
    if (!dv_json_get_int(finding, "seed", DV_REQUIRED, 0, dv_seeds_count(checker->seeds) - 1, &index,
                         error) ||
        !dv_seeds_read_input(checker->seeds, index, &original, error))
        return false;
    return dv_inputs_equal(original, checker->inputs[SEED]) ||
           dv_refuse(error, _("Its copy of the seed is not seed %d of %s."), index,
                     dv_seeds_get_source(checker->seeds)->path);
}

static bool check_oracle(const cJSON *finding, const DvSettings *settings, GError **error)
{
    const DvOracle oracle = dv_record_get_oracle(finding);
    const DvOracle sought = dv_settings_get_oracle(settings);
    return oracle == sought || (oracle == DV_ORACLE_SEED && sought == DV_ORACLE_LABEL) ||
           dv_refuse(error, _("It is not the kind of finding that the run looked for."));
}

static double get_truth(const cJSON *finding)
{
    return cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(finding, "truth"));
}

/* What the finding in hand is held against, under the settings at one of its steps. */
static bool make_gap(const Checker *checker, const cJSON *finding, int step, DvGap *gap, GError **error)
{
    DvChoices choices = checker->run->choices;
    DvAnswer on_seed[DV_MAX_MODELS];
    dv_runner_get_answers(checker->runner, SEED, on_seed);
    *gap = dv_gap_begin(checker->runner->suite->n_models, dv_record_get_oracle(finding), on_seed,
                        get_truth(finding));
    const bool ok = dv_record_get_choices(finding, step, &choices, error);
    dv_gap_take_settings(gap, &choices.values);
    return ok;
}

static bool check_values(const Checker *checker, const cJSON *finding, const DvSettings *settings,
                         GError **error)
{
    const DvSuite *suite = checker->runner->suite;
    double values[DV_MAX_MODELS] = {0};
    int dissenter = 0;
    DvGap gap;
    DvGap first_gap;
    if (!dv_record_get_values(finding, "values", suite->n_models, values, error) ||
        !dv_json_get_int(finding, "dissenter", DV_REQUIRED, 0, suite->n_models - 1, &dissenter, error) ||
        !make_gap(checker, finding, G_MAXINT, &gap, error) ||
        !make_gap(checker, finding, 1, &first_gap, error))
        return false;

    DvAnswer on_seed[DV_MAX_MODELS];
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(checker->runner, SEED, on_seed);
    dv_runner_get_answers(checker->runner, FINDING, answers);
    if (!dv_gap_is_split(&gap, answers, settings->stop == DV_STOP_ALL ? DV_STOP_ALL : DV_STOP_ANY, dissenter,
                         DV_FINDING_MARGIN))
        return dv_refuse(error, _("The values are off by %g, which with a gap of %g is no finding."),
                         dv_gap_measure(&gap, answers), gap.gap);
    if (dv_gap_is_split(&first_gap, on_seed, DV_STOP_ANY, dissenter, DV_FINDING_MARGIN))
        return dv_refuse(error, _("The values for its seed are off by %g already."),
                         dv_gap_measure(&first_gap, on_seed));
    for (int k = 0; k < suite->n_models; k++)
        if (!dv_record_has_value(values[k], answers[k].value, gap.gap))
            return dv_refuse(error, _("%s gives %g, where %g is recorded."), suite->models[k].name,
                             answers[k].value, values[k]);

    /* Which of two dissents can hang on the last digit, so that goes by the values as they are recorded. */
    for (int k = 0; k < suite->n_models; k++)
        answers[k].value = (float)values[k];
    return (gap.oracle == DV_ORACLE_DISAGREEMENT
                ? dv_gap_find_dissenter(&gap, answers, dissenter) == dissenter
                : dv_gap_is_exceeded(&gap, answers, dissenter, 0)) ||
           dv_refuse(error, _("%s is not the model that dissents."), suite->models[dissenter].name);
}

static bool check_classes(const Checker *checker, const cJSON *finding, const DvSettings *settings,
                          GError **error)
{
    const DvSuite *suite = checker->runner->suite;
    int classes[DV_MAX_MODELS];
    int seed_class = 0;
    int dissenter = 0;
    if (!dv_json_get_ints(finding, "classes", suite->n_models, classes, error) ||
        !dv_json_get_int(finding, "seed_class", DV_REQUIRED, 0, suite->n_classes - 1, &seed_class, error) ||
        !dv_json_get_int(finding, "dissenter", DV_REQUIRED, 0, suite->n_models - 1, &dissenter, error))
        return false;

    DvAnswer on_seed[DV_MAX_MODELS];
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(checker->runner, SEED, on_seed);
    dv_runner_get_answers(checker->runner, FINDING, answers);
    const DvOracle oracle = dv_record_get_oracle(finding);

    if (oracle == DV_ORACLE_LABEL && dv_json_peek_number(finding, "label", -1) != seed_class)
        return dv_refuse(error, _("The models did not give its seed its label."));
    if (oracle == DV_ORACLE_DISAGREEMENT && !dv_answers_differ(answers, suite->n_models))
        return dv_refuse(error, _("The models agree on it."));

    for (int k = 0; k < suite->n_models; k++) {
        if (oracle != DV_ORACLE_DISAGREEMENT && (k == dissenter || settings->stop == DV_STOP_ALL) &&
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
    return dv_answers_are_clear(answers, suite->n_models, DV_FINDING_MARGIN) ||
           dv_refuse(error,
                     _("A model's top two logits are too close for the answer to hold in other runtimes."));
}

static bool check_boundary(const Checker *checker, const cJSON *finding, GError **error)
{
    g_auto(DvActivationReader) reader = {checker->runner, .item = FINDING};
    DvMaxploreTarget recorded;
    if (!dv_maxplore_target_from_json(&recorded, cJSON_GetObjectItemCaseSensitive(finding, "focus"),
                                      checker->runner->suite, error) ||
        !dv_activations_get_ranges(&reader, recorded.model, recorded.layer, DV_UNIT_ELEMENT, error))
        return false;
    DvMaxploreTarget focus = recorded;
    if (!dv_maxplore_target_measure(&focus, DV_FINDING_MARGIN, &reader, error))
        return false;
    if (!(fabsf(focus.value - recorded.value) <= DV_FINDING_MARGIN * MAX(fabsf(focus.value), 1)))
        return dv_refuse(error, _("%s gives %g, where %g is recorded."), focus.layer->name, focus.value,
                         recorded.value);
    return focus.past > 0 || dv_refuse(error, _("None of its elements is above its training range."));
}

static bool check_distances(const cJSON *finding, DvDistances measured, GError **error)
{
    static const char *const keys[] = {"l0", "l1", "l2", "linf"};
    const double values[] = {measured.l0, measured.l1, measured.l2, measured.linf};
    const cJSON *distances = NULL;
    if (!dv_json_get_object(finding, "distances", DV_REQUIRED, &distances, error))
        return false;

    for (gsize i = 0; i < G_N_ELEMENTS(keys); i++) {
        double recorded = 0;
        if (!dv_json_get_number(distances, keys[i], DV_REQUIRED, 0, G_MAXDOUBLE, &recorded, error))
            return false;
        if (fabs(recorded - values[i]) > 1e-9 * values[i])
            return dv_refuse(error, _("Its distance “%s” is %g, where %g is recorded."), keys[i], values[i],
                             recorded);
    }
    return true;
}

/* Values that agree are right if each is within the gap of the true one, or else of what the models gave the
 * seed. */
static bool note_agreeing_values(const Checker *checker, const cJSON *finding, const char *id)
{
    const int n_models = checker->runner->suite->n_models;
    DvAnswer answers[DV_MAX_MODELS];
    DvGap gap;
    dv_runner_get_answers(checker->runner, FINDING, answers);
    if (!make_gap(checker, finding, G_MAXINT, &gap, NULL) || !dv_answers_are_clear(answers, n_models, 0) ||
        dv_gap_is_split(&gap, answers, DV_STOP_ANY, 0, 0))
        return false;
    if (gap.oracle == DV_ORACLE_DISAGREEMENT) {
        gap.oracle = DV_ORACLE_SEED;
        for (int k = 0; k < n_models && !isnan(get_truth(finding)); k++)
            gap.references[k] = get_truth(finding);
    }
    const bool right = dv_marks_get(checker->marks, id).verdict == DV_NOT_FAIR ||
                       !dv_gap_is_split(&gap, answers, DV_STOP_ANY, 0, 0);
    g_ptr_array_add(right ? checker->result->mended : checker->result->agreed_wrongly, g_strdup(id));
    return true;
}

/* Whether the models agree on the finding that they have just seen. If so, it is listed as mended or not. */
static bool note_agreement(const Checker *checker, const cJSON *finding, const char *id)
{
    DvAnswer answers[DV_MAX_MODELS];
    dv_runner_get_answers(checker->runner, FINDING, answers);
    if (dv_answers_differ(answers, checker->runner->suite->n_models))
        return false;

    const int verdict = dv_marks_get(checker->marks, id).verdict;
    const double known =
        dv_json_peek_number(finding, "label", dv_json_peek_number(finding, "seed_class", -1));
    const bool right =
        verdict == DV_NOT_FAIR || answers[0].class == (verdict == DV_NO_VERDICT ? known : verdict);
    if (!right && dv_record_get_oracle(finding) != DV_ORACLE_DISAGREEMENT)
        return false; /* It stands */
    g_ptr_array_add(right ? checker->result->mended : checker->result->agreed_wrongly, g_strdup(id));
    return true;
}

/* Sets no error for a finding that other models agree on. */
static bool check_finding(const Checker *checker, const cJSON *finding, const char *id, GError **error)
{
    if (!load_input(checker, finding, "file", FINDING, error) ||
        !load_input(checker, finding, "seed_file", SEED, error) ||
        !dv_runner_forward(checker->runner, N_ITEMS, NULL, error))
        return false;
    const DvSuite *suite = checker->runner->suite;
    const bool is_boundary = dv_record_get_oracle(finding) == DV_ORACLE_BOUNDARY;
    if (is_boundary && checker->result->other_models)
        return dv_refuse(error, _("It is a boundary case, which says nothing of other models."));
    const bool agree =
        !is_boundary && (suite->task.regress ? note_agreeing_values : note_agreement)(checker, finding, id);
    if (checker->result->other_models)
        return !agree;

    const DvInput seed = checker->inputs[SEED];
    const DvInput input = checker->inputs[FINDING];
    DvChoices choices = checker->run->choices;
    DvSettings settings;
    return dv_record_get_choices(finding, G_MAXINT, &choices, error) &&
           dv_settings_resolve(suite, &choices, &settings, error) &&
           check_oracle(finding, &settings, error) &&
           (is_boundary
                ? check_boundary(checker, finding, error)
                : (suite->task.regress ? check_values : check_classes)(checker, finding, &settings, error)) &&
           dv_constraint_check(&settings, finding, seed, input, error) &&
           check_distances(finding, dv_inputs_measure(seed, input), error) &&
           check_seed(checker, finding, error);
}

static bool check_line(const Checker *checker, const cJSON *finding, GError **error)
{
    const char *id = NULL;
    if (!dv_json_get_string(finding, "id", DV_REQUIRED, &id, NULL))
        return dv_refuse(error, _("Line %d of %s is cut short or damaged."), checker->result->findings,
                         dv_list_get_file(DV_LIST_FINDINGS));
    if (!g_hash_table_add(checker->ids, g_strdup(id)))
        return dv_refuse(error, _("Finding %s is listed twice."), id);
    if (check_finding(checker, finding, id, error))
        return true;
    g_prefix_error(error, _("Finding %s: "), id);
    return false;
}

static void check_lines(const Checker *checker, DvLines *lines)
{
    DvVerification *result = checker->result;
    for (DvLineState state = DV_LINE_GOOD; state < DV_LINE_UNENDED;) {
        g_autoptr(cJSON) line = NULL;
        g_autoptr(GError) problem = NULL;
        state = dv_lines_next(lines, &line);

        /* In a run that was killed or still goes on, half a last line has simply not been written yet. */
        if (state == DV_LINE_NONE || (state == DV_LINE_UNENDED && !line && !checker->run->complete))
            break;
        result->findings++;
        result->confirmed += check_line(checker, line, &problem);
        if (problem)
            g_ptr_array_add(result->problems, g_strdup(problem->message));
    }

    const int recorded = (int)CLAMP(checker->run->totals.found, 0, G_MAXINT);
    if (checker->run->complete && result->findings < recorded) {
        g_ptr_array_add(result->problems,
                        g_strdup_printf(_("Lines are missing from %s: it has %d of %d."),
                                        dv_list_get_file(DV_LIST_FINDINGS), result->findings, recorded));
        result->findings = recorded;
    }
}

bool dv_verify(const DvDescription *run, const DvSuite *suite, DvDevice device, const DvSeeds *seeds,
               DvVerification *result, GError **error)
{
    *result = (DvVerification){.other_models = !dv_description_check_models(run, suite, NULL),
                               .problems = g_ptr_array_new_with_free_func(g_free),
                               .mended = g_ptr_array_new_with_free_func(g_free),
                               .agreed_wrongly = g_ptr_array_new_with_free_func(g_free)};
    if (!dv_description_fits(run, suite))
        return dv_refuse(
            error, _("%s: Its input or its classes are not those of %s. Name a suite for the same task."),
            suite->path, run->path);

    const DvLoad load = {dv_json_peek_number(run->summary, "found", 0), N_ITEMS, 1};
    g_autoptr(DvMarks) marks = result->other_models ? dv_marks_load(run, error) : dv_marks_new();
    g_autoptr(DvRunner) runner = marks ? dv_runner_new(suite, device, load, N_ITEMS, error) : NULL;
    g_autoptr(DvLines) lines = runner ? dv_lines_open(run->folder, DV_LIST_FINDINGS, 0, error) : NULL;
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A table is held to the rules that the run records, whatever the suite's are by now. */
    DvFeatures *features = run->features && !run->features->listed ? run->features : suite->features;
    DvInput inputs[N_ITEMS] = {dv_input_make(suite->input, features), dv_input_make(suite->input, features)};
    if (lines)
        check_lines(&(Checker){run, marks, runner, seeds, ids, result, inputs}, lines);
    for (int item = 0; item < N_ITEMS; item++)
        dv_input_clear(&inputs[item]);
    return lines != NULL;
}

void dv_verification_clear(DvVerification *verification)
{
    g_clear_pointer(&verification->problems, g_ptr_array_unref);
    g_clear_pointer(&verification->mended, g_ptr_array_unref);
    g_clear_pointer(&verification->agreed_wrongly, g_ptr_array_unref);
}
