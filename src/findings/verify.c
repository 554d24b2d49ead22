#include "findings/verify.h"

#include <math.h>

#include "base/text.h"
#include "findings/catalog.h"
#include "findings/consistency.h"
#include "findings/fingerprint.h"
#include "findings/lines.h"
#include "findings/run-seeds.h"
#include "runtime/label-check.h"
#include "runtime/outside.h"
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
    DvConsistency *consistency;
    GHashTable *ids;
    GHashTable *seen; /* From a seed with a checksum of the finding, to the id that first had them */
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

static bool check_summary(const DvClaim *claim, GError **error)
{
    g_autoptr(cJSON) own = cJSON_CreateObject();
    dv_record_add_summary(own, claim->seed, claim->input);
    for (const cJSON *item = own->child; item; item = item->next)
        if (!cJSON_Compare(item, cJSON_GetObjectItemCaseSensitive(claim->record, item->string), true))
            return dv_refuse(error, _("Its “%s” is not that of its change."), item->string);
    return true;
}

/* A search never keeps the same input twice for one seed. */
static bool check_unique(const Checker *checker, const cJSON *finding, const char *id, GError **error)
{
    g_autofree char *checksum = dv_record_checksum(checker->inputs[FINDING]);
    g_autofree char *key = g_strdup_printf("%.0f %s", dv_json_peek_number(finding, "seed", 0), checksum);
    const char *earlier = g_hash_table_lookup(checker->seen, key);
    if (earlier)
        return dv_refuse(error, _("It is a copy of finding %s."), earlier);
    g_hash_table_insert(checker->seen, g_steal_pointer(&key), g_strdup(id));
    return true;
}

static bool check_finite(const DvClaim *claim, GError **error)
{
    const int n_models = claim->suite->n_models;
    const int model = MAX(dv_answers_find_not_finite(claim->answers, n_models),
                          dv_answers_find_not_finite(claim->on_seed, n_models));
    return model == DV_UNSET || dv_refuse(error, _("%s gives NaN or infinity for it, or for its seed."),
                                          claim->suite->models[model].name);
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
    const bool has_label =
        cJSON_HasObjectItem(claim->record, "label") || cJSON_HasObjectItem(claim->record, "truth");
    return g_str_equal(kind, own ? own : dv_oracle_names[sought]) ||
           (!own && sought == DV_ORACLE_LABEL && !has_label &&
            g_str_equal(kind, dv_oracle_names[DV_ORACLE_SEED])) ||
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

    last.values.constraint = dv_constraint_prefer_own(checker->runner->suite, last.values.constraint);
    g_auto(DvActivationReader) reader = {checker->runner, .item = FINDING};
    DvClaim claim = {finding,
                     &last.values,
                     &first.values,
                     dv_record_get_oracle(finding),
                     checker->inputs[SEED],
                     checker->inputs[FINDING],
                     checker->runner->suite,
                     .reader = &reader,
                     .seed_item = SEED};
    dv_runner_get_answers(checker->runner, SEED, claim.on_seed);
    dv_runner_get_answers(checker->runner, FINDING, claim.answers);
    if (!check_finite(&claim, error) || !check_unique(checker, finding, id, error))
        return false;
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
           check_summary(&claim, error) && check_seed(checker, finding, error);
}

/* What holds for the lines of both lists. */
static bool check_record(const Checker *checker, DvList list, const cJSON *line, GError **error)
{
    return dv_consistency_take(checker->consistency, list, line, error) &&
           (!checker->result->labels_compared || dv_run_seeds_check_line(checker->seeds, line, error));
}

static bool check_findings_line(const Checker *checker, const cJSON *finding, GError **error)
{
    const char *id = dv_json_peek_string(finding, "id", "");
    if (!g_hash_table_add(checker->ids, g_strdup(id)))
        return dv_refuse(error, _("Finding %s is listed twice."), id);
    return (check_record(checker, DV_LIST_FINDINGS, finding, error) &&
            check_finding(checker, finding, id, error)) ||
           dv_refuse_at(error, _("Finding %s: "), id);
}

static bool check_line(const Checker *checker, DvList list, const cJSON *line, int number, GError **error)
{
    if (!line || (list == DV_LIST_FINDINGS && !*dv_json_peek_string(line, "id", "")))
        return dv_refuse(error, _("Line %d of %s is cut short or damaged."), number, dv_list_get_file(list));
    if (list == DV_LIST_FINDINGS)
        return check_findings_line(checker, line, error);
    const bool has_input =
        dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", "")) == DV_ASCENT_NOT_FINITE;
    return (check_record(checker, list, line, error) &&
            (!has_input || load_input(checker, line, "file", FINDING, error))) ||
           dv_refuse_at(error, _("Line %d of %s: "), number, dv_list_get_file(list));
}

static bool check_list(const Checker *checker, DvList list, GError **error)
{
    DvVerification *result = checker->result;
    g_autoptr(DvLines) lines = dv_lines_open(checker->run->folder, list, 0, error);
    int count = 0;
    for (DvLineState state = DV_LINE_GOOD; lines && state < DV_LINE_UNENDED;) {
        g_autoptr(cJSON) line = NULL;
        g_autoptr(GError) problem = NULL;
        state = dv_lines_next(lines, &line);

        /* In a run that was killed or still goes on, half a last line has simply not been written yet. */
        if (state == DV_LINE_NONE || (state == DV_LINE_UNENDED && !line && !checker->run->complete))
            break;
        const bool holds = check_line(checker, list, line, ++count, &problem);
        DvOutside *outside = checker->runner->suite->outside;
        if (problem && outside && dv_outside_has_failed(outside)) {
            g_propagate_error(error, g_steal_pointer(&problem));
            return false;
        }
        result->confirmed += holds && list == DV_LIST_FINDINGS;
        if (problem)
            g_ptr_array_add(result->problems, g_strdup(problem->message));
    }

    const DvTotals *totals = &checker->run->totals;
    const int recorded =
        (int)CLAMP(list == DV_LIST_FINDINGS ? totals->found : dv_totals_count_others(totals), 0, G_MAXINT);
    if (checker->run->complete && count < recorded) {
        g_ptr_array_add(result->problems, g_strdup_printf(_("Lines are missing from %s: it has %d of %d."),
                                                          dv_list_get_file(list), count, recorded));
        count = recorded;
    }
    result->findings += list == DV_LIST_FINDINGS ? count : 0;
    return lines != NULL;
}

/* Classes may get new names. Two that have changed places would give exports the wrong ones. */
static bool check_class_names(const DvDescription *run, const DvSuite *suite, GError **error)
{
    for (int c = 0; c < run->n_classes; c++)
        if (!g_str_equal(run->classes[c], suite->classes[c]) &&
            dv_text_index((const char *const *)suite->classes, run->classes[c]) >= 0)
            return dv_refuse(error,
                             _("%s: It calls class %d “%s”, which is the name of another class in %s."),
                             run->path, c, run->classes[c], suite->path);
    return true;
}

/* A change to seeds that gave no finding takes nothing from those that did, so it only gets a warning. */
static bool check_choice(const Checker *checker, GError **error)
{
    const DvDescription *run = checker->run;
    const DvSuite *suite = checker->runner->suite;
    const DvSettings *settings = &run->choices.values;
    const int count = dv_seeds_count(checker->seeds);
    g_autofree char *checksum =
        run->seeds_checksum && dv_json_peek_number(run->json, "seed_count", 0) != count
            ? dv_fingerprint_seeds(suite, checker->seeds)
            : NULL;
    if (checksum && g_str_equal(checksum, run->seeds_checksum))
        return dv_refuse(error, _("%s: Its “%s” is not the number of its seeds, which is %d."), run->path,
                         "seed_count", count);

    g_autoptr(GError) change = NULL;
    if (!dv_run_seeds_check_inputs(run, suite, checker->seeds, &change) ||
        (checker->result->labels_compared && !dv_run_seeds_check_labels(run, checker->seeds, &change)))
        dv_warn("%s", change->message);
    const bool needs_labels = settings->from_class != DV_UNSET || settings->oracle == DV_ORACLE_LABEL;
    const bool knows_labels =
        checker->result->labels_compared && !dv_run_seeds_may_be_paired_otherwise(run, checker->seeds);
    /* A line that is missing or damaged has been named already. */
    return change || checker->result->problems->len > 0 || (needs_labels && !knows_labels) ||
           dv_consistency_check_choice(checker->consistency, suite, checker->seeds, error);
}

static bool check_folder(const Checker *checker, GError **error)
{
    GPtrArray *problems = checker->result->problems;
    if (!check_list(checker, DV_LIST_FINDINGS, error) || !check_list(checker, DV_LIST_OTHERS, error))
        return false;
    dv_consistency_check_files(checker->consistency, problems);
    g_autoptr(GError) problem = NULL;
    if (!check_class_names(checker->run, checker->runner->suite, &problem) ||
        (checker->seeds && !check_choice(checker, &problem)))
        g_ptr_array_add(problems, g_strdup(problem->message));
    return true;
}

bool dv_verify(const DvDescription *run, const DvSuite *suite, DvDevice device, const DvSeeds *seeds,
               bool with_labels, DvVerification *result, GError **error)
{
    *result = (DvVerification){.other_models = !dv_description_check_models(run, suite, NULL) ||
                                               !dv_description_check_runtime(run, suite, NULL),
                               .labels_compared = with_labels && !dv_run_seeds_warn_of_pairing(run, seeds),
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
    if (runner && with_labels)
        dv_labels_check(runner, seeds, NULL);
    g_auto(DvConsistency) consistency = dv_consistency_begin(run);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) ids = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    /* A table is held to the rules that the run records, whatever the suite's are by now. */
    DvFeatures *features = run->features && !run->features->listed ? run->features : suite->features;
    DvInput inputs[N_ITEMS] = {dv_input_make(suite->input, features), dv_input_make(suite->input, features)};
    const bool ok =
        runner &&
        check_folder(&(Checker){run, marks, runner, seeds, &consistency, ids, seen, result, inputs}, error);
    for (int item = 0; item < N_ITEMS; item++)
        dv_input_clear(&inputs[item]);
    return ok;
}

void dv_verification_clear(DvVerification *verification)
{
    g_clear_pointer(&verification->problems, g_ptr_array_unref);
    g_clear_pointer(&verification->mended, g_ptr_array_unref);
    g_clear_pointer(&verification->agreed_wrongly, g_ptr_array_unref);
}
