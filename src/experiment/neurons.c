/* DeepXplore's experiments on coverage. */
#include <math.h>

#include "campaign/rivals.h"
#include "coverage/census.h"
#include "experiment/lab.h"
#include "experiment/line-coverage.h"

#define TEN 10

static const double thresholds[] = {0, 0.25, 0.5, 0.75};
enum {
    N_THRESHOLDS = G_N_ELEMENTS(thresholds),
};

bool dv_run_code_coverage(DvLab *lab, GError **error)
{
    const int count = MIN(TEN, dv_seeds_count(lab->seeds));
    const DvCoverageRule rule = {.threshold = 0.75};
    dv_audit_obey(lab->context.audit, "rng-seed");
    DvRandom random = dv_random_stream(lab->choices.values.rng_seed, 0);
    g_autofree int *order = dv_random_dup_order(&random, dv_seeds_count(lab->seeds));
    g_autoptr(DvRunner) runner = dv_runner_fork(lab->runner, 1, error);
    g_autoptr(DvCoverage) coverage = dv_coverage_new(lab->suite);
    for (int i = 0; i < count; i++) {
        g_autofree float *neurons =
            runner ? dv_neurons_dup_for_seed(runner, lab->seeds, order[i], error) : NULL;
        if (!neurons)
            return false;
        dv_coverage_add(coverage, neurons, NULL, order[i]);
    }

    const int ours = dv_result_add_column(lab->result, "ours", _("Ours"));
    g_autoptr(GError) trouble = NULL;
    for (int k = 0; k < lab->suite->n_models; k++) {
        const char *name = lab->suite->models[k].name;
        char *neurons = g_strdup_printf(_("%s: neurons"), name);
        char *lines = g_strdup_printf(_("%s: lines"), name);
        dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf("neurons/%d", k), neurons, neurons)
            ->values[ours] = dv_coverage_get_share(coverage, rule, k);
        dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup_printf("lines/%d", k), lines, lines)->values[ours] =
            trouble ? NAN
                    : dv_measure_line_coverage(lab->suite, k, lab->seeds, order, count,
                                               lab->context.cancellable, &trouble);
    }
    if (g_cancellable_set_error_if_cancelled(lab->context.cancellable, error))
        return false;
    dv_result_remark(lab->result,
                     _("Inputs: %d, at random. Neurons at t = 0.75. Lines by gcov, in the `plain` functions "
                       "that they enter."),
                     count);
    if (trouble)
        dv_result_remark(lab->result, _("Lines were not counted: %s"), trouble->message);
    dv_result_plot(lab->result, _("Coverage of ten inputs"));
    return true;
}

/* ---- Shared neurons ---- */

/* A seed without a label goes by the model's answer. */
static float *draw_seed(const DvLab *lab, DvRunner *runner, DvRandom *random, int *index, int *class,
                        GError **error)
{
    DvAnswer answers[DV_MAX_MODELS];
    *index = dv_random_below(random, dv_seeds_count(lab->seeds));
    float *neurons = dv_neurons_dup_for_seed(runner, lab->seeds, *index, error);
    if (neurons) {
        dv_runner_get_answers(runner, 0, answers);
        *class = dv_seeds_get_label(lab->seeds, *index);
        *class = *class == DV_NO_LABEL ? answers[lab->suite->n_models - 1].class : *class;
    }
    return neurons;
}

bool dv_run_overlap(DvLab *lab, GError **error)
{
    if (lab->suite->task.regress)
        return dv_refuse(error, _("These models give values, and no classes."));
    if (lab->suite->task.tags)
        return dv_refuse(error, _("These models give tags, so a seed has no one class."));
    const int model = lab->suite->n_models - 1;
    const int wanted = dv_lab_get_size(lab, 10, 100);
    g_autoptr(DvRunner) runner = dv_runner_fork(lab->runner, 1, error);
    DvSettings settings;
    if (!runner || !dv_lab_resolve(lab, DV_COLUMN_PAPER, &settings, error, "threshold", 0.25, NULL))
        return false;

    dv_audit_note(lab->context.audit, lab->suite, &settings, 0, DV_WORK_COVERAGE);
    dv_audit_obey(lab->context.audit, "rng-seed");
    DvRandom random = dv_random_stream(settings.rng_seed, 0);
    DvOverlap sums[2] = {0};
    int pairs[2] = {0};
    for (int tries = 0; MIN(pairs[0], pairs[1]) < wanted && tries < 50L * wanted; tries++) {
        int indices[2] = {0};
        int classes[2] = {0};
        g_autofree float *first = draw_seed(lab, runner, &random, &indices[0], &classes[0], error);
        g_autofree float *second =
            first ? draw_seed(lab, runner, &random, &indices[1], &classes[1], error) : NULL;
        if (!second ||
            !dv_run_context_report(&lab->context, _("Drawing pairs"), (double)pairs[1] / wanted, error))
            return false;
        const int same = classes[0] == classes[1];
        if (indices[0] == indices[1] || pairs[same] == wanted)
            continue;
        const DvOverlap overlap =
            dv_neurons_overlap(lab->suite, model, first, second, dv_settings_get_coverage_rule(&settings));
        sums[same] = (DvOverlap){sums[same].first + overlap.first, sums[same].second + overlap.second,
                                 sums[same].both + overlap.both};
        pairs[same]++;
    }

    const int ours = dv_result_add_column(lab->result, "ours", _("Ours"));
    for (int same = 0; same < 2; same++) {
        const char *key = same ? "same" : "different";
        const double count = pairs[same] > 0 ? (double)pairs[same] : NAN;
        char *active = g_strdup(same ? _("Same class: active") : _("Two classes: active"));
        char *shared = g_strdup(same ? _("Same class: shared") : _("Two classes: shared"));
        dv_lab_add_row(lab, DV_FIGURE_NUMBER, g_strconcat("active/", key, NULL), active, active)
            ->values[ours] = (sums[same].first + sums[same].second) / count / 2;
        dv_lab_add_row(lab, DV_FIGURE_NUMBER, g_strconcat("shared/", key, NULL), shared, shared)
            ->values[ours] = sums[same].both / count;
    }
    dv_result_remark(lab->result,
                     _("Means for %s, of %d neurons, at t = %g. Pairs: %d of two classes, and %d of one."),
                     lab->suite->models[model].name, lab->suite->models[model].layers->n_neurons,
                     settings.threshold, pairs[0], pairs[1]);
    dv_result_plot(lab->result, _("Neurons in a pair of inputs"));
    return true;
}

/* ---- Rivals ---- */

/* After the presets' columns. */
enum {
    COLUMN_FGSM = DV_COLUMN_GUIDED + 1,
    COLUMN_RANDOM,
    COLUMN_COVER,
    N_COLUMNS,
};

typedef struct {
    bool with_cover;
    double shares[N_THRESHOLDS][N_COLUMNS];
    int count;
    DvSettings settings;
} Comparison;

static bool compare_at(const DvLab *lab, int t, Comparison *comparison, GError **error)
{
    const int wanted = dv_lab_get_size(lab, 4, MAX(dv_seeds_count(lab->seeds) / 100, TEN));
    DvSettings *settings = &comparison->settings;
    g_autoptr(DvRivals) paper =
        dv_lab_resolve(lab, DV_COLUMN_PAPER, settings, error, "threshold", thresholds[t], NULL)
            ? dv_rivals_gather(lab->runner, lab->seeds, settings, wanted, &lab->context, error)
            : NULL;
    g_autoptr(DvRivals) guided =
        paper && dv_lab_resolve(lab, DV_COLUMN_GUIDED, settings, error, "threshold", thresholds[t], NULL)
            ? dv_rivals_gather(lab->runner, lab->seeds, settings, wanted, &lab->context, error)
            : NULL;
    if (!guided || (comparison->with_cover && !dv_rivals_add_cover(guided, lab->runner, lab->seeds, settings,
                                                                   wanted, &lab->context, error)))
        return false;
    const int count = MIN(dv_rivals_count_common(paper), dv_rivals_count_common(guided));
    double *shares = comparison->shares[t];
    shares[DV_COLUMN_PAPER] = dv_rivals_get_share(paper, DV_RIVAL_GENERATED, count);
    shares[DV_COLUMN_GUIDED] = dv_rivals_get_share(guided, DV_RIVAL_GENERATED, count);
    shares[COLUMN_FGSM] = dv_rivals_get_share(paper, DV_RIVAL_FGSM, count);
    shares[COLUMN_RANDOM] = dv_rivals_get_share(paper, DV_RIVAL_RANDOM, count);
    shares[COLUMN_COVER] = dv_rivals_get_share(guided, DV_RIVAL_COVER, count);
    comparison->count = t == 0 ? count : MIN(comparison->count, count);
    return true;
}

static bool compare(const DvLab *lab, Comparison *comparison, GError **error)
{
    for (int t = 0; t < N_THRESHOLDS; t++)
        if (!compare_at(lab, t, comparison, error))
            return false;
    g_autofree char *constraint =
        dv_setting_format(dv_setting_find("constraint"), comparison->settings.constraint);
    dv_result_remark(
        lab->result,
        _("All models together. Inputs of each kind: at least %d. Constraint: %s. Most steps: %d."),
        comparison->count, constraint, comparison->settings.max_steps);
    return true;
}

bool dv_run_rivals(DvLab *lab, GError **error)
{
    Comparison comparison = {0};
    if (!compare(lab, &comparison, error))
        return false;
    dv_lab_add_presets(lab);
    dv_result_add_column(lab->result, "fgsm", _("FGSM"));
    dv_result_add_column(lab->result, "random", _("Random"));
    for (int t = 0; t < N_THRESHOLDS; t++) {
        char *label = g_strdup_printf("t = %g", thresholds[t]);
        DvRow *row = dv_lab_add_row(lab, DV_FIGURE_SHARE,
                                    g_strdup_printf("coverage/%.0f", 100 * thresholds[t]), label, label);
        for (int column = DV_COLUMN_PAPER; column <= COLUMN_RANDOM; column++)
            row->values[column] = comparison.shares[t][column];
    }
    dv_result_remark(lab->result, "%s",
                     _("The paper gives only plots, in which generated inputs lead at every threshold."));
    dv_result_plot(lab->result, _("Neuron coverage"));
    return true;
}

bool dv_run_claims(DvLab *lab, GError **error)
{
    Comparison comparison = {.with_cover = true};
    if (!compare(lab, &comparison, error))
        return false;
    dv_lab_add_presets(lab);
    const int cover = dv_result_add_column(lab->result, "cover", "cover");
    DvRow *time =
        dv_lab_add_row(lab, DV_FIGURE_SECONDS, g_strdup("seconds"), g_strdup(_("Time for a finding")), NULL);
    DvRow *gains[2];
    for (int i = 0; i < 2; i++) {
        const char *label = i == 0 ? _("More coverage than FGSM") : _("More coverage than random");
        gains[i] = dv_lab_add_row(lab, DV_FIGURE_SHARE, g_strdup(i == 0 ? "over_fgsm" : "over_random"),
                                  g_strdup(label), label);
    }
    for (int column = DV_COLUMN_PAPER; column <= cover; column++) {
        const int own = column == cover ? COLUMN_COVER : column;
        DvSettings preset;
        DvSettings covering;
        if (!dv_lab_resolve(lab, MIN(column, DV_COLUMN_GUIDED), &preset, error, "threshold", 0.0, NULL) ||
            (column == cover && !dv_settings_for_cover(lab->suite, &preset, &covering, error)) ||
            !dv_lab_time_first(lab, column == cover ? covering : preset, &time->values[column], error))
            return false;
        for (int i = 0; i < 2; i++) {
            gains[i]->values[column] = -1;
            for (int t = 0; t < N_THRESHOLDS; t++)
                gains[i]->values[column] +=
                    comparison.shares[t][own] / comparison.shares[t][COLUMN_FGSM + i] / N_THRESHOLDS;
            gains[i]->values[column] = isfinite(gains[i]->values[column]) ? gains[i]->values[column] : NAN;
        }
    }
    dv_result_remark(lab->result, "%s",
                     _("A gain is the mean, over t = 0, 0.25, 0.5 and 0.75, of how many more neurons are "
                       "covered, as a share of the rival's."));
    dv_result_plot(lab->result, _("Gain in coverage"));
    return true;
}
