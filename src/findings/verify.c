#include "findings/verify.h"

#include <math.h>

#include "findings/catalog.h"
#include "findings/lines.h"
#include "search/constraint/constraint.h"
#include "search/strategy/strategy.h"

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

/* Whether the models agree on the finding. If so, it is listed as mended or not. */
static bool note_agreement(const Checker *checker, const DvClaim *claim, const char *id)
{
    G_STATIC_ASSERT(DV_NO_VERDICT == DV_UNSET && DV_NOT_FAIR == DV_ANY_ANSWER);
    const DvFate fate =
        dv_task_get_piece(claim->suite)->judge_again(claim, dv_marks_get(checker->marks, id).verdict);
    if (fate != DV_FATE_STANDS)
        g_ptr_array_add(fate == DV_FATE_MENDED ? checker->result->mended : checker->result->agreed_wrongly,
                        g_strdup(id));
    return fate != DV_FATE_STANDS;
}

/* A seed without a label is held to its first answer. */
static bool check_kind(const DvClaim *claim, const DvStrategy *strategy, GError **error)
{
    const char *kind = dv_record_get_kind(claim->record);
    const DvOracle sought = claim->settings->oracle;
    const char *own = strategy->piece.finding_kind;
    return g_str_equal(kind, own ? own : dv_oracle_names[sought]) ||
           (!own && sought == DV_ORACLE_LABEL && g_str_equal(kind, dv_oracle_names[DV_ORACLE_SEED])) ||
           dv_refuse(error, _("It is not the kind of finding that the run looked for."));
}

/* Sets no error for a finding that other models agree on. */
static bool check_finding(const Checker *checker, const cJSON *finding, const char *id, GError **error)
{
    DvChoices first;
    DvChoices last;
    if (!load_input(checker, finding, "file", FINDING, error) ||
        !load_input(checker, finding, "seed_file", SEED, error) ||
        !dv_description_get_choices(checker->run, finding, 1, &first, error) ||
        !dv_description_get_choices(checker->run, finding, G_MAXINT, &last, error) ||
        !dv_runner_forward(checker->runner, N_ITEMS, NULL, error))
        return false;

    g_auto(DvActivationReader) reader = {checker->runner, .item = FINDING};
    DvClaim claim = {finding,
                     &last.values,
                     &first.values,
                     dv_record_get_oracle(finding),
                     checker->inputs[SEED],
                     checker->inputs[FINDING],
                     checker->runner->suite,
                     .reader = &reader};
    dv_runner_get_answers(checker->runner, SEED, claim.on_seed);
    dv_runner_get_answers(checker->runner, FINDING, claim.answers);
    const bool agree = dv_settings_use_oracle(claim.settings) && note_agreement(checker, &claim, id);
    if (checker->result->other_models)
        return dv_settings_use_oracle(claim.settings)
                   ? !agree
                   : dv_refuse(error, _("It is a boundary case, which says nothing of other models."));

    const DvStrategy strategy = dv_strategy_get(claim.settings);
    return dv_settings_resolve(claim.suite, &last, &(DvSettings){0}, error) &&
           check_kind(&claim, &strategy, error) &&
           (strategy.check ? strategy.check : dv_task_get_piece(claim.suite)->check)(&claim, error) &&
           dv_constraint_check(&claim, error) &&
           check_distances(finding, dv_inputs_measure(claim.seed, claim.input), error) &&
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
    return check_finding(checker, finding, id, error) || dv_refuse_at(error, _("Finding %s: "), id);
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
