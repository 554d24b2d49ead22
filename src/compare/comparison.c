#include "compare/comparison.h"

#include <math.h>

#include "base/shared.h"
#include "findings/catalog.h"
#include "findings/lines.h"

/* The models see at most so many of the seeds again, and as many findings, for their layers and their
 * arithmetic. */
#define MOST_EXAMINED 200

/* One model is the more fragile if the sign test says so, and the distances differ by this share. */
#define FRAGILE_SIGNIFICANCE 0.025
#define FRAGILE_SHARE 0.05

/* What a line of either list says. */
typedef struct {
    DvAscentState outcome;
    int seed, label;
    int on_seed[2]; /* DV_UNSET if an answer was not finite */
    double seed_margins[2];
} Attempt;

typedef struct {
    DvComparison *made;
    const DvSeeds *seeds;
    const DvRunContext *context;
    DvRunner *runner;
    GArray *ratios;
    int nearer[2]; /* Findings for which a model's boundary is the nearer */
    int examined[DV_N_SAMPLES];
} Reading;

static void case_clear(gpointer data)
{
    DvCase *entry = data;
    g_free(entry->id);
    dv_input_clear(&entry->before);
    dv_input_clear(&entry->after);
}

static GArray *cases_new(void)
{
    GArray *cases = g_array_new(false, false, sizeof(DvCase));
    g_array_set_clear_func(cases, case_clear);
    return cases;
}

static void comparison_clear(DvComparison *self)
{
    dv_suite_unref(self->suite);
    g_clear_pointer(&self->run, dv_description_free);
    g_free(self->by_class);
    g_array_unref(self->splits);
    g_array_unref(self->depths);
    g_array_unref(self->deepest);
    g_array_unref(self->layers);
}

DV_DEFINE_SHARED(DvComparison, comparison, comparison_clear)

/* ---- The lines ---- */

static void read_pair(const cJSON *line, const char *key, double pair[2])
{
    for (int k = 0; k < 2; k++)
        pair[k] = cJSON_GetNumberValue(cJSON_GetArrayItem(cJSON_GetObjectItemCaseSensitive(line, key), k));
}

static bool read_classes(const cJSON *line, const DvSuite *suite, int classes[2], GError **error)
{
    return dv_json_get_ints(line, "classes", 2, classes, error) &&
           ((MIN(classes[0], classes[1]) >= 0 && MAX(classes[0], classes[1]) < suite->n_classes) ||
            dv_refuse(error, _("It names a class that the models do not have.")));
}

static bool read_attempt(const Reading *reading, DvList list, const cJSON *line, Attempt *attempt,
                         GError **error)
{
    const DvSuite *suite = reading->made->suite;
    int seed_class = DV_UNSET;
    *attempt = (Attempt){list == DV_LIST_FINDINGS
                             ? DV_ASCENT_FOUND
                             : dv_ascent_state_from_name(dv_json_peek_string(line, "outcome", "")),
                         .label = DV_NO_LABEL};
    read_pair(line, "seed_margins", attempt->seed_margins);
    if (!dv_json_get_int(line, "seed", DV_REQUIRED, 0, dv_seeds_count(reading->seeds) - 1, &attempt->seed,
                         error) ||
        !dv_json_get_int(line, "label", DV_OPTIONAL, 0, suite->n_classes - 1, &attempt->label, error) ||
        !dv_json_get_int(line, "seed_class",
                         attempt->outcome == DV_ASCENT_NOT_FINITE ? DV_OPTIONAL : DV_REQUIRED, 0,
                         suite->n_classes - 1, &seed_class, error))
        return false;
    attempt->on_seed[0] = attempt->on_seed[1] = seed_class;
    return attempt->outcome != DV_ASCENT_ALREADY_DISAGREED ||
           read_classes(line, suite, attempt->on_seed, error);
}

static void score(DvScorecard *card, const Attempt *attempt)
{
    card->labelled++;
    for (int k = 0; k < 2; k++) {
        card->right[k] += attempt->on_seed[k] == attempt->label;
        card->alone[k] += attempt->on_seed[k] == attempt->label && attempt->on_seed[1 - k] != attempt->label;
    }
}

static void count_seed(DvComparison *made, const Attempt *attempt)
{
    const bool agree = attempt->on_seed[0] == attempt->on_seed[1];
    const bool is_sure = attempt->seed_margins[DV_REFERENCE] >= made->limits.sure_margin;
    made->seeds++;
    if (attempt->on_seed[0] == DV_UNSET)
        return;
    made->agreed += agree;
    made->disagreed += !agree;
    made->sure += is_sure;
    made->sure_disagreed += is_sure && !agree;
    if (attempt->label != DV_NO_LABEL) {
        score(&made->accuracy, attempt);
        score(&made->by_class[attempt->label], attempt);
    }
}

/* Takes the case. Its inputs are read once it is known which cases stay. */
static void offer(GArray *cases, DvCase entry)
{
    guint place = cases->len;
    while (place > 0 && g_array_index(cases, DvCase, place - 1).weight < entry.weight)
        place--;
    g_array_insert_val(cases, place, entry);
    g_array_set_size(cases, MIN(cases->len, DV_MOST_CASES));
}

static bool count_finding(Reading *reading, const cJSON *line, const Attempt *attempt, GError **error)
{
    DvComparison *made = reading->made;
    DvCase entry = {.seed = attempt->seed,
                    .label = attempt->label,
                    .distance =
                        dv_json_peek_number(cJSON_GetObjectItemCaseSensitive(line, "distances"), "l2", NAN)};
    const char *id = NULL;
    if (!dv_json_get_string(line, "id", DV_REQUIRED, &id, error) ||
        !read_classes(line, made->suite, entry.classes, error) ||
        !dv_json_get_number(line, "depth", DV_REQUIRED, 0, G_MAXDOUBLE, &entry.weight, error))
        return false;
    read_pair(line, "margins", entry.margins);
    entry.id = g_strdup(id);
    made->found++;
    made->deep += entry.weight >= made->limits.depth;
    g_array_append_val(made->depths, entry.weight);
    offer(made->deepest, entry);

    double boundaries[2];
    read_pair(line, "boundaries", boundaries);
    const double ratio = boundaries[DV_CANDIDATE] / boundaries[DV_REFERENCE];
    if (isfinite(ratio))
        g_array_append_val(reading->ratios, ratio);
    reading->nearer[DV_CANDIDATE] += ratio < 1;
    reading->nearer[DV_REFERENCE] += ratio > 1;
    return true;
}

/* ---- The models, again ---- */

static bool check_arithmetic(const Reading *reading, GError **error)
{
    const DvSuite *suite = reading->made->suite;
    const DvModel *model = &suite->models[DV_CANDIDATE];
    if (!suite->outside || model->is_runtime_only)
        return true;
    const float *theirs = dv_runner_get_logits(reading->runner, 0, DV_CANDIDATE);
    g_autofree float *ours = g_new0(float, suite->n_classes);
    if (!dv_runner_read(reading->runner, 0, DV_CANDIDATE, model->logits, ours + model->first_class, error))
        return false;
    const int best = dv_logits_find_best(theirs, suite->n_classes, DV_UNSET);
    const int second = dv_logits_find_best(theirs, suite->n_classes, best);
    reading->made->arithmetic.tried++;
    reading->made->arithmetic.differing += dv_logits_find_best(ours, suite->n_classes, DV_UNSET) != best;
    /* Far from a boundary, a probability may have been rounded to 0. */
    if (theirs[best] - theirs[second] < 5)
        reading->made->arithmetic.largest =
            fmax(reading->made->arithmetic.largest,
                 fabsf(ours[best] - ours[second] - (theirs[best] - theirs[second])));
    return true;
}

static bool examine(Reading *reading, DvSampleKind sample, int seed, const cJSON *line, GError **error)
{
    const DvSuite *suite = reading->made->suite;
    if (reading->examined[sample] == MOST_EXAMINED || suite->models[DV_CANDIDATE].is_runtime_only)
        return true;
    g_auto(DvInput) input = dv_input_make(suite->input, suite->features);
    if (sample == DV_ON_SEEDS ? !dv_seeds_read_input(reading->seeds, seed, &input, error)
                              : !dv_finding_load_input(dv_json_peek_string(line, "file", ""),
                                                       reading->made->run, &input, error))
        return false;
    reading->examined[sample]++;
    dv_input_expand(input, dv_runner_get_input(reading->runner, 0));
    return dv_runner_forward(reading->runner, 1, reading->context->cancellable, error) &&
           dv_layer_pairs_measure(reading->made->layers, reading->runner, sample, error) &&
           check_arithmetic(reading, error);
}

/* ---- The whole ---- */

static bool take_line(Reading *reading, DvList list, const cJSON *line, GError **error)
{
    DvComparison *made = reading->made;
    Attempt attempt;
    if (!read_attempt(reading, list, line, &attempt, error) ||
        (attempt.outcome == DV_ASCENT_FOUND && !count_finding(reading, line, &attempt, error)))
        return false;
    count_seed(made, &attempt);
    if (attempt.outcome == DV_ASCENT_NOT_FINITE)
        made->not_finite[dv_json_peek_number(line, "dissenter", 0) == DV_CANDIDATE]++;
    if (attempt.outcome == DV_ASCENT_ALREADY_DISAGREED)
        offer(made->splits, (DvCase){NULL,
                                     attempt.seed,
                                     attempt.label,
                                     {attempt.on_seed[0], attempt.on_seed[1]},
                                     {attempt.seed_margins[0], attempt.seed_margins[1]},
                                     .weight = attempt.seed_margins[DV_REFERENCE]});
    else if (attempt.outcome != DV_ASCENT_FOUND && attempt.on_seed[0] != DV_UNSET)
        g_array_append_val(made->depths, (double){0});
    return examine(reading, DV_ON_SEEDS, attempt.seed, line, error) &&
           (attempt.outcome != DV_ASCENT_FOUND ||
            examine(reading, DV_ON_FINDINGS, attempt.seed, line, error));
}

static bool read_list(Reading *reading, DvList list, GError **error)
{
    const DvDescription *run = reading->made->run;
    g_autoptr(DvLines) lines = dv_lines_open(run->folder, list, 0, error);
    for (int number = 1; lines; number++) {
        g_autoptr(cJSON) line = NULL;
        if (dv_lines_next(lines, &line) == DV_LINE_NONE)
            return true;
        if (!line)
            return dv_refuse(error, _("Line %d of %s is cut short or damaged."), number,
                             dv_list_get_file(list));
        if (!dv_run_context_report(reading->context, _("Comparing the layers"),
                                   reading->made->seeds / (double)MAX(run->totals.seeds, 1), error))
            return false;
        if (!take_line(reading, list, line, error))
            return dv_refuse_at(error, _("Line %d of %s: "), number, dv_list_get_file(list));
    }
    return false;
}

static bool load_cases(const Reading *reading, GArray *cases, GError **error)
{
    const DvSuite *suite = reading->made->suite;
    for (guint i = 0; i < cases->len; i++) {
        DvCase *entry = &g_array_index(cases, DvCase, i);
        g_autofree char *file = g_strdup_printf(DV_IMAGES_FOLDER "/%s.%s", entry->id ? entry->id : "",
                                                dv_input_get_ending(suite->features));
        entry->before = dv_input_make(suite->input, suite->features);
        if (entry->id)
            entry->after = dv_input_make(suite->input, suite->features);
        if (!dv_seeds_read_input(reading->seeds, entry->seed, &entry->before, error) ||
            (entry->id && !dv_finding_load_input(file, reading->made->run, &entry->after, error)))
            return false;
    }
    return true;
}

static int find_fragile(const Reading *reading)
{
    const double ratio = reading->made->boundary_ratio.value;
    const int model = ratio < 1 ? DV_CANDIDATE : DV_REFERENCE;
    const double p = dv_estimate_sign_test(reading->nearer[model], reading->nearer[0] + reading->nearer[1]);
    return fabs(ratio - 1) > FRAGILE_SHARE && p < FRAGILE_SIGNIFICANCE ? model : DV_UNSET;
}

DvComparison *dv_comparison_make(const char *folder, DvSuite *suite, const DvSeeds *seeds,
                                 DvVerdictLimits limits, const DvRunContext *context, GError **error)
{
    g_autoptr(DvComparison) made = g_atomic_rc_box_new(DvComparison);
    *made = (DvComparison){dv_suite_ref(suite),
                           dv_description_open_run(folder, error),
                           limits,
                           .by_class = g_new0(DvScorecard, suite->n_classes),
                           .splits = cases_new(),
                           .depths = g_array_new(false, false, sizeof(double)),
                           .deepest = cases_new(),
                           .layers = dv_layer_pairs_match(suite)};
    g_autoptr(DvRunner) runner =
        made->run ? dv_runner_new(suite, DV_DEVICE_CPU, (DvLoad){MOST_EXAMINED, 1, 1}, 1, error) : NULL;
    g_autoptr(GArray) ratios = g_array_new(false, false, sizeof(double));
    Reading reading = {made, seeds, context, runner, .ratios = ratios};
    if (!runner || !dv_runner_set_threads(runner, context->threads, error) ||
        !read_list(&reading, DV_LIST_OTHERS, error) || !read_list(&reading, DV_LIST_FINDINGS, error) ||
        !load_cases(&reading, made->splits, error) || !load_cases(&reading, made->deepest, error))
        return NULL;
    if (made->seeds != made->run->totals.seeds)
        return dv_refuse_null(
            error,
            _("%s: Its lists have %d lines, and it has tried %.0f seeds. “verify” says what is wrong."),
            folder, made->seeds, (double)made->run->totals.seeds);
    dv_estimate_median(made->depths);
    made->boundary_ratio = dv_estimate_median(ratios);
    made->fragile = find_fragile(&reading);
    made->first_departure = dv_layer_pairs_find_departure(made->layers);
    return g_steal_pointer(&made);
}
